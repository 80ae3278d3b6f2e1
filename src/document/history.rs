//! Undo and redo. A step holds only the bricks that its change replaced.

use std::{collections::VecDeque, sync::Arc};

use super::{Document, Edit, Step};

/// Names one state of a document. Undoing back to a state brings back its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(u64);

#[derive(Clone)]
struct Entry {
    step: Arc<Step>,
    bytes: usize,
    leads_to: Revision,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Undo,
    Redo,
}

/// Clones share their steps.
#[derive(Clone)]
pub struct History {
    /// By [`Way`]. The next step is the last.
    stacks: [VecDeque<Entry>; 2],
    revision: Revision,
    newest: u64,
    /// Beyond this the oldest steps are forgotten. The newest is always kept.
    most_bytes: usize,
}

impl Default for History {
    fn default() -> Self {
        Self { stacks: Default::default(), revision: Revision(0), newest: 0, most_bytes: Self::DEFAULT_BYTES }
    }
}

impl History {
    pub const DEFAULT_BYTES: usize = 1 << 30;
    /// Steps that hold no paint take some memory too.
    const MOST_STEPS: usize = 10_000;

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn next(&self, way: Way) -> Option<&Step> {
        self.stacks[way as usize].back().map(|entry| &*entry.step)
    }

    pub fn bytes(&self) -> usize {
        self.stacks.iter().flatten().map(|entry| entry.bytes).sum()
    }

    pub(super) fn record(&mut self, undo: Step) {
        self.stacks[Way::Redo as usize].clear();
        self.newest += 1;
        self.push(Way::Undo, undo, Revision(self.newest));
    }

    fn push(&mut self, way: Way, step: Step, revision: Revision) {
        let leads_to = std::mem::replace(&mut self.revision, revision);
        if self.stacks[way as usize].len() == Self::MOST_STEPS {
            self.stacks[way as usize].pop_front();
        }
        self.stacks[way as usize].push_back(Entry {
            bytes: step.iter().map(Edit::bytes).sum(),
            step: step.into(),
            leads_to,
        });
        self.limit(self.most_bytes);
    }

    fn limit(&mut self, most_bytes: usize) {
        let mut excess = self.bytes().saturating_sub(most_bytes);
        self.most_bytes = most_bytes;
        for stack in &mut self.stacks {
            while excess > 0 && stack.len() > 1 {
                excess -= stack.pop_front().map_or(0, |entry| entry.bytes).min(excess);
            }
        }
    }
}

impl Document {
    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn limit_history(&mut self, most_bytes: usize) {
        self.history.limit(most_bytes);
    }

    /// Undoes or redoes one step, if there is one.
    pub fn travel(&mut self, way: Way) {
        if let Some(entry) = self.history.stacks[way as usize].pop_back() {
            let back = self.apply(Arc::unwrap_or_clone(entry.step));
            self.history.push(if way == Way::Undo { Way::Redo } else { Way::Undo }, back, entry.leads_to);
        }
    }
}
