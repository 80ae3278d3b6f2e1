//! The device, the shaders, and the pools that mirror a composite on the GPU.

mod device;
mod mirror;
mod node_pool;
mod nodes;
mod pool;
pub mod shaders;
mod table;

pub use self::{
    device::{Gpu, GpuError},
    mirror::{Mirror, Synced},
    nodes::{Branching, Nodes},
    table::{Record, Table},
};
