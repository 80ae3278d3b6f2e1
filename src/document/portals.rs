//! The scene's portals, and following a line of sight through them.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::{Document, Hit};
use crate::{
    mesh::Bounds,
    view::{FramePart, Portal, View},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Portals {
    pub all: Vec<Portal>,
    /// How many can be seen through in a row.
    pub depth: u8,
}

impl Default for Portals {
    fn default() -> Self {
        Self { all: Vec::new(), depth: 3 }
    }
}

impl Portals {
    pub const MOST: usize = 16;
    /// The stencil has three bits for it.
    pub const DEEPEST: u8 = 7;

    pub(super) fn fault(&self) -> Option<&'static str> {
        if !(1..=Self::DEEPEST).contains(&self.depth) {
            Some("the portals' depth must be from 1 to 7")
        } else if self.all.len() > Self::MOST {
            Some("there may be at most 16 portals; remove one first")
        } else {
            self.all.iter().find_map(Portal::fault)
        }
    }
}

/// Where a line of sight ends.
#[derive(Clone, Copy, Debug)]
pub enum Sighting {
    Surface(Hit),
    /// Of this portal.
    Rim(usize),
    /// A window that is past the portals' depth.
    Shutter,
    Nothing,
}

/// How far off it is, its portal, and unless it is the rim that is met, the view beyond.
type MetFrame = (f64, usize, Option<View>);

impl Sighting {
    pub fn hit(self) -> Option<Hit> {
        if let Self::Surface(hit) = self { Some(hit) } else { None }
    }
}

impl Document {
    /// Of the models and the portals' frames.
    pub fn extent(&self) -> Bounds {
        let Bounds(min, max) = self.bounds();
        Bounds::of(self.setup.portals.all.iter().flat_map(Portal::outline).chain([min, max]))
    }

    /// What is seen at a pixel, and the view that it is seen in, which is another if portals lie between.
    pub fn look(&self, mut view: View, pixel: DVec2) -> (View, Sighting) {
        let mut level = 0;
        loop {
            let (hit, frame) = self.first_things(&view, pixel);
            return match frame {
                None => (view, hit.map_or(Sighting::Nothing, Sighting::Surface)),
                Some((_, index, None)) => (view, Sighting::Rim(index)),
                Some(_) if level == self.setup.portals.depth => (view, Sighting::Shutter),
                Some((.., Some(beyond))) => {
                    (view, level) = (beyond, level + 1);
                    continue;
                }
            };
        }
    }

    /// The point of a model or of a frame that is at a pixel, without going through any portal.
    pub fn point_under(&self, view: &View, pixel: DVec2) -> Option<DVec3> {
        let (hit, frame) = self.first_things(view, pixel);
        frame.map(|(distance, ..)| view.ray(pixel).at(distance)).or(hit.map(|hit| hit.position))
    }

    /// The surface at a pixel, and any frame before that.
    fn first_things(&self, view: &View, pixel: DVec2) -> (Option<Hit>, Option<MetFrame>) {
        let ray = view.ray(pixel);
        let hit = self.cast(ray);
        let frames = self.setup.portals.all.iter().enumerate().filter_map(|(index, portal)| {
            match portal.meet(ray)? {
                (distance, FramePart::Rim) => Some((distance, index, None)),
                (distance, FramePart::Window) => Some((distance, index, Some(portal.look_through(view)?))),
            }
        });
        let frame = frames.min_by(|a, b| a.0.total_cmp(&b.0));
        (hit, frame.filter(|frame| hit.is_none_or(|hit| frame.0 < hit.position.distance(ray.origin))))
    }
}
