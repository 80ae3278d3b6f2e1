//! One brick while a stroke passes over it: the inner loop of painting.

use glam::{Vec2, Vec4};
use smallvec::SmallVec;

use super::{Imprint, Ink, recipe::Applicator, run::Run, smear::Pickup};
use crate::{
    color::Texel,
    lanes::*,
    layers::{Blender, Companion, Ramp, Shaded, Surround, Under},
    tree::{Brick, BrickBuffer, Texels},
};

/// What one copy of a symmetric stroke has done to a brick. A texel takes the greatest coverage of
/// any copy, so where they overlap the paint is not doubled.
struct Pass {
    copy: usize,
    /// Empty if paint reaches no texel.
    runs: Box<[Run]>,
    /// See [`Ink::lay_out`].
    ink: Box<[[Vec4; LANES]]>,
}

#[derive(Default)]
pub struct WetBrick {
    /// By their copies.
    passes: SmallVec<Pass, 1>,
    /// The runs of the first copy, if they were made before it came.
    laid_out: Option<Box<[Run]>>,
    /// Whether anything has changed since it was last shown.
    stale: bool,
    /// The channel as the stroke found it, and the other layers. Blending always starts from here, so
    /// opacity is a cap, and rounding does not build up.
    found: Option<(Texels, Surround)>,
    /// Whether a [`Ramp`] suits what it found.
    bare: bool,
    /// The channel's new texels, once the passes are given up.
    settled: Option<Texels>,
}

impl Companion for Box<WetBrick> {
    fn prefetch(&self) {
        self.passes.iter().map(|pass| &pass.runs).chain(&self.laid_out).flatten().for_each(Run::prefetch);
    }
}

impl WetBrick {
    /// One that the stroke is heading for.
    pub fn ahead(applicator: &Applicator, brick: &Brick) -> Self {
        Self { laid_out: Some(applicator.lay_out(brick, 0)), ..Self::default() }
    }

    /// The channel's texels with the stroke so far, if it has covered any, and whether they were shown exactly.
    pub fn result(&self, applicator: &Applicator, brick: &Brick) -> Option<(Texels, bool)> {
        let ((before, surround), mut buffer) = (self.found.as_ref()?, BrickBuffer::default());
        let after = self.settled.clone().unwrap_or_else(|| {
            vectorized!(simd => blend_all(simd, applicator, &self.passes, (before, brick.texels()), &mut buffer));
            Texels::new(buffer.first(brick.texels()))
        });
        Some((after, surround.is_exact()))
    }

    /// A copy's pass, which is laid out when the copy first comes.
    #[inline(always)]
    fn pass<S: Simd>(
        &mut self,
        simd: S,
        applicator: &Applicator,
        (brick, under): (&Brick, &Under),
        copy: usize,
    ) -> &mut Pass {
        if let Some(index) = self.passes.iter().position(|pass| pass.copy == copy) {
            return &mut self.passes[index];
        }
        let laid_out = self.laid_out.take_if(|_| copy == 0);
        let (recipe, runs) =
            (&applicator.recipe, laid_out.unwrap_or_else(|| applicator.lay_out(brick, copy)));
        let ink = match runs.is_empty() {
            true => Box::default(),
            false => {
                recipe.ink.lay_out(simd, brick, under.reader(applicator.target), (copy, &recipe.copies[copy]))
            }
        };
        let index = self.passes.partition_point(|pass| pass.copy < copy);
        self.passes.insert(index, Pass { copy, runs, ink });
        &mut self.passes[index]
    }

    /// Adds an imprint, which paints with `pickup` if it is given one.
    #[inline(always)]
    pub fn take<S: Simd>(
        &mut self,
        simd: S,
        applicator: &Applicator,
        (brick, under): (&Brick, &Under),
        imprint: &Imprint,
        pickup: Option<&Pickup>,
    ) {
        let touch = applicator.touch(imprint, brick.key);
        let Pass { runs, ink, .. } = self.pass(simd, applicator, (brick, under), imprint.copy);
        let mut changed = false;
        if pickup.is_none() && !matches!(applicator.recipe.ink, Ink::Varied) {
            for run in runs {
                changed |= run.cover(simd, &touch).1;
            }
        } else {
            for (run, ink) in runs.iter_mut().zip(ink) {
                let before = f32x16::load_array(simd, run.coverage);
                let added = run.cover(simd, &touch).0;
                if !added.simd_gt(0.0).any_true() {
                    continue;
                }
                changed = true;
                if let Some(pickup) = pickup {
                    let ([x, y], added) =
                        (pickup.locate(imprint, brick.key, run.places(simd).0), added.to_array());
                    for (lane, paint) in ink.iter_mut().enumerate() {
                        *paint = paint
                            .lerp(pickup.paint(Vec2::new(x[lane], y[lane])).unwrap_or(*paint), added[lane]);
                    }
                } else {
                    let shares = (added / (added + before * (-added + 1.0)).max(1e-12)).to_array();
                    ink.iter_mut()
                        .zip(shares)
                        .for_each(|(paint, share)| *paint = paint.lerp(imprint.color.extend(1.0), share));
                }
            }
        }
        self.stale |= changed;
    }

