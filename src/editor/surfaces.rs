//! Finding the surface that a command is aimed at.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{CommandError, Editor};
use crate::{document::Hit, mesh::Mesh};

impl Editor {
    /// The surface that is seen at a pixel, also through portals.
    pub fn hit_at(&self, pixel: DVec2) -> Option<Hit> {
        self.document().ok()?.look(self.view, pixel).1.hit()
    }

    pub(super) fn surface_at(&self, at: DVec3) -> Result<Hit, CommandError> {
        self.document()?
            .nearest(at)
            .ok_or(CommandError::Invalid("at must be finite numbers near a surface that is shown".to_owned()))
    }

    /// The nearest skin of a part that is not hidden.
    pub(super) fn skin_at(&self, at: DVec3) -> Result<Hit, CommandError> {
        self.document()?
            .nearest_shown_skin(at)
            .ok_or(CommandError::Invalid("at must be finite numbers near a part that is shown".to_owned()))
    }

    pub(super) fn mesh(&self, model: usize) -> Result<Arc<Mesh>, CommandError> {
        Ok(self.document()?.models()[model].shared_mesh())
    }
}
