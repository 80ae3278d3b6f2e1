//! One frame of the window: lay out the panels, carry out what they ask, show the picture.

use std::{
    mem::{self, Discriminant},
    sync::mpsc,
};

use egui::{CentralPanel, Panel, ViewportCommand};

use super::{
    Action, Departure, Tab, cut, dialogs, file_flow::FileFlow, guides::Guides, handles::Screen,
    inspector::Inspector, liquid_clock::LiquidClock, markers, menu, panels::Panels, purpose::Purpose, scene,
    shortcuts, start_screen::StartScreen, status_bar::StatusBar, theme, view_bar, viewport::Viewport,
};
use crate::{
    document::Hit,
    editor::{Command, Editor, Navigation, PartRef, Tool},
    formats::{
        self,
        settings::{Folders, Settings},
    },
    gpu::Gpu,
};

/// An airbrush is not credited with more of a slow frame than this.
const LONGEST_HOLD_SECONDS: f32 = 0.25;

pub struct App {
    editor: Editor,
    /// Who gets the editor when the window is gone.
    heir: Option<mpsc::Sender<Editor>>,
    folders: Folders,
    settings: Settings,
    files: FileFlow,
    viewport: Viewport,
    start_screen: StartScreen,
    panels: Panels,
    /// The kind of command that a control which is still being dragged has given. The whole drag is one step.
    dragged: Option<Discriminant<Command>>,
    /// One that takes too long to follow such a drag, and waits for its end.
    put_off: Option<Command>,
    #[cfg(target_os = "linux")]
    pen: Option<super::pen::Pen>,
    clock: LiquidClock,
    guides: Guides,
    inspector: Inspector,
    status: StatusBar,
    help_shown: bool,
    /// It stays set after a panic.
    mid_frame: bool,
    title: String,
}

impl App {
    /// `first` is a command that opens something.
    pub fn new(
        context: &eframe::CreationContext,
        mut editor: Editor,
        folders: Folders,
        first: Option<Command>,
    ) -> Self {
        let state = context.wgpu_render_state.clone().expect("eframe is built with wgpu alone");
        let gpu = Gpu::new(&state.adapter, state.device.clone(), state.queue.clone());
        let ctx = &context.egui_ctx;
        theme::install(ctx);
        let (failure, mut status) = (editor.gpu_failure(), StatusBar::default());
        let settings = Settings::load(&folders)
            .inspect_err(|error| status.warn(ctx, error.to_string()))
            .unwrap_or_default();
        match &failure {
            Some(failure) => {
                status.warn(ctx, format!("{failure}, so the window was opened again; your work is safe"))
            }
            None => editor.take_settings(&settings),
        }
        editor.use_gpu(gpu);
        let mut app = Self {
            editor,
            heir: None,
            folders,
            settings,
            files: FileFlow::new(ctx.clone()),
            viewport: Viewport::new(state),
            start_screen: StartScreen::new(ctx),
            panels: Panels::default(),
            dragged: None,
            put_off: None,
            #[cfg(target_os = "linux")]
            pen: super::pen::Pen::open(context),
            clock: LiquidClock::default(),
            guides: Guides::default(),
            inspector: Inspector::default(),
            status,
            help_shown: false,
            mid_frame: false,
            title: String::new(),
        };
        if failure.is_none() {
            app.files.offer_recovery(app.folders.recovery.as_deref());
        }
        first.into_iter().for_each(|command| app.ask(ctx, command));
        app
    }

    pub(super) fn with_heir(mut self, heir: mpsc::Sender<Editor>) -> Self {
        self.heir = Some(heir);
        self
    }

    pub fn editor(&self) -> &Editor {
        &self.editor
    }

    /// Where the picture is in the window.
    pub fn viewport_rect(&self) -> egui::Rect {
        self.viewport.rect()
    }

    /// Whether a file is being opened or saved.
    pub fn is_busy(&self) -> bool {
        self.files.running().is_some()
    }

    /// What it is telling the user has gone wrong.
    pub fn trouble(&self) -> Option<&str> {
        self.files.failure().or(self.status.warning())
    }

    /// Takes a command as it would from one of its own controls.
    pub fn ask(&mut self, ctx: &egui::Context, command: Command) {
        use Command::*;
        match command {
            Open { .. } | OpenSample { .. } | Rescue { .. } | Recover { .. } | Close => {
                self.perform(ctx, [Action::Leave(Departure::By(command))])
            }
            Save { .. } | Export(_) | ExportSection { .. } | ExportSlices { .. } => {
                self.files.start(&mut self.editor, command)
            }
            _ => self.perform(ctx, [command.into()]),
        }
    }

