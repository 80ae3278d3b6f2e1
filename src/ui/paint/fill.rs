//! The settings of the fill and gradient tools, and the commands that the pointer gives with them.

use egui::Ui;
use glam::DVec2;

use crate::{
    color::Srgb,
    editor::{Command, DEFAULT_CREASE, DEFAULT_TOLERANCE, Editor, PartRef},
    ui::fields::{Percent, choices, color_button, row},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Layer,
    Part,
    Patch,
    Similar,
}

const EXTENTS: [(Extent, &str, &str); 4] = [
    (Extent::Layer, "Layer", "All of the model that is shown"),
    (Extent::Part, "Part", "The part that you click"),
    (Extent::Patch, "Patch", "The smooth surface that you click, up to its creases"),
    (Extent::Similar, "Alike", "All that is joined to where you click, and has a like colour"),
];

pub struct FillOptions {
    extent: Extent,
    crease: f32,
    tolerance: f32,
    fades: bool,
    to_color: Srgb,
}

impl Default for FillOptions {
    fn default() -> Self {
        Self {
            extent: Extent::Layer,
            crease: DEFAULT_CREASE,
            tolerance: DEFAULT_TOLERANCE,
            fades: true,
            to_color: Srgb([255; 3]),
        }
    }
}

impl FillOptions {
    pub fn next_extent(&mut self) {
        self.extent = EXTENTS[(self.extent as usize + 1) % EXTENTS.len()].0;
    }

    pub fn show_fill(&mut self, ui: &mut Ui) {
        ui.spacing_mut().button_padding.x = 6.0;
        choices(ui, "A click fills", "Press G again for the next", &mut self.extent, &EXTENTS);
        match self.extent {
            Extent::Patch => Percent::degrees("Crease", "A sharper bend ends the patch").show(
                ui,
                &mut self.crease,
                0.0..=180.0,
            ),
            Extent::Similar => {
                Percent::new("Tolerance", "How far a colour may differ").share(ui, &mut self.tolerance)
            }
            Extent::Layer | Extent::Part => {}
        }
    }

    pub fn show_gradient(&mut self, ui: &mut Ui) {
        let ends = [(true, "Nothing", "Fade away"), (false, "A colour", "Blend into a second colour")];
        choices(ui, "To", "What the brush's colour turns into", &mut self.fades, &ends);
        if !self.fades {
            row(ui, "Colour", "At the end of the drag", |ui, _| {
                self.to_color = color_button(ui, "End colour", self.to_color).unwrap_or(self.to_color)
            });
        }
    }

    /// What a click does, if anything.
    pub fn fill_at(&self, editor: &Editor, pixel: DVec2) -> Vec<Command> {
        let (Ok(document), Some(hit)) = (editor.document(), editor.hit_at(pixel)) else { return Vec::new() };
        let fill = editor.fill_of_cap_at(pixel).unwrap_or_else(|| match self.extent {
            Extent::Layer => Command::Fill { color: None, only_shown: true },
            Extent::Part => Command::FillPart {
                part: PartRef::Number(document.part_number(document.part_of(&hit))),
                color: None,
            },
            Extent::Patch => Command::FillPatch { at: hit.position, angle: Some(self.crease), color: None },
            Extent::Similar => {
                Command::FillSimilar { at: hit.position, tolerance: Some(self.tolerance), color: None }
            }
        });
        vec![Command::SelectModel { model: hit.canvas.model }, fill]
    }

    /// What a drag does. Both ends lie at one depth, so the gradient runs across the view as it was drawn.
    pub fn gradient(&self, editor: &Editor, ends: [DVec2; 2]) -> Vec<Command> {
        const SHORTEST_PIXELS: f64 = 3.0;
        let Some(document) = editor.document().ok().filter(|_| ends[0].distance(ends[1]) >= SHORTEST_PIXELS)
        else {
            return Vec::new();
        };
        let hit =
            [ends[0], ends[0].midpoint(ends[1]), ends[1]].into_iter().find_map(|pixel| editor.hit_at(pixel));
        let anchor = hit.map_or(document.active_model().mesh().fit().bounds.center(), |hit| hit.position);
        let [from, to] =
            ends.map(|pixel| editor.view().point_at(pixel, editor.view().camera.depth_of(anchor)));
        let select = hit.map(|hit| Command::SelectModel { model: hit.canvas.model });
        select
            .into_iter()
            .chain([Command::Gradient {
                from,
                to,
                color: None,
                to_color: (!self.fades).then_some(self.to_color),
            }])
            .collect()
    }
}
