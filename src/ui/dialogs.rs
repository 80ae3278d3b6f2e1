//! Questions and notices over the window. They are drawn in egui, because not every desktop has
//! dialogs of its own to lend.

use std::{path::PathBuf, time::Duration};

use egui::{Align, Align2, Color32, Context, Id, Key, Layout, Modal, ProgressBar, RichText, TextEdit, Ui};

use super::{background::Running, pointer, purpose::Purpose, shortcuts, theme, wording};
use crate::{formats::project::Abandoned, progress::Stage};

const WIDTH: f32 = 440.0;
const MOST_NAMED: usize = 6;
const ANY_PATH: &str = "The path of a model (OBJ, STL, PLY, glTF, GLB or 3MF) or a project (.ron):";
const MODEL_PATH: &str = "The path of the model (OBJ, STL, PLY, glTF, GLB or 3MF):";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// The highlighted button, which Enter presses.
    Yes,
    Other,
    /// Which Escape presses.
    Cancel,
}

/// Buttons are given from the right.
fn ask(ctx: &Context, title: &str, buttons: &[(&str, Answer)], body: impl FnOnce(&mut Ui)) -> Option<Answer> {
    let modal = Modal::new(Id::unique(title)).frame(theme::dialog()).show(ctx, |ui| {
        ui.set_width(WIDTH);
        ui.label(RichText::new(title).size(17.0).color(theme::STRONG));
        ui.add_space(6.0);
        body(ui);
        ui.add_space(12.0);
        let row = egui::vec2(WIDTH, theme::BUTTON_HEIGHT);
        let pressed = ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
            let pressed = buttons
                .iter()
                .filter(|&&(text, answer)| theme::button(ui, text, answer == Answer::Yes).clicked());
            pressed.fold(None, |_, &(_, answer)| Some(answer))
        });
        pressed.inner
    });
    let keys = [(Key::Enter, Answer::Yes), (Key::Escape, Answer::Cancel)];
    let typed = keys
        .into_iter()
        .find(|&(key, _)| ctx.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key)));
    modal.inner.or(typed.map(|(_, answer)| answer))
}

pub fn unsaved(ctx: &Context, name: &str) -> Option<Answer> {
    let buttons = [("Save", Answer::Yes), ("Cancel", Answer::Cancel), ("Don't save", Answer::Other)];
    ask(ctx, "Save your changes?", &buttons, |ui| {
        _ = ui.label(format!("“{name}” has changes that are not saved."))
    })
}

pub fn replace(ctx: &Context, paths: &[PathBuf]) -> Option<Answer> {
    // Enter, which has just ended the path, must not also replace a file.
    let answer =
        ask(ctx, "Replace the file?", &[("Cancel", Answer::Yes), ("Replace", Answer::Other)], |ui| {
            let names: Vec<String> =
                paths.iter().take(MOST_NAMED).map(|path| wording::file_name(path)).collect();
            match &names[..] {
                [name] => ui.label(format!("“{name}” already exists. What it holds now would be lost.")),
                _ => ui.label(format!(
                    "{} files already exist, and what they hold now would be lost: {}",
                    paths.len(),
                    names.join(", ")
                )),
            };
        });
    answer.map(|answer| if answer == Answer::Other { Answer::Yes } else { Answer::Cancel })
}

pub fn failure(ctx: &Context, message: &str) -> Option<Answer> {
    ask(ctx, "That did not work", &[("OK", Answer::Yes)], |ui| _ = ui.label(message))
}

pub fn damaged(ctx: &Context, name: &str, how: &str, has_backup: bool) -> Option<Answer> {
    let buttons = [("Rescue", Answer::Yes), ("Cancel", Answer::Cancel), ("Open the backup", Answer::Other)];
    ask(ctx, &format!("“{name}” is damaged"), &buttons[..2 + usize::from(has_backup)], |ui| {
        ui.label("Rescue opens all that is intact, to be saved under a new name. The file stays as it is.");
        ui.weak(wording::sentence(how));
    })
}

pub fn changed_on_disk(ctx: &Context, name: &str) -> Option<Answer> {
    let buttons = [("Save as…", Answer::Yes), ("Cancel", Answer::Cancel), ("Replace", Answer::Other)];
    ask(ctx, "The file has changed", &buttons, |ui| {
        ui.label(format!("Something else has changed “{name}” since you opened or saved it. Saving would replace those changes."));
    })
}

pub fn discard(ctx: &Context, work: &Abandoned) -> Option<Answer> {
    ask(ctx, "Discard it for good?", &[("Cancel", Answer::Yes), ("Discard", Answer::Other)], |ui| {
        ui.label(format!("The unsaved changes to “{}” cannot be got back afterwards.", work.name));
    })
}

