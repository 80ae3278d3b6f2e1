//! Scan-converting a mesh into one tile of a depth map.
//!
//! Triangles are drawn in homogeneous coordinates (Olano and Greer, 1997), which need no clipping when one passes
//! behind the eye. Sixteen are set up at once, and each is then drawn in blocks of sixteen pixels.

use glam::{DMat4, DVec4, Mat4, Vec3, Vec4};

use crate::{
    lanes::*,
    mesh::{Boxes, Bundle, Bvh, Halfspace, Mesh},
    section::{Clip, Cutaway, PLANES, Treatment},
};

/// In pixels.
pub const TILE: usize = 32;
const BLOCK: usize = 4;
const BLOCKS: usize = TILE / BLOCK;

/// The depth of a pixel with nothing in it.
pub const NOTHING: f32 = 1e12;

/// A triangle's bounds are taken as this many pixels wider, so that they hold all that its edges let in.
const ROUNDING: f32 = 0.01;

/// A triangle that reaches so many pixels from the tile needs double precision, or the depth of a sliver would be off.
const LONG: f32 = 128.0;

/// For each pixel, the depth of the nearest face, negated if that is seen from behind.
#[repr(align(64))]
pub struct Tile([[f32; LANES]; BLOCKS * BLOCKS]);

impl Default for Tile {
    fn default() -> Self {
        Self([[NOTHING; LANES]; _])
    }
}

/// How a model's cube is seen from a tile.
struct Lens {
    /// Its columns give x, y, w and the depth.
    rows: Mat4,
    near: f32,
    /// What lies above it is not drawn.
    gate: Option<Halfspace>,
}

/// A linear function of sixteen points.
#[inline(always)]
fn value<S: Simd>(function: Vec4, points: Vec3x16<S>) -> f32x16<S> {
    points.along(function.truncate()) + function.w
}

impl Lens {
    /// No point in each box is nearer than this, which is [`NOTHING`] for those that lie beside the tile.
    #[inline(always)]
    fn nearest<S: Simd>(&self, simd: S, boxes: &Boxes) -> f32x16<S> {
        let (min, max) = boxes.bounds(simd);
        let (middle, half) = (min.plus(max).times(0.5), max.minus(min).times(0.5));
        let most = inlined!(|function: Vec4| value(function, middle) + half.along(function.truncate().abs()));
        // The walls of the tile's frustum stand half a pixel outside the samples.
        let (x, y, side) = (self.rows.x_axis, self.rows.y_axis, self.rows.z_axis * TILE as f32);
        let shows = most(x).min(most(y)).min(most(side - x)).min(most(side - y)).simd_ge(0.0);
        shows.select(-most(-self.rows.w_axis) - 1.0, splat(simd, NOTHING))
    }
}

