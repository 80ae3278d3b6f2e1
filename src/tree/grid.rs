//! Finding the triangles that touch a brick, and the texels that they do.

use fearless_simd::u8x64;
use glam::{IVec3, Vec3, Vec3A};

use super::{
    BrickKey, Mask, Wall,
    overlap::{BLOCK, Footprint, MARGIN, Slabs, Span, may_touch, touched_in_blocks, touched_in_brick},
};
use crate::{
    lanes::*,
    mesh::{Bearings, Boxes, Bundle, Mesh, area_normal},
};

/// A small triangle is no longer than this, in texels, so that single precision will do.
const LONGEST_SMALL: f32 = 8.0;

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
}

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

    #[inline(always)]
    fn each(&self) -> impl Fn(usize) -> Span + use<S> {
        let pack = inlined!(|[x, y, z]: [f32x16<S>; 3]| (x + y * 256.0 + z * 65536.0)
            .to_int::<i32x16<S>>()
            .to_array());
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
        }
    }

    #[inline(always)]
    pub fn mask<S: Simd>(&self, simd: S, mesh: &Mesh) -> Mask {
        self.scan(
            simd,
            mesh,
            inlined!(|boxes: &Boxes, slabs: &mut Slabs| self.may_add(simd, boxes, slabs)),
            inlined!(|_, _, _| ()),
        )
    }

    /// The same, and calls `visit` for each triangle that touches it, with its normal.
    #[inline(always)]
    pub fn for_each_face<S: Simd>(
        &self,
        simd: S,
        mesh: &Mesh,
        visit: impl FnMut(u32, Vec3A, Footprint),
    ) -> Mask {
        self.scan(simd, mesh, inlined!(|boxes: &Boxes, _: &mut Slabs| self.meets(simd, boxes)), visit)
    }

    /// Tests the triangles that are reached through the boxes that `enter` gives. Those are half of a bundle or fewer, so
    /// they are gathered into full ones first.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        mesh: &Mesh,
        enter: impl Fn(&Boxes, &mut Slabs) -> Lanes,
        mut visit: impl FnMut(u32, Vec3A, Footprint),
    ) -> Mask {
        let (mut slabs, mut walk, mut gathered) = (Slabs::default(), mesh.bvh().walk(), Bundle::default());
        let mut waiting = None;
        loop {
            while !gathered.is_full() {
                let (bundle, lanes) = match waiting.take() {
                    Some(waiting) => waiting,
                    None => {
                        let Some(bundle) = walk.next(inlined!(|boxes: &Boxes| enter(boxes, &mut slabs)))
                        else {
                            break;
                        };
                        (bundle, enter(&bundle.boxes(simd), &mut slabs))
                    }
                };
                let rest = gathered.fill_from(bundle, lanes);
                waiting = (rest != 0).then_some((bundle, rest));
            }
            if gathered.lanes != 0 {
                self.add_bundle(simd, &gathered, &mut slabs, &mut visit);
            }
            if !gathered.is_full() {
                return Mask::from_slabs(&slabs);
            }
            gathered.lanes = 0;
        }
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
        let (meets, spans) = (self.meets(simd, boxes), self.spans(simd, boxes));
        let steps = spans.high.minus(spans.low);
        let small = meets & steps.greatest().simd_le(1.0).to_bitmask();
        if small == 0 {
            return meets;
        }
        // A byte for each of the four rows that a span may have: the row's number, and the span's texels in it.
        let ([x, y, z], [dx, dy, dz]) = (spans.low.0, steps.0);
        let int = inlined!(|values: f32x16<S>| values.to_int::<i32x16<S>>());
        let rows = (int(y + z * 8.0) * 0x0101_0101 + (-int(dy) & 0x0100_0100) + (-int(dz) & 0x0808_0000))
            & 0x3f3f_3f3f;
        let texels = (int(dx * 2.0 + 1.0) * 0x0101_0101) << int(x);
        let adding = inlined!(|slabs: &Slabs| {
            let set: i32x16<S> = u8x64::load_array(simd, bytemuck::cast(*slabs))
                .swizzle_dyn(rows.bitcast::<u8x64<S>>())
                .bitcast();
            small & !(texels & !set).simd_eq(0).to_bitmask()
        });
        let mut open = adding(slabs);
        // On a wall, one end of a box may hold only the other side's faces.
        let settled = open & (spans.single | spans.paired & !boxes.bearing(simd, self.others));
        if settled != 0 {
            let (rows, texels, all) =
                (rows.to_array(), texels.to_array(), bytemuck::cast_mut::<_, [u8; 64]>(slabs));
            for lane in set_bits(settled).map(|lane| lane % LANES) {
                let [first, .., last] = rows[lane].to_le_bytes();
                all[usize::from(first) % 64] |= texels[lane] as u8;
                all[usize::from(last) % 64] |= texels[lane] as u8;
            }
            open = adding(slabs);
        }
        meets & !small | open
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
        let (meets, spans) = (bundle.lanes, self.spans(simd, &boxes));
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
            let (span, origin) = (spans.each(), (self.corner + 0.5).as_dvec3());
            let local = |corner: Vec3| corner.as_dvec3() * f64::from(self.scale) - origin;
            for lane in
                set_bits(may_touch(simd, bundle, meets & !small, self.bounds)).map(|lane| lane % LANES)
            {
                let corners = bundle.lane(lane);
                let own = touched_in_brick(
                    simd,
                    [local(corners[0]), local(corners[1]), local(corners[2])],
                    span(lane),
                    self.half().into(),
                );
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
