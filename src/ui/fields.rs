//! Labelled rows of the side panel.

use std::ops::RangeInclusive;

use egui::{
    Button, Color32, ComboBox, DragValue, Key, Sides, Slider, SliderClamping, TextEdit, Ui, Vec2,
    emath::Numeric, text::CCursorRange, text_edit::TextEditOutput,
};
use glam::DVec3;

use crate::color::Srgb;

pub const LABEL_WIDTH: f32 = 74.0;
const VALUE_WIDTH: f32 = 52.0;

/// `control` is given the label's id.
pub fn row(ui: &mut Ui, label: &str, tooltip: &str, control: impl FnOnce(&mut Ui, egui::Id)) {
    ui.horizontal(|ui| {
        let label = ui.label(label).on_hover_text(tooltip);
        ui.add_space(LABEL_WIDTH - label.rect.width() - ui.spacing().item_spacing.x);
        control(ui, label.id);
    });
}

/// A row of buttons, of which one is chosen. Each has a value, a text and a tooltip.
pub fn choices<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    tooltip: &str,
    chosen: &mut T,
    options: &[(T, &str, &str)],
) {
    row(ui, label, tooltip, |ui, _| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for &(value, text, tooltip) in options {
            if super::theme::choice(ui, *chosen == value, text, tooltip) {
                *chosen = value;
            }
        }
    });
}

/// A drop-down list, of which one is chosen.
pub fn menu<T: PartialEq>(
    ui: &mut Ui,
    label: &str,
    tooltip: &str,
    chosen: &mut T,
    options: impl IntoIterator<Item = T>,
    text: impl Fn(&T) -> String,
) {
    row(ui, label, tooltip, |ui, id| {
        let menu = ComboBox::from_id_salt(label)
            .width(ui.available_width())
            .height(400.0)
            .truncate()
            .selected_text(text(chosen));
        let menu = menu.show_ui(ui, |ui| {
            for option in options {
                let text = text(&option);
                ui.selectable_value(chosen, option, text);
            }
        });
        menu.response.labelled_by(id);
    });
}

pub fn resolutions(
    ui: &mut Ui,
    label: &str,
    tooltip: &str,
    chosen: &mut u32,
    options: impl IntoIterator<Item = u32>,
) {
    menu(ui, label, tooltip, chosen, options, u32::to_string);
}

/// A field for a new thing's name, and a button with its tooltip. Returns the name once either is
/// entered. If none was typed, it is the stem with a number that is not taken.
pub fn name_and_button<'a>(
    ui: &mut Ui,
    typed: &mut String,
    (stem, taken): (&str, impl Iterator<Item = &'a String> + Clone),
    (text, tooltip): (&str, &str),
) -> Option<String> {
    let unused = (1..)
        .map(|number| format!("{stem} {number}"))
        .find(|new| taken.clone().all(|old| old != new))
        .unwrap_or_default();
    let field = |ui: &mut Ui| {
        let field =
            ui.add(TextEdit::singleline(typed).hint_text(&unused).desired_width(ui.available_width()));
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    };
    let entered =
        Sides::new().shrink_left().show(ui, field, |ui| ui.button(text).on_hover_text(tooltip).clicked());
    (entered != (false, false)).then(|| {
        Some(std::mem::take(typed).trim().to_owned()).filter(|name| !name.is_empty()).unwrap_or(unused)
    })
}

/// For a list whose rows are selected by a click and renamed by a double click.
#[derive(Default)]
pub struct Renamer {
    /// The row whose name is being typed, and the text so far.
    typing: Option<(usize, String)>,
}

impl Renamer {
    /// Ends the typing, and gives the row and its name unless that is empty.
    pub fn finish(&mut self) -> Option<(usize, String)> {
        self.typing
            .take()
            .map(|(row, text)| (row, text.trim().to_owned()))
            .filter(|(_, name)| !name.is_empty())
    }

    /// A row of a size, selected or not, with a tooltip. Returns whether it was clicked, and any new name.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        row: usize,
        name: &str,
        (size, selected, tooltip): (Vec2, bool, &str),
    ) -> (bool, Option<String>) {
        if let Some((_, text)) = self.typing.as_mut().filter(|typing| typing.0 == row) {
            let field = TextEdit::singleline(text).min_size(size).desired_width(size.x).show(ui);
            if field.response.lost_focus() {
                let kept = !ui.input(|input| input.key_pressed(Key::Escape));
                return (false, self.finish().filter(|_| kept).map(|(_, name)| name));
            } else if !field.response.has_focus() {
                type_over(ui, &field);
            }
            return (false, None);
        }
        let button = Button::selectable(selected, (name, egui::Atom::grow())).truncate().min_size(size);
        let response = ui.add_sized(size, button).on_hover_text(tooltip);
        if response.double_clicked() {
            self.typing = Some((row, name.to_owned()));
        }
        (response.clicked(), None)
    }
}

