//! Hiding lines by intervals, with each line as a scan line of its own.
//!
//! The plane through the eye and a line crosses each face in a chord. What of a chord lies between the
//! line and the eye hides an interval of the line. A face that the line pierces is in front for only a part
//! of its chord, so that needs no care. There are no pixels, and the result is exact at any size.

use glam::{DVec2, DVec3, Vec3, Vec3A};

use super::Line;
use crate::{
    document::Document,
    mesh::{Bvh, CubeFit, Halfspace, cross_section},
    section::{Clip, Treatment},
    view::View,
};

/// A face must be this share of the scene nearer than a line to hide it, so a line's own faces do not.
const CLEARANCE: f64 = 2e-5;
/// So a hidden line would show for a few clearances where it leaves a corner that is seen.
const STUB: f64 = 8.0;
/// Shorter pieces, in pixels, are rounding where lines meet.
const SHORTEST: f64 = 0.05;

pub struct Occluders<'a> {
    document: &'a Document,
    view: &'a View,
    clip: Clip,
    /// In the first model's cube.
    caps: Vec<[Vec3; 3]>,
    caps_bvh: Option<Bvh>,
    /// The near plane and the picture's four sides.
    frustum: Vec<Halfspace>,
    clearance: f64,
}

impl<'a> Occluders<'a> {
    pub fn new(document: &'a Document, view: &'a View) -> Self {
        let (caps, size) = (document.cutaway_in_scene(0).caps, view.size.as_dvec2());
        let corners = [DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0), DVec2::ZERO]
            .map(|pixel| view.point_at(pixel, view.camera.distance()));
        let sides = corners.windows(2).map(|side| {
            Halfspace::through(side[0], view.camera.towards_eye(side[0]).cross(side[1] - side[0]).normalize())
        });
        let (bounds, frustum) = (document.bounds(), sides.chain(view.camera.front_limits()).collect());
        let (clip, clearance) = (document.setup().sections.clip(bounds), CLEARANCE * bounds.longest_side());
        Self { document, view, clip, caps_bvh: Bvh::over(&caps), caps, frustum, clearance }
    }

    /// The pieces of a line that are in the picture, in pixels, each with whether it is seen.
    pub fn divide(&self, line: Line) -> Vec<([DVec2; 2], bool)> {
        let within = self.frustum.iter().try_fold(line, |line, side| side.clip_line(line));
        let Some((line, Some(from), Some(to))) =
            within.map(|line| (line, self.view.pixel_of(line[0]), self.view.pixel_of(line[1])))
        else {
            return Vec::new();
        };
        let length = from.distance(to);
        if length < SHORTEST {
            return Vec::new();
        }
        let mut hidden: Vec<[f64; 2]> = Vec::new();
        self.for_each_chord(line, |chord| {
            if let [Some(a), Some(b)] =
                chord.map(|end| self.view.pixel_of(end).map(|pixel| (pixel - from).dot(to - from) / length))
            {
                hidden.push([a.min(b), a.max(b)]);
            }
        });
        hidden.sort_by(|a, b| a[0].total_cmp(&b[0]));
        hidden.dedup_by(|next, last| {
            (next[0] <= last[1] + SHORTEST).then(|| last[1] = last[1].max(next[1])).is_some()
        });
        hidden.retain(|[start, end]| end - start >= SHORTEST.min(length / 2.0));

        // Where the line changes between seen and hidden, beginning with seen.
        let stub = STUB * self.clearance / self.view.pixel_size(self.view.camera.depth_of(line[0]));
        let stub = stub.max(SHORTEST / 2.0).min(length / 2.0);
        let snapped = |along: f64| {
            if along < stub {
                0.0
            } else if along > length - stub {
                length
            } else {
                along
            }
        };
        let changes: Vec<f64> =
            [0.0].into_iter().chain(hidden.into_iter().flatten().map(snapped)).chain([length]).collect();
        let pieces =
            changes.windows(2).zip([true, false].into_iter().cycle()).filter(|(ends, _)| ends[1] > ends[0]);
        pieces
            .map(|(ends, seen)| ([ends[0], ends[1]].map(|along| from.lerp(to, along / length)), seen))
            .collect()
    }

    /// Those parts of faces and caps that lie between a line and the eye.
    fn for_each_chord(&self, [from, to]: Line, mut visit: impl FnMut(Line)) {
        let [from_eye, to_eye] = [from, to].map(|end| self.view.camera.towards_eye(end));
        let across = (to - from).cross(from_eye).normalize();
        let (scan, backwards) = (Halfspace::through(from, across), (to - from).cross(across).normalize());
        let between = [
            Halfspace::through(from - backwards * self.clearance, backwards),
            Halfspace::through(from, across.cross(from_eye)),
            Halfspace::through(to, to_eye.cross(across)),
        ];
        let mut cross = |bvh: &Bvh, fit: &CubeFit, face: &dyn Fn(u32) -> ([Vec3; 3], Treatment)| {
            let (own_scan, own_between) =
                (fit.halfspace_to_cube(scan), between.map(|side| fit.halfspace_to_cube(side)));
            let may_hide = |min: Vec3A, max: Vec3A| {
                own_scan.may_cross(min, max)
                    && own_between.iter().all(|side| side.heights(min.as_dvec3(), max.as_dvec3()).0 <= 0.0)
            };
            for (corners, treatment) in bvh.find(may_hide).map(face) {
                let chord = cross_section(scan, corners.map(|corner| -> DVec3 { fit.to_world(corner) }));
                let chord = chord.and_then(|chord| {
                    between
                        .iter()
                        .chain(&self.frustum[4..])
                        .try_fold(chord, |chord, side| side.clip_line(chord))
                });
                chord.into_iter().flat_map(|chord| self.clip.kept_of(chord, treatment)).for_each(&mut visit);
            }
        };
        for (model, mesh) in self.document.meshes().enumerate() {
            cross(mesh.bvh(), mesh.fit(), &|triangle| {
                (mesh.corners(triangle), self.document.cutaway(model).treatment(mesh, triangle))
            });
        }
        if let Some(bvh) = &self.caps_bvh {
            cross(bvh, self.document.models()[0].mesh().fit(), &|cap| {
                (self.caps[cap as usize], Treatment::Uncut)
            });
        }
    }
}
