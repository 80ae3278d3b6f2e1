//! The features that are timed both through scripts and through the window, each as its name and its commands.

use std::path::Path;

use glam::DVec3;

use super::{Bench, Result, circle};

pub type Features = Vec<(String, String)>;

/// The side of an exported texture.
pub const TEXTURE: u32 = 4096;
pub const ROUND: &str = r#"Brush(preset: "round")"#;
/// It makes the next frame a whole one.
pub const NUDGE: &str = "Navigate(Orbit(degrees: (0.01, 0)))";
pub const SHADINGS: [&str; 8] =
    ["Clay", "Unpainted", "XRay", "WireOnPaint", "Wireframe", "Lines", "DashedLines", "Shaded"];

pub fn spelled(point: DVec3) -> String {
    format!("({}, {}, {})", point.x, point.y, point.z)
}

fn named(features: impl IntoIterator<Item = (&'static str, String)>) -> Features {
    features.into_iter().map(|(name, commands)| (name.to_owned(), commands)).collect()
}

/// Of the model that is open, where the circle begins, or so many pixels up and to the left.
pub fn surface(bench: &Bench, aside: f64) -> Result<DVec3> {
    Ok(bench.editor.hit_at(circle(0) - aside).ok_or("the model is not in the middle")?.position)
}

/// What sets up each brush but the round one.
pub fn brushes(bench: &Bench) -> Result<Features> {
    let presets = bench.editor.presets().filter(|preset| preset.name != "Round");
    let mut all: Features =
        presets.map(|preset| (preset.name.clone(), format!("Brush(preset: {:?})", preset.name))).collect();
    all.extend(named(["Eraser", "Smudge", "Blur"].map(|tool| (tool, format!("{ROUND}, Tool({tool})")))));
    all.extend(named([
        ("Clone", format!("{ROUND}, Tool(Clone), CloneFrom(at: {})", spelled(surface(bench, 30.0)?))),
        ("Mirrored", format!("{ROUND}, Symmetry(x: true)")),
    ]));
    Ok(all)
}

/// Edits of a whole painting.
pub fn jobs(bench: &Bench) -> Result<Features> {
    let bounds = bench.editor.document()?.bounds();
    let [at, from, to] = [surface(bench, 0.0)?, bounds.0, bounds.1].map(spelled);
    let (tenth, picture) =
        (bounds.longest_side() / 10.0, Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/editor.png"));
    let ball = format!("at: {at}, radius: {tenth}");
    Ok(named([
        ("change the layer's opacity", "Layer(opacity: 0.5)".to_owned()),
        ("hide it", "Layer(visible: false)".to_owned()),
        ("give it a mask, and fill that", r#"AddMask, Fill(color: "808080")"#.to_owned()),
        ("fill it, and undo that", "Fill, Undo".to_owned()),
        ("fill a part", "FillPart(part: 0)".to_owned()),
        ("fill the inside from the skin", "FillInteriorFromSkin".to_owned()),
        ("duplicate and merge it", "DuplicateLayer, MergeLayer".to_owned()),
        ("a gradient over everything", format!("Gradient(from: {from}, to: {to})")),
        ("fill a patch that is everything", format!("FillPatch(at: {at}, angle: 180)")),
        ("fill like colours that are everything", format!("FillSimilar(at: {at}, tolerance: 1)")),
        ("fill the cavities", "Confine(to: Cavities), Fill, Confine(to: Anywhere)".to_owned()),
        (
            "a decal a fifth of the model wide",
            format!("Decal(image: {picture:?}, at: {at}, width: {})", 2.0 * tenth),
        ),
        ("project a photo", format!("Photo(image: {picture:?})")),
        ("refine a radius of 10% to 8192", format!("Refine({ball}, resolution: 8192)")),
        ("refine, and coarsen again", format!("Refine({ball}, resolution: 4096), Coarsen({ball})")),
        ("halve the resolution", "Resolution(resolution: 1024)".to_owned()),
        ("reload the mesh", format!("Reload(path: {:?})", bench.model)),
    ]))
}

/// Each writes a file called `a` into the folder, but the last.
pub fn exports(bench: &Bench, folder: &Path) -> Features {
    let export = |file: &str, options: &str| format!("Export(path: {:?}, {options})", folder.join(file));
    let size = format!("texture_size: {TEXTURE}");
    named([
        ("export GLB at 4096", export("a.glb", &size)),
        ("export OBJ at 4096", export("a.obj", &size)),
        ("export PLY", export("a.ply", "")),
        ("export 3MF", export("a.3mf", "")),
        (
            "export GLB at 2048, onto itself with normals",
            export("b.glb", &format!("texture_size: 2048, onto: {:?}", bench.model)),
        ),
    ])
}

/// They need two section planes.
pub fn cut_exports(folder: &Path) -> Features {
    let [glb, svg, slices] = ["c.glb", "c.svg", "slices"].map(|name| folder.join(name));
    named([
        (
            "export GLB at 4096, cut by two planes",
            format!("Export(path: {glb:?}, texture_size: {TEXTURE}, cut: true)"),
        ),
        ("export a section as SVG", format!("ExportSection(plane: 0, path: {svg:?})")),
        ("export slices at 256", format!("ExportSlices(path: {slices:?}, resolution: 256)")),
    ])
}
