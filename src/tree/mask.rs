//! Which of a brick's 512 texels the surface crosses.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3};

use super::BRICK_TEXELS;

/// One bit a texel, in Morton order. So each word is an octant, which is one child's share of its
/// parent, and each byte is the eight texels that average into one texel of the parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Mask(pub [u64; 8]);

/// Three bits moved apart to every third place.
const fn spread(v: u32) -> u32 {
    v & 1 | (v & 2) << 2 | (v & 4) << 4
}

/// Each bit's texel, as the bytes x, y, z, 0.
static PLACES: [[u8; 4]; BRICK_TEXELS] = {
    let mut places = [[0; 4]; BRICK_TEXELS];
    let mut i = 0;
    while i < BRICK_TEXELS as u32 {
        let (x, y, z) = (i & 7, i >> 3 & 7, i >> 6);
        places[(spread(x) | spread(y) << 1 | spread(z) << 2) as usize] = [x as u8, y as u8, z as u8, 0];
        i += 1;
    }
    places
};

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

/// The neighbours that each bit's texel touches.
static TOUCHED: [u32; BRICK_TEXELS] = {
    // Along one axis: always the brick's own place, and at either end the next one too.
    const fn along(place: u8, stride: u32) -> u32 {
        (place == 0) as u32 | 1 << stride | ((place == 7) as u32) << (2 * stride)
    }
    let mut touched = [0; BRICK_TEXELS];
    let mut bit = 0;
    while bit < BRICK_TEXELS {
        let [x, y, z, _] = PLACES[bit];
        touched[bit] = (along(x, 1) * along(y, 3) * along(z, 9)) & !Neighbours::OWN.0;
        bit += 1;
    }
    touched
};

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

    /// What each axis gives to that.
    #[inline(always)]
    pub(super) fn axis_bits(texel: UVec3) -> UVec3 {
        UVec3::new(spread(texel.x), spread(texel.y) << 1, spread(texel.z) << 2)
    }

    /// Where an octant's values start among the brick's.
    #[inline(always)]
    pub fn count_before_octant(&self, octant: usize) -> usize {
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

    /// Calls `visit` with the rank and the place (x, y, z, 0) of each set texel.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, [u8; 4])) {
        let mut rank = 0;
        for (word, places) in self.0.iter().zip(PLACES.as_chunks::<64>().0) {
            for bit in set_bits(*word) {
                visit(rank, places[bit]);
                rank += 1;
            }
        }
    }

    /// The neighbouring bricks that are touched by a set texel whose rank `counts` accepts.
    #[inline(always)]
    pub fn touched(&self, counts: impl Fn(usize) -> bool) -> Neighbours {
        let (mut all, mut rank) = (0, 0);
        for (word, touched) in self.0.iter().zip(TOUCHED.as_chunks::<64>().0) {
            for bit in set_bits(*word) {
                all |= touched[bit] * u32::from(counts(rank));
                rank += 1;
            }
        }
        Neighbours(all)
    }
}

/// The places of a word's set bits, from the lowest.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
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
        let steps = |word| Mask([word, 0, 0, 0, 0, 0, 0, 0]).touched(|_| true).without(Neighbours::default());
        assert!(steps(1).count() == 7 && steps(1).all(|step| step.max_element() <= 0));
        assert_eq!(steps(1 << 7).count(), 0);
    }
}
