//! The bounding volume hierarchy: built by obvhs, walked here in the two ways that we need.

use glam::{Vec3, Vec3A};
use obvhs::{
    aabb::Aabb,
    bvh2::node::Bvh2Node,
    ploc::{PlocBuilder, PlocSearchDistance, SortPrecision},
};
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::{Triangle, corners};

/// Deep enough that a walk over a real mesh never allocates.
const STACK: usize = 64;

/// One triangle a leaf. An inner node's children stand side by side at its `first_index`.
pub struct Bvh {
    nodes: Vec<Bvh2Node>,
}

impl Bvh {
    /// There must be a triangle.
    pub fn new(positions: &[Vec3], triangles: &[Triangle]) -> Self {
        let bounds = |&triangle| Aabb::from_points(&corners(positions, triangle).map(Vec3A::from));
        let boxes: Vec<Aabb> = triangles.iter().map(bounds).collect();
        let indices = (0..triangles.len() as u32).collect();
        let mut built =
            PlocBuilder::new().build(PlocSearchDistance::Minimum, &boxes, indices, SortPrecision::U64, 0);
        for leaf in built.nodes.iter_mut().filter(|node| node.is_leaf()) {
            leaf.first_index = built.primitive_indices[leaf.first_index as usize];
        }
        Self { nodes: built.nodes }
    }

    /// For triangles that share no corners, if there are any.
    pub fn over(loose: &[[Vec3; 3]]) -> Option<Self> {
        let triangles: Vec<Triangle> =
            (0..loose.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
        (!loose.is_empty()).then(|| Self::new(loose.as_flattened(), &triangles))
    }

    /// For each node, the values of its triangles, joined.
    pub fn gather<T: Copy + Default + Send>(
        &self,
        of: impl Fn(u32) -> T + Sync,
        join: impl Fn(T, T) -> T,
    ) -> Vec<T> {
        let own = |node: &Bvh2Node| if node.is_leaf() { of(node.first_index) } else { T::default() };
        let mut values: Vec<T> = self.nodes.par_iter().map(own).collect();
        // Children stand after their parents.
        for (index, node) in self.nodes.iter().enumerate().rev().filter(|(_, node)| !node.is_leaf()) {
            values[index] = join(values[node.first_index as usize], values[node.first_index as usize + 1]);
        }
        values
    }

    /// All triangles, as the largest subtrees that have at most so many. Small ones are put together.
    pub fn clumps(&self, most: u32) -> Vec<Vec<u32>> {
        let (counts, mut above) = (self.gather(|_| 1, |a, b| a + b), vec![0]);
        let mut clumps: Vec<(u32, Walk)> = Vec::new();
        while let Some(index) = above.pop() {
            let (count, first) = (counts[index as usize], self.nodes[index as usize].first_index);
            match clumps.last_mut() {
                _ if count > most => above.extend([first + 1, first]),
                Some((before, walk)) if *before + count <= most / 4 => {
                    *before += count;
                    walk.stack.push(index);
                }
                _ => clumps.push((count, Walk { nodes: &self.nodes, stack: smallvec![index] })),
            }
        }
        clumps
            .into_par_iter()
            .map(|(_, mut walk)| std::iter::from_fn(|| walk.next(|_, _| true)).collect())
            .collect()
    }

    pub fn walk(&self) -> Walk<'_> {
        Walk { nodes: &self.nodes, stack: smallvec![0] }
    }

    /// A walk over all that meets a box, which begins at the highest nodes no larger than `grain`.
    /// Queries that lie close together clone it, and so share the way down from the root.
    pub fn walk_near(&self, min: Vec3A, max: Vec3A, grain: f32) -> Walk<'_> {
        let (mut above, mut near) = (self.walk().stack, SmallVec::new());
        while let Some(index) = above.pop() {
            let node = &self.nodes[index as usize];
            let aabb = node.aabb();
            if !(aabb.min.cmple(max) & aabb.max.cmpge(min)).all() {
                continue;
            } else if node.is_leaf() || aabb.diagonal().cmple(Vec3A::splat(grain)).all() {
                near.push(index);
            } else {
                above.extend_from_slice(&[node.first_index, node.first_index + 1]);
            }
        }
        Walk { nodes: &self.nodes, stack: near }
    }

    /// Finds the cheapest triangle that costs under `least`. `bound` is a cost that nothing in a box can beat.
    #[inline(always)]
    pub fn cheapest<T>(
        &self,
        mut least: f32,
        bound: impl Fn(Vec3A, Vec3A) -> f32,
        mut cost: impl FnMut(u32) -> Option<(f32, T)>,
    ) -> Option<T> {
        let mut best = None;
        let mut stack: SmallVec<[(f32, u32); STACK]> = smallvec![(0.0, 0)];
        while let Some((at_least, index)) = stack.pop() {
            let node = &self.nodes[index as usize];
            if at_least >= least {
                continue;
            }
            if !node.is_leaf() {
                let [a, b] = [node.first_index, node.first_index + 1];
                let [first, second] = [self.nodes[a as usize].aabb(), self.nodes[b as usize].aabb()];
                let [a, b] = [(bound(first.min, first.max), a), (bound(second.min, second.max), b)];
                stack.extend_from_slice(&if a.0 < b.0 { [b, a] } else { [a, b] });
            } else if let Some((cost, found)) = cost(node.first_index).filter(|c| c.0 < least) {
                (least, best) = (cost, Some(found));
            }
        }
        best
    }
}

/// A depth-first walk whose caller may change its mind about what matters after each triangle.
#[derive(Clone)]
pub struct Walk<'a> {
    nodes: &'a [Bvh2Node],
    stack: SmallVec<[u32; STACK]>,
}

impl Walk<'_> {
    /// The next triangle that is reached through boxes (lowest and highest corner) that `enter`
    /// accepts.
    #[inline(always)]
    pub fn next(&mut self, mut enter: impl FnMut(Vec3A, Vec3A) -> bool) -> Option<u32> {
        self.next_node(
            #[inline(always)]
            |_, min, max| enter(min, max),
        )
    }

    /// The nodes that it has still to go down from.
    pub fn pending(&self) -> impl Iterator<Item = usize> {
        self.stack.iter().map(|&node| node as usize)
    }

    /// As [`Self::next`], with each node's index too.
    #[inline(always)]
    pub fn next_node(&mut self, mut enter: impl FnMut(usize, Vec3A, Vec3A) -> bool) -> Option<u32> {
        let mut index = self.stack.pop()?;
        loop {
            let node = &self.nodes[index as usize];
            if !enter(index as usize, node.aabb().min, node.aabb().max) {
                index = self.stack.pop()?;
            } else if node.is_leaf() {
                return Some(node.first_index);
            } else {
                self.stack.push(node.first_index + 1);
                index = node.first_index;
            }
        }
    }
}
