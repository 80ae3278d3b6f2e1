//! Octopaint paints 3D models that have no UV map, by keeping the paint in an octree texture.
//!
//! Each module uses only those listed before it. `docs/architecture.md` explains the whole.

pub mod color;
mod lanes;
pub mod memory;
pub mod progress;
mod workers;

pub mod mesh;

pub mod section;

pub mod view;

pub mod tree;

pub mod layers;

pub mod look;

pub mod paint;

pub mod document;

pub mod bake;

pub mod drawing;

pub mod formats;

pub mod gpu;

pub mod liquid;

pub mod render;

pub mod editor;

pub mod ui;

pub mod cli;
