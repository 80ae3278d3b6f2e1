//! Refining and coarsening.

use glam::{DVec2, DVec3, dvec3};
use octopaint::tree::Level;

use crate::support::*;

/// How far along a line its green first falls below one half, to a thousandth of the line.
fn edge(studio: &mut Studio, from: DVec3, to: DVec3) -> f64 {
    let colors = studio.colors((0..1000).map(|step| from.lerp(to, f64::from(step) / 1000.0)));
    colors.iter().position(|color| color[1] < 188).unwrap() as f64 / 1000.0 * from.distance(to)
}

#[test]
fn refining_changes_soft_paint_by_at_most_three_steps() {
    let mut studio = Studio::with(&ball(), 512);
    studio.run(
        r##"Brush(color: "#305090", radius: 0.6, hardness: 0), Stroke(points: [(0.2, 0, 1)]),
        AddLayer, Brush(color: "#e0a020"), Stroke(points: [(-0.3, 0.3, 1)])"##,
    );
    let points: Vec<DVec3> = sphere_points(400_000).filter(|point| point.z > 0.8).collect();
    let before = studio.colors(points.clone());
    // The second overlaps the first, and so reads what that has refined.
    studio.run("Refine(at: (0, 0.2, 1), radius: 0.15, resolution: 2048), Refine(at: (-0.2, 0.2, 0.95), radius: 0.04, resolution: 8192)");
    let worst = before.into_iter().zip(studio.colors(points)).map(|(a, b)| difference(a, b)).max();
    assert!(worst <= Some(3) && studio.skin().detail().deepest().resolution() == 8192, "{worst:?}");
}

#[test]
fn refining_moves_a_hard_edge_by_under_half_a_texel() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run("Brush(radius: 0.4), Stroke(points: [(0.3, 0.3, 1)])");
    let center = dvec3(0.3, 0.3, 1.0).normalize();
    let edges = |studio: &mut Studio| {
        let (u, v) = center.any_orthonormal_pair();
        let outwards =
            (0..90).map(|step| DVec2::from_angle(f64::from(step) * 0.07)).map(|way| u * way.x + v * way.y);
        outwards
            .map(|way| edge(studio, (center + way * 0.5).normalize(), (center + way * 0.35).normalize()))
            .collect::<Vec<_>>()
    };
    let before = edges(&mut studio);
    studio.run("Refine(at: (0, 0, 1), radius: 0.2, resolution: 2048)");
    let worst = before.into_iter().zip(edges(&mut studio)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(worst > 0.0 && worst < 0.5 * 2.0 / 256.0, "{worst}");
}

#[test]
fn a_dot_a_two_thousandth_of_the_model_wide_is_round_and_sharp_for_little_memory() {
    let mut studio = Studio::with_gpu(&ball(), 2048);
    let (center, radius) = (dvec3(0.31, 0.43, 0.85).normalize(), 0.0005);
    let center = studio.editor.document().unwrap().nearest_skin(center).unwrap().position;
    studio.run(&format!(
        "Brush(radius: {radius}), Stroke(points: [({}, {}, {})])",
        center.x, center.y, center.z
    ));
    let (u, v) = center.normalize().any_orthonormal_pair();
    for way in (0..36)
        .map(|step| DVec2::from_angle(f64::from(step) * 0.1745))
        .map(|way| (u * way.x + v * way.y) * radius)
    {
        let reach = 2.0 - edge(&mut studio, center + 2.0 * way, center) / radius;
        assert!((0.9..1.1).contains(&reach), "{reach}");
        assert_eq!(studio.colors([center + 0.5 * way, center + 1.5 * way]), [RED, WHITE]);
    }
    assert!(studio.stats().paint_bytes < 1 << 20, "{:?}", studio.stats());

    let eye = center * 2.0;
    studio.run(&format!(
        "Camera(eye: ({}, {}, {}), target: (0, 0, 0), ortho_height: {})",
        eye.x,
        eye.y,
        eye.z,
        4.0 * radius
    ));
    let red = studio.picture().pixels().filter(|pixel| pixel[1] < 188).count() as f64;
    assert!((red / (std::f64::consts::PI * 100.0 * 100.0) - 1.0).abs() < 0.06, "{red}");
    studio.run("Undo");
    assert_eq!((studio.stats().bricks, studio.skin().detail().deepest()), (0, Level(8)));
}

