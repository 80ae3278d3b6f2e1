//! What follows from a document's [`Setup`]: each plane's cut, and what is left of each model.

use std::sync::OnceLock;

use glam::{DVec2, DVec3};

use super::{Document, Setup};
use crate::{
    mesh::Halfspace,
    section::{Cut, Cutaway, PLANES, PartId, PlaneFrame, Treatment},
};

pub(super) struct Derived {
    cuts: [OnceLock<Cut>; PLANES],
    /// For each model.
    cutaways: Vec<Cutaway>,
    /// Counts the changes to the setup.
    version: u64,
}

impl Derived {
    pub fn whole(models: usize) -> Self {
        Self { cuts: Default::default(), cutaways: vec![Cutaway::default(); models], version: 0 }
    }

    pub fn without_cuts(&self) -> Self {
        Self { cuts: Default::default(), cutaways: self.cutaways.clone(), version: self.version }
    }
}

impl Document {
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// It differs whenever the setup may.
    pub fn setup_version(&self) -> u64 {
        self.derived.version
    }

    /// For when the models or their parts' styles have changed.
    pub(super) fn derive_again(&mut self) {
        self.derived.cuts = Default::default();
        self.set_setup(self.setup.clone());
    }

    /// Its parts must exist, and it must have no fault.
    pub fn set_setup(&mut self, setup: Setup) {
        for (plane, cut) in self.derived.cuts.iter_mut().enumerate() {
            if setup.sections.planes[plane] != self.setup.sections.planes[plane]
                || setup.parts != self.setup.parts
            {
                cut.take();
            }
        }
        let clip = setup.sections.clip(self.bounds());
        let cutaways = self.meshes().enumerate().map(|(model, mesh)| {
            let special = setup
                .parts
                .iter()
                .any(|(id, style)| id.model == model && style.treatment() != Treatment::Cut);
            let each = || {
                (0..mesh.solid().parts().len() as u32)
                    .map(|part| setup.style(PartId { model, part }).treatment())
            };
            Cutaway {
                clip: clip.in_cube(mesh.fit()),
                treatments: special.then(|| each().collect()),
                ..Cutaway::default()
            }
        });
        self.derived.cutaways = cutaways.collect();
        self.derived.version += 1;
        self.setup = setup;
    }

    /// All parts of all models, with their names.
    pub fn parts(&self) -> impl Iterator<Item = (PartId, &str)> {
        self.meshes().enumerate().flat_map(|(model, mesh)| {
            (0..)
                .zip(mesh.solid().parts())
                .map(move |(part, own)| (PartId { model, part }, own.name.as_str()))
        })
    }

    /// Whether all of a model's parts are.
    pub fn is_hidden(&self, model: usize) -> bool {
        self.cutaway(model)
            .treatments
            .as_ref()
            .is_some_and(|each| each.iter().all(|&one| one == Treatment::Hidden))
    }

    /// The cut of one plane alone, if it is set.
    pub fn cut(&self, plane: usize) -> Option<&Cut> {
        let kept = self.setup.sections.planes.get(plane)?.as_ref()?.kept(self.bounds());
        Some(self.derived.cuts[plane].get_or_init(|| self.cut_by(kept, DVec3::Y)))
    }

    /// Leaves out the parts that are hidden or uncut.
    pub fn cut_by(&self, plane: Halfspace, up: DVec3) -> Cut {
        let is_cut = |part| self.setup.style(part).treatment() == Treatment::Cut;
        Cut::new(PlaneFrame::new(plane, self.bounds(), up), self.meshes(), is_cut, false)
    }

    /// The innermost part at a point of the world, whatever is cut away or hidden.
    pub fn part_at(&self, point: DVec3) -> Option<PartId> {
        let frame = PlaneFrame { origin: point, right: DVec3::X, up: DVec3::Y };
        Cut::new(frame, self.meshes(), |_| true, true).part_at(DVec2::ZERO)
    }

    /// What the other planes leave of a convex polygon, or a line, on a plane's cap. In the world.
    pub fn on_cap(&self, plane: usize) -> impl Fn(&[DVec2]) -> Vec<DVec3> {
        let (limits, frame) =
            (self.setup.sections.cap_limits(plane, self.bounds()), self.cut(plane).map(|cut| cut.frame));
        move |polygon| {
            let lifted =
                frame.iter().flat_map(|frame| polygon.iter().map(|&point| frame.lift(point))).collect();
            limits.iter().fold(lifted, |polygon: Vec<DVec3>, limit| limit.clip(&polygon))
        }
    }

    /// With no caps or other models in it.
    pub fn cutaway(&self, model: usize) -> &Cutaway {
        &self.derived.cutaways[model]
    }

    /// Of the planes that are set, each with its number.
    pub fn cuts(&self) -> impl Iterator<Item = (usize, &Cut)> {
        (0..PLANES).filter_map(|plane| Some((plane, self.cut(plane)?)))
    }

    /// The outline of a plane's cap, in the world.
    pub fn cap_outline(&self, plane: usize) -> impl Iterator<Item = [DVec3; 2]> {
        let (lines, on_cap) = (self.cut(plane).into_iter().flat_map(Cut::lines), self.on_cap(plane));
        lines.filter_map(move |line| on_cap(line).first_chunk().copied())
    }

    /// With all that may hide the model's skin.
    pub fn cutaway_in_scene(&self, model: usize) -> Cutaway {
        let (fit, mut caps) = (self.models[model].mesh().fit(), Vec::new());
        for (plane, cut) in self.cuts() {
            let on_cap = self.on_cap(plane);
            for patch in &cut.shape().patches {
                // Patches overlap a little, or rounding would leave cracks to see through.
                let [a, b, c, d] = patch.corners;
                let spread = (b - a + c - d).perp().normalize_or_zero() * 1e-6 * fit.size;
                let polygon = on_cap(&[a - spread, b - spread, c + spread, d + spread]);
                let corners: Vec<_> =
                    polygon.into_iter().map(|corner| fit.to_cube(corner).as_vec3()).collect();
                caps.extend(corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]]));
            }
        }
        let others = self.meshes().enumerate().filter(|&(other, _)| other != model);
        let others = others.map(|(other, mesh)| (mesh.clone(), self.cutaway(other).clone())).collect();
        Cutaway { caps, others, ..self.cutaway(model).clone() }
    }
}
