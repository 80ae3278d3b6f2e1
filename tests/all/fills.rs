//! Fills, confined paint, and pictures on the surface.

use glam::{DVec3, dvec3};
use image::Rgba;
use octopaint::mesh::{Bounds, Soup};

use crate::support::*;

const BLUE: [u8; 3] = [0, 0, 255];
const GREEN: [u8; 3] = [0, 255, 0];

/// A block that stands out of a slab, whose front is at z = 0.
fn block_on_slab() -> Soup {
    slab(Soup::default(), -0.5, 0.0).with_box("block", Bounds(dvec3(-0.3, -0.3, -0.1), dvec3(0.3, 0.3, 0.2)))
}

const ON_BLOCK: DVec3 = dvec3(0.2, 0.0, 0.2);
const BLOCK_SIDE: DVec3 = dvec3(0.3, 0.0, 0.1);
const ON_SLAB: DVec3 = dvec3(0.35, 0.0, 0.0);

#[test]
fn a_part_and_a_patch_are_filled_to_their_borders() {
    let mut studio = Studio::with(&block_on_slab(), 256);
    let probes =
        [ON_BLOCK, dvec3(0.285, 0.285, 0.2), BLOCK_SIDE, dvec3(0.315, 0.0, 0.0), dvec3(0.0, 0.0, -0.5)];
    for (fill, expected) in [
        (r#"FillPart(part: "block")"#, [RED, RED, RED, WHITE, WHITE]),
        (r#"FillPart(part: "slab")"#, [WHITE, WHITE, WHITE, RED, RED]),
        ("FillPatch(at: (0, 0, 0.2))", [RED, RED, WHITE, WHITE, WHITE]),
        ("FillPatch(at: (0, 0, 0.2), angle: 91)", [RED, RED, RED, WHITE, WHITE]),
        ("Symmetry(x: true), FillPatch(at: (-0.3, 0, 0.1))", [WHITE, WHITE, RED, WHITE, WHITE]),
    ] {
        studio.run(fill);
        assert_eq!(studio.colors(probes), expected, "{fill}");
        studio.run("Undo");
    }
}

#[test]
fn like_colours_are_filled_up_to_a_line_however_fine_and_round_corners() {
    for radius in [0.05, 0.002] {
        let mut studio = Studio::with(&slab(Soup::default(), -0.004, 0.0), 256);
        studio.run(&format!(
            r##"Brush(color: "#000000", radius: {radius}), Stroke(points: [(-0.5, -0.4, 0), (0.5, -0.5, 0), (0.4, 0.5, 0), (-0.5, 0.4, 0), (-0.5, -0.4, 0)]),
            AddLayer, FillSimilar(at: (0, 0, 0), color: "#ff0000")"##
        ));
        let beside_line = dvec3(-0.5 + 2.0 * radius, 0.0, 0.0);
        studio.assert_all(patch(0.33, 0.0).chain([beside_line]), RED);
        studio.assert_all(
            patch(0.9, -0.004).chain([dvec3(-0.5 - 2.0 * radius, 0.0, 0.0), dvec3(0.8, 0.8, 0.0)]),
            WHITE,
        );
        studio.run(r##"FillSimilar(at: (0.8, 0.8, 0), color: "#0000ff")"##);
        studio.assert_all(patch(0.99, -0.004).chain([dvec3(-0.8, 0.0, 0.0)]), BLUE);
        assert_eq!(studio.colors([DVec3::ZERO, dvec3(-0.5, 0.0, 0.0)]), [RED, BLACK]);
    }
}

#[test]
fn a_gradient_runs_evenly_between_its_points() {
    let mut studio = Studio::with(&ball(), 256);
    let probes = [-0.8, -0.25, 0.0, 0.25, 0.8].map(|y: f64| dvec3(0.0, y, -(1.0 - y * y).sqrt()));
    for (ends, expected) in [
        (
            r##"color: "#000000", to_color: "#c86400""##,
            [BLACK, [50, 25, 0], [100, 50, 0], [150, 75, 0], [200, 100, 0]],
        ),
        (r##"color: "#000000""##, [BLACK, [137; 3], [188; 3], [225; 3], WHITE]),
    ] {
        studio.run(&format!("Gradient(from: (0, -0.5, 0), to: (0, 0.5, 0), {ends})"));
        let colors = studio.colors(probes);
        assert!(colors.iter().zip(expected).all(|(&a, b)| difference(a, b) <= 2), "{colors:?}");
        studio.run("Undo");
    }
    assert!(studio.refusal("Gradient(from: (0, 1, 0), to: (0, 1, 0))").contains("different points"));
}

#[test]
fn a_stroke_keeps_to_its_part_and_hidden_parts_take_no_paint() {
    let mut studio = Studio::with(&block_on_slab(), 256);
    for (paint, expected) in [
        ("Confine(part: true), Drag(pixels: [(200, 200), (260, 200)]), Confine", [RED, WHITE]),
        ("Confine(part: true), Drag(pixels: [(260, 200), (200, 200)]), Confine", [WHITE, RED]),
        (r#"Isolate(part: "block"), Fill(only_shown: true), ShowAll"#, [RED, WHITE]),
        (
            r#"Part(part: "block", hidden: true), Gradient(from: (5, 0, 0), to: (6, 0, 0)), ShowAll"#,
            [WHITE, RED],
        ),
    ] {
        studio.run(&format!(r##"Fill(color: "#ffffff"), {paint}"##));
        assert_eq!(studio.colors([ON_BLOCK, ON_SLAB]), expected, "{paint}");
    }
    studio.run("Undo");
    assert_eq!(studio.editor.document().unwrap().setup().parts.len(), 1, "showing parts is a step");
}

#[test]
fn paint_is_confined_to_the_features_of_the_surface() {
    let mut studio = Studio::with(&block_on_slab(), 256);
    // Flat, in the crease, on an edge, on the top.
    let probes =
        [dvec3(0.7, 0.6, 0.0), dvec3(0.303, 0.0, 0.0), dvec3(0.297, 0.0, 0.2), dvec3(0.0, 1.0, -0.25)];
    for (confine, expected) in [
        ("to: Cavities", [false, true, false, false]),
        ("to: Cavities, invert: true", [true, false, true, true]),
        ("to: Edges", [false, false, true, false]),
        ("to: Occlusion", [false, true, false, false]),
        ("to: Up", [false, false, false, true]),
    ] {
        for paint in ["Fill", "Brush(radius: 5, reach: Through), Stroke(points: [(0, 0, 1)])"] {
            studio.run(&format!("Confine({confine}, size: 0.04), {paint}"));
            let colors = studio.colors(probes);
            assert!(
                colors.iter().zip(expected).all(|(color, painted)| if painted {
                    color[1] < 110
                } else {
                    color[1] > 250
                }),
                "{confine}: {colors:?}"
            );
            studio.run("Undo");
        }
    }
    assert!(studio.refusal("Confine(size: 0)").contains("size"));
}

/// Twice as wide as high: red and green above, and blue and clear below.
pub fn write_flag(studio: &Studio) {
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0u8; 4]];
    image::ImageBuffer::from_fn(128, 64, |x, y| Rgba(quarters[(x / 64 + y / 32 * 2) as usize]))
        .save(studio.path("flag.png"))
        .unwrap();
}

fn quarters(center: DVec3, x: f64, y: f64) -> [DVec3; 4] {
    [(-x, y), (x, y), (-x, -y), (x, -y)].map(|(x, y)| center + dvec3(x, y, 0.0))
}

#[test]
fn a_decal_has_its_size_and_turn_and_can_be_moved_as_one_step() {
    let mut studio = Studio::with(&slab(Soup::default(), -0.01, 0.0), 512);
    write_flag(&studio);
    let before = studio.paint();
    studio.run(r#"Decal(image: "$/flag.png", at: (0, 0, 1), width: 0.8)"#);
    assert_eq!(studio.colors(quarters(DVec3::ZERO, 0.38, 0.18)), [RED, GREEN, BLUE, WHITE]);
    studio.assert_all(
        [
            quarters(DVec3::ZERO, 0.42, 0.1),
            quarters(DVec3::ZERO, 0.1, 0.22),
            quarters(DVec3::Z * -0.01, 0.2, 0.1),
        ]
        .concat(),
        WHITE,
    );

    studio.run(r#"Amend(Decal(image: "$/flag.png", at: (0.5, 0, 1), width: 0.4, angle: 90))"#);
    assert_eq!(studio.colors(quarters(DVec3::X * 0.5, 0.08, 0.18)), [GREEN, WHITE, RED, BLUE]);
    studio.assert_all(patch(0.38, 0.0), WHITE);
    studio.run("Undo");
    assert!(studio.paint() == before);

    studio.run(r#"Symmetry(x: true), Decal(image: "$/flag.png", at: (0.5, 0, 1), width: 0.8)"#);
    assert_eq!(studio.colors(quarters(DVec3::X * -0.5, 0.2, 0.1)), [GREEN, RED, WHITE, BLUE]);
    // The other copy's sphere reaches this place, though its picture does not.
    studio.run(r#"Undo, Decal(image: "$/flag.png", at: (0.41, 0, 1), width: 0.8)"#);
    assert_eq!(studio.color(0.05, 0.05, 0.0), RED);
    assert!(studio.refusal(r#"Decal(image: "$/flag.png", at: (0, 0, 0), width: 0)"#).contains("width"));
    assert!(studio.refusal(r#"Decal(image: "$/model.obj", at: (0, 0, 0), width: 1)"#).contains("picture"));
}

#[test]
fn a_projected_photo_looks_like_the_photo_and_lands_only_on_what_is_seen() {
    let mut studio = Studio::with_gpu(&ball(), 512);
    write_flag(&studio);
    studio.run(r#"Camera(eye: (0, 0, 3), fov: 35), Photo(image: "$/flag.png")"#);
    let picture = studio.picture();
    let seen = [(190, 110), (210, 190), (30, 210), (210, 290), (190, 90), (190, 310)].map(|at| picture[at].0);
    assert_eq!(seen, [RED, GREEN, BLUE, WHITE, WHITE, WHITE]);
    studio.assert_all(sphere_points(2000).filter(|point| point.z < 0.2), WHITE);
}

#[test]
fn a_part_is_filled_wholly_where_it_lies_against_another() {
    for half in [0.6, 1.0] {
        let block = Bounds(dvec3(-half, -half, 0.0), dvec3(half, half, 0.2));
        let mut studio = Studio::with_gpu(&slab(Soup::default(), -0.5, 0.0).with_box("block", block), 256);
        studio.run(
            r#"FillPart(part: "block"), Isolate(part: "block"), Camera(eye: (0, 0, -5), ortho_height: 1.1)"#,
        );
        assert!(studio.picture().pixels().all(|pixel| pixel.0 == RED), "{half}");
    }
}

#[test]
fn filling_like_colours_leaves_no_halo_round_a_line() {
    let mut studio = Studio::with(&slab(Soup::default(), -0.5, 0.0), 256);
    studio.run(r##"Brush(color: "#000000", hardness: 0.95), Stroke(points: [(-0.3, -0.2, 0), (0.3, 0.1, 0)]), FillSimilar(at: (0.9, 0.9, 0))"##);
    let lightest = studio.colors(patch(0.73, 0.0).chain(patch(0.41, 0.0))).into_iter().max().unwrap();
    assert!(difference(lightest, BLACK) <= 2, "{lightest:?}");
}
