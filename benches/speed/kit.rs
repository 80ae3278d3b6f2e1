//! Each brush beside the round one, layers beside one layer, and the work that runs as a job.

use std::path::Path;

use octopaint::{editor::Command, paint::Reach};

use super::{Bench, Result, circle};

const LAYERS: usize = 8;

/// A circle of 5% dabs in 100 frames, after `setup`.
fn stroke(bench: &mut Bench, name: &str, setup: impl Fn(&mut Bench) -> Result) -> Result<f64> {
    let prepare = |bench: &mut Bench| {
        bench.script("Tool(Brush)")?;
        bench.open()?;
        bench.brush(0.05, Reach::Visible)?;
        setup(bench)
    };
    bench.measure(name, prepare, |bench| bench.drag((0..100).map(circle)))
}

/// Soft, see-through paint under all of that circle, so that every brick has values of its own.
fn underpaint(bench: &mut Bench, color: usize) -> Result {
    let brush = bench.editor.brush().clone();
    bench.brush(0.3, Reach::Visible)?;
    bench.script(&format!(
        r#"Brush(color: "{:06x}", opacity: 0.5), Drag(pixels: [(640, 360)])"#,
        0x1f_3b_57 * (color + 1)
    ))?;
    bench.apply(Command::brush(brush))
}

pub fn brushes(bench: &mut Bench) -> Result {
    let beside = bench
        .open()
        .and_then(|()| Ok(bench.editor.hit_at(circle(0) - 30.0).ok_or("the model is not in the middle")?))?
        .position;
    let mut setups: Vec<(String, String)> = bench
        .editor
        .presets()
        .filter(|preset| preset.name != "Round")
        .map(|preset| (preset.name.clone(), format!("Brush(preset: {:?})", preset.name)))
        .collect();
    setups.extend(
        ["Eraser", "Smudge", "Blur"]
            .map(|tool| (tool.to_owned(), format!("Brush(preset: \"round\"), Tool({tool})"))),
    );
    setups.push((
        "Clone".to_owned(),
        format!(
            "Brush(preset: \"round\"), Tool(Clone), CloneFrom(at: ({}, {}, {}))",
            beside.x, beside.y, beside.z
        ),
    ));
    setups.push(("Mirrored".to_owned(), "Brush(preset: \"round\"), Symmetry(x: true)".to_owned()));
    for (name, setup) in setups {
        // The tools work on paint that is there, and so that they compare, the presets do too.
        let mut over_paint = |name: &str, setup: &str| {
            stroke(bench, &format!("a circle over paint: {name}"), |bench| {
                underpaint(bench, 0).and_then(|()| bench.script(setup))
            })
        };
        // The machine's pace drifts, so each is timed straight after the round brush.
        let round = over_paint("Round", r#"Brush(preset: "round")"#)?;
        println!("{:>66.2} x Round", over_paint(&name, &setup)? / round);
    }
    Ok(())
}

pub fn layers(bench: &mut Bench) -> Result {
    let one = stroke(bench, "a circle on one painted layer", |bench| underpaint(bench, 0))?;
    for (name, painted, active) in
        [("top", true, LAYERS - 1), ("middle", true, LAYERS / 2), ("bottom", true, 0), ("bottom", false, 0)]
    {
        let name =
            format!("on the {name} of eight, the others {}", if painted { "painted" } else { "empty" });
        let seconds = stroke(bench, &name, |bench| {
            underpaint(bench, 0)?;
            for layer in 1..LAYERS {
                bench.script("AddLayer")?;
                painted.then(|| underpaint(bench, layer)).transpose()?;
            }
            bench.script(&format!("SelectLayer(layer: {active})"))
        })?;
        println!("{:>66.2} x one", seconds / one);
    }
    bench.open()?;
    bench.brush(0.05, Reach::Visible)?;
    for stroke in 0..200 {
        bench.script(&format!(r#"Brush(color: "{:06x}")"#, 0x01_37_59 * stroke))?;
        bench.drag((0..100).map(circle))?;
    }
    println!("the history of 200 such circles: {:.0} MB", bench.editor.stats()?.history_bytes as f64 / 1e6);
    Ok(())
}

/// On a project that is painted all over.
pub fn jobs(bench: &mut Bench) -> Result {
    let painted = &bench.painted()?;
    let model = bench.model.clone();
    bench.apply(Command::open(painted))?;
    let (bounds, hit) = (
        bench.editor.document()?.bounds(),
        bench.editor.hit_at(circle(0)).ok_or("the model is not in the middle")?,
    );
    let [at, from, to] =
        [hit.position, bounds.0, bounds.1].map(|point| format!("({}, {}, {})", point.x, point.y, point.z));
    let (tenth, picture) =
        (bounds.longest_side() / 10.0, Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/editor.png"));
    for (name, commands) in [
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
        ("fill the cavities", "Confine(to: Cavities), Fill".to_owned()),
        (
            "a decal a fifth of the model wide",
            format!("Decal(image: {picture:?}, at: {at}, width: {})", 2.0 * tenth),
        ),
        ("project a photo", format!("Photo(image: {picture:?})")),
        ("refine a radius of 10% to 8192", format!("Refine(at: {at}, radius: {tenth}, resolution: 8192)")),
        (
            "refine, and coarsen again",
            format!(
                "Refine(at: {at}, radius: {tenth}, resolution: 4096), Coarsen(at: {at}, radius: {tenth})"
            ),
        ),
        ("halve the resolution", "Resolution(resolution: 1024)".to_owned()),
        ("reload the mesh", format!("Reload(path: {model:?})")),
    ] {
        bench.time(name, |bench| bench.apply(Command::open(painted)), |bench| bench.script(&commands))?;
    }
    Ok(())
}
