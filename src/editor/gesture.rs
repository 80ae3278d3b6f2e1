//! A stroke as the user makes it: a path of pixels or points, from press to release.

use std::{cell::OnceCell, sync::Arc};

use glam::{DVec3, Quat, Vec3A};

use super::{CommandError, Tool, layers::paintable, outcome::ensure};
use crate::{
    document::{CanvasId, Document, Edit, Hit, Site},
    layers::{Change, Delta, Mark, Patch, Room, Target},
    paint::{
        Brush, Cloner, Contact, Dab, Imprint, Ink, PathWalker, Picture, Reach, Recipe, Stabiliser, Stamper,
        Stencil, Stroke,
    },
    tree::Level,
    view::View,
};

/// A path of pixels is probed at least this often, so that it does not step over a thin part.
const LONGEST_PIXEL_STEP: f64 = 2.0;
/// One piece of a path may take this many of the longest steps. More is a mistyped number, and
/// would seem to hang.
const MOST_STEPS: f64 = 1e6;
/// A brush refines under itself until its radius is so many texels.
const LEAST_RADIUS_TEXELS: f32 = 4.0;

/// A point of a path, with the pen's pressure there.
pub type Point = (DVec3, f32);

/// Where a clone brush takes its paint from.
#[derive(Clone, Copy, Debug)]
pub struct CloneSource {
    pub model: usize,
    pub from: Dab,
    /// Where the first stroke began. That fixes the offset for the later ones.
    pub to: Option<Dab>,
}

impl CloneSource {
    pub(super) fn new(hit: &Hit) -> Self {
        Self { model: hit.canvas.model, from: hit.dab(), to: None }
    }
}

/// What a gesture paints with.
#[derive(Clone)]
pub struct Kit {
    pub tool: Tool,
    pub brush: Brush,
    pub tip: Option<Arc<Picture>>,
    pub source: Option<CloneSource>,
    /// The model's up, in the world.
    pub up: DVec3,
    pub room: Room,
}

impl Kit {
    /// The level that the brush needs on a model of this size.
    fn least_level(&self, size: f64) -> Level {
        let refines = self.brush.refine && !matches!(self.tool, Tool::Pour | Tool::Refine | Tool::Coarsen);
        if refines {
            Level::with_texels(LEAST_RADIUS_TEXELS, (self.brush.radius / size) as f32)
        } else {
            Level(0)
        }
    }
}

enum Work {
    Paint(Box<Stroke>),
    /// With what undoes it so far.
    Detail(Patch),
}

pub struct Gesture {
    pub kit: Kit,
    /// None for a path of 3D points.
    view: Option<View>,
    /// The view in which it first met a surface, directly or through portals. It keeps to that.
    seen_in: OnceCell<View>,
    stabiliser: Stabiliser,
    walker: PathWalker,
    /// Where the path has got to.
    last: Option<Point>,
    /// Dabs that an airbrush still owes.
    owed: f32,
    first: Option<Hit>,
    /// One for each canvas that a dab has landed on, so the cursor can pass from skin to cap.
    works: Vec<(CanvasId, Stamper, Work)>,
}

impl Gesture {
    pub fn new(document: &Document, mut kit: Kit, view: Option<View>) -> Self {
        kit.brush = kit.tool.suited(kit.brush);
        let texels = document.models().iter().map(|model| {
            let size = model.mesh().fit().size;
            size * f64::from(model.skin.level().max(kit.least_level(size)).texel())
        });
        // Dabs are never smaller than a texel, so neither is the radius that spaces them.
        let spacing =
            2.0 * kit.brush.radius.max(texels.fold(f64::INFINITY, f64::min)) * f64::from(kit.brush.spacing);
        let walker = PathWalker::new(spacing, if view.is_some() { LONGEST_PIXEL_STEP } else { spacing });
        let stabiliser = Stabiliser::new(view.map_or(0.0, |_| kit.brush.stabiliser));
        Self {
            kit,
            view,
            seen_in: OnceCell::new(),
            stabiliser,
            walker,
            last: None,
            owed: 0.0,
            first: None,
            works: Vec::new(),
        }
    }

