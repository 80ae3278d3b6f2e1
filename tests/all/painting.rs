//! What dabs and strokes do, against answers that are known without the code.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, dvec2, dvec3};
use octopaint::{
    color,
    editor::{Command, Outcome},
    mesh::Soup,
    paint::{Brush, presets},
};

use crate::support::*;

fn plate() -> Soup {
    slab(Soup::default(), -0.2, 0.0)
}

#[test]
fn a_hard_dab_on_a_sphere_covers_pi_r_squared() {
    // A ball of radius r round a point of any sphere cuts a cap of just that area out of it.
    for (radius, how) in [(0.2, "Drag(pixels: [(230, 180)])"), (0.6, "Stroke(points: [(3, -2, 1)])")] {
        let mut studio = Studio::with(&ball(), 1024);
        studio.run(&format!("Brush(radius: {radius}), {how}"));
        let colors = studio.colors(sphere_points(200_000));
        let covered: f64 = colors.iter().map(|color| 1.0 - f64::from(color::decode(color[1]))).sum();
        let area = 4.0 * PI * covered / colors.len() as f64;
        assert!((area / (PI * radius * radius) - 1.0).abs() < 0.01, "{area} at radius {radius}");
    }
}

#[test]
fn a_soft_dab_fades_steadily_from_its_core_to_its_radius() {
    let mut studio = Studio::with(&plate(), 512);
    studio.run("Brush(radius: 0.8, hardness: 0.25), Drag(pixels: [(200, 200)])");
    let greens: Vec<u8> =
        studio.colors((0..=90).map(|i| dvec3(f64::from(i) / 100.0, 0.0, 0.0))).iter().map(|c| c[1]).collect();
    assert!(greens.is_sorted());
    assert_eq!((greens[19], greens[81]), (0, 255));
    assert!(greens[50].abs_diff(188) <= 1, "half way, half of the white is left");
}

