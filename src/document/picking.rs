//! Finding the skin or the cap under a ray, or near a point. What is cut away is never found.

use glam::{DVec3, Vec3};

use super::{CanvasId, Document};
use crate::{
    color::Srgb,
    mesh::{Mesh, Ray, SurfacePoint},
    paint::Dab,
    section::{PLANES, PartId, PlaneFrame, Treatment},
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
    /// In the cube: of the cap, or of the triangle as it is wound.
    pub normal: Vec3,
    pub on: Site,
}

impl Hit {
    pub fn dab(&self) -> Dab {
        Dab { center: self.position_cube, normal: self.normal }
    }
}

impl Document {
    /// The first thing on a ray in the world.
    pub fn cast(&self, ray: Ray) -> Option<Hit> {
        let skins = self.on_skins(|_, mesh, shows| {
            mesh.cast(
                Ray {
                    origin: mesh.fit().to_cube(ray.origin),
                    direction: mesh.fit().direction_to_cube(ray.direction),
                },
                shows,
            )
        });
        let caps = self.on_caps(|frame| {
            let distance =
                (frame.origin - ray.origin).dot(frame.normal()) / ray.direction.dot(frame.normal());
            (0.0..f64::INFINITY).contains(&distance).then(|| ray.at(distance))
        });
        closest(ray.origin, caps.chain(skins))
    }

    /// The nearest thing to a point in the world.
    pub fn nearest(&self, point: DVec3) -> Option<Hit> {
        let skins = self
            .on_skins(|_, mesh, shows| mesh.nearest_within(mesh.fit().to_cube(point), f32::INFINITY, shows));
        closest(point, self.on_caps(|frame| Some(frame.lift(frame.flatten(point)))).chain(skins))
    }

    /// The nearest skin to a point in the world, even if it is cut away or hidden.
    pub fn nearest_skin(&self, point: DVec3) -> Option<Hit> {
        closest(point, self.on_skins(|_, mesh, _| mesh.nearest(mesh.fit().to_cube(point))))
    }

    /// The same on one model.
    pub fn nearest_of(&self, model: usize, point: DVec3) -> Option<Hit> {
        self.on_skins(|own, mesh, _| (own == model).then(|| mesh.nearest(mesh.fit().to_cube(point)))?).next()
    }

    /// The same among the parts that are not hidden.
    pub fn nearest_shown_skin(&self, point: DVec3) -> Option<Hit> {
        let shown = |model, mesh: &Mesh, face| self.cutaway(model).treatment(mesh, face) != Treatment::Hidden;
        closest(
            point,
            self.on_skins(|model, mesh, _| {
                mesh.nearest_within(mesh.fit().to_cube(point), f32::INFINITY, |face, _| {
                    shown(model, mesh, face)
                })
            }),
        )
    }

    pub fn color_at(&self, hit: &Hit) -> Srgb {
        match hit.on {
            Site::Triangle(_) => self.canvas(hit.canvas).sample(hit.position_cube, hit.normal, None),
            Site::Cap(part) => self.interior_color(part, hit.position),
        }
    }

    pub fn part_of(&self, &Hit { canvas: CanvasId { model, .. }, on, .. }: &Hit) -> PartId {
        match on {
            Site::Triangle(triangle) => {
                PartId { model, part: self.models[model].mesh().solid().part_of(triangle) }
            }
            Site::Cap(id) => id,
        }
    }

    pub fn part_name(&self, PartId { model, part }: PartId) -> &str {
        &self.models[model].mesh().solid().parts()[part as usize].name
    }

    /// Counted through all models.
    pub fn part_number(&self, part: PartId) -> usize {
        self.meshes().take(part.model).map(|mesh| mesh.solid().parts().len()).sum::<usize>()
            + part.part as usize
    }

    /// The colour that a cap through a point of this part would have there.
    pub fn interior_color(&self, part: PartId, point: DVec3) -> Srgb {
        let model = &self.models[part.model];
        model.interior.sample(
            model.mesh().fit().to_cube(point).as_vec3(),
            Vec3::ZERO,
            Some(self.setup.cap_color(part)),
        )
    }

    /// `find` is given a model, its mesh, and a test of whether a point on one of its triangles shows.
    fn on_skins(
        &self,
        find: impl Fn(usize, &Mesh, &dyn Fn(u32, DVec3) -> bool) -> Option<SurfacePoint>,
    ) -> impl Iterator<Item = Hit> {
        self.meshes().enumerate().filter_map(move |(model, mesh)| {
            let SurfacePoint { position, normal, triangle } =
                find(model, mesh, &|face, at| self.cutaway(model).shows(mesh, face, at))?;
            let canvas = CanvasId::skin(model);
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
                normal: self.models[part.model].mesh().fit().direction_to_cube(cut.frame.normal()).as_vec3(),
                on: Site::Cap(part),
            })
        })
    }
}

fn closest(to: DVec3, hits: impl Iterator<Item = Hit>) -> Option<Hit> {
    hits.min_by(|a, b| a.position.distance_squared(to).total_cmp(&b.position.distance_squared(to)))
}
