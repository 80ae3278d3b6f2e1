//! A growing heap on the GPU, for masks or for texels.
//!
//! It is an array texture, because a painted model outgrows the 128 MiB of a storage binding. A
//! stroke changes thousands of short runs a frame, and a copy for each would cost more than the
//! painting. So changes go up packed in one buffer, and `shaders/scatter.wgsl` puts them in place.

use rustc_hash::FxHashMap;

use super::{Gpu, device::texture_bytes, shaders};

/// Of all pools. DirectX 12 promises loads from a storage texture only for formats of one 32-bit number.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// A layer's side, in words. `pool.wgsl` has the same number.
const SIDE: u32 = 1024;
const MOST_LAYERS: u32 = wgpu::Limits::defaults().max_texture_array_layers;
const MOST_WORDS: u32 = MOST_LAYERS * SIDE * SIDE;

/// As in `scatter.wgsl`.
const WORKGROUP: u32 = 64;

/// Staged changes go up once there are this many words, which keeps a batch within one dispatch.
const BATCH_WORDS: usize = 1 << 21;

/// What a pool holds. Space is handed out and uploaded in whole blocks.
pub struct Layout {
    pub label: &'static str,
    pub words_per_block: u32,
}

/// A run of blocks.
#[derive(Clone, Copy)]
pub struct Span {
    /// Of its first word.
    pub address: u32,
    blocks: u32,
}

impl Span {
    /// One of its blocks.
    pub fn block(self, index: usize, layout: &Layout) -> Self {
        Self { address: self.address + index as u32 * layout.words_per_block, blocks: 1 }
    }
}

pub struct Pool {
    layout: &'static Layout,
    texture: wgpu::Texture,
    scatter: wgpu::ComputePipeline,
    /// The address after the last that was ever handed out.
    end: u32,
    /// Where that is about to be, so that the pool need not grow there step by step.
    expected_end: u32,
    words_in_use: u64,
    /// Addresses, by length in blocks. Bricks come in few sizes, so a gap is soon filled again.
    free: FxHashMap<u32, Vec<u32>>,
    /// For each block, its address and then its words.
    staged: Vec<u32>,
    pub uploaded_bytes: u64,
}

impl Layout {
    /// With no layers, it is a single word that stands in for an empty pool.
    fn descriptor(&self, layers: u32) -> wgpu::TextureDescriptor<'static> {
        let side = if layers == 0 { 1 } else { SIDE };
        use wgpu::TextureUsages as Usage;
        wgpu::TextureDescriptor {
            label: Some(self.label),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layers.max(1) },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: Usage::STORAGE_BINDING | Usage::COPY_DST | Usage::COPY_SRC,
            view_formats: &[],
        }
    }
}

impl Pool {
    pub fn new(gpu: &Gpu, layout: &'static Layout) -> Self {
        let constants = [("WORDS_PER_BLOCK", f64::from(layout.words_per_block))];
        let scatter = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(layout.label),
            layout: None,
            module: &shaders::SCATTER.compile(gpu),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                ..Default::default()
            },
            cache: None,
        });
        let texture = gpu.device.create_texture(&layout.descriptor(0));
        let (free, staged) = Default::default();
        Self {
            layout,
            texture,
            scatter,
            end: 0,
            expected_end: 0,
            words_in_use: 0,
            free,
            staged,
            uploaded_bytes: 0,
        }
    }

    pub fn view(&self) -> wgpu::TextureView {
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        self.texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
    }

    pub fn bytes(&self) -> u64 {
        texture_bytes(&self.texture)
    }

    pub fn bytes_in_use(&self) -> u64 {
        self.words_in_use * 4
    }

    /// Frees everything and gives the memory back, before about so many words are written.
    pub fn clear(&mut self, gpu: &Gpu, expected_words: u64) {
        self.expected_end = expected_words.min(MOST_WORDS.into()) as u32;
        (self.end, self.words_in_use, self.free, self.staged) = Default::default();
        self.texture = gpu.device.create_texture(&self.layout.descriptor(0));
    }

    /// None if the pool cannot grow any more.
    pub fn allocate(&mut self, words: usize) -> Option<Span> {
        let blocks = (words as u32).div_ceil(self.layout.words_per_block);
        let words = blocks * self.layout.words_per_block;
        let address = self.free.get_mut(&blocks).and_then(Vec::pop).or_else(|| {
            let end = self.end + words;
            (end <= MOST_WORDS).then(|| std::mem::replace(&mut self.end, end))
        })?;
        self.words_in_use += u64::from(words);
        Some(Span { address, blocks })
    }

    pub fn release(&mut self, span: Span) {
        self.words_in_use -= u64::from(span.blocks * self.layout.words_per_block);
        self.free.entry(span.blocks).or_default().push(span.address);
    }

    /// Takes effect at the next [`Self::flush`] at the latest, before which a span is written once.
    pub fn write(&mut self, gpu: &Gpu, span: Span, words: &[u32]) {
        let addresses = (span.address..).step_by(self.layout.words_per_block as usize);
        for (address, block) in addresses.zip(words.chunks(self.layout.words_per_block as usize)) {
            self.staged.push(address);
            self.staged.extend_from_slice(block);
            self.staged.extend(std::iter::repeat_n(0, self.layout.words_per_block as usize - block.len()));
        }
        if self.staged.len() >= BATCH_WORDS {
            self.flush(gpu);
        }
    }

    pub fn flush(&mut self, gpu: &Gpu) {
        if self.staged.is_empty() {
            return;
        }
        let needed = self.end.max(self.expected_end).div_ceil(SIDE * SIDE);
        if needed > self.texture.depth_or_array_layers() || self.texture.width() < SIDE {
            // A whole painting needs little to spare. One that grows by strokes should seldom be copied.
            let layers =
                (needed + needed / 8).max(self.texture.depth_or_array_layers() * 5 / 4).min(MOST_LAYERS);
            let old = std::mem::replace(
                &mut self.texture,
                gpu.device.create_texture(&self.layout.descriptor(layers)),
            );
            gpu.run("grow a pool", |encoder| {
                encoder.copy_texture_to_texture(
                    old.as_image_copy(),
                    self.texture.as_image_copy(),
                    old.size(),
                );
            });
        }
        let label = self.layout.label;
        let changes = gpu.buffer(label, wgpu::BufferUsages::STORAGE, bytemuck::cast_slice(&self.staged));
        let view = self.view();
        let resources = [changes.as_entire_binding(), wgpu::BindingResource::TextureView(&view)];
        let group = gpu.bind(label, &self.scatter.get_bind_group_layout(0), resources);
        let blocks = (self.staged.len() / (self.layout.words_per_block as usize + 1)) as u32;
        gpu.run(label, |encoder| {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some(label),
                ..Default::default()
            });
            pass.set_pipeline(&self.scatter);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups((blocks * self.layout.words_per_block).div_ceil(WORKGROUP), 1, 1);
        });
        self.uploaded_bytes += changes.size();
        self.staged.clear();
    }
}
