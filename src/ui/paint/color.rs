//! Choosing the brush's colour: by eye, by number, or from swatches.

use egui::{
    Color32, Mesh, PointerButton, Rect, Response, Sense, Stroke, TextEdit, Ui, Vec2,
    ecolor::{hsv_from_rgb, rgb_from_hsv},
    vec2,
};

use crate::{
    color::Srgb,
    document::Document,
    editor::{Command, Editor},
    paint::BrushChange,
    ui::{
        Action,
        fields::{LABEL_WIDTH, row, to_egui},
        icons, theme,
    },
};

const SWATCHES: [u32; 20] = [
    0xffffff, 0xd8d0c0, 0xf2c9a0, 0xf4d35e, 0xf08a3c, 0xd9483b, 0xe57fa3, 0x9b6bd0, 0x5aa9e6,
    0x7fc97f, //
    0x000000, 0x55565c, 0x8a5a3b, 0xb8892b, 0xa84a1c, 0x7d1f24, 0x7a2b5c, 0x353a8c, 0x1b6b7a, 0x2e6b3a,
];

#[derive(Default)]
pub struct ColorPanel {
    /// Of the sRGB values. It is kept apart from the brush, because a grey has no hue to come back to.
    hsv: [f32; 3],
    hex: String,
}

fn to_srgb([h, s, v]: [f32; 3]) -> Srgb {
    Srgb(rgb_from_hsv((h, s, v)).map(|value| (value * 255.0).round() as u8))
}

impl ColorPanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, document: &Document, actions: &mut Vec<Action>) {
        let brush = editor.brush();
        if to_srgb(self.hsv) != brush.color {
            let (h, s, v) = hsv_from_rgb(brush.color.0.map(|byte| f32::from(byte) / 255.0));
            self.hsv = [if s > 0.0 { h } else { self.hsv[0] }, s, v];
        }
        let ([h, s, v], width) = (self.hsv, ui.available_width());
        if let Some(at) = field(ui, vec2(width, 76.0), vec2(s, 1.0 - v), |at| [h, at.x, 1.0 - at.y]) {
            self.hsv = [h, at.x, 1.0 - at.y];
        }
        if let Some(at) = field(ui, vec2(width, 14.0), vec2(h, 0.5), |at| [at.x, 1.0, 1.0]) {
            self.hsv[0] = at.x;
        }
        let mut color = to_srgb(self.hsv);

        ui.horizontal(|ui| {
            let side = ui.spacing().interact_size.y;
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                let (rect, _) = ui.allocate_exact_size(vec2(LABEL_WIDTH - 6.0, side - 6.0), Sense::hover());
                ui.painter().rect_filled(rect, theme::RADIUS, to_egui(color));
                let hex = ui.add(
                    TextEdit::singleline(&mut self.hex).desired_width(rect.width()).margin(vec2(3.0, 2.0)),
                );
                if hex.changed() {
                    color = self.hex.parse().unwrap_or(color);
                } else if !hex.has_focus() {
                    self.hex = color.to_string();
                }
                hex.on_hover_text("The colour as #rrggbb");
            });
            let built_in = SWATCHES.map(|hex| Srgb([16, 8, 0].map(|shift| (hex >> shift) as u8)));
            ui.vertical(|ui| color = swatches(ui, &built_in).map_or(color, |(chosen, _)| chosen));
        });
        row(ui, "Recent", "The colours that you painted with last", |ui, _| {
            _ = ui.vertical(|ui| {
                color = swatches(ui, editor.recent_colors()).map_or(color, |(chosen, _)| chosen)
            })
        });
        let mut palette = document.setup().palette.clone();
        ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.label("Palette").on_hover_text("The project's own colours. Right-click one to take it out");
            if icons::button(ui, &icons::PLUS, 20.0, "Add to the palette", false)
                .on_hover_text("Add this colour")
                .clicked()
                && !palette.contains(&color)
            {
                palette.push(color);
            }
            ui.add_space((ui.available_width() - width + LABEL_WIDTH).max(0.0));
            match ui.vertical(|ui| swatches(ui, &palette)).inner {
                Some((chosen, PointerButton::Primary)) => color = chosen,
                Some((unwanted, _)) => palette.retain(|&own| own != unwanted),
                None => {}
            }
        });
        actions.extend(
            (palette != document.setup().palette).then(|| Command::Palette { colors: palette }.into()),
        );
        if color != brush.color {
            actions.push(Command::from(BrushChange { color: Some(color), ..Default::default() }).into());
        }
    }
}

/// A gradient with a marker. Returns where it is being pressed, from (0, 0) to (1, 1).
fn field(ui: &mut Ui, size: Vec2, marker: Vec2, hsv_at: impl Fn(Vec2) -> [f32; 3]) -> Option<Vec2> {
    // A multiple of six, so that the hue's corners fall on vertices.
    const CELLS: u32 = 12;
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    let mut mesh = Mesh::default();
    for (x, y) in (0..=CELLS).flat_map(|y| (0..=CELLS).map(move |x| (x, y))) {
        let (at, index) = (vec2(x as f32, y as f32) / CELLS as f32, y * (CELLS + 1) + x);
        mesh.colored_vertex(rect.lerp_inside(at), to_egui(to_srgb(hsv_at(at))));
        if x < CELLS && y < CELLS {
            mesh.add_triangle(index, index + 1, index + CELLS + 1);
            mesh.add_triangle(index + 1, index + CELLS + 2, index + CELLS + 1);
        }
    }
    ui.painter().add(mesh);
    ui.painter().circle_stroke(
        rect.lerp_inside(marker),
        6.0,
        Stroke::new(3.0, Color32::from_black_alpha(130)),
    );
    ui.painter().circle_stroke(rect.lerp_inside(marker), 6.0, Stroke::new(1.6, Color32::WHITE));
    pressed_at(&response, rect)
}

fn pressed_at(response: &Response, rect: Rect) -> Option<Vec2> {
    response.interact_pointer_pos().map(|pos| (rect.clamp(pos) - rect.min) / rect.size())
}

/// Returns the one that was clicked, and with which button.
fn swatches(ui: &mut Ui, colors: &[Srgb]) -> Option<(Srgb, PointerButton)> {
    const GAP: f32 = 2.0;
    const COLUMNS: usize = 10;
    let (mut chosen, size) = (None, vec2((ui.available_width() + GAP) / COLUMNS as f32 - GAP, 18.0));
    ui.spacing_mut().item_spacing = Vec2::splat(GAP);
    ui.spacing_mut().interact_size.y = size.y;
    for row in colors.chunks(COLUMNS) {
        ui.horizontal(|ui| {
            for &color in row {
                let response = ui.allocate_response(size, Sense::click());
                theme::tile(ui, &response, &color.to_string(), false, Color32::TRANSPARENT);
                ui.painter().rect_filled(
                    response.rect.expand(f32::from(response.hovered())),
                    3.0,
                    to_egui(color),
                );
                let button = [PointerButton::Primary, PointerButton::Secondary]
                    .into_iter()
                    .find(|&button| response.clicked_by(button));
                chosen = button.map(|button| (color, button)).or(chosen);
            }
        });
    }
    chosen
}
