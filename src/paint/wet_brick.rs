//! One brick while a stroke passes over it: the inner loop of painting.

use glam::Vec3;

use super::{
    Dab, Mode,
    dab::{CELL_DIAGONAL, Falloff},
    parts,
    reach::{Reacher, facing},
};
use crate::{
    color::Texel,
    lanes::*,
    layers::{Blender, Shaded, Stack},
    mesh::Mesh,
    section::Cutaway,
    tree::{Brick, Normalx16, Texels},
};

/// What all bricks of a stroke have in common.
pub struct Applicator {
    pub layer: usize,
    pub mode: Mode,
    /// The brush's colour in linear light, and as it is stored.
    pub color: Vec3,
    pub texel: Texel,
    pub opacity: f32,
    pub flow: f32,
    pub falloff: Falloff,
    pub reacher: Reacher,
    pub cutaway: Cutaway,
    /// Whether it paints an interior.
    pub inside: bool,
    /// The brush's, for dabs on a cap that are not whole balls.
    pub depth: Option<f32>,
}

const FRONT: i32 = 1 << 16;

/// Sixteen texels, laid out as the kernel reads them.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Run {
    /// The bytes x, y and z in the brick, and how far paint reaches the texel (0 for padding).
    places: [[u8; 4]; LANES],
    /// Packed normals, with [`FRONT`] set where the eye sees the texel's front.
    normals: [i32; LANES],
    /// The layer as the stroke found it. Blending always starts from here, so opacity is a cap,
    /// and rounding does not build up.
    before: [Texel; LANES],
    coverage: [f32; LANES],
}

#[derive(Default)]
pub struct WetBrick {
    /// None until the first dab comes, and empty if paint reaches no texel.
    runs: Option<Box<[Run]>>,
    /// The layer's texels with the stroke so far, once it has covered any.
    pub after: Option<Texels>,
}

impl WetBrick {
    /// Adds dabs to the coverage, blends that into the layer's texels, and flattens the stack.
    #[inline(always)]
    pub fn take<S: Simd>(
        &mut self,
        simd: S,
        (applicator, mesh, dabs): (&Applicator, &Mesh, &[Dab]),
        (brick, stack): (&Brick, &Stack),
        blender: &mut Blender,
        flat: &mut Texels,
    ) -> Shaded {
        let runs = match &mut self.runs {
            Some(runs) => runs,
            unset => unset.insert(lay_out(simd, applicator, mesh, brick, stack, blender)),
        };
        let mut grew = false;
        for dab in dabs.iter().filter(|dab| applicator.falloff.reaches(dab, brick.key)) {
            let center = applicator.falloff.center_in(dab, brick.key);
            let side =
                if let Reacher::Eye(eye) = &applicator.reacher { eye.side_to_paint(dab) } else { None };
            for run in runs.iter_mut() {
                grew |= run.cover(simd, applicator, (center, dab.normal), side);
            }
        }
        if !grew {
            return Shaded::Unchanged;
        }
        for (run, wet) in runs.iter().zip(&mut blender.wet.0) {
            *wet = run.blend(simd, applicator).to_array();
        }
        self.after.get_or_insert_default().assign(blender.wet.first(brick.texels()));
        blender.flatten(simd, stack, Some(brick.key), brick.texels(), Some(applicator.layer), flat);
        Shaded::Painted
    }
}

/// Gathers what the kernel needs of a brick, and tests each texel's reach, once for the stroke.
#[inline(always)]
fn lay_out<S: Simd>(
    simd: S,
    applicator: &Applicator,
    mesh: &Mesh,
    brick: &Brick,
    stack: &Stack,
    blender: &mut Blender,
) -> Box<[Run]> {
    let mut runs = vec![Run::default(); brick.texels().div_ceil(LANES)].into_boxed_slice();
    brick.mask.for_each(|rank, [x, y, z, _]| runs[rank / LANES].places[rank % LANES] = [x, y, z, u8::MAX]);
    if applicator.reacher.needs_normals() {
        for (run, normals) in runs.iter_mut().zip(brick.normals(mesh).chunks(LANES)) {
            run.normals.iter_mut().zip(normals).for_each(|(word, normal)| *word = normal.0.into());
        }
    }
    leave_out_what_is_gone(simd, &mut runs, applicator, mesh, brick);
    if let Reacher::Eye(eye) = &applicator.reacher {
        let mut test = eye.test(brick.key);
        for run in &mut runs {
            let (reached, front) = test.reached(simd, run.places(simd).0, &run.normals(simd));
            let normals = i32x16::load_array(simd, run.normals);
            run.normals = front.select(normals | FRONT, normals).to_array();
            run.limit_reach(simd, reached);
        }
    }
    if runs.iter().all(|run| (run.place_words(simd) >> 24).simd_eq(0).all_true()) {
        return Box::default();
    }
    stack.layers[applicator.layer].color.texels(brick.key).copy_to(blender.wet.first(brick.texels()));
    runs.iter_mut().zip(&blender.wet.0).for_each(|(run, before)| run.before = *before);
    runs
}

