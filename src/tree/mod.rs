//! The octree of bricks: where in its cube a model has surface, level by level.
//!
//! The [`Tree`] holds geometry only. Layers and the composite hold colours, as [`Texels`] that
//! line up with a brick's [`Mask`].

mod filter;
mod key;
mod mask;
mod normal;
mod texels;
mod voxelise;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::{
    filter::filter,
    key::{BRICK_SIDE, BRICK_TEXELS, BrickKey, Level},
    mask::{Mask, Neighbours, set_bits},
    normal::{Normalx16, PackedNormal},
    texels::{BrickBuffer, Texels},
    voxelise::mask_of,
};
use crate::mesh::Mesh;

/// Voxelising fewer families than twice this is quicker than waking another thread.
const FAMILIES_PER_TASK: usize = 6;

const ENOUGH_TO_FORESEE: usize = 4096;

/// A brick's place in its tree's list. Derived data is kept in vectors under the same index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BrickId(u32);

impl BrickId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Brick {
    pub key: BrickKey,
    pub mask: Mask,
    texels: u16,
    normals: OnceLock<Box<[PackedNormal]>>,
}

impl Brick {
    /// The number of set bits in the mask.
    pub fn texels(&self) -> usize {
        self.texels.into()
    }

    /// One for each texel, made when first asked for.
    pub fn normals(&self, mesh: &Mesh) -> &[PackedNormal] {
        self.normals.get_or_init(|| voxelise::normals(mesh, self.key, &self.mask))
    }
}

/// The bricks that paint has come near. A mask never changes once it is here.
pub struct Tree {
    /// Whether it is of the whole volume, where every mask is full, and not of the surface.
    solid: bool,
    mesh: Arc<Mesh>,
    ids: FxHashMap<BrickKey, BrickId>,
    bricks: Vec<Brick>,
}

impl Tree {
    pub fn new(mesh: Arc<Mesh>) -> Self {
        Self { solid: false, mesh, ids: FxHashMap::default(), bricks: Vec::new() }
    }

    /// A tree for a model's inside.
    pub fn solid(mesh: Arc<Mesh>) -> Self {
        Self { solid: true, ..Self::new(mesh) }
    }

    /// The same, less the normals.
    pub fn snapshot(&self) -> Self {
        let bricks = self.bricks.iter().map(|brick| Brick { normals: OnceLock::new(), ..*brick }).collect();
        Self { solid: self.solid, mesh: Arc::clone(&self.mesh), ids: self.ids.clone(), bricks }
    }

    pub fn is_solid(&self) -> bool {
        self.solid
    }

    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.mesh
    }

    pub fn find(&self, key: BrickKey) -> Option<BrickId> {
        self.ids.get(&key).copied()
    }

    /// One more than the highest [`BrickId::index`].
    pub fn brick_count(&self) -> usize {
        self.bricks.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = BrickId> + use<> {
        (0..self.bricks.len() as u32).map(BrickId)
    }

    /// Adds a brick whose mask is known, unless the key has one already.
    pub fn insert(&mut self, key: BrickKey, mask: Mask) -> BrickId {
        *self.ids.entry(key).or_insert_with(|| {
            self.bricks.push(Brick { key, mask, texels: mask.count() as u16, normals: OnceLock::new() });
            BrickId(self.bricks.len() as u32 - 1)
        })
    }

    /// Voxelises those of these bricks that are missing and have surface, with their ancestors.
    pub fn grow(&mut self, keys: impl IntoIterator<Item = BrickKey>) {
        let mut missing: Vec<BrickKey> = keys.into_iter().filter(|&key| self.find(key).is_none()).collect();
        if missing.is_empty() {
            return;
        }
        missing.sort_unstable_by_key(|&key| (key.parent(), key));
        missing.dedup();
        self.grow(missing.iter().filter_map(|key| key.parent()).collect::<Vec<_>>());
        missing.retain(|key| match key.parent() {
            Some(parent) => self.find(parent).is_some_and(|id| self[id].mask.octant(key.octant()) != 0),
            None => true,
        });
        self.voxelise(&missing, false);
    }

    /// The bricks of a level that have surface and that `reaches` accepts, as it does all of their
    /// ancestors, in Morton order. Those that are missing are voxelised; if their normals will be
    /// needed, it is quicker to make them at the same time. It gives up early if it sees that there
    /// will be more than `most`.
    pub fn select(
        &mut self,
        level: Level,
        with_normals: bool,
        most: usize,
        reaches: impl Fn(BrickKey) -> bool,
    ) -> Option<Vec<BrickId>> {
        let (mut keys, mut found, mut missing) = (vec![BrickKey::ROOT], Vec::new(), Vec::new());
        for at in 0..=level.0 {
            // Once there are many, each level has four times the bricks of the last.
            if keys.len() > ENOUGH_TO_FORESEE && keys.len() << (2 * (level.0 - at)) > most {
                return None;
            }
            found.clear();
            missing.clear();
            for &key in &keys {
                found.push(self.find(key).unwrap_or_else(|| {
                    missing.push(key);
                    BrickId((self.bricks.len() + missing.len() - 1) as u32)
                }));
            }
            self.voxelise(&missing, with_normals && at == level.0);

            keys.clear();
            for brick in found.iter().map(|&id| &self[id]).filter(|_| at < level.0) {
                let occupied = (0..8).filter(|&octant| brick.mask.octant(octant) != 0);
                keys.extend(occupied.map(|octant| brick.key.child(octant)).filter(|&key| reaches(key)));
            }
        }
        Some(found)
    }

    /// Adds missing bricks in the given order, in which siblings should be together.
    fn voxelise(&mut self, keys: &[BrickKey], with_normals: bool) {
        if self.solid {
            return keys.iter().for_each(|&key| _ = self.insert(key, Mask::FULL));
        }
        let families: Vec<&[BrickKey]> = keys.chunk_by(|a, b| a.parent() == b.parent()).collect();
        let families = families.par_iter().with_min_len(FAMILIES_PER_TASK);
        let made: Vec<_> =
            families.map(|family| voxelise::family(&self.mesh, family, with_normals)).collect();
        for (&key, (mask, normals)) in keys.iter().zip(made.into_iter().flatten()) {
            let id = self.insert(key, mask);
            self.bricks[id.index()].normals = normals.map(OnceLock::from).unwrap_or_default();
        }
    }

    pub fn bytes(&self) -> usize {
        let normals = self.bricks.iter().filter_map(|brick| brick.normals.get());
        map_bytes(&self.ids) + size_of_val(&*self.bricks) + normals.map(|n| size_of_val(&**n)).sum::<usize>()
    }
}

impl std::ops::Index<BrickId> for Tree {
    type Output = Brick;

    fn index(&self, id: BrickId) -> &Brick {
        &self.bricks[id.index()]
    }
}

/// The size of a hash map's table, which is at most seven eighths full and has a byte a slot.
pub fn map_bytes<K, V>(map: &FxHashMap<K, V>) -> usize {
    map.capacity() * 8 / 7 * (size_of::<(K, V)>() + 1)
}
