//! The commands that make the paint finer or coarser.

use glam::{DVec3, Vec3A};

use super::{CommandError, Editor, outcome::ensure};
use crate::{
    document::{CanvasId, Edit},
    layers::{Change, Patch},
    tree::Level,
};

pub fn level_of(resolution: u32) -> Result<Level, CommandError> {
    Level::with_resolution(resolution).ok_or(CommandError::Invalid(Level::RULE.to_owned()))
}

impl Editor {
    /// Refines every skin within a sphere to a resolution, or with none, coarsens it.
    pub(super) fn set_detail(
        &mut self,
        at: DVec3,
        radius: Option<f64>,
        resolution: Option<u32>,
    ) -> Result<(), CommandError> {
        let (radius, level) = (radius.unwrap_or(self.brush.radius), resolution.map(level_of).transpose()?);
        ensure(
            at.is_finite() && radius.is_finite() && radius > 0.0,
            "at must be finite numbers, and radius a number above zero",
        )?;
        let (room, document, mut undo) = (self.room(), self.document_mut()?, Vec::new());
        for id in (0..document.models().len()).map(CanvasId::skin) {
            let canvas = document.canvas_mut(id);
            let fit = *canvas.tree().mesh().fit();
            let ball: [(Vec3A, f32); 1] = [(fit.to_cube(at).as_vec3a(), (radius / fit.size) as f32)];
            let patch = match level {
                Some(level) => canvas.refine(&ball, level, room),
                None => Ok(canvas.coarsen(&ball)),
            };
            match patch.map(Patch::into_change) {
                Ok(change) => undo.extend(change.map(|change| Edit::Canvas(id, change))),
                Err(error) => {
                    document.take_back(undo);
                    return Err(error.into());
                }
            }
        }
        document.record(undo);
        Ok(())
    }

    /// Of the active model's whole skin.
    pub(super) fn set_resolution(&mut self, resolution: u32) -> Result<(), CommandError> {
        let (level, skin) = (level_of(resolution)?, &self.document()?.active_model().skin);
        if (level, level) != (skin.level(), skin.detail().deepest()) {
            let canvas = skin.with_level(level, self.room(), &self.progress)?;
            self.document_mut()?.change(Change::Whole(Box::new(canvas)));
        }
        Ok(())
    }
}
