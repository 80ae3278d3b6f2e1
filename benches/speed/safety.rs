//! What keeping work safe costs the window's own thread, and how even a large stroke's frames are meanwhile.

use std::{path::Path, time::Instant};

use octopaint::{editor::Command, paint::Reach};

use super::{Bench, Result, circle};

pub fn safety(bench: &mut Bench, painted: &Path) -> Result {
    let editor = std::mem::replace(&mut bench.editor, octopaint::editor::Editor::new(None));
    bench.editor = editor.with_recovery(Some(painted.with_file_name("recovery")));
    let reopen =
        |bench: &mut Bench| bench.apply(Command::open(painted)).and_then(|()| bench.script("AddLayer"));
    bench.time("the first record: gather it", reopen, |bench| Ok(bench.editor.keep_safe().map(drop)?))?;
    bench.time("gather and write it", reopen, |bench| Ok(bench.editor.keep_safe_now()?))?;
    bench.brush(0.01, Reach::Visible)?;
    let stroke = |bench: &mut Bench| bench.drag((0..100).map(circle));
    bench.time("gather and write the record of a 1% stroke", stroke, |bench| {
        Ok(bench.editor.keep_safe_now()?)
    })?;

    bench.brush(0.15, Reach::Visible)?;
    bench.draw(None)?;
    let mut seconds = Vec::new();
    for step in 0..100 {
        let (start, pixel) = (Instant::now(), circle(step));
        bench.apply(match step {
            0 => Command::Press { pixel, pressure: None, straight: false },
            _ => Command::Move { pixels: vec![pixel], pressures: Vec::new() },
        })?;
        bench.editor.keep_safe()?;
        bench.draw(Some(pixel))?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    println!(
        "frames of a 15% stroke that is being recorded: median {:.0} ms, worst {:.0} ms",
        seconds[50] * 1e3,
        seconds[99] * 1e3
    );
    bench.apply(Command::Close)
}
