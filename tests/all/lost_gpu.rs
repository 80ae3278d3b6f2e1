//! A GPU that fails. Each test has one of its own.

use octopaint::gpu::GpuError;

use crate::support::*;

fn drawn() -> Studio {
    let mut studio = Studio::with(&ball(), 256);
    studio.run(&format!("{PATTERN}, Section(plane: 0), PortalAt(at: (-1, 0, 0))"));
    studio.picture();
    studio
}

/// Behind the editor's back, as a driver does it.
fn destroy(studio: &Studio) {
    studio.editor.display().unwrap().gpu().device.destroy();
}

#[test]
fn a_destroyed_device_changes_no_picture_no_stroke_and_no_history() {
    let [mut studio, mut spared] = [drawn(), drawn()];
    for commands in [
        "Stats",
        "Press(pixel: (150, 200))",
        "Move(pixels: [(150, 260)]), Release",
        "Undo",
        "Display(branching: 2)",
        "Undo, Redo",
    ] {
        destroy(&studio);
        let [ours, theirs] = [&mut studio, &mut spared].map(|own| {
            own.run(&format!(r#"{commands}, Render(path: "$/a.png")"#));
            image::open(own.path("a.png")).unwrap()
        });
        assert!(ours == theirs, "{commands}");
    }
}

#[test]
fn liquid_goes_on_from_when_it_was_last_read_and_any_loss_is_said() {
    let mut studio = drawn();
    studio.run("Pour(at: (-0.5, 0.8, 0), radius: 0.2), Simulate(steps: 16)");
    let masses = studio.editor.liquid().unwrap().census().masses;
    studio.run("ResetGpu, Simulate(steps: 0)");
    assert!(masses.wet_mass > 0 && studio.editor.liquid().unwrap().census().masses == masses);

    studio.run("Pour(at: (-1, 0, 0), radius: 0.2)");
    destroy(&studio);
    assert!(studio.refusal("Simulate(steps: 16)").contains("gone back"));
    studio.run("Simulate(steps: 16), Dry");
    assert_eq!(studio.editor.liquid().unwrap().census().masses.poured_mass, masses.poured_mass);
}

#[test]
fn out_of_memory_the_pools_are_built_again_in_half_the_room() {
    let mut studio = drawn();
    let (paint, picture, bytes) = (studio.paint(), studio.picture(), studio.stats().gpu_bytes);
    studio.editor.display().unwrap().gpu().fail(GpuError::OutOfMemory);
    assert!(mismatch(&picture, &studio.picture()).0 < 4.0);
    assert!(studio.editor.settings().gpu_budget == bytes / 2 && studio.paint() == paint);
}
