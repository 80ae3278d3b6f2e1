//! A stroke or a fill on one canvas, from its first imprint to the change that undoes it.

use std::{mem, sync::Arc};

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{
    Cloner, Dab, Imprint, Ink, Recipe, recipe::Applicator, scout::Scout, smear::Pickup, wet_brick::WetBrick,
    wet_bricks::WetBricks,
};
use crate::{
    lanes::vectorized,
    layers::{Blender, Canvas, Change, Delta, Mark, Patch, Shaded, Target, TooLarge, Trail, Under},
    progress::Progress,
    tree::{Brick, BrickId, BrickKey, Level},
};

/// Each brick tests each imprint of a batch, so a long path is painted in pieces.
const IMPRINTS_PER_BATCH: usize = 64;
const BRICKS_PER_TASK: usize = 128;
const BRICKS_PER_FLOOD: usize = 4096;
/// A wet brick takes as much memory as so many dry ones in a channel.
const WET_CHANNELS: usize = 3;
/// A brick of the inside has so many times the texels of one on a surface.
const SOLID_BRICK: usize = 8;

/// The composite shows a stroke as it goes. The layer takes it only at the end, so a save that
/// begins meanwhile sees none of it, and cancelling loses nothing.
pub struct Stroke {
    applicator: Arc<Applicator>,
    bricks: WetBricks,
    trail: Trail,
    /// What undoes its refining.
    refined: Patch,
    /// For each copy, what a smudge has picked up.
    carried: Vec<Option<Pickup>>,
    scout: Scout,
}

impl Stroke {
    /// Begins a stroke in the active channel. `first` is where it lands; it is not painted yet.
    pub fn new(canvas: &Canvas, recipe: Recipe, first: Imprint) -> Self {
        let carried = vec![None; recipe.copies.len()];
        let applicator = Arc::new(Applicator::new(canvas, recipe, first));
        Self {
            scout: Scout::new(canvas, &applicator, first),
            applicator,
            bricks: WetBricks::default(),
            trail: Trail::default(),
            refined: Patch::default(),
            carried,
        }
    }

    /// Paints all that a recipe's stencils let through, and returns what undoes it.
    pub fn flood(
        canvas: &mut Canvas,
        recipe: Recipe,
        progress: &Progress,
    ) -> Result<Option<Change>, TooLarge> {
        let mut stroke =
            Self::new(canvas, recipe, Imprint::ball(Dab { center: Vec3::ZERO, normal: Vec3::Z }, 0.0));
        let ids = stroke.leaves(canvas, 1, |_| true)?;
        for chunk in ids.chunks(BRICKS_PER_FLOOD).take_while(|_| progress.is_wanted()) {
            progress.step("Filling", ids.len().div_ceil(BRICKS_PER_FLOOD) as u32);
            let (applicator, mut touched) = (&stroke.applicator, stroke.bricks.lend(chunk));
            canvas.preview(&mut touched, |wet, brick, under, blender| {
                if !progress.is_wanted() {
                    return Shaded::Unchanged;
                }
                let shaded = vectorized!(simd => {
                    wet.flood(simd, applicator, (brick, under));
                    wet.show(simd, applicator, (brick, under), blender)
                });
                wet.settle(brick, blender);
                shaded
            });
            stroke.bricks.give_back(touched);
        }
        Ok(stroke.finish(canvas))
    }

    pub fn add(&mut self, canvas: &mut Canvas, imprints: &[Imprint]) -> Result<(), TooLarge> {
        for imprints in imprints.chunks(IMPRINTS_PER_BATCH) {
            self.scout.meet(canvas, &mut self.bricks, imprints);
            self.prepare(canvas, imprints)?;
            let ids =
                self.leaves(canvas, WET_CHANNELS, |key| imprints.iter().any(|imprint| imprint.reaches(key)))?;
            let most = self.applicator.recipe.room.bricks(WET_CHANNELS).saturating_sub(self.bricks.ids.len());
            self.scout.send(canvas, &self.applicator, imprints, most);
            self.paint(canvas, ids, imprints);
        }
        Ok(())
    }

    fn paint(&mut self, canvas: &mut Canvas, ids: Vec<BrickId>, imprints: &[Imprint]) {
        let mut touched = self.bricks.lend(&ids);
        let smears = self.applicator.recipe.ink.smears();
        if smears {
            imprints.iter().for_each(|imprint| self.smear(canvas, &mut touched, imprint));
        }
        let (applicator, imprints) = (&self.applicator, if smears { &[] } else { imprints });
        let shade = |wet: &mut Box<WetBrick>, brick: &Brick, under: &Under, blender: &mut Blender| {
            vectorized!(simd => {
                for imprint in imprints {
                    if imprints.len() == 1 || imprint.reaches(brick.key) {
                        wet.take(simd, applicator, (brick, under), imprint, None);
                    }
                }
                wet.show(simd, applicator, (brick, under), blender)
            })
        };
        canvas.preview(&mut touched, shade);
        self.trail.note(ids.iter().map(|&id| canvas.tree()[id].key));
        self.bricks.give_back(touched);
    }

