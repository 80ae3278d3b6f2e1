//! One touch of the brush: a sphere whose strength falls off towards its surface.

use glam::{Vec3, Vec3A};

use crate::{lanes::*, tree::BrickKey};

/// Even a hard edge fades over this many texels, or a slanted one would show steps.
const EDGE_TEXELS: f32 = 2.0;

/// Texel centres lie up to 0.87 off the surface, so a smaller dab could miss them all.
const LEAST_RADIUS_TEXELS: f32 = 1.25;

/// The sphere reaches across the whole cube well before this, and its square is still exact enough.
const MOST_RADIUS_CUBES: f32 = 1e3;

/// A point's filter reads texels up to this far away.
pub const CELL_DIAGONAL: f32 = 1.74;

/// Where a dab lands, in the unit cube.
#[derive(Clone, Copy, Debug)]
pub struct Dab {
    pub center: Vec3,
    /// Of the cap, or of the surface as it is wound.
    pub normal: Vec3,
}

/// The size and softness of a stroke's dabs, in texels.
#[derive(Clone, Copy)]
pub struct Falloff {
    /// Where the strength reaches zero.
    outer: f32,
    /// The inverse of the width over which it fades.
    steepness: f32,
    texels_per_cube: f32,
}

impl Falloff {
    pub fn new(radius_cube: f32, hardness: f32, texels_per_cube: f32) -> Self {
        let radius = (radius_cube.min(MOST_RADIUS_CUBES) * texels_per_cube).max(LEAST_RADIUS_TEXELS);
        let soft = (radius * (1.0 - hardness)).max(1e-6);
        let width = soft + soft.min(EDGE_TEXELS);
        Self { outer: radius + EDGE_TEXELS / 2.0, steepness: width.recip(), texels_per_cube }
    }

    /// Whether a dab reaches into a brick of any level.
    #[inline(always)]
    pub fn reaches(&self, dab: &Dab, key: BrickKey) -> bool {
        let ((min, max), center) = (key.bounds(), Vec3A::from(dab.center));
        center.max(min).min(max).distance_squared(center) < (self.outer / self.texels_per_cube).powi(2)
    }

    /// A dab's centre as seen from the centre of a brick's first texel.
    #[inline(always)]
    pub fn center_in(&self, dab: &Dab, key: BrickKey) -> Vec3 {
        dab.center * self.texels_per_cube - Vec3::from(key.corner() + 0.5)
    }

    /// Flattens a ball towards the plane across `normal`, to `depth` of its radius. The texels next
    /// to the plane are as if on it, so the cap shows the whole disc.
    #[inline(always)]
    pub fn flattened<S: Simd>(simd: S, from_center: Vec3x16<S>, normal: Vec3, depth: f32) -> Vec3x16<S> {
        let along = from_center.along(normal);
        let stretched = (along.abs() - CELL_DIAGONAL).max(0.0) * depth.max(1e-3).recip();
        from_center.minus(Vec3x16::splat(simd, normal).scale(along - stretched))
    }

    /// The dab's strength, and the share of each texel that its sphere covers. That share is the
    /// most that dabs can add up to there, so a hard stroke stays as wide as its brush, and smooth.
    #[inline(always)]
    pub fn strength<S: Simd>(&self, from_center: Vec3x16<S>) -> (f32x16<S>, f32x16<S>) {
        let inside = -from_center.dot(from_center).sqrt() + self.outer;
        (ease(inside * self.steepness), ease(inside * EDGE_TEXELS.recip()))
    }
}
