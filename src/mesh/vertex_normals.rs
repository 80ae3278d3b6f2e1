//! Normals for lighting: smooth across gentle edges, split at sharp ones.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rayon::prelude::*;

use super::{Triangle, area_normal, buckets::Buckets, corners};

/// The cosine of 38°. Faces that turn by more meet in a crease, so a 45° chamfer stays crisp and
/// a ten-sided cylinder is round.
pub const CREASE: f32 = 0.788;

/// The cosine of half that. Faces this close to their mean cannot have a crease between them.
const HALF_CREASE: f32 = 0.946;

/// Comparing all pairs of faces at a vertex is quadratic. Beyond this many, each keeps its own.
const MOST_COMPARED: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShadedVertex {
    pub position: Vec3,
    /// Signed shares of `i16::MAX`; the fourth is padding.
    pub normal: [i16; 4],
}

/// A mesh's triangles, in the same order, over vertices that are repeated along creases.
pub struct ShadedMesh {
    pub vertices: Vec<ShadedVertex>,
    pub triangles: Vec<Triangle>,
}

impl ShadedMesh {
    pub fn new(positions: &[Vec3], plain: &[Triangle]) -> Self {
        let faces: Vec<(Vec3, f32)> = (plain.par_iter())
            .map(|&triangle| area_normal(corners(positions, triangle)).normalize_and_length())
            .map(|(normal, area)| (normal.as_vec3(), area as f32))
            .collect();
        let uses = plain.as_flattened().iter().copied().zip(0u32..);
        let mut uses = Buckets::new(positions.len(), uses);

        let mut vertices: Vec<ShadedVertex> = Vec::with_capacity(positions.len());
        let mut triangles = plain.to_vec();
        let mut fan = Vec::new();
        for (index, &position) in positions.iter().enumerate() {
            let uses = uses.bucket(index);
            // Weighting by area keeps a large flat face flat beside the facets of a fillet.
            // Weighting by angle makes it not matter how that face was split into triangles.
            fan.clear();
            fan.extend(uses.iter().map(|&corner| {
                let (normal, area) = faces[corner as usize / 3];
                (normal, normal * area * angle_at(corners(positions, plain[corner as usize / 3]), corner))
            }));
            let mean = fan.iter().map(|face| face.1).sum::<Vec3>().normalize_or_zero();
            let smooth = fan.iter().all(|face| face.0.dot(mean) >= HALF_CREASE);

            let first = vertices.len();
            for (&corner, &(own, _)) in uses.iter().zip(&fan) {
                let normal = match fan.len() {
                    _ if smooth => mean,
                    ..=MOST_COMPARED => {
                        let alike = fan.iter().filter(|face| face.0.dot(own) >= CREASE);
                        alike.map(|face| face.1).sum::<Vec3>().normalize_or(own)
                    }
                    _ => own,
                };
                let normal = (normal * f32::from(i16::MAX)).extend(0.0).as_i16vec4().to_array();
                let vertex = ShadedVertex { position, normal };
                let mut recent = (first..vertices.len()).rev().take(MOST_COMPARED);
                let index = recent.find(|&i| vertices[i] == vertex).unwrap_or_else(|| {
                    vertices.push(vertex);
                    vertices.len() - 1
                });
                triangles.as_flattened_mut()[corner as usize] = index as u32;
            }
        }
        Self { vertices, triangles }
    }

    /// At a triangle's corners.
    pub fn normals(&self, triangle: u32) -> [Vec3; 3] {
        let normal = |vertex: ShadedVertex| {
            glam::I16Vec4::from(vertex.normal).truncate().as_vec3().normalize_or(Vec3::Z)
        };
        corners(&self.vertices, self.triangles[triangle as usize]).map(normal)
    }
}

fn angle_at(points: [Vec3; 3], corner: u32) -> f32 {
    let towards = |step: usize| {
        (points[(corner as usize + step) % 3] - points[corner as usize % 3]).normalize_or(Vec3::X)
    };
    towards(1).angle_between(towards(2))
}
