//! Wet liquid, and the stains that are not in a layer yet, drawn straight from the state map.
//!
//! Each cell is a soft disc on the surface. The discs are added up on screen, where the scene's own
//! depth says that they are what is seen. A second pass divides the sums through, and lights the
//! result with a normal that the liquid's thickness tilts.

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::{
    Frame, Region, Shading,
    model_groups::gpu_matrices,
    pipeline::PipelineSpec,
    recorder::Recorder,
    target::{attachment, set_region},
};
use crate::{
    gpu::{Gpu, Table, shaders},
    liquid::{Run, SPLAT_RADIUS},
    mesh::CubeFit,
};

const SUMS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// Matches `Scene` in `liquid_splat.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Scene {
    clip_from_cube: glam::Mat4,
    view_from_cube: glam::Mat4,
    cell: f32,
    radius: f32,
    trace: f32,
    density: f32,
}

pub struct LiquidPass {
    frame_layout: wgpu::BindGroupLayout,
    splat_layout: wgpu::BindGroupLayout,
    splat: wgpu::RenderPipeline,
    look_layout: wgpu::BindGroupLayout,
    /// By whether they are lit.
    looks: FxHashMap<bool, wgpu::RenderPipeline>,
    sums: Option<(UVec2, [wgpu::TextureView; 3])>,
}

impl LiquidPass {
    pub fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout) -> Self {
        let texture = |sample_type, multisampled| wgpu::BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled,
        };
        let (depths, sums) = (
            texture(wgpu::TextureSampleType::Depth, true),
            texture(wgpu::TextureSampleType::Float { filterable: false }, false),
        );
        let list = Gpu::storage(true);
        let splat_layout = gpu.layout(
            "liquid splats",
            wgpu::ShaderStages::VERTEX_FRAGMENT,
            &[Gpu::UNIFORM, depths, list, Table::READ, Table::READ, list],
        );
        let (module, groups) =
            (shaders::LIQUID_SPLAT.compile(gpu), [Some(frame_layout), Some(&splat_layout)]);
        let add = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::One,
            dst_factor: wgpu::BlendFactor::One,
            operation: wgpu::BlendOperation::Add,
        };
        let target = Some(wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState { color: add, alpha: add }),
            ..SUMS_FORMAT.into()
        });
        let spec = PipelineSpec { depth: None, ..PipelineSpec::new("liquid splats", &module, &groups) };
        Self {
            splat: spec.build_for(gpu, &[target.clone(), target.clone(), target]),
            look_layout: gpu.layout(
                "liquid look",
                wgpu::ShaderStages::FRAGMENT,
                &[Gpu::UNIFORM, sums, sums, sums],
            ),
            frame_layout: frame_layout.clone(),
            splat_layout,
            looks: FxHashMap::default(),
            sums: None,
        }
    }

    /// After the scene, whose depths it reads.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        (region, level): (Region, u8),
        frame: &Frame,
        (run, fit, resolution): (&Run, &CubeFit, u32),
    ) {
        let (target, frame_uniform) = (recorder.target, recorder.frame_uniform);
        self.sums.take_if(|(size, _)| *size != target.size());
        let make = |_| attachment(gpu, "liquid sums", target.size(), SUMS_FORMAT, 1);
        let (_, sums) = self.sums.get_or_insert_with(|| (target.size(), std::array::from_fn(make)));
        let ((view_from_cube, clip_from_cube), look, map) = (gpu_matrices(frame, fit), run.look(), run.map());
        let scene = Scene {
            clip_from_cube,
            view_from_cube,
            cell: (resolution as f32).recip(),
            radius: SPLAT_RADIUS,
            trace: look.trace,
            density: look.density,
        };
        let scene = gpu.buffer("liquid scene", wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&scene));
        let ([places, grounds, states, stains], depths) = (map.resources, target.depths());
        let resources = [
            scene.as_entire_binding(),
            wgpu::BindingResource::TextureView(&depths),
            places,
            grounds,
            states,
            stains,
        ];
        let cleared = sums.each_ref().map(|view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        });
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("liquid splats"),
            color_attachments: &cleared,
            ..Default::default()
        };
        let mut pass = recorder.encoder().begin_render_pass(&descriptor);
        set_region(&mut pass, region);
        pass.set_pipeline(&self.splat);
        frame_uniform.bind(&mut pass, 0);
        pass.set_bind_group(1, &gpu.bind("liquid splats", &self.splat_layout, resources), &[]);
        pass.draw(0..3 * map.cells, 0..1);
        drop(pass);

        let lit = frame.shading != Shading::Unlit;
        let pipeline = self.looks.entry(lit).or_insert_with(|| {
            let (module, groups) =
                (shaders::LIQUID_LOOK.compile(gpu), [Some(&self.frame_layout), Some(&self.look_layout)]);
            let (constants, depth) = (&[("LIT", f64::from(lit))], Some(wgpu::CompareFunction::Always));
            PipelineSpec {
                constants,
                depth,
                writes_depth: false,
                blended: true,
                ..PipelineSpec::new("liquid look", &module, &groups)
            }
            .build(gpu)
        });
        let density =
            gpu.buffer("liquid density", wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&[look.density; 4]));
        let [tints, amounts, slopes] = sums.each_ref().map(wgpu::BindingResource::TextureView);
        let mut pass = recorder.pass(region, level);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            1,
            &gpu.bind(
                "liquid look",
                &self.look_layout,
                [density.as_entire_binding(), tints, amounts, slopes],
            ),
            &[],
        );
        pass.draw(0..3, 0..1);
    }
}
