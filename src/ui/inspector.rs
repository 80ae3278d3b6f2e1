//! The tree and the pools in numbers, and the views that colour the model by them.

use std::time::Duration;

use egui::{Area, Color32, ColorImage, Context, Grid, Id, Rect, RichText, Sense, TextureHandle, Ui, vec2};

use super::{
    Action, theme,
    wording::{bytes, grouped},
};
use crate::{
    document::{Masses, WetCell},
    editor::{Command, DisplayChange, Editor, Stats},
    gpu::Branching,
    liquid::Census,
    render::Shading,
};

const WIDTH: f32 = 236.0;

#[derive(Default)]
pub struct Inspector {
    pub shown: bool,
    /// Of the last frame that drew anything, until the GPU had finished it.
    pub frame_time: Duration,
    stats: Stats,
    /// With the census that it shows.
    state_map: Option<(Census, TextureHandle)>,
}

impl Inspector {
    pub fn show(&mut self, ctx: &Context, viewport: Rect, editor: &Editor, actions: &mut Vec<Action>) {
        let Some(display) = editor.display().filter(|_| self.shown) else { return };
        // Counting visits every brick, so it waits until something has changed.
        let history_bytes = editor.document().map_or(0, |document| document.history().bytes());
        if (display.uploaded_bytes(), history_bytes) != (self.stats.uploaded_bytes, self.stats.history_bytes)
        {
            self.stats = editor.stats().unwrap_or_default();
        }
        Area::new(Id::unique("inspector")).fixed_pos(viewport.min + vec2(10.0, 50.0)).show(ctx, |ui| {
            theme::floating().inner_margin(12).show(ui, |ui| {
                ui.set_width(WIDTH);
                ui.label(RichText::new("Tree and pools").color(theme::STRONG));
                self.figures(ui, editor, actions);
                ui.separator();
                self.liquid(ui, editor);
                views(ui, editor.settings().shading, actions);
                let reset = ui
                    .small_button("Reset the GPU")
                    .on_hover_text("Drop the device, and build all that is on it afresh");
                actions.extend(reset.clicked().then_some(Command::ResetGpu.into()));
                ui.add(egui::Label::new(RichText::new(&display.gpu().name).small().weak()).truncate());
            });
        });
    }

    fn liquid(&mut self, ui: &mut Ui, editor: &Editor) {
        let Some((census, run)) = editor.liquid().and_then(|liquid| Some((*liquid.census(), liquid.run()?)))
        else {
            return;
        };
        let Masses { wet_mass, dried_mass, dripped_mass, .. } = census.masses;
        Grid::new("liquid").min_col_width(WIDTH / 2.0 - 4.0).spacing([6.0, 1.0]).show(ui, |ui| {
            for (name, count) in [
                ("Wet cells", census.wet_cells),
                ("Reads a step", census.neighbour_reads),
                ("Wet mass", wet_mass),
                ("Dried mass", dried_mass),
                ("Dripped mass", dripped_mass),
            ] {
                ui.weak(name);
                ui.label(grouped(count as usize));
                ui.end_row();
            }
        });
        self.state_map.take_if(|(shown, _)| *shown != census);
        let load = || {
            (
                census,
                ui.ctx().load_texture(
                    "state map",
                    state_map(&run.read().unwrap_or_default()),
                    egui::TextureOptions::NEAREST,
                ),
            )
        };
        let (_, texture) = self.state_map.get_or_insert_with(load);
        let picture = egui::Image::new(&*texture)
            .fit_to_exact_size(texture.resolution_vec2())
            .alt_text("The state map");
        ui.add(picture).on_hover_text("The state map, row by row: wet cells in their colour, stains darker");
        ui.separator();
    }

