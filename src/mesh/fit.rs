//! Between the world and a model's unit cube.

use glam::{DMat4, DQuat, DVec3, EulerRot, Vec3};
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
    /// Of the cube's axes. A project stores the fit before the model was placed, which has none.
    #[serde(skip)]
    pub rotation: DQuat,
}

/// Where a model stands, against where its file has it. It is turned and scaled about its middle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Placement {
    pub offset: DVec3,
    /// Degrees about the world's X, then Y, then Z.
    pub turn: DVec3,
    pub scale: f64,
}

impl Default for Placement {
    fn default() -> Self {
        Self { offset: DVec3::ZERO, turn: DVec3::ZERO, scale: 1.0 }
    }
}

impl Placement {
    pub fn rotation(&self) -> DQuat {
        let [x, y, z] = self.turn.to_array().map(f64::to_radians);
        DQuat::from_euler(EulerRot::XYZEx, x, y, z)
    }

    pub fn with_rotation(self, rotation: DQuat) -> Self {
        Self { turn: DVec3::from(rotation.to_euler(EulerRot::XYZEx)).map(f64::to_degrees), ..self }
    }
}

impl CubeFit {
    pub fn around(bounds: Bounds) -> Self {
        let size = bounds.longest_side() / FILL;
        Self { bounds, origin: bounds.center() - size * (0.5 + SKEW), size, rotation: DQuat::IDENTITY }
    }

    /// `positions` are the model's, in the cube.
    pub(super) fn placed(&self, placement: Placement, positions: &[Vec3]) -> Option<Self> {
        if placement == Placement::default() {
            return Some(*self);
        }
        let (middle, rotation) = (self.bounds.center(), placement.rotation());
        let origin = middle + placement.offset + rotation * (self.origin - middle) * placement.scale;
        let fit = Self { origin, size: self.size * placement.scale, rotation, ..*self };
        let world_from_cube = fit.world_from_cube();
        let bounds = Bounds::of(
            positions.iter().map(|position| world_from_cube.transform_point3(position.as_dvec3())),
        );
        // Further off than this, the finest texels would be lost in rounding.
        let near_enough = origin.abs().max_element() < 1e9 * fit.size && origin.is_finite();
        (fit.size.powi(4).is_normal() && near_enough).then_some(Self { bounds, ..fit })
    }

    pub(super) fn is_sound(&self) -> bool {
        let Bounds(min, max) = self.bounds;
        let within = min.cmpge(self.origin).all() && max.cmple(self.origin + self.size).all();
        self.size.powi(4).is_normal() && within && self.bounds.longest_side() > 0.0
    }

    pub fn to_cube(&self, point: DVec3) -> DVec3 {
        self.direction_to_cube(point - self.origin) / self.size
    }

    pub fn direction_to_cube(&self, direction: DVec3) -> DVec3 {
        self.rotation.conjugate() * direction
    }

    pub fn direction_to_world(&self, direction_cube: Vec3) -> DVec3 {
        self.rotation * direction_cube.as_dvec3()
    }

    pub fn to_world(&self, point_cube: Vec3) -> DVec3 {
        self.origin + self.direction_to_world(point_cube) * self.size
    }

    pub fn halfspace_to_cube(&self, halfspace: Halfspace) -> Halfspace {
        Halfspace {
            offset: -halfspace.height(self.origin) / self.size,
            normal: self.direction_to_cube(halfspace.normal),
        }
    }

    pub fn world_from_cube(&self) -> DMat4 {
        DMat4::from_scale_rotation_translation(DVec3::splat(self.size), self.rotation, self.origin)
    }
}
