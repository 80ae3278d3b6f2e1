//! The textures that a frame is drawn into, and the way from them to a picture.
//!
//! Colours are stored sRGB-encoded in a plain format, as egui wants them. The samples are kept
//! from frame to frame, and are resolved by a shader, because a render pass's own resolve covers
//! the whole picture however little of it changed.

use glam::UVec2;
use image::RgbaImage;

use super::{Region, pipeline::PipelineSpec};
use crate::gpu::{Gpu, GpuError, shaders};

pub(super) const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth24PlusStencil8;
pub(super) const SAMPLES: u32 = 4;

pub struct Target {
    samples: wgpu::TextureView,
    /// For the shader that resolves them.
    samples_group: wgpu::BindGroup,
    depth: wgpu::TextureView,
    picture: wgpu::TextureView,
}

impl Target {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let samples = attachment(gpu, "samples", size, COLOR_FORMAT, SAMPLES);
        Self {
            samples_group: gpu.bind(
                "samples",
                &samples_layout(gpu),
                [wgpu::BindingResource::TextureView(&samples)],
            ),
            samples,
            depth: attachment(gpu, "depth", size, DEPTH_FORMAT, SAMPLES),
            picture: attachment(gpu, "picture", size, COLOR_FORMAT, 1),
        }
    }

    /// For a shader to read.
    pub(super) fn depths(&self) -> wgpu::TextureView {
        self.depth.texture().create_view(&wgpu::TextureViewDescriptor {
            aspect: wgpu::TextureAspect::DepthOnly,
            ..Default::default()
        })
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.picture.texture().width(), self.picture.texture().height())
    }

    pub fn picture(&self) -> &wgpu::TextureView {
        &self.picture
    }

    /// A pass into the samples.
    pub(super) fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        region: Region,
    ) -> wgpu::RenderPass<'a> {
        begin_pass(encoder, "scene", &self.samples, Some(&self.depth), region)
    }

    pub(super) fn resolve_pipeline(gpu: &Gpu) -> wgpu::RenderPipeline {
        let (layout, module) = (samples_layout(gpu), &shaders::RESOLVE.compile(gpu));
        let groups = &[Some(&layout)];
        PipelineSpec { depth: None, ..PipelineSpec::new("resolve", module, groups) }.build(gpu)
    }

    pub(super) fn resolve(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        region: Region,
    ) {
        let mut pass = begin_pass(encoder, "resolve", &self.picture, None, region);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.samples_group, &[]);
        pass.draw(0..3, 0..1);
    }

    /// Waits for the picture, and copies it to the CPU.
    pub fn read(&self, gpu: &Gpu) -> Result<RgbaImage, GpuError> {
        let (texture, size) = (self.picture.texture(), self.size());
        let stride = (4 * size.x).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes: Vec<u8> = gpu.read_with(u64::from(stride) * u64::from(size.y), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        })?;
        Ok(RgbaImage::from_fn(size.x, size.y, |x, y| {
            let at = (y * stride + 4 * x) as usize;
            image::Rgba([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
        }))
    }
}

fn samples_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let samples = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: true,
    };
    gpu.layout("samples", wgpu::ShaderStages::FRAGMENT, &[samples])
}

/// A pass that touches nothing outside the region.
fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    color: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
    region: Region,
) -> wgpu::RenderPass<'a> {
    fn keep<V>() -> wgpu::Operations<V> {
        wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store }
    }
    let color =
        wgpu::RenderPassColorAttachment { view: color, depth_slice: None, resolve_target: None, ops: keep() };
    let depth = depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(keep()),
        stencil_ops: Some(keep()),
    });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(color)],
        depth_stencil_attachment: depth,
        ..Default::default()
    });
    set_region(&mut pass, region);
    pass
}

pub(super) fn set_region(pass: &mut wgpu::RenderPass, region: Region) {
    let size = region.max - region.min;
    pass.set_scissor_rect(region.min.x, region.min.y, size.x, size.y);
}

/// A texture to draw into and then read.
pub(super) fn attachment(
    gpu: &Gpu,
    label: &str,
    size: UVec2,
    format: wgpu::TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::RENDER_ATTACHMENT
            | Usage::TEXTURE_BINDING
            | if sample_count == 1 { Usage::COPY_SRC } else { Usage::empty() },
        view_formats: &[],
    };
    gpu.device.create_texture(&descriptor).create_view(&Default::default())
}
