//! Polygons of one colour, projected on the CPU: stencil shapes, outlines and tints.

use std::ops::Range;

use glam::{DMat4, DVec3, Vec2, Vec4};

use super::{
    Frame,
    pipeline::PipelineSpec,
    recorder::Pass,
    scratch::{Scratch, Vertices},
};
use crate::gpu::Gpu;

/// Matches the inputs of `flat.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    clip: Vec4,
    color: Vec4,
    dashes: Vec4,
}

const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4],
};

pub fn spec<'a>(label: &'a str, module: &'a wgpu::ShaderModule) -> PipelineSpec<'a> {
    PipelineSpec { buffers: &[Some(VERTEX_LAYOUT)], ..PipelineSpec::new(label, module, &[]) }
}

/// A convex polygon's triangles.
pub fn fan<T: Copy>(polygon: &[T]) -> impl Iterator<Item = T> {
    polygon.windows(2).skip(1).flat_map(|edge| [polygon[0], edge[0], edge[1]])
}

pub struct Polygons {
    clip_from_world: DMat4,
    vertices: Vec<Vertex>,
}

impl Polygons {
    pub fn new(frame: &Frame) -> Self {
        let clip_from_world = frame.view.clip_from_view(frame.extent) * frame.view.view_from_world();
        let unit = if frame.view.camera.ortho_height.is_some() { 1.0 } else { frame.bounds.longest_side() };
        Self { clip_from_world: clip_from_world / unit, vertices: Vec::new() }
    }

    /// Adds triangles in the world, and returns their vertices. The colour is sRGB with an alpha.
    pub fn add(&mut self, corners: impl Iterator<Item = DVec3>, color: Vec4) -> Range<u32> {
        self.add_dashed(corners, color, Vec2::ZERO)
    }

    /// The same with so many dashes to a pixel, in x and in y.
    pub fn add_dashed(
        &mut self,
        corners: impl Iterator<Item = DVec3>,
        color: Vec4,
        dashes: Vec2,
    ) -> Range<u32> {
        let (first, dashes) = (self.vertices.len() as u32, dashes.extend(0.0).extend(0.0));
        self.vertices.extend(corners.map(|corner| Vertex {
            clip: (self.clip_from_world * corner.extend(1.0)).as_vec4(),
            color,
            dashes,
        }));
        first..self.vertices.len() as u32
    }

    pub fn draw(&self, gpu: &Gpu, pass: &mut Pass, pipeline: &wgpu::RenderPipeline) {
        if let Some(vertices) = self.upload(gpu, pass.scratch) {
            pass.set_pipeline(pipeline);
            vertices.bind(pass);
            pass.draw(0..self.vertices.len() as u32, 0..1);
        }
    }

    /// None if there are none.
    pub fn upload(&self, gpu: &Gpu, scratch: &mut Scratch) -> Option<Vertices> {
        (!self.vertices.is_empty()).then(|| scratch.vertices(gpu, &self.vertices))
    }
}
