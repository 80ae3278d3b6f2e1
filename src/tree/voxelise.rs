//! From triangles to a brick's mask and normals.
//!
//! A triangle meets a texel's box when its plane does, and when their shadows overlap along each
//! of the three axes (Schwarz and Seidel, 2010). Each shadow is an 8×8 grid, so it is tested once
//! for the whole brick, into one word, and the rest is bit arithmetic.

use glam::{DVec2, DVec3, IVec3, Vec3, Vec3A, Vec3Swizzles};

use super::{
    BRICK_TEXELS, Brick, BrickKey, Mask, PackedNormal, Sheets, Wall, brick::Normals, set_bits,
    wall::READ_FROM_TEXELS,
};
use crate::{
    lanes::*,
    mesh::{Bearings, Mesh, Walk, area_normal},
};

/// A texel's box is enlarged by this, in the unit cube: enough to cover rounding, so that a
/// surface point's own texel is always set. It is the same on every level, so that a texel is set
/// where one of its children is.
const MARGIN: f32 = 1e-6;

/// A box that is longer than this many texels is seldom settled by its bounds alone.
const SMALL_BOX: f32 = 3.0;

/// Faces that turn further than this cosine from the others in a texel are the far side of a wall.
const OPPOSED: f32 = -0.3;

/// One word for each z, with bit `8y + x` for a texel.
type Slabs = [u64; 8];

/// Copies a row's byte into every row.
const EVERY_ROW: u64 = 0x0101_0101_0101_0101;

/// Whether bricks on a place's level hold so many triangles that each is worth a thread of its own.
pub fn is_crowded(mesh: &Mesh, place: BrickKey) -> bool {
    const CROWD: usize = 512;
    mesh.triangles().len() >> (2 * place.level().0) > CROWD
}

/// The masks of places that lie side by side, and their normals if asked for.
pub fn family(mesh: &Mesh, places: &[BrickKey], with_normals: bool) -> Vec<Sheets> {
    let boxes = places.iter().map(|place| place.bounds());
    let (min, max) = boxes.fold((Vec3A::MAX, Vec3A::MIN), |(min, max), own| (min.min(own.0), max.max(own.1)));
    let margin = READ_FROM_TEXELS * places[0].level().texel();
    let near = mesh.bvh().walk_near(min - margin, max + margin, (max - min).max_element());
    let may_have_walls =
        near.pending().fold(Bearings::default(), |all, node| all | mesh.bearings()[node]).has_opposites();
    let mut sums = if with_normals { Some(&mut NormalSums::default()) } else { None };
    let sheets = |&place: &BrickKey| {
        let wall = may_have_walls.then(|| Wall::find(mesh, &near, place)).flatten();
        let sheet = |sheet, sums: Option<&mut NormalSums>| {
            let grid = Grid::new(place.on_sheet(sheet), wall);
            vectorized!(simd => match sums {
                Some(sums) => {
                    let mask = Mask::from_slabs(&sums.gather(simd, mesh, near.clone(), &grid));
                    (mask, Some(sums.pack(&mask)))
                }
                None => (mask_alone(simd, mesh, near.clone(), &grid), None),
            })
        };
        match wall {
            Some(_) if !with_normals && is_crowded(mesh, place) => {
                Sheets::new(wall, <[_; 2]>::from(rayon::join(|| sheet(0, None), || sheet(1, None))))
            }
            _ => Sheets::new(
                wall,
                (0..=usize::from(wall.is_some())).map(|own| sheet(own, sums.as_deref_mut())),
            ),
        }
    };
    places.iter().map(sheets).collect()
}

/// The texels that those of a brick's triangles which `counts` accepts touch.
pub fn mask_of(mesh: &Mesh, brick: &Brick, counts: impl Fn(u32) -> bool) -> Mask {
    let mut all = Mask::default();
    for_each_face(mesh, brick, |triangle, touched| {
        if counts(triangle) {
            all.0 = std::array::from_fn(|octant| all.0[octant] | touched.0[octant]);
        }
    });
    all
}

