//! Colour on a tree: a stack of layers, and the composite that is derived from it.

mod average;
mod blend;
mod canvas;
mod change;
mod composite;
mod layer;
mod merge;
mod modes;
mod ramp;
mod reader;
mod refine;
mod repaint;
mod trail;
mod transfer;

pub use self::{
    blend::{Blender, Stack, Surround},
    canvas::{Canvas, Under},
    change::{Change, Patch},
    composite::{Changes, Composite},
    layer::{Channel, Layer, LayerSettings, Target},
    merge::merge_down,
    modes::{Adjustment, BlendMode},
    ramp::Ramp,
    reader::Reader,
    refine::{Room, TooLarge},
    repaint::{Companion, Shaded},
    trail::{Delta, Mark, Trail},
};
