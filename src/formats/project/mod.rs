//! The project file: readable settings, then the mesh and the bricks as chunks.
//! `docs/project-format.md` describes it.

mod chunk;
mod claim;
mod journal;
mod load;
mod load_paint;
mod mapping;
mod outline;
mod packing;
mod rescue;
mod save;
mod setup;
mod unpacking;

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

pub use self::{
    claim::{Abandoned, Claim, abandoned, is_journal},
    journal::{Journal, Origin, Record},
    load::read,
    rescue::rescue,
    save::Snapshot,
};
use self::{
    mapping::{FaceRecord, MappingEntry},
    setup::SetupEntry,
};
use crate::{
    color::Srgb,
    document::Masses,
    layers::{Adjustment, BlendMode},
    mesh::{CubeFit, Part, Placement, Unit},
    tree::{BrickKey, Wall},
    view::Camera,
};

pub const EXTENSION: &str = "ron";
/// It is added to a project's name, for the version before.
pub const BACKUP_EXTENSION: &str = "bak";
const VERSION: u32 = 3;
const COLOR_CHANNEL: &str = "color";
const MASK_CHANNEL: &str = "mask";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Project {
    version: u32,
    camera: Camera,
    #[serde(default)]
    setup: SetupEntry,
    #[serde(default)]
    active_model: usize,
    models: Vec<ModelEntry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spill: Option<SpillEntry>,
    chunks: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SpillEntry {
    model: usize,
    steps: u32,
    masses: Masses,
    cells: Chunks,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelEntry {
    name: String,
    cube: CubeFit,
    #[serde(default)]
    placement: Placement,
    parts: Vec<Part>,
    positions: Chunks,
    triangles: Chunks,
    skin: CanvasEntry,
    #[serde(default)]
    interior: Option<CanvasEntry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unit: Option<Unit>,
    #[serde(default)]
    fingerprints: Vec<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mapping: Option<MappingEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CanvasEntry {
    resolution: u32,
    /// An interior has none, and no masks either: they are all full.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    base_color: Option<Srgb>,
    masks: Chunks,
    #[serde(default)]
    walls: Chunks,
    #[serde(default)]
    refined: Chunks,
    active_layer: usize,
    layers: Vec<LayerEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LayerEntry {
    name: String,
    visible: bool,
    #[serde(default = "opaque")]
    opacity: f32,
    #[serde(default)]
    blend: BlendMode,
    #[serde(default)]
    alpha_lock: bool,
    #[serde(default)]
    adjustment: Adjustment,
    channels: BTreeMap<String, ChannelEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ChannelEntry {
    /// A texel's four bytes.
    fill: [u8; 4],
    bricks: Chunks,
    /// One chunk for each of `bricks`, with the values of the bricks in it.
    texels: Chunks,
    /// Only in a journal. They are laid over those bricks in turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    patches: Vec<PatchEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PatchEntry {
    masks: Chunks,
    walls: Chunks,
    /// One with no values is removed.
    bricks: Chunks,
    texels: Chunks,
}

impl ModelEntry {
    fn canvases(&mut self) -> impl Iterator<Item = &mut CanvasEntry> {
        [&mut self.skin].into_iter().chain(&mut self.interior)
    }
}

impl CanvasEntry {
    /// Their names sort as a layer has them: the colour, and then the mask.
    fn channels(&mut self) -> impl Iterator<Item = &mut ChannelEntry> {
        self.layers.iter_mut().flat_map(|layer| layer.channels.values_mut())
    }
}

/// A run of the project's chunks: the first one's index, and how many.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Chunks(usize, usize);

fn opaque() -> f32 {
    1.0
}

/// A key as two words, the low one first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct StoredKey([u32; 2]);

impl StoredKey {
    fn new(key: BrickKey) -> Self {
        bytemuck::cast(key.to_bits())
    }

    fn get(self) -> Option<BrickKey> {
        BrickKey::from_bits(bytemuck::cast(self))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaskRecord {
    key: StoredKey,
    mask: [u32; 16],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BrickRecord {
    key: StoredKey,
    /// One for a constant, or else as many as the mask has bits.
    values: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct WallRecord {
    key: StoredKey,
    wall: Wall,
}
