//! The uniforms and vertices that last for one frame.
//!
//! A GPU draws a small model in less time than it takes to make a few buffers and bind groups, and each
//! portal's view would need its own. So they lie side by side in one buffer, and go up in one copy.

use bytemuck::Pod;

use crate::gpu::Gpu;

/// Enough for a thousand models' uniforms. What does not fit gets a buffer of its own.
const CAPACITY: usize = 1 << 18;
const ALIGNMENT: usize = wgpu::Limits::defaults().min_uniform_buffer_offset_alignment as usize;
/// A binding shows so many bytes from its offset.
const LARGEST_UNIFORM: usize = 512;

pub struct Scratch {
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
    /// What the buffer is to hold.
    bytes: Vec<u8>,
}

#[derive(Clone)]
pub struct Uniform {
    group: wgpu::BindGroup,
    offset: u32,
}

impl Uniform {
    pub fn bind(&self, pass: &mut wgpu::RenderPass, index: u32) {
        pass.set_bind_group(index, &self.group, &[self.offset]);
    }
}

pub struct Vertices {
    buffer: wgpu::Buffer,
    offset: u64,
}

impl Vertices {
    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.buffer.slice(self.offset..));
    }
}

impl Scratch {
    /// Of any [`Uniform`].
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let ty = wgpu::BufferBindingType::Uniform;
        let uniform = wgpu::BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: None };
        gpu.layout("scratch", wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform])
    }

    pub fn new(gpu: &Gpu) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::VERTEX;
        let buffer = gpu.empty("scratch", usage, (CAPACITY + LARGEST_UNIFORM) as u64);
        Self { group: group_of(gpu, &buffer), buffer, bytes: Vec::new() }
    }

    pub fn uniform<T: Pod>(&mut self, gpu: &Gpu, value: &T) -> Uniform {
        const { assert!(size_of::<T>() <= LARGEST_UNIFORM) };
        let bytes = bytemuck::bytes_of(value);
        match self.push(bytes) {
            Some(offset) => Uniform { group: self.group.clone(), offset },
            None => {
                let padded = [bytes, &[0; LARGEST_UNIFORM][bytes.len()..]].concat();
                let buffer = gpu.buffer("uniform", wgpu::BufferUsages::UNIFORM, &padded);
                Uniform { group: group_of(gpu, &buffer), offset: 0 }
            }
        }
    }

    pub fn vertices(&mut self, gpu: &Gpu, vertices: &[impl Pod]) -> Vertices {
        let bytes = bytemuck::cast_slice(vertices);
        match self.push(bytes) {
            Some(offset) => Vertices { buffer: self.buffer.clone(), offset: offset.into() },
            None => Vertices { buffer: gpu.buffer("vertices", wgpu::BufferUsages::VERTEX, bytes), offset: 0 },
        }
    }

    /// Comes before the frame is submitted, and makes room for the next.
    pub fn upload(&mut self, gpu: &Gpu) {
        gpu.queue.write_buffer(&self.buffer, 0, &self.bytes);
        self.bytes.clear();
    }

    /// Their offset, if they fit.
    fn push(&mut self, bytes: &[u8]) -> Option<u32> {
        let offset = self.bytes.len();
        (offset + bytes.len() <= CAPACITY).then(|| {
            self.bytes.extend_from_slice(bytes);
            self.bytes.resize(self.bytes.len().next_multiple_of(ALIGNMENT), 0);
            offset as u32
        })
    }
}

fn group_of(gpu: &Gpu, buffer: &wgpu::Buffer) -> wgpu::BindGroup {
    let binding =
        wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(LARGEST_UNIFORM as u64) };
    gpu.bind("scratch", &Scratch::layout(gpu), [wgpu::BindingResource::Buffer(binding)])
}
