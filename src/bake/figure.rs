//! A shape that is to be exported, with each triangle's source of colour.

use glam::Vec3;

use crate::mesh::{Mesh, Part, ShadedMesh, Triangle, corners};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    /// It lies on this triangle of the model.
    Skin(u32),
    /// `part` is one of the solid's.
    Cap { plane: u8, part: u32 },
}

/// In a model's cube. The triangles of each of the file's parts stand together, in the parts' order.
pub struct Figure {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<Triangle>,
    pub(super) faces: Vec<Face>,
}

impl Figure {
    pub fn whole(mesh: &Mesh) -> Self {
        let faces = (0..mesh.triangles().len() as u32).map(Face::Skin).collect();
        Self { positions: mesh.positions().to_vec(), triangles: mesh.triangles().to_vec(), faces }
    }

    /// The same, with shells that are inside out turned.
    pub fn outwards(mesh: &Mesh) -> Self {
        let mut figure = Self::whole(mesh);
        let turned = (0..)
            .zip(&mut figure.triangles)
            .filter(|&(triangle, _)| mesh.solid().outwards(triangle) == Some(-1.0));
        turned.for_each(|(_, corners)| corners.swap(1, 2));
        figure
    }

    /// From triangles in any order. Only the positions that they use are kept.
    pub(super) fn gather(
        mesh: &Mesh,
        position: impl Fn(u32) -> Vec3,
        mut all: Vec<(Triangle, Face)>,
    ) -> Self {
        let part_of = part_finder(mesh);
        all.sort_by_key(|&(_, face)| part_of(face));
        let (mut triangles, faces): (Vec<Triangle>, Vec<Face>) = all.into_iter().unzip();
        let count = triangles.as_flattened().iter().max().map_or(0, |&last| last as usize + 1);
        let (mut positions, mut renumbered) = (Vec::new(), vec![None; count]);
        for vertex in triangles.as_flattened_mut() {
            *vertex = *renumbered[*vertex as usize].get_or_insert_with(|| {
                positions.push(position(*vertex));
                positions.len() as u32 - 1
            });
        }
        Self { positions, triangles, faces }
    }

    #[inline]
    pub(super) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        corners(&self.positions, self.triangles[triangle as usize])
    }

    pub(super) fn parts(&self, mesh: &Mesh) -> Vec<Part> {
        let part_of = part_finder(mesh);
        let part = |faces: &[Face]| Part {
            name: mesh.parts()[part_of(faces[0])].name.clone(),
            triangles: faces.len() as u32,
        };
        self.faces.chunk_by(|&a, &b| part_of(a) == part_of(b)).map(part).collect()
    }

    /// For each triangle's corners, as the viewport lights them.
    pub(super) fn normals(&self) -> impl Fn(usize) -> [Vec3; 3] + Sync + use<> {
        let shaded = ShadedMesh::new(&self.positions, &self.triangles);
        move |triangle| shaded.normals(triangle as u32)
    }
}

/// Tells which of the file's parts a face is in.
fn part_finder(mesh: &Mesh) -> impl Fn(Face) -> usize {
    let ends = mesh.part_ends();
    move |face| match face {
        Face::Skin(triangle) => ends.partition_point(|&end| end <= triangle),
        // The solid's parts are the file's, unless that has only one.
        Face::Cap { part, .. } => (part as usize).min(ends.len() - 1),
    }
}
