//! The bounding volume hierarchy: sixteen boxes to a node and sixteen triangles to a leaf, each laid out
//! so that one vector instruction tests them all.
//!
//! On a dense scan a brick meets hundreds of triangles. Reaching each through a binary tree, and fetching its
//! corners by their indices, cost several times as much as voxelising and drawing it.

mod build;
mod sixteen;

use glam::{Vec3, Vec3A};

pub use self::sixteen::{Boxes, Bundle, Capsules};
use super::Triangle;
use crate::{lanes::*, memory::prefetch};

/// Of nodes over each other. That is room for as many triangles as can be numbered.
const MOST_DEPTH: usize = 8;

pub struct Bvh {
    bundles: Vec<Bundle>,
    /// The root is the last.
    nodes: Vec<Boxes>,
}

impl Bvh {
    /// For triangles that share no corners, if there are any.
    pub fn over(loose: &[[Vec3; 3]]) -> Option<Self> {
        let triangles: Vec<Triangle> =
            (0..loose.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
        (!loose.is_empty()).then(|| Self::new(loose.as_flattened(), &triangles))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.bundles) + size_of_val(&*self.nodes)
    }

    /// All triangles, so many at a time. If that is a power of two, each lot is a compact patch.
    pub fn clumps(&self, most: usize) -> impl Iterator<Item = impl Iterator<Item = u32>> {
        self.bundles.chunks(most / LANES).map(|bundles| {
            bundles.iter().flat_map(|bundle| set_bits(bundle.lanes).map(|lane| bundle.triangles[lane]))
        })
    }

    fn root(&self) -> u32 {
        (self.bundles.len() + self.nodes.len() - 1) as u32
    }

    /// None for a bundle's number.
    #[inline(always)]
    fn node(&self, number: u32) -> Option<&Boxes> {
        self.nodes.get((number as usize).wrapping_sub(self.bundles.len()))
    }

    /// Of the first of these lanes of a node, if there is any.
    #[inline(always)]
    fn prefetch(&self, first: u32, lanes: Lanes) {
        if lanes != 0 {
            let number = first + lanes.trailing_zeros();
            match self.node(number) {
                Some(node) => prefetch(node),
                None => prefetch(&self.bundles[number as usize]),
            }
        }
    }

