//! Changes to a canvas. Applying one gives the change that takes it back.

use std::mem;

use super::{Canvas, Channel, Layer, LayerSettings, Target};
use crate::{
    color::Texel,
    tree::{BrickKey, Texels},
};

/// Entries are applied from the last to the first, so what undoes a later change is added at the end.
#[derive(Clone, Default)]
pub struct Patch {
    /// Places, and whether they are refined.
    pub refined: Vec<(BrickKey, bool)>,
    /// None removes a brick.
    pub bricks: Vec<(Target, BrickKey, Option<Texels>)>,
}

impl Patch {
    pub fn append(&mut self, later: Self) {
        self.refined.extend(later.refined);
        self.bricks.extend(later.bricks);
    }

    /// None if it changes nothing.
    pub fn into_change(self) -> Option<Change> {
        (!(self.refined.is_empty() && self.bricks.is_empty())).then_some(Change::Patch(self))
    }
}

#[derive(Clone)]
pub enum Change {
    Patch(Patch),
    /// Replaces all of a layer's colour.
    Color {
        layer: usize,
        color: Channel,
    },
    /// Adds, replaces or removes a layer's mask.
    Mask {
        layer: usize,
        mask: Option<Channel>,
    },
    Settings {
        layer: usize,
        settings: LayerSettings,
    },
    /// Puts layers in the place of others, and selects one.
    Splice {
        at: usize,
        removed: usize,
        layers: Vec<Layer>,
        active: usize,
    },
    Move {
        from: usize,
        to: usize,
    },
    /// Replaces the canvas by another on the same mesh.
    Whole(Box<Canvas>),
}

impl Change {
    /// Sets bricks of one channel.
    pub fn bricks(target: Target, bricks: impl IntoIterator<Item = (BrickKey, Option<Texels>)>) -> Self {
        let bricks = bricks.into_iter().map(|(key, texels)| (target, key, texels)).collect();
        Self::Patch(Patch { refined: Vec::new(), bricks })
    }

    pub fn channel(Target { layer, mask }: Target, channel: Channel) -> Self {
        if mask { Self::Mask { layer, mask: Some(channel) } } else { Self::Color { layer, color: channel } }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Patch(Patch { refined, bricks }) => {
                size_of_val(&**refined)
                    + size_of_val(&**bricks)
                    + bricks.iter().flat_map(|b| &b.2).map(Texels::heap_bytes).sum::<usize>()
            }
            Self::Color { color, .. } => color.bytes(),
            Self::Mask { mask, .. } => mask.iter().map(Channel::bytes).sum(),
            Self::Splice { layers, .. } => layers.iter().map(Layer::bytes).sum(),
            Self::Settings { .. } | Self::Move { .. } => 0,
            Self::Whole(canvas) => canvas.bytes(),
        }
    }

    /// About how many bricks applying it to a canvas flattens, or has uploaded afresh.
    pub fn work(&self, canvas: &Canvas) -> usize {
        match self {
            Self::Patch(patch) => patch.bricks.len(),
            Self::Whole(other) => other.painted_bricks(),
            other => other.bytes() / 512 + canvas.painted_bricks(),
        }
    }
}

/// Where layers that change can make a difference.
enum Extent {
    Bricks(Vec<BrickKey>),
    Everywhere,
}

impl Extent {
    fn of<'a>(layers: impl IntoIterator<Item = &'a Layer>) -> Self {
        let mut keys = Vec::new();
        for layer in layers {
            if layer.color.fill != Texel::CLEAR {
                return Self::Everywhere;
            }
            keys.extend(layer.keys());
        }
        Self::Bricks(keys)
    }
}

impl Canvas {
    /// Makes a change, and returns the one that takes it back.
    pub fn apply(&mut self, change: Change) -> Change {
        let (undo, extents) = match change {
            Change::Patch(patch) => {
                let undo = self.swap(patch);
                self.flatten_patch(&undo);
                return Change::Patch(undo);
            }
            Change::Whole(mut other) => {
                mem::swap(self, &mut other);
                self.composite.forget_what_was_taken();
                return Change::Whole(other);
            }
            Change::Color { layer, color } => {
                let before = Extent::of([&self.layers[layer]]);
                let color = mem::replace(&mut self.layers[layer].color, color);
                (Change::Color { layer, color }, vec![before, Extent::of([&self.layers[layer]])])
            }
            Change::Mask { layer, mask } => {
                let before = Extent::of([&self.layers[layer]]);
                let mask = mem::replace(&mut self.layers[layer].mask, mask);
                self.active = Target { layer, mask: self.layers[layer].mask.is_some() };
                (Change::Mask { layer, mask }, vec![before, Extent::of([&self.layers[layer]])])
            }
            Change::Settings { layer, settings } => {
                let settings = mem::replace(&mut self.layers[layer].settings, settings);
                let changed = Some(&self.layers[layer]).filter(|layer| !layer.settings.shows_like(&settings));
                let extent = Extent::of(changed);
                (Change::Settings { layer, settings }, vec![extent])
            }
            Change::Splice { at, removed, layers, active } => {
                let (added, coming) = (layers.len(), Extent::of(&layers));
                let layers: Vec<Layer> = self.layers.splice(at..at + removed, layers).collect();
                let active = mem::replace(&mut self.active, Target::color(active)).layer;
                let going = Extent::of(&layers);
                (Change::Splice { at, removed: added, layers, active }, vec![coming, going])
            }
            Change::Move { from, to } => {
                let layer = self.layers.remove(from);
                self.layers.insert(to, layer);
                self.active = Target::color(to);
                (Change::Move { from: to, to: from }, vec![Extent::of([&self.layers[to]])])
            }
        };
        let keys = extents.into_iter().try_fold(Vec::new(), |all, extent| match extent {
            Extent::Bricks(keys) => Some([all, keys].concat()),
            Extent::Everywhere => None,
        });
        match keys {
            Some(keys) => self.flatten(keys),
            None => self.flatten_all(),
        }
        undo
    }

    /// Applies a patch to the layers and the detail, but not to the composite. Returns its inverse.
    pub(super) fn swap(&mut self, mut patch: Patch) -> Patch {
        patch.refined.reverse();
        patch.bricks.reverse();
        for (place, refined) in &mut patch.refined {
            *refined = self.detail.set(*place, *refined);
        }
        for (target, key, texels) in &mut patch.bricks {
            *texels = target.of_mut(&mut self.layers).set(*key, texels.take());
        }
        patch
    }
}
