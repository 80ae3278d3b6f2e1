//! Putting whole models and canvases on a GPU, which a job does on its own thread so that the window need not.

use super::{DisplaySettings, Editor, duration::QUICK_BRICKS};
use crate::{
    document::{CanvasId, Document},
    gpu::{Gpu, Mirror},
    layers::{Canvas, Changes},
    mesh::Mesh,
    progress::Progress,
    render::{Geometry, ModelOnGpu, Shading},
    section::Cutaway,
};

impl DisplaySettings {
    /// So many models share the budget.
    pub(super) fn mirror(&self, gpu: &Gpu, canvas: &mut Canvas, models: usize) -> Mirror {
        Mirror::new(gpu, canvas, self.branching, self.gpu_budget / models as u64)
    }

    /// A whole document's paint.
    pub(super) fn upload(&self, gpu: &Gpu, document: &mut Document) -> Vec<ModelOnGpu> {
        (0..document.models().len()).map(|model| self.upload_model(gpu, document, model)).collect()
    }

    pub(super) fn upload_model(&self, gpu: &Gpu, document: &mut Document, model: usize) -> ModelOnGpu {
        let (mesh, models) = (document.models()[model].mesh().clone(), document.models().len());
        let [skin, interior] = [false, true]
            .map(|inside| self.mirror(gpu, document.canvas_mut(CanvasId { model, inside }), models));
        ModelOnGpu { mesh, geometry: None, distant: None, paint_version: 0, skin, interior }
    }
}

/// Gives a model its triangles, unless it has those that are to be drawn.
pub(super) fn upload_geometry(gpu: &Gpu, model: &mut ModelOnGpu, cutaway: &Cutaway, shading: Shading) {
    model.geometry.take_if(|geometry| {
        geometry.treatments != cutaway.treatments || shading.is_itemised() && !geometry.itemised
    });
    model.distant.take_if(|_| model.geometry.is_none());
    model
        .geometry
        .get_or_insert_with(|| Geometry::new(gpu, &model.mesh, cutaway, &[], shading.is_itemised()));
}

/// What a job has made of its result on the GPU, none of which is submitted yet.
pub(super) struct Uploaded {
    gpu: Gpu,
    settings: DisplaySettings,
    /// Those that the display has already.
    known: Vec<Mesh>,
    models: Vec<ModelOnGpu>,
    /// Of known models' canvases.
    mirrors: Mirrors,
}

type Mirrors = Vec<(CanvasId, Mirror)>;

impl Editor {
    /// For a job to fill, if a GPU is open.
    pub(super) fn start_uploads(&self, settings: DisplaySettings) -> Option<Uploaded> {
        let display = self.display.as_ref()?;
        let known = display.models().iter().map(|model| model.mesh.clone()).collect();
        Some(Uploaded::new(display.gpu(), settings, known))
    }

    /// The job's document has just become the editor's.
    pub(super) fn finish_uploads(&mut self, uploaded: Option<Uploaded>) {
        if let (Some(display), Some(workspace), Some(uploaded)) =
            (&mut self.display, &mut self.workspace, uploaded)
        {
            display.take(uploaded, &self.settings, &mut workspace.document);
        }
        self.sync();
    }
}

/// Whether a new mirror is better than having the window bring the old one up to date. For a small share
/// of a large canvas it would make the job much longer.
fn has_changed_much(canvas: &Canvas) -> bool {
    let all = canvas.tree().brick_count();
    let changed = if let Changes::Bricks(ids) = canvas.composite().changes() { ids.len() } else { all };
    changed > QUICK_BRICKS.max(all / 4)
}

impl Uploaded {
    fn new(gpu: &Gpu, settings: DisplaySettings, known: Vec<Mesh>) -> Self {
        Self { gpu: gpu.holding(), settings, known, models: Vec::new(), mirrors: Vec::new() }
    }

    /// For the job that follows this one's.
    pub(super) fn sequel(&self) -> Self {
        Self::new(&self.gpu, self.settings, Vec::new())
    }

    /// With the models that are new, and the canvases that have changed much.
    pub(super) fn with_document(mut self, document: &mut Document, progress: &Progress) -> Self {
        progress.report("Sending it to the GPU", progress.stage().done.max(0.8));
        let models = document.models().len();
        for model in 0..models {
            if self.known.iter().any(|mesh| mesh.has_the_shape_of(document.models()[model].mesh())) {
                for id in [false, true].map(|inside| CanvasId { model, inside }) {
                    if has_changed_much(document.canvas(id)) {
                        self = self.with_canvas(id, document.canvas_mut(id), models);
                    }
                }
            } else {
                let mut new = self.settings.upload_model(&self.gpu, document, model);
                upload_geometry(&self.gpu, &mut new, document.cutaway(model), self.settings.shading);
                self.models.push(new);
            }
        }
        self
    }

    /// With a canvas of a document of so many models.
    pub(super) fn with_canvas(mut self, id: CanvasId, canvas: &mut Canvas, models: usize) -> Self {
        self.mirrors.push((id, self.settings.mirror(&self.gpu, canvas, models)));
        self
    }

    /// It is of no use if the GPU has been replaced meanwhile, or the pools' settings have changed.
    pub(super) fn submit(self, gpu: &Gpu, settings: &DisplaySettings) -> Option<(Vec<ModelOnGpu>, Mirrors)> {
        let pools = |settings: &DisplaySettings| (settings.branching, settings.gpu_budget);
        (self.gpu.is_the_same_as(gpu) && pools(&self.settings) == pools(settings)).then(|| {
            self.gpu.submit_held();
            (self.models, self.mirrors)
        })
    }
}