    #[inline(always)]
    pub fn walk(&self) -> Walk<'_> {
        Walk { bvh: self, here: (self.root(), 1), above: Default::default(), depth: 0 }
    }

    /// The triangles whose boxes meet a box, without the slivers that pass it by.
    pub fn meeting(&self, bounds: (Vec3A, Vec3A)) -> impl Iterator<Item = u32> {
        self.sifted(
            move |boxes| vectorized!(simd => boxes.meeting(simd, bounds)),
            move |bundle| vectorized!(simd => bundle.slivers_missing(simd, bounds)),
        )
    }

    /// The triangles that are reached through boxes (lowest and highest corner) that `enter` accepts.
    pub fn find(&self, enter: impl Fn(Vec3A, Vec3A) -> bool) -> impl Iterator<Item = u32> {
        self.triangles(move |boxes| {
            set_bits(boxes.lanes).fold(0, |lanes, lane| {
                let (min, max) = boxes.lane(lane);
                lanes | Lanes::from(enter(min, max)) << lane
            })
        })
    }

    /// The same, where `enter` gives the lanes that it accepts.
    pub fn triangles(&self, enter: impl Fn(&Boxes) -> Lanes) -> impl Iterator<Item = u32> {
        self.sifted(enter, |_| 0)
    }

    /// The same, without the lanes of each bundle that `skip` gives.
    fn sifted(
        &self,
        enter: impl Fn(&Boxes) -> Lanes,
        skip: impl Fn(&Bundle) -> Lanes,
    ) -> impl Iterator<Item = u32> {
        let mut walk = self.walk();
        let each = std::iter::from_fn(move || {
            let bundle = walk.next(&enter)?;
            let lanes = enter(&vectorized!(simd => bundle.boxes(simd))) & !skip(bundle);
            Some(set_bits(lanes).map(|lane| bundle.triangles[lane]))
        });
        each.flatten()
    }

    /// Visits bundles in the order of `bound`, a cost that nothing in a box can beat, as long as that is
    /// under `limit`. A visit may lower the limit.
    #[inline(always)]
    pub fn in_order<'a, S: Simd>(
        &'a self,
        simd: S,
        mut limit: f32,
        bound: impl Fn(&Boxes) -> f32x16<S>,
        mut visit: impl FnMut(&'a Bundle, &mut f32),
    ) {
        let (mut path, mut depth) = ([(0, Queue(splat(simd, 0.0))); MOST_DEPTH], 0);
        let mut number = self.root();
        loop {
            if let Some(node) = self.node(number) {
                path[depth] = (node.first, Queue::new(simd, bound(node), node.lanes));
                depth += 1;
            } else {
                visit(&self.bundles[number as usize], &mut limit);
            }
            number = loop {
                let Some((first, queue)) = path[..depth].last_mut() else { return };
                match queue.take(simd, limit) {
                    Some(lane) => {
                        self.prefetch(*first, queue.next(limit));
                        break *first + lane as u32;
                    }
                    None => depth -= 1,
                }
            };
        }
    }

    /// Finds the cheapest triangle that costs under `limit`, in all bundles or `among` some. `cost` is given one with its
    /// corners, and `closer` may raise a bundle's bounds.
    #[inline(always)]
    pub fn cheapest<S: Simd, T>(
        &self,
        simd: S,
        (mut limit, among): (f32, Option<&[&Bundle]>),
        bound: impl Fn(&Boxes) -> f32x16<S> + Copy,
        closer: impl Fn(&Capsules<S>) -> f32x16<S>,
        mut cost: impl FnMut(u32, [Vec3; 3]) -> Option<(f32, T)>,
    ) -> Option<T> {
        let mut best = None;
        let mut search = inlined!(|bundle: &Bundle, least: &mut f32| {
            let mut bounds = bound(&bundle.boxes(simd));
            if let Some(capsules) = bundle.capsules(simd) {
                bounds = bounds.max(closer(&capsules));
            }
            let mut queue = Queue::new(simd, bounds, bundle.lanes);
            while let Some(lane) = queue.take(simd, *least) {
                let found = cost(bundle.triangles[lane], bundle.lane(lane));
                if let Some((cost, found)) = found.filter(|(cost, _)| cost < least) {
                    (*least, best) = (cost, Some(found));
                }
            }
        });
        match among {
            Some(bundles) => {
                for bundle in bundles {
                    search(bundle, &mut limit);
                }
            }
            None => self.in_order(simd, limit, bound, search),
        }
        best
    }
}

/// Lanes that wait their turn by their costs.
#[derive(Clone, Copy)]
struct Queue<S: Simd>(f32x16<S>);

impl<S: Simd> Queue<S> {
    #[inline(always)]
    fn new(simd: S, costs: f32x16<S>, lanes: Lanes) -> Self {
        let waits = mask32x16::from_bitmask(simd, lanes) & costs.simd_lt(f32::INFINITY);
        Self(waits.select(costs, splat(simd, f32::INFINITY)))
    }

    /// The cheapest, if they are under the limit.
    #[inline(always)]
    fn next(&self, limit: f32) -> Lanes {
        (self.0.simd_eq(self.0.reduce_min()) & self.0.simd_lt(limit)).to_bitmask()
    }

    #[inline(always)]
    fn take(&mut self, simd: S, limit: f32) -> Option<usize> {
        let lane = set_bits(self.next(limit)).next()?;
        self.0 = mask32x16::from_bitmask(simd, 1 << lane).select(splat(simd, f32::INFINITY), self.0);
        Some(lane % LANES)
    }
}

/// A depth-first walk, whose caller may change its mind about what matters after each bundle.
pub struct Walk<'a> {
    bvh: &'a Bvh,
    /// A node's `first`, and the lanes that are still to be gone down.
    here: (u32, Lanes),
    above: [(u32, Lanes); MOST_DEPTH],
    depth: usize,
}

