//! Which clusters of a model can show in a region, and whether their backs can.

use super::{Frame, Geometry, Region, Shading, geometry::Cluster, model_groups::matrices, occlusion::Plugs};
use crate::{document::Document, gpu::Gpu, mesh::Bounds};

/// The clusters of a model that may show, from the nearest, each with whether a plane may cross it.
pub fn shown<'a>(
    (frame, region): (&Frame, Region),
    document: &Document,
    model: usize,
    geometry: &'a Geometry,
) -> Vec<(bool, &'a Cluster)> {
    let (clip, fit) = (&document.cutaway(model).clip, document.models()[model].mesh().fit());
    let (view_from_cube, clip_from_cube) = matrices(frame, fit);
    let in_region = region.culler(&frame.view, clip_from_cube);
    let walls = frame.walls.map(|walls| walls.map(|wall| fit.halfspace_to_cube(wall)));
    let may_show = |bounds @ Bounds(min, max)| {
        in_region(bounds) && walls.iter().flatten().all(|wall| wall.heights(min, max).0 <= 0.0)
    };
    let shown = geometry.clusters.iter().filter_map(|cluster| {
        let (kept, cut) = if cluster.uncut { (true, false) } else { clip.sides_of(cluster.bounds) };
        (kept && (!frame.culling || may_show(cluster.bounds))).then_some((cut, cluster))
    });
    let depth = |cluster: &Cluster| -view_from_cube.transform_point3(cluster.bounds.center()).z;
    let mut shown: Vec<_> = shown.map(|shown| (depth(shown.1), shown)).collect();
    shown.sort_by(|a, b| a.0.total_cmp(&b.0));
    shown.into_iter().map(|(_, shown)| shown).collect()
}

/// The same for an opaque skin, in the order that is quickest to draw, and whether the backs of faces can be left out.
pub fn opaque<'a>(
    gpu: &Gpu,
    (frame, region): (&Frame, Region),
    document: &Document,
    model: usize,
    geometry: &'a Geometry,
) -> (Vec<(bool, &'a Cluster)>, bool) {
    let (camera, mesh) = (&frame.view.camera, document.models()[model].mesh());
    let mut shown = shown((frame, region), document, model, geometry);
    let fronts_only = hides_its_backs((frame, region), document, model);
    if fronts_only {
        let (eye, forward) = (mesh.fit().to_cube(camera.eye), mesh.fit().direction_to_cube(camera.forward()));
        let sight = |point| if camera.ortho_height.is_some() { forward } else { point - eye };
        shown.retain(|(_, cluster)| !cluster.faces_away(sight));
    }
    if fronts_only && gpu.is_software {
        let mut plugs = Plugs::new((frame, region), mesh);
        shown.retain(|(_, cluster)| !plugs.hide(cluster.bounds));
    }
    if gpu.is_software {
        // It gains nothing from the nearest coming first, and neighbours can share a call.
        shown.sort_unstable_by_key(|&(cut, cluster)| (cut, cluster.batch, cluster.indices.start));
    }
    (shown, fronts_only)
}

/// Whether no back of a face can be the first thing that a ray meets: the model is closed, well wound and not cut, and
/// all rays of the region set out from outside it. They start on one flat patch, of the near plane or of a portal's
/// gate. If no triangle comes near that patch, it is all outside when one of its points is.
fn hides_its_backs((frame, region): (&Frame, Region), document: &Document, model: usize) -> bool {
    let (mesh, cutaway) = (document.models()[model].mesh(), document.cutaway(model));
    let is_whole = cutaway.clip.planes.is_empty() && cutaway.treatments.is_none();
    if !(frame.culling && frame.shading != Shading::BackFaces && is_whole && mesh.is_known_to_be_watertight())
    {
        return false;
    }
    let (view, fit) = (&frame.view, mesh.fit());
    let front = fit.halfspace_to_cube(view.camera.gate.unwrap_or(view.camera.near_limit()));
    let may_show = region.culler(view, matrices(frame, fit).1);
    let is_at_front = |min: glam::Vec3A, max: glam::Vec3A| {
        front.may_cross(min, max) && may_show(Bounds(min.as_dvec3(), max.as_dvec3()))
    };
    let ray = view.ray((region.min + region.max).as_dvec2() / 2.0);
    let (start, way) = (fit.to_cube(ray.origin), fit.direction_to_cube(ray.direction));
    front.normal.dot(way) < 0.0
        && mesh.bvh().find(is_at_front).next().is_none()
        && !mesh.solid().encloses(mesh, start - way * front.height(start) / front.normal.dot(way))
}
