//! A stack of colour slices, skin and inside together, as voxel printers take them.

use std::{fs, path::Path};

use glam::{DMat3, DVec2, DVec3, UVec3};
use image::{Rgba, RgbaImage};
use rayon::prelude::*;

use super::{Fault, FileError, write_png};
use crate::{
    color::Srgb,
    document::Document,
    mesh::Bounds,
    progress::Progress,
    section::{Cut, PartId, PlaneFrame, Treatment},
};

/// Where no skin is within this many pixels more than its thickness, so many need not look for it.
const LOOKAHEAD: u32 = 8;

/// Lengths are in the model's units.
#[derive(Clone, Copy)]
pub struct Stack {
    /// The pictures' right and up, and the direction in which they are stacked.
    pub axes: DMat3,
    pub pixel: f64,
    pub layer_height: f64,
    /// How deep the skin's colour goes.
    pub skin: f64,
}

impl Stack {
    fn bounds(&self, document: &Document) -> Bounds {
        Bounds::of(document.bounds().corners().map(|corner| self.axes.transpose() * corner))
    }

    /// Width, height, and the number of slices.
    pub fn size(&self, document: &Document) -> UVec3 {
        let Bounds(min, max) = self.bounds(document);
        ((max - min) / DVec3::new(self.pixel, self.pixel, self.layer_height) - 1e-6)
            .ceil()
            .as_uvec3()
            .max(UVec3::ONE)
    }

    /// Writes `slice_00000.png` and so on from the bottom up, and returns their size. Later slices
    /// of an earlier stack are removed, or they would be printed on top.
    pub fn write(&self, folder: &Path, document: &Document, progress: &Progress) -> Result<u64, FileError> {
        let unwritable = |error| Fault::Unwritable(error).of(folder);
        fs::create_dir_all(folder).map_err(unwritable)?;
        // The old stack stays whole until all of the new one is there.
        let draft = tempfile::Builder::new().prefix(".octopaint-").tempdir_in(folder).map_err(unwritable)?;
        let (name, count) = (|index: u32| format!("slice_{index:05}.png"), self.size(document).z);
        let slices = (0..count).into_par_iter().filter(|_| progress.is_wanted());
        let slices =
            slices.map(|index| write_png(&draft.path().join(name(index)), &self.slice(document, index)));
        let bytes = slices.inspect(|_| progress.step("Slicing", count)).sum::<Result<u64, _>>()?;
        if progress.is_wanted() {
            (0..count)
                .map(name)
                .try_for_each(|name| fs::rename(draft.path().join(&name), folder.join(&name)))
                .map_err(unwritable)?;
            let stale = (count..).map(|index| folder.join(name(index)));
            stale.take_while(|path| path.exists()).try_for_each(fs::remove_file).map_err(unwritable)?;
        }
        Ok(bytes)
    }

    /// Transparent outside the solid. Hidden parts are left out; the planes make no difference.
    fn slice(&self, document: &Document, index: u32) -> RgbaImage {
        let (Bounds(min, max), size) = (self.bounds(document), self.size(document));
        let first_pixel = DVec3::new(
            min.x + self.pixel / 2.0,
            max.y - self.pixel / 2.0,
            min.z + (f64::from(index) + 0.5) * self.layer_height,
        );
        let frame =
            PlaneFrame { origin: self.axes * first_pixel, right: self.axes.x_axis, up: self.axes.y_axis };
        let cut = Cut::new(frame, document.meshes(), |part| !document.setup().style(part).hidden, false);
        let mut picture = RgbaImage::new(size.x, size.y);
        for y in 0..size.y {
            let height = -f64::from(y) * self.pixel;
            for (stretch, part) in cut.row(height) {
                let [start, end] =
                    [stretch.start, stretch.end].map(|x| ((x / self.pixel).ceil() as u32).min(size.x));
                let point = |x: u32| frame.lift(DVec2::new(f64::from(x) * self.pixel, height));
                for run in (start..end).step_by(LOOKAHEAD as usize) {
                    let near_skin =
                        skin_color(document, part, point(run), self.skin + f64::from(LOOKAHEAD) * self.pixel)
                            .is_some();
                    for x in run..end.min(run + LOOKAHEAD) {
                        let skin =
                            near_skin.then(|| skin_color(document, part, point(x), self.skin)).flatten();
                        let Srgb([r, g, b]) = skin.unwrap_or_else(|| document.interior_color(part, point(x)));
                        picture.put_pixel(x, y, Rgba([r, g, b, u8::MAX]));
                    }
                }
            }
        }
        picture
    }
}

/// The colour of the nearest skin, if there is any within a distance.
fn skin_color(document: &Document, part: PartId, point: DVec3, within: f64) -> Option<Srgb> {
    let (model, cutaway) = (&document.models()[part.model], document.cutaway(part.model));
    let (mesh, fit) = (model.mesh(), model.mesh().fit());
    let shown = |triangle, _| cutaway.treatment(mesh, triangle) != Treatment::Hidden;
    let nearest = mesh.nearest_within(fit.to_cube(point), (within / fit.size) as f32, shown)?;
    Some(model.skin.sample(nearest.position, nearest.normal, None))
}
