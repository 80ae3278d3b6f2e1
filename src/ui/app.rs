//! One frame of the window: lay out the panels, carry out what they ask, show the picture.

use egui::{CentralPanel, Panel, ScrollArea, ViewportCommand};

use super::{
    Action, Departure, Tab,
    brush_panel::{self, BrushPanel},
    color_panel::ColorPanel,
    cut::{self, CutPanel},
    dialogs,
    file_flow::FileFlow,
    inspector::Inspector,
    layers_panel::LayersPanel,
    liquid_clock::LiquidClock,
    liquid_panel, menu, shortcuts,
    start_screen::StartScreen,
    status_bar::StatusBar,
    theme, toolbar, view_bar,
    viewport::Viewport,
};
use crate::{
    editor::{Command, Editor, Navigation, Tool},
    gpu::Gpu,
};

const SIDE_PANEL_WIDTH: f32 = 272.0;

pub struct App {
    editor: Editor,
    files: FileFlow,
    viewport: Viewport,
    start_screen: StartScreen,
    color: ColorPanel,
    brush: BrushPanel,
    layers: LayersPanel,
    cut: CutPanel,
    tab: Tab,
    clock: LiquidClock,
    inspector: Inspector,
    status: StatusBar,
    help_shown: bool,
    title: String,
}

impl App {
    /// `first` is a command that opens something.
    pub fn new(context: &eframe::CreationContext, first: Option<Command>) -> Self {
        let state = context.wgpu_render_state.clone().expect("eframe is built with wgpu alone");
        let gpu = Gpu::new(&state.adapter, state.device.clone(), state.queue.clone());
        let ctx = &context.egui_ctx;
        theme::install(ctx);
        let mut app = Self {
            editor: Editor::new(Some(gpu)),
            files: FileFlow::new(ctx.clone()),
            viewport: Viewport::new(state),
            start_screen: StartScreen::new(ctx),
            color: ColorPanel::default(),
            brush: BrushPanel::new(ctx),
            layers: LayersPanel::default(),
            cut: CutPanel::default(),
            tab: Tab::Paint,
            clock: LiquidClock::default(),
            inspector: Inspector::default(),
            status: StatusBar::default(),
            help_shown: false,
            title: String::new(),
        };
        app.perform(ctx, first.map(|command| Action::Leave(Departure::By(command))));
        app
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

    fn perform(&mut self, ctx: &egui::Context, actions: impl IntoIterator<Item = Action>) {
        for action in actions {
            // The panels have already shown the state from before.
            ctx.request_repaint();
            // A name that is being typed is part of what is saved, or asked about.
            if !matches!(action, Action::Edit(_))
                && let Some(rename) = self.layers.finish_renaming()
            {
                self.edit(ctx, rename);
            }
            match action {
                Action::Edit(
                    fill @ (Command::FillInterior { .. } | Command::FillInteriorFromSkin { .. }),
                ) => self.files.start(&mut self.editor, fill),
                Action::Edit(command) => self.edit(ctx, command),
                Action::Leave(departure) => self.files.leave(&mut self.editor, departure),
                Action::Choose(purpose) => self.files.ask_system(&self.editor, purpose),
                Action::TypePath => self.files.type_path(&self.editor),
                Action::Save => self.files.save(&mut self.editor),
                Action::ToggleTab(tab) => self.tab = if tab == self.tab { Tab::Paint } else { tab },
                Action::TogglePlaying => self.clock.paused ^= true,
                Action::ToggleInspector => self.inspector.shown ^= true,
                Action::ShowHelp => self.help_shown = true,
            }
        }
    }

    fn edit(&mut self, ctx: &egui::Context, command: Command) {
        if let Command::Tool(Tool::Pour | Tool::Tap) = command {
            self.tab = Tab::Liquid;
        }
        let simulates = matches!(command, Command::Simulate { .. });
        if let Err(error) = self.editor.apply(command) {
            self.clock.paused |= simulates;
            self.status.warn(ctx, error.to_string());
        }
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
                self.viewport.read(ctx, event, &self.editor, self.is_blocked(ctx)).map(Action::Edit);
            let pressed = || shortcuts::read(ctx, event, &self.editor).filter(|_| !self.is_modal());
            match (pointed.or_else(pressed), actions.last_mut()) {
                (None, _) => {}
                // Moves that follow each other are painted together.
                (
                    Some(Action::Edit(Command::Move { pixels })),
                    Some(Action::Edit(Command::Move { pixels: path })),
                ) => path.extend(pixels),
                (Some(moved @ Action::Edit(Command::Move { .. })), _) => actions.push(moved),
                (Some(action), _) => self.perform(ctx, actions.drain(..).chain([action])),
            }
        }
        let opened = dropped.filter(|_| !self.is_modal()).map(|file| Command::open(file.path()));
        self.perform(
            ctx,
            actions.into_iter().chain(opened.map(|command| Action::Leave(Departure::By(command)))),
        );
    }

