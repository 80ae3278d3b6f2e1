//! From a dab on the path to the imprints that it leaves: pressed, jittered, spattered and copied.

use std::f32::consts::{SQRT_2, TAU};

use glam::{Affine3A, Vec2, Vec3};

use super::{Brush, Dab, Imprint};
use crate::{lanes::*, layers::Adjustment, mesh::Mesh};

/// The largest drop of a spatter, as a share of the brush.
const DROP_SIZE: f32 = 0.14;
/// At full jitter, in degrees and as a share.
const HUE_JITTER: f32 = 60.0;
const BRIGHTNESS_JITTER: f32 = 0.6;

pub struct Stamper {
    brush: Brush,
    /// The top of a tip is turned this way, in the cube.
    up: Vec3,
    /// If the surface was first seen from behind, a tip must not come out mirrored.
    side: f32,
    copies: Vec<Affine3A>,
    chance: fastrand::Rng,
}

impl Stamper {
    /// Its chances follow from the first dab, so the same stroke always paints the same.
    pub fn new(brush: Brush, (up, side): (Vec3, f32), copies: Vec<Affine3A>, first: &Dab) -> Self {
        let seed = first
            .center
            .to_array()
            .into_iter()
            .fold(0u64, |seed, x| seed.rotate_left(21) ^ u64::from(x.to_bits()));
        Self { brush, up, side, copies, chance: fastrand::Rng::with_seed(seed) }
    }

    /// Imprints that are moved go to the nearest surface, unless they are `inside`.
    pub fn stamp(
        &mut self,
        (mesh, inside): (&Mesh, bool),
        dab: &Dab,
        pressure: f32,
        imprints: &mut Vec<Imprint>,
    ) {
        let (size, flow) = self.brush.pressed(pressure);
        let radius = (self.brush.radius / mesh.fit().size) as f32 * size;
        let land = |dab: Dab, within: f32| match inside {
            true => Some(dab),
            false => {
                dab.landed(mesh, within).map(|point| Dab { center: point.position, normal: point.normal })
            }
        };
        let (right, up) = self.axes(dab.normal, 0.0);
        let spatters = self.brush.drops > 0;
        for _ in 0..self.brush.drops.max(1) {
            let stray = radius * (self.brush.scatter + f32::from(spatters));
            let Vec2 { x, y } = Vec2::from_angle(TAU * self.chance.f32()) * self.chance.f32().sqrt() * stray;
            let strayed = || land(Dab { center: dab.center + right * x + up * y, ..*dab }, stray / 2.0);
            let Some(dab) = (if stray > 0.0 { strayed() } else { Some(*dab) }) else { continue };
            let radius = radius
                * (1.0 - self.brush.size_jitter * self.chance.f32())
                * if spatters { DROP_SIZE } else { 1.0 };
            let angle =
                self.brush.angle.to_radians() + TAU * self.brush.angle_jitter * (self.chance.f32() - 0.5);
            let ((right, up), color) = (self.axes(dab.normal, angle), self.color());
            // A tip is a square, whose corners the sphere has to hold.
            let sphere = if self.brush.tip.is_empty() { radius } else { radius * SQRT_2 };
            let own = Imprint {
                dab,
                radius: sphere,
                flow: self.brush.flow * flow,
                axes: [right, up],
                color,
                copy: 0,
            };
            imprints.push(own);
            let copies = self.copies.iter().enumerate().skip(1).map(|(copy, map)| own.copied(copy, map));
            imprints.extend(
                copies.filter_map(|copy| Some(Imprint { dab: land(copy.dab, 2.0 * radius)?, ..copy })),
            );
        }
    }

    /// To the right and the top of a tip that lies on a face.
    fn axes(&self, normal: Vec3, angle: f32) -> (Vec3, Vec3) {
        let normal = normal * self.side;
        let right = self.up.cross(normal).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        let right = right * angle.cos() + normal.cross(right) * angle.sin();
        (right, normal.cross(right))
    }

    fn color(&mut self) -> Vec3 {
        let (jitter, color) = (self.brush.color_jitter, self.brush.color);
        if jitter == 0.0 {
            return color.to_linear();
        }
        let [hue, brightness] =
            [HUE_JITTER, BRIGHTNESS_JITTER].map(|most| most * jitter * (2.0 * self.chance.f32() - 1.0));
        let (adjustment, srgb) =
            (Adjustment { hue, saturation: 0.0, brightness }, glam::U8Vec3::from(color.0).as_vec3() / 255.0);
        vectorized!(simd => adjustment.apply(Vec3x16::splat(simd, srgb)).decoded().lane(0))
    }
}
