//! Symmetry, and confining paint. Both hold for every tool, so they stand over the viewport, where it
//! always shows whether they are on.

use egui::{Align2, Area, Context, Id, Rect, Ui, vec2};

use crate::{
    document::Document,
    editor::Command,
    paint::{Axis, Confine, Feature, Symmetry},
    ui::{
        Action,
        fields::{Percent, choices, menu, row},
        shortcuts as keys, theme,
    },
};

const WIDTH: f32 = 250.0;
/// In a narrower viewport they go under the view's own controls.
const ONE_ROW: f32 = 620.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Card {
    Symmetry,
    Confine,
}

#[derive(Default)]
pub struct Guides {
    open: Option<Card>,
}

impl Guides {
    pub fn show(&mut self, ctx: &Context, viewport: Rect, document: &Document, actions: &mut Vec<Action>) {
        let (mut symmetry, mut confine) = (document.setup().symmetry, document.setup().confine);
        let corner = viewport.right_top() + vec2(-10.0, if viewport.width() < ONE_ROW { 46.0 } else { 10.0 });
        let area = |name, down| {
            Area::new(Id::unique(name)).pivot(Align2::RIGHT_TOP).fixed_pos(corner + vec2(0.0, down))
        };
        area("guides", 0.0).show(ctx, |ui| {
            theme::floating().show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 2.0;
                    for (card, text, on, tooltip) in [
                        (
                            Card::Symmetry,
                            "Symmetry",
                            symmetry.is_on(),
                            "Mirror strokes, or repeat them round an axis",
                        ),
                        (
                            Card::Confine,
                            "Confine",
                            confine.is_on(),
                            "Keep paint to a part, or to cavities, edges and the like",
                        ),
                    ] {
                        if theme::choice(ui, on, text, tooltip) {
                            self.open = (self.open != Some(card)).then_some(card);
                        }
                    }
                })
            })
        });
        if let Some(card) = self.open {
            area("guide", 36.0).show(ctx, |ui| {
                theme::floating().inner_margin(10).show(ui, |ui| {
                    ui.set_width(WIDTH);
                    match card {
                        Card::Symmetry => show_symmetry(ui, &mut symmetry),
                        Card::Confine => show_confine(ui, &mut confine),
                    }
                })
            });
        }
        actions.extend((symmetry != document.setup().symmetry).then_some(Command::Symmetry(symmetry).into()));
        actions.extend((confine != document.setup().confine).then_some(Command::Confine(confine).into()));
    }
}

fn show_symmetry(ui: &mut Ui, symmetry: &mut Symmetry) {
    row(ui, "Mirror", "Across the model's own axes", |ui, _| {
        for ((mirrored, text), key) in
            [(&mut symmetry.x, "X"), (&mut symmetry.y, "Y"), (&mut symmetry.z, "Z")]
                .into_iter()
                .zip(&keys::MIRRORS)
        {
            *mirrored ^= theme::choice(ui, *mirrored, text, &key.tooltip(ui.ctx()));
        }
    });
    Percent::count("Radial", "So many copies round an axis").show(
        ui,
        &mut symmetry.radial,
        1..=Symmetry::MOST_RADIAL,
    );
    if symmetry.radial > 1 {
        let axes = [(Axis::X, "X", "Round X"), (Axis::Y, "Y", "Round Y"), (Axis::Z, "Z", "Round Z")];
        choices(ui, "Round", "The axis of the copies", &mut symmetry.axis, &axes);
    }
    let centers = [(false, "Middle", "Of the model's bounds"), (true, "Origin", "Of the model's file")];
    choices(ui, "About", "Where the mirrors and the axis pass through", &mut symmetry.about_origin, &centers);
}

fn show_confine(ui: &mut Ui, confine: &mut Confine) {
    ui.checkbox(&mut confine.part, "Keep strokes to their first part")
        .on_hover_text(keys::LOCK_PART.tooltip(ui.ctx()));
    let tooltip = "Cavities for dirt, edges for wear, occlusion for shade, and what faces up for snow";
    menu(ui, "Paint on", tooltip, &mut confine.to, Feature::ALL, |&feature| {
        if feature == Feature::Up { "What faces up".to_owned() } else { format!("{feature:?}") }
    });
    if confine.to != Feature::Anywhere {
        let size = Percent::new("Size", "Of the features, as a share of the model's length");
        Percent { logarithmic: true, ..size }.show(ui, &mut confine.size, Confine::SIZE);
        Percent::new("Amount", "From only the strongest of them to the faintest too")
            .share(ui, &mut confine.amount);
        ui.checkbox(&mut confine.invert, "Invert").on_hover_text("Paint everywhere else");
    }
}
