//! The painted surface. Each fragment looks its colour up in the pools, by its place in the cube.
//!
//! That lookup is most of a frame's cost, so clusters outside the region are skipped, and the rest
//! are drawn from front to back, which lets the depth test spare the hidden ones.

use glam::{DMat4, DVec3};
use rustc_hash::FxHashMap;

use super::{Frame, Geometry, ModelOnGpu, Region, Shading, target::PipelineSpec};
use crate::gpu::{Gpu, Mirror, shaders};

mod gpu_data {
    /// Matches `Model` in `surface.wgsl`.
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Model {
        pub clip_from_cube: glam::Mat4,
        pub view_from_cube: glam::Mat4,
        pub cursor_center: glam::Vec3,
        pub cursor_radius: f32,
        pub cursor_core: f32,
        pub padding: [f32; 3],
    }
}

pub struct SurfacePass {
    module: wgpu::ShaderModule,
    layouts: [wgpu::BindGroupLayout; 3],
    /// Each is compiled when first used, with the other shadings' code left out.
    pipelines: FxHashMap<Shading, wgpu::RenderPipeline>,
}

impl SurfacePass {
    pub fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout) -> Self {
        let model_layout = gpu.layout("model", wgpu::ShaderStages::VERTEX_FRAGMENT, &[Gpu::UNIFORM]);
        Self {
            module: shaders::SURFACE.compile(gpu),
            layouts: [frame_layout.clone(), model_layout, Mirror::layout(gpu)],
            pipelines: FxHashMap::default(),
        }
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        frame: &Frame,
        model: &ModelOnGpu,
        region: Region,
    ) {
        let Geometry { fit, clusters, batches } = &model.geometry;
        let view_from_cube = frame.view.view_from_world() * fit.world_from_cube();
        let clip_from_cube = frame.view.clip_from_view(frame.bounds) * view_from_cube;
        let cursor_radius = frame.cursor.map_or(-1.0, |cursor| (cursor.radius / fit.size) as f32);
        let data = gpu_data::Model {
            // Clip space has no scale of its own. This one keeps any model's units in range.
            clip_from_cube: (clip_from_cube / clip_from_cube.row(3).length()).as_mat4(),
            view_from_cube: (DMat4::from_scale(DVec3::splat(fit.size.recip())) * view_from_cube).as_mat4(),
            cursor_center: frame
                .cursor
                .map(|cursor| fit.to_cube(cursor.center).as_vec3())
                .unwrap_or_default(),
            cursor_radius,
            cursor_core: frame.cursor.map_or(0.0, |cursor| cursor.hardness * cursor_radius),
            padding: [0.0; 3],
        };
        let uniform = gpu.buffer("model", wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&data));
        pass.set_bind_group(1, &gpu.bind("model", &self.layouts[1], [uniform.as_entire_binding()]), &[]);
        pass.set_bind_group(2, &model.skin.bind_group(gpu), &[]);
        pass.set_pipeline(self.pipeline(gpu, frame.shading));

        let may_show = region.culler(&frame.view, clip_from_cube);
        let shown = clusters.iter().filter(|cluster| may_show(cluster.bounds));
        let mut shown: Vec<_> =
            shown.map(|c| (-view_from_cube.transform_point3(c.bounds.center()).z, c)).collect();
        shown.sort_by(|a, b| a.0.total_cmp(&b.0));
        for run in shown.chunk_by(|a, b| a.1.batch == b.1.batch) {
            let batch = &batches[run[0].1.batch];
            pass.set_vertex_buffer(0, batch.vertices.slice(..));
            pass.set_index_buffer(batch.indices.slice(..), wgpu::IndexFormat::Uint16);
            for (_, cluster) in run {
                pass.draw_indexed(cluster.indices.clone(), cluster.base_vertex, 0..1);
            }
        }
    }

    fn pipeline(&mut self, gpu: &Gpu, shading: Shading) -> &wgpu::RenderPipeline {
        self.pipelines.entry(shading).or_insert_with(|| {
            let spec = PipelineSpec {
                label: "surface",
                module: &self.module,
                groups: &self.layouts.each_ref().map(Some),
                buffers: &[Some(Geometry::VERTEX_LAYOUT)],
                constants: &[("SHADING", f64::from(shading as u8))],
                depth_compare: Some(wgpu::CompareFunction::Greater),
            };
            spec.build(gpu)
        })
    }
}
