//! Building the BVH. Triangles are halved again and again, at whole numbers of bundles and of nodes, so every
//! node but a level's last is full, and a subtree is one stretch of memory.
//!
//! A triangle counts as a point with six coordinates, those of its box's two corners. So long slivers part from
//! the small faces among them, and do not swell their boxes.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{Boxes, Bundle, Bvh};
use crate::{
    lanes::*,
    mesh::{Bearings, Triangle, area_normal, corners},
};

/// Sorting fewer triangles than this is quicker than handing half to another thread.
const TRIANGLES_PER_TASK: usize = 4096;

/// A sliver is so many times as long as it is wide.
const SLIVER: f32 = 20.0;

/// A triangle's box, roughly, and then the two halves of its number. It fills one small vector.
type Item = [i16; 8];

impl Bvh {
    /// There must be a triangle. It keeps to this thread, so it may be called while others wait for the result: one
    /// that shared the work could take up one of their tasks meanwhile, and wait for itself.
    pub fn new(positions: &[Vec3], triangles: &[Triangle]) -> Self {
        Self::build(positions, triangles, usize::MAX)
    }

    pub fn in_parallel(positions: &[Vec3], triangles: &[Triangle]) -> Self {
        Self::build(positions, triangles, TRIANGLES_PER_TASK)
    }

    fn build(positions: &[Vec3], triangles: &[Triangle], per_task: usize) -> Self {
        let (min, max) = positions.iter().fold((Vec3A::MAX, Vec3A::MIN), |(min, max), &point| {
            (min.min(point.into()), max.max(point.into()))
        });
        let scale = f32::from(i16::MAX) / (max - min).max_element();
        let item = |(number, &triangle): (usize, &Triangle)| {
            let [a, b, c] = corners(positions, triangle).map(Vec3A::from);
            let [low, high] =
                [a.min(b).min(c), a.max(b).max(c)].map(|end| ((end - min) * scale).as_i16vec3());
            [low.x, low.y, low.z, high.x, high.y, high.z, number as i16, (number >> 16) as i16]
        };
        let mut items: Vec<Item> =
            triangles.par_iter().enumerate().with_min_len(per_task).map(item).collect();
        arrange(&mut items, per_task);

        let bundles: Vec<Bundle> = items
            .par_chunks(LANES)
            .with_min_len(per_task / LANES)
            .map(|items| bundle(items, positions, triangles))
            .collect();
        let lowest = bundles.par_chunks(LANES).enumerate().with_min_len(per_task / LANES / LANES).map(|(index, bundles)| {
            vectorized!(simd => node(simd, LANES * index, bundles.iter().map(|bundle| bundle.boxes(simd))))
        });
        let (mut nodes, mut done): (Vec<Boxes>, _) = (lowest.collect(), 0);
        while nodes.len() - done > 1 {
            let level = nodes[done..].chunks(LANES).zip((bundles.len() + done..).step_by(LANES));
            let above: Vec<Boxes> = level
                .map(|(below, first)| vectorized!(simd => node(simd, first, below.iter().copied())))
                .collect();
            done = nodes.len();
            nodes.extend(above);
        }
        Self { bundles, nodes }
    }
}

fn arrange(items: &mut [Item], per_task: usize) {
    if items.len() <= LANES {
        return;
    }
    let (mut low, mut high) = (items[0], items[0]);
    for item in &*items {
        low = std::array::from_fn(|index| low[index].min(item[index]));
        high = std::array::from_fn(|index| high[index].max(item[index]));
    }
    let widest = (0..6).max_by_key(|&index| high[index] - low[index]).unwrap_or_default();
    // The first half is a complete subtree on every level.
    let half = items.len().next_power_of_two() / 2;
    items.select_nth_unstable_by_key(half, |item| item[widest % 8]);
    let (first, second) = items.split_at_mut(half);
    if second.len() < per_task {
        arrange(first, per_task);
        arrange(second, per_task);
    } else {
        rayon::join(|| arrange(first, per_task), || arrange(second, per_task));
    }
}

/// Spare lanes repeat the last triangle.
fn bundle(items: &[Item], positions: &[Vec3], triangles: &[Triangle]) -> Bundle {
    let mut bundle = Bundle { lanes: (1 << items.len()) - 1, ..Bundle::default() };
    for lane in 0..LANES {
        let [.., low, high] = items[lane.min(items.len() - 1)];
        bundle.triangles[lane] = u32::from(low as u16) | u32::from(high as u16) << 16;
        let own = corners(positions, triangles[bundle.triangles[lane] as usize]);
        for ([x, y, z], corner) in bundle.corners.iter_mut().zip(own) {
            [x[lane], y[lane], z[lane]] = corner.to_array();
        }
        let (normal, doubled_area) = area_normal(own).normalize_and_length();
        bundle.bearings[lane] =
            Bearings::of(if doubled_area > 0.0 { normal.as_vec3a() } else { Vec3A::ZERO });
        let longest_squared = own[0].distance_squared(own[1]).max(own[0].distance_squared(own[2]));
        bundle.has_slivers |= longest_squared > SLIVER * doubled_area as f32;
    }
    bundle
}

/// Spare lanes repeat the first box.
#[inline(always)]
fn node<S: Simd>(simd: S, first: usize, below: impl Iterator<Item = Boxes>) -> Boxes {
    let mut node = Boxes { first: first as u32, ..Boxes::default() };
    for (lane, boxes) in below.enumerate() {
        let ((min, max), lanes) = (boxes.bounds(simd), lane..if lane == 0 { LANES } else { lane + 1 });
        for axis in 0..3 {
            node.min[axis][lanes.clone()].fill(min.0[axis].reduce_min());
            node.max[axis][lanes.clone()].fill(max.0[axis].reduce_max());
        }
        node.bearings[lane] = boxes.bearings_of(simd, boxes.lanes);
        node.lanes |= 1 << lane;
    }
    node
}
