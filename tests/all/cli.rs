//! The binary, as a shell sees it.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::support::*;

struct Ran {
    status: i32,
    out: String,
    errors: String,
}

/// The binary, in the test's folder and with no display. It may come after a command of the shell's.
pub fn program(studio: &Studio, shell: &str) -> Command {
    let binary = env!("CARGO_BIN_EXE_octopaint");
    let mut command = Command::new(if shell.is_empty() { binary } else { "sh" });
    if !shell.is_empty() {
        command.args(["-c", &format!(r#"{shell} && exec "$0" "$@""#), binary]);
    }
    command.current_dir(studio.path("")).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// With no graphics driver unless `gpu` is set.
fn octopaint(studio: &Studio, arguments: &str, gpu: bool) -> Ran {
    let mut command = program(studio, "");
    command.args(arguments.split(' '));
    if !gpu {
        command
            .env("WGPU_BACKEND", "vulkan")
            .env("VK_ICD_FILENAMES", "none.json")
            .env("VK_DRIVER_FILES", "none.json");
    }
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), errors: text(output.stderr) }
}

fn two_boxes() -> Studio {
    Studio::with(&slab(slab(Default::default(), 0.0, 1.0), -3.0, -2.5), 64)
}

#[test]
fn info_measures_in_the_files_own_units() {
    let info: Value =
        serde_json::from_str(&octopaint(&two_boxes(), "info model.obj --json", false).out).unwrap();
    let measures = ["triangles", "area", "closed", "shells", "bounds"].map(|key| info[key].clone());
    assert_eq!(json!(measures), json!([24, 28.0, true, 2, [[-1.0, -1.0, -3.0], [1.0, 1.0, 1.0]]]));
}

#[test]
fn a_script_prints_a_line_for_each_command_and_needs_no_gpu() {
    let studio = two_boxes();
    fs::create_dir(studio.path("scripts")).unwrap();
    let script = r##"[
        Open(path: "../model.obj", resolution: 256, branching: 2), Fill(color: "#d8d0c0"), // the base coat
        Brush(color: "#c0392b", radius: 0.2, hardness: 0.8),
        Camera(eye: (0, 0, 20), target: (0, 0, 0), size: (1280, 720)),
        Drag(pixels: [(640, 360)]), Undo, Redo,
        Sample(points: [(0, 0, 1), (0.9, 0.9, 1)]), Stats, Save(path: "out.ron"),
    ]"##;
    fs::write(studio.path("scripts/a.ron"), format!("\u{feff}{}", script.replace('\n', "\r\n"))).unwrap();
    let ran = octopaint(&studio, "run scripts/a.ron --json", false);
    assert_eq!((ran.status, &*ran.errors), (0, ""));
    let rows: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let names: Vec<_> = rows.iter().map(|row| row["command"].as_str().unwrap()).collect();
    assert_eq!(names, ["Open", "Fill", "Brush", "Camera", "Drag", "Undo", "Redo", "Sample", "Stats", "Save"]);
    assert!(rows.iter().all(|row| row["seconds"].is_f64()));
    assert_eq!((&rows[0]["triangles"], &rows[4]["dabs"]), (&json!(24), &json!(1)));
    assert_eq!(rows[7]["colors"], json!([[0xc0, 0x39, 0x2b], [0xd8, 0xd0, 0xc0]]));
    let stat = |key| rows[8][key].as_u64().unwrap();
    assert!(["nodes", "bricks", "texels", "paint_bytes"].map(stat).iter().all(|&count| count > 0));
    assert_eq!(["gpu_bytes", "uploaded_bytes"].map(stat), [0, 0]);
    assert_eq!(rows[9]["bytes"], fs::metadata(studio.path("scripts/out.ron")).unwrap().len());
}

#[test]
fn a_wrong_script_names_the_line_and_runs_nothing_if_it_does_not_parse() {
    let studio = two_boxes();
    for (command, cause, runs) in [
        ("Splash()", "`Splash`", false),
        ("Brush(size: 2)", "`size`", false),
        (r#"Fill(color: "red")"#, "#rrggbb", false),
        (r#"Open(path: "model.obj", branching: 3)"#, "2, 4 or 8", false),
        ("Drag()", "Drag: Unexpected missing field named `pixels`", false),
        (r#"Undo(), Fill, Save(path: "./a.ron")"#, "would replace this script", false),
        (r#"Open(path: "C:\models\a.obj")"#, "backslash", false),
        ("Undo Redo", "a script is a list of commands", false),
        ("Brush(opacity: 2)", "Brush: opacity must be from 0 to 1", true),
        (r#"Render(path: "a.png")"#, "mesa-vulkan-drivers", true),
    ] {
        fs::write(
            studio.path("a.ron"),
            format!("[\nOpen(path: \"model.obj\"),\n// next\n{command},\nStats]"),
        )
        .unwrap();
        let ran = octopaint(&studio, "run a.ron --json", false);
        assert!(ran.errors.contains("a.ron: line 4: ") && ran.errors.contains(cause), "{}", ran.errors);
        assert_eq!((ran.status, ran.out.lines().count()), (1, usize::from(runs)));
    }
}

#[test]
fn render_draws_what_its_options_say() {
    let mut studio = two_boxes();
    studio.run(r#"Stroke(points: [(0, 0, 1)]), Save(path: "$/a.ron")"#);
    for (camera, middle) in [
        ("--view front", RED),
        ("--view back --ortho", WHITE),
        ("--eye 0,0,-9 --target 0,0,0 --fov 50", WHITE),
    ] {
        let ran = octopaint(
            &studio,
            &format!("render a.ron -o a.png --size 90x60 --shading unlit --background #0000ff {camera}"),
            true,
        );
        let picture = image::open(studio.path("a.png")).unwrap().into_rgb8();
        assert_eq!(
            (ran.status, picture.dimensions(), picture[(45, 30)].0, picture[(0, 0)].0),
            (0, (90, 60), middle, BACKGROUND)
        );
    }
}

#[test]
fn refused_input_exits_with_1_and_wrong_usage_with_2() {
    let studio = two_boxes();
    for (arguments, status, cause) in [
        ("info missing.obj", 1, "missing.obj: there is no such file"),
        ("run missing.ron", 1, "missing.ron: there is no such file"),
        ("render model.obj -o a.png", 1, "no usable graphics driver"),
        ("info", 2, "<FILE>"),
        ("inf model.obj", 2, "info, run, render, export"),
        ("model.obj --resolution 1000", 2, "power of two"),
        ("render model.obj -o a.png --size big", 2, "1280x720"),
        #[cfg(target_os = "linux")]
        ("model.obj", 1, "start Octopaint on a desktop"),
    ] {
        let ran = octopaint(&studio, arguments, false);
        assert!(
            ran.status == status && ran.out.is_empty() && ran.errors.contains(cause),
            "{arguments}: {}",
            ran.errors
        );
    }
}

#[test]
fn render_uses_a_named_view() {
    let mut studio = two_boxes();
    studio.run(r##"FillInterior(color: "#000000"), Section(plane: 2, point: (0, 0, 0.5)), SaveView(name: "Open"), RemoveSection(plane: 2), Save(path: "$/a.ron")"##);
    assert_eq!(
        octopaint(&studio, "render a.ron -o a.png --size 90x60 --shading unlit --view Open", true).status,
        0
    );
    assert_eq!(image::open(studio.path("a.png")).unwrap().into_rgb8()[(45, 30)].0, BLACK);
    assert!(
        octopaint(&studio, "render a.ron -o a.png --view Shut", true).errors.contains("choose from Open")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_desktop_entry_starts_this_very_program() {
    let studio = Studio::empty();
    assert!(
        program(&studio, "")
            .arg("desktop-entry")
            .env("XDG_DATA_HOME", studio.path("data"))
            .output()
            .unwrap()
            .status
            .success()
    );
    let entry = fs::read_to_string(studio.path("data/applications/octopaint.desktop")).unwrap();
    assert!(entry.contains(&format!(
        "Exec=\"{}\" %f",
        fs::canonicalize(env!("CARGO_BIN_EXE_octopaint")).unwrap().display()
    )));
    assert!(studio.path("data/icons/hicolor/scalable/apps/octopaint.svg").exists());
}

#[test]
fn scripts_and_brush_files_read_the_same_however_they_were_saved() {
    let studio = two_boxes();
    fs::create_dir(studio.path("brushes")).unwrap();
    let texts = [
        ("a.ron", "// Mine\n[\n  Undo, // again\n  AddLayer(name: \"é\"),\n]\n"),
        ("brushes/a.ron", "// Mine\n(\n  name: \"é\", // soft\n  flow: 0.5,\n)\n"),
    ];
    let savings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace('\n', " \t\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{}", text.trim_end()).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let read = savings.map(|save| {
        texts.iter().for_each(|(name, text)| fs::write(studio.path(name), save(text)).unwrap());
        let script = octopaint::editor::read_script(&studio.path("a.ron"))
            .unwrap()
            .into_iter()
            .map(|line| (line.command, line.line));
        let shelf = octopaint::formats::shelf::Shelf::open(Some(studio.path("brushes")));
        (
            script.collect::<Vec<_>>(),
            shelf.presets().map(|preset| (preset.name.clone(), preset.flow)).collect::<Vec<_>>(),
        )
    });
    assert!(
        read.iter().all(|own| *own == read[0] && own.0.len() == 2 && own.1 == [("é".to_owned(), 0.5)]),
        "{read:?}"
    );
}
