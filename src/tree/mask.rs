//! Which of a brick's 512 texels the surface crosses.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3};

use super::BRICK_TEXELS;
use crate::lanes::*;

/// One bit a texel, in Morton order. So each word is an octant, which is one child's share of its
/// parent, and each byte is the eight texels that average into one texel of the parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Mask(pub [u64; 8]);

/// Three bits moved apart to every third place.
const fn spread(v: u32) -> u32 {
    v & 1 | (v & 2) << 2 | (v & 4) << 4
}

/// A bit's texel, as the bytes x, y, z, 0 of a word.
const fn place(bit: usize) -> i32 {
    const fn every_third(v: i32) -> i32 {
        v & 1 | v >> 2 & 2 | v >> 4 & 4
    }
    every_third(bit as i32) | every_third(bit as i32 >> 1) << 8 | every_third(bit as i32 >> 2) << 16
}

/// For each value of a mask's first byte, the places of its set bits.
static IN_GROUP: [[i32; 8]; 256] = {
    let (mut places, mut index) = ([[0; 8]; 256], 0);
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        if byte >> bit & 1 != 0 {
            places[byte][(byte & ((1usize << bit) - 1)).count_ones() as usize] = place(bit);
        }
        index += 1;
    }
    places
};

/// The place of each byte's first bit.
static GROUPS: [i32; 64] = {
    let (mut places, mut byte) = ([0; 64], 0);
    while byte < 64 {
        places[byte] = place(8 * byte);
        byte += 1;
    }
    places
};

/// A mask's texels by rank, each as the bytes x, y, z, 0 of a word.
pub struct Places {
    /// Those beyond the last are texels too, but may not be set.
    words: [[i32; LANES]; BRICK_TEXELS / LANES + 1],
    pub count: usize,
}

impl Places {
    #[inline(always)]
    pub fn runs(&self) -> &[[i32; LANES]] {
        &self.words[..self.count.div_ceil(LANES)]
    }

    #[inline(always)]
    pub fn each(&self) -> &[i32] {
        &self.words.as_flattened()[..self.count]
    }
}

/// A set of a brick's neighbours: bit `9z + 3y + x` for the step `(x, y, z) - 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Neighbours(u32);

impl Neighbours {
    /// The step to the brick's own place.
    pub const OWN: Self = Self(1 << 13);

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The steps to those that are not in `other`.
    pub fn without(self, other: Self) -> impl Iterator<Item = IVec3> {
        set_bits((self.0 & !other.0).into())
            .map(|bit| bit as i32)
            .map(|i| IVec3::new(i % 3, i / 3 % 3, i / 9) - 1)
    }
}

impl Mask {
    pub const FULL: Self = Self([u64::MAX; 8]);

    /// From one word for each z, with bit `8y + x` for a texel.
    #[inline(always)]
    pub fn from_slabs(slabs: &[u64; 8]) -> Self {
        let mut words = [0; 8];
        for (z, &slab) in slabs.iter().enumerate() {
            for quarter in 0..4 {
                // Four rows of four texels, whose bits move to where Morton order has them.
                let v = slab >> (4 * (quarter & 1) + 32 * (quarter >> 1));
                let v = v & 0x0303_0303 | (v & 0x0c0c_0c0c) << 30;
                let v = v & 0x0003_0003_0003_0003 | (v & 0x0300_0300_0300_0300) >> 6;
                let v = (v | v >> 24) & 0x0f0f_0f0f;
                words[quarter | z >> 2 << 2] |= v << (4 * (z & 1) + 16 * (z & 2));
            }
        }
        Self(words)
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count_before_octant(8)
    }

    #[inline(always)]
    pub fn octant(&self, octant: usize) -> u64 {
        self.0[octant]
    }

    /// A bit for each octant that has any texel.
    #[inline(always)]
    pub fn occupied_octants(&self) -> u8 {
        (0..8).fold(0, |bits, octant| bits | u8::from(self.0[octant] != 0) << octant)
    }

    #[inline(always)]
    pub(super) fn bit(texel: UVec3) -> usize {
        Self::axis_bits(texel).element_sum() as usize
    }

    #[inline(always)]
    pub(super) fn set(&mut self, texel: UVec3) {
        self.0[Self::bit(texel) / 64] |= 1 << (Self::bit(texel) % 64);
    }

