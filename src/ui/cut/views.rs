//! Named views.

use egui::{Button, Key, Sides, TextEdit, Ui};

use crate::{document::Document, editor::Command, ui::Action};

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
        let unused = (1..)
            .map(|number| format!("View {number}"))
            .find(|new| names().all(|old| old != new))
            .unwrap_or_default();
        let field = |ui: &mut Ui| {
            let field = ui.add(
                TextEdit::singleline(&mut self.name).hint_text(&unused).desired_width(ui.available_width()),
            );
            field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
        };
        let button = |ui: &mut Ui| {
            ui.button("Keep view").on_hover_text("Keep the camera, the planes and the hidden parts").clicked()
        };
        if Sides::new().shrink_left().show(ui, field, button) != (false, false) {
            let typed = std::mem::take(&mut self.name).trim().to_owned();
            actions.push(Command::SaveView { name: if typed.is_empty() { unused } else { typed } }.into());
        }
    }
}
