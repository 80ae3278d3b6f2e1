//! Colours in their three forms: sRGB bytes as users type them, texels as bricks store them,
//! and linear light, in which all blending and filtering is done.

use std::{fmt, str::FromStr, sync::LazyLock};

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// An opaque colour as sRGB bytes, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Srgb(pub [u8; 3]);

impl Srgb {
    #[inline(always)]
    pub fn to_linear(self) -> Vec3 {
        Vec3::new(decode(self.0[0]), decode(self.0[1]), decode(self.0[2]))
    }

    /// Its values from 0 to 1.
    pub fn shares(self) -> Vec3 {
        glam::U8Vec3::from(self.0).as_vec3() / 255.0
    }

    /// Black or white, whichever shows better on it.
    pub fn contrasting(self) -> Self {
        Self([if self.to_linear().dot(Vec3::new(0.2126, 0.7152, 0.0722)) > 0.18 { 0 } else { u8::MAX }; 3])
    }

    pub fn from_linear(linear: Vec3) -> Self {
        Self(linear.to_array().map(encode))
    }
}

/// One sRGB byte as linear light.
#[inline]
pub fn decode(byte: u8) -> f32 {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| match byte as f32 / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        })
    });
    LINEAR[usize::from(byte)]
}

/// Linear light as the nearest sRGB byte. The table goes by square roots, where the curve is nearly straight.
#[inline]
pub fn encode(linear: f32) -> u8 {
    const STEPS: usize = 1 << 14;
    static BYTES: LazyLock<[u8; STEPS + 1]> = LazyLock::new(|| {
        let value = |linear: f32| match linear {
            ..=0.003_130_8 => linear * 12.92,
            _ => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
        };
        std::array::from_fn(|step| (value((step as f32 / STEPS as f32).powi(2)) * 255.0).round() as u8)
    });
    BYTES[((linear.sqrt() * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a colour; write it as \"#rrggbb\", for example \"#c0392b\"")]
pub struct ColorError(String);

impl FromStr for Srgb {
    type Err = ColorError;

    fn from_str(text: &str) -> Result<Self, ColorError> {
        let digits = text.trim().trim_start_matches('#');
        let well_formed = digits.len() == 6 && digits.bytes().all(|b| b.is_ascii_hexdigit());
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, rgb @ ..]) if well_formed => Ok(Self(rgb)),
            _ => Err(ColorError(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Srgb {
    type Error = ColorError;

    fn try_from(text: String) -> Result<Self, ColorError> {
        text.parse()
    }
}

impl fmt::Display for Srgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

impl From<Srgb> for String {
    fn from(color: Srgb) -> Self {
        color.to_string()
    }
}

/// A stored colour: sRGB bytes, not premultiplied, with red lowest and alpha highest.
///
/// The alpha byte `t` (as a share of 255) stands for `2t²` up to one half and `1 - 2(1 - t)²`
/// above. Blending is done in linear light, where even steps of 1/255 would show as bands at the
/// rim of a light stroke on black, and in the core of a dark one on white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Texel(pub u32);

impl Texel {
    pub const CLEAR: Self = Self(0);

    pub fn opaque(Srgb([r, g, b]): Srgb) -> Self {
        Self(u32::from_le_bytes([r, g, b, u8::MAX]))
    }

    /// A composite's texels are *flat*: the colour is the light that the layers add, and the alpha
    /// is 255 less the sRGB byte of the share that they let through from below. This gives those
    /// four in linear light, where they filter and average alike. On a skin nothing comes through.
    pub fn flat_to_linear(self) -> Vec4 {
        PAINTS.flat(self)
    }

    /// A layer's texel in linear light, premultiplied.
    #[inline(always)]
    pub fn to_paint(self) -> Vec4 {
        PAINTS.of(self)
    }

    #[inline]
    pub fn rgb(self) -> Srgb {
        let [rgb @ .., _] = self.0.to_le_bytes();
        Srgb(rgb)
    }
}

/// For each of red, green and blue, each byte's linear light in that channel, where red also
/// brings a fourth of one; and each byte's alpha.
pub struct PaintTable([[Vec4; 256]; 3], [f32; 256]);

pub static PAINTS: LazyLock<PaintTable> = LazyLock::new(|| {
    let channel = |axis: Vec4| std::array::from_fn(|byte| axis * decode(byte as u8) + Vec4::W * axis.x);
    let alpha = |t: f32| if t < 0.5 { 2.0 * t * t } else { 1.0 - 2.0 * (1.0 - t) * (1.0 - t) };
    PaintTable(
        [Vec4::X, Vec4::Y, Vec4::Z].map(channel),
        std::array::from_fn(|byte| alpha(byte as f32 / 255.0)),
    )
});

impl PaintTable {
    /// [`Texel::flat_to_linear`], for a loop that has the table at hand.
    #[inline(always)]
    pub fn flat(&self, texel: Texel) -> Vec4 {
        let (Self([red, green, blue], _), [r, g, b, a]) = (self, texel.0.to_le_bytes());
        (red[usize::from(r)] + green[usize::from(g)] + blue[usize::from(b)]).with_w(red[usize::from(!a)].x)
    }

    /// [`Texel::to_paint`], for a loop that has the table at hand.
    #[inline(always)]
    pub fn of(&self, texel: Texel) -> Vec4 {
        let (Self([red, green, blue], alpha), [r, g, b, a]) = (self, texel.0.to_le_bytes());
        (red[usize::from(r)] + green[usize::from(g)] + blue[usize::from(b)]) * alpha[usize::from(a)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_white_is_188() {
        assert_eq!(encode(0.5), 188);
        assert!((0..=255).all(|byte| encode(decode(byte)) == byte));
    }

    #[test]
    fn hex_is_six_digits_in_either_case() {
        for text in ["#C0392b", "c0392b", " #c0392b "] {
            assert_eq!(text.parse::<Srgb>().unwrap(), Srgb([0xc0, 0x39, 0x2b]));
        }
        for text in ["", "red", "#fff", "#c0392b80", "#+c0392", "#c0392é"] {
            assert!(text.parse::<Srgb>().is_err(), "{text}");
        }
    }
}
