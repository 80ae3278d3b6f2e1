//! Levels, and the address of a brick.

use glam::{IVec3, UVec3, Vec3A};

pub const BRICK_SIDE: u32 = 8;
pub const BRICK_TEXELS: usize = 512;

/// A level of the tree. Level 0 is one brick; each next one has twice as many along a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(pub u8);

impl Level {
    /// Resolution 65536.
    pub const FINEST: Self = Self(13);
    pub const COUNT: usize = Self::FINEST.0 as usize + 1;

    /// What to say when [`Self::with_resolution`] finds none.
    pub const RULE: &str = "resolution must be a power of two from 8 to 65536";

    /// The level with so many texels along the cube, if there is one.
    pub fn with_resolution(resolution: u32) -> Option<Self> {
        (0..=Self::FINEST.0).map(Self).find(|level| level.resolution() == resolution)
    }

    /// The coarsest that has so many texels along a length in the cube, or else the finest.
    pub fn with_texels(texels: f32, length: f32) -> Self {
        (0..Self::FINEST.0).map(Self).find(|level| length >= texels * level.texel()).unwrap_or(Self::FINEST)
    }

    #[inline]
    pub fn resolution(self) -> u32 {
        BRICK_SIDE << self.0
    }

    /// A texel's side, in the cube.
    #[inline]
    pub fn texel(self) -> f32 {
        // That power of two, without dividing.
        f32::from_bits(
            f32::to_bits(1.0 / BRICK_SIDE as f32) - (u32::from(self.0) << (f32::MANTISSA_DIGITS - 1)),
        )
    }
}

/// `(level, x, y, z, sheet)`, packed so that keys sort by sheet, level, z, y and x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BrickKey(u64);

impl BrickKey {
    pub const ROOT: Self = Self(0);

    /// `place` counts bricks from the cube's lowest corner. The sheet tells apart the two sides of
    /// a thin wall; a brick that is not split has only sheet 0.
    #[inline]
    pub fn new(level: Level, place: UVec3, sheet: u8) -> Self {
        let [x, y, z] = place.to_array().map(u64::from);
        Self(x | y << 16 | z << 32 | u64::from(level.0) << 48 | u64::from(sheet) << 56)
    }

    /// The key at a place, if that is inside the cube.
    #[inline]
    pub fn at(level: Level, place: IVec3, sheet: u8) -> Option<Self> {
        let place = place.as_uvec3();
        (place.max_element() >> level.0 == 0).then(|| Self::new(level, place, sheet))
    }

    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The key with these bits, if they make one.
    pub fn from_bits(bits: u64) -> Option<Self> {
        let key = Self(bits);
        let sound = key.level() <= Level::FINEST && key.sheet() < 2;
        sound.then(|| Self::at(key.level(), key.place().as_ivec3(), key.sheet() as u8))?
    }

    #[inline]
    pub fn level(self) -> Level {
        Level((self.0 >> 48) as u8)
    }

    #[inline]
    pub fn place(self) -> UVec3 {
        UVec3::new(self.0 as u32, (self.0 >> 16) as u32, (self.0 >> 32) as u32) & 0xffff
    }

    #[inline]
    pub fn sheet(self) -> usize {
        (self.0 >> 56) as usize
    }

    #[inline]
    pub fn on_sheet(self, sheet: usize) -> Self {
        Self(self.0 & u64::MAX >> 8 | (sheet as u64) << 56)
    }

    /// The lowest corner, in texels of the brick's own level.
    #[inline]
    pub fn corner(self) -> Vec3A {
        (self.place() * BRICK_SIDE).as_ivec3().as_vec3a()
    }

    /// The lowest and highest corners in the unit cube.
    #[inline]
    pub fn bounds(self) -> (Vec3A, Vec3A) {
        let texel = self.level().texel();
        (self.corner() * texel, (self.corner() + BRICK_SIDE as f32) * texel)
    }

    /// On sheet 0, as children and neighbours are.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        const PLACE: u64 = (1 << 48) - 1;
        let halved = self.0 >> 1 & 0x7fff_7fff_7fff;
        (self.level().0 > 0).then(|| Self(((self.on_sheet(0).0 & !PLACE) - (1 << 48)) | halved))
    }

    /// On a level that is no finer than its own.
    #[inline]
    pub fn ancestor(self, level: u8) -> Self {
        Self::new(Level(level), self.place() >> (self.level().0 - level), 0)
    }

    /// Whether another key lies under this place.
    #[inline]
    pub fn holds(self, other: Self) -> bool {
        self.level() < other.level() && other.ancestor(self.level().0) == self
    }

    /// Sorts keys as a walk down the tree meets them, with each just before those under it.
    pub fn depth_first(self) -> u64 {
        let spread = |v: u32| {
            let steps =
                [(16, 0x0000_ff00_00ff), (8, 0x00f0_0f00_f00f), (4, 0x0c30_c30c_30c3), (2, 0x2492_4924_9249)];
            steps.into_iter().fold(u64::from(v), |v, (shift, kept)| (v | v << shift) & kept)
        };
        let [x, y, z] = (self.place() << (Level::FINEST.0 - self.level().0)).to_array().map(spread);
        (x | y << 1 | z << 2) << 5 | u64::from(self.level().0) << 1 | self.sheet() as u64
    }

    /// Which eighth of its parent this is: x in bit 0, y in bit 1, z in bit 2.
    #[inline]
    pub fn octant(self) -> usize {
        (self.place() & 1).dot(UVec3::new(1, 2, 4)) as usize
    }

    #[inline]
    pub fn child(self, octant: usize) -> Self {
        let offset = UVec3::splat(octant as u32) >> UVec3::new(0, 1, 2) & 1;
        Self::new(Level(self.level().0 + 1), self.place() * 2 + offset, 0)
    }

    #[inline]
    pub fn neighbour(self, step: IVec3) -> Option<Self> {
        Self::at(self.level(), self.place().as_ivec3() + step, 0)
    }

    /// Its own place and the 26 round it.
    pub fn around(self) -> impl Iterator<Item = Self> {
        (0..27).filter_map(move |i| self.neighbour(IVec3::new(i % 3, i / 3 % 3, i / 9) - 1))
    }

    /// Whether a ball, in the cube, reaches into it.
    #[inline(always)]
    pub fn meets_ball(self, center: Vec3A, radius: f32) -> bool {
        let (min, max) = self.bounds();
        center.max(min).min(max).distance_squared(center) < radius * radius
    }
}
