//! A pour over half the model, and a drop on the finest grid.

use glam::DVec3;
use octopaint::editor::Command;

use super::{Bench, Result};

pub fn liquid(bench: &mut Bench) -> Result {
    bench.open()?;
    let bounds = bench.editor.document()?.bounds();
    let side = bounds.longest_side();
    let at = bounds.center() + DVec3::Z * side;
    for (name, resolution, share) in [("a 1% drop at 2048", 2048, 0.01), ("half the model at 512", 512, 1.0)]
    {
        let prepare = |bench: &mut Bench| {
            bench.open()?;
            bench.script(&format!("Liquid(resolution: {resolution}, drying: 0)"))
        };
        let pour =
            |bench: &mut Bench| bench.apply(Command::Pour { at, radius: Some(share * side), color: None });
        bench.time(&format!("pour {name}, just after opening"), prepare, pour)?;
        bench.time(
            "30 steps of it",
            |_| Ok(()),
            |bench| bench.apply(Command::Simulate { steps: 30, dry: None }),
        )?;
        println!("its wet cells: {}", bench.editor.liquid().map_or(0, |liquid| liquid.census().wet_cells));
        bench.time(
            "dry it",
            |bench| prepare(bench).and_then(|()| pour(bench)),
            |bench| bench.apply(Command::Dry),
        )?;
    }
    Ok(())
}
