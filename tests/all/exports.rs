//! Models that leave, opened again and compared.

use std::{fs, io::Read};

use glam::{DVec3, dvec3};
use octopaint::{
    editor::{CommandError, Outcome},
    mesh::{Bounds, Soup},
};

use crate::support::*;

pub const MODEL_EXPORTS: [(&str, &str); 5] =
    [("a.glb", ""), ("a.obj", ""), ("colored.obj", "vertex_colors: true"), ("a.ply", ""), ("a.3mf", "")];

pub fn export(studio: &mut Studio, name: &str, options: &str) -> Outcome {
    studio.run(&format!(r#"Export(path: "$/{name}", {options})"#))
}

fn triangles(outcome: &Outcome) -> usize {
    let Outcome::Exported { triangles, .. } = outcome else { panic!("{outcome:?}") };
    *triangles
}

pub fn model_xml(studio: &Studio, name: &str) -> String {
    let (mut zip, mut text) =
        (zip::ZipArchive::new(fs::File::open(studio.path(name)).unwrap()).unwrap(), String::new());
    zip.by_name("3D/3dmodel.model").unwrap().read_to_string(&mut text).unwrap();
    text
}

#[test]
fn every_format_comes_back_closed_in_its_place_and_looking_the_same() {
    let mut studio = Studio::with_gpu(&ball(), 512);
    studio.run(PATTERN);
    for (name, options) in MODEL_EXPORTS {
        assert_eq!(export(&mut studio, name, options).warnings(), [""; 0], "{name}");
        let mut other = studio.reopened(name, 512);
        assert!(
            other.mesh().topology().is_closed()
                && (volume(other.mesh()) / volume(studio.mesh()) - 1.0).abs() < 1e-5,
            "{name}"
        );
        for eye in ["0, 0, 5", "-3, -4, -2", "0, 0, 5"] {
            let camera = format!("Camera(eye: ({eye}), ortho_height: 2.2)");
            studio.run(&camera);
            other.run(&camera);
            let (mean, wrong) = mismatch(&studio.picture(), &other.picture());
            assert!(mean < 1.0 && wrong < 0.004, "{name}: {mean}, {wrong}");
        }
    }
}

#[test]
fn both_sides_of_a_thin_wall_keep_their_colors() {
    let mut studio = Studio::with(&slab(Soup::default(), 0.0, 0.002), 128);
    studio.run(r##"Brush(radius: 3), Drag(pixels: [(200, 200)]), Camera(eye: (0, 0, -5), ortho_height: 4), Brush(color: "#00ff00"), Drag(pixels: [(200, 200)])"##);
    for (name, options) in MODEL_EXPORTS {
        export(&mut studio, name, options);
        let mut other = studio.reopened(name, 128);
        other.assert_all(patch(0.8, 0.002), RED);
        other.assert_all(patch(0.8, 0.0), [0, 255, 0]);
    }
}

#[test]
fn a_scene_leaves_as_it_stands_with_its_parts_and_far_off_precision() {
    let far = dvec3(4_000_000.0, 5_000_000.0, 0.0);
    let soup = Soup::default()
        .with_box("base", Bounds(far, far + 0.1))
        .with_box("lid", Bounds(far + 0.2, far + 0.25));
    let mut studio = Studio::with(&soup, 64);
    studio.run(r##"AddModel(path: "$/model.obj", resolution: 64), Fill(color: "#ff0000"), Place(offset: (0.5, 0, 0), turn: (0, 0, 90), scale: 0.5)"##);
    let Bounds(min, max) = studio.editor.document().unwrap().bounds();
    for (name, options) in MODEL_EXPORTS {
        export(&mut studio, name, options);
        let mut other = studio.reopened(name, 64);
        let found = other.mesh().fit().bounds;
        assert!(found.0.abs_diff_eq(min, 1e-6) && found.1.abs_diff_eq(max, 1e-6), "{name}: {found:?}");
        assert_eq!(other.colors([min, max]), [WHITE, RED], "{name}");
        let names: Vec<&str> = other.mesh().parts().iter().map(|part| &*part.name).collect();
        assert_eq!(names, if name.ends_with("ply") { &[""][..] } else { &["base", "lid", "base", "lid"] });
    }
}

#[test]
fn a_unit_and_an_up_axis_convert_to_the_formats_own() {
    let mut studio =
        Studio::with(&Soup::default().with_box("", Bounds(DVec3::ZERO, dvec3(10.0, 20.0, 30.0))), 32);
    for (name, options, corner) in [
        ("a.glb", "unit: Millimetre, up: Z", dvec3(0.01, 0.03, -0.02)),
        ("a.glb", "up: Y", dvec3(10.0, 20.0, 30.0)),
        ("a.obj", "up: Z", dvec3(10.0, 30.0, -20.0)),
        ("a.3mf", "unit: Inch, up: Y", dvec3(10.0, -30.0, 20.0)),
    ] {
        export(&mut studio, name, options);
        let other = studio.reopened(name, 32);
        let Bounds(min, max) = other.mesh().fit().bounds;
        assert!(
            (min + max).abs_diff_eq(corner, 1e-6 * corner.length()) && volume(other.mesh()) > 0.0,
            "{name}: {min} {max}"
        );
    }
    assert!(model_xml(&studio, "a.3mf").contains(r#"unit="inch""#));

    // A project remembers its model's unit.
    let outcome = studio.run(r#"Open(path: "$/a.glb", resolution: 32), Save(path: "$/a.ron"), Open(path: "$/a.ron"), Export(path: "$/b.3mf")"#);
    assert!(outcome.warnings()[0].contains("30000.0 mm long"), "{outcome:?}");
    assert!(model_xml(&studio, "b.3mf").contains(r#"unit="meter""#));
}

#[test]
fn a_texture_that_is_too_small_is_said_to_be_and_by_default_it_is_not() {
    let mut studio = Studio::with(&ball(), 512);
    let side = |studio: &Studio| image::image_dimensions(studio.path("a_color.png")).unwrap().0;
    assert!(
        export(&mut studio, "a.obj", "texture_size: 64").warnings().is_empty(),
        "one colour has no detail"
    );
    studio.run("Drag(pixels: [(200, 200)])");
    let small = export(&mut studio, "a.obj", "texture_size: 512");
    assert!(
        small.warnings()[0].contains("512 is too small")
            && small.warnings()[0].contains("1024 would keep it"),
        "{small:?}"
    );
    assert!(export(&mut studio, "a.obj", "").warnings().is_empty() && side(&studio) == 1024);
}

#[test]
fn triangles_are_divided_only_round_the_paint_and_within_the_budget() {
    let mut studio = Studio::with(&slab(Soup::default(), -1.0, 1.0), 512);
    assert_eq!(triangles(&export(&mut studio, "a.ply", "")), 12);

    // No vertex and no middle of a triangle is near either dot, and the second is on refined paint.
    studio.run("Brush(radius: 0.04), Stroke(points: [(0.61, 0.13, 1)]), Brush(radius: 0.003), Stroke(points: [(-0.37, -1, 0.71)])");
    let count = triangles(&export(&mut studio, "a.ply", ""));
    assert!((300..8000).contains(&count), "{count}");
    let file = octopaint::formats::read_model(&studio.path("a.ply"), false, &Default::default()).unwrap();
    assert!(file.mesh.topology().is_closed());
    for (point, color) in [
        (dvec3(0.61, 0.13, 1.0), RED),
        (dvec3(0.66, 0.13, 1.0), WHITE),
        (dvec3(-0.37, -1.0, 0.71), RED),
        (dvec3(-0.375, -1.0, 0.71), WHITE),
    ] {
        let nearest = file.mesh.nearest(file.mesh.fit().to_cube(point)).unwrap();
        assert!(
            file.look.tints.get(nearest.triangle).unwrap().iter().all(|tint| difference(tint.0, color) < 30),
            "at {point}"
        );
    }

    let limited = export(&mut studio, "a.ply", "triangles: 200");
    assert!(
        (195..=200).contains(&triangles(&limited)) && limited.warnings()[0].contains("too few"),
        "{limited:?}"
    );
    assert!(studio.reopened("a.ply", 32).mesh().topology().is_closed());
    assert!(studio.refusal(r#"Export(path: "$/a.ply", triangles: 11)"#).contains("has 12 triangles"));
}

#[test]
fn filaments_are_previewed_as_they_are_exported() {
    let mut studio = Studio::with_gpu(&ball(), 256);
    studio.run(&format!(r##"{PATTERN}, Filaments(colors: ["#ffffff", "#000000", "#ff0000", "#00a000"]), Save(path: "$/a.ron"), Open(path: "$/a.ron")"##));
    export(&mut studio, "a.3mf", "");
    let text = model_xml(&studio, "a.3mf");
    for (place, code) in ["4", "8", "0C", "1C"].iter().enumerate() {
        assert!(
            text.contains(&format!(
                r#"p1="{place}" slic3rpe:mmu_segmentation="{code}" paint_color="{code}""#
            ))
        );
    }
    let mut other = studio.reopened("a.3mf", 512);
    let [preview, exported] = [(&mut studio, "Filaments"), (&mut other, "Shaded")].map(|(own, shading)| {
        own.run(&format!(r##"Render(path: "$/a.png", shading: {shading}, background: "#0000ff")"##));
        image::open(own.path("a.png")).unwrap().into_rgb8()
    });
    assert!(mismatch(&preview, &exported).1 < 0.04, "{:?}", mismatch(&preview, &exported));
    assert!(
        studio.refusal(&format!("Filaments(colors: [{}])", r#""ffffff","#.repeat(16))).contains("at most 15")
    );
}

#[test]
fn a_full_color_3mf_names_the_colors_that_were_painted_for_slicers() {
    let mut studio = Studio::with(&ball(), 128);
    studio.run(
        r##"Drag(pixels: [(200, 200)]), Brush(color: "#0000ff", radius: 0.15), Drag(pixels: [(250, 250)])"##,
    );
    let Outcome::Exported { filaments, .. } = export(&mut studio, "a.3mf", "") else { panic!() };
    assert_eq!(filaments.iter().map(|color| color.0).collect::<Vec<_>>(), [WHITE, RED, [0, 0, 255]]);
    studio.run(r##"FillInterior(color: "#00ff00"), Section(plane: 2)"##);
    let Outcome::Exported { filaments, .. } = export(&mut studio, "a.3mf", "cut: true") else { panic!() };
    assert_eq!(filaments.iter().map(|color| color.0).collect::<Vec<_>>(), [WHITE, [0, 255, 0]]);
}

#[test]
fn nothing_but_its_own_earlier_result_is_replaced_unasked() {
    let mut studio = Studio::with(&ball(), 32);
    let refused =
        |studio: &mut Studio, name: &str| match studio.try_run(&format!(r#"Export(path: "$/{name}")"#)) {
            Err(CommandError::WouldReplace(paths)) => paths
                .iter()
                .map(|path| path.file_name().unwrap().to_str().unwrap().to_owned())
                .collect::<Vec<_>>(),
            other => panic!("{other:?}"),
        };
    let source = fs::read(studio.path("model.obj")).unwrap();
    assert_eq!(refused(&mut studio, "model.obj"), ["model.obj"]);
    studio.run(r#"Save(path: "$/a.ron"), Open(path: "$/a.ron")"#);
    assert_eq!(refused(&mut studio, "model.obj"), ["model.obj"]);
    assert_eq!(fs::read(studio.path("model.obj")).unwrap(), source);

    fs::write(studio.path("b.mtl"), "newmtl precious").unwrap();
    assert_eq!(refused(&mut studio, "b.obj"), ["b.mtl"]);
    fs::write(studio.path("model.mtl"), "newmtl precious").unwrap();
    assert_eq!(refused(&mut studio, "model.obj"), ["model.mtl", "model.obj"]);
    assert!(!studio.path("b.obj").exists() && !studio.path("b_color.png").exists());
    export(&mut studio, "b.obj", "overwrite: true");
    for (name, options) in MODEL_EXPORTS.into_iter().chain([("b.obj", ""), ("c d.obj", "")]) {
        (0..2).for_each(|_| _ = export(&mut studio, name, options));
    }
    assert_eq!(refused(&mut studio, "c_d.obj"), ["c_d_color.png", "c_d.mtl"]);
    studio.run(r#"Open(path: "$/a.glb")"#);
    assert_eq!(refused(&mut studio, "a.glb"), ["a.glb"]);
    studio.run(r#"Save(path: "$/a.ron"), Open(path: "$/a.ron")"#);
    assert_eq!(refused(&mut studio, "a.glb"), ["a.glb"]);

    // Its own result, once that has been edited, or opened under another name.
    fs::write(studio.path("b.mtl"), fs::read_to_string(studio.path("b.mtl")).unwrap() + "Ns 10\n").unwrap();
    assert_eq!(refused(&mut studio, "b.obj"), ["b.mtl"]);
    fs::rename(studio.path("a.obj"), studio.path("kept.obj")).unwrap();
    studio.run(r#"Open(path: "$/kept.obj", resolution: 32)"#);
    assert_eq!(refused(&mut studio, "a.obj"), ["a_color.png", "a.mtl"]);
    assert!(studio.refusal(r#"Render(path: "$/a_color.png", cpu: true)"#).contains("model's own files"));
}

#[test]
fn a_scans_own_vertex_colors_come_back_on_hardly_more_triangles() {
    let (mut studio, soup, mut random) =
        (Studio::empty(), Soup::default().with_ball("", DVec3::ZERO, 1.0, 12), fastrand::Rng::with_seed(4));
    let mesh = soup.into_mesh().unwrap();
    let colors: Vec<[u8; 3]> = mesh
        .positions()
        .iter()
        .map(|_| [[255, 200, 0], [0, 40, 200], [250, 250, 250]][random.usize(..3)])
        .collect();
    let vertices: String = mesh
        .positions()
        .iter()
        .zip(&colors)
        .map(|(p, [r, g, b])| format!("v {} {} {} {r} {g} {b}\n", p.x, p.y, p.z))
        .collect();
    let faces: String =
        mesh.triangles().iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1)).collect();
    fs::write(studio.path("scan.obj"), vertices + &faces).unwrap();
    studio.run(r#"Open(path: "$/scan.obj", resolution: 512)"#);
    let count = triangles(&export(&mut studio, "a.ply", ""));
    assert!(count < 2 * mesh.triangles().len(), "{count} for {}", mesh.triangles().len());
}

#[test]
fn a_model_that_is_inside_out_or_has_a_stray_vertex_is_exported_soundly() {
    let mut soup = ball();
    soup.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    let mut studio = Studio::with(&soup, 32);
    export(&mut studio, "a.3mf", "");
    assert!(volume(studio.reopened("a.3mf", 8).mesh()) > 4.0);
    for far in [1e4, 3e7] {
        soup.positions[4000].x = far;
        assert!(triangles(&export(&mut Studio::with(&soup, 32), "a.glb", "")) > 0);
    }
    soup.positions[4000].x = 1e9;
    octopaint::formats::write_obj(&studio.path("far.obj"), &soup).unwrap();
    assert!(studio.refusal(r#"Open(path: "$/far.obj")"#).contains("stray vertices"));
}

pub const AWKWARD_NAME: &str = "a \"b\" <c> &amp; #d\nv 9 9 9\u{1}é\\";

#[test]
fn names_stay_text() {
    let mut studio = Studio::with(&Soup::default().with_box("", Bounds(DVec3::ZERO, DVec3::ONE)), 32);
    studio
        .apply(octopaint::editor::Command::RenameModel { model: None, name: AWKWARD_NAME.to_owned() })
        .unwrap();
    let one_line = "a \"b\" <c> &amp; #d v 9 9 9 é";
    for (name, expected) in
        [("a.glb", AWKWARD_NAME), ("-s 1 #.obj", one_line), ("a.3mf", &format!("{one_line}\\"))]
    {
        export(&mut studio, name, "");
        let mut other = studio.reopened(name, 32);
        assert_eq!((&*other.mesh().parts()[0].name, other.mesh().triangles().len()), (expected, 12));
        assert_eq!(other.color(0.5, 0.5, 1.0), WHITE);
    }
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let mut studio = Studio::with(&ball(), 32);
    for (options, cause) in [
        (r#"path: "$/a.fbx""#, "must end in .glb"),
        (r#"path: "$/a.glb", texture_size: 9000"#, "from 16 to 8192"),
        (r#"path: "$/a.glb", keep_uvs: true"#, "came with no UVs"),
        (r#"path: "$/a.ply", keep_uvs: true"#, "keep_uvs and onto are for"),
        (r#"path: "$/a.glb", vertex_colors: true"#, "vertex_colors is for"),
        (r#"path: "$/a.glb", textures_only: true"#, "must end in .png"),
        (r#"path: "$/a.obj", transparent: true"#, "for pictures"),
        (r#"path: "$/a.png", size: (70000, 1)"#, "size must be"),
        (r#"path: "$/a.png", turntable: 0"#, "turntable must be"),
        (r#"path: "$/a.glb", onto: "$/none.obj""#, "no such file"),
        (r#"path: "$/none/a.glb""#, "cannot be written"),
    ] {
        let message = studio.refusal(&format!("Export({options})"));
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(fs::read_dir(studio.path("")).unwrap().count(), 1);
}
