//! The flattened layers on every level: what is sampled, and what goes to the GPU.
//!
//! A brick is present if it is *painted* (a layer has it, it has a painted child, or it is a refined
//! leaf), or if it is on the *rim*: touched by a neighbour's texel that differs from the background.
//! Rim bricks hold the background, and are there so that filtering blends the edge of the paint with
//! its true surroundings. The sheets of a wall are present together. All of that follows from the
//! layers and the detail alone, so undoing and reopening give the same composite, brick for brick.

use std::mem;

use crate::{
    color::Texel,
    lanes::*,
    tree::{Brick, BrickBuffer, BrickId, BrickKey, Detail, Neighbours, Texels, Tree},
};

/// What a mirror of the composite has to catch up on.
#[derive(Clone)]
pub enum Changes {
    Bricks(Vec<BrickId>),
    /// The background changed too.
    Everything,
}

/// One brick of the composite.
#[derive(Clone, Default)]
pub(super) struct Content {
    pub texels: Texels,
    /// One bit for each painted child; on a leaf, any bit.
    pub painted: u8,
    /// Its own place, and the neighbours that its paint touches.
    touches: Neighbours,
    /// Whether none of its texels has the background's colour.
    covered: bool,
}

impl Content {
    fn bare(background: Texel) -> Self {
        Self { texels: Texels::Constant(background), ..Self::default() }
    }

    /// Takes new values, which count only if anything is `painted`. Returns whether that changed anything.
    #[inline(always)]
    pub fn set<S: Simd>(
        &mut self,
        simd: S,
        (values, painted): (&BrickBuffer, u8),
        brick: &Brick,
        (detail, background): (&Detail, Texel),
    ) -> bool {
        let before = mem::replace(&mut self.painted, painted);
        if painted == 0 {
            *self = Self::bare(background);
            return before != 0;
        } else if !self.texels.assign(simd, values, brick.texels()) && before == painted {
            return false;
        } else if brick.key.level() > detail.base() {
            // Beyond what is refined lies coarser paint, not the background.
            self.touches = Neighbours::OWN;
            return true;
        }
        let covered =
            !values.has(simd, brick.texels(), inlined!(|texels: Texelx16<S>| texels.are(background)));
        // Most bricks under a brush are covered already, and stay so.
        if !(mem::replace(&mut self.covered, covered) && covered) {
            let differs = inlined!(|run: usize| !Texelx16::load(simd, &values.0[run]).are(background));
            self.touches = brick.mask.touched(simd, differs).and(Neighbours::OWN);
        }
        true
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

    pub fn changes(&self) -> &Changes {
        &self.changes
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

    /// Lends a brick's content to be rewritten. There must be room for it.
    #[inline(always)]
    pub(super) fn check_out(&mut self, id: BrickId) -> Content {
        let content = &mut self.slots[id.index()].content;
        Content { texels: mem::take(&mut content.texels), ..*content }
    }

    /// Takes it back, and moves the rim to suit. Places that the rim comes to before they are voxelised go into `pending`.
    #[inline(always)]
    pub(super) fn check_in(
        &mut self,
        (tree, id): (&Tree, BrickId),
        (content, changed): (Content, bool),
        pending: &mut Vec<(BrickKey, i8)>,
    ) {
        let now = content.touches;
        let before = mem::replace(&mut self.slots[id.index()].content, content).touches;
        if changed {
            self.list(id);
        }
        if now != before {
            for (steps, count) in [(now.without(before), 1), (before.without(now), -1)] {
                for place in steps.filter_map(|step| tree[id].key.neighbour(step)) {
                    match tree.find(place) {
                        Some(id) => self.touch(tree, id, count),
                        None if tree.may_have_surface(place) => pending.push((place, count)),
                        None => {}
                    }
                }
            }
        }
    }

    /// Voxelises what [`Self::check_in`] has left.
    pub(super) fn finish_rim(&mut self, tree: &mut Tree, pending: &[(BrickKey, i8)]) {
        tree.grow(pending.iter().map(|&(place, _)| place));
        self.make_room(tree);
        for (id, count) in pending.iter().filter_map(|&(place, count)| Some((tree.find(place)?, count))) {
            self.touch(tree, id, count);
        }
    }

    #[inline(always)]
    fn touch(&mut self, tree: &Tree, place: BrickId, count: i8) {
        for id in tree.sheets(place) {
            let rims = &mut self.slots[id.index()].rims;
            if mem::replace(rims, rims.wrapping_add_signed(count)) == 0 || *rims == 0 {
                self.list(id);
            }
        }
    }

    pub(super) fn make_room(&mut self, tree: &Tree) {
        self.slots.resize(
            tree.brick_count(),
            Slot { content: Content::bare(self.background), rims: 0, listed: false },
        );
    }

    #[inline(always)]
    fn list(&mut self, id: BrickId) {
        if let Changes::Bricks(ids) = &mut self.changes
            && !mem::replace(&mut self.slots[id.index()].listed, true)
        {
            ids.push(id);
        }
    }
}
