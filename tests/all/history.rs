//! Undo and redo.

use crate::support::*;

#[test]
fn undo_and_redo_are_exact() {
    let mut studio = Studio::with(&ball(), 256);
    let steps = [
        "Brush(hardness: 0, flow: 0.4), Drag(pixels: [(120, 200), (280, 160)])",
        r#"AddLayer(name: "Glaze")"#,
        r##"Brush(color: "#00aa44", opacity: 0.6), Stroke(points: [(0, 1, 0), (0, 0, 1), (0, -1, 0)])"##,
        "Tool(Eraser), Drag(pixels: [(200, 120), (210, 280)])",
        "Layer(visible: false)",
        r##"SelectLayer(layer: 0), Fill(color: "#804020")"##,
        "Drag(pixels: [(180, 180), (240, 240)])",
        r#"Layer(layer: 1, name: "Wash", visible: true)"#,
        "RemoveLayer(layer: 0)",
    ];
    let mut states = vec![studio.paint()];
    for step in steps {
        studio.run(step);
        assert!(studio.paint() != *states.last().unwrap(), "{step}");
        states.push(studio.paint());
    }
    for state in states.iter().rev().skip(1) {
        studio.run("Undo");
        assert!(studio.paint() == *state);
    }
    for state in &states[1..] {
        studio.run("Redo");
        assert!(studio.paint() == *state);
    }
}

#[test]
fn a_cancelled_stroke_and_one_that_misses_leave_no_trace() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run(r#"Save(path: "$/a.ron"), Press(pixel: (150, 200)), Move(pixels: [(250, 200)])"#);
    assert_eq!(studio.color(0.0, 0.0, 1.0), RED);
    studio.run("Cancel, Drag(pixels: [(5, 5), (5, 300)])");
    assert_eq!((studio.color(0.0, 0.0, 1.0), studio.stats().bricks), (WHITE, 0));
    assert!(!studio.editor.has_unsaved_work());
}

