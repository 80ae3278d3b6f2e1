//! How far a long job has come: written by its thread, read by the window.

use std::sync::{
    Arc, Mutex, MutexGuard,
    atomic::{AtomicBool, Ordering},
};

/// A stage's name, and the share of the whole job that is done.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stage {
    pub name: &'static str,
    pub done: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<(Mutex<Stage>, AtomicBool)>);

impl Progress {
    pub fn report(&self, name: &'static str, done: f32) {
        *self.lock() = Stage { name, done };
    }

    /// Reports that one more of so many equal steps is done.
    pub fn step(&self, name: &'static str, steps: u32) {
        let mut stage = self.lock();
        *stage = Stage { name, done: (stage.done + (steps as f32).recip()).min(1.0) };
    }

    pub fn stage(&self) -> Stage {
        *self.lock()
    }

    /// Says that nobody waits for the result any more, so the job may skip what is left.
    pub fn abandon(&self) {
        self.0.1.store(true, Ordering::Relaxed);
    }

    pub fn is_wanted(&self) -> bool {
        !self.0.1.load(Ordering::Relaxed)
    }

    fn lock(&self) -> MutexGuard<'_, Stage> {
        self.0.0.lock().expect("no holder of this lock panics")
    }
}
