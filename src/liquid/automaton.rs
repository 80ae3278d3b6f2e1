//! The state map on the GPU, and the kernels that work on it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    UNIT,
    ground::gpu_data::{Ground, Links, Place},
};
use crate::{
    document::LiquidSettings,
    gpu::{Gpu, GpuError, Record, Table, shaders},
};

/// The links of so many take 128 MiB.
pub const MOST_CELLS: usize = 1 << 22;

/// As in `liquid_step.wgsl`.
const WORKGROUP: usize = 256;

/// Once in so many steps, dry surface holds nothing back. So liquid that stands against it creeps on
/// by a cell, and a pool's edge ends level, while running liquid has long found a way round.
const LAPSE: u32 = 256;

/// At this depth, in cells, the square in the pressure is as large as the linear part. As in `liquid_step.wgsl`.
const STIFF_DEPTH: f32 = 6.0;

/// The words that `liquid.wgsl` describes.
pub type State = Record;
pub type Stain = [u32; 4];

/// An entry of the `pour` kernel's work.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Addition {
    pub cell: u32,
    pub mass: u32,
    /// Linear. The fourth has flags.
    pub color: [u16; 4],
}

impl Addition {
    /// The cell is put to rest.
    pub const RESTS: u16 = 1 << 15;
    /// What the cell held is dropped first.
    pub const REPLACES: u16 = 1 << 14;
}

/// One brick's result from the `census` kernel.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    pub wet_cells: u32,
    pub wet: u32,
    /// It may wrap round; its growth is what counts.
    pub dried: u32,
    pub newly_dripped: u32,
    pub moment: [f32; 3],
    /// In cells.
    pub greatest_depth: f32,
}

/// Matches `Rules` in `liquid_step.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Rules {
    pub film: f32,
    pub fluidity: f32,
    pressure: f32,
    tension: f32,
    evaporation: f32,
    step: u32,
    padding: [u32; 2],
}

impl Rules {
    pub fn new(&LiquidSettings { viscosity, spread, drying, .. }: &LiquidSettings, step: u32) -> Self {
        Self {
            film: 0.025 + 0.2 * viscosity,
            fluidity: 0.7 * 0.05f32.powf(viscosity),
            pressure: 0.1 + 0.6 * spread,
            tension: if step % LAPSE == LAPSE - 1 { 0.0 } else { 4.5 * (1.0 - spread) },
            evaporation: 0.004 * drying * drying,
            step,
            padding: [0; 2],
        }
    }

    /// How far liquid of this depth raises a cell's head. Both are in cells.
    pub fn lift(&self, depth: f32) -> f32 {
        self.pressure * depth * (1.0 + depth / STIFF_DEPTH)
    }

    /// The inverse of [`Self::lift`].
    pub fn depth(&self, lift: f32) -> f32 {
        STIFF_DEPTH * ((0.25 + lift.max(0.0) / (self.pressure * STIFF_DEPTH)).sqrt() - 0.5)
    }

    /// What a cell holds at this head.
    pub fn mass(&self, ground: &Ground, head: f32) -> u32 {
        (self.depth(head - ground.height()) * ground.area() * UNIT) as u32
    }
}

/// Compiled once for a GPU.
#[derive(Clone)]
pub struct Kernels {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    step: wgpu::ComputePipeline,
    pour: wgpu::ComputePipeline,
    repeat: wgpu::ComputePipeline,
    census: wgpu::ComputePipeline,
}

impl Kernels {
    pub fn new(gpu: &Gpu) -> Self {
        let (list, table, sums) = (Gpu::storage(true), Table::READ, Gpu::storage(false));
        let types = [Gpu::UNIFORM, list, table, table, list, table, Table::WRITE, sums, sums];
        let (layout, module) =
            (gpu.layout("liquid", wgpu::ShaderStages::COMPUTE, &types), shaders::LIQUID_STEP.compile(gpu));
        let groups = wgpu::PipelineLayoutDescriptor {
            label: Some("liquid"),
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        };
        let groups = gpu.device.create_pipeline_layout(&groups);
        let [step, pour, repeat, census] = ["step", "pour", "repeat", "census"].map(|name| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: Some(&groups),
                module: &module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        Self { gpu: gpu.clone(), layout, step, pour, repeat, census }
    }
}

/// A list for a kernel, on the GPU.
pub struct Work {
    buffer: wgpu::Buffer,
    pub count: usize,
}

/// What drawing reads.
pub struct LiquidMap<'a> {
    pub cells: u32,
    /// Places, grounds, states and stains.
    pub resources: [wgpu::BindingResource<'a>; 4],
}

pub struct Automaton {
    kernels: Kernels,
    capacity: usize,
    links: Table,
    grounds: Table,
    places: wgpu::Buffer,
    /// The current one first.
    states: [Table; 2],
    stains: wgpu::Buffer,
    /// Stands in for the tallies where a kernel has none.
    unused: wgpu::Buffer,
}

impl Automaton {
    pub fn new(kernels: Kernels, capacity: usize) -> Self {
        let buffer = |label, each: usize| kernels.gpu.empty_storage(label, each * capacity);
        let table = |label, each: usize| Table::new(&kernels.gpu, label, each * capacity);
        Self {
            capacity,
            links: table("links", size_of::<Links>()),
            grounds: table("grounds", size_of::<Ground>()),
            places: buffer("places", size_of::<Place>()),
            states: [(); 2].map(|()| table("state map", size_of::<State>())),
            stains: buffer("stains", size_of::<Stain>()),
            unused: kernels.gpu.empty_storage("no tallies", size_of::<Tally>()),
            kernels,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.tables().into_iter().map(Table::bytes).sum::<u64>() + self.places.size() + self.stains.size()
    }

    fn tables(&self) -> [&Table; 4] {
        [&self.links, &self.grounds, &self.states[0], &self.states[1]]
    }

    pub fn map(&self, cells: usize) -> LiquidMap<'_> {
        let [places, stains] = [&self.places, &self.stains].map(wgpu::Buffer::as_entire_binding);
        LiquidMap {
            cells: cells as u32,
            resources: [places, self.grounds.binding(), self.states[0].binding(), stains],
        }
    }

