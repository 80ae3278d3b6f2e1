//! Drawing the editor's frames, and keeping the GPU in step with the document.

use glam::DVec2;

use super::{CommandError, Display, Editor, Tool, Workspace};
use crate::{
    color::Srgb,
    gpu::Gpu,
    paint::Brush,
    render::{Cursor, Frame, Shading},
};

impl Editor {
    /// What the user should know while the GPU shows less detail than the document has.
    pub fn softened(&self) -> Option<String> {
        let (display, document) = (self.display.as_ref()?, self.document().ok()?);
        let mut levels = document.canvas_ids().map(|id| {
            (display.models()[id.model].mirror(id.inside).finest(), document.canvas(id).detail().deepest())
        });
        let (shown, _) = levels.find(|(shown, painted)| shown < painted)?;
        Some(format!(
            "the GPU's budget is full, so the paint is shown at resolution {}; the document keeps all its detail",
            shown.resolution()
        ))
    }

    /// Brings the window's picture up to date, with the brush's outline under the pointer, and
    /// returns whether anything had to be drawn.
    pub fn draw(&mut self, pointer: Option<DVec2>, pixels_per_point: f32) -> Result<bool, CommandError> {
        let Brush { radius, hardness, .. } = self.brush;
        let hit = pointer.filter(|_| self.tool.has_radius()).and_then(|pixel| self.hit_at(pixel));
        let cursor = hit.map(|hit| Cursor { center: hit.position, radius, hardness });
        let shading = if matches!(self.tool, Tool::Refine | Tool::Coarsen) {
            Shading::Detail
        } else {
            self.settings.shading
        };
        self.draw_frame(
            &Frame {
                cursor,
                pixels_per_point,
                distant: self.settings.distant_textures,
                ..self.frame()?.in_mode(shading)
            },
            self.is_mid_stroke(),
        )
    }

    /// What shows on the viewport's background.
    pub fn ink(&self) -> Srgb {
        self.frame().map_or(Srgb([u8::MAX; 3]), |frame| frame.in_mode(self.settings.shading).ink())
    }

    /// Returns when the GPU, if one is open, has done all that it was given.
    pub fn wait(&self) -> Result<(), CommandError> {
        Ok(self.display.iter().try_for_each(|display| display.gpu().wait())?)
    }

    pub(super) fn frame(&self) -> Result<Frame, CommandError> {
        let document = self.document()?;
        Ok(Frame {
            view: self.view,
            walls: None,
            bounds: document.bounds(),
            extent: document.extent(),
            culling: self.settings.culling,
            shading: self.settings.shading,
            caps: document.setup().caps,
            versions: [document.setup_version(), self.liquid().map_or(0, |liquid| liquid.version)],
            background: None,
            transparent: false,
            rows: [0.0, 1.0],
            distant: false,
            cursor: None,
            pixels_per_point: 1.0,
        })
    }

    pub(super) fn draw_frame(&mut self, frame: &Frame, mid_stroke: bool) -> Result<bool, CommandError> {
        self.drop_failed_gpu()?;
        self.open_display()?;
        if self.has_liquid() {
            self.open_run(None)?;
        }
        let (Some(display), Some(Workspace { document, liquid, .. })) = (&mut self.display, &self.workspace)
        else {
            return Err(CommandError::NoDocument);
        };
        Ok(display.draw(frame, (document, liquid.run()), mid_stroke))
    }

    /// Opens a GPU if none is open.
    pub(super) fn open_display(&mut self) -> Result<&mut Display, CommandError> {
        let document = &mut self.workspace.as_mut().ok_or(CommandError::NoDocument)?.document;
        match &mut self.display {
            Some(display) => Ok(display),
            closed => {
                let display = closed.insert(Display::new(Gpu::open()?));
                display.show(self.settings.upload(display.gpu(), document));
                Ok(display)
            }
        }
    }

    /// Uploads what has changed, if a GPU is open.
    pub(super) fn sync(&mut self) {
        if let (Some(display), Some(workspace)) = (&mut self.display, &mut self.workspace) {
            display.sync(&self.settings, &mut workspace.document);
        }
    }
}
