//! Commands that take long, as jobs that any thread can run. A script runs them at once; the window
//! runs them in the background, and goes on drawing.

use std::path::{Path, PathBuf};

use super::{
    Command, CommandError, DisplaySettings, Editor, Outcome, SAMPLES, SavedState, Workspace,
    exports::{self, SliceOptions},
    interior,
};
use crate::{
    document::{CanvasId, Document},
    formats::{self, Opened, project, slices::Stack},
    gpu::Gpu,
    layers::Change,
    paint::Filling,
    progress::Progress,
    render::ModelOnGpu,
    section::PartId,
    tree::Level,
};

pub const DEFAULT_RESOLUTION: u32 = 2048;

/// The radius of the brush when the first model opens, as a share of its longest side.
const FIRST_RADIUS: f64 = 0.03;

pub struct Job(Task);

enum Task {
    Open { source: Source, settings: DisplaySettings, gpu: Option<Gpu> },
    Save { snapshot: project::Snapshot, path: PathBuf, state: Box<SavedState> },
    Fill { snapshot: Document, part: Option<PartId>, filling: Filling },
    Slice { snapshot: Document, stack: Stack, folder: PathBuf },
}

enum Source {
    File(PathBuf, Level),
    Sample(&'static super::Sample),
}

/// What [`Editor::finish`] takes in.
pub struct FinishedJob(Finished);

enum Finished {
    Opened {
        opened: Box<Opened>,
        source: Source,
        settings: DisplaySettings,
        on_gpu: Option<(Gpu, Vec<ModelOnGpu>)>,
    },
    Changed(Vec<(CanvasId, Change)>),
    Done(Outcome),
    Saved {
        path: PathBuf,
        state: Box<SavedState>,
        bytes: u64,
    },
}

impl Job {
    /// As [`Self::run`], on threads of its own: a stroke meanwhile does not queue behind it.
    pub fn run_aside(self, progress: &Progress) -> Result<FinishedJob, CommandError> {
        let pool = rayon::ThreadPoolBuilder::new().build().expect("the system has threads to give");
        pool.install(|| self.run(progress))
    }

