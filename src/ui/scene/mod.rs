//! The Scene tab: the models, where the active one stands, their parts, and portals and labels.

pub mod gizmo;
pub mod labels;
mod portals;

use egui::{Button, Ui, vec2};

use super::{
    Action,
    fields::{Percent, Renamer, resolutions, vector},
    icons, parts_panel, shortcuts as keys, theme,
};
use crate::{
    document::Document,
    editor::{Command, Editor, Tool},
    mesh::Placement,
    tree::Level,
};

const ROW_HEIGHT: f32 = 24.0;

#[derive(Default)]
pub struct ScenePanel {
    renamer: Renamer,
    /// How many there were when the pointer was last up.
    labels: Option<usize>,
    pub portals: portals::PortalsPanel,
}

fn place(Placement { offset, turn, scale }: Placement) -> Action {
    Command::Place { model: None, offset: Some(offset), turn: Some(turn), scale: Some(scale) }.into()
}

impl ScenePanel {
    /// Ends the typing of a name, and gives the command that sets it.
    pub fn finish_renaming(&mut self) -> Option<Command> {
        self.renamer.finish().map(|(model, name)| Command::RenameModel { model: Some(model), name })
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, document: &Document, actions: &mut Vec<Action>) {
        let (setup, tool) = (document.setup(), editor.tool());
        if tool == Tool::Portal || !setup.portals.all.is_empty() {
            theme::section(ui, "Portals", |ui| self.portals.show(ui, document, actions));
        }
        // The click that makes a label would take the focus away again as it ends.
        let settled = ui.input(|input| !input.pointer.any_down() && !input.pointer.any_released());
        let before = if settled { self.labels.replace(setup.labels.len()) } else { None };
        let new = before.filter(|before| tool == Tool::Label && before + 1 == setup.labels.len());
        if tool == Tool::Label || !setup.labels.is_empty() {
            theme::section(ui, "Labels", |ui| labels::list(ui, document, new, actions));
        }
        theme::section(ui, "Models", |ui| self.outliner(ui, editor, document, actions));
        theme::section(ui, "Active model", |ui| settings(ui, document, actions));
        theme::section(ui, "Parts", |ui| parts_panel::show(ui, document, false, actions));
    }

    fn outliner(&mut self, ui: &mut Ui, editor: &Editor, document: &Document, actions: &mut Vec<Action>) {
        for (model, own) in document.models().iter().enumerate() {
            let visible = !document.is_hidden(model);
            ui.horizontal(|ui| {
                let toggled = icons::eye(ui, &format!("model {}", own.name), visible, ROW_HEIGHT);
                actions.extend(
                    toggled.then_some(Command::ShowModel { model: Some(model), visible: !visible }.into()),
                );
                let look = (
                    vec2(ui.available_width(), ROW_HEIGHT),
                    model == document.active_skin().model,
                    "Click to work on it; double-click to rename it",
                );
                let (clicked, typed) = self.renamer.show(ui, model, &own.name, look);
                actions.extend(clicked.then_some(Command::SelectModel { model }.into()));
                actions.extend(typed.map(|name| Command::RenameModel { model: Some(model), name }.into()));
            });
        }
        ui.horizontal(|ui| {
            for (text, shortcut) in [("Add…", &keys::ADD_MODEL), ("Reload", &keys::RELOAD)] {
                actions.extend(
                    ui.button(text)
                        .on_hover_text(shortcut.tooltip(ui.ctx()))
                        .clicked()
                        .then(|| (shortcut.action)(editor))
                        .flatten(),
                );
            }
            let remove = ui
                .add_enabled(document.models().len() > 1, Button::new("Remove"))
                .on_hover_text("Take the active model out of the scene");
            actions.extend(remove.clicked().then_some(Command::RemoveModel { model: None }.into()));
        });
    }
}

fn settings(ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
    let (mesh, level) = (document.active_model().mesh(), document.active_model().skin.level());
    let (mut placement, mut resolution) = (mesh.placement(), level.resolution());
    vector(ui, "Offset", "From where its file has it", &mut placement.offset, mesh.home().size / 500.0);
    vector(ui, "Turn", "Degrees about X, then Y, then Z", &mut placement.turn, 0.5);
    Percent { logarithmic: true, ..Percent::new("Scale", "Of the size that its file gives it") }.show(
        ui,
        &mut placement.scale,
        1e-3..=1e3,
    );
    if ui.add_enabled(placement != Placement::default(), Button::new("Put it back")).clicked() {
        placement = Placement::default();
    }
    let all = (3..=Level::FINEST.0).map(|level| Level(level).resolution());
    resolutions(
        ui,
        "Resolution",
        "Texels along the model. Each doubling takes four times the memory",
        &mut resolution,
        all,
    );
    actions.extend((placement != mesh.placement()).then(|| place(placement)));
    actions.extend((resolution != level.resolution()).then_some(Command::Resolution { resolution }.into()));
}
