//! The flattened layers on every level: what is sampled, and what goes to the GPU.
//!
//! A brick is present if it is *painted* (a layer has it, or it has a painted child), or if it is
//! on the *rim*: touched by a neighbour's texel that differs from the background. Rim bricks hold
//! the background, and are there so that filtering blends the edge of the paint with its true surroundings. Both follow
//! from the layers alone, so undoing and reopening give the same composite, brick for brick.

use std::mem;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{Blender, average::Averager};
use crate::{
    color::Texel,
    lanes::vectorized,
    tree::{Brick, BrickBuffer, BrickId, BrickKey, Level, Mask, Neighbours, Texels, Tree, filter},
};

/// Shading or averaging fewer bricks than twice this is quicker than waking another thread.
const BRICKS_PER_TASK: usize = 40;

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
#[derive(Clone)]
pub enum Changes {
    Bricks(Vec<BrickId>),
    /// The background changed too.
    Everything,
}

#[derive(Clone)]
struct Content {
    texels: Texels,
    /// One bit for each painted child; on the finest level, any bit.
    painted: u8,
    /// The neighbours that its paint touches.
    touches: Neighbours,
    /// Whether none of its texels has the background's colour.
    covered: bool,
}

impl Content {
    fn bare(background: Texel) -> Self {
        Self {
            texels: Texels::Constant(background),
            painted: 0,
            touches: Neighbours::default(),
            covered: false,
        }
    }

    /// Brings the rest up to date with new `texels` and `painted`.
    #[inline(always)]
    fn review(&mut self, mask: &Mask, background: Texel) {
        if self.painted == 0 {
            *self = Self::bare(background);
            return;
        }
        let values = self.texels.stored();
        let covered = values.iter().fold(true, |all, &texel| all & (texel != background));
        // Most bricks under a brush are covered already, and stay so.
        if !(mem::replace(&mut self.covered, covered) && covered) {
            self.touches = mask.touched(|rank| values[rank.min(values.len() - 1)] != background);
        }
    }
}

#[derive(Clone)]
struct Slot {
    content: Content,
    /// How many neighbours' paint touches it.
    rims: u8,
    /// Whether it stands in the list of changes.
    listed: bool,
}

/// A slot's content while a thread rewrites it.
struct Draft {
    id: BrickId,
    content: Content,
}

