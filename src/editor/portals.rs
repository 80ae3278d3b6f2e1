//! The commands that make portals.

use glam::{DVec2, DVec3};

use super::{
    CommandError, Editor,
    outcome::{existing, one_or_all},
    setup::set_up,
};
use crate::{
    mesh::Ray,
    view::{Portal, Pose},
};

/// Where the frames of the first, second and later portals are put, as shares of the viewport.
const SLOTS: [[f64; 2]; 4] = [[0.82, 0.32], [0.18, 0.32], [0.82, 0.72], [0.18, 0.72]];
/// A new frame's side, as a share of the viewport's shorter one.
const SIDE: f64 = 0.36;
/// A new twin stands this share of its frame's side off its spot, or this share of the room that there is.
const STANDOFF: (f64, f64) = (0.6, 0.5);

impl Editor {
    /// Replaces one, or with no number adds one.
    pub(super) fn set_portal(&mut self, index: Option<usize>, portal: Portal) -> Result<(), CommandError> {
        let document = self.document_mut()?;
        let index =
            index.map(|index| existing("portal", index, document.setup().portals.all.len())).transpose()?;
        set_up(document, |setup| match index {
            Some(index) => setup.portals.all[index] = portal,
            None => setup.portals.all.push(portal),
        })?;
        let extent = document.extent();
        self.view.stand_back(extent);
        Ok(())
    }

    /// With no number, all of them.
    pub(super) fn remove_portal(&mut self, index: Option<usize>) -> Result<(), CommandError> {
        let document = self.document_mut()?;
        let removed = one_or_all("portal", index, document.setup().portals.all.len())?;
        set_up(document, |setup| drop(setup.portals.all.drain(removed)))
    }

    /// A frame in a slot of the viewport, which faces the eye and has nothing before it, and its side.
    fn frame_in_slot(&self, index: usize) -> Result<(Pose, f64), CommandError> {
        let (document, view) = (self.document()?, &self.view);
        let (pixel, side) = (
            DVec2::from(SLOTS[index % SLOTS.len()]) * view.size.as_dvec2(),
            SIDE * f64::from(view.size.min_element()),
        );
        let grid = (0..25)
            .map(|step| pixel + (DVec2::new(f64::from(step % 5), f64::from(step / 5)) / 4.0 - 0.5) * side);
        let hits = grid
            .filter_map(|pixel| document.cast(view.ray(pixel)))
            .map(|hit| view.camera.depth_of(hit.position));
        // It leans, to face the eye, so it keeps half its side clear.
        let depth = hits
            .map(|depth| depth - view.pixel_size(depth) * side / 2.0)
            .fold(view.camera.distance(), f64::min);
        let center = view.point_at(pixel, depth.max(4.0 * view.camera.near()));
        let pose = Pose { center, normal: view.camera.towards_eye(center), up: view.camera.axes().y_axis };
        Ok((pose, side * view.pixel_size(view.camera.depth_of(center))))
    }

    /// Adds a portal that looks straight at the surface nearest to a point.
    pub(super) fn open_portal(&mut self, at: DVec3) -> Result<(), CommandError> {
        let (document, hit) = (self.document()?, self.surface_at(at)?);
        let (mesh, (frame, side)) = (
            document.models()[hit.canvas.model].mesh(),
            self.frame_in_slot(document.setup().portals.all.len())?,
        );
        let normal = self.outwards(mesh, &hit, mesh.fit().direction_to_world(hit.normal));
        let opposite =
            document.cast(Ray { origin: hit.position + normal * 1e-4 * mesh.fit().size, direction: normal });
        let room = opposite.map_or(f64::INFINITY, |opposite| opposite.position.distance(hit.position));
        let center = hit.position + normal * (STANDOFF.0 * side).min(STANDOFF.1 * room);
        // Looking up or down, the model's own up says little.
        let up = if normal.dot(self.up()).abs() < 0.9 {
            self.up()
        } else {
            self.view.camera.up_axis.frame().z_axis * -normal.dot(self.up()).signum()
        };
        self.set_portal(
            None,
            Portal { frame, twin: Pose { center, normal: -normal, up }, width: side, height: side },
        )
    }

    /// Puts a portal's frame back in its slot of the viewport.
    pub(super) fn bring_portal(&mut self, index: usize) -> Result<(), CommandError> {
        let portals = &self.document()?.setup().portals.all;
        let portal = Portal {
            frame: self.frame_in_slot(index)?.0,
            ..portals[existing("portal", index, portals.len())?]
        };
        self.set_portal(Some(index), portal)
    }
}
