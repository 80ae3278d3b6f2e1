//! The painted skin. Each fragment looks its colour up in the pools, by its place in the cube.
//!
//! That lookup is most of a frame's cost, so clusters that are outside the region, cut away, turned
//! away or hidden are skipped, and the rest are drawn from front to back, which lets the depth test spare the hidden
//! ones. Only clusters that a plane crosses pay for clipping. For an X-ray the triangles themselves
//! are sorted, from back to front, as the painter's algorithm has it.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    DistantSkin, Frame, Geometry, ModelGroups, Region, Scene, Shading,
    culling::{opaque, shown},
    model_groups::matrices,
    pipeline::{PipelineSpec, on_level},
};
use crate::gpu::{Gpu, shaders};

/// So many triangles' indices fit into a buffer.
const SORTED_PER_BUFFER: usize = 1 << 23;

/// Sorted triangles of several models or batches would take turns, with a draw call each. So within a slab of this
/// share of the smallest model, half a default texel, they are grouped.
const SLAB: f64 = 1.0 / 4096.0;

/// A triangle's depth, what it is drawn with (its model, its batch, and whether it is clipped), and its corners.
type Sorted = (f32, (u32, u16, bool), [u32; 3]);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Tree,
    Texture,
    Wires,
}

/// What tells pipelines apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    source: Source,
    shading: Shading,
    clipped: bool,
    fronts_only: bool,
}

pub struct SurfacePass {
    /// By source.
    modules: [wgpu::ShaderModule; 3],
    /// Each is compiled when first used, with the rest left out.
    pipelines: FxHashMap<Variant, wgpu::RenderPipeline>,
}

