//! How much memory a document and its history may take.

use super::Editor;
use crate::{document::History, layers::Room};

/// In bytes.
#[derive(Clone, Copy)]
pub struct Limits {
    memory: usize,
    pub history: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory: crate::memory::budget(),
            history: History::DEFAULT_BYTES.min(crate::memory::budget() / 2),
        }
    }
}

impl Editor {
    pub(super) fn set_limits(&mut self, memory: Option<usize>, history: Option<usize>) {
        self.limits = Limits {
            memory: memory.unwrap_or(self.limits.memory),
            history: history.unwrap_or(self.limits.history),
        };
        self.workspace.iter_mut().for_each(|workspace| workspace.document.limit_history(self.limits.history));
    }

    /// For a document that takes the place of this one.
    pub(super) fn whole_room(&self) -> Room {
        Room { bytes: self.limits.memory }
    }

    pub(super) fn room(&self) -> Room {
        Room {
            bytes: self
                .limits
                .memory
                .saturating_sub(self.document().map_or(0, |document| document.bytes_at_most())),
        }
    }
}
