//! Times what a user waits for: `cargo bench -- [MODEL.obj] [GROUP...]`. With no model it uses a
//! generated one, and with no group it runs all of [`GROUPS`].
//! Each figure is the least of several runs, through the editor's own commands.

mod exchange;
mod kit;
mod safety;
mod seeing;

use std::{
    cell::Cell,
    error::Error,
    path::{Path, PathBuf},
    time::Instant,
};

use glam::{DVec2, DVec3, UVec2};
use octopaint::{
    editor::{Command, DisplayChange, Editor, Navigation, parse_script},
    formats,
    gpu::{Branching, Gpu},
    mesh::Soup,
    paint::{Brush, Reach},
    view::Side,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const GROUPS: [&str; 12] = [
    "strokes", "brushes", "layers", "jobs", "readers", "exports", "frames", "sections", "liquid", "crowd",
    "seeing", "safety",
];
const RUNS: usize = 5;
const SIZE: UVec2 = UVec2::new(1280, 720);

struct Bench {
    editor: Editor,
    model: PathBuf,
}

impl Bench {
    fn apply(&mut self, command: impl Into<Command>) -> Result {
        self.editor.apply(command.into())?;
        Ok(self.editor.wait()?)
    }

    fn script(&mut self, commands: &str) -> Result {
        parse_script(&format!("[{commands}]"))?.into_iter().try_for_each(|line| self.apply(line.command))
    }

    fn drag(&mut self, pixels: impl Iterator<Item = DVec2>) -> Result {
        self.apply(Command::Drag { pixels: pixels.collect(), pressures: Vec::new() })
    }

    fn draw(&mut self, pointer: Option<DVec2>) -> Result {
        self.editor.draw(pointer, 1.0)?;
        Ok(self.editor.wait()?)
    }

    fn time(
        &mut self,
        name: &str,
        prepare: impl Fn(&mut Self) -> Result,
        work: impl Fn(&mut Self) -> Result,
    ) -> Result {
        self.measure(name, prepare, work).map(drop)
    }

    /// The same, and gives the seconds.
    fn measure(
        &mut self,
        name: &str,
        prepare: impl Fn(&mut Self) -> Result,
        work: impl Fn(&mut Self) -> Result,
    ) -> Result<f64> {
        let mut least = f64::MAX;
        for _ in 0..RUNS {
            prepare(self)?;
            let start = Instant::now();
            work(self)?;
            least = least.min(start.elapsed().as_secs_f64());
        }
        println!("{name:<56}{:>9.1} ms", least * 1e3);
        Ok(least)
    }

    fn open(&mut self) -> Result {
        self.apply(Command::open(&self.model))
    }

    /// A soft brush whose radius is a share of the model.
    fn brush(&mut self, share: f64, reach: Reach) -> Result {
        let radius = share * self.editor.document()?.bounds().longest_side();
        self.apply(Command::brush(Brush { radius, hardness: 0.0, reach, ..Brush::default() }))
    }

    /// Soft dabs of many colours from every side, so that no brick is left uniform.
    fn paint_all_over(&mut self) -> Result {
        self.open()?;
        self.brush(0.8, Reach::Visible)?;
        let sides = [Side::Front, Side::Back, Side::Left, Side::Right, Side::Top, Side::Bottom];
        for (side, color) in
            sides.into_iter().zip(["c0392b", "27ae60", "2980b9", "f1c40f", "8e44ad", "101010"])
        {
            self.apply(Navigation::Look(side))?;
            self.script(&format!(
                "Brush(color: {color:?}, reach: Facing), Drag(pixels: [(600, 400), (680, 400)])"
            ))?;
            self.script(
                "Brush(reach: Through, opacity: 0.5), Drag(pixels: [(640, 400)]), Brush(opacity: 1)",
            )?;
        }
        self.apply(Navigation::Look(Side::Front))
    }
}

fn circle(step: u32) -> DVec2 {
    SIZE.as_dvec2() / 2.0 + DVec2::from_angle(f64::from(step) * 0.06) * 100.0
}

fn strokes(bench: &mut Bench, with: &str) -> Result {
    bench.time(&format!("open, {with}"), |_| Ok(()), Bench::open)?;
    for percent in [1, 5, 15] {
        let prepare = |bench: &mut Bench| {
            bench.open().and_then(|()| bench.brush(f64::from(percent) / 100.0, Reach::Visible))
        };
        let drag = |bench: &mut Bench| bench.drag((0..100).map(circle));
        bench.time(&format!("a circle in 100 frames, radius {percent}%, {with}"), prepare, drag)?;
    }
    Ok(())
}

/// Frames with planes that move, beside the same frame with none, and dabs on a cap beside dabs on the skin.
fn sections(bench: &mut Bench, painted: &Path) -> Result {
    bench.apply(Command::open(painted))?;
    let bounds = bench.editor.document()?.bounds();
    bench.script("Navigate(Look(Corner))")?;
    bench.time(
        "a whole frame, no plane",
        |bench| bench.script("Navigate(Orbit(degrees: (0.01, 0)))"),
        |bench| bench.draw(None),
    )?;
    let side = bounds.longest_side();
    let bands = format!(
        r##"FillInterior(bands: [(depth: {:e}, color: "#407030"), (depth: {:e}, color: "#f0f0d0")])"##,
        0.02 * side,
        0.08 * side
    );
    bench.time("fill the inside with bands", |_| Ok(()), |bench| bench.script(&bands))?;
    for (planes, keep) in [(2..3, "Common"), (0..3, "Common"), (0..3, "AllButCorner")] {
        bench.script(&format!("Keep({keep})"))?;
        let frames = Cell::new(0.0);
        let slide = |bench: &mut Bench| {
            let point = bounds.center() + side * 1e-3 * frames.replace(frames.get() + 1.0);
            planes.clone().try_for_each(|plane| {
                bench.apply(Command::Section { plane, point: Some(point), normal: None })
            })?;
            bench.draw(None)
        };
        bench.time(&format!("a whole frame, {} moving, {keep}", planes.len()), |_| Ok(()), slide)?;
    }
    for (place, cut) in [("the skin", ""), ("a cap", "Section(plane: 2)")] {
        let prepare = |bench: &mut Bench| {
            bench.open()?;
            bench.brush(0.05, Reach::Visible)?;
            bench.script(&format!("Navigate(Look(Front)), {cut}"))
        };
        bench.time(&format!("one 5% dab on {place}"), prepare, |bench| {
            bench.script("Drag(pixels: [(640, 440)])")
        })?;
        let line =
            |bench: &mut Bench| bench.drag((0..50).map(|x| DVec2::new(540.0 + 4.0 * f64::from(x), 440.0)));
        bench.time(&format!("a line of them in 50 frames on {place}"), prepare, line)?;
    }
    Ok(())
}

/// A pour over half the model, and a drop on the finest grid.
fn liquid(bench: &mut Bench) -> Result {
    bench.open()?;
    let bounds = bench.editor.document()?.bounds();
    let side = bounds.longest_side();
    let at = bounds.center() + DVec3::Z * side;
    for (name, resolution, share) in [("a 1% drop at 2048", 2048, 0.01), ("half the model at 512", 512, 1.0)]
    {
        let prepare = |bench: &mut Bench| {
            bench.open()?;
            bench.script(&format!("Liquid(resolution: {resolution}, drying: 0)"))
        };
        let pour =
            |bench: &mut Bench| bench.apply(Command::Pour { at, radius: Some(share * side), color: None });
        bench.time(&format!("pour {name}, just after opening"), prepare, pour)?;
        bench.time(
            "30 steps of it",
            |_| Ok(()),
            |bench| bench.apply(Command::Simulate { steps: 30, dry: None }),
        )?;
        println!("its wet cells: {}", bench.editor.liquid().map_or(0, |liquid| liquid.census().wet_cells));
        bench.time(
            "dry it",
            |bench| prepare(bench).and_then(|()| pour(bench)),
            |bench| bench.apply(Command::Dry),
        )?;
    }
    Ok(())
}

/// Paints the model all over, and saves that.
fn painting(bench: &mut Bench, path: &Path) -> Result {
    bench.paint_all_over()?;
    let stats = bench.editor.stats()?;
    println!(
        "painted all over: {} bricks, {} texels, {:.0} MB",
        stats.bricks,
        stats.texels,
        stats.paint_bytes as f64 / 1e6
    );
    bench.time(
        "undo a dab over the whole model",
        |bench| bench.apply(Command::Redo),
        |bench| bench.apply(Command::Undo),
    )?;
    bench.time("save it", |_| Ok(()), |bench| bench.apply(Command::Save { path: path.to_owned() }))?;
    bench.time("reopen it", |_| Ok(()), |bench| bench.apply(Command::open(path)))?;
    println!("its file: {:.0} MB", std::fs::metadata(path)?.len() as f64 / 1e6);

    Ok(())
}

fn frames(bench: &mut Bench, path: &Path) -> Result {
    bench.apply(Command::open(path))?;
    for branching in Branching::ALL {
        bench.apply(Command::Display(DisplayChange { branching: Some(branching), ..Default::default() }))?;
        let name = format!(
            "a whole frame, N = {} ({:.0} MB on the GPU)",
            branching.side(),
            bench.editor.stats()?.gpu_bytes as f64 / 1e6
        );
        bench.time(
            &name,
            |bench| bench.script("Navigate(Orbit(degrees: (0.1, 0)))"),
            |bench| bench.draw(None),
        )?;
    }
    bench.apply(Command::Display(DisplayChange {
        branching: Some(Branching::default()),
        ..Default::default()
    }))?;
    bench.brush(0.01, Reach::Visible)?;
    let press = |bench: &mut Bench| {
        bench
            .apply(Command::Press { pixel: circle(0), pressure: None, straight: false })
            .and_then(|()| bench.draw(Some(circle(0))))
    };
    let step = |bench: &mut Bench| {
        bench
            .apply(Command::Move { pixels: vec![circle(1)], pressures: Vec::new() })
            .and_then(|()| bench.draw(Some(circle(1))))
    };
    bench.time("a frame of a 1% stroke, from move to picture", press, step)
}

fn main() -> Result {
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let (groups, models): (Vec<String>, Vec<String>) =
        arguments.partition(|argument| GROUPS.contains(&&**argument));
    let wanted = |group: &str| groups.is_empty() || groups.iter().any(|own| own == group);
    let folder = tempfile::tempdir()?;
    let (model, painted) = (
        models.first().map_or(folder.path().join("ball.obj"), PathBuf::from),
        folder.path().join("painted.ron"),
    );
    if models.is_empty() {
        formats::write_obj(&model, &Soup::default().with_ball("ball", DVec3::ZERO, 1.0, 128))?;
    }
    let mut bench = Bench { editor: Editor::new(None), model };
    wanted("strokes").then(|| strokes(&mut bench, "no GPU")).transpose()?;
    wanted("brushes").then(|| kit::brushes(&mut bench)).transpose()?;
    wanted("layers").then(|| kit::layers(&mut bench)).transpose()?;
    bench.script("Tool(Brush)")?;
    wanted("readers").then(|| exchange::readers(&mut bench, folder.path())).transpose()?;
    ["jobs", "exports", "frames", "sections", "crowd", "seeing", "safety"]
        .into_iter()
        .any(wanted)
        .then(|| painting(&mut bench, &painted))
        .transpose()?;
    wanted("jobs").then(|| kit::jobs(&mut bench, &painted)).transpose()?;
    wanted("exports").then(|| exchange::exports(&mut bench, &painted)).transpose()?;

    let gpu = Gpu::open()?;
    println!("GPU: {}", gpu.name);
    bench.editor = Editor::new(Some(gpu));
    wanted("strokes").then(|| strokes(&mut bench, "with upload")).transpose()?;
    wanted("frames").then(|| frames(&mut bench, &painted)).transpose()?;
    wanted("sections").then(|| sections(&mut bench, &painted)).transpose()?;
    wanted("seeing").then(|| seeing::seeing(&mut bench, &painted)).transpose()?;
    wanted("safety").then(|| safety::safety(&mut bench, &painted)).transpose()?;
    wanted("liquid").then(|| liquid(&mut bench)).transpose()?;
    wanted("crowd").then(|| exchange::crowd(&mut bench, &painted)).transpose().map(drop)
}
