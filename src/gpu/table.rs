//! An array of four-word records on the GPU.
//!
//! It is a storage texture, because a software driver loads from a buffer one word and one lane at a time.

use std::ops::Range;

use super::{Gpu, GpuError, device::texture_bytes};

pub type Record = [u32; 4];

/// Records to a row. `table.wgsl` has the same number.
const ROW: usize = 2048;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

pub struct Table(wgpu::TextureView);

impl Table {
    pub const READ: wgpu::BindingType = Self::binding_type(wgpu::StorageTextureAccess::ReadOnly);
    pub const WRITE: wgpu::BindingType = Self::binding_type(wgpu::StorageTextureAccess::WriteOnly);

    const fn binding_type(access: wgpu::StorageTextureAccess) -> wgpu::BindingType {
        wgpu::BindingType::StorageTexture {
            access,
            format: FORMAT,
            view_dimension: wgpu::TextureViewDimension::D2,
        }
    }

    /// Of zeros.
    pub fn new(gpu: &Gpu, label: &str, bytes: usize) -> Self {
        use wgpu::TextureUsages as Usage;
        let rows = bytes.div_ceil(ROW * size_of::<Record>());
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: ROW as u32, height: rows as u32, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: Usage::STORAGE_BINDING | Usage::COPY_DST | Usage::COPY_SRC,
            view_formats: &[],
        });
        Self(texture.create_view(&Default::default()))
    }

    pub fn bytes(&self) -> u64 {
        texture_bytes(self.0.texture())
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.0)
    }

    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, larger: &Self) {
        let (from, to) = (self.0.texture(), larger.0.texture());
        encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
    }

    /// From the value of a number on. Each is one record or several.
    pub fn write<T: bytemuck::Pod>(&self, gpu: &Gpu, first: usize, values: &[T]) {
        let (first, mut bytes) = (first * size_of::<T>() / size_of::<Record>(), bytemuck::cast_slice(values));
        for (place, size) in self.strips(first..first + bytes.len() / size_of::<Record>()) {
            let own;
            (own, bytes) = bytes.split_at(size.width as usize * size_of::<Record>());
            gpu.queue.write_texture(place, own, Default::default(), size);
        }
    }

    /// Waits for some ranges of records, and gives one after the other.
    pub fn read(&self, gpu: &Gpu, ranges: &[Range<usize>]) -> Result<Vec<Record>, GpuError> {
        let bytes = ranges.iter().map(Range::len).sum::<usize>() * size_of::<Record>();
        gpu.read_with(bytes as u64, |encoder, buffer| {
            let mut layout = wgpu::TexelCopyBufferLayout::default();
            for (place, size) in ranges.iter().flat_map(|range| self.strips(range.clone())) {
                encoder.copy_texture_to_buffer(place, wgpu::TexelCopyBufferInfo { buffer, layout }, size);
                layout.offset += u64::from(size.width) * size_of::<Record>() as u64;
            }
        })
    }

    /// A range's part in each row.
    fn strips(
        &self,
        records: Range<usize>,
    ) -> impl Iterator<Item = (wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d)> {
        (records.start / ROW..records.end.div_ceil(ROW)).map(move |row| {
            let (start, end) = (records.start.max(row * ROW), records.end.min((row + 1) * ROW));
            let origin = wgpu::Origin3d { x: (start % ROW) as u32, y: row as u32, z: 0 };
            (
                wgpu::TexelCopyTextureInfo { origin, ..self.0.texture().as_image_copy() },
                wgpu::Extent3d { width: (end - start) as u32, ..Default::default() },
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_across_the_ends_of_rows_and_after_growing() {
        let gpu = Gpu::open().unwrap();
        let [small, large] = [3, 5].map(|rows| Table::new(&gpu, "test", rows * ROW * size_of::<Record>()));
        let pairs: Vec<[u32; 8]> =
            (0..ROW as u32).map(|pair| std::array::from_fn(|word| 8 * pair + word as u32 + 1)).collect();
        small.write(&gpu, 5, &pairs);
        gpu.run("grow", |encoder| small.copy_to(encoder, &large));

        let mut wanted = vec![[0; 4]; 5 * ROW];
        wanted[10..][..2 * ROW].copy_from_slice(bytemuck::cast_slice(&pairs));
        let ranges = [7..12, ROW - 1..ROW, 40..40, ROW..4 * ROW + 3];
        let wanted: Vec<Record> = ranges.iter().flat_map(|range| wanted[range.clone()].to_vec()).collect();
        assert!(large.read(&gpu, &ranges).unwrap() == wanted);
    }
}
