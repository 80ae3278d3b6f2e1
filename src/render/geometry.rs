//! A mesh in GPU buffers, as clusters of nearby triangles that are culled and sorted as a whole.

use std::{ops::Range, sync::Arc};

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    gpu::Gpu,
    mesh::{Bounds, Mesh, ShadedMesh, ShadedVertex},
    section::{Cutaway, Treatment},
};

/// So many share their vertices, and on a GPU are one cluster. They are few enough that a brush's region skips most
/// of a scan, and enough that draw calls stay cheap.
const TRIANGLES_PER_CLUMP: usize = 1024;

/// A software driver pays dearly for each triangle that does not show, so there clumps are cut into clusters of no fewer
/// triangles than the first number, as long as those are no more than the second.
const FINE_CLUSTERS: (usize, usize) = (16, 8192);

/// Even if every corner has a vertex of its own, so many clumps fit into one buffer.
const CLUMPS_PER_BATCH: usize = 2048;

pub(super) struct Cluster {
    /// In the cube.
    pub bounds: Bounds,
    /// Whether its triangles are of parts that the planes leave whole.
    pub uncut: bool,
    /// Its faces' mean normal, and the sine of the most that any turns from that.
    pub cone: Option<(DVec3, f64)>,
    pub batch: usize,
    pub indices: Range<u32>,
    pub base_vertex: i32,
    /// Both are empty unless it is itemised. The indices of its edges, and each triangle with its middle.
    pub wires: Range<u32>,
    pub triangles: Vec<(Vec3, [u16; 3])>,
}

impl Cluster {
    /// Whether one call can draw it together with another of its batch.
    pub fn follows(&self, other: &Self) -> bool {
        (self.base_vertex, self.indices.start) == (other.base_vertex, other.indices.end)
    }

    /// Whether all of its faces are seen from behind. `sight` gives the way from the eye to a point, which
    /// in perspective differs across the cluster.
    pub fn faces_away(&self, sight: impl Fn(DVec3) -> DVec3) -> bool {
        self.cone.is_some_and(|(axis, sine)| {
            self.bounds.corners().into_iter().map(sight).all(|way| way.dot(axis) > sine * way.length())
        })
    }
}

pub(super) struct Batch {
    pub vertices: wgpu::Buffer,
    pub uvs: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
}

pub struct Geometry {
    /// What it was made for. Hidden parts are not in it.
    pub treatments: Option<Arc<[Treatment]>>,
    pub itemised: bool,
    /// The mean length of its edges in the cube, if it is itemised.
    pub(super) edge_length: f32,
    pub(super) clusters: Vec<Cluster>,
    pub(super) batches: Vec<Batch>,
}

impl Geometry {
    /// Of the vertices, and of their UVs.
    pub(super) const LAYOUTS: [Option<wgpu::VertexBufferLayout<'static>>; 2] = [
        Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<ShadedVertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm16x4],
        }),
        Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Vec2>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![2 => Float32x2],
        }),
    ];

    /// `uvs` are for each triangle, or for none.
    pub fn new(gpu: &Gpu, mesh: &Mesh, cutaway: &Cutaway, uvs: &[[Vec2; 3]], itemised: bool) -> Self {
        let shaded = ShadedMesh::new(mesh.positions(), mesh.triangles());
        let mut geometry = Self {
            treatments: cutaway.treatments.clone(),
            itemised,
            edge_length: if itemised { mean_edge(mesh) } else { 0.0 },
            clusters: Vec::new(),
            batches: Vec::new(),
        };
        let cluster_size = if gpu.is_software && !itemised {
            let (least, most) = FINE_CLUSTERS;
            (mesh.triangles().len() / most).next_power_of_two().clamp(least, TRIANGLES_PER_CLUMP)
        } else {
            TRIANGLES_PER_CLUMP
        };
        let treated = |treatment| -> Vec<Vec<u32>> {
            let clumps = mesh.bvh().clumps(TRIANGLES_PER_CLUMP);
            let own = clumps.map(|clump| {
                clump.filter(|&triangle| cutaway.treatment(mesh, triangle) == treatment).collect()
            });
            own.filter(|own: &Vec<u32>| !own.is_empty()).collect()
        };
        let groups = [(false, treated(Treatment::Cut)), (true, treated(Treatment::Uncut))];
        let batches =
            groups.iter().flat_map(|(uncut, own)| own.chunks(CLUMPS_PER_BATCH).map(|batch| (*uncut, batch)));
        for (uncut, clumps) in batches {
            let clumps: Vec<_> = clumps
                .par_iter()
                .map(|own| {
                    let shapes: Vec<_> = own.chunks(cluster_size).map(|own| shape(mesh, own)).collect();
                    (extract(&shaded, uvs, own), shapes)
                })
                .collect();
            let (mut vertices, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new());
            for ((own_vertices, own_uvs, own_indices), shapes) in clumps {
                let items = if itemised { own_indices.as_chunks().0 } else { &[] };
                let (wires, end) = (edges_of(&own_vertices, items), indices.len() + own_indices.len());
                let middle = |&corners: &[u16; 3]| {
                    let positions = corners.map(|vertex| own_vertices[usize::from(vertex)].position);
                    (positions.into_iter().sum::<Vec3>() / 3.0, corners)
                };
                let starts = (indices.len()..).step_by(3 * cluster_size);
                geometry.clusters.extend(shapes.into_iter().zip(starts).map(|((bounds, cone), start)| {
                    Cluster {
                        wires: end as u32..(end + wires.len()) as u32,
                        triangles: items.iter().map(middle).collect(),
                        bounds,
                        uncut,
                        cone,
                        batch: geometry.batches.len(),
                        indices: start as u32..end.min(start + 3 * cluster_size) as u32,
                        base_vertex: vertices.len() as i32,
                    }
                }));
                vertices.extend(own_vertices);
                uvs.extend(own_uvs);
                indices.extend(own_indices.into_iter().chain(wires));
            }
            geometry.batches.push(Batch {
                vertices: gpu.buffer("vertices", wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&vertices)),
                uvs: (!uvs.is_empty())
                    .then(|| gpu.buffer("UVs", wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&uvs))),
                indices: gpu.buffer("indices", wgpu::BufferUsages::INDEX, bytemuck::cast_slice(&indices)),
            });
        }
        geometry
    }

    pub fn bytes(&self) -> u64 {
        self.batches.iter().map(|batch| batch.vertices.size() + batch.indices.size()).sum()
    }
}

