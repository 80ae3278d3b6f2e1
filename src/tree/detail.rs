//! How fine the paint is from place to place.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::{BRICK_SIDE, BrickKey, Level};

/// Paint lies on the *leaves*: the bricks of the base level, or where one of those is refined, its
/// children, and so on. Neighbouring leaves are at most one level apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    base: Level,
    /// By their keys on sheet 0.
    refined: FxHashSet<BrickKey>,
    /// How many of those are on each level.
    counts: [u32; Level::COUNT],
}

impl Detail {
    pub fn uniform(base: Level) -> Self {
        Self { base, refined: FxHashSet::default(), counts: [0; _] }
    }

    /// None unless each of the places is a leaf once its parent is refined.
    pub fn with_refined(base: Level, places: &[BrickKey]) -> Option<Self> {
        let (mut detail, mut places) = (Self::uniform(base), places.to_vec());
        places.sort_unstable();
        let sound = places.into_iter().all(|place| {
            place.sheet() == 0
                && place.level() < Level::FINEST
                && detail.is_leaf(place)
                && !detail.set(place, true)
        });
        sound.then_some(detail)
    }

    /// With a finer base, and what is refined beyond that.
    pub fn rebased(&self, base: Level) -> Self {
        let mut detail = Self::uniform(base);
        self.refined().filter(|place| place.level() >= base).for_each(|place| _ = detail.set(place, true));
        detail
    }

    /// Of the leaf at a point.
    #[inline]
    pub fn level_at(&self, position_cube: Vec3) -> Level {
        let place = |level: Level| (position_cube * (level.resolution() / BRICK_SIDE) as f32).as_ivec3();
        let mut level = self.base;
        while self.counts[usize::from(level.0)] > 0
            && BrickKey::at(level, place(level), 0).is_some_and(|key| self.is_inner(key))
        {
            level.0 += 1;
        }
        level
    }

    pub fn base(&self) -> Level {
        self.base
    }

    /// The finest level that has any leaf.
    pub fn deepest(&self) -> Level {
        self.counts.iter().rposition(|&count| count > 0).map_or(self.base, |level| Level(level as u8 + 1))
    }

    pub fn refined(&self) -> impl Iterator<Item = BrickKey> {
        self.refined.iter().copied()
    }

    /// Whether the paint at a brick lies on finer levels.
    #[inline]
    pub fn is_inner(&self, key: BrickKey) -> bool {
        key.level() < self.base || self.refined.contains(&key.on_sheet(0))
    }

    #[inline]
    pub fn is_leaf(&self, key: BrickKey) -> bool {
        !self.is_inner(key)
            && (key.level() == self.base || key.parent().is_some_and(|parent| self.is_inner(parent)))
    }

    /// Returns whether it was refined before.
    pub fn set(&mut self, place: BrickKey, refined: bool) -> bool {
        let before = if refined { !self.refined.insert(place) } else { self.refined.remove(&place) };
        let count = &mut self.counts[usize::from(place.level().0)];
        *count = *count + u32::from(refined) - u32::from(before);
        before
    }
}
