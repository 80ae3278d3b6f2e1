//! How far a long job has come: written by its thread, read by the window.

use std::sync::{Arc, Mutex};

/// A stage's name, and the share of the whole job that is done.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stage {
    pub name: &'static str,
    pub done: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Mutex<Stage>>);

impl Progress {
    pub fn report(&self, name: &'static str, done: f32) {
        *self.0.lock().expect("no holder of this lock panics") = Stage { name, done };
    }

    pub fn stage(&self) -> Stage {
        *self.0.lock().expect("no holder of this lock panics")
    }
}
