//! The active model's gizmo: for each axis an arrow that moves it and a ring that turns it, and in
//! the middle a knob that scales it.

use glam::{DQuat, DVec3};

use super::place;
use crate::{
    document::Document,
    mesh::Placement,
    ui::{Action, axis_gizmo, handles::Screen, theme},
};

/// In points.
const ARROW: f64 = 120.0;
const RING: f64 = 78.0;
/// A drag of so many points doubles the model.
const DOUBLING: f64 = 150.0;

pub fn show(screen: &Screen, document: &Document, actions: &mut Vec<Action>) {
    let (mesh, old) = (document.active_model().mesh(), document.active_model().mesh().placement());
    let center = mesh.home().bounds.center() + old.offset;
    let unit = screen.point_size(center);
    for (index, (letter, color)) in axis_gizmo::AXES.into_iter().enumerate() {
        let [axis, u, v] = [0, 1, 2].map(|step| DVec3::AXES[(index + step) % 3]);
        let (tip, arm) = (center + axis * ARROW * unit, (u + v).normalize() * RING * unit);
        screen.line([center, tip], color);
        screen.ring(center, [u, v].map(|arm| arm * RING * unit), color);
        if let Some(distance) = screen.slider(&format!("Move along {letter}"), tip, axis, color, true) {
            actions.push(place(Placement { offset: old.offset + axis * distance, ..old }));
        }
        if let Some(arc) = screen.slider(
            &format!("Turn about {letter}"),
            center + arm,
            axis.cross(arm).normalize(),
            color,
            false,
        ) {
            actions.push(place(
                old.with_rotation(DQuat::from_axis_angle(axis, arc / arm.length()) * old.rotation()),
            ));
        }
    }
    let axes = screen.view.camera.axes();
    if let Some(distance) =
        screen.slider("Scale the model", center, (axes.x_axis + axes.y_axis).normalize(), theme::TEXT, true)
    {
        actions.push(place(Placement { scale: old.scale * (distance / unit / DOUBLING).exp2(), ..old }));
    }
}
