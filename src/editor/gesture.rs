//! A stroke as the user makes it: a path of pixels or points, from press to release.

use glam::DVec3;

use super::{CommandError, layers::paintable, outcome::ensure};
use crate::{
    document::{CanvasId, Document, Hit},
    paint::{Brush, Contact, Dab, Mode, PathWalker, Reach, Stroke},
    view::View,
};

/// A path of pixels is probed at least this often, so that it does not step over a thin part.
const LONGEST_PIXEL_STEP: f64 = 2.0;

/// One piece of a path may take this many of the longest steps. More is a mistyped number, and
/// would seem to hang.
const MOST_STEPS: f64 = 1e6;

pub struct Gesture {
    brush: Brush,
    mode: Mode,
    /// None for a path of 3D points.
    view: Option<View>,
    walker: PathWalker,
    /// One for each canvas that a dab has landed on, so the cursor can pass from skin to cap.
    strokes: Vec<(CanvasId, Stroke)>,
}

impl Gesture {
    pub fn new(document: &Document, brush: Brush, mode: Mode, view: Option<View>) -> Self {
        let texels = document
            .models()
            .iter()
            .map(|model| model.mesh().fit().size / f64::from(model.skin.level().resolution()));
        let texel = texels.fold(f64::INFINITY, f64::min);
        // Dabs are never smaller than a texel, so neither is the radius that spaces them.
        let spacing = 2.0 * brush.radius.max(texel) * f64::from(brush.spacing);
        let longest_step = if view.is_some() { LONGEST_PIXEL_STEP } else { spacing };
        Self { brush, mode, view, walker: PathWalker::new(spacing, longest_step), strokes: Vec::new() }
    }

    /// Refuses a path that cannot be walked, before any of it is painted.
    pub fn check(&self, path: &[DVec3]) -> Result<(), CommandError> {
        ensure(path.iter().all(|point| point.is_finite()), "every point must be finite numbers")?;
        ensure(
            self.walker.steps_along(path) <= MOST_STEPS,
            "the path is far too long for this brush; check its points",
        )
    }

    /// Goes on through these points, and returns where dabs fall.
    pub fn follow(&mut self, document: &Document, path: &[DVec3]) -> Vec<Hit> {
        let contact = |hit: Hit, scale| Contact { position: hit.position, scale, surface: hit };
        let probe = |place: DVec3| match &self.view {
            Some(view) => document
                .cast(view.ray(place.truncate()))
                .map(|hit| contact(hit, view.pixel_size(view.camera.depth_of(hit.position)))),
            None => document.nearest(place).map(|hit| contact(hit, 1.0)),
        };
        let mut hits = Vec::new();
        for &point in path {
            self.walker.advance(point, probe, &mut hits);
        }
        hits
    }

    /// The same, and paints them. Returns how many there were.
    pub fn extend(&mut self, document: &mut Document, path: &[DVec3]) -> Result<usize, CommandError> {
        let hits = self.follow(document, path);
        for run in hits.chunk_by(|a, b| a.canvas == b.canvas) {
            let dabs: Vec<Dab> =
                run.iter().map(|hit| Dab { center: hit.position_cube, normal: hit.normal }).collect();
            let id = run[0].canvas;
            let index = match self.strokes.iter().position(|(own, _)| *own == id) {
                Some(index) => index,
                None => self.begin(document, id, &dabs[0])?,
            };
            self.strokes[index].1.add(document.canvas_mut(id), &dabs)?;
        }
        Ok(hits.len())
    }

    /// Returns the new stroke's place in the list.
    fn begin(&mut self, document: &Document, id: CanvasId, first: &Dab) -> Result<usize, CommandError> {
        let (canvas, camera) = (document.canvas(id), self.view.map(|view| view.camera));
        paintable(canvas)?;
        let caps_hide = !id.inside && camera.is_some() && self.brush.reach == Reach::Visible;
        let cutaway =
            if caps_hide { document.cutaway_with_caps(id.model) } else { document.cutaway(id.model).clone() };
        self.strokes.push((id, Stroke::new(canvas, &self.brush, self.mode, camera.as_ref(), cutaway, first)));
        Ok(self.strokes.len() - 1)
    }

    pub fn finish(self, document: &mut Document) {
        let undo = self
            .strokes
            .into_iter()
            .filter_map(|(id, stroke)| Some((id, stroke.finish(document.canvas_mut(id))?)));
        let undo = undo.collect();
        document.record(undo);
    }

    pub fn cancel(self, document: &mut Document) {
        self.strokes.into_iter().for_each(|(id, stroke)| stroke.cancel(document.canvas_mut(id)));
    }
}
