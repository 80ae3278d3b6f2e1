//! Finding the skin or the cap under a ray, or near a point. What is cut away is never found.

use glam::{DVec3, Vec3};

use super::{CanvasId, Document};
use crate::{
    color::Srgb,
    mesh::{Mesh, Ray, SurfacePoint},
    section::{PLANES, PartId, PlaneFrame},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Triangle(u32),
    /// Of the innermost part there.
    Cap(PartId),
}

/// A point on a model's skin, or on one of its caps.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub canvas: CanvasId,
    /// In the world.
    pub position: DVec3,
    pub position_cube: Vec3,
    /// Of the cap, or of the triangle as it is wound.
    pub normal: Vec3,
    pub on: Site,
}

impl Document {
    /// The first thing on a ray in the world.
    pub fn cast(&self, ray: Ray) -> Option<Hit> {
        let skins = self
            .on_skins(|mesh, shows| mesh.cast(Ray { origin: mesh.fit().to_cube(ray.origin), ..ray }, shows));
        let caps = self.on_caps(|frame| {
            let distance =
                (frame.origin - ray.origin).dot(frame.normal()) / ray.direction.dot(frame.normal());
            (0.0..f64::INFINITY).contains(&distance).then(|| ray.at(distance))
        });
        closest(ray.origin, caps.chain(skins))
    }

    /// The nearest thing to a point in the world.
    pub fn nearest(&self, point: DVec3) -> Option<Hit> {
        let skins =
            self.on_skins(|mesh, shows| mesh.nearest_within(mesh.fit().to_cube(point), f32::INFINITY, shows));
        closest(point, self.on_caps(|frame| Some(frame.lift(frame.flatten(point)))).chain(skins))
    }

    /// The nearest skin to a point in the world, even if it is cut away or hidden.
    pub fn nearest_skin(&self, point: DVec3) -> Option<Hit> {
        closest(point, self.on_skins(|mesh, _| mesh.nearest(mesh.fit().to_cube(point))))
    }

    pub fn color_at(&self, hit: &Hit) -> Srgb {
        match hit.on {
            Site::Triangle(_) => self.canvas(hit.canvas).sample(hit.position_cube, None),
            Site::Cap(part) => self.interior_color(part, hit.position),
        }
    }

    pub fn part_name(&self, hit: &Hit) -> &str {
        let solid = self.models[hit.canvas.model].mesh().solid();
        let part = match hit.on {
            Site::Triangle(triangle) => solid.part_of(triangle),
            Site::Cap(id) => id.part,
        };
        &solid.parts()[part as usize].name
    }

    /// The colour that a cap through a point of this part would have there.
    pub fn interior_color(&self, part: PartId, point: DVec3) -> Srgb {
        let model = &self.models[part.model];
        model.interior.sample(model.mesh().fit().to_cube(point).as_vec3(), Some(self.setup.cap_color(part)))
    }

    /// `find` is given a mesh, and a test of whether a point on one of its triangles shows.
    fn on_skins(
        &self,
        find: impl Fn(&Mesh, &dyn Fn(u32, DVec3) -> bool) -> Option<SurfacePoint>,
    ) -> impl Iterator<Item = Hit> {
        self.meshes().enumerate().filter_map(move |(model, mesh)| {
            let SurfacePoint { position, normal, triangle } =
                find(mesh, &|face, at| self.cutaway(model).shows(mesh, face, at))?;
            let canvas = CanvasId { model, inside: false };
            Some(Hit {
                canvas,
                position: mesh.fit().to_world(position),
                position_cube: position,
                normal,
                on: Site::Triangle(triangle),
            })
        })
    }

    /// `place` gives a point on each plane.
    fn on_caps(&self, place: impl Fn(&PlaneFrame) -> Option<DVec3>) -> impl Iterator<Item = Hit> {
        (0..PLANES).filter_map(move |plane| {
            let cut = self.cut(plane)?;
            let limits = self.setup.sections.cap_limits(plane, self.bounds());
            let position =
                place(&cut.frame).filter(|&point| limits.iter().all(|limit| limit.height(point) <= 0.0))?;
            let part = cut.part_at(cut.frame.flatten(position))?;
            Some(Hit {
                canvas: CanvasId { model: part.model, inside: true },
                position,
                position_cube: self.models[part.model].mesh().fit().to_cube(position).as_vec3(),
                normal: cut.frame.normal().as_vec3(),
                on: Site::Cap(part),
            })
        })
    }
}

fn closest(to: DVec3, hits: impl Iterator<Item = Hit>) -> Option<Hit> {
    hits.min_by(|a, b| a.position.distance_squared(to).total_cmp(&b.position.distance_squared(to)))
}
