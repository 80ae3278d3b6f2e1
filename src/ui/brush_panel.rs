//! The presets, and the brush's settings.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, Rect, Sense, TextStyle, TextureHandle, Ui, pos2, vec2};

use super::{
    Action,
    fields::{Percent, choices},
    preset_previews, theme,
};
use crate::{
    document::Document,
    editor::Command,
    paint::{Brush, Reach, presets},
};

const COLUMNS: usize = 3;

/// From one texel to half the model.
pub fn radius_range(document: &Document) -> RangeInclusive<f64> {
    let side = document.bounds().longest_side();
    side / f64::from(document.active_model().skin.level().resolution())..=side / 2.0
}

pub fn radius(ui: &mut Ui, brush: &mut Brush, document: &Document) {
    let tooltip = format!("A share of the model's length: {:.4} in its units", brush.radius);
    let whole = document.bounds().longest_side();
    Percent { whole, logarithmic: true, ..Percent::new("Radius", &tooltip) }.show(
        ui,
        &mut brush.radius,
        radius_range(document),
    );
}

pub struct BrushPanel {
    previews: Vec<TextureHandle>,
}

impl BrushPanel {
    pub fn new(ctx: &egui::Context) -> Self {
        let load = |preset| ctx.load_texture("preset", preset_previews::preview(preset), Default::default());
        Self { previews: presets().iter().map(load).collect() }
    }

    pub fn show(&self, ui: &mut Ui, before: &Brush, document: &Document, actions: &mut Vec<Action>) {
        let mut brush = *before;
        self.presets(ui, &mut brush);
        ui.add_space(2.0);
        radius(ui, &mut brush, document);
        Percent::new("Hardness", "How much of the brush has full strength").show(
            ui,
            &mut brush.hardness,
            0.0..=1.0,
        );
        Percent::new("Opacity", "The most that one stroke covers").show(ui, &mut brush.opacity, 0.0..=1.0);
        Percent::new("Flow", "How fast a stroke builds up").show(ui, &mut brush.flow, 0.0..=1.0);
        let spacing = Percent::new("Spacing", "From dab to dab, as a share of the diameter");
        Percent { logarithmic: true, ..spacing }.show(ui, &mut brush.spacing, Brush::SPACING);
        if !document.setup().sections.is_empty() {
            let depth = Percent::new("Depth", "How far a dab on a cap goes in, as a share of its radius");
            depth.show(ui, &mut brush.depth, 0.0..=1.0);
        }
        let reaches = [
            (Reach::Visible, "Visible", "Only what you see"),
            (Reach::Facing, "Facing", "What is turned towards you, even behind something else"),
            (Reach::Through, "Through", "Everything, the far side too"),
        ];
        choices(
            ui,
            "Reach",
            "Which surface inside the brush's sphere takes paint",
            &mut brush.reach,
            &reaches,
        );
        if brush != *before {
            actions.push(Command::brush(brush).into());
        }
    }

    fn presets(&self, ui: &mut Ui, brush: &mut Brush) {
        let gap = ui.spacing().item_spacing.x;
        let size = vec2((ui.available_width() + gap) / COLUMNS as f32 - gap, 44.0);
        for (presets, previews) in presets().chunks(COLUMNS).zip(self.previews.chunks(COLUMNS)) {
            ui.horizontal(|ui| {
                for (preset, preview) in presets.iter().zip(previews) {
                    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
                    theme::tile(
                        ui,
                        &response,
                        &preset.name,
                        brush.with_preset(preset) == *brush,
                        theme::RAISED,
                    );
                    let picture = Rect::from_center_size(
                        rect.center() - vec2(0.0, 7.0),
                        preview.resolution_vec2() / 2.0,
                    );
                    ui.painter().image(
                        preview.id(),
                        picture,
                        Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                        Color32::WHITE,
                    );
                    let (foot, font) =
                        (rect.center_bottom() - vec2(0.0, 3.0), TextStyle::Small.resolve(ui.style()));
                    ui.painter().text(foot, Align2::CENTER_BOTTOM, &preset.name, font, theme::STRONG);
                    if response.on_hover_text(&preset.description).clicked() {
                        *brush = brush.with_preset(preset);
                    }
                }
            });
        }
    }
}
