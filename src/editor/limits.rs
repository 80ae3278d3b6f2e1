//! How much memory a document and its history may take.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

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
        // The other half is for the history, the GPU's pools where they share it, and other programs.
        static HALF_OF_MEMORY: LazyLock<u64> = LazyLock::new(|| {
            let system = System::new_with_specifics(
                RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
            );
            let all = system.map(|system| {
                system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
            });
            all.map_or(1 << 32, |all| all / 2)
        });
        Self { memory: *HALF_OF_MEMORY as usize, history: History::DEFAULT_BYTES }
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