#[test]
fn flow_builds_up_and_opacity_caps() {
    let mut studio = Studio::with(&plate(), 256);
    studio.run(r##"Brush(color: "#000000", flow: 0.5), Drag(pixels: [(150, 150)])"##);
    assert!(difference(studio.color(-0.5, 0.5, 0.0), [188; 3]) <= 1);
    studio.run("Drag(pixels: [(170, 260), (230, 260), (170, 260)])");
    assert_eq!(studio.color(0.0, -0.6, 0.0), BLACK);

    let scrub = "Drag(pixels: [(230, 150), (270, 150), (230, 150), (270, 150)])";
    studio.run(&format!("Brush(flow: 1, opacity: 0.5), {scrub}"));
    assert!(difference(studio.color(0.5, 0.5, 0.0), [188; 3]) <= 1);
    studio.run(scrub);
    assert!(difference(studio.color(0.5, 0.5, 0.0), [137; 3]) <= 1);
}

#[test]
fn soft_paint_on_an_empty_layer_has_no_bands() {
    let mut studio = Studio::with(&plate(), 1024);
    studio.run(r##"Fill(color: "#000000"), AddLayer(), Brush(color: "#ffffff", radius: 0.9, hardness: 0), Drag(pixels: [(200, 200)])"##);
    let colors = studio.colors((0..1000).map(|i| dvec3(f64::from(i) / 1000.0, 0.0, 0.0)));
    assert!(colors.windows(2).all(|pair| difference(pair[0], pair[1]) <= 2));
    assert_eq!((colors[0], colors[999]), (WHITE, BLACK));
}

#[test]
fn dabs_are_spaced_by_distance() {
    let mut studio = Studio::with(&plate(), 256);
    studio.run("Brush(radius: 0.1, spacing: 2)");
    assert_eq!(studio.run("Drag(pixels: [(120, 200), (280, 200)])"), Outcome::Painted { dabs: 5 });
    assert_eq!(
        studio.run("Stroke(points: [(-0.8, 0.5, 0.3), (0.8, 0.5, 0.3)])"),
        Outcome::Painted { dabs: 5 }
    );
    for y in [0.0, 0.5] {
        studio.assert_all([-0.8, -0.4, 0.0, 0.4, 0.8].map(|x| dvec3(x, y, 0.0)), RED);
        studio.assert_all([-0.6, -0.2, 0.2, 0.6].map(|x| dvec3(x, y, 0.0)), WHITE);
    }
}

#[test]
fn the_same_path_gives_the_same_paint_at_any_event_rate() {
    let corners = [dvec2(60.0, 210.0), dvec2(252.0, 146.0), dvec2(220.0, 274.0), dvec2(348.0, 210.0)];
    let painted = |events_per_side: u32, events_per_frame: usize| {
        let side = |ends: &[DVec2]| -> Vec<DVec2> {
            (1..=events_per_side)
                .map(|i| ends[0].lerp(ends[1], f64::from(i) / f64::from(events_per_side)))
                .collect()
        };
        let mut studio = Studio::with(&ball(), 512);
        studio.run(
            "Brush(radius: 0.13, hardness: 0.2, flow: 0.3), Camera(eye: (0, 0, 6)), Press(pixel: (60, 210))",
        );
        for pixels in corners.windows(2).flat_map(side).collect::<Vec<_>>().chunks(events_per_frame) {
            studio.apply(Command::Move { pixels: pixels.to_vec(), pressures: Vec::new() }).unwrap();
        }
        studio.run("Release");
        assert!(studio.stats().bricks > 500);
        studio.paint()
    };
    let slow = painted(1, 1);
    for (events, per_frame) in [(7, 1), (64, 1), (500, 40), (3, 9)] {
        assert!(painted(events, per_frame) == slow, "{events} events a side, {per_frame} a frame");
    }
}

#[test]
fn a_path_that_jumps_a_silhouette_leaves_the_gap_clean() {
    let step = octopaint::mesh::Bounds(dvec3(-1.0, -1.0, -1.0), dvec3(0.0, 1.0, 1.0));
    let mut studio = Studio::with(&slab(Soup::default(), -1.2, -1.0).with_box("step", step), 256);
    studio.run("Brush(radius: 0.1, reach: Through), Drag(pixels: [(150, 200), (250, 200)])");
    studio.assert_all([dvec3(-0.2, 0.0, 1.0), dvec3(0.2, 0.0, -1.0)], RED);
    studio.assert_all((-8..=8).map(|z| dvec3(0.0, 0.0, f64::from(z) / 10.0)), WHITE);
}

#[test]
fn the_eraser_uncovers_what_is_below_and_frees_the_bricks() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run(r##"Fill(color: "#336699"), AddLayer(), Drag(pixels: [(200, 200)])"##);
    assert_eq!(studio.color(0.0, 0.0, 1.0), RED);
    studio.run("Tool(Eraser), Brush(radius: 0.4), Drag(pixels: [(200, 200)])");
    assert_eq!(studio.color(0.0, 0.0, 1.0), [0x33, 0x66, 0x99]);
    assert_eq!(studio.stats().bricks, 0);
}

#[test]
fn the_picker_and_the_fill_tool_need_the_model_under_them() {
    let mut studio = Studio::with(&ball(), 128);
    studio.run(
        r##"Drag(pixels: [(200, 200)]), Brush(color: "#123456"), Tool(Picker), Drag(pixels: [(5, 5)])"##,
    );
    assert_eq!(studio.editor.brush().color.0, [0x12, 0x34, 0x56]);
    studio.run("Drag(pixels: [(200, 200)]), Tool(Fill), Drag(pixels: [(5, 5)])");
    assert_eq!((studio.editor.brush().color.0, studio.color(0.0, 0.0, -1.0)), (RED, WHITE));
    studio.run("Drag(pixels: [(250, 200)])");
    assert_eq!(studio.color(0.0, 0.0, -1.0), RED);
}

#[test]
fn every_colour_is_filled_and_painted_exactly() {
    let mut studio = Studio::with(&plate(), 16);
    for value in 0..=255u8 {
        let (fill, paint) = ([value, 255 - value, value / 2], [255 - value, value / 3, value]);
        studio.run(&format!(
            r#"Fill(color: "{}"), Brush(color: "{}", radius: 0.5), Drag(pixels: [(150, 150)])"#,
            color::Srgb(fill),
            color::Srgb(paint)
        ));
        assert_eq!((studio.color(0.7, -0.7, 0.0), studio.color(-0.5, 0.5, 0.0)), (fill, paint));
    }
}

#[test]
fn layers_stack_and_hide() {
    let mut studio = Studio::with(&plate(), 128);
    studio
        .run(r##"AddLayer(name: "Top"), Brush(color: "#000000", opacity: 0.5), Drag(pixels: [(200, 200)])"##);
    studio.run(r##"SelectLayer(layer: 0), Brush(color: "#ff0000", opacity: 1), Drag(pixels: [(200, 200)])"##);
    assert!(difference(studio.color(0.0, 0.0, 0.0), [188, 0, 0]) <= 1);
    studio.run("Layer(layer: 1, visible: false), SelectLayer(layer: 1)");
    assert_eq!(studio.color(0.0, 0.0, 0.0), RED);
    assert!(studio.refusal("Drag(pixels: [(200, 200)])").contains("\"Top\" is hidden"));
}

#[test]
fn a_brush_smaller_than_a_texel_still_leaves_an_unbroken_line() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run("Brush(radius: 1e-9), Drag(pixels: [(150, 200), (250, 200)])");
    let line = (-45..=45).map(|x| f64::from(x) / 100.0).map(|x| DVec3::new(x, 0.0, (1.0 - x * x).sqrt()));
    assert!(studio.colors(line).iter().all(|color| color[1] < 150));
}

#[test]
fn every_file_in_brushes_is_a_sound_built_in_preset() {
    let files: Vec<_> = std::fs::read_dir(repository().join("brushes"))
        .unwrap()
        .filter(|file| file.as_ref().unwrap().path().is_file())
        .collect();
    assert_eq!(files.len(), presets().len());
    let mut studio = Studio::empty();
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        studio.run(&format!("Brush(preset: {:?})", path.file_stem().unwrap()));
        let preset = ron::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
        assert_eq!(studio.editor.brush().clone(), Brush::default().with_preset(&preset));
    }
}

#[test]
fn values_out_of_range_are_refused_by_name() {
    let mut studio = Studio::with(&ball(), 64);
    for (command, cause) in [
        ("Brush(radius: 0)", "radius"),
        ("Brush(radius: NaN)", "radius"),
        ("Brush(flow: 0.5, hardness: 80)", "hardness must be from 0 to 1"),
        ("Brush(spacing: 0)", "spacing"),
        (r#"Brush(preset: "crayon")"#, "choose from Round"),
        ("Drag(pixels: [(200, 200), (inf, 0)])", "finite"),
        ("Drag(pixels: [(200, 200), (1e12, 0)])", "too long"),
        ("Stroke(points: [(0, 0, 1), (0, 0, 1e30)])", "too long"),
        ("Sample(points: [(NaN, 0, 0)])", "finite"),
        ("Camera(eye: (0, 0, 0))", "same point"),
        ("Camera(up: (0, 0, 1))", "line of sight"),
        ("Camera(size: (0, 10))", "size"),
        ("Camera(size: (100000, 10))", "size"),
        ("Camera(fov: 180)", "fov"),
        ("Camera(ortho_height: -1)", "ortho_height"),
        ("Navigate(Zoom(factor: 0, at: (0, 0)))", "factor"),
        ("Navigate(Orbit(degrees: (NaN, 0)))", "finite"),
        ("SelectLayer(layer: 1)", "no layer 1"),
        ("RemoveLayer()", "last layer"),
        (r#"Open(path: "$/model.obj", resolution: 1000)"#, "power of two"),
    ] {
        let message = studio.refusal(command);
        assert!(message.contains(cause), "{command}: {message}");
    }
}

#[test]
fn a_stroke_paints_the_same_on_one_thread_as_on_many() {
    let paint = |threads| {
        // Open, and cut, so that lids and caps need hierarchies of their own while other threads wait.
        let mut soup = ball();
        soup.triangles.truncate(soup.triangles.len() * 9 / 10);
        soup.parts[0].triangles = soup.triangles.len() as u32;
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut studio = Studio::with(&soup, 512);
            let path: Vec<String> = (0..60).map(|step| format!("({}, {})", 130 + 2 * step, 170 + step % 20)).collect();
            studio.run(&format!(
                "Section(plane: 2, point: (0, 0, 0.9)), Symmetry(y: true), Brush(radius: 0.2, hardness: 0), Drag(pixels: [{}])",
                path.join(", ")
            ));
            assert!(studio.stats().texels > 10_000);
            Paint::of(studio.skin())
        })
    };
    assert!(paint(1) == paint(8));
}
