//! A file's colours as a layer: each texel takes those of the nearest point on the faces that touch it.
//!
//! The commonest flat colour becomes the layer's constant, so only the rest is voxelised.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Look, Pixels};
use crate::{
    color::{PAINTS, Texel},
    lanes::vectorized,
    layers::{Channel, Layer, Room},
    mesh::{Bvh, Mesh, area_normal, interpolate, nearest_on_triangle, weights_of},
    progress::Progress,
    tree::{Brick, BrickKey, Level, Texels, Tree, for_each_face},
};

const LAYER_NAME: &str = "Source";

/// The resolution keeps the detail of this share of the textured area. The rest may be a few faces
/// that have a whole page to themselves.
const KEPT_SHARE: f64 = 0.9;
/// A texture that repeats has no more detail than its pages. So the density asked for is at most
/// this many times what they would give if they were spread evenly.
const MOST_CROWDING: f64 = 1.5;
/// Texels that are this share of a pixel's density still show all of it.
const ENOUGH: f64 = 0.9;
/// A slanted surface crosses so many bricks for each brick's side, squared, of its area.
const BRICKS_PER_AREA: f64 = 1.6;
/// Each way, where a texel covers several pixels.
const MOST_TAPS: f32 = 4.0;
const BRICKS_PER_BATCH: usize = 8192;

/// A look that is ready to be laid on its mesh.
pub struct Coloring {
    mesh: Arc<Mesh>,
    look: Arc<Look>,
    pixels: Pixels,
    fill: Texel,
    /// Of the triangles that do not have that colour all over, in the cube.
    varied_area: f64,
}

