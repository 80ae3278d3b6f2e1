//! Splitting a face, which may be concave, into triangles that keep its winding and its corners.

use glam::DVec3;

use crate::mesh::Triangle;

/// `add` is given each triangle's corners, counted round the face from 0.
#[inline]
pub fn triangulate(corners: usize, point: impl Fn(usize) -> DVec3, mut add: impl FnMut([usize; 3])) {
    let normal = |[a, b, c]: [usize; 3]| (point(b) - point(a)).cross(point(c) - point(a));
    match corners {
        0..3 => {}
        3 => add([0, 1, 2]),
        // A diagonal lies inside if the halves face the same way.
        4 if normal([0, 1, 2]).dot(normal([0, 2, 3])) > 0.0 => {
            [[0, 1, 2], [0, 2, 3]].into_iter().for_each(add)
        }
        4 => [[0, 1, 3], [1, 2, 3]].into_iter().for_each(add),
        _ => {
            let facing: DVec3 = (1..corners).map(|corner| normal([0, corner - 1, corner])).sum();
            let (u, v) = facing.normalize_or(DVec3::Z).any_orthonormal_pair();
            let flat = (0..corners).map(|corner| point(corner) - point(0)).map(|p| [p.dot(u), p.dot(v)]);
            let mut ears: Vec<u32> = Vec::new();
            earcut::Earcut::new().earcut(flat, &[], &mut ears);
            let mut ears = ears.as_chunks().0.to_vec();
            // In rising order, a triangle's corners go round the way that the face's do.
            ears.iter_mut().for_each(|ear: &mut Triangle| ear.sort_unstable());
            restore_straight_corners(corners as u32, &mut ears);
            ears.into_iter().for_each(|ear| add(ear.map(|corner| corner as usize)));
        }
    }
}

/// The triangles of a strip, all wound as its first is.
pub fn strip(corners: usize) -> impl Iterator<Item = [usize; 3]> {
    (2..corners)
        .map(|last| if last % 2 == 0 { [last - 2, last - 1, last] } else { [last - 1, last - 2, last] })
}

/// Ear clipping may skip a corner where the outline runs straight on. The neighbouring face has
/// that corner, so without it the mesh would have a crack.
fn restore_straight_corners(corners: u32, ears: &mut Vec<Triangle>) {
    let mut used = vec![false; corners as usize];
    ears.as_flattened().iter().for_each(|&corner| used[corner as usize] = true);
    let after = |corner: u32| (corner + 1) % corners;
    let mut index = 0;
    while let Some(&[a, b, c]) = ears.get(index) {
        let skips = |&[from, to, _]: &Triangle| {
            let mut following = std::iter::successors(Some(after(from)), |&corner| Some(after(corner)));
            after(from) != to && following.find(|&corner| used[corner as usize]) == Some(to)
        };
        match [[a, b, c], [b, c, a], [c, a, b]].into_iter().find(skips) {
            Some([from, to, apex]) => {
                used[after(from) as usize] = true;
                ears[index] = [from, after(from), apex];
                ears.push([after(from), to, apex]);
            }
            None => index += 1,
        }
    }
}
