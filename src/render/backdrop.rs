//! The background. It also resets the depth, as a clear would, but only in the region drawn.

use glam::Vec3;

use super::{Frame, pipeline::PipelineSpec};
use crate::{
    color::Srgb,
    gpu::{Gpu, shaders},
};

/// From top to bottom. Nearly neutral, so that it does not sway the judging of colours.
pub(super) const STUDIO: [Srgb; 2] = [Srgb([0x44, 0x46, 0x4b]), Srgb([0x27, 0x28, 0x2c])];

/// The sRGB values at the top and at the bottom.
pub fn colors(frame: &Frame) -> [Vec3; 2] {
    let [top, bottom] = frame.background.map_or(STUDIO, |color| [color; 2]).map(Srgb::shares);
    frame.rows.map(|share| top + (bottom - top) * share)
}

pub struct BackdropPass {
    pipeline: wgpu::RenderPipeline,
}

impl BackdropPass {
    pub fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout) -> Self {
        let (module, groups) = (shaders::BACKDROP.compile(gpu), [Some(frame_layout)]);
        let spec = PipelineSpec {
            depth: Some(wgpu::CompareFunction::Always),
            ..PipelineSpec::new("backdrop", &module, &groups)
        };
        Self { pipeline: spec.build(gpu) }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.draw(0..3, 0..1);
    }
}