    /// What each axis gives to that.
    #[inline(always)]
    pub(super) fn axis_bits(texel: UVec3) -> UVec3 {
        UVec3::new(spread(texel.x), spread(texel.y) << 1, spread(texel.z) << 2)
    }

    /// Where an octant's values start among the brick's.
    #[inline(always)]
    fn count_before_octant(&self, octant: usize) -> usize {
        self.0[..octant].iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Where a texel's value stands among the brick's, if it has one.
    #[inline(always)]
    pub fn rank(&self, texel: UVec3) -> Option<usize> {
        let bit = Self::bit(texel);
        let (octant, below) = (bit / 64, (1 << (bit % 64)) - 1);
        let word = self.0[octant];
        (word & (below + 1) != 0)
            .then(|| self.count_before_octant(octant) + (word & below).count_ones() as usize)
    }

    /// A bit for each byte that has any texel.
    #[inline(always)]
    pub fn occupied_groups(&self) -> u64 {
        const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        // The product gathers the top bits of a word's bytes in its own top byte.
        let in_word = |word: u64| {
            ((((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56
        };
        (0..8).fold(0, |all, octant| all | in_word(self.0[octant]) << (8 * octant))
    }

    /// The bits of eight texels that average into one.
    #[inline(always)]
    pub fn group(&self, group: usize) -> u8 {
        (self.0[group / 8 % 8] >> (group % 8 * 8)) as u8
    }

    /// It goes a byte at a time, since branches that follow single bits cannot be foreseen.
    #[inline(always)]
    pub fn places(&self) -> Places {
        let mut places = Places { words: [[0; _]; _], count: 0 };
        for group in set_bits(self.occupied_groups()) {
            let (byte, words) = (self.group(group), places.words.as_flattened_mut());
            let own: [i32; 8] =
                std::array::from_fn(|index| IN_GROUP[usize::from(byte)][index] | GROUPS[group % 64]);
            words[places.count % BRICK_TEXELS..][..8].copy_from_slice(&own);
            places.count += byte.count_ones() as usize;
        }
        places
    }

    /// Calls `visit` with the rank and the place (x, y, z, 0) of each set texel.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, [u8; 4])) {
        for (rank, place) in self.places().each().iter().enumerate() {
            visit(rank, place.to_le_bytes());
        }
    }

    /// The neighbouring bricks that are touched by set texels. `counts` says which do, for each run of sixteen ranks.
    #[inline(always)]
    pub fn touched<S: Simd>(&self, simd: S, counts: impl Fn(usize) -> mask32x16<S>) -> Neighbours {
        let (places, none) = (self.places(), i32x16::splat(simd, 0));
        let mut all = none;
        for (run, words) in places.runs().iter().enumerate() {
            let is_set = first_lanes(simd, places.count - LANES * run);
            let (words, mut own) =
                (i32x16::load_array_ref(simd, words), (is_set & counts(run)).select(none | 1, none));
            // Along each axis: always the brick's own place, and at either end the next one too.
            for (axis, stride) in [(0, 1), (1, 3), (2, 9)] {
                let along = (words >> (8 * axis)) & 7;
                own = along.simd_eq(0).select(own, along.simd_eq(7).select(own << (2 * stride), none))
                    | own << stride;
            }
            all |= own;
        }
        Neighbours(all.to_array().into_iter().fold(0, |all, own| all | own as u32) & !Neighbours::OWN.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slabs_and_morton_order_name_the_same_texel() {
        for i in 0..512 {
            let texel = UVec3::new(i & 7, i >> 3 & 7, i >> 6);
            let mut slabs = [0; 8];
            slabs[texel.z as usize] = 1 << (i % 64);
            let mask = Mask::from_slabs(&slabs);
            assert_eq!((mask.count(), mask.rank(texel)), (1, Some(0)));
            mask.for_each(|_, [x, y, z, _]| assert_eq!([x, y, z].map(u32::from), texel.to_array()));
        }
    }

    #[test]
    fn a_corner_texel_touches_seven_neighbours() {
        let steps = |word| {
            let mask = Mask([word, 0, 0, 0, 0, 0, 0, 0]);
            vectorized!(simd => mask.touched(simd, |_| first_lanes(simd, LANES)))
                .without(Neighbours::default())
        };
        assert!(steps(1).count() == 7 && steps(1).all(|step| step.max_element() <= 0));
        assert_eq!(steps(1 << 7).count(), 0);
    }
}
