//! Paint that goes back into a model's own UVs, or onto another mesh.

use std::fs;

use glam::{DVec3, Vec3, dvec3};
use image::{Rgba, RgbaImage};
use octopaint::{formats, mesh::Soup};

use crate::{exports::export, imports::SQUARE, support::*};

/// The unit square, with a page of noise that resampling would change.
pub fn scan(obj: &str) -> (Studio, RgbaImage) {
    let (mut studio, mut random) = (Studio::empty_with_gpu(), fastrand::Rng::with_seed(2));
    let page = RgbaImage::from_fn(200, 120, |_, _| {
        Rgba([random.u8(..100), random.u8(100..), random.u8(..), random.u8(1..)])
    });
    page.save(studio.path("skin.png")).unwrap();
    fs::write(studio.path("scan.mtl"), "newmtl skin\nmap_Kd skin.png\n").unwrap();
    fs::write(studio.path("scan.obj"), format!("mtllib scan.mtl\n{obj}")).unwrap();
    studio.run(r##"Open(path: "$/scan.obj", resolution: 256), Brush(color: "#ff0000", radius: 0.1, hardness: 1, reach: Through)"##);
    (studio, page)
}

fn page(studio: &Studio, name: &str) -> RgbaImage {
    image::open(studio.path(name)).unwrap().into_rgba8()
}

#[test]
fn a_page_comes_back_at_its_size_and_changed_only_under_the_paint() {
    let (mut studio, original) = scan(SQUARE);
    export(&mut studio, "same.png", "textures_only: true");
    assert!(page(&studio, "same.png") == original);

    // On both layers, over refinement, and by way of a project.
    studio.run(
        r#"Stroke(points: [(0.25, 0.75, 0)]), SelectLayer(layer: 0), Stroke(points: [(0.75, 0.25, 0)]), Refine(at: (0.7, 0.7, 0), radius: 0.1, resolution: 1024),
        Save(path: "$/a.ron"), Open(path: "$/a.ron")"#,
    );
    fs::remove_file(studio.path("skin.png")).unwrap();
    assert_eq!(export(&mut studio, "a.png", "textures_only: true").warnings(), [""; 0]);
    let retouched = page(&studio, "a.png");
    assert_eq!(retouched.dimensions(), original.dimensions());
    for ((x, y, new), old) in retouched.enumerate_pixels().zip(original.pixels()) {
        let place = dvec3((f64::from(x) + 0.5) / 200.0, 1.0 - (f64::from(y) + 0.5) / 120.0, 0.0);
        match place.distance(dvec3(0.25, 0.75, 0.0)).min(place.distance(dvec3(0.75, 0.25, 0.0))) {
            ..0.09 => assert_eq!(new.0, [255, 0, 0, old[3]]),
            0.11.. => assert_eq!(new, old, "at {x}, {y}"),
            _ => {}
        }
    }

    for name in ["b.glb", "b.obj"] {
        export(&mut studio, name, "keep_uvs: true");
        let file = formats::read_model(&studio.path(name), false, &Default::default()).unwrap();
        assert!(file.pixels == [retouched.clone()]);
        let own = &studio.editor.document().unwrap().active_model().source.mapping.as_ref().unwrap().look;
        assert_eq!(file.look.uvs, own.uvs);
    }
}

#[test]
fn paint_on_uvs_that_overlap_is_kept_and_warned_of() {
    let (mut studio, _) = scan(&format!("{SQUARE}v 2 0 0\nv 2 1 0\nf 5/1 6/4 3/3 2/2\n"));
    studio.run("Brush(radius: 0.35), Stroke(points: [(1.5, 0.5, 0)])");
    assert!(export(&mut studio, "a.png", "textures_only: true").warnings()[0].contains("overlap"));
    assert_eq!(page(&studio, "a.png")[(100, 60)].0[..3], RED);
}

#[test]
fn faces_with_no_place_on_a_page_get_an_atlas_and_bare_uvs_get_a_page() {
    let (mut studio, _) = scan(&format!("{SQUARE}v 2 0 0\nv 2 1 0\nf 5 6 3 2\n"));
    studio.run("Stroke(points: [(0.5, 0.5, 0), (1.5, 0.5, 0)])");
    assert!(export(&mut studio, "a.png", "textures_only: true").warnings()[0].contains("lacking"));
    assert_eq!(export(&mut studio, "a.glb", "keep_uvs: true").warnings(), [""; 0]);
    assert_eq!(studio.reopened("a.glb", 128).colors([0.5, 1.5].map(|x| dvec3(x, 0.5, 0.0))), [RED; 2]);

    fs::write(studio.path("bare.obj"), SQUARE).unwrap();
    studio.run(r##"Open(path: "$/bare.obj", resolution: 64), Fill(color: "#ffffff"), Stroke(points: [(0.25, 0.75, 0)])"##);
    export(&mut studio, "bare.png", "textures_only: true, texture_size: 100");
    assert_eq!([(25, 25), (25, 75)].map(|at| page(&studio, "bare.png")[at].0), [[255, 0, 0, 255], [255; 4]]);
}

/// The painted ball, with a ball of few faces beside it as `low.obj`.
pub fn sculpt() -> Studio {
    let mut studio = Studio::with_gpu(&ball(), 256);
    studio.run(PATTERN);
    formats::write_obj(&studio.path("low.obj"), &Soup::default().with_ball("low", DVec3::ZERO, 1.03, 6))
        .unwrap();
    studio
}

#[test]
fn a_light_mesh_gets_the_sculpts_color() {
    let mut studio = sculpt();
    export(&mut studio, "a.glb", r#"onto: "$/low.obj", texture_size: 512"#);
    let mut other = studio.reopened("a.glb", 256);
    assert!(other.mesh().triangles().len() < 200);
    let (ours, theirs) = (studio.colors(sphere_points(2000)), other.colors(sphere_points(2000)));
    let wrong = ours.iter().zip(&theirs).filter(|(a, b)| difference(**a, **b) > 24).count();
    assert!(wrong < 40, "{wrong}");
}

/// On a flat square, tangent space is the world's own.
#[test]
fn a_normal_map_has_red_to_the_right_and_green_up_and_follows_the_files_normals() {
    let mut studio = Studio::with(&Soup::default().with_ball("", dvec3(0.5, 0.5, -1.0), 1.1, 128), 32);
    let leaning = SQUARE.replace("f 1/1 2/2 3/3 4/4", "vn 0.6 0 0.8\nf 1/1/1 2/2/1 3/3/1 4/4/1");
    let normal = |studio: &Studio, at| {
        glam::U8Vec4::from(page(studio, "a_normal.png")[at].0).truncate().as_vec3() / 127.5 - 1.0
    };
    fs::write(studio.path("low.obj"), SQUARE).unwrap();
    export(&mut studio, "a.png", r#"onto: "$/low.obj", textures_only: true, texture_size: 100"#);
    for (x, y) in [(50, 50), (90, 50), (50, 5), (20, 80)] {
        let across = glam::vec2(x as f32 + 0.5 - 50.0, 50.0 - y as f32 - 0.5) / 110.0;
        let expected = across.extend((1.0 - across.length_squared()).sqrt());
        assert!(
            normal(&studio, (x, y)).abs_diff_eq(expected, 0.02),
            "{} is not {expected}",
            normal(&studio, (x, y))
        );
    }
    // The pixel whose ray meets the ball's top, where the true normal is straight up.
    fs::write(studio.path("low.obj"), leaning).unwrap();
    export(&mut studio, "a.png", r#"onto: "$/low.obj", textures_only: true, texture_size: 100"#);
    assert!(
        normal(&studio, (42, 50)).abs_diff_eq(Vec3::new(-0.6, 0.0, 0.8), 0.03),
        "{}",
        normal(&studio, (42, 50))
    );
}

#[test]
fn tiles_of_the_other_mesh_keep_apart_and_one_that_does_not_suit_is_said_not_to() {
    let second = |u: u32| {
        format!(
            "{SQUARE}v 2 0 0\nv 2 1 0\nvt {u} 0\nvt {0} 0\nvt {0} 1\nvt {u} 1\nf 2/5 5/6 6/7 3/8\n",
            u + 1
        )
    };
    let (mut studio, _) = scan(&second(0));
    studio.run(r##"Fill(color: "#ffffff"), Stroke(points: [(1.5, 0.5, 0)])"##);
    let mut bake = |low: &str, name: &str, options: &str| {
        fs::write(studio.path("low.obj"), low).unwrap();
        let outcome = studio.try_run(&format!(
            r#"Export(path: "$/{name}", onto: "$/low.obj", texture_size: 256, {options})"#
        ));
        outcome.map_or_else(|error| error.to_string(), |outcome| outcome.warnings().join(" "))
    };
    assert!(bake(&second(0), "a.glb", "").contains("overlap"));
    assert!(bake(&SQUARE.replace("v 1 1 0\nv 0 1 0", "v 1 0 1\nv 0 0 1"), "a.glb", "").contains("same axes"));
    assert!(bake("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "a.png", "textures_only: true").contains("lacks UVs"));
    assert_eq!(bake(&second(1), "a.glb", ""), "");
    assert_eq!(studio.reopened("a.glb", 64).colors([0.5, 1.5].map(|x| dvec3(x, 0.5, 0.0))), [WHITE, RED]);

    // With no texture that needs them, UVs that overlap are given up.
    fs::write(studio.path("bare.obj"), second(0)).unwrap();
    studio.run(r##"Open(path: "$/bare.obj", resolution: 64), Fill(color: "#ffffff"), Brush(radius: 0.35), Stroke(points: [(1.5, 0.5, 0)])"##);
    assert!(export(&mut studio, "b.glb", "keep_uvs: true").warnings()[0].contains("new atlas"));
    assert_eq!(studio.reopened("b.glb", 64).colors([0.5, 1.5].map(|x| dvec3(x, 0.5, 0.0))), [WHITE, RED]);
}