/// Calls `visit` with each triangle that touches a brick, and the texels that it does.
#[inline(always)]
pub fn for_each_face(mesh: &Mesh, brick: &Brick, mut visit: impl FnMut(u32, Mask)) {
    let (grid, mut walk) = (Grid::new(brick.key, brick.wall), mesh.bvh().walk());
    vectorized!(simd => while let Some(triangle) = walk.next_node(|node, min, max| grid.meets(mesh, node, min, max)) {
        let touched = grid.touched(simd, mesh.corners(triangle));
        if touched != Slabs::default() {
            visit(triangle, Mask::from_slabs(&touched));
        }
    });
}

/// For a mask that is known already.
pub fn normals(mesh: &Mesh, brick: &Brick) -> Normals {
    let mut sums = NormalSums::default();
    vectorized!(simd => {
        sums.gather(simd, mesh, mesh.bvh().walk(), &Grid::new(brick.key, brick.wall));
        sums.pack(&brick.mask)
    })
}

/// On a coarse level a brick holds much of the mesh. Small boxes are settled without looking inside
/// them, so that the cost follows the brick's texels and not its triangles.
#[inline(always)]
fn mask_alone<S: Simd>(simd: S, mesh: &Mesh, mut walk: Walk, grid: &Grid) -> Mask {
    let mut slabs = Slabs::default();
    while let Some(triangle) = walk.next_node(|node, min, max| {
        if !grid.meets(mesh, node, min, max) {
            return false;
        }
        if ((max - min) * grid.scale).cmpgt(Vec3A::splat(SMALL_BOX)).any() {
            return true;
        }
        let span = grid.span(min, max);
        let (rows, mut unset) = (span.rows(), 0);
        for slab in &mut slabs[span.slabs()] {
            *slab |= if span.low == span.high { rows } else { 0 };
            unset |= rows & !*slab;
        }
        unset != 0
    }) {
        let touched = grid.touched(simd, mesh.corners(triangle));
        slabs = std::array::from_fn(|z| slabs[z] | touched[z]);
    }
    Mask::from_slabs(&slabs)
}

/// For each texel, in the order of [`Slabs`], the sum of the normals of the faces that touch it.
struct NormalSums {
    sums: [Vec3A; BRICK_TEXELS],
    two_sided: Slabs,
}

impl Default for NormalSums {
    fn default() -> Self {
        Self { sums: [Vec3A::ZERO; _], two_sided: Slabs::default() }
    }
}

impl NormalSums {
    /// Starts again for a brick, and returns the texels that any face touches.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, mesh: &Mesh, mut walk: Walk, grid: &Grid) -> Slabs {
        let mut seen = Slabs::default();
        self.two_sided = Slabs::default();
        while let Some(triangle) = walk.next_node(|node, min, max| grid.meets(mesh, node, min, max)) {
            let corners = mesh.corners(triangle);
            let touched = grid.touched(simd, corners);
            if touched == Slabs::default() {
                continue;
            }
            let normal = area_normal(corners).normalize_or_zero().as_vec3a();
            for (z, sums) in self.sums.as_chunks_mut::<64>().0.iter_mut().enumerate() {
                for bit in set_bits(touched[z]) {
                    let before = if seen[z] >> bit & 1 != 0 { sums[bit] } else { Vec3A::ZERO };
                    let along = before.dot(normal);
                    let opposed = along < 0.0 && along * along > OPPOSED * OPPOSED * before.length_squared();
                    sums[bit] = before + if opposed { -normal } else { normal };
                    self.two_sided[z] |= u64::from(opposed) << bit;
                }
                seen[z] |= touched[z];
            }
        }
        seen
    }

    #[inline(always)]
    fn pack(&self, mask: &Mask) -> Normals {
        let mut normals = [PackedNormal::default(); BRICK_TEXELS];
        mask.for_each(
            #[inline(always)]
            |rank, [x, y, z, _]| {
                let (z, bit) = (usize::from(z), usize::from(8 * y + x));
                normals[rank] = PackedNormal::new(self.sums[64 * z + bit], self.two_sided[z] >> bit & 1 != 0);
            },
        );
        normals[..mask.count()].into()
    }
}

