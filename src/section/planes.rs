//! The section planes, and which side of them is kept.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Treatment;
use crate::{
    lanes::*,
    mesh::{Bounds, CubeFit, Halfspace},
};

pub const PLANES: usize = 3;

/// A plane cuts this share of the scene's size into the kept side. So one that lies along a face
/// takes that face away whole, despite rounding, and the cap shows in its place.
const BITE: f64 = 4e-6;

/// In the world. The side that `normal` points to is cut away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plane {
    pub point: DVec3,
    /// Of length one.
    pub normal: DVec3,
}

impl Plane {
    /// The error says what is wrong.
    pub fn new(point: DVec3, normal: DVec3) -> Result<Self, &'static str> {
        let normal = (normal / normal.abs().max_element()).try_normalize();
        let normal = normal.ok_or("normal must be finite and not zero, for example (1, 0, 0)")?;
        point.is_finite().then_some(Self { point, normal }).ok_or("point must be finite numbers")
    }

    pub fn is_sound(&self) -> bool {
        self.point.is_finite() && self.normal.is_normalized()
    }

    pub fn kept(&self, scene: Bounds) -> Halfspace {
        Halfspace::through(self.point - self.normal * BITE * scene.longest_side(), self.normal)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keep {
    /// What all planes keep.
    #[default]
    Common,
    /// Everything but the corner that all planes cut.
    AllButCorner,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sections {
    pub planes: [Option<Plane>; PLANES],
    pub keep: Keep,
}

impl Sections {
    /// The planes that are set, with their numbers.
    pub fn active(&self) -> impl Iterator<Item = (usize, Plane)> + use<> {
        self.planes.into_iter().enumerate().filter_map(|(index, plane)| Some((index, plane?)))
    }

    pub fn is_empty(&self) -> bool {
        self.active().next().is_none()
    }

    pub fn clip(&self, scene: Bounds) -> Clip {
        let corner = self.keep == Keep::AllButCorner && !self.is_empty();
        Clip { planes: self.active().map(|(_, plane)| plane.kept(scene)).collect(), corner }
    }

    /// What the other planes leave of a plane's cap: the part that is in all of these.
    pub fn cap_limits(&self, plane: usize, scene: Bounds) -> SmallVec<Halfspace, PLANES> {
        let others = self.active().filter(|&(index, _)| index != plane).map(|(_, other)| other.kept(scene));
        let limit = |kept: Halfspace| if self.keep == Keep::Common { kept } else { kept.flipped() };
        // A little slack lets two planes that are the same keep their cap.
        let slack = 0.1 * BITE * scene.longest_side();
        others.map(limit).map(|limit| Halfspace { offset: limit.offset + slack, ..limit }).collect()
    }
}

/// What the planes keep, in some space.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    pub planes: SmallVec<Halfspace, PLANES>,
    /// Whether a point is cut only when all planes cut it.
    pub corner: bool,
}

impl Clip {
    pub fn in_cube(&self, fit: &CubeFit) -> Self {
        Self { planes: self.planes.iter().map(|&plane| fit.halfspace_to_cube(plane)).collect(), ..*self }
    }

    fn combine(&self, heights: impl Iterator<Item = f64>) -> f64 {
        heights.reduce(if self.corner { f64::min } else { f64::max }).unwrap_or(f64::MIN)
    }

    pub fn keeps(&self, point: DVec3) -> bool {
        self.combine(self.planes.iter().map(|plane| plane.height(point))) <= 0.0
    }

    /// What is there of a line on a part.
    pub fn kept_of(&self, line: [DVec3; 2], treatment: Treatment) -> SmallVec<[DVec3; 2], 2> {
        let within = |side: fn(Halfspace) -> Halfspace| {
            self.planes.iter().try_fold(line, |line, &plane| side(plane).clip_line(line))
        };
        match treatment {
            Treatment::Hidden => SmallVec::new(),
            Treatment::Cut if !self.corner => within(|plane| plane).into_iter().collect(),
            Treatment::Cut if let Some([from, to]) = within(Halfspace::flipped) => {
                [[line[0], from], [to, line[1]]].into_iter().filter(|[from, to]| from != to).collect()
            }
            _ => SmallVec::from_iter([line]),
        }
    }

    /// Whether some of a box may be kept, and whether some may be cut.
    pub fn sides_of(&self, Bounds(min, max): Bounds) -> (bool, bool) {
        let heights = || self.planes.iter().map(|plane| plane.heights(min, max));
        (
            self.combine(heights().map(|range| range.0)) <= 0.0,
            self.combine(heights().map(|range| range.1)) > 0.0,
        )
    }

    /// How far points lie on the cut side, given each plane's heights.
    #[inline(always)]
    pub fn depth_in_cut<S: Simd>(&self, simd: S, height: impl Fn(usize) -> f32x16<S>) -> f32x16<S> {
        let mut depth = splat(simd, if self.corner { f32::MAX } else { f32::MIN });
        for plane in 0..self.planes.len() {
            depth = if self.corner { depth.min(height(plane)) } else { depth.max(height(plane)) };
        }
        depth
    }

    /// The same for points at `offsets` from `origin`, which are in units of `scale`, as the result is.
    #[inline(always)]
    pub fn depth_near<S: Simd>(&self, simd: S, origin: Vec3, scale: f32, offsets: Vec3x16<S>) -> f32x16<S> {
        self.depth_in_cut(
            simd,
            #[inline(always)]
            |index| {
                let plane = &self.planes[index];
                offsets.along(plane.normal.as_vec3())
                    + (plane.height(origin.as_dvec3()) / f64::from(scale)) as f32
            },
        )
    }
}
