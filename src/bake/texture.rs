//! Baking paint into textures: on a new atlas, and if wanted on the model's own pages too.

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::{
    BakeError, Baked, BakedPage, Baker, Charts, Coat, Face, Figure, Textured, Vertex,
    colors::level_for,
    raster::{Flat, Raster},
};
use crate::{
    color::Srgb,
    look::{Texture, Wrap},
    mesh::{Triangle, interpolate, weights_of},
};

pub const TEXTURE_SIZES: std::ops::RangeInclusive<u32> = 16..=8192;

/// The least that is chosen for a user who gives none.
const SMALLEST_CHOSEN: u32 = 512;
/// Pixels at this share of the texels' density lose nothing that shows.
const ENOUGH: f32 = 0.8;
/// A position is seldom in more vertices. The tip of a cone may be, and is then repeated.
const MOST_COMPARED: usize = 16;

/// How a page of a new atlas is read.
pub(super) fn atlas_texture(page: usize) -> Texture {
    Texture { page, wrap: [Wrap::Clamp; 2], nearest: false }
}

impl Baker<'_> {
    /// With `keep_uvs`, only what has no place on the model's own pages goes on a new atlas.
    pub fn textured(
        &mut self,
        figure: Figure,
        size: Option<u32>,
        keep_uvs: bool,
    ) -> Result<Baked, BakeError> {
        let count = figure.triangles.len();
        let (mut uvs, mut texture_of) = (vec![[Vec2::ZERO; 3]; count], vec![None; count]);
        let (mut textures, mut pages) = (Vec::new(), Vec::new());
        if keep_uvs {
            let own = self.own_pages(size, false)?;
            for (index, &face) in figure.faces.iter().enumerate() {
                if let Face::Skin(triangle) = face
                    && let Some((texture, own_uvs)) = own.plain_place(triangle)
                {
                    let whole = self.model.mesh().corners(triangle);
                    // A corner that the model has keeps its UV to the last bit.
                    let exact = |corner| whole.iter().position(|&own| own == corner).map(|own| own_uvs[own]);
                    let uv = |corner: Vec3| {
                        exact(corner)
                            .unwrap_or_else(|| interpolate(own_uvs, weights_of(corner.as_dvec3(), whole)))
                    };
                    (uvs[index], texture_of[index]) = (figure.corners(index as u32).map(uv), Some(texture));
                }
            }
            (textures, pages) = (own.textures, own.pages);
        }

        self.stage("Unwrapping", 0.3)?;
        let rest: Vec<u32> =
            (0..count as u32).filter(|&index| texture_of[index as usize].is_none()).collect();
        let (page, normals) = rayon::join(
            || (!rest.is_empty()).then(|| self.atlas_page(&figure, &rest, size, &mut uvs)),
            || figure.normals(),
        );
        let new = textures.len() as u32;
        if let Some(page) = page {
            textures.push(atlas_texture(pages.len()));
            pages.push(page?);
        }
        let (vertices, corners) =
            vertices(&figure.triangles, |triangle| (normals(triangle), uvs[triangle], [Vec4::ZERO; 3]));
        let texture_of = texture_of.into_iter().map(|own| own.unwrap_or(new)).collect();
        Ok(self.baked(figure, Coat::Textured(Textured { vertices, corners, texture_of, textures, pages })))
    }

    /// Gives some of a figure's triangles their UVs.
    fn atlas_page(
        &mut self,
        figure: &Figure,
        chosen: &[u32],
        size: Option<u32>,
        uvs: &mut [[Vec2; 3]],
    ) -> Result<BakedPage, BakeError> {
        let triangles: Vec<Triangle> = chosen.iter().map(|&index| figure.triangles[index as usize]).collect();
        let (charts, needed) = (Charts::new(&figure.positions, &triangles), self.needed_density(figure));
        let mut size_tried = size.unwrap_or_else(|| chosen_size(charts.size_for(needed)));
        let atlas = loop {
            match charts.pack(size_tried) {
                Ok(atlas) if atlas.density >= needed => break atlas,
                _ if size.is_none() && size_tried < *TEXTURE_SIZES.end() => size_tried *= 2,
                last => break last?,
            }
        };
        self.check_density(size_tried, atlas.density, needed);

        self.stage("Baking the paint", 0.45)?;
        let (size, colors, level) = (UVec2::splat(size_tried), self.colors(), level_for(atlas.density));
        let flats: Vec<Flat> =
            chosen.iter().zip(&atlas.uvs).map(|(&triangle, &uvs)| Flat::new(triangle, uvs, size)).collect();
        let raster = Raster::draw(size, &flats, || {
            let mut probe = colors.probe();
            move |triangle, weights| {
                Srgb::from_linear(probe(
                    figure.faces[triangle as usize],
                    interpolate(figure.corners(triangle), weights),
                    level,
                ))
                .0
            }
        });
        chosen.iter().zip(atlas.uvs).for_each(|(&triangle, own)| uvs[triangle as usize] = own);
        Ok(BakedPage { name: None, color: raster.into_image().into(), normals: None })
    }

    /// The pixels to the cube's side that keep the finest paint. One flat colour needs none.
    pub(super) fn needed_density(&self, figure: &Figure) -> f32 {
        let capped = figure.faces.iter().any(|face| matches!(face, Face::Cap { .. }));
        let canvases = [Some(&self.model.skin), capped.then_some(&self.model.interior)].into_iter().flatten();
        let levels = canvases
            .flat_map(|canvas| canvas.layers())
            .filter(|layer| layer.settings.visible)
            .flat_map(|layer| layer.keys())
            .map(|key| key.level());
        levels.max().map_or(0.0, |level| ENOUGH * level.resolution() as f32)
    }

    pub(super) fn check_density(&mut self, size: u32, density: f32, needed: f32) {
        if density < needed {
            let enough = ((size as f32 * needed / density) as u32).next_power_of_two();
            let remedy = match TEXTURE_SIZES.contains(&enough) {
                true => format!("a texture of {enough} would keep it"),
                false => "vertex colours can keep more of it".to_owned(),
            };
            self.warnings.push(format!(
                "a texture of {size} is too small for the painted detail of {:?}: it has {density:.0} pixels along the model, \
                 and the finest paint has {:.0} texels; {remedy}",
                self.model.name,
                needed / ENOUGH,
            ));
        }
    }
}

