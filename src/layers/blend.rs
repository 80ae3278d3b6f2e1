//! Flattening a brick's layers into one colour for each texel.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Adjustment, Channel, Layer, Target, modes::LUMINANCE};
use crate::{
    color::{Srgb, Texel},
    lanes::*,
    tree::{BRICK_TEXELS, BrickBuffer, BrickKey},
};

const RUNS: usize = BRICK_TEXELS / LANES;
/// Sixteen colours in linear light.
pub(super) type Light = [[f32; LANES]; 3];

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

    pub fn visible(&self) -> impl Iterator<Item = &'a Layer> + use<'a> {
        self.layers.iter().filter(|layer| layer.settings.visible)
    }

    /// Asks for every layer's texels at once. Waiting for memory takes longer than blending, and so
    /// the waits overlap.
    #[inline(always)]
    fn prefetch(&self, key: BrickKey) {
        if self.layers.len() > 2 {
            let found: SmallVec<_, 16> =
                self.visible().filter_map(|layer| layer.color.bricks.get(&key)).collect();
            let lines = found.iter().flat_map(|texels| texels.stored().iter().step_by(LANES));
            std::hint::black_box(lines.fold(0, |all, texel| all ^ texel.0));
        }
    }

    /// The colour wherever no layer has a brick.
    pub fn background(&self) -> Texel {
        let mut blender = Blender::default();
        vectorized!(simd => blender.flatten(simd, self, (None, 1), None));
        blender.flat.0[0][0]
    }
}

/// What the other layers do at a brick that one is being painted on. With it, a frame of a stroke
/// takes the same time however many they are.
pub struct Surround {
    /// Empty if no layer below has paint here.
    below: Box<[Light]>,
    /// What the layers above make of black and of white. Empty if they have to be blended one by one.
    above: Box<[[Light; 2]]>,
}

impl Surround {
    /// If not, its results may be one step off those of [`Blender::flatten`].
    pub fn is_exact(&self) -> bool {
        self.above.is_empty()
    }
}

/// One thread's working space for reading layers.
#[derive(Default)]
pub(super) struct Unpacker {
    color: BrickBuffer,
    mask: BrickBuffer,
}

impl Unpacker {
    /// Calls `visit` for each run of a layer's texels at a brick, with its index, its adjusted colour
    /// and how far it covers. `wet` stands in for the mask if its flag is set, and else for the colour.
    #[inline(always)]
    pub fn each_run<S: Simd>(
        &mut self,
        simd: S,
        layer: &Layer,
        (key, count): (Option<BrickKey>, usize),
        wet: Option<(&BrickBuffer, bool)>,
        mut visit: impl FnMut(usize, Vec3x16<S>, f32x16<S>),
    ) {
        #[inline(always)]
        fn load<'a>(
            channel: &Channel,
            key: Option<BrickKey>,
            count: usize,
            into: &'a mut BrickBuffer,
        ) -> Option<&'a BrickBuffer> {
            match key.and_then(|key| channel.bricks.get(&key)) {
                Some(texels) => texels.copy_to(into.first(count)),
                None if channel.fill == Texel::CLEAR => return None,
                None => into.first(count).fill(channel.fill),
            }
            Some(into)
        }
        let wet = |mask: bool| wet.filter(|wet| wet.1 == mask).map(|wet| wet.0);
        let colors = match wet(false) {
            Some(wet) => Some(wet),
            None => load(&layer.color, key, count, &mut self.color),
        };
        let Some(colors) = colors else { return };
        let masks = match (wet(true), &layer.mask) {
            (None, Some(mask)) => load(mask, key, count, &mut self.mask),
            (wet, _) => wet,
        };
        let (opacity, adjustment) = (layer.settings.opacity, layer.settings.adjustment);
        let adjusted = adjustment != Adjustment::default();
        for (run, texels) in colors.0[..count.div_ceil(LANES)].iter().enumerate() {
            let texels = Texelx16::load(simd, texels);
            let (mut srgb, mut alpha) = (texels.srgb(), texels.alpha() * opacity);
            if let Some(masks) = masks {
                let mask = Texelx16::load(simd, &masks.0[run]);
                alpha *= saturate((mask.srgb().along(LUMINANCE) - 1.0) * mask.alpha() + 1.0);
            }
            if adjusted {
                srgb = adjustment.apply(srgb);
            }
            visit(run, srgb.decoded(), alpha);
        }
    }
}

/// One thread's working space for blending.
pub struct Blender {
    /// A stroke's version of the channel that it paints.
    pub wet: BrickBuffer,
    /// What flattening gives.
    pub(super) flat: BrickBuffer,
    pub(super) unpacker: Unpacker,
    pub(super) light: [Light; RUNS],
    /// With no base colour, the share of light that still comes through.
    through: [[f32; LANES]; RUNS],
}

impl Default for Blender {
    fn default() -> Self {
        let (wet, flat, unpacker) = Default::default();
        Self { wet, flat, unpacker, light: [[[0.0; _]; _]; _], through: [[0.0; _]; _] }
    }
}

#[inline(always)]
fn lay_over<S: Simd>(simd: S, below: &mut Light, layer: &Layer, color: Vec3x16<S>, alpha: f32x16<S>) {
    let old = Vec3x16::load(simd, below);
    *below = old.lerp(layer.settings.blend.mix(simd, old, color), alpha).to_arrays();
}

