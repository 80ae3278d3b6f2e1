//! Pictures of any size, drawn in tiles and written a strip at a time, and turntables of them.

use std::{f64::consts::TAU, path::Path};

use glam::{DVec2, UVec2};
use image::{GenericImage, GenericImageView, RgbaImage};

use super::{CommandError, Editor, Export, Outcome, navigation, outcome::ensure};
use crate::{
    color::Srgb,
    document::CapStyle,
    drawing::Drawing,
    formats::{self, Files, Format, svg::Lettering},
    gpu::Gpu,
    render::{Frame, Shading, ray_cast},
    view::View,
};

pub const LARGEST_PICTURE: u32 = 65_535;
const SCREEN_HEIGHT: f32 = 1080.0;
const MOST_FRAMES: u32 = 3600;
/// With its four samples and their depths, a tile takes 150 MB of the GPU.
const TILE: u32 = 2048;
/// A line or a drop whose middle is this many pixels outside a tile may still reach into it.
const OVERLAP: u32 = 8;

/// How a picture differs from the viewport.
#[derive(Clone, Copy, Default)]
pub struct Picturing {
    pub size: Option<UVec2>,
    pub shading: Option<Shading>,
    pub background: Option<Srgb>,
    pub transparent: bool,
    /// Whether caps have their outline, hatching, interference and translucency. By default an unlit
    /// picture has none, so that it holds the stored colours exactly.
    pub marks: Option<bool>,
    /// Whether it is ray cast, with no GPU.
    pub cpu: bool,
}

/// A viewport of a picture's shape, which a GPU can hold.
pub fn viewport_for(picture: UVec2) -> UVec2 {
    let shrink = f64::from(picture.max_element().div_ceil(Gpu::LARGEST_PICTURE).max(1));
    (picture.as_dvec2() / shrink).ceil().as_uvec2()
}

impl Editor {
    /// With nothing of the interface in it.
    fn picture_frame(&self, how: Picturing) -> Result<Frame, CommandError> {
        let (frame, shading) = (self.frame()?, how.shading.unwrap_or(self.settings.shading));
        let size = how.size.unwrap_or(frame.view.size);
        ensure(
            size.min_element() > 0 && size.max_element() <= LARGEST_PICTURE,
            &format!("size must be from 1 to {LARGEST_PICTURE} pixels each way"),
        )?;
        let caps = if how.marks.unwrap_or(shading != Shading::Unlit) { frame.caps } else { CapStyle::PLAIN };
        let Picturing { background, transparent, .. } = how;
        ensure(
            !how.cpu || shading.can_be_ray_cast(),
            "with cpu, shading must be Shaded, Unlit or Clay; an SVG drawing needs no GPU either",
        )?;
        // Lines and letters keep their size against a picture that is larger than a screen.
        let pixels_per_point = (size.y as f32 / SCREEN_HEIGHT).max(1.0);
        Ok(Frame {
            view: View { size, ..frame.view },
            background,
            transparent,
            caps,
            pixels_per_point,
            ..frame
        }
        .in_mode(shading))
    }

    /// The viewport's picture.
    pub fn picture(
        &mut self,
        shading: Option<Shading>,
        background: Option<Srgb>,
        marks: Option<bool>,
    ) -> Result<image::RgbImage, CommandError> {
        let frame = self.picture_frame(Picturing { shading, background, marks, ..Picturing::default() })?;
        Ok(image::DynamicImage::from(self.draw_whole(&frame, false)?).into_rgb8())
    }

    fn draw_whole(&mut self, frame: &Frame, cpu: bool) -> Result<RgbaImage, CommandError> {
        if cpu {
            return Ok(ray_cast(self.document()?, frame));
        }
        self.draw_frame(frame, false)?;
        Ok(self.display.as_ref().and_then(|display| display.read()).expect("a picture was just drawn")?)
    }

