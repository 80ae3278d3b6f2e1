//! A texel's normal in two bytes.

use glam::Vec3A;

use crate::lanes::*;

/// A direction folded onto an octahedron, good to about a degree: u in the high byte, v in the next
/// seven bits. The lowest bit marks a texel that holds faces that stand back to back.
#[derive(Clone, Copy, Debug, Default)]
pub struct PackedNormal(pub u16);

/// Half of each coordinate's range. Being whole numbers, they keep the six axes exact.
const HALF_U: f32 = 127.0;
const HALF_V: f32 = 63.0;

impl PackedNormal {
    /// `direction` need not have length one.
    #[inline(always)]
    pub fn new(direction: Vec3A, two_sided: bool) -> Self {
        let n = direction / direction.abs().element_sum().max(f32::MIN_POSITIVE);
        let fold = (-n.z).max(0.0);
        let (u, v) = (n.x + fold.copysign(n.x), n.y + fold.copysign(n.y));
        let (u, v) = (u * HALF_U + (HALF_U + 0.5), v * HALF_V + (HALF_V + 0.5));
        Self((u as u16) << 8 | (v as u16) << 1 | u16::from(two_sided))
    }

    /// Of length one.
    #[inline]
    pub fn direction(self) -> glam::Vec3 {
        let (u, v) = (f32::from(self.0 >> 8) / HALF_U - 1.0, f32::from(self.0 >> 1 & 0x7f) / HALF_V - 1.0);
        let z = 1.0 - u.abs() - v.abs();
        glam::Vec3::new(u - (-z).max(0.0).copysign(u), v - (-z).max(0.0).copysign(v), z).normalize()
    }

    pub fn is_two_sided(self) -> bool {
        self.0 & 1 != 0
    }
}

/// Sixteen unpacked normals.
#[derive(Clone, Copy)]
pub struct Normalx16<S: Simd> {
    pub direction: Vec3x16<S>,
    pub two_sided: mask32x16<S>,
}

impl<S: Simd> Normalx16<S> {
    /// Each word holds a [`PackedNormal`] in its low half.
    #[inline(always)]
    pub fn unpack(words: i32x16<S>) -> Self {
        let u = byte(words, 1) * (1.0 / HALF_U) - 1.0;
        let v = ((words >> 1) & 0x7f).to_float::<f32x16<S>>() * (1.0 / HALF_V) - 1.0;
        let z = -(u.abs() + v.abs()) + 1.0;
        let fold = (-z).max(0.0);
        let n = Vec3x16([u - fold.copysign(u), v - fold.copysign(v), z]);
        Self { direction: n.scale(n.dot(n).sqrt().recip()), two_sided: (words & 1).simd_eq(1) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directions_come_back_within_two_degrees() {
        for i in 0..1000 {
            let [x, y, z] = [1.0, 2.3, 3.7].map(|rate| (i as f32 * rate).sin());
            let direction = Vec3A::new(x, y, z + 1e-3).normalize();
            let packed = PackedNormal::new(direction * 3.0, i % 2 == 0);
            let (back, two_sided) = vectorized!(simd => {
                let normal = Normalx16::unpack(i32x16::splat(simd, packed.0.into()));
                (normal.direction.0.map(|lanes| lanes[0]), normal.two_sided.test(0))
            });
            assert!(direction.angle_between(back.into()).to_degrees() < 2.0);
            assert!(packed.direction().abs_diff_eq(back.into(), 1e-5));
            assert_eq!([two_sided, packed.is_two_sided()], [i % 2 == 0; 2]);
        }
    }
}
