//! Drawing a frame, one file to a pass. It knows nothing of the interface or the editor.

mod backdrop;
mod caps;
mod distant;
mod flat;
mod geometry;
mod liquid;
mod marks;
mod model_groups;
mod region;
mod surface;
mod target;

use glam::DVec3;
use serde::Deserialize;

use self::{
    backdrop::BackdropPass, caps::CapsPass, liquid::LiquidPass, marks::MarksPass, model_groups::ModelGroups,
    surface::SurfacePass,
};
pub use self::{distant::DistantSkin, geometry::Geometry, region::Region, target::Target};
use crate::{
    color::Srgb,
    document::{CapStyle, Document, MOST_FILAMENTS},
    gpu::{Gpu, Mirror},
    liquid::Run,
    mesh::{Bounds, Mesh},
    view::View,
};

/// What a surface's colour shows. `model.wgsl` has the same numbers.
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
    /// The paint, tinted where it is refined.
    Detail = 5,
    /// The paint as the filaments would print it.
    Filaments = 6,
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
    pub caps: CapStyle,
    /// Stand for the document's setup, and for its liquid.
    pub versions: [u64; 2],
    /// A flat colour in place of the studio's gradient.
    pub background: Option<Srgb>,
    pub transparent: bool,
    /// Where its top and bottom are, as shares of the picture that it may be a tile of.
    pub rows: [f32; 2],
    /// Whether models that are small may be drawn from their baked textures.
    pub distant: bool,
    pub cursor: Option<Cursor>,
    /// Lines are this many pixels wide.
    pub pixels_per_point: f32,
}

/// A model as the passes need it.
pub struct ModelOnGpu {
    /// Whose shape it has.
    pub mesh: Mesh,
    /// None until it is to be drawn, since liquid can run without.
    pub geometry: Option<Geometry>,
    pub distant: Option<DistantSkin>,
    /// Counts the changes to its skin's paint.
    pub paint_version: u64,
    pub skin: Mirror,
    pub interior: Mirror,
}

impl ModelOnGpu {
    pub fn mirror(&self, inside: bool) -> &Mirror {
        if inside { &self.interior } else { &self.skin }
    }

    pub fn uploaded_bytes(&self) -> u64 {
        self.skin.uploaded_bytes() + self.interior.uploaded_bytes()
    }

    pub fn mirror_mut(&mut self, inside: bool) -> &mut Mirror {
        if inside { &mut self.interior } else { &mut self.skin }
    }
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
        pub filaments: [glam::Vec4; super::MOST_FILAMENTS],
        pub filament_count: u32,
        pub backdrop_alpha: f32,
        pub padding: [f32; 2],
    }
}

pub struct Renderer {
    /// Of the frame, a model, and a canvas's pools.
    layouts: [wgpu::BindGroupLayout; 3],
    backdrop: BackdropPass,
    surface: SurfacePass,
    caps: CapsPass,
    marks: MarksPass,
    /// Made when there is first any liquid.
    liquid: Option<LiquidPass>,
    resolve: wgpu::RenderPipeline,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let frame_layout = gpu.layout("frame", wgpu::ShaderStages::VERTEX_FRAGMENT, &[Gpu::UNIFORM]);
        Self {
            backdrop: BackdropPass::new(gpu, &frame_layout),
            surface: SurfacePass::new(gpu),
            caps: CapsPass::new(gpu),
            marks: MarksPass::new(gpu),
            liquid: None,
            resolve: Target::resolve_pipeline(gpu),
            layouts: [
                frame_layout,
                gpu.layout("model", wgpu::ShaderStages::VERTEX_FRAGMENT, &[Gpu::UNIFORM]),
                Mirror::layout(gpu),
            ],
        }
    }

    /// Draws a region of the picture, and leaves the rest of the target as it is.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        target: &Target,
        frame: &Frame,
        (document, models, run): (&Document, &[ModelOnGpu], Option<&Run>),
        region: Region,
    ) {
        let [backdrop_top, backdrop_bottom] = backdrop::colors(frame);
        let filaments = &document.setup().filaments;
        let data = gpu_data::Frame {
            backdrop_top,
            perspective: f32::from(frame.view.camera.ortho_height.is_none()),
            backdrop_bottom,
            pixels_per_point: frame.pixels_per_point,
            filaments: std::array::from_fn(|index| {
                filaments.get(index).map_or(glam::Vec4::ZERO, |color| color.to_linear().extend(1.0))
            }),
            filament_count: filaments.len() as u32,
            backdrop_alpha: f32::from(!frame.transparent),
            padding: [0.0; 2],
        };
        let uniform = gpu.buffer("frame", wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&data));
        let group = gpu.bind("frame", &self.layouts[0], [uniform.as_entire_binding()]);
        let groups = ModelGroups::new(gpu, &self.layouts, frame, document, models);
        let opaque = frame.caps.opacity >= 1.0;
        gpu.run("frame", |encoder| {
            let mut pass = target.begin(encoder, region);
            pass.set_bind_group(0, &group, &[]);
            self.backdrop.draw(&mut pass);
            if opaque {
                self.caps.draw(gpu, &mut pass, frame, document, &groups);
            }
            for (index, geometry) in
                models.iter().enumerate().filter_map(|(index, model)| Some((index, model.geometry.as_ref()?)))
            {
                groups.bind(&mut pass, index, false);
                self.surface.draw(
                    gpu,
                    &mut pass,
                    (frame, region),
                    (geometry, document.models()[index].mesh().fit(), &document.cutaway(index).clip),
                    models[index].distant.as_ref(),
                    &groups,
                );
            }
            if !opaque {
                self.caps.draw(gpu, &mut pass, frame, document, &groups);
            }
            self.marks.draw(gpu, &mut pass, frame, document);
            drop(pass);
            if let Some(run) = run {
                let liquid = self.liquid.get_or_insert_with(|| LiquidPass::new(gpu, &self.layouts[0]));
                let grid =
                    (run, document.models()[run.model].mesh().fit(), document.setup().liquid.resolution);
                liquid.draw(gpu, encoder, (target, region), (frame, &group), grid);
            }
            target.resolve(gpu, encoder, &self.resolve, region);
        });
    }
}
