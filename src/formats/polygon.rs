//! Splitting a face, which may be concave, into triangles that keep its winding and its corners.

use glam::DVec3;

use crate::mesh::Triangle;

pub fn triangulate(face: &[u32], positions: &[DVec3], triangles: &mut Vec<Triangle>) {
    let point = |vertex: u32| positions[vertex as usize];
    let normal = |[a, b, c]: Triangle| (point(b) - point(a)).cross(point(c) - point(a));
    match *face {
        [] | [_] | [_, _] => {}
        [a, b, c] => triangles.push([a, b, c]),
        // A diagonal lies inside if the halves face the same way.
        [a, b, c, d] if normal([a, b, c]).dot(normal([a, c, d])) > 0.0 => {
            triangles.extend([[a, b, c], [a, c, d]])
        }
        [a, b, c, d] => triangles.extend([[a, b, d], [b, c, d]]),
        [first, ..] => {
            let facing: DVec3 = face.windows(2).map(|edge| normal([first, edge[0], edge[1]])).sum();
            let (u, v) = facing.normalize_or(DVec3::Z).any_orthonormal_pair();
            let flat = face.iter().map(|&vertex| point(vertex) - point(first)).map(|p| [p.dot(u), p.dot(v)]);
            let mut ears: Vec<u32> = Vec::new();
            earcut::Earcut::new().earcut(flat, &[], &mut ears);
            let mut ears = ears.as_chunks().0.to_vec();
            // In rising order, a triangle's corners go round the way that the face's do.
            ears.iter_mut().for_each(|ear: &mut Triangle| ear.sort_unstable());
            restore_straight_corners(face.len() as u32, &mut ears);
            triangles.extend(ears.into_iter().map(|ear| ear.map(|corner| face[corner as usize])));
        }
    }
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
