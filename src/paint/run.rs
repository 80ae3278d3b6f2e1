//! Sixteen texels of a brick that a stroke has come to, laid out as the kernels read them.

use glam::Vec3;

use super::{
    Imprint,
    dab::{CELL_DIAGONAL, Falloff},
    parts,
    picture::Alphas,
    reach::{Reacher, facing},
};
use crate::{
    lanes::*,
    memory::prefetch,
    mesh::Mesh,
    section::Cutaway,
    tree::{Brick, BrickKey, Normalx16},
};

const FRONT: i32 = 1 << 16;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Run {
    /// The bytes x, y and z in the brick, and how far paint reaches the texel (0 for padding).
    places: [[u8; 4]; LANES],
    /// Packed normals, with [`FRONT`] set where the eye sees the texel's front.
    normals: [i32; LANES],
    pub coverage: [f32; LANES],
}

/// An imprint as the runs of one brick see it.
pub struct Touch<'a> {
    imprint: &'a Imprint,
    /// From the centre of the brick's first texel, in texels.
    center: Vec3,
    falloff: Falloff,
    like_the_dab: bool,
    /// Whether only texels that show the eye their front take paint, or only the others.
    front: Option<bool>,
    /// The brush's, for dabs on a cap that are not whole balls.
    depth: Option<f32>,
    /// With its pixels to a texel.
    tip: Option<(&'a Alphas, f32)>,
}

impl<'a> Touch<'a> {
    #[inline(always)]
    pub fn new(
        imprint: &'a Imprint,
        key: BrickKey,
        reacher: &Reacher,
        (hardness, depth, tip): (f32, Option<f32>, Option<&'a Alphas>),
    ) -> Self {
        let texels_per_cube = key.level().resolution() as f32;
        let square = std::f32::consts::SQRT_2 * imprint.radius * texels_per_cube;
        Self {
            imprint,
            center: imprint.dab.center * texels_per_cube - Vec3::from(key.corner() + 0.5),
            falloff: Falloff::new(imprint.radius, hardness, texels_per_cube),
            like_the_dab: matches!(reacher, Reacher::LikeTheDab),
            front: if let Reacher::Eye(eye) = reacher { eye.side_to_paint(&imprint.dab) } else { None },
            depth,
            tip: tip.map(|tip| (tip, tip.size.max_element() / square)),
        }
    }
}

impl Run {
    /// Lays a brick out, and tests each texel's reach.
    #[inline(always)]
    pub fn lay_out<S: Simd>(
        simd: S,
        (mesh, brick, inside): (&Mesh, &Brick, bool),
        cutaway: &Cutaway,
        reacher: &Reacher,
    ) -> Box<[Self]> {
        let places = brick.mask.places();
        let mut runs = vec![Self::default(); places.runs().len()].into_boxed_slice();
        for (index, (run, words)) in runs.iter_mut().zip(places.runs()).enumerate() {
            let (words, is_set) =
                (i32x16::load_array_ref(simd, words), first_lanes(simd, places.count - LANES * index));
            run.places = bytemuck::cast(is_set.select(words | 0xff << 24, words).to_array());
        }
        if reacher.needs_normals() {
            for (run, normals) in runs.iter_mut().zip(brick.normals(mesh).chunks(LANES)) {
                run.normals.iter_mut().zip(normals).for_each(|(word, normal)| *word = normal.0.into());
            }
        }
        leave_out_what_is_gone(simd, &mut runs, cutaway, (mesh, brick, inside));
        if let Reacher::Eye(eye) = reacher {
            let mut test = eye.test(brick);
            for run in &mut runs {
                let (reached, front) = test.reached(simd, run.places(simd).0, &run.normals(simd));
                let normals = i32x16::load_array(simd, run.normals);
                run.normals = front.select(normals | FRONT, normals).to_array();
                run.limit_reach(simd, reached);
            }
        }
        runs
    }

    /// What every imprint reads.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.places);
        prefetch(&self.coverage);
    }

    #[inline(always)]
    pub fn is_out_of_reach<S: Simd>(&self, simd: S) -> bool {
        (self.place_words(simd) >> 24).simd_eq(0).all_true()
    }

    #[inline(always)]
    pub fn limit_reach<S: Simd>(&mut self, simd: S, share: f32x16<S>) {
        let words = self.place_words(simd) & 0x00ff_ffff | to_byte(self.places(simd).1 * share) << 24;
        self.places = bytemuck::cast(words.to_array());
    }

