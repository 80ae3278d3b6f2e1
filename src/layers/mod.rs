//! Colour on a tree: a stack of layers, and the composite that is derived from it.

mod average;
mod blend;
mod canvas;
mod composite;

use rustc_hash::FxHashMap;

pub use self::{
    blend::{Blender, Stack},
    canvas::{Canvas, Change},
    composite::{Changes, Composite, Shaded},
};
use crate::{
    color::Texel,
    tree::{BrickKey, Texels, map_bytes},
};

/// What a layer is called and how it shows, apart from its paint.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerSettings {
    pub name: String,
    pub visible: bool,
}

/// One channel of a layer's paint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channel {
    /// The root's constant, which every key that `bricks` lacks inherits.
    pub fill: Texel,
    pub bricks: FxHashMap<BrickKey, Texels>,
}

impl Channel {
    pub fn filled(fill: Texel) -> Self {
        Self { fill, bricks: FxHashMap::default() }
    }

    pub fn texels(&self, key: BrickKey) -> Texels {
        self.bricks.get(&key).cloned().unwrap_or(Texels::Constant(self.fill))
    }

    pub fn bytes(&self) -> usize {
        map_bytes(&self.bricks) + self.bricks.values().map(Texels::heap_bytes).sum::<usize>()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub settings: LayerSettings,
    pub color: Channel,
}

impl Layer {
    pub fn empty(name: String) -> Self {
        Self { settings: LayerSettings { name, visible: true }, color: Channel::default() }
    }
}
