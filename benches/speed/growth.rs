//! What ten times the painted area, layers or wet cells cost. The generated scans do that for triangles.

use glam::DVec3;
use octopaint::{editor::Command, paint::Reach};

use super::{Bench, Result};

struct Cost {
    /// What was really done: a ball that is ten times as large in outline takes in over ten times the surface of an assembly.
    amount: usize,
    seconds: f64,
    bytes: usize,
}

/// `cost` is for a size of 1 or of 10.
fn compare(bench: &mut Bench, what: &str, cost: impl Fn(&mut Bench, u32) -> Result<Cost>) -> Result {
    let (one, ten) = (cost(bench, 1)?, cost(bench, 10)?);
    let [amount, bytes] =
        [(ten.amount, one.amount), (ten.bytes, one.bytes)].map(|(a, b)| a as f64 / b as f64);
    println!(
        "{amount:.1} x the {what}: {:.1} x the time, {bytes:.1} x the memory",
        ten.seconds / one.seconds
    );
    Ok(())
}

pub fn growth(bench: &mut Bench) -> Result {
    let dab = |bench: &mut Bench| bench.script("Drag(pixels: [(640, 360)])");
    compare(bench, "painted texels", |bench, size| {
        let prepare = |bench: &mut Bench| {
            bench.open().and_then(|()| bench.brush(0.06 * f64::from(size).sqrt(), Reach::Visible))
        };
        let (seconds, stats) =
            (bench.measure(&format!("a dab of area {size}"), prepare, dab)?, bench.editor.stats()?);
        Ok(Cost { amount: stats.texels, seconds, bytes: stats.paint_bytes })
    })?;
    compare(bench, "layers", |bench, size| {
        let prepare = |bench: &mut Bench| {
            bench.open()?;
            bench.brush(0.2, Reach::Visible)?;
            dab(bench)?;
            (1..size).try_for_each(|_| bench.script("AddLayer").and_then(|()| dab(bench)))
        };
        let fade = |bench: &mut Bench| bench.script("Layer(opacity: 0.5)");
        let seconds = bench.measure(&format!("fade the top layer of {size}"), prepare, fade)?;
        Ok(Cost { amount: size as usize, seconds, bytes: bench.editor.stats()?.paint_bytes })
    })?;
    compare(bench, "wet cells", |bench, size| {
        let prepare = |bench: &mut Bench| {
            bench.open().and_then(|()| bench.script("Liquid(resolution: 1024, drying: 0)"))
        };
        let pour = |bench: &mut Bench| {
            let bounds = bench.editor.document()?.bounds();
            let (side, radius) = (bounds.longest_side(), 0.06 * f64::from(size).sqrt());
            bench.apply(Command::Pour {
                at: bounds.center() + DVec3::Z * side,
                radius: Some(radius * side),
                color: None,
            })?;
            bench.script("Simulate(steps: 30)")
        };
        let seconds = bench.measure(&format!("pour on area {size}, and 30 steps"), prepare, pour)?;
        let liquid = bench.editor.liquid().ok_or("nothing is wet")?;
        let bytes = liquid.run().map_or(0, |run| run.bytes()) as usize;
        Ok(Cost { amount: liquid.census().wet_cells as usize, seconds, bytes })
    })
}
