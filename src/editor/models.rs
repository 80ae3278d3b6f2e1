//! The commands on a scene's models: adding, placing, reloading and removing them.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::DVec3;

use super::{CommandError, Editor, Outcome, detail::level_of, outcome::ensure};
use crate::{
    document::{Document, Edit, Member, Model, Source},
    formats::{self, Fault, ModelFile, Opened, Opening},
    mesh::{Mesh, Placement},
};

/// A mesh that has grown or shrunk by more is in other units, and its nearest surface means nothing.
const MOST_GROWTH: f64 = 5.0;

/// The given model if it exists, or else the active one.
pub fn find(document: &Document, model: Option<usize>) -> Result<usize, CommandError> {
    let (index, last) = (model.unwrap_or(document.active_skin().model), document.models().len() - 1);
    ensure(index <= last, &format!("there is no model {index}; the models are numbered from 0 to {last}"))
        .map(|()| index)
}

/// Refuses a mesh that cannot be matched to another by its nearest surface.
pub fn ensure_alike(old: &Mesh, new: &Mesh, path: &Path) -> Result<(), CommandError> {
    let (before, after) = (old.home().bounds, new.home().bounds);
    let (growth, gap) = (
        after.longest_side() / before.longest_side(),
        (after.0 - before.1).max(before.0 - after.1).max_element(),
    );
    if (MOST_GROWTH.recip()..=MOST_GROWTH).contains(&growth) && gap <= before.longest_side() / 4.0 {
        return Ok(());
    }
    let cause = format!(
        "it is {growth:.3} times the size of the model, or stands far from it; export it in the same units and place"
    );
    Err(Fault::Invalid(cause).of(path).into())
}

impl Editor {
    /// Liquid belongs to the scene as it stands, so it is dried first.
    fn rearrange(&mut self, step: Vec<Edit>) -> Result<(), CommandError> {
        self.dry()?;
        self.document_mut()?.edit(step);
        Ok(())
    }

    /// A project gives all of its models, with their paint.
    pub(super) fn add_model(
        &mut self,
        path: &Path,
        resolution: Option<u32>,
    ) -> Result<Outcome, CommandError> {
        let first = self.document()?.models().len();
        let opening =
            Opening { level: resolution.map(level_of).transpose()?, room: self.room(), hurried: false };
        let Opened { document: added, warnings, .. } = formats::open(path, opening, &self.progress)?;
        self.room().take(added.bytes_at_most())?;
        let edits = added.models().iter().enumerate().rev().map(|(index, model)| {
            let member =
                Member { hidden_in: Vec::new(), taps: Vec::new(), ..added.member(index, model.clone()) };
            Edit::Insert { index: first + index, member: Box::new(member) }
        });
        self.rearrange(edits.collect())?;
        Ok(Outcome::opened(&added, warnings))
    }

    pub(super) fn remove_model(&mut self, model: Option<usize>) -> Result<(), CommandError> {
        let index = find(self.document()?, model)?;
        ensure(self.document()?.models().len() > 1, "the last model cannot be removed; add another first")?;
        self.rearrange(vec![Edit::Remove { index }])
    }

    pub(super) fn rename_model(&mut self, model: Option<usize>, name: String) -> Result<(), CommandError> {
        let (model, document) = (find(self.document()?, model)?, self.document_mut()?);
        if document.models()[model].name != name {
            document.edit(vec![Edit::Rename { model, name }]);
        }
        Ok(())
    }

    pub(super) fn place(
        &mut self,
        model: Option<usize>,
        offset: Option<DVec3>,
        turn: Option<DVec3>,
        scale: Option<f64>,
    ) -> Result<(), CommandError> {
        let model = find(self.document()?, model)?;
        let mesh = self.mesh(model)?;
        let old = mesh.placement();
        let new = Placement {
            offset: offset.unwrap_or(old.offset),
            turn: turn.unwrap_or(old.turn),
            scale: scale.unwrap_or(old.scale),
        };
        ensure(new.scale > 0.0, "scale must be a number above zero")?;
        let mesh = mesh.placed(new).map_err(|_| {
            CommandError::Invalid(
                "offset, turn and scale must be finite, and not put the model out of all reach".to_owned(),
            )
        })?;
        if new == old { Ok(()) } else { self.rearrange(vec![Edit::Place { model, mesh: Arc::new(mesh) }]) }
    }

    /// By default it reads the file that the model came from.
    pub(super) fn reload(&mut self, model: Option<usize>, path: Option<PathBuf>) -> Result<(), CommandError> {
        let index = find(self.document()?, model)?;
        let path = path.or(self.document()?.models()[index].source.path.clone());
        let path = path.ok_or(CommandError::Invalid(
            "a project does not know its model's file; give the path".to_owned(),
        ))?;
        let ModelFile { mesh, look, unit, fingerprints, .. } =
            formats::read_model(&path, false, &self.progress)?;
        ensure_alike(&*self.mesh(index)?, &mesh, &path)?;
        self.dry()?;
        let (document, room) = (self.document()?, self.room());
        let old = &document.models()[index];
        // It turns and scales about its middle, which may have moved.
        let placement = old.mesh().placement();
        let shift = mesh.home().bounds.center() - old.mesh().home().bounds.center();
        let offset = placement.offset + (placement.rotation() * shift * placement.scale - shift);
        let mesh = Arc::new(
            mesh.placed(Placement { offset, ..placement }).map_err(|error| Fault::from(error).of(&path))?,
        );
        let [skin, interior] = [&old.skin, &old.interior]
            .map(|canvas| canvas.transferred(Arc::clone(&mesh), room, &self.progress));
        let mut member = document.member(
            index,
            Model {
                name: old.name.clone(),
                source: Source::new(&path, fingerprints, unit, Arc::new(look), old.skin.level()),
                skin: skin?,
                interior: interior?,
            },
        );

        let same_part = |part: u32| {
            let name = &old.mesh().solid().parts()[part as usize].name;
            mesh.solid().parts().iter().position(|new| new.name == *name).map(|part| part as u32)
        };
        member.styles =
            member.styles.into_iter().filter_map(|(part, style)| Some((same_part(part)?, style))).collect();
        member.hidden_in =
            member.hidden_in.into_iter().filter_map(|(view, part)| Some((view, same_part(part)?))).collect();
        self.rearrange(vec![Edit::Insert { index, member: Box::new(member) }, Edit::Remove { index }])
    }
}
