//! Hiding and isolating parts, and for a cut, leaving them whole and colouring their caps.

use egui::{Label, ScrollArea, Sides, Ui};

use crate::{
    document::Document,
    editor::{Command, PartRef},
    ui::{Action, fields::color_button, icons, shortcuts as keys},
};

const ROW_HEIGHT: f32 = 22.0;
const ROWS_SHOWN: f32 = 7.5;

pub fn show(ui: &mut Ui, document: &Document, for_cut: bool, actions: &mut Vec<Action>) {
    let (setup, count) = (document.setup(), document.meshes().map(|mesh| mesh.solid().parts().len()).sum());
    let height = (count as f32).min(ROWS_SHOWN) * (ROW_HEIGHT + ui.spacing().item_spacing.y);
    ScrollArea::vertical().min_scrolled_height(height).max_height(height).show_rows(
        ui,
        ROW_HEIGHT,
        count,
        |ui, rows| {
            for (number, (id, name)) in document.parts().enumerate().skip(rows.start).take(rows.len()) {
                let style = setup.style(id);
                let left = |ui: &mut Ui| {
                    let hidden = icons::eye(ui, name, !style.hidden, ROW_HEIGHT).then_some(!style.hidden);
                    let color = for_cut
                        .then(|| color_button(ui, &format!("Cap colour of {name}"), setup.cap_color(id)))
                        .flatten();
                    ui.add(Label::new(name).truncate());
                    (hidden, color)
                };
                let right = |ui: &mut Ui| {
                    if !for_cut {
                        return ui.small_button("Isolate").on_hover_text("Hide all other parts").clicked();
                    }

                    ui.checkbox(&mut { style.uncut }, "Uncut")
                        .on_hover_text("Leave it whole, as a shaft is in a drawing")
                        .changed()
                };
                let ((hidden, color), toggled) =
                    ui.push_id(number, |ui| Sides::new().shrink_left().show(ui, left, right)).inner;
                if toggled && !for_cut {
                    actions.push(Command::Isolate { part: PartRef::Number(number) }.into());
                } else if hidden.is_some() || color.is_some() || toggled {
                    actions.push(
                        Command::Part {
                            part: PartRef::Number(number),
                            hidden,
                            uncut: toggled.then_some(!style.uncut),
                            color,
                        }
                        .into(),
                    );
                }
            }
        },
    );
    if setup.parts.values().any(|style| style.hidden)
        && ui.button("Show all").on_hover_text(keys::SHOW_ALL.tooltip(ui.ctx())).clicked()
    {
        actions.push(Command::ShowAll.into());
    }
}