    /// Refuses a path that cannot be walked, before any of it is painted.
    pub fn check(&self, path: &[Point]) -> Result<(), CommandError> {
        ensure(path.iter().all(|(point, _)| point.is_finite()), "every point must be finite numbers")?;
        ensure(
            path.iter().all(|(_, pressure)| (0.0..=1.0).contains(pressure)),
            "every pressure must be from 0 to 1",
        )?;
        let points: Vec<DVec3> = path.iter().map(|&(point, _)| point).collect();
        ensure(
            self.walker.steps_along(&points) <= MOST_STEPS,
            "the path is far too long for this brush; check its points",
        )
    }

    /// The surface where the path has got to.
    pub fn end(&self, document: &Document) -> Option<Hit> {
        probe(document, self.view, &self.seen_in, self.last?.0).map(|(hit, _)| hit)
    }

    /// Goes on through these points, and returns where dabs fall, each with its pressure.
    pub fn follow(&mut self, document: &Document, path: &[Point]) -> Vec<(Hit, f32)> {
        let mut hits = Vec::new();
        for &(aim, pressure) in path {
            let (from, before) = self.last.unwrap_or((aim, pressure));
            let way = self.stabiliser.tow(aim);
            let to = way.last().copied().unwrap_or(from);
            let contact = |place: DVec3| {
                let along =
                    if from == to { 1.0 } else { (place - from).dot(to - from) / from.distance_squared(to) };
                let pressure = before + (pressure - before) * along.clamp(0.0, 1.0) as f32;
                let ((hit, scale), size) =
                    (probe(document, self.view, &self.seen_in, place)?, self.kit.brush.pressed(pressure).0);
                Some(Contact { position: hit.position, scale, size: size.into(), surface: (hit, pressure) })
            };
            way.into_iter().for_each(|point| self.walker.advance(point, contact, &mut hits));
            self.last = Some((to, pressure));
        }
        hits
    }

    /// The dabs that fall while an airbrush is held where it is.
    pub fn hold(&mut self, document: &Document, seconds: f32) -> Vec<(Hit, f32)> {
        let due = self.owed + seconds * self.kit.brush.rate;
        self.owed = due.fract();
        self.end(document)
            .zip(self.last)
            .map_or(Vec::new(), |(hit, (_, pressure))| vec![(hit, pressure); due as usize])
    }

    pub fn paint(&mut self, document: &mut Document, hits: &[(Hit, f32)]) -> Result<(), CommandError> {
        for run in hits.chunk_by(|a, b| a.0.canvas == b.0.canvas) {
            let (id, first) = (run[0].0.canvas, *self.first.get_or_insert(run[0].0));
            if document.setup().confine.part && id != first.canvas {
                continue;
            }
            let index = match self.works.iter().position(|(own, ..)| *own == id) {
                Some(index) => index,
                None => self.begin(document, &run[0].0)?,
            };
            let ((_, stamper, work), canvas, mut imprints) =
                (&mut self.works[index], document.canvas_mut(id), Vec::new());
            for (hit, pressure) in run {
                stamper.stamp((canvas.tree().mesh(), id.inside), &hit.dab(), *pressure, &mut imprints);
            }
            let balls = || {
                imprints
                    .iter()
                    .map(|imprint| (Vec3A::from(imprint.dab.center), imprint.radius))
                    .collect::<Vec<_>>()
            };
            match (work, Level::with_resolution(self.kit.brush.resolution)) {
                (Work::Paint(stroke), _) => stroke.add(canvas, &imprints)?,
                (Work::Detail(_), _) if id.inside => {}
                (Work::Detail(undo), Some(level)) if self.kit.tool == Tool::Refine => {
                    undo.append(canvas.refine(&balls(), level, self.kit.room)?)
                }
                (Work::Detail(undo), _) => undo.append(canvas.coarsen(&balls())),
            }
        }
        Ok(())
    }

