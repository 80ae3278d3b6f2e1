//! Looking and painting through portals.

use glam::{DVec2, DVec3, dvec2, dvec3};
use image::RgbImage;
use octopaint::{
    editor::{Command, Outcome},
    mesh::{Bounds, Soup},
    render::rim_color,
};

use crate::support::*;

/// A window two units wide, in the right half of the picture, onto the ball's far side.
pub const BEHIND: &str = "Camera(eye: (1.2, 0, 6), target: (1.2, 0, 0), ortho_height: 5, size: (500, 500)),
    Portal(frame: (center: (2.4, 0, 0), normal: (0, 0, 1), up: (0, 1, 0)), twin: ((0, 0, -3), (0, 0, 1), (0, 1, 0)), width: 2, height: 2)";

fn portals(studio: &Studio) -> &[octopaint::view::Portal] {
    &studio.editor.document().unwrap().setup().portals.all
}

/// The same view by ray casting.
pub fn cast(studio: &mut Studio, shading: &str) -> RgbImage {
    studio.run(&format!(
        r##"Render(path: "$/cast.png", shading: {shading}, background: "#0000ff", cpu: true)"##
    ));
    image::open(studio.path("cast.png")).unwrap().into_rgb8()
}

/// Of the pixels that are on no edge in `cast`, the share that differs, and how many there are.
pub fn disagreement(drawn: &RgbImage, cast: &RgbImage) -> (f64, usize) {
    let inner = (1..cast.height() - 1).flat_map(|y| (1..cast.width() - 1).map(move |x| (x, y)));
    let is_calm = |&(x, y): &(u32, u32)| {
        (0..9).all(|i| difference(cast[(x + i % 3 - 1, y + i / 3 - 1)].0, cast[(x, y)].0) <= 12)
    };
    let calm: Vec<(u32, u32)> =
        inner.filter(is_calm).filter(|&at| cast[at].0 != BACKGROUND || drawn[at].0 != BACKGROUND).collect();
    (
        calm.iter().filter(|&&at| difference(drawn[at].0, cast[at].0) > 8).count() as f64 / calm.len() as f64,
        calm.len(),
    )
}

