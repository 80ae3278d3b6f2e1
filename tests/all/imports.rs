//! The colours, transforms and names that models come with.

use std::{fs, io::Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use glam::{DVec3, dvec3};
use image::{Rgb, RgbImage};
use octopaint::{document::BASE_COLOR, editor::Command, mesh::Bounds};
use serde_json::{Value, json};

use crate::support::*;

const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// From (0, 0) to (1, 1), with UVs to match.
pub const SQUARE: &str =
    "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl skin\nf 1/1 2/2 3/3 4/4\n";

/// Red and green above, blue and white below.
fn quarters() -> RgbImage {
    RgbImage::from_fn(16, 16, |x, y| Rgb([[RED, GREEN], [BLUE, WHITE]][y as usize / 8][x as usize / 8]))
}

/// Of the unit square, in that order.
fn quarter_colors(studio: &mut Studio) -> Vec<[u8; 3]> {
    studio.colors([(0.25, 0.75), (0.75, 0.75), (0.25, 0.25), (0.75, 0.25)].map(|(x, y)| dvec3(x, y, 0.0)))
}

/// Returns the warnings.
fn open(studio: &mut Studio, name: &str, contents: impl AsRef<[u8]>) -> Vec<String> {
    fs::write(studio.path(name), contents).unwrap();
    studio.run(&format!(r#"Open(path: "$/{name}", resolution: 64)"#)).warnings().to_vec()
}

fn part_names(studio: &Studio) -> Vec<&str> {
    studio.editor.document().unwrap().parts().map(|(_, name)| name).collect()
}

/// With one mesh, which is the unit square with UVs.
fn gltf(nodes: Value, material: Value) -> String {
    let corners: [f32; 20] = [0., 0., 0., 0., 1., 1., 0., 0., 1., 1., 0., 1., 0., 0., 0., 1., 1., 0., 1., 0.];
    let accessor = |offset, kind| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 4, "type": kind});
    let root = json!({
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"name": "mesh", "primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
        "materials": [material],
        "textures": [{"source": 0}],
        "images": [{"uri": "my%20page.png"}],
        "accessors": [accessor(0, "VEC3"), accessor(12, "VEC2")],
        "bufferViews": [{"buffer": 0, "byteLength": 80, "byteStride": 20}],
        "buffers": [{"uri": format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytemuck::bytes_of(&corners)))}],
    });
    root.to_string()
}

/// Its files are given by their paths.
fn three_mf(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let start =
        br#"<Relationships><Relationship Target="/3D/main.model" Type="http://x/3dmodel"/></Relationships>"#;
    for (name, contents) in files.iter().chain(&[("_rels/.rels", &start[..])]) {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

const SQUARE_3MF: &str = r#"<vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="1" y="1" z="0"/><vertex x="0" y="1" z="0"/></vertices>"#;

#[test]
fn a_texture_arrives_the_right_way_up_from_every_format() {
    let mut studio = Studio::empty();
    quarters().save(studio.path("my page.png")).unwrap();
    fs::write(studio.path("a.mtl"), "newmtl skin\nKd 0.1 0.1 0.1\nmap_Kd my page.png\n").unwrap();
    let ply = |vertex: &str, face: &str, body: &str| {
        format!(
            "ply\nformat ascii 1.0\ncomment TextureFile my page.png\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n{vertex}\
            element face 1\nproperty list uchar int vertex_indices\n{face}end_header\n{body}"
        )
    };
    let model = format!(
        r#"<model><resources><m:texture2d id="1" path="/3D/Page.png"/><m:texture2dgroup id="2" texid="1"><m:tex2coord u="0" v="0"/>
        <m:tex2coord u="1" v="0"/><m:tex2coord u="1" v="1"/><m:tex2coord u="0" v="1"/></m:texture2dgroup><object id="3"><mesh>{SQUARE_3MF}<triangles>
        <triangle v1="0" v2="1" v3="2" pid="2" p1="0" p2="1" p3="2"/><triangle v1="0" v2="2" v3="3" pid="2" p1="0" p2="2" p3="3"/>
        </triangles></mesh></object></resources><build><item objectid="3"/></build></model>"#
    );
    let page = fs::read(studio.path("my page.png")).unwrap();
    for (name, contents) in [
        ("a.obj", format!("mtllib a.mtl\n{SQUARE}").into_bytes()),
        (
            "a.gltf",
            gltf(json!([{"mesh": 0}]), json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}))
                .into_bytes(),
        ),
        (
            "corners.ply",
            ply(
                "",
                "property list uchar float texcoord\n",
                "0 0 0 1 0 0 1 1 0 0 1 0 4 0 1 2 3 8 0 0 1 0 1 1 0 1",
            )
            .into_bytes(),
        ),
        (
            "vertices.ply",
            ply(
                "property float s\nproperty float t\n",
                "",
                "0 0 0 0 0 1 0 0 1 0 1 1 0 1 1 0 1 0 0 1 4 0 1 2 3",
            )
            .into_bytes(),
        ),
        ("a.3mf", three_mf(&[("3D/main.model", model.as_bytes()), ("3D/page.png", &page)])),
    ] {
        assert_eq!(open(&mut studio, name, contents), [""; 0]);
        assert_eq!(quarter_colors(&mut studio), [RED, GREEN, BLUE, WHITE], "{name}");
        assert_eq!((studio.skin().layers().len(), studio.skin().active().layer), (2, 1));
        assert!(!studio.editor.has_unsaved_work());
    }
}

