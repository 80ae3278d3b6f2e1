//! Baking a model's colour and its normals onto another mesh of the same shape.
//!
//! Each pixel looks along the other mesh's normal, both ways, for the nearest face that is turned as it
//! is. Tangents are MikkTSpace's, which is what engines and Blender compute for themselves.

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{UVec2, Vec2, Vec3, Vec4};
use image::RgbImage;
use rustc_hash::FxHashSet;

use super::{
    BakeError, Baked, BakedPage, Baker, Charts, Coat, Face, Figure, Textured,
    colors::level_for,
    pages::{repeats, uv_density},
    raster::{Flat, Raster},
    texture::{chosen_size, vertices},
};
use crate::{
    color::Srgb,
    look::{Look, Texture},
    mesh::{Mesh, Ray, ShadedMesh, SurfacePoint, area_normal, interpolate, weights_of},
};

/// A face along the normal is taken if it is no more than this many times as far off as the nearest.
const MOST_DETOUR: f32 = 3.0;
/// In the cube: some roundings.
const SLACK: f32 = 1e-5;
/// A normal map needs pixels even where there is no paint.
const LEAST_DENSITY: f32 = 800.0;

/// A mesh whose vertices are this far from the model on average, in the cube, is not of the same shape.
const MOST_GAP: f64 = 0.03;
const MOST_TILES: usize = 32;
/// Overlap is looked for in a raster of this side.
const OVERLAP_PIXELS: u32 = 512;

struct Frames<'a> {
    figure: &'a Figure,
    normals: Vec<[Vec3; 3]>,
    uvs: &'a [[Vec2; 3]],
    tangents: Vec<[Vec4; 3]>,
}

impl Geometry for Frames<'_> {
    fn num_faces(&self) -> usize {
        self.uvs.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.figure.corners(face as u32)[corner].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[face][corner].into()
    }

    /// It counts upwards.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        [self.uvs[face][corner].x, 1.0 - self.uvs[face][corner].y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(tangent) = space
            .map(|space| Vec4::from(space.tangent_encoded()))
            .filter(|tangent| tangent.truncate().is_normalized())
        {
            self.tangents[face][corner] = tangent;
        }
    }
}

