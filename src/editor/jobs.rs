//! Commands that take long, as jobs that any thread can run. A script runs them at once; the window
//! runs them in the background, and goes on drawing.

use std::path::PathBuf;

use super::{
    Command, CommandError, DisplaySettings, Editor, Liquid, Outcome, SAMPLES, SavedState, Workspace,
    detail::level_of,
    opening::Source,
    slices::{self, SliceOptions},
    uploads::{Uploaded, Uploader},
};
use crate::{
    document::{Document, Revision},
    formats::{
        Opened, Opening, Stamp, Unfinished,
        project::{self, Claim, Origin},
        slices::Stack,
    },
    layers::{Canvas, Change},
    progress::Progress,
};

pub struct Job(Task);

enum Task {
    Open {
        source: Source,
        opening: Opening,
        settings: DisplaySettings,
        uploader: Option<Uploader>,
    },
    Save {
        snapshot: Box<project::Snapshot>,
        path: PathBuf,
        backs_up: bool,
        state: Box<SavedState>,
    },
    /// On a copy of the editor.
    Edit {
        copy: Box<Editor>,
        command: Box<Command>,
        uploader: Option<Uploader>,
    },
    /// The same for a command that changes nothing.
    Export {
        copy: Box<Editor>,
        command: Box<Command>,
    },
    Colors(Unfinished, Option<Uploader>),
    Slice {
        snapshot: Box<Document>,
        stack: Stack,
        folder: PathBuf,
    },
}

/// What [`Editor::finish`] takes in.
pub struct FinishedJob(Finished);

enum Finished {
    Opened {
        opened: Box<Opened>,
        origin: Origin,
        journal: Option<Claim>,
        settings: DisplaySettings,
        uploads: Option<Uploaded>,
    },
    /// With the step that it amended, if it did.
    Edited(Box<Editor>, Outcome, Option<Revision>, Option<Uploaded>),
    Done(Outcome),
    Colored(Box<Canvas>, Option<Uploaded>),
    Saved {
        path: PathBuf,
        stamp: Option<Stamp>,
        state: Box<SavedState>,
        bytes: u64,
    },
}

impl FinishedJob {
    /// The job that must follow this one before the document is changed or saved.
    pub fn take_sequel(&mut self) -> Option<Job> {
        let Finished::Opened { opened, uploads, .. } = &mut self.0 else { return None };
        Some(Job(Task::Colors(opened.unfinished.take()?, uploads.as_ref().map(Uploaded::sequel))))
    }
}

impl Job {
    /// As [`Self::run`], on threads of its own: a stroke meanwhile does not queue behind it. A model is
    /// opened with coarse colours, and the rest is left to [`FinishedJob::take_sequel`].
    pub fn run_aside(self, progress: &Progress) -> Result<FinishedJob, CommandError> {
        let pool = rayon::ThreadPoolBuilder::new().build().expect("the system has threads to give");
        pool.install(|| self.work(true, progress))
    }

    /// Does the work. The editor is not touched, so a failure costs it nothing.
    pub fn run(self, progress: &Progress) -> Result<FinishedJob, CommandError> {
        self.work(false, progress)
    }

    fn work(self, hurried: bool, progress: &Progress) -> Result<FinishedJob, CommandError> {
        Ok(FinishedJob(match self.0 {
            Task::Open { source, opening, settings, uploader } => {
                let (mut opened, origin, journal) = source.open(Opening { hurried, ..opening }, progress)?;
                let uploads = uploader.map(|uploader| uploader.document(&mut opened.document, progress));
                if uploads.is_some() {
                    // Nothing waits for this, and the first cut or pour then need not.
                    let models = opened.document.models().iter();
                    let meshes: Vec<_> = models.map(|model| model.shared_mesh()).collect();
                    std::thread::spawn(move || meshes.iter().for_each(|mesh| _ = mesh.solid()));
                }
                Finished::Opened { opened: Box::new(opened), origin, journal, settings, uploads }
            }
            Task::Edit { mut copy, command, uploader } => {
                copy.progress = progress.clone();
                let replaced = copy
                    .amendable
                    .map(|(_, revision)| revision)
                    .filter(|_| matches!(*command, Command::Amend(_)));
                let outcome = copy.apply(*command)?;
                let document = copy.document_mut()?;
                let uploads = uploader.map(|uploader| uploader.document(document, progress));
                Finished::Edited(copy, outcome, replaced, uploads)
            }
            Task::Export { mut copy, command } => {
                copy.progress = progress.clone();
                Finished::Done(copy.apply(*command)?)
            }
            Task::Colors(unfinished, uploader) => {
                let mut skin = Box::new(unfinished.finish(progress));
                let uploads = uploader.map(|uploader| uploader.skin(&mut skin));
                Finished::Colored(skin, uploads)
            }
            Task::Slice { snapshot, stack, folder } => {
                let (bytes, size) = (stack.write(&folder, &snapshot, progress)?, stack.size(&snapshot));
                let (pixel_size, layer_height) = (stack.pixel, stack.layer_height);
                Finished::Done(Outcome::Sliced {
                    bytes,
                    slices: size.z,
                    size: size.truncate(),
                    pixel_size,
                    layer_height,
                })
            }
            Task::Save { snapshot, path, backs_up, state } => Finished::Saved {
                bytes: snapshot.save(&path, backs_up, progress)?,
                stamp: Stamp::of(&path),
                path,
                state,
            },
        }))
    }
}

