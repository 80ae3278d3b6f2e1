//! A very long run of random commands.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::history;

fn resident_bytes() -> u64 {
    let (own, mut system) = (sysinfo::get_current_pid().unwrap(), System::new().unwrap());
    _ = system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    system.process(own).unwrap().memory()
}

/// `OCTOPAINT_COMMANDS` sets how many. It runs again as a process of its own, so that the memory is its alone.
#[test]
#[ignore = "it takes long"]
fn random_commands_keep_every_invariant_and_memory_levels_off() {
    let Ok(count) = std::env::var("OCTOPAINT_COMMANDS") else {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        return assert!(
            alone
                .args(["endurance::", "--ignored"])
                .env("OCTOPAINT_COMMANDS", "6000")
                .status()
                .unwrap()
                .success()
        );
    };
    let ball = octopaint::mesh::Soup::default().with_ball("ball", glam::DVec3::ZERO, 1.0, 8);
    let (mut studio, mut chance, count) =
        (history::random_studio(ball), fastrand::Rng::with_seed(8), count.parse::<usize>().unwrap());
    let folder = studio.path("recovery");
    studio.editor = studio.editor.with_recovery(Some(folder));
    studio.run("Limits(history: 8000000), Display(distant_textures: false)");
    let (mut peaks, mut given) = ([0; 10], 0);
    while given < count {
        let commands = history::random_command(&mut chance);
        _ = studio.try_run(&commands);
        _ = studio.try_run("ClearLiquid, RemoveSection(plane: 2)");
        // A painting is of some size, and does not grow for ever.
        while studio.editor.document().unwrap().models().len() > 2 {
            studio.run("RemoveModel");
        }
        while studio.skin().layers().len() > 3 {
            studio.run("RemoveLayer");
        }
        if studio
            .editor
            .document()
            .unwrap()
            .models()
            .iter()
            .any(|model| model.interior.level().resolution() > 32)
        {
            studio.run("ClearInterior, Interior(resolution: 32)");
        }
        studio.editor.keep_safe().unwrap();
        if chance.u8(..16) == 0 {
            studio.editor.draw(None, 1.0).and_then(|_| studio.editor.wait()).unwrap();
            peaks[given * 10 / count] = peaks[given * 10 / count].max(resident_bytes() >> 20);
        }
        let tenth = given * 10 / count;
        given += octopaint::editor::parse_script(&format!("[{commands}]")).unwrap().len();
        if given * 10 / count > tenth {
            println!("{given} commands: at most {} MiB in the last tenth", peaks[tenth]);
        }
    }
    let [early, late] = [&peaks[..5], &peaks[5..]].map(|half| *half.iter().max().unwrap());
    assert!(late < early * 5 / 4, "{peaks:?}");
}
