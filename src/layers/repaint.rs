//! Rewriting leaves of the composite, and every coarser level over them, in one pass.
//!
//! The places that may change are listed with each after all that lie under it. So a subtree is a stretch of the
//! list that one thread can have to itself, and a brick is averaged into its parent while it is still in the cache.

use std::cell::Cell;

use super::{Blender, Composite, average::Averager, composite::Content};
use crate::{
    color::Texel,
    lanes::*,
    memory::prefetch,
    tree::{Brick, BrickBuffer, BrickId, BrickKey, Detail, Tree},
    workers,
};

/// Sharing fewer places than this between two threads gains nothing.
const PLACES_PER_TASK: usize = 32;

/// What shading made of a brick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shaded {
    Unchanged,
    /// Its colours are what the blender has just flattened.
    Painted,
    /// No layer has it any more.
    Bare,
}

/// What a caller keeps with each brick that it shades.
pub trait Companion: Send {
    /// Its turn comes next.
    fn prefetch(&self) {}
}

impl Companion for () {}

/// A place's content while a thread rewrites it.
struct Draft<'a, State> {
    /// Of its first sheet.
    id: BrickId,
    sheets: [Content; 2],
    is_wall: bool,
    changed: [bool; 2],
    /// How many places its subtree has in the list, with itself.
    size: u32,
    /// Its sheets that are to be shaded; none if it is to be averaged.
    leaves: &'a mut [(BrickId, State)],
}

/// What all threads share.
struct Pass<'a, Shade> {
    tree: &'a Tree,
    detail: &'a Detail,
    background: Texel,
    shade: Shade,
    /// Each task takes a stretch of the list that is no longer.
    longest: usize,
}

impl Composite {
    /// Lets `shade` rewrite leaves, in parallel, and brings the coarser levels and the rim up to date. Each brick comes
    /// with state of the caller's own, in [`BrickKey::depth_first`] order. None may lie under another. What it returns is for [`Self::finish_rim`].
    #[must_use]
    pub(super) fn repaint<State: Companion>(
        &mut self,
        (tree, detail): (&Tree, &Detail),
        bricks: &mut [(BrickId, State)],
        shade: impl Fn(&mut State, &Brick, &mut Blender) -> Shaded + Sync,
    ) -> Vec<(BrickKey, i8)> {
        let mut drafts = self.draft(tree, bricks);
        let longest = (drafts.len() / (8 * rayon::current_num_threads())).max(PLACES_PER_TASK);
        Pass { tree, detail, background: self.background(), shade, longest }.share(&mut drafts);
        let mut pending = Vec::new();
        for Draft { id, sheets: [first, second], is_wall, changed, .. } in drafts {
            self.check_in((tree, id), (first, changed[0]), &mut pending);
            if is_wall {
                self.check_in((tree, id.sheet(1)), (second, changed[1]), &mut pending);
            }
        }
        pending
    }

    fn draft<'a, State>(&mut self, tree: &Tree, bricks: &'a mut [(BrickId, State)]) -> Vec<Draft<'a, State>> {
        self.make_room(tree);
        let mut drafts = Vec::with_capacity(bricks.len() * 3 / 2 + 32);
        let mut add = |drafts: &mut Vec<_>, id: BrickId, size, leaves| {
            let is_wall = tree[id].wall.is_some();
            let second = if is_wall { self.check_out(id.sheet(1)) } else { Content::default() };
            drafts.push(Draft {
                id,
                sheets: [self.check_out(id), second],
                is_wall,
                changed: [false; 2],
                size,
                leaves,
            });
        };
        // The ancestors of the last place, from the root, each with where its subtree begins.
        let mut open: Vec<(BrickKey, usize)> = Vec::new();
        let places = bricks.chunk_by_mut(|a, b| b.0 == a.0.sheet(1) && tree[b.0].key.sheet() == 1);
        for leaves in places.map(Some).chain([None]) {
            let key = leaves.as_ref().map(|leaves| tree[leaves[0].0].key);
            while let Some((place, start)) = open.pop_if(|(place, _)| key.is_none_or(|key| !place.holds(key)))
            {
                let size = (drafts.len() - start + 1) as u32;
                add(
                    &mut drafts,
                    tree.find(place).expect("a brick's ancestors are in its tree"),
                    size,
                    &mut [],
                );
            }
            if let Some((key, leaves)) = key.zip(leaves) {
                let levels = open.len() as u8..key.level().0;
                open.extend(levels.map(|level| (key.ancestor(level), drafts.len())));
                add(&mut drafts, tree.place(leaves[0].0), 1, leaves);
            }
        }
        drafts
    }
}

