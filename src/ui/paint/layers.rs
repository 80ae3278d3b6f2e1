//! The active model's layers, topmost first.

use egui::{Button, ScrollArea, Ui, vec2};

use crate::{
    editor::{Command, Editor, LayerChange},
    layers::{BlendMode, Canvas, Target},
    ui::{
        Action,
        fields::{Percent, Renamer, menu},
        icons, shortcuts as keys, theme,
    },
};

const ROW_HEIGHT: f32 = 24.0;
/// The list shows more rows for each that the window is taller than this, from the least to the most.
const CRAMPED_HEIGHT: f32 = 720.0;
const ROWS_SHOWN: (f32, f32) = (2.5, 9.5);
const MASK_WIDTH: f32 = 46.0;

#[derive(Default)]
pub struct LayersPanel {
    renamer: Renamer,
    /// The active layer and their number, when the list was last scrolled to it.
    followed: (usize, usize),
}

impl LayersPanel {
    /// Ends the typing of a name, and gives the command that sets it.
    pub fn finish_renaming(&mut self) -> Option<Command> {
        self.renamer.finish().map(|(layer, name)| rename(layer, name))
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, canvas: &Canvas, actions: &mut Vec<Action>) {
        let (active, count) = (canvas.active().layer, canvas.layers().len() as f32);
        let height = count.min(
            (ROWS_SHOWN.0 + ((ui.ctx().content_rect().height() - CRAMPED_HEIGHT) / 2.0 / ROW_HEIGHT).floor())
                .clamp(ROWS_SHOWN.0, ROWS_SHOWN.1),
        ) * (ROW_HEIGHT + 2.0);
        ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for index in (0..canvas.layers().len()).rev() {
                let (row, state) = (
                    ui.horizontal(|ui| self.row(ui, canvas, index, actions)).response,
                    (active, canvas.layers().len()),
                );
                if index == active && std::mem::replace(&mut self.followed, state) != state {
                    row.scroll_to_me_animation(None, egui::style::ScrollAnimation::none());
                }
            }
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let layer = &canvas.layers()[active];
            for (icon, shortcut, selected) in [
                (&icons::PLUS, &keys::ADD_LAYER, false),
                (&icons::COPY, &keys::DUPLICATE_LAYER, false),
                (&icons::UP, &keys::RAISE_LAYER, false),
                (&icons::DOWN, &keys::LOWER_LAYER, false),
                (&icons::MERGE, &keys::MERGE_LAYER, false),
                (&icons::MASK, &keys::MASK, layer.mask.is_some()),
                (&icons::LOCK, &keys::ALPHA_LOCK, layer.settings.alpha_lock),
                (&icons::BIN, &keys::REMOVE_LAYER, false),
            ] {
                icons::shortcut_button(ui, (icon, 28.0), shortcut, selected, editor, actions);
            }
        });

        let before = &canvas.layers()[active].settings;
        let mut settings = before.clone();
        let modes = [
            BlendMode::Normal,
            BlendMode::Multiply,
            BlendMode::Screen,
            BlendMode::Overlay,
            BlendMode::Add,
            BlendMode::Color,
        ];
        theme::fold(ui, "Blending", !before.is_plain(), |ui| {
            menu(ui, "Blend", "How the layer meets what is below", &mut settings.blend, modes, |mode| {
                format!("{mode:?}").replace("Color", "Colour")
            });
            Percent::new("Strength", "The whole layer's opacity").share(ui, &mut settings.opacity);
            let adjustment = &mut settings.adjustment;
            theme::fold(ui, "Hue, saturation, brightness", *adjustment != Default::default(), |ui| {
                Percent::degrees("Hue", "Turn the layer's colours round the wheel").show(
                    ui,
                    &mut adjustment.hue,
                    -180.0..=180.0,
                );
                Percent::new("Saturation", "Less or more than they were painted with").show(
                    ui,
                    &mut adjustment.saturation,
                    -1.0..=1.0,
                );
                Percent::new("Brightness", "Less or more than they were painted with").show(
                    ui,
                    &mut adjustment.brightness,
                    -1.0..=1.0,
                );
            });
        });
        actions
            .extend((settings != *before).then(|| Command::Layer(LayerChange::to(active, settings)).into()));
    }

    fn row(&mut self, ui: &mut Ui, canvas: &Canvas, layer: usize, actions: &mut Vec<Action>) {
        let (own, select) =
            (&canvas.layers()[layer], |mask| Command::SelectLayer { layer: Some(layer), mask }.into());
        if icons::eye(ui, &own.settings.name, own.settings.visible, ROW_HEIGHT) {
            actions.push(
                Command::Layer(LayerChange {
                    layer: Some(layer),
                    visible: Some(!own.settings.visible),
                    ..Default::default()
                })
                .into(),
            );
        }
        let width = ui.available_width()
            - own.mask.as_ref().map_or(0.0, |_| MASK_WIDTH + ui.spacing().item_spacing.x);
        let look = (
            vec2(width, ROW_HEIGHT),
            canvas.active() == Target::color(layer),
            "Click to paint on it; double-click to rename it",
        );
        let (clicked, typed) = self.renamer.show(ui, layer, &own.settings.name, look);
        actions.extend(
            clicked.then(|| select(false)).into_iter().chain(typed.map(|name| rename(layer, name).into())),
        );
        if own.mask.is_some() {
            let button = Button::selectable(canvas.active() == Target { layer, mask: true }, "Mask")
                .min_size(vec2(MASK_WIDTH, ROW_HEIGHT));
            actions.extend(
                ui.add(button)
                    .on_hover_text("Click to paint on it: black hides the layer, and white shows it")
                    .clicked()
                    .then(|| select(true)),
            );
        }
    }
}

fn rename(layer: usize, name: String) -> Command {
    Command::Layer(LayerChange { layer: Some(layer), name: Some(name), ..Default::default() })
}
