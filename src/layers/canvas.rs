//! A tree with its layers and their composite, kept in step.

use std::mem;

use glam::Vec3;

use super::{Blender, Changes, Channel, Composite, Layer, LayerSettings, Shaded, Stack};
use crate::{
    color::Srgb,
    lanes::vectorized,
    tree::{Brick, BrickId, BrickKey, Level, Texels, Tree},
};

/// A change to a canvas. Applying one gives the change that takes it back.
#[derive(Debug)]
pub enum Change {
    /// Sets bricks of a layer; none removes one.
    Bricks {
        layer: usize,
        bricks: Vec<(BrickKey, Option<Texels>)>,
    },
    /// Replaces all of a layer's colour.
    Color {
        layer: usize,
        color: Channel,
    },
    Settings {
        layer: usize,
        settings: LayerSettings,
    },
    Insert {
        index: usize,
        layer: Layer,
    },
    Remove {
        index: usize,
    },
    /// Only for a canvas whose layers have no bricks.
    Level(Level),
}

impl Change {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Bricks { bricks, .. } => {
                size_of_val(&**bricks)
                    + bricks.iter().flat_map(|b| &b.1).map(Texels::heap_bytes).sum::<usize>()
            }
            Self::Color { color, .. } | Self::Insert { layer: Layer { color, .. }, .. } => color.bytes(),
            Self::Settings { .. } | Self::Remove { .. } | Self::Level(_) => 0,
        }
    }
}

pub struct Canvas {
    tree: Tree,
    /// An interior has none: each part's own colour shows through its paint.
    base_color: Option<Srgb>,
    /// From the bottom up; never empty.
    layers: Vec<Layer>,
    active: usize,
    composite: Composite,
}

impl Canvas {
    /// All bricks of the layers are on `level`, and fit the tree's masks.
    pub fn new(tree: Tree, level: Level, base_color: Option<Srgb>, layers: Vec<Layer>) -> Self {
        let composite = Composite::new(level, Default::default());
        let mut canvas = Self { tree, base_color, active: layers.len() - 1, layers, composite };
        canvas.flatten_all();
        canvas
    }

