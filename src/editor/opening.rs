//! Where a document comes from, and how the editor begins with it.

use super::{Command, Editor, Liquid, Navigation, Outcome, SavedState, Workspace};
use crate::{
    formats::{
        self, Fault, Opened, Opening, Stamp,
        project::{self, Claim, Origin},
    },
    progress::Progress,
    view::UpAxis,
};
use std::path::{Path, PathBuf};

/// The radius of the brush when the first model opens, as a share of its longest side.
const FIRST_RADIUS: f64 = 0.03;

pub(super) enum Source {
    File(PathBuf),
    Sample(&'static super::Sample),
    Damaged(PathBuf),
    Journal(PathBuf),
}

impl Source {
    /// With where it came from, and any journal that held it.
    pub(super) fn open(
        &self,
        opening: Opening,
        progress: &Progress,
    ) -> Result<(Opened, Origin, Option<Claim>), formats::FileError> {
        let origin = |source, unsaved| Origin { name: String::new(), source, unsaved };
        match self {
            Self::File(path) => {
                let stamp = Stamp::of(path);
                Ok((
                    formats::open(path, opening, progress)?,
                    origin(Some((path.clone(), stamp)), false),
                    None,
                ))
            }
            Self::Sample(sample) => {
                let opened = project::read(sample.project, opening.room, progress);
                Ok((opened.map_err(|fault| fault.of(Path::new(sample.name)))?, origin(None, false), None))
            }
            Self::Damaged(path) if project::is_journal(path) => {
                Ok((Self::Journal(path.clone()).open(opening, progress)?.0, origin(None, true), None))
            }
            Self::Damaged(path) => {
                let opened =
                    formats::read_text(path).and_then(|text| project::rescue(&text, opening.room, progress));
                Ok((opened.map_err(|fault| fault.of(path))?, origin(None, true), None))
            }
            Self::Journal(path) => {
                let claim = Claim::new(path).map_err(|error| Fault::Unreadable(error).of(path))?;
                let (opened, origin) = claim.open(opening.room, progress).map_err(|fault| fault.of(path))?;
                Ok((opened, origin, Some(claim)))
            }
        }
    }
}

impl Editor {
    pub(super) fn take_opened(&mut self, opened: Opened, origin: Origin, journal: Option<Claim>) -> Outcome {
        let Opened { document, spill, camera, warnings, .. } = opened;
        let liquid = Liquid::new(spill);
        let (bounds, outcome) = (document.bounds(), Outcome::opened(&document, warnings));
        // The brush keeps its size against the model, whatever the new one's units are.
        match self.brush_scale.replace(bounds.longest_side()) {
            Some(before) => self.brush.radius *= bounds.longest_side() / before,
            None if !self.radius_given => self.brush.radius = FIRST_RADIUS * bounds.longest_side(),
            None => {}
        }
        let ((source, stamp), saved) = (origin.source.unzip(), SavedState::of(&document, &liquid));
        let (saved, stamp) = (if origin.unsaved { saved.never() } else { saved }, stamp.flatten());
        self.view.camera = camera.unwrap_or_default();
        if camera.is_none() {
            super::navigation::first_look(&mut self.view, &document);
        }
        self.set_workspace(Some(Workspace { document, liquid, source, stamp, saved }), journal);
        outcome
    }

    /// Stands a model that was just opened on its Z axis, if its format is for printing. That is no change to save.
    pub fn stand_print_upright(&mut self) {
        if self.source().is_some_and(formats::is_for_printing)
            && self.apply(Command::Navigate(Navigation::Up(UpAxis::Z))).is_ok()
            && let Some(Workspace { document, liquid, saved, .. }) = &mut self.workspace
        {
            *saved = SavedState::of(document, liquid);
        }
    }
}
