//! The view modes, line drawings and labels.

use std::fs;

use glam::{DVec2, DVec3, dvec2, dvec3};
use image::RgbImage;
use octopaint::{
    drawing::Drawing,
    editor::Command,
    mesh::{Bounds, Soup},
};

use crate::support::*;

fn cube() -> Soup {
    slab(Soup::default(), -1.0, 1.0)
}

fn render(studio: &mut Studio, shading: &str) -> RgbImage {
    studio.run(&format!(r#"Render(path: "$/a.png", shading: {shading})"#));
    image::open(studio.path("a.png")).unwrap().into_rgb8()
}

fn drawing(studio: &Studio) -> Drawing {
    Drawing::new(studio.editor.document().unwrap(), studio.editor.view())
}

fn length(strokes: &[Vec<DVec2>]) -> f64 {
    strokes.iter().flat_map(|stroke| stroke.windows(2)).map(|ends| ends[0].distance(ends[1])).sum()
}

/// The share of the places along a line of the world that have something dark within a pixel.
fn inked(studio: &Studio, picture: &RgbImage, [from, to]: [DVec3; 2]) -> f64 {
    let pixels = (10..90).map(|step| {
        studio.editor.view().pixel_of(from.lerp(to, f64::from(step) / 100.0)).unwrap().as_uvec2()
    });
    pixels
        .filter(|pixel| {
            [(0, 0), (1, 0), (0, 1), (2, 1), (1, 2), (1, 1)]
                .iter()
                .any(|(x, y)| picture[(pixel.x + x - 1, pixel.y + y - 1)][1] < 190)
        })
        .count() as f64
        / 80.0
}

#[test]
fn a_cubes_drawing_has_nine_visible_edges_and_three_dashed() {
    let mut studio = Studio::with(&cube(), 8);
    for camera in
        ["eye: (4, 3, 6)", "eye: (5, 5, 5), ortho_height: 4", "eye: (-3, -7, 4), size: (8000, 8000)"]
    {
        studio.run(&format!(r#"Camera({camera}), Render(path: "$/a.svg")"#));
        let text = fs::read_to_string(studio.path("a.svg")).unwrap();
        let group = |name: &str| {
            text.split_once(&format!("id=\"{name}\"")).unwrap().1.split_once("</g>").unwrap().0.to_owned()
        };
        assert_eq!(
            ["visible", "hidden"]
                .map(|name| (group(name).matches(" L").count(), group(name).contains("dasharray"))),
            [(9, false), (3, true)],
            "{text}"
        );
    }
    studio.run(r#"Export(path: "$/b.svg", shading: Lines, size: (60000, 40000))"#);
    assert!(!fs::read_to_string(studio.path("b.svg")).unwrap().contains("hidden"));
    assert!(studio.editor.display().is_none());
}

#[test]
fn a_rod_that_pierces_a_plate_is_hidden_just_where_it_is_within_and_behind() {
    // Seen along z, the rod leaves the plate's front at x = 0.1, and its hidden end is at x = -0.8.
    let mut rod = Soup::default().with_box("rod", Bounds(dvec3(-0.8, -0.1, -0.001), dvec3(0.8, 0.1, 0.001)));
    rod.positions.iter_mut().for_each(|position| position.z += position.x);
    let mut studio = Studio::with(&slab(rod, -0.1, 0.101), 8);
    studio.run("Camera(eye: (0, 0, 5), ortho_height: 4)");
    let Drawing { visible, hidden, .. } = drawing(&studio);
    let on_rod = |strokes: &[Vec<DVec2>]| {
        strokes
            .iter()
            .filter(|stroke| stroke.iter().all(|point| (point.y - 200.0).abs() < 11.0))
            .cloned()
            .collect::<Vec<_>>()
    };
    let span = |strokes: Vec<Vec<DVec2>>| {
        strokes
            .iter()
            .flatten()
            .fold((f64::MAX, f64::MIN), |(min, max), point| (min.min(point.x), max.max(point.x)))
    };
    let (seen, unseen) = (span(on_rod(&visible)), span(on_rod(&hidden)));
    assert!(
        dvec2(seen.0, seen.1).abs_diff_eq(dvec2(210.0, 280.0), 0.1) && (unseen.0 - 120.0).abs() < 0.1,
        "{seen:?}, {unseen:?}"
    );
    // With the line in which it leaves the plate.
    assert!(visible.iter().any(|stroke| stroke.iter().all(|point| (point.x - 210.0).abs() < 0.1)
        && (length(std::slice::from_ref(stroke)) - 20.0).abs() < 0.1));
}

#[test]
fn a_ball_has_its_silhouette_and_a_cut_one_hatching_on_what_shows_of_the_cap() {
    let mut studio = Studio::with(&ball(), 8);
    let round = std::f64::consts::TAU * 100.0;
    studio.run("Camera(eye: (1, 2, 5), ortho_height: 4)");
    assert!(
        (length(&drawing(&studio).visible) / round - 1.0).abs() < 0.03,
        "{}",
        length(&drawing(&studio).visible)
    );

    // Lines 1/24 apart over a disc of area π.
    studio.run("Camera(eye: (0, 0, 5), ortho_height: 4), Section(plane: 2)");
    assert!((length(&drawing(&studio).hatching) / (100.0 * 24.0 * std::f64::consts::PI) - 1.0).abs() < 0.01);
    studio.run("Camera(eye: (0, 0, -5), ortho_height: 4)");
    assert!(length(&drawing(&studio).hatching) < 20.0);

    // With a corner out of a cube, its three caps meet in three more lines, and have six round them.
    let mut studio = Studio::with(&cube(), 8);
    studio.run("Section(plane: 0), Section(plane: 1), Section(plane: 2), Keep(AllButCorner), Camera(eye: (5, 5, 5), ortho_height: 4)");
    let unit = 100.0 * (2f64 / 3.0).sqrt();
    assert!(
        (length(&drawing(&studio).visible) / unit - (12.0 + 3.0 + 6.0 + 3.0)).abs() < 0.05,
        "{}",
        length(&drawing(&studio).visible) / unit
    );
}

#[test]
fn the_viewport_draws_hidden_lines_as_each_mode_says() {
    let mut studio = Studio::with_gpu(&cube(), 8);
    studio.run("Camera(eye: (4, 3, 7))");
    let (front, back, diagonal) = (
        [dvec3(1.0, -1.0, 1.0), DVec3::ONE],
        [dvec3(-1.0, 1.0, -1.0), -DVec3::ONE],
        [dvec3(-1.0, -1.0, 1.0), DVec3::ONE],
    );
    let shares = |studio: &mut Studio, shading| {
        studio.run(&format!(r##"Render(path: "$/a.png", shading: {shading}, background: "#ffffff")"##));
        let picture = image::open(studio.path("a.png")).unwrap().into_rgb8();
        [front, back, diagonal].map(|line| inked(studio, &picture, line))
    };
    let [lines, dashed, wires] =
        ["Lines", "DashedLines", "Wireframe"].map(|shading| shares(&mut studio, shading));
    assert!(lines[0] == 1.0 && lines[1] < 0.1 && lines[2] < 0.1, "{lines:?}");
    assert!(dashed[0] == 1.0 && (0.4..0.95).contains(&dashed[1]) && dashed[2] < 0.15, "{dashed:?}");
    assert!(wires.iter().all(|&share| share > 0.9), "{wires:?}");
    let (plain, wired) = (render(&mut studio, "Shaded"), render(&mut studio, "WireOnPaint"));
    let changed = RgbImage::from_fn(400, 400, |x, y| {
        [if difference(plain[(x, y)].0, wired[(x, y)].0) > 20 { 0 } else { 255 }; 3].into()
    });
    assert!(inked(&studio, &changed, diagonal) > 0.9 && inked(&studio, &changed, back) < 0.15);

    // What a plane takes away has no lines, and its cap has hatching.
    studio.run("Section(plane: 0, point: (0.5, 0, 0))");
    for shading in ["Lines", "Wireframe"] {
        studio.run(&format!(r##"Render(path: "$/a.png", shading: {shading}, background: "#ffffff")"##));
        let picture = image::open(studio.path("a.png")).unwrap().into_rgb8();
        let [gone, outline] =
            [1.0, 0.5].map(|x| inked(&studio, &picture, [dvec3(x, -1.0, 1.0), dvec3(x, -1.0, -1.0)]));
        assert!(gone == 0.0 && outline == 1.0, "{shading}: {gone}, {outline}");
    }
}

#[test]
fn an_x_ray_blends_from_back_to_front_across_models() {
    let sheet =
        |z: f64| Soup::default().with_sheet("", [1, 1], |u, v| dvec3(2.0 * u - 1.0, 2.0 * v - 1.0, z));
    let mut studio = Studio::with_gpu(&sheet(0.0), 8);
    studio.run(
        r##"Fill(color: "#ff0000"), AddModel(path: "$/model.obj", resolution: 8), Fill(color: "#00ff00")"##,
    );
    for gap in [0.5, 0.001] {
        studio.run(&format!("Place(offset: (0, 0, {gap}))"));
        let [front, back] = [5, -5].map(|z| {
        studio.run(&format!(r##"Camera(eye: (0, 0, {z}), ortho_height: 4), Render(path: "$/a.png", shading: XRay, background: "#000000")"##));
        image::open(studio.path("a.png")).unwrap().into_rgb8()[(220, 190)].0
    });
        assert!(
            front[1] > front[0] + 5 && front[0] > 30 && [back[1], back[0]] == front[..2],
            "{front:?}, {back:?}, {gap} apart"
        );
    }
}

#[test]
fn bare_surface_back_faces_and_clay_are_shown_as_such_on_skin_and_caps() {
    let mut studio = Studio::with_gpu(&ball(), 128);
    studio.run(r##"Open(path: "$/model.obj", resolution: 128), Camera(eye: (0, 0, 5), target: (0, 0, 0), ortho_height: 4), Brush(color: "#00ff00", radius: 0.2),
        Section(plane: 2, point: (0, 0, 0.8)), Drag(pixels: [(200, 200)]), Drag(pixels: [(200, 280)])"##);
    let kinds = |picture: RgbImage| {
        [(200, 200), (240, 200), (200, 280), (200, 120)].map(|at| picture[at].0.map(|channel| channel > 110))
    };
    let (green, magenta) = ([false, true, false], [true, false, true]);
    assert_eq!(kinds(render(&mut studio, "Unpainted")), [green, magenta, green, magenta]);
    let clay = render(&mut studio, "Clay");
    assert!(clay[(200, 200)] == clay[(240, 200)] && clay[(200, 280)][0] > clay[(200, 280)][1]);

    let mut studio =
        Studio::with_gpu(&Soup::default().with_sheet("", [1, 1], |u, v| dvec3(u - 0.5, v - 0.5, 0.0)), 8);
    let [front, back] = [5, -5].map(|z| {
        studio.run(&format!("Camera(eye: (0, 0, {z}))"));
        render(&mut studio, "BackFaces")[(200, 200)].0
    });
    assert!(front[1] > 150 && back[0] > 150 && back[1] < 70, "{front:?}, {back:?}");
}

#[test]
fn labels_follow_their_model_show_only_when_seen_and_stay_text() {
    let (mut studio, text) = (Studio::with(&ball(), 8), "<b>a & \"b\"</b>\n字");
    studio
        .apply(Command::Label { at: Some(dvec3(0.6, 0.0, 0.8)), text: Some(text.to_owned()), label: None })
        .unwrap();
    studio.run(r#"Label(at: (0, 0, -2), text: "behind"), Section(plane: 0, point: (-0.5, 0, 0), normal: (-1, 0, 0)), Label(at: (-0.6, 0.2, 0), text: "cap"), Camera(size: (900, 400))"#);
    let seen = |studio: &Studio| studio.editor.document().unwrap().place_labels(studio.editor.view(), 1.0);
    assert_eq!(seen(&studio).last().unwrap().text, text.replace('\n', " "));
    assert!(seen(&studio).iter().all(|label| label.text != "behind"));

    studio.run(r##"Save(path: "$/a.ron"), Open(path: "$/a.ron"), RemoveSection(plane: 0), Place(offset: (0.5, 0, 0)), Render(path: "$/a.svg"), Render(path: "$/a.png", cpu: true, background: "#000000")"##);
    let [label] = &seen(&studio)[..] else { panic!("the cap is gone") };
    assert!(label.pin.abs_diff_eq(dvec2(560.0, 200.0), 0.5) && label.end.x > 600.0);
    assert!(
        fs::read_to_string(studio.path("a.svg"))
            .unwrap()
            .contains(">&lt;b&gt;a &amp; &quot;b&quot;&lt;/b&gt; 字</text>")
    );
    let picture = image::open(studio.path("a.png")).unwrap().into_rgb8();
    let lit = picture
        .enumerate_pixels()
        .filter(|(x, _, pixel)| f64::from(*x) > label.end.x + 3.0 && pixel[0] > 128)
        .count();
    assert!((120..1500).contains(&lit), "{lit}");

    studio.run(r#"AddModel(path: "$/model.obj"), RemoveModel(model: 0)"#);
    assert!(studio.editor.document().unwrap().setup().labels.is_empty());
    studio.run(r#"Undo, Label(label: 0, text: "new"), RemoveLabel(label: 1)"#);
    assert_eq!(
        studio.editor.document().unwrap().setup().labels.iter().map(|label| &*label.text).collect::<Vec<_>>(),
        ["new", "cap"]
    );
    assert!(studio.refusal(r#"Label(text: "nowhere")"#).contains("needs at"));
}
