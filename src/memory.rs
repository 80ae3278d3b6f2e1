//! How much memory there is to work in, and waiting less for it.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// In bytes: half of what the machine, a container or a shell's limit lets the process have. The other half
/// is for the history, the GPU's pools where they share it, and other programs.
pub fn budget() -> usize {
    static ALL: LazyLock<u64> = LazyLock::new(|| {
        let system = System::new_with_specifics(
            RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
        );
        let all = system
            .map(|system| system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory));
        #[cfg(unix)]
        let limits = {
            use rustix::process::{Resource, getrlimit};
            // A graphics driver and the threads' stacks map so much that they never use.
            const MAPPED: u64 = 3 << 29;
            [
                getrlimit(Resource::As).current.map(|all| all.saturating_sub(MAPPED).max(all / 4)),
                getrlimit(Resource::Data).current,
            ]
        };
        #[cfg(not(unix))]
        let limits = [None];
        limits.into_iter().flatten().fold(all.unwrap_or(1 << 33), u64::min)
    });
    usize::try_from(*ALL / 2).unwrap_or(usize::MAX)
}

/// Asks for a value to be brought into the cache, and does not wait for it.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    const LINE: usize = 64;
    for offset in (0..size_of_val(value)).step_by(LINE) {
        let _line = std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset);
        // SAFETY: every x86-64 processor has this instruction, and it neither reads nor writes. Without it, a
        // third of the time of voxelising a scan is spent waiting for triangles.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line);
        }
    }
}
