//! The commands that project a picture onto the skin: as a decal along the surface's normal, or as
//! a photo from the eye.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{DMat4, DQuat, DVec2, DVec3, DVec4};
use serde::Deserialize;

use super::{CommandError, Editor, layers::paintable, outcome::ensure};
use crate::{
    document::{CanvasId, Edit, Hit, Revision},
    formats,
    mesh::Mesh,
    paint::{Imprint, Ink, Picture, Reach, Recipe, Stencil, Stroke},
    view::{Camera, View},
};

/// A decal's sphere is this much wider than its picture, so that it can wrap round a bend.
const WRAP: f64 = 1.25;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decal {
    pub image: PathBuf,
    /// Its middle goes to the nearest skin.
    pub at: DVec3,
    /// In the world.
    pub width: f64,
    /// In degrees anticlockwise.
    #[serde(default)]
    pub angle: f64,
    #[serde(default = "opaque")]
    pub opacity: f32,
    /// Where its top points at no angle. By default it is the camera's up.
    #[serde(default)]
    pub up: Option<DVec3>,
}

fn opaque() -> f32 {
    1.0
}

/// The last decal, which can be amended until another step follows it.
#[derive(Clone)]
pub struct PlacedDecal {
    pub decal: Decal,
    /// From its middle to its right edge and to its top, in the world.
    pub arms: [DVec3; 2],
    picture: Arc<Picture>,
    revision: Revision,
}

impl Editor {
    pub fn live_decal(&self) -> Option<&PlacedDecal> {
        self.decal.as_ref().filter(|placed| {
            self.document().is_ok_and(|document| document.history().revision() == placed.revision)
        })
    }

    pub(super) fn place_decal(&mut self, decal: Decal, amends: bool) -> Result<(), CommandError> {
        let hit = self.skin_at(decal.at)?;
        let mesh = self.mesh(hit.canvas.model)?;
        let sound = (1e-6..=1e3).contains(&(decal.width / mesh.fit().size))
            && decal.angle.is_finite()
            && decal.up.is_none_or(DVec3::is_finite);
        ensure(sound, "width must be a length above zero, and angle and up finite numbers")?;
        let picture = match self.decal.as_ref().filter(|placed| amends && placed.decal.image == decal.image) {
            Some(placed) => Arc::clone(&placed.picture),
            None => Arc::new(Picture::new(&formats::read_picture(&decal.image)?)),
        };
        let half = picture.size().as_dvec2() / f64::from(picture.size().x) * decal.width / 2.0;
        let normal = self.decal_normal(&mesh, &hit, half.min_element());
        let upright = decal.up.unwrap_or(self.view.camera.axes().y_axis);
        let level = upright.cross(normal).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        let right = DQuat::from_axis_angle(normal, decal.angle.to_radians()) * level;
        let (up, radius) = (normal.cross(right), WRAP * half.length());
        let camera = Camera {
            eye: hit.position + normal * radius,
            target: hit.position,
            up,
            ortho_height: Some(2.0 * half.y),
            ..self.view.camera
        };
        let undo = self.project(&picture, (camera, 1.0), decal.opacity, &hit, radius)?;
        // If it left no mark, the step before it is not its own to amend.
        self.amendable = None;
        let document = self.document_mut()?;
        document.record(undo.into_iter().collect());
        let (revision, decal) =
            (document.history().revision(), Decal { at: hit.position, up: Some(upright), ..decal });
        self.decal = Some(PlacedDecal { decal, arms: [right * half.x, up * half.y], picture, revision });
        Ok(())
    }

