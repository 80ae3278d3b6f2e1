//! The part of a picture that has to be drawn again.

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2};

use crate::{
    mesh::Bounds,
    view::{Portal, View},
};

/// Pixels from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub min: UVec2,
    pub max: UVec2,
}

impl Region {
    pub const EMPTY: Self = Self { min: UVec2::ZERO, max: UVec2::ZERO };

    pub fn whole(view: &View) -> Self {
        Self { min: UVec2::ZERO, max: view.size }
    }

    /// The pixels in which a box of the world is seen, and `margin` more each way.
    pub fn showing(view: &View, bounds: Bounds, margin: f64) -> Self {
        let mut corners = bounds.corners().into_iter().map(|corner| view.pixel_of(corner));
        let span = corners.try_fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(min, max), pixel| {
            pixel.map(|pixel| (min.min(pixel), max.max(pixel)))
        });
        span.map_or(Self::whole(view), |(min, max)| Self {
            min: (min - margin).as_uvec2().min(view.size),
            max: (max + margin).ceil().as_uvec2().min(view.size),
        })
    }

    /// The pixels in which a convex polygon of the world is seen.
    pub fn of_polygon(view: &View, polygon: &[DVec3]) -> Self {
        let ahead = view.camera.front_limits().fold(polygon.to_vec(), |polygon, limit| limit.clip(&polygon));
        let pixels = ahead.into_iter().filter_map(|corner| view.pixel_of(corner));
        let (min, max) = pixels.fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(min, max), pixel| {
            (min.min(pixel), max.max(pixel))
        });
        Self { min: min.as_uvec2().min(view.size), max: max.ceil().as_uvec2().min(view.size) }
    }

    /// The pixels in which a box is seen through portals, up to a depth, from a view in this region.
    pub fn through_portals(
        self,
        view: &View,
        portals: &[Portal],
        depth: u8,
        showing: &impl Fn(&View) -> Self,
    ) -> Self {
        let beyond =
            super::portals::windows(portals, view, self).into_iter().filter(|_| depth > 0).map(|window| {
                // A window within a window is taken whole.
                let deeper = super::portals::windows(portals, &window.beyond, window.region)
                    .into_iter()
                    .filter(|_| depth > 1);
                deeper
                    .map(|deeper| deeper.region)
                    .fold(showing(&window.beyond).within(window.region), Self::union)
            });
        beyond.fold(Self::EMPTY, Self::union)
    }

    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    /// A test of whether a box may show in this region. `to_clip` leads from the box's space.
    pub(super) fn culler(self, view: &View, to_clip: DMat4) -> impl Fn(Bounds) -> bool + use<> {
        let to_device =
            |pixel: UVec2| (pixel.as_dvec2() / view.size.as_dvec2() * 2.0 - 1.0) * DVec2::new(1.0, -1.0);
        let (top_left, bottom_right) = (to_device(self.min), to_device(self.max));
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        let walls =
            [x - w * top_left.x, w * bottom_right.x - x, w * top_left.y - y, y - w * bottom_right.y, w - z];
        move |Bounds(min, max)| {
            let furthest_in = |wall: DVec4| DVec3::select(wall.truncate().cmpgt(DVec3::ZERO), max, min);
            walls.iter().all(|&wall| wall.dot(furthest_in(wall).extend(1.0)) >= 0.0)
        }
    }
}
