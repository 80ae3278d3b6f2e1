//! What a stroke puts where it covers.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4, Vec4Swizzles};

use super::{Cloner, Picture, Similar};
use crate::{color::Srgb, lanes::*, layers::Reader, tree::Brick};

/// Places are in the cube, and colours in linear light and premultiplied.
#[derive(Clone)]
pub enum Ink {
    Flat(Srgb),
    Erase,
    /// Each imprint's own colour.
    Varied,
    /// The paint that was under the imprint before.
    Smudge,
    /// The paint round about.
    Blur,
    Clone(Arc<Cloner>),
    /// A colour in place of those that are alike.
    Replacing(Arc<Similar>, Srgb),
    /// From one place to another, blended in sRGB values, which look even.
    Gradient {
        ends: [Vec3; 2],
        colors: [Srgb; 2],
        alphas: [f32; 2],
    },
    /// The matrix leads to the picture's own coordinates, in x and y over w.
    Projected(Arc<Picture>, Mat4),
}

impl Ink {
    /// Whether it takes the place of the paint that is there, and does not lie over it.
    pub(super) fn smears(&self) -> bool {
        matches!(self, Self::Smudge | Self::Blur)
    }

    /// Each texel's paint as a stroke's copy begins, in whole vectors. It is empty if they are all alike.
    #[inline(always)]
    pub(super) fn lay_out<S: Simd>(
        &self,
        simd: S,
        brick: &Brick,
        channel: Reader,
        (copy, map): (usize, &Affine3A),
    ) -> Box<[[Vec4; LANES]]> {
        if matches!(self, Self::Flat(_) | Self::Erase) {
            return Box::default();
        }
        let mut runs = vec![[Vec4::ZERO; LANES]; brick.texels().div_ceil(LANES)].into_boxed_slice();
        let paints = runs.as_flattened_mut();
        match self {
            Self::Flat(_) | Self::Erase | Self::Varied => {}
            Self::Smudge | Self::Blur => {
                let before = channel.channel.texels(brick.key);
                (0..brick.texels()).for_each(|rank| paints[rank] = before.get(rank).to_paint());
            }
            Self::Clone(cloner) => cloner.paint(brick, channel, (copy, map), paints),
            Self::Replacing(similar, color) => similar.replace(brick.key, *color, paints),
            &Self::Gradient { ends: [from, to], colors, alphas } => {
                let along = (to - from) / from.distance_squared(to);
                brick.for_each_center(|rank, center| paints[rank].x = (center - from).dot(along));
                let [first, last] =
                    colors.map(|color| Vec3x16::splat(simd, glam::U8Vec3::from(color.0).as_vec3() / 255.0));
                for run in &mut runs {
                    let share = saturate(Paintx16::load(simd, run).color.0[0]);
                    let (color, alpha) =
                        (first.lerp(last, share).decoded(), share * (alphas[1] - alphas[0]) + alphas[0]);
                    *run = std::array::from_fn(|lane| color.lane(lane).extend(1.0) * alpha[lane]);
                }
            }
            Self::Projected(picture, from_cube) => {
                let from_cube = *from_cube * Mat4::from(map.inverse());
                let across = (from_cube.row(0) - from_cube.row(3) / 2.0).xyz().length();
                let pixels_per_texel = across * picture.size().x * brick.key.level().texel();
                brick.for_each_center(
                    #[inline(always)]
                    |rank, center| {
                        let seen = from_cube * center.extend(1.0);
                        if seen.w > 0.0 {
                            paints[rank] = picture.at(seen.xy() / seen.w, pixels_per_texel / seen.w);
                        }
                    },
                );
            }
        }
        runs
    }
}
