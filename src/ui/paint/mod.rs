//! The Paint tab: the colour, the tool's own settings, and the layers.

pub mod brush;
mod color;
pub mod decal;
pub mod fill;
mod layers;
mod presets;
mod previews;

use egui::Ui;

pub use self::{color::ColorPanel, layers::LayersPanel};
use super::{Action, theme};
use crate::{
    document::Document,
    editor::{Editor, Tool},
};

/// The settings of the tools that the window itself turns into commands.
#[derive(Default)]
pub struct ToolOptions {
    pub fill: fill::FillOptions,
    pub decal: decal::DecalOptions,
}

#[derive(Default)]
pub struct PaintPanel {
    pub color: ColorPanel,
    presets: presets::PresetsPanel,
}

impl PaintPanel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        (editor, document): (&Editor, &Document),
        options: &mut ToolOptions,
        actions: &mut Vec<Action>,
    ) {
        let tool = editor.tool();
        if !matches!(tool, Tool::Decal | Tool::Refine | Tool::Coarsen) {
            theme::section(ui, "Colour", |ui| self.color.show(ui, editor, document, actions));
        }
        match tool {
            Tool::Fill => theme::section(ui, "Filling", |ui| options.fill.show_fill(ui)),
            Tool::Gradient => theme::section(ui, "Fade", |ui| options.fill.show_gradient(ui)),
            Tool::Decal => {
                theme::section(ui, "Picture", |ui| options.decal.show(ui, editor, document, actions))
            }
            Tool::Refine | Tool::Coarsen => theme::section(ui, "Detail", |ui| {
                brush::edit(editor, actions, |own| brush::detail(ui, own, document, tool))
            }),
            _ => {
                theme::section(ui, "Brush", |ui| {
                    brush::edit(editor, actions, |own| brush::radius(ui, own, document));
                    self.presets.show(ui, editor, actions);
                    brush::edit(editor, actions, |own| brush::basics(ui, own, document));
                });
                theme::folded_section(ui, "Tip and jitter", false, |ui| {
                    let mut wants_file = false;
                    brush::edit(editor, actions, |own| wants_file = brush::texture(ui, own));
                    actions.extend(wants_file.then_some(Action::Choose(super::purpose::Purpose::Tip)));
                });
                theme::folded_section(ui, "Pen and hand", editor.brush().stabiliser > 0.0, |ui| {
                    brush::edit(editor, actions, |own| brush::hand(ui, own))
                });
                theme::folded_section(ui, "Your brushes", false, |ui| {
                    self.presets.show_own(ui, editor, actions)
                });
            }
        }
    }
}
