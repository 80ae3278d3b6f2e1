//! A stroke or a fill on one canvas, from its first imprint to the change that undoes it.

use std::{
    mem,
    sync::{Arc, OnceLock},
};

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Cloner, Dab, Imprint, Ink, Picture, Reach, Stencil, dab::CELL_DIAGONAL, picture::Alphas, reach::Reacher,
    run::Touch, smear::Pickup, wet_brick::WetBrick,
};
use crate::{
    lanes::vectorized,
    layers::{Canvas, Change, Delta, Mark, Patch, Room, Shaded, Target, TooLarge, Trail},
    mesh::{Bounds, Mesh},
    progress::Progress,
    section::Cutaway,
    tree::{Brick, BrickId, BrickKey, Level},
    view::Camera,
    workers,
};

/// Each brick tests each imprint of a batch, so a long path is painted in pieces.
const IMPRINTS_PER_BATCH: usize = 64;
/// A batch over so many bricks has work for other threads, and so will the next.
const BUSY_BRICKS: usize = 128;
const BRICKS_PER_FLOOD: usize = 4096;
/// A wet brick takes as much memory as so many dry ones in a channel.
const WET_CHANNELS: usize = 3;
/// A brick of the inside has so many times the texels of one on a surface.
const SOLID_BRICK: usize = 8;

/// All that decides how a stroke paints.
#[derive(Clone)]
pub struct Recipe {
    pub ink: Ink,
    pub opacity: f32,
    pub hardness: f32,
    pub depth: f32,
    pub tip: Option<Arc<Picture>>,
    pub reach: Reach,
    pub camera: Option<Camera>,
    pub cutaway: Cutaway,
    /// See [`super::Symmetry::copies`].
    pub copies: Vec<Affine3A>,
    pub stencils: Vec<Stencil>,
    /// The surface under each imprint is refined to this first.
    pub least_level: Level,
    pub room: Room,
}

impl Recipe {
    /// It covers all that it touches, wholly.
    pub fn plain(ink: Ink, room: Room) -> Self {
        let (tip, camera, cutaway, stencils) = Default::default();
        let (reach, copies, least_level) = (Reach::Through, vec![Affine3A::IDENTITY], Level(0));
        Self {
            ink,
            opacity: 1.0,
            hardness: 1.0,
            depth: 1.0,
            tip,
            reach,
            camera,
            cutaway,
            copies,
            stencils,
            least_level,
            room,
        }
    }
}

/// What all bricks of a stroke have in common.
pub(super) struct Applicator {
    pub recipe: Recipe,
    pub target: Target,
    pub alpha_lock: bool,
    /// Of flat ink, in linear light.
    pub color: glam::Vec3,
    mesh: Arc<Mesh>,
    first: Imprint,
    /// For each copy and level, and for each level. They are made when first needed.
    reachers: Vec<[OnceLock<Reacher>; Level::COUNT]>,
    tips: [OnceLock<Alphas>; Level::COUNT],
}

impl Applicator {
    /// A copy is seen by a copy of the eye.
    #[inline]
    pub fn reacher(&self, copy: usize, level: Level) -> &Reacher {
        self.reachers[copy][usize::from(level.0)].get_or_init(|| {
            let (Recipe { reach, camera, cutaway, copies, .. }, to_world) =
                (&self.recipe, self.mesh.fit().world_from_cube());
            let map = to_world * glam::Mat4::from(copies[copy]).as_dmat4() * to_world.inverse();
            let camera = camera.map(|camera| if copy == 0 { camera } else { camera.mapped(map) });
            let first = self.first.copied(copy, &copies[copy]).dab;
            Reacher::new(*reach, camera.as_ref(), (&self.mesh, cutaway), level.resolution() as f32, &first)
        })
    }

    #[inline(always)]
    pub fn touch<'a>(&'a self, imprint: &'a Imprint, key: BrickKey) -> Touch<'a> {
        let Recipe { hardness, depth, ref tip, .. } = self.recipe;
        let width = self.first.radius * key.level().resolution() as f32;
        let tip =
            tip.as_ref().map(|tip| self.tips[usize::from(key.level().0)].get_or_init(|| tip.alphas(width)));
        Touch::new(
            imprint,
            key,
            self.reacher(imprint.copy, key.level()),
            (hardness, (depth < 1.0).then_some(depth), tip),
        )
    }

    /// Whether any of a brick is left by the planes and the stencils.
    fn may_paint(&self, key: BrickKey, inside: bool) -> bool {
        let (cutaway, (min, max), margin) =
            (&self.recipe.cutaway, key.bounds(), CELL_DIAGONAL * key.level().texel());
        let all_there = cutaway.clip.planes.is_empty() || cutaway.treatments.is_some() && !inside;
        (all_there || cutaway.clip.sides_of(Bounds((min - margin).as_dvec3(), (max + margin).as_dvec3())).0)
            && self.recipe.stencils.iter().all(|stencil| stencil.may_open(key))
    }
}

/// The composite shows a stroke as it goes. The layer takes it only at the end, so a save that
/// begins meanwhile sees none of it, and cancelling loses nothing.
pub struct Stroke {
    applicator: Applicator,
    /// Each is none while a frame works on it.
    bricks: FxHashMap<BrickId, Option<Box<WetBrick>>>,
    trail: Trail,
    /// What undoes its refining.
    refined: Patch,
    /// For each copy, what a smudge has picked up.
    carried: Vec<Option<Pickup>>,
}

