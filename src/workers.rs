//! Sharing the short parallel steps of a frame between rayon's threads.
//!
//! A frame of painting forks several times within a tenth of a millisecond. A thread that has nothing to do falls
//! asleep in the gaps, and waking it takes longer than the work that it was woken for. So here it stays awake.

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

/// Longer than the gaps within a frame, and far shorter than the gap between two.
const LINGER: Duration = Duration::from_micros(300);

thread_local! {
    static LINGERING: Cell<bool> = const { Cell::new(false) };
}

/// Helps the other threads until it is `done`, or has found nothing to do for a moment.
pub fn linger(done: impl Fn() -> bool) {
    let (before, mut last_work) = (LINGERING.replace(true), None);
    while !done() {
        match rayon::yield_now() {
            Some(rayon::Yield::Executed) => last_work = None,
            _ if last_work.get_or_insert_with(Instant::now).elapsed() > LINGER => break,
            _ => std::hint::spin_loop(),
        }
    }
    LINGERING.set(before);
}

/// [`rayon::join`]. The first runs on this thread.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let done = AtomicBool::new(false);
    rayon::join(
        || {
            let result = first();
            linger(|| done.load(Ordering::Relaxed));
            result
        },
        || {
            let result = second();
            done.store(true, Ordering::Relaxed);
            if !LINGERING.get() {
                // It has been woken to help, and will be wanted again.
                rayon::spawn(|| {
                    if !LINGERING.get() {
                        linger(|| false)
                    }
                });
            }
            result
        },
    )
}

/// What `make` gives for each item, in their order. Fewer than `least` are not worth a thread.
pub fn map<T: Sync, R: Send>(items: &[T], least: usize, make: &(impl Fn(&T) -> R + Sync)) -> Vec<R> {
    if items.len() < 2 * least {
        return items.iter().map(make).collect();
    }
    let ((first, second), least) =
        (items.split_at(items.len() / 2), least.max(items.len() / (16 * rayon::current_num_threads())));
    let (mut all, rest) = join(|| map(first, least, make), || map(second, least, make));
    all.extend(rest);
    all
}

/// Stays awake for a moment, until something that another thread is working on is `done`. It takes up no other work.
pub fn spin_until(done: impl Fn() -> bool) {
    let mut start = None;
    while !done() && start.get_or_insert_with(Instant::now).elapsed() < LINGER {
        std::hint::spin_loop();
    }
}
