//! A skin as an ordinary mipmapped texture, for drawing a model that is small on screen.
//!
//! Each mipmap is baked from the tree's own averages, not from the one before. So no chart's colour
//! is averaged into its neighbour's, and a level looks as the tree does at that distance.

use glam::{UVec2, Vec2};
use image::RgbaImage;

use super::{
    Charts,
    raster::{Flat, Raster},
};
use crate::{
    color::{Srgb, Texel},
    layers::Canvas,
    mesh::{Mesh, interpolate},
    tree::BRICK_SIDE,
};

const SIZE: u32 = 1024;
/// Below this the gaps between charts are a quarter of a pixel.
const SMALLEST: u32 = 32;

/// A mesh's atlas, which lasts while its paint changes.
pub struct Distant {
    pub uvs: Vec<[Vec2; 3]>,
    /// Pixels to the cube's side, in the first mipmap.
    pub density: f32,
}

impl Distant {
    /// None for a mesh that is in too many pieces.
    pub fn new(mesh: &Mesh) -> Option<Self> {
        let atlas = Charts::new(mesh.positions(), mesh.triangles()).pack(SIZE).ok()?;
        Some(Self { uvs: atlas.uvs, density: atlas.density })
    }

    /// From the largest.
    pub fn mipmaps(&self, skin: &Canvas) -> Vec<RgbaImage> {
        let sizes = std::iter::successors(Some(SIZE), |size| Some(size / 2).filter(|&size| size >= SMALLEST));
        sizes.map(|size| self.bake(skin, size)).collect()
    }

    fn bake(&self, skin: &Canvas, size: u32) -> RgbaImage {
        let (mesh, density) = (skin.tree().mesh(), self.density * size as f32 / SIZE as f32);
        // Filtering the texture blurs once more, which reading half a level finer makes up for.
        let level = (density / BRICK_SIDE as f32).log2() + 0.5;
        let flats: Vec<Flat> = (0..)
            .zip(&self.uvs)
            .map(|(triangle, &uvs)| Flat::new(triangle, uvs, UVec2::splat(size)))
            .collect();
        let raster = Raster::draw(UVec2::splat(size), &flats, || {
            let mut sampler = skin.sampler();
            move |triangle, weights| {
                let (position, normal) =
                    (interpolate(mesh.corners(triangle), weights), mesh.normal(triangle));
                let [coarser, finer] = [level.floor(), level.ceil()]
                    .map(|level| sampler(position, normal, crate::tree::Level(level as u8)));
                Texel::opaque(Srgb::from_linear(coarser.lerp(finer, level.fract()).truncate()))
            }
        });
        RgbaImage::from_raw(size, size, bytemuck::cast_slice(&raster.pixels).to_vec())
            .expect("it has a value for each pixel")
    }
}
