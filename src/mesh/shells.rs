//! A mesh's shells: pieces of surface that hang together, each with its holes closed.
//!
//! CAD programs mesh each face on its own, so two faces may meet along edges that share no
//! vertices. Such edges are *stitched*: they join their pieces into one shell, and are no hole.

use glam::{DVec3, DVec4, Mat3, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::{Bounds, Bvh, Mesh, Topology, area_normal, topology::AHEAD};
use crate::memory::prefetch;

/// A shell whose lids have more than this share of its own area is a sheet. A bowl's has a half.
const MOSTLY_HOLE: f64 = 0.6;

/// Open edges that run this close, in the cube, are stitched. It is a fifth of a default texel.
const CRACK: f32 = 1e-4;

const PROBES: usize = 12;

/// How far inside its shell a probe lies, in the cube.
const PROBE_DEPTH: f64 = 1e-5;

pub(super) struct Shell {
    pub triangles: Vec<u32>,
    /// A fan from the middle of each hole to its edges.
    pub lids: Vec<[Vec3; 3]>,
    /// Signed, as it is wound in the mesh.
    pub volume: f64,
    pub is_sheet: bool,
    pub orientable: bool,
    pub bounds: Bounds,
    /// Points just inside it.
    pub probes: Vec<DVec3>,
    pub largest_triangle: u32,
}

/// Which things belong together, as a forest.
#[derive(Default)]
struct Sets(FxHashMap<u32, u32>);

impl Sets {
    fn root(&mut self, mut member: u32) -> u32 {
        while let Some(&next) = self.0.get(&member) {
            let skipped = *self.0.get(&next).unwrap_or(&next);
            self.0.insert(member, skipped);
            member = skipped;
        }
        member
    }

    /// A set's root is its lowest member.
    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.0.insert(a.max(b), a.min(b));
        }
    }
}

/// Triangles that are joined by whole edges.
#[derive(Default)]
struct Piece {
    triangles: Vec<u32>,
    open_edges: Vec<[u32; 2]>,
    disagrees: bool,
}

pub(super) fn shells(mesh: &Mesh, topology: &Topology) -> Vec<Shell> {
    let mut pieces = Vec::new();
    topology.for_each_shell(&mesh.triangles, |sweep| {
        pieces.push(Piece {
            triangles: sweep.members.iter().map(|member| member.0).collect(),
            open_edges: sweep.open_edges.clone(),
            disagrees: sweep.disagrees,
        });
    });
    stitch(mesh, &mut pieces);
    pieces
        .into_iter()
        .filter(|piece| !piece.triangles.is_empty())
        .map(|piece| Shell::new(mesh, piece))
        .collect()
}

/// Moves pieces into the first that they are stitched to, and drops the stitched edges.
fn stitch(mesh: &Mesh, pieces: &mut [Piece]) {
    let own = |(index, piece): (u32, &mut Piece)| {
        std::mem::take(&mut piece.open_edges).into_iter().map(move |edge| (index, edge))
    };
    let edges: Vec<(u32, [u32; 2])> = (0..).zip(&mut *pieces).flat_map(own).collect();
    if edges.is_empty() {
        return;
    }
    let bvh = Bvh::new(&mesh.positions, &edges.iter().map(|&(_, [a, b])| [a, b, b]).collect::<Vec<_>>());
    let ends = |index: usize| edges[index].1.map(|vertex| Vec3A::from(mesh.positions[vertex as usize]));
    let mut sets = Sets::default();
    for (index, &(piece, edge)) in edges.iter().enumerate() {
        let [from, to] = ends(index);
        // Off the middle, where the other side is likely to have a vertex.
        let point = from.lerp(to, 0.447);
        let nearby = bvh.meeting((point - CRACK, point + CRACK));
        let alongside = nearby.filter(|&other| other as usize != index).filter_map(|other| {
            let [start, end] = ends(other as usize);
            let share = (point - start).dot(end - start) / start.distance_squared(end);
            let cosine = (end - start).normalize().dot((to - from).normalize());
            let beside = (0.0..=1.0).contains(&share) && start.lerp(end, share).distance(point) <= CRACK;
            (beside && cosine.abs() > 0.99).then_some((cosine, edges[other as usize].0))
        });
        // Neighbours that agree run along their edge in opposite directions.
        match alongside.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((cosine, other)) => {
                sets.join(piece, other);
                pieces[piece as usize].disagrees |= cosine > 0.0;
            }
            None => pieces[piece as usize].open_edges.push(edge),
        }
    }
    for index in 0..pieces.len() {
        let (piece, whole) =
            (std::mem::take(&mut pieces[index]), &mut pieces[sets.root(index as u32) as usize]);
        whole.triangles.extend(piece.triangles);
        whole.open_edges.extend(piece.open_edges);
        whole.disagrees |= piece.disagrees;
    }
}

