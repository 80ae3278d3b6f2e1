//! Lines and knobs over the viewport, placed in the world. Gizmos are made of these.

use egui::{
    Area, Color32, Context, CursorIcon, Id, LayerId, Order, Painter, Pos2, Rect, Response, Sense, Shape,
    Stroke, Vec2, vec2,
};
use glam::{DVec2, DVec3};

use super::theme;
use crate::view::View;

/// In points.
const KNOB: f32 = 7.0;
/// Seen so nearly end-on that it is this short, a direction gives none to drag in. Up is used.
const END_ON: f32 = 0.25;

/// From a place in the window to a pixel of the viewport's picture.
pub fn pixel_in(viewport: Rect, ctx: &Context, position: Pos2) -> DVec2 {
    let offset = (position - viewport.min) * ctx.pixels_per_point();
    DVec2::new(offset.x.into(), offset.y.into())
}

pub struct Screen<'a> {
    pub ctx: &'a Context,
    pub viewport: Rect,
    pub view: &'a View,
}

impl Screen<'_> {
    pub fn painter(&self) -> Painter {
        self.ctx
            .layer_painter(LayerId::new(Order::Background, Id::unique("gizmos")))
            .with_clip_rect(self.viewport)
    }

    pub fn place(&self, point: DVec3) -> Option<Pos2> {
        self.view.pixel_of(point).map(|pixel| self.position(pixel))
    }

    pub fn position(&self, pixel: DVec2) -> Pos2 {
        self.viewport.min + vec2(pixel.x as f32, pixel.y as f32) / self.ctx.pixels_per_point()
    }

    pub fn pixel(&self, position: Pos2) -> DVec2 {
        pixel_in(self.viewport, self.ctx, position)
    }

    /// The length in the world of one point of the interface.
    pub fn point_size(&self, at: DVec3) -> f64 {
        self.view.pixel_size(self.view.camera.depth_of(at)) * f64::from(self.ctx.pixels_per_point())
    }

    /// Through points of the world, if all are in front of the eye.
    pub fn line(&self, points: impl IntoIterator<Item = DVec3>, color: Color32) {
        if let Some(points) = points.into_iter().map(|point| self.place(point)).collect() {
            self.flat_line(points, color);
        }
    }

    /// Edged with dark, so that it shows on any paint.
    pub fn flat_line(&self, points: Vec<Pos2>, color: Color32) {
        self.painter().add(Shape::line(points.clone(), Stroke::new(3.4, Color32::from_black_alpha(90))));
        self.painter().add(Shape::line(points, Stroke::new(1.6, color)));
    }

    /// A circle of the world, given its middle and two arms.
    pub fn ring(&self, center: DVec3, [u, v]: [DVec3; 2], color: Color32) {
        let point = |step: u8| DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 48.0);
        self.line((0..=48).map(point).map(|point| center + u * point.x + v * point.y), color);
    }

    /// None if it is out of view.
    pub fn knob(&self, name: &str, at: DVec3, color: Color32, filled: bool) -> Option<Response> {
        let center = self.place(at).filter(|&center| self.viewport.shrink(KNOB).contains(center))?;
        let area = Area::new(Id::unique(name)).fixed_pos(center - Vec2::splat(KNOB + 3.0)).constrain(false);
        let response = area.show(self.ctx, |ui| {
            let response = ui.allocate_response(Vec2::splat(2.0 * (KNOB + 3.0)), Sense::drag());
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
            let color = if response.hovered() || response.dragged() { theme::STRONG } else { color };
            let (fill, rim) = if filled { (color, theme::WELL) } else { (theme::WELL, color) };
            ui.painter().circle(
                center,
                if filled { KNOB + 1.0 } else { KNOB - 1.0 },
                fill,
                Stroke::new(2.0, rim),
            );
            response.on_hover_text(name).on_hover_cursor(CursorIcon::Grab)
        });
        Some(response.inner)
    }

    /// Shows a knob, and returns how it was dragged across the picture, in the world.
    pub fn mover(&self, name: &str, at: DVec3, color: Color32, filled: bool) -> Option<DVec3> {
        let dragged = Some(self.knob(name, at, color, filled)?.drag_delta())
            .filter(|&dragged| dragged != Vec2::ZERO)?;
        Some(
            self.view.camera.axes()
                * DVec3::new(dragged.x.into(), (-dragged.y).into(), 0.0)
                * self.point_size(at),
        )
    }

    /// Shows a knob, and returns how far along `direction` it was dragged, in the world.
    pub fn slider(
        &self,
        name: &str,
        at: DVec3,
        direction: DVec3,
        color: Color32,
        filled: bool,
    ) -> Option<f64> {
        let along = self.place(at + direction * self.point_size(at))? - self.place(at)?;
        let along = if along.length() < END_ON { Vec2::UP } else { along };
        let dragged = self.knob(name, at, color, filled)?.drag_delta();
        (dragged != Vec2::ZERO)
            .then(|| f64::from(dragged.dot(along) / along.length_sq()) * self.point_size(at))
    }
}