    fn panels(&mut self, ui: &mut egui::Ui, actions: &mut Vec<Action>) {
        let editor = &self.editor;
        Panel::top("menu").frame(theme::bar()).show(ui, |ui| menu::show(ui, editor, actions));
        let Ok(document) = editor.document() else {
            CentralPanel::no_frame().show(ui, |ui| self.start_screen.show(ui, actions));
            return;
        };
        let pointed = self
            .viewport
            .pointer_pixel(ui.ctx())
            .filter(|_| self.tab == Tab::Cut)
            .and_then(|pixel| editor.hit_at(pixel));
        let part = pointed.map(|hit| document.part_name(&hit));
        Panel::bottom("status")
            .frame(theme::bar())
            .show(ui, |ui| self.status.show(ui, editor, self.files.running(), part));
        Panel::left("tools").frame(theme::strip()).resizable(false).exact_size(toolbar::WIDTH).show(
            ui,
            |ui| {
                toolbar::show(ui, editor, actions);
            },
        );
        Panel::right("settings").frame(theme::side()).resizable(false).exact_size(SIDE_PANEL_WIDTH).show(
            ui,
            |ui| {
                let chosen = theme::tabs(
                    ui,
                    [(Tab::Paint, "Paint"), (Tab::Liquid, "Liquid"), (Tab::Cut, "Cut")],
                    self.tab,
                );
                actions.extend(chosen.filter(|&tab| tab != self.tab).map(Action::ToggleTab));
                ScrollArea::vertical().id_salt(self.tab).auto_shrink(false).show(ui, |ui| {
                    if self.tab == Tab::Cut {
                        return self.cut.show(ui, editor, document, actions);
                    }
                    theme::section(ui, "Colour", |ui| self.color.show(ui, editor.brush(), actions));
                    if self.tab == Tab::Liquid {
                        theme::section(ui, "Flow", |ui| {
                            liquid_panel::transport(ui, editor, !self.clock.paused, actions);
                            let mut brush = *editor.brush();
                            brush_panel::radius(ui, &mut brush, document);
                            actions.extend((brush != *editor.brush()).then(|| Command::brush(brush).into()));
                            liquid_panel::settings(ui, document, actions);
                        });
                        return theme::section(ui, "Gravity", |ui| {
                            liquid_panel::gravity(ui, &editor.view().camera, document, actions)
                        });
                    }
                    theme::section(ui, "Brush", |ui| self.brush.show(ui, editor.brush(), document, actions));
                    theme::section(ui, "Layers", |ui| {
                        self.layers.show(ui, &document.active_model().skin, actions)
                    });
                });
            },
        );
    }

    fn show_viewport(&mut self, ui: &mut egui::Ui) {
        let mut actions = self.viewport.lay_out(ui, &self.editor);
        // A model is framed again once the viewport's shape is known.
        actions.extend(self.files.take_opened_a_model().then_some(Navigation::Frame.into()));
        self.perform(ui.ctx(), actions);

        let mut actions = Vec::new();
        if let (true, Ok(document)) = (self.tab == Tab::Cut, self.editor.document()) {
            cut::gizmo::show(ui.ctx(), self.viewport.rect(), self.editor.view(), document, &mut actions);
        }
        view_bar::show(ui.ctx(), self.viewport.rect(), &self.editor, &mut actions);
        self.inspector.show(ui.ctx(), self.viewport.rect(), &self.editor, &mut actions);
        self.perform(ui.ctx(), actions);

        let blocked = self.is_blocked(ui.ctx());
        match self.viewport.show(ui, &mut self.editor, blocked, self.inspector.shown) {
            Ok(Some(time)) => self.inspector.frame_time = time,
            Ok(None) => {}
            Err(error) => self.status.warn(ui.ctx(), error.to_string()),
        }
    }
}

impl eframe::App for App {
    /// This runs even while the window is hidden.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        if let Some(news) = self.files.poll(&mut self.editor) {
            self.status.tell(ctx, news);
        }
        if ctx.input(|input| input.viewport().close_requested()) && !self.files.may_quit() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.perform(ctx, [Action::Leave(Departure::Quit)]);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        self.read_input(&ctx);
        let steps = self.clock.tick(&ctx, &self.editor, self.is_modal() || self.is_busy());
        self.perform(&ctx, steps.map(Action::Edit));
        let mut actions = Vec::new();
        self.panels(ui, &mut actions);
        self.perform(&ctx, actions);
        if self.editor.document().is_ok() {
            CentralPanel::no_frame().show(ui, |ui| self.show_viewport(ui));
        }

        self.files.show(&mut self.editor);
        self.help_shown = self.help_shown && !dialogs::help(&ctx);
        dialogs::drop_hint(&ctx);
        let title =
            menu::title(&self.editor).map_or("Octopaint".to_owned(), |title| format!("{title} – Octopaint"));
        if title != self.title {
            self.title.clone_from(&title);
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        theme::PANEL.to_normalized_gamma_f32()
    }
}