impl Coloring {
    pub fn new(mesh: Arc<Mesh>, look: Arc<Look>, pixels: Pixels) -> Self {
        let mut areas = FxHashMap::<Option<u32>, f64>::default();
        for triangle in 0..mesh.triangles().len() as u32 {
            *areas.entry(flat_color(&look, triangle).map(|texel| texel.0)).or_default() +=
                area(&mesh, triangle);
        }
        let flats = areas.iter().filter_map(|(color, &area)| Some((area, (*color)?)));
        let (even_area, fill) =
            flats.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).unwrap_or_default();
        Self { varied_area: areas.values().sum::<f64>() - even_area, fill: Texel(fill), mesh, look, pixels }
    }

    /// The level that keeps the textures' detail, if there are any.
    pub fn wanted_level(&self) -> Option<Level> {
        let triangles = (0..self.mesh.triangles().len() as u32).into_par_iter();
        let mut densities: Vec<(f32, f64)> = triangles
            .filter_map(|triangle| Some((self.density(triangle)?, area(&self.mesh, triangle))))
            .collect();
        densities.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (textured, mut passed) = (densities.iter().map(|face| face.1).sum::<f64>(), 0.0);
        let &(typical, _) = densities.iter().find(|face| {
            passed += face.1;
            passed >= KEPT_SHARE * textured
        })?;
        let pixels: f64 =
            self.pixels.iter().map(|page| f64::from(page.width()) * f64::from(page.height())).sum();
        let density = f64::from(typical).min(MOST_CROWDING * (pixels / textured).sqrt());
        Some(Level::with_texels((ENOUGH * density) as f32, 1.0))
    }

    /// About how many bricks the layer has on a level.
    pub fn bricks(&self, level: Level) -> usize {
        (BRICKS_PER_AREA * self.varied_area * 4f64.powi(level.0.into())) as usize
    }

    pub fn fits(&self, level: Level, room: Room) -> bool {
        self.bricks(level) <= room.bricks(1)
    }

    /// With the tree that it lies on.
    pub fn layer(&self, level: Level, progress: &Progress) -> (Tree, Layer) {
        progress.report("Taking in the colours", 0.0);
        let mut tree = Tree::new(Arc::clone(&self.mesh));
        let all = (0..).zip(self.mesh.triangles());
        let varied: Vec<_> = all
            .filter(|&(index, _)| flat_color(&self.look, index) != Some(self.fill))
            .map(|(_, &own)| own)
            .collect();
        let some = (1..self.mesh.triangles().len())
            .contains(&varied.len())
            .then(|| Bvh::in_parallel(self.mesh.positions(), &varied));
        let reaches = |key: BrickKey| {
            let (min, max) = key.bounds();
            some.as_ref()
                .is_none_or(|some| some.meeting((min - level.texel(), max + level.texel())).next().is_some())
        };
        let ids = (!varied.is_empty())
            .then(|| tree.select(level, false, usize::MAX, reaches))
            .flatten()
            .unwrap_or_default();

        let mut color = Channel::filled(self.fill);
        color.bricks.reserve(ids.len());
        for batch in ids.chunks(BRICKS_PER_BATCH).take_while(|_| progress.is_wanted()) {
            progress.step("Taking in the colours", ids.len().div_ceil(BRICKS_PER_BATCH) as u32);
            let stored = |id| Some((tree[id].key, color.to_store(vectorized!(_ => self.texels(&tree[id])))?));
            let bricks: Vec<_> = batch.par_iter().copied().filter_map(stored).collect();
            color.bricks.extend(bricks);
        }
        (tree, Layer { color, ..Layer::empty(LAYER_NAME.to_owned()) })
    }

    /// Pixels to the cube's side.
    #[inline]
    fn density(&self, triangle: u32) -> Option<f32> {
        let (texture, [a, b, c]) = self.look.mapping(triangle)?;
        let page = &self.pixels[texture.page];
        let pixels = (b - a).perp_dot(c - a).abs() / 2.0 * page.width() as f32 * page.height() as f32;
        Some((pixels / area(&self.mesh, triangle) as f32).sqrt()).filter(|density| density.is_finite())
    }

    #[inline(always)]
    fn texels(&self, brick: &Brick) -> Texels {
        let (first, texel) = (Vec3::from(brick.key.corner()) + 0.5, brick.key.level().texel());
        // For each texel: the least distance so far, squared, its face, and the point on that.
        let mut nearest = vec![(f64::INFINITY, 0, glam::DVec3::ZERO); brick.texels()];
        for_each_face(&self.mesh, brick, |triangle, place| {
            let center = ((first + place.as_vec3()) * texel).as_dvec3();
            let point = nearest_on_triangle(center, self.mesh.corners(triangle));
            if let Some(rank) = brick.rank(place)
                && point.distance_squared(center) < nearest[rank].0
            {
                nearest[rank] = (point.distance_squared(center), triangle, point);
            }
        });
        let first_flat = flat_color(&self.look, nearest[0].1);
        if let Some(flat) =
            first_flat.filter(|_| nearest.iter().all(|near| flat_color(&self.look, near.1) == first_flat))
        {
            return Texels::Constant(flat);
        }
        let footprint = self.density(nearest[0].1).unwrap_or(0.0) * texel;
        Texels::from_paints(
            nearest.len(),
            #[inline(always)]
            |paints| {
                for (paint, &(_, triangle, point)) in paints.iter_mut().zip(&nearest) {
                    *paint = self.paint(triangle, weights_of(point, self.mesh.corners(triangle)), footprint);
                }
            },
        )
    }

    /// Averaged over a square that is `footprint` pixels wide.
    #[inline(always)]
    fn paint(&self, triangle: u32, weights: Vec3, footprint: f32) -> Vec4 {
        let tint = self.look.tint(triangle, weights).extend(1.0);
        let Some((texture, uvs)) = self.look.mapping(triangle) else {
            return if self.look.tints.get(triangle).is_some() { tint } else { Vec4::ZERO };
        };
        let (page, uv, paints) = (&self.pixels[texture.page], interpolate(uvs, weights), &*PAINTS);
        let taps = (footprint / 1.5).ceil().clamp(1.0, MOST_TAPS) as u32;
        if taps == 1 {
            return texture.at(page, uv, paints) * tint;
        }
        let side = footprint / Vec2::new(page.width() as f32, page.height() as f32);
        let offset = |tap: u32| {
            ((Vec2::new((tap % taps) as f32, (tap / taps) as f32) + 0.5) / taps as f32 - 0.5) * side
        };
        (0..taps * taps).map(|tap| texture.at(page, uv + offset(tap), paints)).sum::<Vec4>()
            / (taps * taps) as f32
            * tint
    }
}

fn area(mesh: &Mesh, triangle: u32) -> f64 {
    area_normal(mesh.corners(triangle)).length() / 2.0
}

/// The one colour of a triangle, if it has no other. One that has none at all is clear.
#[inline]
fn flat_color(look: &Look, triangle: u32) -> Option<Texel> {
    match look.tints.get(triangle) {
        _ if look.mapping(triangle).is_some() => None,
        Some([a, b, c]) => (a == b && b == c).then(|| Texel::opaque(a)),
        None => Some(Texel::CLEAR),
    }
}
