//! Getting unsaved work back.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

use glam::{DVec2, dvec2};
use octopaint::{
    editor::{Command, Editor},
    formats::project::abandoned,
};

use crate::{history, support::*};

fn guarded(mut studio: Studio, folder: &Path) -> Studio {
    studio.editor = studio.editor.with_recovery(Some(folder.to_owned()));
    studio
}

fn journals(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().path()).collect()
}

fn recovered(path: PathBuf) -> Studio {
    let mut studio = Studio::empty();
    assert_eq!(studio.apply(Command::Recover { path }).unwrap().warnings(), [""; 0]);
    studio
}

/// What a crash would leave now.
fn after_a_crash(studio: &mut Studio, folder: &Path) -> Studio {
    studio.editor.keep_safe_now().unwrap();
    let [journal] = &journals(folder)[..] else { panic!("an editor has one journal") };
    fs::copy(journal, studio.path("copy.recovery")).unwrap();
    recovered(studio.path("copy.recovery"))
}

#[test]
fn every_kind_of_change_comes_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    for mut chance in (10..13).map(fastrand::Rng::with_seed) {
        let mut studio = guarded(history::random_studio(ball()), folder.path());
        for _ in 0..50 {
            for _ in 0..chance.usize(1..4) {
                _ = studio.try_run(&history::random_command(&mut chance));
            }
            let other = after_a_crash(&mut studio, folder.path());
            let setups = [&studio, &other].map(|own| own.editor.document().unwrap().setup().clone());
            assert!(
                history::state(&other) == history::state(&studio)
                    && setups[0] == setups[1]
                    && other.editor.has_unsaved_work()
            );
        }
        studio.run("Close");
        assert!(journals(folder.path()).is_empty());
    }
}

