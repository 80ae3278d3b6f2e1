//! Signs over the viewport for what has a place but no shape: taps, and a clone brush's source.

use egui::{Color32, Stroke, vec2};
use glam::{DVec3, Vec3};

use super::{fields::to_egui, handles::Screen, theme};
use crate::{
    document::Hit,
    editor::{CloneSource, Editor, Tool},
};

/// `pointed` is the surface under the pointer.
pub fn show(screen: &Screen, editor: &Editor, pointed: Option<Hit>) {
    // Where it is, and how strongly it shows: faintly if the model hides it.
    let place = |point: DVec3| {
        let seen = screen.view.pixel_of(point).and_then(|pixel| editor.hit_at(pixel));
        let hidden = seen.is_some_and(|hit| hit.position.distance(point) > 4.0 * screen.point_size(point));
        Some((screen.place(point)?, if hidden { 0.35 } else { 1.0 }))
    };
    for tap in editor.document().iter().flat_map(|document| &document.setup().taps) {
        if let Some((at, strength)) = place(tap.at) {
            let (head, rim) =
                (at - vec2(0.0, 16.0), Stroke::new(1.6, theme::STRONG.gamma_multiply(strength)));
            screen.painter().line_segment([at, head], rim);
            screen.painter().circle(head, 6.0, to_egui(tap.color).gamma_multiply(strength), rim);
        }
    }
    let source = editor.clone_source().filter(|_| editor.tool() == Tool::Clone).and_then(
        |CloneSource { model, from, to }| {
            let mesh = editor.document().ok()?.meshes().nth(model)?;
            let moved = to.zip(pointed).map_or(Vec3::ZERO, |(to, pointed)| pointed.position_cube - to.center);
            Some(mesh.fit().to_world(mesh.nearest((from.center + moved).as_dvec3())?.position))
        },
    );
    if let Some((at, strength)) = source.and_then(place) {
        for arm in [vec2(8.0, 0.0), vec2(0.0, 8.0)] {
            screen.flat_line(vec![at - arm, at + arm], Color32::WHITE.gamma_multiply(strength));
        }
    }
}
