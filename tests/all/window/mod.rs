//! The whole app, driven by pointer and key events.

mod harness;

use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use octopaint::{editor::Command, formats::settings::Folders, render::Shading, view::UpAxis};

use self::harness::Window;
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
fn what_is_typed_after_a_label_is_pinned_is_its_text() {
    let (mut window, _studio) = Window::with_ball();
    window.key(Modifiers::SHIFT, Key::T);
    window.paint(&[Vec2::ZERO]);
    window.0.input_mut().events.push(Event::Text("Cup wall".to_owned()));
    window.key(Modifiers::NONE, Key::A);
    let document = window.editor().document().unwrap();
    assert!(document.setup().labels[0].text == "Cup wall" && !document.active_model().skin.is_alpha_locked());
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
