//! Reading a colour between texels. `shaders/shared/lookup.wgsl` is this file's twin.

use glam::{IVec3, Vec3, Vec4};

use super::{BRICK_SIDE, BrickKey, Level, Mask, Texels};
use crate::lanes::vectorized;

/// Trilinear filtering on one level, in linear light, as [`crate::color::Texel::flat_to_linear`] gives it.
///
/// Of the eight texels round the point, only those on the surface count, and their weights are
/// scaled up to one. A texel in a brick that `fetch` lacks does not count either: bricks are kept
/// wherever they touch paint, so there is either no surface there or no paint near. With no texel
/// at all the result is none, and the point has its inherited colour.
pub fn filter<'a>(
    level: Level,
    position_cube: Vec3,
    fetch: impl Fn(BrickKey) -> Option<(&'a Mask, &'a Texels)>,
) -> Option<Vec4> {
    vectorized!(_ => filter_kernel(level, position_cube, fetch))
}

#[inline(always)]
fn filter_kernel<'a>(
    level: Level,
    position_cube: Vec3,
    fetch: impl Fn(BrickKey) -> Option<(&'a Mask, &'a Texels)>,
) -> Option<Vec4> {
    let between_centres = position_cube * level.resolution() as f32 - 0.5;
    let (lowest, share) = (between_centres.floor().as_ivec3(), between_centres.fract_gl());
    // Mostly all eight are in one brick.
    let mut last = None;
    let (mut sum, mut total) = (Vec4::ZERO, 0.0);
    for corner in 0..8 {
        let step = IVec3::splat(corner) >> IVec3::new(0, 1, 2) & 1;
        let texel = lowest + step;
        let Some(key) = BrickKey::at(level, texel >> BRICK_SIDE.ilog2(), 0) else { continue };
        last.take_if(|(known, _)| *known != key);
        if let Some((mask, texels)) = last.get_or_insert_with(|| (key, fetch(key))).1
            && let Some(rank) = mask.rank(texel.as_uvec3() % BRICK_SIDE)
        {
            let weight = Vec3::select(step.cmpeq(IVec3::ONE), share, 1.0 - share).element_product();
            sum += texels.get(rank).flat_to_linear() * weight;
            total += weight;
        }
    }
    (total > 0.0).then(|| sum / total)
}
