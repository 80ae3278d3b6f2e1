//! Writing a project from a snapshot, so that painting can go on meanwhile.

use std::{io, path::Path, sync::Arc};

use bytemuck::Pod;
use rayon::prelude::*;

use super::*;
use crate::{
    color::Texel,
    document::{Document, Mapping, Source, Spill},
    formats::{FileError, atomic, expect_extension, text},
    layers::{Canvas, Channel, Layer, LayerSettings},
    mesh::Mesh,
    progress::Progress,
    tree::{BRICK_TEXELS, Detail, Mask, Texels},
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
    active_model: usize,
    models: Vec<ModelSnapshot>,
}

/// With its name, its skin and its interior.
type ModelSnapshot = (String, Source, Arc<Mesh>, [CanvasSnapshot; 2]);

struct CanvasSnapshot {
    detail: Detail,
    base_color: Option<Srgb>,
    active_layer: usize,
    layers: Vec<Layer>,
    masks: Vec<(BrickKey, Mask, Option<Wall>)>,
}

impl Snapshot {
    pub fn new(document: &Document, camera: Camera) -> Self {
        let models = document.models().iter();
        let models = models.map(|m| {
            (
                m.name.clone(),
                m.source.clone(),
                Arc::clone(m.skin.tree().mesh()),
                [&m.skin, &m.interior].map(CanvasSnapshot::new),
            )
        });
        Self {
            camera,
            spill: Spill::default(),
            active_model: document.active_skin().model,
            setup: SetupEntry::of(document),
            models: models.collect(),
        }
    }

    pub fn with_spill(self, spill: Spill) -> Self {
        Self { spill, ..self }
    }

    /// Returns the file's size.
    pub fn save(self, path: &Path, progress: &Progress) -> Result<u64, FileError> {
        expect_extension(path, "project", EXTENSION)?;
        let mut chunks = ChunkList::default();
        let entry = |(name, source, mesh, [skin, interior]): ModelSnapshot| {
            progress.report("Packing the mesh", 0.0);
            ModelEntry {
                name,
                cube: *mesh.home(),
                placement: mesh.placement(),
                parts: mesh.parts().to_vec(),
                positions: chunks.add(mesh.positions(), MESH_RECORDS_PER_CHUNK, <[_]>::to_vec),
                triangles: chunks.add(mesh.triangles(), MESH_RECORDS_PER_CHUNK, <[_]>::to_vec),
                skin: skin.pack(&mut chunks, progress),
                interior: Some(interior.pack(&mut chunks, progress)),
                unit: source.unit,
                fingerprints: source.fingerprints,
                mapping: source.mapping.map(|mapping| pack_mapping(&mapping, &mesh, &mut chunks)),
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
            active_model: self.active_model,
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
        let is_painted = |id| layers.iter().any(|layer| layer.has(tree[id].key));
        let painted =
            tree.ids().filter(|&id| !tree.is_solid() && tree.sheets(id).any(is_painted)).map(|id| &tree[id]);
        Self {
            detail: canvas.detail().clone(),
            base_color: canvas.base_color(),
            active_layer: canvas.active().layer,
            layers: layers.to_vec(),
            masks: painted.map(|brick| (brick.key, brick.mask, brick.wall)).collect(),
        }
    }

    fn pack(mut self, chunks: &mut ChunkList, progress: &Progress) -> CanvasEntry {
        progress.report("Packing the paint", 0.2);
        self.masks.par_sort_unstable_by_key(|&(key, ..)| key);
        let record = |&(key, mask, _): &(BrickKey, Mask, _)| MaskRecord {
            key: StoredKey::new(key),
            mask: bytemuck::cast(mask),
        };
        let masks = chunks.add(&self.masks, BRICKS_PER_CHUNK, |masks| masks.iter().map(record).collect());
        let first_sheets = self.masks.iter().filter(|(key, ..)| key.sheet() == 0);
        let walls: Vec<_> = first_sheets
            .filter_map(|&(key, _, wall)| Some(WallRecord { key: StoredKey::new(key), wall: wall? }))
            .collect();
        let mut refined: Vec<BrickKey> = self.detail.refined().collect();
        refined.sort_unstable();
        let walls = chunks.add(&walls, MESH_RECORDS_PER_CHUNK, <[_]>::to_vec);
        let refined = chunks
            .add(&refined, MESH_RECORDS_PER_CHUNK, |keys| keys.iter().copied().map(StoredKey::new).collect());
        let count = self.layers.len() as f32;
        let entry = |(index, Layer { settings, color, mask }): (usize, Layer)| {
            progress.report("Packing the paint", 0.4 + 0.4 * index as f32 / count);
            let channels = [(COLOR_CHANNEL, Some(color)), (MASK_CHANNEL, mask)].into_iter();
            let channels = channels
                .filter_map(|(name, channel)| Some((name.to_owned(), pack_channel(channel?, chunks))))
                .collect();
            let LayerSettings { name, visible, opacity, blend, alpha_lock, adjustment } = settings;
            LayerEntry { name, visible, opacity, blend, alpha_lock, adjustment, channels }
        };
        CanvasEntry {
            resolution: self.detail.base().resolution(),
            walls,
            refined,
            base_color: self.base_color,
            masks,
            active_layer: self.active_layer,
            layers: self.layers.into_iter().enumerate().map(entry).collect(),
        }
    }
}

fn pack_mapping(mapping: &Mapping, mesh: &Mesh, chunks: &mut ChunkList) -> MappingEntry {
    let triangles: Vec<u32> = (0..mesh.triangles().len() as u32).collect();
    let faces = chunks.add(&triangles, MESH_RECORDS_PER_CHUNK, |own| {
        own.iter().map(|&triangle| FaceRecord::of(&mapping.look, triangle)).collect()
    });
    let pages = mapping
        .look
        .pages
        .iter()
        .map(|page| (page.name.clone(), chunks.add(&page.bytes, chunk::MOST_BYTES / 4, <[_]>::to_vec)));
    MappingEntry::new(mapping, faces, pages.collect())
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
