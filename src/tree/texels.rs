//! A brick's colours.

use std::sync::Arc;

use glam::Vec4;

use super::BRICK_TEXELS;
use crate::{color::Texel, lanes::*};

/// One colour for each set bit of a brick's mask. Clones share their values until one is written.
#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    Constant(Texel),
    Values(Arc<[Texel]>),
}

impl Default for Texels {
    fn default() -> Self {
        Self::Constant(Texel::CLEAR)
    }
}

impl Texels {
    pub fn new(values: &[Texel]) -> Self {
        let first = values.first().copied().unwrap_or_default();
        match values.iter().fold(0, |differs, texel| differs | texel.0 ^ first.0) {
            0 => Self::Constant(first),
            _ => Self::Values(values.into()),
        }
    }

    /// From a colour for each rank, in linear light and premultiplied.
    #[inline(always)]
    pub fn from_paints(count: usize, fill: impl FnOnce(&mut [Vec4])) -> Self {
        let (mut paints, mut buffer) =
            (vec![[Vec4::ZERO; LANES]; count.div_ceil(LANES)], BrickBuffer::default());
        fill(&mut paints.as_flattened_mut()[..count]);
        vectorized!(simd => for (texels, paints) in buffer.0.iter_mut().zip(&paints) {
            *texels = Paintx16::load(simd, paints).to_texels().to_array();
        });
        Self::new(buffer.first(count))
    }

    #[inline(always)]
    pub fn get(&self, rank: usize) -> Texel {
        match self {
            Self::Constant(texel) => *texel,
            Self::Values(values) => values[rank],
        }
    }

    /// The values as they are held: one for a constant.
    pub fn stored(&self) -> &[Texel] {
        match self {
            Self::Constant(texel) => std::slice::from_ref(texel),
            Self::Values(values) => values,
        }
    }

    /// Takes a buffer's first values: as a constant if they are all alike, and in place if nothing shares it. Returns
    /// whether that changed anything.
    #[inline(always)]
    pub fn assign<S: Simd>(&mut self, simd: S, buffer: &BrickBuffer, count: usize) -> bool {
        let (values, first) =
            (&buffer.0.as_flattened()[..count], if count > 0 { buffer.0[0][0] } else { Texel::CLEAR });
        if !buffer.has(simd, count, inlined!(|texels: Texelx16<S>| !texels.are(first))) {
            return std::mem::replace(self, Self::Constant(first)) != *self;
        }
        match self {
            Self::Values(own)
                if bytemuck::cast_slice::<_, u8>(own) == bytemuck::cast_slice::<_, u8>(values) =>
            {
                return false;
            }
            Self::Values(own) => match Arc::get_mut(own) {
                Some(own) => own.copy_from_slice(values),
                None => *own = values.into(),
            },
            Self::Constant(_) => *self = Self::Values(values.into()),
        }
        true
    }

    #[inline(always)]
    pub fn copy_to(&self, values: &mut [Texel]) {
        match self {
            Self::Constant(texel) => values.fill(*texel),
            Self::Values(own) => values.copy_from_slice(own),
        }
    }

    /// Outside the value itself, with the two reference counts.
    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Constant(_) => 0,
            Self::Values(values) => size_of_val(&**values) + 2 * size_of::<usize>(),
        }
    }
}

/// Room for the colours of any brick, in whole vectors.
#[repr(align(64))]
pub struct BrickBuffer(pub [[Texel; LANES]; BRICK_TEXELS / LANES]);

impl Default for BrickBuffer {
    fn default() -> Self {
        Self([[Texel::CLEAR; LANES]; _])
    }
}

impl BrickBuffer {
    /// Those that hold the first texels.
    #[inline(always)]
    pub fn runs(&self, count: usize) -> &[[Texel; LANES]] {
        &self.0[..count.div_ceil(LANES)]
    }

    /// Whether any of the first texels passes a test.
    #[inline(always)]
    pub fn has<S: Simd>(&self, simd: S, count: usize, test: impl Fn(Texelx16<S>) -> mask32x16<S>) -> bool {
        for (run, texels) in self.runs(count).iter().enumerate() {
            if (test(Texelx16::load(simd, texels)) & first_lanes(simd, count - LANES * run)).any_true() {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    pub fn first(&mut self, count: usize) -> &mut [Texel] {
        &mut self.0.as_flattened_mut()[..count]
    }
}
