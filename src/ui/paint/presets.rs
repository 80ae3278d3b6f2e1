//! The presets as tiles, and saving and removing the user's own.

use egui::{Align2, Color32, Rect, Sense, Sides, TextStyle, TextureHandle, Ui, pos2, vec2};

use super::previews;
use crate::{
    editor::{Command, Editor},
    paint::{BrushChange, Preset},
    ui::{Action, fields::name_and_button, theme},
};

const COLUMNS: usize = 4;

#[derive(Default)]
pub struct PresetsPanel {
    /// Each with the preset that it was made for.
    previews: Vec<(Preset, TextureHandle)>,
    name: String,
}

impl PresetsPanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, actions: &mut Vec<Action>) {
        let kept =
            self.previews.iter().zip(editor.presets()).take_while(|((old, _), new)| old == *new).count();
        let load = |preset: &Preset| {
            (preset.clone(), ui.ctx().load_texture("preset", previews::preview(preset), Default::default()))
        };
        self.previews.splice(kept.., editor.presets().skip(kept).map(load));

        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            let size = vec2((ui.available_width() + 3.0) / COLUMNS as f32 - 3.0, 38.0);
            for row in self.previews.chunks(COLUMNS) {
                ui.horizontal(|ui| {
                    for (preset, preview) in row {
                        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
                        theme::tile(
                            ui,
                            &response,
                            &preset.name,
                            editor.brush().with_preset(preset) == *editor.brush(),
                            theme::RAISED,
                        );
                        let painter = ui.painter().with_clip_rect(rect.intersect(ui.clip_rect()));
                        let picture = Rect::from_center_size(
                            rect.center() - vec2(0.0, 7.0),
                            preview.resolution_vec2() * 0.45,
                        );
                        painter.image(
                            preview.id(),
                            picture,
                            Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                            Color32::WHITE,
                        );
                        let (foot, font) =
                            (rect.center_bottom() - vec2(0.0, 2.0), TextStyle::Small.resolve(ui.style()));
                        painter.text(foot, Align2::CENTER_BOTTOM, &preset.name, font, theme::STRONG);
                        let tooltip =
                            if preset.description.is_empty() { &preset.name } else { &preset.description };
                        if response.on_hover_text(tooltip).clicked() {
                            actions.push(
                                Command::from(BrushChange {
                                    preset: Some(preset.name.clone()),
                                    ..Default::default()
                                })
                                .into(),
                            );
                        }
                    }
                });
            }
        });
    }

    pub fn show_own(&mut self, ui: &mut Ui, editor: &Editor, actions: &mut Vec<Action>) {
        let names = || editor.shelf().presets().map(|preset| &preset.name);
        for name in names() {
            let label = |ui: &mut Ui| ui.add(egui::Label::new(name).truncate());
            let (_, removed) =
                Sides::new().shrink_left().show(ui, label, |ui| ui.small_button("Delete").clicked());
            actions.extend(removed.then(|| Command::RemovePreset { name: name.clone() }.into()));
        }
        for fault in &editor.shelf().faults {
            ui.colored_label(theme::WARNING, fault.to_string());
        }
        let button = ("Save brush", "Keep these settings as a preset, for all projects");
        let saved = name_and_button(ui, &mut self.name, ("Brush", names()), button);
        actions.extend(saved.map(|name| Command::SavePreset { name, description: String::new() }.into()));
    }
}
