//! The commands on liquid. A run goes onto the GPU when one of them, or a picture, first needs it.

use std::path::Path;

use glam::DVec3;

use super::{
    Command, CommandError, Editor, Outcome, Workspace,
    layers::paintable,
    outcome::{ensure, one_or_all, refuse},
    setup::set_up,
};
use crate::{
    color::Srgb,
    document::{CanvasId, Document, Edit, Hit, LiquidSettings, Revision, Spill, Spout, Way},
    formats::Fault,
    liquid::{Census, Pigment, Run},
    paint::Dab,
};

/// More would seem to hang.
const MOST_STEPS: u32 = 1_000_000;
const MOST_FRAMES: u32 = 100_000;

/// A document's liquid.
#[derive(Default)]
pub struct Liquid {
    /// While there is no run: the totals so far, and any cells that a project held. During one, what was last read back.
    pub(super) spill: Spill,
    /// The version that the spill has, during a run.
    pub(super) kept_version: u64,
    pub(super) run: Option<Run>,
    /// In the run's place, in a job's copy of the editor.
    pigment: Option<Pigment>,
    /// The document when the run began. Undo takes the run back once it has got there.
    pub(super) began_at: Revision,
    census: Census,
    /// Counts its changes.
    pub(super) version: u64,
}

impl Liquid {
    pub(super) fn new(spill: Spill) -> Self {
        Self { census: Census { masses: spill.masses, ..Census::default() }, spill, ..Self::default() }
    }

    /// As of the last command.
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// Whether there is liquid or pigment that is not in a layer yet.
    pub fn is_under_way(&self) -> bool {
        self.run.is_some() || self.pigment.is_some() || !self.spill.cells.is_empty()
    }

    pub fn run(&self) -> Option<&Run> {
        self.run.as_ref()
    }

    /// Leaves only the totals, with what was wet counted as dried.
    pub(super) fn end(&mut self) {
        let mut masses = self.census.masses;
        masses.dried_mass += std::mem::take(&mut masses.wet_mass);
        *self = Self { version: self.version + 1, ..Self::new(Spill { masses, ..Spill::default() }) };
    }

    /// As it is now, or if the GPU has failed, as it was last read back.
    pub(super) fn keep(&mut self) -> &Spill {
        if let Some(Ok(spill)) =
            self.run.as_mut().filter(|_| self.kept_version != self.version).map(Run::snapshot)
        {
            (self.spill, self.kept_version) = (spill, self.version);
        }
        &self.spill
    }
}

/// A spout's place, radius in the cube, and colour, as a run takes them.
fn aim(document: &Document, hit: &Hit, Spout { radius, color, .. }: Spout) -> (Dab, f32, [u16; 4]) {
    let size = document.models()[hit.canvas.model].mesh().fit().size;
    let color = (color.to_linear() * 65535.0).round().extend(0.0).as_u16vec4().to_array();
    (hit.dab(), (radius / size).min(1e3) as f32, color)
}

/// With gravity as a model's own cube has it.
fn settings_for(document: &Document, model: usize) -> LiquidSettings {
    let settings = document.setup().liquid;
    LiquidSettings {
        gravity: document.models()[model].mesh().fit().direction_to_cube(settings.gravity),
        ..settings
    }
}

pub(super) fn rearranges(document: &Document, way: Way) -> bool {
    document.history().next(way).is_some_and(|step| step.iter().any(Edit::rearranges))
}

fn find(document: &Document, spout: &Spout) -> Result<Hit, CommandError> {
    refuse(spout.fault())?;
    document.nearest_skin(spout.at).ok_or(CommandError::Invalid("at must be near the model".to_owned()))
}

impl Editor {
    pub(super) fn liquid_mut(&mut self) -> Result<(&mut Liquid, &mut Document), CommandError> {
        let workspace = self.workspace.as_mut().ok_or(CommandError::NoDocument)?;
        Ok((&mut workspace.liquid, &mut workspace.document))
    }

