//! A tree with its layers and their composite, kept in step.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{
    Blender, Changes, Channel, Companion, Composite, Delta, Layer, Mark, Patch, Reader, Shaded, Stack,
    Target, reader::stored_at,
};
use crate::{
    color::{PAINTS, Srgb},
    lanes::vectorized,
    mesh::Mesh,
    tree::{Brick, BrickId, BrickKey, Detail, Filter, Level, Texels, Tree},
};

/// What a preview may read while the composite is being rewritten.
pub struct Under<'a> {
    pub stack: Stack<'a>,
    pub tree: &'a Tree,
    detail: &'a Detail,
}

impl<'a> Under<'a> {
    pub fn reader(&self, target: Target) -> Reader<'a> {
        Reader { tree: self.tree, detail: self.detail, channel: target.of(self.stack.layers) }
    }
}

/// Clones share all texels.
#[derive(Clone)]
pub struct Canvas {
    pub(super) tree: Tree,
    pub(super) detail: Detail,
    /// An interior has none: each part's own colour shows through its paint.
    base_color: Option<Srgb>,
    /// From the bottom up; never empty.
    pub(super) layers: Vec<Layer>,
    pub(super) active: Target,
    pub(super) composite: Composite,
}

impl Canvas {
    /// All bricks of the layers are leaves of `detail`, and fit the tree's masks.
    pub fn new(mut tree: Tree, detail: Detail, base_color: Option<Srgb>, layers: Vec<Layer>) -> Self {
        tree.grow_ancestors();
        let (active, composite) = (Target::color(layers.len() - 1), Composite::new(Default::default()));
        let mut canvas = Self { tree, detail, base_color, active, layers, composite };
        canvas.flatten_all();
        canvas
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// See [`Tree::move_with`].
    pub fn move_with(&mut self, mesh: Arc<Mesh>) {
        self.tree.move_with(mesh);
    }

    pub fn composite(&self) -> &Composite {
        &self.composite
    }

    pub fn detail(&self) -> &Detail {
        &self.detail
    }

    /// Where it is not refined.
    pub fn level(&self) -> Level {
        self.detail.base()
    }

    pub fn base_color(&self) -> Option<Srgb> {
        self.base_color
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The channel that is painted on.
    pub fn active(&self) -> Target {
        self.active
    }

    pub fn active_channel(&self) -> &Channel {
        self.active.of(&self.layers)
    }

    /// Whether painting leaves the active channel's alpha as it is.
    pub fn is_alpha_locked(&self) -> bool {
        !self.active.mask && self.layers[self.active.layer].settings.alpha_lock
    }

    /// Returns whether there is such a channel.
    pub fn select(&mut self, target: Target) -> bool {
        let exists = Target::all(&self.layers).any(|own| own == target);
        self.active = if exists { target } else { self.active };
        exists
    }

    /// The colour at a point, in full detail. `normal` is its face's, as that is wound, and `under`
    /// shows where the canvas lets it through.
    pub fn sample(&self, position_cube: Vec3, normal: Vec3, under: Option<Srgb>) -> Srgb {
        let flat = self.sample_level(position_cube, normal, f32::INFINITY);
        Srgb::from_linear(flat.truncate() + flat.w * under.map_or(Vec3::ZERO, Srgb::to_linear))
    }

    /// The filtered colour, as [`crate::color::Texel::flat_to_linear`] gives it, on a level or on the
    /// finest that there is. A fractional level is a blend of the two nearest.
    pub fn sample_level(&self, position_cube: Vec3, normal: Vec3, level: f32) -> Vec4 {
        let level = level.clamp(0.0, self.detail.level_at(position_cube).0.into());
        let mut sampler = self.sampler();
        let mut on = |level: f32| sampler(position_cube, normal, Level(level as u8));
        if level.fract() == 0.0 { on(level) } else { on(level.floor()).lerp(on(level.ceil()), level.fract()) }
    }

    /// The same on whole levels, given a position and a normal. It is quick for points that lie close together.
    pub fn sampler(&self) -> impl FnMut(Vec3, Vec3, Level) -> Vec4 {
        // A brick that is not present either has no surface or is far from paint, so it does not count.
        let (mut filter, paints) =
            (Filter::new(&self.tree, |id| self.composite.get(id).map(Texels::stored)), &*PAINTS);
        move |position, normal, level| {
            let level = level.min(self.detail.level_at(position));
            let filtered = vectorized!(_ => filter.at(level, position, || normal, #[inline(always)] |stored, rank| paints.flat(stored_at(stored, rank))));
            filtered.unwrap_or_else(|| paints.flat(self.composite.background()))
        }
    }

    pub fn take_changes(&mut self) -> Changes {
        self.composite.take_changes()
    }

    /// For each channel, what is not recorded yet.
    pub fn take_deltas(&mut self, oldest: Mark) -> Vec<Delta> {
        let targets: Vec<Target> = Target::all(&self.layers).collect();
        targets.into_iter().map(|target| target.of_mut(&mut self.layers).take_delta(oldest)).collect()
    }

    /// The bricks that are present in the composite, on all levels.
    pub fn bricks(&self) -> impl Iterator<Item = (BrickId, &Brick)> {
        self.tree.ids().filter(|&id| self.composite.get(id).is_some()).map(|id| (id, &self.tree[id]))
    }

    /// In all layers.
    pub fn painted_bricks(&self) -> usize {
        self.layers.iter().flat_map(Layer::channels).map(|channel| channel.bricks.len()).sum()
    }

    /// Masks, normals, layers and the composite.
    pub fn bytes(&self) -> usize {
        self.tree.bytes() + self.layers.iter().map(Layer::bytes).sum::<usize>() + self.composite.bytes()
    }

    /// The same without visiting any brick, as if none were uniform and all had normals.
    pub fn bytes_at_most(&self) -> usize {
        let (bricks, texels) = (self.tree.brick_count(), self.tree.texel_count());
        let in_layer = 64 + 4 * texels / bricks.max(1);
        bricks * (size_of::<Brick>() + 100) + 6 * texels + self.painted_bricks() * in_layer
    }

    pub fn under(&self) -> Under<'_> {
        Under { stack: Stack::new(self.base_color, &self.layers), tree: &self.tree, detail: &self.detail }
    }

    /// See [`Tree::grow`].
    pub fn grow(&mut self, keys: impl IntoIterator<Item = BrickKey>) {
        self.tree.grow(keys);
    }

    /// See [`Tree::adopt`].
    pub fn adopt(&mut self, scouted: Tree) {
        self.tree.adopt(scouted);
    }

    /// [`Tree::leaves`] of its own detail.
    pub fn bricks_within(
        &mut self,
        with_normals: bool,
        most: usize,
        reaches: impl Fn(BrickKey) -> bool + Sync,
    ) -> Option<Vec<BrickId>> {
        self.tree.leaves(&self.detail, with_normals, most, reaches)
    }

    /// Shows paint that is not in a layer yet, on bricks in the order of [`Self::bricks_within`].
    /// [`Self::keep_preview`] or [`Self::flatten`] must follow for each brick that `shade` changes.
    pub fn preview<State: Companion>(
        &mut self,
        bricks: &mut [(BrickId, State)],
        shade: impl Fn(&mut State, &Brick, &Under, &mut Blender) -> Shaded + Sync,
    ) {
        let under = Under {
            stack: Stack::new(self.base_color, &self.layers),
            tree: &self.tree,
            detail: &self.detail,
        };
        let rim = self.composite.repaint((under.tree, under.detail), bricks, |state, brick, blender| {
            shade(state, brick, &under, blender)
        });
        self.composite.finish_rim(&mut self.tree, &rim);
    }

    /// Puts previewed bricks into their channel, and returns what takes them back. Each comes with
    /// whether its preview was exact.
    pub fn keep_preview(&mut self, target: Target, previewed: Vec<(BrickKey, Texels, bool)>) -> Patch {
        let channel = target.of_mut(&mut self.layers);
        channel.bricks.reserve(previewed.len());
        let (mut undo, mut erased, mut inexact) = (Patch::default(), Vec::new(), Vec::new());
        for (key, texels, exact) in previewed {
            let texels = channel.to_store(texels);
            erased.extend(texels.is_none().then_some(key));
            inexact.extend((texels.is_some() && !exact).then_some(key));
            if channel.bricks.get(&key) != texels.as_ref() {
                undo.bricks.push((target, key, channel.set(key, texels)));
            }
        }
        self.flatten(erased);
        let mut inexact = self.in_order(inexact);
        self.preview(&mut inexact, |(), brick, Under { stack, .. }, blender| {
            vectorized!(simd => blender.flatten(simd, stack, (Some(brick.key), brick.texels()), None));
            Shaded::Painted
        });
        undo
    }

    /// Derives the composite again at those of these keys that are leaves.
    pub fn flatten(&mut self, keys: impl IntoIterator<Item = BrickKey>) {
        let keys: Vec<BrickKey> = keys.into_iter().filter(|&key| self.detail.is_leaf(key)).collect();
        let (mut bricks, base) = (self.in_order(keys), self.level());
        self.preview(&mut bricks, |(), brick, Under { stack, .. }, blender| {
            // That a refined brick is present is how a lookup knows to use it.
            if brick.key.level() == base && !stack.visible().any(|layer| layer.has(brick.key)) {
                return Shaded::Bare;
            }
            vectorized!(simd => blender.flatten(simd, stack, (Some(brick.key), brick.texels()), None));
            Shaded::Painted
        });
    }

    /// The same wherever a patch has changed the layers or the detail.
    pub(super) fn flatten_patch(&mut self, patch: &Patch) {
        let mut toggled: Vec<BrickKey> = patch.refined.iter().map(|&(place, _)| place).collect();
        toggled.extend(self.children_of(&toggled));
        let keys: Vec<BrickKey> =
            toggled.iter().flat_map(|place| [0, 1].map(|sheet| place.on_sheet(sheet))).collect();
        let mut stale = self.in_order(keys.clone());
        stale.sort_by_key(|&(id, ())| self.tree[id].key.level());
        let levels: Vec<usize> = stale
            .chunk_by(|a, b| self.tree[a.0].key.level() == self.tree[b.0].key.level())
            .map(<[_]>::len)
            .collect();
        for count in levels.into_iter().rev() {
            let mut level = stale.split_off(stale.len() - count);
            self.preview(&mut level, |(), _, _, _| Shaded::Bare);
            for (id, ()) in level {
                if !self.detail.is_leaf(self.tree[id].key) {
                    self.tree.forget_normals(id);
                }
            }
        }
        self.flatten(keys.into_iter().chain(patch.bricks.iter().map(|&(_, key, _)| key)));
    }

    pub(super) fn flatten_all(&mut self) {
        let stack = Stack::new(self.base_color, &self.layers);
        let mut keys: Vec<BrickKey> = stack.visible().flat_map(Layer::keys).collect();
        self.composite = Composite::new(stack.background());
        let refined = self.children_of(&self.detail.refined().collect::<Vec<_>>());
        keys.extend(refined.into_iter().flat_map(|place| [0, 1].map(|sheet| place.on_sheet(sheet))));
        self.flatten(keys);
    }

    pub(super) fn children_of(&mut self, places: &[BrickKey]) -> Vec<BrickKey> {
        self.tree.grow(places.iter().copied());
        places
            .iter()
            .filter_map(|&place| self.tree.find(place))
            .flat_map(|id| self.tree.children(id))
            .collect()
    }

    /// Each once, as [`Self::preview`] wants them.
    fn in_order(&mut self, keys: Vec<BrickKey>) -> Vec<(BrickId, ())> {
        self.tree.grow(keys.iter().copied());
        let mut bricks: Vec<_> =
            keys.into_iter().filter_map(|key| Some((key.depth_first(), self.tree.find(key)?))).collect();
        bricks.sort_unstable();
        bricks.dedup();
        bricks.into_iter().map(|(_, id)| (id, ())).collect()
    }
}