impl Editor {
    /// The job for a command that takes long, or none for any other. Until it is finished or dropped,
    /// no other job may begin and the document may not be closed; during an edit it may not change.
    pub fn begin(&mut self, command: &Command) -> Result<Option<Job>, CommandError> {
        self.release();
        let mut opening = Opening { level: None, room: self.whole_room(), hurried: false };
        let (source, branching) = match command {
            Command::Open { path, resolution, branching } => {
                opening.level = resolution.map(level_of).transpose()?;
                (Source::File(path.clone()), *branching)
            }
            Command::Rescue { path } => (Source::Damaged(path.clone()), None),
            Command::Recover { path } => (Source::Journal(path.clone()), None),
            Command::OpenSample { name } => {
                let sample = SAMPLES.iter().find(|sample| sample.name.eq_ignore_ascii_case(name));
                let known = SAMPLES.iter().map(|sample| sample.name.to_owned()).collect();
                (
                    Source::Sample(sample.ok_or(CommandError::Unknown {
                        kind: "sample",
                        name: name.clone(),
                        known,
                    })?),
                    None,
                )
            }
            Command::Save { path } => {
                // Saving the same work again would only push its last version out.
                let backs_up =
                    self.has_unsaved_work() || self.source() != Some(path) || self.has_changed_on_disk(path);
                let Workspace { document, liquid, .. } =
                    self.workspace.as_mut().ok_or(CommandError::NoDocument)?;
                let snapshot = project::Snapshot::new(document, self.view.camera, liquid.keep().clone());
                let state = Box::new(SavedState::of(document, liquid));
                return Ok(Some(Job(Task::Save {
                    snapshot: Box::new(snapshot),
                    path: path.clone(),
                    backs_up,
                    state,
                })));
            }
            &Command::ExportSlices { ref path, axis, resolution, layer_height, skin } => {
                let document = self.document()?;
                let stack = slices::plan_slices(
                    document,
                    &self.view.camera,
                    SliceOptions { axis, resolution, layer_height, skin },
                )?;
                return Ok(Some(Job(Task::Slice {
                    snapshot: Box::new(document.snapshot()),
                    stack,
                    folder: path.clone(),
                })));
            }
            Command::Export(_) => {
                let liquid = &mut self.workspace.as_mut().ok_or(CommandError::NoDocument)?.liquid;
                let liquid = Liquid::new(liquid.keep().clone());
                return Ok(Some(Job(Task::Export {
                    copy: self.copy(liquid)?,
                    command: Box::new(command.clone()),
                })));
            }
            _ if self.takes_long(command) => {
                let liquid = if self.dries(command) { self.liquid_to_dry()? } else { Liquid::default() };
                return Ok(Some(Job(Task::Edit {
                    copy: self.copy(liquid)?,
                    command: Box::new(command.clone()),
                    uploader: self.uploader(self.settings),
                })));
            }
            _ => return Ok(None),
        };
        let settings =
            DisplaySettings { branching: branching.unwrap_or(self.settings.branching), ..self.settings };
        let uploader = self.uploader(settings);
        Ok(Some(Job(Task::Open { source, opening, settings, uploader })))
    }

    /// For another thread. If it has to draw, it opens a GPU of its own.
    fn copy(&self, liquid: Liquid) -> Result<Box<Self>, CommandError> {
        let document = self.document()?.snapshot();
        let workspace = Some(Workspace {
            saved: SavedState::of(&document, &liquid),
            document,
            liquid,
            source: None,
            stamp: None,
        });
        let (brush, recent, decal) = (self.brush.clone(), self.recent.clone(), self.decal.clone());
        let Self { view, limits, amendable, settings, .. } = *self;
        Ok(Box::new(Self {
            workspace,
            view,
            brush,
            limits,
            recent,
            decal,
            amendable,
            settings,
            ..Self::new(None)
        }))
    }

    pub fn finish(&mut self, job: FinishedJob) -> Outcome {
        match job.0 {
            Finished::Done(outcome) => outcome,
            Finished::Colored(skin, uploads) => {
                if let Ok(document) = self.document_mut() {
                    document.canvas_mut(document.active_skin()).apply(Change::Whole(skin));
                }
                self.finish_uploads(uploads);
                Outcome::Done {}
            }
            Finished::Edited(copy, outcome, replaced, uploads) => {
                if let (Some(workspace), Some(edited)) = (&mut self.workspace, copy.workspace) {
                    if edited.liquid.version != edited.saved.liquid_version {
                        workspace.liquid.end();
                    }
                    // Freeing the old one's maps would hold up the window.
                    let old = std::mem::replace(&mut workspace.document, edited.document);
                    rayon::spawn(|| drop(old));
                }
                (self.recent, self.decal, self.amendable) = (copy.recent, copy.decal, copy.amendable);
                replaced.into_iter().for_each(|revision| self.follow_amendment(revision));
                self.finish_uploads(uploads);
                outcome
            }
            Finished::Saved { path, stamp, state, bytes } => {
                if let Some(workspace) = &mut self.workspace {
                    (workspace.source, workspace.stamp, workspace.saved) = (Some(path), stamp, *state);
                }
                Outcome::Written { bytes }
            }
            Finished::Opened { opened, origin, journal, settings, uploads } => {
                let outcome = self.take_opened(*opened, origin, journal);
                self.settings = settings;
                self.finish_uploads(uploads);
                outcome
            }
        }
    }
}
