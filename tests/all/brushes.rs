//! Brushes beyond the round one, the pen, and symmetry.

use std::fs;

use glam::{DQuat, DVec3, dvec3};
use image::{Luma, Rgba};
use octopaint::{
    color::decode,
    editor::{Editor, Outcome},
    formats::shelf::Shelf,
    mesh::Soup,
};

use crate::support::*;

fn wall() -> Studio {
    Studio::with(&slab(Soup::default(), -0.5, 0.0), 512)
}

fn line(from: DVec3, to: DVec3, count: u32) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |step| from.lerp(to, f64::from(step) / f64::from(count - 1)))
}

/// Of a red stroke along x, on white.
fn width_at(studio: &mut Studio, x: f64) -> f64 {
    studio
        .colors(line(dvec3(x, -0.5, 0.0), dvec3(x, 0.5, 0.0), 1000))
        .iter()
        .filter(|color| color[1] < 250)
        .count() as f64
        / 1000.0
}

#[test]
fn smudge_and_blur_cross_brick_borders_with_no_trace() {
    for (tool, path) in [("Blur", "(0, -0.8, 0), (0, 0.8, 0)"), ("Smudge", "(-0.3, 0, 0), (0.6, 0, 0)")] {
        let mut studio = wall();
        studio.run(&format!(
            "Gradient(from: (0, 0, 0), to: (0.0001, 0, 0)), Tool({tool}), Brush(radius: 0.2, hardness: 0), Stroke(points: [{path}])"
        ));
        // One sample to a texel, over 25 bricks. Red was wholly left of the middle.
        let green: Vec<f32> = studio
            .colors(line(dvec3(-0.4, 0.013, 0.0), dvec3(0.4, 0.013, 0.0), 204))
            .iter()
            .map(|color| decode(color[1]))
            .collect();
        let between = green.iter().filter(|green| (0.05..0.95).contains(*green)).count();
        let roughest =
            green.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()).fold(0.0, f32::max);
        assert!(
            between > 12 && roughest < 0.025 && green.windows(2).all(|two| two[1] > two[0] - 0.01),
            "{tool}: {between}, {roughest}"
        );
        if tool == "Blur" {
            let along = studio.colors(line(dvec3(0.0, -0.4, 0.0), dvec3(0.0, 0.4, 0.0), 204));
            assert!(along.iter().all(|&color| difference(color, along[0]) <= 2 && difference(color, [255, 188, 188]) < 15), "{along:?}");
        } else {
            assert!(studio.color(0.1, 0.0, 0.0)[1] < 150 && studio.color(0.1, 0.3, 0.0) == WHITE);
        }
    }
}

#[test]
fn smudging_flat_paint_changes_nothing_and_an_edge_on_nothing_does_not_darken() {
    let mut studio = wall();
    let before = studio.paint();
    studio.run("Tool(Smudge), Drag(pixels: [(150, 200), (250, 220)]), Tool(Blur), Drag(pixels: [(150, 200), (250, 220)])");
    assert!(studio.paint() == before);
    studio.run("AddLayer, Tool(Brush), Drag(pixels: [(200, 200)]), Tool(Smudge), Drag(pixels: [(200, 200), (280, 200)])");
    assert!(
        studio.color(0.4, 0.0, 0.0) != WHITE
            && studio.colors(patch(0.9, 0.0)).iter().all(|color| color[0] == 255)
    );
}

#[test]
fn clone_copies_from_its_source_and_keeps_its_offset() {
    let mut studio = Studio::with(&ball(), 512);
    studio.run("Brush(radius: 0.05), Stroke(points: [(-0.4, 0, 0.917)]), Stroke(points: [(-0.4, 0.3, 0.866)]), Tool(Clone), Brush(radius: 0.15)");
    assert!(studio.refusal("Stroke(points: [(0, 0, 1)])").contains("no source"));
    studio.run("CloneFrom(at: (-0.4, 0, 0.917)), Stroke(points: [(0.4, 0, 0.917)]), Stroke(points: [(0.4, 0.3, 0.866)])");
    studio.assert_all([dvec3(0.4, 0.0, 0.917), dvec3(0.4, 0.03, 0.917), dvec3(0.4, 0.3, 0.866)], RED);
    studio.assert_all([dvec3(0.4, 0.07, 0.914), dvec3(0.4, -0.07, 0.914), dvec3(0.0, 0.0, 1.0)], WHITE);
}

