//! Opening, saving, exporting and recovering through the window.

use egui::{Event, Key, Modifiers, PointerButton, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use octopaint::{formats::settings::Folders, render::Shading, view::UpAxis};

use super::Window;
use crate::support::*;

#[test]
fn open_paint_undo_save_and_find_it_again() {
    let (mut window, studio) = Window::with_ball();
    let ink = [0x2e, 0x6b, 0x3a];
    window.click("Unlit");
    window.click("#2e6b3a");
    // The stroke goes round a corner within one frame, and must not cut it.
    window.paint(&[vec2(-80.0, -60.0), vec2(80.0, -60.0), vec2(80.0, 60.0)]);
    let probes = [vec2(0.0, -60.0), vec2(80.0, 0.0), Vec2::ZERO];
    assert_eq!(window.colors(probes), [ink, ink, WHITE]);
    assert!(window.editor().has_unsaved_work());

    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.colors(probes), [WHITE; 3]);
    window.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    window.key(Modifiers::COMMAND, Key::S);
    assert!(!window.editor().has_unsaved_work() && window.shows("Saved ball.ron"));

    let mut again = Window::open(Some(studio.path("ball.ron")));
    again.key(Modifiers::NONE, Key::U);
    assert_eq!(again.colors(probes), [ink, ink, WHITE]);
}

#[test]
fn a_sample_opens_from_the_start_screen_and_a_drag_paints_at_once() {
    let mut window = Window::open(None);
    window.click("Vase");
    let before = window.colors([Vec2::ZERO]);
    window.paint(&[vec2(-30.0, 0.0), vec2(30.0, 0.0)]);
    assert!(window.editor().has_unsaved_work() && window.colors([Vec2::ZERO]) != before);
}

