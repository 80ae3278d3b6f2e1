//! Filling an outline with triangles that use each of its vertices, so that the cap meets the skin
//! edge for edge.
//!
//! A constrained Delaunay triangulation gives the triangles, and those that the outline winds round
//! are kept. Where the outline crosses itself that leaves some edges unmatched. Those form small
//! loops, which are closed by fans. So the result is closed whatever the outline was.

use std::collections::BTreeMap;

use glam::DVec2;
use rustc_hash::FxHashMap;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

use crate::mesh::{Buckets, Triangle};

type Edge = [u32; 2];

/// A triangle thinner than this share of its length lies along a straight stretch of the outline.
const FLAT: f64 = 1e-10;

/// The inside is on the left of each edge. `flat` gives a vertex's place on the plane.
pub fn triangulate(outline: Vec<Edge>, flat: impl Fn(u32) -> DVec2) -> Vec<Triangle> {
    let mut outline = net(outline);
    bridge_gaps(&mut outline, &flat);

    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let (mut handles, mut vertices) = (FxHashMap::default(), Vec::new());
    for &[vertex, _] in &outline {
        let handle = mesh
            .insert(mitigate_underflow(flat(vertex).to_array().into()))
            .expect("the cube's points are finite");
        vertices.extend((handle.index() == vertices.len()).then_some(vertex));
        handles.insert(vertex, handle);
    }
    for [from, to] in &outline {
        mesh.try_add_constraint(handles[from], handles[to]);
    }
    let winding = winding_of(outline.iter().map(|edge| edge.map(&flat)).collect());
    let inside = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(&flat);
        (b - a).perp_dot(c - a) > FLAT * a.distance_squared(b).max(a.distance_squared(c))
            && winding((a + b + c) / 3.0) > 0
    };
    let faces = mesh.inner_faces().map(|face| face.vertices().map(|vertex| vertices[vertex.index()]));
    let mut triangles: Vec<Triangle> = faces.filter(inside).collect();

    outline.extend(triangles.iter().flat_map(|&[a, b, c]| [[b, a], [c, b], [a, c]]));
    let mut unmatched = BTreeMap::<u32, Vec<u32>>::new();
    net(outline).into_iter().for_each(|[from, to]| unmatched.entry(from).or_default().push(to));
    while let Some((first, mut last)) =
        unmatched.iter_mut().find_map(|(&from, onwards)| Some((from, onwards.pop()?)))
    {
        while let Some(next) = unmatched.get_mut(&last).and_then(Vec::pop) {
            if next == first {
                break;
            }
            triangles.push([first, std::mem::replace(&mut last, next), next]);
        }
    }
    triangles
}

/// What is left when edges that run both ways have cancelled, in a fixed order.
fn net(mut edges: Vec<Edge>) -> Vec<Edge> {
    let ends = |&[a, b]: &Edge| [a.min(b), a.max(b)];
    edges.sort_unstable_by_key(ends);
    let left = |same: &[Edge]| {
        let ([low, high], count) =
            (ends(&same[0]), same.iter().map(|[a, b]| b.cmp(a) as isize).sum::<isize>());
        std::iter::repeat_n(if count > 0 { [low, high] } else { [high, low] }, count.unsigned_abs())
    };
    edges.chunk_by(|a, b| ends(a) == ends(b)).flat_map(left).collect()
}

/// Where the skin has a hole or a crack, joins each loose end to the nearest loose beginning.
fn bridge_gaps(outline: &mut Vec<Edge>, flat: impl Fn(u32) -> DVec2) {
    let mut surplus = BTreeMap::<u32, isize>::new();
    for &[from, to] in &*outline {
        *surplus.entry(from).or_default() -= 1;
        *surplus.entry(to).or_default() += 1;
    }
    let loose = |sign: isize| {
        surplus
            .iter()
            .flat_map(move |(&vertex, &count)| std::iter::repeat_n(vertex, (count * sign).max(0) as usize))
    };
    let mut beginnings: Vec<u32> = loose(-1).collect();
    let nearest = |end: u32, beginnings: &[u32]| {
        let gaps =
            beginnings.iter().map(|&beginning| flat(beginning).distance_squared(flat(end))).enumerate();
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are as many beginnings as ends")
    };
    // Cracks are mended before a hole can take one of their ends.
    let mut ends: Vec<(f64, u32)> = loose(1).map(|end| (nearest(end, &beginnings).1, end)).collect();
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    outline
        .extend(ends.into_iter().map(|(_, end)| [end, beginnings.swap_remove(nearest(end, &beginnings).0)]));
}

/// Tells how often closed loops of edges go round a point, anticlockwise.
fn winding_of(edges: Vec<[DVec2; 2]>) -> impl Fn(DVec2) -> i32 {
    const ROWS: u32 = 512;
    let (low, high) =
        edges.iter().fold((f64::MAX, f64::MIN), |(low, high), [from, _]| (low.min(from.y), high.max(from.y)));
    let row = move |y: f64| (((y - low) / (high - low) * f64::from(ROWS)) as u32).min(ROWS - 1);
    let rows = edges
        .iter()
        .flat_map(|&[a, b]| (row(a.y.min(b.y))..=row(a.y.max(b.y))).map(move |row| (row, [a, b])));
    let rows = Buckets::new(ROWS as usize, rows);
    move |point| {
        let crossing =
            rows.get(row(point.y) as usize).iter().filter(|[a, b]| (a.y > point.y) != (b.y > point.y));
        crossing
            .map(|&[a, b]| {
                if b.y > a.y {
                    i32::from((b - a).perp_dot(point - a) > 0.0)
                } else {
                    -i32::from((b - a).perp_dot(point - a) < 0.0)
                }
            })
            .sum()
    }
}
