//! The colour of any point on a figure: the skin's, or on a cap the interior's.

use std::{ops::Range, sync::OnceLock};

use glam::Vec3;

use super::Face;
use crate::{
    document::Document,
    section::{PLANES, PartId},
    tree::Level,
};

/// Where parts overlap, the innermost gives a cap its colour. That is looked up in so many rows.
const ROWS: usize = 4096;

type Row = Vec<(Range<f64>, PartId)>;

pub struct Colors<'a> {
    document: &'a Document,
    model: usize,
    rows: [Vec<OnceLock<Row>>; PLANES],
}

impl<'a> Colors<'a> {
    pub fn new(document: &'a Document, model: usize) -> Self {
        Self { document, model, rows: std::array::from_fn(|_| vec![OnceLock::new(); ROWS]) }
    }

    /// A reader of linear light, on a level or on the finest that there is. It is quick for points that
    /// lie close together.
    pub fn probe(&self) -> impl FnMut(Face, Vec3, Level) -> Vec3 {
        let model = &self.document.models()[self.model];
        let (mut skin, mut interior, mut last) =
            (model.skin.sampler(), model.interior.sampler(), (u32::MAX, Vec3::Z));
        move |face, position, level| match face {
            Face::Skin(triangle) => {
                if last.0 != triangle {
                    last = (triangle, model.mesh().normal(triangle));
                }
                skin(position, last.1, level).truncate()
            }
            Face::Cap { plane, part } => {
                let part =
                    self.innermost(plane.into(), position).unwrap_or(PartId { model: self.model, part });
                let flat = interior(position, Vec3::ZERO, level);
                flat.truncate() + flat.w * self.document.setup().cap_color(part).to_linear()
            }
        }
    }

    /// Of the skin, where it is not refined.
    pub fn base_level(&self) -> Level {
        self.document.models()[self.model].skin.level()
    }

    /// How fine the colour is at a point. A cap's edges are as sharp as the skin's paint.
    pub fn level_at(&self, face: Face, position: Vec3) -> Level {
        let model = &self.document.models()[self.model];
        match face {
            Face::Skin(_) => model.skin.detail().level_at(position),
            Face::Cap { .. } => model.interior.level().max(self.base_level()),
        }
    }

    /// None unless parts overlap on the plane.
    fn innermost(&self, plane: usize, position: Vec3) -> Option<PartId> {
        let cut = self.document.cut(plane).filter(|cut| cut.parts.len() > 1)?;
        let (fit, rows) = (self.document.models()[self.model].mesh().fit(), &self.rows[plane]);
        let (point, middle) =
            (cut.frame.flatten(fit.to_world(position)), cut.frame.flatten(fit.bounds.center()));
        // Twice the cube's side is more than its diagonal.
        let (bottom, height) = (middle.y - fit.size, 2.0 * fit.size / ROWS as f64);
        let index = ((point.y - bottom) / height) as usize;
        let row = rows.get(index)?.get_or_init(|| cut.row(bottom + (index as f64 + 0.5) * height));
        row.iter().find(|(stretch, _)| stretch.contains(&point.x)).map(|&(_, part)| part)
    }
}

/// The level whose texels are the largest that are no larger than a pixel.
pub fn level_for(pixels_per_side: f32) -> Level {
    Level::with_texels(pixels_per_side, 1.0)
}

/// Places that cover a triangle evenly, however many are taken: Roberts's sequence, folded in half.
pub(super) fn scattered_weights(index: usize) -> Vec3 {
    let spot = (glam::Vec2::new(0.754_877_7, 0.569_840_3) * (index + 1) as f32).fract();
    let spot = if spot.element_sum() > 1.0 { 1.0 - spot } else { spot };
    Vec3::new(1.0 - spot.element_sum(), spot.x, spot.y)
}
