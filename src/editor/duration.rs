//! Telling beforehand which commands would hold up the window.

use super::{Command, Editor};
use crate::{
    document::{Edit, Way},
    paint::Feature,
};

/// Flattening or uploading so many bricks takes less than a tenth of a second.
pub(super) const QUICK_BRICKS: usize = 30_000;
/// So does drying liquid into so many.
const QUICK_DRIED_BRICKS: f64 = 15_000.0;
/// So does placing a decal this wide.
const QUICK_DECAL_TEXELS: f64 = 700.0;

impl Editor {
    /// Whether an edit of the document may take more than a tenth of a second.
    pub fn takes_long(&self, command: &Command) -> bool {
        use Command::*;
        let Ok(document) = self.document() else { return false };
        let (skin, setup) = (&document.active_model().skin, document.setup());
        let work = |edit: &Edit| match edit {
            Edit::Canvas(id, change) => change.work(document.canvas(*id)),
            Edit::Insert { member, .. } => member.model.skin.painted_bricks(),
            _ => 0,
        };
        let travel = |way| {
            !self.has_liquid()
                && document
                    .history()
                    .next(way)
                    .is_some_and(|step| step.iter().map(work).sum::<usize>() > QUICK_BRICKS)
        };
        let full = skin.painted_bricks() > QUICK_BRICKS;
        let run = self.liquid().and_then(|liquid| liquid.run()).filter(|_| self.dries(command));
        let dried = run.map_or(0.0, |run| run.bricks_at(document.models()[run.model].skin.level()));
        match command {
            _ if dried > QUICK_DRIED_BRICKS => true,
            FillInterior { .. }
            | FillInteriorFromSkin { .. }
            | FillPart { .. }
            | FillPatch { .. }
            | FillSimilar { .. }
            | Gradient { .. }
            | Photo { .. } => true,
            Refine { .. } | Coarsen { .. } | Resolution { .. } | AddModel { .. } | Reload { .. } => true,
            Fill { .. } => {
                full || skin.is_alpha_locked()
                    || setup.confine.to != Feature::Anywhere
                    || !setup.parts.is_empty()
            }
            Layer(_)
            | MoveLayer { .. }
            | DuplicateLayer { .. }
            | MergeLayer { .. }
            | RemoveLayer { .. }
            | AddMask { .. }
            | RemoveMask { .. } => full,
            Decal(decal) => {
                decal.width / skin.tree().mesh().fit().size * f64::from(skin.level().resolution())
                    > QUICK_DECAL_TEXELS
            }
            Amend(command) => self.takes_long(command),
            Undo => travel(Way::Undo),
            Redo => travel(Way::Redo),
            _ => false,
        }
    }
}
