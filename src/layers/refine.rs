//! Changing a canvas's detail: finer by interpolating each layer, and coarser by averaging it.

use glam::{U8Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Canvas, Channel, Layer, Patch, Reader, Target, reader::stored_at};
use crate::{
    color::Texel,
    progress::Progress,
    tree::{BrickId, BrickKey, Detail, Filter, Level, Texels, Tree},
};

/// A brick of surface takes about this much with its mask, its normals and its share of the composite.
const BRICK_BYTES: usize = 1000;
/// And this much in each channel that has it.
const CHANNEL_BYTES: usize = 500;
/// Paint near the border of a refined brick would show, blurred, in the coarser one beside it. So
/// refining goes this many of the coarser texels further than it was asked to.
const MARGIN_TEXELS: f32 = 2.5;

/// How much more memory paint may take.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub bytes: usize,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "that covers too many texels for the memory budget, which has {} MB left; work on a smaller area or at a lower \
     resolution, or coarsen or merge what is there",
    .0.bytes / 1_000_000
)]
pub struct TooLarge(pub Room);

impl Room {
    /// How many new bricks fit, if each is in so many channels.
    pub fn bricks(self, channels: usize) -> usize {
        self.bytes / (BRICK_BYTES + channels * CHANNEL_BYTES)
    }

    pub fn take(self, bytes: usize) -> Result<(), TooLarge> {
        (bytes <= self.bytes).ok_or(TooLarge(self))
    }
}

impl Canvas {
    /// Brings the surface within some balls, each a centre and a radius in the cube, to at least
    /// `level`. Returns what undoes that.
    pub fn refine(&mut self, balls: &[(Vec3A, f32)], level: Level, room: Room) -> Result<Patch, TooLarge> {
        let mut undo = Patch::default();
        if level <= self.level() {
            return Ok(undo);
        }
        let (parents, channels) = (Level(level.0 - 1), Target::all(&self.layers).count());
        let margin = MARGIN_TEXELS * parents.texel();
        let reaches =
            |key: BrickKey| balls.iter().any(|&(center, radius)| key.meets_ball(center, radius + margin));
        // Each has four children, and its ancestors add a third.
        let wanted =
            self.tree.select(parents, false, room.bricks(channels) / 6, reaches).ok_or(TooLarge(room))?;
        let mut places: Vec<BrickKey> = wanted.into_iter().map(|id| self.tree[id].key.on_sheet(0)).collect();
        let mut plan = Vec::new();
        while !places.is_empty() {
            places.retain(|&place| !self.detail.is_inner(place) && self.tree.find(place).is_some());
            places.sort_unstable();
            places.dedup();
            // Their neighbours must be on their own level or finer.
            let around: FxHashSet<BrickKey> = places.iter().flat_map(|place| place.around()).collect();
            self.tree.grow(around.iter().copied());
            let above = around
                .into_iter()
                .filter(|&place| self.tree.find(place).is_some())
                .filter_map(BrickKey::parent);
            plan.push(std::mem::replace(&mut places, above.collect()));
        }
        for places in plan.into_iter().rev() {
            let patch = self.split(&places);
            undo.append(self.swap(patch));
        }
        self.flatten_patch(&undo);
        Ok(undo)
    }

    /// Refines what another detail on the same base has refined.
    pub fn refine_like(&mut self, other: &Detail) {
        let (mut undo, mut places) = (Patch::default(), other.refined().collect::<Vec<_>>());
        places.sort_unstable();
        for level in places.chunk_by(|a, b| a.level() == b.level()) {
            let patch = self.split(level);
            undo.append(self.swap(patch));
        }
        self.flatten_patch(&undo);
    }

    /// Takes refinement back within some balls, as far as its surroundings allow. Returns what undoes that.
    pub fn coarsen(&mut self, balls: &[(Vec3A, f32)]) -> Patch {
        let reaches = |key: &BrickKey| balls.iter().any(|&(center, radius)| key.meets_ball(center, radius));
        let (mut undo, mut places) =
            (Patch::default(), self.detail.refined().filter(reaches).collect::<Vec<_>>());
        places.sort_unstable();
        for level in places.chunk_by(|a, b| a.level() == b.level()).rev() {
            let needed = |place: &BrickKey| {
                let children = self.tree.find(*place).into_iter().flat_map(|id| self.tree.children(id));
                children.flat_map(BrickKey::around).any(|near| self.detail.is_inner(near))
            };
            let patch = self.join(&level.iter().copied().filter(|place| !needed(place)).collect::<Vec<_>>());
            undo.append(self.swap(patch));
        }
        self.flatten_patch(&undo);
        undo
    }