pub fn recover(ctx: &Context, work: &Abandoned, others: usize) -> Option<Answer> {
    let ago = match work.time.elapsed().unwrap_or_default().as_secs() / 60 {
        ..2 => "a moment".to_owned(),
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    };
    let buttons = [("Recover", Answer::Yes), ("Later", Answer::Cancel), ("Discard…", Answer::Other)];
    ask(ctx, &format!("Recover “{}”?", work.name), &buttons, |ui| {
        ui.label(format!("Octopaint stopped {ago} ago, while this had changes that were not saved."));
        work.source.iter().for_each(|path| _ = ui.weak(path.display().to_string()));
        if others > 0 {
            ui.label(format!(
                "There is unsaved work from {others} more, under Recover unsaved work in the File menu."
            ));
        }
    })
}

/// Of work that went through.
pub fn warnings(ctx: &Context, warnings: &[String]) -> Option<Answer> {
    ask(ctx, "Done, but take note", &[("OK", Answer::Yes)], |ui| {
        egui::ScrollArea::vertical()
            .max_height(240.0)
            .show(ui, |ui| warnings.iter().for_each(|warning| _ = ui.label(wording::sentence(warning))));
    })
}

pub fn waiting_for_system(ctx: &Context) -> Option<Answer> {
    ask(ctx, "Choose a file", &[("Cancel", Answer::Cancel), ("Type a path instead", Answer::Other)], |ui| {
        ui.label("Your system's file dialog is open in another window.");
    })
}

pub fn typed_path(ctx: &Context, purpose: Purpose, text: &mut String) -> Option<Answer> {
    let (title, verb, hint) = match purpose {
        Purpose::Open => ("Open a file", "Open", ANY_PATH),
        Purpose::AddModel => ("Add a model", "Add", ANY_PATH),
        Purpose::Reload => ("Reload the mesh", "Reload", MODEL_PATH),
        Purpose::BakeOnto => ("Choose the mesh to bake onto", "Choose", MODEL_PATH),
        Purpose::Export(_) => ("Export", "Export", "The path of the file to write:"),
        Purpose::Tip | Purpose::Decal => {
            ("Choose a picture", "Open", "The path of a picture (.png or .jpg):")
        }
        Purpose::Save => ("Save the project", "Save", "The path of the project (.ron):"),
        Purpose::ExportOutline(_) => ("Export the outline", "Export", "The path of the drawing (.svg):"),
        Purpose::ExportSlices => {
            ("Export colour slices", "Export", "The path of a folder for them (.slices):")
        }
    };
    ask(ctx, title, &[(verb, Answer::Yes), ("Cancel", Answer::Cancel)], |ui| {
        let label = ui.label(hint);
        let field =
            ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY).margin(6.0)).labelled_by(label.id);
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
    })
}

/// Returns whether the user gave up waiting. Work that is over in a moment shows nothing.
pub fn working(ctx: &Context, running: &Running) -> bool {
    const MOMENT: Duration = Duration::from_millis(100);
    if running.since.elapsed() < MOMENT {
        ctx.request_repaint_after(MOMENT);
        return false;
    }
    let answer = ask(ctx, &running.words().0, &[("Cancel", Answer::Cancel)], |ui| {
        ui.label(running.progress.stage().name);
        ui.add(progress_bar(ctx, running));
    });
    answer == Some(Answer::Cancel)
}

/// It keeps the window drawing, at a rate that leaves the cores to the job.
pub fn progress_bar(ctx: &Context, running: &Running) -> ProgressBar {
    ctx.request_repaint_after_secs(0.1);
    let Stage { name, done } = running.progress.stage();
    // Work that cannot tell how far it has come shows a bar that slows as it fills.
    let guess = || 1.0 - (1.0 + running.since.elapsed().as_secs_f32()).recip();
    ProgressBar::new(if name.is_empty() { guess() } else { done }).desired_height(6.0).fill(theme::ACCENT)
}

/// Returns whether it was closed.
pub fn help(ctx: &Context) -> bool {
    let answer = ask(ctx, "Mouse and keys", &[("Close", Answer::Yes)], |ui| {
        egui::ScrollArea::vertical().max_height(ctx.content_rect().height() - 180.0).show(ui, |ui| {
            ui.set_width(WIDTH);
            egui::Grid::new("help").min_col_width(WIDTH / 2.0 - 40.0).spacing([12.0, 0.0]).show(ui, |ui| {
                let pointer = pointer::HELP.map(|(what, how)| (what, how.to_owned()));
                let keys = shortcuts::ALL.iter().map(|shortcut| (shortcut.label, shortcut.key_text(ctx)));
                for (what, how) in pointer.into_iter().chain(keys) {
                    ui.label(what);
                    ui.weak(how);
                    ui.end_row();
                }
            });
        });
    });
    answer.is_some()
}

/// Dims the window while a file is held over it.
pub fn drop_hint(ctx: &Context) {
    if ctx.input(|input| !input.raw.hovered_files.is_empty()) {
        let (painter, rect) = (
            ctx.layer_painter(egui::LayerId::new(egui::Order::Tooltip, Id::unique("drop"))),
            ctx.content_rect(),
        );
        painter.rect_filled(rect, 0.0, Color32::from_black_alpha(170));
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            "Drop to open",
            egui::FontId::proportional(26.0),
            theme::STRONG,
        );
    }
}
