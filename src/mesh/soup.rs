//! Triangles as a file gives them, and their way into a clean [`Mesh`].

use std::sync::Mutex;

use glam::DVec3;

use super::{Bounds, Bvh, CubeFit, Mesh, Part, Topology, Triangle, corners, weld};

#[derive(Debug, thiserror::Error)]
pub enum MeshError {
    #[error("it has no faces with any area; export the model as a triangle or polygon mesh")]
    NoFaces,
    #[error("its coordinates are too large or too small to work with; rescale the model")]
    Scale,
    #[error("its faces are specks beside the space between them; delete the stray vertices that lie far off")]
    Specks,
    #[error("its mesh is damaged: {0}")]
    Inconsistent(&'static str),
}

/// A face thinner than this share of its length has no area: its corners lie on a line.
const FLAT: f64 = 1e-12;

/// Unwelded triangles in the file's own units.
#[derive(Clone, Debug, Default)]
pub struct Soup {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<Triangle>,
    pub parts: Vec<Part>,
}

/// Where a mesh's triangle was in its soup.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub triangle: u32,
    /// Whether its last two corners have changed places.
    pub flipped: bool,
}

impl Soup {
    /// Adds a part whose triangles index its own positions.
    pub fn add_part(
        &mut self,
        name: &str,
        positions: &[DVec3],
        triangles: impl IntoIterator<Item = Triangle>,
    ) {
        let (first, before) = (self.positions.len() as u32, self.triangles.len());
        self.positions.extend_from_slice(positions);
        self.triangles.extend(triangles.into_iter().map(|t| t.map(|i| first + i)));
        let triangles = (self.triangles.len() - before) as u32;
        self.parts.push(Part { name: name.to_owned(), triangles });
    }

    /// Drops faces with no area, fits the rest into the cube, welds them and mends their winding.
    pub fn into_mesh(self) -> Result<Mesh, MeshError> {
        Ok(self.into_traced_mesh()?.0)
    }

    /// The same, with the origin of each triangle.
    pub fn into_traced_mesh(self) -> Result<(Mesh, Vec<Origin>), MeshError> {
        let Self { positions, mut triangles, mut parts } = self;
        let mut origins =
            (0..triangles.len() as u32).map(|triangle| Origin { triangle, flipped: false }).collect();
        retain(&mut triangles, &mut origins, &mut parts, |triangle| {
            let [a, b, c] = corners(&positions, *triangle);
            let length_squared = (b - a).length_squared().max((c - a).length_squared());
            (b - a).cross(c - a).abs().max_element() > FLAT * length_squared
        })?;
        let used = triangles.as_flattened().iter().map(|&i| positions[i as usize]);
        let fit = CubeFit::around(Bounds::of(used));
        if !fit.is_sound() {
            return Err(MeshError::Scale);
        }

        let in_cube = |i: u32| fit.to_cube(positions[i as usize]).as_vec3();
        let positions = weld::coincident(positions.len(), in_cube, &mut triangles);
        retain(&mut triangles, &mut origins, &mut parts, has_three_corners).map_err(|_| MeshError::Specks)?;
        // The BVH is made meanwhile, and again only if the mesh needs mending.
        let examine = || {
            let topology = Topology::new(positions.len(), &triangles);
            let merges = weld::cracks(&positions, topology.boundary_vertices(&triangles));
            (
                merges.is_empty().then(|| topology.wound_against_their_shell(&positions, &triangles)),
                topology,
                merges,
            )
        };
        let ((strays, mut topology, merges), mut bvh) =
            rayon::join(examine, || Bvh::in_parallel(&positions, &triangles));
        let strays = match strays {
            Some(strays) => strays,
            None => {
                for vertex in triangles.as_flattened_mut() {
                    *vertex = *merges.get(vertex).unwrap_or(vertex);
                }
                retain(&mut triangles, &mut origins, &mut parts, has_three_corners)
                    .map_err(|_| MeshError::Specks)?;
                topology = Topology::new(positions.len(), &triangles);
                topology.wound_against_their_shell(&positions, &triangles)
            }
        };
        for &stray in &strays {
            triangles[stray as usize].swap(1, 2);
            origins[stray as usize].flipped = true;
        }
        if !(merges.is_empty() && strays.is_empty()) {
            drop(bvh);
            bvh = Bvh::in_parallel(&positions, &triangles);
        }
        let spare_topology = Mutex::new(strays.is_empty().then_some(topology)).into();
        Ok((Mesh { spare_topology, ..Mesh::new(fit, positions, triangles, parts, bvh) }, origins))
    }
}

fn has_three_corners([a, b, c]: &Triangle) -> bool {
    a != b && b != c && c != a
}

/// Keeps the triangles that pass, and the parts that still have any.
fn retain(
    triangles: &mut Vec<Triangle>,
    origins: &mut Vec<Origin>,
    parts: &mut Vec<Part>,
    keep: impl Fn(&Triangle) -> bool,
) -> Result<(), MeshError> {
    let (mut read, mut written) = (0, 0);
    parts.retain_mut(|part| {
        let (start, end) = (written, read + part.triangles as usize);
        for index in read..end {
            (triangles[written], origins[written]) = (triangles[index], origins[index]);
            written += usize::from(keep(&triangles[written]));
        }
        read = end;
        part.triangles = (written - start) as u32;
        part.triangles > 0
    });
    triangles.truncate(written);
    origins.truncate(written);
    (written > 0).ok_or(MeshError::NoFaces)
}