impl<Shade> Pass<'_, Shade> {
    /// `drafts` are whole subtrees.
    fn share<State: Companion>(&self, drafts: &mut [Draft<State>])
    where
        Shade: Fn(&mut State, &Brick, &mut Blender) -> Shaded + Sync,
    {
        let count = drafts.len();
        if count <= self.longest {
            return self.work(drafts, 0);
        }
        // Ancestors of all the rest have to wait for it.
        let below = (1..=count).rfind(|&end| (drafts[end - 1].size as usize) < end).unwrap_or(0);
        let starts =
            std::iter::successors(Some(below), |&end| Some(end - drafts[end.checked_sub(1)?].size as usize));
        let middle =
            starts.filter(|start| (1..below).contains(start)).min_by_key(|start| start.abs_diff(below / 2));
        let (first, second) = drafts[..below].split_at_mut(middle.unwrap_or(0));
        workers::join(|| self.share(first), || self.share(second));
        if below < count {
            self.work(drafts, below);
        }
    }

    /// Those before `start` are done.
    fn work<State: Companion>(&self, drafts: &mut [Draft<State>], start: usize)
    where
        Shade: Fn(&mut State, &Brick, &mut Blender) -> Shaded,
    {
        thread_local! {
            /// Clearing a new one takes as long as shading several bricks.
            static SPARE: Cell<Option<Box<(Blender, Averager)>>> = const { Cell::new(None) };
        }
        let (mut space, around) = (SPARE.take().unwrap_or_default(), (self.detail, self.background));
        let (blender, averager) = &mut *space;
        for index in start..drafts.len() {
            let (before, [draft, after @ ..]) = drafts.split_at_mut(index) else { break };
            if let Some(next) = after.first() {
                prefetch(&self.tree[next.id]);
                prefetch(next.sheets[0].texels.stored());
                next.leaves.iter().for_each(|(_, state)| state.prefetch());
            }
            let Draft { id, sheets, changed, size, leaves, .. } = draft;
            for (id, state) in leaves.iter_mut() {
                let (shaded, brick) = ((self.shade)(state, &self.tree[*id], blender), &self.tree[*id]);
                let (sheet, values) =
                    (brick.key.sheet(), (&blender.flat, u8::from(shaded == Shaded::Painted)));
                changed[sheet] = shaded != Shaded::Unchanged
                    && vectorized!(simd => sheets[sheet].set(simd, values, brick, around));
            }
            let below = &before[index + 1 - *size as usize..];
            if children(below).next().is_some() && self.detail.is_inner(self.tree[*id].key) {
                for (id, (content, changed)) in self.tree.sheets(*id).zip(sheets.iter_mut().zip(changed)) {
                    *changed = vectorized!(simd => {
                        let painted = average(simd, (self.tree, id, content), below, (averager, &mut blender.flat));
                        content.set(simd, (&blender.flat, painted), &self.tree[id], around)
                    });
                }
            }
        }
        SPARE.set(Some(space));
    }
}

/// Leaves in `values` what a brick is to hold now that some children have changed. Returns which are painted.
#[inline(always)]
fn average<S: Simd, State>(
    simd: S,
    (tree, id, content): (&Tree, BrickId, &Content),
    below: &[Draft<State>],
    (averager, values): (&mut Averager, &mut BrickBuffer),
) -> u8 {
    let (parent, mut painted) = (&tree[id], content.painted);
    content.texels.copy_to(values.first(parent.texels()));
    for child in children(below) {
        let (octant, mut first) = (tree[child.id].key.octant(), true);
        painted &= !(1 << octant);
        // The sheet that has the parent's own faces comes last, and so wins.
        for source in tree.sources(id, child.id).rev().map(|id| &tree[id]) {
            let own = &child.sheets[source.key.sheet()];
            painted |= u8::from(own.painted != 0) << octant;
            if source.texels() > 0 {
                let share =
                    (parent.mask.octant(octant), parent.first_rank_in(octant), std::mem::take(&mut first));
                averager.add(simd, (&source.mask, &own.texels), share, values);
            }
        }
    }
    averager.finish(simd, values, parent.texels());
    painted
}

/// The roots of these subtrees, if they have changed.
#[inline(always)]
fn children<'a, 'b, State>(mut drafts: &'a [Draft<'b, State>]) -> impl Iterator<Item = &'a Draft<'b, State>> {
    let roots = std::iter::from_fn(move || {
        let root = drafts.last()?;
        drafts = &drafts[..drafts.len() - root.size as usize];
        Some(root)
    });
    roots.filter(|root| root.changed != [false; 2])
}
