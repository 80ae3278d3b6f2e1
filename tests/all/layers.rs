//! Layers: how they blend, and what can be done with them.

use glam::dvec3;

use crate::support::*;

fn wall() -> Studio {
    Studio::with(&slab(Default::default(), -0.5, 0.0), 128)
}

fn names(studio: &Studio) -> Vec<&str> {
    studio.skin().layers().iter().map(|layer| &*layer.settings.name).collect()
}

#[test]
fn each_blend_mode_gives_its_known_answer() {
    // In linear light, 0xbc is one half and 0x89 a quarter; three quarters is 225.
    for (blend, below, above, expected) in [
        ("Normal", "#bc8900", "#2040ff", [0x20, 0x40, 0xff]),
        ("Multiply", "#bcbcff", "#bcff00", [137, 188, 0]),
        ("Screen", "#bcbc00", "#bc00ff", [225, 188, 255]),
        ("Add", "#89bcbc", "#8989ff", [188, 225, 255]),
        ("Overlay", "#40c090", "#404080", [32, 160, 144]),
        // Pure blue has a luminance of 0.0722, as the grey 0x4c has.
        ("Color", "#4c4c4c", "#0000ff", [0, 0, 255]),
        ("Colour", "#ff0000", "#ffffff", [127, 127, 127]),
    ] {
        let mut studio = wall();
        studio.run(&format!("Fill(color: {below:?}), AddLayer, Layer(blend: {blend}), Brush(color: {above:?}), Stroke(points: [(0, 0, 0)])"));
        let stroked = studio.color(0.0, 0.0, 0.0);
        studio.run("Fill");
        assert!(
            difference(stroked, expected) <= 1 && studio.color(0.8, 0.8, 0.0) == stroked,
            "{blend} gave {stroked:?}"
        );
    }
}

#[test]
fn opacity_and_the_adjustment_change_the_picture_and_keep_the_paint() {
    let mut studio = wall();
    studio.run("AddLayer, Stroke(points: [(0, 0, 0)])");
    for (settings, expected) in [
        ("opacity: 0.5", [255, 188, 188]),
        ("hue: 120", [0, 255, 0]),
        ("hue: -60", [255, 0, 255]),
        ("hue: 30", [255, 128, 0]),
        ("saturation: -0.5", [255, 128, 128]),
        ("brightness: -0.5", [128, 0, 0]),
    ] {
        studio.run(&format!("Layer({settings})"));
        assert!(difference(studio.color(0.0, 0.0, 0.0), expected) <= 1, "{settings}");
        studio.run("Layer(opacity: 1, hue: 0, saturation: 0, brightness: 0)");
        assert_eq!(studio.color(0.0, 0.0, 0.0), RED);
    }
}