    /// Returns the new work's place in the list.
    fn begin(&mut self, document: &mut Document, hit: &Hit) -> Result<usize, CommandError> {
        let (id, first, camera) = (hit.canvas, hit.dab(), self.seen_in.get().map(|view| view.camera));
        let mesh = Arc::clone(document.canvas(id).tree().mesh());
        let (fit, copies) = (mesh.fit(), document.setup().symmetry.copies(&mesh));
        let up = fit.direction_to_cube(camera.map_or(self.kit.up, |camera| camera.axes().y_axis)).as_vec3();
        let side = camera.map_or(1.0, |camera| {
            camera.towards_eye(hit.position).dot(fit.direction_to_world(first.normal)).signum()
        });
        let stamper = Stamper::new(self.kit.brush.clone(), (up, side as f32), copies.clone(), &first);
        let ink = match (self.kit.tool, self.kit.source) {
            (Tool::Refine | Tool::Coarsen, _) => {
                self.works.push((id, stamper, Work::Detail(Patch::default())));
                return Ok(self.works.len() - 1);
            }
            (Tool::Eraser, _) => {
                ensure(
                    !document.canvas(id).is_alpha_locked(),
                    "the layer's alpha is locked; unlock it to erase",
                )?;
                Ink::Erase
            }
            (Tool::Smudge, _) => Ink::Smudge,
            (Tool::Blur, _) => Ink::Blur,
            (Tool::Clone, source) => {
                let CloneSource { model, from, to } = source.ok_or(CommandError::NoCloneSource)?;
                ensure(
                    id == CanvasId::skin(model),
                    "the clone tool paints only on the skin of the model that its source is on",
                )?;
                let to = to.unwrap_or(first);
                self.kit.source = Some(CloneSource { model, from, to: Some(to) });
                Ink::Clone(Arc::new(Cloner::new(
                    from.center - to.center,
                    Quat::from_rotation_arc(to.normal, from.normal),
                )))
            }
            _ if self.kit.brush.color_jitter > 0.0 => Ink::Varied,
            _ => Ink::Flat(self.kit.brush.color),
        };
        paintable(document.canvas(id))?;
        let Brush { opacity, hardness, depth, reach, grain, grain_size, radius, .. } = self.kit.brush;
        let mut stencils = Vec::new();
        if let Site::Triangle(triangle) = hit.on {
            stencils.extend(
                document.setup().confine.part.then(|| Stencil::parts_under(&mesh, triangle, &first, &copies)),
            );
            stencils.extend(document.relief(id.model, self.kit.up));
        }
        stencils.extend((grain > 0.0).then_some(Stencil::Grain { held: grain, size: grain_size }));
        let hides = !id.inside && camera.is_some() && reach == Reach::Visible;
        let cutaway =
            if hides { document.cutaway_in_scene(id.model) } else { document.cutaway(id.model).clone() };
        let (tip, least_level, room) = (self.kit.tip.clone(), self.kit.least_level(fit.size), self.kit.room);
        let recipe = Recipe {
            ink,
            opacity,
            hardness,
            depth,
            tip,
            reach,
            camera,
            cutaway,
            copies,
            stencils,
            least_level,
            room,
        };
        let stroke =
            Stroke::new(document.canvas(id), recipe, Imprint::ball(first, (radius / fit.size) as f32));
        self.works.push((id, stamper, Work::Paint(Box::new(stroke))));
        Ok(self.works.len() - 1)
    }

    /// What its strokes have painted since they were last recorded.
    pub(super) fn take_deltas(
        &mut self,
        document: &Document,
        oldest: Mark,
    ) -> Vec<(CanvasId, Target, Delta)> {
        let deltas = self.works.iter_mut().filter_map(|(id, _, work)| {
            let Work::Paint(stroke) = work else { return None };
            let (target, delta) = stroke.take_delta(document.canvas(*id), oldest);
            Some((*id, target, delta))
        });
        deltas.collect()
    }

    pub fn finish(self, document: &mut Document) {
        let undo = self.works.into_iter().filter_map(|(id, _, work)| {
            let change = match work {
                Work::Paint(stroke) => stroke.finish(document.canvas_mut(id)),
                Work::Detail(undo) => undo.into_change(),
            };
            Some(Edit::Canvas(id, change?))
        });
        let undo = undo.collect();
        document.record(undo);
    }

    pub fn cancel(self, document: &mut Document) {
        for (id, _, work) in self.works {
            match work {
                Work::Paint(stroke) => stroke.cancel(document.canvas_mut(id)),
                Work::Detail(undo) => drop(document.canvas_mut(id).apply(Change::Patch(undo))),
            }
        }
    }
}

/// The surface at a place on a path, and the length in the world of one unit of the path there.
fn probe(
    document: &Document,
    view: Option<View>,
    seen_in: &OnceCell<View>,
    place: DVec3,
) -> Option<(Hit, f64)> {
    let Some(view) = view else { return document.nearest(place).map(|hit| (hit, 1.0)) };
    let (view, sighting) = document.look(view, place.truncate());
    let hit = sighting.hit().filter(|_| *seen_in.get_or_init(|| view) == view)?;
    Some((hit, view.pixel_size(view.camera.depth_of(hit.position))))
}
