//! Which surface takes paint.

use glam::{DQuat, DVec3, dvec3};
use octopaint::mesh::{Bounds, Soup};

use crate::support::*;

const DAB: &str = "Brush(radius: 0.6), Drag(pixels: [(200, 200)])";

#[test]
fn the_back_of_a_wall_stays_clean_at_any_slant() {
    // The wall is four texels thick, which is what keeps the two sides' filters apart.
    for camera in ["Camera()", "Camera(eye: (0, 0, 5))"] {
        for (reach, degrees) in [("Visible", 0.0), ("Visible", 37.0), ("Visible", 75.0), ("Facing", 50.0)] {
            let turn = DQuat::from_axis_angle(dvec3(0.6, 0.8, 0.0), f64::to_radians(degrees));
            let mut wall = slab(Soup::default(), -0.02, 0.0);
            wall.positions.iter_mut().for_each(|position| *position = turn * *position);
            let mut studio = Studio::with(&wall, 512);
            studio.run(&format!("{camera}, Brush(reach: {reach}), {DAB}"));
            studio.assert_all(patch(0.4, 0.0).map(|point| turn * point), RED);
            studio.assert_all(patch(0.7, -0.02).map(|point| turn * point), WHITE);
        }
    }
}

#[test]
fn reach_decides_whether_hidden_and_far_surfaces_take_paint() {
    let cover = Bounds(dvec3(-0.2, -0.2, 0.1), dvec3(0.2, 0.2, 0.15));
    let soup = slab(Soup::default(), -0.1, 0.0).with_box("cover", cover);
    for (reach, hidden, far_side) in
        [("Visible", WHITE, WHITE), ("Facing", RED, WHITE), ("Through", RED, RED)]
    {
        let mut studio = Studio::with(&soup, 512);
        studio.run(&format!("Brush(reach: {reach}), {DAB}"));
        studio.assert_all(patch(0.19, 0.15).chain(patch(0.05, 0.0).map(|p| p + DVec3::X * 0.27)), RED);
        studio.assert_all(patch(0.185, 0.0), hidden);
        studio.assert_all(patch(0.3, -0.1), far_side);
    }
}

#[test]
fn triangles_smaller_than_a_texel_hide_what_is_behind_them_except_where_they_are_cut_away() {
    let soup = slab(Soup::default(), -0.1, 0.0)
        .with_sheet("cover", [130, 130], |u, v| dvec3(0.8 * u - 0.4, 0.8 * v - 0.4, 0.05 + 0.2 * u));
    for (section, right) in [("", WHITE), ("Section(plane: 0, point: (0, 0, 0.15), normal: (0, 0, 1)),", RED)]
    {
        let mut studio = Studio::with(&soup, 256);
        studio.run(&format!("{section} Brush(radius: 0.9), Drag(pixels: [(200, 200)])"));
        studio.assert_all(patch(0.15, 0.0).map(|point| point - DVec3::X * 0.2), WHITE);
        studio.assert_all(patch(0.15, 0.0).map(|point| point + DVec3::X * 0.2), right);
        studio.assert_all(patch(0.05, 0.0).map(|point| point + DVec3::Y * 0.5), RED);
    }
}

#[test]
fn with_no_eye_a_stroke_paints_what_is_turned_like_the_surface_under_it() {
    let mut studio = Studio::with(&slab(Soup::default(), -0.1, 0.0), 256);
    studio.run("Brush(radius: 0.6), Stroke(points: [(0, 0, -1)])");
    studio.assert_all(patch(0.4, -0.1), RED);
    studio.assert_all(patch(0.7, 0.0), WHITE);
}

#[test]
fn all_that_is_seen_of_a_ball_is_painted_with_no_speckle_however_it_is_wound() {
    let flipped = |every: usize| {
        let mut soup = ball();
        soup.triangles.iter_mut().step_by(every).for_each(|triangle| triangle.swap(0, 1));
        soup
    };
    let mut double_sided = ball();
    double_sided.add_part("inside", &ball().positions, flipped(1).triangles);
    for soup in [ball(), flipped(1), flipped(3), double_sided] {
        // From 4 away, the horizon is at z = 1/4.
        for (camera, horizon) in [("Camera()", 0.0), ("Camera(eye: (0, 0, 4))", 0.25)] {
            let mut studio = Studio::with(&soup, 512);
            studio.run(&format!("{camera}, Brush(radius: 3), Drag(pixels: [(200, 200)])"));
            studio.assert_all(sphere_points(40_000).filter(|point| point.z > horizon + 0.17), RED);
            studio.assert_all(sphere_points(40_000).filter(|point| point.z < horizon - 0.17), WHITE);
        }
    }
}

#[test]
fn an_open_sheet_is_painted_from_either_side_and_has_one_colour() {
    let sheet = Soup::default().with_sheet("", [3, 3], |u, v| dvec3(2.0 * u - 1.0, 2.0 * v - 1.0, 0.0));
    for (eye, reach) in [(5, "Visible"), (-5, "Visible"), (-5, "Facing")] {
        let mut studio = Studio::with(&sheet, 256);
        studio.run(&format!("Camera(eye: (1, 2, {eye})), Brush(reach: {reach}), {DAB}"));
        studio.assert_all(patch(0.4, 0.1).chain(patch(0.4, -0.1)), RED);
    }
}

#[test]
fn a_wall_thinner_than_a_texel_is_painted_with_no_holes() {
    let mut studio = Studio::with(&slab(Soup::default(), -0.001, 0.0), 256);
    studio.run(&format!("Camera(eye: (2, 1, 4)), {DAB}"));
    studio.assert_all(patch(0.4, 0.0), RED);
}

#[test]
fn from_inside_a_room_its_walls_are_painted_but_not_what_is_behind_the_eye() {
    let mut studio = Studio::with(&slab(Soup::default(), -1.0, 1.0), 256);
    studio.run("Camera(eye: (0, 0, 0.2), target: (0, 0, -1)), Brush(radius: 5), Drag(pixels: [(200, 200)])");
    studio.assert_all(patch(0.99, -1.0).chain([dvec3(1.0, 0.3, -0.5), dvec3(0.2, -1.0, 0.0)]), RED);
    studio.assert_all(patch(0.99, 1.0), WHITE);
}

#[test]
fn one_stroke_paints_parts_that_are_wound_differently() {
    let half = |soup: Soup, sign: f64| {
        soup.with_sheet("", [1, 1], |u, v| dvec3(sign * (0.01 + u), 2.0 * v - 1.0, 0.0))
    };
    for reach in ["Visible", "Facing"] {
        let mut studio = Studio::with(&half(half(Soup::default(), 1.0), -1.0), 256);
        studio.run(&format!("Brush(reach: {reach}), Drag(pixels: [(150, 200), (250, 200)])"));
        studio.assert_all(patch(0.25, 0.0), RED);
    }
}

#[test]
fn long_slivers_that_recede_are_painted_with_no_holes_at_the_finest_resolution() {
    let turn = DQuat::from_rotation_z(0.8) * DQuat::from_rotation_x(0.9);
    let strips =
        Soup::default().with_sheet("", [400, 1], |u, v| turn * dvec3(0.04 * u - 0.02, 2.0 * v - 1.0, 0.0));
    for camera in ["Camera()", "Camera(eye: (0, 0, 5))"] {
        let mut studio = Studio::with(&strips, 65536);
        studio.run(&format!("{camera}, Brush(radius: 0.004), Drag(pixels: [(200, 200)])"));
        studio.assert_all(patch(0.0025, 0.0).map(|point| turn * point), RED);
    }
}
