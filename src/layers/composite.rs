//! The flattened layers on every level: what is sampled, and what goes to the GPU.
//!
//! A brick is present if it is *painted* (a layer has it, or it has a painted child), or if it is
//! on the *rim*: touched by a painted neighbour's texels. Rim bricks hold the background, and are
//! there so that filtering blends the edge of the paint with its true surroundings. Both follow
//! from the layers alone, so undoing and reopening give the same composite, brick for brick.

use std::mem;

use glam::Vec3;
use rayon::prelude::*;

use super::{Blender, average::Averager};
use crate::{
    color::Texel,
    lanes::vectorized,
    tree::{Brick, BrickBuffer, BrickId, BrickKey, Level, Texels, Tree, filter},
};

/// Shading or averaging fewer bricks than twice this is quicker than waking another thread.
const BRICKS_PER_TASK: usize = 8;

/// What shading made of a brick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shaded {
    Unchanged,
    /// It has new colours.
    Painted,
    /// No layer has it any more.
    Bare,
}

/// What a mirror of the composite has to catch up on.
pub enum Changes {
    Bricks(Vec<BrickId>),
    /// The background changed too.
    Everything,
}

#[derive(Clone)]
struct Slot {
    texels: Texels,
    /// One bit for each painted child; on the finest level, any bit.
    painted: u8,
    /// How many painted neighbours touch it.
    rims: u8,
    /// Whether it stands in the list of changes.
    listed: bool,
}

pub struct Composite {
    finest: Level,
    background: Texel,
    /// By [`BrickId`].
    slots: Vec<Slot>,
    changes: Changes,
}

impl Composite {
    pub(super) fn new(finest: Level, background: Texel) -> Self {
        Self { finest, background, slots: Vec::new(), changes: Changes::Everything }
    }

    /// The level that layers are painted on.
    pub fn finest(&self) -> Level {
        self.finest
    }

    /// The colour wherever no brick is present.
    pub fn background(&self) -> Texel {
        self.background
    }

    /// A brick's colours, if it is present.
    pub fn get(&self, id: BrickId) -> Option<&Texels> {
        let slot = self.slots.get(id.index())?;
        (slot.painted != 0 || slot.rims != 0).then_some(&slot.texels)
    }

    /// The filtered colour at a surface point, in linear light. A fractional level is a blend of
    /// the two nearest.
    pub fn sample(&self, tree: &Tree, position_cube: Vec3, level: f32) -> Vec3 {
        let fetch = |key| tree.find(key).and_then(|id| Some((&tree[id].mask, self.get(id)?)));
        let on = |level: f32| {
            filter(Level(level as u8), position_cube, fetch)
                .unwrap_or_else(|| self.background.rgb().to_linear())
        };
        let level = level.clamp(0.0, self.finest.0.into());
        on(level.floor()).lerp(on(level.ceil()), level.fract())
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> Changes {
        let changes = mem::replace(&mut self.changes, Changes::Bricks(Vec::new()));
        if let Changes::Bricks(ids) = &changes {
            ids.iter().for_each(|id| self.slots[id.index()].listed = false);
        }
        changes
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots) + self.slots.iter().map(|slot| slot.texels.heap_bytes()).sum::<usize>()
    }

    /// Lets `shade` rewrite bricks of the finest level, in parallel, and brings the coarser levels
    /// and the rim up to date. Each brick comes with state of the caller's own.
    pub fn repaint<State: Send>(
        &mut self,
        tree: &mut Tree,
        bricks: &mut [(BrickId, State)],
        shade: impl Fn(&mut State, &Brick, &mut Blender, &mut Texels) -> Shaded + Sync,
    ) {
        self.make_room(tree);
        let mut results: Vec<(Texels, Shaded)> = bricks
            .iter()
            .map(|(id, _)| (mem::take(&mut self.slots[id.index()].texels), Shaded::Unchanged))
            .collect();
        bricks
            .par_iter_mut()
            .zip(&mut results)
            .with_min_len(BRICKS_PER_TASK)
            .for_each_init(Blender::default, |blender, ((id, state), (texels, shaded))| {
                *shaded = shade(state, &tree[*id], blender, texels)
            });

        let mut changed = Vec::with_capacity(bricks.len());
        for (&(id, _), (texels, shaded)) in bricks.iter().zip(results) {
            self.slots[id.index()].texels = texels;
            if shaded != Shaded::Unchanged {
                changed.push((id, u8::from(shaded == Shaded::Painted)));
            }
        }
        while !changed.is_empty() {
            self.settle(tree, &changed);
            changed = self.average_into_parents(tree, &changed);
        }
    }

