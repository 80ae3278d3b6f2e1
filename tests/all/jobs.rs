//! Long commands as the window runs them: on other threads, which also upload what they make.

use glam::DVec3;
use image::RgbImage;
use octopaint::{
    editor::{Command, parse_script},
    gpu::Gpu,
    progress::Progress,
};

use crate::support::*;

/// With the job that follows it, if there is one.
fn run_aside(studio: &mut Studio, command: &str, meanwhile: impl FnOnce(&mut Studio)) {
    let command = parse_script(&format!("[{command}]")).unwrap().remove(0).command;
    let job = studio.editor.begin(&command).unwrap().expect("it is a job");
    let mut finished = job.run_aside(&Progress::default()).unwrap();
    meanwhile(studio);
    let sequel = finished.take_sequel();
    studio.editor.finish(finished);
    sequel.into_iter().for_each(|job| _ = studio.editor.finish(job.run_aside(&Progress::default()).unwrap()));
}

fn upload_afresh(studio: &mut Studio) {
    let gpu = studio.editor.display().unwrap().gpu().clone();
    studio.editor.use_gpu(gpu);
}

/// After a stroke, which changes the pools in place. It is that of pools that are made afresh.
fn checked_picture(studio: &mut Studio) -> RgbImage {
    studio.run(r##"Brush(color: "#00ff00", radius: 0.2), Drag(pixels: [(150, 200), (160, 240)])"##);
    let picture = studio.picture();
    upload_afresh(studio);
    assert!(picture == studio.picture());
    picture
}

const GRADIENT: &str =
    r##"Gradient(from: (0, -1, 0), to: (0, 1, 0), color: "#ff0000", to_color: "#000000")"##;

#[test]
fn a_job_that_is_given_up_changes_nothing_and_one_that_is_finished_is_a_step() {
    let mut studio = Studio::with_gpu(&ball(), 256);
    let (before, command) = (
        studio.paint(),
        Command::Gradient { from: DVec3::Y, to: DVec3::Y * 2.0, color: None, to_color: None },
    );
    let progress = Progress::default();
    drop(studio.editor.begin(&command).unwrap().unwrap().run_aside(&progress));
    assert!(studio.paint() == before && progress.stage().done == 1.0);
    let job = studio.editor.begin(&command).unwrap().unwrap().run_aside(&progress).unwrap();
    studio.editor.finish(job);
    assert_eq!(studio.picture()[(200, 200)].0, RED);
    studio.run("Undo");
    assert!(studio.paint() == before && studio.picture()[(200, 200)].0 == WHITE);
}

#[test]
fn what_a_job_uploads_is_what_its_document_holds() {
    let mut studio = Studio::with_gpu(&ball(), 1024);
    let (mut before, model) = (studio.picture(), studio.path("model.obj"));
    for command in [GRADIENT, "Layer(opacity: 0.5)", "Resolution(resolution: 64)", "Undo"] {
        run_aside(&mut studio, command, |_| {});
        let after = studio.picture();
        assert!(after != std::mem::replace(&mut before, after.clone()), "{command}");
        upload_afresh(&mut studio);
        assert!(after == studio.picture(), "{command}");
    }
    run_aside(&mut studio, &format!("Reload(path: {model:?})"), |_| {});
    assert!(mismatch(&before, &studio.picture()).0 < 1.0);
    run_aside(&mut studio, &format!("AddModel(path: {model:?})"), |_| {});
    assert_eq!(studio.editor.display().unwrap().models().len(), 2);
    checked_picture(&mut studio);
}

#[test]
fn a_job_s_paint_shows_although_the_gpu_or_its_pools_were_changed_meanwhile() {
    let changes: [fn(&mut Studio); 3] = [
        |_| {},
        |studio| _ = studio.run("Display(branching: 2)"),
        |studio| studio.editor.use_gpu(Gpu::open().unwrap()),
    ];
    let [plain, others @ ..] = changes.map(|change| {
        let mut studio = Studio::with_gpu(&ball(), 1024);
        run_aside(&mut studio, GRADIENT, change);
        let shown = studio.editor.display().unwrap().models()[0].skin.nodes().branching();
        assert!(shown == studio.editor.settings().branching && studio.editor.gpu_failure().is_none());
        checked_picture(&mut studio)
    });
    assert!(plain[(230, 290)].0[0] > 200 && others.iter().all(|other| *other == plain));
}

#[test]
fn a_model_s_fine_colors_take_the_place_of_its_coarse_ones_on_the_gpu() {
    let mut studio = Studio::with_gpu(&ball(), 256);
    studio.run(&format!(r#"{PATTERN}, Export(path: "$/a.glb", texture_size: 512)"#));
    let open = format!("Open(path: {:?}, resolution: 1024)", studio.path("a.glb"));
    run_aside(&mut studio, &open, |_| {});
    let staged = studio.picture();
    studio.run(&open);
    assert!(staged == studio.picture());
}
