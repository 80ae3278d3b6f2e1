//! The active model's layers, topmost first.

use egui::{Button, Key, TextEdit, Ui, text::CCursorRange, text_edit::TextEditOutput, vec2};

use super::{Action, icons};
use crate::{editor::Command, layers::Canvas};

const ROW_HEIGHT: f32 = 24.0;

#[derive(Default)]
pub struct LayersPanel {
    /// The layer whose name is being typed, and the text so far.
    renaming: Option<(usize, String)>,
}

impl LayersPanel {
    /// Ends the typing of a name, and gives the command that sets it.
    pub fn finish_renaming(&mut self) -> Option<Command> {
        let (index, text) = self.renaming.take()?;
        let name = Some(text.trim().to_owned()).filter(|name| !name.is_empty());
        Some(Command::Layer { layer: Some(index), name, visible: None })
    }

    pub fn show(&mut self, ui: &mut Ui, canvas: &Canvas, actions: &mut Vec<Action>) {
        for (index, layer) in canvas.layers().iter().enumerate().rev() {
            let (name, visible) = (&layer.settings.name, layer.settings.visible);
            ui.horizontal(|ui| {
                if icons::eye(ui, name, visible, ROW_HEIGHT) {
                    actions.push(
                        Command::Layer { layer: Some(index), name: None, visible: Some(!visible) }.into(),
                    );
                }
                let size = vec2(ui.available_width(), ROW_HEIGHT);
                if let Some((_, text)) = self.renaming.as_mut().filter(|renaming| renaming.0 == index) {
                    let TextEditOutput { response, mut state, galley, .. } =
                        TextEdit::singleline(text).min_size(size).desired_width(size.x).show(ui);
                    if response.lost_focus() {
                        let kept = !ui.input(|input| input.key_pressed(Key::Escape));
                        actions.extend(self.finish_renaming().filter(|_| kept).map(Action::Edit));
                    } else if !response.has_focus() {
                        response.request_focus();
                        state.cursor.set_char_range(Some(CCursorRange::select_all(&galley)));
                        state.store(ui.ctx(), response.id);
                    }
                    return;
                }
                let button = Button::selectable(index == canvas.active(), (name, egui::Atom::grow()))
                    .truncate()
                    .min_size(size);
                let response =
                    ui.add(button).on_hover_text("Click to paint on it; double-click to rename it");
                if response.double_clicked() {
                    self.renaming = Some((index, name.clone()));
                } else if response.clicked() {
                    actions.push(Command::SelectLayer { layer: index }.into());
                }
            });
        }
        ui.horizontal(|ui| {
            if ui.button("Add layer").clicked() {
                actions.push(Command::AddLayer { name: None }.into());
            }
            if ui.add_enabled(canvas.layers().len() > 1, Button::new("Remove")).clicked() {
                actions.push(Command::RemoveLayer { layer: None }.into());
            }
        });
    }
}
