//! Which of a brick's texels triangles touch.
//!
//! A triangle meets a texel's box when its plane does, and when their shadows overlap along each
//! of the three axes (Schwarz and Seidel, 2010). Each shadow is tested once, into one word, and the
//! rest is bit arithmetic. The lanes of a vector are texels for a large triangle, and triangles for small ones.

use glam::{DVec2, DVec3, IVec3, Vec3, Vec3A, Vec3Swizzles};

use super::{BrickKey, Mask, Wall};
use crate::{
    lanes::*,
    mesh::{Bearings, Boxes, Bundle, Mesh, area_normal},
};

/// A texel's box is enlarged by this, in the unit cube: enough to cover rounding, so that a
/// surface point's own texel is always set. It is the same on every level, so that a texel is set
/// where one of its children is.
const MARGIN: f32 = 1e-6;

/// A small triangle's part in a brick lies within a block of so many texels each way.
const BLOCK: usize = 3;
/// And the whole of it is no longer than this, in texels, so that single precision will do.
const LONGEST_SMALL: f32 = 8.0;
/// What rounding may do to the height of a texel over a triangle, as a share of the height's terms.
const ROUNDING: f32 = 1e-6;

/// One word for each z, with bit `8y + x` for a texel.
type Slabs = [u64; 8];

/// The texels that one triangle touches.
#[derive(Clone, Copy)]
pub enum Footprint {
    Large([u64; 8]),
    /// The place `64z + 8y + x` of a block's first texel, and bit `9z + 3y + x` for each in the block.
    Small(usize, u32),
}

impl Footprint {
    /// Calls `visit` with each texel's place, `64z + 8y + x`.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        const STEPS: [u8; 32] = {
            let (mut steps, mut bit) = ([0; 32], 0);
            while bit < 27 {
                steps[bit as usize] = bit / 9 * 64 + bit / 3 % 3 * 8 + bit % 3;
                bit += 1;
            }
            steps
        };
        match self {
            Self::Large(slabs) => {
                let occupied = (0..8).fold(0, |all, z| all | u64::from(slabs[z] != 0) << z);
                for z in set_bits(occupied) {
                    for bit in set_bits(slabs[z % 8]) {
                        visit(64 * z + bit);
                    }
                }
            }
            Self::Small(first, bits) => {
                for bit in set_bits(bits.into()) {
                    visit(first + usize::from(STEPS[bit % 32]));
                }
            }
        }
    }
}

/// One brick's texels, as seen from the unit cube.
#[derive(Clone, Copy)]
pub struct Grid {
    /// Texels to the cube's side.
    scale: f32,
    /// The brick's lowest corner, in texels.
    corner: Vec3,
    /// Its enlarged box, in the cube.
    bounds: (Vec3A, Vec3A),
    /// Of the faces that count: all, unless it is one of two sheets.
    bearings: Bearings,
    /// Of those in the other sheet.
    others: Bearings,
    /// Texels that count as set, because they are not asked for.
    unheeded: Slabs,
}

/// A box of texels: those in one slab, and its slabs.
type Span = (u64, std::ops::Range<usize>);

/// The texels of a brick that sixteen boxes meet, from `low` to `high` inclusive.
struct Spans<S: Simd> {
    low: Vec3x16<S>,
    high: Vec3x16<S>,
    /// Those that must be touched throughout, because a box has geometry on each of its sides: one texel, or two
    /// in a row.
    single: Lanes,
    paired: Lanes,
}

impl<S: Simd> Spans<S> {
    /// Those that some of them lie in.
    #[inline(always)]
    fn slabs(&self, simd: S, lanes: Lanes) -> std::ops::Range<usize> {
        let (chosen, last) = (mask32x16::from_bitmask(simd, lanes), splat(simd, 7.0));
        let first = chosen.select(self.low.0[2], last).reduce_min() as i32 & 7;
        first as usize..(chosen.select(self.high.0[2], splat(simd, 0.0)).reduce_max() as i32 & 7) as usize + 1
    }

    /// Each one's texels in a slab: the two halves of its word.
    #[inline(always)]
    fn rows(&self, simd: S) -> [i32x16<S>; 2] {
        let between = inlined!(|axis: usize| {
            let one = i32x16::splat(simd, 1);
            (one << ((self.high.0[axis].to_int::<i32x16<S>>() + 1) & 15))
                - (one << (self.low.0[axis].to_int::<i32x16<S>>() & 7))
        });
        // The first product moves four bits into a byte each.
        let (row, rows) = (between(0), between(1));
        let half = inlined!(|rows: i32x16<S>| (((rows & 15) * 0x0020_4081) & 0x0101_0101) * row);
        [half(rows), half(rows >> 4)]
    }

