//! Models' shapes, from files as people have them.

use std::fs;

use octopaint::{editor::Command, formats, mesh::Soup};

use crate::support::*;

const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";

const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
    element face 4\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n";

/// Triangles, area, and whether it is closed.
fn measures(studio: &Studio) -> (usize, f64, bool) {
    let mesh = studio.skin().tree().mesh();
    (mesh.triangles().len(), mesh.area(), mesh.topology().is_closed())
}

fn open_text(contents: impl AsRef<[u8]>) -> Studio {
    let mut studio = Studio::empty();
    fs::write(studio.path("a.obj"), contents).unwrap();
    studio.run(r#"Open(path: "$/a.obj")"#);
    studio
}

#[test]
fn every_quirk_gives_its_row() {
    let folder = repository().join("tests/quirks");
    let table = fs::read_to_string(folder.join("EXPECTED.tsv")).unwrap();
    assert_eq!(table.lines().skip(1).count(), 38);
    for row in table.lines().skip(1) {
        let [file, outcome, triangles, area, closed, color, cause, _] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let mut studio = Studio::empty();
        let opened = studio.apply(Command::open(folder.join(file)));
        if outcome == "error" {
            let message = opened.unwrap_err().to_string();
            assert!(message.split_once(file).unwrap().1.contains(cause), "{message}");
        } else {
            opened.unwrap();
            let found = measures(&studio);
            assert_eq!((found.0, found.2), (triangles.parse().unwrap(), closed == "yes"), "{file}");
            assert!((found.1 / area.parse::<f64>().unwrap() - 1.0).abs() < 1e-3, "{file}: {found:?}");
            if color != "-" {
                let color: Vec<u8> = color.split(',').map(|channel| channel.parse().unwrap()).collect();
                let colors = studio.colors(sphere_points(50).map(|point| point + 0.5));
                assert!(
                    colors.iter().all(|&found| difference(found, color[..].try_into().unwrap()) <= 1),
                    "{file}: {colors:?}"
                );
            }
        }
    }
}

#[test]
fn the_way_an_editor_saved_it_makes_no_difference() {
    let clean = measures(&open_text(TETRAHEDRON));
    let utf16: Vec<u8> = format!("\u{feff}{TETRAHEDRON}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for variant in [
        TETRAHEDRON.replace('\n', "\r").into_bytes(),
        TETRAHEDRON.replace('\n', "  \r\n\r\n").into_bytes(),
        TETRAHEDRON.trim_end().into(),
        TETRAHEDRON.replace(" 2", " 2/9/9").replace(" 3", " 3//7").into_bytes(),
        format!("# C:\\models\\\nvt 0.5\nvn nan nan nan\nusemtl\n{TETRAHEDRON}v nan 0 0\nv 1e9 0 0\nf 1 2\n")
            .into_bytes(),
        utf16,
    ] {
        assert_eq!(measures(&open_text(&variant)), clean, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn text_in_any_format_reads_the_same_however_it_was_saved() {
    let folder = repository().join("tests/quirks");
    for name in ["stl_ascii_several_solids.stl", "ply_ascii_colours.ply", "gltf_mirrored_node.gltf"] {
        let (text, mut studio) = (fs::read_to_string(folder.join(name)).unwrap(), Studio::empty());
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
        let ends = ["\n", "\r\n", "\r", " \t\n\n"].map(|end| text.replace('\n', end).into_bytes());
        let variants = ends.into_iter().chain([utf16, format!("\u{feff}{}", text.trim_end()).into_bytes()]);
        let found: Vec<_> = variants
            .map(|variant| {
                fs::write(studio.path(name), variant).unwrap();
                let warnings =
                    studio.run(&format!(r#"Open(path: "$/{name}", resolution: 32)"#)).warnings().len();
                (measures(&studio), studio.color(0.5, 0.5, 0.0), warnings)
            })
            .collect();
        assert!(found.iter().all(|own| *own == found[0] && own.2 == 0), "{name}: {found:?}");
    }
}

#[test]
fn no_damage_to_a_file_makes_a_reader_panic() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(6));
    let models = fs::read_dir(repository().join("tests/quirks")).unwrap().map(|entry| entry.unwrap().path());
    let (mut opened, mut refused) = (0, 0);
    for path in models
        .filter(|path| path.extension().is_some_and(|own| formats::MODELS.iter().any(|known| own == *known)))
    {
        let (whole, copy) = (fs::read(&path).unwrap(), folder.path().join(path.file_name().unwrap()));
        for _ in (0..100).filter(|_| !whole.is_empty()) {
            let (mut bytes, at) = (whole.clone(), random.usize(..whole.len()));
            match random.u8(..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                2 => bytes[at] = random.u8(b'0'..=b'9'),
                _ => drop(bytes.splice(at..at, *b"99999999999")),
            }
            fs::write(&copy, bytes).unwrap();
            *(if formats::read_model(&copy, true, &Default::default()).is_ok() {
                &mut opened
            } else {
                &mut refused
            }) += 1;
        }
    }
    assert!(opened > 500 && refused > 500, "{opened}, {refused}");
}

#[test]
fn concave_faces_and_straight_corners_keep_the_area_and_close_up() {
    let prism = |outline: &[(f64, f64)]| {
        let n = outline.len();
        let vertices =
            [0, 1].map(|z| outline.iter().map(|(x, y)| format!("v {x} {y} {z}\n")).collect::<String>());
        let sides: String =
            (1..=n).map(|i| format!("f {i} {} {} {}\n", i % n + 1, i % n + 1 + n, i + n)).collect();
        let list = |indices: Vec<usize>| indices.iter().map(|i| format!(" {i}")).collect::<String>();
        format!(
            "{}{sides}f{}\nf{}\n",
            vertices.concat(),
            list((1..=n).rev().collect()),
            list((n + 1..=2 * n).collect())
        )
    };
    let dart = [(0.0, 0.0), (4.0, 3.0), (8.0, 0.0), (4.0, 7.5)];
    let ruled_square =
        [(0.0, 0.0), (1.0, 0.0), (2.0, 0.0), (3.0, 0.0), (3.0, 1.0), (3.0, 3.0), (1.0, 3.0), (0.0, 3.0)];
    for (outline, area) in [(&dart[..], 2.0 * 18.0 + 27.0), (&ruled_square[..], 2.0 * 9.0 + 12.0)] {
        for start in 0..outline.len() {
            let found = measures(&open_text(prism(&[&outline[start..], &outline[..start]].concat())));
            assert!(
                found.0 == 4 * outline.len() - 4 && (found.1 - area).abs() < 1e-3 && found.2,
                "{found:?}"
            );
        }
    }
}

#[test]
fn loose_triangles_with_rounding_errors_weld_into_one_closed_shell() {
    let (ball, mut loose) = (ball(), Soup::default());
    for (index, triangle) in ball.triangles.iter().enumerate() {
        let nudged = triangle.map(|vertex| ball.positions[vertex as usize] + (index % 5) as f64 * 1e-7);
        loose.add_part("", &nudged, [[0, 1, 2]]);
    }
    let mesh = loose.into_mesh().unwrap();
    assert!(mesh.topology().is_closed());
    assert_eq!(mesh.solid().shell_count(), 1);
}

#[test]
fn a_bad_file_is_named_with_its_cause_and_the_document_is_untouched() {
    let mut studio = Studio::with(&ball(), 64);
    studio.run("Drag(pixels: [(200, 200)])");
    fs::create_dir(studio.path("folder.obj")).unwrap();
    for (name, contents, cause) in [
        ("missing.obj", None, "no such file"),
        ("folder.obj", None, "cannot be read"),
        ("blank.obj", Some(" \n"), "empty"),
        ("blank.ron", Some(""), "empty"),
        ("binary.obj", Some("\x01\0\0\x02"), "not a text file"),
        ("page.obj", Some("<html>404</html>"), "no faces"),
        ("points.obj", Some("v 0 0 0\nv 1 0 0\n"), "no faces"),
        ("flat.obj", Some("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n"), "no faces"),
        ("commas.obj", Some("# a\nv 0,5 0 0\n"), "line 2: \"0,5\" is not a number"),
        ("short.obj", Some("v 0 0 0\r\nv 1 0\r\n"), "line 2: a vertex needs three"),
        ("zero.obj", Some("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 0 1 2\n"), "line 4: the face has vertex index 0"),
        (
            "before.obj",
            Some("v 0 0 0\nv 1 0 0\nv 0 1 0\nf -1 -2 -4\n"),
            "line 4: the face has vertex index -4",
        ),
        ("cut.obj", Some(&TETRAHEDRON[..TETRAHEDRON.len() - 3]), "line 8: the file ends"),
        ("huge.obj", Some("v 0 0 0\nv 1e100 0 0\nv 0 1e100 0\nf 1 2 3\n"), "too large"),
        ("model.fbx", Some("FBX"), "opens OBJ, STL, PLY, glTF, GLB and 3MF"),
        ("none.stl", Some("solid"), "no faces"),
        (
            "cut.stl",
            Some("solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"),
            "line 5: the file is truncated",
        ),
        ("comma.stl", Some("solid\nouter loop\nvertex 0,5 0 0\n"), "line 3: \"0,5\" is not a number"),
        ("page.ply", Some("<html>404</html>"), "PLY header"),
        (
            "vast.ply",
            Some(&PLY.replace("vertex 4", "vertex 99999999999999")),
            "vertex 10 of 99999999999999: the file is truncated",
        ),
        ("index.ply", Some(&PLY.replace("3 2 0 3", "3 2 0 4")), "face 4: it has vertex index 4"),
        ("nan.ply", Some(&PLY.replace("\n1 0 0", "\nnan 0 0")), "vertex 2: a coordinate is NaN"),
        ("type.ply", Some(&PLY.replace("float y", "real y")), "line 5: \"real\" is not a type"),
        ("old.gltf", Some(r#"{"asset": {"version": "1.0"}, "meshes": {}}"#), "not glTF 2"),
        (
            "draco.gltf",
            Some(r#"{"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_draco_mesh_compression"]}"#),
            "without Draco",
        ),
        ("syntax.gltf", Some("{\n\"asset\": ,"), "line 2"),
        (
            "loop.gltf",
            Some(
                r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"children": [0]}]}"#,
            ),
            "node 0: it has two parents",
        ),
        ("cut.glb", Some("glTF\x02\0\0\0\0\0\0\0\x7f\0\0\0JSON{}"), "JSON chunk: the file is truncated"),
        ("text.3mf", Some("<model/>"), "not a zip archive"),
        ("script.ron", Some("[Undo]"), "octopaint run"),
    ] {
        contents.into_iter().for_each(|contents| fs::write(studio.path(name), contents).unwrap());
        let message = studio.refusal(&format!(r#"Open(path: "$/{name}")"#));
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
    assert!(studio.editor.has_unsaved_work());
}