/// A cluster's bounds and cone.
fn shape(mesh: &Mesh, triangles: &[u32]) -> (Bounds, Option<(DVec3, f64)>) {
    let corners = triangles.iter().flat_map(|&triangle| mesh.corners(triangle));
    (Bounds::of(corners.map(Vec3::as_dvec3)), cone(mesh, triangles))
}

/// None if the faces are spread over more than a hemisphere.
fn cone(mesh: &Mesh, triangles: &[u32]) -> Option<(DVec3, f64)> {
    let normals: Vec<Vec3> = triangles.iter().map(|&triangle| mesh.normal(triangle)).collect();
    let axis = normals.iter().sum::<Vec3>().try_normalize()?;
    // Some is spared for faces that rounding turns the other way.
    let cosine = normals.iter().map(|normal| normal.dot(axis)).fold(1.0, f32::min) - 0.01;
    (cosine > 0.0).then(|| (axis.as_dvec3(), (1.0 - cosine * cosine).sqrt().into()))
}

/// By area, so that a few fine details do not count for much.
fn mean_edge(mesh: &Mesh) -> f32 {
    let around = |triangle| {
        let [a, b, c] = mesh.corners(triangle);
        f64::from(a.distance(b) + b.distance(c) + c.distance(a))
    };
    let length: f64 = (0..mesh.triangles().len() as u32).map(around).sum();
    (12.0 * mesh.area() / mesh.fit().size.powi(2) / length / 3f64.sqrt()) as f32
}

/// The ends of each edge once, also where a crease has repeated its vertices.
fn edges_of(vertices: &[ShadedVertex], triangles: &[[u16; 3]]) -> Vec<u16> {
    let mut edges: Vec<[u16; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    let places = |edge: &[u16; 2]| {
        let [a, b] = edge.map(|end| vertices[usize::from(end)].position.to_array().map(f32::to_bits));
        (a.min(b), a.max(b))
    };
    edges.sort_by_cached_key(places);
    edges.dedup_by_key(|edge| places(edge));
    edges.into_flattened()
}

/// Some of a mesh's triangles, over vertices of their own.
fn extract(
    mesh: &ShadedMesh,
    uvs: &[[Vec2; 3]],
    triangles: &[u32],
) -> (Vec<ShadedVertex>, Vec<Vec2>, Vec<u16>) {
    let (mut vertices, mut own_uvs, mut renumbered) = (Vec::new(), Vec::new(), FxHashMap::default());
    let corners =
        triangles.iter().flat_map(|&triangle| (0..3).map(move |corner| (triangle as usize, corner)));
    let indices = corners.map(|(triangle, corner)| {
        let (vertex, uv) = (mesh.triangles[triangle][corner], uvs.get(triangle).map(|uvs| uvs[corner]));
        *renumbered.entry((vertex, uv.map_or(0, bytemuck::cast::<_, u64>))).or_insert_with(|| {
            vertices.push(mesh.vertices[vertex as usize]);
            own_uvs.extend(uv);
            vertices.len() as u16 - 1
        })
    });
    let indices = indices.collect();
    (vertices, own_uvs, indices)
}
