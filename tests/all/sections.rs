//! Cuts, against areas that are known without the code: as measured, as drawn, and as picked.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, dvec2, dvec3};
use octopaint::{
    editor::Outcome,
    mesh::{Bounds, Soup},
    render::Shading,
    section::Measures,
};

use crate::support::*;

pub const GREEN: [u8; 3] = [0, 255, 0];

pub fn cube(soup: Soup, name: &str, center: DVec3, half: f64) -> Soup {
    soup.with_box(name, Bounds(center - half, center + half))
}

fn reversed(mut soup: Soup, which: impl Fn(usize) -> bool) -> Soup {
    soup.triangles
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| which(*index))
        .for_each(|(_, triangle)| triangle.swap(0, 1));
    soup
}

/// As a file with no names has it.
fn unnamed(soup: Soup) -> Soup {
    let mut one = Soup::default();
    one.add_part("", &soup.positions, soup.triangles);
    one
}

fn twice(soup: Soup, turned: bool) -> Soup {
    let mut both = soup.clone();
    both.add_part("", &soup.positions, reversed(soup.clone(), |_| turned).triangles);
    unnamed(both)
}

/// From -1 to 1, with each side meshed on its own and a little out of place.
fn patched_cube() -> Soup {
    unnamed((0..6).fold(Soup::default(), |soup, side: usize| {
        let [u, v, w] = [1, 2, 0].map(|step| DVec3::AXES[(side + step) % 3]);
        let (sign, cells) = (if side < 3 { 1.0 } else { -1.0 }, [1, 2, 3, 1, 5, 3][side]);
        soup.with_sheet("", [cells; 2], |s, t| {
            (u * (2.0 * s - 1.0) + w) * sign + v * (2.0 * t - 1.0) + 4e-6 * side as f64
        })
    }))
}

/// A ball with a cavity of half its radius.
pub fn hollow() -> Soup {
    let outer = ball().triangles.len();
    unnamed(reversed(ball().with_ball("", DVec3::ZERO, 0.5, 64), |index| index >= outer))
}

pub fn measure(studio: &mut Studio, plane: usize) -> Measures {
    match studio.run(&format!("MeasureSection(plane: {plane})")) {
        Outcome::Measured(measures) => measures,
        other => panic!("{other:?}"),
    }
}

/// In pixels. The inside must be green, the skin white and the background blue.
pub fn green_pixels(studio: &mut Studio) -> f64 {
    studio.picture().pixels().map(|pixel| 1.0 - (f64::from(pixel[2]) / 255.0).powi(2)).sum()
}

