//! The commands that fill and sample the inside of models.

use glam::DVec3;

use super::{CommandError, Editor, Outcome, PartRef, outcome::ensure};
use crate::{
    document::{CanvasId, Document, Edit, Model, Step},
    layers::{Canvas, Change, Channel},
    paint::{self, Filling},
    progress::Progress,
    section::PartId,
    tree::{Detail, Level},
};

/// Each doubling takes eight times the memory of a fill.
pub const INTERIOR_RESOLUTIONS: [u32; 7] = [16, 32, 64, 128, 256, 512, 1024];

impl Editor {
    pub(super) fn fill_interior(
        &mut self,
        part: Option<PartRef>,
        filling: &Filling,
    ) -> Result<(), CommandError> {
        let document = self.document()?;
        self.room().take(document.models().iter().map(|model| filling.bytes(&model.interior)).sum())?;
        let step =
            fill(document, part.map(|part| part.find(document)).transpose()?, filling, &self.progress)?;
        self.document_mut()?.edit(step);
        Ok(())
    }
}

/// The changes that fill a part, or every model.
fn fill(
    document: &Document,
    part: Option<PartId>,
    filling: &Filling,
    progress: &Progress,
) -> Result<Step, CommandError> {
    if let Filling::Bands { bands, .. } = filling {
        let depths = || std::iter::once(0.0).chain(bands.iter().map(|band| band.depth));
        ensure(
            depths().is_sorted_by(|a, b| a < b),
            "each band's depth must be above zero and above the one before",
        )?;
    }
    let models = document
        .models()
        .iter()
        .enumerate()
        .filter(|(model, _)| part.is_none_or(|part| part.model == *model));
    let solid = |(_, model): &(usize, &Model)| {
        let parts = model.mesh().solid().parts();
        part.map_or_else(
            || parts.iter().any(|own| own.volume > 0.0),
            |part| parts[part.part as usize].volume > 0.0,
        )
    };
    let changes: Vec<_> = (models.filter(solid))
        .map(|(index, model)| {
            let change = paint::fill_interior(
                &model.skin,
                &model.interior,
                part.map(|part| part.part),
                filling,
                progress,
            );
            Edit::Canvas(CanvasId { model: index, inside: true }, change)
        })
        .collect();
    ensure(
        !changes.is_empty(),
        "that is an open sheet, or a patch of another part's skin, and has no inside to fill",
    )?;
    Ok(changes)
}

fn change_interiors(document: &mut Document, change: impl Fn(&Canvas) -> Change) {
    document.edit(
        document
            .canvas_ids()
            .filter(|id| id.inside)
            .map(|id| Edit::Canvas(id, change(document.canvas(id))))
            .collect(),
    );
}

pub fn clear_interior(document: &mut Document) {
    change_interiors(document, |_| Change::Color { layer: 0, color: Channel::default() });
}

pub fn set_interior_resolution(document: &mut Document, resolution: u32) -> Result<(), CommandError> {
    let level = Level::with_resolution(resolution).filter(|_| INTERIOR_RESOLUTIONS.contains(&resolution));
    let level =
        level.ok_or(CommandError::Invalid("resolution must be a power of two from 16 to 1024".to_owned()))?;
    if document.models().iter().any(|model| model.interior.level() != level) {
        let painted = document
            .models()
            .iter()
            .flat_map(|model| model.interior.layers())
            .any(|layer| !layer.color.bricks.is_empty());
        ensure(!painted, "the inside is painted already; clear it before changing its resolution")?;
        change_interiors(document, |old| {
            Change::Whole(Box::new(Canvas::new(
                old.tree().empty(),
                Detail::uniform(level),
                None,
                old.layers().to_vec(),
            )))
        });
    }
    Ok(())
}

pub fn sample_interior(document: &Document, points: &[DVec3]) -> Result<Outcome, CommandError> {
    ensure(points.iter().all(|point| point.is_finite()), "every point must be finite numbers")?;
    let color = |&point: &DVec3| document.part_at(point).map(|part| document.interior_color(part, point).0);
    Ok(Outcome::InteriorColors { colors: points.iter().map(color).collect() })
}
