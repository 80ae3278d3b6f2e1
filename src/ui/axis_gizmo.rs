//! The model's axes as the camera sees them. A click on one looks along it; a drag orbits.

use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, Ui, Vec2, vec2};

use super::{Action, pointer, theme};
use crate::{
    editor::Navigation,
    view::{Camera, Side},
};

pub const SIZE: f32 = 92.0;
const KNOB: f32 = 9.0;

pub const AXES: [(&str, Color32); 3] = [
    ("X", Color32::from_rgb(0xe8, 0x6a, 0x66)),
    ("Y", Color32::from_rgb(0x8c, 0xc8, 0x62)),
    ("Z", Color32::from_rgb(0x64, 0xa4, 0xee)),
];

pub fn show(ui: &mut Ui, camera: &Camera, actions: &mut Vec<Action>) {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(SIZE), Sense::drag());
    if response.contains_pointer() || response.dragged() {
        ui.painter().circle_filled(rect.center(), SIZE / 2.0, Color32::from_white_alpha(14));
    }
    if response.drag_delta() != Vec2::ZERO {
        actions.push(pointer::orbit(response.drag_delta(), None).into());
    }
    let mut knobs = [Side::Front, Side::Back, Side::Left, Side::Right, Side::Top, Side::Bottom].map(|side| {
        let direction = side.direction(camera.up_axis);
        (side, direction, (camera.axes().transpose() * direction).as_vec3())
    });
    knobs.sort_by(|a, b| a.2.z.total_cmp(&b.2.z));
    for (side, direction, seen) in knobs {
        let (letter, color) = AXES[direction.abs().max_position()];
        let center = rect.center() + vec2(seen.x, -seen.y) * (SIZE / 2.0 - KNOB - 3.0);
        let knob = ui.interact(
            Rect::from_center_size(center, Vec2::splat(2.0 * KNOB)),
            ui.scope_id().with(side as u8),
            Sense::click(),
        );
        let color = if knob.hovered() { theme::STRONG } else { color };
        if direction.element_sum() > 0.0 {
            ui.painter().line_segment([rect.center(), center], Stroke::new(2.0, color));
            ui.painter().circle_filled(center, KNOB, color);
            ui.painter().text(center, Align2::CENTER_CENTER, letter, FontId::monospace(11.0), Color32::BLACK);
        } else {
            ui.painter().circle(
                center,
                KNOB - 2.0,
                theme::RAISED,
                Stroke::new(1.3, color.gamma_multiply(0.7)),
            );
        }
        if knob.on_hover_text(format!("{side:?}")).clicked() {
            actions.push(Navigation::Look(side).into());
        }
    }
}
