//! The editor: its state, and the one function that changes it.
//!
//! The window, scripts, tests and benchmarks all send [`Command`]s to [`Editor::apply`], and read
//! the state back through `&Editor`.

mod apply;
mod brushes;
mod command;
mod decals;
mod detail;
mod display;
mod distance;
mod duration;
mod export;
mod fills;
mod frames;
mod gesture;
mod history;
mod interior;
mod jobs;
mod labels;
mod layers;
mod limits;
mod liquid;
mod models;
mod navigation;
mod opening;
mod outcome;
mod parts;
mod pictures;
mod portals;
mod recovery;
mod revival;
mod samples;
mod script;
mod sections;
mod setup;
mod slices;
mod stats;
mod surfaces;
mod tools;
mod uploads;
mod views;

use std::{
    mem::Discriminant,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{DVec2, DVec3, UVec2};

pub use self::{
    brushes::load_tip,
    command::{Command, Navigation},
    decals::{Decal, PlacedDecal},
    display::{Display, DisplayChange, DisplaySettings},
    export::{Export, USUAL_FILAMENTS, parse_size},
    fills::{DEFAULT_CREASE, DEFAULT_TOLERANCE},
    gesture::{CloneSource, Gesture, Kit},
    interior::INTERIOR_RESOLUTIONS,
    jobs::{FinishedJob, Job},
    layers::LayerChange,
    liquid::Liquid,
    outcome::{CommandError, Outcome},
    parts::PartRef,
    pictures::{LARGEST_PICTURE, viewport_for},
    samples::{SAMPLES, Sample},
    script::{ScriptLine, parse_script, read_script},
    stats::Stats,
    tools::Tool,
};
use crate::{
    color::Srgb,
    document::{Document, Revision, Setup},
    formats::{Stamp, shelf::Shelf},
    gpu::Gpu,
    paint::{Brush, Picture},
    progress::Progress,
    view::View,
};

/// The viewport's size until a window or a script sets it.
const FIRST_SIZE: UVec2 = UVec2::new(1280, 720);

/// A document, and where it is kept.
struct Workspace {
    document: Document,
    liquid: Liquid,
    /// The model or project that was opened, or the project that was saved since.
    source: Option<PathBuf>,
    /// Of that file, as it was then.
    stamp: Option<Stamp>,
    saved: SavedState,
}

/// What tells whether a document has changed. The camera does not count.
#[derive(PartialEq)]
struct SavedState {
    revision: Revision,
    setup: Setup,
    liquid_version: u64,
}

impl SavedState {
    fn of(document: &Document, liquid: &Liquid) -> Self {
        Self {
            revision: document.history().revision(),
            setup: document.setup().clone(),
            liquid_version: liquid.version,
        }
    }

    /// For work that is in no file. No document is ever in this state.
    fn never(self) -> Self {
        Self { liquid_version: u64::MAX, ..self }
    }
}

pub struct Editor {
    workspace: Option<Workspace>,
    view: View,
    tool: Tool,
    brush: Brush,
    /// The picture that the brush names.
    tip: Option<Arc<Picture>>,
    shelf: Shelf,
    recent: Vec<Srgb>,
    /// The longest side of the model that the brush's radius was last used on.
    brush_scale: Option<f64>,
    radius_given: bool,
    gesture: Option<Gesture>,
    /// Where a straight line was pressed, while it is being drawn.
    line_from: Option<DVec2>,
    /// Of the last stroke, in the world.
    last_end: Option<DVec3>,
    source: Option<CloneSource>,
    decal: Option<PlacedDecal>,
    /// The kind of command that made a step, and the state that it led to.
    amendable: Option<(Discriminant<Command>, Revision)>,
    limits: limits::Limits,
    /// Of the command that is running.
    progress: Progress,
    settings: DisplaySettings,
    /// None until something has to be drawn.
    display: Option<Display>,
    has_a_window: bool,
    recovery: Option<recovery::Recovery>,
}

impl Editor {
    /// With no GPU given, one is opened when a command needs it.
    pub fn new(gpu: Option<Gpu>) -> Self {
        Self {
            workspace: None,
            view: View { camera: Default::default(), size: FIRST_SIZE },
            tool: Tool::default(),
            brush: Brush::default(),
            brush_scale: None,
            radius_given: false,
            tip: None,
            shelf: Shelf::default(),
            recent: Vec::new(),
            gesture: None,
            line_from: None,
            last_end: None,
            source: None,
            decal: None,
            amendable: None,
            limits: Default::default(),
            progress: Progress::default(),
            settings: DisplaySettings::default(),
            display: gpu.map(Display::new),
            has_a_window: false,
            recovery: None,
        }
    }

    pub fn document(&self) -> Result<&Document, CommandError> {
        self.workspace.as_ref().map(|workspace| &workspace.document).ok_or(CommandError::NoDocument)
    }

    /// Forgets all that belonged to the document before.
    fn set_workspace(
        &mut self,
        workspace: Option<Workspace>,
        recovered: Option<crate::formats::project::Claim>,
    ) {
        if let Some(recovery) = &mut self.recovery {
            recovery.start_over(recovered);
        }
        (self.gesture, self.line_from, self.last_end, self.source, self.decal, self.amendable) =
            Default::default();
        self.workspace = workspace;
        self.set_limits(None, None);
    }

    /// The model's up, in the world.
    fn up(&self) -> DVec3 {
        self.view.camera.up_axis.frame().y_axis
    }

    pub fn clone_source(&self) -> Option<CloneSource> {
        self.source
    }

    fn document_mut(&mut self) -> Result<&mut Document, CommandError> {
        self.workspace.as_mut().map(|workspace| &mut workspace.document).ok_or(CommandError::NoDocument)
    }

    /// The model or project that was opened, or the project that was saved since.
    pub fn source(&self) -> Option<&Path> {
        self.workspace.as_ref()?.source.as_deref()
    }

    /// Its file's name, or else its active model's.
    pub fn document_name(&self) -> Option<String> {
        let of_file = self.source().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
        of_file.or_else(|| Some(self.document().ok()?.active_model().name.clone()))
    }

    /// Whether `path` is the document's own file, and something else has written to it since.
    pub fn has_changed_on_disk(&self, path: &Path) -> bool {
        let Some(Workspace { source: Some(source), stamp, .. }) = &self.workspace else { return false };
        path.canonicalize().is_ok_and(|path| source.canonicalize().is_ok_and(|own| own == path))
            && Stamp::of(path) != *stamp
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.workspace.as_ref().is_some_and(|Workspace { document, liquid, saved, .. }| {
            document.history().revision() != saved.revision
                || *document.setup() != saved.setup
                || liquid.version != saved.liquid_version
        })
    }

    pub fn liquid(&self) -> Option<&Liquid> {
        self.workspace.as_ref().map(|workspace| &workspace.liquid)
    }

    /// Whether a run is under way.
    pub fn has_liquid(&self) -> bool {
        self.liquid().is_some_and(Liquid::is_under_way)
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn tool(&self) -> Tool {
        self.tool
    }

    pub fn brush(&self) -> &Brush {
        &self.brush
    }

    pub fn is_mid_stroke(&self) -> bool {
        self.gesture.is_some()
    }

    pub fn settings(&self) -> &DisplaySettings {
        &self.settings
    }

    pub fn display(&self) -> Option<&Display> {
        self.display.as_ref()
    }
}
