//! Recording a frame, in as few passes as it allows.

use std::ops::{Deref, DerefMut};

use super::{
    Region, Target,
    pipeline::LEVEL_SHIFT,
    scratch::{Scratch, Uniform},
    target::set_region,
};

/// Keeps one pass into a target's samples open for as long as it can.
pub struct Recorder<'a> {
    encoder: &'a mut wgpu::CommandEncoder,
    pub target: &'a Target,
    pub scratch: &'a mut Scratch,
    pub frame_uniform: &'a Uniform,
    pass: Option<wgpu::RenderPass<'static>>,
}

/// That pass, with room for its vertices.
pub struct Pass<'a> {
    open: &'a mut wgpu::RenderPass<'static>,
    pub scratch: &'a mut Scratch,
}

impl<'a> Recorder<'a> {
    pub fn new(
        encoder: &'a mut wgpu::CommandEncoder,
        target: &'a Target,
        scratch: &'a mut Scratch,
        frame_uniform: &'a Uniform,
    ) -> Self {
        Self { encoder, target, scratch, frame_uniform, pass: None }
    }

    /// It touches only the samples of a region that are on a level.
    pub fn pass(&mut self, region: Region, level: u8) -> Pass<'_> {
        let open = self.pass.get_or_insert_with(|| self.target.begin(self.encoder, region).forget_lifetime());
        set_region(open, region);
        open.set_stencil_reference(u32::from(level) << LEVEL_SHIFT);
        self.frame_uniform.bind(open, 0);
        Pass { open, scratch: self.scratch }
    }

    /// For other passes.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder
    }
}

impl Deref for Pass<'_> {
    type Target = wgpu::RenderPass<'static>;

    fn deref(&self) -> &Self::Target {
        self.open
    }
}

impl DerefMut for Pass<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.open
    }
}
