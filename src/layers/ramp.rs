//! Flattening by a table, for one colour on surface that no layer has paint on. There the result follows from the alpha alone.

use super::{Blender, Stack, Target};
use crate::{
    color::{Srgb, Texel},
    lanes::*,
    tree::BrickKey,
};

const ALPHAS: usize = 256;

pub struct Ramp(Box<[Texel; ALPHAS]>);

impl Ramp {
    /// Whether it holds at a brick.
    pub fn suits(stack: &Stack, target: Target, key: BrickKey) -> bool {
        let mut channels = stack.layers.iter().flat_map(|layer| layer.channels());
        target.of(stack.layers).fill == Texel::CLEAR
            && !channels.any(|channel| channel.bricks.contains_key(&key))
    }

    pub fn new(stack: &Stack, target: Target, color: Srgb) -> Self {
        let mut blender = Box::<Blender>::default();
        for (alpha, texel) in (0..).zip(blender.wet.first(ALPHAS)).skip(1) {
            *texel = Texel(Texel::opaque(color).0 & 0x00ff_ffff | alpha << 24);
        }
        vectorized!(simd => blender.flatten(simd, stack, (None, ALPHAS), Some(target)));
        Self(Box::new(std::array::from_fn(|alpha| blender.flat.0.as_flattened()[alpha])))
    }

    /// As [`Blender::flatten_wet`].
    #[inline(always)]
    pub fn flatten_wet(&self, blender: &mut Blender, count: usize) {
        for (flat, wet) in blender.flat.0.iter_mut().zip(blender.wet.runs(count)) {
            for (flat, wet) in flat.iter_mut().zip(wet) {
                *flat = self.0[(wet.0 >> 24) as usize];
            }
        }
    }
}
