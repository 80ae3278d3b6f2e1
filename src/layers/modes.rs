//! How a layer's colour is adjusted, and how it meets the colour below.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::lanes::*;

/// What each of red, green and blue gives to lightness.
pub(super) const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlendMode {
    #[default]
    Normal,
    Multiply,
    Screen,
    /// It works on sRGB values, so that middle grey changes nothing. The others work on linear light.
    Overlay,
    Add,
    /// The layer's hue and saturation, with the luminance of what is below.
    #[serde(alias = "Colour")]
    Color,
}

impl BlendMode {
    /// Whether each channel of the result is a straight-line function of that channel below.
    pub(super) fn is_affine(self) -> bool {
        matches!(self, Self::Normal | Self::Multiply | Self::Screen)
    }

    /// What an opaque colour makes of the one below, in linear light.
    #[inline(always)]
    pub(super) fn mix<S: Simd>(self, simd: S, below: Vec3x16<S>, above: Vec3x16<S>) -> Vec3x16<S> {
        match self {
            Self::Normal => above,
            Self::Multiply => below.zip(
                above,
                #[inline(always)]
                |b, a| b * a,
            ),
            Self::Screen => below.zip(
                above,
                #[inline(always)]
                |b, a| b + a - b * a,
            ),
            Self::Add => below.zip(
                above,
                #[inline(always)]
                |b, a| (b + a).min(1.0),
            ),
            Self::Overlay => below
                .encoded()
                .zip(
                    above.encoded(),
                    #[inline(always)]
                    |b, a| b.simd_le(0.5).select(b * a * 2.0, (b + a - b * a) * 2.0 - 1.0),
                )
                .decoded(),
            Self::Color => {
                let light = saturate(below.along(LUMINANCE));
                let own = above.along(LUMINANCE);
                let tint = above.minus(Vec3x16([own; 3]));
                // The tint is weakened as far as it takes to keep every channel in range.
                let room =
                    (light / (-tint.least()).max(1e-6)).min((-light + 1.0) / tint.greatest().max(1e-6));
                Vec3x16([light; 3]).minus(tint.scale(-room.min(splat(simd, 1.0))))
            }
        }
    }
}

/// Changes to hue, saturation and brightness, as the colour picker measures them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Adjustment {
    /// In degrees, from red towards green.
    pub hue: f32,
    /// From -1, which leaves none, to 1, which doubles it.
    pub saturation: f32,
    pub brightness: f32,
}

impl Adjustment {
    pub(super) fn fault(&self) -> Option<&'static str> {
        if !(-180.0..=180.0).contains(&self.hue) {
            Some("hue must be from -180 to 180 degrees")
        } else {
            let sound = [self.saturation, self.brightness].iter().all(|share| (-1.0..=1.0).contains(share));
            (!sound).then_some("saturation and brightness must be from -1 to 1")
        }
    }

    /// On sRGB values.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, srgb: Vec3x16<S>) -> Vec3x16<S> {
        let ([red, green, blue], value) = (srgb.0, srgb.greatest());
        let chroma = value - srgb.least();
        let per_chroma = chroma.max(1e-6).recip();
        let sixths = value.simd_eq(red).select(
            (green - blue) * per_chroma,
            value.simd_eq(green).select((blue - red) * per_chroma + 2.0, (red - green) * per_chroma + 4.0),
        ) + self.hue / 60.0;
        let saturation = saturate(chroma / value.max(1e-6) * (1.0 + self.saturation));
        let value = saturate(value * (1.0 + self.brightness));
        let drop = value * saturation;
        Vec3x16([
            value - drop * lack(sixths + 5.0),
            value - drop * lack(sixths + 3.0),
            value - drop * lack(sixths + 1.0),
        ])
    }
}

/// How far a channel falls short of the brightest, so many sixths of a turn past where it begins to.
#[inline(always)]
fn lack<S: Simd>(sixths: f32x16<S>) -> f32x16<S> {
    let within = sixths - (sixths * (1.0 / 6.0)).floor() * 6.0;
    saturate(within.min(-within + 4.0))
}
