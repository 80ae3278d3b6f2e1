//! The controls that float over the viewport.

use egui::{Area, Context, Id, Rect, vec2};

use super::{Action, axis_gizmo, shortcuts as keys, theme};
use crate::{
    editor::{Command, Editor, Navigation},
    render::Shading,
    view::UpAxis,
};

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
        ui.horizontal(|ui| {
            for group in groups {
                theme::floating().show(ui, |ui| {
                    ui.spacing_mut().item_spacing.x = 2.0;
                    for (text, selected, tooltip, action) in group {
                        if theme::choice(ui, *selected, text, tooltip) && !selected {
                            actions.push(action.clone());
                        }
                    }
                });
            }
        });
    });
    let corner = viewport.right_bottom() - vec2(axis_gizmo::SIZE + 10.0, axis_gizmo::SIZE + 10.0);
    Area::new(Id::unique("axes")).fixed_pos(corner).show(ctx, |ui| axis_gizmo::show(ui, camera, actions));
}
