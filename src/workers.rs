//! Keeping rayon's threads awake between the short parallel steps of a frame.
//!
//! A frame of painting forks several times within a millisecond. An idle thread falls asleep in
//! the gaps, and waking it takes about as long as the work that it was woken for.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

/// Longer than the gaps within a frame, and far shorter than the gap between two.
const LINGER: Duration = Duration::from_micros(300);

/// A frame seldom has work for more.
const MOST_THREADS: usize = 8;

thread_local! {
    static LINGERING: Cell<bool> = const { Cell::new(false) };
}

/// Makes the other threads look for work until they have found none for a moment.
pub fn keep_awake() {
    let caller = rayon::current_thread_index();
    rayon::spawn_broadcast(move |thread| {
        if Some(thread.index()) == caller || thread.index() >= MOST_THREADS || LINGERING.replace(true) {
            return;
        }
        let mut last_work = Instant::now();
        while last_work.elapsed() < LINGER {
            match rayon::yield_now() {
                Some(rayon::Yield::Executed) => last_work = Instant::now(),
                _ => std::hint::spin_loop(),
            }
        }
        LINGERING.set(false);
    });
}