#[test]
fn a_record_costs_what_has_changed_and_holds_liquid_and_half_a_stroke() {
    let folder = tempfile::tempdir().unwrap();
    let mut studio = guarded(Studio::with_gpu(&ball(), 1024), folder.path());
    studio.run(&format!(r##"{PATTERN}, Save(path: "$/a.ron"), Open(path: "$/a.ron"), Brush(color: "#ff0000", radius: 0.03, hardness: 1)"##));
    studio.editor.keep_safe_now().unwrap();
    assert!(journals(folder.path()).is_empty(), "opening writes nothing");
    let mut size_after = |commands: &str| {
        studio.run(commands);
        studio.editor.keep_safe_now().unwrap();
        fs::metadata(&journals(folder.path())[0]).unwrap().len()
    };
    let sizes = [
        "AddLayer",
        "SelectLayer(layer: 0), Drag(pixels: [(200, 200)])",
        "DuplicateLayer",
        "RemoveLayer",
        "Undo",
    ]
    .map(&mut size_after);
    assert!(sizes.windows(2).all(|pair| pair[1] - pair[0] < sizes[0] / 50), "{sizes:?}");

    studio.run("Pour(at: (0, 1, 0), radius: 0.2), Simulate(steps: 9), Press(pixel: (150, 230))");
    after_a_crash(&mut studio, folder.path());
    studio.run("Move(pixels: [(250, 230)])");
    let mut other = after_a_crash(&mut studio, folder.path());
    assert_eq!([-0.45, 0.45].map(|x| other.color(x, -0.3, 0.84)), [RED; 2]);
    assert!(
        other.editor.liquid().unwrap().is_under_way()
            && other.editor.liquid().unwrap().census().masses
                == studio.editor.liquid().unwrap().census().masses
    );
    assert!(
        other.editor.source() == studio.editor.source()
            && !other.editor.has_changed_on_disk(&studio.path("a.ron"))
    );
    studio.run("Cancel");
    assert!(after_a_crash(&mut studio, folder.path()).paint() == studio.paint());
}

#[test]
fn a_journal_that_is_cut_off_gives_its_last_whole_record_and_a_long_one_begins_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut studio = guarded(Studio::with(&ball(), 64), folder.path());
    let mut states = Vec::new();
    for x in [150, 200, 250] {
        studio.run(&format!("Drag(pixels: [({x}, 200)])"));
        studio.editor.keep_safe_now().unwrap();
        states.push((fs::read(&journals(folder.path())[0]).unwrap(), studio.paint()));
    }
    let (before, whole) = (states[1].0.len(), &states[2].0);
    for length in (before..whole.len() - 1).step_by(97) {
        fs::write(studio.path("cut.recovery"), [&whole[..length], &[0; 40]].concat()).unwrap();
        assert!(recovered(studio.path("cut.recovery")).paint() == states[1].1);
    }
    let first = journals(folder.path());
    for index in 0..500 {
        studio.run(&format!(r#"Layer(name: "{index}")"#));
        studio.editor.keep_safe_now().unwrap();
    }
    assert!(
        after_a_crash(&mut studio, folder.path()).paint() == studio.paint()
            && journals(folder.path()) != first
    );
}

#[test]
fn only_unsaved_work_of_editors_that_are_gone_is_offered_and_it_is_never_unguarded() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let [mut one, mut two, mut saved] = [(); 3].map(|()| guarded(Studio::with(&ball(), 32), folder));
    for studio in [&mut one, &mut two, &mut saved] {
        studio.editor.keep_safe_now().unwrap();
    }
    saved.run(r#"Save(path: "$/a.ron")"#);
    saved.editor.keep_safe_now().unwrap();
    assert!(abandoned(folder).is_empty() && journals(folder).len() == 3);
    let live = Command::Recover { path: journals(folder).remove(0) };
    assert!(Editor::new(None).apply(live).unwrap_err().to_string().contains("another Octopaint"));

    drop((one, saved));
    // Another test's child may hold a copy of the lock for a moment.
    let offered = (0..1000)
        .map(|_| abandoned(folder))
        .find(|_| journals(folder).len() == 2 && abandoned(folder).len() == 1)
        .map(|_| abandoned(folder));
    let [work] = &offered.unwrap()[..] else { panic!("one is left") };
    let mut heir = guarded(Studio::empty(), folder);
    heir.apply(Command::Recover { path: work.path.clone() }).unwrap();
    assert!(work.name == "model.obj" && work.path.exists() && abandoned(folder).is_empty());
    heir.editor.keep_safe_now().unwrap();
    assert!(!work.path.exists() && journals(folder).len() == 2);
}

#[test]
fn a_folder_that_cannot_be_written_is_reported() {
    let studio = Studio::with(&ball(), 32);
    let folder = studio.path("model.obj/recovery");
    let message = guarded(studio, &folder).editor.keep_safe_now().unwrap_err().to_string();
    assert!(message.contains("a crash would lose") && message.contains("recovery"), "{message}");
}

const PAINTER: &str = "OCTOPAINT_TEST_PAINTER";

/// Along the picture's middle, and so slow that the stroke never ends.
fn place(since: Duration) -> DVec2 {
    dvec2(120.0 + 3.0 * since.as_secs_f64(), 200.0)
}

/// It is run again as two editors, which say how far their strokes have come until they are killed.
#[test]
fn two_editors_that_are_killed_in_long_strokes_lose_under_five_seconds() {
    if let Some(folder) = std::env::var_os(PAINTER) {
        let (mut studio, start) = (guarded(Studio::with(&ball(), 512), folder.as_ref()), Instant::now());
        studio.run("Brush(radius: 0.02), Press(pixel: (120, 200))");
        while start.elapsed().as_secs() < 50 {
            let now = start.elapsed();
            studio.editor.apply(Command::Move { pixels: vec![place(now)], pressures: Vec::new() }).unwrap();
            studio.editor.keep_safe().unwrap();
            println!("\n{}", now.as_secs_f64());
            std::thread::sleep(Duration::from_millis(20));
        }
        return;
    }
    let (folder, name) = (tempfile::tempdir().unwrap(), "two_editors_that_are_killed");
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command
        .args([name, "--nocapture"])
        .env(PAINTER, folder.path().join("recovery"))
        .env("TMPDIR", folder.path())
        .stdout(Stdio::piped());
    for mut child in [(); 2].map(|()| command.spawn().unwrap()) {
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines
            .find(|line| line.as_ref().unwrap().parse().is_ok_and(|seconds: f64| seconds > 9.0))
            .unwrap()
            .unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let works = abandoned(&folder.path().join("recovery"));
    assert_eq!(works.len(), 2);
    for work in works {
        let mut studio = recovered(work.path);
        let points = [0, 4, 40].map(|seconds| (place(Duration::from_secs(seconds)).x - 200.0) / 100.0);
        assert_eq!(points.map(|x| studio.color(x, 0.0, (1.0 - x * x).sqrt())), [RED, RED, WHITE]);
    }
}

#[test]
fn a_damaged_journal_is_kept_and_offered() {
    let (folder, copies) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut studio = guarded(Studio::with(&ball(), 32), folder.path());
    studio.editor.keep_safe_now().unwrap();
    let (whole, copy) =
        (fs::read_to_string(&journals(folder.path())[0]).unwrap(), copies.path().join("a.recovery"));
    for (old, new, opens) in [("\"Paint\"", "\"Pain!\"", true), ("models:", "modeks:", false)] {
        fs::write(&copy, whole.replace(old, new)).unwrap();
        assert!(abandoned(copies.path()).len() == 1 && copy.exists());
        assert_eq!(Editor::new(None).apply(Command::Rescue { path: copy.clone() }).is_ok(), opens);
    }
}
