//! The indirection pool's contents: one N³-tree for each level, leading from a place to its brick.
//!
//! N skips levels that LOD needs, so each level has a tree of its own, and all share one pool.
//! Node `l` is the root of level `l`.

use glam::UVec3;
use serde::Deserialize;

use crate::{
    color::Texel,
    tree::{BrickKey, Level, Wall},
};

/// N: a node has N×N×N cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u32")]
pub struct Branching {
    bits: u32,
}

impl Branching {
    pub const ALL: [Self; 3] = [Self { bits: 1 }, Self { bits: 2 }, Self { bits: 3 }];

    pub fn side(self) -> u32 {
        1 << self.bits
    }

    pub fn bits(self) -> u32 {
        self.bits
    }

    /// The number of nodes on the way to a brick of this level.
    pub fn depth(self, level: Level) -> u32 {
        u32::from(level.0).div_ceil(self.bits).max(1)
    }

    pub(super) fn cells(self) -> usize {
        1 << (3 * self.bits)
    }
}

impl Default for Branching {
    fn default() -> Self {
        Self { bits: 2 }
    }
}

impl TryFrom<u32> for Branching {
    type Error = String;

    fn try_from(side: u32) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|branching| branching.side() == side);
        found.ok_or_else(|| format!("branching must be 2, 4 or 8, not {side}"))
    }
}

/// The pool is this many nodes wide and high, and grows in depth.
pub(super) const NODES_PER_ROW: u32 = 64;

/// Four bytes: RGB, and an alpha that says what they mean. `lookup.wgsl` has the same numbers.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Cell([u8; 4]);

impl Cell {
    /// Outside the cube.
    const EMPTY: Self = Self([0; 4]);
    /// RGB is a child node's place.
    const CHILD: u8 = 1;
    /// A leaf: RGB is the colour of everything in the cell.
    const CONSTANT: u8 = 2;
    /// A leaf: RGB is the index of a brick's record in the mask pool.
    const BRICK: u8 = 3;
    /// The same for a wall across X, whose second sheet has the next record. Y and Z follow.
    const WALL: u8 = 4;

    fn new([r, g, b]: [u8; 3], kind: u8) -> Self {
        Self([r, g, b, kind])
    }

    fn child(self) -> Option<u32> {
        let [x, y, z, kind] = self.0.map(u32::from);
        (kind == u32::from(Self::CHILD)).then_some(x + NODES_PER_ROW * (y + NODES_PER_ROW * z))
    }
}

/// Where a node lies in the pool, in nodes.
pub(super) fn place(node: u32) -> UVec3 {
    UVec3::new(node % NODES_PER_ROW, node / NODES_PER_ROW % NODES_PER_ROW, node / NODES_PER_ROW.pow(2))
}

pub struct Nodes {
    branching: Branching,
    /// What a cell holds where there is no brick.
    inherited: Cell,
    cells: Vec<Cell>,
    free: Vec<u32>,
    /// May list a node many times.
    changed: Vec<u32>,
}

impl Nodes {
    pub fn new(branching: Branching, background: Texel) -> Self {
        let inherited = Cell::new(background.rgb().0, Cell::CONSTANT);
        let root = |level: Level| {
            let side = 1 << (u32::from(level.0) - (branching.depth(level) - 1) * branching.bits);
            (0..branching.cells() as u32).map(move |cell| {
                let place =
                    UVec3::splat(cell) >> (UVec3::new(0, 1, 2) * branching.bits) & (branching.side() - 1);
                if place.max_element() < side { inherited } else { Cell::EMPTY }
            })
        };
        let cells = (0..=Level::FINEST.0).map(Level).flat_map(root).collect();
        Self { branching, inherited, cells, free: Vec::new(), changed: (0..Level::COUNT as u32).collect() }
    }

    pub fn branching(&self) -> Branching {
        self.branching
    }

    /// Nodes in use.
    pub fn count(&self) -> usize {
        self.extent() as usize - self.free.len()
    }

    /// Cells that hold a child or a brick.
    pub fn occupied_cells(&self) -> usize {
        self.cells.iter().filter(|cell| matches!(cell.0[3], Cell::CHILD | Cell::BRICK..)).count()
    }

    /// One more than the highest node that was ever used.
    pub(super) fn extent(&self) -> u32 {
        (self.cells.len() / self.branching.cells()) as u32
    }

    pub(super) fn node(&self, node: u32) -> &[Cell] {
        &self.cells[node as usize * self.branching.cells()..][..self.branching.cells()]
    }

    pub(super) fn take_changed(&mut self) -> Vec<u32> {
        let mut changed = std::mem::take(&mut self.changed);
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    /// Leads a key to a record of the mask pool, or back to the inherited colour.
    pub fn set(&mut self, key: BrickKey, record: Option<u32>, wall: Option<Wall>) {
        let leaf = record.map_or(self.inherited, |record| {
            let [index @ .., _] = record.to_le_bytes();
            Cell::new(index, wall.map_or(Cell::BRICK, |wall| Cell::WALL + wall.axis() as u8))
        });
        self.set_below(key.level().0.into(), self.branching.depth(key.level()) - 1, key.place(), leaf);
    }

    /// `height` is the number of nodes between this one and the leaf.
    fn set_below(&mut self, node: u32, height: u32, brick: UVec3, leaf: Cell) {
        let (bits, side) = (self.branching.bits, self.branching.side());
        let within = (brick >> (height * bits) & (side - 1)).dot(UVec3::new(1, side, side * side));
        let index = node as usize * self.branching.cells() + within as usize;
        let mut cell = leaf;
        if height > 0 {
            let child = self.cells[index].child().unwrap_or_else(|| self.allocate());
            self.set_below(child, height - 1, brick, leaf);
            if leaf == self.inherited && self.node(child).iter().all(|&cell| cell == leaf) {
                self.free.push(child);
            } else {
                cell = Cell::new(place(child).as_u8vec3().to_array(), Cell::CHILD);
            }
        }
        if std::mem::replace(&mut self.cells[index], cell) != cell {
            self.changed.push(node);
        }
    }

    fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.cells.extend(std::iter::repeat_n(self.inherited, self.branching.cells()));
            self.extent() - 1
        })
    }
}
