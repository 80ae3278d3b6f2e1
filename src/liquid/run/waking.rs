//! Laying out the bricks that liquid comes near, and waking and resting them.
//!
//! Only bricks that are wet, and their neighbours, are stepped. A census every few steps says which
//! those are. Cells at rest take nothing in, so liquid that outran the census would wait at their
//! border, and none would be lost.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{LiquidError, Run};
use crate::{
    liquid::{
        automaton::{Addition, MOST_CELLS},
        cells::distinct,
        ground,
        links::{self, Region},
    },
    tree::BrickKey,
};

impl Run {
    /// Wakes these bricks and all round them. With `only`, the others, which must be dry, are put to rest.
    pub(super) fn wake(&mut self, keys: &[BrickKey], only: bool) -> Result<(), LiquidError> {
        let wanted = self.widen(keys)?;
        let new: Vec<BrickKey> =
            wanted.iter().copied().filter(|key| !self.bricks.contains_key(key)).collect();
        // A link needs the regions at both ends, and a region needs the cells all round it.
        let mut unshaped = self.widen(&new)?;
        unshaped.retain(|key| !self.shaped.contains(key));
        self.widen(&unshaped)?;
        self.regions.resize(self.cells.all.len(), Region::default());
        let regions: Vec<_> =
            unshaped.par_iter().map(|&key| links::regions(&self.mesh, &self.cells, key)).collect();
        for (key, regions) in unshaped.into_iter().zip(regions) {
            self.regions[self.cells.of(key)].clone_from_slice(&regions);
            self.shaped.insert(key);
        }
        self.automaton.make_room(self.cells.all.len());
        self.terrain.make_room(self.cells.all.len());
        self.upload(new);

        let (mut woken, mut rested) = (Vec::new(), Vec::new());
        for (key, brick) in &mut self.bricks {
            let awake = wanted.binary_search(key).is_ok() || brick.awake && !only;
            if std::mem::replace(&mut brick.awake, awake) != awake {
                if awake { &mut woken } else { &mut rested }.push(*key);
            }
        }
        if !(woken.is_empty() && rested.is_empty()) {
            self.refresh(woken, true);
            self.refresh(rested, false);
            let awake = self.bricks.iter().filter(|(_, brick)| brick.awake);
            let mut runs: Vec<_> = awake.map(|(&key, _)| self.cells.of(key)).collect();
            // So that a step reads memory in order.
            runs.sort_unstable_by_key(|run| run.start);
            let cells: Vec<u32> = runs.into_iter().flatten().map(|cell| cell as u32).collect();
            self.awake = self.automaton.work(&cells);
        }
        Ok(())
    }

    /// These bricks and their neighbours, as far as they have cells; sorted.
    fn widen(&mut self, keys: &[BrickKey]) -> Result<Vec<BrickKey>, LiquidError> {
        let all: FxHashSet<BrickKey> = keys.iter().copied().flat_map(BrickKey::around).collect();
        self.grow(distinct(all.into_iter()))
    }

    /// Lays out these bricks, and returns those that have cells. If there are too many, it drops the
    /// cells that the GPU has no place for, which would crowd out every later pour.
    pub(super) fn grow(&mut self, keys: Vec<BrickKey>) -> Result<Vec<BrickKey>, LiquidError> {
        self.cells.grow(&self.mesh, keys, MOST_CELLS).ok_or_else(|| {
            self.cells.truncate(self.regions.len());
            LiquidError::TooManyCells
        })
    }

    pub(super) fn upload(&mut self, mut keys: Vec<BrickKey>) {
        let gravity = self.settings.gravity.clamp_length_max(1.0).as_vec3a();
        keys.sort_by_key(|&key| self.cells.of(key).start);
        for run in keys.chunk_by(|&a, &b| self.cells.of(a).end == self.cells.of(b).start) {
            let cells = self.cells.of(run[0]).start..self.cells.of(run[run.len() - 1]).end;
            let each = cells.clone().into_par_iter().with_min_len(1024);
            let (links, grounds): (Vec<_>, Vec<_>) = each
                .map(|cell| {
                    ground::ground(
                        &self.mesh,
                        self.settings.resolution,
                        cell,
                        &self.cells.all,
                        &self.regions,
                        gravity,
                    )
                })
                .unzip();
            let places: Vec<_> = self.cells.all[cells.clone()]
                .iter()
                .map(|cell| ground::place(cell, self.settings.resolution))
                .collect();
            self.automaton.set_ground(cells.start, &links, &grounds, &places);
            self.terrain.set(cells.start, &links, &grounds);
            for &key in run {
                let own = links[self.cells.of(key).start - cells.start..][..self.cells.of(key).len()]
                    .as_flattened();
                self.bricks.entry(key).or_default().links =
                    own.iter().filter(|&&link| link != 0).count() as u32;
            }
        }
    }

    /// Works the cells' states out afresh, or puts them to rest.
    pub(super) fn refresh(&mut self, keys: Vec<BrickKey>, awake: bool) {
        let color = [0, 0, 0, if awake { 0 } else { Addition::RESTS }];
        let cells = keys.into_iter().flat_map(|key| self.cells.of(key));
        self.automaton.pour(
            &self.rules(),
            &cells.map(|cell| Addition { cell: cell as u32, mass: 0, color }).collect::<Vec<_>>(),
        );
    }
}
