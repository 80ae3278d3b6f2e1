//! Every feature through the window's own frame loop, once each, on a project that is painted all over.

use std::{mem, process, time::Instant};

use egui::PointerButton;
use glam::DVec3;
use octopaint::{
    editor::{Command, Editor},
    formats::project::abandoned,
};

use super::{
    Bench, Result, Wait,
    app::Window,
    features::{self, Features, ROUND, SHADINGS, spelled},
};

/// Notes the seconds that `work` gives, and how long any of its frames held the window's thread.
fn note(
    (bench, window): (&mut Bench, &mut Window),
    (name, wait): (&str, Wait),
    work: impl FnOnce(&mut Window) -> Result<f64>,
) -> Result {
    (window.held, bench.wait) = (0.0, wait);
    let seconds = work(window)?;
    bench.note_held(&format!("window: {name}"), seconds, mem::take(&mut window.held));
    Ok(())
}

fn commands(both: (&mut Bench, &mut Window), name: &str, commands: &str) -> Result {
    note(both, (name, Wait::Job), |window| {
        let start = Instant::now();
        window.script(commands).map(|()| start.elapsed().as_secs_f64())
    })
}

fn stroke((bench, window): (&mut Bench, &mut Window), name: &str) -> Result {
    let name = format!("a frame of a 5% stroke, {name}");
    note((bench, window), (&name, Wait::Frame), Window::paint)?;
    window.undo_all()
}

fn open(bench: &mut Bench, name: &str, editor: Editor, first: Option<Command>) -> Result<Window> {
    let start = Instant::now();
    let window = Window::open(editor, first)?;
    bench.wait = Wait::Job;
    bench.note_held(&format!("window: start, and {name}"), start.elapsed().as_secs_f64(), window.held);
    Ok(window)
}

pub fn window(bench: &mut Bench) -> Result {
    bench.wait = Wait::Job;
    let version = || process::Command::new(env!("CARGO_BIN_EXE_octopaint")).arg("--version").output();
    bench.time("start the program and end it", |_| Ok(()), |_| Ok(version().map(drop)?))?;
    open(bench, "show the start screen", Editor::new(None), None)?;
    open(bench, "show the model", Editor::new(None), Some(Command::open(&bench.model)))?;

    let (painted, folder) = (bench.painted()?, tempfile::tempdir_in(&bench.folder)?);
    bench.apply(Command::open(&painted))?;
    let (brushes, jobs, at) =
        (features::brushes(bench)?, features::jobs(bench)?, features::surface(bench, 0.0)?);
    bench.apply(Command::Close)?;

    let journals = folder.path().join("recovery");
    let editor = Editor::new(None).with_recovery(Some(journals.clone()));
    let mut window = open(bench, "show the painting", editor, Some(Command::open(&painted)))?;
    painting(bench, &mut window, brushes, jobs)?;
    looking(bench, &mut window, at)?;
    writing(bench, &mut window, folder.path())?;

    window.paint()?;
    drop(window);
    let path = abandoned(&journals).pop().ok_or("nothing was left to recover")?.path;
    open(bench, "recover a stroke", Editor::new(None), Some(Command::Recover { path }))?;
    for extension in ["glb", "obj", "ply", "3mf"] {
        let first = Command::open(folder.path().join("a").with_extension(extension));
        open(bench, &format!("take in that .{extension} with its colours"), Editor::new(None), Some(first))?;
    }
    Ok(())
}

fn painting(bench: &mut Bench, window: &mut Window, brushes: Features, jobs: Features) -> Result {
    note((bench, window), ("a frame in which nothing happens", Wait::Frame), |window| window.frame([]))?;
    note((bench, window), ("compose it, and read it back", Wait::Frame), |window| {
        let start = Instant::now();
        window.compose().map(|()| start.elapsed().as_secs_f64())
    })?;
    let radius = 0.05 * window.editor().document()?.bounds().longest_side();
    let plain = format!("Tool(Brush), Symmetry(x: false), {ROUND}, Brush(radius: {radius}, hardness: 0)");
    for (name, setup) in [("Round".to_owned(), ROUND.to_owned())].into_iter().chain(brushes) {
        window.script(&format!("{plain}, {setup}"))?;
        stroke((bench, window), &name)?;
    }
    window.script(&plain)?;
    for (name, job) in jobs {
        commands((bench, window), &name, &job)?;
        window.undo_all()?;
    }
    Ok(())
}

/// `at` is a point of the surface that is in view.
fn looking(bench: &mut Bench, window: &mut Window, at: DVec3) -> Result {
    for shading in SHADINGS {
        commands((bench, window), &format!("show it as {shading}"), &format!("Display(shading: {shading})"))?;
    }
    commands((bench, window), "open a portal", &format!("PortalAt(at: {})", spelled(at)))?;
    stroke((bench, window), "in a portal too")?;
    window.script("RemovePortal")?;

    commands((bench, window), "pour", &format!("Pour(at: {})", spelled(at)))?;
    note((bench, window), ("a frame of liquid that flows", Wait::Frame), |window| window.frame([]))?;
    commands((bench, window), "dry it", "Dry")?;
    window.undo_all()?;

    commands((bench, window), "cut it open", "Section(plane: 2)")?;
    stroke((bench, window), "on the cap")?;
    window.script("RemoveSection(plane: 2)")?;
    note((bench, window), ("a frame of orbiting", Wait::Frame), |window| {
        window.drag(PointerButton::Secondary, 3)
    })
}

fn writing(bench: &mut Bench, window: &mut Window, folder: &std::path::Path) -> Result {
    commands((bench, window), "save", &format!("Save(path: {:?})", folder.join("saved.ron")))?;
    for (name, export) in features::exports(bench, folder) {
        commands((bench, window), &name, &export)?;
    }
    window.script("Section(plane: 0), Section(plane: 1)")?;
    for (name, export) in features::cut_exports(folder) {
        commands((bench, window), &name, &export)?;
    }
    window.script("RemoveSection(plane: 0), RemoveSection(plane: 1)")
}
