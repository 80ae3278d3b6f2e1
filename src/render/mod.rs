//! Drawing a frame, one file to a pass. It knows nothing of the interface or the editor.

mod backdrop;
mod geometry;
mod region;
mod surface;
mod target;

use glam::DVec3;
use serde::Deserialize;

use self::{backdrop::BackdropPass, surface::SurfacePass};
pub use self::{geometry::Geometry, region::Region, target::Target};
use crate::{
    color::Srgb,
    gpu::{Gpu, Mirror},
    mesh::Bounds,
    view::View,
};

/// What a surface's colour shows. `surface.wgsl` has the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, clap::ValueEnum)]
pub enum Shading {
    /// The paint under studio lights.
    #[default]
    Shaded = 0,
    /// The stored colours, exactly.
    Unlit = 1,
    /// How many loads from the indirection pool a pixel took.
    Steps = 2,
    /// The level of detail that a pixel was read from.
    Lod = 3,
    /// A colour for each brick.
    Bricks = 4,
}

/// The brush's sphere, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cursor {
    pub center: DVec3,
    pub radius: f64,
    pub hardness: f32,
}

/// All that decides a picture, apart from the models.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub view: View,
    /// Of all models.
    pub bounds: Bounds,
    pub shading: Shading,
    /// A flat colour in place of the studio's gradient.
    pub background: Option<Srgb>,
    pub cursor: Option<Cursor>,
    /// Lines are this many pixels wide.
    pub pixels_per_point: f32,
}

/// A model as the passes need it.
pub struct ModelOnGpu {
    pub geometry: Geometry,
    pub skin: Mirror,
}

mod gpu_data {
    /// Matches `Frame` in `frame.wgsl`.
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Frame {
        pub backdrop_top: glam::Vec3,
        pub perspective: f32,
        pub backdrop_bottom: glam::Vec3,
        pub pixels_per_point: f32,
    }
}

pub struct Renderer {
    frame_layout: wgpu::BindGroupLayout,
    backdrop: BackdropPass,
    surface: SurfacePass,
    resolve: wgpu::RenderPipeline,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let frame_layout = gpu.layout("frame", wgpu::ShaderStages::VERTEX_FRAGMENT, &[Gpu::UNIFORM]);
        Self {
            backdrop: BackdropPass::new(gpu, &frame_layout),
            surface: SurfacePass::new(gpu, &frame_layout),
            resolve: Target::resolve_pipeline(gpu),
            frame_layout,
        }
    }

    /// Draws a region of the picture, and leaves the rest of the target as it is.
    pub fn draw(&mut self, gpu: &Gpu, target: &Target, frame: &Frame, models: &[ModelOnGpu], region: Region) {
        let [backdrop_top, backdrop_bottom] = backdrop::colors(frame.background);
        let data = gpu_data::Frame {
            backdrop_top,
            perspective: f32::from(frame.view.camera.ortho_height.is_none()),
            backdrop_bottom,
            pixels_per_point: frame.pixels_per_point,
        };
        let uniform = gpu.buffer("frame", wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&data));
        let group = gpu.bind("frame", &self.frame_layout, [uniform.as_entire_binding()]);
        gpu.run("frame", |encoder| {
            let mut pass = target.begin(encoder, region);
            pass.set_bind_group(0, &group, &[]);
            self.backdrop.draw(&mut pass);
            for model in models {
                self.surface.draw(gpu, &mut pass, frame, model, region);
            }
            drop(pass);
            target.resolve(gpu, encoder, &self.resolve, region);
        });
    }
}