#[test]
fn alpha_lock_recolours_only_what_is_there() {
    let mut studio = wall();
    studio.run(r##"AddLayer, Brush(opacity: 0.5), Stroke(points: [(0, 0, 0)]), Layer(alpha_lock: true)"##);
    for paint in [
        r##"Brush(color: "#0000ff", opacity: 1, radius: 0.9), Stroke(points: [(0, 0, 0)])"##,
        r##"Undo, Fill(color: "#0000ff")"##,
    ] {
        studio.run(paint);
        assert!(difference(studio.color(0.0, 0.0, 0.0), [188, 188, 255]) <= 1);
        assert_eq!(studio.color(0.6, 0.0, 0.0), WHITE);
    }
    studio.run("Tool(Eraser)");
    assert!(studio.refusal("Stroke(points: [(0, 0, 0)])").contains("alpha is locked"));
}

#[test]
fn a_mask_hides_where_it_is_black_and_loses_nothing() {
    let mut studio = wall();
    studio.run(
        r##"AddLayer, Fill, AddMask, Brush(color: "#000000"), Stroke(points: [(0, 0, 0)]),
        Brush(color: "#808080"), Stroke(points: [(0.7, 0, 0)])"##,
    );
    let probes = [0.0, 0.7, -0.7].map(|x| dvec3(x, 0.0, 0.0));
    assert_eq!(studio.colors(probes), [WHITE, [255, 187, 187], RED]);
    studio.run(r##"Fill(color: "#000000"), Brush(color: "#ffffff"), Stroke(points: [(0, 0, 0)])"##);
    assert_eq!(studio.colors(probes), [RED, WHITE, WHITE]);
    studio.run(r##"SelectLayer(mask: false), Fill(color: "#000000")"##);
    assert_eq!(studio.colors(probes), [BLACK, WHITE, WHITE]);
    studio.run("RemoveMask");
    assert_eq!(studio.colors(probes), [BLACK; 3]);
}

#[test]
fn layers_are_reordered_and_duplicated() {
    let mut studio = wall();
    studio.run(
        r##"AddLayer(name: "Red"), Fill, AddLayer(name: "Black"), Fill(color: "#000000"), MoveLayer(to: 1)"##,
    );
    assert_eq!((studio.color(0.0, 0.0, 0.0), names(&studio)), (RED, vec!["Paint", "Black", "Red"]));
    studio.run(
        "DuplicateLayer, MoveLayer(to: 3), Tool(Eraser), Stroke(points: [(0, 0, 0)]), RemoveLayer(layer: 2)",
    );
    assert_eq!((studio.color(0.0, 0.0, 0.0), names(&studio)), (BLACK, vec!["Paint", "Black", "Black copy"]));
}

#[test]
fn merging_keeps_the_picture_in_every_mode() {
    for blend in ["Normal", "Multiply", "Screen", "Overlay", "Add", "Color"] {
        let mut studio = wall();
        studio.run(&format!(
            r##"Brush(color: "#406080", radius: 0.6, hardness: 0.3), Stroke(points: [(0, -0.4, 0)]),
            AddLayer, Layer(opacity: 0.8, hue: 40), Brush(color: "#c08030"), Stroke(points: [(-0.3, 0.2, 0)]),
            AddLayer, Layer(blend: {blend}), Brush(color: "#50b070"), Stroke(points: [(0.3, 0.2, 0)]),
            AddMask, Brush(color: "#000000", radius: 0.2), Stroke(points: [(0.3, 0.2, 0)])"##
        ));
        let before = studio.colors(patch(1.0, 0.0));
        studio.run("MergeLayer");
        let worst =
            before.into_iter().zip(studio.colors(patch(1.0, 0.0))).map(|(a, b)| difference(a, b)).max();
        assert!(worst <= Some(2) && names(&studio).len() == 2, "{blend}: {worst:?}");
    }
}

#[test]
fn a_stroke_between_many_layers_shows_what_they_give() {
    let mut studio = wall();
    for (index, blend) in
        ["Normal", "Multiply", "Screen", "Normal", "Multiply", "Screen"].into_iter().enumerate()
    {
        studio.run(&format!(
            r#"AddLayer, Layer(blend: {blend}), Brush(color: "{:06x}", radius: 0.8, hardness: 0, opacity: 0.5), Stroke(points: [(0.{index}, 0, 0)])"#,
            0x27_45_93 * (index + 1)
        ));
    }
    studio.run(r##"SelectLayer(layer: 2), Brush(color: "#ffff00"), Press(pixel: (160, 200)), Move(pixels: [(240, 200)])"##);
    let shown = studio.colors(patch(1.0, 0.0));
    studio.run("Release");
    assert!(shown.into_iter().zip(studio.colors(patch(1.0, 0.0))).all(|(a, b)| difference(a, b) <= 1));
}

#[test]
fn an_empty_layer_is_free() {
    let mut studio = Studio::with_gpu(&ball(), 256);
    studio.run("Drag(pixels: [(150, 200), (250, 200)])");
    let before = studio.stats();
    studio.run("AddLayer, AddMask, Layer(opacity: 0.5), AddLayer, MoveLayer(to: 0)");
    assert_eq!(
        (studio.stats().paint_bytes, studio.stats().uploaded_bytes),
        (before.paint_bytes, before.uploaded_bytes)
    );
}

#[test]
fn an_amended_step_is_undone_at_once() {
    let mut studio = wall();
    let opacity = |studio: &Studio| studio.skin().layers()[0].settings.opacity;
    studio.run("Amend(Layer(opacity: 0.9)), Amend(Layer(opacity: 0.5)), Amend(Layer(opacity: 0.2))");
    assert!(studio.refusal("Amend(Layer(opacity: 7))").contains("opacity") && opacity(&studio) == 0.2);
    studio.run("Undo");
    assert_eq!((opacity(&studio), studio.color(0.0, 0.0, 0.0)), (1.0, WHITE));
}

#[test]
fn what_cannot_be_done_to_a_layer_is_refused() {
    let mut studio = wall();
    for (command, cause) in [
        ("MergeLayer", "bottom layer"),
        ("MoveLayer(to: 1)", "no layer 1"),
        ("RemoveMask", "no mask"),
        ("SelectLayer(mask: true)", "no mask"),
        ("Layer(hue: 500)", "hue"),
        ("Layer(brightness: NaN)", "brightness"),
        ("Amend(Undo)", "can be amended"),
    ] {
        assert!(studio.refusal(command).contains(cause), "{command}");
    }
    studio.run("AddLayer, Layer(visible: false)");
    assert!(studio.refusal("MergeLayer").contains("hidden"));
}
