//! Pictures in and out.

use std::{io, path::Path};

use image::{
    DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageReader, PixelWithColorType, RgbaImage,
    codecs::png::PngEncoder,
};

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

/// Returns the file's size.
pub fn write_png<P: PixelWithColorType<Subpixel = u8>>(
    path: &Path,
    picture: &ImageBuffer<P, Vec<u8>>,
) -> Result<u64, FileError> {
    expect_extension(path, "picture", "png")?;
    atomic::write(path, |file| picture.write_with_encoder(PngEncoder::new(file)).map_err(io::Error::other))
}