    #[inline(always)]
    fn each(&self) -> impl Fn(usize) -> Span + use<S> {
        let pack = |[x, y, z]: [f32x16<S>; 3]| (x + y * 256.0 + z * 65536.0).to_int::<i32x16<S>>().to_array();
        let (low, high) = (pack(self.low.0), pack(self.high.0));
        move |lane| {
            let unpack = |word: i32| IVec3::new(word, word >> 8, word >> 16) & 7;
            let (low, high) = (unpack(low[lane]), unpack(high[lane]));
            (rectangle([low.x, low.y], [high.x, high.y]), low.z as usize..high.z as usize + 1)
        }
    }
}

impl Grid {
    pub fn new(key: BrickKey, wall: Option<Wall>) -> Self {
        let (min, max) = key.bounds();
        Self {
            scale: key.level().resolution() as f32,
            corner: key.corner().into(),
            bounds: (min - MARGIN, max + MARGIN),
            bearings: wall.map_or(Bearings::ANY, |wall| Bearings::on(wall.axis(), key.sheet())),
            others: wall.map_or(Bearings::default(), |wall| Bearings::on(wall.axis(), key.sheet() ^ 1)),
            unheeded: Slabs::default(),
        }
    }

    /// One whose mask is right only in that eighth.
    pub fn octant(self, octant: usize) -> Self {
        let (min, max) = self.bounds;
        let upper = glam::BVec3A::new(octant & 1 != 0, octant & 2 != 0, octant & 4 != 0);
        let (low, high) = (min.midpoint(max) - MARGIN, min.midpoint(max) + MARGIN);
        let [x, y, z] = [0, 1, 2].map(|axis| 4 * (octant as i32 >> axis & 1));
        let mut unheeded = [u64::MAX; 8];
        unheeded[z as usize..][..4].fill(!rectangle([x, y], [x + 3, y + 3]));
        Self { bounds: (Vec3A::select(upper, low, min), Vec3A::select(upper, max, high)), unheeded, ..self }
    }

    #[inline(always)]
    pub fn mask<S: Simd>(&self, simd: S, mesh: &Mesh) -> Mask {
        let (mut slabs, mut walk) = (self.unheeded, mesh.bvh().walk());
        while let Some(bundle) = walk.next(inlined!(|boxes: &Boxes| self.may_add(simd, boxes, &mut slabs))) {
            self.add_bundle(simd, bundle, &mut slabs, &mut inlined!(|_, _, _| ()));
        }
        Mask::from_slabs(&slabs)
    }

    /// The same, and calls `visit` for each triangle that touches it, with its normal.
    #[inline(always)]
    pub fn for_each_face<S: Simd>(
        &self,
        simd: S,
        mesh: &Mesh,
        mut visit: impl FnMut(u32, Vec3A, Footprint),
    ) -> Mask {
        let (mut slabs, mut walk) = (Slabs::default(), mesh.bvh().walk());
        while let Some(bundle) = walk.next(inlined!(|boxes: &Boxes| self.meets(simd, boxes))) {
            self.add_bundle(simd, bundle, &mut slabs, &mut visit);
        }
        Mask::from_slabs(&slabs)
    }

    /// The boxes that may have faces in it.
    #[inline(always)]
    fn meets<S: Simd>(&self, simd: S, boxes: &Boxes) -> Lanes {
        boxes.meeting(simd, self.bounds) & boxes.bearing(simd, self.bearings)
    }

