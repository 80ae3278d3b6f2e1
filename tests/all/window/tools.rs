//! Brushes, layers, liquid and labels, by pointer, pen and key.

use egui::{Event, Key, Modifiers, PointerButton, Vec2, vec2};

use super::Window;
use crate::support::*;

#[test]
fn keys_and_panels_set_the_brush_and_the_tools() {
    let (mut window, _studio) = Window::with_ball();
    let before = window.editor().brush().clone();
    let press = |key| Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    window.0.input_mut().events.extend([Key::CloseBracket, Key::CloseBracket, Key::OpenBracket].map(press));
    window.settle();
    assert!(
        (window.editor().brush().radius / before.radius - 1.2).abs() < 1e-9,
        "each key of a frame counts"
    );
    window.click("Airbrush");
    window.click("Through");
    assert_eq!(
        (window.editor().brush().hardness, window.editor().brush().reach),
        (0.0, octopaint::paint::Reach::Through)
    );

    window.click("Unlit");
    window.click("Fill");
    window.paint(&[Vec2::ZERO]);
    window.click("#000000");
    window.drag(PointerButton::Primary, Modifiers::COMMAND, &[vec2(20.0, 20.0)]);
    assert_eq!(window.editor().brush().color, before.color);
    window.key(Modifiers::NONE, Key::E);
    window.click("Hard");
    window.paint(&[Vec2::ZERO]);
    assert_eq!(
        window.colors([Vec2::ZERO, vec2(90.0, 0.0)]),
        [octopaint::document::BASE_COLOR.0, before.color.0]
    );
}

#[test]
fn liquid_is_poured_paused_stepped_and_dried() {
    let (mut window, _studio) = Window::with_ball();
    ["Unlit", "Pour", "Pause"].into_iter().for_each(|label| window.click(label));
    window.paint(&[vec2(-20.0, 0.0), vec2(20.0, 0.0)]);
    let (color, census) =
        (window.editor().brush().color.0, |window: &Window| *window.editor().liquid().unwrap().census());
    assert!(difference(window.colors([Vec2::ZERO])[0], color) <= 2 && window.editor().has_unsaved_work());
    let poured = census(&window);
    window.settle();
    assert_eq!(census(&window), poured);
    window.click("Step");
    assert_ne!(census(&window), poured);
    window.key(Modifiers::NONE, Key::F3);
    window.click("Play");
    window.drag(PointerButton::Secondary, Modifiers::NONE, &[Vec2::ZERO, vec2(5.0, 0.0)]);
    assert!(
        census(&window).centroid.unwrap().y < poured.centroid.unwrap().y - 0.01 && window.shows("Wet cells")
    );
    window.click("Dry now");
    assert!(!window.editor().liquid().unwrap().is_under_way() && window.colors([Vec2::ZERO]) != [WHITE]);
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.colors([Vec2::ZERO]), [WHITE]);

    window.click("Tap");
    for taps in [1, 0] {
        window.paint(&[Vec2::ZERO]);
        assert_eq!(window.editor().document().unwrap().setup().taps.len(), taps);
    }
}

#[test]
fn a_pen_s_pressure_reaches_the_brush_and_a_mouse_presses_fully() {
    let (mut window, _studio) = Window::with_ball();
    window.click("Unlit");
    window.click("Hard");
    (0..6).for_each(|_| window.key(Modifiers::NONE, Key::CloseBracket));
    let touch = |phase, pos, force| Event::Touch {
        device_id: egui::TouchDeviceId(0),
        id: egui::TouchId(0),
        phase,
        pos,
        force,
    };
    let [from, to] = [-150.0, 150.0].map(|x| window.at(vec2(x, 0.0)));
    let click = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.0.input_mut().events.extend([
        touch(egui::TouchPhase::Start, from, Some(0.01)),
        Event::PointerMoved(from),
        click(from, true),
        touch(egui::TouchPhase::Move, to, Some(1.0)),
        Event::PointerMoved(to),
        touch(egui::TouchPhase::End, to, None),
        click(to, false),
        Event::PointerGone,
    ]);
    window.settle();
    window.paint(&[vec2(-130.0, -80.0)]);
    let [light, heavy, mouse] = window.colors([vec2(-130.0, 20.0), vec2(130.0, 20.0), vec2(-130.0, -60.0)]);
    assert!(light == WHITE && heavy != WHITE && mouse != WHITE, "{light:?}, {heavy:?}, {mouse:?}");
}

#[test]
fn keys_work_the_layers_the_mirror_and_the_gradient() {
    let (mut window, _studio) = Window::with_ball();
    window.click("Unlit");
    window.click("#000000");
    window.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::N);
    window.key(Modifiers::NONE, Key::X);
    window.paint(&[vec2(60.0, -90.0)]);
    window.key(Modifiers::SHIFT, Key::G);
    window.paint(&[vec2(0.0, 60.0), vec2(0.0, 30.0), vec2(0.0, 0.0)]);
    let probes = [vec2(-60.0, -90.0), vec2(0.0, 90.0), vec2(0.0, -20.0)];
    assert_eq!(window.colors(probes), [BLACK, BLACK, WHITE]);
    window.click("Lower layer");
    assert_eq!(window.colors(probes), [WHITE; 3]);
    window.key(Modifiers::COMMAND, Key::CloseBracket);
    window.key(Modifiers::COMMAND, Key::E);
    assert_eq!(
        (window.colors(probes), window.editor().document().unwrap().active_model().skin.layers().len()),
        ([BLACK, BLACK, WHITE], 1)
    );
}

#[test]
fn what_is_typed_after_a_label_is_pinned_is_its_text() {
    let (mut window, _studio) = Window::with_ball();
    window.key(Modifiers::SHIFT, Key::T);
    window.paint(&[Vec2::ZERO]);
    window.0.input_mut().events.push(Event::Text("Cup wall".to_owned()));
    window.key(Modifiers::NONE, Key::A);
    let document = window.editor().document().unwrap();
    assert!(document.setup().labels[0].text == "Cup wall" && !document.active_model().skin.is_alpha_locked());
}
