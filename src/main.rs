use std::process::ExitCode;

use clap::Parser;

/// A stroke allocates thousands of small bricks on several threads, which is what mimalloc is best at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// mimalloc would begin by reserving 1 GiB, all of which counts against a shell's limit on memory.
const ARENA_KIB: std::ffi::c_long = 128 << 10;

fn main() -> ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, ARENA_KIB);
    // A file that outgrows the shell's limit then gives an error, and does not end the process.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())
        .expect("that signal can be caught");
    match octopaint::cli::Arguments::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