impl Shell {
    fn new(mesh: &Mesh, Piece { triangles, open_edges, disagrees }: Piece) -> Self {
        let lids = lids(mesh, &open_edges);
        let apex = mesh.corners(triangles[0])[0].as_dvec3();
        // A face's area, doubled, and the volume of its cone from the apex.
        let measure = |face: [Vec3; 3]| {
            let normal = area_normal(face);
            (normal.length(), normal.dot(face[0].as_dvec3() - apex) / 6.0)
        };
        let (mut surface, mut hole, mut volume) = (0.0, 0.0, 0.0);
        let (mut largest, mut min, mut max) = ((0.0, triangles[0]), Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for (index, &triangle) in triangles.iter().enumerate() {
            if let Some(&[soon, .., later]) = triangles.get(index + AHEAD..index + 3 * AHEAD) {
                prefetch(&mesh.triangles[later as usize]);
                mesh.triangles[soon as usize]
                    .iter()
                    .for_each(|&vertex| prefetch(&mesh.positions[vertex as usize]));
            }
            let face = mesh.corners(triangle);
            let ((area, cone), [a, b, c]) = (measure(face), face.map(Vec3A::from));
            (surface, volume) = (surface + area, volume + cone);
            (min, max) = (min.min(a.min(b).min(c)), max.max(a.max(b).max(c)));
            if area > largest.0 {
                largest = (area, triangle);
            }
        }
        for (area, cone) in lids.iter().copied().map(measure) {
            (hole, volume) = (hole + area, volume + cone);
        }
        // Off the middle, so that a probe does not line up with the edges of a regular shape.
        let probe = |face @ [a, b, c]: [Vec3; 3]| {
            let inwards = area_normal(face).normalize_or_zero() * -volume.signum();
            (Mat3::from_cols(a, b, c) * Vec3::new(0.41, 0.32, 0.27)).as_dvec3() + inwards * PROBE_DEPTH
        };
        // A sheet with a face for each side is closed, but thinner than any solid.
        let flat = !disagrees && volume.abs() < 1e-8 * surface;
        Self {
            volume,
            is_sheet: flat || hole > MOSTLY_HOLE * surface,
            orientable: !disagrees,
            bounds: Bounds(min.as_dvec3(), max.as_dvec3()),
            probes: triangles
                .iter()
                .step_by(triangles.len().div_ceil(PROBES))
                .map(|&triangle| probe(mesh.corners(triangle)))
                .collect(),
            largest_triangle: largest.1,
            lids,
            triangles,
        }
    }
}

/// Each hole is a connected set of open edges.
fn lids(mesh: &Mesh, edges: &[[u32; 2]]) -> Vec<[Vec3; 3]> {
    let (mut holes, mut sums) = (Sets::default(), FxHashMap::<u32, DVec4>::default());
    edges.iter().for_each(|&[a, b]| holes.join(a, b));
    let position = |vertex: u32| mesh.positions[vertex as usize];
    for &[a, _] in edges {
        *sums.entry(holes.root(a)).or_default() += position(a).as_dvec3().extend(1.0);
    }
    edges.iter().map(|&[a, b]| [position(b), position(a), sums[&holes.root(a)].project().as_vec3()]).collect()
}
