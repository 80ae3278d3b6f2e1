//! Whether triangles overlap texels.
//!
//! A triangle meets a texel's box when its plane does, and when their shadows overlap along each
//! of the three axes (Schwarz and Seidel, 2010). Each shadow is tested once, into one word, and the
//! rest is bit arithmetic. The lanes of a vector are texels for a large triangle, and triangles for small ones.

use glam::{DVec2, DVec3, Vec3, Vec3A, Vec3Swizzles};

use super::BRICK_TEXELS;
use crate::{lanes::*, mesh::Bundle};

/// A texel's box is enlarged by this, in the unit cube: enough to cover rounding, so that a
/// surface point's own texel is always set. It is the same on every level, so that a texel is set
/// where one of its children is.
pub const MARGIN: f32 = 1e-6;

/// A small triangle's part in a brick lies within a block of so many texels each way.
pub const BLOCK: usize = 3;
/// What rounding may do to the height of a texel over a triangle, as a share of the height's terms.
const ROUNDING: f32 = 1e-6;

/// One word for each z, with bit `8y + x` for a texel.
pub type Slabs = [u64; 8];

/// The texels that one triangle touches.
#[derive(Clone, Copy)]
pub enum Footprint {
    Large(Slabs),
    /// The place `64z + 8y + x` of a block's first texel, and bit `9z + 3y + x` for each in the block.
    Small(usize, u32),
}

impl Footprint {
    pub const PLACES: usize = 2 * BRICK_TEXELS;

    /// Calls `visit` with each texel's place, `64z + 8y + x`, and some more times with places beyond the brick, which are
    /// under [`Self::PLACES`]. How many texels a small triangle has cannot be foreseen, and a wrong guess costs more.
    #[inline(always)]
    pub fn for_each_padded(self, mut visit: impl FnMut(usize)) {
        const STEPS: [u16; 33] = {
            let (mut steps, mut bit) = ([BRICK_TEXELS as u16; 33], 0);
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
            Self::Small(first, mut bits) => {
                while bits != 0 {
                    for _ in 0..5 {
                        visit(first + usize::from(STEPS[bits.trailing_zeros() as usize]));
                        bits &= bits.wrapping_sub(1);
                    }
                }
            }
        }
    }

    /// The same with only its own.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        self.for_each_padded(inlined!(|place| if place < BRICK_TEXELS {
            visit(place)
        }));
    }
}

/// A box of texels: those in one slab, and its slabs.
pub type Span = (u64, std::ops::Range<usize>);

/// Those texels of its span that a large triangle touches. Its corners are measured from the centre of the brick's first
/// texel, and a texel's box is `half` wide each way.
#[inline(always)]
pub fn touched_in_brick<S: Simd>(simd: S, [a, b, c]: [DVec3; 3], (rows, range): Span, half: f64) -> Slabs {
    let (normal, mut slabs) = ((b - a).cross(c - a), Slabs::default());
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
pub fn touched_in_blocks<S: Simd, const SIDE: usize>(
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
            let row = stepped(stepped(first, normal.0[2], z), normal.0[1], y);
            for x in 0..SIDE {
                let in_plane = stepped(row, normal.0[0], x).abs().simd_le(thickness);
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
                let at = inlined!(|[x, y, first]: [f32x16<S>; 3]| stepped(stepped(first, y, j), x, i));
                let least = at(edges[0]).min(at(edges[1])).min(at(edges[2]));
                bits = least.simd_lt(0.0).select(bits & !(plane(u, i) & plane(v, j)), bits);
            }
            if j > 0 {
                bits = steps.0[axis].simd_lt(j as f32).select(bits & !plane(axis, j), bits);
            }
        }
    });
    // A loop would not be unrolled.
    cast_along(0);
    cast_along(1);
    cast_along(2);
    bits
}

/// The compiler may not leave out a product with zero by itself.
#[inline(always)]
fn stepped<S: Simd>(start: f32x16<S>, step: f32x16<S>, count: usize) -> f32x16<S> {
    if count == 0 { start } else { start + step * count as f32 }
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
