//! A model that is small on screen, on the GPU as an ordinary textured mesh.
//!
//! There each pixel covers many bricks' worth of surface, and one filtered read gives what the tree
//! needs two walks and sixteen loads for.

use std::sync::Arc;

use image::RgbaImage;
use wgpu::util::{DeviceExt, TextureDataOrder};

use super::{Frame, Geometry, Shading};
use crate::{bake::Distant, gpu::Gpu, mesh::CubeFit, tree::BRICK_SIDE};

/// The texture is used while it has so many pixels for each of the screen's. Nearer than that,
/// resampling would show as blur.
const OVERSAMPLING: f64 = 1.6;

pub struct DistantSkin {
    pub atlas: Arc<Distant>,
    pub geometry: Geometry,
    /// None while the paint is not what was baked.
    pub texture: Option<wgpu::BindGroup>,
}

impl DistantSkin {
    /// Whether a texture of a density will do for a model in a frame.
    pub fn suits(density: f32, frame: &Frame, fit: &CubeFit) -> bool {
        let nearest = frame.view.camera.depth_of(fit.bounds.center()) - fit.bounds.radius();
        let pixel = frame.view.pixel_size(nearest.max(0.0));
        let shows_paint = matches!(frame.shading, Shading::Shaded | Shading::Unlit);
        frame.distant && shows_paint && OVERSAMPLING * fit.size <= pixel * f64::from(density)
    }

    pub(super) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        gpu.layout("distant", wgpu::ShaderStages::FRAGMENT, &[texture, sampler, Gpu::UNIFORM])
    }

    /// From the largest.
    pub fn set_mipmaps(&mut self, gpu: &Gpu, mipmaps: &[RgbaImage]) {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("distant"),
            size: wgpu::Extent3d {
                width: mipmaps[0].width(),
                height: mipmaps[0].height(),
                depth_or_array_layers: 1,
            },
            mip_level_count: mipmaps.len() as u32,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let bytes = mipmaps.iter().map(|mipmap| &mipmap.as_raw()[..]).collect::<Vec<_>>().concat();
        let view = gpu
            .device
            .create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::MipMajor, &bytes)
            .create_view(&Default::default());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("distant"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let level = [(self.atlas.density / BRICK_SIDE as f32).log2(); 4];
        let level = gpu.buffer("distant level", wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&level));
        let resources = [
            wgpu::BindingResource::TextureView(&view),
            wgpu::BindingResource::Sampler(&sampler),
            level.as_entire_binding(),
        ];
        self.texture = Some(gpu.bind("distant", &Self::layout(gpu), resources));
    }

    /// What to draw in a frame, if it is ready and will do.
    pub fn shown(&self, frame: &Frame, fit: &CubeFit) -> Option<(&Geometry, &wgpu::BindGroup)> {
        Some((&self.geometry, self.texture.as_ref().filter(|_| Self::suits(self.atlas.density, frame, fit))?))
    }
}
