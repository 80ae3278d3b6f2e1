//! Paint in the forms that other programs take: textures on a UV atlas, or colours on fine triangles.
//!
//! A [`Figure`] is the shape that is to leave: a whole model, or what the planes keep of it. Each way
//! of baking turns one into a [`Baked`] model, which is plain data for the writers in `formats`.

mod atlas;
mod cap;
mod colors;
mod cut;
mod distant;
mod figure;
mod filaments;
mod low_poly;
mod pages;
mod raster;
mod tessellate;
mod texture;

use glam::{DMat4, Vec2, Vec3, Vec4};
use image::{DynamicImage, RgbImage};

pub use self::{
    atlas::Charts,
    distant::Distant,
    figure::Figure,
    filaments::{nearest_filament, suggest_filaments},
    texture::TEXTURE_SIZES,
};
use self::{colors::Colors, figure::Face};
use crate::{
    color::Srgb,
    document::{Document, Model},
    layers::{Room, TooLarge},
    look::Texture,
    mesh::{Part, Triangle},
    progress::Progress,
};

#[derive(Debug, thiserror::Error)]
pub enum BakeError {
    #[error(
        "the model falls into {0} charts, too many for a texture of {1}; give a larger texture_size, or export vertex colours"
    )]
    TooManyCharts(usize, u32),
    #[error(
        "the model has {0} triangles, more than the {1} that were allowed; allow at least as many as it has"
    )]
    TooManyTriangles(usize, usize),
    #[error("the model {0:?} came with no UVs; export it with a new atlas, or onto a mesh that has some")]
    NoUvs(String),
    #[error("the model's own texture {0:?} cannot be read ({1})")]
    Page(String, image::ImageError),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error("the work was cancelled")]
    Cancelled,
}

/// Bakes one model of a document.
pub struct Baker<'a> {
    document: &'a Document,
    index: usize,
    model: &'a Model,
    room: Room,
    progress: &'a Progress,
    /// What the user should know of the result.
    pub warnings: Vec<String>,
}

impl<'a> Baker<'a> {
    pub fn new(document: &'a Document, index: usize, room: Room, progress: &'a Progress) -> Self {
        Self { document, index, model: &document.models()[index], room, progress, warnings: Vec::new() }
    }

    fn colors(&self) -> Colors<'a> {
        Colors::new(self.document, self.index)
    }

    /// Begins the next stage, unless nobody waits for it.
    fn stage(&self, name: &'static str, done: f32) -> Result<(), BakeError> {
        self.progress.report(name, done);
        self.progress.is_wanted().ok_or(BakeError::Cancelled)
    }

    fn baked(&self, figure: Figure, coat: Coat) -> Baked {
        let (name, mesh) = (self.model.name.clone(), self.model.mesh());
        let parts = figure.parts(mesh);
        Baked {
            name,
            transform: mesh.fit().world_from_cube(),
            positions: figure.positions,
            triangles: figure.triangles,
            parts,
            coat,
        }
    }
}

pub struct Baked {
    pub name: String,
    /// From the positions' cube to where they are written. It keeps angles, and does not mirror.
    pub transform: DMat4,
    pub positions: Vec<Vec3>,
    pub triangles: Vec<Triangle>,
    pub parts: Vec<Part>,
    pub coat: Coat,
}

pub enum Coat {
    Textured(Textured),
    /// For each position, and for the middle of each triangle.
    Colored {
        vertices: Vec<Srgb>,
        faces: Vec<Srgb>,
    },
}

pub struct Textured {
    pub vertices: Vec<Vertex>,
    /// Each triangle again, over those vertices.
    pub corners: Vec<Triangle>,
    /// For each triangle, an index into `textures`.
    pub texture_of: Vec<u32>,
    pub textures: Vec<Texture>,
    pub pages: Vec<BakedPage>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Vertex {
    /// An index into the positions.
    pub position: u32,
    pub normal: Vec3,
    /// From (0, 0) at the top left.
    pub uv: Vec2,
    /// With the bitangent's sign. It is zero unless there is a normal map.
    pub tangent: Vec4,
}

pub struct BakedPage {
    /// The model's own name for it, or none for a new one.
    pub name: Option<String>,
    pub color: DynamicImage,
    /// In tangent space, with green up.
    pub normals: Option<RgbImage>,
}
