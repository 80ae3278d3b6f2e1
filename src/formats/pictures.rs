//! Pictures in and out.

use std::{
    io::{self, Write},
    path::Path,
};

use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, RgbaImage};

use super::{Fault, FileError, atomic, expect_extension, has_extension};

/// The extensions of what [`read_picture`] reads.
pub const PICTURES: [&str; 3] = ["png", "jpg", "jpeg"];

pub fn is_picture(path: &Path) -> bool {
    PICTURES.iter().any(|extension| has_extension(path, extension))
}

/// The right way up, if a camera has noted how it was held.
pub fn read_picture(path: &Path) -> Result<RgbaImage, FileError> {
    let read = || {
        let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
        let (orientation, mut limits) = (decoder.orientation()?, image::Limits::default());
        let (width, height) = decoder.dimensions();
        limits.max_alloc = limits.max_alloc.min(Some(crate::memory::budget() as u64 / 2));
        limits.reserve(decoder.total_bytes().max(4 * u64::from(width) * u64::from(height)))?;
        let mut picture = DynamicImage::from_decoder(decoder)?;
        picture.apply_orientation(orientation);
        Ok(picture.into_rgba8())
    };
    read().map_err(|error| match error {
        ImageError::IoError(error) if error.kind() == io::ErrorKind::NotFound => Fault::Missing.of(path),
        other => Fault::NotPicture(other.to_string()).of(path),
    })
}

/// For 8-bit RGB or RGBA. `mark` names the program.
pub(super) fn png_writer<W: Write>(
    out: W,
    size: UVec2,
    alpha: bool,
    mark: Option<&str>,
) -> io::Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(out, size.x, size.y);
    encoder.set_color(if alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    mark.into_iter().try_for_each(|mark| encoder.add_text_chunk("Software".to_owned(), mark.to_owned()))?;
    Ok(encoder.write_header()?)
}

/// Returns the file's size.
pub fn write_png(path: &Path, picture: &RgbaImage) -> Result<u64, FileError> {
    expect_extension(path, "picture", "png")?;
    atomic::write(path, |file| {
        Ok(png_writer(file, picture.dimensions().into(), true, None)?.write_image_data(picture)?)
    })
}

/// A PNG of a picture that is never whole in memory. `strip` gives some rows, from the one it is told.
pub fn encode_strips<E>(
    size: UVec2,
    alpha: bool,
    mark: Option<&str>,
    mut strip: impl FnMut(u32) -> Result<RgbaImage, E>,
) -> Result<Vec<u8>, E> {
    const SURE: &str = "writing to memory does not fail";
    let (mut bytes, mut top) = (Vec::new(), 0);
    let mut writer = png_writer(&mut bytes, size, alpha, mark).expect(SURE);
    let mut stream = writer.stream_writer_with_size(1 << 16).expect(SURE);
    while top < size.y {
        let strip = DynamicImage::from(strip(top)?);
        top += strip.height();
        stream.write_all(&if alpha { strip.into_bytes() } else { strip.into_rgb8().into_raw() }).expect(SURE);
    }
    stream.finish().expect(SURE);
    writer.finish().expect(SURE);
    Ok(bytes)
}
