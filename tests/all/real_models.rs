//! Scans and CAD parts that may not be copied into the repository. `OCTOPAINT_MODELS` names their
//! folder, whose `MANIFEST.tsv` gives each one's measures.

use std::{fs, path::PathBuf};

use glam::dvec2;
use octopaint::editor::Command;

use crate::support::*;

#[test]
#[ignore = "needs OCTOPAINT_MODELS"]
fn real_models_have_their_measures_and_take_paint_wherever_they_are_seen() {
    let folder = PathBuf::from(std::env::var_os("OCTOPAINT_MODELS").unwrap());
    let manifest = fs::read_to_string(folder.join("MANIFEST.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = manifest.lines().map(|row| row.split('\t').collect()).collect();
    let rows: Vec<_> = rows.iter().filter(|row| row[0].ends_with(".obj")).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let mut studio = Studio::empty_with_gpu();
        studio.run("Camera(size: (300, 300))");
        studio
            .apply(Command::Open { path: folder.join(row[0]), resolution: Some(1024), branching: None })
            .unwrap();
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
        studio.apply(Command::Drag { pixels: vec![hits[hits.len() / 2].0] }).unwrap();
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
