//! Each plane's gizmo: an arrow that slides it, and a ring with two knobs that turn it.
//!
//! All three handles move along the plane's normal as it is seen on screen. The arrow carries the
//! whole plane with it; a knob lifts only its own side, so the plane tips about its middle.

use glam::{DQuat, DVec3};

use super::planes;
use crate::{
    document::Document,
    mesh::{Bounds, Halfspace},
    section::{Plane, PlaneFrame},
    ui::{Action, axis_gizmo, handles::Screen},
};

/// In points.
const ARROW: f64 = 70.0;
const RING: f64 = 115.0;

pub fn show(screen: &Screen, document: &Document, actions: &mut Vec<Action>) {
    let view = screen.view;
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
        screen.ring(origin, [right, up].map(|arm| arm * RING * unit), color);
        screen.line([origin, tip], color);
        if let Some(distance) = screen.slider(&format!("Slide plane {letter}"), tip, normal, color, true) {
            actions.push(planes::set(index, Plane { point: point + normal * distance, normal }));
        }
        // A little off the axes, the knobs keep clear of those of the other planes.
        for (verb, arm) in [("Turn", on_ring(15.0)), ("Tilt", on_ring(105.0))] {
            if let Some(lift) =
                screen.slider(&format!("{verb} plane {letter}"), origin + arm, normal, color, false)
            {
                let turn = DQuat::from_axis_angle(arm.cross(normal).normalize(), lift.atan2(arm.length()));
                actions.push(planes::set(index, Plane { point: origin, normal: turn * normal }));
            }
        }
    }
}
