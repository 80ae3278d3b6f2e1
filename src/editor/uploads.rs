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

/// What a job needs to put its result on the GPU.
pub(super) struct Uploader {
    gpu: Gpu,
    settings: DisplaySettings,
    /// Those that the display has by then.
    known: Vec<Mesh>,
}

/// What a job has made of its result on the GPU, none of which is submitted yet.
pub(super) struct Uploaded {
    by: Uploader,
    models: Vec<ModelOnGpu>,
    /// Of known models' canvases.
    mirrors: Mirrors,
}

type Mirrors = Vec<(CanvasId, Mirror)>;

impl Editor {
    /// For a job, if a GPU is open.
    pub(super) fn uploader(&self, settings: DisplaySettings) -> Option<Uploader> {
        self.display.as_ref().map(|display| Uploader::new(display.gpu(), settings, display.models()))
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

impl Uploader {
    fn new(gpu: &Gpu, settings: DisplaySettings, known: &[ModelOnGpu]) -> Self {
        Self { gpu: gpu.holding(), settings, known: known.iter().map(|model| model.mesh.clone()).collect() }
    }

    /// The models that are new, and the canvases that have changed much.
    pub(super) fn document(self, document: &mut Document, progress: &Progress) -> Uploaded {
        progress.report("Sending it to the GPU", progress.stage().done.max(0.8));
        let (Self { gpu, settings, known }, count) = (&self, document.models().len());
        let (mut models, mut mirrors) = (Vec::new(), Vec::new());
        for model in (0..count).take_while(|_| progress.is_wanted()) {
            if known.iter().any(|mesh| mesh.has_the_shape_of(document.models()[model].mesh())) {
                for id in [false, true].map(|inside| CanvasId { model, inside }) {
                    if has_changed_much(document.canvas(id)) {
                        mirrors.push((id, settings.mirror(gpu, document.canvas_mut(id), count)));
                    }
                }
            } else {
                let mut new = settings.upload_model(gpu, document, model);
                upload_geometry(gpu, &mut new, document.cutaway(model), settings.shading);
                models.push(new);
            }
        }
        Uploaded { by: self, models, mirrors }
    }

    /// The skin of a document's only model.
    pub(super) fn skin(self, canvas: &mut Canvas) -> Uploaded {
        let mirrors = vec![(CanvasId::skin(0), self.settings.mirror(&self.gpu, canvas, 1))];
        Uploaded { by: self, models: Vec::new(), mirrors }
    }
}

impl Uploaded {
    /// For the job that follows the opening of a document.
    pub(super) fn sequel(&self) -> Uploader {
        Uploader::new(&self.by.gpu, self.by.settings, &self.models)
    }

    /// It is of no use if the GPU has been replaced meanwhile, or the pools' settings have changed.
    pub(super) fn submit(self, gpu: &Gpu, settings: &DisplaySettings) -> Option<(Vec<ModelOnGpu>, Mirrors)> {
        let pools = |settings: &DisplaySettings| (settings.branching, settings.gpu_budget);
        (self.by.gpu.is_the_same_as(gpu) && pools(&self.by.settings) == pools(settings)).then(|| {
            self.by.gpu.submit_held();
            (self.models, self.mirrors)
        })
    }
}
