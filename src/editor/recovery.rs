//! Keeping unsaved work in a journal, on a thread of its own, while the user goes on.

use std::{
    io,
    path::{Path, PathBuf},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use super::{CommandError, Editor, SavedState, Workspace};
use crate::{
    formats::{
        Fault,
        project::{Claim, Journal, Origin, Record},
    },
    layers::Mark,
};

/// From one record to the next. With the time to write it, that keeps what a crash loses under five seconds.
const INTERVAL: Duration = Duration::from_secs(2);
/// After a failure the whole document has to be written, which would only fail again at once.
const AFTER_FAILURE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(200);

#[derive(Default)]
struct Files {
    journal: Option<Journal>,
    /// It is kept until the journal has a record.
    replaced: Option<Claim>,
}

impl Files {
    fn retire(&mut self) {
        match self.journal.take() {
            Some(journal) if journal.is_empty() => journal.into_claim().discard(),
            Some(journal) => self.replaced = Some(journal.into_claim()),
            None => {}
        }
    }

    fn add(&mut self, folder: &Path, record: Record, oldest: Mark) -> io::Result<()> {
        let journal = match &mut self.journal {
            Some(journal) => journal,
            none => none.insert(Journal::create(folder, oldest)?),
        };
        journal.add(record).inspect_err(|_| self.retire())?;
        self.replaced.take().into_iter().for_each(Claim::discard);
        Ok(())
    }
}

pub(super) struct Recovery {
    folder: PathBuf,
    /// The writer has them while it runs.
    files: Files,
    writer: Option<JoinHandle<(Files, io::Result<()>)>>,
    /// The state in the last record, whether it was unsaved, and whether a stroke was under way.
    recorded: Option<(SavedState, bool, bool)>,
    due: Instant,
}

impl Recovery {
    fn wait_for_writer(&mut self) -> Result<(), CommandError> {
        let Some(writer) = self.writer.take() else { return Ok(()) };
        let written;
        (self.files, written) = writer
            .join()
            .unwrap_or_else(|_| (Files::default(), Err(io::Error::other("a fault in Octopaint"))));
        written.map_err(|error| {
            (self.recorded, self.due) = (None, Instant::now() + AFTER_FAILURE);
            CommandError::NoRecovery(Box::new(Fault::Unwritable(error).of(&self.folder)))
        })
    }

    /// The user has let go of the document. The next one may have come from a journal.
    pub(super) fn start_over(&mut self, recovered: Option<Claim>) {
        _ = self.wait_for_writer();
        self.files.retire();
        std::mem::replace(&mut self.files.replaced, recovered).into_iter().for_each(Claim::discard);
        (self.recorded, self.due) = (None, Instant::now());
    }
}

impl Editor {
    /// With a folder for [`Self::keep_safe`].
    pub fn with_recovery(self, folder: Option<PathBuf>) -> Self {
        let recovery = folder.map(|folder| Recovery {
            folder,
            files: Files::default(),
            writer: None,
            recorded: None,
            due: Instant::now(),
        });
        Self { recovery, ..self }
    }

    /// Records what has changed, if it is time. Returns how soon to call it again, if that is needed with no
    /// further command.
    pub fn keep_safe(&mut self) -> Result<Option<Duration>, CommandError> {
        let Some(recovery) = &mut self.recovery else { return Ok(None) };
        if recovery.writer.as_ref().is_some_and(|writer| !writer.is_finished()) {
            return Ok(Some(POLL));
        }
        recovery.wait_for_writer()?;
        match recovery.due.checked_duration_since(Instant::now()) {
            Some(wait) => Ok(Some(wait)),
            None => Ok(self.record().then_some(POLL)),
        }
    }

    /// Returns when all changes so far are on the disk.
    pub fn keep_safe_now(&mut self) -> Result<(), CommandError> {
        _ = self.recovery.as_mut().map(Recovery::wait_for_writer);
        self.record();
        self.recovery.iter_mut().try_for_each(Recovery::wait_for_writer)
    }

    /// Starts the writer, unless there is nothing new.
    fn record(&mut self) -> bool {
        let (mid_stroke, unsaved, name) =
            (self.is_mid_stroke(), self.is_mid_stroke() || self.has_unsaved_work(), self.document_name());
        let (Some(recovery), Some(Workspace { document, liquid, source, stamp, .. })) =
            (&mut self.recovery, &mut self.workspace)
        else {
            return false;
        };
        let state = (SavedState::of(document, liquid), unsaved, mid_stroke);
        if !mid_stroke
            && recovery
                .recorded
                .as_ref()
                .map_or(!unsaved && recovery.files.replaced.is_none(), |recorded| *recorded == state)
        {
            return false;
        }
        let mut files = std::mem::take(&mut recovery.files);
        if !mid_stroke && files.journal.as_ref().is_some_and(Journal::is_overgrown) {
            files.retire();
        }
        let oldest = files.journal.as_ref().map_or_else(Mark::next, |journal| journal.oldest);
        let source = source
            .as_ref()
            .and_then(|path| std::path::absolute(path).ok())
            .filter(|path| path.to_str().is_some());
        let origin =
            Origin { name: name.unwrap_or_default(), source: source.map(|path| (path, *stamp)), unsaved };
        let same_cells = files.journal.is_some()
            && recovery.recorded.as_ref().is_some_and(|(old, ..)| old.liquid_version == liquid.version);
        let strokes = self.gesture.as_mut().map_or_default(|gesture| gesture.take_deltas(document, oldest));
        let record =
            Record::take((document, self.view.camera, origin), (liquid.keep(), !same_cells), strokes, oldest);

        let folder = recovery.folder.clone();
        (recovery.recorded, recovery.due) = (Some(state), Instant::now() + INTERVAL);
        recovery.writer = Some(std::thread::spawn(move || {
            // On one thread of its own, so that a stroke never queues behind it.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(io::Error::other);
            let written = pool.and_then(|pool| pool.install(|| files.add(&folder, record, oldest)));
            (files, written)
        }));
        true
    }
}
