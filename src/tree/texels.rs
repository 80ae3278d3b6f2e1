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
        let mut texels = Self::default();
        texels.assign(values);
        texels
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

    /// Takes these values: as a constant if they are all alike, and in place if nothing shares it.
    #[inline(always)]
    pub fn assign(&mut self, values: &[Texel]) {
        let first = values.first().copied().unwrap_or_default();
        if values.iter().fold(0, |differs, texel| differs | texel.0 ^ first.0) == 0 {
            *self = Self::Constant(first);
        } else if let Self::Values(own) = self
            && let Some(own) = Arc::get_mut(own)
        {
            own.copy_from_slice(values);
        } else {
            *self = Self::Values(values.into());
        }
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
    #[inline(always)]
    pub fn first(&mut self, count: usize) -> &mut [Texel] {
        &mut self.0.as_flattened_mut()[..count]
    }
}
