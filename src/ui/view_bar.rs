//! The controls that float over the viewport.

use egui::{Area, Context, Id, Rect, vec2};

use super::{Action, axis_gizmo, shortcuts as keys, theme};
use crate::{
    editor::{Command, Editor, Navigation},
    render::Shading,
    view::UpAxis,
};

/// In a viewport of fewer points across, the groups stand one above another.
const NARROW: f32 = 640.0;

/// Beyond lit and unlit, each with its name and what it is for.
const MODES: [(Shading, &str, &str); 8] = [
    (Shading::Clay, "Clay", "The shape with no paint"),
    (Shading::Unpainted, "Unpainted", "Magenta where there is no paint yet"),
    (Shading::XRay, "X-ray", "See through everything"),
    (Shading::WireOnPaint, "Wire on paint", "The triangles' edges over the paint"),
    (Shading::Wireframe, "Wireframe", "All edges, and no faces"),
    (Shading::Lines, "Lines", "Silhouettes and creases, as in a manual"),
    (Shading::DashedLines, "Dashed lines", "The same, with hidden ones dashed"),
    (Shading::BackFaces, "Back faces", "Red where a face is seen from behind"),
];

/// After the last comes the lit paint.
pub fn mode_after(shading: Shading) -> Shading {
    let next = MODES.iter().position(|mode| mode.0 == shading).map_or(0, |index| index + 1);
    MODES.get(next).map_or(Shading::Shaded, |mode| mode.0)
}

fn more_modes(ui: &mut egui::Ui, shading: Shading, actions: &mut Vec<Action>) {
    let chosen = MODES.iter().find(|mode| mode.0 == shading);
    let button = ui.add(egui::Button::selectable(chosen.is_some(), chosen.map_or("More", |mode| mode.1)));
    egui::Popup::menu(&button.on_hover_text(keys::NEXT_MODE.tooltip(ui.ctx()))).show(|ui| {
        for (mode, name, tooltip) in MODES {
            actions.extend(
                ui.selectable_label(mode == shading, name)
                    .on_hover_text(tooltip)
                    .clicked()
                    .then(|| Command::shading(mode).into()),
            );
        }
    });
}

pub fn show(ctx: &Context, viewport: Rect, editor: &Editor, actions: &mut Vec<Action>) {
    let (camera, shading) = (&editor.view().camera, editor.settings().shading);
    let orthographic = camera.ortho_height.is_some();
    let (lighting, projection) = (keys::LIGHTING.tooltip(ctx), keys::PROJECTION.tooltip(ctx));
    let (upward, frame) = ("The axis that points up in the model's file", keys::FRAME.tooltip(ctx));
    let groups: [&[(&str, bool, &str, Action)]; 4] = [
        &[
            ("Lit", shading == Shading::Shaded, &lighting, Command::shading(Shading::Shaded).into()),
            ("Unlit", shading == Shading::Unlit, &lighting, Command::shading(Shading::Unlit).into()),
        ],
        &[
            ("Persp", !orthographic, &projection, Navigation::Orthographic(false).into()),
            ("Ortho", orthographic, &projection, Navigation::Orthographic(true).into()),
        ],
        &[
            ("Y up", camera.up_axis == UpAxis::Y, upward, Navigation::Up(UpAxis::Y).into()),
            ("Z up", camera.up_axis == UpAxis::Z, upward, Navigation::Up(UpAxis::Z).into()),
        ],
        &[("Frame", false, &frame, Navigation::Frame.into())],
    ];
    Area::new(Id::unique("view bar")).fixed_pos(viewport.min + vec2(10.0, 10.0)).show(ctx, |ui| {
        ui.visuals_mut().selection.bg_fill = theme::HOVERED;
        let across = egui::Layout::left_to_right(egui::Align::Min);
        ui.with_layout(if viewport.width() < NARROW { egui::Layout::default() } else { across }, |ui| {
            for (index, group) in groups.into_iter().enumerate() {
                theme::floating().show(ui, |ui| {
                    ui.horizontal(|ui| {
                        ui.spacing_mut().item_spacing.x = 2.0;
                        for (text, selected, tooltip, action) in group {
                            if theme::choice(ui, *selected, text, tooltip) && !selected {
                                actions.push(action.clone());
                            }
                        }
                        if index == 0 {
                            more_modes(ui, shading, actions);
                        }
                    })
                });
            }
        });
    });
    let corner = viewport.right_bottom() - vec2(axis_gizmo::SIZE + 10.0, axis_gizmo::SIZE + 10.0);
    Area::new(Id::unique("axes")).fixed_pos(corner).show(ctx, |ui| axis_gizmo::show(ui, camera, actions));
}
