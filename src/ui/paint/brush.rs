//! The brush's settings.

use std::{ops::RangeInclusive, path::Path};

use egui::{Sense, Shape, Stroke, Ui, vec2};

use crate::{
    document::Document,
    editor::{Command, Editor, Tool},
    paint::{Brush, Reach, TIPS},
    tree::Level,
    ui::{
        Action,
        fields::{Percent, choices, menu, resolutions, row},
        theme,
        wording::file_name,
    },
};

/// From one texel of the finest level, or if the brush does not refine, of the model's, to half the model.
pub fn radius_range(brush: &Brush, document: &Document) -> RangeInclusive<f64> {
    let (model, finest) = (document.active_model(), Level::FINEST);
    let level = if brush.refine { finest } else { model.skin.detail().deepest() };
    model.mesh().fit().size * f64::from(level.texel())..=document.bounds().longest_side() / 2.0
}

/// Lets controls change a copy of the brush, and asks for it if they did.
pub fn edit(editor: &Editor, actions: &mut Vec<Action>, controls: impl FnOnce(&mut Brush)) {
    let mut brush = editor.brush().clone();
    controls(&mut brush);
    actions.extend((brush != *editor.brush()).then(|| Command::brush(brush).into()));
}

pub fn radius(ui: &mut Ui, brush: &mut Brush, document: &Document) {
    let tooltip = format!("A share of the model's length: {:.4} in its units", brush.radius);
    let (whole, range) = (document.bounds().longest_side(), radius_range(brush, document));
    Percent { whole, logarithmic: true, ..Percent::new("Radius", &tooltip) }.show(
        ui,
        &mut brush.radius,
        range,
    );
}

/// All but the radius.
pub fn basics(ui: &mut Ui, brush: &mut Brush, document: &Document) {
    if brush.tip.is_empty() {
        Percent::new("Hardness", "How much of the brush has full strength").share(ui, &mut brush.hardness);
    }
    Percent::new("Opacity", "The most that one stroke covers").share(ui, &mut brush.opacity);
    Percent::new("Flow", "How fast a stroke builds up").share(ui, &mut brush.flow);
    let spacing = Percent::new("Spacing", "From dab to dab, as a share of the diameter");
    Percent { logarithmic: true, ..spacing }.show(ui, &mut brush.spacing, Brush::SPACING);
    if !document.setup().sections.is_empty() {
        Percent::new("Depth", "How far a dab on a cap goes in, as a share of its radius")
            .share(ui, &mut brush.depth);
    }
    let reaches = [
        (Reach::Visible, "Visible", "Only what you see"),
        (Reach::Facing, "Facing", "What is turned towards you, even behind something else"),
        (Reach::Through, "Through", "Everything, the far side too"),
    ];
    choices(ui, "Reach", "Which surface inside the brush's sphere takes paint", &mut brush.reach, &reaches);
}

/// Returns whether the user wants to choose a file for the tip.
pub fn texture(ui: &mut Ui, brush: &mut Brush) -> bool {
    const FILE: &str = "From a picture…";
    let mut tip = brush.tip.clone();
    let named = |tip: &String| if tip.is_empty() { "round".to_owned() } else { file_name(Path::new(tip)) };
    let tips = [""].into_iter().chain(TIPS.map(|(name, _)| name)).chain([FILE]).map(str::to_owned);
    menu(ui, "Tip", "The shape of a dab", &mut tip, tips, named);
    if !brush.tip.is_empty() {
        Percent::degrees("Angle", "Of the tip").show(ui, &mut brush.angle, -180.0..=180.0);
        Percent::new("Spin", "How far chance turns each dab").share(ui, &mut brush.angle_jitter);
    }
    Percent::new("Scatter", "How far a dab may stray from the path, in radii").show(
        ui,
        &mut brush.scatter,
        Brush::SCATTER,
    );
    Percent::new("Shrink", "The most that chance takes from a dab's size").share(ui, &mut brush.size_jitter);
    Percent::new("Vary", "How far chance changes each dab's colour").share(ui, &mut brush.color_jitter);
    Percent::count("Drops", "Break each dab into so many small drops").show(
        ui,
        &mut brush.drops,
        0..=Brush::MOST_DROPS,
    );
    Percent::count("Spray", "Further dabs a second while you hold the brush down").show(
        ui,
        &mut brush.rate,
        0.0..=100.0,
    );
    Percent::new("Noise", "How much of the paint solid noise holds back").share(ui, &mut brush.grain);
    if brush.grain > 0.0 {
        let size = Percent::new("Blotches", "The size of the noise, as a share of the model's length");
        Percent { logarithmic: true, ..size }.show(ui, &mut brush.grain_size, Brush::GRAIN_SIZE);
    }
    if tip != FILE {
        brush.tip.clone_from(&tip);
    }
    tip == FILE
}

pub fn hand(ui: &mut Ui, brush: &mut Brush) {
    Percent::new("Stabiliser", "Tow the brush behind the pointer, for a steady line")
        .share(ui, &mut brush.stabiliser);
    Percent::new("Pen size", "How much of the size the pen has to press for")
        .share(ui, &mut brush.pressure_size);
    Percent::new("Pen flow", "How much of the flow the pen has to press for")
        .share(ui, &mut brush.pressure_flow);
    row(ui, "Curve", "From the pen's pressure to its effect. Drag it up for a light hand", |ui, _| {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 64.0), Sense::click_and_drag());
        if let Some(pointer) = response.interact_pointer_pos() {
            // The curve passes through the pointer.
            let at = ((pointer - rect.left_bottom()) / vec2(rect.width(), -rect.height()))
                .clamp(vec2(0.02, 0.02), vec2(0.98, 0.98));
            brush.pressure_curve =
                (at.y.ln() / at.x.ln()).clamp(*Brush::PRESSURE_CURVE.start(), *Brush::PRESSURE_CURVE.end());
        }
        let point = |step: u8| f32::from(step) / 48.0;
        let curve = (0..=48)
            .map(point)
            .map(|x| rect.shrink(3.0).lerp_inside([x, 1.0 - x.powf(brush.pressure_curve)]));
        ui.painter().rect_filled(rect, theme::RADIUS, theme::WELL);
        ui.painter().add(Shape::line(curve.collect(), Stroke::new(2.0, theme::ACCENT)));
    });
    ui.checkbox(&mut brush.refine, "Refine under a fine brush")
        .on_hover_text("So that a thin line never comes out blocky");
}

pub fn detail(ui: &mut Ui, brush: &mut Brush, document: &Document, tool: Tool) {
    radius(ui, brush, document);
    let base = document.active_model().skin.level();
    if tool == Tool::Refine {
        let finer = (base.0 + 1..=Level::FINEST.0).map(|level| Level(level).resolution());
        resolutions(
            ui,
            "Raise to",
            "Texels along the model's length, where you brush",
            &mut brush.resolution,
            finer,
        );
    }
    ui.weak(format!(
        "What is finer than the model's {} is tinted. The Scene tab sets that for the whole model.",
        base.resolution()
    ));
}