impl Stroke {
    /// Begins a stroke in the active channel. `first` is where it lands; it is not painted yet.
    pub fn new(canvas: &Canvas, mut recipe: Recipe, first: Imprint) -> Self {
        match canvas.tree().is_solid() {
            true => (recipe.reach, recipe.least_level) = (Reach::Through, Level(0)),
            false => recipe.depth = 1.0,
        }
        let applicator = Applicator {
            target: canvas.active(),
            alpha_lock: canvas.is_alpha_locked(),
            color: if let Ink::Flat(color) = recipe.ink { color.to_linear() } else { glam::Vec3::ZERO },
            mesh: Arc::clone(canvas.tree().mesh()),
            first,
            reachers: recipe.copies.iter().map(|_| Default::default()).collect(),
            tips: Default::default(),
            recipe,
        };
        let carried = vec![None; applicator.reachers.len()];
        Self {
            applicator,
            bricks: FxHashMap::default(),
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
        let mut stroke = Self::new(
            canvas,
            recipe,
            Imprint::ball(Dab { center: glam::Vec3::ZERO, normal: glam::Vec3::Z }, 0.0),
        );
        let ids = stroke.leaves(canvas, 1, |_| true)?;
        for chunk in ids.chunks(BRICKS_PER_FLOOD).take_while(|_| progress.is_wanted()) {
            progress.step("Filling", ids.len().div_ceil(BRICKS_PER_FLOOD) as u32);
            let (applicator, mut touched) = (
                &stroke.applicator,
                chunk.iter().map(|&id| (id, Box::<WetBrick>::default())).collect::<Vec<_>>(),
            );
            canvas.preview(&mut touched, |wet, brick, under, blender, flat| {
                if !progress.is_wanted() {
                    return Shaded::Unchanged;
                }
                let shaded = vectorized!(simd => {
                    wet.flood(simd, applicator, (brick, under));
                    wet.show(simd, applicator, (brick, under), blender, flat)
                });
                wet.settle();
                shaded
            });
            stroke.keep(touched);
        }
        Ok(stroke.finish(canvas))
    }

    pub fn add(&mut self, canvas: &mut Canvas, imprints: &[Imprint]) -> Result<(), TooLarge> {
        for imprints in imprints.chunks(IMPRINTS_PER_BATCH) {
            self.prepare(canvas, imprints)?;
            let ids =
                self.leaves(canvas, WET_CHANNELS, |key| imprints.iter().any(|imprint| imprint.reaches(key)))?;
            if ids.len() >= BUSY_BRICKS {
                workers::keep_awake();
            }
            let mut touched: Vec<_> = ids
                .into_iter()
                .map(|id| (id, self.bricks.get_mut(&id).and_then(Option::take).unwrap_or_default()))
                .collect();
            let smears = self.applicator.recipe.ink.smears();
            if smears {
                imprints.iter().for_each(|imprint| self.smear(canvas, &mut touched, imprint));
            }
            let applicator = &self.applicator;
            canvas.preview(&mut touched, |wet, brick, under, blender, flat| {
                vectorized!(simd => {
                    for imprint in imprints.iter().filter(|imprint| !smears && imprint.reaches(brick.key)) {
                        wet.take(simd, applicator, (brick, under), imprint, None);
                    }
                    wet.show(simd, applicator, (brick, under), blender, flat)
                })
            });
            touched.iter().for_each(|&(id, _)| self.trail.note(canvas.tree()[id].key));
            self.keep(touched);
        }
        Ok(())
    }

    fn keep(&mut self, touched: Vec<(BrickId, Box<WetBrick>)>) {
        self.bricks.extend(touched.into_iter().map(|(id, wet)| (id, Some(wet))));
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
        reaches: impl Fn(BrickKey) -> bool,
    ) -> Result<Vec<BrickId>, TooLarge> {
        let (applicator, inside, room) =
            (&self.applicator, canvas.tree().is_solid(), self.applicator.recipe.room);
        let most = room.bricks(channels) / if inside { SOLID_BRICK } else { 1 };
        let with_normals = applicator.recipe.reach != Reach::Through;
        let ids =
            canvas.bricks_within(with_normals, most, |key| reaches(key) && applicator.may_paint(key, inside));
        ids.filter(|_| self.bricks.len() + self.refined.refined.len() <= most).ok_or(TooLarge(room))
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
            let shares: Vec<Pickup> = reached.par_chunks(BUSY_BRICKS).map(share).collect();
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
        let mut delta = self.trail.take_delta(oldest, self.bricks.keys().map(|&id| tree[id].key), |key| {
            self.bricks.get(&tree.find(key)?)?.as_ref()?.so_far().cloned()
        });
        delta.bricks.retain(|(_, texels)| texels.is_some());
        delta.bricks.iter_mut().for_each(|(_, texels)| {
            *texels = texels.take().and_then(|own| target.of(canvas.layers()).to_store(own))
        });
        (target, delta)
    }

    /// Puts the stroke into its channel, and returns what undoes it, if it changed anything.
    pub fn finish(mut self, canvas: &mut Canvas) -> Option<Change> {
        let result = |(id, wet): (BrickId, Option<Box<WetBrick>>)| {
            wet?.into_result().map(|(texels, exact)| (canvas.tree()[id].key, texels, exact))
        };
        let painted: Vec<_> = self.bricks.into_iter().filter_map(result).collect();
        let undo = canvas.keep_preview(self.applicator.target, painted.into_iter());
        if undo.bricks.is_empty() {
            canvas.apply(Change::Patch(mem::take(&mut self.refined)));
        }
        self.refined.append(undo);
        self.refined.into_change()
    }

    pub fn cancel(self, canvas: &mut Canvas) {
        let keys: Vec<_> = self.bricks.keys().map(|&id| canvas.tree()[id].key).collect();
        canvas.flatten(keys);
        canvas.apply(Change::Patch(self.refined));
    }
}
