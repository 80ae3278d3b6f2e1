//! Writing a project from a snapshot, so that painting can go on meanwhile.

use std::{io, path::Path, sync::Arc};

use bytemuck::Pod;
use rayon::prelude::*;

use super::*;
use crate::{
    color::Texel,
    document::{Document, Spill},
    formats::{FileError, atomic, expect_extension, text},
    layers::{Canvas, Channel, Layer},
    mesh::Mesh,
    progress::Progress,
    tree::{BRICK_TEXELS, Level, Mask, Texels},
};

/// So many that even full bricks fit into one chunk.
const BRICKS_PER_CHUNK: usize = chunk::MOST_BYTES / (BRICK_TEXELS * size_of::<Texel>());

/// Small enough that the cores share the work of a middling mesh.
const MESH_RECORDS_PER_CHUNK: usize = 1 << 16;

/// A document at one moment. It shares the mesh and all texels with the document.
pub struct Snapshot {
    camera: Camera,
    setup: SetupEntry,
    spill: Spill,
    /// Each with its skin and its interior.
    models: Vec<(String, Arc<Mesh>, [CanvasSnapshot; 2])>,
}

struct CanvasSnapshot {
    level: Level,
    base_color: Option<Srgb>,
    active_layer: usize,
    layers: Vec<Layer>,
    masks: Vec<(BrickKey, Mask)>,
}

impl Snapshot {
    pub fn new(document: &Document, camera: Camera) -> Self {
        let models = document.models().iter();
        let models = models.map(|m| {
            (
                m.name.clone(),
                Arc::clone(m.skin.tree().mesh()),
                [&m.skin, &m.interior].map(CanvasSnapshot::new),
            )
        });
        Self { camera, spill: Spill::default(), setup: SetupEntry::of(document), models: models.collect() }
    }

    pub fn with_spill(self, spill: Spill) -> Self {
        Self { spill, ..self }
    }

    /// Returns the file's size.
    pub fn save(self, path: &Path, progress: &Progress) -> Result<u64, FileError> {
        expect_extension(path, "project", EXTENSION)?;
        let mut chunks = ChunkList::default();
        let entry = |(name, mesh, [skin, interior]): (String, Arc<Mesh>, [CanvasSnapshot; 2])| {
            progress.report("Packing the mesh", 0.0);
            ModelEntry {
                name,
                cube: *mesh.fit(),
                parts: mesh.parts().to_vec(),
                positions: chunks.add(mesh.positions(), MESH_RECORDS_PER_CHUNK, <[_]>::to_vec),
                triangles: chunks.add(mesh.triangles(), MESH_RECORDS_PER_CHUNK, <[_]>::to_vec),
                skin: skin.pack(&mut chunks, progress),
                interior: Some(interior.pack(&mut chunks, progress)),
            }
        };
        let models = self.models.into_iter().map(entry).collect();
        let Spill { model, steps, masses, cells } = self.spill;
        let spill = (masses.poured_mass > 0).then(|| SpillEntry {
            model,
            steps,
            masses,
            cells: chunks.add(&cells, MESH_RECORDS_PER_CHUNK, <[_]>::to_vec),
        });
        let project = Project {
            version: VERSION,
            camera: self.camera,
            setup: self.setup,
            models,
            spill,
            chunks: chunks.0,
        };

        progress.report("Writing", 0.8);
        // Escaping the chunks, which need none, would take longer than all the rest.
        let style = ron::ser::PrettyConfig::new().escape_strings(false);
        atomic::write(path, |file| {
            file.write_all(b"// An Octopaint project\n")?;
            text::dialect().to_io_writer_pretty(&mut *file, &project, style).map_err(io::Error::other)?;
            file.write_all(b"\n")
        })
    }
}

impl CanvasSnapshot {
    fn new(canvas: &Canvas) -> Self {
        let (tree, layers) = (canvas.tree(), canvas.layers());
        let bricks = tree.ids().filter(|_| !tree.is_solid()).map(|id| &tree[id]);
        let painted =
            bricks.filter(|brick| layers.iter().any(|layer| layer.color.bricks.contains_key(&brick.key)));
        Self {
            level: canvas.level(),
            base_color: canvas.base_color(),
            active_layer: canvas.active(),
            layers: layers.to_vec(),
            masks: painted.map(|brick| (brick.key, brick.mask)).collect(),
        }
    }

    fn pack(mut self, chunks: &mut ChunkList, progress: &Progress) -> CanvasEntry {
        progress.report("Packing the paint", 0.2);
        self.masks.par_sort_unstable_by_key(|&(key, _)| key);
        let record = |&(key, mask): &(BrickKey, Mask)| MaskRecord {
            key: StoredKey::new(key),
            mask: bytemuck::cast(mask),
        };
        let masks = chunks.add(&self.masks, BRICKS_PER_CHUNK, |masks| masks.iter().map(record).collect());
        let count = self.layers.len() as f32;
        let entry = |(index, Layer { settings, color }): (usize, Layer)| {
            progress.report("Packing the paint", 0.4 + 0.4 * index as f32 / count);
            let channels = [(COLOR_CHANNEL.to_owned(), pack_channel(color, chunks))].into();
            LayerEntry { name: settings.name, visible: settings.visible, channels }
        };
        CanvasEntry {
            resolution: self.level.resolution(),
            base_color: self.base_color,
            masks,
            active_layer: self.active_layer,
            layers: self.layers.into_iter().enumerate().map(entry).collect(),
        }
    }
}

fn pack_channel(channel: Channel, chunks: &mut ChunkList) -> ChannelEntry {
    let mut bricks: Vec<(BrickKey, Texels)> = channel.bricks.into_iter().collect();
    bricks.par_sort_unstable_by_key(|&(key, _)| key);
    let record = |(key, texels): &(BrickKey, Texels)| BrickRecord {
        key: StoredKey::new(*key),
        values: texels.stored().len() as u32,
    };
    ChannelEntry {
        fill: channel.fill.0.to_le_bytes(),
        bricks: chunks.add(&bricks, BRICKS_PER_CHUNK, |bricks| bricks.iter().map(record).collect()),
        texels: chunks.add(&bricks, BRICKS_PER_CHUNK, |bricks| {
            bricks.iter().map(|(_, texels)| texels.stored()).collect::<Vec<_>>().concat()
        }),
    }
}

#[derive(Default)]
struct ChunkList(Vec<String>);

impl ChunkList {
    /// Adds a chunk for each group of items.
    fn add<Item: Sync, Record: Pod>(
        &mut self,
        items: &[Item],
        group: usize,
        records: impl Fn(&[Item]) -> Vec<Record> + Sync,
    ) -> Chunks {
        let first = self.0.len();
        self.0.par_extend(items.par_chunks(group).map(|items| chunk::encode(&records(items))));
        Chunks(first, self.0.len() - first)
    }
}