#[test]
fn unsaved_work_is_never_dropped_without_asking() {
    let (mut window, mut studio) = Window::with_ball();
    window.paint(&[Vec2::ZERO]);
    let color = window.editor().brush().color.0;
    window.key(Modifiers::COMMAND, Key::Q);
    window.click("Cancel");
    window
        .0
        .input_mut()
        .viewports
        .entry(egui::ViewportId::ROOT)
        .or_default()
        .events
        .push(egui::ViewportEvent::Close);
    window.settle();
    window.click("Cancel");

    window.drop_file(studio.path("missing.obj"));
    window.click("Don't save");
    assert!(window.shows("missing.obj: there is no such file"));
    window.click("OK");
    assert!(window.editor().has_unsaved_work());

    window.drop_file(studio.path("model.obj"));
    window.click("Save");
    assert_eq!(window.editor().source(), Some(&*studio.path("model.obj")));
    studio.run(r#"Open(path: "$/ball.ron")"#);
    assert_eq!(studio.color(0.0, 0.0, 1.0), color);
}

#[test]
fn a_path_can_be_typed_where_there_is_no_file_dialog() {
    let (studio, mut window) = (Studio::with(&ball(), 64), Window::open(None));
    window.key(Modifiers::COMMAND, Key::L);
    window.0.get_by_role(egui::Role::TextInput).focus();
    window.key(Modifiers::COMMAND, Key::A);
    window.0.event(Event::Text(format!(" \"{}\" ", studio.path("model.obj").display())));
    window.key(Modifiers::NONE, Key::Enter);
    assert_eq!(window.editor().source(), Some(&*studio.path("model.obj")));
}

#[test]
fn a_name_that_is_being_typed_is_saved() {
    let (mut window, mut studio) = Window::with_ball();
    let pos = window.0.get_all_by_label("Paint").last().unwrap().rect().center();
    let click = |pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.0.input_mut().events.extend([
        Event::PointerMoved(pos),
        click(true),
        click(false),
        click(true),
        click(false),
    ]);
    window.settle();
    window.0.event(Event::Text("Fur".to_owned()));
    window.key(Modifiers::COMMAND, Key::S);
    studio.run(r#"Open(path: "$/ball.ron")"#);
    assert_eq!(studio.skin().layers()[0].settings.name, "Fur");
}

#[test]
fn an_export_asks_before_it_replaces_a_file_and_filaments_are_previewed_in_its_tab_alone() {
    let (mut window, studio) = Window::with_ball();
    std::fs::write(studio.path("ball_painted.glb"), "precious").unwrap();
    window.paint(&[vec2(-80.0, 0.0), vec2(80.0, 0.0)]);
    window.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
    for (answer, kept) in [("Cancel", true), ("Replace", false)] {
        window.click("Export…");
        window.type_a_path_instead();
        window.key(Modifiers::NONE, Key::Enter);
        assert!(window.shows("ball_painted.glb"));
        window.click(answer);
        assert_eq!(std::fs::read(studio.path("ball_painted.glb")).unwrap() == b"precious", kept);
    }

    for label in ["Format", "3MF, to print"] {
        window.click(label);
    }
    window.0.get_all_by_label("Filaments").last().unwrap().click();
    window.settle();
    assert!(window.editor().document().unwrap().setup().filaments.len() >= 2);
    assert_eq!(window.editor().settings().shading, Shading::Filaments);
    window.click("Paint");
    assert_eq!(window.editor().settings().shading, Shading::Shaded);
}

#[test]
fn a_print_stands_upright_and_what_is_missing_from_a_model_is_said() {
    let quirks = repository().join("tests/quirks");
    let mut window = Window::open(Some(quirks.join("stl_ascii_no_name.stl")));
    assert_eq!(window.editor().view().camera.up_axis, UpAxis::Z);
    window.drop_file(quirks.join("obj_missing_mtl.obj"));
    assert!(window.shows("is missing"));
    window.click("OK");
    window.drop_file(quirks.join("obj_map_kd_options.obj"));
    window.click("Unlit");
    assert_eq!(window.colors([Vec2::ZERO]), [[255, 128, 0]]);
    assert_eq!(window.editor().document().unwrap().active_model().skin.level().resolution(), 2048);
}

#[test]
fn the_next_start_offers_unsaved_work_and_remembers_the_files_and_the_brush() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run(r#"Save(path: "$/ball.ron")"#);
    let folders =
        Folders { settings: Some(studio.path("settings")), recovery: Some(studio.path("recovery")) };
    let mut window = Window::open_with(folders.clone(), Some(studio.path("ball.ron")));
    assert!(!studio.path("settings").exists() && !studio.path("recovery").exists(), "opening writes nothing");
    window.click("#2e6b3a");
    window.paint(&[Vec2::ZERO]);
    drop(window);

    let mut window = Window::open_with(folders.clone(), Some(studio.path("model.obj")));
    window.click("Later");
    assert_eq!(
        (window.editor().source(), window.editor().brush().color.0),
        (Some(&*studio.path("model.obj")), [0x2e, 0x6b, 0x3a])
    );
    drop(window);
    let mut window = Window::open_with(folders.clone(), None);
    window.click("Recover");
    window.click("Unlit");
    assert!(window.colors([Vec2::ZERO]) == [[0x2e, 0x6b, 0x3a]] && window.editor().has_unsaved_work());
    drop(window);

    let mut window = Window::open_with(folders, None);
    window.click("Discard…");
    window.click("Discard");
    window.click("ball.ron");
    assert!(
        window.editor().document().is_ok()
            && std::fs::read_dir(studio.path("recovery")).unwrap().count() == 0
    );
}

#[test]
fn a_file_that_has_changed_is_asked_about_and_a_damaged_one_is_rescued() {
    let (mut window, mut studio) = Window::with_ball();
    studio.run(r#"Stroke(points: [(0, 0, 1)]), Save(path: "$/ball.ron")"#);
    let theirs = std::fs::read(studio.path("ball.ron")).unwrap();
    for (answer, kept) in [("Cancel", true), ("Replace", false)] {
        window.key(Modifiers::COMMAND, Key::S);
        window.click(answer);
        assert_eq!(std::fs::read(studio.path("ball.ron")).unwrap() == theirs, kept);
    }
    std::fs::write(studio.path("cut.ron"), &theirs[..theirs.len() - 50]).unwrap();
    window.drop_file(studio.path("cut.ron"));
    window.click("Rescue");
    assert!(window.shows("Damaged: ") && window.editor().has_unsaved_work());
}