#[test]
fn work_is_unsaved_exactly_when_it_differs_from_the_saved_step() {
    let mut studio = Studio::with(&ball(), 64);
    for (command, unsaved) in [
        (r#"Drag(pixels: [(200, 200)]), Save(path: "$/a.ron")"#, false),
        ("Undo", true),
        ("Redo", false),
        ("Redo, Navigate(Frame)", false),
        ("Undo, Fill()", true),
        ("Redo", true),
    ] {
        studio.run(command);
        assert_eq!(studio.editor.has_unsaved_work(), unsaved, "after {command}");
    }
}

/// One of every command that changes a document, with chance for its settings.
pub fn random_command(chance: &mut fastrand::Rng) -> String {
    let mut number = |low: f64, high: f64| low + (high - low) * chance.f64();
    let [a, b] =
        [(); 2].map(|()| format!("({}, {}, {})", number(-1.0, 1.0), number(-1.0, 1.0), number(-1.0, 1.0)));
    let drag = format!(
        "Drag(pixels: [({}, 180), (220, {})], pressures: [0.4, 1])",
        number(110.0, 290.0),
        number(110.0, 290.0)
    );
    let (share, index, color) =
        (number(0.05, 1.0), number(0.0, 3.0) as usize, format!("\"{:06x}\"", number(0.0, 1e7) as u32));
    let mut pick = |words: &[&str]| words[chance.usize(..words.len())].to_owned();
    let commands = [
        format!(
            "Brush(preset: {:?}, color: {color}, radius: {}), Tool(Brush), {drag}",
            pick(&["soft", "spatter", "noise", "leaves", "dapple"]),
            share / 3.0
        ),
        format!("Brush(preset: \"hard\", radius: 0.02), Tool(Brush), Stroke(points: [{a}])"),
        format!(
            "Brush(preset: \"round\", radius: 0.2, resolution: 256), CloneFrom(at: {a}), Tool({}), {drag}",
            pick(&["Eraser", "Smudge", "Blur", "Clone", "Refine", "Coarsen"])
        ),
        format!(
            "Symmetry({}), Confine({})",
            pick(&["", "x: true", "radial: 3"]),
            pick(&["", "", "part: true", "to: Up, size: 0.2"])
        ),
        format!("Fill(color: {color}, only_shown: true)"),
        format!("FillPart(part: {index}, color: {color})"),
        format!("FillPatch(at: {a}, color: {color})"),
        format!("FillSimilar(at: {a}, color: {color})"),
        format!("Gradient(from: {a}, to: {b}, color: {color})"),
        format!("Amend(Decal(image: \"$/flag.png\", at: {a}, width: {share}))"),
        "Photo(image: \"$/flag.png\", opacity: 0.5)".to_owned(),
        format!("Refine(at: {a}, radius: 0.3, resolution: {})", pick(&["128", "256"])),
        format!("Coarsen(at: {a}, radius: {share})"),
        format!("Resolution(resolution: {})", pick(&["32", "64", "128"])),
        pick(&["AddLayer", "DuplicateLayer", "AddMask"]),
        pick(&["MergeLayer", "RemoveLayer", "RemoveMask"]),
        format!("SelectLayer(layer: {index}), MoveLayer(to: {})", pick(&["0", "1"])),
        format!(
            "Amend(Layer(opacity: {share}, blend: {}))",
            pick(&["Normal", "Multiply", "Screen", "Overlay", "Add", "Color"])
        ),
        format!(
            "Layer({})",
            pick(&["alpha_lock: true", "alpha_lock: false", "visible: true", "hue: 70", "name: \"Other\""])
        ),
        format!("Layer(layer: {index}, visible: false), Layer(visible: true)"),
        format!("Part(part: {index}, {})", pick(&["hidden: true", "uncut: true"])),
        pick(&["Isolate(part: 0)", "ShowAll", "ShowAll", "ShowModel(visible: false)"]),
        pick(&[
            "AddModel(path: \"$/other.obj\", resolution: 64), Interior(resolution: 32)",
            "RemoveModel",
            "SelectModel(model: 0)",
            "RenameModel(name: \"Other\")",
        ]),
        format!("Place(offset: {a}, turn: (20, {}, 0), scale: {})", 90.0 * share, 0.5 + share),
        format!("Reload(path: {:?})", pick(&["$/model.obj", "$/other.obj"])),
        format!("Liquid(resolution: 32), Pour(at: {a}, radius: 0.3), Simulate(steps: 9), Dry"),
        format!("Section(plane: 2), Tool(Brush), {drag}, RemoveSection(plane: 2)"),
        pick(&["ClearInterior, Interior(resolution: 16)", "FillInteriorFromSkin", "FillInterior"]),
        pick(&["Undo", "Undo, Undo, Redo"]),
    ];
    commands[chance.usize(..commands.len())].clone()
}

/// With the files that random commands use.
pub fn random_studio(ball: octopaint::mesh::Soup) -> Studio {
    let mut studio = Studio::with_gpu(&slab(ball, 0.3, 0.31), 64);
    crate::fills::write_flag(&studio);
    octopaint::formats::write_obj(&studio.path("other.obj"), &slab(Default::default(), -0.5, 0.6)).unwrap();
    studio.run("Interior(resolution: 32)");
    studio
}

/// All that is undone.
pub fn state(studio: &Studio) -> impl PartialEq + use<> {
    let document = studio.editor.document().unwrap();
    let models = document
        .models()
        .iter()
        .map(|model| (model.name.clone(), *model.mesh().fit(), model.mesh().triangles().len()));
    let paint = document.canvas_ids().map(|id| Paint::of(document.canvas(id)));
    (models.collect::<Vec<_>>(), paint.collect::<Vec<_>>(), document.setup().parts.clone())
}

#[test]
fn undoing_a_random_run_of_all_commands_restores_the_document_exactly() {
    let revision = |studio: &Studio| studio.editor.document().unwrap().history().revision();
    let seeds = std::env::var("OCTOPAINT_SEEDS").map_or(4, |count| count.parse().unwrap());
    for mut chance in (0..seeds).map(fastrand::Rng::with_seed) {
        let mut studio = random_studio(ball());
        let (mut states, mut done) = (vec![(revision(&studio), state(&studio))], 0);
        for _ in 0..80 {
            // Some are refused, such as paint on a hidden layer.
            done += usize::from(studio.try_run(&random_command(&mut chance)).is_ok());
            _ = studio.try_run("ClearLiquid, RemoveSection(plane: 2)");
            match states.iter().find(|(known, _)| *known == revision(&studio)) {
                Some((_, known)) => assert!(*known == state(&studio)),
                None => states.push((revision(&studio), state(&studio))),
            }
        }
        let (last, picture) = (state(&studio), studio.picture());
        studio.run(r#"Save(path: "$/a.ron")"#);
        let mut checked = 0;
        for _ in 0..200 {
            studio.run("Undo");
            let known = states.iter().find(|(known, _)| *known == revision(&studio));
            checked += known.inspect(|(_, known)| assert!(*known == state(&studio))).into_iter().count();
        }
        assert!(done > 40 && checked > 15, "{done} done, {checked} checked");
        studio.run(r#"Open(path: "$/a.ron")"#);
        assert!(state(&studio) == last && studio.picture() == picture);
    }
}

#[test]
fn the_history_is_capped_in_bytes_and_keeps_the_newest_steps() {
    let mut studio = Studio::with(&ball(), 256);
    studio.run("Brush(hardness: 0, opacity: 0.3), Limits(history: 200000)");
    let states: Vec<Paint> =
        (0..20).map(|_| (studio.run("Drag(pixels: [(200, 200)])"), studio.paint()).1).collect();
    assert!((100_000..=200_000).contains(&studio.stats().history_bytes));
    studio.run("Undo, Undo");
    assert!(studio.paint() == states[17]);
    studio.run(&"Undo, ".repeat(20));
    assert!(states[5..17].contains(&studio.paint()));
}
