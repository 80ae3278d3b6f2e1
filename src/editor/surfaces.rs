//! Finding the surface that a command is aimed at.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{CommandError, Editor};
use crate::{
    document::{Hit, Site},
    mesh::Mesh,
};

impl Editor {
    /// A normal at a hit, as its face is wound, turned out of the solid. On a sheet it is turned to the eye.
    pub(super) fn outwards(&self, mesh: &Mesh, hit: &Hit, wound: DVec3) -> DVec3 {
        let sign =
            if let Site::Triangle(triangle) = hit.on { mesh.solid().outwards(triangle) } else { Some(1.0) };
        wound * sign.map_or_else(|| wound.dot(self.view.camera.towards_eye(hit.position)).signum(), f64::from)
    }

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
