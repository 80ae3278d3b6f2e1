//! Strokes on a bare model, and a project that is painted all over.

use octopaint::{editor::Command, paint::Reach};

use super::{Bench, Result, Wait, circle};

pub fn strokes(bench: &mut Bench) -> Result {
    bench.wait = Wait::Job;
    bench.time("open", |_| Ok(()), Bench::open)?;
    bench.wait = Wait::Stroke;
    for percent in [1, 5, 15] {
        let prepare = |bench: &mut Bench| {
            bench.open().and_then(|()| bench.brush(f64::from(percent) / 100.0, Reach::Visible))
        };
        let drag = |bench: &mut Bench| bench.drag((0..100).map(circle));
        bench.time(&format!("a circle in 100 frames, radius {percent}%"), prepare, drag)?;
    }
    Ok(())
}

pub fn projects(bench: &mut Bench) -> Result {
    let path = &bench.folder.join("saved.ron");
    bench.paint_all_over()?;
    let stats = bench.editor.stats()?;
    println!(
        "painted all over: {} bricks, {} texels, {:.0} MB",
        stats.bricks,
        stats.texels,
        stats.paint_bytes as f64 / 1e6
    );
    bench.time(
        "undo a dab over the whole model",
        |bench| bench.apply(Command::Redo),
        |bench| bench.apply(Command::Undo),
    )?;
    bench.time("save it", |_| Ok(()), |bench| bench.apply(Command::Save { path: path.clone() }))?;
    bench.time("reopen it", |_| Ok(()), |bench| bench.apply(Command::open(path)))?;
    println!("its file: {:.0} MB", std::fs::metadata(path)?.len() as f64 / 1e6);
    Ok(())
}
