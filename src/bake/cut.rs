//! What the section planes keep of a model, closed with caps.
//!
//! The planes bound a convex region: the one that is kept, or the corner that is taken away. Plane by
//! plane, all triangles are split, with each edge's crossing shared, and what is left in the region is
//! capped. A later plane cuts the earlier caps too, so the region's piece is closed at every step.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{Face, Figure, cap};
use crate::{
    document::Document,
    mesh::{Halfspace, Mesh, Triangle, corners},
    section::{PartId, Treatment},
};

/// A vertex this near a plane, in the cube, is on it. So no sliver is cut off, and a plane along a face
/// takes that face whole.
const ON_PLANE: f64 = 1e-5;

#[derive(Clone, Copy)]
struct Piece {
    triangle: Triangle,
    face: Face,
    /// The solid that it bounds, and that solid's part. A sheet has none.
    body: Option<(u32, u32)>,
    in_region: bool,
}

struct Cutter {
    positions: Vec<DVec3>,
    pieces: Vec<Piece>,
    /// Whether the region is what goes.
    corner: bool,
}

impl Figure {
    /// Without its hidden parts, and with its uncut ones whole. It may have no triangles.
    pub fn cut(document: &Document, model: usize) -> Self {
        let (mesh, cutaway) = (document.models()[model].mesh(), document.cutaway(model));
        let (whole, corner) = (pieces_of(mesh), cutaway.clip.corner);
        let mut cutter = Cutter {
            positions: mesh.positions().iter().map(|p| p.as_dvec3()).collect(),
            pieces: whole.clone(),
            corner,
        };
        for ((index, _), &plane) in document.setup().sections.active().zip(&cutaway.clip.planes) {
            cutter.cut(if corner { plane.flipped() } else { plane }, index as u8);
        }

        let treatment = |piece: &Piece| match piece.face {
            Face::Skin(triangle) => cutaway.treatment(mesh, triangle),
            Face::Cap { part, .. } => document.setup().style(PartId { model, part }).treatment(),
        };
        let kept =
            cutter.pieces.iter().filter(|piece| treatment(piece) == Treatment::Cut).filter_map(|piece| {
                let [a, b, c] = piece.triangle;
                match (piece.face, corner) {
                    (Face::Skin(_), _) => (piece.in_region != corner).then_some(([a, b, c], piece.face)),
                    (Face::Cap { .. }, false) => piece.in_region.then_some(([a, b, c], piece.face)),
                    (Face::Cap { .. }, true) => piece.in_region.then_some(([a, c, b], piece.face)),
                }
            });
        let uncut = whole
            .iter()
            .filter(|piece| treatment(piece) == Treatment::Uncut)
            .map(|piece| (piece.triangle, piece.face));
        Self::gather(mesh, |vertex| cutter.positions[vertex as usize].as_vec3(), kept.chain(uncut).collect())
    }
}

/// With their fronts towards the air.
fn pieces_of(mesh: &Mesh) -> Vec<Piece> {
    let solid = mesh.solid();
    let piece = |(index, triangle): (u32, Triangle)| Piece {
        triangle,
        face: Face::Skin(index),
        body: solid.body_of(index).zip(solid.enclosed_by(index)),
        in_region: true,
    };
    (0..).zip(Figure::outwards(mesh).triangles).map(piece).collect()
}

impl Cutter {
    /// Takes what is above a plane out of the region.
    fn cut(&mut self, plane: Halfspace, index: u8) {
        let snapped = |&point: &DVec3| {
            Some(plane.height(point)).filter(|height| height.abs() > ON_PLANE).unwrap_or(0.0)
        };
        let mut heights: Vec<f64> = self.positions.iter().map(snapped).collect();
        self.split(&mut heights);

        let mut outlines = BTreeMap::<(u32, u32), Vec<[u32; 2]>>::new();
        for piece in self.pieces.iter_mut().filter(|piece| piece.in_region) {
            let (own, [a, b, c]) =
                (corners(&heights, piece.triangle), corners(&self.positions, piece.triangle));
            // A face in the plane gives way to the cap, unless it is a face of the corner that goes.
            let stays_in_plane = self.corner && (b - a).cross(c - a).dot(plane.normal) > 0.0;
            piece.in_region =
                if own == [0.0; 3] { stays_in_plane } else { own.iter().all(|&height| height <= 0.0) };
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                if let Some(body) =
                    piece.body.filter(|_| piece.in_region && own[from] == 0.0 && own[to] == 0.0)
                {
                    outlines.entry(body).or_default().push([piece.triangle[to], piece.triangle[from]]);
                }
            }
        }
        let (right, up) = plane.normal.any_orthonormal_pair();
        let up = up * right.cross(up).dot(plane.normal).signum();
        for (body, outline) in outlines {
            let flat = |vertex: u32| [right, up].map(|axis| axis.dot(self.positions[vertex as usize])).into();
            let face = Face::Cap { plane: index, part: body.1 };
            let piece = |triangle| Piece { triangle, face, body: Some(body), in_region: true };
            self.pieces.extend(cap::triangulate(outline, flat).into_iter().map(piece));
        }
    }

    /// Splits the pieces that have corners on both sides of zero height.
    fn split(&mut self, heights: &mut Vec<f64>) {
        let mut crossings = FxHashMap::<[u32; 2], u32>::default();
        for index in 0..self.pieces.len() {
            let piece = self.pieces[index];
            let own = corners(heights, piece.triangle);
            if own.iter().all(|&height| height <= 0.0) || own.iter().all(|&height| height >= 0.0) {
                continue;
            }
            let mut outline = Vec::new();
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                let [a, b] = [piece.triangle[from], piece.triangle[to]];
                outline.push(a);
                if own[from] * own[to] < 0.0 {
                    outline.push(*crossings.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                        let share = own[from] / (own[from] - own[to]);
                        self.positions
                            .push(self.positions[a as usize].lerp(self.positions[b as usize], share));
                        heights.push(0.0);
                        heights.len() as u32 - 1
                    }));
                }
            }
            let mut triangles = [1.0, -1.0].into_iter().flat_map(|side| {
                let polygon: Vec<u32> = outline
                    .iter()
                    .copied()
                    .filter(|&vertex| heights[vertex as usize] * side >= 0.0)
                    .collect();
                (2..polygon.len()).map(move |last| Piece {
                    triangle: [polygon[0], polygon[last - 1], polygon[last]],
                    ..piece
                })
            });
            self.pieces[index] = triangles.next().expect("each side has a triangle");
            self.pieces.extend(triangles);
        }
    }
}
