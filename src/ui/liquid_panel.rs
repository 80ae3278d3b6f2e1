//! The Liquid tab: playing, presets, settings, taps and gravity.

use egui::{Button, Sense, Sides, Stroke, Ui, Vec2, vec2};
use glam::DVec3;

use super::{
    Action,
    fields::{Percent, resolutions, to_egui, vector},
    shortcuts as keys, theme,
};
use crate::{
    document::{Document, LiquidSettings, liquid_presets},
    editor::{Command, Editor},
    view::Camera,
};

pub fn transport(ui: &mut Ui, editor: &Editor, playing: bool, actions: &mut Vec<Action>) {
    let under_way = editor.has_liquid();
    let tapped = editor.document().is_ok_and(|document| !document.setup().taps.is_empty());
    let play = keys::PLAY.tooltip(ui.ctx());
    ui.horizontal(|ui| {
        for (text, enabled, tooltip, action) in [
            (if playing { "Pause" } else { "Play" }, true, &*play, Action::TogglePlaying),
            (
                "Step",
                under_way || tapped,
                "Advance by one step",
                Command::Simulate { steps: 1, dry: Some(false) }.into(),
            ),
            ("Dry now", under_way, "Turn all liquid into paint in the active layer", Command::Dry.into()),
            (
                "Clear",
                under_way,
                "Wipe off all liquid, and the stains that it has left",
                Command::ClearLiquid.into(),
            ),
        ] {
            let button = ui.add_enabled(enabled, Button::new(text).min_size(vec2(52.0, 0.0)));
            actions.extend(button.on_hover_text(tooltip).clicked().then_some(action));
        }
    });
}

pub fn settings(ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
    let mut liquid = document.setup().liquid;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for preset in liquid_presets() {
            if theme::choice(ui, liquid.with_preset(preset) == liquid, &preset.name, &preset.description) {
                liquid = liquid.with_preset(preset);
            }
        }
    });
    Percent::new("Viscosity", "Thick liquid is slow, and leaves a thick coat")
        .share(ui, &mut liquid.viscosity);
    Percent::new("Spread", "Low breaks into rivulets; high runs as a sheet").share(ui, &mut liquid.spread);
    Percent::new("Drying", "At zero it never dries").share(ui, &mut liquid.drying);
    Percent::new("Pigment", "How well it covers").share(ui, &mut liquid.pigment);
    resolutions(
        ui,
        "Detail",
        "Cells along the model's length",
        &mut liquid.resolution,
        LiquidSettings::RESOLUTIONS,
    );
    actions.extend((liquid != document.setup().liquid).then(|| Command::liquid(liquid).into()));
    for (tap, spout) in document.setup().taps.iter().enumerate() {
        let name = |ui: &mut Ui| {
            egui::color_picker::show_color(ui, to_egui(spout.color), Vec2::splat(14.0));
            ui.label(format!("Tap {}", tap + 1));
        };
        let (_, closed) = Sides::new().show(ui, name, |ui| ui.small_button("Turn off").clicked());
        actions.extend(closed.then_some(Command::RemoveTap { tap: Some(tap) }.into()));
    }
}

pub fn gravity(ui: &mut Ui, camera: &Camera, document: &Document, actions: &mut Vec<Action>) {
    let mut liquid = document.setup().liquid;
    ui.horizontal(|ui| {
        dial(ui, camera, &mut liquid.gravity);
        ui.vertical(|ui| {
            for (text, gravity) in [
                ("Down the model", DVec3::ZERO - camera.up_axis.frame().y_axis),
                ("Down the screen", DVec3::ZERO - camera.axes().y_axis),
                ("None", DVec3::ZERO),
            ] {
                liquid.gravity = if ui.button(text).clicked() { gravity } else { liquid.gravity };
            }
        });
    });
    vector(ui, "Vector", "In the model's axes", &mut liquid.gravity, 0.01);
    actions.extend((liquid != document.setup().liquid).then(|| Command::liquid(liquid).into()));
}

/// Gravity as the camera sees it. Towards the middle it points away from the eye.
fn dial(ui: &mut Ui, camera: &Camera, gravity: &mut DVec3) {
    const RADIUS: f32 = 36.0;
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(2.0 * RADIUS + 10.0), Sense::click_and_drag());
    if let Some(pointer) = response.on_hover_text("Drag to point gravity").interact_pointer_pos() {
        let aim = (pointer - rect.center()) / RADIUS;
        let across = glam::DVec2::new(aim.x.into(), (-aim.y).into()).clamp_length_max(1.0);
        *gravity = camera.axes() * across.extend(-(1.0 - across.length_squared()).max(0.0).sqrt());
    }
    let seen = (camera.axes().transpose() * gravity.clamp_length_max(1.0)).as_vec3();
    let tip = rect.center() + vec2(seen.x, -seen.y) * RADIUS;
    ui.painter().circle(rect.center(), RADIUS, theme::WELL, Stroke::new(1.0, theme::HOVERED));
    ui.painter().line_segment([rect.center(), tip], Stroke::new(2.0, theme::ACCENT));
    ui.painter().circle(tip, 5.0 + 1.5 * seen.z, theme::ACCENT, Stroke::new(1.0, theme::STRONG));
}
