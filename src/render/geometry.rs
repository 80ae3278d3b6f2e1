//! A mesh in GPU buffers, as clusters of nearby triangles that are culled and sorted as a whole.

use std::{ops::Range, sync::Arc};

use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    gpu::Gpu,
    mesh::{Bounds, Mesh, ShadedMesh, ShadedVertex},
    section::{Cutaway, Treatment},
};

/// Few enough that a brush's region skips most of a scan, and enough that draw calls stay cheap.
const TRIANGLES_PER_CLUSTER: usize = 2048;

/// Even if every corner has a vertex of its own, so many clusters fit into one buffer.
const CLUSTERS_PER_BATCH: usize = 1024;

pub(super) struct Cluster {
    /// In the cube.
    pub bounds: Bounds,
    /// Whether its triangles are of parts that the planes leave whole.
    pub uncut: bool,
    pub batch: usize,
    pub indices: Range<u32>,
    pub base_vertex: i32,
}

pub(super) struct Batch {
    pub vertices: wgpu::Buffer,
    pub uvs: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
}

pub struct Geometry {
    /// What it was made for. Hidden parts are not in it.
    pub treatments: Option<Arc<[Treatment]>>,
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
    pub fn new(gpu: &Gpu, mesh: &Mesh, cutaway: &Cutaway, uvs: &[[Vec2; 3]]) -> Self {
        // The hierarchy's leaves come in an order that keeps neighbours together.
        let mut walk = mesh.bvh().walk();
        let in_order = || std::iter::from_fn(|| walk.next(|_, _| true)).collect::<Vec<u32>>();
        let (shaded, order) = rayon::join(|| ShadedMesh::new(mesh.positions(), mesh.triangles()), in_order);

        let mut geometry =
            Self { treatments: cutaway.treatments.clone(), clusters: Vec::new(), batches: Vec::new() };
        let treated = |treatment| {
            order
                .iter()
                .copied()
                .filter(|&triangle| cutaway.treatment(mesh, triangle) == treatment)
                .collect::<Vec<_>>()
        };
        let groups = [(false, treated(Treatment::Cut)), (true, treated(Treatment::Uncut))];
        let batches = groups.iter().flat_map(|(uncut, own)| {
            own.chunks(TRIANGLES_PER_CLUSTER * CLUSTERS_PER_BATCH).map(|batch| (*uncut, batch))
        });
        for (uncut, triangles) in batches {
            let clusters: Vec<_> =
                triangles.par_chunks(TRIANGLES_PER_CLUSTER).map(|own| extract(&shaded, uvs, own)).collect();
            let (mut vertices, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new());
            for (own_vertices, own_uvs, own_indices) in clusters {
                geometry.clusters.push(Cluster {
                    bounds: Bounds::of(own_vertices.iter().map(|vertex| vertex.position.as_dvec3())),
                    uncut,
                    batch: geometry.batches.len(),
                    indices: indices.len() as u32..(indices.len() + own_indices.len()) as u32,
                    base_vertex: vertices.len() as i32,
                });
                vertices.extend(own_vertices);
                uvs.extend(own_uvs);
                indices.extend(own_indices);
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
