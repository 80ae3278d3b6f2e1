//! A mesh of where a distance function is zero, by surface nets: a vertex in each cell that the
//! surface crosses, and a quad round each grid edge that it crosses.

use std::collections::HashMap;

use glam::{DVec3, IVec3};
use octopaint::mesh::{Bounds, Soup};
use rayon::prelude::*;

/// The union of two solids, with a fillet of about this width.
pub fn blend(a: f64, b: f64, width: f64) -> f64 {
    a.min(b) - (width - (a - b).abs()).max(0.0).powi(2) / (4.0 * width)
}

pub fn surface(
    name: &str,
    Bounds(min, max): Bounds,
    cell: f64,
    distance: impl Fn(DVec3) -> f64 + Sync,
) -> Soup {
    let size = ((max - min) / cell).ceil().as_ivec3();
    let place = |index: i32| IVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y));
    let inside: Vec<bool> = (0..size.element_product())
        .into_par_iter()
        .map(|i| distance(min + place(i).as_dvec3() * cell) < 0.0)
        .collect();
    let is_inside = |at: IVec3| inside[(at.x + size.x * (at.y + size.y * at.z)) as usize];
    // Newton's method brings a cell's centre onto the surface.
    let settle = |at: IVec3| {
        (0..4).fold(min + (at.as_dvec3() + 0.5) * cell, |p, _| {
            let slope = DVec3::AXES.map(|axis| distance(p + axis * 1e-4) - distance(p - axis * 1e-4));
            p - DVec3::from(slope).normalize() * distance(p)
        })
    };

    let (mut positions, mut triangles, mut vertices) = (Vec::new(), Vec::new(), HashMap::new());
    for at in (0..size.element_product()).map(place).filter(|at| at.cmplt(size - 1).all()) {
        for axis in (0..3).filter(|&axis| is_inside(at) != is_inside(at + IVec3::AXES[axis])) {
            let (u, v) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
            let [a, b, c, d] = [at - u - v, at - v, at, at - u].map(|cell| {
                *vertices.entry(cell).or_insert_with(|| {
                    positions.push(settle(cell));
                    positions.len() as u32 - 1
                })
            });
            triangles.extend(if is_inside(at) { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
        }
    }
    let mut soup = Soup::default();
    soup.add_part(name, &positions, triangles);
    soup
}
