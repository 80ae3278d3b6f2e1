//! The handles of planes, models, decals and portals.

use egui::{Event, Key, Modifiers, PointerButton, Vec2, vec2};
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::support::*;

/// Drags a control from its middle, a frame to each step.
fn drag_control(window: &mut Window, label: &str, by: Vec2) {
    let from = window.0.get_by_label(label).rect().center();
    let click = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let moves = (1..=4).map(|step| Event::PointerMoved(from + by * step as f32 / 4.0));
    for event in [Event::PointerMoved(from), click(from, true)]
        .into_iter()
        .chain(moves)
        .chain([click(from + by, false), Event::PointerGone])
    {
        window.0.input_mut().events.push(event);
        window.0.step();
    }
    window.settle();
}

#[test]
fn a_plane_is_switched_on_slid_turned_and_its_cap_painted() {
    let (mut window, _studio) = Window::with_ball();
    // The plane's arrow points at the eye, from the middle.
    let beside = vec2(40.0, 40.0);
    window.click("Unlit");
    window.click("Cut");
    window.click("Plane Z");
    window.click("Fill inside");
    assert!(window.shows("Area 3.14") && window.colors([beside]) == [[0xe0, 0x4f, 0x55]]);
    window.paint(&[beside]);
    assert_eq!(window.colors([beside]), [window.editor().brush().color.0]);

    let mut pull = |handle: &str| {
        let from = window.0.get_by_label(handle).rect().center();
        window.0.hover_at(from);
        window.0.drag_at(from);
        [10.0, 20.0, 40.0].into_iter().for_each(|up| window.0.hover_at(from - Vec2::Y * up));
        window.0.drop_at(from - Vec2::Y * 40.0);
        window.settle();
        window.editor().document().unwrap().setup().sections.planes[2].unwrap()
    };
    let slid = pull("Slide plane Z");
    assert!(slid.point.z > 0.1 && slid.normal == glam::DVec3::Z, "{slid:?}");
    assert!(pull("Turn plane Z").normal.z < 0.995);
    window.click("Flip");
    window.click("Look");
    assert!(window.editor().view().camera.eye.z < 0.0);
    window.click("Keep view");
    assert_eq!(window.editor().document().unwrap().setup().views[0].name, "View 1");
}

#[test]
fn a_typed_coordinate_keeps_the_digits_that_are_not_shown() {
    let (mut window, _studio) = Window::with_ball();
    ["Cut", "Plane X"].into_iter().for_each(|label| window.click(label));
    window.0.get_by_label_contains("perimeter").click();
    window.settle();
    for text in ["0.123456", ""] {
        window.0.get_all_by_role_and_label(egui::Role::SpinButton, "Point").next().unwrap().click();
        window.settle();
        window.0.input_mut().events.extend((!text.is_empty()).then(|| Event::Text(text.to_owned())));
        window.key(Modifiers::NONE, Key::Enter);
        assert_eq!(window.editor().document().unwrap().setup().sections.planes[0].unwrap().point.x, 0.123456);
    }
}

#[test]
fn the_gizmo_moves_turns_and_scales_a_model_and_each_drag_is_one_step() {
    let (mut window, _studio) = Window::with_ball();
    let placement = |window: &Window| window.editor().document().unwrap().active_model().mesh().placement();
    window.key(Modifiers::NONE, Key::M);
    drag_control(&mut window, "Turn about Z", vec2(-20.0, -20.0));
    drag_control(&mut window, "Scale the model", vec2(-40.0, 40.0));
    let before = placement(&window);
    assert!((15.0..25.0).contains(&before.turn.z) && (0.7..0.85).contains(&before.scale), "{before:?}");
    drag_control(&mut window, "Move along X", vec2(80.0, 0.0));
    assert!((placement(&window).offset.x / window.editor().view().pixel_size(1.0) - 80.0).abs() < 1.0);
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(placement(&window), before);
}

#[test]
fn a_dropped_picture_is_placed_dragged_and_scaled_as_one_decal() {
    let (mut window, studio) = Window::with_ball();
    image::RgbImage::from_pixel(8, 8, image::Rgb(RED)).save(studio.path("red.jpg")).unwrap();
    window.click("Unlit");
    window.drop_file(studio.path("red.jpg"));
    window.paint(&[vec2(-80.0, 0.0), vec2(-40.0, 0.0), Vec2::ZERO]);
    let probes = [vec2(-80.0, 0.0), vec2(10.0, 10.0), vec2(-55.0, 20.0)];
    let red = |window: &mut Window| window.colors(probes).map(|color| difference(color, RED) < 4);
    assert_eq!(red(&mut window), [false, true, false]);
    drag_control(&mut window, "Scale and turn the decal", vec2(28.0, -28.0));
    assert_eq!(red(&mut window), [false, true, true]);
    window.key(Modifiers::COMMAND, Key::Z);
    assert!(red(&mut window) == [false; 3] && !window.editor().has_unsaved_work());
}

#[test]
fn a_click_opens_a_portal_that_is_moved_and_painted_through() {
    let (mut window, _studio) = Window::with_ball();
    window.click("Unlit");
    window.key(Modifiers::NONE, Key::O);
    window.paint(&[Vec2::ZERO]);
    let middle = |window: &Window| {
        let (editor, size) = (window.editor(), window.editor().view().size.as_dvec2());
        let pixel = editor.view().pixel_of(editor.document().unwrap().setup().portals.all[0].frame.center);
        Vec2::from((pixel.unwrap() - size / 2.0).as_vec2().to_array())
    };
    let before = middle(&window);
    drag_control(&mut window, "Move the frame", vec2(-8.0, -40.0));
    let after = middle(&window);
    assert!((after - before - vec2(-8.0, -40.0)).length() < 1.0, "{before}, {after}");

    window.key(Modifiers::NONE, Key::B);
    window.click("#2e6b3a");
    window.paint(&[after]);
    assert_eq!(window.colors([after, vec2(0.0, 0.0)]), [[0x2e, 0x6b, 0x3a]; 2]);
}
