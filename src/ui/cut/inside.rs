//! Filling the inside.

use egui::Ui;

use crate::{
    color::Srgb,
    document::Document,
    editor::{Command, INTERIOR_RESOLUTIONS, PartRef},
    paint::Band,
    ui::{
        Action,
        fields::{Percent, choices, color_button, menu, resolutions, row},
        purpose::Purpose,
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Color,
    Skin,
    Bands,
}

pub struct InsidePanel {
    /// By its number; none for the whole model.
    part: Option<usize>,
    method: Method,
    /// The rind and the flesh, with their thicknesses as shares of the model.
    bands: [(&'static str, Srgb, f64); 2],
    core: Srgb,
}

impl Default for InsidePanel {
    fn default() -> Self {
        let bands = [("Rind", Srgb([0x4f, 0x8a, 0x3c]), 0.02), ("Flesh", Srgb([0xf3, 0xe9, 0xb8]), 0.06)];
        Self { part: None, method: Method::Color, bands, core: Srgb([0xe0, 0x4f, 0x55]) }
    }
}

impl InsidePanel {
    pub fn show(&mut self, ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
        self.target(ui, document);
        let methods = [
            (Method::Color, "Colour", "One colour"),
            (Method::Skin, "Skin", "The colour of the nearest skin"),
            (Method::Bands, "Bands", "Rind, flesh and core, by depth"),
        ];
        choices(ui, "With", "What to fill it with", &mut self.method, &methods);
        for (name, color, thickness) in self.bands.iter_mut().filter(|_| self.method == Method::Bands) {
            row(ui, name, "Its colour", |ui, _| *color = color_button(ui, name, *color).unwrap_or(*color));
            let slider = Percent::new("Thickness", "As a share of the model's length");
            Percent { logarithmic: true, ..slider }.show(ui, thickness, 0.002..=0.5);
        }
        if self.method != Method::Skin {
            let name = if self.method == Method::Bands { "Core" } else { "Colour" };
            row(ui, name, "Its colour", |ui, _| {
                self.core = color_button(ui, "Fill colour", self.core).unwrap_or(self.core)
            });
        }
        let current = document.active_model().interior.level().resolution();
        let mut resolution = current;
        resolutions(
            ui,
            "Detail",
            "Texels of the inside along the model's length",
            &mut resolution,
            INTERIOR_RESOLUTIONS,
        );
        actions.extend((resolution != current).then_some(Command::Interior { resolution }.into()));
        ui.horizontal(|ui| {
            for (text, tooltip, action) in [
                ("Fill inside", "Caps can also be painted with the brush", self.command(document).into()),
                ("Clear", "Take all paint out of the inside", Command::ClearInterior.into()),
                (
                    "Slices…",
                    "Export colour slices for a voxel printer",
                    Action::Choose(Purpose::ExportSlices),
                ),
            ] {
                actions.extend(ui.button(text).on_hover_text(tooltip).clicked().then_some(action));
            }
        });
    }

    fn target(&mut self, ui: &mut Ui, document: &Document) {
        let names: Vec<&str> = document.parts().map(|(_, name)| name).collect();
        self.part = self.part.filter(|&number| number < names.len());
        let (parts, name) = ([None].into_iter().chain((0..names.len()).map(Some)), |part: &Option<usize>| {
            part.map_or("The whole model", |number| names[number]).to_owned()
        });
        menu(ui, "Fill", "Where parts overlap, the innermost wins", &mut self.part, parts, name);
    }

    fn command(&self, document: &Document) -> Command {
        let (part, mut depth) = (self.part.map(PartRef::Number), 0.0);
        let bands =
            self.bands.iter().filter(|_| self.method == Method::Bands).map(|&(_, color, thickness)| {
                depth += thickness * document.bounds().longest_side();
                Band { depth, color }
            });
        match self.method {
            Method::Skin => Command::FillInteriorFromSkin { part },
            _ => Command::FillInterior { color: Some(self.core), part, bands: bands.collect() },
        }
    }
}
