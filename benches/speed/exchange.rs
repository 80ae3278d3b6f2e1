//! Readers and unwrapping beside Blender's, each export, and a scene of many small models.

use std::{fs, path::Path, process};

use octopaint::{
    bake::Charts,
    editor::{Command, Navigation},
    formats,
    mesh::Mesh,
};
use serde_json::Value;

use super::{
    Bench, Result,
    features::{self, NUDGE, TEXTURE},
};

const CROWD: (u32, u32) = (10, 5);

/// One run, since it takes seconds. None if it is not installed.
fn blender(task: &str, model: &Path) -> Option<Value> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/readers/blender.py");
    let mut command = process::Command::new("blender");
    command
        .args(["-b", "--factory-startup", "-P"])
        .arg(script)
        .args(["--", task])
        .arg(model)
        .arg(TEXTURE.to_string());
    let output = String::from_utf8(command.output().ok()?.stdout).ok()?;
    serde_json::from_str(output.lines().rfind(|line| line.starts_with('{'))?).ok()
}

fn compare(ours: f64, theirs: Option<f64>) {
    match theirs {
        Some(theirs) => println!("{:<56}{:>9.2} ms, {:.1} x ours", "  Blender", theirs * 1e3, theirs / ours),
        None => println!("  Blender did not run"),
    }
}

fn binary_stl(mesh: &Mesh) -> Vec<u8> {
    let count = mesh.triangles().len() as u32;
    let mut bytes = [&[0; 80][..], &count.to_le_bytes()].concat();
    for triangle in 0..count {
        let [a, b, c] = mesh.corners(triangle).map(|corner| mesh.fit().to_world(corner).as_vec3());
        bytes.extend_from_slice(bytemuck::bytes_of(&[mesh.normal(triangle), a, b, c]));
        bytes.extend([0; 2]);
    }
    bytes
}

/// Reading goes as far as a welded mesh with its BVH, its colours and its decoded textures.
pub fn readers(bench: &mut Bench) -> Result {
    let folder = bench.folder.clone();
    bench.open()?;
    let mesh = bench.editor.document()?.active_model().mesh().clone();
    let [stl, ply, glb, obj, print] =
        ["stl", "ply", "glb", "obj", "3mf"].map(|extension| folder.join("plain").with_extension(extension));
    fs::write(&stl, binary_stl(&mesh))?;
    [&ply, &glb, &obj, &print]
        .into_iter()
        .try_for_each(|path| bench.script(&format!("Export(path: {path:?})")))?;
    for (name, path) in [
        ("OBJ", bench.model.clone()),
        ("OBJ with UVs", obj),
        ("STL", stl),
        ("PLY", ply),
        ("GLB", glb),
        ("3MF", print),
    ] {
        let ours = bench.measure(
            &format!("read {name}"),
            |_| Ok(()),
            |_| Ok(formats::read_model(&path, false, &Default::default()).map(drop)?),
        )?;
        if name != "3MF" {
            compare(ours, blender("import", &path).and_then(|result| result["import"].as_f64()));
        }
    }

    let unwrap = || Charts::new(mesh.positions(), mesh.triangles()).pack(TEXTURE);
    let (ours, theirs) = (
        bench.measure("unwrap", |_| Ok(()), |_| Ok(unwrap().map(drop)?))?,
        blender("unwrap", &bench.model).unwrap_or_default(),
    );
    compare(ours, theirs["unwrap"].as_f64());
    let density = f64::from(unwrap()?.density) * mesh.fit().bounds.longest_side() / mesh.fit().size;
    println!(
        "pixels along the model: {density:.0}; Blender's: {:.0}",
        theirs["density"].as_f64().unwrap_or(f64::NAN)
    );
    Ok(())
}

pub fn exports(bench: &mut Bench) -> Result {
    let painted = &bench.painted()?;
    bench.apply(Command::open(painted))?;
    let folder = bench.folder.clone();
    let path = |name: &str| folder.join(name);
    for (planes, exports) in [
        ("", features::exports(bench, &folder)),
        ("Section(plane: 0), Section(plane: 1)", features::cut_exports(&folder)),
    ] {
        bench.script(planes)?;
        for (name, export) in exports {
            bench.time(&name, |_| Ok(()), |bench| bench.script(&export))?;
        }
    }

    let open = Command::Open { path: path("a.glb"), resolution: Some(2048), branching: None };
    let first_look = |bench: &mut Bench| {
        Ok(bench.editor.begin(&open)?.ok_or("opening is a job")?.run_aside(&Default::default()).map(drop)?)
    };
    bench.time("open that GLB until it shows", |_| Ok(()), first_look)?;
    bench.time("open it with all its colours", |_| Ok(()), |bench| bench.apply(open.clone()))?;
    bench.script("Drag(pixels: [(600, 400), (680, 400)])")?;
    bench.time(
        "retouch it, and export its own page",
        |_| Ok(()),
        |bench| bench.script(&format!("Export(path: {:?}, textures_only: true)", path("a.png"))),
    )
}

/// Copies of the painting at resolution 512, which fill the viewport together.
pub fn crowd(bench: &mut Bench) -> Result {
    let painted = &bench.painted()?;
    let small = painted.with_file_name("small.ron");
    bench.script(&format!("Open(path: {painted:?}), Resolution(resolution: 512), Save(path: {small:?})"))?;
    let side = bench.editor.document()?.bounds().longest_side();
    for index in 1..CROWD.0 * CROWD.1 {
        let [x, y] = [index % CROWD.0, index / CROWD.0].map(|step| f64::from(step) * side);
        bench.script(&format!("AddModel(path: {small:?}), Place(offset: ({x}, {y}, 0))"))?;
    }
    bench.apply(Navigation::Frame)?;
    let start = std::time::Instant::now();
    bench.draw(None)?;
    while bench.editor.display().is_some_and(|display| display.is_baking()) {
        std::thread::sleep(std::time::Duration::from_millis(5));
        bench.draw(None)?;
    }
    println!("{:<56}{:>9.2} ms", "baking 50 models in the background", start.elapsed().as_secs_f64() * 1e3);

    let mut pictures = Vec::new();
    for (name, distant) in [("trees", false), ("textures", true)] {
        let prepare = |bench: &mut Bench| {
            bench.script(&format!("Display(distant_textures: {})", !distant))?;
            bench.draw(None)?;
            bench.script(&format!("Display(distant_textures: {distant})"))
        };
        bench.time(&format!("a frame of 50 models, from their {name}"), prepare, |bench| bench.draw(None))?;
        pictures.push(bench.editor.display().and_then(|display| display.read()).ok_or("nothing was drawn")??);
    }
    let gap = |(a, b): (&image::Rgba<u8>, &image::Rgba<u8>)| {
        (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
    };
    let mut gaps: Vec<u8> =
        pictures[0].pixels().zip(pictures[1].pixels()).map(gap).filter(|&gap| gap > 0).collect();
    gaps.sort_unstable();
    let at = |share: f64| gaps.get((gaps.len() as f64 * share) as usize).copied().unwrap_or(0);
    println!(
        "{} pixels differ: by {} at the median, and {} at the 99th percentile",
        gaps.len(),
        at(0.5),
        at(0.99)
    );
    let x_ray = |bench: &mut Bench| bench.script(&format!("Display(shading: XRay), {NUDGE}"));
    bench.time("a frame of 50 models, XRay", x_ray, |bench| bench.draw(None))
}
