//! What the window shows with no document: a way to open one, and the samples.

use egui::{Align2, ColorImage, FontId, Image, Rect, RichText, Sense, TextureHandle, Ui, Vec2, vec2};

use super::{Action, Departure, purpose::Purpose, theme};
use crate::editor::{Command, SAMPLES, Sample};

const LARGEST_CARD: f32 = 220.0;
const GAP: f32 = 16.0;
const CAPTION: f32 = 34.0;

/// The height of everything but the cards.
const TEXT_HEIGHT: f32 = 300.0;

/// The File menu has more.
const MOST_RECENT: usize = 4;
const RECENT_WIDTH: f32 = 170.0;

pub struct StartScreen {
    thumbnails: Vec<TextureHandle>,
}

impl StartScreen {
    pub fn new(ctx: &egui::Context) -> Self {
        let load = |sample: &Sample| {
            let picture =
                image::load_from_memory(sample.thumbnail).expect("a test opens every sample").into_rgb8();
            let size = [picture.width() as usize, picture.height() as usize];
            ctx.load_texture(sample.name, ColorImage::from_rgb(size, &picture), Default::default())
        };
        Self { thumbnails: SAMPLES.iter().map(load).collect() }
    }

    pub fn show(&self, ui: &mut Ui, recent: &[std::path::PathBuf], actions: &mut Vec<Action>) {
        let (room, count) = (ui.available_size(), SAMPLES.len() as f32);
        ui.painter().rect_filled(ui.max_rect(), 0.0, theme::WELL);
        let side =
            LARGEST_CARD.min((room.x - GAP) / count - GAP).min(room.y - TEXT_HEIGHT - CAPTION).max(40.0);
        ui.vertical_centered(|ui| {
            ui.add_space(((room.y - TEXT_HEIGHT - side - CAPTION) * 0.45).max(0.0));
            ui.label(RichText::new("Octopaint").size(44.0).color(theme::STRONG));
            ui.label(
                RichText::new("Paint any 3D model the moment it opens. No UV map, no seams.").size(16.0),
            );
            ui.add_space(20.0);
            ui.spacing_mut().button_padding.x = 22.0;
            if theme::button(ui, "Open a model or project…", true).clicked() {
                actions.push(Action::Choose(Purpose::Open));
            }
            ui.weak("or drop an OBJ, STL, PLY, glTF, GLB or 3MF file on this window");
            ui.add_space(30.0);
            ui.label("Try a sample");
            ui.add_space(4.0);
            let (row, _) =
                ui.allocate_exact_size(vec2(count * (side + GAP) - GAP, side + CAPTION), Sense::hover());
            for (index, (sample, thumbnail)) in SAMPLES.iter().zip(&self.thumbnails).enumerate() {
                let card = Rect::from_min_size(
                    row.min + vec2(index as f32 * (side + GAP), 0.0),
                    vec2(side, row.height()),
                );
                let response = ui.allocate_rect(card, Sense::click());
                theme::tile(ui, &response, sample.name, false, theme::PANEL);
                let picture = Rect::from_min_size(card.min, Vec2::splat(side)).shrink(4.0);
                Image::new(thumbnail).corner_radius(3).paint_at(ui, picture);
                let caption = card.center_bottom() - vec2(0.0, CAPTION / 2.0 + 2.0);
                ui.painter().text(
                    caption,
                    Align2::CENTER_CENTER,
                    sample.name,
                    FontId::proportional(15.0),
                    theme::STRONG,
                );
                if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
                    actions.push(Action::Leave(Departure::By(Command::OpenSample {
                        name: sample.name.to_owned(),
                    })));
                }
            }
            if !recent.is_empty() {
                ui.add_space(18.0);
                ui.label("Or go on with");
                ui.add_space(2.0);
                let shown = &recent[..recent.len().min(MOST_RECENT)];
                ui.allocate_ui(vec2(RECENT_WIDTH * shown.len() as f32, CAPTION), |ui| {
                    ui.spacing_mut().button_padding.x = 8.0;
                    ui.columns(shown.len(), |columns| {
                        for (ui, path) in columns.iter_mut().zip(shown.chunks(1)) {
                            ui.vertical_centered_justified(|ui| super::menu::recent_files(ui, path, actions));
                        }
                    });
                });
            }
        });
    }
}
