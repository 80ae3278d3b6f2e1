//! Undoing, redoing and amending steps.

use std::mem;

use super::{Command, CommandError, Editor, Outcome, Workspace, liquid::rearranges, outcome::ensure};
use crate::document::{Revision, Way};

impl Editor {
    /// A run that is the newest thing is dried and then undone, so that Redo brings its paint back.
    pub(super) fn undo(&mut self) -> Result<(), CommandError> {
        let revision = self.document()?.history().revision();
        if self.dries(&Command::Undo) {
            self.dry()?;
            if self.document()?.history().revision() == revision {
                return Ok(());
            }
        }
        self.document_mut()?.travel(Way::Undo);
        Ok(())
    }

    pub(super) fn redo(&mut self) -> Result<(), CommandError> {
        let (liquid, document) = self.liquid_mut()?;

        ensure(
            !(rearranges(document, Way::Redo) && liquid.is_under_way()),
            "there is liquid on the model; clear it before redoing a change to the models",
        )?;
        document.travel(Way::Redo);
        Ok(())
    }

    /// Dispatches a command, and notes any step that it makes as one that can be amended.
    pub(super) fn note_step(&mut self, command: Command, amends: bool) -> Result<Outcome, CommandError> {
        let revision = |editor: &Self| editor.document().ok().map(|document| document.history().revision());
        let (kind, before) = (mem::discriminant(&command), revision(self));
        let travels = matches!(command, Command::Undo | Command::Redo | Command::Amend(_));
        let outcome = self.dispatch(command, amends)?;
        if !travels && revision(self) != before {
            self.amendable = revision(self).map(|revision| (kind, revision));
        }
        Ok(outcome)
    }

    pub(super) fn amend(&mut self, command: Command) -> Result<Outcome, CommandError> {
        let allowed = matches!(
            command,
            Command::Layer(_) | Command::Part { .. } | Command::Place { .. } | Command::Decal(_)
        );
        ensure(allowed, "only Layer, Part, Place and Decal can be amended")?;
        let newest = (mem::discriminant(&command), self.document()?.history().revision());
        if self.amendable != Some(newest) || self.has_liquid() && matches!(command, Command::Place { .. }) {
            return self.note_step(command, false);
        }
        self.document_mut()?.travel(Way::Undo);
        let outcome = self.note_step(command, true);
        if outcome.is_err() {
            self.document_mut()?.travel(Way::Redo);
        }
        self.follow_amendment(newest.1);
        outcome
    }

    /// Liquid that was poured after a step is also after the one that has taken its place.
    pub(super) fn follow_amendment(&mut self, replaced: Revision) {
        if let Some(Workspace { document, liquid, .. }) =
            self.workspace.as_mut().filter(|workspace| workspace.liquid.began_at == replaced)
        {
            liquid.began_at = document.history().revision();
        }
    }
}
