//! The lines of a drawing: silhouettes, creases, open edges, where parts pierce, and the cuts' outlines.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::{Line, Piercings};
use crate::{document::Document, mesh::CREASE, section::Treatment, view::View};

/// Whether the eye sees them or not. Only what the planes keep of them is given.
pub fn lines(document: &Document, piercings: &Piercings, view: &View) -> Vec<Line> {
    let (mut lines, clip) = (Vec::new(), document.setup().sections.clip(document.bounds()));
    let kept = |line: Line, treatment| clip.kept_of(line, treatment);
    for (model, mesh) in document.meshes().enumerate() {
        let (fit, camera, solid) = (mesh.fit(), &view.camera, mesh.solid());
        let (eye, backwards) = (fit.to_cube(camera.eye), fit.direction_to_cube(-camera.forward()));
        let face = |triangle: u32| {
            let to_eye = if camera.ortho_height.is_some() {
                backwards
            } else {
                eye - mesh.corners(triangle)[0].as_dvec3()
            };
            let normal = mesh.normal(triangle);
            // A face that is edge-on counts as turned away, however it is rounded.
            (
                normal,
                normal.as_dvec3().dot(to_eye) > 1e-6 * to_eye.length(),
                document.cutaway(model).treatment(mesh, triangle),
            )
        };
        let faces: Vec<_> = (0..mesh.triangles().len() as u32).into_par_iter().map(face).collect();
        lines.par_extend(faces.par_iter().enumerate().flat_map_iter(
            |(triangle, &(normal, faces_eye, treatment))| {
                let is_drawn = move |beyond: Option<(usize, &(glam::Vec3, bool, Treatment))>| match beyond {
                    Some((other, own)) if own.2 == treatment => {
                        other > triangle && (own.1 != faces_eye || own.0.dot(normal) < CREASE)
                    }
                    _ => true,
                };
                let drawn = solid
                    .neighbours(triangle as u32)
                    .map(|beyond| is_drawn(beyond.map(|other| (other as usize, &faces[other as usize]))));
                (0..3).filter(move |&edge| drawn[edge]).flat_map(move |edge| {
                    let corners = mesh.corners(triangle as u32);
                    kept([corners[edge], corners[(edge + 1) % 3]].map(|end| fit.to_world(end)), treatment)
                })
            },
        ));
    }
    for &(line, parts) in &piercings.0 {
        // It is there only where both parts are.
        let [first, second] = parts.map(|part| document.setup().style(part).treatment());
        lines.extend(kept(line, first).into_iter().flat_map(|line| kept(line, second)));
    }
    for (plane, _) in document.cuts() {
        lines.extend(document.cap_outline(plane));
        lines.extend((0..plane).flat_map(|other| fold_between(document, plane, other)));
    }
    lines
}

/// Where two planes' caps meet.
fn fold_between(document: &Document, plane: usize, other: usize) -> Vec<Line> {
    let [Some(own), Some(other)] = [plane, other]
        .map(|index| document.setup().sections.planes[index].map(|plane| plane.kept(document.bounds())))
    else {
        return Vec::new();
    };
    let Some(up) = other
        .normal
        .reject_from_normalized(own.normal)
        .try_normalize()
        .filter(|up| up.dot(other.normal) > 1e-6)
    else {
        return Vec::new();
    };
    let cut = document.cut_by(own, up);
    let y = -other.height(cut.frame.origin) / up.dot(other.normal);
    let stretches = cut
        .row(y)
        .into_iter()
        .map(|(stretch, _)| [stretch.start, stretch.end].map(|x| cut.frame.lift(DVec2::new(x, y))));
    stretches.filter_map(|line| on_cap(document, plane, line)).collect()
}

/// What the other planes leave of a line on a plane's cap.
pub(super) fn on_cap(document: &Document, plane: usize, line: [DVec3; 2]) -> Option<Line> {
    document
        .setup()
        .sections
        .cap_limits(plane, document.bounds())
        .iter()
        .try_fold(line, |line, limit| limit.clip_line(line))
}
