//! An editor that takes commands as script text, and checks its invariants after each.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use glam::{DVec3, dvec3};
use image::RgbImage;
use octopaint::{
    color::Srgb,
    editor::{Command, CommandError, Editor, Outcome, Stats, parse_script},
    formats,
    gpu::Gpu,
    layers::{Canvas, Layer},
    mesh::{Bounds, Mesh, Soup},
    render::Shading,
    tree::{BrickKey, Detail, Mask, Texels},
    view::Camera,
};

pub const RED: [u8; 3] = [255, 0, 0];
pub const WHITE: [u8; 3] = [255; 3];
pub const BLACK: [u8; 3] = [0; 3];
/// Behind the model in [`Studio::picture`]. No test paints with it.
pub const BACKGROUND: [u8; 3] = [0, 0, 255];

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());

/// Of radius 1 round the origin.
pub fn ball() -> Soup {
    Soup::default().with_ball("ball", DVec3::ZERO, 1.0, 64)
}

/// A box from -1 to 1 in x and y, between two depths.
pub fn slab(soup: Soup, back: f64, front: f64) -> Soup {
    soup.with_box("slab", Bounds(dvec3(-1.0, -1.0, back), dvec3(1.0, 1.0, front)))
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Evenly spread over the unit sphere.
pub fn sphere_points(count: u32) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |index| {
        let (z, angle) =
            (1.0 - f64::from(2 * index + 1) / f64::from(count), f64::from(index) * 2.399_963_229_7);
        (glam::DVec2::from_angle(angle) * (1.0 - z * z).sqrt()).extend(z)
    })
}

/// A square of points round the z axis.
pub fn patch(half: f64, z: f64) -> impl Iterator<Item = DVec3> {
    (0..41 * 41)
        .map(move |i| dvec3(f64::from(i % 41 - 20) / 20.0 * half, f64::from(i / 41 - 20) / 20.0 * half, z))
}

pub fn difference(a: [u8; 3], b: [u8; 3]) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

/// The mean difference of two pictures in their worst channels, and the share of pixels that differ by over 24.
pub fn mismatch(a: &RgbImage, b: &RgbImage) -> (f64, f64) {
    assert_eq!(a.dimensions(), b.dimensions());
    let shown = a.pixels().zip(b.pixels()).filter(|(a, b)| a.0 != BACKGROUND || b.0 != BACKGROUND);
    let gaps: Vec<f64> = shown.map(|(a, b)| difference(a.0, b.0).into()).collect();
    assert!(gaps.len() > 500, "little is shown");
    (
        gaps.iter().sum::<f64>() / gaps.len() as f64,
        gaps.iter().filter(|&&gap| gap > 24.0).count() as f64 / gaps.len() as f64,
    )
}

/// Signed, in the file's own units.
pub fn volume(mesh: &Mesh) -> f64 {
    let cone = |triangle| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| corner.as_dvec3());
        a.dot(b.cross(c)) / 6.0
    };
    (0..mesh.triangles().len() as u32).map(cone).sum::<f64>() * mesh.fit().size.powi(3)
}

/// Soft and hard paint in several colours, all round a model of about the ball's size.
pub const PATTERN: &str = r##"Gradient(from: (-1, -1, 0), to: (1, 1, 0), color: "#20a040", to_color: "#f0e060"),
    Brush(color: "#c0392b", radius: 0.08, hardness: 1, reach: Through), Stroke(points: [(-1, 0.3, 0.4), (0, 0, 1), (1, -0.5, 0.3), (0, -0.5, -1)]),
    Brush(color: "#101030", radius: 0.3, hardness: 0), Stroke(points: [(0.2, 1, 0.6), (0.2, 0.3, 1)])"##;

pub struct Studio {
    pub editor: Editor,
    folder: tempfile::TempDir,
}

/// All the paint of a canvas, in a form that can be compared.
#[derive(PartialEq)]
pub struct Paint {
    layers: Vec<Layer>,
    detail: Detail,
    background: Srgb,
    composite: BTreeMap<BrickKey, (Mask, Texels)>,
}

impl Paint {
    pub fn of(canvas: &Canvas) -> Self {
        let composite = canvas.composite();
        let bricks =
            canvas.bricks().map(|(id, brick)| (brick.key, (brick.mask, composite.get(id).unwrap().clone())));
        Self {
            layers: canvas.layers().to_vec(),
            detail: canvas.detail().clone(),
            background: composite.background().rgb(),
            composite: bricks.collect(),
        }
    }
}

impl Studio {
    pub fn empty() -> Self {
        Self { editor: Editor::new(None), folder: tempfile::tempdir().unwrap() }
    }

    pub fn empty_with_gpu() -> Self {
        Self { editor: Editor::new(Some(GPU.clone())), ..Self::empty() }
    }

    /// The model is white and the brush hard and red. The eye looks down z at 400 pixels across,
    /// with 100 pixels to a unit.
    pub fn open(mut self, soup: &Soup, resolution: u32) -> Self {
        formats::write_obj(&self.path("model.obj"), soup).unwrap();
        self.run(&format!(
            r##"Open(path: "$/model.obj", resolution: {resolution}), Fill(color: "#ffffff"),
            Brush(color: "#ff0000", radius: 0.3, hardness: 1),
            Camera(eye: (0, 0, 5), target: (0, 0, 0), ortho_height: 4, size: (400, 400))"##
        ));
        self
    }