#[test]
fn a_face_that_is_flipped_to_match_its_neighbours_keeps_its_uvs() {
    let mut studio = Studio::empty();
    quarters().save(studio.path("page.png")).unwrap();
    fs::write(studio.path("a.mtl"), "newmtl skin\nmap_Kd page.png\n").unwrap();
    let faces = "f 1/1 1/1 2/2\nf 1/1 2/2 3/3\nf 1/1 4/4 3/3";
    open(&mut studio, "a.obj", format!("mtllib a.mtl\n{}", SQUARE.replace("f 1/1 2/2 3/3 4/4", faces)));
    assert_eq!(
        studio.colors([dvec3(0.1, 0.7, 0.0), dvec3(0.7, 0.1, 0.0), dvec3(0.6, 0.9, 0.0)]),
        [RED, WHITE, GREEN]
    );
}

#[test]
fn side_files_are_found_as_other_machines_name_them_and_missing_ones_are_warnings() {
    let mut studio = Studio::empty();
    fs::create_dir(studio.path("Textures")).unwrap();
    quarters().save(studio.path("Textures/Page.TGA")).unwrap();
    fs::write(studio.path("broken.png"), "<html>").unwrap();
    for (map, color, warning) in [
        (r"C:\Users\scan\textures\page.tga", RED, None),
        ("page.tga", RED, None),
        ("-bm 1 -mm 0 1 \"./textures/page.tga\" # the skin", RED, None),
        ("gone.png", BLUE, Some("\"gone.png\" is missing")),
        ("broken.png", BASE_COLOR.0, Some("\"broken\" cannot be read")),
    ] {
        fs::write(studio.path("A b.MTL"), format!("newmtl skin\r\n\tKd 0 0 1\r\n\tmap_kd {map}\r\n"))
            .unwrap();
        let warnings = open(&mut studio, "a.obj", format!("mtllib a B.mtl\n{SQUARE}"));
        assert_eq!(warnings.len(), usize::from(warning.is_some()), "{map}: {warnings:?}");
        assert!(
            warnings.iter().all(|text| text.contains("a.obj") && text.contains(warning.unwrap())),
            "{warnings:?}"
        );
        assert_eq!(studio.color(0.25, 0.75, 0.0), color, "{map}");
    }
    assert!(
        open(&mut studio, "b.obj", format!("mtllib gone.mtl\n{SQUARE}"))[0]
            .contains("\"gone.mtl\" is missing")
    );
}

#[test]
fn colors_on_some_vertices_or_faces_leave_the_rest_bare() {
    let (mut studio, quirks) = (Studio::empty(), repository().join("tests/quirks"));
    let open_quirk = |studio: &mut Studio, name| {
        studio
            .apply(Command::Open { path: quirks.join(name), resolution: Some(64), branching: None })
            .unwrap()
    };
    open_quirk(&mut studio, "obj_vertex_colour_partial.obj");
    assert_eq!([studio.color(0.5, 0.5, 1.0), studio.color(2.5, 0.5, 1.0)], [BASE_COLOR.0, RED]);
    open_quirk(&mut studio, "obj_empty_usemtl.obj");
    assert_eq!(
        [studio.color(0.5, 0.5, 1.0), studio.color(0.5, 1.0, 0.5), studio.color(1.0, 0.5, 0.5)],
        [BLUE, BASE_COLOR.0, BASE_COLOR.0]
    );

    let ply = "ply\nformat ascii 1.0\nelement vertex 4\nproperty int x\nproperty int y\nproperty int z\nelement face 2\nproperty list uchar int vertex_indices\n\
        property float red\nproperty float green\nproperty float blue\nend_header\n0 0 0 1 0 0 1 1 0 0 1 0 3 0 1 2 1 0 0 3 0 2 3 0 0.5 0";
    open(&mut studio, "a.ply", ply);
    assert_eq!([studio.color(0.8, 0.2, 0.0), studio.color(0.2, 0.8, 0.0)], [RED, [0, 128, 0]]);

    // Half way from black to white is half the light.
    open(
        &mut studio,
        "zbrush.obj",
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n#MRGB ff000000ffffffff\n#MRGB ffffffffff000000\nf 1 2 3 4\n",
    );
    assert!(difference(studio.color(0.5, 0.3, 0.0), [188; 3]) <= 1);
}

