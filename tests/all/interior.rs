//! Paint on caps, fills of the inside, and what a cut does to painting the skin.

use std::f64::consts::PI;

use glam::{DVec3, dvec3};
use octopaint::{
    editor::{Command, Outcome},
    mesh::Soup,
};

use crate::{sections::*, support::*};

/// Cut at z = 0, with a green inside.
fn opened(soup: &Soup) -> Studio {
    let mut studio = Studio::with_gpu(soup, 256);
    studio.run(r##"Interior(resolution: 128), FillInterior(color: "#00ff00"), Section(plane: 0, point: (0, 0, 0), normal: (0, 0, 1))"##);
    studio
}

fn inside(studio: &mut Studio, points: impl IntoIterator<Item = DVec3>) -> Vec<Option<[u8; 3]>> {
    match studio.editor.apply(Command::SampleInterior { points: points.into_iter().collect() }).unwrap() {
        Outcome::InteriorColors { colors } => colors,
        other => panic!("{other:?}"),
    }
}

fn along_z<const N: usize>(studio: &mut Studio, depths: [f64; N]) -> [[u8; 3]; N] {
    depths.map(|z| inside(studio, [DVec3::Z * z])[0].unwrap())
}

fn red_area(studio: &mut Studio) -> f64 {
    let red = |pixel: &image::Rgb<u8>| if pixel[2] == 0 { octopaint::color::decode(pixel[0]) } else { 0.0 };
    f64::from(studio.picture().pixels().map(red).sum::<f32>()) / 1e4
}

#[test]
fn a_dab_on_a_cap_is_the_kept_half_of_a_ball_and_shows_in_other_cuts() {
    let mut studio = opened(&ball());
    studio.run("Brush(radius: 0.5), Drag(pixels: [(200, 200)])");
    assert_eq!(along_z(&mut studio, [0.1, 0.0, -0.45, -0.55]), [GREEN, RED, RED, GREEN]);
    assert!((red_area(&mut studio) / (PI * 0.25) - 1.0).abs() < 0.01);
    studio.run("Section(plane: 0, point: (0, 0, -0.3))");
    assert!((red_area(&mut studio) / (PI * 0.16) - 1.0).abs() < 0.01);
    studio.run("Section(plane: 0, point: (0, 0, 0), normal: (1, 0, 0)), Navigate(Look(Right))");
    assert_eq!(inside(&mut studio, [dvec3(0.0, 0.3, -0.3), DVec3::X * 1.01]), [Some(RED), None]);
}

#[test]
fn depth_flattens_a_dab_and_keeps_its_disc() {
    for (depth, reached, spared) in [(0.4, -0.18, -0.26), (0.0, 0.0, -0.06)] {
        let mut studio = opened(&ball());
        studio.run(&format!("Brush(radius: 0.5, depth: {depth}), Drag(pixels: [(200, 200)])"));
        assert_eq!(along_z(&mut studio, [reached, spared]), [RED, GREEN]);
        assert!((red_area(&mut studio) / (PI * 0.25) - 1.0).abs() < 0.01);
    }
}

#[test]
fn paint_on_a_cap_leaves_the_skin_and_one_stroke_passes_between_them() {
    let mut studio = opened(&ball());
    studio.run("Drag(pixels: [(290, 200)])");
    studio.assert_all(sphere_points(2000), WHITE);

    studio.run("Undo, Section(plane: 0, point: (0, 0, 0.8)), Brush(radius: 0.1)");
    let before = studio.picture();
    studio.run("Drag(pixels: [(110, 200), (200, 200)])");
    let picture = studio.picture();
    assert_eq!([120, 135, 150, 200].map(|x| picture[(x, 200)].0), [RED; 4]);
    studio.run("Undo");
    assert!(studio.picture() == before, "it is one step");
}

#[test]
fn what_is_cut_away_is_neither_hit_nor_painted() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run("Section(plane: 0, point: (0, 0, 0), normal: (1, 0, 0)), Brush(radius: 3, reach: Through)");
    assert_eq!(studio.run("Drag(pixels: [(250, 200)])"), Outcome::Painted { dabs: 0 });
    studio.run("Drag(pixels: [(150, 200)])");
    studio.assert_all(sphere_points(5000).filter(|point| point.x < 0.0), RED);
    studio.assert_all(sphere_points(5000).filter(|point| point.x > 0.03), WHITE);
}