    fn perform(&mut self, ctx: &egui::Context, actions: impl IntoIterator<Item = Action>) {
        for action in actions {
            // The panels have already shown the state from before.
            ctx.request_repaint();
            // A name that is being typed is part of what is saved, or asked about.
            if !matches!(action, Action::Edit(_))
                && let Some(rename) = self.panels.finish_renaming()
            {
                self.edit(ctx, rename);
            }
            match action {
                Action::Edit(command) => self.edit(ctx, command),
                Action::Leave(departure) => self.files.leave(&mut self.editor, departure),
                Action::Choose(purpose) => self.files.ask_system(&self.editor, purpose),
                Action::Export(draft) => self.files.export(&self.editor, *draft),
                Action::TypePath => self.files.type_path(&self.editor),
                Action::Recover => {
                    if !self.files.offer_recovery(self.folders.recovery.as_deref()) {
                        self.status.tell(ctx, "there is no unsaved work to recover".to_owned());
                    }
                }
                Action::Save => self.files.save(&mut self.editor),
                Action::ToggleTab(tab) => {
                    self.panels.tab = if tab == self.panels.tab { Tab::Paint } else { tab }
                }
                Action::TogglePlaying => self.clock.paused ^= true,
                Action::ToggleInspector => self.inspector.shown ^= true,
                Action::ShowHelp => self.help_shown = true,
                Action::NextFill => self.panels.options.fill.next_extent(),
                Action::Project => {
                    let photo = self.panels.options.decal.project();
                    self.perform(ctx, [photo.map_or(Action::Choose(Purpose::Decal), Action::Edit)]);
                }
                Action::HidePointed { others } => {
                    let pointed = self.editor.document().ok().zip(self.pointed(ctx));
                    let part = pointed
                        .map(|(document, hit)| PartRef::Number(document.part_number(document.part_of(&hit))));
                    let hide = |part| {
                        if others {
                            Command::Isolate { part }
                        } else {
                            Command::Part { part, hidden: Some(true), uncut: None, color: None }
                        }
                    };
                    self.perform(ctx, part.map(hide).map(Action::Edit));
                }
            }
        }
    }

    fn edit(&mut self, ctx: &egui::Context, command: Command) {
        if let Command::Tool(tool) = command {
            self.panels.tab = match tool {
                Tool::Pour | Tool::Tap => Tab::Liquid,
                Tool::Move | Tool::Portal | Tool::Label => Tab::Scene,
                // These also work on caps, with the planes at hand.
                Tool::Brush | Tool::Eraser | Tool::Picker if self.panels.tab == Tab::Cut => Tab::Cut,
                _ => Tab::Paint,
            };
        }
        let slid = matches!(
            command,
            Command::Layer(_) | Command::Part { .. } | Command::Place { .. } | Command::Amend(_)
        ) && ctx.dragged_id().is_some();
        let only_looks = matches!(command, Command::Camera { .. })
            || self.files.is_finishing_colors()
                && matches!(
                    command,
                    Command::Navigate(_) | Command::Display(_) | Command::Tool(_) | Command::Brush(_)
                );
        if self.files.is_finishing_colors() && !only_looks {
            return self.status.warn(
                ctx,
                "the model's colours are still being taken in; until then you can only look".to_owned(),
            );
        }
        let waits = self.files.holds_the_document() && !only_looks;
        if waits || self.editor.takes_long(&command) {
            return if slid {
                self.put_off = Some(command)
            } else {
                self.files.start(&mut self.editor, command)
            };
        }
        let kind = mem::discriminant(&command);
        let goes_on = self.dragged == Some(kind) && !matches!(command, Command::Amend(_));
        self.dragged = self.dragged.or(slid.then_some(kind));
        let command = if goes_on { Command::Amend(Box::new(command)) } else { command };

        let simulates = matches!(command, Command::Simulate { .. });
        if let Err(error) = self.editor.apply(command) {
            self.clock.paused |= simulates;
            self.status.warn(ctx, error.to_string());
        }
    }

    fn keep_safe(&mut self, ctx: &egui::Context) {
        match self.editor.keep_safe() {
            Ok(wait) => wait.into_iter().for_each(|wait| ctx.request_repaint_after(wait)),
            Err(error) => self.status.warn(ctx, error.to_string()),
        }
    }

