//! Scans and CAD parts that may not be copied into the repository. `OCTOPAINT_MODELS` names their
//! folder, whose `MANIFEST.tsv` gives each one's measures.

use std::{fs, path::PathBuf};

use glam::{DVec2, dvec2};
use octopaint::{editor::Command, mesh::Bounds, section::Measures};

use crate::{
    liquid::{census, wet_points},
    pools::unevenness,
    portals::{cast, disagreement},
    sections::{green_pixels, measure},
    support::*,
};

pub fn folder() -> PathBuf {
    std::env::var_os("OCTOPAINT_MODELS").unwrap().into()
}

/// Each with its row of the manifest.
pub fn models() -> Vec<(PathBuf, Vec<String>)> {
    let folder = folder();
    let manifest = fs::read_to_string(folder.join("MANIFEST.tsv")).unwrap();
    let rows = manifest.lines().map(|row| row.split('\t').map(str::to_owned).collect::<Vec<_>>());
    let models: Vec<_> = rows.skip(1).map(|row| (folder.join(&row[0]), row)).collect();
    assert!(!models.is_empty());
    models
}

#[test]
#[ignore = "needs OCTOPAINT_MODELS"]
fn real_models_have_their_measures_and_take_paint_wherever_they_are_seen() {
    for (path, row) in models() {
        let mut studio = Studio::empty_with_gpu();
        studio.run("Camera(size: (300, 300))");
        studio.apply(Command::Open { path, resolution: Some(1024), branching: None }).unwrap();
        let mesh = studio.skin().tree().mesh();
        let side = mesh.fit().bounds.longest_side();
        assert_eq!(
            (mesh.triangles().len(), mesh.topology().is_closed()),
            (row[1].parse().unwrap(), row[2] == "yes"),
            "{row:?}"
        );
        assert!((mesh.area() / side.powi(2) - row[4].parse::<f64>().unwrap()).abs() < 1e-3, "{row:?}");

        let pixels = (0..300 * 300).map(|i| dvec2(f64::from(i % 300), f64::from(i / 300)) + 0.5);
        let hits: Vec<_> = pixels.filter_map(|pixel| Some((pixel, studio.editor.hit_at(pixel)?))).collect();
        studio.run(&format!(
            r##"Fill(color: "#ffffff"), Brush(color: "#ff0000", radius: {}, hardness: 1)"##,
            2.0 * side
        ));
        studio.apply(Command::Drag { pixels: vec![hits[hits.len() / 2].0], pressures: Vec::new() }).unwrap();
        // What is left lies along silhouettes, and along the shadows that they cast.
        let missed = studio
            .colors(hits.iter().map(|(_, hit)| hit.position))
            .iter()
            .filter(|color| color[1] > 128)
            .count();
        assert!(missed < hits.len() / 50, "{}: {missed} of {}", row[0], hits.len());

        let before = studio.picture();
        studio.run(r#"Save(path: "$/a.ron"), Open(path: "$/a.ron")"#);
        assert!(studio.picture() == before, "{}", row[0]);
    }
}

#[test]
#[ignore = "needs OCTOPAINT_MODELS"]
fn caps_of_real_models_are_drawn_as_they_are_measured() {
    for (path, _) in models() {
        let mut studio = Studio::empty_with_gpu();
        studio.apply(Command::open(&path)).unwrap();
        let solid = studio.try_run(r##"Fill(color: "#ffffff"), FillInterior(color: "#00ff00")"##).is_ok();
        assert_eq!(solid, !path.ends_with("mountain.obj"));
        for normal in ["(1, 0, 0)", "(0, 1, 0)", "(1, 2, -3)"] {
            studio.run(&format!("Camera(size: (600, 600), ortho_height: 1), Section(plane: 0, normal: {normal}), Navigate(LookAtCut(0))"));
            let (pixel, Measures { area, perimeter, .. }) =
                (studio.editor.view().pixel_size(1.0), measure(&mut studio, 0));
            // Four samples a pixel place an edge to an eighth of one, which tells on a thin plate.
            let tolerance = (0.02 * area).max(perimeter * pixel / 8.0);
            let drawn = green_pixels(&mut studio) * pixel * pixel;
            assert!(
                (drawn - area).abs() <= tolerance && (area > 0.0) == solid,
                "{path:?} across {normal}: {drawn}, not {area}"
            );
        }
    }
}

#[test]
#[ignore = "needs OCTOPAINT_MODELS"]
fn liquid_collects_in_the_goblet_and_ends_level() {
    let mut studio = Studio::empty_with_gpu();
    studio
        .apply(Command::Open { path: folder().join("goblet.stl"), resolution: Some(64), branching: None })
        .unwrap();

    // It is 99 tall, and its floor is at 11.7. The liquid runs down the -x side, past overhangs.
    studio.run("Navigate(Up(Z)), Liquid(drying: 0)");
    for _ in 0..60 {
        studio.run("Pour(at: (-17, 0, 50), radius: 9), Simulate(steps: 20)");
    }
    let settled = census(&mut studio, "Simulate(steps: 2000)");
    let mut points = wet_points(&studio);
    points.retain(|point| point.x > 0.0);
    // Doubling the angle spreads the half that has no trail all round.
    let round = |across: DVec2| across.rotate(across);
    let (lowest, highest) = unevenness(&points, |point| (round(point.truncate()), point.z));
    assert!(settled.masses.dripped_mass == 0 && settled.centroid.unwrap().z < 15.0, "{settled:?}");
    assert!(lowest > 12.5 && highest - lowest < 2.0 * 99.0 / 512.0, "from {lowest} to {highest}");
}

#[test]
#[ignore = "needs OCTOPAINT_MODELS"]
fn the_gpu_and_the_ray_caster_agree_on_real_models_with_cuts_and_portals() {
    for (path, row) in models() {
        let mut studio = Studio::empty_with_gpu();
        studio.run("Camera(size: (640, 400))");
        studio.apply(Command::Open { path, resolution: Some(256), branching: None }).unwrap();
        let Bounds(min, max) = studio.mesh().fit().bounds;
        let [from, to] = [min, max].map(|corner| format!("({}, {}, {})", corner.x, corner.y, corner.z));
        studio.run(&format!(r##"Gradient(from: {from}, to: {to}, color: "#ff8000")"##));
        for step in [
            "Stats".to_owned(),
            format!("PortalAt(at: {from})"),
            "Section(plane: 0, normal: (1, 0.3, 0.6))".to_owned(),
            "RemovePortal".to_owned(),
        ] {
            studio.run(&step);
            let (wrong, count) = disagreement(&studio.picture(), &cast(&mut studio, "Unlit"));
            assert!(wrong < 0.004 && count > 2000, "{} after {step}: {wrong} of {count}", row[0]);
        }
    }
}
