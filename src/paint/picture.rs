//! An image that can be read at any scale: a brush's tip, a decal or a photo.

use glam::{IVec2, U16Vec4, Vec2, Vec4};
use image::RgbaImage;

use crate::color::Srgb;

/// In linear light and premultiplied, 16 bits a channel.
struct Mip {
    size: IVec2,
    pixels: Vec<U16Vec4>,
}

pub struct Picture {
    /// Each half the size of the one before, down to one pixel.
    mips: Vec<Mip>,
}

impl Picture {
    /// It must have a pixel.
    pub fn new(image: &RgbaImage) -> Self {
        Self::with(image, |[r, g, b, alpha]| {
            Srgb([r, g, b]).to_linear().extend(1.0) * f32::from(alpha) / 255.0
        })
    }

    /// Only its alpha counts. An image with no transparency gets one from its lightness: whichever
    /// of black and white its border is nearer to is empty.
    pub fn tip(image: &RgbaImage) -> Self {
        let lightness =
            |[r, g, b, _]: [u8; 4]| (f32::from(r) + 2.0 * f32::from(g) + f32::from(b)) / (4.0 * 255.0);
        let on_border = |&(x, y, _): &(u32, u32, _)| {
            x == 0 || y == 0 || x + 1 == image.width() || y + 1 == image.height()
        };
        let border: f32 =
            image.enumerate_pixels().filter(on_border).map(|(_, _, pixel)| lightness(pixel.0) - 0.5).sum();
        let transparent = image.pixels().any(|pixel| pixel[3] < u8::MAX);
        Self::with(image, |pixel| {
            Vec4::W
                * match (transparent, border > 0.0) {
                    (true, _) => f32::from(pixel[3]) / 255.0,
                    (_, true) => 1.0 - lightness(pixel),
                    _ => lightness(pixel),
                }
        })
    }

    fn with(image: &RgbaImage, paint: impl Fn([u8; 4]) -> Vec4) -> Self {
        let pixels = image.pixels().map(|pixel| (paint(pixel.0) * 65535.0).round().as_u16vec4()).collect();
        let whole = Mip { size: IVec2::new(image.width() as i32, image.height() as i32), pixels };
        Self { mips: std::iter::successors(Some(whole), Mip::halved).collect() }
    }

    /// In pixels.
    pub fn size(&self) -> Vec2 {
        self.mips[0].size.as_vec2()
    }

    /// The paint at a place from (0, 0) at the top left to (1, 1), averaged over a width of
    /// `footprint` pixels. Outside, it is clear.
    #[inline(always)]
    pub fn at(&self, place: Vec2, footprint: f32) -> Vec4 {
        let level = footprint.max(1.0).log2().min(self.mips.len() as f32 - 1.0);
        let finer = self.mips[level as usize].at(place);
        if level.fract() == 0.0 {
            finer
        } else {
            finer.lerp(self.mips[level as usize + 1].at(place), level.fract())
        }
    }

    /// Its alpha alone, at about so many samples along its longer side.
    pub(super) fn alphas(&self, samples: f32) -> Alphas {
        let mip =
            self.mips.iter().rfind(|mip| mip.size.max_element() as f32 >= samples).unwrap_or(&self.mips[0]);
        // A clear border spares the reader any test.
        let padded = mip.size + 3;
        let values = (0..padded.element_product())
            .map(|i| mip.pixel(IVec2::new(i % padded.x, i / padded.x) - 1).w / 65535.0);
        Alphas { size: mip.size.as_vec2(), stride: padded.x, values: values.collect() }
    }
}

pub struct Alphas {
    /// Less the border, which is one value wide before and two after.
    pub size: Vec2,
    pub stride: i32,
    pub values: Vec<f32>,
}

impl Mip {
    #[inline(always)]
    fn pixel(&self, at: IVec2) -> Vec4 {
        let inside = at.as_uvec2().cmplt(self.size.as_uvec2()).all();
        if inside {
            self.pixels[at.y as usize * self.size.x as usize + at.x as usize].as_vec4()
        } else {
            Vec4::ZERO
        }
    }

    #[inline(always)]
    fn at(&self, place: Vec2) -> Vec4 {
        let between = place.clamp(Vec2::splat(-2.0), Vec2::splat(3.0)) * self.size.as_vec2() - 0.5;
        let (low, share) = (between.floor().as_ivec2(), between.fract_gl());
        let row =
            |y: i32| self.pixel(low + IVec2::new(0, y)).lerp(self.pixel(low + IVec2::new(1, y)), share.x);
        row(0).lerp(row(1), share.y) / 65535.0
    }

    fn halved(&self) -> Option<Self> {
        let size = Some((self.size / 2).max(IVec2::ONE)).filter(|&size| size != self.size)?;
        let center = |x: i32, y: i32| (IVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2();
        let pixels = (0..size.y)
            .flat_map(|y| (0..size.x).map(move |x| (self.at(center(x, y)) * 65535.0).round().as_u16vec4()));
        Some(Self { size, pixels: pixels.collect() })
    }
}
