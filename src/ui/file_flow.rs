//! Opening, saving, exporting and quitting in the window: what to ask first, and what waits for what.

use std::{
    collections::VecDeque,
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{
    Departure,
    background::{Pending, Running},
    dialogs::{self, Answer},
    export_panel::Draft,
    purpose::{Purpose, suggestion, typed},
    wording,
};
use crate::{
    editor::{Command, CommandError, Editor, Export},
    formats::{
        self, Fault, FileError,
        project::{self, Abandoned, Claim},
    },
    paint::BrushChange,
};

/// On a desktop with no file dialog to offer, rfd answers as if it was cancelled, but sooner than
/// anyone could cancel it.
const QUICKEST_CANCEL: Duration = Duration::from_millis(500);

enum Prompt {
    Unsaved(Departure),
    SystemDialog {
        purpose: Purpose,
        since: Instant,
        path: Pending<Option<PathBuf>>,
    },
    TypedPath {
        purpose: Purpose,
        text: String,
    },
    Replace(Purpose, PathBuf),
    Overwrite(Box<Export>, Vec<PathBuf>),
    Warnings(Vec<String>),
    Failure(String),
    /// What is wrong, and the project.
    Damaged(String, PathBuf),
    ChangedOnDisk(PathBuf),
    /// The last is asked about first.
    Recover(Vec<Abandoned>),
    Discard(Vec<Abandoned>),
}

pub struct FileFlow {
    ctx: egui::Context,
    running: Option<Running>,
    prompt: Option<Prompt>,
    /// What waits for the running job to end.
    departure: Option<Departure>,
    waiting: VecDeque<Command>,
    /// The last path that was typed to be opened, which may need only a letter mended.
    last_typed: Option<String>,
    /// For the status bar.
    news: Option<String>,
    /// The export whose paths are being asked for.
    draft: Option<Draft>,
    opened_a_model: bool,
    /// The file that was last opened or saved, until it is taken.
    pub used: Option<PathBuf>,
    /// For the decal tool, until it is taken.
    pub chosen_picture: Option<PathBuf>,
    quitting: bool,
}

impl FileFlow {
    pub fn new(ctx: egui::Context) -> Self {
        Self {
            ctx,
            running: None,
            prompt: None,
            departure: None,
            waiting: VecDeque::new(),
            last_typed: None,
            news: None,
            draft: None,
            opened_a_model: false,
            used: None,
            chosen_picture: None,
            quitting: false,
        }
    }

    pub fn running(&self) -> Option<&Running> {
        self.running.as_ref()
    }

    /// Painting goes on during a save, but not while the document is about to change.
    pub fn is_modal(&self) -> bool {
        self.prompt.is_some() || self.holds_the_document() && !self.is_finishing_colors()
    }

    pub fn failure(&self) -> Option<&str> {
        if let Some(Prompt::Failure(message)) = &self.prompt { Some(message) } else { None }
    }

    pub fn is_finishing_colors(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.is_sequel)
    }

    pub fn export(&mut self, editor: &Editor, draft: Draft) {
        let purpose = if draft.needs_mesh { Purpose::BakeOnto } else { Purpose::Export(draft.format) };
        self.draft = Some(draft);
        self.ask_system(editor, purpose);
    }

    /// Whether a job has a copy that will take the document's place, or one waits that will.
    pub fn holds_the_document(&self) -> bool {
        let queued = self.waiting.iter().any(|command| !matches!(command, Command::Save { .. }));
        queued || self.running.as_ref().is_some_and(|running| !running.is_save())
    }

    pub fn may_quit(&self) -> bool {
        self.quitting
    }

    /// Whether a model, which has no camera of its own, was opened or added since the last call.
    pub fn take_opened_a_model(&mut self) -> bool {
        std::mem::take(&mut self.opened_a_model)
    }

    pub fn leave(&mut self, editor: &mut Editor, departure: Departure) {
        _ = editor.apply(Command::Release);
        if self.running.is_some() || matches!(self.prompt, Some(Prompt::Recover(_))) {
            self.departure = Some(departure);
        } else if editor.has_unsaved_work() {
            self.prompt = Some(Prompt::Unsaved(departure));
        } else {
            self.depart(editor, departure);
        }
    }

    /// Returns whether there is any.
    pub fn offer_recovery(&mut self, folder: Option<&std::path::Path>) -> bool {
        self.ask_about(folder.map_or_default(project::abandoned));
        self.prompt.is_some()
    }

    fn ask_about(&mut self, abandoned: Vec<Abandoned>) {
        self.prompt = (!abandoned.is_empty()).then_some(Prompt::Recover(abandoned));
    }

    pub fn type_path(&mut self, editor: &Editor) {
        self.ask_typed(editor, Purpose::Open);
    }

    pub fn save(&mut self, editor: &mut Editor) {
        // During a Save As, the document already belongs to its new name.
        let commands = self.running.iter().map(|running| &running.command).chain(&self.waiting);
        let newest = commands
            .rev()
            .find_map(|command| if let Command::Save { path } = command { Some(&**path) } else { None });
        match newest.or(editor.source()).filter(|path| formats::is_project(path)) {
            Some(path) => self.start(editor, Command::Save { path: path.to_owned() }),
            None => self.ask_system(editor, Purpose::Save),
        }
    }

    /// Takes in what threads have delivered, and returns news for the status bar.
    pub fn poll(&mut self, editor: &mut Editor) -> Option<String> {
        let news = self.take_delivery(editor);
        while let Some(command) =
            self.waiting.pop_front_if(|_| self.running.is_none() && self.prompt.is_none())
        {
            self.start(editor, command);
        }
        if let Some(departure) = self.departure.take_if(|_| self.running.is_none() && self.prompt.is_none()) {
            self.leave(editor, departure);
        }
        news.or(self.news.take())
    }

    /// A save would be cut off with the process, and a model would be left with coarse colours. Any other job is dropped.
    pub fn wind_up(&mut self, editor: &mut Editor) {
        if let Some(Ok(job)) =
            self.running.take_if(|running| running.is_save() || running.is_sequel).map(Running::wait)
        {
            editor.finish(job);
        }
    }

    fn take_delivery(&mut self, editor: &mut Editor) -> Option<String> {
        if let Some(Prompt::SystemDialog { purpose, since, path }) = &self.prompt
            && let Ok(path) = path.0.try_recv()
        {
            match (path, *purpose) {
                (Some(path), purpose) => self.use_path(editor, purpose, path, true),
                (None, purpose) if since.elapsed() < QUICKEST_CANCEL => self.ask_typed(editor, purpose),
                (None, _) => self.give_up(None),
            }
        }

        let result = self.running.as_ref()?.result()?;
        let running = self.running.take()?;
        let mut job = match (result, &running.command) {
            (Ok(job), _) => job,
            (Err(CommandError::WouldReplace(paths)), Command::Export(export)) => {
                self.prompt = Some(Prompt::Overwrite(export.clone(), paths));
                return None;
            }
            (
                Err(CommandError::File(FileError { fault: Fault::Damaged(how), .. })),
                Command::Open { path, .. },
            ) => {
                self.prompt = Some(Prompt::Damaged(how, path.clone()));
                return None;
            }
            (Err(error), _) => {
                self.give_up(Some(error));
                return None;
            }
        };
        self.running =
            job.take_sequel().map(|sequel| Running::sequel(&self.ctx, running.command.clone(), sequel));
        let outcome = editor.finish(job);
        if !outcome.warnings().is_empty() {
            self.prompt = Some(Prompt::Warnings(outcome.warnings().to_vec()));
        }
        if let Command::Open { path, .. } | Command::Save { path } = &running.command {
            self.used = Some(path.clone());
        }
        match &running.command {
            Command::Open { path, .. } if !running.is_sequel && !formats::holds_a_project(path) => {
                self.opened_a_model = true;
                editor.stand_print_upright();
            }
            other => self.opened_a_model = matches!(other, Command::AddModel { .. }),
        }
        running.words().1
    }

    /// Shows the question or the progress that is due, if any is.
    pub fn show(&mut self, editor: &mut Editor) {
        let ctx = &self.ctx.clone();
        let Some(prompt) = &mut self.prompt else {
            if let Some(cancelled) = self
                .running
                .take_if(|running| !running.is_save() && !running.is_sequel && dialogs::working(ctx, running))
            {
                cancelled.progress.abandon();
                ctx.request_repaint();
            }
            return;
        };
        let answer = match prompt {
            Prompt::Unsaved(_) => dialogs::unsaved(ctx, &editor.document_name().unwrap_or_default()),
            Prompt::SystemDialog { .. } => dialogs::waiting_for_system(ctx),
            Prompt::TypedPath { purpose, text } => dialogs::typed_path(ctx, *purpose, text),
            Prompt::Replace(_, path) => dialogs::replace(ctx, std::slice::from_ref(path)),
            Prompt::Overwrite(_, paths) => dialogs::replace(ctx, paths),
            Prompt::Warnings(warnings) => dialogs::warnings(ctx, warnings),
            Prompt::Failure(message) => dialogs::failure(ctx, message),
            Prompt::Damaged(how, path) => {
                dialogs::damaged(ctx, &wording::file_name(path), how, backup_of(path).is_file())
            }
            Prompt::ChangedOnDisk(path) => dialogs::changed_on_disk(ctx, &wording::file_name(path)),
            Prompt::Recover(abandoned) => {
                abandoned.split_last().and_then(|(work, others)| dialogs::recover(ctx, work, others.len()))
            }
            Prompt::Discard(abandoned) => abandoned.last().and_then(|work| dialogs::discard(ctx, work)),
        };
        let Some(answer) = answer else { return };
        ctx.request_repaint();
        match (self.prompt.take(), answer) {
            (Some(Prompt::Unsaved(departure)), Answer::Yes) => {
                self.departure = Some(departure);
                self.save(editor);
            }
            (Some(Prompt::Unsaved(departure)), Answer::Other) => self.depart(editor, departure),
            (Some(Prompt::SystemDialog { purpose, .. }), Answer::Other) => self.ask_typed(editor, purpose),
            (Some(Prompt::TypedPath { purpose, text }), Answer::Yes) => {
                self.last_typed = (purpose == Purpose::Open).then(|| text.clone());
                self.use_path(editor, purpose, typed(&text), false);
            }
            (Some(Prompt::Replace(purpose, path)), Answer::Yes) => self.start_for(editor, purpose, path),
            (Some(Prompt::Overwrite(export, _)), Answer::Yes) => {
                self.start(editor, Command::Export(Box::new(Export { overwrite: true, ..*export })))
            }
            (Some(Prompt::Damaged(_, path)), Answer::Yes) => self.start(editor, Command::Rescue { path }),
            (Some(Prompt::Damaged(_, path)), Answer::Other) => {
                self.start(editor, Command::open(backup_of(&path)))
            }
            (Some(Prompt::ChangedOnDisk(_)), Answer::Yes) => self.ask_system(editor, Purpose::Save),
            (Some(Prompt::ChangedOnDisk(path)), Answer::Other) => {
                self.start_now(editor, Command::Save { path })
            }
            (Some(Prompt::Recover(mut abandoned)), Answer::Yes) => {
                self.departure =
                    abandoned.pop().map(|work| Departure::By(Command::Recover { path: work.path }))
            }
            (Some(Prompt::Recover(abandoned)), Answer::Other) => {
                self.prompt = Some(Prompt::Discard(abandoned))
            }
            (Some(Prompt::Recover(abandoned)), Answer::Cancel) => {
                self.ask_about(abandoned[..abandoned.len() - 1].to_vec())
            }
            (Some(Prompt::Discard(mut abandoned)), answer) => {
                let unwanted = abandoned.pop_if(|_| answer == Answer::Other);
                unwanted.and_then(|work| Claim::new(&work.path).ok()).into_iter().for_each(Claim::discard);
                self.ask_about(abandoned);
            }
            _ => self.give_up(None),
        }
    }

    fn give_up(&mut self, error: Option<CommandError>) {
        self.departure = None;
        self.prompt = error.map(|error| Prompt::Failure(error.to_string()));
    }

    fn depart(&mut self, editor: &mut Editor, departure: Departure) {
        match departure {
            Departure::By(command) => self.start(editor, command),
            Departure::Quit => {
                self.quitting = true;
                self.ctx.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }

    fn use_path(&mut self, editor: &mut Editor, purpose: Purpose, path: PathBuf, system_asked: bool) {
        self.prompt = None;
        match purpose {
            Purpose::Open => return self.leave(editor, Departure::By(Command::open(path))),
            Purpose::Decal => return self.chosen_picture = Some(path),
            Purpose::BakeOnto => {
                let draft = self.draft.take().map(|draft| Draft {
                    needs_mesh: false,
                    export: Export { onto: Some(path), ..draft.export },
                    ..draft
                });
                return draft.into_iter().for_each(|draft| self.export(editor, draft));
            }
            _ if purpose.reads().is_some() => return self.start_for(editor, purpose, path),
            _ => {}
        }
        let extension = purpose.extension();
        let named_in_full = path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        let path = if named_in_full {
            path
        } else if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            path.join(wording::file_name(&suggestion(editor, purpose)))
        } else {
            path.with_added_extension(extension)
        };
        // An export knows for itself which files it must ask about.
        let asked = system_asked && named_in_full || matches!(purpose, Purpose::Export(_));
        if path.exists() && !asked && Some(&*path) != editor.source() {
            self.prompt = Some(Prompt::Replace(purpose, path));
        } else {
            self.start_for(editor, purpose, path);
        }
    }

    fn start_for(&mut self, editor: &mut Editor, purpose: Purpose, path: PathBuf) {
        let command = match purpose {
            Purpose::Open | Purpose::Decal | Purpose::BakeOnto => {
                unreachable!("their files are not for a command")
            }
            Purpose::AddModel => Command::AddModel { path, resolution: None },
            Purpose::Reload => Command::Reload { model: None, path: Some(path) },
            Purpose::Tip => Command::from(BrushChange {
                tip: Some(path.to_string_lossy().into_owned()),
                ..Default::default()
            }),
            Purpose::Save => Command::Save { path },
            Purpose::Export(_) => Command::Export(Box::new(Export {
                path,
                ..self.draft.take().map_or_default(|draft| draft.export)
            })),
            Purpose::ExportOutline(plane) => Command::ExportSection { plane, path },
            Purpose::ExportSlices => {
                Command::ExportSlices { path, axis: None, resolution: None, layer_height: None, skin: None }
            }
        };
        self.start(editor, command);
    }

    /// Carries out a command, in the background if it takes long, and after any that is there now.
    pub fn start(&mut self, editor: &mut Editor, command: Command) {
        match command {
            _ if self.running.is_some() => self.waiting.push_back(command),
            Command::Save { path } if editor.has_changed_on_disk(&path) => {
                self.prompt = Some(Prompt::ChangedOnDisk(path))
            }
            _ => self.start_now(editor, command),
        }
    }

    fn start_now(&mut self, editor: &mut Editor, command: Command) {
        match editor.begin(&command) {
            Ok(Some(job)) => self.running = Some(Running::new(&self.ctx, command, job)),
            Ok(None) => {
                let written = if let Command::ExportSection { path, .. } = &command {
                    Some(wording::file_name(path))
                } else {
                    None
                };
                match editor.apply(command) {
                    Ok(_) => self.news = written.map(|name| format!("Exported {name}")),
                    Err(error) => self.give_up(Some(error)),
                }
            }
            Err(error) => self.give_up(Some(error)),
        }
    }

    pub fn ask_system(&mut self, editor: &Editor, purpose: Purpose) {
        let suggested = suggestion(editor, purpose);
        let dialog = rfd::AsyncFileDialog::new().set_directory(suggested.parent().unwrap_or(&suggested));
        let chosen: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match purpose.reads() {
            Some((kind, extensions)) => {
                // Some dialogs match extensions by case.
                let both_cases: Vec<String> = extensions
                    .iter()
                    .flat_map(|&extension| [extension.to_owned(), extension.to_uppercase()])
                    .collect();
                Box::pin(dialog.add_filter(kind, &both_cases).pick_file())
            }
            None => {
                let dialog = dialog.add_filter(purpose.extension(), &[purpose.extension()]);
                Box::pin(dialog.set_file_name(wording::file_name(&suggested)).save_file())
            }
        };
        let path = Pending::spawn(&self.ctx, || pollster::block_on(chosen).map(PathBuf::from));
        self.prompt = Some(Prompt::SystemDialog { purpose, since: Instant::now(), path });
    }

    fn ask_typed(&mut self, editor: &Editor, purpose: Purpose) {
        let path = suggestion(editor, purpose);
        let path = if purpose.reads().is_some() { path.with_file_name("") } else { path };
        let again = self.last_typed.clone().filter(|_| purpose == Purpose::Open);
        self.prompt = Some(Prompt::TypedPath { purpose, text: again.unwrap_or(path.display().to_string()) });
    }
}

fn backup_of(project: &std::path::Path) -> PathBuf {
    project.with_added_extension(project::BACKUP_EXTENSION)
}
