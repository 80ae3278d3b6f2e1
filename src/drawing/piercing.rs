//! The curves in which shells pass through each other. They do not depend on the view.

use glam::DVec3;
use rayon::prelude::*;

use super::Line;
use crate::{
    document::Document,
    mesh::{Bounds, Halfspace, Mesh, cross_section},
    section::PartId,
};

/// Faces whose planes meet at a smaller sine than this only touch.
const PARALLEL: f64 = 1e-3;

/// Each with the two parts that it lies on.
pub struct Piercings(pub(super) Vec<(Line, [PartId; 2])>);

impl Piercings {
    pub fn new(document: &Document) -> Self {
        let (meshes, mut all) = (document.meshes().collect::<Vec<&Mesh>>(), Vec::new());
        for (first, second) in
            (0..meshes.len()).flat_map(|first| (first..meshes.len()).map(move |second| (first, second)))
        {
            let (one, other) = (meshes[first], meshes[second]);
            let (Bounds(low, high), Bounds(min, max)) = (one.fit().bounds, other.fit().bounds);
            if !(low.cmple(max) & high.cmpge(min)).all() || first == second && one.solid().shell_count() == 1
            {
                continue;
            }
            let in_world =
                |mesh: &Mesh, triangle| mesh.corners(triangle).map(|corner| mesh.fit().to_world(corner));
            all.par_extend((0..one.triangles().len() as u32).into_par_iter().flat_map_iter(|triangle| {
                let own = in_world(one, triangle);
                let Bounds(min, max) = Bounds::of(own.map(|corner| other.fit().to_cube(corner)));
                let near = other.bvh().meeting((min.as_vec3a(), max.as_vec3a()));
                near.filter(move |&face| {
                    first != second || one.solid().shell_of(triangle) < one.solid().shell_of(face)
                })
                .filter_map(move |face| {
                    let parts = [
                        PartId { model: first, part: one.solid().part_of(triangle) },
                        PartId { model: second, part: other.solid().part_of(face) },
                    ];
                    Some((meeting(own, in_world(other, face))?, parts))
                })
            }));
        }
        Self(all)
    }
}

/// Each triangle crosses the other's plane in a chord, and they meet where those overlap.
fn meeting(one: [DVec3; 3], other: [DVec3; 3]) -> Option<Line> {
    let [first, second] =
        [one, other].map(|[a, b, c]| Halfspace::through(a, (b - a).cross(c - a).normalize_or_zero()));
    let along = Some(first.normal.cross(second.normal)).filter(|along| along.length() > PARALLEL)?;
    let mut ends = cross_section(first, other)?;
    ends.sort_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
    let within = Halfspace::through(ends[1], along).clip_line(cross_section(second, one)?)?;
    Halfspace::through(ends[0], -along).clip_line(within)
}
