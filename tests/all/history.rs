//! Undo and redo.

use crate::support::*;

#[test]
fn undo_and_redo_are_exact() {
    let mut studio = Studio::with(&ball(), 256);
    let steps = [
        "Brush(hardness: 0, flow: 0.4), Drag(pixels: [(120, 200), (280, 160)])",
        r#"AddLayer(name: "Glaze")"#,
        r##"Brush(color: "#00aa44", opacity: 0.6), Stroke(points: [(0, 1, 0), (0, 0, 1), (0, -1, 0)])"##,
        "Tool(Eraser), Drag(pixels: [(200, 120), (210, 280)])",
        "Layer(visible: false)",
        r##"SelectLayer(layer: 0), Fill(color: "#804020")"##,
        "Drag(pixels: [(180, 180), (240, 240)])",
        r#"Layer(layer: 1, name: "Wash", visible: true)"#,
        "RemoveLayer(layer: 0)",
    ];
    let mut states = vec![studio.paint()];
    for step in steps {
        studio.run(step);
        assert!(studio.paint() != *states.last().unwrap(), "{step}");
        states.push(studio.paint());
    }
    for state in states.iter().rev().skip(1) {
        studio.run("Undo");
        assert!(studio.paint() == *state);
    }
    for state in &states[1..] {
        studio.run("Redo");
        assert!(studio.paint() == *state);
    }
}

#[test]
fn a_cancelled_stroke_and_one_that_misses_leave_no_trace() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run(r#"Save(path: "$/a.ron"), Press(pixel: (150, 200)), Move(pixels: [(250, 200)])"#);
    assert_eq!(studio.color(0.0, 0.0, 1.0), RED);
    studio.run("Cancel, Drag(pixels: [(5, 5), (5, 300)])");
    assert_eq!((studio.color(0.0, 0.0, 1.0), studio.stats().bricks), (WHITE, 0));
    assert!(!studio.editor.has_unsaved_work());
}

#[test]
fn work_is_unsaved_exactly_when_it_differs_from_the_saved_step() {
    let mut studio = Studio::with(&ball(), 64);
    for (command, unsaved) in [
        (r#"Drag(pixels: [(200, 200)]), Save(path: "$/a.ron")"#, false),
        ("Undo", true),
        ("Redo", false),
        ("Redo, Navigate(Frame)", false),
        ("Undo, Fill()", true),
        ("Redo", true),
    ] {
        studio.run(command);
        assert_eq!(studio.editor.has_unsaved_work(), unsaved, "after {command}");
    }
}
