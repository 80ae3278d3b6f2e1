//! Triangles as one tile of a depth map sees them, sixteen at a time.
//!
//! They are set up in homogeneous coordinates (Olano and Greer, 1997), which need no clipping when one passes behind the eye.

use glam::{DVec4, Mat4, Vec3, Vec4};

use super::depth_tile::{NOTHING, TILE};
use crate::{
    lanes::*,
    mesh::{Boxes, Halfspace},
    section::{Clip, PLANES},
};

/// A triangle's bounds are taken as this many pixels wider, so that they hold all that its edges let in.
const ROUNDING: f32 = 0.01;

/// A triangle that reaches so many pixels from the tile needs double precision, or the depth of a sliver would be off.
const LONG: f32 = 128.0;

/// How a model's cube is seen from a tile.
pub struct Lens {
    /// Its columns give x, y, w and the depth.
    pub rows: Mat4,
    pub near: f32,
    /// What lies above it is not drawn.
    pub gate: Option<Halfspace>,
}

/// A linear function of sixteen points.
#[inline(always)]
fn value<S: Simd>(function: Vec4, points: Vec3x16<S>) -> f32x16<S> {
    points.along(function.truncate()) + function.w
}

impl Lens {
    /// No point in each box is nearer than this, which is [`NOTHING`] for those that lie beside the tile.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, boxes: &Boxes) -> f32x16<S> {
        let (min, max) = boxes.bounds(simd);
        let (middle, half) = (min.plus(max).times(0.5), max.minus(min).times(0.5));
        let most = inlined!(|function: Vec4| value(function, middle) + half.along(function.truncate().abs()));
        // The walls of the tile's frustum stand half a pixel outside the samples.
        let (x, y, side) = (self.rows.x_axis, self.rows.y_axis, self.rows.z_axis * TILE as f32);
        let shows = most(x).min(most(y)).min(most(side - x)).min(most(side - y)).simd_ge(0.0);
        shows.select(-most(-self.rows.w_axis) - 1.0, splat(simd, NOTHING))
    }
}

/// Three numbers for each of sixteen triangles.
type Triple = [[f32; LANES]; 3];

/// Sixteen triangles, set up for drawing.
pub struct Triangles<'a, S: Simd> {
    /// Those that may have pixels.
    pub shown: Lanes,
    pub bounds: PixelBounds<S>,
    /// 1 for those that are seen from the front, and -1 from behind.
    pub sides: [f32; LANES],
    edges: [Triple; 3],
    /// Of their corners, as are the heights over each plane and then the gate.
    depths: Triple,
    heights: [Option<Triple>; PLANES + 1],
    near: f32,
    clip: &'a Clip,
    /// Those that it applies to.
    cut: Lanes,
}

