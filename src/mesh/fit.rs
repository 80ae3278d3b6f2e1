//! The scale and offset between a model's own units and its unit cube.

use glam::{DMat4, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Halfspace;

/// An axis-aligned box, in the file's own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds(pub DVec3, pub DVec3);

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let empty = Self(DVec3::INFINITY, DVec3::NEG_INFINITY);
        points.into_iter().fold(empty, |Self(min, max), p| Self(min.min(p), max.max(p)))
    }

    pub fn center(self) -> DVec3 {
        self.0.midpoint(self.1)
    }

    pub fn longest_side(self) -> f64 {
        (self.1 - self.0).max_element()
    }

    /// Of the sphere through the corners.
    pub fn radius(self) -> f64 {
        self.0.distance(self.1) / 2.0
    }

    pub fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select([i & 1 != 0, i & 2 != 0, i & 4 != 0].into(), self.1, self.0))
    }
}

/// The share of the cube's side that the model's longest side takes.
const FILL: f64 = 255.0 / 256.0;

/// Moves the model off the cube's centre. A third is never a whole number of texels, so the flat
/// faces of a box and a sheet through the middle miss the texel borders of every level.
const SKEW: f64 = 1.0 / 3.0 / 1024.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CubeFit {
    /// The model's own bounds.
    pub bounds: Bounds,
    /// The cube's lowest corner.
    pub origin: DVec3,
    /// The cube's side.
    pub size: f64,
}

impl CubeFit {
    pub fn around(bounds: Bounds) -> Self {
        let size = bounds.longest_side() / FILL;
        Self { bounds, origin: bounds.center() - size * (0.5 + SKEW), size }
    }

    pub(super) fn is_sound(&self) -> bool {
        let Bounds(min, max) = self.bounds;
        let within = min.cmpge(self.origin).all() && max.cmple(self.origin + self.size).all();
        self.size.powi(4).is_normal() && within && self.bounds.longest_side() > 0.0
    }

    pub fn to_cube(&self, point: DVec3) -> DVec3 {
        (point - self.origin) / self.size
    }

    pub fn to_world(&self, point_cube: Vec3) -> DVec3 {
        self.origin + point_cube.as_dvec3() * self.size
    }

    pub fn halfspace_to_cube(&self, halfspace: Halfspace) -> Halfspace {
        Halfspace { offset: -halfspace.height(self.origin) / self.size, ..halfspace }
    }

    pub fn world_from_cube(&self) -> DMat4 {
        DMat4::from_translation(self.origin) * DMat4::from_scale(DVec3::splat(self.size))
    }
}
