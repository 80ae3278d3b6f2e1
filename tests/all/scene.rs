//! Several models, placing them, and reloading a mesh.

use glam::{DVec3, dvec3};
use octopaint::{
    editor::Outcome,
    formats,
    mesh::{Bounds, Soup},
};

use crate::support::*;

/// A white slab, with a grey ball of radius 0.3 in front of it.
fn two_models() -> Studio {
    let mut studio = Studio::with_gpu(&slab(Soup::default(), -0.2, 0.0), 256);
    formats::write_obj(&studio.path("ball.obj"), &ball()).unwrap();
    studio.run(r#"AddModel(path: "$/ball.obj", resolution: 128), Place(offset: (0.5, 0, 0.35), scale: 0.3)"#);
    studio
}

#[test]
fn each_model_has_its_own_paint_and_hides_the_other_from_the_brush() {
    let mut studio = two_models();
    studio.run(r##"Fill(color: "#000000"), Brush(radius: 0.9), Drag(pixels: [(200, 200)])"##);
    assert_eq!(
        studio.colors([DVec3::ZERO, dvec3(0.5, 0.0, 0.0), dvec3(0.5, 0.0, 0.65)]),
        [RED, WHITE, BLACK]
    );
    assert_eq!([(200, 200), (250, 200)].map(|at| studio.picture()[at].0), [RED, BLACK]);
    for (command, seen) in [
        ("ShowModel(model: 1, visible: false)", WHITE),
        ("RemoveModel(model: 0)", BACKGROUND),
        ("Undo, Undo", BLACK),
        ("RemoveModel(model: 1)", WHITE),
        ("Undo", BLACK),
    ] {
        studio.run(command);
        assert_eq!(studio.picture()[(250, 200)].0, seen, "{command}");
    }
}

#[test]
fn paint_stays_on_a_model_that_moves_and_all_tools_follow_it() {
    let mut studio = Studio::with_gpu(&slab(Soup::default(), -0.2, 0.2), 256);
    // Its front, with a dot at the top right, comes to face +x, and it is twice the size.
    studio.run("Stroke(points: [(0.5, 0.5, 0.2)]), Place(offset: (10, 0, 0), turn: (0, 90, 0), scale: 2)");
    let Bounds(min, max) = studio.editor.document().unwrap().bounds();
    assert!(min.abs_diff_eq(dvec3(9.6, -2.0, -2.0), 1e-5) && max.abs_diff_eq(dvec3(10.4, 2.0, 2.0), 1e-5));
    studio.run(r##"Camera(eye: (20, 0, 0), target: (10, 0, 0), ortho_height: 4), Brush(color: "#000000"), Drag(pixels: [(100, 300)])"##);
    studio.run(r#"Save(path: "$/a.ron"), Open(path: "$/a.ron")"#);
    assert_eq!(
        studio.colors([
            dvec3(10.4, 1.0, -1.55),
            dvec3(10.4, -1.0, 1.25),
            dvec3(10.4, -1.0, 1.35),
            dvec3(9.6, -1.0, 1.0)
        ]),
        [RED, BLACK, WHITE, WHITE]
    );
    assert_eq!([(300, 100), (100, 300), (100, 100)].map(|at| studio.picture()[at].0), [RED, BLACK, WHITE]);

    studio.run(r##"Section(plane: 1), FillInterior(bands: [(depth: 0.1, color: "#ff0000")], color: "#000000"), Camera(eye: (10, 9, 0), up: (0, 0, 1), ortho_height: 4)"##);
    assert!((crate::sections::measure(&mut studio, 1).area - 3.2).abs() < 1e-3);
    assert_eq!(
        [(200, 200), (235, 200), (245, 200)].map(|at| studio.picture()[at].0),
        [BLACK, RED, BACKGROUND]
    );

    studio.run("RemoveSection(plane: 1), Liquid(resolution: 128, gravity: (0, 0, 1)), Pour(at: (10.4, 0, 0), radius: 0.5)");
    let Outcome::Liquid { census, .. } = studio.run("Simulate(steps: 150)") else { panic!() };
    assert!((census.centroid.unwrap() - dvec3(10.4, 0.0, 0.0)).normalize().z > 0.98, "{census:?}");
    for (command, cause) in [
        ("Place(scale: 0)", "scale"),
        ("Place(turn: (NaN, 0, 0))", "finite"),
        ("Place(model: 4)", "no model 4"),
        ("RemoveModel", "last model"),
    ] {
        assert!(studio.refusal(command).contains(cause), "{command}");
    }
}

#[test]
fn a_reloaded_mesh_keeps_its_paint_layers_and_fine_detail() {
    let mut studio = Studio::with_gpu(&ball(), 256);
    studio.run(r##"Brush(radius: 0.5), Stroke(points: [(0, 0, 1)]), AddLayer(name: "Fine"), Brush(color: "#000000", radius: 0.006),
        Stroke(points: [(1, 0, 0)]), FillInterior(color: "#00ff00"), Place(offset: (0, 5, 0))"##);
    let before = studio.paint();
    // Coarser, a little larger, and with a new part far off, so that its cube is another.
    let edited = Soup::default()
        .with_ball("ball", DVec3::ZERO, 1.05, 20)
        .with_box("new", Bounds(dvec3(-2.0, 0.0, 0.0), dvec3(-1.8, 0.2, 0.2)));
    formats::write_obj(&studio.path("model.obj"), &edited).unwrap();
    studio.run("Reload");
    let up = DVec3::Y * 5.0;
    studio.assert_all(
        sphere_points(5000).filter(|point| point.distance(DVec3::Z) < 0.46).map(|point| point * 1.05 + up),
        RED,
    );
    studio.assert_all(
        sphere_points(5000)
            .filter(|point| point.distance(DVec3::Z) > 0.54 && point.x < 0.99)
            .map(|point| point * 1.05 + up),
        WHITE,
    );
    assert_eq!(studio.colors([dvec3(1.05, 5.0, 0.0), dvec3(1.049, 5.015, 0.0)]), [BLACK, WHITE]);
    assert_eq!(
        studio.run("SampleInterior(points: [(0, 5, 0)])"),
        Outcome::InteriorColors { colors: vec![Some([0, 255, 0])] }
    );
    assert_eq!((studio.skin().layers().len(), studio.skin().tree().mesh().parts().len()), (2, 2));

    studio.run(r#"Save(path: "$/a.ron"), Undo"#);
    assert!(
        studio.paint() == before
            && !std::fs::read_to_string(studio.path("a.ron")).unwrap().contains("model.obj")
    );
    std::fs::write(studio.path("model.obj"), "v 0 0 0\nf 1 2 3\n").unwrap();
    assert!(studio.refusal("Reload").contains("model.obj"));
    studio.run(r#"Open(path: "$/a.ron")"#);
    assert!(studio.refusal("Reload").contains("give the path"));
}

#[test]
fn a_thin_wall_that_has_shifted_keeps_each_side_its_own() {
    let mut studio = Studio::with(&slab(Soup::default(), -0.004, 0.0), 256);
    studio.run("Brush(radius: 3), Drag(pixels: [(200, 200)])");
    formats::write_obj(&studio.path("moved.obj"), &slab(Soup::default(), 0.016, 0.02)).unwrap();
    studio.run(r#"Reload(path: "$/moved.obj")"#);
    studio.assert_all(patch(0.9, 0.02), RED);
    studio.assert_all(patch(0.9, 0.016), WHITE);
}

#[test]
fn a_wall_keeps_its_sides_when_its_winding_is_turned_and_other_units_are_refused() {
    let mut wall = slab(Soup::default(), -0.02, 0.0);
    let mut studio = Studio::with(&wall, 256);
    studio.run("Brush(radius: 3), Drag(pixels: [(200, 200)])");
    wall.triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
    formats::write_obj(&studio.path("model.obj"), &wall).unwrap();
    studio.run("Reload");
    studio.assert_all(patch(0.9, 0.0), RED);
    studio.assert_all(patch(0.9, -0.02), WHITE);
    wall.positions.iter_mut().for_each(|position| *position *= 25.4);
    formats::write_obj(&studio.path("model.obj"), &wall).unwrap();
    assert!(studio.refusal("Reload").contains("25.400 times the size"));
}

#[test]
fn a_tap_goes_with_its_model_and_a_clone_keeps_to_its_own() {
    let mut studio = two_models();
    let taps = |studio: &Studio| {
        studio.editor.document().unwrap().setup().taps.iter().map(|tap| tap.at).collect::<Vec<_>>()
    };
    studio.run("Liquid(resolution: 32), AddTap(at: (0.5, 0, 1)), Place(model: 1, offset: (5, 0, 0)), Reload(model: 1)");
    assert!(
        taps(&studio).len() == 1 && taps(&studio)[0].abs_diff_eq(dvec3(5.0, 0.0, 0.3), 0.02),
        "{:?}",
        taps(&studio)
    );
    studio.run("RemoveModel(model: 1)");
    assert!(taps(&studio).is_empty());
    studio.run("Undo, Tool(Clone), CloneFrom(at: (5, 0, 0))");
    assert!(
        taps(&studio).len() == 1
            && studio.refusal("Stroke(points: [(0, 0, 0)])").contains("its source is on")
    );
}

#[test]
fn liquid_is_undone_before_a_decal_that_was_moved_under_it() {
    let mut studio = two_models();
    crate::fills::write_flag(&studio);
    let decal = |width: f64| format!(r#"Decal(image: "$/flag.png", at: (0.5, 0, 1), width: {width})"#);
    studio.run(&format!(
        "{}, Liquid(resolution: 32), Pour(at: (0.5, 0, 1)), Amend({}), Undo",
        decal(0.2),
        decal(0.3)
    ));
    assert!(!studio.editor.liquid().unwrap().is_under_way() && studio.color(0.4, 0.04, 0.63) == RED);
    studio.run("Undo, Undo, Undo, Simulate(steps: 5)");
    assert_eq!(studio.picture()[(250, 200)].0, WHITE);
}