    /// Outwards, and averaged over a radius, so that a decal lies calmly on a rough surface.
    fn decal_normal(&self, mesh: &Mesh, hit: &Hit, radius: f64) -> DVec3 {
        const PROBES: u32 = 24;
        let (u, v) = hit.normal.any_orthonormal_pair();
        let probe = |index: u32| {
            let aside = DVec2::from_angle(2.4 * f64::from(index))
                * (f64::from(index) / f64::from(PROBES)).sqrt()
                * radius
                / mesh.fit().size;
            let point = hit.position_cube.as_dvec3() + u.as_dvec3() * aside.x + v.as_dvec3() * aside.y;
            mesh.nearest(point).map(|near| near.normal).filter(|normal| normal.dot(hit.normal) > 0.3)
        };
        let wound = mesh
            .fit()
            .direction_to_world((0..PROBES).filter_map(probe).sum::<glam::Vec3>().normalize_or(hit.normal));
        self.outwards(mesh, hit, wound.normalize())
    }

    /// The picture is fitted into the viewport, about its middle, and lands on all that is seen there.
    pub(super) fn project_photo(&mut self, image: &Path, opacity: Option<f32>) -> Result<(), CommandError> {
        let (picture, view) = (Arc::new(Picture::new(&formats::read_picture(image)?)), self.view);
        let height = (view.aspect() * f64::from(picture.size().y / picture.size().x)).min(1.0);
        let (mut undo, document) = (Vec::new(), self.document()?);
        let hits = (0..document.models().len())
            .filter(|&model| !document.is_hidden(model))
            .filter_map(|model| document.nearest_of(model, view.camera.eye));
        for hit in hits.collect::<Vec<_>>() {
            let whole = 2.0 * self.mesh(hit.canvas.model)?.fit().size;
            match self.project(&picture, (view.camera, height), opacity.unwrap_or(1.0), &hit, whole) {
                Ok(edit) => undo.extend(edit),
                Err(error) => {
                    return self.document_mut().map(|document| document.take_back(undo)).and(Err(error));
                }
            }
        }
        self.document_mut()?.record(undo);
        Ok(())
    }

    /// Paints what a camera sees within a radius of a hit. The picture takes a share of its height.
    fn project(
        &mut self,
        picture: &Arc<Picture>,
        (camera, height): (Camera, f64),
        opacity: f32,
        hit: &Hit,
        radius: f64,
    ) -> Result<Option<Edit>, CommandError> {
        ensure((0.0..=1.0).contains(&opacity), "opacity must be from 0 to 1")?;
        let (id @ CanvasId { model, .. }, room, up) = (hit.canvas, self.room(), self.up());
        let (mesh, document) = (self.mesh(model)?, self.document_mut()?);
        paintable(document.canvas(id))?;
        let view = View { camera, size: picture.size().as_uvec2() };
        let half = 0.5 / height;
        let from_clip =
            DMat4::from_cols(DVec4::X * half, DVec4::Y * -half, DVec4::ZERO, DVec4::new(0.5, 0.5, 0.0, 1.0));
        let from_cube = from_clip
            * view.clip_from_view(document.bounds())
            * view.view_from_world()
            * mesh.fit().world_from_cube();
        let ink = Ink::Projected(Arc::clone(picture), (from_cube / from_cube.row(3).length()).as_mat4());

        let (copies, dab) = (document.setup().symmetry.copies(&mesh), hit.dab());
        let own = Imprint::ball(dab, (radius / mesh.fit().size) as f32);
        let imprints: Vec<Imprint> =
            copies.iter().enumerate().map(|(copy, map)| own.copied(copy, map)).collect();
        let stencils: Vec<Stencil> = document.relief(model, up).into_iter().collect();
        let (camera, cutaway) = (Some(camera), document.cutaway_in_scene(model));
        let recipe = Recipe {
            opacity,
            reach: Reach::Visible,
            camera,
            cutaway,
            copies,
            stencils,
            ..Recipe::plain(ink, room)
        };
        let canvas = document.canvas_mut(id);
        let mut stroke = Stroke::new(canvas, recipe, own);
        match stroke.add(canvas, &imprints) {
            Ok(()) => Ok(stroke.finish(canvas).map(|change| Edit::Canvas(id, change))),
            Err(error) => {
                stroke.cancel(canvas);
                Err(error.into())
            }
        }
    }
}
