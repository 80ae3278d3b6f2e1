//! A texel's normal in two bytes.

use crate::lanes::*;

/// A direction folded onto an octahedron, good to about a degree: u in the high byte, v in the next
/// seven bits. The lowest bit marks a texel that holds faces that stand back to back.
#[derive(Clone, Copy, Debug, Default)]
pub struct PackedNormal(pub u16);

/// Half of each coordinate's range. Being whole numbers, they keep the six axes exact.
const HALF_U: f32 = 127.0;
const HALF_V: f32 = 63.0;

impl PackedNormal {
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
    /// Its directions need not have length one.
    #[inline(always)]
    pub fn pack(self) -> [PackedNormal; LANES] {
        let [x, y, z] = self
            .direction
            .scale(self.direction.abs().along(glam::Vec3::ONE).max(f32::MIN_POSITIVE).recip())
            .0;
        let fold = (-z).max(0.0);
        let u = ((x + fold.copysign(x)) * HALF_U + (HALF_U + 0.5)).to_int::<i32x16<S>>();
        let v = ((y + fold.copysign(y)) * HALF_V + (HALF_V + 0.5)).to_int::<i32x16<S>>();
        let (words, mut packed) = (u << 8 | v << 1, [PackedNormal::default(); LANES]);
        for (packed, word) in packed.iter_mut().zip(self.two_sided.select(words | 1, words).to_array()) {
            *packed = PackedNormal(word as u16);
        }
        packed
    }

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
            let direction = glam::Vec3::new(x, y, z + 1e-3).normalize();
            let packed = vectorized!(simd => {
                let two_sided = first_lanes(simd, usize::from(i % 2 == 0));
                Normalx16 { direction: Vec3x16::splat(simd, direction * 3.0), two_sided }.pack()[0]
            });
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