    /// Adds the paint that is under an imprint to a pickup.
    #[inline(always)]
    pub fn give<S: Simd>(
        &self,
        simd: S,
        applicator: &Applicator,
        brick: &Brick,
        imprint: &Imprint,
        pickup: &mut Pickup,
    ) {
        let Some(Pass { runs, ink, .. }) = self.passes.iter().find(|pass| pass.copy == imprint.copy) else {
            return;
        };
        let touch = applicator.touch(imprint, brick.key);
        for (run, paints) in runs.iter().zip(ink) {
            let places = pickup.locate(imprint, brick.key, run.places(simd).0);
            pickup.add(brick.key, &places, paints, run.admits(simd, &touch).to_array());
        }
    }

    /// Lays a copy out without painting.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        applicator: &Applicator,
        brick: (&Brick, &Under),
        copy: usize,
    ) {
        self.pass(simd, applicator, brick, copy);
    }

    /// Covers every texel as far as paint reaches it.
    #[inline(always)]
    pub fn flood<S: Simd>(&mut self, simd: S, applicator: &Applicator, brick: (&Brick, &Under)) {
        let runs = &mut self.pass(simd, applicator, brick, 0).runs;
        runs.iter_mut().for_each(|run| run.coverage = run.places(simd).1.to_array());
        self.stale = !runs.is_empty();
    }

    /// Gives back all memory but the result's, when no more paint will come. `blender` has just shown it.
    pub fn settle(&mut self, brick: &Brick, blender: &mut Blender) {
        self.settled = self.found.as_ref().map(|_| Texels::new(blender.wet.first(brick.texels())));
        self.passes = SmallVec::new();
    }

    /// Blends the coverage into the channel's texels, and flattens the stack.
    #[inline(always)]
    pub fn show<S: Simd>(
        &mut self,
        simd: S,
        applicator: &Applicator,
        (brick, under): (&Brick, &Under),
        blender: &mut Blender,
    ) -> Shaded {
        if !std::mem::take(&mut self.stale) {
            return Shaded::Unchanged;
        }
        let (target, extent) = (applicator.target, (brick.key, brick.texels()));
        let (before, surround) = match &mut self.found {
            Some(found) => found,
            unset => {
                self.bare = Ramp::suits(&under.stack, target, brick.key);
                unset.insert((
                    under.reader(target).channel.texels(brick.key),
                    blender.surround(simd, &under.stack, extent, target.layer),
                ))
            }
        };
        blend_all(simd, applicator, &self.passes, (before, brick.texels()), &mut blender.wet);
        match self.bare.then(|| applicator.ramp(&under.stack)).flatten() {
            Some(ramp) => ramp.flatten_wet(blender, brick.texels()),
            None => blender.flatten_wet(simd, &under.stack, extent, (target, surround)),
        }
        Shaded::Painted
    }
}

/// A brick's texels, with the stroke.
#[inline(always)]
fn blend_all<S: Simd>(
    simd: S,
    applicator: &Applicator,
    passes: &[Pass],
    (before, count): (&Texels, usize),
    after: &mut BrickBuffer,
) {
    before.copy_to(after.first(count));
    for (index, texels) in after.0[..count.div_ceil(LANES)].iter_mut().enumerate() {
        *texels = blend(simd, applicator, passes, index, Texelx16::load(simd, texels)).to_array();
    }
}

/// One run of the channel's texels, with the stroke.
#[inline(always)]
fn blend<S: Simd>(
    simd: S,
    applicator: &Applicator,
    passes: &[Pass],
    index: usize,
    before: Texelx16<S>,
) -> Texelx16<S> {
    let zero = splat(simd, 0.0);
    let (mut coverage, mut total, mut ink) =
        (zero, zero, Paintx16 { color: Vec3x16([zero; 3]), alpha: zero });
    for pass in passes {
        let Some(run) = pass.runs.get(index) else { continue };
        let own = f32x16::load_array(simd, run.coverage);
        match pass.ink.get(index) {
            None => coverage = coverage.max(own),
            // Each copy has smeared a version of its own, and they are mixed.
            Some(paints) if applicator.recipe.ink.smears() => {
                (coverage, total) = (coverage.max(own), total + own);
                ink = ink.lerp(Paintx16::load(simd, paints), own / total.max(1e-30));
            }
            // The copy that paints the most wins, and of equals the first, which is the stroke itself.
            Some(paints) => {
                let paint = Paintx16::load(simd, paints);
                let wins = (own * paint.alpha).simd_gt(coverage * 1.001);
                ink = ink.lerp(paint, wins.select(splat(simd, 1.0), zero));
                coverage = wins.select(own * paint.alpha, coverage);
            }
        }
    }
    let (opacity, locked) = (applicator.recipe.opacity, applicator.alpha_lock);
    let added = coverage * opacity;
    let after = match applicator.recipe.ink {
        Ink::Erase if locked => before,
        Ink::Erase => before.with_alpha(before.alpha() * (-added + 1.0)),
        // Over nothing, the colour is the brush's own.
        Ink::Flat(color) if !locked && before.0.simd_eq(0).all_true() => {
            Texelx16::load(simd, &[Texel::opaque(color); LANES]).with_alpha(added)
        }
        Ink::Flat(_) => before.painted(Vec3x16::splat(simd, applicator.color), added, locked),
        Ink::Smudge | Ink::Blur => {
            let mixed = before.paint().lerp(ink, splat(simd, opacity));
            if locked {
                before.painted(mixed.straight(), saturate(mixed.alpha * 1e3), true)
            } else {
                mixed.to_texels()
            }
        }
        _ => before.painted(ink.straight(), added, locked),
    };
    Texelx16(coverage.simd_gt(0.0).select(after.0, before.0))
}
