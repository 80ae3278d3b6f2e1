//! The bind groups of each model for one frame, which its skin and its caps share.

use glam::{DMat4, DVec3, DVec4, Mat4, Vec2};

use super::{
    Frame, ModelOnGpu,
    scratch::{Scratch, Uniform},
};
use crate::{
    color::Srgb,
    document::Document,
    gpu::Gpu,
    mesh::CubeFit,
    section::{Clip, PLANES},
};

mod gpu_data {
    /// Matches `Model` in `model.wgsl`.
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Model {
        pub clip_from_cube: glam::Mat4,
        pub view_from_cube: glam::Mat4,
        pub planes: [glam::Vec4; super::PLANES],
        pub cursor_center: glam::Vec3,
        pub cursor_radius: f32,
        pub cursor_core: f32,
        pub corner: u32,
        pub pixel_size: glam::Vec2,
        pub base_color: glam::Vec3,
        pub edge_length: f32,
    }
}

pub struct ModelGroups<'a> {
    /// Of the frame, a model, and a canvas's pools.
    pub layouts: [Option<&'a wgpu::BindGroupLayout>; 3],
    /// For each model: its own, its skin's and its interior's.
    groups: Vec<(Uniform, [&'a wgpu::BindGroup; 2])>,
}

impl<'a> ModelGroups<'a> {
    pub fn new(
        gpu: &Gpu,
        scratch: &mut Scratch,
        layouts: &'a [wgpu::BindGroupLayout; 3],
        frame: &Frame,
        document: &Document,
        models: &'a [ModelOnGpu],
    ) -> Self {
        let groups = models.iter().zip(document.meshes()).enumerate().map(|(index, (model, mesh))| {
            let data = model_data(
                frame,
                mesh.fit(),
                &document.cutaway(index).clip,
                document.models()[index].skin.base_color(),
                model.geometry.as_ref().map_or(0.0, |geometry| geometry.edge_length),
            );
            (scratch.uniform(gpu, &data), [model.skin.bind_group(gpu), model.interior.bind_group(gpu)])
        });
        Self { layouts: layouts.each_ref().map(Some), groups: groups.collect() }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, model: usize, inside: bool) {
        let (own, pools) = &self.groups[model];
        own.bind(pass, 1);
        pass.set_bind_group(2, pools[usize::from(inside)], &[]);
    }
}

/// `view_from_cube` and `clip_from_cube`.
pub fn matrices(frame: &Frame, fit: &CubeFit) -> (DMat4, DMat4) {
    let view_from_cube = frame.view.view_from_world() * fit.world_from_cube();
    (view_from_cube, frame.view.clip_from_view(frame.extent) * view_from_cube)
}

/// The same as shaders take them, scaled so that any model's units are in range. Clip space has no scale of its own.
pub fn gpu_matrices(frame: &Frame, fit: &CubeFit) -> (Mat4, Mat4) {
    let (view_from_cube, clip_from_cube) = matrices(frame, fit);
    let in_cubes = DMat4::from_scale(DVec3::splat(fit.size.recip())) * view_from_cube;
    (in_cubes.as_mat4(), (clip_from_cube / clip_from_cube.row(3).length()).as_mat4())
}

fn model_data(
    frame: &Frame,
    fit: &CubeFit,
    clip: &Clip,
    base_color: Option<Srgb>,
    edge_length: f32,
) -> gpu_data::Model {
    let (view_from_cube, clip_from_cube) = gpu_matrices(frame, fit);
    let cursor_radius = frame.cursor.map_or(-1.0, |cursor| (cursor.radius / fit.size) as f32);
    // A plane that is not set leaves the decision to the others.
    let neutral = if clip.corner { DVec4::W } else { DVec4::NEG_W };
    let plane = |index| {
        clip.planes
            .get(index)
            .map_or(neutral, |plane: &crate::mesh::Halfspace| plane.normal.extend(-plane.offset))
    };
    gpu_data::Model {
        clip_from_cube,
        view_from_cube,
        planes: std::array::from_fn(|index| plane(index).as_vec4()),
        cursor_center: frame.cursor.map_or_default(|cursor| fit.to_cube(cursor.center).as_vec3()),
        cursor_radius,
        cursor_core: frame.cursor.map_or(0.0, |cursor| cursor.hardness * cursor_radius),
        corner: clip.corner.into(),
        pixel_size: Vec2::new(
            (frame.view.pixel_size(0.0) / fit.size) as f32,
            (frame.view.pixel_size(1.0) - frame.view.pixel_size(0.0)) as f32,
        ),
        base_color: base_color.map_or_default(Srgb::to_linear),
        edge_length,
    }
}