impl<'a> Walk<'a> {
    /// The next bundle that is reached through those boxes of each node that `enter` gives.
    #[inline(always)]
    pub fn next(&mut self, mut enter: impl FnMut(&Boxes) -> Lanes) -> Option<&'a Bundle> {
        let rest = |lanes: Lanes| lanes & lanes.wrapping_sub(1);
        loop {
            while self.here.1 == 0 {
                self.depth = self.depth.checked_sub(1)?;
                self.here = self.above[self.depth];
            }
            let number = self.here.0 + self.here.1.trailing_zeros();
            self.here.1 = rest(self.here.1);
            self.bvh.prefetch(self.here.0, rest(self.here.1));
            let Some(node) = self.bvh.node(number) else { return Some(&self.bvh.bundles[number as usize]) };
            self.above[self.depth] = self.here;
            self.depth += usize::from(self.here.1 != 0);
            self.here = (node.first, enter(node));
            // It keeps two boxes ahead of itself.
            self.bvh.prefetch(node.first, self.here.1);
            self.bvh.prefetch(node.first, rest(self.here.1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::query::nearest_on_triangle;

    /// Specks and slivers as long as the cube, mixed.
    fn scattered(count: usize) -> Vec<[Vec3; 3]> {
        let mut chance = fastrand::Rng::with_seed(count as u64);
        let mut point = || Vec3::new(chance.f32(), chance.f32(), chance.f32());
        let triangle = |index| {
            let (corner, size) = (point(), if index % 50 == 7 { 1.0 } else { 0.01 });
            [corner, corner.lerp(point(), size), corner.lerp(point(), 0.01)]
        };
        (0..count).map(triangle).collect()
    }

    #[test]
    fn it_finds_what_looking_at_every_triangle_finds() {
        let mut spared = 0;
        for count in [1, 15, 16, 17, 256, 257, 4097, 20_000] {
            let triangles = scattered(count);
            let bvh = Bvh::over(&triangles).unwrap();
            let mut all: Vec<u32> = bvh.clumps(1024).flatten().collect();
            all.sort_unstable();
            assert!(all.iter().copied().eq(0..count as u32));

            for [point, ..] in scattered(40) {
                let (min, max) = (Vec3A::from(point - 0.2), Vec3A::from(point + 0.2));
                let meets = |low: Vec3A, high: Vec3A| (low.cmple(max) & high.cmpge(min)).all();
                let mut wanted = all.clone();
                wanted.retain(|&index| {
                    let [a, b, c] = triangles[index as usize].map(Vec3A::from);
                    meets(a.min(b).min(c), a.max(b).max(c))
                });
                let [mut found, mut met] =
                    [bvh.find(meets).collect::<Vec<_>>(), bvh.meeting((min, max)).collect()];
                found.sort_unstable();
                assert_eq!(found, wanted);

                // What is left out is clear of the ball round the box.
                let is_clear = |&index: &u32| {
                    let nearest = nearest_on_triangle(point.as_dvec3(), triangles[index as usize]);
                    nearest.distance(point.as_dvec3()) > 0.2 * 3_f64.sqrt()
                };
                met.sort_unstable();
                wanted.retain(|index| met.binary_search(index).is_ok() || !is_clear(index));
                assert_eq!(met, wanted);
                spared += found.len() - met.len();

                let gap = |[corner, ..]: [Vec3; 3]| (corner.x - point.x).abs();
                let nearest = vectorized!(simd => {
                    let bound = |boxes: &Boxes| {
                        let (low, high) = boxes.bounds(simd);
                        (low.0[0] - point.x).max(-high.0[0] + point.x)
                    };
                    bvh.cheapest(simd, (f32::INFINITY, None), bound, |_| splat(simd, 0.0), |_, corners| Some((gap(corners), gap(corners))))
                });
                assert_eq!(nearest, triangles.iter().copied().map(gap).reduce(f32::min));
            }
        }
        assert!(spared > 100, "{spared}");
    }
}
