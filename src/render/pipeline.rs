//! What the pipelines that draw into a target's samples have in common.

use super::target::{COLOR_FORMAT, DEPTH_FORMAT, SAMPLES};
use crate::gpu::Gpu;

/// The stencil's bits from this one up hold a sample's level among the portals.
pub(super) const LEVEL_SHIFT: u32 = 5;

/// A stencil that passes the samples on the level of the reference, and changes some bits of those, for
/// front and for back faces.
pub(super) fn on_level([front, back]: [wgpu::StencilOperation; 2], write_mask: u32) -> wgpu::StencilState {
    let face = |pass_op| wgpu::StencilFaceState {
        compare: wgpu::CompareFunction::Equal,
        pass_op,
        ..Default::default()
    };
    wgpu::StencilState { front: face(front), back: face(back), read_mask: 0b111 << LEVEL_SHIFT, write_mask }
}

/// What differs between the pipelines that draw into a target's samples. Each shader's entry
/// points are called `vertex` and `fragment`.
pub(super) struct PipelineSpec<'a> {
    pub label: &'a str,
    pub module: &'a wgpu::ShaderModule,
    pub groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub constants: &'a [(&'a str, f64)],
    /// The depth test. None draws into the resolved picture, which has no depth.
    pub depth: Option<wgpu::CompareFunction>,
    pub stencil: wgpu::StencilState,
    pub primitive: wgpu::PrimitiveState,
    pub writes_depth: bool,
    pub writes_color: bool,
    /// By the fragment's alpha.
    pub blended: bool,
}

impl<'a> PipelineSpec<'a> {
    /// For opaque triangles that need no vertices.
    pub fn new(
        label: &'a str,
        module: &'a wgpu::ShaderModule,
        groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    ) -> Self {
        Self {
            label,
            module,
            groups,
            buffers: &[],
            constants: &[],
            depth: Some(wgpu::CompareFunction::Greater),
            stencil: on_level([wgpu::StencilOperation::Keep; 2], 0),
            primitive: Default::default(),
            writes_depth: true,
            writes_color: true,
            blended: false,
        }
    }

    pub fn build(&self, gpu: &Gpu) -> wgpu::RenderPipeline {
        self.build_for(
            gpu,
            &[Some(wgpu::ColorTargetState {
                format: COLOR_FORMAT,
                blend: self.blended.then_some(wgpu::BlendState::ALPHA_BLENDING),
                write_mask: if self.writes_color {
                    wgpu::ColorWrites::ALL
                } else {
                    wgpu::ColorWrites::empty()
                },
            })],
        )
    }

    /// With colour targets of its own.
    pub fn build_for(&self, gpu: &Gpu, targets: &[Option<wgpu::ColorTargetState>]) -> wgpu::RenderPipeline {
        let (label, module) = (Some(self.label), self.module);
        let layout =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: self.groups, immediate_size: 0 };
        let options = || wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: options(),
                buffers: self.buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: options(),
                targets,
            }),
            primitive: self.primitive,
            depth_stencil: self.depth.map(|compare| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(self.writes_depth),
                depth_compare: Some(compare),
                stencil: self.stencil.clone(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: self.depth.map_or(1, |_| SAMPLES),
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}
