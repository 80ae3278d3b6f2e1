//! The Cut tab: planes, caps, the inside, parts and named views, and the planes' gizmos.

mod caps;
pub mod gizmo;
mod inside;
mod planes;
mod views;

use egui::Ui;

use super::{Action, parts_panel, theme};
use crate::{document::Document, editor::Editor};

#[derive(Default)]
pub struct CutPanel {
    inside: inside::InsidePanel,
    views: views::ViewsPanel,
}

impl CutPanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, document: &Document, actions: &mut Vec<Action>) {
        theme::section(ui, "Planes", |ui| planes::show(ui, editor, document, actions));
        theme::section(ui, "Caps", |ui| caps::show(ui, document, actions));
        theme::section(ui, "Inside", |ui| self.inside.show(ui, document, actions));
        theme::section(ui, "Parts", |ui| parts_panel::show(ui, document, true, actions));
        theme::section(ui, "Views", |ui| self.views.show(ui, document, actions));
    }
}
