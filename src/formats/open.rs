//! Opening a project, or a model with its colours as a bottom layer.

use std::{path::Path, sync::Arc};

use super::{Fault, FileError, ModelFile, holds_a_project, project, read_model, read_text};
use crate::{
    document::{Document, Model, Source, Spill},
    layers::{Canvas, Room, TooLarge},
    look::Coloring,
    progress::Progress,
    tree::Level,
    view::Camera,
};

pub const DEFAULT_LEVEL: Level = Level(8);

/// Colours on so many bricks are there in a tenth of a second.
const QUICK_BRICKS: usize = 12_000;

/// How a model is to be opened.
#[derive(Clone, Copy)]
pub struct Opening {
    /// By default, what its textures need.
    pub level: Option<Level>,
    pub room: Room,
    /// Whether coarse colours will do at first.
    pub hurried: bool,
}

/// What a file held.
pub struct Opened {
    pub document: Document,
    pub spill: Spill,
    /// A project has one; a model has none.
    pub camera: Option<Camera>,
    pub warnings: Vec<String>,
    /// After a hurried opening, the skin that is to take the place of the coarse one.
    pub unfinished: Option<Unfinished>,
}

pub struct Unfinished(Coloring, Level);

impl Unfinished {
    pub fn finish(self, progress: &Progress) -> Canvas {
        Model::colored_skin(&self.0, self.1, progress)
    }
}

pub fn open(path: &Path, opening: Opening, progress: &Progress) -> Result<Opened, FileError> {
    if holds_a_project(path) {
        progress.report("Reading", 0.0);
        return read_text(path)
            .and_then(|text| project::read(&text, opening.room, progress))
            .map_err(|fault| fault.of(path));
    }
    let ModelFile { mesh, look, pixels, unit, fingerprints, mut warnings } =
        read_model(path, false, progress)?;
    Fault::ensure_room("its mesh", mesh.bytes(), opening.room.bytes).map_err(|fault| fault.of(path))?;
    let (mesh, look, name) =
        (Arc::new(mesh), Arc::new(look), path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
    let (mut level, mut unfinished) = (opening.level.unwrap_or(DEFAULT_LEVEL), None);
    let skin = if look.has_colors() {
        let coloring = Coloring::new(Arc::clone(&mesh), Arc::clone(&look), pixels);
        let finest_up_to = |level: Level, accepts: &dyn Fn(Level) -> bool| {
            (0..=level.0).map(Level).rfind(|&level| accepts(level))
        };
        let wanted = opening
            .level
            .unwrap_or_else(|| coloring.wanted_level().map_or(level, |wanted| wanted.max(level)));
        let fitting = finest_up_to(wanted, &|level| coloring.fits(level, opening.room));
        level = fitting
            .filter(|&fitting| fitting == wanted || opening.level.is_none())
            .ok_or_else(|| Fault::Invalid(TooLarge(opening.room).to_string()).of(path))?;
        if level < wanted {
            let (wanted, level) = (wanted.resolution(), level.resolution());
            warnings.push(format!(
                "{}: its colours need resolution {wanted}, but the memory budget has room only for {level}",
                path.display()
            ));
        }
        let first = finest_up_to(level, &|level| !opening.hurried || coloring.bricks(level) <= QUICK_BRICKS)
            .unwrap_or(level);
        let skin = Model::colored_skin(&coloring, first, progress);
        unfinished = (first < level).then_some(Unfinished(coloring, level));
        skin
    } else {
        Model::bare_skin(mesh, level)
    };
    let model =
        Model { source: Source::new(path, fingerprints, unit, look, level), ..Model::with_skin(name, skin) };
    Ok(Opened {
        document: Document::new(vec![model]),
        spill: Spill::default(),
        camera: None,
        warnings,
        unfinished,
    })
}
