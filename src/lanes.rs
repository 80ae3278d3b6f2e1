//! Sixteen texels at a time: the vector arithmetic that the painting kernels share.
//!
//! A kernel is an `#[inline(always)]` function over [`Simd`], entered through [`vectorized!`],
//! which picks the instruction set at run time. Kernels use no fused or approximate
//! instructions, so every processor paints the same bytes.

pub use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};
use glam::{Vec3, Vec4};

use crate::color::Texel;

pub const LANES: usize = 16;

/// A bit for each lane.
pub type Lanes = u64;

/// The places of a word's set bits, from the lowest.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = word.lowest_one().map(|bit| bit as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// Copies a byte into every row of an 8×8 grid of bits.
pub const EVERY_ROW: u64 = 0x0101_0101_0101_0101;

/// In such a grid, bit `8y + x` for each square from one corner to the other, inclusive.
#[inline(always)]
pub fn rectangle([left, bottom]: [i32; 2], [right, top]: [i32; 2]) -> u64 {
    let row = 0xff << (left & 7) & 0xff >> (!right & 7);
    (row * EVERY_ROW) & u64::MAX << (8 * (bottom & 7)) & u64::MAX >> (8 * (!top & 7))
}

/// Evaluates an expression with the best instruction set that this processor has.
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $body)
    };
}
pub(crate) use vectorized;

/// A closure that belongs to a kernel. Unless it is inlined, it is compiled for the oldest instruction set.
/// That happens too if it is called as a `FnOnce`.
macro_rules! inlined {
    ($closure:expr) => {
        std::convert::identity(
            #[inline(always)]
            $closure,
        )
    };
}
pub(crate) use inlined;

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> f32x16<S> {
    f32x16::splat(simd, value)
}

/// All of them, if it is more than sixteen.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x16<S> {
    i32x16::from_fn(simd, |lane| lane as i32).simd_lt(count as i32)
}

/// Clamps to 0..=1.
#[inline(always)]
pub fn saturate<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    x.max(0.0).min(1.0)
}

/// An S-curve from 0 to 1, flat outside.
#[inline(always)]
pub fn ease<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let t = saturate(x);
    t * t * (t * -2.0 + 3.0)
}

/// Byte `index` of each word.
#[inline(always)]
pub fn byte<S: Simd>(words: i32x16<S>, index: u32) -> f32x16<S> {
    ((words >> (8 * index)) & 0xff).to_float()
}

/// The nearest byte to each share of 255.
#[inline(always)]
pub fn to_byte<S: Simd>(share: f32x16<S>) -> i32x16<S> {
    (share * 255.0 + 0.5).to_int()
}

/// Sixteen vectors or colours.
#[derive(Clone, Copy)]
pub struct Vec3x16<S: Simd>(pub [f32x16<S>; 3]);

impl<S: Simd> Vec3x16<S> {
    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self([splat(simd, v.x), splat(simd, v.y), splat(simd, v.z)])
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> Self {
        Self([f32x16::load_array(simd, *x), f32x16::load_array(simd, *y), f32x16::load_array(simd, *z)])
    }

    /// With the fourth numbers.
    #[inline(always)]
    pub fn transposed(simd: S, vectors: &[Vec4; LANES]) -> (Self, f32x16<S>) {
        let [a, b, c, d]: [[f32; LANES]; 4] = bytemuck::cast(*vectors);
        let first = f32x16::load_array(simd, a).deinterleave(f32x16::load_array(simd, b));
        let second = f32x16::load_array(simd, c).deinterleave(f32x16::load_array(simd, d));
        let ((x, z), (y, w)) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
        (Self([x, y, z]), w)
    }

