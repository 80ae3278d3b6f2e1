//! Model files. Each format's reader fills an [`Import`], and the rest is the same for all.

mod gltf;
mod obj;
mod ply;
mod polygon;
mod side_files;
mod stl;
mod threemf;

use std::path::Path;

use glam::{DMat4, DVec3};
use rayon::prelude::*;

use self::side_files::SideFiles;
use super::{Fault, FileError, fingerprint, has_extension, is_project, text::read_bytes};
use crate::{
    color::Srgb,
    look::{Look, Page, Pixels},
    memory,
    mesh::{Mesh, Part, Soup, Unit},
    progress::Progress,
};

/// Instances can multiply a small file's triangles without end.
const MOST_TRIANGLES: usize = 200_000_000;
/// The least that one takes while its mesh is being prepared.
const BYTES_PER_TRIANGLE: usize = 160;

type Reader = fn(Vec<u8>, &mut Import) -> Result<(), Fault>;

const READERS: [(&str, Reader); 6] = [
    ("obj", obj::read),
    ("stl", stl::read),
    ("ply", ply::read),
    ("gltf", gltf::read),
    ("glb", gltf::read),
    ("3mf", threemf::read),
];

/// The extensions of what [`read_model`] reads.
pub const MODELS: [&str; 6] =
    [READERS[0].0, READERS[1].0, READERS[2].0, READERS[3].0, READERS[4].0, READERS[5].0];

/// What a model's file holds.
pub struct ModelFile {
    pub mesh: Mesh,
    pub look: Look,
    pub pixels: Pixels,
    pub unit: Option<Unit>,
    /// Of the file, its materials and its textures.
    pub fingerprints: Vec<u64>,
    /// Each names the file.
    pub warnings: Vec<String>,
}

/// A model while it is being read.
struct Import<'a> {
    soup: Soup,
    /// By the soup's triangles.
    look: Look,
    unit: Option<Unit>,
    /// Whether the file's normals are wanted.
    with_normals: bool,
    sides: SideFiles<'a>,
    progress: &'a Progress,
}

impl Import<'_> {
    /// Refuses so many more, before they take any memory, unless there is room for the whole mesh.
    fn ensure_room(&self, triangles: usize, positions: usize) -> Result<(), Fault> {
        let triangles =
            (self.soup.triangles.len() + triangles).max((self.soup.positions.len() + positions) / 3);
        if triangles > MOST_TRIANGLES {
            return Err(Fault::Invalid(format!(
                "with all its instances it has over {MOST_TRIANGLES} triangles; export fewer"
            )));
        }
        Fault::ensure_room("its triangles", triangles * BYTES_PER_TRIANGLE, memory::budget())
    }

    /// Makes a part of the triangles that have come since the last.
    fn end_part(&mut self, name: &str, first_triangle: usize) {
        let triangles = (self.soup.triangles.len() - first_triangle) as u32;
        self.soup.parts.push(Part { name: name.to_owned(), triangles });
    }

    /// Adds positions that a transform puts in place, and returns the index of the first.
    fn add_positions(
        &mut self,
        positions: &[DVec3],
        transform: DMat4,
        triangles: usize,
    ) -> Result<u32, Fault> {
        let first = self.soup.positions.len();
        self.ensure_room(triangles, positions.len())?;
        self.soup.positions.extend(positions.iter().map(|&position| transform.transform_point3(position)));
        Ok(first as u32)
    }

    /// The page's index. It is added unless it is there.
    fn add_page(&mut self, page: Page) -> usize {
        let pages = &mut self.look.pages;
        pages.iter().position(|known| known.bytes == page.bytes).unwrap_or_else(|| {
            pages.push(page);
            pages.len() - 1
        })
    }
}

/// A fault at a place in a file that has no lines to count.
fn fault_in(place: impl Into<String>, cause: impl Into<String>) -> Fault {
    Fault::Place { place: place.into(), cause: cause.into() }
}

const NOT_FINITE: &str = "a coordinate is NaN or infinite; repair or remove that vertex";

/// Turns colours into bytes, whether a file counts them up to 1 or to 255. `values` are all of its.
fn color_scale(values: impl IntoIterator<Item = f64>) -> impl Fn(DVec3) -> Srgb {
    // Scanners and bakers overshoot 1 a little.
    const MOST_SHARE: f64 = 4.0;
    let scale = if values.into_iter().any(|value| value > MOST_SHARE) { 1.0 } else { 255.0 };
    move |color| Srgb((color * scale).round().as_u8vec3().to_array())
}

pub fn read_model(path: &Path, with_normals: bool, progress: &Progress) -> Result<ModelFile, FileError> {
    let read = || {
        progress.report("Reading", 0.0);
        let reader = match READERS.iter().find(|(extension, _)| has_extension(path, extension)) {
            Some((_, reader)) => reader,
            None if !path.exists() => return Err(Fault::Missing),
            None => return Err(if is_project(path) { Fault::NotModel } else { Fault::UnknownFormat }),
        };
        let (soup, look) = Default::default();
        let mut import =
            Import { soup, look, unit: None, with_normals, sides: SideFiles::of(path), progress };
        let bytes = read_bytes(path)?;
        import.sides.fingerprints.push(fingerprint(&bytes));
        reader(bytes, &mut import)?;
        import.ensure_room(0, 0)?;
        Fault::ensure_room(
            "its textures",
            import.look.pages.iter().map(Page::decoded_bytes).fold(0, usize::saturating_add),
            memory::budget(),
        )?;

        progress.report("Preparing the mesh", 0.6);
        let Import { soup, mut look, unit, mut sides, .. } = import;
        let decode = || look.pages.par_iter().map(Page::decode).collect::<Vec<_>>();
        let (traced, decoded) = rayon::join(|| soup.into_traced_mesh(), decode);
        let (mesh, origins) = traced?;
        look.follow(&origins);
        let pixels = look.keep_pages(decoded, |page, error| {
            sides.warn(format!(
                "the texture {:?} cannot be read ({error}), so its colours are left out",
                page.name
            ))
        });
        Ok(ModelFile { mesh, look, pixels, unit, fingerprints: sides.fingerprints, warnings: sides.warnings })
    };
    read().map_err(|fault| fault.of(path))
}
