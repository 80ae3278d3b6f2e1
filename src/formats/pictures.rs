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
    write_strips(path, picture.dimensions().into(), true, None, |_| Ok(picture.clone()))
}

/// The same for a picture that is never whole in memory. `strip` gives some rows, from the one it is told.
pub fn write_strips(
    path: &Path,
    size: UVec2,
    alpha: bool,
    mark: Option<&str>,
    mut strip: impl FnMut(u32) -> io::Result<RgbaImage>,
) -> Result<u64, FileError> {
    expect_extension(path, "picture", "png")?;
    atomic::write(path, |file| {
        let (mut writer, mut top) = (png_writer(file, size, alpha, mark)?, 0);
        let mut stream = writer.stream_writer_with_size(1 << 16)?;
        while top < size.y {
            let strip = DynamicImage::from(strip(top)?);
            top += strip.height();
            stream.write_all(&if alpha { strip.into_bytes() } else { strip.into_rgb8().into_raw() })?;
        }
        stream.finish()?;
        Ok(writer.finish()?)
    })
}
