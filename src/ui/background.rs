//! Work on other threads, and what the window says of it meanwhile.

use std::{path::Path, sync::mpsc, time::Instant};

use super::wording;
use crate::{
    editor::{Command, CommandError, FinishedJob, Job},
    progress::Progress,
};

/// A result that a thread will deliver.
pub struct Pending<T>(pub mpsc::Receiver<T>);

impl<T: Send + 'static> Pending<T> {
    /// Wakes the window when the work is done.
    pub fn spawn(ctx: &egui::Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), ctx) = (mpsc::channel(), ctx.clone());
        std::thread::spawn(move || {
            // The receiver is gone if the user cancelled.
            _ = sender.send(work());
            ctx.request_repaint();
        });
        Self(receiver)
    }
}

pub struct Running {
    pub command: Command,
    pub progress: Progress,
    pub since: Instant,
    /// It finishes the colours of a model that is shown already.
    pub is_sequel: bool,
    result: Pending<Result<FinishedJob, CommandError>>,
}

impl Running {
    pub fn new(ctx: &egui::Context, command: Command, job: Job) -> Self {
        let progress = Progress::default();
        let reported = progress.clone();
        Self {
            command,
            progress,
            since: Instant::now(),
            is_sequel: false,
            result: Pending::spawn(ctx, move || job.run_aside(&reported)),
        }
    }

    pub fn sequel(ctx: &egui::Context, command: Command, job: Job) -> Self {
        Self { is_sequel: true, ..Self::new(ctx, command, job) }
    }

    /// Once it is over.
    pub fn result(&self) -> Option<Result<FinishedJob, CommandError>> {
        match self.result.0.try_recv() {
            Ok(result) => Some(result),
            Err(mpsc::TryRecvError::Empty) => None,
            Err(mpsc::TryRecvError::Disconnected) => Some(Err(CommandError::JobLost)),
        }
    }

    pub fn wait(self) -> Result<FinishedJob, CommandError> {
        self.result.0.recv().unwrap_or(Err(CommandError::JobLost))
    }

    /// What is being done, and what is said when it has been.
    pub fn words(&self) -> (String, Option<String>) {
        let about = |doing: &str, done: &str, path: &Path| {
            let name = wording::file_name(path);
            (format!("{doing} {name}"), (!done.is_empty()).then(|| format!("{done} {name}")))
        };
        match &self.command {
            _ if self.is_sequel => ("Taking in the colours".to_owned(), None),
            Command::Export(export) => about("Exporting", "Exported", &export.path),
            Command::Open { path, .. } => about("Opening", "", path),
            Command::Rescue { path } => about("Rescuing", "Rescued", path),
            Command::Recover { .. } => {
                ("Recovering your work".to_owned(), Some("Recovered; save it to keep it".to_owned()))
            }
            Command::OpenSample { name } => about("Opening", "", Path::new(name)),
            Command::Save { path } => about("Saving", "Saved", path),
            Command::ExportSlices { path, .. } => about("Exporting", "Exported", path),
            Command::AddModel { path, .. } => about("Adding", "Added", path),
            Command::Reload { .. } => ("Reloading the mesh".to_owned(), Some("Reloaded the mesh".to_owned())),
            Command::FillInterior { .. } | Command::FillInteriorFromSkin { .. } => {
                ("Filling the inside".to_owned(), None)
            }
            Command::Dry => ("Drying the liquid".to_owned(), None),
            _ => ("Working on the paint".to_owned(), None),
        }
    }

    /// The user goes on working during a save, and looking during a sequel. Any other job holds the
    /// window, and can be cancelled.
    pub fn is_save(&self) -> bool {
        matches!(self.command, Command::Save { .. })
    }
}