    /// The rows of a frame from `top`, up to a tile's height.
    fn draw_strip(&mut self, frame: &Frame, top: u32, cpu: bool) -> Result<RgbaImage, CommandError> {
        let size = frame.view.size;
        if size.max_element() <= TILE {
            return self.draw_whole(frame, cpu);
        }
        let mut strip = RgbaImage::new(size.x, TILE.min(size.y - top));
        for left in (0..size.x).step_by(TILE as usize) {
            let (corner, own) = (UVec2::new(left, top), UVec2::new(TILE.min(size.x - left), strip.height()));
            let view = frame.view.tile(corner.as_dvec2() - f64::from(OVERLAP), own + 2 * OVERLAP);
            let rows =
                [top, top + own.y + 2 * OVERLAP].map(|row| (row as f32 - OVERLAP as f32) / size.y as f32);
            let tile = self.draw_whole(&Frame { view, rows, ..*frame }, cpu)?;
            strip
                .copy_from(&*tile.view(OVERLAP, OVERLAP, own.x, own.y), left, 0)
                .expect("the tile is within the strip");
        }
        Ok(strip)
    }

    /// As PNG, or as an SVG drawing.
    fn encode_frame(
        &mut self,
        frame: &Frame,
        format: Format,
        cpu: bool,
        mark: Option<&str>,
    ) -> Result<Vec<u8>, CommandError> {
        let (document, pixels_per_point) = (self.document()?, frame.pixels_per_point.into());
        let lettering =
            Lettering { labels: document.place_labels(&frame.view, pixels_per_point), pixels_per_point };
        if format == Format::Svg {
            let mut drawing = Drawing::new(document, &frame.view);
            drawing.hidden.retain(|_| frame.shading != Shading::Lines);
            let paper = frame.in_mode(Shading::Lines).background.filter(|_| !frame.transparent);
            return Ok(formats::svg::encode_drawing(&drawing, &lettering, paper, mark));
        }
        formats::encode_strips(frame.view.size, frame.transparent, mark, |top| {
            ensure(self.progress.is_wanted(), "the export was cancelled")?;
            let mut strip = self.draw_strip(frame, top, cpu)?;
            lettering.draw(&mut strip, top, frame.ink());
            Ok(strip)
        })
    }

    /// Returns the file's size.
    pub(super) fn render(&mut self, path: &Path, how: Picturing) -> Result<u64, CommandError> {
        let format = Format::of(path).filter(|&format| format == Format::Svg).unwrap_or(Format::Png);
        formats::expect_extension(path, "picture", format.extension())?;
        let frame = self.picture_frame(Picturing { cpu: how.cpu && format == Format::Png, ..how })?;
        if std::fs::read(path).is_ok_and(|old| self.is_source(&old)) {
            return Err(formats::Fault::Invalid(
                "it is one of the model's own files; choose another name".to_owned(),
            )
            .of(path)
            .into());
        }
        Ok(Files::new(path).write_one(path, self.encode_frame(&frame, format, how.cpu, None)?)?)
    }

    pub(super) fn export_pictures(
        &mut self,
        export: &Export,
        format: Format,
        files: Files,
    ) -> Result<Outcome, CommandError> {
        let Export { size, shading, transparent, turntable, .. } = *export;
        ensure(
            turntable.is_none_or(|frames| (1..=MOST_FRAMES).contains(&frames)),
            &format!("turntable must be from 1 to {MOST_FRAMES} frames"),
        )?;
        let mut frame =
            self.picture_frame(Picturing { size, shading, transparent, ..Picturing::default() })?;
        if let Some(up) = export.up.filter(|&up| up != frame.view.camera.up_axis) {
            frame.view.camera.up_axis = up;
            navigation::first_look(&mut frame.view, self.document()?);
        }
        let stem = export.path.file_stem().unwrap_or_default().display();
        let numbered =
            |number| export.path.with_file_name(format!("{stem}_{number:04}.{}", format.extension()));
        let paths =
            turntable.map_or(vec![export.path.clone()], |frames| (1..=frames).map(numbered).collect());
        self.may_replace(export, &files, &paths)?;

        let (first, mut bytes) = (frame.view, 0);
        for (index, path) in paths.iter().enumerate() {
            self.progress.report("Drawing", index as f32 / paths.len() as f32);
            frame.view = first;
            if index > 0 {
                frame.view.orbit(DVec2::X * TAU * index as f64 / paths.len() as f64, frame.bounds.center());
            }
            bytes += files.write_one(path, self.encode_frame(&frame, format, false, Some(&files.mark))?)?;
        }
        let (files, warnings) = (
            paths.iter().map(|path| path.display().to_string()).collect(),
            self.softened().into_iter().collect(),
        );
        Ok(Outcome::Exported { bytes, files, triangles: 0, filaments: Vec::new(), warnings })
    }
}
