//! A cut's true shape, from a sweep over its edges.
//!
//! The plane is divided into horizontal slabs in which no edge ends or crosses another. There, the
//! inside is a row of trapezoids, and the outline is the edges at which it begins and ends. So
//! parts that overlap count once, and the face between two that touch is no part of the outline.

use glam::DVec2;
use serde::Serialize;

use super::{Cut, Edge, cut::Tally};

/// The sweep runs askew by this angle, so that the straight edges of CAD parts are not horizontal.
const SKEW: f64 = 0.372_845_1;

/// Edges that lie within this share of the scene's size are one: a few roundings of a vertex.
const TOUCHING: f64 = 1e-6;

/// A trapezoid of the inside.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// Anticlockwise.
    pub corners: [DVec2; 4],
    /// How many parts are there.
    pub parts: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Measures {
    pub area: f64,
    pub perimeter: f64,
    /// Where two or more parts are.
    pub overlap_area: f64,
}

#[derive(Default)]
pub struct Shape {
    pub patches: Vec<Patch>,
    /// In no order, with the inside on the left of each.
    pub outline: Vec<[DVec2; 2]>,
}

struct Sweep<'a> {
    cut: &'a Cut,
    edges: Vec<Edge>,
    shape: Shape,
    /// For each edge, the last patch to its right with that patch's other edge, and its last piece
    /// of outline. The next slab extends these if it can.
    last_patch: Vec<Option<(usize, usize)>>,
    last_piece: Vec<Option<usize>>,
}

impl Shape {
    pub(super) fn new(cut: &Cut, edges: &[Edge]) -> Self {
        let skew = DVec2::from_angle(SKEW);
        let skewed = edges.iter().filter(|edge| edge.bounds_solid()).map(|&edge| Edge {
            from: skew.rotate(edge.from),
            to: skew.rotate(edge.to),
            ..edge
        });
        let mut edges: Vec<Edge> = skewed.collect();
        let bottom = |edge: &Edge| edge.from.y.min(edge.to.y);
        edges.sort_by(|a, b| bottom(a).total_cmp(&bottom(b)));
        let mut heights: Vec<f64> = edges.iter().flat_map(|edge| [edge.from.y, edge.to.y]).collect();
        heights.sort_by(f64::total_cmp);
        heights.dedup();

        let (last_patch, last_piece) = (vec![None; edges.len()], vec![None; edges.len()]);
        let mut sweep = Sweep { cut, edges, shape: Self::default(), last_patch, last_piece };
        let (mut active, mut begun) = (Vec::new(), 0);
        for slab in heights.windows(2) {
            let starting = sweep.edges[begun..].iter().take_while(|edge| bottom(edge) <= slab[0]).count();
            active.extend(begun..begun + starting);
            begun += starting;
            active.retain(|&index| sweep.edges[index].from.y.max(sweep.edges[index].to.y) > slab[0]);
            sweep.divide(&mut active, slab[0], slab[1]);
        }

        let Self { mut patches, mut outline } = sweep.shape;
        let points =
            patches.iter_mut().flat_map(|patch| &mut patch.corners).chain(outline.as_flattened_mut());
        points.for_each(|point| *point = DVec2::new(skew.x, -skew.y).rotate(*point));
        Self { patches, outline }
    }

    pub fn measures(&self) -> Measures {
        // Summing from a positive zero keeps an empty cut from measuring -0.
        let sum = |values: &mut dyn Iterator<Item = f64>| values.fold(0.0, |total, value| total + value);
        let area = |&Patch { corners: [a, b, c, d], .. }: &Patch| (c - a).perp_dot(d - b) / 2.0;
        Measures {
            area: sum(&mut self.patches.iter().map(area)),
            perimeter: sum(&mut self.outline.iter().map(|[from, to]| from.distance(*to))),
            overlap_area: sum(&mut self.patches.iter().filter(|patch| patch.parts > 1).map(area)),
        }
    }
}

impl Sweep<'_> {
    /// Splits a slab wherever edges cross in it, and takes in the pieces from the bottom up.
    fn divide(&mut self, active: &mut [usize], mut bottom: f64, top: f64) {
        let (mut tops, negligible) = (vec![top], 1e-3 * TOUCHING * self.cut.size);
        while let Some(&top) = tops.last() {
            let x = |index: usize, y: f64| self.edges[index].x_at(y);
            active.sort_by(|&a, &b| x(a, bottom.midpoint(top)).total_cmp(&x(b, bottom.midpoint(top))));
            let crossing = active.windows(2).find_map(|pair| {
                let [below, above] = [bottom, top].map(|y| x(pair[1], y) - x(pair[0], y));
                let y = bottom + (top - bottom) * below / (below - above);
                (below.min(above) < -negligible && bottom < y && y < top).then_some(y)
            });
            match crossing {
                Some(y) => tops.push(y),
                None => {
                    self.take_in(active, bottom, top);
                    bottom = top;
                    tops.pop();
                }
            }
        }
    }

    fn take_in(&mut self, active: &[usize], bottom: f64, top: f64) {
        let (mut tally, mut was_inside) = (Tally::default(), false);
        for (place, &left) in active.iter().enumerate() {
            let right = active.get(place + 1).copied();
            let ends = |index: usize| [bottom, top].map(|y| DVec2::new(self.edges[index].x_at(y), y));
            let ([low_left, high_left], right_ends) = (ends(left), right.map(ends));
            tally.cross(self.cut, &self.edges[left]);
            if let (Some(right), Some([low_right, high_right])) = (right, right_ends) {
                let steepness =
                    |index: usize| (self.edges[index].to - self.edges[index].from).normalize().y.abs();
                let width = (low_right.x - low_left.x).max(high_right.x - high_left.x);
                if width * steepness(left).max(steepness(right)) < TOUCHING * self.cut.size {
                    continue;
                }
                if tally.parts() > 0 {
                    let patch =
                        Patch { corners: [low_left, low_right, high_right, high_left], parts: tally.parts() };
                    self.add_patch(left, right, patch);
                }
            }
            let inside = tally.parts() > 0 && right.is_some();
            if std::mem::replace(&mut was_inside, inside) != inside {
                self.add_piece(left, if inside { [high_left, low_left] } else { [low_left, high_left] });
            }
        }
    }

    fn add_patch(&mut self, left: usize, right: usize, patch: Patch) {
        let patches = &mut self.shape.patches;
        match self.last_patch[left].filter(|&(_, other)| other == right).map(|(index, _)| &mut patches[index])
        {
            Some(last) if last.corners[3] == patch.corners[0] && last.parts == patch.parts => {
                last.corners[2..].copy_from_slice(&patch.corners[2..]);
            }
            _ => {
                self.last_patch[left] = Some((patches.len(), right));
                patches.push(patch);
            }
        }
    }

    fn add_piece(&mut self, edge: usize, [from, to]: [DVec2; 2]) {
        let outline = &mut self.shape.outline;
        match self.last_piece[edge].map(|index| &mut outline[index]) {
            Some(last) if last[1] == from => last[1] = to,
            Some(last) if last[0] == to => last[0] = from,
            _ => {
                self.last_piece[edge] = Some(outline.len());
                outline.push([from, to]);
            }
        }
    }
}
