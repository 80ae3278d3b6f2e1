//! A stroke as the user makes it: a path of pixels or points, from press to release.

use glam::DVec3;

use super::{CommandError, layers::paintable, outcome::ensure};
use crate::{
    document::{Document, Hit},
    paint::{Brush, Contact, Dab, Mode, PathWalker, Stroke},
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
    /// From the first dab on, with the model that it stays on.
    stroke: Option<(usize, Stroke)>,
}

impl Gesture {
    pub fn new(
        document: &Document,
        brush: Brush,
        mode: Mode,
        view: Option<View>,
    ) -> Result<Self, CommandError> {
        paintable(&document.active_model().skin)?;
        let texels = document
            .models()
            .iter()
            .map(|model| model.mesh().fit().size / f64::from(model.skin.level().resolution()));
        let texel = texels.fold(f64::INFINITY, f64::min);
        // Dabs are never smaller than a texel, so neither is the radius that spaces them.
        let spacing = 2.0 * brush.radius.max(texel) * f64::from(brush.spacing);
        let longest_step = if view.is_some() { LONGEST_PIXEL_STEP } else { spacing };
        Ok(Self { brush, mode, view, walker: PathWalker::new(spacing, longest_step), stroke: None })
    }

    /// Refuses a path that cannot be walked, before any of it is painted.
    pub fn check(&self, path: &[DVec3]) -> Result<(), CommandError> {
        ensure(path.iter().all(|point| point.is_finite()), "every point must be finite numbers")?;
        ensure(
            self.walker.steps_along(path) <= MOST_STEPS,
            "the path is far too long for this brush; check its points",
        )
    }

    /// Goes on through these points, and returns how many dabs that painted.
    pub fn extend(&mut self, document: &mut Document, path: &[DVec3]) -> Result<usize, CommandError> {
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

        let dab = |hit: &Hit| Dab { center: hit.point.position, normal: hit.point.normal };
        let (model, stroke) = match (&mut self.stroke, hits.first()) {
            (_, None) => return Ok(0),
            (Some(begun), _) => begun,
            (unbegun, Some(first)) => {
                let (skin, camera) =
                    (&document.models()[first.model].skin, self.view.map(|view| view.camera));
                paintable(skin)?;
                unbegun.insert((
                    first.model,
                    Stroke::new(skin, &self.brush, self.mode, camera.as_ref(), &dab(first)),
                ))
            }
        };
        let dabs: Vec<Dab> = hits.iter().filter(|hit| hit.model == *model).map(dab).collect();
        stroke.add(document.skin_mut(*model), &dabs)?;
        Ok(dabs.len())
    }

    pub fn finish(self, document: &mut Document) {
        if let Some((model, stroke)) = self.stroke
            && let Some(undo) = stroke.finish(document.skin_mut(model))
        {
            document.record(model, undo);
        }
    }

    pub fn cancel(self, document: &mut Document) {
        if let Some((model, stroke)) = self.stroke {
            stroke.cancel(document.skin_mut(model));
        }
    }
}
