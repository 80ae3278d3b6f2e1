//! A brick's share of its parent: each group of eight texels, averaged in linear light.
//!
//! In Morton order a group's values stand side by side, so its sum is the difference of two
//! running sums. The four channels share one integer, and one addition serves them all.

use std::sync::LazyLock;

use crate::{
    color::{self, Texel},
    lanes::set_bits,
    tree::{BRICK_TEXELS, Mask, Texels},
};

/// A channel's field in a sum: 13 bits of linear light, and room to add eight of them.
const FIELD_BITS: u32 = 16;

/// Steps of linear light: over two to the smallest sRGB step.
const STEPS: usize = 1 << 13;

struct Tables {
    /// For each channel, a byte's linear light, in that channel's field.
    decode: [[u64; 256]; 4],
    encode: [u8; STEPS],
    /// For each size of group, what scales its sum to a step, in 32 fractional bits.
    to_step: [u64; 9],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let linear = |byte: usize| (color::decode(byte as u8) * (STEPS - 1) as f32).round() as u64;
    Tables {
        decode: [0, 1, 2, 3].map(|field| std::array::from_fn(|byte| linear(byte) << (field * FIELD_BITS))),
        encode: std::array::from_fn(|step| color::encode(step as f32 / (STEPS - 1) as f32)),
        to_step: std::array::from_fn(|size| (1 << 32) / size.max(1) as u64),
    }
});

/// One thread's working space for averaging.
pub struct Averager {
    sums: [u64; BRICK_TEXELS + 1],
}

impl Default for Averager {
    fn default() -> Self {
        Self { sums: [0; _] }
    }
}

impl Averager {
    /// Writes one mean for each set bit of `octant`, the parent's word for this child. Unless `all`
    /// is set, it leaves those for which the child has no texel.
    #[inline(always)]
    pub fn average(&mut self, (mask, texels): (&Mask, &Texels), octant: u64, all: bool, means: &mut [Texel]) {
        let values = match texels {
            Texels::Constant(texel) if all => return means.fill(*texel),
            Texels::Constant(texel) => {
                let has_texels = |group: usize| (mask.0[group / 8] >> (group % 8 * 8)) as u8 != 0;
                let groups = means.iter_mut().zip(set_bits(octant));
                return groups.filter(|&(_, group)| has_texels(group)).for_each(|(mean, _)| *mean = *texel);
            }
            Texels::Values(values) => values,
        };
        let Tables { decode, encode, to_step } = &*TABLES;
        let mut sum = 0u64;
        for (running, texel) in self.sums[1..].iter_mut().zip(values.iter()) {
            let [r, g, b, through] = (texel.0 ^ 0xff << 24).to_le_bytes().map(usize::from);
            sum = sum.wrapping_add(decode[0][r] | decode[1][g] | decode[2][b] | decode[3][through]);
            *running = sum;
        }

        let mut starts = [0; 8];
        for word in 1..8 {
            starts[word] = starts[word - 1] + mask.0[word - 1].count_ones() as usize;
        }
        for (mean, group) in means.iter_mut().zip(set_bits(octant)) {
            let (word, shift) = (mask.0[group / 8], group % 8 * 8);
            let start = starts[group / 8] + (word & !(u64::MAX << shift)).count_ones() as usize;
            let size = ((word >> shift) as u8).count_ones() as usize;
            if size == 0 {
                // Rounding let the surface graze the parent and none of its children.
                *mean = if all { values[start.min(values.len() - 1)] } else { *mean };
                continue;
            }
            let sum = self.sums[start + size].wrapping_sub(self.sums[start]);
            let channel = |field: u32| {
                let light = sum >> (field * FIELD_BITS) & ((1 << FIELD_BITS) - 1);
                encode[((light * to_step[size] + (1 << 31)) >> 32) as usize % STEPS]
            };
            *mean = Texel(u32::from_le_bytes([channel(0), channel(1), channel(2), !channel(3)]));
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
        let mut mean = [Texel::CLEAR];
        Averager::default().average((&mask, &texels), 1, true, &mut mean);
        mean[0].rgb().0[1]
    }

    #[test]
    fn black_and_white_average_in_linear_light() {
        assert!(matches!(mean_of(&[0, 255]), 187 | 188));
        assert_eq!(mean_of(&[0, 0, 0, 255]), 137);
    }

    #[test]
    fn a_flat_colour_does_not_drift() {
        for (gray, size) in (0..=255).flat_map(|gray| (1..=8).map(move |size| (gray, size))) {
            assert_eq!(mean_of(&vec![gray; size]), gray);
        }
    }
}
