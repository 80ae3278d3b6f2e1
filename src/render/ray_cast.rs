//! A picture with no GPU: a ray through each pixel, followed by the code that picks, and coloured by the
//! code that samples. It shares only the backdrop's and portals' colours with the passes, so the tests hold those to it.

use glam::{DVec2, Vec3, Vec4, Vec4Swizzles};
use image::RgbaImage;
use rayon::prelude::*;

use super::{Frame, Shading, backdrop, portals};
use crate::{
    color::Srgb,
    document::{Document, Hit, Sighting, Site},
    mesh::{ShadedMesh, interpolate, weights_of},
    tree::BRICK_SIDE,
    view::View,
};

/// A pixel that differs from a neighbour by more than this is on an edge, and gets more rays.
const EDGE: f32 = 6.0 / 255.0;
/// From a pixel's corner, where GPUs have their four samples.
const SAMPLES: [[f64; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
/// In linear light, as in `model.wgsl`.
const CLAY: Vec3 = Vec3::new(0.62, 0.42, 0.3);

impl Shading {
    pub fn can_be_ray_cast(self) -> bool {
        matches!(self, Self::Shaded | Self::Unlit | Self::Clay)
    }
}

struct Caster<'a> {
    document: &'a Document,
    frame: &'a Frame,
    /// For each model, unless it is unlit.
    normals: Vec<ShadedMesh>,
}

pub fn ray_cast(document: &Document, frame: &Frame) -> RgbaImage {
    let lit = document.meshes().filter(|_| frame.shading != Shading::Unlit);
    let caster = Caster {
        document,
        frame,
        normals: lit.map(|mesh| ShadedMesh::new(mesh.positions(), mesh.triangles())).collect(),
    };
    let (width, height) = (frame.view.size.x as usize, frame.view.size.y as usize);
    let corner = |index: usize| DVec2::new((index % width) as f64, (index / width) as f64);
    let middles: Vec<Vec4> =
        (0..width * height).into_par_iter().map(|index| caster.color(corner(index) + 0.5)).collect();
    let pixel = |(index, &middle): (usize, &Vec4)| {
        let mut beside = [index.wrapping_sub(1), index + 1, index.wrapping_sub(width), index + width]
            .into_iter()
            .filter_map(|other| middles.get(other));
        let color = if beside.any(|other| !other.abs_diff_eq(middle, EDGE)) {
            // As `resolve.wgsl` does.
            let squares: Vec4 = SAMPLES
                .iter()
                .map(|&sample| caster.color(corner(index) + DVec2::from(sample)).powf(2.0))
                .sum();
            (squares.xyz() / squares.w.max(1e-9)).map(f32::sqrt).extend(squares.w / 4.0)
        } else {
            middle
        };
        (color * 255.0).round().as_u8vec4().to_array()
    };
    let pixels: Vec<[u8; 4]> = middles.par_iter().enumerate().map(pixel).collect();
    RgbaImage::from_raw(width as u32, height as u32, pixels.into_flattened())
        .expect("it has a value for each pixel")
}

impl Caster<'_> {
    /// sRGB values from 0 to 1, or all zero where it is transparent.
    fn color(&self, pixel: DVec2) -> Vec4 {
        let color = match self.document.look(self.frame.view, pixel) {
            (view, Sighting::Surface(hit)) => self.shade(&view, pixel, &hit),
            (_, Sighting::Rim(portal)) => portals::rim_color(portal),
            (_, Sighting::Shutter) => portals::SHUTTER_COLOR,
            (_, Sighting::Nothing) if self.frame.transparent => return Vec4::ZERO,
            (view, Sighting::Nothing) => {
                let [top, bottom] = backdrop::colors(self.frame);
                return top.lerp(bottom, pixel.y as f32 / view.size.y as f32).extend(1.0);
            }
        };
        color.shares().extend(1.0)
    }

    fn shade(&self, view: &View, pixel: DVec2, hit: &Hit) -> Srgb {
        let (canvas, mesh) =
            (self.document.canvas(hit.canvas), self.document.models()[hit.canvas.model].mesh());
        let face = mesh.fit().direction_to_world(hit.normal);
        let paint = match hit.on {
            _ if self.frame.shading == Shading::Clay => CLAY,
            Site::Cap(_) => self.document.color_at(hit).to_linear(),
            Site::Triangle(_) => {
                // The pixel's footprint: where the rays of its neighbours meet the face's plane, in the cube.
                let [across, down] = [DVec2::X, DVec2::Y].map(|step| {
                    let ray = view.ray(pixel + step);
                    (ray.at((hit.position - ray.origin).dot(face) / ray.direction.dot(face)) - hit.position)
                        / mesh.fit().size
                });
                let area =
                    across.cross(down).length().max(across.length_squared().max(down.length_squared()) / 9.0);
                canvas
                    .sample_level(
                        hit.position_cube,
                        hit.normal,
                        (-0.5 * area.log2() - f64::from(BRICK_SIDE).log2()).max(0.0) as f32,
                    )
                    .xyz()
            }
        };
        let Some(shaded) = self.normals.get(hit.canvas.model) else { return Srgb::from_linear(paint) };
        let normal = match hit.on {
            Site::Triangle(triangle) => interpolate(
                shaded.normals(triangle),
                weights_of(hit.position_cube.as_dvec3(), mesh.corners(triangle)),
            ),
            Site::Cap(_) => hit.normal,
        };
        let (to_view, to_eye) = (view.camera.axes().transpose(), view.camera.towards_eye(hit.position));
        let normal = to_view * mesh.fit().direction_to_world(normal).normalize() * face.dot(to_eye).signum();
        Srgb::from_linear(light(paint, normal.as_vec3(), (to_view * to_eye).as_vec3()))
    }
}

/// A twin of `studio.wgsl`.
fn light(color: Vec3, normal: Vec3, to_eye: Vec3) -> Vec3 {
    const KEY: Vec3 = Vec3::new(-0.45, 0.6, 0.66);
    const FILL: Vec3 = Vec3::new(0.75, -0.05, 0.66);
    const RIM: Vec3 = Vec3::new(0.45, 0.65, -0.61);
    let facing = |direction: Vec3| normal.dot(direction).clamp(0.0, 1.0);
    let diffuse = 0.13 + 0.07 * normal.y + 0.72 * facing(KEY) + 0.22 * facing(FILL);
    let rim = (1.0 - facing(to_eye)).powi(2) * facing(RIM);
    color * (diffuse + 0.3 * rim)
        + 0.06 * facing((KEY + to_eye).normalize()).powi(40)
        + 0.08 * rim
        + 0.004 * diffuse
}