#[derive(Clone)]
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
        (slot.content.painted != 0 || slot.rims != 0).then_some(&slot.content.texels)
    }

    /// The filtered colour at a surface point, as [`Texel::flat_to_linear`] gives it. A fractional level is a blend of
    /// the two nearest.
    pub fn sample(&self, tree: &Tree, position_cube: Vec3, level: f32) -> Vec4 {
        let fetch = |key| tree.find(key).and_then(|id| Some((&tree[id].mask, self.get(id)?)));
        let on = |level: f32| {
            filter(Level(level as u8), position_cube, fetch)
                .unwrap_or_else(|| self.background.flat_to_linear())
        };
        let level = level.clamp(0.0, self.finest.0.into());
        if level.fract() == 0.0 { on(level) } else { on(level.floor()).lerp(on(level.ceil()), level.fract()) }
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
        size_of_val(&*self.slots)
            + self.slots.iter().map(|slot| slot.content.texels.heap_bytes()).sum::<usize>()
    }

    /// Lets `shade` rewrite bricks of the finest level, in parallel, and brings the coarser levels
    /// and the rim up to date. Each brick comes with state of the caller's own. They come in Morton
    /// order, so siblings are together on every level, and a thread averages what it has just shaded.
    pub fn repaint<State: Send>(
        &mut self,
        tree: &mut Tree,
        bricks: &mut [(BrickId, State)],
        shade: impl Fn(&mut State, &Brick, &mut Blender, &mut Texels) -> Shaded + Sync,
    ) {
        self.make_room(tree);
        let mut drafts: Vec<(Draft, bool)> =
            bricks.iter().map(|&(id, _)| (self.check_out(id), false)).collect();
        bricks.par_iter_mut().zip(&mut drafts).with_min_len(BRICKS_PER_TASK).for_each_init(
            Blender::default,
            |blender, ((id, state), (Draft { content, .. }, changed))| {
                let shaded = shade(state, &tree[*id], blender, &mut content.texels);
                *changed = shaded != Shaded::Unchanged;
                if *changed {
                    content.painted = u8::from(shaded == Shaded::Painted);
                    vectorized!(_ => content.review(&tree[*id].mask, self.background));
                }
            },
        );

        let mut changed = Vec::with_capacity(drafts.len());
        for (draft, is_changed) in drafts {
            match is_changed {
                true => changed.push(draft),
                false => self.slots[draft.id.index()].content = draft.content,
            }
        }
        while !changed.is_empty() {
            let ids = self.check_in(tree, changed);
            changed = self.average_into_parents(tree, &ids);
        }
    }

    fn check_out(&mut self, id: BrickId) -> Draft {
        let content = &mut self.slots[id.index()].content;
        Draft { id, content: Content { texels: mem::take(&mut content.texels), ..*content } }
    }

    /// Puts changed bricks back, and moves the rim to suit.
    fn check_in(&mut self, tree: &mut Tree, drafts: Vec<Draft>) -> Vec<BrickId> {
        let (mut rim, mut ids): (Vec<(BrickKey, i8)>, _) = (Vec::new(), Vec::with_capacity(drafts.len()));
        for Draft { id, content } in drafts {
            let now = content.touches;
            let before = mem::replace(&mut self.slots[id.index()].content, content).touches;
            if now != before {
                let steps = now
                    .without(before)
                    .map(|step| (step, 1))
                    .chain(before.without(now).map(|step| (step, -1)));
                rim.extend(steps.filter_map(|(step, count)| Some((tree[id].key.neighbour(step)?, count))));
            }
            self.list(id);
            ids.push(id);
        }
        tree.grow(rim.iter().map(|&(key, _)| key));
        self.make_room(tree);
        for (id, count) in rim.into_iter().filter_map(|(key, count)| Some((tree.find(key)?, count))) {
            let was_present = self.get(id).is_some();
            let rims = &mut self.slots[id.index()].rims;
            *rims = rims.wrapping_add_signed(count);
            if self.get(id).is_some() != was_present {
                self.list(id);
            }
        }
        ids
    }

    fn average_into_parents(&mut self, tree: &mut Tree, changed: &[BrickId]) -> Vec<Draft> {
        let children: Vec<(BrickKey, BrickId)> =
            changed.iter().filter_map(|&id| Some((tree[id].key.parent()?, id))).collect();
        let families = || children.chunk_by(|a, b| a.0 == b.0);
        tree.grow(families().map(|family| family[0].0));
        self.make_room(tree);
        let (mut parents, families): (Vec<Draft>, Vec<_>) =
            families().filter_map(|family| Some((self.check_out(tree.find(family[0].0)?), family))).unzip();

        parents.par_iter_mut().zip(families).with_min_len(BRICKS_PER_TASK).for_each_init(
            <(Averager, BrickBuffer)>::default,
            |(averager, buffer), (Draft { id, content }, family)| {
                let parent = &tree[*id];
                let values = buffer.first(parent.texels());
                vectorized!(_ => {
                    content.texels.copy_to(values);
                    for &(_, child) in family {
                        let (brick, own) = (&tree[child], &self.slots[child.index()].content);
                        let octant = brick.key.octant();
                        let (word, start) = (parent.mask.octant(octant), parent.mask.count_before_octant(octant));
                        averager.average(&brick.mask, &own.texels, word, &mut values[start..][..word.count_ones() as usize]);
                        content.painted = content.painted & !(1 << octant) | u8::from(own.painted != 0) << octant;
                    }
                    content.texels.assign(values);
                    content.review(&parent.mask, self.background);
                });
            },
        );
        parents
    }

    fn make_room(&mut self, tree: &Tree) {
        self.slots.resize(
            tree.brick_count(),
            Slot { content: Content::bare(self.background), rims: 0, listed: false },
        );
    }

    fn list(&mut self, id: BrickId) {
        if let Changes::Bricks(ids) = &mut self.changes
            && !mem::replace(&mut self.slots[id.index()].listed, true)
        {
            ids.push(id);
        }
    }
}