impl Tile {
    /// Only the pixels' lowest bits count.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, x: i32x16<S>, y: i32x16<S>) -> f32x16<S> {
        let (within, block) = (BLOCK as i32 - 1, (TILE - BLOCK) as i32);
        let places = (y & block) << TILE.ilog2() | (x & block | y & within) << BLOCK.ilog2() | x & within;
        let mut depths = [0.0; LANES];
        for (depth, place) in depths.iter_mut().zip(places.to_array()) {
            *depth = self.0.as_flattened()[place as usize % (TILE * TILE)];
        }
        f32x16::load_array(simd, depths)
    }

    /// `project` leads from the model's cube to `(x, y, w, depth)`. The gate is in the world.
    #[inline(always)]
    pub fn draw_model<S: Simd>(
        &mut self,
        simd: S,
        project: DMat4,
        (mesh, cutaway, caps): (&Mesh, &Cutaway, Option<&Bvh>),
        (near, gate): (f32, Option<Halfspace>),
    ) {
        let gate = gate.map(|gate| mesh.fit().halfspace_to_cube(gate));
        let lens = Lens { rows: project.transpose().as_mat4(), near, gate };
        let nearest = inlined!(|boxes: &Boxes| lens.nearest(simd, boxes));
        for (bvh, is_skin) in [(Some(mesh.bvh()), true), (caps, false)] {
            let Some(bvh) = bvh else { continue };
            // From front to back, until what is left lies behind every pixel.
            let draw = inlined!(|bundle: &Bundle, farthest: &mut f32| {
                let (mut shown, mut cut) = (bundle.lanes, if is_skin { bundle.lanes } else { 0 });
                for lane in set_bits(if cutaway.treatments.is_some() { cut } else { 0 }) {
                    match cutaway.treatment(mesh, bundle.triangles[lane]) {
                        Treatment::Cut => {}
                        Treatment::Uncut => cut ^= 1 << lane,
                        Treatment::Hidden => shown ^= 1 << lane,
                    }
                }
                self.draw(simd, &lens, (bundle.corners(simd), shown), (&cutaway.clip, cut));
                *farthest = self.farthest(simd);
            });
            bvh.in_order(simd, NOTHING, nearest, draw);
        }
    }

    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S) -> f32 {
        // Several at a time, so that each need not wait for the last.
        let mut most = [splat(simd, 0.0); 4];
        for blocks in self.0.as_chunks::<4>().0 {
            for (most, pixels) in most.iter_mut().zip(blocks) {
                *most = most.max(f32x16::load_array_ref(simd, pixels).abs());
            }
            if most[0][0] == NOTHING {
                return NOTHING;
            }
        }
        most[0].max(most[1]).max(most[2].max(most[3])).reduce_max()
    }

    /// Draws the triangles that are `shown`, of which those that are `cut` are clipped.
    #[inline(always)]
    fn draw<S: Simd>(
        &mut self,
        simd: S,
        lens: &Lens,
        ([p, q, r], shown): ([Vec3x16<S>; 3], Lanes),
        (clip, cut): (&Clip, Lanes),
    ) {
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = lens.rows;
        let project =
            inlined!(|points| Vec3x16([value(x_axis, points), value(y_axis, points), value(z_axis, points)]));
        let [a, b, c] = [project(p), project(q), project(r)];
        let (blocks, has_pixels) = blocks_under(simd, [a, b, c]);
        let mut shown = shown & has_pixels;
        if shown == 0 {
            return;
        }
        // Each edge function is the opposite corner's barycentric weight, up to a common factor. In this form it is
        // exact enough for a speck, and a neighbour gets the same numbers, so there are no cracks.
        let sides = splat(simd, 1.0).copysign(a.dot(b.minus(a).cross(c.minus(a))));
        let edge = inlined!(|from: Vec3x16<S>, to| from.plus(to).cross(to.minus(from)).scale(sides));
        let (edges, mut sides) = ([edge(b, c), edge(c, a), edge(a, b)], sides.to_array());
        let reach = a.abs().max(b.abs()).max(c.abs()).0;
        let long = shown & reach[0].max(reach[1]).simd_gt(a.min(b).min(c).0[2] * LONG).to_bitmask();
        if long != 0 {
            // The tile's corners stand half a pixel outside its samples, which covers rounding.
            let most = inlined!(|Vec3x16([x, y, z]): Vec3x16<S>| (x.max(0.0) + y.max(0.0)) * TILE as f32 + z);
            shown &= most(edges[0]).min(most(edges[1])).min(most(edges[2])).simd_ge(0.0).to_bitmask();
        }
        let mut edges = [edges[0].to_arrays(), edges[1].to_arrays(), edges[2].to_arrays()];
        for lane in set_bits(shown & long) {
            let [a, b, c] = [a.lane(lane).as_dvec3(), b.lane(lane).as_dvec3(), c.lane(lane).as_dvec3()];
            let side = 1f64.copysign(a.dot(b.cross(c)));
            for ([x, y, z], exact) in edges.iter_mut().zip([b.cross(c), c.cross(a), a.cross(b)]) {
                [x[lane], y[lane], z[lane]] = (exact * side).as_vec3().to_array();
            }
            sides[lane] = side as f32;
        }
        let at_corners =
            inlined!(
                |function| Vec3x16([value(function, p), value(function, q), value(function, r)]).to_arrays()
            );
        let heights_over = inlined!(|plane: &Halfspace| {
            at_corners(DVec4::from((plane.normal, plane.height(glam::DVec3::ZERO))).as_vec4())
        });
        let (depths, mut heights) = (at_corners(w_axis), [None; PLANES + 1]);
        for (height, plane) in heights.iter_mut().zip(&clip.planes) {
            *height = Some(heights_over(plane));
        }
        if let Some(gate) = &lens.gate {
            heights[PLANES] = Some(heights_over(gate));
        }

        let columns = f32x16::from_fn(simd, |lane| (lane % BLOCK) as f32 + 0.5);
        let rows = f32x16::from_fn(simd, |lane| (lane / BLOCK) as f32 + 0.5);
        for lane in set_bits(shown).map(|lane| lane % LANES) {
            let own = inlined!(|[x, y, z]: &[[f32; LANES]; 3]| Vec3::new(x[lane], y[lane], z[lane]));
            let (edges, depths) = ([own(&edges[0]), own(&edges[1]), own(&edges[2])], own(&depths));
            for block in set_bits(blocks[lane]).map(|block| block % (BLOCKS * BLOCKS)) {
                let (x, y) =
                    (columns + (block % BLOCKS * BLOCK) as f32, rows + (block / BLOCKS * BLOCK) as f32);
                let at = inlined!(|edge: Vec3| x * edge.x + y * edge.y + edge.z);
                let weights = Vec3x16([at(edges[0]), at(edges[1]), at(edges[2])]);
                let mut inside = weights.least();
                let height = inlined!(|plane: usize| match &heights[plane] {
                    Some(heights) => weights.along(own(heights)),
                    None => splat(simd, 0.0),
                });
                if lens.gate.is_some() {
                    inside = inside.min(-height(PLANES));
                }
                if !clip.planes.is_empty() && cut >> lane & 1 != 0 {
                    inside = inside.min(-clip.depth_in_cut(simd, height));
                }
                let [first, second, third] = weights.0;
                let deeper = second * (depths.y - depths.x) + third * (depths.z - depths.x);
                let depth = deeper / (first + second + third) + depths.x;
                let before = f32x16::load_array_ref(simd, &self.0[block]);
                let nearer = inside.simd_ge(0.0) & depth.simd_gt(lens.near) & depth.simd_lt(before.abs());
                nearer.select(depth * sides[lane], before).store_array(&mut self.0[block]);
            }
        }
    }
}