    /// Those of them that may touch a texel which is not set yet. It sets what their bounds alone tell. On a coarse
    /// level a brick holds much of the mesh, and so its cost follows its texels and not its triangles.
    #[inline(always)]
    fn may_add<S: Simd>(&self, simd: S, boxes: &Boxes, slabs: &mut Slabs) -> Lanes {
        let meets = self.meets(simd, boxes);
        let small = meets & boxes.smaller_than(simd, BLOCK as f32 / self.scale);
        if small == 0 {
            return meets;
        }
        let spans = self.spans(simd, boxes);
        // On a wall, one end of a box may hold only the other side's faces.
        let settled = small & (spans.single | spans.paired & !boxes.bearing(simd, self.others));
        let (settled, mut open) = (mask32x16::from_bitmask(simd, settled), meets & !small);
        let ([low, high], none) = (spans.rows(simd), i32x16::splat(simd, 0));
        for z in spans.slabs(simd, small) {
            let within = spans.low.0[2].simd_le(z as f32) & spans.high.0[2].simd_ge(z as f32);
            slabs[z] |= joined([(settled & within).select(low, none), (settled & within).select(high, none)]);
            let unset = low & !slabs[z] as i32 | high & (!slabs[z] >> 32) as i32;
            open |= small & (within & !unset.simd_eq(0)).to_bitmask();
        }
        open
    }

    #[inline(always)]
    fn local<S: Simd>(&self, points: Vec3x16<S>) -> Vec3x16<S> {
        points.times(self.scale).offset(-self.corner)
    }

    #[inline(always)]
    fn spans<S: Simd>(&self, simd: S, boxes: &Boxes) -> Spans<S> {
        let ((min, max), margin) = (boxes.bounds(simd), Vec3::splat(MARGIN * self.scale));
        let (low, high) = (self.local(min).offset(-margin).floor(), self.local(max).offset(margin).floor());
        let steps = high.minus(low).along(Vec3::ONE);
        // A box that only just meets the brick may round to the texel beyond it.
        let (first, last) = (Vec3x16::splat(simd, Vec3::ZERO), Vec3x16::splat(simd, Vec3::splat(7.0)));
        Spans {
            low: low.max(first).min(last),
            high: high.max(first).min(last),
            single: steps.simd_eq(0.0).to_bitmask(),
            paired: steps.simd_le(1.0).to_bitmask(),
        }
    }

    #[inline(always)]
    fn add_bundle<S: Simd>(
        &self,
        simd: S,
        bundle: &Bundle,
        slabs: &mut Slabs,
        visit: &mut impl FnMut(u32, Vec3A, Footprint),
    ) {
        let boxes = bundle.boxes(simd);
        let (meets, spans) = (self.meets(simd, &boxes), self.spans(simd, &boxes));
        let steps = spans.high.minus(spans.low);
        let within = |texels: usize| steps.greatest().simd_lt(texels as f32).to_bitmask();
        let small = meets & within(BLOCK) & boxes.smaller_than(simd, LONGEST_SMALL / self.scale);
        if small != 0 {
            let ([a, b, c], middle) = (bundle.corners(simd), spans.low.offset(Vec3::splat(0.5)));
            let corners =
                [self.local(a).minus(middle), self.local(b).minus(middle), self.local(c).minus(middle)];
            let (normal, half) =
                (b.minus(a).times(self.scale).cross(c.minus(a).times(self.scale)), self.half());
            let bits = match small & !within(2) {
                0 => touched_in_blocks::<S, 2>(simd, corners, normal, steps, half),
                _ => touched_in_blocks::<S, BLOCK>(simd, corners, normal, steps, half),
            };
            let firsts = spans.low.along(Vec3::new(1.0, 8.0, 64.0)).to_int::<i32x16<S>>().to_array();
            let [x, y, z] =
                normal.scale(normal.dot(normal).max(f32::MIN_POSITIVE).sqrt().recip()).to_arrays();
            add_blocks(simd, slabs, &spans, small, bits);
            let (touching, bits) = (small & bits.simd_gt(0).to_bitmask(), bits.to_array());
            for lane in set_bits(touching).map(|lane| lane % LANES) {
                let footprint = Footprint::Small(firsts[lane] as usize, bits[lane] as u32);
                visit(bundle.triangles[lane], Vec3A::new(x[lane], y[lane], z[lane]), footprint);
            }
        }
        if meets != small {
            let span = spans.each();
            for lane in
                set_bits(may_touch(simd, bundle, meets & !small, self.bounds)).map(|lane| lane % LANES)
            {
                let corners = bundle.lane(lane);
                let own = self.touched(simd, corners, span(lane));
                if own != Slabs::default() {
                    *slabs = std::array::from_fn(|z| slabs[z] | own[z]);
                    visit(
                        bundle.triangles[lane],
                        area_normal(corners).normalize_or_zero().as_vec3a(),
                        Footprint::Large(own),
                    );
                }
            }
        }
    }

