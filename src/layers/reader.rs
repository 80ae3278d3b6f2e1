//! Reading one channel between its texels, as refining, cloning and reloading do.

use glam::{Vec3, Vec4};

use super::Channel;
use crate::{
    color::{PAINTS, PaintTable, Texel},
    tree::{BrickId, Detail, Filter, Tree},
};

/// A channel on its tree. Only bricks that have been voxelised count.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub tree: &'a Tree,
    pub detail: &'a Detail,
    pub channel: &'a Channel,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn sampler(self) -> Sampler<'a, impl Fn(BrickId) -> Option<&'a [Texel]>> {
        Sampler {
            filter: Filter::new(self.tree, move |id| self.leaf(id)),
            detail: self.detail,
            paints: &PAINTS,
        }
    }

    /// A leaf's values as they are stored.
    #[inline]
    pub(super) fn leaf(self, id: BrickId) -> Option<&'a [Texel]> {
        let key = self.tree[id].key;
        let stored = self.channel.bricks.get(&key).map(|texels| texels.stored());
        stored.or_else(|| self.detail.is_leaf(key).then_some(std::slice::from_ref(&self.channel.fill)))
    }
}

pub struct Sampler<'a, Fetch> {
    filter: Filter<'a, &'a [Texel], Fetch>,
    detail: &'a Detail,
    paints: &'static PaintTable,
}

impl<'a, Fetch: Fn(BrickId) -> Option<&'a [Texel]>> Sampler<'a, Fetch> {
    /// The paint at a position in the cube, on a face with a normal. It is in linear light and
    /// premultiplied, and none where the surface is not.
    #[inline(always)]
    pub fn at(&mut self, position_cube: Vec3, normal: Vec3) -> Option<Vec4> {
        self.filter.at(
            self.detail.level_at(position_cube),
            position_cube,
            || normal,
            #[inline(always)]
            |stored, rank| self.paints.of(stored_at(stored, rank)),
        )
    }
}

/// A constant has one value for all ranks.
#[inline(always)]
pub(super) fn stored_at(stored: &[Texel], rank: usize) -> Texel {
    stored[rank.min(stored.len() - 1)]
}