impl<'a, S: Simd> Triangles<'a, S> {
    /// Those that are `shown`, unless none has any pixels. They are lent, because returning them would copy a kilobyte or two.
    #[inline(always)]
    pub fn set_up(
        simd: S,
        lens: &Lens,
        ([p, q, r], shown): ([Vec3x16<S>; 3], Lanes),
        (clip, cut): (&'a Clip, Lanes),
        mut visit: impl FnMut(&Self),
    ) {
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = lens.rows;
        let project =
            inlined!(|points| Vec3x16([value(x_axis, points), value(y_axis, points), value(z_axis, points)]));
        let [a, b, c] = [project(p), project(q), project(r)];
        let bounds = PixelBounds::new(simd, [a, b, c]);
        let mut shown = shown & bounds.holding_any();
        if shown == 0 {
            return;
        }
        // Each edge function is the opposite corner's barycentric weight, up to a common factor. In this form it is
        // exact enough for a speck, and a neighbour gets the same numbers, so there are no cracks.
        let sides = splat(simd, 1.0).copysign(a.dot(b.minus(a).cross(c.minus(a))));
        let edge = inlined!(|from: Vec3x16<S>, to| from.plus(to).cross(to.minus(from)).scale(sides));
        let edges = [edge(b, c), edge(c, a), edge(a, b)];
        let reach = a.abs().max(b.abs()).max(c.abs()).0;
        let long = shown & reach[0].max(reach[1]).simd_gt(a.min(b).min(c).0[2] * LONG).to_bitmask();
        if long != 0 {
            // The tile's corners stand half a pixel outside its samples, which covers rounding.
            let most = inlined!(|Vec3x16([x, y, z]): Vec3x16<S>| (x.max(0.0) + y.max(0.0)) * TILE as f32 + z);
            shown &= most(edges[0]).min(most(edges[1])).min(most(edges[2])).simd_ge(0.0).to_bitmask();
        }
        let at_corners = inlined!(|function| {
            Vec3x16([value(function, p), value(function, q), value(function, r)]).to_arrays()
        });
        let mut own = Self {
            shown,
            bounds,
            sides: sides.to_array(),
            edges: [edges[0].to_arrays(), edges[1].to_arrays(), edges[2].to_arrays()],
            depths: at_corners(w_axis),
            heights: [const { None }; _],
            near: lens.near,
            clip,
            cut,
        };
        for lane in set_bits(shown & long) {
            own.set_up_exactly(lane, [a.lane(lane), b.lane(lane), c.lane(lane)]);
        }
        let heights_over = inlined!(|plane: &Halfspace| {
            Some(at_corners(DVec4::from((plane.normal, plane.height(glam::DVec3::ZERO))).as_vec4()))
        });
        for (heights, plane) in own.heights.iter_mut().zip(&clip.planes) {
            *heights = heights_over(plane);
        }
        if let Some(gate) = &lens.gate {
            own.heights[PLANES] = heights_over(gate);
        }
        visit(&own);
    }

    #[inline(always)]
    fn set_up_exactly(&mut self, lane: usize, corners: [Vec3; 3]) {
        let [a, b, c] = corners.map(Vec3::as_dvec3);
        let side = 1f64.copysign(a.dot(b.cross(c)));
        for ([x, y, z], exact) in self.edges.iter_mut().zip([b.cross(c), c.cross(a), a.cross(b)]) {
            [x[lane], y[lane], z[lane]] = (exact * side).as_vec3().to_array();
        }
        self.sides[lane] = side as f32;
    }

    /// Each triangle at a pixel of its own.
    #[inline(always)]
    pub fn sample_each(&self, simd: S, pixels: [f32x16<S>; 2]) -> (f32x16<S>, mask32x16<S>) {
        self.sample(simd, pixels, self.cut, inlined!(|all: &Triple| Vec3x16::load(simd, all)))
    }

    /// One triangle at all of them.
    #[inline(always)]
    pub fn sample_one(&self, simd: S, pixels: [f32x16<S>; 2], lane: usize) -> (f32x16<S>, mask32x16<S>) {
        let own = inlined!(|[x, y, z]: &Triple| Vec3x16::splat(simd, Vec3::new(x[lane], y[lane], z[lane])));
        self.sample(simd, pixels, if self.cut >> lane & 1 != 0 { Lanes::MAX } else { 0 }, own)
    }

    /// The depths at sixteen pixels, and where a triangle shows. `pick` gives each lane its triangle's numbers.
    #[inline(always)]
    fn sample(
        &self,
        simd: S,
        [x, y]: [f32x16<S>; 2],
        cut: Lanes,
        pick: impl Fn(&Triple) -> Vec3x16<S>,
    ) -> (f32x16<S>, mask32x16<S>) {
        let (x, y) = (x + 0.5, y + 0.5);
        let at = inlined!(|Vec3x16([across, down, first]): Vec3x16<S>| x * across + y * down + first);
        let weights = Vec3x16([at(pick(&self.edges[0])), at(pick(&self.edges[1])), at(pick(&self.edges[2]))]);
        let mut inside = weights.least();
        let height = inlined!(|plane: usize| match &self.heights[plane] {
            Some(heights) => weights.dot(pick(heights)),
            None => splat(simd, 0.0),
        });
        if self.heights[PLANES].is_some() {
            inside = inside.min(-height(PLANES));
        }
        if !self.clip.planes.is_empty() && cut != 0 {
            let clipped = inside.min(-self.clip.depth_in_cut(simd, height));
            inside = mask32x16::from_bitmask(simd, cut).select(clipped, inside);
        }
        let ([first, second, third], [a, b, c]) = (weights.0, pick(&self.depths).0);
        let depths = (second * (b - a) + third * (c - a)) / (first + second + third) + a;
        (depths, inside.simd_ge(0.0) & depths.simd_gt(self.near))
    }
}

/// The first and the last column and row of a tile whose samples lie within each triangle's bounds.
pub struct PixelBounds<S: Simd> {
    pub low: [f32x16<S>; 2],
    pub high: [f32x16<S>; 2],
}

impl<S: Simd> PixelBounds<S> {
    #[inline(always)]
    fn new(simd: S, [a, b, c]: [Vec3x16<S>; 3]) -> Self {
        let (ahead, last) = (a.min(b).min(c).0[2].simd_gt(0.0), splat(simd, TILE as f32 - 1.0));
        let [a, b, c] = [a.scale(a.0[2].recip()), b.scale(b.0[2].recip()), c.scale(c.0[2].recip())];
        let (min, max) = (a.min(b).min(c).0, a.max(b).max(c).0);
        let low = inlined!(
            |min: f32x16<S>| ahead.select((min - (0.5 + ROUNDING)).ceil().max(0.0), splat(simd, 0.0))
        );
        let high = inlined!(|max: f32x16<S>| ahead.select((max - (0.5 - ROUNDING)).floor().min(last), last));
        Self { low: [low(min[0]), low(min[1])], high: [high(max[0]), high(max[1])] }
    }

    #[inline(always)]
    fn holding_any(&self) -> Lanes {
        (self.low[0].simd_le(self.high[0]) & self.low[1].simd_le(self.high[1])).to_bitmask()
    }

    /// Those that hold no more than so many columns and rows.
    #[inline(always)]
    pub fn at_most(&self, pixels: usize) -> Lanes {
        (self.high[0] - self.low[0]).max(self.high[1] - self.low[1]).simd_lt(pixels as f32).to_bitmask()
    }
}