    /// Records the new `painted` bits of changed bricks, and moves the rim to suit.
    fn settle(&mut self, tree: &mut Tree, changed: &[(BrickId, u8)]) {
        let mut rim: Vec<(BrickKey, i8)> = Vec::new();
        for &(id, painted) in changed {
            let slot = &mut self.slots[id.index()];
            let step = i8::from(painted != 0) - i8::from(mem::replace(&mut slot.painted, painted) != 0);
            if painted == 0 {
                slot.texels = Texels::Constant(self.background);
            }
            if step != 0 {
                let Brick { key, mask, .. } = &tree[id];
                rim.extend(mask.borders().filter_map(|border| Some((key.neighbour(border)?, step))));
            }
            self.list(id);
        }
        tree.grow(rim.iter().map(|&(key, _)| key));
        self.make_room(tree);
        for (id, step) in rim.into_iter().filter_map(|(key, step)| Some((tree.find(key)?, step))) {
            let was_present = self.get(id).is_some();
            let rims = &mut self.slots[id.index()].rims;
            *rims = rims.wrapping_add_signed(step);
            if self.get(id).is_some() != was_present {
                self.list(id);
            }
        }
    }

    /// Returns the parents, each with the `painted` bits that it should now have.
    fn average_into_parents(&mut self, tree: &mut Tree, changed: &[(BrickId, u8)]) -> Vec<(BrickId, u8)> {
        let mut children: Vec<(BrickKey, BrickId)> =
            changed.iter().filter_map(|&(id, _)| Some((tree[id].key.parent()?, id))).collect();
        children.sort_by_key(|&(parent, _)| parent);
        let families = || children.chunk_by(|a, b| a.0 == b.0);
        tree.grow(families().map(|family| family[0].0));
        self.make_room(tree);
        let mut parents: Vec<_> = families()
            .filter_map(|family| {
                let id = tree.find(family[0].0)?;
                let slot = &mut self.slots[id.index()];
                Some((id, slot.painted, mem::take(&mut slot.texels), family))
            })
            .collect();

        parents.par_iter_mut().with_min_len(BRICKS_PER_TASK).for_each_init(
            <(Averager, BrickBuffer)>::default,
            |(averager, buffer), (id, painted, texels, family)| {
                vectorized!(_ => {
                    let parent = &tree[*id];
                    let values = buffer.first(parent.texels());
                    texels.copy_to(values);
                    for &(_, child) in family.iter() {
                        let (brick, slot) = (&tree[child], &self.slots[child.index()]);
                        let octant = brick.key.octant();
                        let (word, start) = (parent.mask.octant(octant), parent.mask.count_before_octant(octant));
                        let means = &mut values[start..][..word.count_ones() as usize];
                        averager.average(&brick.mask, &slot.texels, word, means);
                        *painted = *painted & !(1 << octant) | u8::from(slot.painted != 0) << octant;
                    }
                    texels.assign(values);
                });
            },
        );
        let put_back = |(id, painted, texels, _): (BrickId, u8, Texels, _)| {
            self.slots[id.index()].texels = texels;
            (id, painted)
        };
        parents.into_iter().map(put_back).collect()
    }

    fn make_room(&mut self, tree: &Tree) {
        let absent = Slot { texels: Texels::Constant(self.background), painted: 0, rims: 0, listed: false };
        self.slots.resize(tree.brick_count(), absent);
    }

    fn list(&mut self, id: BrickId) {
        if let Changes::Bricks(ids) = &mut self.changes
            && !mem::replace(&mut self.slots[id.index()].listed, true)
        {
            ids.push(id);
        }
    }
}
