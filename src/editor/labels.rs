//! The commands that pin labels.

use super::{
    CommandError, Editor,
    outcome::{ensure, existing, one_or_all},
    setup::set_up,
};
use crate::document::Label;
use glam::DVec3;

const MOST_LABEL_LETTERS: usize = 200;

impl Editor {
    /// Changes one, or with no number adds one.
    pub(super) fn set_label(
        &mut self,
        index: Option<usize>,
        at: Option<DVec3>,
        text: Option<String>,
    ) -> Result<(), CommandError> {
        let (document, labels) = (self.document()?, &self.document()?.setup().labels);
        let old = index
            .map(|index| existing("label", index, labels.len()).map(|index| &labels[index]))
            .transpose()?;
        let pin = at.map(|at| self.surface_at(at)).transpose()?.map(|hit| {
            (hit.canvas.model, document.models()[hit.canvas.model].mesh().home().to_world(hit.position_cube))
        });
        let (model, at) = pin
            .or(old.map(|old| (old.model, old.at)))
            .ok_or(CommandError::Invalid("a new label needs at".to_owned()))?;
        let text =
            text.or(old.map(|old| old.text.clone())).unwrap_or_else(|| format!("Label {}", labels.len() + 1));
        ensure(
            text.chars().count() <= MOST_LABEL_LETTERS,
            &format!("a label may have at most {MOST_LABEL_LETTERS} letters"),
        )?;
        let label = Label { text, model, at };
        set_up(self.document_mut()?, |setup| match index {
            Some(index) => setup.labels[index] = label,
            None => setup.labels.push(label),
        })
    }

    /// With no number, all of them.
    pub(super) fn remove_label(&mut self, index: Option<usize>) -> Result<(), CommandError> {
        let document = self.document_mut()?;
        let removed = one_or_all("label", index, document.setup().labels.len())?;
        set_up(document, |setup| drop(setup.labels.drain(removed)))
    }
}
