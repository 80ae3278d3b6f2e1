//! Painting a sample, in few words.

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3, UVec2};
use octopaint::{
    editor::{Command, Editor, LayerChange, Navigation},
    formats,
    mesh::Soup,
    paint::{Brush, Reach},
    view::Portal,
};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const THUMBNAIL: u32 = 424;

pub struct Painter {
    editor: Editor,
    /// With no extension.
    output: PathBuf,
}

impl Painter {
    /// Resolutions below the default keep the binary small.
    pub fn new(name: &str, soup: &Soup, resolution: u32) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join(name).with_extension("obj");
        formats::write_obj(&path, soup)?;
        let mut editor = Editor::new(None);
        editor.apply(Command::Open { path, resolution: Some(resolution), branching: None })?;
        let output = Path::new(env!("CARGO_MANIFEST_DIR")).join("projects").join(name.to_lowercase());
        Ok(Self { editor, output })
    }

    pub fn apply(&mut self, command: impl Into<Command>) -> Result {
        self.editor.apply(command.into())?;
        Ok(())
    }

    /// Fills the first layer.
    pub fn base(&mut self, color: &str) -> Result {
        self.apply(Command::Layer(LayerChange { name: Some("Base".to_owned()), ..Default::default() }))?;
        self.apply(Command::fill(Some(color.parse()?)))
    }

    pub fn layer(&mut self, name: &str) -> Result {
        self.apply(Command::AddLayer { name: Some(name.to_owned()) })
    }

    pub fn brush(&mut self, color: &str, hardness: f32, opacity: f32, reach: Reach) -> Result {
        let color = color.parse()?;
        self.apply(Command::brush(Brush {
            color,
            hardness,
            opacity,
            reach,
            spacing: 0.05,
            refine: false,
            ..Brush::default()
        }))
    }

    pub fn dot(&mut self, radius: f64, at: DVec3) -> Result {
        self.line(radius, 0, |_| at)
    }

    /// Along a curve from 0 to 1.
    pub fn line(&mut self, radius: f64, segments: u32, curve: impl Fn(f64) -> DVec3) -> Result {
        self.apply(Command::brush(Brush { radius, ..self.editor.brush().clone() }))?;
        let points = (0..=segments).map(|i| curve(f64::from(i) / f64::from(segments.max(1))));
        self.apply(Command::Stroke { points: points.collect(), pressures: Vec::new() })
    }

    /// Drags the pointer along a curve from 0 to 1 on a portal's window, whose middle is (0, 0).
    pub fn drag_through(&mut self, portal: &Portal, radius: f64, curve: impl Fn(f64) -> DVec2) -> Result {
        self.apply(Command::brush(Brush { radius, ..self.editor.brush().clone() }))?;
        let ([right, up, _], view) = (portal.frame.axes(), *self.editor.view());
        let places = (0..=96).map(|step| curve(f64::from(step) / 96.0));
        let pixels =
            places.filter_map(|place| view.pixel_of(portal.frame.center + right * place.x + up * place.y));
        self.apply(Command::Drag { pixels: pixels.collect(), pressures: Vec::new() })
    }

    /// Leaves an empty layer on top for the user.
    pub fn save(mut self) -> Result {
        self.layer("Your paint")?;
        self.apply(Command::resize(UVec2::splat(THUMBNAIL)))?;
        self.apply(Navigation::Frame)?;
        self.apply(Command::render(self.output.with_extension("png")))?;
        self.apply(Command::Save { path: self.output.with_extension("ron") })
    }
}

/// Evenly scattered numbers from 0 to 1; each stream is another sequence.
pub fn scatter(index: u32, stream: usize) -> f64 {
    (f64::from(index + 1) * [0.618_034, 0.754_878, 0.414_214][stream]).fract()
}

/// A point at an angle round the vertical axis, from the front.
pub fn round(angle: f64, radius: f64, height: f64) -> DVec3 {
    DVec3::new(radius * angle.sin(), height, radius * angle.cos())
}

/// A smooth curve from 0 to 1 that runs from the first point to the last, drawn towards the others.
pub fn spline<const N: usize>(points: [(f64, f64); N], t: f64) -> DVec2 {
    let along = t * (N + 1) as f64;
    let (span, u) = (along as usize, along.fract());
    let weights = [
        (1.0 - u).powi(3),
        3.0 * u.powi(3) - 6.0 * u * u + 4.0,
        3.0 * (u + u * u - u.powi(3)) + 1.0,
        u.powi(3),
    ];
    (0..4).map(|k| DVec2::from(points[(span + k).saturating_sub(2).min(N - 1)]) * weights[k] / 6.0).sum()
}