    #[inline(always)]
    pub fn to_arrays(self) -> [[f32; LANES]; 3] {
        let [x, y, z] = self.0;
        [x.to_array(), y.to_array(), z.to_array()]
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    /// Joins two, channel by channel.
    #[inline(always)]
    pub fn zip(self, other: Self, join: impl Fn(f32x16<S>, f32x16<S>) -> f32x16<S>) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([join(x, u), join(y, v), join(z, w)])
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([x.min(u), y.min(v), z.min(w)])
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([x.max(u), y.max(v), z.max(w)])
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    #[inline(always)]
    pub fn floor(self) -> Self {
        Self([self.0[0].floor(), self.0[1].floor(), self.0[2].floor()])
    }

    #[inline(always)]
    pub fn least(self) -> f32x16<S> {
        self.0[0].min(self.0[1]).min(self.0[2])
    }

    #[inline(always)]
    pub fn greatest(self) -> f32x16<S> {
        self.0[0].max(self.0[1]).max(self.0[2])
    }

    /// From sRGB values, from 0 to 1, to linear light.
    #[inline(always)]
    pub fn decoded(self) -> Self {
        Self([decode(self.0[0]), decode(self.0[1]), decode(self.0[2])])
    }

    #[inline(always)]
    pub fn encoded(self) -> Self {
        Self([curve(self.0[0]), curve(self.0[1]), curve(self.0[2])])
    }

    #[inline(always)]
    pub fn offset(self, by: Vec3) -> Self {
        let [x, y, z] = self.0;
        Self([x + by.x, y + by.y, z + by.z])
    }

    #[inline(always)]
    pub fn scale(self, by: f32x16<S>) -> Self {
        let [x, y, z] = self.0;
        Self([x * by, y * by, z * by])
    }

    /// By one number, or by one for each axis.
    #[inline(always)]
    pub fn times(self, by: impl std::ops::Mul<Vec3, Output = Vec3>) -> Self {
        let ([x, y, z], by) = (self.0, by * Vec3::ONE);
        Self([x * by.x, y * by.y, z * by.z])
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([x + u, y + v, z + w])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x16<S> {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        x * u + y * v + z * w
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([x - u, y - v, z - w])
    }

    /// The dot product of each with one vector.
    #[inline(always)]
    pub fn along(self, axis: Vec3) -> f32x16<S> {
        let [x, y, z] = self.0;
        x * axis.x + y * axis.y + z * axis.z
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, t: f32x16<S>) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([x + (u - x) * t, y + (v - y) * t, z + (w - z) * t])
    }
}

/// Sixteen colours in linear light, premultiplied by their alpha.
#[derive(Clone, Copy)]
pub struct Paintx16<S: Simd> {
    pub color: Vec3x16<S>,
    pub alpha: f32x16<S>,
}

impl<S: Simd> Paintx16<S> {
    #[inline(always)]
    pub fn load(simd: S, paints: &[Vec4; LANES]) -> Self {
        let (color, alpha) = Vec3x16::transposed(simd, paints);
        Self { color, alpha }
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, t: f32x16<S>) -> Self {
        Self { color: self.color.lerp(other.color, t), alpha: self.alpha + (other.alpha - self.alpha) * t }
    }

    /// The colour, no longer premultiplied.
    #[inline(always)]
    pub fn straight(self) -> Vec3x16<S> {
        self.color.scale(self.alpha.max(1e-12).recip())
    }

    #[inline(always)]
    pub fn to_texels(self) -> Texelx16<S> {
        Texelx16::opaque(self.straight()).with_alpha(self.alpha)
    }
}

/// Sixteen texels as they are stored.
#[derive(Clone, Copy)]
pub struct Texelx16<S: Simd>(pub i32x16<S>);

impl<S: Simd> Texelx16<S> {
    #[inline(always)]
    pub fn load(simd: S, texels: &[Texel; LANES]) -> Self {
        Self(i32x16::load_array(simd, bytemuck::cast(*texels)))
    }

    #[inline(always)]
    pub fn to_array(self) -> [Texel; LANES] {
        bytemuck::cast(self.0.to_array())
    }

    #[inline(always)]
    pub fn opaque(linear: Vec3x16<S>) -> Self {
        let [r, g, b] = linear.0;
        Self(encode(r) | encode(g) << 8 | encode(b) << 16 | ALPHA_BITS)
    }

    /// With a colour laid over them: premultiplied "over", divided through by the new alpha.
    #[inline(always)]
    fn under(self, color: Vec3x16<S>, added: f32x16<S>) -> Self {
        let alpha = self.alpha() * (-added + 1.0) + added;
        Self::opaque(self.linear().lerp(color, added / alpha.max(1e-12))).with_alpha(alpha)
    }

    /// The same, or with the alpha `locked`, only the colour changed.
    #[inline(always)]
    pub fn painted(self, color: Vec3x16<S>, added: f32x16<S>, locked: bool) -> Self {
        if locked {
            Self::opaque(self.linear().lerp(color, added)).with_alpha(self.alpha())
        } else {
            self.under(color, added)
        }
    }

