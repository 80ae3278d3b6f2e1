//! The cut model: closed, with the volume that geometry gives, and with the interior's paint on its caps.

use std::f64::consts::PI;

use glam::{DVec3, dvec3};
use octopaint::mesh::{Bounds, Soup};

use crate::{exports::export, support::*};

fn cube(soup: Soup, name: &str, center: DVec3, half: f64) -> Soup {
    soup.with_box(name, Bounds(center - half, center + half))
}

/// Whether it is closed, and its volume.
fn cut(soup: &Soup, planes: &str) -> (bool, f64) {
    let mut studio = Studio::with(soup, 32);
    studio.run(planes);
    export(&mut studio, "a.glb", "cut: true");
    let other = studio.reopened("a.glb", 8);
    (other.mesh().topology().is_closed(), volume(other.mesh()))
}

fn planes(normals: &[&str], point: &str) -> String {
    let each = normals
        .iter()
        .enumerate()
        .map(|(plane, normal)| format!("Section(plane: {plane}, point: ({point}), normal: ({normal}))"));
    each.collect::<Vec<_>>().join(",")
}

#[test]
fn boxes_are_cut_through_faces_edges_and_corners() {
    let (soup, axes) = (cube(Soup::default(), "", DVec3::ZERO, 1.0), ["1, 0, 0", "0, 1, 0", "0, 0, 1"]);
    for (commands, expected) in [
        (planes(&axes[..1], "0.5, 0, 0"), 6.0),
        (planes(&["1, 1, 0"], "0, 0, 0"), 4.0),
        (planes(&["1, 1, 1"], "1, 1, -1"), 8.0 - 8.0 / 6.0),
        (planes(&axes[..1], "1, 0, 0"), 8.0),
        (planes(&axes[..1], "5, 0, 0"), 8.0),
        (planes(&axes, "0, 0, 0"), 1.0),
        (planes(&[axes[0]; 2], "0, 0, 0"), 4.0),
        (planes(&axes, "0, 0, 0") + ", Keep(AllButCorner)", 7.0),
        (planes(&axes[..2], "0, 0.5, 0") + ", Keep(AllButCorner)", 7.0),
        (planes(&axes, "0, 0, -1") + ", Keep(AllButCorner)", 6.0),
        (planes(&[axes[0]; 2], "0, 0, 0") + ", Keep(AllButCorner)", 4.0),
    ] {
        let (closed, volume) = cut(&soup, &commands);
        assert!(closed && (volume - expected).abs() < 1e-3, "{commands}: {closed}, {volume}");
    }
}

#[test]
fn a_hollow_ball_that_is_inside_out_is_cut_by_any_planes() {
    let mut soup = ball().with_ball("", DVec3::ZERO, 0.5, 32);
    let outer = soup.parts[0].triangles as usize;
    soup.triangles[..outer].iter_mut().for_each(|triangle| triangle.swap(1, 2));
    soup.parts[0].triangles += soup.parts.remove(1).triangles;
    let whole = -volume(&soup.clone().into_mesh().unwrap());
    assert!((whole / (4.0 / 3.0 * PI * 0.875) - 1.0).abs() < 0.01);

    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..6 {
        let mut vector = |size: f64| [0; 3].map(|_| (size * (random.f64() - 0.5)).to_string()).join(",");
        let (point, normals) = (vector(0.8), [0; 3].map(|_| vector(1.0)));
        let reversed = normals.each_ref().map(|normal| {
            normal
                .split(',')
                .map(|axis| (-axis.parse::<f64>().unwrap()).to_string())
                .collect::<Vec<_>>()
                .join(",")
        });
        let corner = cut(&soup, &planes(&reversed.each_ref().map(|normal| &**normal), &point));
        let rest = cut(
            &soup,
            &(planes(&normals.each_ref().map(|normal| &**normal), &point) + ", Keep(AllButCorner)"),
        );
        assert!(
            corner.0 && rest.0 && corner.1 > 0.0 && (corner.1 + rest.1 - whole).abs() < 1e-3,
            "{corner:?}, {rest:?}"
        );
    }
    assert!((cut(&soup, &planes(&["0, 1, 0"], "0, 0, 0")).1 - whole / 2.0).abs() < 1e-3);
}

#[test]
fn hidden_parts_are_left_out_and_uncut_ones_stay_whole() {
    let soup = (0..3)
        .fold(Soup::default(), |soup, i| cube(soup, &format!("box {i}"), DVec3::Y * f64::from(3 * i), 1.0));
    let commands =
        planes(&["1, 0, 0"], "0, 0, 0") + ", Part(part: 0, hidden: true), Part(part: 1, uncut: true)";
    let (closed, volume) = cut(&soup, &commands);
    assert!(closed && (volume - 12.0).abs() < 1e-3, "{volume}");

    let mut studio = Studio::with(&soup, 32);
    studio.run(&planes(&["1, 0, 0"], "-2, 0, 0"));
    assert!(studio.refusal(r#"Export(path: "$/a.ply", cut: true)"#).contains("nothing to export"));
    export(&mut studio, "a.ply", "");
    assert_eq!(studio.reopened("a.ply", 8).mesh().triangles().len(), 36);
}

#[test]
fn caps_look_as_they_do_in_the_viewport_also_where_parts_overlap() {
    let mut studio = Studio::with_gpu(&cube(ball(), "core", dvec3(0.1, 0.0, 0.0), 0.3), 512);
    studio.run(&format!(
        r##"Interior(resolution: 128), {}, Brush(color: "#00ff00", radius: 0.15), Drag(pixels: [(130, 160), (200, 140)]), Camera(eye: (1, 2, 5), ortho_height: 2.4)"##,
        planes(&["0, 0, 1"], "0, 0, 0.1")
    ));
    for name in ["a.glb", "a.ply"] {
        export(&mut studio, name, "cut: true");
        let (mean, wrong) = mismatch(&studio.picture(), &studio.reopened(name, 512).picture());
        assert!(mean < 2.0 && wrong < 0.025, "{name}: {mean}, {wrong}");
    }
}
