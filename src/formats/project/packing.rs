//! Meshes and bricks as runs of chunks.

use rayon::prelude::*;

use super::*;
use crate::{
    color::Texel,
    document::Mapping,
    mesh::Mesh,
    tree::{BRICK_TEXELS, BrickId, Detail, Mask, Texels, Tree},
};

/// So many that even full bricks fit into one chunk.
const BRICKS_PER_CHUNK: usize = chunk::MOST_BYTES / (BRICK_TEXELS * size_of::<Texel>());

/// Small enough that the cores share the work of a middling mesh.
pub const PLAIN_RECORDS_PER_CHUNK: usize = 1 << 16;

pub type Masks = Vec<(BrickKey, Mask, Option<Wall>)>;
/// Only a patch has any that are none, which removes them.
pub type Bricks = Vec<(BrickKey, Option<Texels>)>;

/// An interior's are all full, and are not stored.
pub fn masks_of(tree: &Tree, ids: impl Iterator<Item = BrickId>) -> Masks {
    ids.take_while(|_| !tree.is_solid()).map(|id| (tree[id].key, tree[id].mask, tree[id].wall)).collect()
}

#[derive(Default)]
pub struct ChunkList {
    /// How many came before those in `texts`.
    pub written: usize,
    pub texts: Vec<String>,
}

impl ChunkList {
    /// Adds a chunk for each group of items.
    fn add<Item: Sync, Record: Pod>(
        &mut self,
        items: &[Item],
        group: usize,
        records: impl Fn(&[Item]) -> Vec<Record> + Sync,
    ) -> Chunks {
        let first = self.written + self.texts.len();
        self.texts.par_extend(items.par_chunks(group).map(|items| chunk::encode(&records(items))));
        Chunks(first, items.len().div_ceil(group))
    }

    pub fn add_plain(&mut self, records: &[impl Pod + Sync]) -> Chunks {
        self.add(records, PLAIN_RECORDS_PER_CHUNK, <[_]>::to_vec)
    }

    /// Its positions, and its triangles.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> (Chunks, Chunks) {
        (self.add_plain(mesh.positions()), self.add_plain(mesh.triangles()))
    }

    pub fn add_mapping(&mut self, mapping: &Mapping, mesh: &Mesh) -> MappingEntry {
        let triangles: Vec<u32> = (0..mesh.triangles().len() as u32).collect();
        let faces = self.add(&triangles, PLAIN_RECORDS_PER_CHUNK, |own| {
            own.iter().map(|&triangle| FaceRecord::of(&mapping.look, triangle)).collect()
        });
        let pages = mapping
            .look
            .pages
            .iter()
            .map(|page| (page.name.clone(), self.add(&page.bytes, chunk::MOST_BYTES / 4, <[_]>::to_vec)));
        MappingEntry::new(mapping, faces, pages.collect())
    }

    /// The masks, and the walls among them.
    pub fn add_masks(&mut self, mut masks: Masks) -> (Chunks, Chunks) {
        masks.par_sort_unstable_by_key(|&(key, ..)| key);
        masks.dedup_by_key(|&mut (key, ..)| key);
        let record = |&(key, mask, _): &(BrickKey, Mask, _)| MaskRecord {
            key: StoredKey::new(key),
            mask: bytemuck::cast(mask),
        };
        let first_sheets = masks.iter().filter(|(key, ..)| key.sheet() == 0);
        let walls: Vec<_> = first_sheets
            .filter_map(|&(key, _, wall)| Some(WallRecord { key: StoredKey::new(key), wall: wall? }))
            .collect();
        (
            self.add(&masks, BRICKS_PER_CHUNK, |masks| masks.iter().map(record).collect()),
            self.add_plain(&walls),
        )
    }

    pub fn add_refined(&mut self, detail: &Detail) -> Chunks {
        let mut refined: Vec<BrickKey> = detail.refined().collect();
        refined.sort_unstable();
        self.add_plain(&refined.into_iter().map(StoredKey::new).collect::<Vec<_>>())
    }

    /// The bricks, and their texels.
    pub fn add_bricks(&mut self, mut bricks: Bricks) -> (Chunks, Chunks) {
        fn stored((_, texels): &(BrickKey, Option<Texels>)) -> &[Texel] {
            texels.as_ref().map_or(&[], Texels::stored)
        }
        bricks.par_sort_unstable_by_key(|&(key, _)| key);
        let record = |brick: &(BrickKey, _)| BrickRecord {
            key: StoredKey::new(brick.0),
            values: stored(brick).len() as u32,
        };
        (
            self.add(&bricks, BRICKS_PER_CHUNK, |bricks| bricks.iter().map(record).collect()),
            self.add(&bricks, BRICKS_PER_CHUNK, |bricks| {
                bricks.iter().map(stored).collect::<Vec<_>>().concat()
            }),
        )
    }
}
