//! Reading a colour between texels. `shaders/shared/lookup.wgsl` is this file's twin.

use glam::{IVec3, Vec3, Vec4};

use super::{BRICK_SIDE, BrickKey, Level, Mask, Texels};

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
    let between_centres = position_cube * level.resolution() as f32 - 0.5;
    let (lowest, share) = (between_centres.floor().as_ivec3(), between_centres.fract_gl());
    let weighted = (0..8).filter_map(|corner| {
        let step = IVec3::splat(corner) >> IVec3::new(0, 1, 2) & 1;
        let texel = lowest + step;
        let (mask, texels) = fetch(BrickKey::at(level, texel >> BRICK_SIDE.ilog2(), 0)?)?;
        let color = texels.get(mask.rank(texel.as_uvec3() % BRICK_SIDE)?).flat_to_linear();
        let weight = Vec3::select(step.cmpeq(IVec3::ONE), share, 1.0 - share).element_product();
        Some((color * weight, weight))
    });
    let (sum, weight) = weighted.fold((Vec4::ZERO, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    (weight > 0.0).then(|| sum / weight)
}
