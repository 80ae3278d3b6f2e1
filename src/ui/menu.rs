//! The menu bar, with the document's name.

use std::path::PathBuf;

use egui::{Align2, Button, MenuBar, TextStyle, Ui};

use super::{
    Action, Departure,
    shortcuts::{self as keys, Shortcut},
    theme,
    wording::file_name,
};
use crate::editor::{Command, Editor, SAMPLES};

/// The name, marked if there is unsaved work.
pub fn title(editor: &Editor) -> Option<String> {
    editor.document_name().map(|name| if editor.has_unsaved_work() { format!("{name} •") } else { name })
}

pub fn recent_files(ui: &mut Ui, recent: &[PathBuf], actions: &mut Vec<Action>) {
    for path in recent.iter().filter(|path| {
        ui.add(Button::new(file_name(path)).truncate()).on_hover_text(path.display().to_string()).clicked()
    }) {
        actions.push(Action::Leave(Departure::By(Command::open(path))));
    }
}

pub fn show(ui: &mut Ui, editor: &Editor, recent: &[PathBuf], actions: &mut Vec<Action>) {
    let items = |ui: &mut Ui, actions: &mut Vec<Action>, shortcuts: &[Shortcut]| {
        ui.set_min_width(220.0);
        for shortcut in shortcuts {
            let action = (shortcut.action)(editor);
            let button = Button::new(shortcut.label).shortcut_text(shortcut.key_text(ui.ctx()));
            if ui.add_enabled(action.is_some(), button).clicked() {
                actions.extend(action);
            }
        }
    };
    let bar = MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.menu_button("File", |ui| {
            items(ui, actions, &[keys::OPEN, keys::OPEN_PATH]);
            ui.add_enabled_ui(!recent.is_empty(), |ui| {
                ui.menu_button("Open a recent file", |ui| recent_files(ui, recent, actions))
            });
            ui.menu_button("Open a sample", |ui| {
                for sample in SAMPLES.iter().filter(|sample| ui.button(sample.name).clicked()) {
                    actions.push(Action::Leave(Departure::By(Command::OpenSample {
                        name: sample.name.to_owned(),
                    })));
                }
            });
            actions.extend(ui.button("Recover unsaved work…").clicked().then_some(Action::Recover));
            ui.separator();
            items(ui, actions, &[keys::ADD_MODEL, keys::RELOAD, keys::RELOAD_FROM]);
            ui.separator();
            items(ui, actions, &[keys::SAVE, keys::SAVE_AS, keys::EXPORT]);
            ui.separator();
            items(ui, actions, &[keys::CLOSE, keys::QUIT]);
        });
        ui.menu_button("Edit", |ui| {
            items(ui, actions, &[keys::UNDO, keys::REDO]);
            ui.separator();
            items(ui, actions, &[keys::FILL_LAYER, keys::SMALLER, keys::LARGER]);
            ui.separator();
            items(ui, actions, &keys::MIRRORS);
            items(ui, actions, &[keys::LOCK_PART, keys::NEXT_FEATURE, keys::SHOW_ALL]);
        });
        ui.menu_button("Layer", |ui| {
            items(
                ui,
                actions,
                &[keys::ADD_LAYER, keys::DUPLICATE_LAYER, keys::MERGE_LAYER, keys::REMOVE_LAYER],
            );
            ui.separator();
            items(ui, actions, &[keys::RAISE_LAYER, keys::LOWER_LAYER, keys::MASK, keys::ALPHA_LOCK]);
        });
        ui.menu_button("View", |ui| {
            items(ui, actions, &[keys::FRAME]);
            items(ui, actions, &keys::SIDES);
            ui.separator();
            items(
                ui,
                actions,
                &[keys::PROJECTION, keys::LIGHTING, keys::NEXT_MODE, keys::CUT, keys::INSPECTOR],
            );
        });
        ui.menu_button("Help", |ui| items(ui, actions, &[keys::HELP]));
    });
    if let Some(title) = title(editor) {
        let color = if editor.has_unsaved_work() { theme::STRONG } else { theme::WEAK };
        let (rect, font) = (bar.response.rect, TextStyle::Body.resolve(ui.style()));
        let clear_of_menus = ui.painter().with_clip_rect(rect.shrink2(egui::vec2(250.0, 0.0)));
        clear_of_menus.text(rect.center(), Align2::CENTER_CENTER, title, font, color);
    }
}
