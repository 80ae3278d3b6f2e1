//! What ten times the painted area, layers or wet cells cost. The generated scans do that for triangles.

use glam::DVec3;
use octopaint::{editor::Command, paint::Reach};

use super::{Bench, Result};

/// Gives seconds and bytes, for a size of 1 or of 10.
fn compare(bench: &mut Bench, what: &str, cost: impl Fn(&mut Bench, u32) -> Result<(f64, f64)>) -> Result {
    let (one, ten) = (cost(bench, 1)?, cost(bench, 10)?);
    println!("ten times the {what}: {:.1} x the time, {:.1} x the memory", ten.0 / one.0, ten.1 / one.1);
    Ok(())
}

pub fn growth(bench: &mut Bench) -> Result {
    let dab = |bench: &mut Bench| bench.script("Drag(pixels: [(640, 360)])");
    let paint_bytes = |bench: &Bench| Result::Ok(bench.editor.stats()?.paint_bytes as f64);
    compare(bench, "painted area", |bench, size| {
        let prepare = |bench: &mut Bench| {
            bench.open().and_then(|()| bench.brush(0.06 * f64::from(size).sqrt(), Reach::Visible))
        };
        Ok((bench.measure(&format!("a dab of area {size}"), prepare, dab)?, paint_bytes(bench)?))
    })?;
    compare(bench, "layers", |bench, size| {
        let prepare = |bench: &mut Bench| {
            bench.open()?;
            bench.brush(0.2, Reach::Visible)?;
            dab(bench)?;
            (1..size).try_for_each(|_| bench.script("AddLayer").and_then(|()| dab(bench)))
        };
        let fade = |bench: &mut Bench| bench.script("Layer(opacity: 0.5)");
        Ok((bench.measure(&format!("fade the top layer of {size}"), prepare, fade)?, paint_bytes(bench)?))
    })?;
    compare(bench, "wet area", |bench, size| {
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
        Ok((
            seconds,
            bench.editor.liquid().and_then(|liquid| liquid.run()).map_or(0, |run| run.bytes()) as f64,
        ))
    })
}