impl Baker<'_> {
    /// The two are matched in their files' own units. The other keeps its UVs and normals, if it has them.
    pub fn onto(&mut self, (low, look): (&Mesh, &Look), size: Option<u32>) -> Result<Baked, BakeError> {
        self.stage("Unwrapping", 0.1)?;
        let (high, figure, triangles) =
            (self.model.mesh(), Figure::whole(low), 0..low.triangles().len() as u32);
        let high_from_low = high.home().world_from_cube().inverse() * low.home().world_from_cube();
        let (growth, needed) = (high_from_low.x_axis.x as f32, self.needed_density(&Figure::whole(high)));
        let wanted = needed.max(LEAST_DENSITY) * growth;
        let (size, uvs, own_uvs) =
            match triangles.clone().map(|triangle| look.uvs.get(triangle)).collect::<Option<Vec<_>>>() {
                Some(uvs) => (
                    size.unwrap_or_else(|| {
                        chosen_size(wanted / uv_density(low, |triangle| look.uvs.get(triangle)))
                    }),
                    uvs,
                    true,
                ),
                None => {
                    let charts = Charts::new(&figure.positions, &figure.triangles);
                    let size = size.unwrap_or_else(|| chosen_size(charts.size_for(wanted)));
                    (size, charts.pack(size)?.uvs, false)
                }
            };
        let density = uv_density(low, |triangle| Some(uvs[triangle as usize])) * size as f32 / growth;
        self.check_density(size, density, needed);

        let sources = pages_of(look, &uvs, own_uvs);
        let mut names = sources.clone();
        names.sort_unstable();
        names.dedup();
        let texture_of: Vec<u32> =
            sources.iter().map(|source| names.partition_point(|name| name < source) as u32).collect();
        let flats_on = |page: u32, size: u32| {
            let own = triangles.clone().filter(|&triangle| texture_of[triangle as usize] == page);
            let placed = own.flat_map(|triangle| {
                repeats(uvs[triangle as usize], Default::default()).map(move |uvs| (triangle, uvs))
            });
            placed.map(|(triangle, uvs)| Flat::new(triangle, uvs, UVec2::splat(size))).collect::<Vec<_>>()
        };
        if (0..names.len() as u32).any(|page| overlap(low, &flats_on(page, OVERLAP_PIXELS))) {
            self.warnings.push(
                "the UVs of the mesh that is baked onto overlap, so some of its faces show others' paint"
                    .to_owned(),
            );
        }
        let corners = low
            .positions()
            .iter()
            .step_by(low.positions().len().div_ceil(200))
            .map(|corner| high_from_low.transform_point3(corner.as_dvec3()));
        let gaps: Vec<f64> = corners
            .filter_map(|corner| Some(high.nearest(corner)?.position.as_dvec3().distance(corner)))
            .collect();
        if gaps.iter().sum::<f64>() > MOST_GAP * gaps.len() as f64 {
            self.warnings.push("the mesh that is baked onto lies far from the model's surface; check that both files have the same axes and place".to_owned());
        }

        let smooth = figure.normals();
        let sound = |normals: [Vec3; 3]| {
            Some([normals[0].try_normalize()?, normals[1].try_normalize()?, normals[2].try_normalize()?])
        };
        let normals: Vec<[Vec3; 3]> = triangles
            .clone()
            .map(|triangle| {
                look.normals.get(triangle).and_then(sound).unwrap_or_else(|| smooth(triangle as usize))
            })
            .collect();
        let tangents = normals
            .iter()
            .map(|normals| normals.map(|normal| normal.any_orthonormal_vector().extend(1.0)))
            .collect();
        let mut frames = Frames { figure: &figure, normals, uvs: &uvs, tangents };
        // Where it finds no tangent, as on a face with no area in the UVs, any will do.
        _ = bevy_mikktspace::generate_tangents(&mut frames);

        self.stage("Baking the paint and the normals", 0.2)?;
        let (colors, shaded, level) =
            (self.colors(), ShadedMesh::new(high.positions(), high.triangles()), level_for(density));
        let shader = || {
            let (mut probe, frames, shaded, mut last) = (colors.probe(), &frames, &shaded, None);
            move |triangle: u32, weights: Vec3| {
                let position = high_from_low
                    .transform_point3(interpolate(low.corners(triangle), weights).as_dvec3())
                    .as_vec3();
                let (normal, tangent) = (
                    interpolate(frames.normals[triangle as usize], weights),
                    interpolate(frames.tangents[triangle as usize], weights),
                );
                let normal = normal.normalize_or(Vec3::Z);
                // Either mesh may be inside out.
                let side = low.solid().outwards(triangle).unwrap_or(1.0);
                let Some(found) = counterpart(high, position, normal * side, &mut last) else {
                    return [[0; 3]; 2];
                };
                let own = interpolate(
                    shaded.normals(found.triangle),
                    weights_of(found.position.as_dvec3(), high.corners(found.triangle)),
                );
                let own = own
                    * high
                        .solid()
                        .outwards(found.triangle)
                        .map_or(1f32.copysign(own.dot(normal)), |outwards| outwards * side);
                let frame = glam::Mat3::from_cols(
                    tangent.truncate(),
                    normal.cross(tangent.truncate()) * tangent.w.signum(),
                    normal,
                );
                let turned = (frame.inverse() * own).normalize_or(Vec3::Z);
                [
                    Srgb::from_linear(probe(Face::Skin(found.triangle), found.position, level)).0,
                    (turned * 127.5 + 128.0).as_u8vec3().to_array(),
                ]
            }
        };
        let page = |(page, name): (u32, &Option<String>)| {
            let raster = Raster::draw(UVec2::splat(size), &flats_on(page, size), shader);
            let [color, normals] = [0, 1].map(|map| {
                RgbImage::from_fn(size, size, |x, y| raster.pixels[(y * size + x) as usize][map].into())
            });
            BakedPage { name: name.clone(), color: color.into(), normals: Some(normals) }
        };
        let pages: Vec<BakedPage> = (0..).zip(&names).map(page).collect();
        let textures = (0..pages.len()).map(|page| Texture { page, ..Texture::default() }).collect();

        let (vertices, corners) = vertices(&figure.triangles, |triangle| {
            (frames.normals[triangle], frames.uvs[triangle], frames.tangents[triangle])
        });
        Ok(Baked {
            name: self.model.name.clone(),
            transform: high.fit().world_from_cube() * high_from_low,
            parts: low.parts().to_vec(),
            positions: figure.positions,
            triangles: figure.triangles,
            coat: Coat::Textured(Textured { vertices, corners, texture_of, textures, pages }),
        })
    }
}