    /// Does the work. The editor is not touched, so a failure costs it nothing.
    pub fn run(self, progress: &Progress) -> Result<FinishedJob, CommandError> {
        Ok(FinishedJob(match self.0 {
            Task::Open { source, settings, gpu } => {
                let mut opened = match &source {
                    Source::File(path, level) => formats::open(path, *level, progress)?,
                    Source::Sample(sample) => project::read(sample.project, progress)
                        .map_err(|fault| fault.of(Path::new(sample.name)))?,
                };
                progress.report("Sending it to the GPU", 0.8);
                let on_gpu = gpu.map(|gpu| (gpu.clone(), settings.upload(&gpu, &mut opened.document)));
                if on_gpu.is_some() {
                    // Nothing waits for this, and the first cut or pour then need not.
                    let models = opened.document.models().iter();
                    let meshes: Vec<_> =
                        models.map(|model| std::sync::Arc::clone(model.skin.tree().mesh())).collect();
                    std::thread::spawn(move || meshes.iter().for_each(|mesh| _ = mesh.solid()));
                }
                Finished::Opened { opened: Box::new(opened), source, settings, on_gpu }
            }
            Task::Fill { snapshot, part, filling } => {
                Finished::Changed(interior::fill(&snapshot, part, &filling, progress)?)
            }
            Task::Slice { snapshot, stack, folder } => {
                let (bytes, size) = (stack.write(&folder, &snapshot, progress)?, stack.size(&snapshot));
                let (pixel_size, layer_height) = (stack.pixel, stack.layer_height);
                Finished::Done(Outcome::Sliced {
                    bytes,
                    slices: size.z,
                    size: size.truncate(),
                    pixel_size,
                    layer_height,
                })
            }
            Task::Save { snapshot, path, state } => {
                Finished::Saved { bytes: snapshot.save(&path, progress)?, path, state }
            }
        }))
    }
}

impl Editor {
    /// The job for a command that takes long, or none for any other. Until it is finished or dropped,
    /// no other job may begin and the document may not be closed; during a fill it may not change.
    pub fn begin(&mut self, command: &Command) -> Result<Option<Job>, CommandError> {
        self.release();
        let fill = |part: &Option<super::PartRef>, filling| {
            let document = self.document()?;
            let part = part.as_ref().map(|part| part.find(document)).transpose()?;
            Ok(Some(Job(Task::Fill { snapshot: document.snapshot(), part, filling })))
        };
        let (source, branching) = match command {
            Command::Open { path, resolution, branching } => {
                let level = Level::with_resolution(resolution.unwrap_or(DEFAULT_RESOLUTION));
                (
                    Source::File(path.clone(), level.ok_or(CommandError::Invalid(Level::RULE.to_owned()))?),
                    *branching,
                )
            }
            Command::OpenSample { name } => {
                let sample = SAMPLES.iter().find(|sample| sample.name.eq_ignore_ascii_case(name));
                let known = SAMPLES.iter().map(|sample| sample.name.to_owned()).collect();
                (
                    Source::Sample(sample.ok_or(CommandError::Unknown {
                        kind: "sample",
                        name: name.clone(),
                        known,
                    })?),
                    None,
                )
            }
            Command::Save { path } => {
                let Workspace { document, liquid, .. } =
                    self.workspace.as_mut().ok_or(CommandError::NoDocument)?;
                let snapshot =
                    project::Snapshot::new(document, self.view.camera).with_spill(liquid.snapshot()?);
                let state = Box::new(SavedState::of(document, liquid));
                return Ok(Some(Job(Task::Save { snapshot, path: path.clone(), state })));
            }
            Command::FillInterior { color, part, bands } => {
                return fill(
                    part,
                    Filling::Bands { bands: bands.clone(), core: color.unwrap_or(self.brush.color) },
                );
            }
            Command::FillInteriorFromSkin { part } => return fill(part, Filling::NearestSkin),
            &Command::ExportSlices { ref path, axis, resolution, layer_height, skin } => {
                let document = self.document()?;
                let stack = exports::plan_slices(
                    document,
                    &self.view.camera,
                    SliceOptions { axis, resolution, layer_height, skin },
                )?;
                return Ok(Some(Job(Task::Slice {
                    snapshot: document.snapshot(),
                    stack,
                    folder: path.clone(),
                })));
            }
            _ => return Ok(None),
        };
        let settings =
            DisplaySettings { branching: branching.unwrap_or(self.settings.branching), ..self.settings };
        let gpu = self.display.as_ref().map(|display| display.gpu().holding());
        Ok(Some(Job(Task::Open { source, settings, gpu })))
    }

    pub fn finish(&mut self, job: FinishedJob) -> Outcome {
        match job.0 {
            Finished::Done(outcome) => outcome,
            Finished::Changed(changes) => {
                if let Some(workspace) = &mut self.workspace {
                    workspace.document.change_all(changes);
                }
                self.sync();
                Outcome::Done {}
            }
            Finished::Saved { path, state, bytes } => {
                if let Some(workspace) = &mut self.workspace {
                    (workspace.source, workspace.saved) = (Some(path), *state);
                }
                Outcome::Written { bytes }
            }
            Finished::Opened { opened, source, settings, on_gpu } => {
                let Opened { document, spill, camera } = *opened;
                let liquid = super::Liquid::new(spill);
                let (bounds, resolution) =
                    (document.bounds(), document.active_model().skin.level().resolution());
                let triangles = document.models().iter().map(|model| model.mesh().triangles().len()).sum();
                // The brush keeps its size against the model, whatever the new one's units are.
                match self.brush_scale.replace(bounds.longest_side()) {
                    Some(before) => self.brush.radius *= bounds.longest_side() / before,
                    None if !self.radius_given => self.brush.radius = FIRST_RADIUS * bounds.longest_side(),
                    None => {}
                }
                let source = match source {
                    Source::File(path, _) => Some(path),
                    Source::Sample(_) => None,
                };
                self.view.camera = camera.unwrap_or_default();
                if camera.is_none() {
                    super::navigation::first_look(&mut self.view, &document);
                }
                self.workspace =
                    Some(Workspace { saved: SavedState::of(&document, &liquid), document, liquid, source });
                (self.gesture, self.settings) = (None, settings);
                if let (Some(display), Some((gpu, models))) = (&mut self.display, on_gpu) {
                    gpu.submit_held();
                    display.show(models);
                }
                Outcome::Opened { triangles, bounds, resolution }
            }
        }
    }
}
