//! What holds paint back from a texel, apart from its reach.

use std::sync::Arc;

use glam::{Affine3A, U8Vec3, Vec3};

use super::{Confine, Dab, Relief, Similar, grain, run::Run};
use crate::{
    color::Texel,
    lanes::*,
    mesh::{Bvh, Mesh},
    tree::{BRICK_TEXELS, Brick, BrickKey, mask_of},
};

#[derive(Clone)]
pub enum Stencil {
    /// Solid noise that holds back a share of the paint, with blotches of a size in the cube.
    Grain {
        held: f32,
        size: f32,
    },
    Relief(Arc<Relief>, Confine),
    Faces(Arc<Faces>),
    /// Some parts of the mesh.
    Parts(Vec<u32>),
    Similar(Arc<Similar>),
}

/// Some of a mesh's triangles.
pub struct Faces {
    chosen: Vec<bool>,
    /// Over those alone, if there are any.
    bvh: Option<Bvh>,
}

impl Faces {
    pub fn new(mesh: &Mesh, chosen: Vec<bool>) -> Self {
        let triangles: Vec<_> = mesh
            .triangles()
            .iter()
            .zip(&chosen)
            .filter(|&(_, &chosen)| chosen)
            .map(|(&triangle, _)| triangle)
            .collect();
        Self { chosen, bvh: (!triangles.is_empty()).then(|| Bvh::in_parallel(mesh.positions(), &triangles)) }
    }

    /// All that can be reached from some triangles without crossing a crease sharper than `degrees`.
    pub fn smooth_from(mesh: &Mesh, mut pending: Vec<u32>, degrees: f32) -> Vec<bool> {
        let (mut chosen, least_cosine) =
            (vec![false; mesh.triangles().len()], degrees.to_radians().cos() - 1e-6);
        pending.iter().for_each(|&triangle| chosen[triangle as usize] = true);
        while let Some(triangle) = pending.pop() {
            let normal = mesh.normal(triangle);
            for other in mesh.solid().neighbours(triangle).into_iter().flatten() {
                if !chosen[other as usize] && mesh.normal(other).dot(normal) >= least_cosine {
                    chosen[other as usize] = true;
                    pending.push(other);
                }
            }
        }
        chosen
    }
}

impl Stencil {
    /// The part of the triangle that a dab is on, and those under its symmetric copies.
    pub fn parts_under(mesh: &Mesh, triangle: u32, dab: &Dab, copies: &[Affine3A]) -> Self {
        let triangles =
            dab.copies(mesh, &copies[1..]).into_iter().map(|point| point.triangle).chain([triangle]);
        Self::Parts(triangles.map(|triangle| mesh.solid().part_of(triangle)).collect())
    }

    /// Whether it may let any paint through to a place on any level.
    pub(super) fn may_open(&self, place: BrickKey) -> bool {
        let (min, max) = (place.bounds().0 - place.level().texel(), place.bounds().1 + place.level().texel());
        match self {
            Self::Faces(faces) => {
                faces.bvh.as_ref().is_some_and(|bvh| bvh.meeting((min, max)).next().is_some())
            }
            Self::Similar(similar) => similar.is_near(place),
            _ => true,
        }
    }

    #[inline(always)]
    pub(super) fn limit<S: Simd>(&self, simd: S, runs: &mut [Run], mesh: &Mesh, brick: &Brick) {
        let mut shares = [[0.0; LANES]; BRICK_TEXELS / LANES];
        let by_rank = shares.as_flattened_mut();
        match self {
            &Self::Grain { held, size } => {
                let (first, scale) =
                    (Vec3::from(brick.key.corner()) + 0.5, splat(simd, brick.key.level().texel() / size));
                for (shares, run) in shares.iter_mut().zip(&*runs) {
                    *shares = grain::let_through(simd, run.places(simd).0.offset(first).scale(scale), held)
                        .to_array();
                }
            }
            Self::Relief(relief, confine) => {
                relief.for_each(brick, |rank, measure| by_rank[rank] = confine.share(measure))
            }
            Self::Faces(faces) => {
                share_of_faces(mesh, brick, |triangle| faces.chosen[triangle as usize], by_rank)
            }
            Self::Parts(parts) => share_of_faces(
                mesh,
                brick,
                |triangle| parts.contains(&mesh.solid().part_of(triangle)),
                by_rank,
            ),
            Self::Similar(similar) => by_rank
                .iter_mut()
                .zip(similar.found(brick.key))
                .for_each(|(share, &found)| *share = f32::from(found != Texel::CLEAR)),
        }
        for (run, shares) in runs.iter_mut().zip(shares) {
            run.limit_reach(simd, f32x16::load_array(simd, shares));
        }
    }
}

/// A texel that other faces touch too goes by which are nearer to its centre, so the border is smooth.
fn share_of_faces(mesh: &Mesh, brick: &Brick, chosen: impl Fn(u32) -> bool, shares: &mut [f32]) {
    let others = mask_of(mesh, brick, |triangle| !chosen(triangle));
    if others.count() == 0 {
        return shares.fill(1.0);
    }
    let (own, texel) = (mask_of(mesh, brick, &chosen), brick.key.level().texel());
    brick.mask.for_each(|rank, [x, y, z, _]| {
        let place = U8Vec3::new(x, y, z).as_uvec3();
        let center = (Vec3::from(brick.key.corner()) + place.as_vec3() + 0.5) * texel;
        let nearest = |wanted: bool| {
            let nearest = mesh.nearest_within(center.as_dvec3(), texel, |face, _| {
                chosen(face) == wanted && brick.holds(mesh.normal(face))
            });
            nearest.map_or((texel, Vec3::ZERO), |nearest| (nearest.position.distance(center), nearest.normal))
        };
        shares[rank] = match (own.rank(place), others.rank(place)) {
            (Some(_), Some(_)) => {
                let [(own, normal), (other, other_normal)] = [true, false].map(nearest);
                // Faces that lie against each other share their paint, and it is all theirs.
                let touching = normal.dot(other_normal) < -0.9 && (other - own).abs() < 0.1 * texel;
                if touching { 1.0 } else { (0.5 + (other - own) / texel).clamp(0.0, 1.0) }
            }
            (own, _) => f32::from(own.is_some()),
        };
    });
}