/// The name of each triangle's page. Faces keep apart that had different pages, or that lie in different
/// UDIM tiles, unless those are so many that they must be repeats.
fn pages_of(look: &Look, uvs: &[[Vec2; 3]], own_uvs: bool) -> Vec<Option<String>> {
    let tiles: Vec<i32> = uvs
        .iter()
        .map(|&[a, b, c]| ((a + b + c) / 3.0).floor())
        .map(|tile| (1001.0 + tile.x - 10.0 * tile.y) as i32)
        .collect();
    let tiled = (2..=MOST_TILES).contains(&tiles.iter().collect::<FxHashSet<_>>().len());
    let name = |(triangle, tile): (u32, i32)| {
        let page = look.mapping(triangle).filter(|_| own_uvs).map(|(texture, _)| texture.page);
        let page = page.map(|page| {
            if look.pages.len() > 1 {
                format!("{} {page}", look.pages[page].name)
            } else {
                look.pages[page].name.clone()
            }
        });
        page.into_iter().chain(tiled.then(|| tile.to_string())).reduce(|page, tile| format!("{page} {tile}"))
    };
    (0..).zip(tiles).map(name).collect()
}

/// Whether a fiftieth of some triangles' area finds a far-off place of the mesh at its own pixels.
fn overlap(mesh: &Mesh, flats: &[Flat]) -> bool {
    let raster = Raster::draw(UVec2::splat(OVERLAP_PIXELS), flats, || {
        |triangle, weights| interpolate(mesh.corners(triangle), weights)
    });
    let tally = |flat: &Flat| {
        let ([a, b, c], corners) = (flat.corners, mesh.corners(flat.triangle));
        let (pixel, area) =
            (((a + b + c) / 3.0).as_uvec2().min(raster.size - 1), (b - a).perp_dot(c - a).abs());
        let gap = raster.pixels[(pixel.y * OVERLAP_PIXELS + pixel.x) as usize]
            .distance(interpolate(corners, Vec3::splat(1.0 / 3.0)));
        let pixel_size = (area_normal(corners).length() as f32 / area).sqrt();
        Vec2::new(area, if gap > 6.0 * pixel_size { area } else { 0.0 })
    };
    let tally: Vec2 = flats.iter().map(tally).sum();
    tally.y > tally.x / 50.0
}

/// The point of a mesh that stands for a place with an outward normal. `last` is the one found before,
/// which bounds the search.
fn counterpart(
    mesh: &Mesh,
    place: Vec3,
    outwards: Vec3,
    last: &mut Option<SurfacePoint>,
) -> Option<SurfacePoint> {
    let alike = |face: u32| {
        mesh.solid().outwards(face).is_none_or(|side| mesh.normal(face).dot(outwards) * side > 0.0)
    };
    let along = |reach: f32| {
        let (origin, direction) = (place.as_dvec3(), outwards.as_dvec3());
        let ahead = mesh.cast_within(
            Ray { origin: origin - direction * f64::from(SLACK), direction },
            reach,
            |face, _| alike(face),
        );
        let reach = ahead.map_or(reach, |ahead| ahead.position.distance(place));
        mesh.cast_within(Ray { origin, direction: -direction }, reach, |face, _| alike(face)).or(ahead)
    };
    let near = last.map(|last| last.position.distance(place)).filter(|&distance| distance < 0.01);
    *last = near.and_then(|distance| along(1.5 * distance + SLACK)).or_else(|| {
        let nearest = mesh.nearest(place.as_dvec3())?;
        // The nearest face may be the far side of a thin wall.
        along(
            MOST_DETOUR * nearest.position.distance(place)
                + if alike(nearest.triangle) { SLACK } else { 0.02 },
        )
        .or(Some(nearest))
    });
    *last
}
