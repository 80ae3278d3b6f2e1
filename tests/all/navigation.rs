//! The camera does what the hand expects.

use glam::{DVec3, dvec2};

use crate::support::*;

#[test]
fn what_is_under_the_pointer_stays_there() {
    for camera in ["Camera(eye: (1, 2, 5))", "Camera(eye: (1, 2, 5), ortho_height: 3)"] {
        let mut studio = Studio::with(&ball(), 64);
        studio.run(camera);
        let point = studio.editor.hit_at(dvec2(250.0, 170.0)).unwrap().position;
        let DVec3 { x, y, z } = point;
        for (navigation, pixel) in [
            ("Zoom(factor: 3, at: (250, 170))", dvec2(250.0, 170.0)),
            (&format!("Orbit(degrees: (20, -15), around: ({x}, {y}, {z}))"), dvec2(250.0, 170.0)),
            ("Pan(from: (250, 170), to: (100, 300))", dvec2(100.0, 300.0)),
            ("Zoom(factor: 1e9, at: (100, 300))", dvec2(100.0, 300.0)),
        ] {
            studio.run(&format!("Navigate({navigation})"));
            assert!(studio.editor.hit_at(pixel).unwrap().position.distance(point) < 1e-5, "{navigation}");
        }
    }
}

#[test]
fn framing_centres_the_whole_model_at_any_shape_of_viewport() {
    let mut studio = Studio::with(&slab(ball(), -4.0, -3.0), 64);
    for setup in ["size: (300, 900)", "size: (900, 300)", "size: (500, 400), ortho_height: 99"] {
        studio.run(&format!("Camera(eye: (3, 2, 1), {setup}), Navigate(Frame)"));
        let (view, mesh) = (studio.editor.view(), studio.skin().tree().mesh());
        let seen = mesh.positions().iter().map(|&p| view.pixel_of(mesh.fit().to_world(p)).unwrap());
        let from_middle = seen.map(|pixel| (pixel / view.size.as_dvec2() - 0.5).abs().max_element());
        assert!((from_middle.fold(0.0, f64::max) - 0.44).abs() < 0.005, "{setup}");
    }
}

#[test]
fn axis_views_follow_the_up_axis_and_an_orbit_stops_at_the_pole() {
    let mut studio = Studio::with(&ball(), 64);
    for (navigation, forward, up) in [
        ("Look(Right)", DVec3::NEG_X, DVec3::Y),
        ("Look(Top)", DVec3::NEG_Y, DVec3::NEG_Z),
        ("Orbit(degrees: (0, -90))", DVec3::NEG_Z, DVec3::Y),
        ("Up(Z)), Navigate(Look(Front)", DVec3::Y, DVec3::Z),
        ("Orbit(degrees: (0, 150))", DVec3::NEG_Z, DVec3::Y),
    ] {
        studio.run(&format!("Navigate({navigation})"));
        let camera = studio.editor.view().camera;
        assert!(
            camera.forward().distance(forward) < 1e-9 && camera.axes().y_axis.distance(up) < 1e-9,
            "{navigation}"
        );
    }
}

#[test]
fn an_axis_view_keeps_all_of_a_framed_model_in_view() {
    let mut studio = Studio::with(&slab(Default::default(), -8.0, 1.0), 64);
    studio.run("Camera(eye: (0, 0, 9)), Navigate(Frame), Navigate(Look(Right))");
    let view = studio.editor.view();
    let corners =
        studio.editor.document().unwrap().bounds().corners().map(|corner| view.pixel_of(corner).unwrap());
    assert!(corners.iter().all(|pixel| (0.0..400.0).contains(&pixel.x)));
}
