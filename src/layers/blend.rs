//! Flattening a brick's layers into one colour for each texel.

use glam::Vec3;

use super::Layer;
use crate::{
    color::{Srgb, Texel},
    lanes::*,
    tree::{BRICK_TEXELS, BrickBuffer, BrickKey, Texels},
};

/// The layers from the bottom up, over the canvas's own colour if it has one.
#[derive(Clone, Copy)]
pub struct Stack<'a> {
    base: Option<Vec3>,
    pub layers: &'a [Layer],
}

impl<'a> Stack<'a> {
    pub fn new(base_color: Option<Srgb>, layers: &'a [Layer]) -> Self {
        Self { base: base_color.map(Srgb::to_linear), layers }
    }

    pub fn visible(&self) -> impl Iterator<Item = (usize, &'a Layer)> + use<'a> {
        self.layers.iter().enumerate().filter(|(_, layer)| layer.settings.visible)
    }

    /// The colour wherever no layer has a brick.
    pub fn background(&self) -> Texel {
        let (mut blender, mut flat) = (Blender::default(), Texels::default());
        vectorized!(simd => blender.flatten(simd, self, None, 1, None, &mut flat));
        flat.get(0)
    }
}

/// One thread's working space for blending.
pub struct Blender {
    /// A stroke's version of the layer that it paints.
    pub wet: BrickBuffer,
    stored: BrickBuffer,
    linear: [[[f32; LANES]; 3]; BRICK_TEXELS / LANES],
    /// With no base colour, the share of light that still comes through.
    through: [[f32; LANES]; BRICK_TEXELS / LANES],
}

impl Default for Blender {
    fn default() -> Self {
        Self {
            wet: BrickBuffer::default(),
            stored: BrickBuffer::default(),
            linear: [[[0.0; _]; _]; _],
            through: [[0.0; _]; _],
        }
    }
}

impl Blender {
    /// Blends `count` texels of the brick at `key` into `flat`. For the layer `wet_layer`, they
    /// are taken from [`Self::wet`].
    #[inline(always)]
    pub fn flatten<S: Simd>(
        &mut self,
        simd: S,
        stack: &Stack,
        key: Option<BrickKey>,
        count: usize,
        wet_layer: Option<usize>,
        flat: &mut Texels,
    ) {
        let linear = &mut self.linear[..count.div_ceil(LANES)];
        linear.fill(stack.base.unwrap_or_default().to_array().map(|channel| [channel; LANES]));
        let through = &mut self.through[..if stack.base.is_none() { linear.len() } else { 0 }];
        through.fill([1.0; LANES]);
        for (index, Layer { color, .. }) in stack.visible() {
            let texels = if wet_layer == Some(index) {
                &self.wet
            } else {
                match key.and_then(|key| color.bricks.get(&key)) {
                    Some(texels) => texels.copy_to(self.stored.first(count)),
                    None if color.fill == Texel::CLEAR => continue,
                    None => self.stored.first(count).fill(color.fill),
                }
                &self.stored
            };
            for (below, texels) in linear.iter_mut().zip(&texels.0) {
                let above = Texelx16::load(simd, texels);
                *below = Vec3x16::load(simd, below).lerp(above.linear(), above.alpha()).to_arrays();
            }
            for (through, texels) in through.iter_mut().zip(&texels.0) {
                *through = (f32x16::load_array(simd, *through)
                    * (-Texelx16::load(simd, texels).alpha() + 1.0))
                    .to_array();
            }
        }
        for (texels, linear) in self.stored.0.iter_mut().zip(linear) {
            *texels = Texelx16::opaque(Vec3x16::load(simd, linear)).to_array();
        }
        for (texels, through) in self.stored.0.iter_mut().zip(through) {
            *texels =
                Texelx16::load(simd, texels).letting_through(f32x16::load_array(simd, *through)).to_array();
        }
        flat.assign(self.stored.first(count));
    }
}
