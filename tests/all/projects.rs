//! Saving and reopening.

use std::{fs, path::Path};

use glam::{DVec3, dvec2};
use octopaint::{
    document::{Document, Model},
    editor::{Command, Outcome, SAMPLES},
    formats::project::Snapshot,
    mesh::Soup,
    progress::Progress,
    tree::Level,
};

use crate::support::*;

fn painted() -> Studio {
    let mut studio = Studio::with(&ball(), 256);
    studio.run(
        r##"Brush(hardness: 0.3), Drag(pixels: [(120, 200), (280, 160)]), AddLayer(name: "Hidden"), Fill(), Layer(visible: false),
        AddLayer(name: "Glaze"), Brush(color: "#0080ff", opacity: 0.4), Drag(pixels: [(200, 120), (200, 280)]),
        SelectLayer(layer: 0), Save(path: "$/a.ron")"##,
    );
    studio
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn reopening_is_exact_and_needs_no_other_file() {
    let mut first = painted();
    fs::remove_file(first.path("model.obj")).unwrap();
    let mut second = Studio::empty();
    second.run("Camera(size: (400, 400)), Display(branching: 8)");
    second.apply(Command::open(first.path("a.ron"))).unwrap();
    assert!(second.paint() == first.paint());
    assert_eq!((second.editor.view(), second.skin().active().layer), (first.editor.view(), 0));
    second.run(r#"Save(path: "$/b.ron")"#);
    assert!(text(&second.path("b.ron")) == text(&first.path("a.ron")), "the file does not depend on N");

    second.apply(Command::brush(first.editor.brush().clone())).unwrap();
    for studio in [&mut first, &mut second] {
        studio.run("Drag(pixels: [(130, 130), (270, 270)])");
    }
    assert!(second.paint() == first.paint());
}

#[test]
fn names_in_any_script_and_with_any_punctuation_come_back() {
    let mut studio = painted();
    for name in ["下塗り 底色 밑칠", "طبقة", "a \"#quoted\"# \\ name\"", "two\nlines), //", "\0\r\n", ""]
    {
        studio.apply(Command::AddLayer { name: Some(name.to_owned()) }).unwrap();
    }
    let before = studio.paint();
    studio.run(r#"Save(path: "$/作品 1.RON"), Open(path: "$/作品 1.RON")"#);
    assert!(studio.paint() == before);
}

#[test]
fn a_project_that_was_edited_by_hand_opens() {
    let mut studio = painted();
    let (before, edited) =
        (studio.paint(), text(&studio.path("a.ron")).replace("version: 3,", "version: 1, /* mine */"));
    let (first, rest) = edited.split_once("    camera:").unwrap();
    let (camera, rest) = rest.split_once("    setup:").unwrap();
    let edited =
        format!("{first}setup:{}camera:{camera}) // mine too", rest.trim_end().strip_suffix(')').unwrap());
    fs::write(studio.path("a.ron"), format!("\u{feff}{}", edited.replace('\n', "\r\n"))).unwrap();
    studio.run(r#"Open(path: "$/a.ron")"#);
    assert!(studio.paint() == before);
}

#[test]
fn damage_is_refused_with_its_place() {
    let mut studio = painted();
    let whole = text(&studio.path("a.ron"));
    let at = whole.len() - 200;
    let flipped =
        format!("{}{}{}", &whole[..at], if &whole[at..=at] == "A" { "B" } else { "A" }, &whole[at + 1..]);
    for (damaged, cause) in [
        (flipped, "of layer \"Glaze\", does not unpack"),
        (whole[..whole.len() / 2].to_owned(), "damaged: line"),
        (whole.replace("version: 3,", "version: 9, liquid: (),"), "format 9 by a newer Octopaint"),
        (whole.replace("resolution: 256", "resolution: 512"), "do not fit its resolution"),
        (whole.replace("active_layer: 0", "active_layer: 3"), "active layer"),
        (whole.replace("positions: (0, 1)", "positions: (0, 99)"), "chunks of vertices are missing"),
        (whole.replace("positions: (0, 1)", "positions: (0, 0)"), "vertex that does not exist"),
        (whole.replace("masks: (2, 1)", "masks: (2, 0)"), "does not fit the masks"),
        (whole.replace("fov: 35.0", "fov: 0.0"), "camera"),
    ] {
        fs::write(studio.path("b.ron"), damaged).unwrap();
        let message = studio.refusal(r#"Open(path: "$/b.ron")"#);
        assert!(message.contains("b.ron") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_save_that_fails_leaves_every_file_as_it_was() {
    let mut studio = painted();
    let listing = |studio: &Studio| {
        let files = fs::read_dir(studio.path("")).unwrap().map(|file| file.unwrap().path());
        files.map(|path| (path.clone(), fs::read(path).ok())).collect::<std::collections::BTreeMap<_, _>>()
    };
    let mut locked = fs::metadata(studio.path("a.ron")).unwrap().permissions();
    locked.set_readonly(true);
    fs::set_permissions(studio.path("a.ron"), locked).unwrap();
    fs::create_dir(studio.path("folder.ron")).unwrap();
    studio.run("Fill()");
    let before = listing(&studio);
    for (name, cause) in [
        ("model.obj", "must end in .ron"),
        ("none/a.ron", "folder exists"),
        ("folder.ron", "cannot be written"),
        ("a.ron", "read-only"),
    ] {
        assert!(studio.refusal(&format!(r#"Save(path: "$/{name}")"#)).contains(cause), "{name}");
    }
    assert!(listing(&studio) == before && studio.editor.has_unsaved_work());
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_keeps_the_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut studio = painted();
    fs::set_permissions(studio.path("a.ron"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("a.ron", studio.path("link.ron")).unwrap();
    studio.run(r#"Fill(), Save(path: "$/link.ron"), Open(path: "$/a.ron")"#);
    assert!(studio.path("link.ron").is_symlink() && studio.skin().layers()[0].color.bricks.is_empty());
    assert_eq!(fs::metadata(studio.path("a.ron")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_save_holds_the_moment_it_began_while_painting_goes_on() {
    let mut studio = painted();
    let before = studio.paint();
    let job = studio.editor.begin(&Command::Save { path: studio.path("b.ron") }).unwrap().unwrap();
    studio.run("Drag(pixels: [(120, 200), (280, 160)])");
    studio.editor.finish(job.run_aside(&Progress::default()).unwrap());
    assert!(studio.editor.has_unsaved_work());
    studio.run(r#"Open(path: "$/b.ron")"#);
    assert!(studio.paint() == before);
}

#[test]
fn a_project_holds_several_models_each_with_its_own_tree() {
    let mut studio = Studio::empty_with_gpu();
    let model = |x: f64, level| {
        let mesh = Soup::default().with_ball("", DVec3::X * x, 0.8, 16).into_mesh().unwrap();
        Model::unpainted(format!("at {x}"), mesh, Level(level))
    };
    let document = Document::new(vec![model(-1.0, 4), model(1.0, 5)]);
    Snapshot::new(&document, Default::default(), Default::default())
        .save(&studio.path("two.ron"), true, &Progress::default())
        .unwrap();
    studio.run(
        r##"Open(path: "$/two.ron"), Camera(eye: (0, 0, 5), ortho_height: 4, size: (400, 400)),
        Brush(color: "#ff0000", radius: 0.3), Drag(pixels: [(300, 200)]), Brush(color: "#000000"), Drag(pixels: [(100, 200)]),
        Save(path: "$/two.ron"), Open(path: "$/two.ron")"##,
    );
    let picture = studio.picture();
    assert_eq!((picture[(100, 200)].0, picture[(300, 200)].0), (BLACK, RED));
    assert_eq!(studio.editor.hit_at(dvec2(300.0, 200.0)).unwrap().canvas.model, 1);
}

#[test]
fn every_file_in_projects_is_a_sample_that_looks_like_its_thumbnail() {
    let files = fs::read_dir(repository().join("projects")).unwrap().map(|file| file.unwrap().path());
    assert_eq!(files.filter(|path| path.extension() == Some("ron".as_ref())).count(), SAMPLES.len());
    for sample in &SAMPLES {
        let (mut studio, thumbnail) =
            (Studio::empty_with_gpu(), image::load_from_memory(sample.thumbnail).unwrap().into_rgb8());
        studio.run(&format!(
            "OpenSample(name: {:?}), Camera(size: {:?})",
            sample.name,
            thumbnail.dimensions()
        ));
        let picture = studio.editor.picture(None, None, None).unwrap();
        let differing = picture.pixels().zip(thumbnail.pixels()).filter(|(a, b)| difference(a.0, b.0) > 24);
        assert!(differing.count() < picture.pixels().len() / 100, "{}", sample.name);
    }
}

/// The file is never made again: it stands for what users have on their disks.
#[test]
fn a_project_of_format_1_opens_whole() {
    let mut studio = Studio::empty();
    studio.apply(Command::open(repository().join("tests/projects/format-1.ron"))).unwrap();
    let layers: Vec<_> =
        studio.skin().layers().iter().map(|layer| (&*layer.settings.name, layer.settings.visible)).collect();
    assert_eq!(layers, [("Paint", true), ("Hidden", false), ("Half black", true)]);
    assert_eq!((studio.color(0.1, 0.1, 0.0), studio.color(0.9, 0.9, 0.0)), (RED, WHITE));
    assert!(difference(studio.color(0.5, 0.5, 1.0), [188; 3]) <= 1);
}

#[test]
fn two_models_interfere_like_two_parts() {
    let mut studio = Studio::empty();
    let model = |x: f64| {
        Model::unpainted(
            String::new(),
            crate::sections::cube(Soup::default(), "", DVec3::X * x, 0.5).into_mesh().unwrap(),
            Level(2),
        )
    };
    let document = Document::new(vec![model(0.0), model(0.75)]);
    Snapshot::new(&document, Default::default(), Default::default())
        .save(&studio.path("two.ron"), true, &Progress::default())
        .unwrap();
    studio.run(r#"Open(path: "$/two.ron"), Section(plane: 2)"#);
    let measures = crate::sections::measure(&mut studio, 2);
    assert!(
        (measures.area - 1.75).abs() < 1e-4 && (measures.overlap_area - 0.25).abs() < 1e-4,
        "{measures:?}"
    );
}

#[test]
fn a_project_of_format_2_opens_whole() {
    let mut studio = Studio::empty();
    studio.apply(Command::open(repository().join("tests/projects/format-2.ron"))).unwrap();
    let document = studio.editor.document().unwrap();
    let (setup, settings) = (document.setup(), &document.models()[0].skin.layers()[1].settings);
    assert!(
        setup.symmetry.x
            && setup.confine.part
            && setup.palette.len() == 1
            && settings.alpha_lock
            && document.active_skin().model == 1
    );
    // A wall's two sides, a fine dot and beside it, a half-strength layer through its mask and not, and the moved model.
    let probes = [
        (0.1, 0.1, 0.0),
        (0.1, 0.1, -0.001),
        (0.5, 0.5, 0.0),
        (0.51, 0.5, 0.0),
        (0.9, 0.1, -0.001),
        (0.9, 0.9, -0.001),
        (3.5, 0.5, 0.0),
    ];
    let expected = [RED, WHITE, BLACK, RED, [188, 255, 188], WHITE, [0, 0, 255]];
    let colors = studio.colors(probes.map(DVec3::from));
    assert!(colors.iter().zip(expected).all(|(&a, b)| difference(a, b) <= 1), "{colors:?}");
}

#[test]
fn a_project_of_format_3_opens_whole() {
    let mut studio = Studio::empty();
    studio.apply(Command::open(repository().join("tests/projects/format-3.ron"))).unwrap();
    assert_eq!((studio.color(0.25, 0.75, 0.0), studio.color(0.75, 0.25, 0.0)), ([0, 0, 255], RED));
    assert_eq!(studio.editor.document().unwrap().setup().filaments.len(), 2);
    studio.run(r#"Export(path: "$/a.png", textures_only: true)"#);
    let page = image::open(studio.path("a.png")).unwrap().into_rgb8();
    assert_eq!((page.dimensions(), page[(4, 4)].0, page[(12, 12)].0), ((16, 16), [0, 0, 255], RED));
}

#[test]
fn a_project_that_uses_every_feature_opens_whole() {
    let mut studio = Studio::empty();
    studio.apply(Command::open(repository().join("tests/projects/everything.ron"))).unwrap();
    // The file's texture, a dab, grey multiplied in at half strength through a mask, a fine dot and beside it, and the second model.
    let probes = [
        (0.25, 0.75, 1.0),
        (0.25, 0.25, 1.0),
        (0.75, 0.75, 1.0),
        (0.75, 0.25, 1.0),
        (0.78, 0.25, 1.0),
        (2.5, 0.5, 0.75),
    ];
    let (colors, orange) = (studio.colors(probes.map(DVec3::from)), [255, 128, 0]);
    assert!(
        colors
            .iter()
            .zip([orange, RED, [205, 101, 0], BLACK, orange, [0, 0, 255]])
            .all(|(&a, b)| difference(a, b) <= 1),
        "{colors:?}"
    );
    let inside = studio.run("SampleInterior(points: [(0.5, 0.5, 0.5), (0.5, 0.5, 0.05)])");
    assert_eq!(inside, Outcome::InteriorColors { colors: vec![Some([128, 0, 255]), Some([255, 255, 0])] });

    let (document, liquid) = (studio.editor.document().unwrap(), studio.editor.liquid().unwrap());
    let (setup, [first, second]) = (document.setup(), document.models()) else { panic!("it has two models") };
    let counts = [
        setup.parts.len(),
        setup.views.len(),
        setup.taps.len(),
        setup.palette.len(),
        setup.portals.all.len(),
        setup.labels.len(),
    ];
    assert_eq!(
        (counts, setup.sections.active().count(), setup.filaments.len(), setup.portals.depth),
        ([1; 6], 2, 2, 2)
    );
    assert!(
        setup.caps.hatching
            && setup.symmetry.x
            && setup.confine.part
            && liquid.is_under_way()
            && liquid.census().masses.wet_mass > 0
    );
    assert!(
        first.skin.layers().len() == 5
            && first.source.mapping.is_some()
            && second.name == "Second"
            && second.mesh().placement().scale == 0.5
    );
}
