//! Named views.

use egui::{Button, Sides, Ui};

use crate::{
    document::Document,
    editor::Command,
    ui::{Action, fields::name_and_button},
};

#[derive(Default)]
pub struct ViewsPanel {
    name: String,
}

impl ViewsPanel {
    pub fn show(&mut self, ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
        let names = || document.setup().views.iter().map(|view| &view.name);
        for name in names() {
            let left =
                |ui: &mut Ui| ui.add(Button::new(name).truncate()).on_hover_text("Go to this view").clicked();
            let (chosen, removed) =
                Sides::new().shrink_left().show(ui, left, |ui| ui.small_button("Remove").clicked());
            actions.extend(chosen.then(|| Command::View { name: name.clone() }.into()));
            actions.extend(removed.then(|| Command::RemoveView { name: name.clone() }.into()));
        }
        let saved = name_and_button(
            ui,
            &mut self.name,
            ("View", names()),
            ("Keep view", "Keep the camera, the planes and the hidden parts"),
        );
        actions.extend(saved.map(|name| Command::SaveView { name }.into()));
    }
}
