//! Each plane's gizmo: an arrow that slides it, and a ring with two knobs that turn it.
//!
//! All three handles move along the plane's normal as it is seen on screen. The arrow carries the
//! whole plane with it; a knob lifts only its own side, so the plane tips about its middle.

use egui::{
    Area, Color32, Context, CursorIcon, Id, LayerId, Order, Pos2, Rect, Sense, Shape, Stroke, Vec2, vec2,
};
use glam::{DQuat, DVec3};

use super::planes;
use crate::{
    document::Document,
    mesh::{Bounds, Halfspace},
    section::{Plane, PlaneFrame},
    ui::{Action, axis_gizmo, theme},
    view::View,
};

/// In points.
const ARROW: f64 = 70.0;
const RING: f64 = 115.0;
const KNOB: f32 = 7.0;

/// Seen so nearly end-on that it is this short, a normal gives no direction to drag in. Up is used.
const END_ON: f32 = 0.25;

struct Screen<'a> {
    ctx: &'a Context,
    viewport: Rect,
    view: &'a View,
}

impl Screen<'_> {
    fn place(&self, point: DVec3) -> Option<Pos2> {
        let pixel = self.view.pixel_of(point)?.as_vec2();
        Some(self.viewport.min + vec2(pixel.x, pixel.y) / self.ctx.pixels_per_point())
    }

    /// The length in the world of one point of the interface.
    fn point_size(&self, at: DVec3) -> f64 {
        self.view.pixel_size(self.view.camera.depth_of(at)) * f64::from(self.ctx.pixels_per_point())
    }

    /// Shows a handle, and returns how far along `normal` it was dragged, in the world.
    fn handle(&self, name: String, at: DVec3, normal: DVec3, color: Color32, filled: bool) -> Option<f64> {
        let center = self.place(at).filter(|&center| self.viewport.shrink(KNOB).contains(center))?;
        let along = self.place(at + normal * self.point_size(at))? - center;
        let along = if along.length() < END_ON { Vec2::UP } else { along };
        let area = Area::new(Id::unique(&name)).fixed_pos(center - Vec2::splat(KNOB + 3.0)).constrain(false);
        let response = area.show(self.ctx, |ui| {
            let response = ui.allocate_response(Vec2::splat(2.0 * (KNOB + 3.0)), Sense::drag());
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
            let color = if response.hovered() || response.dragged() { theme::STRONG } else { color };
            let (fill, rim) = if filled { (color, theme::WELL) } else { (theme::WELL, color) };
            ui.painter().circle(
                center,
                if filled { KNOB + 1.0 } else { KNOB - 1.0 },
                fill,
                Stroke::new(2.0, rim),
            );
            response.on_hover_text(&name).on_hover_cursor(CursorIcon::Grab)
        });
        let dragged = response.inner.drag_delta();
        (dragged != Vec2::ZERO)
            .then(|| f64::from(dragged.dot(along) / along.length_sq()) * self.point_size(at))
    }
}

pub fn show(ctx: &Context, viewport: Rect, view: &View, document: &Document, actions: &mut Vec<Action>) {
    let screen = Screen { ctx, viewport, view };
    let painter = ctx
        .layer_painter(LayerId::new(Order::Background, Id::unique("plane gizmos")))
        .with_clip_rect(viewport);
    for (index, Plane { point, normal }) in document.setup().sections.active() {
        let (letter, color) = axis_gizmo::AXES[index];
        // It stands where the camera looks, so it is at hand however far the user has zoomed in.
        let (kept, target) =
            (Halfspace::through(point, normal), Bounds(view.camera.target, view.camera.target));
        let PlaneFrame { origin, right, up } = PlaneFrame::new(kept, target, DVec3::AXES[(index + 1) % 3]);
        let unit = screen.point_size(origin);
        let on_ring = |degrees: f64| {
            (right * degrees.to_radians().cos() + up * degrees.to_radians().sin()) * RING * unit
        };
        let tip = origin + normal * ARROW * unit;
        let ring = (0..=48).map(|step| origin + on_ring(7.5 * f64::from(step))).collect();
        for line in [ring, vec![origin, tip]] {
            let Some(points) =
                line.into_iter().map(|point| screen.place(point)).collect::<Option<Vec<Pos2>>>()
            else {
                continue;
            };
            painter.add(Shape::line(points.clone(), Stroke::new(3.4, Color32::from_black_alpha(90))));
            painter.add(Shape::line(points, Stroke::new(1.6, color)));
        }

        if let Some(distance) = screen.handle(format!("Slide plane {letter}"), tip, normal, color, true) {
            actions.push(planes::set(index, Plane { point: point + normal * distance, normal }));
        }
        // A little off the axes, the knobs keep clear of those of the other planes.
        for (verb, arm) in [("Turn", on_ring(15.0)), ("Tilt", on_ring(105.0))] {
            if let Some(lift) =
                screen.handle(format!("{verb} plane {letter}"), origin + arm, normal, color, false)
            {
                let turn = DQuat::from_axis_angle(arm.cross(normal).normalize(), lift.atan2(arm.length()));
                actions.push(planes::set(index, Plane { point: origin, normal: turn * normal }));
            }
        }
    }
}
