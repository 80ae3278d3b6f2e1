//! Line icons, drawn on a 24-unit grid so that they are sharp at any scale.

use egui::{Color32, Response, Sense, Shape, Stroke, Ui, Vec2, vec2};

use super::theme;

/// Polylines.
pub struct Icon(&'static [&'static [(f32, f32)]]);

#[rustfmt::skip]
mod paths {
    use super::Icon;

    pub const BRUSH: Icon = Icon(&[
        &[(9.5, 12.5), (18.5, 3.5), (20.0, 3.2), (20.8, 4.0), (20.5, 5.5), (12.0, 15.0), (9.5, 12.5)],
        &[(9.5, 12.5), (7.0, 13.2), (5.6, 15.2), (5.2, 18.0), (3.2, 20.4), (7.0, 20.4), (10.0, 19.2), (11.6, 17.2), (12.0, 15.0)],
    ]);
    pub const ERASER: Icon = Icon(&[
        &[(20.5, 20.0), (8.0, 20.0), (3.2, 15.2), (14.2, 4.2), (21.0, 11.0), (12.0, 20.0)],
        &[(8.2, 10.2), (15.0, 17.0)],
    ]);
    pub const PICKER: Icon = Icon(&[
        &[(13.0, 7.5), (4.8, 15.7), (4.6, 18.0), (3.4, 20.6), (6.0, 19.4), (8.3, 19.2), (16.5, 11.0)],
        &[(11.0, 5.5), (18.5, 13.0)],
        &[(13.2, 7.6), (17.0, 3.8), (18.8, 3.3), (20.2, 3.8), (20.7, 5.2), (20.2, 7.0), (16.4, 10.8)],
    ]);
    pub const FILL: Icon = Icon(&[
        &[(7.5, 2.5), (17.5, 12.5), (10.0, 20.0), (2.5, 12.5), (10.0, 5.0)],
        &[(2.5, 12.5), (17.5, 12.5)],
        &[(20.0, 15.5), (18.3, 18.8), (18.6, 20.2), (20.0, 20.9), (21.4, 20.2), (21.7, 18.8), (20.0, 15.5)],
    ]);
    pub const POUR: Icon = Icon(&[
        &[(12.0, 2.8), (6.6, 10.6), (5.5, 14.4), (6.6, 18.2), (9.0, 20.4), (12.0, 21.1), (15.0, 20.4), (17.4, 18.2), (18.5, 14.4), (17.4, 10.6), (12.0, 2.8)],
        &[(8.8, 14.6), (9.6, 16.8), (11.8, 17.9)],
    ]);
    pub const TAP: Icon = Icon(&[
        &[(3.0, 8.0), (15.0, 8.0), (18.0, 9.0), (19.5, 12.0), (19.5, 14.0), (15.5, 14.0), (15.0, 12.0), (3.0, 12.0), (3.0, 8.0)],
        &[(9.5, 8.0), (9.5, 4.0)], &[(6.0, 4.0), (13.0, 4.0)], &[(17.5, 17.0), (17.5, 21.5)],
    ]);
    pub const UNDO: Icon = Icon(&[
        &[(9.0, 5.0), (4.5, 9.5), (9.0, 14.0)],
        &[(4.5, 9.5), (15.0, 9.5), (18.0, 10.6), (19.6, 13.0), (19.6, 15.5), (18.0, 17.9), (15.0, 19.0), (10.0, 19.0)],
    ]);
    pub const REDO: Icon = Icon(&[
        &[(15.0, 5.0), (19.5, 9.5), (15.0, 14.0)],
        &[(19.5, 9.5), (9.0, 9.5), (6.0, 10.6), (4.4, 13.0), (4.4, 15.5), (6.0, 17.9), (9.0, 19.0), (14.0, 19.0)],
    ]);
    pub const EYE: Icon = Icon(&[
        &[(2.0, 12.0), (6.0, 7.4), (12.0, 5.5), (18.0, 7.4), (22.0, 12.0), (18.0, 16.6), (12.0, 18.5), (6.0, 16.6), (2.0, 12.0)],
        &[(12.0, 9.0), (14.1, 9.9), (15.0, 12.0), (14.1, 14.1), (12.0, 15.0), (9.9, 14.1), (9.0, 12.0), (9.9, 9.9), (12.0, 9.0)],
    ]);
    pub const SHUT_EYE: Icon = Icon(&[
        &[(2.5, 10.0), (6.5, 13.6), (12.0, 15.0), (17.5, 13.6), (21.5, 10.0)],
        &[(6.5, 13.6), (4.5, 17.0)], &[(12.0, 15.0), (12.0, 19.0)], &[(17.5, 13.6), (19.5, 17.0)],
    ]);
}
pub use paths::*;

/// The share of a button that its icon takes.
const ICON_SHARE: f32 = 0.64;

pub fn button(ui: &mut Ui, icon: &Icon, side: f32, name: &str, selected: bool) -> Response {
    let response = ui.allocate_response(Vec2::splat(side), Sense::click());
    theme::tile(ui, &response, name, selected, Color32::TRANSPARENT);
    let scale = side * ICON_SHARE / 24.0;
    let stroke = Stroke::new((1.6 * scale).max(1.1), if selected { theme::STRONG } else { theme::TEXT });
    for line in icon.0 {
        let points = line.iter().map(|&(x, y)| response.rect.center() + vec2(x - 12.0, y - 12.0) * scale);
        ui.painter().add(Shape::line(points.collect(), stroke));
    }
    response
}

/// A switch for whether something shows. Returns whether it was clicked.
pub fn eye(ui: &mut Ui, of: &str, visible: bool, side: f32) -> bool {
    let (icon, verb) = if visible { (&EYE, "Hide") } else { (&SHUT_EYE, "Show") };
    button(ui, icon, side, &format!("{verb} {of}"), false).on_hover_text(verb).clicked()
}
