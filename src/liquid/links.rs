//! Which cells liquid passes between, and how readily.
//!
//! A cell's neighbours are those that can be reached over the mesh's own edges and seams without
//! leaving a small ball, so a link never crosses a gap or a wall, however thin. They are unfolded into
//! the cell's plane, and it takes its Voronoi region among them. A link's conductance is the length of
//! the side that two regions share, over their distance. With those weights flow follows the slope
//! exactly on any plane, whichever way the grid lies.

use glam::{Vec2, Vec3A};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::cells::{Cell, Cells};
use crate::{
    mesh::Mesh,
    tree::{BRICK_SIDE, BrickKey},
};

/// `liquid_step.wgsl` reads so many.
pub const MOST_LINKS: usize = 8;

/// In grid steps: past the longest link of any lattice.
const REACH: f32 = 2.1;

/// A region is no larger than this, where no neighbour bounds it.
const WIDEST: f32 = 1.2;

/// Cells that stand back to back, with a lower cosine, are on the two sides of a blade, whose edge drips.
const BLADE: f32 = -0.7;

/// Cells that face each other, with a lower cosine, are across a slit.
const SLIT: f32 = -0.98;

/// Open edges this close, in the cube, and with a greater cosine, are one seam that rounding has
/// parted. It is looked for no nearer than the margin to an edge's end.
const SEAM: f32 = 1e-5;
const SEAM_MARGIN: f32 = 4.0 * SEAM;
const PARALLEL: f32 = 0.999;

/// Cells that lie very close would otherwise slow down everything round them.
const MOST_CONDUCTANCE: f32 = 2.5;
const LEAST_CONDUCTANCE: f32 = 0.02;
const LEAST_AREA: f32 = 0.4;

/// A cell's Voronoi region.
#[derive(Clone, Default)]
pub struct Region {
    /// In square grid steps.
    pub area: f32,
    /// Neighbours, each with the conductance as this cell sees it.
    pub sides: SmallVec<(u32, f32), MOST_LINKS>,
    /// Where the surface ends: outwards, and as long as the side that is open.
    pub brink: Vec3A,
}

/// For the cells of a brick whose neighbours have been laid out.
pub fn regions(mesh: &Mesh, cells: &Cells, key: BrickKey) -> Vec<Region> {
    let (min, max) = (key.corner() - REACH, key.corner() + BRICK_SIDE as f32 + REACH);
    let near: Vec<usize> = cells.within(key.level(), min, max).collect();
    let scale = key.level().resolution() as f32;
    let mut joined = FxHashSet::default();
    let region = |index: usize| {
        let cell = &cells.all[index];
        let mut ends = flood(mesh, cell, scale, &mut joined);
        let (u, v) = cell.normal.any_orthonormal_pair();
        let corner =
            |step: u8| (Vec2::from_angle(f32::from(step) * std::f32::consts::FRAC_PI_4) * WIDEST, None);
        let mut polygon: Polygon = (0..8).map(corner).collect();
        for &other in near.iter().filter(|&&other| other != index) {
            let Cell { position, normal, triangle, .. } = cells.all[other];
            let (step, cosine) = (position - cell.position, normal.dot(cell.normal));
            if step.length_squared() > REACH * REACH || !joined.contains(&triangle) {
                continue;
            } else if cosine < BLADE && (cell.on_sheet || step.dot(cell.normal - normal) < 0.0) {
                ends = true;
                continue;
            } else if cosine < SLIT {
                continue;
            }
            // As if the other's face were turned into this one's plane about the line where they meet.
            let unfolded = step - step.dot(cell.normal) * normal / (1.0 + cosine);
            clip(&mut polygon, Vec2::new(unfolded.dot(u), unfolded.dot(v)), other as u32);
        }

        let mut region = Region::default();
        for (&(from, side), &(to, _)) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            region.area += from.perp_dot(to) / 2.0;
            match side {
                Some((other, distance)) => {
                    region.sides.push((other, (from.distance(to) / distance).min(MOST_CONDUCTANCE)))
                }
                None if ends => region.brink += u * (to.y - from.y) - v * (to.x - from.x),
                None => {}
            }
        }
        region.area = region.area.max(LEAST_AREA);
        region.sides.retain(|side| side.1 >= LEAST_CONDUCTANCE);
        region.sides.sort_by(|a, b| b.1.total_cmp(&a.1));
        region.sides.truncate(MOST_LINKS);
        region
    };
    cells.of(key).map(region).collect()
}

