//! Times what a user waits for: `cargo bench --bench speed -- [MODEL...] [GROUP...]`. A model is an OBJ file, or the
//! name of a generated one. By default it takes every generated model and every group, and it ends with the longest
//! waits. A figure is the least of several runs through the editor's own commands, or one through the window's frame loop.

mod app;
mod bench;
mod exchange;
mod features;
mod frames;
mod growth;
mod kit;
mod liquid;
mod lookup;
mod models;
mod painting;
mod safety;
mod seeing;
mod window;

use std::path::PathBuf;

use glam::{DVec2, UVec2};
use octopaint::{editor::Editor, formats, gpu::Gpu};

use self::bench::{Bench, Row, Wait};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: UVec2 = UVec2::new(1280, 720);
const LONGEST_WAITS: usize = 25;

/// Its name, whether the editor has a GPU, what its rows are unless they say otherwise, and what times them.
type Group = (&'static str, bool, Wait, fn(&mut Bench) -> Result);

const GROUPS: [Group; 16] = [
    ("strokes", false, Wait::Stroke, painting::strokes),
    ("uploads", true, Wait::Stroke, painting::strokes),
    ("brushes", false, Wait::Stroke, kit::brushes),
    ("layers", false, Wait::Stroke, kit::layers),
    ("jobs", false, Wait::Job, kit::jobs),
    ("projects", false, Wait::Job, painting::projects),
    ("readers", false, Wait::Job, exchange::readers),
    ("exports", false, Wait::Job, exchange::exports),
    ("frames", true, Wait::Frame, frames::frames),
    ("sections", true, Wait::Frame, frames::sections),
    ("seeing", true, Wait::Frame, seeing::seeing),
    ("liquid", true, Wait::Job, liquid::liquid),
    ("safety", true, Wait::Click, safety::safety),
    ("crowd", true, Wait::Frame, exchange::crowd),
    ("window", false, Wait::Frame, window::window),
    ("growth", true, Wait::Job, growth::growth),
];

/// It has a model of its own, so it runs once.
const LOOKUP: &str = "lookup";

/// A pixel of the path that strokes follow.
fn circle(step: u32) -> DVec2 {
    SIZE.as_dvec2() / 2.0 + DVec2::from_angle(f64::from(step) * 0.06) * 100.0
}

fn main() -> Result {
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let (groups, mut models): (Vec<String>, Vec<String>) =
        arguments.partition(|argument| argument == LOOKUP || GROUPS.iter().any(|group| group.0 == argument));
    let wanted = |group: &str| groups.is_empty() || groups.iter().any(|own| own == group);
    if models.is_empty() && groups != [LOOKUP] {
        models.extend(models::GENERATED.map(|(name, _)| name.to_owned()));
    }
    let (gpu, mut rows) = (Gpu::open()?, Vec::<(String, Row)>::new());
    println!("GPU: {}", gpu.name);
    wanted(LOOKUP).then(|| lookup::lookup(&gpu)).transpose()?;

    for name in models {
        let (folder, mut model) = (tempfile::tempdir()?, PathBuf::from(&name));
        if let Some((_, make)) = models::GENERATED.into_iter().find(|(own, _)| *own == name) {
            model = folder.path().join("model.obj");
            formats::write_obj(&model, &make())?;
        }
        for (group, has_gpu, wait, run) in GROUPS.into_iter().filter(|group| wanted(group.0)) {
            println!("\n{name}: {group}");
            let mut bench =
                Bench::new(Editor::new(has_gpu.then(|| gpu.clone())), &model, folder.path(), wait);
            // A model may be too large for one feature, or have no inside.
            if let Err(error) = run(&mut bench) {
                println!("it stopped: {error}");
            }
            rows.extend(bench.rows.into_iter().map(|row| (name.clone(), row)));
        }
    }

    if rows.is_empty() {
        return Ok(());
    }
    rows.sort_by(|a, b| b.1.felt.total_cmp(&a.1.felt));
    println!("\nThe longest waits, as multiples of what goes unnoticed:");
    for (model, Row { name, felt }) in rows.iter().take(LONGEST_WAITS) {
        println!("{felt:>8.1}  {model}: {name}");
    }
    Ok(())
}
