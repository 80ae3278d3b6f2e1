//! The document on a GPU, and the picture of it that was drawn last.

use image::RgbaImage;

use super::{
    distance::Oven,
    uploads::{Uploaded, upload_geometry},
};
use crate::{
    document::{CanvasId, Document},
    gpu::{Branching, Gpu, GpuError, Mirror, Synced},
    liquid::{Kernels, Run},
    mesh::Bounds,
    render::{Cursor, Effort, Frame, ModelOnGpu, Region, Renderer, Scene, Shading, Target},
    view::View,
};

/// Changed texels reach this many points further, through filtering and coarser levels. On steep
/// surfaces it can be more, so a whole frame is drawn when the stroke ends.
const MARGIN: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DisplaySettings {
    pub shading: Shading,
    pub branching: Branching,
    /// The most bytes that the pools of all skins may have in use, and those of all interiors.
    pub gpu_budget: u64,
    /// Whether the window draws models that are small on screen from baked textures.
    pub distant_textures: bool,
    pub culling: bool,
}

impl Default for DisplaySettings {
    fn default() -> Self {
        // A 2048 model that is painted all over takes an eighth of this, and most GPUs have it to spare.
        Self {
            shading: Shading::default(),
            branching: Branching::default(),
            gpu_budget: (crate::memory::budget() as u64 / 2).min(1 << 30),
            distant_textures: true,
            culling: true,
        }
    }
}

/// What the `Display` command gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DisplayChange {
    pub shading: Option<Shading>,
    pub branching: Option<Branching>,
    pub gpu_budget: Option<u64>,
    pub distant_textures: Option<bool>,
    pub culling: Option<bool>,
}

impl DisplaySettings {
    pub(super) fn with(self, change: DisplayChange) -> Self {
        Self {
            shading: change.shading.unwrap_or(self.shading),
            branching: change.branching.unwrap_or(self.branching),
            gpu_budget: change.gpu_budget.unwrap_or(self.gpu_budget),
            distant_textures: change.distant_textures.unwrap_or(self.distant_textures),
            culling: change.culling.unwrap_or(self.culling),
        }
    }
}

pub struct Display {
    gpu: Gpu,
    /// Each is made when it is first needed.
    renderer: Option<Renderer>,
    kernels: Option<Kernels>,
    models: Vec<ModelOnGpu>,
    oven: Oven,
    /// By mirrors that are gone.
    uploaded_before: u64,
    target: Option<Target>,
    /// What the target shows, unless all of it is out of date.
    shown: Option<Frame>,
    /// Where paint has changed since, in the world.
    changed: Vec<Bounds>,
    /// Whether paint has been drawn by regions since the last whole frame.
    patched: bool,
}

