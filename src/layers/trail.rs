//! Which bricks have changed since they were last recorded for recovery.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashSet;

use crate::tree::{BrickKey, Texels};

/// Names some bricks as they were when they were recorded. Later marks are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark(u64);

impl Mark {
    pub fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The last mark, and the keys that have changed since. That holds for a clone too, so a layer that is
/// duplicated, or comes back from the history, need not be recorded again. With no mark it costs nothing.
#[derive(Clone, Debug, Default)]
pub struct Trail(Option<(Mark, FxHashSet<BrickKey>)>);

impl Trail {
    #[inline]
    pub fn note(&mut self, keys: impl IntoIterator<Item = BrickKey>) {
        if let Some((_, changed)) = &mut self.0 {
            changed.extend(keys);
        }
    }

    /// Starts afresh from a new mark, and gives what has changed. If its mark is older than `oldest`, that is `all`.
    pub fn take_delta(
        &mut self,
        oldest: Mark,
        all: impl Iterator<Item = BrickKey>,
        texels: impl Fn(BrickKey) -> Option<Texels>,
    ) -> Delta {
        let (old, brick) = (self.0.take().filter(|(mark, _)| *mark >= oldest), |key| (key, texels(key)));
        let (since, bricks): (_, Vec<_>) = old.map_or_else(
            || (None, all.map(brick).collect()),
            |(mark, changed)| (Some(mark), changed.into_iter().map(brick).collect()),
        );
        let mark = since.filter(|_| bricks.is_empty()).unwrap_or_else(Mark::next);
        self.0 = Some((mark, FxHashSet::default()));
        Delta { since, mark, bricks }
    }
}

/// It is no part of the paint.
impl PartialEq for Trail {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Bricks to be recorded: those that differ from the mark `since`, or all if there is none.
pub struct Delta {
    pub since: Option<Mark>,
    pub mark: Mark,
    /// None where a brick is gone.
    pub bricks: Vec<(BrickKey, Option<Texels>)>,
}