/// For each triangle a bit for every block that its bounds reach, and the triangles whose bounds hold any pixel.
#[inline(always)]
fn blocks_under<S: Simd>(simd: S, [a, b, c]: [Vec3x16<S>; 3]) -> ([u64; LANES], Lanes) {
    let (ahead, last) = (a.min(b).min(c).0[2].simd_gt(0.0), splat(simd, TILE as f32 - 1.0));
    let [a, b, c] = [a.scale(a.0[2].recip()), b.scale(b.0[2].recip()), c.scale(c.0[2].recip())];
    let (min, max) = (a.min(b).min(c).0, a.max(b).max(c).0);
    let span = inlined!(|axis: usize| {
        let low = ahead.select((min[axis] - (0.5 + ROUNDING)).ceil().max(0.0), splat(simd, 0.0));
        let high = ahead.select((max[axis] - (0.5 - ROUNDING)).floor().min(last), last);
        let block =
            inlined!(|pixel: f32x16<S>| pixel.max(0.0).min(last).to_int::<i32x16<S>>() >> BLOCK.ilog2());
        (block(low).to_array(), block(high).to_array(), low.simd_le(high).to_bitmask())
    });
    let ((left, right, has_columns), (bottom, top, has_rows), mut blocks) = (span(0), span(1), [0; LANES]);
    for (lane, blocks) in blocks.iter_mut().enumerate() {
        *blocks = rectangle([left[lane], bottom[lane]], [right[lane], top[lane]]);
    }
    (blocks, has_columns & has_rows)
}
