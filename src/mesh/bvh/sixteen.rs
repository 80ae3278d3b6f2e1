//! What a node and a leaf hold: sixteen boxes, or sixteen triangles.

use glam::{Vec3, Vec3A};

use crate::{lanes::*, mesh::Bearings};

/// Up to sixteen boxes, of nodes or of triangles.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Boxes {
    pub(super) min: [[f32; LANES]; 3],
    pub(super) max: [[f32; LANES]; 3],
    /// Of the faces in each.
    pub(super) bearings: [Bearings; LANES],
    /// Those that are in use.
    pub lanes: Lanes,
    /// In a node, the number of what its first box holds. Bundles are numbered before nodes.
    pub(super) first: u32,
}

impl Boxes {
    /// Their lowest and highest corners.
    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S) -> (Vec3x16<S>, Vec3x16<S>) {
        (Vec3x16::load(simd, &self.min), Vec3x16::load(simd, &self.max))
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> (Vec3A, Vec3A) {
        let corner = |[x, y, z]: &[[f32; LANES]; 3]| Vec3A::new(x[lane], y[lane], z[lane]);
        (corner(&self.min), corner(&self.max))
    }

    #[inline(always)]
    pub fn meeting<S: Simd>(&self, simd: S, (min, max): (Vec3A, Vec3A)) -> Lanes {
        let (low, high) = self.bounds(simd);
        let apart = low.offset((-max).into()).greatest().max(-high.offset((-min).into()).least());
        self.lanes & apart.simd_le(0.0).to_bitmask()
    }

    /// Those that are nowhere longer than this.
    #[inline(always)]
    pub fn smaller_than<S: Simd>(&self, simd: S, length: f32) -> Lanes {
        let (low, high) = self.bounds(simd);
        high.minus(low).greatest().simd_le(length).to_bitmask()
    }

    /// Those that hold a face with any of these bearings.
    #[inline(always)]
    pub fn bearing<S: Simd>(&self, simd: S, any: Bearings) -> Lanes {
        any.among(simd, &self.bearings)
    }

    /// Of all faces in some of them.
    #[inline(always)]
    pub fn bearings_of<S: Simd>(&self, simd: S, lanes: Lanes) -> Bearings {
        Bearings::joined(simd, &self.bearings, lanes)
    }
}

/// Up to sixteen triangles that lie close together.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Bundle {
    pub(super) corners: [[[f32; LANES]; 3]; 3],
    pub triangles: [u32; LANES],
    pub(super) bearings: [Bearings; LANES],
    /// Those that are in use.
    pub lanes: Lanes,
    /// A sliver that lies aslant fills next to nothing of its box.
    pub(super) has_slivers: bool,
}

/// Round each of sixteen triangles, all that is within a radius of its longest edge.
pub struct Capsules<S: Simd> {
    pub start: Vec3x16<S>,
    pub along: Vec3x16<S>,
    pub radius: f32x16<S>,
}

impl<S: Simd> Capsules<S> {
    /// From the edges.
    #[inline(always)]
    pub fn distance(&self, points: Vec3x16<S>) -> f32x16<S> {
        let from_start = points.minus(self.start);
        let share = saturate(from_start.dot(self.along) / self.along.dot(self.along).max(f32::MIN_POSITIVE));
        let gap = from_start.minus(self.along.scale(share));
        gap.dot(gap).sqrt()
    }
}

impl Bundle {
    pub fn is_full(&self) -> bool {
        self.lanes == (1 << LANES) - 1
    }

    /// Copies as many of another's lanes as there is room for, and returns the rest.
    #[inline(always)]
    pub fn fill_from(&mut self, other: &Self, mut lanes: Lanes) -> Lanes {
        let (first, count) = (self.lanes.count_ones() as usize, lanes.count_ones() as usize);
        let end = LANES.min(first + count);
        for to in first..end {
            let from = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            for (own, theirs) in self.corners.as_flattened_mut().iter_mut().zip(other.corners.as_flattened())
            {
                own[to] = theirs[from];
            }
            (self.triangles[to], self.bearings[to]) = (other.triangles[from], other.bearings[from]);
        }
        self.lanes = (1 << end) - 1;
        lanes
    }

    /// None unless they would hold much less than the boxes.
    #[inline(always)]
    pub fn capsules<S: Simd>(&self, simd: S) -> Option<Capsules<S>> {
        /// In the cube, far more than single precision loses here.
        const ROUNDING: f32 = 2e-6;
        if !self.has_slivers {
            return None;
        }
        let [a, b, c] = self.corners(simd);
        let (mut start, mut along, mut apex) = (a, b.minus(a), c);
        for (from, to, other) in [(b, c, a), (c, a, b)] {
            let longer = to.minus(from).dot(to.minus(from)).simd_gt(along.dot(along));
            let pick = inlined!(|new: f32x16<S>, old| longer.select(new, old));
            (start, along, apex) =
                (from.zip(start, pick), to.minus(from).zip(along, pick), other.zip(apex, pick));
        }
        let edges = Capsules { start, along, radius: splat(simd, 0.0) };
        Some(Capsules { radius: edges.distance(apex) + ROUNDING, ..edges })
    }

    /// Those whose capsules are clear of the ball round a box.
    #[inline(always)]
    pub fn slivers_missing<S: Simd>(&self, simd: S, (min, max): (Vec3A, Vec3A)) -> Lanes {
        /// A box may be far larger than the cube, and its rounding with it.
        const ROOM: f32 = 1.001;
        let Some(capsules) = self.capsules(simd) else { return 0 };
        let (center, radius) = (Vec3x16::splat(simd, min.midpoint(max).into()), min.distance(max) / 2.0);
        capsules.distance(center).simd_gt(capsules.radius + ROOM * radius).to_bitmask()
    }

    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S) -> [Vec3x16<S>; 3] {
        let [a, b, c] = &self.corners;
        [Vec3x16::load(simd, a), Vec3x16::load(simd, b), Vec3x16::load(simd, c)]
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> [Vec3; 3] {
        let corner = |[x, y, z]: &[[f32; LANES]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        [corner(&self.corners[0]), corner(&self.corners[1]), corner(&self.corners[2])]
    }

    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S) -> Boxes {
        let ([a, b, c], Self { bearings, lanes, .. }) = (self.corners(simd), *self);
        Boxes {
            min: a.min(b).min(c).to_arrays(),
            max: a.max(b).max(c).to_arrays(),
            bearings,
            lanes,
            first: 0,
        }
    }
}
