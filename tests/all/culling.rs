//! Skipping what cannot be seen.

use glam::{DVec3, dvec3};
use octopaint::mesh::{Bounds, Soup};

use crate::{portals::BEHIND, support::*};

/// Draws without culling, and then with it.
fn assert_unchanged(studio: &mut Studio, shading: &str, scene: &str) {
    let [whole, culled] = [false, true].map(|culling| {
        studio.run(&format!("Display(culling: {culling}, shading: {shading})"));
        studio.editor.picture(None, None, None).unwrap()
    });
    // On a silhouette a back face can tie in depth with its neighbour, and so win one of a pixel's samples.
    let gaps: Vec<u8> = whole
        .pixels()
        .zip(culled.pixels())
        .map(|(a, b)| difference(a.0, b.0))
        .filter(|&gap| gap > 0)
        .collect();
    assert!(gaps.len() <= 4 && gaps.iter().all(|&gap| gap <= 64), "{scene}, {shading}: {gaps:?}");
}

#[test]
fn culling_spares_most_of_a_close_view_and_never_changes_a_picture() {
    let mut studio = Studio::with_gpu(
        &Soup::default().with_ball("", DVec3::ZERO, 1.0, 160).with_ball("", DVec3::X, 0.4, 24),
        128,
    );
    studio.run(&format!("{PATTERN}, {BEHIND}, Camera(size: (240, 200))"));
    assert!(studio.mesh().solid().shell_count() == 2 && studio.mesh().is_known_to_be_watertight());
    let all = studio.mesh().triangles().len();
    for (scene, most) in [
        ("Camera(eye: (0, 0, 1.4), target: (0, 0, 1))", all / 4),
        ("Camera(eye: (3, 1, 7), target: (1, 0, 0))", 2 * all),
        ("Camera(eye: (0.1, 0, 0.2), target: (1, 0.3, 0))", all / 2),
        // The near plane cuts the ball, but only outside the picture.
        ("Camera(eye: (0, 0, 1.2), target: (0, 2, -0.1))", all / 8),
        ("Camera(eye: (0, 0, 1.001), target: (0, 0, -3))", all),
        (
            "Camera(eye: (2.4, 0, 5), target: (2.4, 0, 0), ortho_height: 1), Portal(frame: ((2.4, 0, 1), (0, 0, 1), (0, 1, 0)), twin: ((0, 0, 0), (0, 1, 0), (1, 0, 0)), width: 0.5, height: 0.5)",
            all,
        ),
        ("Camera(eye: (3, 1, 7), target: (1, 0, 0)), Section(plane: 2), Caps(opacity: 0.3)", 3 * all),
        // The gate cuts the ball beside the window, and then across it.
        (
            "RemoveSection(plane: 2), Camera(eye: (2.4, 0, 5), target: (2.4, 0, 0), ortho_height: 1), RemovePortal, Portal(frame: ((2.4, 0, 1), (0, 0, 1), (0, 1, 0)), twin: ((1.1, 0, 0.8), (0, 0, -1), (0, 1, 0)), width: 0.5, height: 0.5)",
            all / 4,
        ),
        (
            "RemovePortal, Portal(frame: ((2.4, 0, 1), (0, 0, 1), (0, 1, 0)), twin: ((0.8, 0, 0.8), (0, 0, -1), (0, 1, 0)), width: 0.5, height: 0.5)",
            all / 4,
        ),
    ] {
        studio.run(scene);
        for shading in ["Shaded", "XRay", "WireOnPaint", "DashedLines"] {
            assert_unchanged(&mut studio, shading, scene);
            // An X-ray shows the far side too.
            let (drawn, most) = (
                studio.stats().drawn_triangles,
                if shading == "XRay" { most.max(all * 3 / 4) } else { most },
            );
            assert!(drawn <= most, "{scene}, {shading}: {drawn} of {all}");
        }
    }
    studio.run("Camera(eye: (0, 0, 3), target: (0, 0, 0), fov: 20)");
    studio.picture();
    assert_eq!(studio.editor.display().unwrap().effort().views, 1, "no portal is in view");
}

#[test]
fn a_narrow_portal_that_is_turned_aslant_takes_only_what_is_in_its_frame() {
    let mut studio = Studio::with_gpu(&Soup::default().with_ball("", DVec3::ZERO, 1.0, 240), 128);
    studio.run(&format!("{PATTERN}, Camera(size: (240, 200))"));
    for lens in ["fov: 40", "ortho_height: 4"] {
        let [narrow, wide] = [0.1, 2.2].map(|width| {
            let scene = format!(
                "RemovePortal, Camera(eye: (9, 0, 5), target: (9, 0, 0), {lens}),
                 Portal(frame: ((9, 0, 0), (0, 0, 1), (1, 1, 0)), twin: ((0, 0, 1.5), (0, 0, -1), (0, 1, 0)), width: {width}, height: 3)"
            );
            studio.run(&scene);
            assert_unchanged(&mut studio, "WireOnPaint", &scene);
            assert_unchanged(&mut studio, "Shaded", &scene);
            studio.stats().drawn_triangles
        });
        // The rectangles round both windows hold the whole ball.
        assert!(0 < narrow && narrow < wide * 2 / 3, "{lens}: {narrow} and {wide}");
    }
}

#[test]
fn what_a_solid_hides_is_skipped_but_not_what_shows_through_a_slit() {
    // The slit, at x = 2, is a third of a pixel wide.
    let soup = Soup::default()
        .with_box("", Bounds(dvec3(-2.0, -2.0, 1.5), dvec3(1.998, 2.0, 2.5)))
        .with_box("", Bounds(dvec3(2.002, -2.0, 1.5), dvec3(4.0, 2.0, 2.5)))
        .with_ball("", DVec3::ZERO, 1.0, 60)
        .with_ball("", dvec3(2.0, 0.0, 0.0), 0.6, 60);
    let mut studio = Studio::with_gpu(&soup, 128);
    studio.run(&format!("{PATTERN}, Camera(size: (240, 200))"));
    assert!(studio.mesh().solid().shell_count() == 4 && studio.mesh().is_known_to_be_watertight());
    let all = studio.mesh().triangles().len();

    let mut submitted = |x: f64| {
        let scene = format!("Camera(eye: ({x}, 0, 8), target: ({x}, 0, 0), ortho_height: 2.4)");
        studio.run(&scene);
        assert_unchanged(&mut studio, "Shaded", &scene);
        studio.stats().drawn_triangles
    };
    let (hidden, glimpsed) = (submitted(-0.3), submitted(2.002));
    if studio.editor.display().unwrap().gpu().is_software {
        assert!(hidden < all / 20 && glimpsed > 2 * hidden, "{hidden} and {glimpsed} of {all}");
    }

    let mut chance = fastrand::Rng::with_seed(7);
    let mut point = |reach: f64| [(); 3].map(|()| ((chance.f64() - 0.5) * reach).to_string()).join(", ");
    for lens in ["fov: 60", "ortho_height: 5"].repeat(12) {
        let (eye, target) = (point(16.0), point(2.0));
        let (frame, twin) = (
            format!("(({target}), ({eye}), (0, 1, 0))"),
            format!("(({}), ({}), (0, 1, 0))", point(7.0), point(1.0)),
        );
        let scene = format!(
            "RemovePortal, Portal(frame: {frame}, twin: {twin}, width: 5, height: 3), Camera(eye: ({eye}), target: ({target}), {lens})"
        );
        studio.run(&scene);
        assert_unchanged(&mut studio, "Shaded", &scene);
    }
}
