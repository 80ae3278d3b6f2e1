//! What the tree knows of one brick.

use std::sync::{Arc, OnceLock};

use glam::{U8Vec3, UVec3, Vec3};
use smallvec::SmallVec;

use super::{BrickKey, Mask, PackedNormal, Wall, voxelise};
use crate::mesh::{Bearings, Mesh};

/// One for each texel.
pub type Normals = Arc<[PackedNormal]>;

/// What a walk down the tree reads comes first, to share a line of the cache.
#[derive(Clone)]
#[repr(C)]
pub struct Brick {
    pub key: BrickKey,
    /// If it is one of two sheets.
    pub wall: Option<Wall>,
    /// How many texels there are up to the end of each octant.
    ends: [u16; 8],
    /// A bit for each that has any.
    pub(super) octants: u8,
    pub mask: Mask,
    pub(super) normals: OnceLock<Normals>,
}

impl Brick {
    /// The number of set bits in the mask.
    #[inline(always)]
    pub fn texels(&self) -> usize {
        self.ends[7].into()
    }

    /// Where an octant's values start among the brick's.
    #[inline(always)]
    pub fn first_rank_in(&self, octant: usize) -> usize {
        usize::from(self.ends[octant]) - self.mask.octant(octant).count_ones() as usize
    }

    /// [`Mask::rank`], with less counting.
    #[inline(always)]
    pub fn rank(&self, texel: UVec3) -> Option<usize> {
        let (is_set, rank) = self.near_rank(Mask::bit(texel));
        is_set.then_some(rank)
    }

    /// Whether a bit is set, and its rank, or if it is not, that of some other texel. There must be one.
    #[inline(always)]
    pub(super) fn near_rank(&self, bit: usize) -> (bool, usize) {
        let (word, shift) = (bit / 64 % 8, bit % 64);
        let above = (self.mask.0[word] >> shift >> 1).count_ones() as usize;
        (self.mask.0[word] >> shift & 1 != 0, (usize::from(self.ends[word]) - above).saturating_sub(1))
    }

    /// Whether a face with this normal belongs to its sheet.
    pub fn holds(&self, normal: Vec3) -> bool {
        self.wall.is_none_or(|wall| {
            Bearings::of(normal.into()).shares(Bearings::on(wall.axis(), self.key.sheet()))
        })
    }

    /// Made when first asked for.
    pub fn normals(&self, mesh: &Mesh) -> &[PackedNormal] {
        self.normals.get_or_init(|| voxelise::normals(mesh, self))
    }

    /// Calls `visit` with each texel's rank, and its centre in the cube.
    #[inline(always)]
    pub fn for_each_center(&self, mut visit: impl FnMut(usize, Vec3)) {
        let (first, texel) = (Vec3::from(self.key.corner()) + 0.5, self.key.level().texel());
        self.mask.for_each(
            #[inline(always)]
            |rank, [x, y, z, _]| visit(rank, (first + U8Vec3::new(x, y, z).as_vec3()) * texel),
        );
    }
}

/// The masks at one place, with their normals if those are known: one, or two and their wall.
pub struct Sheets {
    pub wall: Option<Wall>,
    each: SmallVec<(Mask, Option<Normals>), 1>,
}

impl Sheets {
    pub fn new(wall: Option<Wall>, each: impl IntoIterator<Item = (Mask, Option<Normals>)>) -> Self {
        let each: SmallVec<_, _> = each.into_iter().collect();
        assert_eq!(each.len(), 1 + usize::from(wall.is_some()), "a wall has two sheets");
        Self { wall, each }
    }

    pub fn masks(&self) -> impl Iterator<Item = Mask> {
        self.each.iter().map(|&(mask, _)| mask)
    }

    pub(super) fn into_bricks(self, place: BrickKey) -> impl Iterator<Item = Brick> {
        self.each.into_iter().enumerate().map(move |(sheet, (mask, normals))| {
            let mut count = 0;
            let ends = mask.0.map(|word| {
                count += word.count_ones() as u16;
                count
            });
            let normals = normals.map_or_default(OnceLock::from);
            Brick {
                key: place.on_sheet(sheet),
                mask,
                wall: self.wall,
                ends,
                octants: mask.occupied_octants(),
                normals,
            }
        })
    }
}