/// Gathers the triangles that are joined to a cell's within reach, and returns whether the surface
/// ends there.
fn flood(mesh: &Mesh, cell: &Cell, scale: f32, joined: &mut FxHashSet<u32>) -> bool {
    joined.clear();
    joined.insert(cell.triangle);
    let (mut pending, mut ends) = (SmallVec::<u32, 32>::from([cell.triangle]), false);
    while let Some(triangle) = pending.pop() {
        let corners = mesh.corners(triangle).map(|corner| Vec3A::from(corner) * scale - cell.position);
        for (edge, across) in mesh.solid().neighbours(triangle).into_iter().enumerate() {
            let nearest = nearest_to_origin(corners[edge], corners[(edge + 1) % 3]);
            if nearest.length_squared() <= REACH * REACH {
                let across =
                    across.or_else(|| across_seam(mesh, triangle, edge, (cell.position + nearest) / scale));
                ends |= across.is_none();
                pending.extend(across.filter(|&across| joined.insert(across)));
            }
        }
    }
    ends
}

/// At a T-junction, faces meet along a line but share no edge. This finds the one that lies against
/// an open edge at `point`, which is in the cube.
fn across_seam(mesh: &Mesh, triangle: u32, edge: usize, point: Vec3A) -> Option<u32> {
    let ends = |triangle: u32, edge: usize| {
        let corners = mesh.corners(triangle);
        [edge, (edge + 1) % 3].map(|corner| Vec3A::from(corners[corner]))
    };
    // At its very end, every edge touches the next one of the same rim.
    let [from, to] = ends(triangle, edge);
    let point = point.move_towards(from.midpoint(to), SEAM_MARGIN);
    let direction = (to - from).normalize_or_zero();
    let lies_against = |[from, to]: [Vec3A; 2]| {
        (to - from).normalize_or_zero().dot(direction).abs() > PARALLEL
            && nearest_to_origin(from - point, to - point).length() <= SEAM
    };
    let near = mesh.bvh().meeting((point - SEAM, point + SEAM));
    near.filter(|&other| other != triangle).find(|&other| {
        let neighbours = mesh.solid().neighbours(other);
        (0..3).any(|edge| neighbours[edge].is_none() && lies_against(ends(other, edge)))
    })
}

/// On a segment.
fn nearest_to_origin(from: Vec3A, to: Vec3A) -> Vec3A {
    from.lerp(to, (from.dot(from - to) / from.distance_squared(to)).clamp(0.0, 1.0))
}

/// Anticlockwise corners, each with the neighbour beyond the side that starts there, and its distance.
type Polygon = SmallVec<(Vec2, Option<(u32, f32)>), 16>;

/// Keeps what is nearer to the origin than to `place`.
fn clip(polygon: &mut Polygon, place: Vec2, neighbour: u32) {
    let beyond = |point: Vec2| point.dot(place) - place.length_squared() / 2.0;
    if polygon.iter().all(|corner| beyond(corner.0) <= 0.0) {
        return;
    }
    let mut kept = Polygon::new();
    for (&(from, side), &(to, _)) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let crossing = || from.lerp(to, beyond(from) / (beyond(from) - beyond(to)));
        match (beyond(from) <= 0.0, beyond(to) <= 0.0) {
            (true, true) => kept.push((from, side)),
            (true, false) => kept.extend([(from, side), (crossing(), Some((neighbour, place.length())))]),
            (false, true) => kept.push((crossing(), side)),
            (false, false) => {}
        }
    }
    *polygon = kept;
}
