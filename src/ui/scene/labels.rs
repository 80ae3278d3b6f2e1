//! The list of labels, and the labels over the viewport.

use egui::{Align2, FontId, Sides, TextEdit, Ui, vec2};

use crate::{
    document::{Document, LABEL_TEXT_SIZE, PlacedLabel},
    editor::{Command, Editor},
    ui::{
        Action,
        fields::{to_egui, type_over},
        handles::Screen,
    },
};

/// A label that is `new` is ready to be typed over.
pub fn list(ui: &mut Ui, document: &Document, new: Option<usize>, actions: &mut Vec<Action>) {
    let labels = &document.setup().labels;
    if labels.is_empty() {
        ui.weak("With the Label tool, click the model or a cap. Labels show in pictures and drawings too.");
    }
    for (index, label) in labels.iter().enumerate() {
        let mut text = label.text.clone();
        let field = |ui: &mut Ui| {
            let field = TextEdit::singleline(&mut text).desired_width(ui.available_width()).show(ui);
            if new == Some(index) {
                type_over(ui, &field);
            }
            field.response.changed()
        };
        let (changed, removed) =
            Sides::new().shrink_left().show(ui, field, |ui| ui.button("Remove").clicked());
        actions.extend(
            changed.then_some(Command::Label { at: None, text: Some(text), label: Some(index) }.into()),
        );
        actions.extend(removed.then_some(Command::RemoveLabel { label: Some(index) }.into()));
    }
}

pub fn show(screen: &Screen, editor: &Editor, document: &Document) {
    let (scale, painter, ink) = (screen.ctx.pixels_per_point(), screen.painter(), editor.ink());
    let place = |pixel| screen.position(pixel);
    for PlacedLabel { text, pin, end, leftwards } in document.place_labels(screen.view, scale.into()) {
        let (align, side) = if leftwards { (Align2::RIGHT_CENTER, -5.0) } else { (Align2::LEFT_CENTER, 5.0) };
        let galley = painter.layout_no_wrap(text, FontId::proportional(LABEL_TEXT_SIZE as f32), to_egui(ink));
        let rect = align.anchor_size(place(end) + vec2(side, 0.0), galley.size());
        painter.rect_filled(
            rect.expand2(vec2(4.0, 1.0)),
            4.0,
            to_egui(ink.contrasting()).gamma_multiply(0.6),
        );
        painter.galley(rect.min, galley, to_egui(ink));
        screen.flat_line(vec![place(pin), place(end)], to_egui(ink));
        painter.circle(place(pin), 3.0, to_egui(ink), (1.0, to_egui(ink.contrasting())));
    }
}
