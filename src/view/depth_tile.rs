//! Scan-converting a mesh into one tile of a depth map.
//!
//! A triangle is drawn in blocks of sixteen pixels. A scan's specks would fill one or two of those, so they are drawn together.

use std::hint::select_unpredictable;

use glam::DMat4;

use super::depth_triangles::{Lens, PixelBounds, Triangles};
use crate::{
    lanes::*,
    mesh::{Boxes, Bundle, Bvh, Halfspace, Mesh},
    section::{Cutaway, Treatment},
};

/// In pixels.
pub const TILE: usize = 32;
const BLOCK: usize = 4;
const BLOCKS: usize = TILE / BLOCK;

/// A speck has no more pixels each way.
const SPECK: usize = 2;

/// The depth of a pixel with nothing in it.
pub const NOTHING: f32 = 1e12;

/// For each pixel, the depth of the nearest face, negated if that is seen from behind.
#[repr(align(64))]
pub struct Tile([[f32; LANES]; BLOCKS * BLOCKS]);

impl Default for Tile {
    fn default() -> Self {
        Self([[NOTHING; LANES]; _])
    }
}

impl Tile {
    /// Only the pixels' lowest bits count.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, x: i32x16<S>, y: i32x16<S>) -> f32x16<S> {
        let mut depths = [0.0; LANES];
        for (depth, place) in depths.iter_mut().zip(places(x, y).to_array()) {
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
                let draw = inlined!(|triangles: &Triangles<S>| {
                    self.draw(simd, triangles);
                    *farthest = self.farthest(simd);
                });
                Triangles::set_up(simd, &lens, (bundle.corners(simd), shown), (&cutaway.clip, cut), draw);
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

    #[inline(always)]
    fn draw<S: Simd>(&mut self, simd: S, triangles: &Triangles<S>) {
        let specks = triangles.shown & triangles.bounds.at_most(SPECK);
        if specks != 0 {
            self.draw_specks(simd, triangles, specks);
        }
        if specks != triangles.shown {
            self.draw_in_blocks(simd, triangles, triangles.shown & !specks);
        }
    }

    /// A lane to each triangle.
    #[inline(always)]
    fn draw_specks<S: Simd>(&mut self, simd: S, triangles: &Triangles<S>, lanes: Lanes) {
        let PixelBounds { low, high } = triangles.bounds;
        for step in 0..SPECK * SPECK {
            let (x, y) = (low[0] + (step % SPECK) as f32, low[1] + (step / SPECK) as f32);
            let within = lanes & (x.simd_le(high[0]) & y.simd_le(high[1])).to_bitmask();
            if within == 0 {
                continue;
            }
            let (depths, shows) = triangles.sample_each(simd, [x, y]);
            let (depths, places) =
                (depths.to_array(), places(x.to_int::<i32x16<S>>(), y.to_int()).to_array());
            for lane in set_bits(within & shows.to_bitmask()).map(|lane| lane % LANES) {
                let (pixel, depth) =
                    (&mut self.0.as_flattened_mut()[places[lane] as usize % (TILE * TILE)], depths[lane]);
                *pixel = select_unpredictable(depth < pixel.abs(), depth * triangles.sides[lane], *pixel);
            }
        }
    }

    /// A lane to each pixel.
    #[inline(always)]
    fn draw_in_blocks<S: Simd>(&mut self, simd: S, triangles: &Triangles<S>, lanes: Lanes) {
        let columns = f32x16::from_fn(simd, |lane| (lane % BLOCK) as f32);
        let (rows, blocks) =
            (f32x16::from_fn(simd, |lane| (lane / BLOCK) as f32), blocks_under(&triangles.bounds));
        for lane in set_bits(lanes).map(|lane| lane % LANES) {
            for block in set_bits(blocks[lane]).map(|block| block % (BLOCKS * BLOCKS)) {
                let pixels =
                    [columns + (block % BLOCKS * BLOCK) as f32, rows + (block / BLOCKS * BLOCK) as f32];
                let (depths, shows) = triangles.sample_one(simd, pixels, lane);
                let before = f32x16::load_array_ref(simd, &self.0[block]);
                let nearer = shows & depths.simd_lt(before.abs());
                nearer.select(depths * triangles.sides[lane], before).store_array(&mut self.0[block]);
            }
        }
    }
}

/// Where a tile keeps pixels. Only their lowest bits count.
#[inline(always)]
fn places<S: Simd>(x: i32x16<S>, y: i32x16<S>) -> i32x16<S> {
    let (within, block) = (BLOCK as i32 - 1, (TILE - BLOCK) as i32);
    (y & block) << TILE.ilog2() | (x & block | y & within) << BLOCK.ilog2() | x & within
}

/// For each triangle, a bit for every block that its bounds reach.
#[inline(always)]
fn blocks_under<S: Simd>(&PixelBounds { low, high }: &PixelBounds<S>) -> [u64; LANES] {
    let block = inlined!(|pixel: f32x16<S>| {
        (pixel.max(0.0).min(TILE as f32 - 1.0).to_int::<i32x16<S>>() >> BLOCK.ilog2()).to_array()
    });
    let (left, bottom, right, top) = (block(low[0]), block(low[1]), block(high[0]), block(high[1]));
    let mut blocks = [0; LANES];
    for (lane, blocks) in blocks.iter_mut().enumerate() {
        *blocks = rectangle([left[lane], bottom[lane]], [right[lane], top[lane]]);
    }
    blocks
}