    /// The same paint with another base level. Raising it keeps what is refined further; otherwise
    /// nothing is left refined.
    pub fn with_level(&self, level: Level, room: Room, progress: &Progress) -> Result<Self, TooLarge> {
        let (mut draft, channels) = (self.clone(), Target::all(&self.layers).count());
        let places_on = |draft: &Self, level: Level| {
            let keys = draft.layers.iter().flat_map(Layer::keys).filter(|key| key.level() == level);
            keys.map(|key| key.on_sheet(0)).collect::<FxHashSet<_>>()
        };
        if level > self.level() {
            let growth = |key: BrickKey| 1usize << (2 * level.0.saturating_sub(key.level().0));
            let bricks: usize = self.layers.iter().flat_map(Layer::keys).map(growth).sum();
            (bricks <= room.bricks(channels)).ok_or(TooLarge(room))?;
            for from in (self.level().0..level.0).map(Level).take_while(|_| progress.is_wanted()) {
                progress.step("Refining", (level.0 - self.level().0).into());
                let near: FxHashSet<BrickKey> =
                    places_on(&draft, from).into_iter().flat_map(BrickKey::around).collect();
                draft.tree.grow(near.iter().copied());
                let is_leaf =
                    |place: &BrickKey| draft.tree.find(*place).is_some() && draft.detail.is_leaf(*place);
                let patch = draft.split(&near.into_iter().filter(is_leaf).collect::<Vec<_>>());
                draft.swap(patch);
                draft.detail = draft.detail.rebased(Level(from.0 + 1));
            }
        } else {
            let deepest = self.detail.deepest();
            for from in (level.0 + 1..=deepest.0).rev().map(Level).take_while(|_| progress.is_wanted()) {
                progress.step("Coarsening", (deepest.0 - level.0).into());
                let parents: FxHashSet<BrickKey> =
                    places_on(&draft, from).into_iter().filter_map(BrickKey::parent).collect();
                let parents: Vec<BrickKey> = parents.into_iter().collect();
                draft.detail = Detail::uniform(from);
                let patch = draft.join(&parents);
                draft.swap(patch);
            }
            draft.detail = Detail::uniform(level);
        }
        if !progress.is_wanted() {
            return Ok(self.clone());
        }
        // A fresh tree leaves the memory of all other levels behind.
        let mut tree = self.tree.empty();
        for id in draft.layers.iter().flat_map(Layer::keys).filter_map(|key| draft.tree.find(key)) {
            tree.insert(draft.tree[id].key.on_sheet(0), draft.tree.masks(id));
        }
        let mut canvas = Self::new(tree, draft.detail, self.base_color(), draft.layers);
        canvas.active = self.active;
        Ok(canvas)
    }

    /// The patch that refines leaves of one level.
    fn split(&mut self, places: &[BrickKey]) -> Patch {
        let children = self.children_of(places);
        let around: FxHashSet<BrickKey> = places.iter().flat_map(|place| place.around()).collect();
        self.tree.grow(around.iter().copied());
        self.tree.grow(children);
        let (tree, mut patch) = (
            &self.tree,
            Patch { refined: places.iter().map(|&place| (place, true)).collect(), bricks: Vec::new() },
        );
        let finer: Vec<BrickId> = around
            .into_iter()
            .filter(|&place| self.detail.is_inner(place))
            .flat_map(|place| tree.sheets_at(place))
            .collect();
        for target in Target::all(&self.layers).filter(|target| !target.of(&self.layers).bricks.is_empty()) {
            let reader = Reader { tree, detail: &self.detail, channel: target.of(&self.layers) };
            let averages: FxHashMap<BrickId, Texels> =
                finer.par_iter().map(|&id| (id, averaged(reader, id))).collect();
            let values = |id: BrickId| reader.leaf(id).or_else(|| averages.get(&id).map(Texels::stored));
            let bricks = places.par_iter().flat_map_iter(|&place| {
                let gone = tree
                    .sheets_at(place)
                    .map(|id| tree[id].key)
                    .filter(|key| reader.channel.bricks.contains_key(key));
                let mut near = place
                    .around()
                    .flat_map(|place| tree.sheets_at(place))
                    .filter(|&id| tree[id].texels() > 0)
                    .filter_map(values);
                let first = near.next().unwrap_or(&[]);
                let constant = first.first().filter(|_| first.len() == 1 && near.all(|other| other == first));
                let children = tree
                    .find(place)
                    .into_iter()
                    .flat_map(|id| tree.children(id))
                    .flat_map(|child| tree.sheets_at(child));
                let made = children.filter(|&id| tree[id].texels() > 0).filter_map(move |id| {
                    let texels = constant.map_or_else(
                        || interpolated(tree, id, values, reader.channel),
                        |&texel| Texels::Constant(texel),
                    );
                    Some((target, tree[id].key, Some(reader.channel.to_store(texels)?)))
                });
                gone.map(move |key| (target, key, None)).chain(made)
            });
            patch.bricks.par_extend(bricks);
        }
        patch
    }