/// The power of two that is next above a wanted size.
pub(super) fn chosen_size(wanted: f32) -> u32 {
    (wanted as u32).clamp(SMALLEST_CHOSEN, *TEXTURE_SIZES.end()).next_power_of_two()
}

/// One vertex for corners that are alike, and the triangles over those. `attributes` gives a triangle's
/// normals, UVs and tangents.
pub(super) fn vertices(
    triangles: &[Triangle],
    attributes: impl Fn(usize) -> ([Vec3; 3], [Vec2; 3], [Vec4; 3]),
) -> (Vec<Vertex>, Vec<Triangle>) {
    let count = triangles.as_flattened().iter().max().map_or(0, |&last| last as usize + 1);
    // Each position's newest vertex, and each vertex's next older one at the same position.
    let (mut newest, mut older, mut vertices) =
        (vec![None; count], Vec::<Option<u32>>::new(), Vec::<Vertex>::new());
    let corners = triangles.iter().enumerate().map(|(index, triangle)| {
        let (normals, uvs, tangents) = attributes(index);
        std::array::from_fn(|corner| {
            let vertex = Vertex {
                position: triangle[corner],
                normal: normals[corner],
                uv: uvs[corner],
                tangent: tangents[corner],
            };
            let newest = &mut newest[vertex.position as usize];
            let mut known =
                std::iter::successors(*newest, |&index| older[index as usize]).take(MOST_COMPARED);
            known.find(|&index| vertices[index as usize] == vertex).unwrap_or_else(|| {
                older.push(newest.replace(vertices.len() as u32));
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        })
    });
    let corners = corners.collect();
    (vertices, corners)
}