    pub fn with(soup: &Soup, resolution: u32) -> Self {
        Self::empty().open(soup, resolution)
    }

    pub fn with_gpu(soup: &Soup, resolution: u32) -> Self {
        Self::empty_with_gpu().open(soup, resolution)
    }

    /// In this test's own folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs commands as a script has them, with `$` for this test's folder, and gives the last result.
    pub fn try_run(&mut self, commands: &str) -> Result<Outcome, CommandError> {
        let script =
            format!("[{commands}]").replace('$', &self.folder.path().to_string_lossy().replace('\\', "/"));
        parse_script(&script)
            .unwrap()
            .into_iter()
            .try_fold(Outcome::Done {}, |_, line| self.apply(line.command))
    }

    pub fn run(&mut self, commands: &str) -> Outcome {
        self.try_run(commands).unwrap()
    }

    pub fn apply(&mut self, command: Command) -> Result<Outcome, CommandError> {
        let outcome = self.editor.apply(command);
        // An editor would go on with another, and so hide a misuse of it.
        LazyLock::get(&GPU).into_iter().for_each(|gpu| gpu.check().unwrap());
        if let (Ok(document), false) = (self.editor.document(), self.editor.is_mid_stroke()) {
            document.canvas_ids().for_each(|id| check(document.canvas(id)));
        }
        outcome
    }

    /// The message of a command that must fail and change nothing.
    pub fn refusal(&mut self, command: &str) -> String {
        let state = |studio: &Self| {
            let document = studio.editor.document().unwrap();
            let paint: Vec<Paint> = document.canvas_ids().map(|id| Paint::of(document.canvas(id))).collect();
            (paint, document.setup().clone(), *studio.editor.view(), studio.editor.brush().clone())
        };
        let before = state(self);
        let message = self.try_run(command).unwrap_err().to_string();
        assert!(state(self) == before, "{command} changed something");
        message
    }

    /// Opens a file of this test's in another editor, with the same camera.
    pub fn reopened(&self, name: &str, resolution: u32) -> Self {
        let (mut other, view) = (Self::empty_with_gpu(), self.editor.view());
        let opened = other.apply(Command::Open {
            path: self.path(name),
            resolution: Some(resolution),
            branching: None,
        });
        assert_eq!(opened.unwrap().warnings(), [""; 0]);
        let Camera { eye, target, up, ortho_height, .. } = view.camera;
        let [eye, target, up] = [eye, target, up].map(Some);
        other
            .apply(Command::Camera { eye, target, up, fov: None, ortho_height, size: Some(view.size) })
            .unwrap();
        other
    }

    pub fn mesh(&self) -> &Mesh {
        self.skin().tree().mesh()
    }

    pub fn skin(&self) -> &Canvas {
        &self.editor.document().unwrap().active_model().skin
    }

    pub fn paint(&self) -> Paint {
        Paint::of(self.skin())
    }

    pub fn stats(&self) -> Stats {
        self.editor.stats().unwrap()
    }

    pub fn colors(&mut self, points: impl IntoIterator<Item = DVec3>) -> Vec<[u8; 3]> {
        match self.editor.apply(Command::Sample { points: points.into_iter().collect() }).unwrap() {
            Outcome::Colors { colors } => colors,
            other => panic!("{other:?}"),
        }
    }

    pub fn color(&mut self, x: f64, y: f64, z: f64) -> [u8; 3] {
        self.colors([dvec3(x, y, z)])[0]
    }

    #[track_caller]
    pub fn assert_all(&mut self, points: impl IntoIterator<Item = DVec3>, expected: [u8; 3]) {
        let points: Vec<DVec3> = points.into_iter().collect();
        assert!(!points.is_empty());
        for (point, color) in points.iter().zip(self.colors(points.iter().copied())) {
            assert_eq!(color, expected, "at {point}");
        }
    }

    pub fn picture(&mut self) -> RgbImage {
        self.editor.picture(Some(Shading::Unlit), Some(Srgb(BACKGROUND)), None).unwrap()
    }

    /// With or without the caps' outline, hatching, interference and translucency.
    pub fn picture_with(&mut self, marks: bool) -> RgbImage {
        self.editor.picture(Some(Shading::Unlit), Some(Srgb(BACKGROUND)), Some(marks)).unwrap()
    }
}

/// The composite, however it came about, is what the layers give when flattened afresh.
fn check(canvas: &Canvas) {
    let (old, layers) = (canvas.tree(), canvas.layers());
    let mut tree = old.empty();
    for (&key, texels) in layers.iter().flat_map(Layer::channels).flat_map(|channel| &channel.bricks) {
        let id = old.find(key).expect("a painted brick has a mask");
        assert!([1, old[id].texels()].contains(&texels.stored().len()));
        assert!(canvas.detail().is_leaf(key), "paint lies on leaves alone");
        tree.insert(key.on_sheet(0), old.masks(id));
    }
    for place in canvas.detail().refined().filter(|place| place.level() > canvas.level()) {
        let mut neighbours = place.around().filter(|&near| old.find(near).is_some());
        assert!(
            neighbours.all(|near| canvas.detail().is_inner(near.parent().unwrap())),
            "neighbours are at most one level apart"
        );
    }
    let afresh = Canvas::new(tree, canvas.detail().clone(), canvas.base_color(), layers.to_vec());
    assert!(Paint::of(canvas) == Paint::of(&afresh), "the composite is out of step with the layers");
}