    /// The patch that makes leaves of places whose children are leaves.
    fn join(&mut self, places: &[BrickKey]) -> Patch {
        let children = self.children_of(places);
        self.tree.grow(children.iter().copied());
        let (tree, mut patch) = (
            &self.tree,
            Patch { refined: places.iter().map(|&place| (place, false)).collect(), bricks: Vec::new() },
        );
        for target in Target::all(&self.layers) {
            let reader = Reader { tree, detail: &self.detail, channel: target.of(&self.layers) };
            let gone = children.iter().flat_map(|&child| tree.sheets_at(child)).map(|id| tree[id].key);
            patch.bricks.extend(
                gone.filter(|key| reader.channel.bricks.contains_key(key)).map(|key| (target, key, None)),
            );
            let parents = places
                .par_iter()
                .flat_map_iter(|&place| tree.sheets_at(place))
                .filter(|&id| tree[id].texels() > 0);
            patch.bricks.par_extend(parents.filter_map(|id| {
                Some((target, tree[id].key, Some(reader.channel.to_store(averaged(reader, id))?)))
            }));
        }
        patch
    }
}

/// A brick's texels, from the level above it.
fn interpolated<'a>(
    tree: &Tree,
    id: BrickId,
    values: impl Fn(BrickId) -> Option<&'a [Texel]>,
    channel: &Channel,
) -> Texels {
    let (brick, mut filter) = (&tree[id], Filter::new(tree, values));
    let coarser = Level(brick.key.level().0 - 1);
    Texels::from_paints(brick.texels(), |paints| {
        brick.for_each_center(|rank, center| {
            let normal = || brick.normals(tree.mesh())[rank].direction();
            paints[rank] = filter
                .at(coarser, center, normal, |stored, rank| stored_at(stored, rank).to_paint())
                .unwrap_or_else(|| channel.fill.to_paint());
        });
    })
}

/// An inner brick's texels, from the leaves under it.
fn averaged(reader: Reader, id: BrickId) -> Texels {
    let (tree, brick) = (reader.tree, &reader.tree[id]);
    let mut sums = vec![(Vec4::ZERO, 0.0); brick.texels()];
    for child in tree.children(id).filter_map(|place| tree.find(place)) {
        let corner = (tree[child].key.place() & 1) * 4;
        // The other sheet has a say only where this one's own has no texel.
        for (source, weight) in tree.sources(id, child).zip([1.0, 1e-6]) {
            let deeper;
            let stored = match reader.leaf(source) {
                Some(stored) => stored,
                None => {
                    deeper = averaged(reader, source);
                    deeper.stored()
                }
            };
            tree[source].mask.for_each(|rank, [x, y, z, _]| {
                if let Some(own) = brick.rank(corner + U8Vec3::new(x, y, z).as_uvec3() / 2) {
                    sums[own] =
                        (sums[own].0 + stored_at(stored, rank).to_paint() * weight, sums[own].1 + weight);
                }
            });
        }
    }
    let fill = reader.channel.fill.to_paint();
    Texels::from_paints(brick.texels(), |paints| {
        paints
            .iter_mut()
            .zip(sums)
            .for_each(|(paint, (sum, weight))| *paint = if weight > 0.0 { sum / weight } else { fill });
    })
}