impl Blender {
    /// Blends `count` texels of the brick at `key` into [`Self::flat`], with [`Self::wet`] in place of any channel that is named.
    #[inline(always)]
    pub fn flatten<S: Simd>(
        &mut self,
        simd: S,
        stack: &Stack,
        (key, count): (Option<BrickKey>, usize),
        wet: Option<Target>,
    ) {
        key.inspect(|&key| stack.prefetch(key));
        self.begin(stack, count);
        self.lay(simd, stack, 0..stack.layers.len(), (key, count), wet);
        self.end(simd, stack, count);
    }

    /// The same for a frame of a stroke, which takes the other layers from its surround.
    #[inline(always)]
    pub fn flatten_wet<S: Simd>(
        &mut self,
        simd: S,
        stack: &Stack,
        (key, count): (BrickKey, usize),
        (wet, Surround { below, above }): (Target, &Surround),
    ) {
        let first = if below.is_empty() { 0 } else { wet.layer };
        match below.is_empty() {
            true => self.begin(stack, count),
            false => self
                .light
                .iter_mut()
                .zip(below)
                .for_each(|(light, below)| *light = Vec3x16::load(simd, below).to_arrays()),
        }
        let end = if above.is_empty() { stack.layers.len() } else { wet.layer + 1 };
        self.lay(simd, stack, first..end, (Some(key), count), Some(wet));
        for (light, [black, white]) in self.light.iter_mut().zip(above) {
            let black = Vec3x16::load(simd, black);
            let gain = Vec3x16::load(simd, white).minus(black);
            let lit = Vec3x16::load(simd, light).zip(
                gain,
                #[inline(always)]
                |light, gain| light * gain,
            );
            *light = lit
                .zip(
                    black,
                    #[inline(always)]
                    |lit, black| lit + black,
                )
                .to_arrays();
        }
        self.end(simd, stack, count);
    }

    #[inline(always)]
    pub fn surround<S: Simd>(
        &mut self,
        simd: S,
        stack: &Stack,
        (key, count): (BrickKey, usize),
        layer: usize,
    ) -> Surround {
        let shows = |layer: &&Layer| {
            layer.settings.visible && (layer.color.fill != Texel::CLEAR || !layer.color.bricks.is_empty())
        };
        stack.prefetch(key);
        let (lower, upper) = (&stack.layers[..layer], &stack.layers[layer + 1..]);
        let (runs, mut surround) =
            (count.div_ceil(LANES), Surround { below: Box::default(), above: Box::default() });
        if stack.base.is_some() && lower.iter().any(|layer| shows(&layer)) {
            self.begin(stack, count);
            self.lay(simd, stack, 0..layer, (Some(key), count), None);
            surround.below = self.light[..runs].into();
        }
        // One layer is quicker to blend afresh.
        if stack.base.is_some()
            && upper.iter().filter(shows).count() > 1
            && upper.iter().filter(shows).all(|layer| layer.settings.blend.is_affine())
        {
            for layer in upper.iter().filter(shows) {
                self.unpacker.each_run(
                    simd,
                    layer,
                    (Some(key), count),
                    None,
                    #[inline(always)]
                    |run, color, alpha| {
                        if surround.above.is_empty() {
                            surround.above = vec![[[[0.0; LANES]; 3], [[1.0; LANES]; 3]]; runs].into();
                        }
                        let [black, white] = &mut surround.above[run];
                        lay_over(simd, black, layer, color, alpha);
                        lay_over(simd, white, layer, color, alpha);
                    },
                );
            }
        }
        surround
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, stack: &Stack, count: usize) {
        let runs = count.div_ceil(LANES);
        self.light[..runs].fill(stack.base.unwrap_or_default().to_array().map(|channel| [channel; LANES]));
        self.through[..if stack.base.is_none() { runs } else { 0 }].fill([1.0; LANES]);
    }

    #[inline(always)]
    pub(super) fn lay<S: Simd>(
        &mut self,
        simd: S,
        stack: &Stack,
        layers: std::ops::Range<usize>,
        brick: (Option<BrickKey>, usize),
        wet: Option<Target>,
    ) {
        for index in layers.filter(|&index| stack.layers[index].settings.visible) {
            let (layer, wet) =
                (&stack.layers[index], wet.filter(|wet| wet.layer == index).map(|wet| (&self.wet, wet.mask)));
            self.unpacker.each_run(
                simd,
                layer,
                brick,
                wet,
                #[inline(always)]
                |run, color, alpha| {
                    lay_over(simd, &mut self.light[run], layer, color, alpha);
                    if stack.base.is_none() {
                        self.through[run] =
                            (f32x16::load_array(simd, self.through[run]) * (-alpha + 1.0)).to_array();
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn end<S: Simd>(&mut self, simd: S, stack: &Stack, count: usize) {
        let (runs, stored) = (count.div_ceil(LANES), &mut self.flat);
        for (texels, light) in stored.0.iter_mut().zip(&self.light[..runs]) {
            *texels = Texelx16::opaque(Vec3x16::load(simd, light)).to_array();
        }
        for (texels, through) in
            stored.0.iter_mut().zip(&self.through[..if stack.base.is_none() { runs } else { 0 }])
        {
            *texels =
                Texelx16::load(simd, texels).letting_through(f32x16::load_array(simd, *through)).to_array();
        }
    }
}
