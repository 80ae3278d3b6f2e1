//! One canvas's composite on the GPU, in three pools: nodes lead to masks, and masks to texels.
//! `shaders/shared/lookup.wgsl` reads them.

use std::sync::OnceLock;

use glam::{U64Vec2, Vec3A};

use super::{
    Branching, Gpu, Nodes,
    node_pool::{MOST_NODES, NodePool},
    pool::{FORMAT, Layout, Pool, Span},
};
use crate::{
    layers::{Canvas, Changes},
    tree::{BrickId, Level, Texels},
};

/// A brick's record: for each 32 bits of its mask, those bits and the address of their first value.
/// So a texel is found with no sums over the words before it.
const MASKS: Layout = Layout { label: "mask pool", words_per_block: 32 };

const TEXELS: Layout = Layout { label: "texel pool", words_per_block: 8 };

/// Matches `Tree` in `lookup.wgsl`.
mod gpu_data {
    #[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Tree {
        pub base: u32,
        pub finest: u32,
        pub node_bits: u32,
        pub background_through: f32,
    }
}

/// Set in a record's addresses when the brick has one value for all its texels.
const UNIFORM: u32 = 1 << 31;

/// Where a brick is.
#[derive(Clone, Copy)]
struct Resident {
    /// Of all sheets at its place.
    records: Span,
    values: Span,
    uniform: bool,
}

/// The budget or a pool is used up.
struct Full;

/// What a call to [`Mirror::sync`] changed.
pub enum Synced {
    Nothing,
    /// Leaves within these corners of the cube, and their averages.
    Within(Vec3A, Vec3A),
    Everything,
}

pub struct Mirror {
    nodes: Nodes,
    node_pool: NodePool,
    masks: Pool,
    texels: Pool,
    /// By [`BrickId`].
    residents: Vec<Option<Resident>>,
    /// No finer level is shown. It is the finest of all until the budget is full.
    finest: Level,
    budget: u64,
    /// A level that was left out is tried again once fewer bytes than this are in use.
    retry_below: u64,
    uploaded_node_bytes: u64,
    uniform: wgpu::Buffer,
    /// What that holds.
    tree: gpu_data::Tree,
    /// Made when first asked for after a change, in which a pool may move.
    group: OnceLock<wgpu::BindGroup>,
}

/// What the bricks up to a level take in the mask pool and in the texel pool, but for walls' unused records.
fn least_words(canvas: &Canvas, finest: Level) -> U64Vec2 {
    let shown = canvas.tree().ids().filter(|&id| canvas.tree()[id].key.level() <= finest);
    let values = shown.filter_map(|id| Some(canvas.composite().get(id)?.stored().len() as u64));
    let block = TEXELS.words_per_block.into();
    values.map(|values| U64Vec2::new(MASKS.words_per_block.into(), values.next_multiple_of(block))).sum()
}