    /// The surface under the pointer.
    fn pointed(&self, ctx: &egui::Context) -> Option<Hit> {
        self.editor.hit_at(self.viewport.pointer_pixel(ctx)?)
    }

    fn is_modal(&self) -> bool {
        self.files.is_modal() || self.help_shown
    }

    /// A click that closes a menu must not paint.
    fn is_blocked(&self, ctx: &egui::Context) -> bool {
        self.is_modal() || egui::Popup::is_any_open(ctx)
    }

    /// Keys and the pointer are answered strictly in the order in which they came. A slow frame may
    /// hold a stroke, the key that undoes it, and the next stroke.
    fn read_input(&mut self, ctx: &egui::Context) {
        let (events, dropped) =
            ctx.input(|input| (input.events.clone(), input.raw.dropped_files.first().cloned()));
        let mut actions: Vec<Action> = Vec::new();
        for event in &events {
            let pointed =
                self.viewport.read(ctx, event, (&self.editor, &self.panels.options), self.is_blocked(ctx));
            let pressed = shortcuts::read(ctx, event, &self.editor).filter(|_| !self.is_modal());
            for action in pointed.into_iter().map(Action::Edit).chain(pressed) {
                match (action, actions.last_mut()) {
                    // Moves that follow each other are painted together, and of a decal's only the last counts.
                    (
                        Action::Edit(Command::Move { pixels, pressures }),
                        Some(Action::Edit(Command::Move { pixels: path, pressures: all })),
                    ) => {
                        path.extend(pixels);
                        all.extend(pressures);
                    }
                    (
                        moved @ Action::Edit(Command::Amend(_)),
                        Some(last @ Action::Edit(Command::Amend(_))),
                    ) => *last = moved,
                    (moved @ Action::Edit(Command::Move { .. } | Command::Amend(_)), _) => {
                        actions.push(moved)
                    }
                    (action, _) => self.perform(ctx, actions.drain(..).chain([action])),
                }
            }
        }
        match dropped.filter(|_| !self.is_modal()).map(|file| file.path().to_owned()) {
            Some(path) if formats::is_picture(&path) && self.editor.document().is_ok() => {
                self.files.chosen_picture = Some(path)
            }
            path => actions.extend(path.map(|path| Action::Leave(Departure::By(Command::open(path))))),
        }
        self.perform(ctx, actions);
    }

    fn panels(&mut self, ui: &mut egui::Ui, actions: &mut Vec<Action>) {
        let editor = &self.editor;
        Panel::top("menu")
            .frame(theme::bar())
            .show(ui, |ui| menu::show(ui, editor, &self.settings.recent_files, actions));
        let Ok(document) = editor.document() else {
            CentralPanel::no_frame()
                .show(ui, |ui| self.start_screen.show(ui, &self.settings.recent_files, actions));
            return;
        };
        let pointed = self.pointed(ui.ctx()).filter(|_| matches!(self.panels.tab, Tab::Cut | Tab::Scene));
        let part = pointed
            .filter(|_| document.parts().nth(1).is_some())
            .map(|hit| document.part_name(document.part_of(&hit)));
        Panel::bottom("status")
            .frame(theme::bar())
            .show(ui, |ui| self.status.show(ui, editor, self.files.running(), part));
        self.panels.show(ui, editor, document, !self.clock.paused, actions);
    }

    fn gizmos(&mut self, ctx: &egui::Context, actions: &mut Vec<Action>) {
        let (editor, Ok(document)) = (&self.editor, self.editor.document()) else { return };
        let screen = Screen { ctx, viewport: self.viewport.rect(), view: editor.view() };
        self.guides.show(ctx, screen.viewport, document, actions);
        scene::labels::show(&screen, editor, document);
        markers::show(&screen, editor, self.pointed(ctx));
        self.viewport.gradient().into_iter().for_each(|ends| screen.flat_line(ends.into(), theme::STRONG));
        match editor.tool() {
            _ if self.panels.tab == Tab::Cut => cut::gizmo::show(&screen, document, actions),
            Tool::Move => scene::gizmo::show(&screen, document, actions),
            Tool::Portal => self.panels.scene.portals.show_gizmos(&screen, document, actions),
            Tool::Decal => self.panels.options.decal.show_gizmo(&screen, editor, document, actions),
            _ => {}
        }
    }

