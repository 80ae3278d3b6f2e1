//! Putting paint back into a model's own UVs.
//!
//! The model's colours are taken in afresh, as they were when it was opened, and a pixel is written only
//! where the painting now differs from that. So it does not matter on which layer the retouching was done.

use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2, Vec3};
use image::{DynamicImage, Rgba, RgbaImage};
use rayon::prelude::*;

use super::{
    BakeError, BakedPage, Baker, Figure,
    colors::{level_for, scattered_weights},
    raster::{Flat, Raster},
    texture::chosen_size,
};
use crate::{
    color::{PAINTS, Srgb},
    document::{BASE_COLOR, Mapping, Model},
    layers::Canvas,
    look::{Coloring, Look, Pixels, Texture, Wrap},
    mesh::{area_normal, interpolate},
    tree::Level,
};

/// New colour goes this many pixels into the gaps between charts, for the mipmaps' sake.
const PADDING: u16 = 6;
/// Colours within this of each other differ by rounding alone.
const SAME: u8 = 1;
/// And beyond this, by more than resampling explains.
const WRONG: u8 = 48;
/// A warning is due when this share of the paint comes out wrong.
const MOST_WRONG: f32 = 0.05;
/// Of the cube, on top of a few for each triangle.
const PROBES_PER_AREA: f32 = 4096.0;
/// A triangle that spans more repeats of its texture is written to the first few.
const MOST_REPEATS: i32 = 8;

pub struct OwnPages {
    look: Arc<Look>,
    pub textures: Vec<Texture>,
    pub pages: Vec<BakedPage>,
}

impl OwnPages {
    /// A triangle's texture and UVs. A model that has UVs but no page gets one.
    fn place(&self, triangle: u32) -> Option<(u32, [Vec2; 3])> {
        let texture = if self.look.pages.is_empty() { 0 } else { self.look.texture_of.get(triangle)? };
        Some((texture, self.look.uvs.get(triangle)?))
    }

    /// The same, unless its colour is more than the page's alone.
    pub fn plain_place(&self, triangle: u32) -> Option<(u32, [Vec2; 3])> {
        let plain = self.look.pages.is_empty()
            || self.look.tints.get(triangle).is_none_or(|tints| tints == [Srgb([255; 3]); 3]);
        self.place(triangle).filter(|_| plain && !self.textures.is_empty())
    }

    /// What a page must hold for a colour to show, once the file's tint has multiplied it.
    fn untinted(&self, triangle: u32, weights: Vec3, color: Vec3) -> Srgb {
        let tint = if self.look.pages.is_empty() { Vec3::ONE } else { self.look.tint(triangle, weights) };
        Srgb::from_linear(color / tint.max(Vec3::splat(1e-4)))
    }
}

