//! Two layers into one that gives the same picture.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{BlendMode, Blender, Canvas, Change, Channel, Layer, Stack};
use crate::{
    color::Texel,
    lanes::*,
    tree::{BRICK_TEXELS, BrickKey, Texels},
};

/// The change that merges a layer into the one below it. Both must be visible. The result is a
/// plain layer: opacities, masks and adjustments are worked into it, and a blend mode into the
/// colour that it gives over what lies below now.
pub fn merge_down(canvas: &Canvas, upper: usize) -> Change {
    let (lower, stack) = (upper - 1, Stack::new(canvas.base_color(), canvas.layers()));
    let pair = &stack.layers[lower..=upper];
    let plain = pair.iter().all(|layer| layer.settings.blend == BlendMode::Normal);
    let has_paint = |key: &BrickKey| {
        pair.iter().any(|layer| layer.color.fill != Texel::CLEAR || layer.color.bricks.contains_key(key))
    };
    let beneath = stack.layers[..if plain { 0 } else { lower }].iter();
    let keys: FxHashSet<BrickKey> =
        pair.iter().chain(beneath).flat_map(Layer::keys).filter(has_paint).collect();

    let merged = |blender: &mut Blender, key, count| vectorized!(simd => merge(simd, blender, &stack, lower, (key, count)));
    let mut color = Channel::filled(merged(&mut Blender::default(), None, 1).get(0));
    let bricks = keys.par_iter().map_init(Blender::default, |blender, &key| {
        let texels = merged(blender, Some(key), canvas.tree()[canvas.tree().find(key)?].texels());
        Some((key, color.to_store(texels)?))
    });
    color.bricks = bricks.flatten().collect();
    let layer = Layer { color, ..Layer::empty(pair[0].settings.name.clone()) };
    Change::Splice { at: lower, removed: 2, layers: vec![layer], active: lower }
}

#[inline(always)]
fn merge<S: Simd>(
    simd: S,
    blender: &mut Blender,
    stack: &Stack,
    lower: usize,
    brick: (Option<BrickKey>, usize),
) -> Texels {
    blender.begin(stack, brick.1);
    blender.lay(simd, stack, 0..lower, brick, None);
    let zero = splat(simd, 0.0);
    let mut paints = [Paintx16 { color: Vec3x16([zero; 3]), alpha: zero }; BRICK_TEXELS / LANES];
    for layer in &stack.layers[lower..lower + 2] {
        blender.unpacker.each_run(
            simd,
            layer,
            brick,
            None,
            #[inline(always)]
            |run, color, alpha| {
                let below = Vec3x16::load(simd, &blender.light[run]);
                let color = layer.settings.blend.mix(simd, below, color);
                blender.light[run] = below.lerp(color, alpha).to_arrays();
                paints[run] = paints[run].lerp(Paintx16 { color, alpha: splat(simd, 1.0) }, alpha);
            },
        );
    }
    for (texels, paint) in blender.wet.0.iter_mut().zip(&paints[..brick.1.div_ceil(LANES)]) {
        *texels = paint.to_texels().to_array();
    }
    Texels::new(blender.wet.first(brick.1))
}
