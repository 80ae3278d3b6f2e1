//! Whole frames and frames of a stroke, with and without section planes.

use std::cell::Cell;

use glam::DVec2;
use octopaint::{
    editor::{Command, DisplayChange},
    gpu::Branching,
    paint::Reach,
};

use super::{Bench, Result, Wait, circle, features::NUDGE};

pub fn frames(bench: &mut Bench) -> Result {
    bench.apply(Command::open(bench.painted()?))?;
    for branching in Branching::ALL {
        bench.apply(Command::Display(DisplayChange { branching: Some(branching), ..Default::default() }))?;
        let name = format!(
            "a whole frame, N = {} ({:.0} MB on the GPU)",
            branching.side(),
            bench.editor.stats()?.gpu_bytes as f64 / 1e6
        );
        bench.time(&name, |bench| bench.script(NUDGE), |bench| bench.draw(None))?;
    }
    bench.apply(Command::Display(DisplayChange {
        branching: Some(Branching::default()),
        ..Default::default()
    }))?;
    bench.brush(0.01, Reach::Visible)?;
    let press = |bench: &mut Bench| {
        bench
            .apply(Command::Press { pixel: circle(0), pressure: None, straight: false })
            .and_then(|()| bench.draw(Some(circle(0))))
    };
    let step = |bench: &mut Bench| {
        bench
            .apply(Command::Move { pixels: vec![circle(1)], pressures: Vec::new() })
            .and_then(|()| bench.draw(Some(circle(1))))
    };
    bench.time("a frame of a 1% stroke, from move to picture", press, step)
}

/// Frames with planes that move, beside the same frame with none, and dabs on a cap beside dabs on the skin.
pub fn sections(bench: &mut Bench) -> Result {
    bench.apply(Command::open(bench.painted()?))?;
    let bounds = bench.editor.document()?.bounds();
    bench.script("Navigate(Look(Corner))")?;
    bench.time("a whole frame, no plane", |bench| bench.script(NUDGE), |bench| bench.draw(None))?;
    let side = bounds.longest_side();
    let bands = format!(
        r##"FillInterior(bands: [(depth: {:e}, color: "#407030"), (depth: {:e}, color: "#f0f0d0")])"##,
        0.02 * side,
        0.08 * side
    );
    bench.wait = Wait::Job;
    bench.time("fill the inside with bands", |_| Ok(()), |bench| bench.script(&bands))?;
    bench.wait = Wait::Frame;
    for (planes, keep) in [(2..3, "Common"), (0..3, "Common"), (0..3, "AllButCorner")] {
        bench.script(&format!("Keep({keep})"))?;
        let frames = Cell::new(0.0);
        let slide = |bench: &mut Bench| {
            let point = bounds.center() + side * 1e-3 * frames.replace(frames.get() + 1.0);
            planes.clone().try_for_each(|plane| {
                bench.apply(Command::Section { plane, point: Some(point), normal: None })
            })?;
            bench.draw(None)
        };
        bench.time(&format!("a whole frame, {} moving, {keep}", planes.len()), |_| Ok(()), slide)?;
    }
    for (place, cut) in [("the skin", ""), ("a cap", "Section(plane: 2)")] {
        let prepare = |bench: &mut Bench| {
            bench.open()?;
            bench.brush(0.05, Reach::Visible)?;
            bench.script(&format!("Navigate(Look(Front)), {cut}"))
        };
        bench.wait = Wait::Frame;
        bench.time(&format!("one 5% dab on {place}"), prepare, |bench| {
            bench.script("Drag(pixels: [(640, 440)])")
        })?;
        bench.wait = Wait::Stroke;
        let line =
            |bench: &mut Bench| bench.drag((0..50).map(|x| DVec2::new(540.0 + 4.0 * f64::from(x), 440.0)));
        bench.time(&format!("a line of them in 50 frames on {place}"), prepare, line)?;
    }
    Ok(())
}
