//! The indirection pool on the GPU: a 3D texture of N×N×N nodes.

use super::{
    Branching, Gpu, Nodes,
    device::texture_bytes,
    nodes::{NODES_PER_ROW, place},
    pool::FORMAT,
};

/// A child's place is three bytes.
pub const MOST_NODES: u32 = NODES_PER_ROW * NODES_PER_ROW * 256;

pub struct NodePool {
    texture: wgpu::Texture,
}

fn descriptor(branching: Branching, nodes: u32) -> wgpu::TextureDescriptor<'static> {
    let side = NODES_PER_ROW * branching.side();
    let height = nodes.div_ceil(NODES_PER_ROW).next_power_of_two().min(NODES_PER_ROW) * branching.side();
    let depth = nodes.div_ceil(NODES_PER_ROW.pow(2)).next_power_of_two() * branching.side();
    wgpu::TextureDescriptor {
        label: Some("indirection pool"),
        size: wgpu::Extent3d { width: side, height, depth_or_array_layers: depth },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D3,
        format: FORMAT,
        usage: wgpu::TextureUsages::STORAGE_BINDING
            | wgpu::TextureUsages::COPY_DST
            | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    }
}

impl NodePool {
    pub fn new(gpu: &Gpu, branching: Branching) -> Self {
        Self { texture: gpu.device.create_texture(&descriptor(branching, 1)) }
    }

    pub fn view(&self) -> wgpu::TextureView {
        self.texture.create_view(&Default::default())
    }

    pub fn bytes(&self) -> u64 {
        texture_bytes(&self.texture)
    }

    /// Uploads the nodes that changed, or all of them when the pool has to double, and returns how many bytes that took.
    pub fn upload(&mut self, gpu: &Gpu, nodes: &mut Nodes) -> u64 {
        let mut changed = nodes.take_changed();
        let needed = descriptor(nodes.branching(), nodes.extent());
        if needed.size.depth_or_array_layers > self.texture.depth_or_array_layers()
            || needed.size.height > self.texture.height()
        {
            self.texture = gpu.device.create_texture(&needed);
            changed = (0..nodes.extent()).collect();
        }
        let side = nodes.branching().side();
        let (mut block, mut uploaded) = (Vec::new(), 0);
        // Nodes that lie side by side go up as one block.
        for run in changed.chunk_by(|&a, &b| a + 1 == b && b % NODES_PER_ROW != 0) {
            block.clear();
            for row in 0..(side * side) as usize {
                for &node in run {
                    block.extend_from_slice(&nodes.node(node)[row * side as usize..][..side as usize]);
                }
            }
            let (corner, width) = (place(run[0]) * side, run.len() as u32 * side);
            let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: corner.z };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() },
                bytemuck::cast_slice(&block),
                wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(4 * width),
                    rows_per_image: Some(side),
                },
                wgpu::Extent3d { width, height: side, depth_or_array_layers: side },
            );
            uploaded += size_of_val(&*block) as u64;
        }
        uploaded
    }
}
