//! The strip of tools.

use egui::Ui;

use super::{Action, icons, shortcuts as keys};
use crate::editor::{Editor, Tool};

pub const WIDTH: f32 = 50.0;
const BUTTON: f32 = 37.0;

pub fn show(ui: &mut Ui, editor: &Editor, actions: &mut Vec<Action>) {
    let mut button = |ui: &mut Ui, icon, shortcut: &keys::Shortcut, tool: Option<Tool>| {
        let action = (shortcut.action)(editor);
        ui.add_enabled_ui(action.is_some(), |ui| {
            let response = icons::button(ui, icon, BUTTON, shortcut.label, tool == Some(editor.tool()));
            if response.on_hover_text(shortcut.tooltip(ui.ctx())).clicked() {
                actions.extend(action);
            }
        });
    };
    button(ui, &icons::BRUSH, &keys::BRUSH, Some(Tool::Brush));
    button(ui, &icons::ERASER, &keys::ERASER, Some(Tool::Eraser));
    button(ui, &icons::PICKER, &keys::PICKER, Some(Tool::Picker));
    button(ui, &icons::FILL, &keys::FILL, Some(Tool::Fill));
    button(ui, &icons::POUR, &keys::POUR, Some(Tool::Pour));
    button(ui, &icons::TAP, &keys::TAP, Some(Tool::Tap));
    ui.separator();
    button(ui, &icons::UNDO, &keys::UNDO, None);
    button(ui, &icons::REDO, &keys::REDO, None);
}
