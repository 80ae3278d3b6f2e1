use std::process::ExitCode;

use clap::Parser;

/// A stroke allocates thousands of small bricks on several threads, which is what mimalloc is best at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// mimalloc would begin by reserving 1 GiB, all of which counts against a shell's limit on memory. Rust allocates
/// before `main`, so it has to be told sooner.
// SAFETY: the loader calls this once, on one thread, and it only stores a number.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static RESERVE_LESS: extern "C" fn() = {
    extern "C" fn reserve_less() {
        const KIB: std::ffi::c_long = 128 << 10;
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, KIB);
    }
    reserve_less
};

fn main() -> ExitCode {
    // A file that outgrows the shell's limit then gives an error, and does not end the process.
    #[cfg(unix)]
    signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::<std::sync::atomic::AtomicBool>::default(),
    )
    .expect("that signal can be caught");
    match octopaint::cli::Arguments::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