    /// New cells are at rest, because their words are zero.
    pub fn make_room(&mut self, cells: usize) {
        if cells > self.capacity {
            let larger = Self::new(self.kernels.clone(), (cells + cells / 2).min(MOST_CELLS));
            self.kernels.gpu.run("grow the state map", |encoder| {
                for (old, new) in self.tables().into_iter().zip(larger.tables()) {
                    old.copy_to(encoder, new);
                }
                for (old, new) in [(&self.places, &larger.places), (&self.stains, &larger.stains)] {
                    encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size());
                }
            });
            *self = larger;
        }
    }

    pub fn set_ground(&self, first: usize, links: &[Links], grounds: &[Ground], places: &[Place]) {
        let gpu = &self.kernels.gpu;
        self.links.write(gpu, first, links);
        self.grounds.write(gpu, first, grounds);
        gpu.queue.write_buffer(
            &self.places,
            (first * size_of::<Place>()) as u64,
            bytemuck::cast_slice(places),
        );
    }

    pub fn set_stains(&self, stains: &[Stain]) {
        self.kernels.gpu.queue.write_buffer(&self.stains, 0, bytemuck::cast_slice(stains));
    }

    /// None for an empty list.
    pub fn work<T: Pod>(&self, entries: &[T]) -> Option<Work> {
        let buffer = || {
            self.kernels.gpu.buffer("liquid work", wgpu::BufferUsages::STORAGE, bytemuck::cast_slice(entries))
        };
        (!entries.is_empty()).then(|| Work { buffer: buffer(), count: entries.len() })
    }

    fn dispatch(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        kernel: &wgpu::ComputePipeline,
        rules: &Rules,
        work: &Work,
        tallies: &wgpu::Buffer,
    ) {
        let Kernels { gpu, layout, .. } = &self.kernels;
        let rules = gpu.buffer("rules", wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(rules));
        let [links, grounds, before, after] = self.tables().map(Table::binding);
        let [rules, list, places, stains, tallies] =
            [&rules, &work.buffer, &self.places, &self.stains, tallies].map(wgpu::Buffer::as_entire_binding);
        let resources = [rules, list, links, grounds, places, before, after, stains, tallies];
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("liquid"), ..Default::default() });
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, &gpu.bind("liquid", layout, resources), &[]);
        pass.dispatch_workgroups(work.count.div_ceil(WORKGROUP) as u32, 1, 1);
    }

    /// No cell may be listed twice.
    pub fn pour(&mut self, rules: &Rules, additions: &[Addition]) {
        if let Some(work) = self.work(additions) {
            self.kernels.gpu.clone().run("pour", |encoder| self.add(encoder, rules, &work));
        }
    }

    /// A kernel cannot write the states that it reads, so it takes two to change both.
    fn add(&mut self, encoder: &mut wgpu::CommandEncoder, rules: &Rules, additions: &Work) {
        for kernel in [&self.kernels.pour, &self.kernels.repeat] {
            self.dispatch(encoder, kernel, rules, additions, &self.unused);
            self.states.reverse();
        }
    }

    /// One step for each of `rules`, with the taps' additions before it.
    pub fn step(&mut self, rules: impl Iterator<Item = Rules>, cells: &Work, taps: &[Work]) {
        self.kernels.gpu.clone().run("liquid steps", |encoder| {
            for rules in rules {
                taps.iter().for_each(|tap| self.add(encoder, &rules, tap));
                self.dispatch(encoder, &self.kernels.step, &rules, cells, &self.unused);
                self.states.reverse();
            }
        });
    }

    /// For bricks, each given by its first and its end cell.
    pub fn census(&self, bricks: &[[u32; 2]]) -> Result<Vec<Tally>, GpuError> {
        let Some(work) = self.work(bricks) else { return Ok(Vec::new()) };
        let gpu = &self.kernels.gpu;
        let tallies = gpu.empty_storage("tallies", bricks.len() * size_of::<Tally>());
        gpu.run("census", |encoder| {
            self.dispatch(encoder, &self.kernels.census, &Rules::zeroed(), &work, &tallies)
        });
        gpu.read(&tallies, bricks.len())
    }

    /// The states of so many cells, of which only those in `ranges` are read. The others are zero.
    pub fn read_states(&self, cells: usize, ranges: &[Range<usize>]) -> Result<Vec<State>, GpuError> {
        let packed = self.states[0].read(&self.kernels.gpu, ranges)?;
        let mut states = vec![[0; 4]; cells];
        ranges.iter().cloned().flatten().zip(packed).for_each(|(cell, state)| states[cell] = state);
        Ok(states)
    }

    pub fn read(&self, cells: usize) -> Result<(Vec<State>, Vec<Stain>), GpuError> {
        let gpu = &self.kernels.gpu;
        Ok((self.states[0].read(gpu, std::slice::from_ref(&(0..cells)))?, gpu.read(&self.stains, cells)?))
    }
}
