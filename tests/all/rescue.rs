//! Damaged projects, and what can be got out of them.

use std::fs;

use glam::DVec3;
use octopaint::mesh::Soup;

use crate::{cli::program, support::*};

/// Red at the front in one layer, and black at the back with a fine dot in another.
fn saved(soup: &Soup) -> (Studio, String) {
    let mut studio = Studio::with(soup, 128);
    studio.run(r##"Stroke(points: [(0, 0, 1)]), AddLayer(name: "Back"), Brush(color: "#000000"), Stroke(points: [(0, 0, -1)]),
        Brush(radius: 0.02), Stroke(points: [(1, 0, 0)]), Section(plane: 1), Save(path: "$/a.ron")"##);
    let text = fs::read_to_string(studio.path("a.ron")).unwrap();
    (studio, text)
}

/// Where the first chunk of a field is in the text, for the field's nth use.
fn chunk_of(text: &str, field: &str, nth: usize) -> std::ops::Range<usize> {
    let index: usize =
        text.split(&format!(" {field}: (")).nth(nth + 1).unwrap().split(',').next().unwrap().parse().unwrap();
    let line =
        text.split_once("chunks: [\n").unwrap().1.lines().nth(index).unwrap().trim().trim_matches(['"', ',']);
    let start = line.as_ptr().addr() - text.as_ptr().addr();
    start..start + line.len()
}

fn rescued(studio: &mut Studio, bytes: &[u8]) -> String {
    fs::write(studio.path("b.ron"), bytes).unwrap();
    assert!(studio.refusal(r#"Open(path: "$/b.ron")"#).contains("damaged"));
    let warnings = studio.run(r#"Rescue(path: "$/b.ron")"#).warnings().join("\n");
    assert!(studio.editor.has_unsaved_work() && studio.editor.source().is_none());
    warnings
}

fn probes(studio: &mut Studio) -> Vec<[u8; 3]> {
    studio.colors([DVec3::Z, DVec3::NEG_Z, DVec3::X])
}

#[test]
fn damage_costs_only_the_piece_that_it_is_in() {
    let (mut studio, text) = saved(&ball());
    let whole = studio.paint();
    let spoiled = |field, nth, byte| {
        let (mut bytes, chunk) = (text.clone().into_bytes(), chunk_of(&text, field, nth));
        bytes[chunk.start.midpoint(chunk.end)..][..3].fill(byte);
        bytes
    };
    for byte in [b'A', b'"', b'\n', b'\\', 0, 0xff] {
        assert!(rescued(&mut studio, &spoiled("texels", 0, byte)).contains("layer \"Paint\" has lost"));
        assert_eq!(probes(&mut studio), [WHITE, BLACK, BLACK], "{byte}");
        assert!(studio.editor.document().unwrap().setup().sections.planes[1].is_some());
    }
    assert!(rescued(&mut studio, &spoiled("masks", 0, b'A')).contains("of masks") && studio.paint() == whole);
    rescued(&mut studio, &spoiled("refined", 0, b'A'));
    assert_eq!(probes(&mut studio), [RED, BLACK, BLACK]);

    // A lost sector joins two lines, and a lost end takes the last.
    let (mut bytes, end) = (text.clone().into_bytes(), chunk_of(&text, "bricks", 0).end);
    bytes[end - 20..end + 40].fill(0);
    rescued(&mut studio, &bytes);
    assert_eq!(probes(&mut studio), [WHITE, BLACK, BLACK]);
    rescued(&mut studio, &text.as_bytes()[..chunk_of(&text, "texels", 1).start + 9]);
    assert_eq!(probes(&mut studio), [RED, WHITE, WHITE]);
    rescued(&mut studio, text.replace("fov: 35.0", "fov: 0.0").as_bytes());
    assert!(studio.paint() == whole);

    fs::write(studio.path("b.ron"), spoiled("triangles", 0, b'A')).unwrap();
    assert!(
        studio
            .refusal(r#"Rescue(path: "$/b.ron")"#)
            .contains("nothing in it can be rescued: chunk 1, of triangles")
    );
}

#[test]
fn a_large_mesh_loses_only_some_triangles_and_the_command_line_writes_a_new_file() {
    let (mut studio, text) = saved(&Soup::default().with_ball("", DVec3::ZERO, 1.0, 160));
    let (all, mut bytes) = (studio.mesh().triangles().len(), text.clone().into_bytes());
    bytes[chunk_of(&text, "triangles", 0).start + 99..][..3].fill(b'"');
    fs::write(studio.path("b.ron"), &bytes).unwrap();
    for (output, status, said) in
        [("c.ron", 0, "of triangles"), ("c.ron", 1, "exists already"), ("b.ron", 1, "exists already")]
    {
        let ran = program(&studio, "").args(["rescue", "b.ron", "-o", output]).output().unwrap();
        assert!(
            ran.status.code() == Some(status) && String::from_utf8_lossy(&ran.stderr).contains(said),
            "{ran:?}"
        );
    }
    studio.run(r#"Open(path: "$/c.ron")"#);
    assert!(
        studio.mesh().triangles().len() == all - 65_536 && fs::read(studio.path("b.ron")).unwrap() == bytes
    );
}

#[test]
fn any_damaged_byte_is_refused_or_does_no_harm_and_no_rescue_panics() {
    let (mut studio, text) = saved(&Soup::default().with_ball("", DVec3::ZERO, 1.0, 6));
    let (whole, mut chance, chunks) =
        (studio.paint(), fastrand::Rng::with_seed(3), chunk_of(&text, "positions", 0).start);
    for round in 0..300 {
        let (mut bytes, at) = (text.clone().into_bytes(), chance.usize(..[chunks, text.len()][round % 2]));
        bytes[at] = [chance.u8(..), chance.u8(b'0'..=b'9')][round / 2 % 2];
        fs::write(studio.path("b.ron"), bytes).unwrap();
        match studio.editor.apply(octopaint::editor::Command::open(studio.path("b.ron"))) {
            // The settings are the user's to edit.
            Ok(_) => assert!(at < chunks || studio.paint() == whole, "byte {at}"),
            Err(_) => assert!(
                studio.try_run(r#"Rescue(path: "$/b.ron")"#).is_ok()
                    || at < chunk_of(&text, "masks", 0).start
                    || at + 12 > text.len(),
                "byte {at}"
            ),
        }
    }
}
