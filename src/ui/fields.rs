//! Labelled rows of the side panel.

use std::ops::RangeInclusive;

use egui::{DragValue, Slider, SliderClamping, Ui, emath::Numeric};
use glam::DVec3;

use crate::color::Srgb;

const LABEL_WIDTH: f32 = 66.0;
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

/// A slider whose value is shown, and can be typed, as a percentage of `whole`.
pub struct Percent<'a> {
    pub label: &'a str,
    pub tooltip: &'a str,
    pub whole: f64,
    pub logarithmic: bool,
}

impl<'a> Percent<'a> {
    pub fn new(label: &'a str, tooltip: &'a str) -> Self {
        Self { label, tooltip, whole: 1.0, logarithmic: false }
    }

    pub fn show<T: Numeric>(self, ui: &mut Ui, value: &mut T, range: RangeInclusive<T>) {
        let (least, most, scale) = (range.start().to_f64(), range.end().to_f64(), 100.0 / self.whole);
        let mut percent = value.to_f64() * scale;
        let decimals =
            if self.logarithmic { [10.0, 1.0].iter().filter(|&&limit| percent < limit).count() } else { 0 };
        row(ui, self.label, self.tooltip, |ui, label| {
            let width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
            let spacing = ui.spacing_mut();
            (spacing.slider_width, spacing.interact_size.x, spacing.button_padding.x) =
                (width, VALUE_WIDTH, 2.0);
            let slider = Slider::new(&mut percent, least * scale..=most * scale).show_value(false);
            let slid = ui
                .add(slider.logarithmic(self.logarithmic).clamping(SliderClamping::Edits))
                .labelled_by(label);
            let typed = number(&mut percent, decimals).speed(0.1f64.powi(decimals as i32)).suffix("%");
            let typed = ui.add(typed).labelled_by(label);
            if (slid | typed).changed() && percent.is_finite() {
                *value = T::from_f64((percent / scale).clamp(least, most));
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
            if text.trim() == shown { Some(exact) } else { text.trim().trim_end_matches('%').parse().ok() }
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
