//! Liquid that runs over a model's surface and dries into paint.
//!
//! `cells` and `links` lay a graph over the surface, only where liquid comes near. `automaton`
//! holds it on the GPU, where `shaders/liquid_step.wgsl` moves whole units of mass along its links.
//! That is too slow for deep liquid, which is read back as a `survey`: `heaps` slide down slopes,
//! and `levelling` evens out the `pools`, by what a `basin` holds.
//! [`Run`] keeps the two in step, and `stain` turns what has dried into texels.

mod automaton;
mod basin;
mod cells;
mod ground;
mod heaps;
mod levelling;
mod links;
mod pools;
mod run;
mod stain;
mod survey;

pub use self::{
    automaton::{Kernels, LiquidMap},
    run::{Census, LiquidError, Run},
    stain::{Look, Pigment, SPLAT_RADIUS},
};

/// The mass of a film one cell thick over one square cell. `liquid.wgsl` has the same number.
const UNIT: f32 = 4096.0;
