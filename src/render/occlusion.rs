//! What a closed model hides of itself. A GPU's depth test spares that unasked, but a software driver shades it.
//!
//! A tile of the picture is *plugged* at a depth where its whole cross-section is inside the solid. Each of its rays sets
//! out from outside, and so has met the skin by then. One empty ball within the solid plugs many tiles, and takes three
//! questions to the BVH, however fine the mesh is.

use glam::{DMat4, DVec2, DVec3, UVec2, Vec4Swizzles};

use super::{Frame, Region, model_groups::matrices};
use crate::{
    mesh::{Bounds, Mesh, Ray},
    view::View,
};

/// A tile's side, in pixels.
const TILE: u32 = 8;

/// A ball's middle is at most so many pixels under the skin. In the heart of a round model every triangle is about the nearest.
const DEEPEST: f64 = 40.0;

/// In pixels, more than the rasteriser moves a vertex by.
const MARGIN: f64 = 0.5;

/// A face that a ray meets at a smaller cosine may be either way round.
const GRAZING: f32 = 1e-4;

pub struct Plugs<'a> {
    mesh: &'a Mesh,
    view: &'a View,
    region: Region,
    view_from_cube: DMat4,
    clip_from_cube: DMat4,
    columns: u32,
    /// Of each tile's nearest plug so far.
    depths: Vec<f64>,
    /// And of the nearest box that has been seen in it. A box that is not well behind that is not worth a search.
    fronts: Vec<f64>,
}

impl<'a> Plugs<'a> {
    /// For a closed mesh that is not cut, where all of the region's rays set out from outside it.
    pub fn new((frame, region): (&'a Frame, Region), mesh: &'a Mesh) -> Self {
        let (view_from_cube, clip_from_cube) = matrices(frame, mesh.fit());
        let tiles = (region.max - region.min) / TILE + 1;
        let depths = vec![f64::INFINITY; tiles.element_product() as usize];
        Self {
            fronts: depths.clone(),
            mesh,
            view: &frame.view,
            region,
            view_from_cube,
            clip_from_cube,
            columns: tiles.x,
            depths,
        }
    }

    /// Whether a box of the cube is behind a plug in each tile that it lies in. It finds most if it is asked from front to back.
    pub fn hide(&mut self, bounds: Bounds) -> bool {
        let corners = bounds.corners().map(|corner| {
            let clip = self.clip_from_cube * corner.extend(1.0);
            let pixel = (clip.xy() / clip.w * DVec2::new(0.5, -0.5) + 0.5) * self.view.size.as_dvec2();
            pixel.extend(self.depth_of(corner))
        });
        // A box that reaches behind the eye has no sound pixels, but is before every plug.
        let Bounds(min, max) = Bounds::of(corners);
        let tiles = self.tiles(min.truncate() - MARGIN, max.truncate() + MARGIN);
        let is_hidden = tiles.clone().all(|(index, _)| self.fronts[index] < min.z - (max.z - min.z))
            && tiles.clone().all(|(index, tile)| {
                if self.depths[index] >= min.z {
                    self.plug(tile, min.z);
                }
                self.depths[index] < min.z
            });
        tiles.for_each(|(index, _)| self.fronts[index] = self.fronts[index].min(min.z));
        is_hidden
    }

    fn depth_of(&self, point: DVec3) -> f64 {
        -self.view_from_cube.transform_point3(point).z
    }

    /// Those nearest to a rectangle of pixels, each with its index.
    fn tiles(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = (usize, Region)> + Clone + use<> {
        let (region, columns) = (self.region, self.columns);
        let [first, last] = [min, max]
            .map(|pixel| (pixel.as_uvec2().min(region.max - 1).max(region.min) - region.min) / TILE);
        let tile = move |x, y| {
            let min = region.min + UVec2::new(x, y) * TILE;
            ((y * columns + x) as usize, Region { min, max: min + TILE }.within(region))
        };
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| tile(x, y)))
    }

    /// Tries a ball on the way from a tile's middle to a depth.
    fn plug(&mut self, tile: Region, before: f64) {
        let pixel = (tile.min + tile.max).as_dvec2() / 2.0;
        let Some((center, radius)) = self.ball(pixel, before) else { return };
        let depth = self.depth_of(center);
        let reach = radius * self.mesh.fit().size / self.view.pixel_size(depth) - MARGIN;
        for (index, Region { min, max }) in self.tiles(pixel - reach, pixel + reach) {
            if (pixel - min.as_dvec2()).max(max.as_dvec2() - pixel).length() < reach {
                self.depths[index] = self.depths[index].min(depth);
            }
        }
    }

    /// The middle and the radius of a ball in the first solid that a pixel's ray enters before a depth.
    fn ball(&self, pixel: DVec2, before: f64) -> Option<(DVec3, f64)> {
        let (mesh, fit, ray) = (self.mesh, self.mesh.fit(), self.view.ray(pixel));
        let ray = Ray { origin: fit.to_cube(ray.origin), direction: fit.direction_to_cube(ray.direction) };
        let enters = mesh.cast(ray, |_, _| true)?.position.as_dvec3();
        let room = Some((before - self.depth_of(enters)) / fit.size).filter(|&room| room > 0.0)?;
        let leaves =
            mesh.cast(ray, |triangle, _| mesh.normal(triangle).dot(ray.direction.as_vec3()) > -GRAZING)?;
        let deepest = DEEPEST * self.view.pixel_size(before) / fit.size;
        let center =
            enters.move_towards(enters.midpoint(leaves.position.as_dvec3()), (room / 2.0).min(deepest));
        Some((center, mesh.nearest(center)?.position.as_dvec3().distance(center)))
    }
}