pub fn to_egui(Srgb([r, g, b]): Srgb) -> Color32 {
    Color32::from_rgb(r, g, b)
}

/// A slider whose value is shown, and can be typed, as a percentage of `whole`.
pub struct Percent<'a> {
    pub label: &'a str,
    pub tooltip: &'a str,
    pub whole: f64,
    pub logarithmic: bool,
    pub suffix: &'a str,
}

impl<'a> Percent<'a> {
    pub fn new(label: &'a str, tooltip: &'a str) -> Self {
        Self { label, tooltip, whole: 1.0, logarithmic: false, suffix: "%" }
    }

    /// For a value that is shown as it is.
    pub fn count(label: &'a str, tooltip: &'a str) -> Self {
        Self { whole: 100.0, suffix: "", ..Self::new(label, tooltip) }
    }

    pub fn degrees(label: &'a str, tooltip: &'a str) -> Self {
        Self { suffix: "°", ..Self::count(label, tooltip) }
    }

    /// From 0 to 1.
    pub fn share(self, ui: &mut Ui, value: &mut f32) {
        self.show(ui, value, 0.0..=1.0);
    }

    pub fn show<T: Numeric>(self, ui: &mut Ui, value: &mut T, range: RangeInclusive<T>) {
        let (least, most, scale) = (range.start().to_f64(), range.end().to_f64(), 100.0 / self.whole);
        let mut percent = value.to_f64() * scale;
        let decimals = if self.logarithmic {
            [10.0, 1.0, 0.1].iter().filter(|&&limit| percent < limit).count()
        } else {
            0
        };
        row(ui, self.label, self.tooltip, |ui, label| {
            let width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
            let spacing = ui.spacing_mut();
            (spacing.slider_width, spacing.interact_size.x, spacing.button_padding.x) =
                (width, VALUE_WIDTH, 2.0);
            let slider = Slider::new(&mut percent, least * scale..=most * scale).show_value(false);
            let slid = ui
                .add(slider.logarithmic(self.logarithmic).clamping(SliderClamping::Edits))
                .labelled_by(label);
            let typed =
                number(&mut percent, decimals).speed(0.1f64.powi(decimals as i32)).suffix(self.suffix);
            let typed = ui.add(typed).labelled_by(label);
            if (slid | typed).changed() && percent.is_finite() {
                let exact = (percent / scale).clamp(least, most);
                *value = T::from_f64(if T::INTEGRAL { exact.round() } else { exact });
            }
        });
    }
}

/// A swatch that opens a picker. Returns the new colour, if one was chosen.
pub fn color_button(ui: &mut Ui, name: &str, Srgb(mut rgb): Srgb) -> Option<Srgb> {
    let response = ui.scope(|ui| {
        ui.spacing_mut().interact_size = egui::vec2(26.0, 18.0);
        ui.spacing_mut().slider_width = 200.0;
        ui.color_edit_button_srgb(&mut rgb)
    });
    response.inner.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ColorWell, true, name));
    response.inner.changed().then_some(Srgb(rgb))
}

/// A number to drag or type, shown to so many decimals. Leaving its text as it was changes nothing,
/// though the text is rounded.
pub fn number(value: &mut f64, decimals: usize) -> DragValue<'_> {
    let (exact, shown) = (*value, format!("{value:.decimals$}"));
    DragValue::new(value)
        .update_while_editing(false)
        .custom_formatter(move |value, _| format!("{value:.decimals$}"))
        .custom_parser(move |text| {
            if text.trim() == shown {
                Some(exact)
            } else {
                text.trim().trim_end_matches(['%', '°']).parse().ok()
            }
        })
}

/// Three numbers. Returns whether it changed.
pub fn vector(ui: &mut Ui, label: &str, tooltip: &str, vector: &mut DVec3, speed: f64) -> bool {
    let before = *vector;
    row(ui, label, tooltip, |ui, label| {
        let size = egui::vec2(
            (ui.available_width() - 2.0 * ui.spacing().item_spacing.x) / 3.0,
            ui.spacing().interact_size.y,
        );
        ui.spacing_mut().button_padding.x = 2.0;
        for axis in 0..3 {
            let decimals = (-speed.log10()).ceil().clamp(0.0, 12.0) as usize;
            ui.add_sized(size, number(&mut vector[axis], decimals).speed(speed)).labelled_by(label);
        }
    });
    *vector != before
}

/// Gives a text field the focus, with all of its text selected.
pub fn type_over(ui: &Ui, field: &TextEditOutput) {
    let mut state = field.state.clone();
    field.response.request_focus();
    state.cursor.set_char_range(Some(CCursorRange::select_all(&field.galley)));
    state.store(ui.ctx(), field.response.id);
}
