//! Thin walls keep a colour on each side.

use glam::{DQuat, DVec3, dvec3};
use octopaint::mesh::Soup;

use crate::support::*;

const GREEN: [u8; 3] = [0, 255, 0];

fn hollow_ball(inner_radius: f64) -> Soup {
    let (mut soup, inner) = (ball(), Soup::default().with_ball("", DVec3::ZERO, inner_radius, 64));
    soup.add_part("inner", &inner.positions, inner.triangles.into_iter().map(|[a, b, c]| [a, c, b]));
    soup
}

fn look_along(studio: &mut Studio, DVec3 { x, y, z }: DVec3, height: f64) {
    studio.run(&format!(
        "Camera(eye: ({}, {}, {}), target: (0, 0, 0), ortho_height: {height})",
        5.0 * x,
        5.0 * y,
        5.0 * z
    ));
}

#[test]
fn a_wall_half_a_texel_thick_is_red_on_one_side_and_green_on_the_other_from_near_and_far() {
    for (axis, angle) in [
        (DVec3::X, 0.0),
        (dvec3(0.6, 0.8, 0.0), 0.5),
        (DVec3::Y, 0.785),
        (dvec3(1.0, -1.0, 0.0), 0.955),
        (dvec3(0.3, 1.0, 0.4), 2.2),
    ] {
        let (turn, thickness) = (DQuat::from_axis_angle(axis.normalize(), angle), 0.5 * 2.0 / 256.0);
        let mut wall = slab(Soup::default(), -thickness, 0.0);
        wall.positions.iter_mut().for_each(|position| *position = turn * *position);
        let mut studio = Studio::with_gpu(&wall, 256);
        let sides = [(1.0, 0.0, RED), (-1.0, -thickness, GREEN)];
        for (side, _, [r, g, b]) in sides {
            look_along(&mut studio, turn * DVec3::Z * side, 4.0);
            studio.run(&format!(
                r#"Brush(radius: 3, color: "{r:02x}{g:02x}{b:02x}"), Drag(pixels: [(200, 200)])"#
            ));
        }
        studio.run(r#"Refine(at: (0, 0, 0), radius: 0.02, resolution: 1024), Save(path: "$/a.ron"), Open(path: "$/a.ron")"#);
        for (side, z, color) in sides {
            studio.assert_all(patch(0.95, z).map(|point| turn * point), color);
            for height in [0.05, 1.0, 4.0, 12.0, 25.0] {
                look_along(&mut studio, turn * dvec3(0.2, 0.1, side), height);
                let (picture, half) = (studio.picture(), ((0.5 / height * 400.0) as u32).min(199));
                let middle =
                    (200 - half..200 + half).flat_map(|y| (200 - half..200 + half).map(move |x| (x, y)));
                let worst = middle.map(|at| difference(picture[at].0, color)).max();
                assert!(
                    worst <= Some(1),
                    "{worst:?} off, turned by {angle} and seen at a height of {height}"
                );
            }
        }
    }
}

#[test]
fn the_inside_of_a_thin_bowl_does_not_show_outside() {
    let mut studio = Studio::with_gpu(&hollow_ball(0.996), 256);
    studio.run("Section(plane: 2, point: (0, 0, 0.3)), Brush(radius: 3), Drag(pixels: [(200, 200)]), RemoveSection(plane: 2)");
    let back = || sphere_points(20_000).filter(|point| point.z < -0.4);
    studio.assert_all(back().map(|point| point * 0.99), RED);
    studio.assert_all(back().map(|point| point * 1.01), WHITE);
    look_along(&mut studio, DVec3::NEG_Z, 4.0);
    let picture = studio.picture();
    assert!((140..260).all(|y| (140..260).all(|x| picture[(x, y)].0 == WHITE)));
}

#[test]
fn a_sheet_that_is_listed_twice_has_one_colour() {
    let side = |soup: Soup, sign: f64| {
        soup.with_sheet("", [3, 3], |u, v| dvec3(sign * (2.0 * u - 1.0), 2.0 * v - 1.0, 0.3 * v - 0.15))
    };
    let mut studio = Studio::with_gpu(&side(side(Soup::default(), 1.0), -1.0), 256);
    studio.run("Brush(radius: 0.8), Drag(pixels: [(200, 200)])");
    for way in [DVec3::Z, DVec3::NEG_Z] {
        look_along(&mut studio, way, 1.0);
        assert!(studio.picture().pixels().all(|pixel| pixel.0 == RED));
    }
}

#[test]
fn liquid_dries_on_its_own_side_of_a_wall_thinner_than_a_texel() {
    let mut studio = Studio::with_gpu(&slab(Soup::default(), -0.004, 0.0), 256);
    studio.run("Liquid(resolution: 64), Pour(at: (0, 0.3, 1), radius: 0.4), Simulate(steps: 20), Dry");
    assert!(
        studio
            .colors(patch(0.15, 0.0).map(|point| point + DVec3::Y * 0.2))
            .iter()
            .all(|color| color[1] < 100)
    );
    studio.assert_all(patch(0.9, -0.004), WHITE);
}

#[test]
fn a_clone_takes_from_the_side_that_was_chosen() {
    let mut studio = Studio::with(&hollow_ball(0.97), 256);
    studio.run(
        r##"FillPart(part: "inner", color: "#00ff00"), Brush(radius: 0.9), Stroke(points: [(-0.8, 0, 0.7)]),
        Tool(Clone), Brush(radius: 0.3), CloneFrom(at: (-0.7, 0, 0.8)), Stroke(points: [(0.7, 0, 0.8)])"##,
    );
    studio.assert_all(
        sphere_points(40_000)
            .filter(|point| point.distance(dvec3(0.66, 0.0, 0.75)) < 0.27)
            .map(|point| point * 1.01),
        RED,
    );
}
