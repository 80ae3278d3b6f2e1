//! Sorting triangles into connected groups that each face one of the six axes.
//!
//! Each triangle first takes the axis that it faces best. On a rough scan that leaves countless
//! islands, so the large patches then grow over the small ones, as far as they may lean.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;
use rayon::prelude::*;

use crate::mesh::{Topology, Triangle, area_normal, corners};

/// The cosine of 66°, which is as far as a face may lean from its chart.
pub const LEAST_FACING: f32 = 0.4;
/// A patch that has this share of the whole area is not grown over.
const LARGE: f32 = 0.004;
const FREE: u32 = u32::MAX;

pub struct Surface<'a> {
    pub positions: &'a [Vec3],
    pub triangles: &'a [Triangle],
    /// Each triangle's normal and area.
    pub faces: Vec<(Vec3, f32)>,
    pub area: f32,
    topology: Topology,
    /// Each triangle's group, named by one of its triangles. Threads split different groups at once.
    group_of: Vec<AtomicU32>,
}

pub struct Group {
    pub triangles: Vec<u32>,
    pub facing: Vec3,
}

impl<'a> Surface<'a> {
    pub fn new(positions: &'a [Vec3], triangles: &'a [Triangle]) -> Self {
        let face = |&triangle| {
            let (normal, doubled) = area_normal(corners(positions, triangle)).normalize_and_length();
            (normal.as_vec3(), doubled as f32 / 2.0)
        };
        let (faces, topology) = rayon::join(
            || triangles.par_iter().map(face).collect::<Vec<_>>(),
            || Topology::new(positions.len(), triangles),
        );
        let area = faces.iter().map(|face| f64::from(face.1)).sum::<f64>() as f32;
        Self {
            positions,
            triangles,
            faces,
            area,
            topology,
            group_of: triangles.iter().map(|_| FREE.into()).collect(),
        }
    }

    fn group_of(&self, triangle: u32) -> u32 {
        self.group_of[triangle as usize].load(Relaxed)
    }

    fn assign(&self, triangles: &[u32], group: u32) {
        triangles.iter().for_each(|&triangle| self.group_of[triangle as usize].store(group, Relaxed));
    }

    /// Adds to a group, which is named by its first triangle, the neighbours that `takes` accepts, and theirs.
    fn grow(&self, members: &mut Vec<u32>, takes: impl Fn(u32, u32) -> bool) {
        let (name, mut next) = (members[0], 0);
        self.assign(&members[..1], name);
        while let Some(&triangle) = members.get(next) {
            next += 1;
            for other in self.topology.neighbours(triangle).into_iter().flatten() {
                if takes(other, self.group_of(other)) {
                    self.assign(&[other], name);
                    members.push(other);
                }
            }
        }
    }

    /// Each call of `grow` from a triangle that is still in `from`.
    fn pieces(
        &self,
        triangles: impl Iterator<Item = u32>,
        from: u32,
        alike: impl Fn(u32, u32) -> bool,
    ) -> impl Iterator<Item = Vec<u32>> {
        triangles.filter(move |&seed| self.group_of(seed) == from).map(move |seed| {
            let mut members = vec![seed];
            self.grow(&mut members, |other, group| group == from && alike(seed, other));
            members
        })
    }

    pub fn groups(&self) -> Vec<Group> {
        let axis_of = |&(normal, _): &(Vec3, f32)| {
            let axis = normal.abs().max_position();
            axis as u8 + if normal[axis] < 0.0 { 3 } else { 0 }
        };
        let axes: Vec<u8> = self.faces.par_iter().map(axis_of).collect();
        let direction = |triangle: u32| {
            [Vec3::AXES, Vec3::AXES.map(|axis| -axis)].as_flattened()[usize::from(axes[triangle as usize])]
        };
        let patches = self
            .pieces(0..axes.len() as u32, FREE, |seed, other| axes[seed as usize] == axes[other as usize]);
        let area = |patch: &[u32]| patch.iter().map(|&triangle| self.faces[triangle as usize].1).sum::<f32>();
        let mut patches: Vec<(f32, Vec<u32>)> = patches.map(|patch| (area(&patch), patch)).collect();
        patches.sort_by(|a, b| b.0.total_cmp(&a.0));
        let small = patches.split_off(patches.partition_point(|patch| patch.0 >= LARGE * self.area));
        small.iter().for_each(|(_, patch)| self.assign(patch, FREE));

        let may_join = |seed: u32, other: u32| {
            let (normal, area) = self.faces[other as usize];
            normal.dot(direction(seed)) > LEAST_FACING || area == 0.0
        };
        let mut groups: Vec<Vec<u32>> = patches.into_iter().map(|(_, patch)| patch).collect();
        for members in &mut groups {
            let seed = members[0];
            self.grow(members, |other, group| group == FREE && may_join(seed, other));
        }
        groups.extend(self.pieces(small.into_iter().flat_map(|(_, patch)| patch), FREE, may_join));
        groups.into_iter().map(|triangles| Group { facing: direction(triangles[0]), triangles }).collect()
    }

    /// The edges round a group, with it on their left.
    pub fn border(&self, group: &Group) -> Vec<[Vec3; 2]> {
        let mut border = Vec::new();
        for &triangle in &group.triangles {
            for (edge, beyond) in self.topology.neighbours(triangle).into_iter().enumerate() {
                if beyond.is_none_or(|beyond| self.group_of(beyond) != group.triangles[0]) {
                    let corners = corners(self.positions, self.triangles[triangle as usize]);
                    border.push([corners[edge], corners[(edge + 1) % 3]]);
                }
            }
        }
        border
    }

    /// The connected pieces of a group's two halves along a direction. It must have two triangles.
    pub fn halve(&self, Group { triangles, facing }: Group, along: Vec3) -> Vec<Group> {
        let place = |triangle: u32| {
            corners(self.positions, self.triangles[triangle as usize]).into_iter().sum::<Vec3>().dot(along)
        };
        let mut places: Vec<(f32, u32)> =
            triangles.iter().map(|&triangle| (place(triangle), triangle)).collect();
        places.select_nth_unstable_by(triangles.len() / 2, |a, b| a.0.total_cmp(&b.0));
        let sorted: Vec<u32> = places.into_iter().map(|(_, triangle)| triangle).collect();
        // Names beyond all triangles' stand for the halves while they are being taken apart.
        let halves = <[_; 2]>::from(sorted.split_at(triangles.len() / 2))
            .map(|half| (half, half[0] + self.triangles.len() as u32));
        halves.iter().for_each(|&(half, name)| self.assign(half, name));
        let pieces =
            halves.into_iter().flat_map(|(half, name)| self.pieces(half.iter().copied(), name, |_, _| true));
        pieces.map(|triangles| Group { triangles, facing }).collect()
    }
}
