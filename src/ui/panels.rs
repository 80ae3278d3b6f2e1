//! The bars and the side panel round the viewport.

use egui::{Panel, ScrollArea, Ui};

use super::{
    Action, Tab,
    cut::CutPanel,
    export_panel::ExportPanel,
    liquid_panel,
    paint::{LayersPanel, PaintPanel, ToolOptions, brush},
    scene::ScenePanel,
    theme, toolbar,
};
use crate::{
    document::Document,
    editor::{Command, Editor},
    render::Shading,
};

const SIDE_PANEL_WIDTH: f32 = 280.0;

#[derive(Default)]
pub struct Panels {
    pub tab: Tab,
    pub options: ToolOptions,
    paint: PaintPanel,
    layers: LayersPanel,
    cut: CutPanel,
    pub scene: ScenePanel,
    export: ExportPanel,
}

impl Panels {
    /// Ends the typing of any name, and gives the command that sets it.
    pub fn finish_renaming(&mut self) -> Option<Command> {
        self.layers.finish_renaming().or_else(|| self.scene.finish_renaming())
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        editor: &Editor,
        document: &Document,
        playing: bool,
        actions: &mut Vec<Action>,
    ) {
        Panel::left("tools")
            .frame(theme::strip())
            .resizable(false)
            .exact_size(toolbar::WIDTH)
            .show(ui, |ui| toolbar::show(ui, editor, actions));
        Panel::right("settings").frame(theme::side()).resizable(false).exact_size(SIDE_PANEL_WIDTH).show(
            ui,
            |ui| {
                let tabs = [
                    (Tab::Paint, "Paint"),
                    (Tab::Liquid, "Liquid"),
                    (Tab::Cut, "Cut"),
                    (Tab::Scene, "Scene"),
                    (Tab::Export, "Export"),
                ];
                actions.extend(
                    theme::tabs(ui, tabs, self.tab).filter(|&tab| tab != self.tab).map(Action::ToggleTab),
                );
                if self.tab != Tab::Export && editor.settings().shading == Shading::Filaments {
                    actions.push(Command::shading(Shading::Shaded).into());
                }
                if self.tab == Tab::Paint {
                    Panel::bottom("layers").frame(theme::dock()).resizable(false).show(ui, |ui| {
                        theme::section(ui, "Layers", |ui| {
                            self.layers.show(ui, editor, &document.active_model().skin, actions)
                        });
                    });
                }
                ScrollArea::vertical().id_salt(self.tab).auto_shrink(false).show(ui, |ui| match self.tab {
                    Tab::Paint => self.paint.show(ui, (editor, document), &mut self.options, actions),
                    Tab::Cut => self.cut.show(ui, editor, document, actions),
                    Tab::Scene => self.scene.show(ui, editor, document, actions),
                    Tab::Export => self.export.show(ui, editor, document, actions),
                    Tab::Liquid => {
                        theme::section(ui, "Colour", |ui| {
                            self.paint.color.show(ui, editor, document, actions)
                        });
                        theme::section(ui, "Flow", |ui| {
                            liquid_panel::transport(ui, editor, playing, actions);
                            brush::edit(editor, actions, |own| brush::radius(ui, own, document));
                            liquid_panel::settings(ui, document, actions);
                        });
                        theme::section(ui, "Gravity", |ui| {
                            liquid_panel::gravity(ui, &editor.view().camera, document, actions)
                        });
                    }
                });
            },
        );
    }
}