#[test]
fn a_dab_lands_where_the_matrix_says_and_shows_in_both_views() {
    let mut studio = Studio::with_gpu(&ball(), 256);
    studio.run(&format!("{BEHIND}, Brush(radius: 0.1), Drag(pixels: [(400, 210)])"));
    // That is 0.3 right of the window's middle and 0.4 up, and from behind, right is -x.
    let spot = dvec3(-0.3, 0.4, -0.75f64.sqrt());
    assert!(studio.editor.hit_at(dvec2(400.0, 210.0)).unwrap().position.abs_diff_eq(spot, 2e-3));
    assert!(
        portals(&studio)[0]
            .map()
            .transform_point3(dvec3(2.7, 0.4, 0.0))
            .abs_diff_eq(dvec3(-0.3, 0.4, -3.0), 1e-12)
    );
    assert_eq!(
        studio.colors([spot, spot * dvec3(-1.0, 1.0, 1.0), spot * dvec3(1.0, 1.0, -1.0)]),
        [RED, WHITE, WHITE]
    );
    assert_eq!(studio.picture()[(400, 210)].0, RED);
    assert_eq!(
        studio.run(r##"Brush(color: "#00ff00"), Pick(pixel: (400, 210))"##),
        Outcome::Colors { colors: vec![RED] }
    );

    // Turned to the side that is seen directly, a stroke shows twice, also when only its regions are drawn.
    studio.run(r##"Portal(portal: 0, frame: ((2.4, 0, 0), (0, 0, 1), (0, 1, 0)), twin: ((0, 0, 3), (0, 0, -1), (1, 0, 0)), width: 2, height: 2), Display(shading: Unlit)"##);
    studio.editor.draw(None, 1.0).unwrap();
    studio.run("Press(pixel: (370, 200))");
    studio.editor.draw(None, 1.0).unwrap();
    let shown = studio.editor.display().unwrap().read().unwrap().unwrap();
    assert_eq!([(370, 200), (180, 250)].map(|at| shown[at].0), [[255, 0, 0, 255]; 2]);
}

#[test]
fn a_stroke_keeps_to_the_view_that_it_began_in() {
    let mut studio = Studio::with(&ball(), 128);
    studio.run(&format!("{BEHIND}, Brush(radius: 0.1), Drag(pixels: [(370, 250), (130, 250)])"));
    assert_eq!([studio.color(0.5, 0.0, -0.87), studio.color(0.0, 0.0, 1.0)], [RED, WHITE]);
}

fn hollow_ball() -> Soup {
    let mut soup = ball().with_ball("", DVec3::ZERO, 0.9, 48);
    let outer = soup.parts[0].triangles as usize;
    soup.triangles[outer..].iter_mut().for_each(|triangle| triangle.swap(1, 2));
    soup.parts[0].triangles += soup.parts.remove(1).triangles;
    soup
}

#[test]
fn a_twin_inside_a_shell_paints_and_pours_on_the_inner_wall_alone() {
    for camera in ["ortho_height: 5", "fov: 45"] {
        let mut studio = Studio::with_gpu(&hollow_ball(), 256);
        studio.run(&format!("{BEHIND}, Camera({camera}), RemovePortal, PortalAt(at: (0, 0, -0.88))"));
        let portal = portals(&studio)[0];
        assert!(portal.twin.center.length() < 0.8 && portal.twin.normal.z < -0.99, "{portal:?}");
        let pixel = studio.editor.view().pixel_of(portal.frame.center).unwrap();
        studio.run(&format!("Brush(radius: 1.7), Drag(pixels: [({}, {})])", pixel.x, pixel.y));
        studio.assert_all(sphere_points(200), WHITE);
        assert_eq!([studio.color(0.1, 0.2, -0.87), studio.color(0.7, 0.0, 0.56)], [RED, WHITE], "{camera}");

        studio.run(&format!(
            r##"Tool(Pour), Brush(color: "#00ff00", radius: 0.2), Drag(pixels: [({}, {})])"##,
            pixel.x, pixel.y
        ));
        assert!(
            studio.editor.liquid().unwrap().census().centroid.unwrap().abs_diff_eq(DVec3::Z * -0.89, 0.03)
        );
        let wet = studio.picture()[pixel.as_uvec2().into()].0;
        assert!(wet[1] > 200 && wet[0] < 120, "{wet:?}");
    }
}

#[test]
fn a_new_portal_shows_its_spot_at_the_scale_of_the_view_and_keeps_its_size_when_brought() {
    for (distance, spot) in [(2.5, "0, 0, 1"), (6.0, "1, 0, 0"), (20.0, "0, 0, -1")] {
        let mut studio = Studio::with(&ball(), 32);
        studio.run(&format!(
            "Camera(eye: (0, 0, {distance}), target: (0, 0, 0), fov: 35, size: (800, 500)), PortalAt(at: ({spot}))"
        ));
        let middle =
            |studio: &Studio| studio.editor.view().pixel_of(portals(studio)[0].frame.center).unwrap();
        let [direct, through] = [dvec2(400.0, 250.0), middle(&studio)].map(|pixel| {
            let [a, b] =
                [-DVec2::Y, DVec2::Y].map(|step| studio.editor.hit_at(pixel + step).unwrap().position);
            a.distance(b)
        });
        assert!((1.0..1.15).contains(&(direct / through)), "{direct} and {through} from {distance}");

        let depth = |studio: &Studio| studio.editor.view().camera.depth_of(portals(studio)[0].frame.center);
        let before = depth(&studio);
        studio.run("Navigate(Orbit(degrees: (90, 0))), BringPortal(portal: 0)");
        assert!((depth(&studio) / before - 1.0).abs() < 1e-3, "from {distance}");
    }
}

#[test]
fn a_new_portal_looks_straight_at_a_floor_from_the_bank_of_a_scratch() {
    // The banks of the scratch lean by 45 degrees.
    let floor = Soup::default().with_sheet("floor", [200, 1], |u, v| {
        dvec3(2.0 * u - 1.0, 2.0 * v - 1.0, ((2.0 * u - 1.0).abs() - 0.01).min(0.0))
    });
    let mut studio = Studio::with(&floor, 32);
    studio.run("Camera(eye: (0, 0, 5), target: (0, 0, 0)), PortalAt(at: (0.005, 0, -0.005))");
    let twin = portals(&studio)[0].twin;
    assert!(twin.normal.angle_between(DVec3::NEG_Z).to_degrees() < 10.0, "{twin:?}");
    assert!((twin.center + twin.normal * twin.center.distance(dvec3(0.005, 0.0, -0.005))).x.abs() < 0.01);
}

#[test]
fn the_view_through_a_portal_is_the_one_from_its_virtual_camera() {
    let mut studio = Studio::with_gpu(&ball(), 512);
    studio.run(&format!(r##"{PATTERN}, FillInterior(color: "#8040c0"), Section(plane: 0, point: (0.4, 0, 0.4), normal: (1, 0.2, 1)), Pour(at: (0, 1, 0.4), radius: 0.3)"##));
    for camera in ["fov: 40", "ortho_height: 5"] {
        studio.run(&format!(
            "RemovePortal, Camera(eye: (1, 1, 7), target: (1.3, 0, 0), size: (500, 400), {camera}),
            Portal(frame: ((2.6, 0, 0), (0.2, 0.1, 1), (0.1, 1, 0)), twin: ((0.8, 0.9, 1.2), (-0.5, -0.6, -1), (0, 1, 0)), width: 2.2, height: 2)"
        ));
        let (portal, view) = (portals(&studio)[0], *studio.editor.view());
        let through = studio.editor.picture(None, None, None).unwrap();
        let camera = view.camera.mapped(portal.map());
        let [eye, target, up] = [camera.eye, camera.target, camera.up].map(Some);
        studio.run("RemovePortal");
        studio
            .apply(Command::Camera {
                eye,
                target,
                up,
                fov: None,
                ortho_height: camera.ortho_height,
                size: None,
            })
            .unwrap();
        let direct = studio.editor.picture(None, None, None).unwrap();

        let in_window = |&(x, y): &(u32, u32)| {
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].iter().all(|corner| {
                let pixel = dvec2(x.into(), y.into()) + corner;
                // The frame also shows within itself, and is gone from the direct view.
                portal
                    .meet(view.ray(pixel))
                    .is_some_and(|(_, part)| part == octopaint::view::FramePart::Window)
                    && portal.meet(portal.look_through(&view).unwrap().ray(pixel)).is_none()
            })
        };
        let gaps: Vec<u8> = (0..500 * 400)
            .map(|i| (i % 500, i / 500))
            .filter(in_window)
            .map(|at| difference(through[at].0, direct[at].0))
            .collect();
        let wrong = gaps.iter().filter(|&&gap| gap > 2).count();
        assert!(gaps.len() > 15_000 && wrong < gaps.len() / 1000, "{wrong} of {}", gaps.len());
    }
}

#[test]
fn things_in_front_hide_a_frame_and_things_behind_do_not_show_through() {
    let boxed = |soup: Soup, x: f64, z: f64| {
        soup.with_box("", Bounds(dvec3(x - 0.2, -0.2, z - 0.2), dvec3(x + 0.2, 0.2, z + 0.2)))
    };
    let mut studio = Studio::with_gpu(&boxed(boxed(Soup::default(), -0.5, 1.0), 0.5, -1.0), 32);
    let portal = |normal| {
        format!(
            "RemovePortal, Portal(frame: ((0, 0, 0), (0, 0, {normal}), (0, 1, 0)), twin: ((0, 9, 0), (0, 1, 0), (1, 0, 0)), width: 2, height: 2)"
        )
    };
    for (normal, behind) in [(1, BACKGROUND), (-1, WHITE)] {
        studio.run(&portal(normal));
        let picture = studio.picture();
        assert_eq!(
            [(150, 200), (250, 200), (302, 200)].map(|at| picture[at].0),
            [WHITE, behind, rim_color(0).0]
        );
        assert_eq!(
            [150.0, 250.0].map(|x| studio.editor.hit_at(dvec2(x, 200.0)).is_some()),
            [true, behind == WHITE]
        );
    }
}

#[test]
fn facing_portals_show_as_many_frames_as_their_depth_allows() {
    let mut studio = Studio::with_gpu(&Soup::default().with_ball("", DVec3::Y * -0.8, 0.1, 8), 16);
    studio.run(
        "Camera(eye: (0, 0, 0.7), target: (0, 0, -1), fov: 70, size: (900, 900)),
        Portal(frame: ((0, 0, -1), (0, 0, 1), (0, 1, 0)), twin: ((0, 0, 1), (0, 0, -1), (0, 1, 0)), width: 2, height: 2),
        Portal(frame: ((0, 0, 1), (0, 0, -1), (0, 1, 0)), twin: ((0, 0, -1), (0, 0, 1), (0, 1, 0)), width: 2, height: 2)",
    );
    for depth in [1, 3, 7] {
        studio.run(&format!("PortalDepth(depth: {depth})"));
        for picture in [studio.picture(), cast(&mut studio, "Unlit")] {
            let row: Vec<bool> = (450..900).map(|x| picture[(x, 450)][1] > 100).collect();
            assert_eq!(row.windows(2).filter(|pair| pair == &[false, true]).count(), depth + 1);
            assert_ne!(picture[(450, 450)].0, BACKGROUND);
        }
        assert_eq!(studio.editor.display().unwrap().effort().views, depth + 1);
    }
}

#[test]
fn the_ray_caster_agrees_with_the_gpu_on_paint_caps_and_portals() {
    let mut studio =
        Studio::with_gpu(&ball().with_box("", Bounds(DVec3::splat(0.3), DVec3::splat(1.1))), 512);
    studio.run(&format!(
        "{PATTERN}, Section(plane: 0), Section(plane: 1), Keep(AllButCorner), Caps(outline: false), {BEHIND},
        Portal(frame: ((0.2, -1.2, 1.5), (0.3, 0.2, 1), (0, 1, 0)), twin: ((0.5, 0.5, 0.2), (-1, -0.6, -0.2), (0, 1, 0)), width: 1.5, height: 1)"
    ));
    for camera in ["eye: (3, 2, 7), target: (1, 0, 0)", "ortho_height: 5"] {
        studio.run(&format!("Camera({camera})"));
        for shading in [
            octopaint::render::Shading::Unlit,
            octopaint::render::Shading::Shaded,
            octopaint::render::Shading::Clay,
        ] {
            let drawn =
                studio.editor.picture(Some(shading), Some(octopaint::color::Srgb(BACKGROUND)), None).unwrap();
            let (wrong, count) = disagreement(&drawn, &cast(&mut studio, &format!("{shading:?}")));
            assert!(wrong < 0.001 && count > 30_000, "{camera}, {shading:?}: {wrong} of {count}");
        }
    }
    assert!(
        studio
            .refusal(r#"Render(path: "$/a.png", shading: XRay, cpu: true)"#)
            .contains("Shaded, Unlit or Clay")
    );
}

/// That is more uniforms and vertices than a frame's shared buffer holds.
#[test]
fn each_of_over_two_hundred_views_through_portals_is_its_own() {
    let mut studio = Studio::with_gpu(&ball(), 256);
    // Fifteen stand side by side, and each sees them all, and the ball behind them, from a place of its own.
    let tile = |index: i32| {
        let (x, y) = (0.22 * f64::from(index % 5 - 2), 0.22 * f64::from(index / 5 - 1));
        let (frame, twin) = ((x, y, 2), (-6.0 * x, -6.0 * y, 8));
        format!(
            "Portal(frame: ({frame:?}, (0, 0, 1), (0, 1, 0)), twin: ({twin:?}, (0, 0, -1), (0, 1, 0)), width: 0.2, height: 0.2)"
        )
    };
    let tiles: Vec<String> = (0..15).map(tile).collect();
    studio.run(&format!("{PATTERN}, {}, PortalDepth(depth: 2)", tiles.join(",")));
    // The ray caster would miss a rim that is thinner than a pixel.
    studio.run("Camera(eye: (0, 0, 3), target: (0, 0, 0), fov: 40, size: (1800, 1200))");
    let (wrong, count) = disagreement(&studio.picture(), &cast(&mut studio, "Unlit"));
    assert!(wrong < 0.001 && count > 500_000, "{wrong} of {count}");
    assert_eq!(studio.editor.display().unwrap().effort().views, 1 + 15 + 15 * 15);
}

#[test]
fn portals_are_saved_and_unsound_ones_are_refused() {
    let mut studio = Studio::with(&ball(), 32);
    studio.run(&format!("{BEHIND}, PortalAt(at: (0, 1, 0)), PortalDepth(depth: 5), Navigate(Look(Left)), BringPortal(portal: 0)"));
    let (before, view) = (studio.editor.document().unwrap().setup().clone(), *studio.editor.view());
    assert!(
        studio.editor.hit_at(view.pixel_of(before.portals.all[0].frame.center).unwrap()).unwrap().position.z
            < -0.99
    );
    studio.run(r#"Save(path: "$/a.ron"), Open(path: "$/a.ron")"#);
    assert_eq!(*studio.editor.document().unwrap().setup(), before);

    let portal = |normal: &str, size: &str| {
        format!(
            "Portal(frame: ((0, 0, 0), ({normal}), (0, 1, 0)), twin: ((0, 0, 0), (1, 0, 0), (0, 1, 0)), {size})"
        )
    };
    for (command, cause) in [
        (portal("0, 0, 1", "width: 0, height: 1"), "no area"),
        (portal("0, 0, 1", "width: -1, height: -1"), "no area"),
        (portal("0, 0, 1", "width: inf, height: 1"), "no area"),
        (portal("0, -2, 0", "width: 1, height: 1"), "lies along its up vector"),
        (portal("0, 0, 0", "width: 1, height: 1"), "not zero"),
        (portal("0, 0, 1", "width: 1, height: 1, portal: 2"), "no portal 2"),
        ("PortalDepth(depth: 8)".to_owned(), "from 1 to 7"),
        ("RemovePortal(portal: 9)".to_owned(), "no portal 9"),
    ] {
        let message = studio.refusal(&command);
        assert!(message.contains(cause), "{message}");
    }
}
