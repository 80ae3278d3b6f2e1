//! Liquid that runs over a model's surface and dries into paint.
//!
//! `cells` and `links` lay a graph over the surface, only where liquid comes near. `automaton`
//! holds it on the GPU, where `shaders/liquid_step.wgsl` moves whole units of mass along its links.
//! [`Run`] keeps the two in step, and `stain` turns what has dried into texels.

mod automaton;
mod cells;
mod ground;
mod links;
mod run;
mod stain;

pub use self::{
    automaton::{Kernels, LiquidMap},
    run::{Census, LiquidError, Run},
    stain::{Look, SPLAT_RADIUS},
};

/// The mass of a film one cell thick over one square cell. `liquid.wgsl` has the same number.
const UNIT: f32 = 4096.0;
