//! Our files in programs that are not ours, and theirs in ours. `.ci/readers` installs those programs.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process,
};

use glam::{DVec3, dvec3};
use image::{Rgb, RgbImage, RgbaImage};
use octopaint::{
    editor::{Command, Outcome},
    formats,
    mesh::{Bounds, Soup},
};

use crate::{
    exports::{AWKWARD_NAME, MODEL_EXPORTS, export, model_xml},
    imports::SQUARE,
    real_models, retouching,
    support::*,
};

const PIXELS: u32 = 768;

/// What it prints, if it succeeds.
fn run(command: &mut process::Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run .ci/readers"));
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}: {text}{}", String::from_utf8_lossy(&output.stderr));
    text
}

/// Looks down z at all of the model, in both programs. Returns Blender's picture and its count of triangles.
fn blender(studio: &mut Studio, model: &Path, shown: &str) -> (RgbaImage, u64) {
    let bounds = studio.editor.document().unwrap().bounds();
    let (center, height) = (bounds.center(), 1.1 * bounds.longest_side());
    let (eye, out) = (center + DVec3::Z * height, studio.path("blender.png"));
    let (size, ortho_height) = (Some([PIXELS; 2].into()), Some(height));
    studio
        .apply(Command::Camera {
            eye: Some(eye),
            target: Some(center),
            up: None,
            fov: None,
            ortho_height,
            size,
        })
        .unwrap();
    let text = run(process::Command::new("blender")
        .args(["-b", "--factory-startup", "--python-exit-code", "1", "-P"])
        .arg(repository().join("tests/readers/blender.py"))
        .args(["--", "render"])
        .args([model, &out])
        .arg(shown)
        .args([eye.x, eye.y, eye.z, height, PIXELS.into()].map(|number| number.to_string())));
    let result: serde_json::Value =
        serde_json::from_str(text.lines().rfind(|line| line.starts_with('{')).unwrap()).unwrap();
    (image::open(out).unwrap().into_rgba8(), result["triangles"].as_u64().unwrap())
}

/// Away from the silhouette, which the two smooth differently.
fn mismatch_with_blender(studio: &mut Studio, model: &Path) -> (f64, f64, u64) {
    let (theirs, triangles) = blender(studio, model, "color");
    let ours = studio.picture();
    let shown = |x, y| if (1..255).contains(&theirs[(x, y)][3]) { None } else { Some(theirs[(x, y)]) };
    let [theirs, ours] = [true, false].map(|is_theirs| {
        RgbImage::from_fn(PIXELS, PIXELS, |x, y| match shown(x, y).map(|pixel| pixel.0) {
            Some([r, g, b, 255]) if is_theirs => Rgb([r, g, b]),
            Some(_) if !is_theirs => ours[(x, y)],
            _ => Rgb(BACKGROUND),
        })
    });
    let (mean, wrong) = mismatch(&ours, &theirs);
    (mean, wrong, triangles)
}

fn validate(path: PathBuf) {
    let mut node = process::Command::new("node");
    node.env("NODE_PATH", repository().join("target/readers/node_modules"))
        .arg(repository().join("tests/readers/validate.cjs"));
    assert_eq!(run(node.arg(&path)).trim(), "[]", "{path:?}");
}

fn assimp_triangles(path: PathBuf) -> u64 {
    let text = run(process::Command::new("assimp").arg("info").arg(path).arg("--raw"));
    text.lines().find_map(|line| line.strip_prefix("Faces:")).unwrap().trim().parse().unwrap()
}

