//! Drawing triangles into a texture by their UVs, and spreading their colours into the gaps between.

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use crate::mesh::{Buckets, nearest_on_triangle, weights_of};

/// Rows that one thread draws together. It goes through them by columns, which keeps to a few bricks.
const BAND: usize = 8;
/// Pixels this near a triangle are read by a filter on its edge, so they are shaded as that edge is.
const RING: f32 = 1.5;
const FAR: u16 = u16::MAX - 1;

/// A triangle where it lies on a page.
#[derive(Clone, Copy)]
pub struct Flat {
    pub triangle: u32,
    /// In pixels.
    pub corners: [Vec2; 3],
    /// Whether it wins a pixel that others lie on too.
    pub urgent: bool,
}

pub struct Raster<P> {
    pub size: UVec2,
    /// Each has the value of the nearest pixel that was shaded.
    pub pixels: Vec<P>,
    /// How far off that is.
    pub distances: Vec<u16>,
}

impl Flat {
    pub fn new(triangle: u32, uvs: [Vec2; 3], size: UVec2) -> Self {
        Self { triangle, corners: uvs.map(|uv| uv * size.as_vec2()), urgent: false }
    }

    /// From the first pixel that it may shade up to, but not including, the last.
    fn span(&self, size: UVec2) -> (UVec2, UVec2) {
        let [a, b, c] = self.corners;
        (
            (a.min(b).min(c) - RING + 0.5).as_uvec2().min(size),
            (a.max(b).max(c) + RING + 0.5).as_uvec2().min(size),
        )
    }

    /// Of the nearest point on it.
    #[inline]
    fn weights(&self, point: Vec2) -> Vec3 {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let weights = areas / areas.element_sum();
        if weights.cmpge(Vec3::ZERO).all() && weights.is_finite() {
            return weights;
        }
        let corners = [a, b, c].map(|corner| corner.extend(0.0));
        weights_of(nearest_on_triangle(glam::DVec3::ZERO, corners), corners)
    }

    /// Takes the pixels of a band that it is nearer to than their owners are.
    fn claim(&self, index: u32, size: UVec2, top: u32, owners: &mut [(f32, u32)]) {
        let (min, max) = self.span(size);
        let [a, b, c] = self.corners;
        let turn = 1f32.copysign((b - a).perp_dot(c - a));
        // For each edge, how far outside it a point is.
        let normals = [b - a, c - b, a - c].map(|edge| -edge.perp().normalize_or_zero() * turn);
        let across = Vec3::from(normals.map(|normal| normal.x));
        let floor = if self.urgent { -1.0 } else { 0.0 };
        for y in min.y.max(top)..max.y.min(top + BAND as u32) {
            let start = Vec2::new(min.x as f32, y as f32) + 0.5;
            let first = Vec3::from(std::array::from_fn(|edge| normals[edge].dot(start - self.corners[edge])));
            // The steps along the row between which it is within the ring of all three.
            let limits = (RING - first) / across;
            let from = Vec3::select(across.cmplt(Vec3::ZERO), limits, Vec3::ZERO).max_element() as u32;
            let to = Vec3::select(across.cmpgt(Vec3::ZERO), limits + 1.0, Vec3::MAX).min_element() as u32;
            for step in from..to.min(max.x - min.x) {
                let outside = (first + across * step as f32).max_element();
                let (distance, owner) = (
                    if outside > 0.0 { outside } else { floor },
                    &mut owners[(min.x + step) as usize * BAND + (y - top) as usize],
                );
                if distance < owner.0 {
                    *owner = (distance, index);
                }
            }
        }
    }
}

impl<P: Copy + Default + Send + Sync> Raster<P> {
    /// `shader` makes, for each thread, what gives a pixel its value from a triangle and weights on that.
    pub fn draw<Shade: FnMut(u32, Vec3) -> P>(
        size: UVec2,
        flats: &[Flat],
        shader: impl Fn() -> Shade + Sync,
    ) -> Self {
        let (width, count) = (size.x as usize, size.x as usize * size.y as usize);
        let spans = (0..)
            .zip(flats)
            .map(|(index, flat)| (index, flat.span(size)))
            .filter(|(_, (min, max))| min.cmplt(*max).all());
        let entries = spans.flat_map(|(index, (min, max))| {
            (min.y / BAND as u32..max.y.div_ceil(BAND as u32)).map(move |band| (band, index))
        });
        let bands = Buckets::new((size.y as usize).div_ceil(BAND), entries);

        let mut raster = Self { size, pixels: vec![P::default(); count], distances: vec![FAR; count] };
        let rows =
            raster.pixels.par_chunks_mut(BAND * width).zip(raster.distances.par_chunks_mut(BAND * width));
        rows.enumerate().for_each(|(band, (pixels, distances))| {
            let (top, mut owners, mut shade) = (band * BAND, vec![(RING, u32::MAX); BAND * width], shader());
            bands
                .get(band)
                .iter()
                .for_each(|&index| flats[index as usize].claim(index, size, top as u32, &mut owners));
            for (place, &(_, owner)) in owners.iter().enumerate() {
                if let Some(flat) = flats.get(owner as usize) {
                    let (x, row) = (place / BAND, place % BAND);
                    pixels[row * width + x] =
                        shade(flat.triangle, flat.weights(Vec2::new(x as f32, (top + row) as f32) + 0.5));
                    distances[row * width + x] = 0;
                }
            }
            for (pixels, distances) in pixels.chunks_mut(width).zip(distances.chunks_mut(width)) {
                (1..width).for_each(|x| spread(pixels, distances, x - 1, x));
                (1..width).rev().for_each(|x| spread(pixels, distances, x, x - 1));
            }
        });
        let Self { pixels, distances, .. } = &mut raster;
        (width..count).for_each(|at| spread(pixels, distances, at - width, at));
        (width..count).rev().for_each(|at| spread(pixels, distances, at, at - width));
        raster
    }
}

#[inline(always)]
fn spread<P: Copy>(pixels: &mut [P], distances: &mut [u16], from: usize, to: usize) {
    if distances[from] + 1 < distances[to] {
        (pixels[to], distances[to]) = (pixels[from], distances[from] + 1);
    }
}

impl Raster<[u8; 3]> {
    pub fn into_image(self) -> image::RgbImage {
        image::RgbImage::from_raw(self.size.x, self.size.y, self.pixels.into_flattened())
            .expect("it has a value for each pixel")
    }
}