    /// A copy for another thread, which shares all texels.
    pub fn snapshot(&self) -> Self {
        Self {
            tree: self.tree.snapshot(),
            layers: self.layers.clone(),
            composite: self.composite.clone(),
            ..*self
        }
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn composite(&self) -> &Composite {
        &self.composite
    }

    pub fn level(&self) -> Level {
        self.composite.finest()
    }

    pub fn base_color(&self) -> Option<Srgb> {
        self.base_color
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The index of the layer that is painted on.
    pub fn active(&self) -> usize {
        self.active
    }

    /// Returns whether there is such a layer.
    pub fn select(&mut self, layer: usize) -> bool {
        let exists = layer < self.layers.len();
        self.active = if exists { layer } else { self.active };
        exists
    }

    /// The colour at a point, in full detail. `under` shows where the canvas lets it through.
    pub fn sample(&self, position_cube: Vec3, under: Option<Srgb>) -> Srgb {
        let flat = self.composite.sample(&self.tree, position_cube, self.level().0.into());
        Srgb::from_linear(flat.truncate() + flat.w * under.map_or(Vec3::ZERO, Srgb::to_linear))
    }

    pub fn take_changes(&mut self) -> Changes {
        self.composite.take_changes()
    }

    /// The bricks that are present in the composite, on all levels.
    pub fn bricks(&self) -> impl Iterator<Item = (BrickId, &Brick)> {
        self.tree.ids().filter(|&id| self.composite.get(id).is_some()).map(|id| (id, &self.tree[id]))
    }

    /// Masks, normals, layers and the composite.
    pub fn bytes(&self) -> usize {
        let layers: usize = self.layers.iter().map(|layer| layer.color.bytes()).sum();
        self.tree.bytes() + layers + self.composite.bytes()
    }

    /// [`Tree::select`] on the painted level.
    pub fn bricks_within(
        &mut self,
        with_normals: bool,
        most: usize,
        reaches: impl Fn(BrickKey) -> bool,
    ) -> Option<Vec<BrickId>> {
        self.tree.select(self.composite.finest(), with_normals, most, reaches)
    }

    /// Shows paint that is not in a layer yet, on bricks in the order of [`Self::bricks_within`].
    /// [`Self::keep_preview`] or [`Self::flatten`] must
    /// follow for each brick that `shade` changes.
    pub fn preview<State: Send>(
        &mut self,
        bricks: &mut [(BrickId, State)],
        shade: impl Fn(&mut State, &Brick, &Stack, &mut Blender, &mut Texels) -> Shaded + Sync,
    ) {
        let stack = Stack::new(self.base_color, &self.layers);
        self.composite.repaint(&mut self.tree, bricks, |state, brick, blender, flat| {
            shade(state, brick, &stack, blender, flat)
        });
    }

    /// Puts previewed bricks into their layer, and returns the change that takes them back, if any
    /// of them is new.
    pub fn keep_preview(
        &mut self,
        layer: usize,
        previewed: impl Iterator<Item = (BrickKey, Texels)>,
    ) -> Option<Change> {
        let color = &mut self.layers[layer].color;
        let (mut bricks, mut erased) = (Vec::new(), Vec::new());
        for (key, texels) in previewed {
            let texels = (texels != Texels::Constant(color.fill)).then_some(texels);
            erased.extend(texels.is_none().then_some(key));
            if color.bricks.get(&key) != texels.as_ref() {
                bricks.push((key, set_brick(color, key, texels)));
            }
        }
        self.flatten(erased);
        (!bricks.is_empty()).then_some(Change::Bricks { layer, bricks })
    }

    /// Makes a change, and returns the one that takes it back.
    pub fn apply(&mut self, change: Change) -> Change {
        match change {
            Change::Bricks { layer, mut bricks } => {
                for (key, texels) in &mut bricks {
                    *texels = set_brick(&mut self.layers[layer].color, *key, texels.take());
                }
                self.flatten(bricks.iter().map(|&(key, _)| key));
                Change::Bricks { layer, bricks }
            }
            Change::Color { layer, color } => {
                let color = mem::replace(&mut self.layers[layer].color, color);
                self.flatten_all();
                Change::Color { layer, color }
            }
            Change::Settings { layer, settings } => {
                let settings = mem::replace(&mut self.layers[layer].settings, settings);
                if settings.visible != self.layers[layer].settings.visible {
                    self.flatten_under(&self.layers[layer].color.clone());
                }
                Change::Settings { layer, settings }
            }
            Change::Insert { index, layer } => {
                let color = layer.color.clone();
                self.layers.insert(index, layer);
                self.active = index;
                self.flatten_under(&color);
                Change::Remove { index }
            }
            Change::Level(level) => {
                let fresh = Composite::new(level, self.composite.background());
                Change::Level(mem::replace(&mut self.composite, fresh).finest())
            }
            Change::Remove { index } => {
                let layer = self.layers.remove(index);
                self.active -= usize::from(self.active >= index && self.active > 0);
                self.flatten_under(&layer.color);
                Change::Insert { index, layer }
            }
        }
    }

    /// Derives the composite again at these keys.
    pub fn flatten(&mut self, keys: impl IntoIterator<Item = BrickKey>) {
        let keys: Vec<BrickKey> = keys.into_iter().collect();
        self.tree.grow(keys.iter().copied());
        let mut bricks: Vec<_> =
            keys.into_iter().filter_map(|key| Some((self.tree.find(key)?, ()))).collect();
        bricks.sort_by_cached_key(|&(id, ())| self.tree[id].key.morton());
        bricks.dedup();
        self.preview(&mut bricks, |(), brick, stack, blender, flat| {
            if !stack.visible().any(|(_, layer)| layer.color.bricks.contains_key(&brick.key)) {
                return Shaded::Bare;
            }
            vectorized!(simd => blender.flatten(simd, stack, Some(brick.key), brick.texels(), None, flat));
            Shaded::Painted
        });
    }

    /// The same, wherever a channel that came or went has any colour.
    fn flatten_under(&mut self, channel: &Channel) {
        if channel.fill == Default::default() {
            self.flatten(channel.bricks.keys().copied())
        } else {
            self.flatten_all()
        }
    }

    fn flatten_all(&mut self) {
        let stack = Stack::new(self.base_color, &self.layers);
        let keys: Vec<BrickKey> =
            stack.visible().flat_map(|(_, layer)| layer.color.bricks.keys().copied()).collect();
        self.composite = Composite::new(self.level(), stack.background());
        self.flatten(keys);
    }
}

/// Returns what was there.
fn set_brick(channel: &mut Channel, key: BrickKey, texels: Option<Texels>) -> Option<Texels> {
    match texels {
        Some(texels) => channel.bricks.insert(key, texels),
        None => channel.bricks.remove(&key),
    }
}
