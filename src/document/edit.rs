//! What a step of the history is made of. Applying an edit gives the one that takes it back.

use std::{collections::BTreeMap, mem, sync::Arc};

use super::{CanvasId, Document, Label, Model, Spout};
use crate::{
    layers::Change,
    mesh::Mesh,
    section::{PartId, PartStyle},
};

#[derive(Clone)]
pub enum Edit {
    Canvas(CanvasId, Change),
    /// `mesh` has the model's own shape.
    Place {
        model: usize,
        mesh: Arc<Mesh>,
    },
    Rename {
        model: usize,
        name: String,
    },
    /// Replaces the styles of all parts.
    Parts(BTreeMap<PartId, PartStyle>),
    Insert {
        index: usize,
        member: Box<Member>,
    },
    /// The step must leave a model.
    Remove {
        index: usize,
    },
}

/// A model, with what a document's setup says of it.
#[derive(Clone)]
pub struct Member {
    pub model: Model,
    pub styles: Vec<(u32, PartStyle)>,
    /// The names of views, each with a part that it hides.
    pub hidden_in: Vec<(String, u32)>,
    pub taps: Vec<Spout>,
    pub labels: Vec<Label>,
}

/// Edits that are undone together. They are applied from the last to the first.
pub type Step = Vec<Edit>;

impl Edit {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Canvas(_, change) => change.bytes(),
            Self::Insert { member, .. } => {
                member.model.skin.bytes() + member.model.interior.bytes() + member.model.mesh().bytes()
            }
            Self::Place { .. } | Self::Rename { .. } | Self::Parts(_) | Self::Remove { .. } => 0,
        }
    }

    /// Whether it moves a model, or changes which there are.
    pub fn rearranges(&self) -> bool {
        matches!(self, Self::Place { .. } | Self::Insert { .. } | Self::Remove { .. })
    }
}

impl Document {
    /// Returns the step that takes it back.
    pub(super) fn apply(&mut self, step: Step) -> Step {
        let affects_setup = step.iter().any(|edit| edit.rearranges() || matches!(edit, Edit::Parts(_)));
        let undo = step.into_iter().rev().map(|edit| self.apply_one(edit)).collect();
        if affects_setup {
            self.derive_again();
        }
        undo
    }

    fn apply_one(&mut self, edit: Edit) -> Edit {
        match edit {
            Edit::Canvas(id, change) => Edit::Canvas(id, self.canvas_mut(id).apply(change)),
            Edit::Place { model, mesh } => {
                let (old, new) = (*self.models[model].mesh().fit(), mesh.fit());
                let carried = |tap: &Spout| Spout {
                    at: new.world_from_cube().transform_point3(old.to_cube(tap.at)),
                    radius: tap.radius * new.size / old.size,
                    ..*tap
                };
                self.setup.taps = self
                    .setup
                    .taps
                    .iter()
                    .map(|tap| if self.is_on(model, tap) { carried(tap) } else { *tap })
                    .collect();
                let own = &mut self.models[model];
                let before = own.shared_mesh();
                [&mut own.skin, &mut own.interior]
                    .into_iter()
                    .for_each(|canvas| canvas.move_with(Arc::clone(&mesh)));
                Edit::Place { model, mesh: before }
            }
            Edit::Rename { model, name } => {
                Edit::Rename { model, name: mem::replace(&mut self.models[model].name, name) }
            }
            Edit::Parts(parts) => Edit::Parts(mem::replace(&mut self.setup.parts, parts)),
            Edit::Insert { index, member } => {
                let Member { model, styles, hidden_in, taps, labels } = *member;
                self.setup.taps.extend(taps);
                self.setup.renumber(|model| Some(model + usize::from(model >= index)));
                self.setup
                    .parts
                    .extend(styles.into_iter().map(|(part, style)| (PartId { model: index, part }, style)));
                self.setup.labels.extend(labels.into_iter().map(|label| Label { model: index, ..label }));
                for view in &mut self.setup.views {
                    view.hidden.extend(
                        hidden_in
                            .iter()
                            .filter(|(name, _)| *name == view.name)
                            .map(|&(_, part)| PartId { model: index, part }),
                    );
                    view.hidden.sort();
                }
                self.models.insert(index, model);
                self.active = index;
                Edit::Remove { index }
            }
            Edit::Remove { index } => {
                let member = Box::new(self.member(index, self.models[index].clone()));
                self.models.remove(index);
                self.setup.taps.retain(|tap| !member.taps.contains(tap));
                self.setup.renumber(|model| (model != index).then(|| model - usize::from(model > index)));
                self.active -= usize::from(self.active >= index && self.active > 0);
                Edit::Insert { index, member }
            }
        }
    }

    /// `model`, with what the setup says of the one at `index`.
    pub fn member(&self, index: usize, model: Model) -> Member {
        let styles =
            self.setup.parts.iter().filter(|(id, _)| id.model == index).map(|(id, &style)| (id.part, style));
        let hidden = self.setup.views.iter().flat_map(|view| view.hidden.iter().map(move |id| (view, id)));
        let hidden_in =
            hidden.filter(|(_, id)| id.model == index).map(|(view, id)| (view.name.clone(), id.part));
        Member {
            model,
            styles: styles.collect(),
            hidden_in: hidden_in.collect(),
            labels: self.setup.labels.iter().filter(|label| label.model == index).cloned().collect(),
            taps: self.setup.taps.iter().filter(|tap| self.is_on(index, tap)).copied().collect(),
        }
    }

    fn is_on(&self, model: usize, tap: &Spout) -> bool {
        let distance = |mesh: &Mesh| {
            mesh.nearest(mesh.fit().to_cube(tap.at))
                .map_or(f64::INFINITY, |near| mesh.fit().to_world(near.position).distance(tap.at))
        };
        self.meshes()
            .map(distance)
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .is_some_and(|(nearest, _)| nearest == model)
    }
}