/// One brick's texels, as seen from the unit cube.
struct Grid {
    /// Texels to the cube's side.
    scale: f32,
    /// The brick's lowest corner, in texels.
    corner: Vec3A,
    /// Its enlarged box, in the cube.
    min: Vec3A,
    max: Vec3A,
    /// The axis and the side of it whose faces count, if it is one of two sheets.
    side: Option<(usize, usize)>,
}

/// The texels that a box meets, from `low` to `high` inclusive. They may reach out of the brick.
struct Span {
    low: IVec3,
    high: IVec3,
}

impl Span {
    /// Whether a triangle that has these bounds must touch every texel in them: one, or two in a row.
    #[inline(always)]
    fn is_all_touched(&self) -> bool {
        (self.high - self.low).element_sum() <= 1
    }

    #[inline(always)]
    fn slabs(&self) -> std::ops::Range<usize> {
        self.low.z.clamp(0, 7) as usize..self.high.z.clamp(0, 7) as usize + 1
    }

    /// The bits of one slab.
    #[inline(always)]
    fn rows(&self) -> u64 {
        let [low, high] =
            [self.low, self.high].map(|end| end.xy().clamp(glam::IVec2::ZERO, glam::IVec2::splat(7)));
        let row = 0xff << low.x & 0xff >> (7 - high.x);
        (row * EVERY_ROW) & u64::MAX << (8 * low.y) & u64::MAX >> (8 * (7 - high.y))
    }
}

impl Grid {
    fn new(key: BrickKey, wall: Option<Wall>) -> Self {
        let (min, max) = key.bounds();
        Self {
            scale: key.level().resolution() as f32,
            corner: key.corner(),
            min: min - MARGIN,
            max: max + MARGIN,
            side: wall.map(|wall| (wall.axis(), key.sheet())),
        }
    }

    /// Whether a node of the BVH may have faces in it.
    #[inline(always)]
    fn meets(&self, mesh: &Mesh, node: usize, min: Vec3A, max: Vec3A) -> bool {
        (min.cmple(self.max) & max.cmpge(self.min)).all()
            && self.side.is_none_or(|(axis, side)| mesh.bearings()[node].is_on(axis, side))
    }

    #[inline(always)]
    fn span(&self, min: Vec3A, max: Vec3A) -> Span {
        // No corner is below zero, so truncating rounds down.
        let corner = self.corner.as_ivec3();
        let texel = |p: Vec3A| (p * self.scale).as_ivec3() - corner;
        Span { low: texel(min - MARGIN), high: texel(max + MARGIN) }
    }

    /// The texels that a triangle touches, given that its box meets the brick.
    #[inline(always)]
    fn touched<S: Simd>(&self, simd: S, corners: [Vec3; 3]) -> Slabs {
        let [a, b, c] = corners;
        let span = self.span(a.min(b).min(c).into(), a.max(b).max(c).into());
        let mut slabs = Slabs::default();
        if span.is_all_touched() {
            slabs[span.slabs()].fill(span.rows());
            return slabs;
        }

        // Texel centres lie at whole numbers from here on.
        let origin = (self.corner + 0.5).as_dvec3();
        let local = |p: Vec3| p.as_dvec3() * f64::from(self.scale) - origin;
        let [a, b, c] = [local(a), local(b), local(c)];
        let (normal, half) = ((b - a).cross(c - a), f64::from(0.5 + MARGIN * self.scale));
        let from_z = span.rows() & shadow(simd, [a.xy(), b.xy(), c.xy()], normal.z, half);
        if from_z == 0 {
            return slabs;
        }
        let from_y = shadow(simd, [a.xz(), b.xz(), c.xz()], -normal.y, half).to_le_bytes();
        let from_x = shadow(simd, [a.yz(), b.yz(), c.yz()], normal.x, half).to_le_bytes();
        let thickness = (half * normal.abs().element_sum()) as f32;
        let heights = over_grid(simd, normal.with_z(-normal.dot(a)));
        for z in span.slabs() {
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