    /// Refines under imprints, and voxelises what they will clone.
    fn prepare(&mut self, canvas: &mut Canvas, imprints: &[Imprint]) -> Result<(), TooLarge> {
        let Recipe { ref ink, ref copies, least_level, room, .. } = self.applicator.recipe;
        if least_level > canvas.level() {
            let balls: Vec<(Vec3A, f32)> =
                imprints.iter().map(|imprint| (imprint.dab.center.into(), imprint.radius)).collect();
            self.refined.append(canvas.refine(&balls, least_level, room)?);
        }
        if let Ink::Clone(cloner) = ink {
            let source = |imprint: &Imprint| {
                let aim = imprint.dab.center + copies[imprint.copy].transform_vector3(cloner.offset);
                let center =
                    self.applicator.mesh.nearest(aim.as_dvec3()).map_or(aim, |nearest| nearest.position);
                (Vec3A::from(center), imprint.radius + Cloner::margin(canvas.level()))
            };
            let sources: Vec<_> = imprints.iter().map(source).collect();
            let reaches =
                |key: BrickKey| sources.iter().any(|&(center, radius)| key.meets_ball(center, radius));
            canvas.bricks_within(false, room.bricks(0), reaches).ok_or(TooLarge(room))?;
        }
        Ok(())
    }

    fn leaves(
        &self,
        canvas: &mut Canvas,
        channels: usize,
        reaches: impl Fn(BrickKey) -> bool + Sync,
    ) -> Result<Vec<BrickId>, TooLarge> {
        let (applicator, inside, room) =
            (&self.applicator, self.applicator.inside, self.applicator.recipe.room);
        let most = room.bricks(channels) / if inside { SOLID_BRICK } else { 1 };
        let ids = canvas
            .bricks_within(applicator.needs_normals(), most, |key| reaches(key) && applicator.may_paint(key));
        ids.filter(|_| self.bricks.ids.len() + self.refined.refined.len() <= most).ok_or(TooLarge(room))
    }

    /// One imprint of a smudge or a blur. Each has to see what the one before has done.
    fn smear(&mut self, canvas: &Canvas, touched: &mut [(BrickId, Box<WetBrick>)], imprint: &Imprint) {
        let (applicator, under, blurs) =
            (&self.applicator, canvas.under(), matches!(self.applicator.recipe.ink, Ink::Blur));
        let mut reached: Vec<_> = touched
            .iter_mut()
            .map(|(id, wet)| (&under.tree[*id], &mut **wet))
            .filter(|(brick, _)| imprint.reaches(brick.key))
            .collect();
        let pick_up = |reached: &mut [(&Brick, &mut WetBrick)]| {
            let texel = reached
                .iter()
                .map(|(brick, _)| brick.key.level().texel())
                .fold(Level::FINEST.texel(), f32::max);
            let share = |bricks: &[(&Brick, &mut WetBrick)]| {
                let mut pickup = Pickup::new(imprint, texel, blurs);
                vectorized!(simd => for (brick, wet) in bricks { wet.give(simd, applicator, brick, imprint, &mut pickup) });
                pickup
            };
            // They are joined in a fixed order, so that the threads make no difference.
            let shares: Vec<Pickup> = reached.par_chunks(BRICKS_PER_TASK).map(share).collect();
            shares.into_iter().reduce(Pickup::joined)
        };
        let each = |reached: &mut [(&Brick, &mut WetBrick)], pickup: Option<&Pickup>| {
            reached.par_iter_mut().with_min_len(16).for_each(|(brick, wet)| {
                vectorized!(simd => match pickup {
                    Some(_) => wet.take(simd, applicator, (brick, &under), imprint, pickup),
                    None => wet.prepare(simd, applicator, (brick, &under), imprint.copy),
                })
            });
        };
        each(&mut reached, self.carried[imprint.copy].as_ref());
        let pickup = pick_up(&mut reached);
        match blurs {
            true => each(&mut reached, pickup.as_ref()),
            false => self.carried[imprint.copy] = pickup,
        }
    }

    /// Its channel, and the bricks that it would give that, as far as they are not recorded yet.
    pub fn take_delta(&mut self, canvas: &Canvas, oldest: Mark) -> (Target, Delta) {
        let (target, tree) = (self.applicator.target, canvas.tree());
        let mut delta =
            self.trail.take_delta(oldest, self.bricks.ids.iter().map(|&id| tree[id].key), |key| {
                let id = tree.find(key)?;
                Some(self.bricks.get(id)?.result(&self.applicator, &tree[id])?.0)
            });
        delta.bricks.retain(|(_, texels)| texels.is_some());
        delta.bricks.iter_mut().for_each(|(_, texels)| {
            *texels = texels.take().and_then(|own| target.of(canvas.layers()).to_store(own))
        });
        (target, delta)
    }

    /// Puts the stroke into its channel, and returns what undoes it, if it changed anything.
    pub fn finish(mut self, canvas: &mut Canvas) -> Option<Change> {
        let result = |(id, wet): (BrickId, Box<WetBrick>)| {
            let brick = &canvas.tree()[id];
            wet.result(&self.applicator, brick).map(|(texels, exact)| (brick.key, texels, exact))
        };
        let ids = mem::take(&mut self.bricks.ids);
        let bricks = self.bricks.lend(&ids);
        let painted = bricks.into_par_iter().with_min_len(BRICKS_PER_TASK).filter_map(result).collect();
        let undo = canvas.keep_preview(self.applicator.target, painted);
        if undo.bricks.is_empty() {
            canvas.apply(Change::Patch(mem::take(&mut self.refined)));
        }
        self.refined.append(undo);
        self.refined.into_change()
    }

    pub fn cancel(self, canvas: &mut Canvas) {
        let keys: Vec<_> = self.bricks.ids.iter().map(|&id| canvas.tree()[id].key).collect();
        canvas.flatten(keys);
        canvas.apply(Change::Patch(self.refined));
    }
}
