//! The whole app, driven by pointer and key events.

mod files;
mod gizmos;
mod harness;
mod tools;

use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, Vec2, vec2};
use octopaint::editor::Command;

use self::harness::Window;

#[test]
fn navigating_and_closing_a_menu_do_not_paint() {
    let (mut window, _studio) = Window::with_ball();
    let path = [Vec2::ZERO, vec2(40.0, 10.0)];
    for (button, modifiers) in [
        (PointerButton::Secondary, Modifiers::NONE),
        (PointerButton::Middle, Modifiers::SHIFT),
        (PointerButton::Primary, Modifiers::ALT),
    ] {
        let before = window.editor().view().camera;
        window.drag(button, modifiers, &path);
        assert_ne!(window.editor().view().camera, before);
    }
    for unit in [egui::MouseWheelUnit::Line, egui::MouseWheelUnit::Point] {
        let before = window.editor().view().camera;
        let (phase, source, modifiers) =
            (egui::TouchPhase::Move, egui::MouseWheelSource::Unknown, Modifiers::NONE);
        window.0.hover_at(window.at(Vec2::ZERO));
        window.0.event(Event::MouseWheel { unit, delta: vec2(0.0, 2.0), phase, source, modifiers });
        window.settle();
        let after = window.editor().view().camera;
        let (zoomed, turned) =
            (after.ortho_height < before.ortho_height, after.forward().distance(before.forward()) > 1e-3);
        assert_eq!(
            (zoomed, turned),
            (unit == egui::MouseWheelUnit::Line, unit == egui::MouseWheelUnit::Point)
        );
    }
    window.click("File");
    window.paint(&path);
    assert!(!window.editor().has_unsaved_work());
}

#[test]
fn the_inspector_changes_n_live_and_the_window_then_rests() {
    let (mut window, _studio) = Window::with_ball();
    window.paint(&[Vec2::ZERO, vec2(90.0, 0.0)]);
    window.key(Modifiers::NONE, Key::F3);
    let probes = [vec2(60.0, 0.0), vec2(60.0, 60.0)];
    let (colors, nodes) = (window.colors(probes), window.editor().stats().unwrap().nodes);
    window.click("2");
    let stats = window.editor().stats().unwrap();
    assert!(stats.nodes > nodes && window.shows(&stats.nodes.to_string()) && window.colors(probes) == colors);
    for view in ["Steps", "LOD", "Bricks"] {
        window.click(view);
        assert!(window.colors(probes) != colors, "{view}");
    }
    window.0.remove_cursor();
    window.0.run();
    assert_eq!(window.0.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay, Duration::MAX);
}

#[test]
fn a_window_with_no_size_and_a_change_of_scale_are_harmless() {
    let (mut window, _studio) = Window::with_ball();
    window.click("Unlit");
    let before = window.editor().view().camera;
    for (size, scale) in [
        (Vec2::ZERO, 1.0),
        (vec2(1.0, 900.0), 2.0),
        (vec2(700.0, 2.0), 1.25),
        (vec2(1000.0, 760.0), 2.0),
        (vec2(1000.0, 760.0), 1.0),
    ] {
        window.0.set_pixels_per_point(scale).step();
        window.0.set_size(size);
        window.settle();
        window.editor().wait().unwrap();
    }
    window.click("#2e6b3a");
    window.paint(&[Vec2::ZERO]);
    assert!(window.colors([Vec2::ZERO]) == [[0x2e, 0x6b, 0x3a]] && window.editor().view().camera == before);
}

#[test]
fn a_command_that_is_asked_for_goes_the_way_of_a_control_s() {
    let (mut window, studio) = Window::with_ball();
    let ask = |window: &mut Window, command| {
        let ctx = window.0.ctx.clone();
        window.0.state_mut().ask(&ctx, command);
        window.settle();
        window.0.state().trouble().map(str::to_owned)
    };
    assert_eq!(ask(&mut window, Command::fill(None)), None);
    ask(&mut window, Command::Close);
    window.click("Cancel");
    assert!(window.editor().has_unsaved_work());

    assert_eq!(ask(&mut window, Command::Save { path: studio.path("again.ron") }), None);
    assert!(window.shows("Saved again.ron"));
    assert!(ask(&mut window, Command::SelectModel { model: 9 }).unwrap().contains("model 9"));
    assert!(ask(&mut window, Command::open(studio.path("missing.obj"))).unwrap().contains("no such file"));
}