#[test]
fn one_color_all_over_takes_no_bricks_and_a_fine_texture_raises_the_resolution() {
    let mut studio = Studio::empty();
    studio.apply(Command::open(repository().join("tests/quirks/ply_big_endian.ply"))).unwrap();
    assert_eq!((studio.stats().bricks, studio.skin().level().resolution()), (0, 2048));

    // A strip with 6000 stripes along it.
    RgbImage::from_fn(6000, 30, |x, _| Rgb([WHITE, BLACK][x as usize / 2 % 2]))
        .save(studio.path("page.png"))
        .unwrap();
    fs::write(studio.path("a.mtl"), "newmtl skin\nmap_Kd page.png\n").unwrap();
    fs::write(
        studio.path("a.obj"),
        format!("mtllib a.mtl\n{}", SQUARE.replace("v 1 1 0\nv 0 1 0", "v 1 0.005 0\nv 0 0.005 0")),
    )
    .unwrap();
    studio.run(r#"Open(path: "$/a.obj")"#);
    assert_eq!(studio.skin().level().resolution(), 8192);
    let stripes =
        studio.colors((1000..1100).map(|stripe| dvec3(f64::from(2 * stripe + 1) / 6000.0, 0.002, 0.0)));
    assert!(stripes.chunks(2).all(|pair| pair[0][0] > 230 && pair[1][0] < 110), "{stripes:?}");

    let opened = studio.run(r#"Limits(memory: 4000000), Open(path: "$/a.obj")"#);
    assert!(
        opened.warnings()[0].contains("need resolution 8192, but the memory budget has room only for 4096"),
        "{opened:?}"
    );
    assert!(studio.refusal(r#"Open(path: "$/a.obj", resolution: 8192)"#).contains("memory budget"));
}

#[test]
fn the_window_gets_coarse_colors_first_and_then_the_same_as_a_script() {
    let mut studio = Studio::empty();
    quarters().save(studio.path("page.png")).unwrap();
    fs::write(studio.path("a.mtl"), "newmtl skin\nmap_Kd page.png\n").unwrap();
    fs::write(studio.path("a.obj"), format!("mtllib a.mtl\n{SQUARE}")).unwrap();
    let open = Command::Open { path: studio.path("a.obj"), resolution: Some(1024), branching: None };
    let mut first = studio.editor.begin(&open).unwrap().unwrap().run_aside(&Default::default()).unwrap();
    let sequel = first.take_sequel().unwrap();
    studio.editor.finish(first);
    assert!(studio.skin().level().resolution() < 1024);
    assert_eq!(quarter_colors(&mut studio), [RED, GREEN, BLUE, WHITE]);
    studio.editor.finish(sequel.run_aside(&Default::default()).unwrap());
    let staged = studio.paint();
    assert!(!studio.editor.has_unsaved_work());
    studio.apply(open).unwrap();
    assert!(studio.paint() == staged);
}

#[test]
fn gltf_nodes_keep_their_places_their_names_and_far_off_precision() {
    let mut studio = Studio::empty();
    let nodes = json!([
        {"translation": [5_000_000.125, 0, 0], "children": [1, 2]},
        {"name": "left", "mesh": 0, "scale": [-0.01, 0.01, 0.01]},
        {"mesh": 0, "matrix": [0.01, 0, 0, 0, 0, 0.02, 0, 0, 0, 0, 1, 0, 0.003, 0, 0, 1]},
    ]);
    open(
        &mut studio,
        "a.gltf",
        gltf(nodes, json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0.216, 0, 1]}})),
    );
    let Bounds(min, max) = studio.mesh().fit().bounds;
    assert!(
        min.abs_diff_eq(dvec3(5_000_000.115, 0.0, 0.0), 1e-8)
            && max.abs_diff_eq(dvec3(5_000_000.138, 0.02, 0.0), 1e-8),
        "{min} {max}"
    );
    assert_eq!(part_names(&studio), ["left", "mesh"]);
    assert!((0..4).all(|triangle| studio.mesh().normal(triangle).z > 0.99));
    assert_eq!(studio.color(5_000_000.12, 0.005, 0.0), [255, 128, 0]);

    studio.apply(Command::open(repository().join("tests/quirks/gltf_mirrored_node.gltf"))).unwrap();
    assert!((volume(studio.mesh()) - 3.0).abs() < 1e-5);
}

