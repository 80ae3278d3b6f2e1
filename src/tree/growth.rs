//! Finding a tree's bricks, and voxelising those that are missing.

use super::{BrickId, BrickKey, Detail, Level, Mask, Sheets, Tree, voxelise};
use crate::workers;

/// Voxelising fewer families than twice this is quicker than handing any to another thread.
const FAMILIES_PER_TASK: usize = 2;
/// Bricks with more triangles are each worth a thread of their own.
const CROWD: usize = 512;
/// So is finding this many leaves.
const LEAVES_PER_TASK: usize = 256;
const ENOUGH_TO_FORESEE: usize = 4096;

/// What lies under some places, in [`BrickKey::depth_first`] order.
struct Survey {
    leaves: Vec<BrickId>,
    /// Where it could not go on.
    missing: Vec<BrickKey>,
}

impl Tree {
    /// Voxelises the places of those keys that are missing and have surface, with their ancestors.
    pub fn grow(&mut self, keys: impl IntoIterator<Item = BrickKey>) {
        let mut missing = self.missing(keys);
        if !missing.is_empty() {
            self.grow(missing.iter().filter_map(|key| key.parent()).collect::<Vec<_>>());
            missing.retain(|&place| {
                let is_reached = place.parent().is_none_or(|parent| self.ids.contains_key(&parent));
                is_reached && !self.ids.contains_key(&place) && self.may_have_surface(place)
            });
            self.voxelise(&missing, |_| false);
        }
    }

    /// Voxelises all that lies over the places that were inserted.
    pub fn grow_ancestors(&mut self) {
        let mut missing = self.missing(self.bricks.iter().filter_map(|brick| brick.key.parent()));
        while !missing.is_empty() {
            self.voxelise(&missing, |_| false);
            missing = self.missing(missing.iter().filter_map(|place| place.parent()));
        }
    }

    /// Each once, with siblings together.
    fn missing(&self, keys: impl IntoIterator<Item = BrickKey>) -> Vec<BrickKey> {
        let places = keys.into_iter().map(|key| key.on_sheet(0));
        let mut missing: Vec<BrickKey> = places.filter(|place| !self.ids.contains_key(place)).collect();
        missing.sort_unstable_by_key(|&key| (key.parent(), key));
        missing.dedup();
        missing
    }

    /// It has none if its parent's mask says so.
    #[inline]
    pub fn may_have_surface(&self, place: BrickKey) -> bool {
        let parent = place.parent().and_then(|parent| self.find(parent));
        parent.is_none_or(|parent| self.sheets(parent).any(|id| self[id].mask.octant(place.octant()) != 0))
    }

    /// [`Self::leaves`] on one level.
    pub fn select(
        &mut self,
        level: Level,
        with_normals: bool,
        most: usize,
        reaches: impl Fn(BrickKey) -> bool + Sync,
    ) -> Option<Vec<BrickId>> {
        self.leaves(&Detail::uniform(level), with_normals, most, reaches)
    }

    /// The leaves that have surface and whose place `reaches` accepts, as it does all of their
    /// ancestors, in [`BrickKey::depth_first`] order. Those that are missing are voxelised; if their
    /// normals will be needed, it is quicker to make them at the same time. It gives up early if it
    /// sees that there will be more than `most`.
    pub fn leaves(
        &mut self,
        detail: &Detail,
        with_normals: bool,
        most: usize,
        reaches: impl Fn(BrickKey) -> bool + Sync,
    ) -> Option<Vec<BrickId>> {
        let mut found = self.survey(&[BrickKey::ROOT], detail, &reaches);
        if !found.missing.is_empty() {
            let most = most.checked_sub(found.leaves.len())?;
            let mut new = self.grow_under(found.missing, detail, (with_normals, most), &reaches)?;
            let order = |&id: &BrickId| self[id].key.depth_first();
            new.sort_by_cached_key(order);
            // Mostly a few join many.
            let (old, mut taken) = (std::mem::take(&mut found.leaves), 0);
            for id in new {
                let until = taken + old[taken..].partition_point(|old| order(old) < order(&id));
                found.leaves.extend(old[std::mem::replace(&mut taken, until)..until].iter().chain([&id]));
            }
            found.leaves.extend(&old[taken..]);
        }
        Some(found.leaves).filter(|leaves| leaves.len() <= most)
    }

