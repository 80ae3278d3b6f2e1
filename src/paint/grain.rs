//! Solid noise: it depends only on a place in the cube, so it has no seams and no stretch.

use glam::Vec3;

use crate::lanes::*;

/// Each octave is turned against the last, so that no lattice shows. These are a rotation's rows.
const TURN: [Vec3; 3] =
    [Vec3::new(0.0, 0.8, 0.6), Vec3::new(-0.8, 0.36, -0.48), Vec3::new(-0.6, -0.48, 0.64)];
const OCTAVES: [f32; 3] = [0.55, 0.3, 0.15];
/// Nearly all of the noise lies within this of one half.
const SPREAD: f32 = 0.3;
/// The edge of a blotch is this share of that.
const SOFTNESS: f32 = 0.3;

/// The share of the paint that noise lets through, where `held` of it is held back on average.
/// Positions are in blotches.
#[inline(always)]
pub fn let_through<S: Simd>(simd: S, mut position: Vec3x16<S>, held: f32) -> f32x16<S> {
    let mut sum = splat(simd, 0.0);
    for weight in OCTAVES {
        position = Vec3x16([position.along(TURN[0]), position.along(TURN[1]), position.along(TURN[2])]);
        sum += value_noise(simd, position) * weight;
        position = position.scale(splat(simd, 2.1));
    }
    ease((sum - (0.5 + SPREAD * (2.0 * held - 1.0))) * (SPREAD * SOFTNESS).recip() + 0.5)
}

#[inline(always)]
fn value_noise<S: Simd>(simd: S, Vec3x16([x, y, z]): Vec3x16<S>) -> f32x16<S> {
    const PRIMES: [i32; 3] = [0x1b87_3593, 0x27d4_eb2f, 0x1656_67b1];
    let cells = [x.floor(), y.floor(), z.floor()];
    let shares = [ease(x - cells[0]), ease(y - cells[1]), ease(z - cells[2])];
    let mut lowest = i32x16::splat(simd, 0);
    for axis in 0..3 {
        lowest += cells[axis].to_int::<i32x16<S>>() * PRIMES[axis];
    }
    let mut values = [x; 8];
    for (corner, value) in values.iter_mut().enumerate() {
        let seed = lowest + (0..3).map(|axis| (corner >> axis & 1) as i32 * PRIMES[axis]).sum::<i32>();
        let mixed = (seed ^ seed >> 15) * 0x2c1b_3c6d;
        *value = byte((mixed ^ mixed >> 13) * 0x297a_2d39, 3) * (1.0 / 255.0);
    }
    for (axis, pairs) in [4, 2, 1].into_iter().enumerate() {
        for pair in 0..pairs {
            values[pair] = values[2 * pair] + (values[2 * pair + 1] - values[2 * pair]) * shares[axis];
        }
    }
    values[0]
}
