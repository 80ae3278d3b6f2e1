//! From triangles to a brick's mask and normals.

use std::cell::Cell;

use glam::{UVec3, Vec3A, Vec4};

use super::{
    BRICK_TEXELS, Brick, BrickKey, Mask, Normalx16, PackedNormal, Sheets, Wall, brick::Normals, grid::Grid,
    overlap::Footprint,
};
use crate::{lanes::*, mesh::Mesh};

/// Faces that turn further than this cosine from the others in a texel are the far side of a wall.
const OPPOSED: f32 = -0.3;
/// The cosine of just under half that angle.
const GENTLE: f32 = 0.6;

/// About how many triangles a brick on a place's level holds.
pub fn crowd(mesh: &Mesh, place: BrickKey) -> usize {
    mesh.triangles().len() >> (2 * place.level().0)
}

/// The masks of places that lie side by side, and their normals if asked for.
pub fn family(mesh: &Mesh, places: &[BrickKey], with_normals: bool) -> Vec<Sheets> {
    thread_local! {
        /// Each brick leaves them at zero, and new ones would have to be cleared.
        static SPARE: Cell<Option<Box<NormalSums>>> = const { Cell::new(None) };
    }
    let (may_have_walls, mut sums) = (Wall::is_possible(mesh, places), SPARE.take());
    let sheets = |&place: &BrickKey| {
        let wall = may_have_walls.then(|| Wall::find(mesh, place)).flatten();
        let sheet = |sheet| {
            let grid = Grid::new(place.on_sheet(sheet), wall);
            if !with_normals {
                return (vectorized!(simd => grid.mask(simd, mesh)), None);
            }
            let sums: &mut NormalSums = sums.get_or_insert_default();
            vectorized!(simd => {
                let mask = sums.gather(simd, mesh, &grid);
                (mask, Some(sums.take(simd, &mask)))
            })
        };
        Sheets::new(wall, (0..=usize::from(wall.is_some())).map(sheet))
    };
    let family = places.iter().map(sheets).collect();
    SPARE.set(sums);
    family
}

/// The texels that those of a brick's triangles which `counts` accepts touch.
pub fn mask_of(mesh: &Mesh, brick: &Brick, counts: impl Fn(u32) -> bool) -> Mask {
    let mut all = Mask::default();
    footprints(mesh, brick, &mut |triangle, footprint| {
        if counts(triangle) {
            footprint.for_each(|place| all.set(texel_at(place)));
        }
    });
    all
}

/// Calls `visit` with each triangle that touches a brick, once for each texel that it does.
pub fn for_each_face(mesh: &Mesh, brick: &Brick, mut visit: impl FnMut(u32, UVec3)) {
    footprints(mesh, brick, &mut |triangle, footprint| {
        footprint.for_each(|place| visit(triangle, texel_at(place)))
    });
}

fn texel_at(place: usize) -> UVec3 {
    UVec3::splat(place as u32) >> UVec3::new(0, 3, 6) & 7
}

fn footprints(mesh: &Mesh, brick: &Brick, visit: &mut dyn FnMut(u32, Footprint)) {
    let grid = Grid::new(brick.key, brick.wall);
    vectorized!(simd => grid.for_each_face(simd, mesh, inlined!(|triangle, _, footprint| visit(triangle, footprint))));
}

/// For a mask that is known already.
pub fn normals(mesh: &Mesh, brick: &Brick) -> Normals {
    let mut sums = NormalSums::default();
    vectorized!(simd => {
        sums.gather(simd, mesh, &Grid::new(brick.key, brick.wall));
        sums.take(simd, &brick.mask)
    })
}

/// For each texel, at `64z + 8y + x`, the sum of the normals of the faces that touch it. The fourth number is
/// below zero where faces stand back to back.
struct NormalSums([Vec4; Footprint::PLACES]);

impl Default for NormalSums {
    #[inline(always)]
    fn default() -> Self {
        Self([Vec4::ZERO; _])
    }
}

impl NormalSums {
    /// Returns the texels that any face touches.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, mesh: &Mesh, grid: &Grid) -> Mask {
        // While all faces are turned much like the first, none can be opposed to a sum of others.
        let (mut first, mut gentle) = (None, true);
        let add = inlined!(|_, normal: Vec3A, footprint: Footprint| {
            gentle &= first.get_or_insert(normal).dot(normal) > GENTLE;
            let forwards = normal.extend(0.0);
            match gentle {
                true => {
                    footprint.for_each_padded(inlined!(|place| self.0[place % Footprint::PLACES] += forwards))
                }
                false => footprint.for_each(inlined!(|place| self.add(place, normal))),
            }
        });
        grid.for_each_face(simd, mesh, add)
    }

    #[inline(always)]
    fn add(&mut self, place: usize, normal: Vec3A) {
        let sum = &mut self.0[place % BRICK_TEXELS];
        let (before, along) = (Vec3A::from_vec4(*sum), Vec3A::from_vec4(*sum).dot(normal));
        match along < 0.0 && along * along > OPPOSED * OPPOSED * before.length_squared() {
            true => *sum -= normal.extend(1.0),
            false => *sum += normal.extend(0.0),
        }
    }

    /// Those of a mask, which are then zero again.
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, mask: &Mask) -> Normals {
        let mut normals = [[PackedNormal::default(); LANES]; BRICK_TEXELS / LANES];
        let places = mask.places();
        for (normals, words) in normals.iter_mut().zip(places.runs()) {
            let (words, mut sums) = (i32x16::load_array_ref(simd, words), [Vec4::ZERO; LANES]);
            for (sum, place) in
                sums.iter_mut().zip((words & 0o7 | (words >> 5) & 0o70 | (words >> 10) & 0o700).to_array())
            {
                *sum = std::mem::take(&mut self.0[place as usize % BRICK_TEXELS]);
            }
            let (direction, opposed) = Vec3x16::transposed(simd, &sums);
            *normals = Normalx16 { direction, two_sided: opposed.simd_lt(0.0) }.pack();
        }
        normals.as_flattened()[..places.count].into()
    }
}