    /// Goes down from places through all that is there already.
    fn survey(
        &self,
        places: &[BrickKey],
        detail: &Detail,
        reaches: &(impl Fn(BrickKey) -> bool + Sync),
    ) -> Survey {
        let (mut found, mut pending) = (
            Survey { leaves: Vec::with_capacity(LEAVES_PER_TASK), missing: Vec::new() },
            Vec::with_capacity(64),
        );
        pending.extend(places.iter().rev());
        while let Some(place) = pending.pop() {
            match self.ids.get(&place) {
                None => found.missing.push(place),
                Some(&id) if detail.is_inner(place) => {
                    // Whether a child is reached cannot be foreseen, so this does not branch on it.
                    let (mut reached, mut count) = ([place; 8], 0);
                    for child in self.children(id) {
                        reached[7 - count % 8] = child;
                        count += usize::from(reaches(child));
                    }
                    pending.extend_from_slice(&reached[8 - count..]);
                }
                Some(&id) => {
                    self.sheets(id).filter(|&id| self[id].texels() > 0).for_each(|id| found.leaves.push(id))
                }
            }
            // It has turned out to be large, so what is left is shared.
            if found.leaves.len() > LEAVES_PER_TASK && pending.len() > 1 {
                pending.reverse();
                for mut rest in workers::map(&pending, 1, &|&place| self.survey(&[place], detail, reaches)) {
                    found.leaves.append(&mut rest.leaves);
                    found.missing.append(&mut rest.missing);
                }
                break;
            }
        }
        found
    }

    /// Voxelises missing places and what lies under them, a level at a time, and gives their leaves.
    fn grow_under(
        &mut self,
        mut places: Vec<BrickKey>,
        detail: &Detail,
        (with_normals, most): (bool, usize),
        reaches: &(impl Fn(BrickKey) -> bool + Sync),
    ) -> Option<Vec<BrickId>> {
        let mut leaves = Vec::new();
        while !places.is_empty() {
            // Once there are many, each level has four times the bricks of the last.
            let growth = if places.len() > ENOUGH_TO_FORESEE { 2 } else { 0 };
            let foreseen =
                places.iter().map(|place| 1 << (growth * detail.base().0.saturating_sub(place.level().0)));
            if leaves.len() + foreseen.sum::<usize>() > most {
                return None;
            }
            self.voxelise(&places, |place| with_normals && !detail.is_inner(place));
            let mut found = self.survey(&places, detail, reaches);
            leaves.append(&mut found.leaves);
            places = found.missing;
        }
        Some(leaves)
    }

    /// The highest missing places on the way to a level's leaves that `reaches` accepts.
    pub fn frontier(&self, level: Level, reaches: impl Fn(BrickKey) -> bool + Sync) -> Vec<BrickKey> {
        // A refined place is never missing.
        self.survey(&[BrickKey::ROOT], &Detail::uniform(level), &reaches).missing
    }

    /// Voxelises from another tree's [`Self::frontier`] down, so that one can be painted meanwhile. It gives the leaves.
    pub fn grow_from(
        &mut self,
        frontier: Vec<BrickKey>,
        level: Level,
        limits: (bool, usize),
        reaches: impl Fn(BrickKey) -> bool + Sync,
    ) -> Vec<BrickId> {
        self.grow_under(frontier, &Detail::uniform(level), limits, &reaches).unwrap_or_default()
    }

    /// Takes over the places of such a tree that it still lacks.
    pub fn adopt(&mut self, scouted: Self) {
        let mut is_new = false;
        for brick in scouted.bricks {
            if brick.key.sheet() == 0 {
                let id = BrickId(self.bricks.len() as u32);
                is_new = *self.ids.entry(brick.key).or_insert(id) == id;
            }
            if is_new {
                self.texels += brick.texels();
                self.bricks.push(brick);
            }
        }
    }

    /// Adds missing places in the given order, in which siblings should be together.
    fn voxelise(&mut self, places: &[BrickKey], with_normals: impl Fn(BrickKey) -> bool + Sync) {
        if self.solid || places.is_empty() {
            return places
                .iter()
                .for_each(|&place| _ = self.insert(place, Sheets::new(None, [(Mask::FULL, None)])));
        }
        let is_crowded = |&place: &BrickKey| voxelise::crowd(&self.mesh, place) > CROWD;
        let families: Vec<&[BrickKey]> =
            places.chunk_by(|a, b| !is_crowded(a) && a.parent() == b.parent()).collect();
        let made = workers::map(
            &families,
            if places.iter().any(is_crowded) { 1 } else { FAMILIES_PER_TASK },
            &|family| voxelise::family(&self.mesh, family, with_normals(family[0])),
        );
        for (&place, sheets) in places.iter().zip(made.into_iter().flatten()) {
            self.insert(place, sheets);
        }
    }
}