#[test]
fn a_tip_stands_upright_and_is_the_same_however_its_png_is_made() {
    let mut results = Vec::new();
    let mut studio = wall();
    // An L: the left column and the bottom row, within a border.
    let inked = |x: u32, y: u32| (2..62).contains(&x) && (2..62).contains(&y) && (x < 20 || y > 44);
    image::ImageBuffer::from_fn(64, 64, |x, y| Luma([if inked(x, y) { 0u8 } else { 255 }]))
        .save(studio.path("dark.png"))
        .unwrap();
    image::ImageBuffer::from_fn(64, 64, |x, y| Luma([if inked(x, y) { u16::MAX } else { 0 }]))
        .save(studio.path("light.png"))
        .unwrap();
    image::ImageBuffer::from_fn(64, 64, |x, y| Rgba([9, 200, 30, if inked(x, y) { 255u8 } else { 0 }]))
        .save(studio.path("clear.png"))
        .unwrap();
    let corners = [(-0.2, 0.2), (0.2, 0.2), (0.2, -0.2), (-0.2, -0.2)].map(|(x, y)| dvec3(x, y, 0.0));
    for file in ["dark", "light", "clear"] {
        studio.run(&format!(r#"Brush(tip: "$/{file}.png"), Drag(pixels: [(200, 200)])"#));
        assert_eq!(studio.colors(corners), [RED, WHITE, RED, RED]);
        results.push(studio.paint());
        studio.run("Undo");
    }
    assert!(results[0] == results[1] && results[1] == results[2]);
    studio.run("Brush(angle: 90), Drag(pixels: [(200, 200)])");
    assert_eq!(studio.colors(corners), [WHITE, RED, RED, RED]);
    fs::write(studio.path("broken.png"), "not a picture").unwrap();
    for (tip, cause) in [
        ("$/broken.png", "broken.png: it cannot be read as a picture"),
        ("$/none.png", "no such file"),
        ("fern", "choose from chalk"),
    ] {
        assert!(studio.refusal(&format!("Brush(tip: {tip:?})")).contains(cause), "{tip}");
    }
}

#[test]
fn noise_holds_back_its_share_and_is_fixed_in_space() {
    let mut studio = wall();
    studio.run("Brush(grain: 0.5, radius: 2), Stroke(points: [(0, 0, 0)])");
    let first = studio.colors(patch(0.9, 0.0));
    let covered = first.iter().filter(|color| color[1] < 188).count() as f64 / first.len() as f64;
    assert!((0.4..0.6).contains(&covered), "{covered}");
    studio.run("Undo, Stroke(points: [(0.3, -0.2, 0)])");
    assert_eq!(studio.colors(patch(0.9, 0.0)), first);
}

#[test]
fn spatter_and_jitter_stay_within_their_reach_and_repeat_exactly() {
    let mut studio = wall();
    for (settings, reach) in [
        (r#"preset: "spatter""#, 0.23),
        (r#"preset: "hard", spacing: 1, scatter: 1, size_jitter: 0.9, color_jitter: 0.5"#, 0.41),
    ] {
        let stroke = format!("Brush({settings}, radius: 0.2), Stroke(points: [(-0.8, 0, 0), (0.8, 0, 0)])");
        studio.run(&stroke);
        let (paint, colors) = (studio.paint(), studio.colors(patch(0.8, 0.0)));
        let painted: Vec<f64> = patch(0.8, 0.0)
            .zip(&colors)
            .filter(|(_, color)| **color != WHITE)
            .map(|(point, _)| point.y.abs())
            .collect();
        let furthest = painted.iter().copied().fold(0.0, f64::max);
        assert!(
            (20..500).contains(&painted.len()) && (0.15..reach).contains(&furthest),
            "{} to {furthest}",
            painted.len()
        );
        assert_eq!(colors.iter().any(|color| color[0] < 240), settings.contains("color_jitter"));
        studio.run(&format!("Undo, {stroke}"));
        assert!(studio.paint() == paint);
        studio.run("Undo");
    }
}

#[test]
fn an_airbrush_builds_up_while_it_is_held() {
    let mut studio = wall();
    studio.run("Brush(flow: 0.1, rate: 10), Press(pixel: (200, 200)), Hold(seconds: 0.25)");
    assert_eq!(studio.run("Hold(seconds: 0.65)"), Outcome::Painted { dabs: 7 });
    assert!((decode(studio.color(0.0, 0.0, 0.0)[1]) - 0.9f32.powi(10)).abs() < 0.01);
}

#[test]
fn pressure_sets_size_and_flow_through_the_curve() {
    let mut studio = wall();
    for (settings, widths) in [
        ("pressure_size: 1", [0.1, 0.2, 0.3]),
        ("pressure_size: 0.5", [0.25, 0.3, 0.35]),
        ("pressure_size: 1, pressure_curve: 2", [0.025, 0.1, 0.225]),
    ] {
        studio.run(&format!("Brush(radius: 0.2, pressure_flow: 0, {settings}), Drag(pixels: [(100, 200), (300, 200)], pressures: [0, 1])"));
        for (x, expected) in [-0.5, 0.0, 0.5].into_iter().zip(widths) {
            assert!(
                (width_at(&mut studio, x) - expected).abs() < 0.02,
                "{settings} at {x}: {}",
                width_at(&mut studio, x)
            );
        }
        studio.run("Undo");
    }
    studio.run("Brush(pressure_size: 0, pressure_flow: 1, pressure_curve: 0.5), Stroke(points: [(0, 0, 0)], pressures: [0.25])");
    assert!(difference(studio.color(0.1, 0.0, 0.0), [255, 188, 188]) <= 1);
    assert!(studio.refusal("Stroke(points: [(0, 0, 0)], pressures: [2])").contains("from 0 to 1"));
    assert!(
        studio.refusal("Stroke(points: [(0, 0, 0)], pressures: [1, 1])").contains("one pressure for each")
    );
}

#[test]
fn the_stabiliser_takes_the_shake_out_of_a_line() {
    let zigzag: Vec<String> = (0..50)
        .map(|step| format!("({}, {})", 100 + 4 * step, if step % 2 == 0 { 190 } else { 210 }))
        .collect();
    let spread = |strength: f32| {
        let mut studio = wall();
        studio.run(&format!(
            "Brush(radius: 0.05, stabiliser: {strength}), Drag(pixels: [{}])",
            zigzag.join(",")
        ));
        width_at(&mut studio, 0.2)
    };
    assert!(spread(0.0) > 0.25 && (0.09..0.13).contains(&spread(0.5)), "{}", spread(0.5));
}

#[test]
fn a_straight_press_joins_the_last_stroke_or_follows_the_pointer() {
    let mut studio = wall();
    studio.run(
        "Brush(radius: 0.03), Drag(pixels: [(150, 150)]), Press(pixel: (250, 150), straight: true), Release",
    );
    assert_eq!(studio.color(0.0, 0.5, 0.0), RED);
    studio.run("Press(pixel: (150, 250), straight: true), Move(pixels: [(200, 290)]), Move(pixels: [(250, 250)]), Release");
    assert_eq!(
        studio.colors([dvec3(0.0, -0.5, 0.0), dvec3(0.0, -0.9, 0.0), DVec3::ZERO]),
        [RED, WHITE, WHITE]
    );
}

#[test]
fn symmetry_paints_each_copy_even_where_the_eye_does_not_see() {
    let at = dvec3(0.48, 0.6, 0.64);
    let mirrors = |axes: [bool; 3]| {
        (0..8)
            .filter(|i| (0..3).all(|axis| axes[axis] || i >> axis & 1 == 0))
            .map(|i| at * DVec3::from([0, 1, 2].map(|axis| if i >> axis & 1 == 1 { -1.0 } else { 1.0 })))
            .collect::<Vec<_>>()
    };
    let turns = |axis: DVec3, count: u32| {
        (0..count)
            .map(|step| {
                DQuat::from_axis_angle(axis, std::f64::consts::TAU * f64::from(step) / f64::from(count)) * at
            })
            .collect::<Vec<_>>()
    };
    for (symmetry, copies) in [
        ("x: true", mirrors([true, false, false])),
        ("y: true", mirrors([false, true, false])),
        ("z: true", mirrors([false, false, true])),
        ("x: true, y: true, z: true", mirrors([true; 3])),
        ("radial: 5", turns(DVec3::Y, 5)),
        ("radial: 3, axis: X", turns(DVec3::X, 3)),
    ] {
        let mut studio = Studio::with(&ball(), 128);
        studio.run(&format!("Symmetry({symmetry}), Brush(radius: 0.15), Drag(pixels: [(248, 140)])"));
        let distance = |point: &DVec3| copies.iter().map(|copy| copy.distance(*point)).fold(9.0, f64::min);
        studio.assert_all(sphere_points(5000).filter(|point| distance(point) < 0.11), RED);
        studio.assert_all(sphere_points(5000).filter(|point| distance(point) > 0.19), WHITE);
    }
}

#[test]
fn overlapping_copies_do_not_double_the_paint() {
    let mut studio = wall();
    let dab = "Brush(flow: 0.5), Drag(pixels: [(210, 200)])";
    studio.run(&format!("Symmetry(x: true, radial: 6, axis: Z), {dab}"));
    assert!(studio.colors(patch(0.2, 0.0)).iter().all(|&color| difference(color, [255, 188, 188]) <= 1));
    assert!(studio.refusal("Symmetry(radial: 0)").contains("radial"));
}

#[test]
fn a_saved_brush_is_there_next_time_with_its_own_copy_of_the_tip() {
    let mut studio = Studio::empty();
    let shelf = Some(studio.path("shelf"));
    image::ImageBuffer::from_fn(8, 8, |x, _| Luma([if x == 4 { 0u8 } else { 255 }]))
        .save(studio.path("tip.png"))
        .unwrap();
    studio.editor = Editor::new(None).with_shelf(Shelf::open(shelf.clone()));
    studio.run(r#"Brush(tip: "$/tip.png", flow: 0.3, scatter: 2), SavePreset(name: "../Mein \"Pinsel\" é"), Brush(flow: 0.4), SavePreset(name: "../Mein \"Pinsel\" é")"#);
    let saved = studio.editor.brush().clone();
    fs::remove_file(studio.path("tip.png")).unwrap();
    fs::write(studio.path("shelf/by hand.RON"), "\u{feff}// Mine\r\n(hardness: 0.25)\r\n").unwrap();
    fs::write(studio.path("shelf/wrong.ron"), "(flow: 40)").unwrap();

    studio.editor = Editor::new(None).with_shelf(Shelf::open(shelf));
    studio.run(r#"Brush(preset: "mein pinsel é")"#);
    assert_eq!((studio.editor.brush(), studio.editor.shelf().presets().count()), (&saved, 2));
    assert!(studio.editor.shelf().faults[0].to_string().contains("wrong.ron: flow must be"));
    studio.run(r#"Brush(preset: "By Hand"), RemovePreset(name: "meinpinselé")"#);
    assert_eq!((studio.editor.brush().hardness, studio.editor.shelf().presets().count()), (0.25, 1));
    for (command, cause) in [
        (r#"SavePreset(name: "round")"#, "built-in"),
        (r#"SavePreset(name: " ")"#, "letters"),
        (r#"RemovePreset(name: "Round")"#, "of your own"),
    ] {
        assert!(studio.try_run(command).unwrap_err().to_string().contains(cause), "{command}");
    }
}
