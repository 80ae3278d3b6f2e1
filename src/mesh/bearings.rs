//! Which ways faces are turned, in a form that can be gathered up the BVH. It lets a brick that
//! holds much of a mesh tell the two sides of a wall apart without visiting every triangle.

use std::ops::BitOr;

use glam::{BVec3A, Vec3A};

/// A face is square to each axis that its normal follows at least this nearly as well as the best.
/// So the two sides of a slanted wall have an axis in common, despite rounding.
const NEARLY_BEST: f32 = 0.9;
/// A face that leans less than this along an axis is on both sides of it. A shader knows a face's
/// normal only roughly, and finds the face whichever side it picks.
const EDGE_ON: f32 = 0.35;

/// For each axis and each side of it (0 is the positive one): whether any face is square to that
/// side, and whether any is on it at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bearings(u16);

impl Bearings {
    /// `normal` has length one.
    #[inline(always)]
    pub fn of(normal: Vec3A) -> Self {
        let least = Vec3A::splat(NEARLY_BEST * normal.abs().max_element());
        let square = normal.cmpgt(least).bitmask() | normal.cmplt(-least).bitmask() << 3;
        let on = normal.cmpgt(Vec3A::splat(-EDGE_ON)).bitmask()
            | normal.cmplt(Vec3A::splat(EDGE_ON)).bitmask() << 3;
        Self((square | on << 6) as u16)
    }

    /// The axes to whose `side` any face is square.
    #[inline(always)]
    pub fn squares(self, side: usize) -> BVec3A {
        let bits = self.0 >> (3 * side);
        BVec3A::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0)
    }

    #[inline(always)]
    pub fn is_on(self, axis: usize, side: usize) -> bool {
        self.0 >> (axis + 3 * side + 6) & 1 != 0
    }

    /// Whether faces are square to both sides of any axis.
    #[inline(always)]
    pub fn has_opposites(self) -> bool {
        self.0 & self.0 >> 3 & 7 != 0
    }
}

impl BitOr for Bearings {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