impl Display {
    pub(super) fn new(gpu: Gpu) -> Self {
        let (models, changed) = Default::default();
        Self {
            gpu,
            renderer: None,
            kernels: None,
            models,
            oven: Oven::default(),
            uploaded_before: 0,
            target: None,
            shown: None,
            changed,
            patched: false,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(super) fn liquid_kernels(&mut self) -> Kernels {
        self.kernels.get_or_insert_with(|| Kernels::new(&self.gpu)).clone()
    }

    /// Whether a texture is being baked, which a later frame will take in.
    pub fn is_baking(&self) -> bool {
        self.oven.is_busy()
    }

    /// Of the last region that was drawn.
    pub fn effort(&self) -> Effort {
        self.renderer.as_ref().map_or_default(Renderer::effort)
    }

    pub fn models(&self) -> &[ModelOnGpu] {
        &self.models
    }

    /// The picture that was drawn last.
    pub fn picture(&self) -> Option<&wgpu::TextureView> {
        self.target.as_ref().map(Target::picture)
    }

    pub fn uploaded_bytes(&self) -> u64 {
        self.uploaded_before + self.models.iter().map(ModelOnGpu::uploaded_bytes).sum::<u64>()
    }

    pub(super) fn show(&mut self, models: Vec<ModelOnGpu>) {
        self.uploaded_before = self.uploaded_bytes();
        (self.models, self.shown) = (models, None);
    }

    pub(super) fn rebuild_pools(&mut self, settings: &DisplaySettings, document: &mut Document) {
        for id in document.canvas_ids() {
            let models = document.models().len();
            self.replace_mirror(id, settings.mirror(&self.gpu, document.canvas_mut(id), models));
        }
    }

    fn replace_mirror(&mut self, id: CanvasId, mirror: Mirror) {
        let old = std::mem::replace(self.models[id.model].mirror_mut(id.inside), mirror);
        self.uploaded_before += old.uploaded_bytes();
        self.shown = None;
    }

    /// Takes in what a job has uploaded of the document that it made.
    pub(super) fn take(&mut self, uploaded: Uploaded, settings: &DisplaySettings, document: &mut Document) {
        let Some((models, mirrors)) = uploaded.submit(&self.gpu, settings) else {
            return self.show(settings.upload(&self.gpu, document));
        };
        self.models.extend(models);
        self.match_models(settings, document);
        for (id, mirror) in mirrors {
            document.canvas_mut(id).take_changes();
            self.replace_mirror(id, mirror);
            self.models[id.model].note_paint(id.inside);
        }
    }

    /// Makes its models those of the document, in their order.
    fn match_models(&mut self, settings: &DisplaySettings, document: &mut Document) {
        let fits = |model: &ModelOnGpu, mesh| model.mesh.has_the_shape_of(mesh);
        if self.models.len() == document.models().len()
            && self.models.iter().zip(document.meshes()).all(|(model, mesh)| fits(model, mesh))
        {
            return;
        }
        let (uploaded, mut known) = (self.uploaded_bytes(), std::mem::take(&mut self.models));
        let kept: Vec<_> = document
            .meshes()
            .map(|mesh| known.iter().position(|model| fits(model, mesh)).map(|at| known.swap_remove(at)))
            .collect();
        self.uploaded_before = uploaded - kept.iter().flatten().map(ModelOnGpu::uploaded_bytes).sum::<u64>();
        let each = kept.into_iter().enumerate();
        self.models = each
            .map(|(index, kept)| kept.unwrap_or_else(|| settings.upload_model(&self.gpu, document, index)))
            .collect();
        self.shown = None;
    }

    /// Uploads what has changed.
    pub(super) fn sync(&mut self, settings: &DisplaySettings, document: &mut Document) {
        self.match_models(settings, document);
        for id in document.canvas_ids() {
            let model = &mut self.models[id.model];
            let synced = model.mirror_mut(id.inside).sync(&self.gpu, document.canvas_mut(id));
            if !matches!(synced, Synced::Nothing) {
                model.note_paint(id.inside);
            }
            match synced {
                Synced::Nothing => {}
                Synced::Everything => self.shown = None,
                Synced::Within(min, max) => {
                    let fit = document.models()[id.model].mesh().fit();
                    self.changed.push(Bounds::of(
                        Bounds(min.as_dvec3(), max.as_dvec3())
                            .corners()
                            .map(|corner| fit.to_world(corner.as_vec3())),
                    ));
                }
            }
        }
    }

    /// Draws as much as is out of date, and returns whether anything was.
    pub(super) fn draw(
        &mut self,
        frame: &Frame,
        (document, run): (&Document, Option<&Run>),
        mid_stroke: bool,
    ) -> bool {
        for (index, model) in self.models.iter_mut().enumerate() {
            upload_geometry(&self.gpu, model, document.cutaway(index), frame.shading);
        }
        if !mid_stroke {
            self.oven.tend(&self.gpu, frame, document, &mut self.models);
        }
        self.patched |= !self.changed.is_empty();
        let regions = match self.shown.replace(*frame) {
            Some(shown)
                if shown == (Frame { cursor: shown.cursor, ..*frame }) && (mid_stroke || !self.patched) =>
            {
                let cursors = [shown.cursor, frame.cursor]
                    .into_iter()
                    .flatten()
                    .filter(|_| shown.cursor != frame.cursor);
                let spheres =
                    cursors.map(|Cursor { center, radius, .. }| Bounds(center - radius, center + radius));
                let margin = MARGIN * f64::from(frame.pixels_per_point);
                let boxes: Vec<Bounds> = self.changed.drain(..).chain(spheres).collect();
                let showing = |view: &View| {
                    boxes
                        .iter()
                        .map(|&bounds| Region::showing(view, bounds, margin))
                        .fold(Region::EMPTY, Region::union)
                };
                let portals = &document.setup().portals;
                let beyond = Region::whole(&frame.view).through_portals(
                    &frame.view,
                    &portals.all,
                    portals.depth,
                    &showing,
                );
                [showing(&frame.view), if boxes.is_empty() { Region::EMPTY } else { beyond }]
            }
            _ => {
                (self.changed, self.patched) = Default::default();
                [Region::whole(&frame.view), Region::EMPTY]
            }
        };
        self.target.take_if(|target| target.size() != frame.view.size);
        let target = self.target.get_or_insert_with(|| Target::new(&self.gpu, frame.view.size));
        for &region in regions.iter().filter(|region| !region.is_empty()) {
            let renderer = self.renderer.get_or_insert_with(|| Renderer::new(&self.gpu));
            renderer.draw(&self.gpu, target, frame, Scene { document, models: &self.models, run }, region);
        }
        regions.iter().any(|region| !region.is_empty())
    }

    /// The picture that was drawn last, on the CPU.
    pub fn read(&self) -> Option<Result<RgbaImage, GpuError>> {
        self.target.as_ref().map(|target| target.read(&self.gpu))
    }
}