    /// Puts the run on the GPU, or begins one. Liquid on another model is dried first.
    pub(super) fn open_run(&mut self, model: Option<usize>) -> Result<(), CommandError> {
        let (liquid, _) = self.liquid_mut()?;
        if model.is_some_and(|model| model != liquid.spill.model) {
            self.dry()?;
        }
        let (liquid, document) = self.liquid_mut()?;
        if liquid.run.is_none() {
            liquid.spill.model = model.unwrap_or(liquid.spill.model);
            let mesh = document.models()[liquid.spill.model].shared_mesh();
            // Both take a moment the first time.
            let kernels = std::thread::scope(|scope| {
                scope.spawn(|| mesh.solid());
                self.open_display().map(|display| display.liquid_kernels())
            })?;
            let (liquid, document) = self.liquid_mut()?;
            let mut run = Run::new(kernels, mesh, settings_for(document, liquid.spill.model), &liquid.spill)?;
            open_taps(&mut run, document)?;
            (liquid.census, liquid.began_at) = (run.take_census()?, document.history().revision());
            (liquid.run, liquid.kept_version) = (Some(run), liquid.version);
        }
        Ok(())
    }

    /// `work` returns how many cells it stepped. The totals are brought up to date even if it fails.
    fn with_run(
        &mut self,
        work: impl FnOnce(&mut Run, &Document) -> Result<u64, CommandError>,
    ) -> Result<Outcome, CommandError> {
        let (liquid, document) = self.liquid_mut()?;
        let Some(run) = &mut liquid.run else {
            return Ok(Outcome::Liquid { census: liquid.census, cell_updates: 0 });
        };
        let cell_updates = work(run, document);
        (liquid.census, liquid.version) = (run.take_census()?, liquid.version + 1);
        Ok(Outcome::Liquid { census: liquid.census, cell_updates: cell_updates? })
    }

    pub(super) fn set_liquid(&mut self, settings: LiquidSettings) -> Result<(), CommandError> {
        let (liquid, document) = self.liquid_mut()?;
        refuse(settings.fault())?;
        let regridded = settings.resolution != document.setup().liquid.resolution;
        ensure(
            !(regridded && liquid.is_under_way()),
            "there is liquid on the model; dry or clear it before changing its resolution",
        )?;
        set_up(document, |setup| setup.liquid = settings)?;
        liquid.run.iter_mut().for_each(|run| run.set(settings_for(document, run.model)));
        Ok(())
    }

    pub(super) fn pour(&mut self, spout: Spout) -> Result<Outcome, CommandError> {
        let hit = find(self.document()?, &spout)?;
        self.pour_on(&[hit], spout.radius, spout.color)
    }

    /// Hits on caps, and on another model than the first, get none.
    pub(super) fn pour_on(
        &mut self,
        hits: &[Hit],
        radius: f64,
        color: Srgb,
    ) -> Result<Outcome, CommandError> {
        let first = hits.iter().map(|hit| hit.canvas).find(|canvas| !canvas.inside);
        if let Some(id) = first {
            paintable(self.document()?.canvas(id))?;
            self.open_run(Some(id.model))?;
        }
        self.with_run(|run, document| {
            for hit in hits.iter().filter(|hit| Some(hit.canvas) == first) {
                let (dab, radius, color) = aim(document, hit, Spout { at: hit.position, radius, color });
                run.pour(&dab, radius, color, document.cutaway(hit.canvas.model))?;
            }
            Ok(0)
        })
    }

    pub(super) fn add_tap(&mut self, spout: Spout) -> Result<(), CommandError> {
        let (hit, before) = (find(self.document()?, &spout)?, self.document()?.setup().taps.clone());
        self.open_run(Some(hit.canvas.model))?;
        let added =
            self.set_taps(before.iter().copied().chain([Spout { at: hit.position, ..spout }]).collect());
        added.or_else(|error| self.set_taps(before).and(Err(error)))
    }

    pub(super) fn remove_tap(&mut self, tap: Option<usize>) -> Result<(), CommandError> {
        let mut taps = self.document()?.setup().taps.clone();
        taps.drain(one_or_all("tap", tap, taps.len())?);
        self.set_taps(taps)
    }

    fn set_taps(&mut self, taps: Vec<Spout>) -> Result<(), CommandError> {
        let (liquid, document) = self.liquid_mut()?;
        set_up(document, |setup| setup.taps = taps)?;
        liquid.run.iter_mut().try_for_each(|run| open_taps(run, document))
    }

    /// With `dry`, a run that has come to rest ends as [`Self::dry`] ends it.
    pub(super) fn simulate(&mut self, steps: u32, dry: bool) -> Result<Outcome, CommandError> {
        ensure(steps <= MOST_STEPS, &format!("steps must be at most {MOST_STEPS}"))?;
        let (liquid, document) = self.liquid_mut()?;
        let tapped = document
            .setup()
            .taps
            .first()
            .and_then(|tap| document.nearest_skin(tap.at))
            .map(|hit| hit.canvas.model);
        if liquid.is_under_way() || tapped.is_some() {
            let model = tapped.filter(|_| !liquid.is_under_way());
            self.open_run(model)?;
        }
        let outcome = self.with_run(|run, _| Ok(run.simulate(steps)?))?;
        if dry && self.liquid_is_spent() {
            self.dry()?;
        }
        Ok(outcome)
    }