    /// Of a texel's enlarged box.
    #[inline(always)]
    fn half(&self) -> f32 {
        0.5 + MARGIN * self.scale
    }

    /// Those texels of its span that a large triangle touches.
    #[inline(always)]
    fn touched<S: Simd>(&self, simd: S, [a, b, c]: [Vec3; 3], (rows, range): Span) -> Slabs {
        // Texel centres lie at whole numbers from here on.
        let (origin, mut slabs) = ((self.corner + 0.5).as_dvec3(), Slabs::default());
        let local = |p: Vec3| p.as_dvec3() * f64::from(self.scale) - origin;
        let [a, b, c] = [local(a), local(b), local(c)];
        let (normal, half) = ((b - a).cross(c - a), f64::from(self.half()));
        let from_z = rows & shadow(simd, [a.xy(), b.xy(), c.xy()], normal.z, half);
        if from_z == 0 {
            return slabs;
        }
        let from_y = shadow(simd, [a.xz(), b.xz(), c.xz()], -normal.y, half).to_le_bytes();
        let from_x = shadow(simd, [a.yz(), b.yz(), c.yz()], normal.x, half).to_le_bytes();
        let thickness = (half * normal.abs().element_sum()) as f32;
        let heights = over_grid(simd, normal.with_z(-normal.dot(a)));
        for z in range {
            let rise = (normal.z * z as f64) as f32;
            let mut in_plane = 0;
            for (quarter, &heights) in heights.iter().enumerate() {
                in_plane |= (heights + rise).abs().simd_le(thickness).to_bitmask() << (LANES * quarter);
            }
            slabs[z] = from_z & in_plane & (u64::from(from_y[z]) * EVERY_ROW) & whole_rows(from_x[z]);
        }
        slabs
    }
}

/// Those of a bundle's triangles that may touch a cube. It errs towards yes.
#[inline(always)]
pub fn may_touch<S: Simd>(simd: S, bundle: &Bundle, lanes: Lanes, (min, max): (Vec3A, Vec3A)) -> Lanes {
    /// So few are quicker to test one by one.
    const FEW: u32 = 1;
    if lanes.count_ones() <= FEW {
        return lanes;
    }
    let ([a, b, c], middle, side) =
        (bundle.corners(simd), Vec3::from(min.midpoint(max)), (max - min).max_element());
    let corners = [a.offset(-middle), b.offset(-middle), c.offset(-middle)];
    let (normal, steps) = (b.minus(a).cross(c.minus(a)), Vec3x16::splat(simd, Vec3::ZERO));
    lanes
        & touched_in_blocks::<S, 1>(simd, corners, normal, steps, side / 2.0 + 2.0 * MARGIN)
            .simd_gt(0)
            .to_bitmask()
}

/// The bits of [`Footprint::Small`] for sixteen triangles, whose corners are measured from the centre of their
/// block's first texel. Their spans go `steps` further, which is under `SIDE`.
#[inline(always)]
fn touched_in_blocks<S: Simd, const SIDE: usize>(
    simd: S,
    corners @ [a, b, c]: [Vec3x16<S>; 3],
    normal: Vec3x16<S>,
    steps: Vec3x16<S>,
    half: f32,
) -> i32x16<S> {
    /// The bits of the texels that are first along each axis, and how far a step moves them.
    const FIRST: [(i32, usize); 3] = [(0o111_111_111, 1), (0o007_007_007, 3), (0o777, 9)];
    let plane = |axis: usize, step: usize| FIRST[axis].0 << (step * FIRST[axis].1);

    // The error of a sliver's normal follows its edges, and not its area.
    let sizes = b.minus(a).abs().along(Vec3::ONE) * c.minus(a).abs().along(Vec3::ONE);
    let thickness = normal.abs().along(Vec3::splat(half))
        + sizes * (a.abs().along(Vec3::ONE) + (SIDE as f32 * 6.0 * half)) * ROUNDING;
    let (mut bits, first) = (i32x16::splat(simd, 0), -normal.dot(a));
    for z in 0..SIDE {
        for y in 0..SIDE {
            let row = first + normal.0[2] * z as f32 + normal.0[1] * y as f32;
            for x in 0..SIDE {
                let in_plane = (row + normal.0[0] * x as f32).abs().simd_le(thickness);
                bits = in_plane.select(bits | 1 << (9 * z + 3 * y + x), bits);
            }
        }
    }
    let mut cast_along = inlined!(|axis: usize| {
        let (u, v, turn) = ((axis + 1) % 3, (axis + 2) % 3, splat(simd, 1.0).copysign(normal.0[axis]));
        let mut edges = [[turn; 3]; 3];
        for (index, edge) in edges.iter_mut().enumerate() {
            let (from, to) = (corners[index].0, corners[(index + 1) % 3].0);
            let (x, y) = ((from[v] - to[v]) * turn, (to[u] - from[u]) * turn);
            *edge = [x, y, (x.abs() + y.abs()) * half - (x * from[u] + y * from[v])];
        }
        for j in 0..SIDE {
            for i in 0..SIDE {
                let mut least = splat(simd, f32::MAX);
                for [x, y, first] in edges {
                    least = least.min(first + y * j as f32 + x * i as f32);
                }
                bits = least.simd_lt(0.0).select(bits & !(plane(u, i) & plane(v, j)), bits);
            }
            bits = steps.0[axis].simd_lt(j as f32).select(bits & !plane(axis, j), bits);
        }
    });
    // A loop would not be unrolled.
    cast_along(0);
    cast_along(1);
    cast_along(2);
    bits
}