impl Baker<'_> {
    /// The model's pages, at their own size. `size` is for a model that has UVs and no page. They are `alone`
    /// if nothing else will carry the paint of faces that have no place on them.
    pub fn own_pages(&mut self, size: Option<u32>, alone: bool) -> Result<OwnPages, BakeError> {
        let mapping =
            self.model.source.mapping.as_ref().ok_or_else(|| BakeError::NoUvs(self.model.name.clone()))?;
        let (look, mesh) = (&mapping.look, self.model.mesh());
        let decoded = look
            .pages
            .par_iter()
            .map(|page| page.decode().map_err(|error| BakeError::Page(page.name.clone(), error)));
        let mut images: Pixels = decoded.collect::<Result<_, _>>()?;
        let mut own = OwnPages { look: Arc::clone(look), textures: look.textures.clone(), pages: Vec::new() };
        let before = (!images.is_empty()).then(|| self.as_opened(mapping, images.clone())).transpose()?;
        if before.is_none() {
            let (coverage, needed) = (
                uv_density(mesh, |triangle| look.uvs.get(triangle)),
                self.needed_density(&Figure::whole(mesh)),
            );
            let size = size.unwrap_or_else(|| chosen_size(needed / coverage));
            self.check_density(size, coverage * size as f32, needed);
            images.push(RgbaImage::from_pixel(
                size,
                size,
                Rgba([BASE_COLOR.0[0], BASE_COLOR.0[1], BASE_COLOR.0[2], u8::MAX]),
            ));
            own.textures = vec![Texture::default()];
        }

        self.stage("Baking the paint", 0.2)?;
        let (skin, painted) = (&self.model.skin, painted_triangles(&self.model.skin, before.as_ref()));
        // The colour at a place, if it is not what it was.
        let changes = || {
            let (mut now, mut then) = (skin.sampler(), before.as_ref().map(Canvas::sampler));
            move |triangle: u32, weights: Vec3, level: Level| {
                let (position, normal) =
                    (interpolate(mesh.corners(triangle), weights), mesh.normal(triangle));
                let (new, old) = (
                    now(position, normal, level).truncate(),
                    then.as_mut().map(|then| then(position, normal, level).truncate()),
                );
                old.is_none_or(|old| {
                    old != new && difference(Srgb::from_linear(old), Srgb::from_linear(new)) > SAME
                })
                .then_some(new)
            }
        };
        let originals = images.clone();
        for (page, image) in images.iter_mut().enumerate() {
            let size = UVec2::from(image.dimensions());
            let on_page = |triangle| {
                own.place(triangle).filter(|&(texture, _)| own.textures[texture as usize].page == page)
            };
            let level = level_for(
                uv_density(mesh, |triangle| Some(on_page(triangle)?.1))
                    * size.as_vec2().element_product().sqrt(),
            );
            // On a page that is coarser than the paint, a coarser level would spread a change further than it goes.
            let level = if before.is_some() { Level::FINEST } else { level };
            let placed =
                (0..painted.len() as u32).filter_map(|triangle| Some((triangle, on_page(triangle)?)));
            let flats = placed.flat_map(|(triangle, (texture, uvs))| {
                let urgent = painted[triangle as usize];
                repeats(uvs, own.textures[texture as usize].wrap)
                    .map(move |uvs| Flat { urgent, ..Flat::new(triangle, uvs, size) })
            });
            let raster = Raster::draw(size, &flats.collect::<Vec<_>>(), || {
                let (mut change, own, painted) = (changes(), &own, &painted);
                move |triangle, weights| {
                    Some(own.untinted(
                        triangle,
                        weights,
                        painted[triangle as usize].then(|| change(triangle, weights, level))??,
                    ))
                }
            });
            for ((pixel, new), distance) in image.pixels_mut().zip(raster.pixels).zip(raster.distances) {
                if let Some(Srgb(new)) = new.filter(|_| distance <= PADDING || before.is_none()) {
                    pixel.0[..3].copy_from_slice(&new);
                }
            }
        }

        // Each triangle's paint is looked for on its page at a few places.
        let tallies = (0..painted.len() as u32).into_par_iter().map_init(changes, |change, triangle| {
            let area = area_normal(mesh.corners(triangle)).length() as f32;
            let tally = |weights| {
                let new =
                    painted[triangle as usize].then(|| change(triangle, weights, Level::FINEST)).flatten();
                let wrong = own.place(triangle).map_or(alone && new.is_some(), |(texture, uvs)| {
                    let texture = own.textures[texture as usize];
                    let read = |pages: &Pixels| {
                        Srgb::from_linear(
                            texture.at(&pages[texture.page], interpolate(uvs, weights), &PAINTS).truncate(),
                        )
                    };
                    difference(
                        read(&images),
                        new.map_or_else(|| read(&originals), |new| own.untinted(triangle, weights, new)),
                    ) > WRONG
                });
                Vec2::new(f32::from(new.is_some()), f32::from(wrong)) * area
            };
            let probes = 4 + (area * PROBES_PER_AREA) as usize;
            (0..probes).map(scattered_weights).map(tally).sum::<Vec2>() / probes as f32
        });
        let tally: Vec2 = tallies.sum();
        if tally.y > MOST_WRONG * tally.x && before.is_none() && !alone {
            self.warnings.push(format!(
                "the UVs of {:?} overlap, and it has no texture that needs them, so it gets a new atlas",
                self.model.name
            ));
            return Ok(OwnPages { textures: Vec::new(), ..own });
        } else if tally.y > MOST_WRONG * tally.x {
            self.warnings.push(format!(
                "the UVs of {:?} overlap, repeat or are lacking where it is painted, so some paint is missing or shows in \
                 other places too; a new atlas keeps all of it",
                self.model.name
            ));
        }

        let page = |(index, image): (usize, RgbaImage)| {
            let (opaque, image) =
                (image.pixels().all(|pixel| pixel[3] == u8::MAX), DynamicImage::from(image));
            let color = if opaque { image.into_rgb8().into() } else { image };
            BakedPage { name: look.pages.get(index).map(|page| page.name.clone()), color, normals: None }
        };
        own.pages = images.into_iter().enumerate().map(page).collect();
        Ok(own)
    }

    /// The skin with no paint but its file's, and with the detail that it has now.
    fn as_opened(&self, mapping: &Mapping, pixels: Pixels) -> Result<Canvas, BakeError> {
        let skin = &self.model.skin;
        let coloring = Coloring::new(Arc::clone(skin.tree().mesh()), Arc::clone(&mapping.look), pixels);
        coloring.fits(mapping.level, self.room).ok_or(crate::layers::TooLarge(self.room))?;
        let mut canvas = Model::colored_skin(&coloring, mapping.level, self.progress);
        if canvas.level() != skin.level() {
            canvas = canvas.with_level(skin.level(), self.room, self.progress)?;
        }
        canvas.refine_like(skin.detail());
        Ok(canvas)
    }
}