impl Mirror {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        // A storage texture has no mipmaps to choose from, which is most of a load's cost on a software driver.
        let pool = |view_dimension| wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::ReadOnly,
            format: FORMAT,
            view_dimension,
        };
        let (volume, array) =
            (pool(wgpu::TextureViewDimension::D3), pool(wgpu::TextureViewDimension::D2Array));
        gpu.layout("pools", wgpu::ShaderStages::FRAGMENT, &[Gpu::UNIFORM, volume, array, array])
    }

    /// `budget` is the most bytes of the pools that may be in use.
    pub fn new(gpu: &Gpu, canvas: &mut Canvas, branching: Branching, budget: u64) -> Self {
        let mut mirror = Self {
            nodes: Nodes::new(branching, canvas.composite().background()),
            node_pool: NodePool::new(gpu, branching),
            masks: Pool::new(gpu, &MASKS),
            texels: Pool::new(gpu, &TEXELS),
            residents: Vec::new(),
            finest: Level::FINEST,
            tree: bytemuck::Zeroable::zeroed(),
            budget,
            retry_below: 0,
            group: OnceLock::new(),
            uploaded_node_bytes: 0,
            uniform: gpu.buffer("tree", wgpu::BufferUsages::UNIFORM, &[0; size_of::<gpu_data::Tree>()]),
        };
        canvas.take_changes();
        mirror.rebuild(gpu, canvas, Level::FINEST);
        mirror.flush(gpu, canvas);
        mirror
    }

    /// Uploads what has changed in the canvas since the last call.
    pub fn sync(&mut self, gpu: &Gpu, canvas: &mut Canvas) -> Synced {
        let ids = match canvas.take_changes() {
            Changes::Bricks(ids) if ids.is_empty() => return Synced::Nothing,
            Changes::Bricks(ids) => Some(ids),
            Changes::Everything => None,
        };
        self.group.take();
        let synced = match ids.map(|ids| self.put_all(gpu, canvas, ids.iter().copied()).map(|()| ids)) {
            Some(Ok(ids)) if self.bytes_in_use() >= self.retry_below => {
                let keys = ids
                    .iter()
                    .map(|&id| canvas.tree()[id].key)
                    .filter(|key| key.level() == self.finest.min(canvas.level()));
                let bounds = keys.map(|key| key.bounds()).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
                bounds.map_or(Synced::Everything, |(min, max)| Synced::Within(min, max))
            }
            Some(Err(Full)) => self.rebuild(gpu, canvas, self.coarser(canvas)),
            _ => self.rebuild(gpu, canvas, Level::FINEST),
        };
        self.flush(gpu, canvas);
        synced
    }

    pub fn bind_group(&self, gpu: &Gpu) -> &wgpu::BindGroup {
        self.group.get_or_init(|| {
            let views = [self.node_pool.view(), self.masks.view(), self.texels.view()];
            let [nodes, masks, texels] = views.each_ref().map(wgpu::BindingResource::TextureView);
            gpu.bind("pools", &Self::layout(gpu), [self.uniform.as_entire_binding(), nodes, masks, texels])
        })
    }

    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    /// The finest level that may be shown.
    pub fn finest(&self) -> Level {
        self.finest
    }

    /// The pools' sizes, free space included.
    pub fn bytes(&self) -> u64 {
        self.node_pool.bytes() + self.masks.bytes() + self.texels.bytes()
    }

    pub fn uploaded_bytes(&self) -> u64 {
        self.uploaded_node_bytes + self.masks.uploaded_bytes + self.texels.uploaded_bytes
    }

    fn bytes_in_use(&self) -> u64 {
        let nodes = self.nodes.count() * self.nodes.branching().cells() * 4;
        nodes as u64 + self.masks.bytes_in_use() + self.texels.bytes_in_use()
    }

    /// Starts again, with the finest level up to `most` that fits.
    fn rebuild(&mut self, gpu: &Gpu, canvas: &Canvas, most: Level) -> Synced {
        self.finest = most;
        loop {
            let (words, is_last) = (least_words(canvas, self.finest), self.finest == Level(0));
            if is_last || 4 * words.element_sum() <= self.budget {
                self.nodes = Nodes::new(self.nodes.branching(), canvas.composite().background());
                self.masks.clear(gpu, words.x);
                self.texels.clear(gpu, words.y);
                self.residents.clear();
                if self.put_all(gpu, canvas, canvas.tree().ids()).is_ok() || is_last {
                    break;
                }
            }
            self.finest = self.coarser(canvas);
        }
        self.retry_below = if self.finest < Level::FINEST { self.bytes_in_use() / 2 } else { 0 };
        Synced::Everything
    }

    /// The finest level that is left when one more is given up.
    fn coarser(&self, canvas: &Canvas) -> Level {
        Level(self.finest.min(canvas.detail().deepest()).0.saturating_sub(1))
    }

    fn put_all(
        &mut self,
        gpu: &Gpu,
        canvas: &Canvas,
        mut ids: impl Iterator<Item = BrickId>,
    ) -> Result<(), Full> {
        self.residents.resize(canvas.tree().brick_count(), None);
        ids.try_for_each(|id| self.put(gpu, canvas, id))
    }

    /// Adds, rewrites or removes a brick, to match the composite.
    fn put(&mut self, gpu: &Gpu, canvas: &Canvas, id: BrickId) -> Result<(), Full> {
        let brick = &canvas.tree()[id];
        let old = self.residents[id.index()].take();
        let twin = canvas.tree().sheets(id).find_map(|id| self.residents[id.index()]);
        let texels = canvas.composite().get(id).filter(|_| brick.key.level() <= self.finest);
        let uniform = matches!(texels, Some(Texels::Constant(_)));
        let kept = old.filter(|old| texels.is_some() && old.uniform == uniform);
        if let (Some(old), None) = (old, kept) {
            self.texels.release(old.values);
        }
        let Some(texels) = texels.map(Texels::stored) else {
            if let (Some(old), None) = (old, twin) {
                self.nodes.set(brick.key, None, None);
                self.masks.release(old.records);
            }
            return Ok(());
        };

        let values =
            kept.map(|kept| kept.values).or_else(|| self.texels.allocate(texels.len())).ok_or(Full)?;
        let words = canvas.tree().sheets(id).count() * MASKS.words_per_block as usize;
        let records =
            old.or(twin).map(|old| old.records).or_else(|| self.masks.allocate(words)).ok_or(Full)?;
        self.texels.write(gpu, values, bytemuck::cast_slice(texels));
        self.residents[id.index()] = Some(Resident { records, values, uniform });
        if kept.is_some() {
            return Ok(());
        }

        let mut next = values.address;
        let entries = bytemuck::cast::<_, [u32; 16]>(brick.mask).map(|bits| {
            next += bits.count_ones();
            [bits, if uniform { values.address | UNIFORM } else { next - bits.count_ones() }]
        });
        self.masks.write(gpu, records.block(brick.key.sheet(), &MASKS), entries.as_flattened());
        self.nodes.set(brick.key, Some(records.address / MASKS.words_per_block), brick.wall);
        let fits = self.bytes_in_use() <= self.budget
            && self.nodes.extent() + u32::from(Level::FINEST.0) < MOST_NODES;
        fits.ok_or(Full)
    }

    fn flush(&mut self, gpu: &Gpu, canvas: &Canvas) {
        let tree = gpu_data::Tree {
            base: self.finest.min(canvas.level()).0.into(),
            finest: self.finest.min(canvas.detail().deepest()).0.into(),
            node_bits: self.nodes.branching().bits(),
            background_through: canvas.composite().background().flat_to_linear().w,
        };
        if std::mem::replace(&mut self.tree, tree) != tree {
            gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&tree));
        }
        self.uploaded_node_bytes += self.node_pool.upload(gpu, &mut self.nodes);
        self.masks.flush(gpu);
        self.texels.flush(gpu);
    }
}
