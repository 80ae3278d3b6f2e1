//! What a user works on: models, their paint, and its history.

mod history;

use std::sync::Arc;

use glam::DVec3;

pub use self::history::Revision;
use self::history::{History, Step};
use crate::{
    color::Srgb,
    layers::{Canvas, Change, Layer},
    mesh::{Bounds, Mesh, Ray, SurfacePoint},
    tree::{Level, Tree},
};

/// Unpainted surface: a light primer grey, on which white paint still shows.
pub const BASE_COLOR: Srgb = Srgb([0xc8, 0xc8, 0xc8]);

pub struct Model {
    pub name: String,
    /// The paint on its surface.
    pub skin: Canvas,
}

impl Model {
    pub fn unpainted(name: String, mesh: Mesh, level: Level) -> Self {
        let layers = vec![Layer::empty("Paint".to_owned())];
        Self { name, skin: Canvas::new(Tree::new(Arc::new(mesh)), level, BASE_COLOR, layers) }
    }

    pub fn mesh(&self) -> &Mesh {
        self.skin.tree().mesh()
    }
}

/// A point on one of the models.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub model: usize,
    /// In the world.
    pub position: DVec3,
    /// In the model's cube.
    pub point: SurfacePoint,
}

pub struct Document {
    /// Never empty.
    models: Vec<Model>,
    /// The model that was changed last. Layer commands and fills apply to it.
    active: usize,
    history: History,
}

impl Document {
    pub fn new(models: Vec<Model>) -> Self {
        assert!(!models.is_empty(), "a document has a model");
        Self { models, active: 0, history: History::default() }
    }

    pub fn models(&self) -> &[Model] {
        &self.models
    }

    pub fn active(&self) -> usize {
        self.active
    }

    pub fn active_model(&self) -> &Model {
        &self.models[self.active]
    }

    /// For work that is not a step of the history, or that [`Self::record`] makes one.
    pub fn skin_mut(&mut self, model: usize) -> &mut Canvas {
        &mut self.models[model].skin
    }

    pub fn bounds(&self) -> Bounds {
        let each = self.models.iter().map(|model| model.mesh().fit().bounds);
        Bounds::of(each.flat_map(|Bounds(min, max)| [min, max]))
    }

    /// The first surface on a ray in the world.
    pub fn cast(&self, ray: Ray) -> Option<Hit> {
        self.closest(ray.origin, |mesh| mesh.cast(Ray { origin: mesh.fit().to_cube(ray.origin), ..ray }))
    }

    /// The surface nearest to a point in the world.
    pub fn nearest(&self, point: DVec3) -> Option<Hit> {
        self.closest(point, |mesh| mesh.nearest(mesh.fit().to_cube(point)))
    }

    fn closest(&self, to: DVec3, find: impl Fn(&Mesh) -> Option<SurfacePoint>) -> Option<Hit> {
        let hits = self.models.iter().map(Model::mesh).enumerate().filter_map(|(model, mesh)| {
            find(mesh).map(|point| Hit { model, position: mesh.fit().to_world(point.position), point })
        });
        hits.min_by(|a, b| a.position.distance_squared(to).total_cmp(&b.position.distance_squared(to)))
    }

    pub fn color_at(&self, hit: &Hit) -> Srgb {
        self.models[hit.model].skin.sample(hit.point.position)
    }

    /// Changes the active model, as one step of the history.
    pub fn change(&mut self, change: Change) {
        let undo = self.models[self.active].skin.apply(change);
        self.record(self.active, undo);
    }

    /// Adds a step for a change that has been made, given what takes it back.
    pub fn record(&mut self, model: usize, undo: Change) {
        self.active = model;
        self.history.record(Step { model, change: undo });
    }

    /// Returns whether there was a step to undo.
    pub fn undo(&mut self) -> bool {
        self.history.undo(|step| apply(&mut self.models, step))
    }

    pub fn redo(&mut self) -> bool {
        self.history.redo(|step| apply(&mut self.models, step))
    }

    pub fn history(&self) -> &History {
        &self.history
    }
}

fn apply(models: &mut [Model], Step { model, change }: Step) -> Step {
    Step { model, change: models[model].skin.apply(change) }
}
