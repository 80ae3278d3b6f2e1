//! The painted skin. Each fragment looks its colour up in the pools, by its place in the cube.
//!
//! That lookup is most of a frame's cost, so clusters that are outside the region or cut away are
//! skipped, and the rest are drawn from front to back, which lets the depth test spare the hidden
//! ones. Only clusters that a plane crosses pay for clipping.

use rustc_hash::FxHashMap;

use super::{
    DistantSkin, Frame, Geometry, ModelGroups, Region, Shading, model_groups::matrices, target::PipelineSpec,
};
use crate::{
    gpu::{Gpu, shaders},
    mesh::CubeFit,
    section::Clip,
};

pub struct SurfacePass {
    /// For the tree, and for a baked texture.
    modules: [wgpu::ShaderModule; 2],
    /// By shading, by whether they clip, and by whether they are distant. Each is compiled when first used, with the rest left out.
    pipelines: FxHashMap<(Shading, bool, bool), wgpu::RenderPipeline>,
}

impl SurfacePass {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            modules: [shaders::SURFACE.compile(gpu), shaders::DISTANT.compile(gpu)],
            pipelines: FxHashMap::default(),
        }
    }

    /// The model's groups must be bound.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        (frame, region): (&Frame, Region),
        (geometry, fit, clip): (&Geometry, &CubeFit, &Clip),
        distant: Option<&DistantSkin>,
        groups: &ModelGroups,
    ) {
        let (geometry, texture) = distant
            .and_then(|own| own.shown(frame, fit))
            .map_or((geometry, None), |(own, texture)| (own, Some(texture)));
        let (view_from_cube, clip_from_cube) = matrices(frame, fit);
        let may_show = region.culler(&frame.view, clip_from_cube);
        let shown =
            geometry.clusters.iter().filter(|cluster| may_show(cluster.bounds)).filter_map(|cluster| {
                let (kept, cut) = if cluster.uncut { (true, false) } else { clip.sides_of(cluster.bounds) };
                kept.then(|| (-view_from_cube.transform_point3(cluster.bounds.center()).z, cut, cluster))
            });
        let mut shown: Vec<_> = shown.collect();
        shown.sort_by(|a, b| a.0.total_cmp(&b.0));
        for run in shown.chunk_by(|a, b| (a.1, a.2.batch) == (b.1, b.2.batch)) {
            let (clipped, batch) = (run[0].1, &geometry.batches[run[0].2.batch]);
            pass.set_pipeline(
                self.pipelines.entry((frame.shading, clipped, texture.is_some())).or_insert_with(|| {
                    let constants =
                        &[("SHADING", f64::from(frame.shading as u8)), ("CLIPPED", f64::from(clipped))];
                    let (extra, own) = (usize::from(texture.is_some()), DistantSkin::layout(gpu));
                    let layouts = [&groups.layouts[..], &[Some(&own)][..extra]].concat();
                    let spec = PipelineSpec::new("surface", &self.modules[extra], &layouts);
                    PipelineSpec { buffers: &Geometry::LAYOUTS[..1 + extra], constants, ..spec }.build(gpu)
                }),
            );
            pass.set_vertex_buffer(0, batch.vertices.slice(..));
            if let Some((uvs, texture)) = batch.uvs.as_ref().zip(texture) {
                pass.set_vertex_buffer(1, uvs.slice(..));
                pass.set_bind_group(3, texture, &[]);
            }
            pass.set_index_buffer(batch.indices.slice(..), wgpu::IndexFormat::Uint16);
            for (_, _, cluster) in run {
                pass.draw_indexed(cluster.indices.clone(), cluster.base_vertex, 0..1);
            }
        }
    }
}