fn cut(soup: &Soup, commands: &str) -> Studio {
    let mut studio = Studio::with_gpu(soup, 64);
    studio.run(&format!(r##"FillInterior(color: "#00ff00"), {commands}"##));
    studio
}

#[track_caller]
fn assert_near(found: f64, expected: f64, what: &str) {
    assert!((found - expected).abs() <= 0.005 * expected + 1e-4, "{what}: {found}, not {expected}");
}

#[test]
fn measured_drawn_and_picked_areas_are_the_known_ones() {
    let boxes = |centers: &[(f64, f64, f64)]| {
        centers.iter().fold(Soup::default(), |soup, &(x, y, half)| cube(soup, "", dvec3(x, y, 0.0), half))
    };
    let mut holed = ball();
    holed.triangles.retain(|triangle| ball_point(triangle[0]).x < 0.98);
    holed.parts[0].triangles = holed.triangles.len() as u32;
    let diamond = Soup::default()
        .with_lathe("", DVec3::ZERO, [4, 2], |v| dvec2(1.0 - (2.0 * v - 1.0).abs(), 2.0 * v - 1.0));
    let (overlapping, touching) = (
        boxes(&[(0.0, 0.0, 0.5), (0.5, 0.25, 0.5)]),
        boxes(&[(-1.0, 0.0, 0.5), (0.0, 0.0, 0.5), (1.0, 0.0, 0.5)]),
    );
    let cases = [
        ("a ball", ball(), 0.6, PI * 0.64, TAU * 0.8, 0.0),
        ("inside out", reversed(ball(), |_| true), 0.0, PI, TAU, 0.0),
        ("mixed winding", reversed(ball(), |index| index % 3 == 0), 0.0, PI, TAU, 0.0),
        ("with a hole", holed, 0.0, PI - 0.005, TAU, 0.0),
        ("hollow", hollow(), 0.0, PI * 0.75, TAU * 1.5, 0.0),
        ("hollow and inside out", reversed(hollow(), |_| true), 0.0, PI * 0.75, TAU * 1.5, 0.0),
        ("overlapping", overlapping.clone(), 0.1, 1.625, 5.5, 0.375),
        (
            "overlapping, unnamed, one inside out",
            unnamed(reversed(overlapping, |index| index < 12)),
            0.1,
            1.625,
            5.5,
            0.375,
        ),
        ("touching", touching.clone(), 0.1, 3.0, 8.0, 0.0),
        ("touching, unnamed", unnamed(touching), 0.1, 3.0, 8.0, 0.0),
        ("touching in part", boxes(&[(0.0, 0.0, 0.5), (0.75, 0.1, 0.25)]), 0.1, 1.25, 5.0, 0.0),
        ("embedded", unnamed(boxes(&[(0.0, 0.0, 1.0), (0.2, 0.0, 0.5)])), 0.1, 4.0, 8.0, 1.0),
        ("with T-junctions and cracks", patched_cube(), 0.1, 4.0, 8.0, 0.0),
        (
            "a cavity flush with a face",
            unnamed(reversed(boxes(&[(0.0, 0.0, 1.0), (0.5, 0.1, 0.5)]), |index| index >= 12)),
            0.1,
            3.0,
            10.0,
            0.0,
        ),
        ("double-sided", twice(ball(), true), 0.0, PI, TAU, 0.0),
        ("hollow, with each face listed twice", twice(hollow(), false), 0.0, PI * 0.75, TAU * 1.5, 0.0),
        ("through vertices", diamond, 0.0, 2.0, 32f64.sqrt(), 0.0),
        ("along a face", boxes(&[(0.0, 0.0, 1.0)]), 1.0, 4.0, 8.0, 0.0),
        ("above the model", ball(), 1.5, 0.0, 0.0, 0.0),
        ("below the model", ball(), -1.5, 0.0, 0.0, 0.0),
    ];
    for (name, soup, z, area, perimeter, overlap) in cases {
        let mut studio = cut(&soup, &format!("Section(plane: 0, point: (0, 0, {z}), normal: (0, 0, 1))"));
        let measures = measure(&mut studio, 0);
        assert_near(measures.area, area, name);
        assert_near(measures.perimeter, perimeter, name);
        assert_near(measures.overlap_area, overlap, name);
        assert_near(green_pixels(&mut studio) / 1e4, area, name);
        for (x, y, pixel) in studio.picture().enumerate_pixels().filter(|(x, y, _)| x % 7 == 3 && y % 7 == 3)
        {
            let on_cap =
                studio.editor.hit_at(dvec2(x.into(), y.into()) + 0.5).is_some_and(|hit| hit.canvas.inside);
            assert!(
                ![GREEN, WHITE, BACKGROUND].contains(&pixel.0) || on_cap == (pixel.0 == GREEN),
                "{name} at {x}, {y}"
            );
        }
    }
}

fn ball_point(vertex: u32) -> DVec3 {
    static POSITIONS: std::sync::LazyLock<Vec<DVec3>> = std::sync::LazyLock::new(|| ball().positions);
    POSITIONS[vertex as usize]
}

#[test]
fn a_shell_with_no_consistent_winding_goes_by_odd_and_even() {
    // A ring whose cross-section is a figure of eight with a half twist: a Klein bottle.
    let bottle = Soup::default().with_sheet("", [256, 256], |u, v| {
        // No vertex lies where it passes through itself, so it stays one shell.
        let v = v + 0.5 / 256.0;
        let eight =
            glam::DVec2::from_angle(PI * u).rotate(dvec2((TAU * v).sin(), (2.0 * TAU * v).sin())) * 0.4;
        dvec3((1.2 + eight.x) * (TAU * u).cos(), eight.y, (1.2 + eight.x) * (TAU * u).sin())
    });
    let mut studio = cut(&bottle, "Section(plane: 0, point: (0, 0, 0), normal: (0, 0, 1))");
    assert!(studio.skin().tree().mesh().solid().parts()[0].odd_even);
    let area = 2.0 * 8.0 / 3.0 * 0.4 * 0.4;
    assert_near(measure(&mut studio, 0).area, area, "measured");
    assert_near(green_pixels(&mut studio) / 1e4, area, "drawn");
}

#[test]
fn a_cap_does_not_change_as_the_camera_orbits() {
    let mut studio = cut(&hollow(), "Section(plane: 1, point: (0, 0, 0), normal: (0, 0, 1))");
    for eye in [dvec3(3.0, 0.0, 4.0), dvec3(-2.0, 3.0, 2.0), dvec3(1.0, -4.0, 1.5), dvec3(0.0, 1.0, -5.0)] {
        studio.run(&format!("Camera(eye: ({}, {}, {}), ortho_height: 4)", eye.x, eye.y, eye.z));
        assert_near(green_pixels(&mut studio) / 1e4, PI * 0.75 * eye.normalize().z.max(0.0), "foreshortened");
    }
}

#[test]
fn the_eye_may_be_inside_the_solid() {
    let mut studio = cut(&ball(), "Section(plane: 0, point: (0, 0, 0), normal: (0, 0, 1))");
    // From half a unit away with a view of 150°, the cap's radius is this many pixels.
    let radius = 200.0 * 2.0 / 75f64.to_radians().tan();
    for z in [0.5, -0.5] {
        studio.run(&format!("Camera(eye: (0, 0, {z}), fov: 150)"));
        assert_near(green_pixels(&mut studio), PI * radius * radius, "seen from inside");
    }
}

#[test]
fn two_and_three_planes_keep_their_common_part_or_all_but_the_corner() {
    let planes =
        |count: usize| (0..count).map(|plane| format!("Section(plane: {plane}),")).collect::<String>();
    // Seen along the diagonal, each cap is foreshortened by the root of three.
    for (count, keep, area) in
        [(2, "Common", PI), (2, "AllButCorner", PI), (3, "Common", 0.75 * PI), (3, "AllButCorner", 0.75 * PI)]
    {
        let mut studio =
            cut(&ball(), &format!("{} Keep({keep}), Camera(eye: (3, 3, 3), ortho_height: 4)", planes(count)));
        let drawn = green_pixels(&mut studio) / 1e4;
        // With two planes, the wedge's far end is partly behind the skin.
        if (count, keep) == (2, "AllButCorner") {
            studio.run("Camera(eye: (3, 3, 0), ortho_height: 4)");
            assert_near(green_pixels(&mut studio) / 1e4, area / 2f64.sqrt(), keep);
        } else {
            assert_near(drawn, area / 3f64.sqrt(), keep);
        }
        assert_near(measure(&mut studio, 1).area, PI, "one plane alone");
        studio.run("Camera(eye: (0, 0, 5), ortho_height: 4)");
        assert_eq!(studio.picture()[(250, 250)].0 == BACKGROUND, keep == "Common");
    }
}

#[test]
fn a_sheet_has_an_outline_and_no_cap() {
    let sheet = Soup::default()
        .with_sheet("", [20, 20], |u, v| dvec3(2.0 * u - 1.0, 0.3 * (u * 6.0).sin(), 1.0 - 2.0 * v));
    let mut studio = Studio::with_gpu(&sheet, 64);
    studio.run("Section(plane: 2)");
    assert_eq!(measure(&mut studio, 2), Measures::default());
    assert!(studio.refusal("FillInterior()").contains("open sheet"));
    let dark = |studio: &mut Studio, marks| {
        studio.picture_with(marks).pixels().filter(|pixel| pixel.0.iter().all(|&v| v < 120)).count()
    };
    assert!(dark(&mut studio, false) == 0 && dark(&mut studio, true) > 50);
}

#[test]
fn interference_grows_with_each_overlap_and_only_when_asked_for() {
    let soup = [0.0, 0.4, 0.8].into_iter().fold(Soup::default(), |soup, x| cube(soup, "", DVec3::X * x, 0.5));
    let mut studio = cut(&soup, "Section(plane: 2), Caps(interference: true, outline: false)");
    let (marked, plain) = (studio.picture_with(true), studio.picture());
    let [one, two, three] = [170, 210, 240].map(|x| marked[(x, 200)].0);
    assert!(one == GREEN && two[0] > 100 && three[0] > two[0] && plain[(240, 200)].0 == GREEN);
    assert_near(measure(&mut studio, 2).overlap_area, 1.0, "overlap");
}

#[test]
fn caps_can_be_hatched_and_translucent() {
    let mut studio = cut(&ball(), "Section(plane: 2), Caps(outline: false, opacity: 0.5)");
    assert!(
        difference(studio.picture_with(true)[(200, 200)].0, [128, 255, 128]) <= 1,
        "the white skin behind shows through"
    );
    studio.run("Caps(opacity: 1, hatching: true), Camera(ortho_height: 1)");
    let inked = studio.picture_with(true).pixels().filter(|pixel| pixel[1] < 200).count();
    assert!((2_000..30_000).contains(&inked), "{inked}");
}

#[test]
fn a_part_can_be_coloured_left_uncut_or_hidden() {
    let soup = cube(cube(Soup::default(), "block", DVec3::ZERO, 1.0), "shaft", DVec3::ZERO, 0.4);
    let mut studio = Studio::with_gpu(&soup, 64);
    studio.run(
        r##"Section(plane: 2), Part(part: "block", color: "#00ff00"), Part(part: 1, color: "#ff0000")"##,
    );
    let seen = |studio: &mut Studio| [200, 270].map(|x| studio.picture()[(x, 200)].0);
    assert_eq!(seen(&mut studio), [RED, GREEN], "the innermost part wins");
    studio.run(r#"Part(part: "shaft", uncut: true)"#);
    assert_eq!(seen(&mut studio), [WHITE, GREEN]);
    assert!((studio.editor.hit_at(dvec2(200.0, 200.0)).unwrap().position.z - 0.4).abs() < 1e-5);
    studio.run(r##"Brush(color: "#000000", radius: 0.2), Drag(pixels: [(200, 200)]), Part(part: "block", hidden: true)"##);
    assert_eq!(seen(&mut studio), [BLACK, BACKGROUND]);
    studio.run("RemoveSection(plane: 2), Brush(radius: 3, reach: Through), Drag(pixels: [(200, 200)])");
    assert_eq!(
        (studio.color(0.0, 0.0, -0.4), studio.color(0.0, 0.0, -1.0)),
        (BLACK, WHITE),
        "a hidden part takes no paint"
    );
}

#[test]
fn planes_parts_and_named_views_are_saved_and_count_as_work() {
    let mut studio = cut(&cube(ball(), "lid", DVec3::Y, 0.3), r#"Save(path: "$/a.ron")"#);
    studio.run(r#"Section(plane: 1, point: (0, 0.2, 0), normal: (1, 2, 2)), Part(part: "lid", hidden: true), SaveView(name: "切断 \"A\"")"#);
    assert!(studio.editor.has_unsaved_work());
    let open = studio.editor.picture(Some(Shading::Shaded), None, None).unwrap();
    studio.run(r#"RemoveSection(plane: 1), Section(plane: 0), Part(part: 1, hidden: false, uncut: true), Navigate(Look(Top)), Keep(AllButCorner)"#);
    let (setup, picture) = (studio.editor.document().unwrap().setup().clone(), studio.picture());
    studio.run(r#"Save(path: "$/a.ron"), Open(path: "$/a.ron")"#);
    assert!(*studio.editor.document().unwrap().setup() == setup && studio.picture() == picture);
    studio.run(r#"View(name: "切断 \"A\"")"#);
    assert!(studio.editor.picture(Some(Shading::Shaded), None, None).unwrap() == open);
}

#[test]
fn looking_at_a_cut_shows_it_square_on() {
    let mut studio =
        cut(&ball(), "Section(plane: 0, point: (0.2, 0.3, 0), normal: (-1, 2, -3)), Navigate(LookAtCut(0))");
    assert_near(green_pixels(&mut studio), PI * (0.44f64 * 400.0).powi(2), "a circle that fills the frame");
}

#[test]
fn the_svg_outline_has_the_cuts_own_lengths() {
    let frame = unnamed(reversed(
        cube(cube(Soup::default(), "", DVec3::splat(10.0), 2.0), "", DVec3::splat(10.5), 0.5),
        |index| index >= 12,
    ));
    let mut studio = Studio::with(&frame, 64);
    studio.run(r#"Section(plane: 0, point: (0, 0, 10.4), normal: (0, 0, 1)), ExportSection(plane: 0, path: "$/a.svg")"#);
    let svg = std::fs::read_to_string(studio.path("a.svg")).unwrap();
    let data = svg.split(" d=\"").nth(1).unwrap().split('"').next().unwrap();
    let mut loops: Vec<(f64, f64)> = (data.split_terminator('Z'))
        .map(|path| {
            let numbers: Vec<f64> =
                path.split([' ', 'M', 'L']).filter_map(|word| word.parse().ok()).collect();
            let points: Vec<_> = numbers.chunks(2).map(|xy| dvec2(xy[0], xy[1])).collect();
            assert!(points.iter().all(|point| (*point - dvec2(10.0, -10.0)).abs().max_element() < 2.001));
            let sides = || points.iter().zip(points.iter().cycle().skip(1));
            (
                sides().map(|(a, b)| a.perp_dot(*b)).sum::<f64>().abs() / 2.0,
                sides().map(|(a, b)| a.distance(*b)).sum(),
            )
        })
        .collect();
    loops.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert_eq!(loops.len(), 2);
    for ((area, length), side) in loops.into_iter().zip([1.0, 4.0]) {
        assert_near(area, side * side, "area");
        assert_near(length, 4.0 * side, "length");
    }
}

#[test]
fn wrong_planes_parts_and_views_are_refused_by_name() {
    let mut studio = Studio::with(&cube(cube(ball(), "twin", DVec3::X, 0.2), "twin", DVec3::Y, 0.2), 64);
    studio.run("Section(plane: 1, point: (0, 9, 0))");
    for (command, cause) in [
        ("Section(plane: 0, point: (0, 0, 0), normal: (0, 0, 0))", "normal must be finite and not zero"),
        ("Section(plane: 0, normal: (NaN, 1, 0))", "normal must be finite"),
        ("Section(plane: 0, normal: (inf, 1, 0))", "normal must be finite"),
        ("Section(plane: 0, point: (inf, 1, 0))", "point must be finite"),
        ("Section(plane: 3)", "there are three"),
        ("RemoveSection(plane: 3)", "there are three"),
        ("MeasureSection(plane: 0)", "plane 0 is not set"),
        (r#"ExportSection(plane: 1, path: "$/a.svg")"#, "misses the model"),
        ("Caps(opacity: 2)", "opacity"),
        (r#"Part(part: "lid")"#, "choose from ball, twin"),
        (r#"Part(part: "twin")"#, "parts 1 and 2"),
        ("FillInterior(part: 3)", "no part 3"),
        (
            r##"FillInterior(bands: [(depth: 0.2, color: "#000000"), (depth: 0.1, color: "#000000")])"##,
            "depth",
        ),
        (r#"View(name: "A")"#, "none yet"),
        ("Interior(resolution: 4096)", "16 to 1024"),
        (r#"ExportSlices(path: "$/s", layer_height: 0)"#, "layer_height"),
        ("SampleInterior(points: [(NaN, 0, 0)])", "finite"),
    ] {
        let message = studio.refusal(command);
        assert!(message.contains(cause), "{command}: {message}");
    }
}

#[test]
fn shells_that_overlap_within_a_part_have_one_outline() {
    let pair = unnamed(cube(cube(Soup::default(), "", DVec3::ZERO, 0.5), "", dvec3(0.5, 0.25, 0.0), 0.5));
    let studio = cut(&cube(pair, "far", DVec3::Z * -3.0, 0.1), "Section(plane: 2, point: (0, 0, 0))");
    let lines = studio.editor.document().unwrap().cut(2).unwrap().lines();
    assert_near(lines.iter().map(|[from, to]| from.distance(*to)).sum(), 5.5, "drawn");
}
