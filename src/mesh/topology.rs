//! Which triangles share edges, and the shells that they form.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::{Mesh, Triangle, area_normal, buckets::Buckets, corners};
use crate::memory::prefetch;

/// No other triangle has this edge.
const BOUNDARY: u32 = u32::MAX;
/// More than two triangles have this edge. Shells end there.
const CROWDED: u32 = u32::MAX - 1;

/// A sweep jumps about in memory, so it asks for its data so many triangles early. That about halves its time on a scan.
pub(super) const AHEAD: usize = 8;

/// The twin of each half-edge. Half-edge `3t + k` leaves corner `k` of triangle `t`.
pub struct Topology {
    twins: Vec<u32>,
}

/// A triangle of a shell, and whether it is wound against the shell's first.
type Member = (u32, bool);

/// What a sweep over one shell finds.
#[derive(Default)]
pub(super) struct Sweep {
    pub members: Vec<Member>,
    /// The ends of the edges that have no twin.
    pub open_edges: Vec<[u32; 2]>,
    /// Some neighbours are not wound alike.
    pub disagrees: bool,
}

fn ends(triangles: &[Triangle], edge: u32) -> [u32; 2] {
    let (triangle, corner) = (triangles[edge as usize / 3], edge as usize % 3);
    [triangle[corner], triangle[(corner + 1) % 3]]
}

impl Topology {
    pub fn new(vertices: usize, triangles: &[Triangle]) -> Self {
        let edges = triangles
            .iter()
            .zip((0..).step_by(3))
            .flat_map(|(&[a, b, c], first)| [(a, b, first), (b, c, first + 1), (c, a, first + 2)]);
        let by_lower_end = edges.map(|(from, to, edge)| (from.min(to), (from.max(to), edge)));
        let mut buckets = Buckets::new(vertices, by_lower_end);
        let mut twins = vec![BOUNDARY; triangles.len() * 3];
        for vertex in 0..vertices {
            let edges = buckets.bucket(vertex);
            edges.sort_unstable_by_key(|&(far_end, _)| far_end);
            for sharing in edges.chunk_by(|a, b| a.0 == b.0) {
                match *sharing {
                    [_] => {}
                    [(_, a), (_, b)] => (twins[a as usize], twins[b as usize]) = (b, a),
                    _ => sharing.iter().for_each(|&(_, edge)| twins[edge as usize] = CROWDED),
                }
            }
        }
        Self { twins }
    }

    /// The triangle beyond each edge, if there is one.
    pub fn neighbours(&self, triangle: u32) -> [Option<u32>; 3] {
        [0, 1, 2].map(|edge| {
            Some(self.twins[3 * triangle as usize + edge]).filter(|&twin| twin < CROWDED).map(|twin| twin / 3)
        })
    }

    /// Whether every edge has exactly two triangles.
    pub fn is_closed(&self) -> bool {
        self.twins.iter().all(|&twin| twin < CROWDED)
    }

    /// Pairs up the faces round each crowded edge, so that solids which touch come apart whole.
    ///
    /// Going round the edge, a face either opens a wedge of solid or closes one, by its winding.
    /// They pair as brackets do. Faces of different named parts pair only if nothing else is left.
    pub(super) fn pair_crowded_edges(&mut self, mesh: &Mesh) {
        /// Of two faces that lie on each other, the closing one comes first.
        const NUDGE: f64 = 1e-3;
        let triangles = mesh.triangles();
        let part_ends = mesh.part_ends();
        for by_part in [true, false] {
            let crowded = (0..).zip(&self.twins).filter(|&(_, &twin)| twin == CROWDED).map(|(edge, _)| {
                let [from, to] = ends(triangles, edge);
                let [low, high] =
                    [from.min(to), from.max(to)].map(|vertex| mesh.positions()[vertex as usize].as_dvec3());
                let (u, v) = (high - low).normalize_or(DVec3::Z).any_orthonormal_pair();
                let wing = mesh.corners(edge / 3)[(edge as usize + 2) % 3].as_dvec3() - low;
                let opens = from > to;
                let angle =
                    (wing.dot(v).atan2(wing.dot(u)) + if opens { NUDGE } else { 0.0 }).rem_euclid(TAU);
                let part = if by_part { part_ends.partition_point(|&end| end <= edge / 3) } else { 0 };
                ((from.min(to), from.max(to), part), angle, opens, edge)
            });
            let mut crowded: Vec<_> = crowded.collect();
            crowded.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            // A face that is listed again is left for the stitching, which gathers the copies.
            crowded.dedup_by(|again, first| (again.0, again.1, again.2) == (first.0, first.1, first.2));
            for round in crowded.chunk_by(|a, b| a.0 == b.0) {
                let mut open: Vec<u32> = Vec::new();
                for (index, &(_, _, opens, edge)) in round.iter().chain(round).enumerate() {
                    if opens {
                        open.extend((index < round.len()).then_some(edge));
                    } else if let Some(opener) = open.pop_if(|_| self.twins[edge as usize] == CROWDED) {
                        (self.twins[edge as usize], self.twins[opener as usize]) = (opener, edge);
                    }
                }
            }
        }
    }

    pub(super) fn boundary_vertices(&self, triangles: &[Triangle]) -> impl Iterator<Item = u32> {
        let edges = (0..).zip(&self.twins).filter(|&(_, &twin)| twin == BOUNDARY);
        edges.flat_map(|(edge, _)| ends(triangles, edge))
    }

    /// The triangles to flip so that each shell agrees with the greater part of its area.
    pub(super) fn wound_against_their_shell(&self, positions: &[Vec3], triangles: &[Triangle]) -> Vec<u32> {
        let mut strays = Vec::new();
        self.for_each_shell(triangles, |Sweep { members, disagrees, .. }| {
            if *disagrees {
                let vote = |&(triangle, against): &Member| {
                    let area = area_normal(corners(positions, triangles[triangle as usize]));
                    if against { -area.length() } else { area.length() }
                };
                let first_wins = members.iter().map(vote).sum::<f64>() >= 0.0;
                strays.extend(members.iter().filter(|m| m.1 == first_wins).map(|m| m.0));
            }
        });
        strays
    }

    pub(super) fn for_each_shell(&self, triangles: &[Triangle], mut visit: impl FnMut(&Sweep)) {
        let starts = triangles.as_flattened();
        let (mut seen, mut sweep) = (vec![false; triangles.len()], Sweep::default());
        for first in 0..triangles.len() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            sweep.members.clear();
            sweep.open_edges.clear();
            sweep.members.push((first as u32, false));
            let (mut next, mut any_disagrees) = (0, false);
            while let Some(&(triangle, against)) = sweep.members.get(next) {
                next += 1;
                if let Some(&(later, _)) = sweep.members.get(next + AHEAD) {
                    for beyond in self.neighbours(later).into_iter().flatten() {
                        prefetch(&triangles[beyond as usize]);
                        prefetch(&self.twins[3 * beyond as usize]);
                    }
                }
                for edge in triangle * 3..triangle * 3 + 3 {
                    let twin = self.twins[edge as usize];
                    if twin >= CROWDED {
                        sweep.open_edges.push(ends(triangles, edge));
                        continue;
                    }
                    // Neighbours that agree run along their edge in opposite directions.
                    let disagrees = starts[edge as usize] == starts[twin as usize];
                    any_disagrees |= disagrees;
                    if !std::mem::replace(&mut seen[twin as usize / 3], true) {
                        sweep.members.push((twin / 3, against != disagrees));
                    }
                }
            }
            sweep.disagrees = any_disagrees;
            visit(&sweep);
        }
    }
}
