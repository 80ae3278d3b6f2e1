//! Deciding which texels in a dab's sphere take paint.
//!
//! A texel's centre lies off the surface, so its depth cannot simply be compared with the depth
//! map's. Instead the visible point is measured along the texel's own normal: if it stands no
//! higher than the texel's box reaches, the visible surface passes through the texel. That is a
//! slope-scaled bias, and exact on a plane. Curved surfaces get some slack, but only where the
//! texel shows the eye the same side as the visible face does. The back of a thin wall does not,
//! and it makes no difference which way the mesh is wound.

use std::sync::Arc;

use glam::Vec3;

use super::{Dab, Reach};
use crate::{
    lanes::*,
    mesh::Mesh,
    section::Cutaway,
    tree::{BRICK_SIDE, Brick, Normalx16},
    view::{Camera, DepthMap, Probe, Sight},
};

/// Paint fades in between these cosines, 89° and 85° from the normal. A sharp limit would leave
/// the steps of the texels along a silhouette.
const GRAZING: (f32, f32) = (0.02, 0.09);

/// How far above a texel's box the visible surface may stand, in texels, with and without the
/// sides agreeing.
const SLACK: (f32, f32) = (1.25, 0.05);

/// Seen at a grazing angle, height along the normal says little. A texel is hidden by anything this
/// many texels nearer, with and without the sides agreeing.
const DEEPEST: (f32, f32) = (24.0, 3.0);

/// A stroke's rule for reaching texels.
pub enum Reacher {
    Everything,
    /// With no eye, each dab paints what is turned the same way as the surface under it.
    LikeTheDab,
    Eye(Box<Eye>),
}

pub struct Eye {
    sight: Sight,
    /// 1 if the stroke began on the front of the faces, -1 on their back.
    side: f32,
    /// A portal's gate may cut a wall open. The backs of faces that are then seen belong to the wall's other side.
    keeps_side: bool,
    depths: Option<DepthMap>,
}

impl Reacher {
    pub fn needs_normals(&self) -> bool {
        !matches!(self, Self::Everything)
    }

    /// Gets ready for a ball, given in texels.
    pub fn look_ahead(&self, center: Vec3, radius: f32) {
        if let Self::Eye(eye) = self
            && let Some(depths) = &eye.depths
        {
            depths.draw_ahead(center.into(), radius);
        }
    }

    pub fn new(
        reach: Reach,
        camera: Option<&Camera>,
        (mesh, cutaway): (&Arc<Mesh>, &Cutaway),
        texels_per_cube: f32,
        first: &Dab,
    ) -> Self {
        match (reach, camera) {
            (Reach::Through, _) => Self::Everything,
            (_, None) => Self::LikeTheDab,
            (_, Some(camera)) => {
                let sight = Sight::new(camera, mesh, texels_per_cube);
                let side = if sight.sees_front(first.center, first.normal) { 1.0 } else { -1.0 };
                let depths = (reach == Reach::Visible)
                    .then(|| DepthMap::new(sight, Arc::clone(mesh), cutaway.clone()));
                Self::Eye(Box::new(Eye { sight, side, keeps_side: camera.gate.is_some(), depths }))
            }
        }
    }
}

/// How much paint reaches texels whose normals make this cosine with where it comes from.
#[inline(always)]
pub fn facing<S: Simd>(normals: &Normalx16<S>, cosine: f32x16<S>) -> f32x16<S> {
    let cosine = normals.two_sided.select(cosine.abs(), cosine);
    ease((cosine - GRAZING.0) * (GRAZING.1 - GRAZING.0).recip())
}

/// The eye's test for the texels of one brick.
pub struct BrickTest<'a> {
    eye: &'a Eye,
    /// The centre of the brick's first texel, in the eye's space.
    origin: Vec3,
    probe: Option<Probe<'a>>,
    /// There the visible face passes through the texels of both sides.
    on_wall: bool,
}

impl Eye {
    /// With no depth map to say which side of a face is the one to paint, it is the side that the eye
    /// sees under each dab, since parts may be wound differently. This says whether that is the front.
    pub fn side_to_paint(&self, dab: &Dab) -> Option<bool> {
        self.depths.is_none().then(|| self.sight.sees_front(dab.center, dab.normal))
    }

    pub fn test(&self, &Brick { key, wall, .. }: &Brick) -> BrickTest<'_> {
        let depth = self.sight.point(key.corner() + BRICK_SIDE as f32 / 2.0).z;
        let probe = self.depths.as_ref().map(|depths| depths.probe(depth));
        BrickTest {
            eye: self,
            origin: self.sight.point(key.corner() + 0.5).into(),
            probe,
            on_wall: wall.is_some(),
        }
    }
}

impl BrickTest<'_> {
    /// From 0 to 1, for texels at `places` in the brick, and which of them show the eye their front.
    #[inline(always)]
    pub fn reached<S: Simd>(
        &mut self,
        simd: S,
        places: Vec3x16<S>,
        normals: &Normalx16<S>,
    ) -> (f32x16<S>, mask32x16<S>) {
        let Eye { sight, side, keeps_side, .. } = self.eye;
        let points = sight.directions(places).offset(self.origin);
        let turned = sight.directions(normals.direction);
        let cosine = match sight.perspective {
            true => -turned.dot(points) / points.dot(points).max(1e-6).sqrt(),
            false => -turned.0[2],
        };
        let Some(probe) = &mut self.probe else {
            return (facing(normals, cosine.abs()), cosine.simd_gt(0.0));
        };

        let seen = probe.seen_at(simd, points);
        let other_side = (seen.side * if *keeps_side { *side } else { 0.0 }).simd_lt(0.0);
        let to_seen = seen.point.minus(points);
        let height = turned.dot(to_seen) * splat(simd, 1.0).copysign(cosine);
        let [x, y, z] = normals.direction.0;
        let extent = (x.abs() + y.abs() + z.abs()) * 0.5;
        // Past a silhouette the map shows some other surface, whose side means nothing here.
        let beyond = height.simd_lt(-extent - SLACK.0) | to_seen.0[2].simd_gt(DEEPEST.0);
        let agrees = (cosine * (beyond | other_side).select(splat(simd, *side), seen.side)).simd_gt(0.0)
            | normals.two_sided;
        let unhidden = agrees & (beyond | height.simd_le(extent + SLACK.0));
        let on_it = !(beyond | other_side)
            & height.abs().simd_le(extent + SLACK.1)
            & to_seen.0[2].simd_gt(-DEEPEST.1);
        let visible =
            if self.on_wall { unhidden } else { unhidden | on_it } & to_seen.0[2].simd_gt(-DEEPEST.0);
        (visible.select(facing(normals, cosine.abs()), splat(simd, 0.0)), cosine.simd_gt(0.0))
    }
}
