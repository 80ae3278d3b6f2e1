//! One touch of the brush: a sphere whose strength falls off towards its surface.

use glam::{Affine3A, Vec3};

use crate::{
    lanes::*,
    mesh::{Mesh, SurfacePoint},
    tree::BrickKey,
};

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

impl Dab {
    /// The nearest surface within a distance, and if any there is turned like the dab, of that.
    pub fn landed(self, mesh: &Mesh, within: f32) -> Option<SurfacePoint> {
        let nearest = |alike: &dyn Fn(u32) -> bool| {
            mesh.nearest_within(self.center.as_dvec3(), within, |face, _| alike(face))
        };
        nearest(&|face| mesh.normal(face).dot(self.normal) > -0.5).or_else(|| nearest(&|_| true))
    }

    /// Where it and its symmetric copies meet the surface, if they come near it.
    pub fn copies(self, mesh: &Mesh, maps: &[Affine3A]) -> Vec<SurfacePoint> {
        const NEAR: f32 = 0.01;
        maps.iter().filter_map(|map| self.mapped(map).landed(mesh, NEAR)).collect()
    }

    fn mapped(self, map: &Affine3A) -> Self {
        Self { center: map.transform_point3(self.center), normal: map.transform_vector3(self.normal) }
    }
}

/// What a dab leaves, once pressure, chance and symmetry have had their say. It is in the cube.
#[derive(Clone, Copy, Debug)]
pub struct Imprint {
    pub dab: Dab,
    /// Of its sphere.
    pub radius: f32,
    pub flow: f32,
    /// To the right and the top of its tip.
    pub axes: [Vec3; 2],
    /// In linear light.
    pub color: Vec3,
    /// Which copy of a symmetric stroke it belongs to.
    pub copy: usize,
}

impl Imprint {
    /// With full flow, for ink that has a colour of its own.
    pub fn ball(dab: Dab, radius: f32) -> Self {
        Self {
            dab,
            radius,
            flow: 1.0,
            axes: dab.normal.any_orthonormal_pair().into(),
            color: Vec3::ZERO,
            copy: 0,
        }
    }

    pub fn copied(self, copy: usize, map: &Affine3A) -> Self {
        Self {
            dab: self.dab.mapped(map),
            axes: self.axes.map(|axis| map.transform_vector3(axis)),
            copy,
            ..self
        }
    }

    /// Whether a brick lies wholly within it.
    #[inline(always)]
    pub fn encloses(&self, key: BrickKey) -> bool {
        let ((min, max), center) = (key.bounds(), glam::Vec3A::from(self.dab.center));
        (center - min).max(max - center).length_squared() < self.radius * self.radius
    }

    /// Whether it reaches into a brick, or into any finer one within that.
    #[inline(always)]
    pub fn reaches(&self, key: BrickKey) -> bool {
        let texel = key.level().texel();
        key.meets_ball(
            self.dab.center.into(),
            self.radius.min(MOST_RADIUS_CUBES).max(LEAST_RADIUS_TEXELS * texel) + EDGE_TEXELS / 2.0 * texel,
        )
    }
}

/// The size and softness of an imprint, in texels.
#[derive(Clone, Copy)]
pub struct Falloff {
    /// Where the strength reaches zero.
    outer: f32,
    /// The inverse of the width over which it fades.
    steepness: f32,
}

impl Falloff {
    #[inline(always)]
    pub fn new(radius_cube: f32, hardness: f32, texels_per_cube: f32) -> Self {
        let radius = (radius_cube.min(MOST_RADIUS_CUBES) * texels_per_cube).max(LEAST_RADIUS_TEXELS);
        let soft = (radius * (1.0 - hardness)).max(1e-6);
        let width = soft + soft.min(EDGE_TEXELS);
        Self { outer: radius + EDGE_TEXELS / 2.0, steepness: width.recip() }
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
