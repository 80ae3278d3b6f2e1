//! A brick's share of its parent: each group of eight texels, averaged in linear light.
//!
//! In Morton order a group's values stand side by side, so its sum is the difference of two
//! running sums. All four channels share one integer, and one addition serves them.

use std::sync::LazyLock;

use fearless_simd::u8x64;

use crate::{
    color::Texel,
    lanes::*,
    tree::{BRICK_TEXELS, BrickBuffer, Mask, Texels},
};

/// Steps of linear light: over two to the smallest sRGB step, and eight times as many fit into sixteen bits.
const STEPS: f32 = 8191.0;

/// For each channel, the steps of each byte, in that channel's place. Without AVX-512 this is quicker than decoding.
static LIGHT: LazyLock<[[u64; 256]; 4]> = LazyLock::new(|| {
    let mut light = [[0; 256]; 4];
    for byte in 0..256 {
        let linear = vectorized!(simd => {
            let texels = Texelx16::load(simd, &[Texel(byte as u32 * 0x0101_0101); LANES]);
            texels.linear().lane(0).extend(texels.through()[0])
        });
        for (channel, light) in light.iter_mut().enumerate() {
            light[byte] = ((linear[channel] * STEPS + 0.5) as u64) << (16 * channel);
        }
    }
    light
});

/// One for each texel of a brick, with a run to spare.
type PerTexel<T> = [[T; LANES]; BRICK_TEXELS / LANES + 1];

/// One thread's working space for averaging children into their parent.
pub struct Averager {
    /// Over a child: of red, green, blue and what comes through. They begin with a zero.
    running: PerTexel<u64>,
    /// The same for each texel of the parent, and of how many they are. That is zero where it keeps its colour.
    sums: PerTexel<u64>,
    counts: PerTexel<i32>,
}

impl Default for Averager {
    fn default() -> Self {
        Self { running: [[0; _]; _], sums: [[0; _]; _], counts: [[0; _]; _] }
    }
}

impl Averager {
    /// Takes a child for each set bit of `octant`, the parent's word for it, whose ranks begin at `first`. Unless `all`
    /// is set, it leaves those for which the child has no texel. [`Self::finish`] must follow for the parent's `values`.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        (mask, texels): (&Mask, &Texels),
        (octant, first, all): (u64, usize, bool),
        values: &mut BrickBuffer,
    ) {
        let groups = set_bits(octant).zip(first..).map(|(group, rank)| (group % 64, rank % BRICK_TEXELS));
        let groups = groups.filter(|&(group, _)| all || mask.group(group) != 0);
        let own = match texels {
            Texels::Constant(texel) => {
                for (_, rank) in groups {
                    (values.0.as_flattened_mut()[rank], self.counts.as_flattened_mut()[rank]) = (*texel, 0);
                }
                return;
            }
            Texels::Values(own) => own,
        };
        self.add_up(own);
        let sizes = u8x64::load_array(simd, bytemuck::cast(mask.0.map(u64::to_le))).count_ones().to_array();
        // Each byte of the product is the sum of those below it.
        let (mut within, mut before) = ([[0; 8]; 8], [0; 9]);
        for (word, sizes) in sizes.as_chunks::<8>().0.iter().enumerate() {
            within[word] = u64::from_le_bytes(*sizes).wrapping_mul(EVERY_ROW << 8).to_le_bytes();
            before[word + 1] = before[word] + usize::from(within[word][7] + sizes[7]);
        }
        for (group, rank) in groups {
            // Rounding may let the surface graze the parent and none of its children. Then the next texel stands in.
            let start = (before[group / 8] + usize::from(within.as_flattened()[group])).min(own.len() - 1)
                % BRICK_TEXELS;
            let size = usize::from(sizes[group].max(1) % 16);
            let running = self.running.as_flattened();
            self.sums.as_flattened_mut()[rank] = running[start + size].wrapping_sub(running[start]);
            self.counts.as_flattened_mut()[rank] = size as i32;
        }
    }

    #[inline(always)]
    fn add_up(&mut self, values: &[Texel]) {
        let (light, mut sum) = (&*LIGHT, 0u64);
        let values: &[[u8; 4]] = bytemuck::cast_slice(values);
        for (running, bytes) in self.running.as_flattened_mut()[1..].iter_mut().zip(values) {
            let own = light.iter().zip(bytes).fold(0, |all, (light, &byte)| all | light[usize::from(byte)]);
            sum = sum.wrapping_add(own);
            *running = sum;
        }
    }

    /// Writes the means into the parent's texels, of which there are `count`.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, values: &mut BrickBuffer, count: usize) {
        for (run, texels) in values.0[..count.div_ceil(LANES)].iter_mut().enumerate() {
            let counts = i32x16::load_array(simd, std::mem::take(&mut self.counts[run]));
            if counts.simd_eq(0).all_true() {
                continue;
            }
            let [first, second] = bytemuck::cast(self.sums[run]);
            let (low, high) = i32x16::load_array(simd, first).deinterleave(i32x16::load_array(simd, second));
            let share = (counts.to_float::<f32x16<S>>().max(1.0) * STEPS).recip();
            let light = inlined!(|sums: i32x16<S>| (sums & 0xffff).to_float::<f32x16<S>>() * share);
            let mut means = Texelx16::opaque(Vec3x16([light(low), light(low >> 16), light(high)]));
            if !(high >> 16).simd_eq(0).all_true() {
                means = means.letting_through(light(high >> 16));
            }
            *texels = Texelx16(counts.simd_gt(0).select(means.0, Texelx16::load(simd, texels).0)).to_array();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::color::Srgb;

    fn mean_of(grays: &[u8]) -> u8 {
        let mask = Mask([(1 << grays.len()) - 1, 0, 0, 0, 0, 0, 0, 0]);
        let texels = Texels::Values(grays.iter().map(|&gray| Texel::opaque(Srgb([gray; 3]))).collect());
        let (mut averager, mut means) = (Averager::default(), BrickBuffer::default());
        vectorized!(simd => {
            averager.add(simd, (&mask, &texels), (1, 0, true), &mut means);
            averager.finish(simd, &mut means, 1);
        });
        means.0[0][0].rgb().0[1]
    }

    #[test]
    fn black_and_white_average_in_linear_light() {
        std::assert_matches!(mean_of(&[0, 255]), 187 | 188);
        assert_eq!(mean_of(&[0, 0, 0, 255]), 137);
    }

    #[test]
    fn a_flat_colour_does_not_drift() {
        for (gray, size) in (0..=255).flat_map(|gray| (1..=8).map(move |size| (gray, size))) {
            assert_eq!(mean_of(&vec![gray; size]), gray);
        }
    }
}
