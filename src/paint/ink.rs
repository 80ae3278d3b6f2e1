//! What a stroke puts where it covers.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4, Vec4Swizzles};

use super::Picture;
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
    /// The paint at the surface that is nearest to a place this far off.
    Clone(Vec3),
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
        copy: &Affine3A,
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
            &Self::Clone(offset) => clone(brick, channel, copy.transform_vector3(offset), paints),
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
                let from_cube = *from_cube * Mat4::from(copy.inverse());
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

/// Finding the nearest surface for every texel would take ten times as long as painting it. So it is
/// found for the corners of the brick, which its neighbours share, and blended between them.
#[inline(always)]
fn clone(brick: &Brick, channel: Reader, offset: Vec3, paints: &mut [Vec4]) {
    let (mesh, (min, max)) = (channel.tree.mesh(), brick.key.bounds());
    let (min, side) = (Vec3::from(min), max.x - min.x);
    // On a wall, each sheet keeps to its own side.
    let source = |position: Vec3, within: f32| {
        let on_own_side = brick.wall.and_then(|_| {
            mesh.nearest_within((position + offset).as_dvec3(), within, |face, _| {
                brick.holds(mesh.normal(face))
            })
        });
        let nearest = mesh.nearest((position + offset).as_dvec3())?;
        Some(
            on_own_side.filter(|own| own.position.distance(nearest.position) < side / 2.0).unwrap_or(nearest),
        )
    };
    let within = offset.length() + side;
    let corner = |index: u32| {
        let position = min + (glam::UVec3::splat(index) >> glam::UVec3::new(0, 1, 2) & 1).as_vec3() * side;
        source(position, within)
            .map_or((position + offset, Vec3::ZERO), |point| (point.position, point.normal))
    };
    let corners: [(Vec3, Vec3); 8] = std::array::from_fn(|index| corner(index as u32));
    let (points, normal) = (
        corners.map(|corner| glam::Vec3A::from(corner.0)),
        corners.iter().map(|corner| corner.1).sum::<Vec3>(),
    );
    let mut sample = channel.sampler();
    brick.for_each_center(
        #[inline(always)]
        |rank, center| {
            let share = (center - min) / side;
            let edge = |first: usize| points[first].lerp(points[first + 1], share.x);
            let position = edge(0).lerp(edge(2), share.y).lerp(edge(4).lerp(edge(6), share.y), share.z);
            // Where the source bends sharply, the blend of the corners lies off it.
            let exactly = |sample: &mut dyn FnMut(Vec3, Vec3) -> Option<Vec4>| {
                let point = source(center, within)?;
                sample(point.position, point.normal)
            };
            paints[rank] = sample(position.into(), normal)
                .or_else(|| exactly(&mut sample))
                .unwrap_or_else(|| channel.channel.fill.to_paint());
        },
    );
}
