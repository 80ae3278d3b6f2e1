//! Opening a GPU, and waiting for it.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, OnceLock},
};

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error(
        "no usable graphics driver was found ({0}); install your GPU's Vulkan, Metal or DirectX 12 driver, \
         or on Debian and Ubuntu the packages libvulkan1 and mesa-vulkan-drivers, which need no GPU"
    )]
    NoDriver(String),
    #[error("the GPU stopped answering ({0})")]
    Lost(String),
    #[error("the GPU ran out of memory")]
    OutOfMemory,
}

/// Cheap to clone. Everything here stays within wgpu's default limits.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The adapter's.
    pub name: String,
    /// Whether it is the CPU in disguise.
    pub is_software: bool,
    /// The first, after which nothing on the device can be trusted.
    failure: Arc<OnceLock<GpuError>>,
    /// Where work is kept in place of being submitted.
    held: Option<Arc<Mutex<Vec<wgpu::CommandBuffer>>>>,
}

impl Gpu {
    /// The longest side of a picture, in pixels.
    pub const LARGEST_PICTURE: u32 = wgpu::Limits::defaults().max_texture_dimension_2d;

    /// The backends that have compute shaders and storage textures on every device.
    pub fn instance_descriptor() -> wgpu::InstanceDescriptor {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..descriptor }.with_env()
    }

    pub fn device_descriptor() -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor { label: Some("octopaint"), ..Default::default() }
    }

    /// Opens one with no window.
    pub fn open() -> Result<Self, GpuError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter =
            pollster::block_on(wgpu::Instance::new(Self::instance_descriptor()).request_adapter(&options))
                .map_err(|_| GpuError::NoDriver("there is no adapter".to_owned()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Self::device_descriptor()))
            .map_err(|error| GpuError::NoDriver(error.to_string()))?;
        Ok(Self::new(&adapter, device, queue))
    }

    pub fn new(adapter: &wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let failure = Arc::<OnceLock<GpuError>>::default();
        let (lost, failed) = (Arc::clone(&failure), Arc::clone(&failure));
        device.set_device_lost_callback(move |_, _| {
            _ = lost.set(GpuError::Lost("its device was lost".to_owned()))
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            _ = failed.set(match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
                other => GpuError::Lost(other.to_string()),
            });
        }));
        let wgpu::AdapterInfo { name, device_type, .. } = adapter.get_info();
        Self { device, queue, name, is_software: device_type == wgpu::DeviceType::Cpu, failure, held: None }
    }

    pub fn check(&self) -> Result<(), GpuError> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Notes a failure, as the driver's own reports do.
    pub fn fail(&self, failure: GpuError) {
        _ = self.failure.set(failure);
    }

    /// As a driver's reset does.
    pub fn destroy(&self) {
        self.fail(GpuError::Lost("it was reset".to_owned()));
        self.device.destroy();
    }

    /// The same GPU for another thread, which may record work but not submit it: a window that is
    /// resized meanwhile needs the queue idle, and fails if it is not.
    pub fn holding(&self) -> Self {
        Self { held: Some(Arc::default()), ..self.clone() }
    }

    pub fn is_the_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.failure, &other.failure)
    }

    /// Submits what [`Self::holding`] has kept back.
    pub fn submit_held(self) {
        let held =
            self.held.iter().flat_map(|held| std::mem::take(&mut *held.lock().expect("no holder panics")));
        self.queue.submit(held);
    }

    /// Records and submits.
    pub fn run(&self, label: &str, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder =
            self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        record(&mut encoder);
        match &self.held {
            Some(held) => held.lock().expect("no holder panics").push(encoder.finish()),
            None => _ = self.queue.submit([encoder.finish()]),
        }
    }

    /// Returns when all work so far is done.
    pub fn wait(&self) -> Result<(), GpuError> {
        self.check()?;
        self.queue.submit([]);
        // wgpu panics if the device is lost during the wait.
        if !matches!(
            catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()))),
            Ok(Ok(_))
        ) {
            self.fail(GpuError::Lost("it did not finish its work".to_owned()));
        }
        self.check()
    }

    /// A buffer that holds `contents`, and can be written again.
    pub fn buffer(&self, label: &str, usage: wgpu::BufferUsages, contents: &[u8]) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let size = (contents.len() as u64).max(1).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: true,
        });
        // On a GPU that has failed there is nothing to write to, and wgpu's own helper would panic.
        if let Ok(mut mapped) = buffer.get_mapped_range_mut(..) {
            mapped.slice(..contents.len()).copy_from_slice(contents);
        }
        buffer.unmap();
        buffer
    }

    pub fn empty_storage(&self, label: &str, bytes: usize) -> wgpu::Buffer {
        self.empty(label, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC, bytes as u64)
    }

    /// Of zeros.
    pub fn empty(&self, label: &str, usage: wgpu::BufferUsages, size: u64) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Waits for a buffer's first values.
    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, count: usize) -> Result<Vec<T>, GpuError> {
        let bytes = (count * size_of::<T>()) as u64;
        self.read_with(bytes, |encoder, into| encoder.copy_buffer_to_buffer(buffer, 0, into, 0, bytes))
    }

    /// Waits for what `copy` puts into a buffer of this size.
    pub fn read_with<T: bytemuck::Pod>(
        &self,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<T>, GpuError> {
        if bytes == 0 {
            return Ok(Vec::new());
        }
        let buffer = self.empty("read back", wgpu::BufferUsages::MAP_READ, bytes);
        self.run("read back", |encoder| copy(encoder, &buffer));
        // Another thread's wait may be the one that maps it, so the callback says when it is done.
        let (sender, receiver) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        self.wait()?;
        drop(receiver.recv());
        let mapped = buffer.get_mapped_range(..).map_err(|error| GpuError::Lost(error.to_string()))?;
        Ok(bytemuck::pod_collect_to_vec(&mapped))
    }

    pub const fn storage(read_only: bool) -> wgpu::BindingType {
        wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only },
            has_dynamic_offset: false,
            min_binding_size: None,
        }
    }

    /// A layout whose bindings count up from zero.
    pub fn layout(
        &self,
        label: &str,
        stages: wgpu::ShaderStages,
        types: &[wgpu::BindingType],
    ) -> wgpu::BindGroupLayout {
        let entry =
            |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility: stages, ty, count: None };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &entries,
        })
    }

    /// A group whose bindings count up from zero.
    pub fn bind<const N: usize>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource; N],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout,
            entries: &entries,
        })
    }

    pub const UNIFORM: wgpu::BindingType = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
}

pub(super) fn texture_bytes(texture: &wgpu::Texture) -> u64 {
    texture.format().theoretical_memory_footprint(texture.size())
}
