//! The editor: its state, and the one function that changes it.
//!
//! The window, scripts, tests and benchmarks all send [`Command`]s to [`Editor::apply`], and read
//! the state back through `&Editor`.

mod apply;
mod command;
mod display;
mod files;
mod gesture;
mod layers;
mod navigation;
mod outcome;
mod samples;
mod script;
mod tools;

use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};
use image::RgbImage;

pub use self::{
    command::{Command, Navigation},
    display::{Display, DisplaySettings},
    files::{DEFAULT_RESOLUTION, FileJob, FinishedJob},
    gesture::Gesture,
    outcome::{CommandError, Outcome, Stats},
    samples::{SAMPLES, Sample},
    script::{ScriptLine, parse_script, read_script},
    tools::Tool,
};
use crate::{
    color::Srgb,
    document::{Document, Hit, Revision},
    gpu::{Gpu, Nodes},
    paint::Brush,
    render::{Cursor, Frame, Shading},
    view::View,
};

/// The viewport's size until a window or a script sets it.
const FIRST_SIZE: UVec2 = UVec2::new(1280, 720);

/// A document, and where it is kept.
struct Workspace {
    document: Document,
    /// The model or project that was opened, or the project that was saved since.
    source: Option<PathBuf>,
    saved: Revision,
}

pub struct Editor {
    workspace: Option<Workspace>,
    view: View,
    tool: Tool,
    brush: Brush,
    /// The longest side of the model that the brush's radius was last used on.
    brush_scale: Option<f64>,
    radius_given: bool,
    gesture: Option<Gesture>,
    settings: DisplaySettings,
    /// None until something has to be drawn.
    display: Option<Display>,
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
            gesture: None,
            settings: DisplaySettings::default(),
            display: gpu.map(Display::new),
        }
    }

    pub fn document(&self) -> Result<&Document, CommandError> {
        self.workspace.as_ref().map(|workspace| &workspace.document).ok_or(CommandError::NoDocument)
    }

    fn document_mut(&mut self) -> Result<&mut Document, CommandError> {
        self.workspace.as_mut().map(|workspace| &mut workspace.document).ok_or(CommandError::NoDocument)
    }

    /// The model or project that was opened, or the project that was saved since.
    pub fn source(&self) -> Option<&Path> {
        self.workspace.as_ref()?.source.as_deref()
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.workspace
            .as_ref()
            .is_some_and(|workspace| workspace.document.history().revision() != workspace.saved)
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

    /// The surface that is seen at a pixel.
    pub fn hit_at(&self, pixel: DVec2) -> Option<Hit> {
        self.document().ok()?.cast(self.view.ray(pixel))
    }

    /// What the user should know while the GPU shows less detail than the document has.
    pub fn softened(&self) -> Option<String> {
        let pairs = self.display.as_ref()?.models().iter().zip(self.document().ok()?.models());
        let (shown, _) =
            pairs.map(|(on_gpu, model)| (on_gpu.skin.finest(), model.skin.level())).find(|(a, b)| a < b)?;
        Some(format!(
            "the GPU's budget is full, so the paint is shown at resolution {}; the document keeps all its detail",
            shown.resolution()
        ))
    }

    pub fn stats(&self) -> Result<Stats, CommandError> {
        let (document, branching) = (self.document()?, self.settings.branching);
        let history_bytes = document.history().bytes();
        let mut stats = Stats { branching: branching.side(), history_bytes, ..Stats::default() };
        for (index, skin) in document.models().iter().map(|model| &model.skin).enumerate() {
            if let Some(display) = &self.display {
                let on_gpu = &display.models()[index];
                stats.count(skin, on_gpu.skin.nodes());
                stats.gpu_bytes += on_gpu.skin.bytes() + on_gpu.geometry.bytes();
                stats.uploaded_bytes = display.uploaded_bytes();
            } else {
                let mut nodes = Nodes::new(branching, skin.level(), skin.composite().background());
                skin.bricks().for_each(|(_, brick)| nodes.set(brick.key, Some(0)));
                stats.count(skin, &nodes);
            }
        }
        Ok(stats)
    }

    /// Brings the window's picture up to date, with the brush's outline under the pointer, and
    /// returns whether anything had to be drawn.
    pub fn draw(&mut self, pointer: Option<DVec2>, pixels_per_point: f32) -> Result<bool, CommandError> {
        let Brush { radius, hardness, .. } = self.brush;
        let hit = pointer.filter(|_| self.tool.has_radius()).and_then(|pixel| self.hit_at(pixel));
        let cursor = hit.map(|hit| Cursor { center: hit.position, radius, hardness });
        let (frame, mid_stroke) = (Frame { cursor, pixels_per_point, ..self.frame()? }, self.is_mid_stroke());
        Ok(self.open_display()?.draw(&frame, mid_stroke))
    }

    /// The viewport with nothing of the interface in it.
    pub fn picture(
        &mut self,
        shading: Option<Shading>,
        background: Option<Srgb>,
    ) -> Result<RgbImage, CommandError> {
        let frame = Frame { shading: shading.unwrap_or(self.settings.shading), background, ..self.frame()? };
        let display = self.open_display()?;
        display.draw(&frame, false);
        Ok(display.read().expect("a picture was just drawn")?)
    }

    /// Returns when the GPU, if one is open, has done all that it was given.
    pub fn wait(&self) -> Result<(), CommandError> {
        Ok(self.display.iter().try_for_each(|display| display.gpu().wait())?)
    }

    fn frame(&self) -> Result<Frame, CommandError> {
        let (bounds, shading) = (self.document()?.bounds(), self.settings.shading);
        Ok(Frame { view: self.view, bounds, shading, background: None, cursor: None, pixels_per_point: 1.0 })
    }

    fn open_display(&mut self) -> Result<&mut Display, CommandError> {
        match &mut self.display {
            Some(display) => Ok(display),
            closed => {
                let display = closed.insert(Display::new(Gpu::open()?));
                if let Some(workspace) = &mut self.workspace {
                    display.show(self.settings.upload(display.gpu(), &mut workspace.document));
                }
                Ok(display)
            }
        }
    }

    /// Uploads what has changed, if a GPU is open.
    fn sync(&mut self) {
        if let (Some(display), Some(workspace)) = (&mut self.display, &mut self.workspace) {
            display.sync(&mut workspace.document);
        }
    }
}
