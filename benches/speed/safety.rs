//! What keeping work safe costs the window's own thread, and how even a large stroke's frames are meanwhile.

use std::time::Instant;

use octopaint::{
    editor::{Command, Editor},
    formats::project::abandoned,
    paint::Reach,
};

use super::{Bench, Result, Wait, circle};

pub fn safety(bench: &mut Bench) -> Result {
    let painted = &bench.painted()?;
    let editor = std::mem::replace(&mut bench.editor, Editor::new(None));
    let journals = bench.folder.join("recovery");
    bench.editor = editor.with_recovery(Some(journals.clone()));
    let reopen =
        |bench: &mut Bench| bench.apply(Command::open(painted)).and_then(|()| bench.script("AddLayer"));
    bench.time("the first record: gather it", reopen, |bench| Ok(bench.editor.keep_safe().map(drop)?))?;
    bench.wait = Wait::Job;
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
    let first = seconds[0];
    seconds.sort_by(f64::total_cmp);
    println!(
        "frames of a 15% stroke that is being recorded: first {:.0} ms, median {:.0} ms, worst {:.0} ms",
        first * 1e3,
        seconds[50] * 1e3,
        seconds[99] * 1e3
    );
    bench.apply(Command::Release)?;
    bench.editor.keep_safe_now()?;
    bench.editor = Editor::new(None);
    let path = abandoned(&journals).pop().ok_or("nothing was left to recover")?.path;
    bench.wait = Wait::Job;
    let start = Instant::now();
    bench.apply(Command::Recover { path })?;
    bench.note("recover all of that", start.elapsed().as_secs_f64());
    Ok(())
}
