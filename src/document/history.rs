//! Undo and redo. A step holds only the bricks that its change replaced.

use std::collections::VecDeque;

use super::CanvasId;
use crate::layers::Change;

/// Beyond this the oldest steps are forgotten. The newest is always kept.
const MOST_BYTES: usize = 1 << 30;

/// Names one state of a document. Undoing back to a state brings back its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(u64);

/// Changes to different canvases, which are undone together.
pub type Step = Vec<(CanvasId, Change)>;

struct Entry {
    step: Step,
    bytes: usize,
    leads_to: Revision,
}

#[derive(Default)]
pub struct History {
    past: VecDeque<Entry>,
    future: VecDeque<Entry>,
    revision: Revision,
    newest: u64,
}

impl History {
    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.past.iter().chain(&self.future).map(|entry| entry.bytes).sum()
    }

    pub(super) fn record(&mut self, undo: Step) {
        self.future.clear();
        self.past.push_back(Entry::new(undo, self.revision));
        self.newest += 1;
        self.revision = Revision(self.newest);
        while self.past.len() > 1 && self.bytes() > MOST_BYTES {
            self.past.pop_front();
        }
    }

    /// `apply` makes a step, and returns the one that takes it back.
    pub(super) fn undo(&mut self, apply: impl FnOnce(Step) -> Step) -> bool {
        travel(&mut self.past, &mut self.future, &mut self.revision, apply)
    }

    pub(super) fn redo(&mut self, apply: impl FnOnce(Step) -> Step) -> bool {
        travel(&mut self.future, &mut self.past, &mut self.revision, apply)
    }
}

impl Entry {
    fn new(step: Step, leads_to: Revision) -> Self {
        Self { bytes: step.iter().map(|(_, change)| change.bytes()).sum(), step, leads_to }
    }
}

fn travel(
    from: &mut VecDeque<Entry>,
    to: &mut VecDeque<Entry>,
    revision: &mut Revision,
    apply: impl FnOnce(Step) -> Step,
) -> bool {
    let Some(entry) = from.pop_back() else { return false };
    to.push_back(Entry::new(apply(entry.step), *revision));
    *revision = entry.leads_to;
    true
}
