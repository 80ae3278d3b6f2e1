//! An editor that is driven and timed.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use glam::DVec2;
use octopaint::{
    editor::{Command, Editor, Navigation, parse_script},
    paint::{Brush, Reach},
    view::Side,
};

use super::Result;

const RUNS: usize = 5;
/// No further run begins after so many seconds.
const ENOUGH: f64 = 1.0;

/// What a user is doing meanwhile.
#[derive(Clone, Copy)]
pub enum Wait {
    Frame,
    Click,
    /// Of a hundred frames.
    Stroke,
    /// Behind a progress bar.
    Job,
}

impl Wait {
    /// The seconds that go unnoticed.
    fn patience(self) -> f64 {
        match self {
            Self::Frame => 1.0 / 60.0,
            Self::Click => 0.1,
            Self::Stroke => 100.0 * Self::Frame.patience(),
            Self::Job => 1.0,
        }
    }
}

pub struct Row {
    pub name: String,
    /// Its time over a user's patience.
    pub felt: f64,
}

pub struct Bench {
    pub editor: Editor,
    pub model: PathBuf,
    /// It lasts for all of a model's groups.
    pub folder: PathBuf,
    /// Of the rows that follow.
    pub wait: Wait,
    pub rows: Vec<Row>,
}

impl Bench {
    pub fn new(editor: Editor, model: &Path, folder: &Path, wait: Wait) -> Self {
        Self { editor, model: model.to_owned(), folder: folder.to_owned(), wait, rows: Vec::new() }
    }

    pub fn note(&mut self, name: &str, seconds: f64) {
        println!("{name:<56}{:>9.2} ms", seconds * 1e3);
        self.rows.push(Row { name: name.to_owned(), felt: seconds / self.wait.patience() });
    }

    /// The same, with the longest that the window's thread was held meanwhile.
    pub fn note_held(&mut self, name: &str, seconds: f64, held: f64) {
        println!("{name:<56}{:>9.2} ms, held {:.0}", seconds * 1e3, held * 1e3);
        self.rows.push(Row {
            name: name.to_owned(),
            felt: (seconds / self.wait.patience()).max(held / Wait::Click.patience()),
        });
    }

    /// A project of the model painted all over, which is made when first asked for.
    pub fn painted(&self) -> Result<PathBuf> {
        let path = self.folder.join("painted.ron");
        if !path.exists() {
            let mut painter = Self::new(Editor::new(None), &self.model, &self.folder, self.wait);
            painter.paint_all_over()?;
            painter.apply(Command::Save { path: path.clone() })?;
        }
        Ok(path)
    }

    pub fn apply(&mut self, command: impl Into<Command>) -> Result {
        self.editor.apply(command.into())?;
        Ok(self.editor.wait()?)
    }

    pub fn script(&mut self, commands: &str) -> Result {
        parse_script(&format!("[{commands}]"))?.into_iter().try_for_each(|line| self.apply(line.command))
    }

    pub fn drag(&mut self, pixels: impl Iterator<Item = DVec2>) -> Result {
        self.apply(Command::Drag { pixels: pixels.collect(), pressures: Vec::new() })
    }

    pub fn draw(&mut self, pointer: Option<DVec2>) -> Result {
        self.editor.draw(pointer, 1.0)?;
        Ok(self.editor.wait()?)
    }

    pub fn time(
        &mut self,
        name: &str,
        prepare: impl Fn(&mut Self) -> Result,
        work: impl Fn(&mut Self) -> Result,
    ) -> Result {
        self.measure(name, prepare, work).map(drop)
    }

    /// The same, and gives the seconds.
    pub fn measure(
        &mut self,
        name: &str,
        prepare: impl Fn(&mut Self) -> Result,
        work: impl Fn(&mut Self) -> Result,
    ) -> Result<f64> {
        let (mut least, begun) = (f64::MAX, Instant::now());
        for _ in (0..RUNS).take_while(|_| begun.elapsed().as_secs_f64() < ENOUGH) {
            prepare(self)?;
            let start = Instant::now();
            work(self)?;
            least = least.min(start.elapsed().as_secs_f64());
        }
        self.note(name, least);
        Ok(least)
    }

    pub fn open(&mut self) -> Result {
        self.apply(Command::open(&self.model))
    }

    /// A soft brush whose radius is a share of the model.
    pub fn brush(&mut self, share: f64, reach: Reach) -> Result {
        let radius = share * self.editor.document()?.bounds().longest_side();
        self.apply(Command::brush(Brush { radius, hardness: 0.0, reach, ..Brush::default() }))
    }

    /// Soft dabs of many colours from every side, so that no brick is left uniform.
    pub fn paint_all_over(&mut self) -> Result {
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
