//! A model's texture images, and reading them as a GPU would.

use std::{
    io::{self, Cursor},
    sync::Arc,
};

use glam::{IVec2, Vec2, Vec4};
use image::{ImageFormat, ImageReader, ImageResult, Limits, RgbaImage};
use serde::{Deserialize, Serialize};

use crate::color::{PaintTable, Texel};

/// Enough for 16384² pixels of 16 bits a channel.
const MOST_BYTES: u64 = 1 << 31;

/// One image, as its file has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// Its file's name, without the folder and the extension.
    pub name: String,
    pub bytes: Arc<[u8]>,
}

impl Page {
    fn reader(&self) -> ImageResult<ImageReader<Cursor<&[u8]>>> {
        // TGA is the one format that has no signature to be known by.
        Ok(ImageReader::with_format(Cursor::new(&*self.bytes), ImageFormat::Tga).with_guessed_format()?)
    }

    /// By its header; none if that cannot be read.
    pub fn decoded_bytes(&self) -> usize {
        self.reader()
            .and_then(ImageReader::into_dimensions)
            .map_or(0, |(width, height)| (width as usize * height as usize).saturating_mul(4))
    }

    pub fn decode(&self) -> ImageResult<RgbaImage> {
        let mut reader = self.reader()?;
        let mut limits = Limits::default();
        limits.max_alloc = Some(MOST_BYTES.min(crate::memory::budget() as u64));
        reader.limits(limits);
        let image = reader.decode()?.into_rgba8();
        if image.is_empty() { Err(io::Error::other("it has no pixels").into()) } else { Ok(image) }
    }
}

/// What UVs beyond 0 and 1 mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

impl Wrap {
    #[inline(always)]
    fn pixel(self, at: i32, size: i32) -> u32 {
        (match self {
            _ if (0..size).contains(&at) => at,
            Self::Repeat => at.rem_euclid(size),
            Self::Mirror => at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size)),
            Self::Clamp => at.clamp(0, size - 1),
        }) as u32
    }
}

/// A page, and how it is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Texture {
    pub page: usize,
    pub wrap: [Wrap; 2],
    /// Its pixels show as squares.
    pub nearest: bool,
}

impl Texture {
    /// In linear light. A surface is opaque, so alpha is passed over.
    #[inline(always)]
    pub fn at(&self, image: &RgbaImage, uv: Vec2, paints: &PaintTable) -> Vec4 {
        let size = IVec2::new(image.width() as i32, image.height() as i32);
        let between = (uv * size.as_vec2() - 0.5).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        let (low, share) = (between.floor().as_ivec2(), between.fract_gl());
        let share = if self.nearest { share.round() } else { share };
        let [left, right] = [self.wrap[0].pixel(low.x, size.x), self.wrap[0].pixel(low.x + 1, size.x)];
        let [top, bottom] = [self.wrap[1].pixel(low.y, size.y), self.wrap[1].pixel(low.y + 1, size.y)];
        let pixel = |x, y| paints.of(Texel(u32::from_le_bytes(image[(x, y)].0) | 0xff << 24));
        let row = |y| pixel(left, y).lerp(pixel(right, y), share.x);
        row(top).lerp(row(bottom), share.y)
    }
}