#[test]
#[ignore = "needs .ci/readers"]
fn blender_and_assimp_open_every_export_and_blender_shows_our_colors() {
    let mut studio =
        Studio::with_gpu(&ball().with_box("", Bounds(DVec3::splat(0.4), dvec3(1.2, 0.9, 1.0))), 512);
    studio.run(&format!(r##"{PATTERN}, Section(plane: 0, point: (-0.5, 0, 0.5), normal: (-1, 0, 1)), FillInterior(color: "#8040c0")"##));
    studio.apply(Command::RenameModel { model: None, name: AWKWARD_NAME.to_owned() }).unwrap();
    for (name, options) in MODEL_EXPORTS {
        let Outcome::Exported { triangles, .. } = export(&mut studio, name, &format!("cut: true, {options}"))
        else {
            panic!()
        };
        assert_eq!(assimp_triangles(studio.path(name)), triangles as u64, "{name}");
        if !name.ends_with("3mf") {
            let path = studio.path(name);
            let (mean, wrong, found) = mismatch_with_blender(&mut studio, &path);
            assert!(
                mean < 1.2 && wrong < 0.01 && found == triangles as u64,
                "{name}: {mean}, {wrong}, {found}"
            );
        }
    }
    validate(studio.path("a.glb"));

    let (mut studio, _) = retouching::scan(&format!("{SQUARE}v 2 0 0\nv 2 1 0\nf 5 6 3 2\n"));
    studio.run(r#"Place(offset: (1e6, 0, 0)), Export(path: "$/kept.glb", keep_uvs: true), Export(path: "$/kept.obj", keep_uvs: true)"#);
    validate(studio.path("kept.glb"));
    assert_eq!(["kept.glb", "kept.obj"].map(|name| assimp_triangles(studio.path(name))), [4; 2]);
}

#[test]
#[ignore = "needs .ci/readers"]
fn in_blender_a_light_mesh_with_our_normal_map_is_round() {
    let mut studio = retouching::sculpt();
    export(&mut studio, "a.glb", r#"onto: "$/low.obj", texture_size: 512"#);
    validate(studio.path("a.glb"));
    // Without the map the sides of a box would be flat.
    formats::write_obj(
        &studio.path("low.obj"),
        &Soup::default().with_box("", Bounds(DVec3::splat(-0.65), DVec3::splat(0.65))),
    )
    .unwrap();
    for name in ["box.glb", "box.obj"] {
        export(&mut studio, name, r#"onto: "$/low.obj", texture_size: 512"#);
        let path = studio.path(name);
        let (normals, _) = blender(&mut studio, &path, "normal");
        for (x, y) in (0..25).map(|i| (204 + 90 * (i % 5), 204 + 90 * (i / 5))) {
            let across = (glam::dvec2(x.into(), y.into()) + 0.5 - 384.0) * glam::dvec2(2.2, -2.2) / 768.0;
            let found = glam::U8Vec4::from(normals[(x, y)].0).truncate().as_dvec3() / 127.5 - 1.0;
            assert!(
                found.abs_diff_eq(across.extend((1.0 - across.length_squared()).sqrt()), 0.04),
                "{name}: {found} at {across}"
            );
        }
    }
}

#[test]
#[ignore = "needs .ci/readers"]
fn prusa_slicer_keeps_each_triangles_filament() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run(&format!(r##"{PATTERN}, Place(scale: 20), Filaments(colors: ["#f0e060", "#101030", "#c0392b", "#20a040", "#90c050"])"##));
    export(&mut studio, "a.3mf", "");
    let mut slicer = process::Command::new("prusa-slicer");
    run(slicer
        .arg("--datadir")
        .arg(studio.path("settings"))
        .arg("--export-3mf")
        .arg("-o")
        .args([studio.path("back.3mf"), studio.path("a.3mf")]));
    let [ours, theirs] = ["a.3mf", "back.3mf"].map(|name| {
        let text = model_xml(&studio, name);
        text.split("mmu_segmentation=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    });
    assert!(ours == theirs && ours.iter().map(|code| (code, ())).collect::<BTreeMap<_, _>>().len() == 5);
    assert!((volume(studio.reopened("back.3mf", 8).mesh()) / volume(studio.mesh()) - 1.0).abs() < 1e-4);
}

#[test]
#[ignore = "needs .ci/readers and OCTOPAINT_MODELS"]
fn real_models_have_the_colors_that_blender_shows() {
    let colored = real_models::models().into_iter().filter(|(_, row)| row[5] != "no").map(|(path, _)| path);
    for path in colored {
        let mut studio = Studio::empty_with_gpu();
        studio.apply(Command::Open { path: path.clone(), resolution: Some(1024), branching: None }).unwrap();
        let (mean, wrong, _) = mismatch_with_blender(&mut studio, &path);
        assert!(mean < 2.5 && wrong < 0.03, "{path:?}: {mean}, {wrong}");
    }
}

const ASSIMP: &str = "/usr/share/assimp/models";

#[test]
#[ignore = "needs .ci/readers"]
fn the_ordinary_models_of_assimp_open() {
    // Beginnings of the names of those that are broken on purpose, or have no face with any area.
    const REFUSED: [&str; 18] = [
        "number_formats",
        "point",
        "testline",
        "testpoints",
        "issue623",
        "pond",
        "BoxWithInfinites",
        "IndexOutOfRange",
        "MissingBin",
        "RecursiveNodes",
        "SchemaFailures",
        "TestNoRootNode",
        "draco",
        "badArray",
        "badExtension",
        "badObject",
        "badUint",
        "Mesh_PrimitiveMode_",
    ];
    let (mut pending, mut opened) =
        (["OBJ", "STL", "PLY", "glTF2", "3MF"].map(|name| Path::new(ASSIMP).join(name)).to_vec(), 0);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path
            .extension()
            .is_some_and(|own| formats::MODELS.iter().any(|known| own.eq_ignore_ascii_case(known)))
        {
            match Studio::empty().apply(Command::Open {
                path: path.clone(),
                resolution: Some(64),
                branching: None,
            }) {
                Ok(_) => opened += 1,
                Err(error) => assert!(
                    path.iter()
                        .any(|step| REFUSED.iter().any(|start| step.to_str().unwrap().starts_with(start))),
                    "{error}"
                ),
            }
        }
    }
    assert_eq!(opened, 57);
}