    fn figures(&self, ui: &mut Ui, editor: &Editor, actions: &mut Vec<Action>) {
        let stats = &self.stats;
        ui.spacing_mut().interact_size.y = 18.0;
        Grid::new("figures").min_col_width(WIDTH / 2.0 - 4.0).spacing([6.0, 1.0]).show(ui, |ui| {
            ui.weak("Branching (N)");
            ui.horizontal(|ui| {
                for branching in Branching::ALL {
                    let (side, selected) = (branching.side(), branching == editor.settings().branching);
                    if theme::choice(
                        ui,
                        selected,
                        &side.to_string(),
                        &format!("Nodes of {side}×{side}×{side} cells"),
                    ) {
                        actions.push(
                            Command::Display(DisplayChange {
                                branching: Some(branching),
                                ..Default::default()
                            })
                            .into(),
                        );
                    }
                }
            });
            ui.end_row();
            for (name, value) in [
                ("Tree depth", stats.depth.to_string()),
                ("Nodes", grouped(stats.nodes)),
                ("Occupied cells", grouped(stats.occupied_cells)),
                ("Bricks", grouped(stats.bricks)),
                ("Texels", grouped(stats.texels)),
                ("Paint memory", bytes(stats.paint_bytes as u64)),
                ("Undo memory", bytes(stats.history_bytes as u64)),
                ("GPU memory", bytes(stats.gpu_bytes)),
                ("Uploaded", bytes(stats.uploaded_bytes)),
                ("Frame time", format!("{:.1} ms", self.frame_time.as_secs_f64() * 1e3)),
            ] {
                ui.weak(name);
                ui.label(value);
                ui.end_row();
            }
        });
    }
}

/// As many cells as there are pixels, evenly picked.
fn state_map(cells: &[WetCell]) -> ColorImage {
    const SIZE: [usize; 2] = [WIDTH as usize, 72];
    let pixels = (0..SIZE[0] * SIZE[1]).map(|pixel| {
        let (color, shade) = match cells.get(pixel * cells.len() / (SIZE[0] * SIZE[1])) {
            Some(cell) if cell.wet > 0 => (cell.wet_color, 1.0),
            Some(cell) if cell.dried > 0 => (cell.dried_color, 0.3),
            _ => return theme::WELL,
        };
        let [r, g, b, _] = color.map(|channel| crate::color::encode(shade * f32::from(channel) / 65535.0));
        Color32::from_rgb(r, g, b)
    });
    ColorImage::new(SIZE, pixels.collect())
}

fn views(ui: &mut Ui, current: Shading, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (shading, name, tooltip) in [
            (Shading::Shaded, "Paint", "The paint itself"),
            (Shading::Steps, "Steps", "Loads from the indirection pool for each pixel"),
            (Shading::Lod, "LOD", "The level of detail that each pixel reads"),
            (Shading::Bricks, "Bricks", "A colour for each brick, and grey where there is none"),
        ] {
            if theme::choice(ui, current == shading, name, tooltip) {
                actions.push(Command::shading(shading).into());
            }
        }
    });
    match current {
        Shading::Steps => scale(ui, ["1", "2", "4", "8", "16", "32", "64"]),
        Shading::Lod => scale(ui, ["full", "1/2", "1/4", "1/8", "1/16", "1/32", "1/64"]),
        _ => {}
    }
}

/// The key to `heat` in `model.wgsl`.
fn scale(ui: &mut Ui, labels: [&str; 7]) {
    let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, 18.0), Sense::hover());
    for (step, label) in labels.into_iter().enumerate() {
        let t = step as f32 / 2.0;
        let [r, g, b] =
            [t - 1.0, t.min(3.0 - t), 1.0 - t].map(|v| (255.0 * (0.15 + 0.8 * v.clamp(0.0, 1.0))) as u8);
        let cell =
            Rect::from_min_size(rect.lerp_inside([step as f32 / 7.0, 0.0]), rect.size() / vec2(7.0, 1.0));
        let ink = if g < 100 { Color32::WHITE } else { Color32::BLACK };
        ui.painter().rect_filled(cell, 0.0, Color32::from_rgb(r, g, b));
        ui.painter().text(
            cell.center(),
            egui::Align2::CENTER_CENTER,
            label,
            egui::FontId::proportional(11.5),
            ink,
        );
    }
}
