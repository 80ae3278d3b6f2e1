//! The liquid's cells: points of the surface about one grid step apart, kept by brick.
//!
//! A cell lies where a line of the grid pierces a face, along the axis that the face is most square
//! to. So a plane at any slant gets an even lattice, and each side of a thin wall has cells of its own.

use std::ops::Range;

use glam::{IVec3, Vec2, Vec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    mesh::{Mesh, area_normal},
    tree::{BRICK_SIDE, BrickKey, Level},
};

/// Axes that are this nearly as good as the best are used too, so that no gap opens between lattices.
const NEARLY_BEST: f32 = 0.85;

/// Cells on one side of one shell keep this far apart, in grid steps.
const CLOSEST: f32 = 0.7;

#[derive(Clone, Copy)]
pub struct Cell {
    /// In grid steps from the cube's corner.
    pub position: Vec3A,
    /// Outwards, unless it is on a sheet.
    pub normal: Vec3A,
    pub triangle: u32,
    pub on_sheet: bool,
}

impl Cell {
    /// As its triangle is wound, which is how paint has it.
    pub fn wound_normal(&self, mesh: &Mesh) -> Vec3A {
        self.normal * mesh.solid().outwards(self.triangle).unwrap_or(1.0)
    }
}

#[derive(Clone, Default)]
pub struct Cells {
    pub all: Vec<Cell>,
    /// Empty for a brick that was looked at and has none.
    by_brick: FxHashMap<BrickKey, Range<usize>>,
}

fn brick_place(position: Vec3A) -> IVec3 {
    position.floor().as_ivec3() >> BRICK_SIDE.ilog2()
}

/// `position` is in grid steps.
pub fn brick_at(level: Level, position: Vec3A) -> Option<BrickKey> {
    BrickKey::at(level, brick_place(position), 0)
}

/// Each once, in an order that does not depend on how they came.
pub fn distinct(keys: impl Iterator<Item = BrickKey>) -> Vec<BrickKey> {
    let mut keys: Vec<BrickKey> = keys.collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

impl Cells {
    pub fn of(&self, key: BrickKey) -> Range<usize> {
        self.by_brick.get(&key).cloned().unwrap_or_default()
    }

    /// The cells of these bricks, in as few ranges as they make.
    pub fn ranges(&self, keys: impl IntoIterator<Item = BrickKey>) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> =
            keys.into_iter().map(|key| self.of(key)).filter(|cells| !cells.is_empty()).collect();
        ranges.sort_unstable_by_key(|cells| cells.start);
        ranges.chunk_by(|a, b| a.end == b.start).map(|run| run[0].start..run[run.len() - 1].end).collect()
    }

    /// Lays out these bricks, and returns those that have cells; or if there would be more than
    /// `most` cells in all, stops short and returns nothing.
    pub fn grow(&mut self, mesh: &Mesh, keys: Vec<BrickKey>, most: usize) -> Option<Vec<BrickKey>> {
        const BATCH: usize = 4096;
        let missing: Vec<BrickKey> =
            keys.iter().copied().filter(|key| !self.by_brick.contains_key(key)).collect();
        for batch in missing.chunks(BATCH) {
            let made: Vec<Vec<Cell>> =
                batch.par_iter().with_min_len(8).map(|&key| pierce(mesh, key)).collect();
            if self.all.len() + made.iter().map(Vec::len).sum::<usize>() > most {
                return None;
            }
            for (&key, cells) in batch.iter().zip(made) {
                self.by_brick.insert(key, self.all.len()..self.all.len() + cells.len());
                self.all.extend(cells);
            }
        }
        Some(keys.into_iter().filter(|&key| !self.of(key).is_empty()).collect())
    }

    /// Forgets the bricks that were laid out after the first so many cells.
    pub fn truncate(&mut self, cells: usize) {
        self.by_brick.retain(|_, range| range.end <= cells);
        self.all.truncate(cells);
        self.all.shrink_to_fit();
    }

    /// The cells in a box, as far as they have been laid out. It is in grid steps.
    pub fn within(&self, level: Level, min: Vec3A, max: Vec3A) -> impl Iterator<Item = usize> {
        let (low, high) = (brick_place(min), brick_place(max));
        let places = (low.z..=high.z).flat_map(move |z| {
            (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)))
        });
        let inside = move |&cell: &usize| {
            (self.all[cell].position.cmpge(min) & self.all[cell].position.cmple(max)).all()
        };
        places
            .filter_map(move |place| BrickKey::at(level, place, 0))
            .flat_map(|key| self.of(key))
            .filter(inside)
    }
}

fn pierce(mesh: &Mesh, key: BrickKey) -> Vec<Cell> {
    let ((min, max), scale, solid) = (key.bounds(), key.level().resolution() as f32, mesh.solid());
    let mut cells = Vec::<Cell>::new();
    for triangle in mesh.bvh().meeting((min, max)) {
        let corners = mesh.corners(triangle);
        let wound = area_normal(corners).normalize_or_zero().as_vec3();
        let (outwards, local) =
            (solid.outwards(triangle), corners.map(|corner| corner * scale - Vec3::from(key.corner())));
        let normal = Vec3A::from(wound) * outwards.unwrap_or(1.0);
        for axis in (0..3).filter(|&axis| wound[axis].abs() > NEARLY_BEST * wound.abs().max_element()) {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            let [a, b, c] = local.map(|corner| Vec2::new(corner[u], corner[v]));
            let first = (a.min(b).min(c) - 0.5).ceil().max(Vec2::ZERO).as_ivec2();
            let last = (a.max(b).max(c) - 0.5).floor().min(Vec2::splat(BRICK_SIDE as f32 - 1.0)).as_ivec2();
            for line in (first.y..=last.y)
                .flat_map(|y| (first.x..=last.x).map(move |x| Vec2::new(x as f32, y as f32) + 0.5))
            {
                let within = |(from, to): (Vec2, Vec2)| {
                    (to - from).perp_dot(line - from) * wound[axis].signum() >= -1e-3 * from.distance(to)
                };
                let mut point = Vec3::ZERO;
                (point[u], point[v]) = (line.x, line.y);
                point[axis] = wound.dot(local[0] - point) / wound[axis];
                if !([(a, b), (b, c), (c, a)].into_iter().all(within)
                    && (0.0..BRICK_SIDE as f32).contains(&point[axis]))
                {
                    continue;
                }
                let position = Vec3A::from(point) + key.corner();
                let crowds = |other: &Cell| {
                    other.position.distance_squared(position) < CLOSEST * CLOSEST
                        && other.normal.dot(normal) > 0.5
                        && solid.shell_of(other.triangle) == solid.shell_of(triangle)
                };
                if !cells.iter().any(crowds) {
                    cells.push(Cell { position, normal, triangle, on_sheet: outwards.is_none() });
                }
            }
        }
    }
    cells
}
