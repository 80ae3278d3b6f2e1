//! Reading one channel between its texels, as refining, cloning and reloading do.

use glam::{Vec3, Vec4};

use super::Channel;
use crate::{
    color::Texel,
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
    /// A function that gives the paint at a position in the cube, on a face with a normal. It is in
    /// linear light and premultiplied, and none where the surface is not.
    #[inline(always)]
    pub fn sampler(self) -> impl FnMut(Vec3, Vec3) -> Option<Vec4> + use<'a> {
        let mut filter = Filter::new(self.tree, move |id| self.leaf(id));
        #[inline(always)]
        move |position, normal| filter.at(self.detail.level_at(position), position, || normal, paint_at)
    }

    /// A leaf's values as they are stored.
    #[inline]
    pub(super) fn leaf(self, id: BrickId) -> Option<&'a [Texel]> {
        let key = self.tree[id].key;
        let stored = self.channel.bricks.get(&key).map(|texels| texels.stored());
        stored.or_else(|| self.detail.is_leaf(key).then_some(std::slice::from_ref(&self.channel.fill)))
    }
}

#[inline(always)]
pub(super) fn paint_at(stored: &[Texel], rank: usize) -> Vec4 {
    stored[rank.min(stored.len() - 1)].to_paint()
}
