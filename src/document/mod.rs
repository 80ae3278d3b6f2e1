//! What a user works on: models, their paint, its history, and how they are cut open.

mod cutting;
mod edit;
mod history;
mod labels;
mod liquid;
mod model;
mod picking;
mod portals;
mod setup;

use std::sync::Arc;

use glam::DVec3;

use self::cutting::Derived;
pub use self::{
    edit::{Edit, Member, Step},
    history::{History, Revision, Way},
    labels::{LABEL_TEXT_SIZE, Label, PlacedLabel},
    liquid::{LiquidPreset, LiquidSettings, Masses, Spill, Spout, WetCell, liquid_presets},
    model::{BASE_COLOR, Mapping, Model, Source},
    picking::{Hit, Site},
    portals::{Portals, Sighting},
    setup::{CapStyle, MOST_FILAMENTS, NamedView, Setup},
};
use crate::{
    layers::{Canvas, Change},
    mesh::{Bounds, Mesh},
    paint::{Feature, Relief, Stencil},
};

/// A model's skin or its interior.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CanvasId {
    pub model: usize,
    pub inside: bool,
}

impl CanvasId {
    pub fn skin(model: usize) -> Self {
        Self { model, inside: false }
    }
}

pub struct Document {
    /// Never empty.
    models: Vec<Model>,
    /// The model that was selected or painted last. Layer commands and fills apply to it.
    active: usize,
    history: History,
    setup: Setup,
    derived: Derived,
    /// The last that paint was confined by.
    relief: Option<Arc<Relief>>,
}

impl Document {
    pub fn new(models: Vec<Model>) -> Self {
        assert!(!models.is_empty(), "a document has a model");
        let derived = Derived::whole(models.len());
        Self {
            models,
            active: 0,
            history: History::default(),
            setup: Setup::default(),
            derived,
            relief: None,
        }
    }

    /// A copy for another thread, which shares the meshes, all texels and the history's steps.
    pub fn snapshot(&self) -> Self {
        let (history, setup, relief) = (self.history.clone(), self.setup.clone(), self.relief.clone());
        Self {
            models: self.models.clone(),
            active: self.active,
            history,
            setup,
            derived: self.derived.without_cuts(),
            relief,
        }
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

    /// It must exist.
    pub fn select(&mut self, model: usize) {
        self.active = model;
    }

    pub fn active_skin(&self) -> CanvasId {
        CanvasId::skin(self.active)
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
        let model = &mut self.models[id.model];
        if id.inside { &mut model.interior } else { &mut model.skin }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.meshes().map(|mesh| mesh.fit().bounds).flat_map(|Bounds(min, max)| [min, max]))
    }

    /// Up to about so many vertices of each model, in the world.
    pub fn outline_points(&self, most: usize) -> impl Iterator<Item = DVec3> {
        self.meshes().flat_map(move |mesh| {
            mesh.positions()
                .iter()
                .step_by(mesh.positions().len().div_ceil(most))
                .map(|&p| mesh.fit().to_world(p))
        })
    }

    /// Of the meshes and the paint, without visiting any brick.
    pub fn bytes_at_most(&self) -> usize {
        self.models
            .iter()
            .map(|model| model.mesh().bytes() + model.skin.bytes_at_most() + model.interior.bytes_at_most())
            .sum()
    }

    /// What confines paint on a model to the features that the setup names, if it names any.
    pub fn relief(&mut self, model: usize, up: DVec3) -> Option<Stencil> {
        let (confine, mesh) = (
            Some(self.setup.confine).filter(|confine| confine.to != Feature::Anywhere)?,
            self.models[model].skin.tree().mesh(),
        );
        let relief =
            Relief::new(self.relief.take(), mesh, &confine, mesh.fit().direction_to_cube(up).as_vec3());
        Some(Stencil::Relief(Arc::clone(self.relief.insert(relief)), confine))
    }

    /// Changes the active model's skin, as one step of the history.
    pub fn change(&mut self, change: Change) {
        self.edit(vec![Edit::Canvas(self.active_skin(), change)]);
    }

    /// Makes a step, and adds it to the history.
    pub fn edit(&mut self, step: Step) {
        let undo = self.apply(step);
        self.record(undo);
    }

    /// Adds a step for changes that have been made, if there were any, given what takes them back.
    pub fn record(&mut self, undo: Step) {
        match undo.first() {
            Some(Edit::Canvas(id, _)) => self.active = id.model,
            Some(_) => {}
            None => return,
        }
        self.history.record(undo);
    }

    /// Undoes changes that were never recorded.
    pub fn take_back(&mut self, undo: Step) {
        self.apply(undo);
    }
}
