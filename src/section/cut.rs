//! The edges in which one plane crosses the models, and the rule that says what is inside them.
//!
//! Each part is judged on its own. Along a line, its edges count up or down by their direction,
//! and the inside is where the count is not zero, which unites shells that overlap. For a part
//! whose winding cannot be trusted it is where the count is odd. Where nothing overlaps the two
//! rules agree, so there is no need to find out whether anything does.

use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec3A};
use smallvec::SmallVec;

use super::Shape;
use crate::mesh::{Bounds, Face, Halfspace, Mesh};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartId {
    pub model: usize,
    pub part: u32,
}

/// Coordinates on a plane, in the world's units, as seen from its cut side.
#[derive(Clone, Copy, Debug)]
pub struct PlaneFrame {
    pub origin: DVec3,
    pub right: DVec3,
    pub up: DVec3,
}

impl PlaneFrame {
    /// With its origin near the scene, and `up` as near to the given one as the plane allows.
    pub fn new(plane: Halfspace, scene: Bounds, up: DVec3) -> Self {
        let right = up.cross(plane.normal).try_normalize().unwrap_or(plane.normal.any_orthonormal_vector());
        let origin = scene.center() - plane.normal * plane.height(scene.center());
        Self { origin, right, up: plane.normal.cross(right) }
    }

    pub fn normal(&self) -> DVec3 {
        self.right.cross(self.up)
    }

    pub fn flatten(&self, point: DVec3) -> DVec2 {
        DVec2::new(self.right.dot(point - self.origin), self.up.dot(point - self.origin))
    }

    pub fn lift(&self, point: DVec2) -> DVec3 {
        self.origin + self.right * point.x + self.up * point.y
    }
}

/// The solid is on its left.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: DVec2,
    pub to: DVec2,
    /// An index into the cut's parts.
    pub rank: u32,
    pub face: Face,
}

impl Edge {
    pub fn bounds_solid(&self) -> bool {
        self.face != Face::Sheet
    }

    pub(super) fn x_at(&self, y: f64) -> f64 {
        self.from.x + (self.to.x - self.from.x) * ((y - self.from.y) / (self.to.y - self.from.y))
    }
}

/// A part that the plane crosses. The flags are those of [`crate::mesh::SolidPart`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CutPart {
    pub id: PartId,
    pub odd_even: bool,
    compound: bool,
}

pub struct Cut {
    pub frame: PlaneFrame,
    /// From the innermost outwards.
    pub parts: Vec<CutPart>,
    /// Sorted by rank.
    pub edges: Vec<Edge>,
    /// Of the scene, for tolerances.
    pub(super) size: f64,
    shape: OnceLock<Shape>,
    lines: OnceLock<Vec<[DVec2; 2]>>,
}

impl Cut {
    /// Cuts the parts that `includes` accepts. With `only_row`, the cut is good only on the line
    /// through the frame's origin along its `right`, and takes far less time.
    pub fn new<'a>(
        frame: PlaneFrame,
        meshes: impl Iterator<Item = &'a Mesh>,
        includes: impl Fn(PartId) -> bool,
        only_row: bool,
    ) -> Self {
        let (mut found, mut size) = (Vec::new(), 0f64);
        for (model, mesh) in meshes.enumerate() {
            let (fit, solid) = (mesh.fit(), mesh.solid());
            let origin = fit.to_cube(frame.origin);
            let [right, up] = [frame.right, frame.up].map(|axis| fit.direction_to_cube(axis));
            let (in_cube, row) = (PlaneFrame { origin, right, up }, Halfspace::through(origin, up));
            let near = |min: Vec3A, max: Vec3A| !only_row || row.may_cross(min, max);
            for segment in solid.slice(mesh, Halfspace::through(origin, in_cube.normal()), near) {
                let (id, part) =
                    (PartId { model, part: segment.part }, &solid.parts()[segment.part as usize]);
                let [from, to] = [segment.from, segment.to].map(|end| in_cube.flatten(end) * fit.size);
                if includes(id) && from != to {
                    let edge = Edge { from, to, rank: 0, face: segment.face };
                    found.push((
                        part.volume * fit.size.powi(3),
                        CutPart { id, odd_even: part.odd_even, compound: part.compound },
                        edge,
                    ));
                }
            }
            size = size.max(fit.size);
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut parts = Vec::new();
        let edges = found.into_iter().map(|(_, part, edge)| {
            parts.extend((parts.last() != Some(&part)).then_some(part));
            Edge { rank: parts.len() as u32 - 1, ..edge }
        });
        Self { frame, edges: edges.collect(), parts, size, shape: OnceLock::new(), lines: OnceLock::new() }
    }

    /// The area inside, as patches and an outline.
    pub fn shape(&self) -> &Shape {
        self.shape.get_or_init(|| Shape::new(self, &self.edges))
    }

    /// What a drawing shows: each part's own outline, and the sheets.
    pub fn lines(&self) -> &[[DVec2; 2]] {
        self.lines.get_or_init(|| {
            let mut lines = Vec::new();
            for edges in self.edges.chunk_by(|a, b| a.rank == b.rank) {
                let compound = self.parts[edges[0].rank as usize].compound;
                let drawn = edges
                    .iter()
                    .filter(|edge| edge.face == Face::Sheet || edge.face == Face::Skin && !compound);
                lines.extend(drawn.map(|edge| [edge.from, edge.to]));
                lines.extend(compound.then(|| Shape::new(self, edges).outline).into_iter().flatten());
            }
            lines
        })
    }

    /// The stretches of a horizontal line that are inside, each with its innermost part.
    pub fn row(&self, y: f64) -> Vec<(std::ops::Range<f64>, PartId)> {
        let crossing =
            self.edges.iter().filter(|edge| edge.bounds_solid() && (edge.from.y > y) != (edge.to.y > y));
        let mut crossings: Vec<(f64, &Edge)> = crossing.map(|edge| (edge.x_at(y), edge)).collect();
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut tally = Tally::default();
        let stretches = crossings.windows(2).filter_map(|pair| {
            tally.cross(self, pair[0].1);
            tally.innermost().map(|rank| (pair[0].0..pair[1].0, self.parts[rank as usize].id))
        });
        stretches.collect()
    }

    /// The innermost part at a point.
    pub fn part_at(&self, point: DVec2) -> Option<PartId> {
        self.row(point.y).into_iter().find(|(stretch, _)| stretch.contains(&point.x)).map(|(_, part)| part)
    }
}

/// The parts that a point is in as it moves to the right, each with its count.
#[derive(Default)]
pub(super) struct Tally(SmallVec<(u32, i32), 8>);

impl Tally {
    pub fn cross(&mut self, cut: &Cut, edge: &Edge) {
        let step = if edge.to.y < edge.from.y { 1 } else { -1 };
        match self.0.iter().position(|&(rank, _)| rank == edge.rank) {
            None => self.0.push((edge.rank, step)),
            Some(index) if cut.parts[edge.rank as usize].odd_even || self.0[index].1 == -step => {
                _ = self.0.swap_remove(index)
            }
            Some(index) => self.0[index].1 += step,
        }
    }

    pub fn parts(&self) -> usize {
        self.0.len()
    }

    fn innermost(&self) -> Option<u32> {
        self.0.iter().map(|&(rank, _)| rank).min()
    }
}