    fn show_viewport(&mut self, ui: &mut egui::Ui) {
        let mut actions = self.viewport.lay_out(ui, &self.editor);
        // A model is framed again once the viewport's shape is known.
        actions.extend(self.files.take_opened_a_model().then_some(Navigation::Frame.into()));
        self.perform(ui.ctx(), actions);

        let mut actions = Vec::new();
        self.gizmos(ui.ctx(), &mut actions);
        view_bar::show(ui.ctx(), self.viewport.rect(), &self.editor, &mut actions);
        self.inspector.show(ui.ctx(), self.viewport.rect(), &self.editor, &mut actions);
        self.perform(ui.ctx(), actions);

        let blocked = self.is_blocked(ui.ctx());
        match self.viewport.show(ui, (&mut self.editor, &self.panels.options), blocked, self.inspector.shown)
        {
            Ok(Some(time)) => self.inspector.frame_time = time,
            Ok(None) => {}
            Err(error) => self.status.warn(ui.ctx(), error.to_string()),
        }
    }
}

/// This also runs after a panic, or when the display has gone.
impl Drop for App {
    fn drop(&mut self) {
        self.files.wind_up(&mut self.editor);
        let kept = match self.files.may_quit() {
            true => self.editor.apply(Command::Close).map(drop),
            // The editor itself may have stopped in the middle of a change, and its last record is sound.
            false if self.mid_frame && self.editor.gpu_failure().is_none() => Ok(()),
            false => self.editor.keep_safe_now(),
        };
        self.editor.give_settings(&mut self.settings);
        let errors = [kept.err(), self.settings.store(&self.folders).err().map(Into::into)];
        errors.into_iter().flatten().for_each(|error| eprintln!("warning: {error}"));
        if let Some(heir) = self.heir.take().filter(|_| !self.files.may_quit()) {
            _ = heir.send(mem::replace(&mut self.editor, Editor::new(None)));
        }
    }
}

impl eframe::App for App {
    /// This runs even while the window is hidden.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        if let Some(news) = self.files.poll(&mut self.editor) {
            self.status.tell(ctx, news);
        }
        self.files.used.take().into_iter().for_each(|path| self.settings.note_file(&path));
        self.keep_safe(ctx);
        if self.editor.gpu_failure().is_some() {
            ctx.send_viewport_cmd(ViewportCommand::Close);
        } else if ctx.input(|input| input.viewport().close_requested()) && !self.files.may_quit() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.perform(ctx, [Action::Leave(Departure::Quit)]);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        // With nothing to draw, egui leaves the GPU alone.
        if self.editor.gpu_failure().is_some() {
            return;
        }
        let ctx = ui.ctx().clone();
        self.mid_frame = true;
        self.read_input(&ctx);
        let steps = self.clock.tick(&ctx, &self.editor, self.is_modal() || self.is_busy());
        self.perform(&ctx, steps.map(Action::Edit));
        if self.editor.is_spraying() {
            self.perform(
                &ctx,
                [Command::Hold { seconds: ctx.input(|input| input.stable_dt).min(LONGEST_HOLD_SECONDS) }
                    .into()],
            );
        }
        if let Some(path) = self.files.chosen_picture.take() {
            match self.panels.options.decal.choose(&ctx, path) {
                Ok(()) => self.perform(&ctx, [Command::Tool(Tool::Decal).into()]),
                Err(error) => self.status.warn(&ctx, error.to_string()),
            }
        }
        let mut actions = Vec::new();
        self.panels(ui, &mut actions);
        self.perform(&ctx, actions);
        if self.editor.document().is_ok() {
            CentralPanel::no_frame().show(ui, |ui| self.show_viewport(ui));
        }

        if ctx.dragged_id().is_none() {
            let put_off = self.put_off.take();
            self.dragged = None;
            self.perform(&ctx, put_off.map(Action::Edit));
        }
        self.files.show(&mut self.editor);
        self.keep_safe(&ctx);
        self.help_shown = self.help_shown && !dialogs::help(&ctx);
        dialogs::drop_hint(&ctx);
        let title =
            menu::title(&self.editor).map_or("Octopaint".to_owned(), |title| format!("{title} – Octopaint"));
        if title != self.title {
            self.title.clone_from(&title);
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
        self.mid_frame = false;
    }

    #[cfg(target_os = "linux")]
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        self.pen.iter_mut().for_each(|pen| pen.add_events(ctx, input));
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        theme::PANEL.to_normalized_gamma_f32()
    }
}
