//! The slanted lines that mark a cut.

use glam::DVec2;

use super::{Line, lines::on_cap};
use crate::{document::Document, section::PartId};

/// Along the scene's longest side.
pub const HATCH_LINES: f64 = 48.0;

/// The direction across a part's hatching, on its cut. Neighbouring parts are hatched across each other.
pub fn hatch_slant(part: PartId) -> DVec2 {
    DVec2::new(if part.part.is_multiple_of(2) { -1.0 } else { 1.0 }, 1.0).normalize()
}

pub(super) fn lines(document: &Document) -> Vec<Line> {
    let (bounds, mut lines) = (document.bounds(), Vec::new());
    let spacing = bounds.longest_side() / HATCH_LINES;
    let count = (bounds.radius() / spacing).ceil() as i32;
    for (index, plane) in document.setup().sections.active() {
        let frame = document.cut(index).expect("the plane is set").frame;
        for slant in [0, 1].map(|part| hatch_slant(PartId { model: 0, part })) {
            let cut = document.cut_by(plane.kept(bounds), frame.right * slant.x + frame.up * slant.y);
            for y in (-count..=count).map(|line| f64::from(line) * spacing) {
                let own = cut.row(y).into_iter().filter(|&(_, part)| hatch_slant(part) == slant);
                lines.extend(own.filter_map(|(stretch, _)| {
                    on_cap(
                        document,
                        index,
                        [stretch.start, stretch.end].map(|x| cut.frame.lift(DVec2::new(x, y))),
                    )
                }));
            }
        }
    }
    lines
}