fn difference(Srgb(a): Srgb, Srgb(b): Srgb) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

/// The length in UVs of the cube's side, on the triangles that have any.
pub(super) fn uv_density(mesh: &crate::mesh::Mesh, uvs: impl Fn(u32) -> Option<[Vec2; 3]>) -> f32 {
    let areas = (0..mesh.triangles().len() as u32).filter_map(|triangle| {
        let [a, b, c] = uvs(triangle)?;
        Some(glam::DVec2::new(
            (b - a).perp_dot(c - a).abs().into(),
            area_normal(mesh.corners(triangle)).length(),
        ))
    });
    let areas: glam::DVec2 = areas.sum();
    (areas.x / areas.y).sqrt() as f32
}

/// For each triangle, whether it is near a brick that differs.
fn painted_triangles(now: &Canvas, before: Option<&Canvas>) -> Vec<bool> {
    let (mesh, count) = (now.tree().mesh(), now.tree().mesh().triangles().len());
    let Some(before) =
        before.filter(|before| before.composite().background() == now.composite().background())
    else {
        return vec![true; count];
    };
    let mut painted = vec![false; count];
    for (one, other) in [(now, before), (before, now)] {
        for (id, brick) in one.bricks().filter(|(_, brick)| one.detail().is_leaf(brick.key)) {
            if one.composite().get(id)
                != other.tree().find(brick.key).and_then(|id| other.composite().get(id))
            {
                let (margin, (min, max)) = (brick.key.level().texel(), brick.key.bounds());
                for triangle in mesh.bvh().meeting((min - margin, max + margin)) {
                    painted[triangle as usize] = true;
                }
            }
        }
    }
    painted
}

/// A triangle's UVs moved onto the page, once for each repeat of that which it reaches into.
pub(super) fn repeats(uvs: [Vec2; 3], wrap: [Wrap; 2]) -> impl Iterator<Item = [Vec2; 3]> {
    let [a, b, c] = uvs;
    let (first, end) = (a.min(b).min(c).floor().as_ivec2(), a.max(b).max(c).ceil().as_ivec2());
    let along = |axis: usize| {
        if wrap[axis] == Wrap::Clamp {
            0..1
        } else {
            first[axis]
                ..end[axis].clamp(first[axis].saturating_add(1), first[axis].saturating_add(MOST_REPEATS))
        }
    };
    let (columns, rows) = (along(0), along(1));
    rows.flat_map(move |y| columns.clone().map(move |x| IVec2::new(x, y))).map(move |repeat| {
        let mirrored = [0, 1].map(|axis| wrap[axis] == Wrap::Mirror && repeat[axis] % 2 != 0).into();
        uvs.map(|uv| uv - repeat.as_vec2()).map(|uv| Vec2::select(mirrored, 1.0 - uv, uv))
    })
}
