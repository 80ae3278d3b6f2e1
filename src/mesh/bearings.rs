//! Which ways faces are turned, in a form that can be gathered up the BVH. It lets a brick that
//! holds much of a mesh tell the two sides of a wall apart without visiting every triangle.

use std::ops::BitOr;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{mask16x16, u16x16};
use glam::Vec3A;

use crate::lanes::*;

/// A face is square to each axis that its normal follows at least this nearly as well as the best.
/// So the two sides of a slanted wall have an axis in common, despite rounding.
const NEARLY_BEST: f32 = 0.9;
/// A face that leans less than this along an axis is on both sides of it. A shader knows a face's
/// normal only roughly, and finds the face whichever side it picks.
const EDGE_ON: f32 = 0.35;

/// For each axis and each side of it (0 is the positive one): whether any face is square to that
/// side, and whether any is on it at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bearings(u16);

impl Bearings {
    /// Every face has some of these.
    pub const ANY: Self = Self(u16::MAX);

    /// `normal` has length one.
    #[inline(always)]
    pub fn of(normal: Vec3A) -> Self {
        let least = Vec3A::splat(NEARLY_BEST * normal.abs().max_element());
        let square = normal.cmpgt(least).bitmask() | normal.cmplt(-least).bitmask() << 3;
        let on = normal.cmpgt(Vec3A::splat(-EDGE_ON)).bitmask()
            | normal.cmplt(Vec3A::splat(EDGE_ON)).bitmask() << 3;
        Self((square | on << 6) as u16)
    }

    #[inline(always)]
    pub fn square_to(axis: usize, side: usize) -> Self {
        Self(1 << (axis + 3 * side))
    }

    #[inline(always)]
    pub fn on(axis: usize, side: usize) -> Self {
        Self(Self::square_to(axis, side).0 << 6)
    }

    #[inline(always)]
    pub fn shares(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// [`Self::shares`] for sixteen.
    #[inline(always)]
    pub(super) fn among<S: Simd>(self, simd: S, others: &[Self; LANES]) -> Lanes {
        (u16x16::load_array(simd, bytemuck::cast(*others)) & self.0).simd_gt(0).to_bitmask()
    }

    #[inline(always)]
    pub(super) fn joined<S: Simd>(simd: S, each: &[Self; LANES], lanes: Lanes) -> Self {
        let (each, none) = (u16x16::load_array(simd, bytemuck::cast(*each)), u16x16::splat(simd, 0));
        let chosen = mask16x16::from_bitmask(simd, lanes).select(each, none);
        Self(chosen.to_array().into_iter().fold(0, |all, own| all | own))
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
