//! The octree of bricks: where in its cube a model has surface, level by level.
//!
//! The [`Tree`] holds geometry only. Layers and the composite hold colours, as [`Texels`] that
//! line up with a brick's [`Mask`]. A *place* is a key on sheet 0, taken for all of its sheets.

mod brick;
mod detail;
mod filter;
mod grid;
mod growth;
mod key;
mod mask;
mod normal;
mod overlap;
mod texels;
mod voxelise;
mod wall;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::{
    brick::{Brick, Sheets},
    detail::Detail,
    filter::Filter,
    key::{BRICK_SIDE, BRICK_TEXELS, BrickKey, Level},
    mask::{Mask, Neighbours},
    normal::{Normalx16, PackedNormal},
    texels::{BrickBuffer, Texels},
    voxelise::{for_each_face, mask_of},
    wall::Wall,
};
use crate::{lanes::set_bits, mesh::Mesh};

/// A brick's place in its tree's list. Derived data is kept in vectors under the same index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BrickId(u32);

impl BrickId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// From the id of sheet 0. The sheets of a wall stand side by side.
    pub fn sheet(self, sheet: usize) -> Self {
        Self(self.0 + sheet as u32)
    }
}

/// The bricks that paint has come near. A mask never changes once it is here.
#[derive(Clone)]
pub struct Tree {
    /// Whether it is of the whole volume, where every mask is full, and not of the surface.
    solid: bool,
    mesh: Arc<Mesh>,
    /// By place.
    ids: FxHashMap<BrickKey, BrickId>,
    bricks: Vec<Brick>,
    texels: usize,
}

impl Tree {
    pub fn new(mesh: Arc<Mesh>) -> Self {
        Self { solid: false, mesh, ids: FxHashMap::default(), bricks: Vec::new(), texels: 0 }
    }

    /// A tree for a model's inside.
    pub fn solid(mesh: Arc<Mesh>) -> Self {
        Self { solid: true, ..Self::new(mesh) }
    }

    /// Another of the same kind, with no bricks.
    pub fn empty(&self) -> Self {
        Self { solid: self.solid, ..Self::new(Arc::clone(&self.mesh)) }
    }

    pub fn is_solid(&self) -> bool {
        self.solid
    }

    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.mesh
    }

    /// Takes the same triangles, placed elsewhere in the world.
    pub fn move_with(&mut self, mesh: Arc<Mesh>) {
        assert!(self.mesh.has_the_shape_of(&mesh), "masks belong to one shape");
        self.mesh = mesh;
    }

    #[inline]
    pub fn find(&self, key: BrickKey) -> Option<BrickId> {
        let first = *self.ids.get(&key.on_sheet(0))?;
        (key.sheet() == 0 || self[first].wall.is_some()).then_some(first.sheet(key.sheet()))
    }

    /// The first sheet at the place of this brick.
    #[inline]
    pub fn place(&self, id: BrickId) -> BrickId {
        BrickId(id.0 - self[id].key.sheet() as u32)
    }

    /// The one or two bricks at the place of this one.
    #[inline]
    pub fn sheets(&self, id: BrickId) -> impl Iterator<Item = BrickId> + use<> {
        let first = self.place(id).0;
        (first..first + 1 + u32::from(self[id].wall.is_some())).map(BrickId)
    }

    /// The same for a place, which may have none.
    pub fn sheets_at(&self, place: BrickKey) -> impl Iterator<Item = BrickId> + use<> {
        self.find(place).map(|id| self.sheets(id)).into_iter().flatten()
    }

    /// The sheets at a child's place, the one first that has the same faces as `parent`. If both are
    /// split about one axis, that one has them all.
    #[inline(always)]
    pub fn sources(
        &self,
        parent: BrickId,
        child: BrickId,
    ) -> impl DoubleEndedIterator<Item = BrickId> + use<> {
        let (first, walls) = (self.place(child), self[parent].wall.zip(self[child].wall));
        let alike = walls.is_some_and(|(outer, inner)| outer.axis() == inner.axis());
        let own = walls.map_or(0, |(outer, inner)| outer.matching(self[parent].key.sheet(), inner));
        (0..1 + usize::from(self[child].wall.is_some() && !alike)).map(move |other| first.sheet(own ^ other))
    }

    /// The places one level down that have surface.
    #[inline(always)]
    pub fn children(&self, id: BrickId) -> impl Iterator<Item = BrickKey> + use<> {
        let occupied = self.sheets(id).fold(0, |all, id| all | self[id].octants);
        let key = self[id].key;
        set_bits(occupied.into()).map(move |octant| key.child(octant))
    }

    /// One more than the highest [`BrickId::index`].
    pub fn brick_count(&self) -> usize {
        self.bricks.len()
    }

    /// In all masks.
    pub fn texel_count(&self) -> usize {
        self.texels
    }

    pub fn ids(&self) -> impl Iterator<Item = BrickId> + use<> {
        (0..self.bricks.len() as u32).map(BrickId)
    }

    /// Adds a place whose masks are known, unless it is there already. Returns the id of sheet 0.
    pub fn insert(&mut self, place: BrickKey, sheets: Sheets) -> BrickId {
        *self.ids.entry(place).or_insert_with(|| {
            let first = self.bricks.len();
            self.bricks.extend(sheets.into_bricks(place));
            self.texels += self.bricks[first..].iter().map(Brick::texels).sum::<usize>();
            BrickId(first as u32)
        })
    }

    /// The masks at a brick's place, as [`Self::insert`] takes them.
    pub fn masks(&self, id: BrickId) -> Sheets {
        Sheets::new(self[id].wall, self.sheets(id).map(|id| (self[id].mask, None)))
    }

    /// Gives back the memory of a brick that no paint will come to for now.
    pub fn forget_normals(&mut self, id: BrickId) {
        self.bricks[id.index()].normals.take();
    }

    pub fn bytes(&self) -> usize {
        let normals = self.bricks.iter().filter_map(|brick| brick.normals.get());
        map_bytes(&self.ids) + size_of_val(&*self.bricks) + normals.map(|n| size_of_val(&**n)).sum::<usize>()
    }
}

impl std::ops::Index<BrickId> for Tree {
    type Output = Brick;

    #[inline(always)]
    fn index(&self, id: BrickId) -> &Brick {
        &self.bricks[id.index()]
    }
}

/// The size of a hash map's table, which is at most seven eighths full and has a byte a slot.
pub fn map_bytes<K, V>(map: &FxHashMap<K, V>) -> usize {
    map.capacity() * 8 / 7 * (size_of::<(K, V)>() + 1)
}