impl SurfacePass {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            modules: [shaders::SURFACE, shaders::DISTANT, shaders::WIRES].map(|shader| shader.compile(gpu)),
            pipelines: FxHashMap::default(),
        }
    }

    fn pipeline(&mut self, gpu: &Gpu, groups: &ModelGroups, variant: Variant) -> &wgpu::RenderPipeline {
        self.pipelines.entry(variant).or_insert_with(|| {
            let Variant { source, shading, clipped, fronts_only } = variant;
            let (extra, own) = (usize::from(source == Source::Texture), DistantSkin::layout(gpu));
            let (layouts, blended) = (
                [&groups.layouts[..], &[Some(&own)][..extra]].concat(),
                source == Source::Wires || shading == Shading::XRay,
            );
            let topology = if source == Source::Wires {
                wgpu::PrimitiveTopology::LineList
            } else {
                wgpu::PrimitiveTopology::TriangleList
            };
            // Mesa's software driver shades all sixteen pixels of each block that a triangle touches, hidden or not. Where it
            // must test the depth after shading, it skips the half of a block that the triangle misses. It must if the shader
            // may discard and the stencil may be written.
            let late_depth = gpu.is_software && source == Source::Tree;
            PipelineSpec {
                stencil: on_level([wgpu::StencilOperation::Keep; 2], late_depth.into()),
                buffers: &Geometry::LAYOUTS[..1 + extra],
                constants: &[
                    ("SHADING", f64::from(shading as u8)),
                    ("CLIPPED", f64::from(clipped)),
                    ("LATE_DEPTH", f64::from(late_depth)),
                ],
                primitive: wgpu::PrimitiveState {
                    topology,
                    cull_mode: fronts_only.then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                blended,
                writes_depth: !blended,
                ..PipelineSpec::new("surface", &self.modules[source as usize], &layouts)
            }
            .build(gpu)
        })
    }

    /// The opaque skins. Returns how many triangles that took.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        (frame, region): (&Frame, Region),
        scene: Scene,
        groups: &ModelGroups,
    ) -> usize {
        let mut triangles = 0;
        for (model, geometry) in scene.geometries().filter(|_| frame.shading != Shading::Wireframe) {
            let distant = scene.models[model]
                .distant
                .as_ref()
                .and_then(|own| own.shown(frame, scene.document.models()[model].mesh().fit()));
            let (geometry, source) =
                distant.map_or((geometry, Source::Tree), |(own, _)| (own, Source::Texture));
            let (clusters, fronts_only) = opaque(gpu, (frame, region), scene.document, model, geometry);
            groups.bind(pass, model, false);
            for run in clusters.chunk_by(|a, b| (a.0, a.1.batch) == (b.0, b.1.batch)) {
                let batch = &geometry.batches[run[0].1.batch];
                pass.set_pipeline(self.pipeline(
                    gpu,
                    groups,
                    Variant { source, shading: frame.shading, clipped: run[0].0, fronts_only },
                ));
                pass.set_vertex_buffer(0, batch.vertices.slice(..));
                if let Some((uvs, (_, texture))) = batch.uvs.as_ref().zip(distant) {
                    pass.set_vertex_buffer(1, uvs.slice(..));
                    pass.set_bind_group(3, texture, &[]);
                }
                pass.set_index_buffer(batch.indices.slice(..), wgpu::IndexFormat::Uint16);
                for joined in run.chunk_by(|a, b| b.1.follows(a.1)) {
                    let indices = joined[0].1.indices.start..joined[joined.len() - 1].1.indices.end;
                    triangles += indices.len() / 3;
                    pass.draw_indexed(indices, joined[0].1.base_vertex, 0..1);
                }
            }
        }
        triangles
    }

    pub fn draw_wires(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        (frame, region): (&Frame, Region),
        scene: Scene,
        groups: &ModelGroups,
    ) {
        for (model, geometry) in scene.geometries() {
            groups.bind(pass, model, false);
            for (clipped, cluster) in shown((frame, region), scene.document, model, geometry) {
                let batch = &geometry.batches[cluster.batch];
                pass.set_pipeline(self.pipeline(
                    gpu,
                    groups,
                    Variant { source: Source::Wires, shading: frame.shading, clipped, fronts_only: false },
                ));
                pass.set_vertex_buffer(0, batch.vertices.slice(..));
                pass.set_index_buffer(batch.indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.draw_indexed(cluster.wires.clone(), cluster.base_vertex, 0..1);
            }
        }
    }

    /// The translucent skins of all models together. Returns how many triangles that took.
    pub fn draw_sorted(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        (frame, region): (&Frame, Region),
        scene: Scene,
        groups: &ModelGroups,
    ) -> usize {
        let mut triangles: Vec<Sorted> = Vec::new();
        for (model, geometry) in scene.geometries() {
            let view_from_cube = matrices(frame, scene.document.models()[model].mesh().fit()).0;
            let (height, is_cut) =
                (view_from_cube.row(2).as_vec4(), !scene.document.cutaway(model).clip.planes.is_empty());
            triangles.par_extend(
                shown((frame, region), scene.document, model, geometry).into_par_iter().flat_map_iter(
                    |(_, cluster)| {
                        let state = (model as u32, cluster.batch as u16, is_cut && !cluster.uncut);
                        let corners =
                            |own: [u16; 3]| own.map(|vertex| u32::from(vertex) + cluster.base_vertex as u32);
                        cluster
                            .triangles
                            .iter()
                            .map(move |&(center, own)| (height.dot(center.extend(1.0)), state, corners(own)))
                    },
                ),
            );
        }
        triangles.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| (a.1, a.2).cmp(&(b.1, b.2))));
        let slab = SLAB * scene.document.meshes().map(|mesh| mesh.fit().size).fold(f64::INFINITY, f64::min);
        let slab_of = |triangle: &Sorted| (f64::from(triangle.0) / slab) as i64;
        (triangles.par_chunk_by_mut(|a, b| slab_of(a) == slab_of(b)))
            .for_each(|slab| slab.sort_by_key(|triangle| triangle.1));
        for some in triangles.chunks(SORTED_PER_BUFFER) {
            let indices: Vec<[u32; 3]> = some.iter().map(|triangle| triangle.2).collect();
            pass.set_index_buffer(
                gpu.buffer("sorted", wgpu::BufferUsages::INDEX, bytemuck::cast_slice(&indices)).slice(..),
                wgpu::IndexFormat::Uint32,
            );
            let mut first = 0;
            for run in some.chunk_by(|a, b| a.1 == b.1) {
                let (model, batch, clipped) = run[0].1;
                let geometry =
                    scene.models[model as usize].geometry.as_ref().expect("its clusters were just read");
                groups.bind(pass, model as usize, false);
                pass.set_pipeline(self.pipeline(
                    gpu,
                    groups,
                    Variant { source: Source::Tree, shading: frame.shading, clipped, fronts_only: false },
                ));
                pass.set_vertex_buffer(0, geometry.batches[usize::from(batch)].vertices.slice(..));
                pass.draw_indexed(first..first + 3 * run.len() as u32, 0, 0..1);
                first += 3 * run.len() as u32;
            }
        }
        triangles.len()
    }
}

impl<'a> Scene<'a> {
    fn geometries(self) -> impl Iterator<Item = (usize, &'a Geometry)> {
        self.models.iter().enumerate().filter_map(|(index, model)| Some((index, model.geometry.as_ref()?)))
    }
}
