//! The flattened layers on every level: what is sampled, and what goes to the GPU.
//!
//! A brick is present if it is *painted* (a layer has it, it has a painted child, or it is a refined
//! leaf), or if it is on the *rim*: touched by a neighbour's texel that differs from the background.
//! Rim bricks hold the background, and are there so that filtering blends the edge of the paint with
//! its true surroundings. The sheets of a wall are present together. All of that follows from the
//! layers and the detail alone, so undoing and reopening give the same composite, brick for brick.

use std::mem;

use rayon::prelude::*;

use super::{Blender, average::Averager};
use crate::{
    color::Texel,
    lanes::*,
    tree::{Brick, BrickBuffer, BrickId, BrickKey, Detail, Neighbours, Texels, Tree},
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
    /// One bit for each painted child; on a leaf, any bit.
    painted: u8,
    /// Its own place, and the neighbours that its paint touches.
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
    fn review<S: Simd>(&mut self, simd: S, brick: &Brick, detail: &Detail, background: Texel) {
        if self.painted == 0 {
            *self = Self::bare(background);
            return;
        } else if brick.key.level() > detail.base() {
            // Beyond what is refined lies coarser paint, not the background.
            self.touches = Neighbours::OWN;
            return;
        }
        let values = self.texels.stored();
        let covered = values.iter().fold(true, |all, &texel| all & (texel != background));
        // Most bricks under a brush are covered already, and stay so.
        if !(mem::replace(&mut self.covered, covered) && covered) {
            let mut buffer = BrickBuffer::default();
            self.texels.copy_to(buffer.first(brick.texels()));
            let differs = inlined!(|run: usize| !Texelx16::load(simd, &buffer.0[run]).0.simd_eq(background.0 as i32));
            self.touches = brick.mask.touched(simd, differs).and(Neighbours::OWN);
        }
    }
}

#[derive(Clone)]
struct Slot {
    content: Content,
    /// How many bricks' paint touches its place.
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
    background: Texel,
    /// By [`BrickId`].
    slots: Vec<Slot>,
    changes: Changes,
}

impl Composite {
    pub(super) fn new(background: Texel) -> Self {
        Self { background, slots: Vec::new(), changes: Changes::Everything }
    }

    /// The colour wherever no brick is present.
    pub fn background(&self) -> Texel {
        self.background
    }

    /// A brick's colours, if it is present.
    pub fn get(&self, id: BrickId) -> Option<&Texels> {
        let slot = self.slots.get(id.index())?;
        (slot.rims != 0).then_some(&slot.content.texels)
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> Changes {
        let changes = mem::replace(&mut self.changes, Changes::Bricks(Vec::new()));
        if let Changes::Bricks(ids) = &changes {
            ids.iter().for_each(|id| self.slots[id.index()].listed = false);
        }
        changes
    }

    /// For when a mirror has been showing another composite.
    pub(super) fn forget_what_was_taken(&mut self) {
        self.take_changes();
        self.changes = Changes::Everything;
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots)
            + self.slots.iter().map(|slot| slot.content.texels.heap_bytes()).sum::<usize>()
    }

    /// Lets `shade` rewrite leaves, in parallel, and brings the coarser levels
    /// and the rim up to date. Each brick comes with state of the caller's own. They come in
    /// [`BrickKey::order`], so siblings are together on every level, and a thread averages what it has just shaded.
    pub fn repaint<State: Send>(
        &mut self,
        (tree, detail): (&mut Tree, &Detail),
        bricks: &mut [(BrickId, State)],
        shade: impl Fn(&mut State, (&Tree, BrickId), &mut Blender, &mut Texels) -> Shaded + Sync,
    ) {
        self.make_room(tree);
        let mut drafts: Vec<(Draft, bool)> =
            bricks.iter().map(|&(id, _)| (self.check_out(id), false)).collect();
        bricks.par_iter_mut().zip(&mut drafts).with_min_len(BRICKS_PER_TASK).for_each_init(
            Blender::default,
            |blender, ((id, state), (Draft { content, .. }, changed))| {
                let shaded = shade(state, (tree, *id), blender, &mut content.texels);
                *changed = shaded != Shaded::Unchanged;
                if *changed {
                    content.painted = u8::from(shaded == Shaded::Painted);
                    vectorized!(simd => content.review(simd, &tree[*id], detail, self.background));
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
        let mut parents: Vec<Draft> = Vec::new();
        while let Some(level) = parents.first().or(changed.last()).map(|draft| tree[draft.id].key.level()) {
            let mut drafts =
                changed.split_off(changed.partition_point(|draft| tree[draft.id].key.level() < level));
            let mixed = !(drafts.is_empty() || parents.is_empty());
            drafts.append(&mut parents);
            if mixed {
                drafts.sort_by_key(|draft| tree[draft.id].key.order());
            }
            let ids = self.check_in(tree, drafts);
            parents = self.average_into_parents((tree, detail), &ids);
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
        for (id, count) in
            rim.into_iter().flat_map(|(place, count)| tree.sheets_at(place).map(move |id| (id, count)))
        {
            let was_present = self.get(id).is_some();
            let rims = &mut self.slots[id.index()].rims;
            *rims = rims.wrapping_add_signed(count);
            if self.get(id).is_some() != was_present {
                self.list(id);
            }
        }
        ids
    }

    fn average_into_parents(
        &mut self,
        (tree, detail): (&mut Tree, &Detail),
        changed: &[BrickId],
    ) -> Vec<Draft> {
        let mut children: Vec<(BrickKey, BrickId)> =
            changed.iter().filter_map(|&id| Some((tree[id].key.parent()?, id))).collect();
        children.dedup_by_key(|(_, id)| tree[*id].key.on_sheet(0));
        let families = || children.chunk_by(|a, b| a.0 == b.0).filter(|family| detail.is_inner(family[0].0));
        tree.grow(families().map(|family| family[0].0));
        self.make_room(tree);
        let sheets = families().flat_map(|family| tree.sheets_at(family[0].0).map(move |id| (id, family)));
        let (mut parents, families): (Vec<Draft>, Vec<_>) =
            sheets.map(|(id, family)| (self.check_out(id), family)).unzip();
        parents.par_iter_mut().zip(families).with_min_len(BRICKS_PER_TASK).for_each_init(
            <(Averager, BrickBuffer)>::default,
            |(averager, buffer), (Draft { id, content }, family)| {
                let parent = &tree[*id];
                let values = buffer.first(parent.texels());
                vectorized!(simd => {
                    content.texels.copy_to(values);
                    for &(_, child) in family {
                        let (octant, mut painted, mut first) = (tree[child].key.octant(), false, true);
                        let (word, start) = (parent.mask.octant(octant), parent.mask.count_before_octant(octant));
                        // The sheet that has the parent's own faces comes last, and so wins.
                        for source in tree.sources(*id, child).rev() {
                            let own = &self.slots[source.index()].content;
                            painted |= own.painted != 0;
                            if tree[source].texels() > 0 {
                                let means = &mut values[start..][..word.count_ones() as usize];
                                averager.average((&tree[source].mask, &own.texels), word, mem::take(&mut first), means);
                            }
                        }
                        content.painted = content.painted & !(1 << octant) | u8::from(painted) << octant;
                    }
                    content.texels.assign(values);
                    content.review(simd, parent, detail, self.background);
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
