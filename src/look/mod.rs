//! How a model looks in the file that it came from: its colours, its UVs and its textures.
//!
//! Vertex, face and material colours all become *tints* at the triangles' corners, which multiply a
//! texture if there is one. So every format's colours are read by one rule.

mod layer;
mod page;

use glam::{Mat3, Vec2, Vec3};
use image::RgbaImage;

pub use self::{
    layer::Coloring,
    page::{Page, Texture, Wrap},
};
use crate::{color::Srgb, mesh::Origin};

/// A value for those triangles that have one. It takes no room beyond the last that does.
#[derive(Clone, Debug, PartialEq)]
pub struct PerTriangle<T>(Vec<Option<T>>);

impl<T> Default for PerTriangle<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> PerTriangle<T> {
    #[inline]
    pub fn get(&self, triangle: u32) -> Option<T> {
        *self.0.get(triangle as usize)?
    }

    #[inline]
    pub fn set(&mut self, triangle: usize, value: Option<T>) {
        if value.is_some() {
            self.0.resize(self.0.len().max(triangle + 1), None);
            self.0[triangle] = value;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn follow(&mut self, origins: &[Origin], flip: impl Fn(T) -> T) {
        let old = std::mem::take(self);
        for (triangle, origin) in origins.iter().enumerate().take_while(|_| !old.is_empty()) {
            self.set(
                triangle,
                old.get(origin.triangle).map(|value| if origin.flipped { flip(value) } else { value }),
            );
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    pub tints: PerTriangle<[Srgb; 3]>,
    /// From (0, 0) at a page's top left to (1, 1).
    pub uvs: PerTriangle<[Vec2; 3]>,
    /// An index into `textures`. It counts only where there are UVs.
    pub texture_of: PerTriangle<u32>,
    /// The file's own, which are read only for a mesh that is to be baked onto.
    pub normals: PerTriangle<[Vec3; 3]>,
    pub textures: Vec<Texture>,
    pub pages: Vec<Page>,
}

impl Look {
    /// UVs that are not finite count as none. Returns whether the triangle has any.
    pub fn set_uvs(&mut self, triangle: usize, uvs: Option<[Vec2; 3]>) -> bool {
        let uvs = uvs.filter(|uvs| uvs.iter().all(|uv| uv.is_finite()));
        self.uvs.set(triangle, uvs);
        uvs.is_some()
    }

    /// Brings it in line with the triangles of the mesh that its file became.
    pub fn follow(&mut self, origins: &[Origin]) {
        self.tints.follow(origins, |[a, b, c]| [a, c, b]);
        self.uvs.follow(origins, |[a, b, c]| [a, c, b]);
        self.normals.follow(origins, |[a, b, c]| [a, c, b]);
        self.texture_of.follow(origins, |texture| texture);
    }

    pub fn has_colors(&self) -> bool {
        !self.tints.is_empty()
            || (0..self.texture_of.0.len() as u32).any(|triangle| self.mapping(triangle).is_some())
    }

    #[inline]
    pub fn mapping(&self, triangle: u32) -> Option<(Texture, [Vec2; 3])> {
        Some((self.textures[self.texture_of.get(triangle)? as usize], self.uvs.get(triangle)?))
    }

    /// In linear light, at barycentric weights. With no tint it is white.
    #[inline]
    pub fn tint(&self, triangle: u32, weights: Vec3) -> Vec3 {
        self.tints.get(triangle).map_or(Vec3::ONE, |[a, b, c]| {
            Mat3::from_cols(a.to_linear(), b.to_linear(), c.to_linear()) * weights
        })
    }

    /// Takes the results of decoding its pages, and drops those that failed, with their textures.
    pub fn keep_pages<E>(
        &mut self,
        decoded: Vec<Result<RgbaImage, E>>,
        mut failed: impl FnMut(&Page, E),
    ) -> Pixels {
        let (mut pixels, mut places) = (Pixels::new(), Vec::new());
        for (page, decoded) in std::mem::take(&mut self.pages).into_iter().zip(decoded) {
            places.push(decoded.is_ok().then_some(pixels.len()));
            match decoded {
                Ok(image) => {
                    pixels.push(image);
                    self.pages.push(page);
                }
                Err(error) => failed(&page, error),
            }
        }
        let old = std::mem::take(&mut self.textures);
        let renumber =
            |texture: Texture| Some(self.intern(Texture { page: places[texture.page]?, ..texture }));
        let textures: Vec<Option<u32>> = old.into_iter().map(renumber).collect();
        self.texture_of
            .0
            .iter_mut()
            .for_each(|texture| *texture = texture.and_then(|old| textures[old as usize]));
        pixels
    }

    /// The index of a texture, which is added unless it is there.
    pub fn intern(&mut self, texture: Texture) -> u32 {
        let known = self.textures.iter().position(|&own| own == texture);
        known.unwrap_or_else(|| {
            self.textures.push(texture);
            self.textures.len() - 1
        }) as u32
    }
}

/// The pixels of a look's pages, in their order.
pub type Pixels = Vec<RgbaImage>;