/// Takes away the reach of texels that are cut away or hidden. Those that the kept side's filter
/// reads still count, so that paint runs right up to the cut.
#[inline(always)]
fn leave_out_what_is_gone<S: Simd>(
    simd: S,
    runs: &mut [Run],
    applicator: &Applicator,
    mesh: &Mesh,
    brick: &Brick,
) {
    let cutaway = &applicator.cutaway;
    if cutaway.clip.planes.is_empty() && cutaway.treatments.is_none() {
        return;
    }
    let texel = (brick.key.level().resolution() as f32).recip();
    let origin = Vec3::from(brick.key.corner() + 0.5) * texel;
    for run in runs.iter_mut() {
        let kept = cutaway.clip.depth_near(simd, origin, texel, run.places(simd).0).simd_le(CELL_DIAGONAL);
        run.limit_reach(simd, kept.select(splat(simd, 1.0), splat(simd, 0.0)));
    }
    if cutaway.treatments.is_some() {
        let (always, unless_cut) = parts::texels_shown(mesh, cutaway, brick.key, applicator.inside);
        for [x, y, z, reach] in runs.iter_mut().flat_map(|run| &mut run.places).take(brick.texels()) {
            let place = glam::U8Vec3::new(*x, *y, *z).as_uvec3();
            *reach = if always.rank(place).is_some() {
                u8::MAX
            } else {
                unless_cut.rank(place).map_or(0, |_| *reach)
            };
        }
    }
}

impl Run {
    #[inline(always)]
    fn limit_reach<S: Simd>(&mut self, simd: S, share: f32x16<S>) {
        let words = self.place_words(simd) & 0x00ff_ffff | to_byte(self.places(simd).1 * share) << 24;
        self.places = bytemuck::cast(words.to_array());
    }

    #[inline(always)]
    fn place_words<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array(simd, bytemuck::cast(self.places))
    }

    /// With each texel's reach, from 0 to 1.
    #[inline(always)]
    fn places<S: Simd>(&self, simd: S) -> (Vec3x16<S>, f32x16<S>) {
        let words = self.place_words(simd);
        (Vec3x16([byte(words, 0), byte(words, 1), byte(words, 2)]), byte(words, 3) * (1.0 / 255.0))
    }

    #[inline(always)]
    fn normals<S: Simd>(&self, simd: S) -> Normalx16<S> {
        Normalx16::unpack(i32x16::load_array(simd, self.normals))
    }

    /// Adds one dab, and returns whether any texel's coverage grew.
    #[inline(always)]
    fn cover<S: Simd>(
        &mut self,
        simd: S,
        applicator: &Applicator,
        (center, normal): (Vec3, Vec3),
        front: Option<bool>,
    ) -> bool {
        let (places, reach) = self.places(simd);
        let mut from_center = places.offset(-center);
        if let Some(depth) = applicator.depth {
            from_center = Falloff::flattened(simd, from_center, normal, depth);
        }
        let (strength, mut ceiling) = applicator.falloff.strength(from_center);
        if let Reacher::LikeTheDab = applicator.reacher {
            let normals = self.normals(simd);
            ceiling *= facing(&normals, normals.direction.along(normal));
        }
        if let Some(front) = front {
            let same =
                (i32x16::load_array(simd, self.normals) & FRONT).simd_eq(if front { FRONT } else { 0 });
            ceiling = (same | self.normals(simd).two_sided).select(ceiling, splat(simd, 0.0));
        }
        // Reach is a ceiling too, or the fade along a silhouette would harden as dabs build up.
        let before = f32x16::load_array(simd, self.coverage);
        let after = before + (ceiling * reach - before).max(0.0) * strength * applicator.flow;
        self.coverage = after.to_array();
        after.simd_gt(before).any_true()
    }

    #[inline(always)]
    fn blend<S: Simd>(&self, simd: S, applicator: &Applicator) -> Texelx16<S> {
        let before = Texelx16::load(simd, &self.before);
        let added = f32x16::load_array(simd, self.coverage) * applicator.opacity;
        match applicator.mode {
            Mode::Erase => before.with_alpha(before.alpha() * (-added + 1.0)),
            // Over nothing, the colour is the brush's own.
            Mode::Paint if before.0.simd_eq(0).all_true() => {
                Texelx16::load(simd, &[applicator.texel; LANES]).with_alpha(added)
            }
            Mode::Paint => before.under(Vec3x16::splat(simd, applicator.color), added),
        }
    }
}
