//! A model's own UVs and pages as the file has them.

use std::sync::Arc;

use glam::Vec2;

use super::*;
use crate::{
    document::Mapping,
    look::{Look, Page, Texture},
    tree::Level,
};

const NO_TEXTURE: u32 = u32::MAX;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MappingEntry {
    /// That its colours were taken in at.
    resolution: u32,
    pub faces: Chunks,
    textures: Vec<Texture>,
    /// Each one's name, and the bytes of its file.
    pub pages: Vec<(String, Chunks)>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FaceRecord {
    /// NaN if it has none.
    uvs: [Vec2; 3],
    /// sRGB bytes, and a fourth that is zero if it has none.
    tints: [[u8; 4]; 3],
    texture: u32,
}

impl FaceRecord {
    pub fn of(look: &Look, triangle: u32) -> Self {
        Self {
            uvs: look.uvs.get(triangle).unwrap_or([Vec2::NAN; 3]),
            tints: look
                .tints
                .get(triangle)
                .map_or([[0; 4]; 3], |tints| tints.map(|Srgb([r, g, b])| [r, g, b, u8::MAX])),
            texture: look.texture_of.get(triangle).unwrap_or(NO_TEXTURE),
        }
    }
}

impl MappingEntry {
    pub fn new(mapping: &Mapping, faces: Chunks, pages: Vec<(String, Chunks)>) -> Self {
        Self { resolution: mapping.level.resolution(), faces, textures: mapping.look.textures.clone(), pages }
    }

    /// None unless it all fits together.
    pub fn resolve(self, faces: &[FaceRecord], pages: Vec<Page>) -> Option<Mapping> {
        let mut look = Look { textures: self.textures, pages, ..Look::default() };
        for (triangle, face) in faces.iter().enumerate() {
            (face.texture == NO_TEXTURE || (face.texture as usize) < look.textures.len()).then_some(())?;
            look.set_uvs(triangle, Some(face.uvs));
            look.tints.set(
                triangle,
                (face.tints[0][3] != 0).then(|| face.tints.map(|[r, g, b, _]| Srgb([r, g, b]))),
            );
            look.texture_of.set(triangle, Some(face.texture).filter(|&texture| texture != NO_TEXTURE));
        }
        let level = Level::with_resolution(self.resolution)
            .filter(|_| look.textures.iter().all(|texture| texture.page < look.pages.len()))?;
        Some(Mapping { look: Arc::new(look), level })
    }
}
