//! What a user works on: models, their paint, its history, and how they are cut open.

mod cutting;
mod history;
mod liquid;
mod picking;
mod setup;

use std::sync::Arc;

use self::{
    cutting::Derived,
    history::{History, Step},
};
pub use self::{
    history::Revision,
    liquid::{LiquidPreset, LiquidSettings, Masses, Spill, Spout, WetCell, liquid_presets},
    picking::{Hit, Site},
    setup::{CapStyle, NamedView, Setup},
};
use crate::{
    color::Srgb,
    layers::{Canvas, Change, Layer},
    mesh::{Bounds, Mesh},
    tree::{Level, Tree},
};

/// Unpainted surface: a light primer grey, on which white paint still shows.
pub const BASE_COLOR: Srgb = Srgb([0xc8, 0xc8, 0xc8]);

/// Resolution 512. A volume has far more texels than its surface.
const INTERIOR_LEVEL: Level = Level(6);

pub struct Model {
    pub name: String,
    /// The paint on its surface.
    pub skin: Canvas,
    /// The paint in its volume, which shows on caps.
    pub interior: Canvas,
}

impl Model {
    pub fn unpainted(name: String, mesh: Mesh, level: Level) -> Self {
        Self::with_skin(name, Canvas::new(Tree::new(Arc::new(mesh)), level, Some(BASE_COLOR), first_layers()))
    }

    pub fn with_skin(name: String, skin: Canvas) -> Self {
        let interior =
            Canvas::new(Tree::solid(Arc::clone(skin.tree().mesh())), INTERIOR_LEVEL, None, first_layers());
        Self { name, skin, interior }
    }

    pub fn mesh(&self) -> &Mesh {
        self.skin.tree().mesh()
    }
}

fn first_layers() -> Vec<Layer> {
    vec![Layer::empty("Paint".to_owned())]
}

/// A model's skin or its interior.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CanvasId {
    pub model: usize,
    pub inside: bool,
}

pub struct Document {
    /// Never empty.
    models: Vec<Model>,
    /// The model that was changed last. Layer commands and fills apply to it.
    active: usize,
    history: History,
    setup: Setup,
    derived: Derived,
}

impl Document {
    pub fn new(models: Vec<Model>) -> Self {
        assert!(!models.is_empty(), "a document has a model");
        let derived = Derived::whole(models.len());
        Self { models, active: 0, history: History::default(), setup: Setup::default(), derived }
    }

    /// A copy with no history, for another thread to read.
    pub fn snapshot(&self) -> Self {
        let copy = |Model { name, skin, interior }: &Model| Model {
            name: name.clone(),
            skin: skin.snapshot(),
            interior: interior.snapshot(),
        };
        let mut snapshot = Self::new(self.models.iter().map(copy).collect());
        snapshot.set_setup(self.setup.clone());
        snapshot
    }

    pub fn models(&self) -> &[Model] {
        &self.models
    }

    pub fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.models.iter().map(Model::mesh)
    }

    pub fn active_model(&self) -> &Model {
        &self.models[self.active]
    }

    pub fn active_skin(&self) -> CanvasId {
        CanvasId { model: self.active, inside: false }
    }

    /// Each model's skin and then its interior.
    pub fn canvas_ids(&self) -> impl Iterator<Item = CanvasId> + use<> {
        (0..self.models.len()).flat_map(|model| [false, true].map(|inside| CanvasId { model, inside }))
    }

    pub fn canvas(&self, id: CanvasId) -> &Canvas {
        let model = &self.models[id.model];
        if id.inside { &model.interior } else { &model.skin }
    }

    /// For work that is not a step of the history, or that [`Self::record`] makes one.
    pub fn canvas_mut(&mut self, id: CanvasId) -> &mut Canvas {
        canvas_of(&mut self.models, id)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.meshes().map(|mesh| mesh.fit().bounds).flat_map(|Bounds(min, max)| [min, max]))
    }

    /// Changes the active model's skin, as one step of the history.
    pub fn change(&mut self, change: Change) {
        self.change_all(vec![(self.active_skin(), change)]);
    }

    /// Changes different canvases, as one step of the history.
    pub fn change_all(&mut self, changes: Step) {
        let undo = apply(&mut self.models, changes);
        self.record(undo);
    }

    /// Adds a step for changes that have been made, if there were any, given what takes them back.
    pub fn record(&mut self, undo: Step) {
        if let Some((first, _)) = undo.first() {
            self.active = first.model;
            self.history.record(undo);
        }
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

fn canvas_of(models: &mut [Model], id: CanvasId) -> &mut Canvas {
    let model = &mut models[id.model];
    if id.inside { &mut model.interior } else { &mut model.skin }
}

fn apply(models: &mut [Model], step: Step) -> Step {
    step.into_iter().map(|(id, change)| (id, canvas_of(models, id).apply(change))).collect()
}