    /// Whether all of a run has dried or dripped off, and no more is coming.
    pub fn liquid_is_spent(&self) -> bool {
        self.workspace.as_ref().is_some_and(|Workspace { document, liquid, .. }| {
            let tapped =
                document.setup().taps.first().is_some_and(|tap| document.nearest_skin(tap.at).is_some());
            liquid.run.is_some() && liquid.census.wet_cells == 0 && !tapped && !self.is_mid_stroke()
        })
    }

    /// Whether there is liquid that a command would dry.
    pub(super) fn dries(&self, command: &Command) -> bool {
        use Command::*;
        let Some(Workspace { document, liquid, .. }) = &self.workspace else { return false };
        liquid.is_under_way()
            && match command {
                Dry | AddModel { .. } | Reload { .. } | Place { .. } | RemoveModel { .. } => true,
                Undo => liquid.began_at == document.history().revision() || rearranges(document, Way::Undo),
                Amend(command) => self.dries(command),
                _ => false,
            }
    }

    /// A copy of the liquid that can be dried with no GPU.
    pub(super) fn liquid_to_dry(&mut self) -> Result<Liquid, CommandError> {
        self.open_run(None)?;
        let (liquid, _) = self.liquid_mut()?;
        Ok(Liquid {
            pigment: liquid.run.as_ref().map(Run::pigment).transpose()?,
            began_at: liquid.began_at,
            ..Liquid::new(liquid.spill.clone())
        })
    }

    /// Puts all pigment into the active layer, as one step of the history.
    pub(super) fn dry(&mut self) -> Result<(), CommandError> {
        let (liquid, _) = self.liquid_mut()?;
        let pigment = match liquid.pigment.take() {
            None if liquid.is_under_way() => self.liquid_to_dry()?.pigment,
            pigment => pigment,
        };
        let (Some(pigment), room) = (pigment, self.room()) else { return Ok(()) };
        let (liquid, document) = self.liquid_mut()?;
        let id = CanvasId::skin(liquid.spill.model);
        paintable(document.canvas(id))?;
        let change = pigment.to_paint(document.canvas_mut(id), room)?;
        document.edit(change.map(|change| Edit::Canvas(id, change)).into_iter().collect());
        liquid.end();
        Ok(())
    }

    pub(super) fn clear_liquid(&mut self) -> Result<(), CommandError> {
        let (liquid, _) = self.liquid_mut()?;
        *liquid = Liquid { version: liquid.version + u64::from(liquid.is_under_way()), ..Liquid::default() };
        Ok(())
    }

    /// Writes `frame_00000.png` and so on, with so many steps after each.
    pub(super) fn write_frames(
        &mut self,
        folder: &Path,
        frames: u32,
        steps: u32,
    ) -> Result<Outcome, CommandError> {
        ensure((1..=MOST_FRAMES).contains(&frames), &format!("frames must be from 1 to {MOST_FRAMES}"))?;
        self.document()?;
        std::fs::create_dir_all(folder).map_err(|error| Fault::Unwritable(error).of(folder))?;
        let mut bytes = 0;
        for frame in 0..frames {
            bytes += self.render(&folder.join(format!("frame_{frame:05}.png")), Default::default())?;
            self.simulate(steps, true)?;
            self.sync();
        }
        Ok(Outcome::Written { bytes })
    }

    /// The spout that the brush makes at a point, less what is given.
    pub(super) fn spout(&self, at: DVec3, radius: Option<f64>, color: Option<Srgb>) -> Spout {
        Spout { at, radius: radius.unwrap_or(self.brush.radius), color: color.unwrap_or(self.brush.color) }
    }
}

fn open_taps(run: &mut Run, document: &Document) -> Result<(), CommandError> {
    let model = run.model;
    let hits = document.setup().taps.iter().filter_map(|&tap| Some((document.nearest_skin(tap.at)?, tap)));
    Ok(run.set_taps(
        hits.filter(|(hit, _)| hit.canvas.model == model).map(|(hit, tap)| aim(document, &hit, tap)),
    )?)
}