/// All bits of sixteen words, given as halves.
#[inline(always)]
fn joined<S: Simd>([low, high]: [i32x16<S>; 2]) -> u64 {
    let (first, second) = low.interleave(high);
    let halves: [[u32; 2]; 8] = bytemuck::cast((first | second).to_array());
    halves.into_iter().fold(0, |all, [low, high]| all | u64::from(low) | u64::from(high) << 32)
}

/// Sets the texels of those blocks that are `chosen`.
#[inline(always)]
fn add_blocks<S: Simd>(simd: S, slabs: &mut Slabs, spans: &Spans<S>, chosen: Lanes, bits: i32x16<S>) {
    let (none, [x, y, z]) = (i32x16::splat(simd, 0), spans.low.0);
    let (firsts, bits) = (
        (x + y * 8.0).to_int::<i32x16<S>>().to_array(),
        mask32x16::from_bitmask(simd, chosen).select(bits, none),
    );
    for slab in spans.slabs(simd, chosen) {
        let mut own = none;
        for step in 0..BLOCK {
            own = z.simd_eq(slab as f32 - step as f32).select(bits >> (9 * step as u32), own);
        }
        let rows = (own & 0o7 | (own & 0o70) << 5 | (own & 0o700) << 10).to_array();
        slabs[slab % 8] |=
            (0..LANES).fold(0, |all, lane| all | u64::from(rows[lane] as u32) << (firsts[lane] & 63));
    }
}

/// Fills row `y` for each bit `y`.
#[inline(always)]
fn whole_rows(bits: u8) -> u64 {
    let diagonal = (u64::from(bits) * EVERY_ROW) & 0x8040_2010_0804_0201;
    ((diagonal + 0x7f * EVERY_ROW) >> 7 & EVERY_ROW) * 0xff
}

/// The squares of an 8×8 grid, `half` wide each way, that lie inside all edges of a flat triangle.
#[inline(always)]
fn shadow<S: Simd>(simd: S, [a, b, c]: [DVec2; 3], winding: f64, half: f64) -> u64 {
    let edge = |from: DVec2, to: DVec2| {
        let inward = (to - from).perp() * 1f64.copysign(winding);
        inward.extend(half * inward.abs().element_sum() - inward.dot(from))
    };
    let [ab, bc, ca] =
        [over_grid(simd, edge(a, b)), over_grid(simd, edge(b, c)), over_grid(simd, edge(c, a))];
    let mut inside = 0;
    for quarter in 0..4 {
        inside |=
            ab[quarter].min(bc[quarter]).min(ca[quarter]).simd_ge(0.0).to_bitmask() << (LANES * quarter);
    }
    inside
}

/// The function `f.x * u + f.y * v + f.z` over an 8×8 grid, two rows to a vector.
#[inline(always)]
fn over_grid<S: Simd>(simd: S, f: DVec3) -> [f32x16<S>; 4] {
    let f = f.as_vec3();
    let (u, v) = (f32x16::from_fn(simd, |i| (i % 8) as f32), f32x16::from_fn(simd, |i| (i / 8) as f32));
    let first = u * f.x + v * f.y + f.z;
    [first, first + 2.0 * f.y, first + 4.0 * f.y, first + 6.0 * f.y]
}
