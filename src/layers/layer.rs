//! One layer: its paint, its mask, and how it shows.

use rustc_hash::FxHashMap;

use super::{Adjustment, BlendMode, Delta, Mark, Trail};
use crate::{
    color::Texel,
    tree::{BrickKey, Texels, map_bytes},
};

/// What a layer is called and how it shows, apart from its paint.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerSettings {
    pub name: String,
    pub visible: bool,
    pub opacity: f32,
    pub blend: BlendMode,
    /// Whether painting leaves its alpha as it is.
    pub alpha_lock: bool,
    pub adjustment: Adjustment,
}

impl LayerSettings {
    /// What is out of range, if anything is.
    pub fn fault(&self) -> Option<&'static str> {
        (!(0.0..=1.0).contains(&self.opacity))
            .then_some("opacity must be from 0 to 1")
            .or(self.adjustment.fault())
    }

    /// Whether the layer's paint shows just as it is.
    pub fn is_plain(&self) -> bool {
        (self.opacity, self.blend, self.adjustment) == (1.0, BlendMode::Normal, Adjustment::default())
    }

    pub(super) fn shows_like(&self, other: &Self) -> bool {
        let look = |own: &Self| own.visible.then_some((own.opacity, own.blend, own.adjustment));
        look(self) == look(other)
    }
}

/// One channel of a layer's paint. Its bricks are leaves of the canvas's detail.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channel {
    /// The root's constant, which every key that `bricks` lacks inherits.
    pub fill: Texel,
    /// Once it is in a canvas, they change only through [`Self::set`].
    pub bricks: FxHashMap<BrickKey, Texels>,
    trail: Trail,
}

impl Channel {
    pub fn filled(fill: Texel) -> Self {
        Self { fill, ..Self::default() }
    }

    pub fn texels(&self, key: BrickKey) -> Texels {
        self.bricks.get(&key).cloned().unwrap_or(Texels::Constant(self.fill))
    }

    /// None where they are what a brick inherits anyway.
    pub fn to_store(&self, texels: Texels) -> Option<Texels> {
        (texels != Texels::Constant(self.fill)).then_some(texels)
    }

    /// Returns what was there.
    pub fn set(&mut self, key: BrickKey, texels: Option<Texels>) -> Option<Texels> {
        self.trail.note([key]);
        match texels {
            Some(texels) => self.bricks.insert(key, texels),
            None => self.bricks.remove(&key),
        }
    }

    pub(super) fn take_delta(&mut self, oldest: Mark) -> Delta {
        self.trail.take_delta(oldest, self.bricks.keys().copied(), |key| self.bricks.get(&key).cloned())
    }

    pub fn bytes(&self) -> usize {
        map_bytes(&self.bricks) + self.bricks.values().map(Texels::heap_bytes).sum::<usize>()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub settings: LayerSettings,
    pub color: Channel,
    /// Paint on white. The layer shows as far as that is light.
    pub mask: Option<Channel>,
}

impl Layer {
    pub fn empty(name: String) -> Self {
        let (blend, adjustment, color) = Default::default();
        let settings =
            LayerSettings { name, visible: true, opacity: 1.0, blend, alpha_lock: false, adjustment };
        Self { settings, color, mask: None }
    }

    pub fn channels(&self) -> impl Iterator<Item = &Channel> {
        std::iter::once(&self.color).chain(&self.mask)
    }

    pub fn keys(&self) -> impl Iterator<Item = BrickKey> {
        self.channels().flat_map(|channel| channel.bricks.keys().copied())
    }

    pub fn has(&self, key: BrickKey) -> bool {
        self.channels().any(|channel| channel.bricks.contains_key(&key))
    }

    pub fn bytes(&self) -> usize {
        self.channels().map(Channel::bytes).sum()
    }
}

/// A channel that can be painted: a layer's colour, or its mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub layer: usize,
    pub mask: bool,
}

impl Target {
    pub fn color(layer: usize) -> Self {
        Self { layer, mask: false }
    }

    /// Every channel that these layers have.
    pub fn all(layers: &[Layer]) -> impl Iterator<Item = Self> {
        let of = |(layer, own): (usize, &Layer)| {
            [Some(false), own.mask.as_ref().map(|_| true)].map(|mask| Some(Self { layer, mask: mask? }))
        };
        layers.iter().enumerate().flat_map(of).flatten()
    }

    pub fn of(self, layers: &[Layer]) -> &Channel {
        let layer = &layers[self.layer];
        layer.mask.as_ref().filter(|_| self.mask).unwrap_or(&layer.color)
    }

    pub(super) fn of_mut(self, layers: &mut [Layer]) -> &mut Channel {
        let layer = &mut layers[self.layer];
        layer.mask.as_mut().filter(|_| self.mask).unwrap_or(&mut layer.color)
    }
}
