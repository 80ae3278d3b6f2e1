//! A stroke on one canvas, from its first dab to the change that undoes it.

use std::{mem, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    Brush, Dab, Reach,
    dab::{CELL_DIAGONAL, Falloff},
    reach::Reacher,
    wet_brick::{Applicator, WetBrick},
};
use crate::{
    color::Texel,
    lanes::vectorized,
    layers::{Canvas, Change},
    mesh::Bounds,
    section::Cutaway,
    tree::{BrickId, BrickKey},
    view::Camera,
    workers,
};

/// Each brick tests each dab of a batch, so a long path is painted in pieces.
const DABS_PER_BATCH: usize = 32;

/// A batch over so many bricks has work for other threads, and so will the next.
const BUSY_BRICKS: usize = 128;

/// A wet brick of surface takes about 2 kB in all, so this bounds a stroke near 3 GB. It is more than
/// most models have at resolution 4096. A brick of the inside has eight times the texels.
const MOST_BRICKS: usize = 1_500_000;

#[derive(Debug, thiserror::Error)]
#[error("the stroke covers too many texels at this resolution; use a smaller brush or shorter strokes")]
pub struct TooLarge;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Paint,
    Erase,
}

/// The composite shows a stroke as it goes. The layer takes it only at the end, so a save that
/// begins meanwhile sees none of it, and cancelling loses nothing.
pub struct Stroke {
    applicator: Applicator,
    bricks: FxHashMap<BrickId, WetBrick>,
}

impl Stroke {
    /// Begins a stroke in the active layer. `first` is where it lands; it is not painted yet.
    pub fn new(
        canvas: &Canvas,
        brush: &Brush,
        mode: Mode,
        camera: Option<&Camera>,
        cutaway: Cutaway,
        first: &Dab,
    ) -> Self {
        let (mesh, texels_per_cube) = (canvas.tree().mesh(), canvas.level().resolution() as f32);
        let inside = canvas.tree().is_solid();
        let reach = if inside { Reach::Through } else { brush.reach };
        let applicator = Applicator {
            layer: canvas.active(),
            mode,
            color: brush.color.to_linear(),
            texel: Texel::opaque(brush.color),
            opacity: brush.opacity,
            flow: brush.flow,
            falloff: Falloff::new((brush.radius / mesh.fit().size) as f32, brush.hardness, texels_per_cube),
            reacher: Reacher::new(reach, camera, (mesh, &cutaway), texels_per_cube, first),
            cutaway,
            inside,
            depth: (inside && brush.depth < 1.0).then_some(brush.depth),
        };
        Self { applicator, bricks: FxHashMap::default() }
    }

    pub fn add(&mut self, canvas: &mut Canvas, dabs: &[Dab]) -> Result<(), TooLarge> {
        let (applicator, mesh) = (&self.applicator, Arc::clone(canvas.tree().mesh()));
        let (cutaway, margin) = (&applicator.cutaway, CELL_DIAGONAL / canvas.level().resolution() as f32);
        let is_there = |key: BrickKey| {
            let (min, max) = key.bounds();
            let all_there =
                cutaway.clip.planes.is_empty() || cutaway.treatments.is_some() && !applicator.inside;
            all_there || cutaway.clip.sides_of(Bounds((min - margin).as_dvec3(), (max + margin).as_dvec3())).0
        };
        let most = if canvas.tree().is_solid() { MOST_BRICKS / 8 } else { MOST_BRICKS };
        for dabs in dabs.chunks(DABS_PER_BATCH) {
            let reaches = |key| dabs.iter().any(|dab| applicator.falloff.reaches(dab, key)) && is_there(key);
            let ids = canvas.bricks_within(applicator.reacher.needs_normals(), most, reaches);
            let ids = ids.filter(|_| self.bricks.len() <= most).ok_or(TooLarge)?;
            if ids.len() >= BUSY_BRICKS {
                workers::keep_awake();
            }
            let mut touched: Vec<_> =
                ids.into_iter().map(|id| (id, mem::take(self.bricks.entry(id).or_default()))).collect();
            canvas.preview(&mut touched, |wet, brick, stack, blender, flat| {
                vectorized!(simd => wet.take(simd, (applicator, &mesh, dabs), (brick, stack), blender, flat))
            });
            self.bricks.extend(touched);
        }
        Ok(())
    }

    /// Puts the stroke into its layer, and returns what undoes it, if it changed anything.
    pub fn finish(self, canvas: &mut Canvas) -> Option<Change> {
        let painted =
            self.bricks.into_iter().filter_map(|(id, wet)| Some((canvas.tree()[id].key, wet.after?)));
        let painted: Vec<_> = painted.collect();
        canvas.keep_preview(self.applicator.layer, painted.into_iter())
    }

    pub fn cancel(self, canvas: &mut Canvas) {
        let keys: Vec<_> = self.bricks.keys().map(|&id| canvas.tree()[id].key).collect();
        canvas.flatten(keys);
    }
}
