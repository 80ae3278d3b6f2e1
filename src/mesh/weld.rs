//! Joining vertices that a file repeats, so that triangles know their neighbours.

use glam::{IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Triangle;

/// In the unit cube: several roundings of single precision, and a fifteenth of the finest texel.
const TOLERANCE: f32 = 1e-6;

/// Renumbers the triangles over one copy of each position that they use, and returns those.
pub fn coincident(
    vertices: usize,
    position: impl Fn(u32) -> Vec3 + Sync,
    triangles: &mut [Triangle],
) -> Vec<Vec3> {
    // Sorting reads memory in order, where a map of a large scan would miss the cache for every vertex.
    let item = |vertex| {
        position(vertex).to_array().into_iter().fold(0, |item, x| (item | u128::from(x.to_bits())) << 32)
            | u128::from(vertex)
    };
    let mut items: Vec<u128> = (0..vertices as u32).into_par_iter().map(item).collect();
    items.par_sort_unstable();
    let mut firsts: Vec<u32> = (0..vertices as u32).collect();
    for copies in items.chunk_by(|a, b| a >> 32 == b >> 32) {
        copies[1..].iter().for_each(|&copy| firsts[copy as u32 as usize] = copies[0] as u32);
    }
    drop(items);
    let (mut welded, mut renumbered) = (Vec::new(), vec![None; vertices]);
    for vertex in triangles.as_flattened_mut() {
        let first = firsts[*vertex as usize];
        *vertex = *renumbered[first as usize].get_or_insert_with(|| {
            welded.push(position(first));
            welded.len() as u32 - 1
        });
    }
    welded
}

/// Maps vertices on open edges to an earlier one within the tolerance. CAD programs round each
/// patch's copy of a vertex on its own, which leaves cracks that an exact weld misses.
pub fn cracks(positions: &[Vec3], open: impl Iterator<Item = u32>) -> FxHashMap<u32, u32> {
    // A cell is twice the tolerance wide, so the candidates lie in the nearest eight.
    let cell = |p: Vec3| (p / (2.0 * TOLERANCE)).floor().as_ivec3();
    let mut kept = FxHashMap::<IVec3, u32>::default();
    let mut merges = FxHashMap::default();
    for vertex in open {
        let p = positions[vertex as usize];
        let nearby = (0..8).map(|i| cell(p - TOLERANCE) + IVec3::new(i & 1, i >> 1 & 1, i >> 2));
        let twin = nearby
            .filter_map(|cell| kept.get(&cell).copied())
            .find(|&other| positions[other as usize].abs_diff_eq(p, TOLERANCE));
        match twin {
            Some(twin) if twin != vertex => drop(merges.insert(vertex, twin)),
            Some(_) => {}
            None => drop(kept.entry(cell(p)).or_insert(vertex)),
        }
    }
    merges
}