#[test]
fn a_broad_stroke_paints_refined_bricks_too_and_the_picture_shows_no_border() {
    let mut studio = Studio::with_gpu(&ball(), 256);
    studio.run("Brush(resolution: 1024, radius: 0.1), Tool(Refine), Drag(pixels: [(180, 200), (220, 200)])");
    assert_eq!(studio.skin().detail().deepest().resolution(), 1024);
    studio.run("Tool(Brush), Brush(radius: 0.9, opacity: 0.5), Drag(pixels: [(200, 200)]), Camera(ortho_height: 0.8)");
    assert!(studio.picture().pixels().all(|pixel| difference(pixel.0, [255, 188, 188]) <= 1));
}

#[test]
fn coarsening_gives_memory_back_and_keeps_the_amount_of_paint() {
    let mut studio = Studio::with(&slab(Default::default(), -1.0, 0.0), 128);
    studio.run(r##"Fill(color: "#000000"), Refine(at: (0, 0, 0), radius: 0.5, resolution: 2048),
        Brush(color: "#ffffff", preset: "noise", grain_size: 0.003, radius: 0.4), Stroke(points: [(0, 0, 0)])"##);
    let light = |studio: &mut Studio| {
        let grid = (0..300 * 300)
            .map(|i| dvec3(f64::from(i % 300), f64::from(i / 300), 0.0) / 299.3 - dvec3(0.5, 0.5, 0.0));
        studio.colors(grid).into_iter().map(|color| octopaint::color::decode(color[0])).sum::<f32>()
    };
    let (before, bytes) = (light(&mut studio), studio.stats().paint_bytes);
    for command in [
        "Coarsen(at: (0, 0, 0), radius: 2)",
        "Tool(Coarsen), Brush(radius: 2), Drag(pixels: [(200, 200)])",
        "Resolution(resolution: 128)",
        "Resolution(resolution: 64)",
    ] {
        studio.run(command);
        assert!(
            studio.skin().detail().refined().next().is_none()
                && (light(&mut studio) / before - 1.0).abs() < 0.02,
            "{command}"
        );
        assert!(
            studio.stats().paint_bytes < bytes * 2 / 3,
            "{command}: {} of {bytes}",
            studio.stats().paint_bytes
        );
        studio.run("Undo");
    }
}

#[test]
fn a_higher_resolution_keeps_the_paint_and_what_was_refined_further() {
    let mut studio = Studio::with(&ball(), 128);
    studio.run("Brush(radius: 0.7, hardness: 0), Stroke(points: [(0, 0, 1)]), Brush(radius: 0.004, hardness: 1), Stroke(points: [(1, 0, 0)])");
    let before = studio.colors(sphere_points(5000));
    studio.run("Resolution(resolution: 512)");
    assert!(before.into_iter().zip(studio.colors(sphere_points(5000))).all(|(a, b)| difference(a, b) <= 6));
    assert_eq!(
        (studio.skin().level().resolution(), studio.color(1.0, 0.0, 0.0), studio.color(1.0, 0.007, 0.0)),
        (512, RED, WHITE)
    );
}

#[test]
fn work_beyond_the_memory_budget_is_refused_beforehand() {
    let mut studio = Studio::with(&ball(), 1024);
    studio.run("Brush(hardness: 0), Stroke(points: [(0, 0, 1)]), Limits(memory: 20000000)");
    for command in [
        "Refine(at: (0, 0, 1), radius: 1, resolution: 65536)",
        "Resolution(resolution: 16384)",
        "Gradient(from: (0, 0, 0), to: (0, 1, 0))",
        "FillPatch(at: (0, 0, 1))",
        "FillInteriorFromSkin",
    ] {
        assert!(studio.refusal(command).contains("memory budget"), "{command}");
    }
    assert!(studio.stats().paint_bytes < 20_000_000);
    for (command, cause) in [
        ("Refine(at: (0, 0, 1), resolution: 3000)", "power of two"),
        ("Coarsen(at: (0, 0, 1), radius: -1)", "radius"),
    ] {
        assert!(studio.refusal(command).contains(cause), "{command}");
    }
}