#[test]
fn a_gltf_texture_is_moved_and_tinted_as_its_material_says() {
    let mut studio = Studio::empty();
    quarters().save(studio.path("my page.png")).unwrap();
    let map = json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}});
    open(
        &mut studio,
        "a.gltf",
        gltf(
            json!([{"mesh": 0}]),
            json!({"pbrMetallicRoughness": {"baseColorTexture": map, "baseColorFactor": [0.216, 1, 1, 1]}}),
        ),
    );
    assert_eq!(quarter_colors(&mut studio), [GREEN, [128, 0, 0], [128, 255, 255], BLUE]);

    // A quarter turn takes (u, v) to (v, -u).
    let map = json!({"index": 0, "extensions": {"KHR_texture_transform": {"rotation": std::f64::consts::FRAC_PI_2}}});
    open(
        &mut studio,
        "a.gltf",
        gltf(json!([{"mesh": 0}]), json!({"pbrMetallicRoughness": {"baseColorTexture": map}})),
    );
    assert_eq!(quarter_colors(&mut studio), [BLUE, RED, WHITE, GREEN]);
}

#[test]
fn a_3mf_places_components_from_other_parts_of_its_archive() {
    let square = format!(
        r##"<model><resources><basematerials id="1"><base displaycolor="#FF0000"/><base displaycolor="#00FF00FF"/></basematerials>
        <object id="1" pid="1" pindex="0"><mesh>{SQUARE_3MF}<triangles><triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="3" p1="1"/>
        </triangles></mesh></object></resources></model>"##
    );
    let main = r#"<model unit="inch"><resources><object id="2" name="lid &amp; box"><components><component p:path="/3D/Objects/a.model" objectid="1"
        transform="-1 0 0 0 1 0 0 0 1 0 0 0"/></components></object></resources><build><item objectid="2"/>
        <item objectid="2" transform="2 0 0 0 2 0 0 0 2 0 0 3"/></build></model>"#;
    let (mut studio, pack) = (Studio::empty(), |main: &str| {
        three_mf(&[("3D/main.model", main.as_bytes()), ("3D/Objects/a.model", square.as_bytes())])
    });
    open(&mut studio, "a.3mf", pack(main));
    assert_eq!(studio.mesh().fit().bounds, Bounds(DVec3::X * -2.0, dvec3(0.0, 2.0, 3.0)));
    assert_eq!(part_names(&studio), ["lid & box"; 2]);
    assert_eq!([studio.color(-0.8, 0.2, 0.0), studio.color(-0.4, 1.6, 3.0)], [RED, GREEN]);
    assert!((0..4).all(|triangle| studio.mesh().normal(triangle).z > 0.99));

    for (main, cause) in [
        (
            main.replace(r#"p:path="/3D/Objects/a.model" objectid="1""#, r#"objectid="2""#),
            "object 2: it contains itself",
        ),
        (main[..200].to_owned(), "main.model: at byte"),
    ] {
        fs::write(studio.path("bad.3mf"), pack(&main)).unwrap();
        let message = studio.refusal(r#"Open(path: "$/bad.3mf")"#);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_large_obj_is_one_closed_part_whether_its_faces_or_its_vertices_come_first() {
    let (mut studio, soup) =
        (Studio::empty(), octopaint::mesh::Soup::default().with_ball("", glam::DVec3::ZERO, 1.0, 150));
    let vertices: String =
        soup.positions.iter().map(|point| format!("v {} {} {}\n", point.x, point.y, point.z)).collect();
    let faces: String =
        soup.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1)).collect();
    for text in [format!("{vertices}{faces}"), format!("{faces}{vertices}")] {
        std::fs::write(studio.path("ball.obj"), text).unwrap();
        studio.run(r#"Open(path: "$/ball.obj")"#);
        let mesh = studio.skin().tree().mesh();
        assert_eq!((mesh.triangles().len(), mesh.parts().len()), (4 * 150 * 149, 1));
        assert!(mesh.topology().is_closed());
    }
}