    #[inline(always)]
    fn place_words<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array(simd, bytemuck::cast(self.places))
    }

    /// With each texel's reach, from 0 to 1.
    #[inline(always)]
    pub fn places<S: Simd>(&self, simd: S) -> (Vec3x16<S>, f32x16<S>) {
        let words = self.place_words(simd);
        (Vec3x16([byte(words, 0), byte(words, 1), byte(words, 2)]), byte(words, 3) * (1.0 / 255.0))
    }

    #[inline(always)]
    fn normals<S: Simd>(&self, simd: S) -> Normalx16<S> {
        Normalx16::unpack(i32x16::load_array(simd, self.normals))
    }

    /// How far an imprint's paint could reach each texel, however large it were.
    #[inline(always)]
    pub fn admits<S: Simd>(&self, simd: S, touch: &Touch) -> f32x16<S> {
        let mut reach = self.places(simd).1;
        if touch.like_the_dab {
            let normals = self.normals(simd);
            reach *= facing(&normals, normals.direction.along(touch.imprint.dab.normal));
        }
        if let Some(front) = touch.front {
            let same =
                (i32x16::load_array(simd, self.normals) & FRONT).simd_eq(if front { FRONT } else { 0 });
            reach = (same | self.normals(simd).two_sided).select(reach, splat(simd, 0.0));
        }
        reach
    }

    /// Adds an imprint to the coverage. Returns how far it would cover each texel by itself,
    /// and whether any coverage grew.
    #[inline(always)]
    pub fn cover<S: Simd>(&mut self, simd: S, touch: &Touch) -> (f32x16<S>, bool) {
        let mut from_center = self.places(simd).0.offset(-touch.center);
        if let Some(depth) = touch.depth {
            from_center = Falloff::flattened(simd, from_center, touch.imprint.dab.normal, depth);
        }
        let (mut strength, edge) = touch.falloff.strength(from_center);
        // Reach is a ceiling too, or the fade along a silhouette would harden as dabs build up.
        let ceiling = edge * self.admits(simd, touch);
        if let Some((tip, scale)) = touch.tip
            && ceiling.simd_gt(0.0).any_true()
        {
            let [right, up] = touch.imprint.axes;
            strength = read_tip(simd, tip, from_center.along(right * scale), from_center.along(up * -scale));
        }
        let (before, strength) = (f32x16::load_array(simd, self.coverage), strength * touch.imprint.flow);
        let after = before + (ceiling - before).max(0.0) * strength;
        self.coverage = after.to_array();
        (ceiling * strength, after.simd_gt(before).any_true())
    }
}

/// `x` and `y` are in pixels from its middle.
#[inline(always)]
fn read_tip<S: Simd>(simd: S, tip: &Alphas, x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
    let x = (x + (tip.size.x / 2.0 + 0.5)).max(0.0).min(tip.size.x + 1.0);
    let y = (y + (tip.size.y / 2.0 + 0.5)).max(0.0).min(tip.size.y + 1.0);
    let first = (y.to_int::<i32x16<S>>() * tip.stride + x.to_int::<i32x16<S>>()).to_array();
    let mut corners = [[0.0; LANES]; 4];
    for (lane, first) in first.into_iter().enumerate() {
        let values = &tip.values[first as usize..][..tip.stride as usize + 2];
        [corners[0][lane], corners[1][lane]] = [values[0], values[1]];
        [corners[2][lane], corners[3][lane]] = [values[values.len() - 2], values[values.len() - 1]];
    }
    let [a, b, c, d] = [
        f32x16::load_array(simd, corners[0]),
        f32x16::load_array(simd, corners[1]),
        f32x16::load_array(simd, corners[2]),
        f32x16::load_array(simd, corners[3]),
    ];
    let (top, bottom) = (a + (b - a) * (x - x.floor()), c + (d - c) * (x - x.floor()));
    top + (bottom - top) * (y - y.floor())
}

/// Takes away the reach of texels that are cut away or hidden. Those that the kept side's filter
/// reads still count, so that paint runs right up to the cut.
#[inline(always)]
fn leave_out_what_is_gone<S: Simd>(
    simd: S,
    runs: &mut [Run],
    cutaway: &Cutaway,
    (mesh, brick, inside): (&Mesh, &Brick, bool),
) {
    if cutaway.clip.planes.is_empty() && cutaway.treatments.is_none() {
        return;
    }
    let texel = brick.key.level().texel();
    let origin = Vec3::from(brick.key.corner() + 0.5) * texel;
    for run in runs.iter_mut() {
        let kept = cutaway.clip.depth_near(simd, origin, texel, run.places(simd).0).simd_le(CELL_DIAGONAL);
        run.limit_reach(simd, kept.select(splat(simd, 1.0), splat(simd, 0.0)));
    }
    if cutaway.treatments.is_some() {
        let (always, unless_cut) = parts::texels_shown(mesh, cutaway, brick, inside);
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
