//! Each brush beside the round one, layers beside one layer, and the work that runs as a job.

use octopaint::{editor::Command, paint::Reach};

use super::{Bench, Result, circle, features};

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
    bench.open()?;
    for (name, setup) in features::brushes(bench)? {
        // The tools work on paint that is there, and so that they compare, the presets do too.
        let mut over_paint = |name: &str, setup: &str| {
            stroke(bench, &format!("a circle over paint: {name}"), |bench| {
                underpaint(bench, 0).and_then(|()| bench.script(setup))
            })
        };
        // The machine's pace drifts, so each is timed straight after the round brush.
        let round = over_paint("Round", features::ROUND)?;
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
    bench.apply(Command::open(painted))?;
    for (name, commands) in features::jobs(bench)? {
        bench.time(&name, |bench| bench.apply(Command::open(painted)), |bench| bench.script(&commands))?;
    }
    Ok(())
}
