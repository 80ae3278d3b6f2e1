//! From triangles to a brick's mask and normals.

use glam::{Vec3A, Vec4};

use super::{
    BRICK_TEXELS, Brick, BrickKey, Mask, Normalx16, PackedNormal, Sheets, Wall,
    brick::Normals,
    overlap::{Footprint, Grid, Slabs},
};
use crate::{lanes::*, mesh::Mesh};

/// Faces that turn further than this cosine from the others in a texel are the far side of a wall.
const OPPOSED: f32 = -0.3;

/// Whether bricks on a place's level hold so many triangles that each is worth a thread of its own.
pub fn is_crowded(mesh: &Mesh, place: BrickKey) -> bool {
    const CROWD: usize = 128;
    mesh.triangles().len() >> (2 * place.level().0) > CROWD
}

/// The masks of places that lie side by side, and their normals if asked for.
pub fn family(mesh: &Mesh, places: &[BrickKey], with_normals: bool) -> Vec<Sheets> {
    let may_have_walls = Wall::is_possible(mesh, places);
    let sheets = |&place: &BrickKey| {
        let wall = may_have_walls.then(|| Wall::find(mesh, place)).flatten();
        let sheet = |sheet| {
            let grid = Grid::new(place.on_sheet(sheet), wall);
            match with_normals {
                true => vectorized!(simd => {
                    let mut sums = NormalSums::default();
                    let mask = sums.gather(simd, mesh, &grid);
                    (mask, Some(sums.pack(simd, &mask)))
                }),
                false => (vectorized!(simd => mask_alone(simd, mesh, &grid)), None),
            }
        };
        match wall {
            Some(_) if is_crowded(mesh, place) => {
                Sheets::new(wall, <[_; 2]>::from(rayon::join(|| sheet(0), || sheet(1))))
            }
            _ => Sheets::new(wall, (0..=usize::from(wall.is_some())).map(sheet)),
        }
    };
    places.iter().map(sheets).collect()
}

/// The texels that those of a brick's triangles which `counts` accepts touch.
pub fn mask_of(mesh: &Mesh, brick: &Brick, counts: impl Fn(u32) -> bool) -> Mask {
    let mut slabs = Slabs::default();
    footprints(mesh, brick, &mut |triangle, footprint| {
        if counts(triangle) {
            footprint.add_to(&mut slabs);
        }
    });
    Mask::from_slabs(&slabs)
}

/// Calls `visit` with each triangle that touches a brick, and the texels that it does.
#[inline(always)]
pub fn for_each_face(mesh: &Mesh, brick: &Brick, mut visit: impl FnMut(u32, Mask)) {
    footprints(mesh, brick, &mut |triangle, footprint| {
        let mut slabs = Slabs::default();
        footprint.add_to(&mut slabs);
        vectorized!(_ => visit(triangle, Mask::from_slabs(&slabs)));
    });
}

fn footprints(mesh: &Mesh, brick: &Brick, visit: &mut dyn FnMut(u32, Footprint)) {
    let (grid, mut walk) = (Grid::new(brick.key, brick.wall), mesh.bvh().walk());
    vectorized!(simd => while let Some(bundle) = walk.next(#[inline(always)] |boxes| grid.meets(simd, boxes)) {
        grid.for_each_face(simd, bundle, #[inline(always)] |lane, _, footprint| visit(bundle.triangles[lane], footprint));
    });
}

/// For a mask that is known already.
pub fn normals(mesh: &Mesh, brick: &Brick) -> Normals {
    let mut sums = NormalSums::default();
    vectorized!(simd => {
        sums.gather(simd, mesh, &Grid::new(brick.key, brick.wall));
        sums.pack(simd, &brick.mask)
    })
}

#[inline(always)]
fn mask_alone<S: Simd>(simd: S, mesh: &Mesh, grid: &Grid) -> Mask {
    let (mut slabs, mut walk) = (Slabs::default(), mesh.bvh().walk());
    while let Some(bundle) = walk.next(
        #[inline(always)]
        |boxes| grid.may_add(simd, boxes, &mut slabs),
    ) {
        grid.for_each_face(
            simd,
            bundle,
            #[inline(always)]
            |_, _, footprint| footprint.add_to(&mut slabs),
        );
    }
    Mask::from_slabs(&slabs)
}

/// For each texel, in the order of [`Slabs`], the sum of the normals of the faces that touch it. The fourth number is
/// below zero where faces stand back to back.
struct NormalSums([Vec4; BRICK_TEXELS]);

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
        let (mut slabs, mut walk) = (Slabs::default(), mesh.bvh().walk());
        while let Some(bundle) = walk.next(
            #[inline(always)]
            |boxes| grid.meets(simd, boxes),
        ) {
            grid.for_each_face(
                simd,
                bundle,
                #[inline(always)]
                |_, normal, footprint| {
                    footprint.add_to(&mut slabs);
                    footprint.for_each(
                        #[inline(always)]
                        |place| self.add(place, normal),
                    );
                },
            );
        }
        Mask::from_slabs(&slabs)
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

    #[inline(always)]
    fn pack<S: Simd>(&self, simd: S, mask: &Mask) -> Normals {
        let mut normals = [[PackedNormal::default(); LANES]; BRICK_TEXELS / LANES];
        let places = mask.places();
        for (normals, words) in normals.iter_mut().zip(places.runs()) {
            let (words, mut sums) = (i32x16::load_array_ref(simd, words), [Vec4::ZERO; LANES]);
            for (sum, place) in sums.iter_mut().zip((words & 0o7 | (words >> 5) & 0o70 | (words >> 10) & 0o700).to_array()) {
                *sum = self.0[place as usize % BRICK_TEXELS];
            }
            let (direction, opposed) = Vec3x16::transposed(simd, &sums);
            *normals = Normalx16 { direction, two_sided: opposed.simd_lt(0.0) }.pack();
        }
        normals.as_flattened()[..places.count].into()
    }
}
