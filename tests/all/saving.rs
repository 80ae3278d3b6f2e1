//! Saves that are killed, run out of room, or meet a file that has changed.

use std::{fs, process::Stdio, thread, time::Duration};

use octopaint::editor::Command;

use crate::{cli::program, support::*};

fn names(studio: &Studio) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(studio.path(""))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn the_version_before_is_kept_and_opens() {
    let mut studio = Studio::with(&ball(), 64);
    studio.run(r##"Save(path: "$/a.ron"), Fill(color: "#000000"), Save(path: "$/a.ron"), Fill(), Save(path: "$/a.ron")"##);
    fs::write(studio.path(".octopaint-notes.txt"), "mine").unwrap();
    studio.run(r#"Navigate(Frame), Save(path: "$/a.ron")"#);
    assert_eq!(names(&studio), [".octopaint-notes.txt", "a.ron", "a.ron.bak", "model.obj"]);
    for (name, color) in [("a.ron", RED), ("a.ron.bak", BLACK)] {
        studio.apply(Command::open(studio.path(name))).unwrap();
        assert_eq!(studio.color(0.0, 0.0, 1.0), color);
    }
}

#[test]
fn a_change_on_disk_is_noticed_and_our_own_save_is_none() {
    let (mut studio, mut other) = (Studio::with(&ball(), 64), Studio::with(&ball(), 32));
    let path = studio.path("a.ron");
    studio.run(r#"Save(path: "$/a.ron"), Fill(), Save(path: "$/a.ron")"#);
    assert!(!studio.editor.has_changed_on_disk(&path));
    other.apply(Command::Save { path: path.clone() }).unwrap();
    assert!(
        studio.editor.has_changed_on_disk(&studio.path("./a.ron"))
            && !studio.editor.has_changed_on_disk(&studio.path("model.obj"))
    );
    studio.run(r#"Open(path: "$/a.ron")"#);
    assert!(!studio.editor.has_changed_on_disk(&path));
}

#[test]
fn a_kill_in_the_middle_of_a_save_leaves_a_whole_file_and_a_whole_backup() {
    let mut studio = Studio::with(&ball(), 512);
    studio.run(&format!(
        r#"{PATTERN}, Save(path: "$/a.ron"), Palette(colors: ["102030"]), Save(path: "$/a.ron")"#
    ));
    let (painted, mut chance, mut caught) = (studio.paint(), fastrand::Rng::with_seed(1), 0);
    fs::write(
        studio.path("saves.ron"),
        format!(
            r#"[Open(path: "a.ron"), {}]"#,
            r#"PortalDepth(depth: 1), Save(path: "a.ron"), PortalDepth(depth: 2), Save(path: "a.ron"),"#
                .repeat(3000)
        ),
    )
    .unwrap();
    let drafts =
        |studio: &Studio| names(studio).into_iter().filter(|name| name.starts_with('.')).collect::<Vec<_>>();
    for _ in 0..60 {
        let (old, mut child) = (
            drafts(&studio),
            program(&studio, "").args(["run", "saves.ron"]).stderr(Stdio::null()).spawn().unwrap(),
        );
        while drafts(&studio).iter().all(|draft| old.contains(draft)) {
            assert!(child.try_wait().unwrap().is_none());
        }
        thread::sleep(Duration::from_micros(chance.u64(..1500)));
        child.kill().unwrap();
        child.wait().unwrap();
        caught += usize::from(drafts(&studio).iter().any(|draft| !old.contains(draft)));
        for name in ["a.ron", "a.ron.bak"] {
            studio.editor.apply(Command::open(studio.path(name))).unwrap();
            assert!(studio.paint() == painted);
        }
        if caught == 4 {
            break;
        }
    }
    studio.run(r#"Save(path: "$/a.ron")"#);
    assert_eq!(caught, 4);
    assert!(drafts(&studio).iter().all(|draft| fs::metadata(studio.path(draft)).unwrap().len() == 0));
}

#[cfg(unix)]
#[test]
fn a_save_that_runs_out_of_room_says_so_and_leaves_the_old_files() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run(&format!(r#"Save(path: "$/a.ron"), {PATTERN}, Save(path: "$/a.ron")"#));
    fs::write(studio.path("save.ron"), r#"[Open(path: "a.ron"), AddLayer, Save(path: "a.ron")]"#).unwrap();
    let files = |studio: &Studio| {
        names(studio)
            .into_iter()
            .map(|name| (fs::read(studio.path(&name)).unwrap(), name))
            .collect::<Vec<_>>()
    };
    let (before, ran) =
        (files(&studio), program(&studio, "ulimit -f 40").args(["run", "save.ron"]).output().unwrap());
    let errors = String::from_utf8(ran.stderr).unwrap();
    assert!(ran.status.code() == Some(1) && errors.contains("a.ron: it cannot be written"), "{errors}");
    assert!(files(&studio) == before);
}
