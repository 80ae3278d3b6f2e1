//! The commands that make portals.

use glam::{DVec2, DVec3};

use super::{
    CommandError, Editor,
    outcome::{existing, one_or_all},
    setup::set_up,
};
use crate::{
    document::Document,
    mesh::Ray,
    view::{Portal, Pose, View},
};

/// Where the frames of the first, second and later portals are put, as shares of the viewport.
const SLOTS: [[f64; 2]; 4] = [[0.82, 0.32], [0.18, 0.32], [0.82, 0.72], [0.18, 0.72]];
/// A new frame's side, as a share of the viewport's shorter one.
const SIDE: f64 = 0.36;
/// A new twin stands this share of its frame's side off its spot, or this share of the room that there is.
const STANDOFF: (f64, f64) = (0.6, 0.5);

fn slot_pixels(view: &View) -> f64 {
    SIDE * f64::from(view.size.min_element())
}

/// In the world, at a depth.
fn slot_side(view: &View, depth: f64) -> f64 {
    slot_pixels(view) * view.pixel_size(depth)
}

/// Places all over a square of side one, round zero.
fn grid() -> impl Iterator<Item = DVec2> {
    (0..49).map(|step| DVec2::new(f64::from(step % 7), f64::from(step / 7)) / 6.0 - 0.5)
}

/// The mean normal of a square of surface round a spot, as it is seen from a point. One facet of a scan may lean any way.
fn facing(document: &Document, origin: DVec3, spot: DVec3, side: f64) -> Option<DVec3> {
    let (right, up) = (spot - origin).try_normalize()?.any_orthonormal_pair();
    let normals = grid().filter_map(|step| {
        let direction = (spot + (right * step.x + up * step.y) * side - origin).normalize();
        let hit =
            document.cast(Ray { origin, direction }).filter(|hit| hit.position.distance(spot) < side)?;
        let normal = document.models()[hit.canvas.model].mesh().fit().direction_to_world(hit.normal);
        Some(normal * -normal.dot(direction).signum())
    });
    normals.sum::<DVec3>().try_normalize().filter(|normal| normal.dot(origin - spot) > 0.0)
}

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

    /// A frame in a slot of the viewport, which faces the eye and has nothing before it. In perspective, where
    /// a nearer one shows things larger, it is also no deeper than `deepest`.
    fn frame_in_slot(&self, index: usize, deepest: f64) -> Result<Pose, CommandError> {
        let (document, view, camera) = (self.document()?, &self.view, &self.view.camera);
        let pixel = DVec2::from(SLOTS[index % SLOTS.len()]) * view.size.as_dvec2();
        let hits = (grid().filter_map(|step| document.cast(view.ray(pixel + step * slot_pixels(view)))))
            .map(|hit| camera.depth_of(hit.position));
        // It leans, to face the eye, so it keeps half its side clear.
        let depth = hits
            .map(|depth| depth - slot_side(view, depth) / 2.0)
            .chain(camera.ortho_height.is_none().then_some(deepest))
            .fold(camera.distance(), f64::min);
        let center = view.point_at(pixel, depth.max(4.0 * camera.near()));
        Ok(Pose { center, normal: camera.towards_eye(center), up: camera.axes().y_axis })
    }

    /// Adds a portal that looks straight at the surface nearest to a point. It shows that no smaller than it is seen
    /// directly, nor than what is in the middle of the view.
    pub(super) fn open_portal(&mut self, at: DVec3) -> Result<(), CommandError> {
        let (document, view, hit) = (self.document()?, &self.view, self.surface_at(at)?);
        let mesh = document.models()[hit.canvas.model].mesh();
        let distance = (document.cast(view.ray(view.size.as_dvec2() / 2.0)).into_iter())
            .map(|middle| view.camera.depth_of(middle.position))
            .fold(view.camera.eye.distance(hit.position), f64::min);
        let deepest = distance - STANDOFF.0 * slot_side(view, distance);
        let frame = self.frame_in_slot(document.setup().portals.all.len(), deepest)?;
        let side = slot_side(view, view.camera.depth_of(frame.center));
        let over = |normal: DVec3| {
            let origin = hit.position + normal * 1e-4 * mesh.fit().size;
            let opposite = document.cast(Ray { origin, direction: normal });
            let room = opposite.map_or(f64::INFINITY, |opposite| opposite.position.distance(hit.position));
            hit.position + normal * (STANDOFF.0 * side).min(STANDOFF.1 * room)
        };
        let facet = self.outwards(mesh, &hit, mesh.fit().direction_to_world(hit.normal));
        let normal = facing(document, over(facet), hit.position, side / 2.0).unwrap_or(facet);
        // Looking up or down, the model's own up says little.
        let up = if normal.dot(self.up()).abs() < 0.9 {
            self.up()
        } else {
            view.camera.up_axis.frame().z_axis * -normal.dot(self.up()).signum()
        };
        self.set_portal(
            None,
            Portal {
                frame,
                twin: Pose { center: over(normal), normal: -normal, up },
                width: side,
                height: side,
            },
        )
    }

    /// Puts a portal's frame back in its slot of the viewport, near enough to fill it.
    pub(super) fn bring_portal(&mut self, index: usize) -> Result<(), CommandError> {
        let portals = &self.document()?.setup().portals.all;
        let portal = portals[existing("portal", index, portals.len())?];
        let frame =
            self.frame_in_slot(index, portal.width.max(portal.height) / slot_side(&self.view, 1.0))?;
        self.set_portal(Some(index), Portal { frame, ..portal })
    }
}