    /// See [`Texel::flat_to_linear`].
    #[inline(always)]
    pub fn letting_through(self, share: f32x16<S>) -> Self {
        Self(self.0 ^ encode(share) << 24)
    }

    /// Its inverse.
    #[inline(always)]
    pub fn through(self) -> f32x16<S> {
        decode(byte(!self.0, 3) * (1.0 / 255.0))
    }

    #[inline(always)]
    pub fn are(self, texel: Texel) -> mask32x16<S> {
        self.0.simd_eq(texel.0 as i32)
    }

    #[inline(always)]
    pub fn are_opaque(self) -> bool {
        (self.0 & ALPHA_BITS).simd_eq(ALPHA_BITS).all_true()
    }

    /// Replaces the alpha. Where it rounds to zero the texel becomes [`Texel::CLEAR`], so that
    /// erased bricks come out uniform.
    #[inline(always)]
    pub fn with_alpha(self, alpha: f32x16<S>) -> Self {
        let from_end = (alpha.min(-alpha + 1.0).max(0.0) * 0.5).sqrt();
        let code = to_byte(alpha.simd_lt(0.5).select(from_end, -from_end + 1.0));
        Self(code.simd_eq(0).select(code, (self.0 & !ALPHA_BITS) | code << 24))
    }

    #[inline(always)]
    pub fn linear(self) -> Vec3x16<S> {
        self.srgb().decoded()
    }

    /// From 0 to 1.
    #[inline(always)]
    pub fn srgb(self) -> Vec3x16<S> {
        const SHARE: f32 = 1.0 / 255.0;
        Vec3x16([byte(self.0, 0) * SHARE, byte(self.0, 1) * SHARE, byte(self.0, 2) * SHARE])
    }

    #[inline(always)]
    pub fn paint(self) -> Paintx16<S> {
        Paintx16 { color: self.linear().scale(self.alpha()), alpha: self.alpha() }
    }

    #[inline(always)]
    pub fn alpha(self) -> f32x16<S> {
        let t = byte(self.0, 3) * (1.0 / 255.0);
        let from_end = t.min(-t + 1.0);
        let curved = from_end * from_end * 2.0;
        t.simd_lt(0.5).select(curved, -curved + 1.0)
    }
}

const ALPHA_BITS: i32 = 0xff << 24;

/// The sRGB curve as a minimax polynomial, within 0.06 of a byte.
#[inline(always)]
fn decode<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let curve = (((x * -0.111_134_8 + 0.518_301_2) * x + 0.563_816_6) * x + 0.027_956_02) * x;
    x.simd_lt(0.04045).select(x * (1.0 / 12.92), curve + 0.001_061_023)
}

/// Its inverse, as a minimax polynomial in the square root, within 0.09 of a byte.
#[inline(always)]
fn curve<S: Simd>(linear: f32x16<S>) -> f32x16<S> {
    let s = linear.sqrt();
    let high = (s * 0.483_132_4 - 1.544_405_2) * s + 1.966_606_4;
    let curve = ((high * s - 1.380_184_2) * s + 1.514_831_8) * s - 0.039_981_25;
    linear.simd_lt(0.003_130_8).select(linear * 12.92, curve)
}

#[inline(always)]
fn encode<S: Simd>(linear: f32x16<S>) -> i32x16<S> {
    to_byte(curve(linear))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::color;

    #[test]
    fn every_texel_survives_decoding_and_encoding() {
        for value in 1..=255 {
            let texels = [Texel(value * 0x0101_0101); LANES];
            let back = vectorized!(simd => {
                let loaded = Texelx16::load(simd, &texels);
                Texelx16::opaque(loaded.linear()).with_alpha(loaded.alpha()).to_array()
            });
            assert_eq!(back, texels);
        }
    }

    #[test]
    fn the_polynomials_follow_the_srgb_curve() {
        for value in 0..=255 {
            let exact = color::decode(value);
            let (decoded, encoded) = vectorized!(simd => {
                (decode(splat(simd, f32::from(value) / 255.0))[0], encode(splat(simd, exact))[0])
            });
            assert!((decoded - exact).abs() < 6e-4);
            assert_eq!(encoded, i32::from(value));
        }
    }
}
