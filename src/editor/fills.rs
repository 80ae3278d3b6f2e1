//! The commands that fill the skin: all of it, a part, a smooth patch, like colours, or a gradient.

use std::sync::Arc;

use glam::DVec3;

use super::{CommandError, Editor, PartRef, layers::paintable, outcome::ensure};
use crate::{
    color::{Srgb, Texel},
    document::{CanvasId, Edit, Hit},
    layers::{Change, Channel},
    mesh::SurfacePoint,
    paint::{Faces, Feature, Ink, Recipe, Similar, Stencil, Stroke},
    section::Cutaway,
};

pub const DEFAULT_CREASE: f32 = 30.0;
pub const DEFAULT_TOLERANCE: f32 = 0.12;

impl Editor {
    /// `shown` spares the parts that are hidden.
    pub(super) fn fill(&mut self, color: Option<Srgb>, shown: bool) -> Result<(), CommandError> {
        let (ink, document) = (self.flat(color), self.document()?);
        let (id, skin) = (document.active_skin(), &document.active_model().skin);
        let spares = shown
            && document.setup().parts.iter().any(|(part, style)| part.model == id.model && style.hidden);
        if spares || skin.is_alpha_locked() || document.setup().confine.to != Feature::Anywhere {
            return self.flood(id.model, Ink::Flat(ink), None, spares);
        }
        paintable(skin)?;
        let change = Change::channel(skin.active(), Channel::filled(Texel::opaque(ink)));
        self.document_mut()?.change(change);
        Ok(())
    }

    pub(super) fn fill_part(&mut self, part: &PartRef, color: Option<Srgb>) -> Result<(), CommandError> {
        let part = part.find(self.document()?)?;
        let mesh = self.mesh(part.model)?;
        if mesh.solid().parts().len() == 1 {
            self.document_mut()?.select(part.model);
            return self.fill(color, false);
        }
        let chosen =
            (0..mesh.triangles().len() as u32).map(|triangle| mesh.solid().part_of(triangle) == part.part);
        let ink = Ink::Flat(self.flat(color));
        self.flood(
            part.model,
            ink,
            Some(Stencil::Faces(Arc::new(Faces::new(&mesh, chosen.collect())))),
            false,
        )
    }

    pub(super) fn fill_patch(
        &mut self,
        at: DVec3,
        angle: Option<f32>,
        color: Option<Srgb>,
    ) -> Result<(), CommandError> {
        let (hit, angle) = (self.skin_at(at)?, angle.unwrap_or(DEFAULT_CREASE));
        ensure((0.0..=180.0).contains(&angle), "angle must be from 0 to 180 degrees")?;
        let mesh = self.mesh(hit.canvas.model)?;
        let starts = self.copies_of(&hit)?;
        let faces = Faces::new(
            &mesh,
            Faces::smooth_from(&mesh, starts.iter().map(|start| start.triangle).collect(), angle),
        );
        let ink = Ink::Flat(self.flat(color));
        self.flood(hit.canvas.model, ink, Some(Stencil::Faces(Arc::new(faces))), true)
    }

    pub(super) fn fill_similar(
        &mut self,
        at: DVec3,
        tolerance: Option<f32>,
        color: Option<Srgb>,
    ) -> Result<(), CommandError> {
        let (hit, tolerance) = (self.skin_at(at)?, tolerance.unwrap_or(DEFAULT_TOLERANCE));
        ensure((0.0..=1.0).contains(&tolerance), "tolerance must be from 0 to 1")?;
        let (room, progress) = (self.room(), self.progress.clone());
        let starts = self.copies_of(&hit)?;
        let canvas = self.document_mut()?.canvas_mut(hit.canvas);
        let similar = Similar::spread(canvas, &starts, (tolerance * 255.0).round() as u8, room, &progress)?;
        let similar = Arc::new(similar);
        let ink = Ink::Replacing(Arc::clone(&similar), self.flat(color));
        self.flood(hit.canvas.model, ink, Some(Stencil::Similar(similar)), true)
    }

    /// With no `to_color` it fades away.
    pub(super) fn gradient(
        &mut self,
        ends: [DVec3; 2],
        color: Option<Srgb>,
        to_color: Option<Srgb>,
    ) -> Result<(), CommandError> {
        let (model, fit) =
            (self.document()?.active_skin().model, self.document()?.active_model().mesh().fit());
        let ends = ends.map(|end| fit.to_cube(end).as_vec3());
        ensure(
            ends[0].distance_squared(ends[1]).is_normal(),
            "from and to must be two different points near the model",
        )?;
        let color = self.flat(color);
        let ink = Ink::Gradient {
            ends,
            colors: [color, to_color.unwrap_or(color)],
            alphas: [1.0, f32::from(to_color.is_some())],
        };
        self.flood(model, ink, None, true)
    }

    /// Where a hit and its symmetric copies lie on the surface.
    fn copies_of(&self, hit: &Hit) -> Result<Vec<SurfacePoint>, CommandError> {
        let mesh = self.mesh(hit.canvas.model)?;
        Ok(hit.dab().copies(&mesh, &self.document()?.setup().symmetry.copies(&mesh)))
    }

    /// The given colour, or else the brush's.
    fn flat(&mut self, color: Option<Srgb>) -> Srgb {
        self.remember(color.unwrap_or(self.brush.color));
        color.unwrap_or(self.brush.color)
    }

    /// Fills as one step, whatever the planes cut away.
    fn flood(
        &mut self,
        model: usize,
        ink: Ink,
        stencil: Option<Stencil>,
        spares_hidden: bool,
    ) -> Result<(), CommandError> {
        let (id, room, up, progress) = (CanvasId::skin(model), self.room(), self.up(), self.progress.clone());
        let document = self.document_mut()?;
        paintable(document.canvas(id))?;
        let treatments = document.cutaway(model).treatments.clone().filter(|_| spares_hidden);
        let stencils = stencil.into_iter().chain(document.relief(model, up)).collect();
        let recipe = Recipe {
            stencils,
            cutaway: Cutaway { treatments, ..Cutaway::default() },
            ..Recipe::plain(ink, room)
        };
        let undo = Stroke::flood(document.canvas_mut(id), recipe, &progress)?;
        document.record(undo.map(|change| Edit::Canvas(id, change)).into_iter().collect());
        Ok(())
    }
}