#[test]
fn inner_walls_are_painted_where_the_cut_shows_them_and_caps_hide_the_rest() {
    let mut studio = opened(&hollow());
    studio.run("Brush(radius: 3), Drag(pixels: [(200, 200)])");
    studio.assert_all(sphere_points(5000).filter(|point| point.z < -0.2).map(|point| point * 0.5), RED);
    studio.assert_all(sphere_points(20_000).filter(|point| point.z.abs() > 0.05), WHITE);
    assert_eq!(along_z(&mut studio, [-0.75]), [GREEN]);
}

#[test]
fn paint_wins_over_a_parts_colour_which_the_eraser_brings_back() {
    let mut studio = opened(&ball());
    studio.run(r##"ClearInterior, Part(part: 0, color: "#ffffff"), Brush(color: "#000000", opacity: 0.5), Drag(pixels: [(200, 200)])"##);
    let both = |studio: &mut Studio| [along_z(studio, [0.0])[0], studio.picture()[(200, 200)].0];
    assert!(both(&mut studio).iter().all(|&color| difference(color, [188; 3]) <= 1));
    studio.run(r##"Part(part: 0, color: "#ff0000"), Pick(pixel: (200, 200))"##);
    assert!(
        both(&mut studio)
            .iter()
            .chain([&studio.editor.brush().color.0])
            .all(|&color| difference(color, [188, 0, 0]) <= 1)
    );
    studio.run("Tool(Eraser), Brush(opacity: 1, radius: 0.4), Drag(pixels: [(200, 200)])");
    assert_eq!((both(&mut studio), studio.stats().bricks), ([RED; 2], 0));
}

#[test]
fn a_uniform_inside_takes_under_a_megabyte() {
    let mut studio = Studio::with_gpu(&ball(), 2048);
    let before = studio.stats();
    studio.run(r##"FillInterior(color: "#336699"), Section(plane: 0)"##);
    let after = studio.stats();
    assert!(after.paint_bytes + (after.gpu_bytes - before.gpu_bytes) as usize <= 1_000_000);
    assert_eq!(along_z(&mut studio, [0.99]), [[0x33, 0x66, 0x99]]);
}

#[test]
fn bands_follow_the_depth_and_survive_saving() {
    let mut studio = opened(&ball());
    studio.run(r##"FillInterior(color: "#000000", bands: [(depth: 0.2, color: "#ff0000"), (depth: 0.5, color: "#00ff00")])"##);
    let picture = studio.picture();
    studio.run(r#"Save(path: "$/a.ron"), Open(path: "$/a.ron")"#);
    assert!(studio.picture() == picture);
    for (radius, color) in
        [(0.995, RED), (0.84, RED), (0.76, GREEN), (0.54, GREEN), (0.46, BLACK), (0.0, BLACK)]
    {
        assert!(
            inside(&mut studio, sphere_points(300).map(|point| point * radius))
                .iter()
                .all(|&found| found == Some(color)),
            "at {radius}"
        );
    }
    assert!((red_area(&mut studio) / (PI * 0.36) - 1.0).abs() < 0.03);
    assert!(studio.refusal("Interior(resolution: 64)").contains("clear it"));
}

#[test]
fn the_inside_can_take_the_colour_of_the_nearest_skin() {
    let mut studio = Studio::with(&cube(Soup::default(), "", DVec3::ZERO, 1.0), 128);
    studio.run(
        "Interior(resolution: 64), Brush(radius: 3), Stroke(points: [(0, 0, 1)]), FillInteriorFromSkin()",
    );
    let points = [dvec3(0.0, 0.0, 0.2), dvec3(0.5, 0.3, 0.7), dvec3(0.7, 0.3, 0.5), dvec3(0.0, 0.0, -0.2)];
    assert_eq!(inside(&mut studio, points), [RED, RED, WHITE, WHITE].map(Some));
}

#[test]
fn filling_a_part_spares_the_parts_inside_and_beside_it() {
    let soup = cube(
        cube(cube(Soup::default(), "flesh", DVec3::ZERO, 0.6), "stone", DVec3::ZERO, 0.2),
        "next",
        DVec3::X * 0.9,
        0.3,
    );
    let mut studio = opened(&soup);
    let points = [0.0, 0.4, 0.9, -0.599].map(|x| DVec3::X * x);
    studio.run(r##"FillInterior(color: "#ff0000", part: "flesh")"##);
    assert_eq!(inside(&mut studio, points), [GREEN, RED, GREEN, RED].map(Some));
    studio.run(r##"Brush(color: "#000000"), Tool(Fill), Drag(pixels: [(200, 200)])"##);
    assert_eq!(inside(&mut studio, points), [BLACK, RED, GREEN, RED].map(Some));
    studio.run("Undo, Undo");
    assert_eq!(inside(&mut studio, points), [Some(GREEN); 4]);
}

#[test]
fn slices_hold_the_volume_with_the_skin_round_the_inside() {
    let mut studio = opened(&hollow());
    studio.run(r#"ExportSlices(path: "$/stack", resolution: 80)"#);
    studio.run(r#"Brush(radius: 0.5), Stroke(points: [(0, 0, -1)]), ExportSlices(path: "$/stack", resolution: 64, skin: 0.1)"#);
    let slice =
        |index: usize| image::open(studio.path(&format!("stack/slice_{index:05}.png"))).unwrap().into_rgba8();
    assert_eq!(std::fs::read_dir(studio.path("stack")).unwrap().count(), 64);
    let voxels: usize =
        (0..64).map(|index| slice(index).pixels().filter(|pixel| pixel[3] == 255).count()).sum();
    assert!((voxels as f64 / 32f64.powi(3) / (4.0 / 3.0 * PI * 0.875) - 1.0).abs() < 0.01);
    // Seen from above, the back is at the top.
    let middle = slice(32);
    assert_eq!(
        [1, 8, 14, 32, 62].map(|y| middle[(32, y)].0),
        [[255, 0, 0, 255], [0, 255, 0, 255], [255; 4], [0; 4], [255; 4]]
    );
}

#[test]
fn paint_on_a_cap_keeps_its_colour_from_afar() {
    for depth in [0.0, 1.0] {
        let mut studio = opened(&ball());
        studio.run(&format!("Brush(radius: 0.6, depth: {depth}), Drag(pixels: [(200, 200)])"));
        for height in [8, 30, 90] {
            studio.run(&format!("Camera(ortho_height: {height})"));
            assert_eq!(studio.picture()[(200, 200)].0, RED);
        }
    }
}

#[test]
fn the_inside_of_a_hidden_part_takes_no_paint() {
    let mut studio =
        opened(&cube(cube(Soup::default(), "left", DVec3::X * -0.5, 0.5), "right", DVec3::X * 0.5, 0.5));
    studio.run(r#"Part(part: "right", hidden: true), Brush(radius: 0.5), Drag(pixels: [(190, 200)])"#);
    assert_eq!(
        inside(&mut studio, [dvec3(-0.05, 0.0, -0.1), dvec3(0.05, 0.0, -0.1)]),
        [RED, GREEN].map(Some)
    );
}

#[test]
fn bands_do_not_follow_buried_faces_or_sheets() {
    let boxes = cube(cube(Soup::default(), "", DVec3::X * -0.9, 1.0), "", DVec3::X * 0.9, 1.0);
    let mut studio = opened(&boxes.with_sheet("", [1, 1], |u, v| dvec3(0.9, 3.0 * u - 1.5, 3.0 * v - 1.5)));
    studio.run(r##"FillInterior(color: "#000000", bands: [(depth: 0.3, color: "#ff0000")])"##);
    assert_eq!(
        inside(&mut studio, [DVec3::ZERO, DVec3::X * 0.9, DVec3::Y * 0.9]),
        [BLACK, BLACK, RED].map(Some)
    );
}
