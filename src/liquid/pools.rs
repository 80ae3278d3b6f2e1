//! Which cells stand under one surface.
//!
//! A pool begins at a deep cell in a hollow or on level ground, so liquid on a slope is never one. It
//! floods along the links, lowest cell first, and gathers the liquid that it finds. It ends where
//! that would stand no higher, or at a spill point: where the ground falls away and is not flooded
//! already. Running over is left to the automaton.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    UNIT,
    basin::{Basin, LAYER},
    survey::{DEEP, REACH, Survey},
};

/// A pool's edge advances as far as its liquid runs down a wall in so many steps, so that honey's is
/// slower than water's; but at least to the nearest neighbours, in cells.
const ADVANCE_STEPS: f32 = 20.0;
const LEAST_ADVANCE: f32 = 1.5;

/// A dip of so many cells is only the mesh's facets, and no spill point.
const DIP: f32 = 0.5;

/// Ground with less slope falls no more than a dip within a pool's reach, and so is as good as level.
const GENTLE: f32 = DIP / REACH;

/// Shallow ground counts as so much higher for each cell from deep liquid, so that a pool on level
/// ground grows evenly all round.
const RISE_WITH_DISTANCE: f32 = 1.0 / 64.0;

/// While a pool has ground left to cover, it stands only so many cells higher than covers it deeply.
/// Any higher, it would wet the walls above the level at which it ends.
const ADVANCING_HEAD: f32 = 1.0;

pub struct Pool {
    pub cells: Vec<u32>,
    /// Its [`Self::aim`] when it was found.
    pub head: f32,
    /// The highest head that it may be given.
    ceiling: f32,
}

impl Pool {
    /// The head at which all its cells should stand.
    pub fn aim(&self, survey: &Survey) -> f32 {
        let mut basin = Basin::default();
        self.cells.iter().for_each(|&cell| basin.add(survey.terrain.ground(cell), survey.mass(cell)));
        basin.head(&survey.rules).min(self.ceiling)
    }
}

pub struct Pools {
    pub all: Vec<Pool>,
    /// By cell, its pool's place in `all`, counted from 1.
    owners: Vec<u32>,
}

impl Pools {
    /// `deep` has all the deep cells.
    pub fn find(survey: &Survey, deep: &[u32]) -> Self {
        let is_floor = |&cell: &u32| survey.terrain.ground(cell).slope() < GENTLE;
        let mut floors: Vec<u32> = deep.iter().copied().filter(is_floor).collect();
        floors.sort_unstable_by_key(|&cell| (survey.terrain.ground(cell).height, cell));
        let mut flood = Flood {
            survey,
            reach: (survey.rules.fluidity * ADVANCE_STEPS).clamp(LEAST_ADVANCE, REACH),
            number: 0,
            owners: vec![0; survey.cells.len()],
            queued: vec![[0; 2]; survey.cells.len()],
            edge: BinaryHeap::new(),
        };
        let all = floors.into_iter().filter_map(|floor| flood.pool_from(floor)).collect();
        Self { all, owners: flood.owners }
    }

    pub fn of(&self, cell: u32) -> Option<&Pool> {
        Some(&self.all[self.owners[cell as usize].checked_sub(1)? as usize])
    }
}

/// A cell next to a pool. They sort lowest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// In cells times `UNIT`.
    height: i32,
    cell: u32,
    /// The deep cell from which the flood came to it; itself, if it is deep.
    source: u32,
}

struct Flood<'a> {
    survey: &'a Survey<'a>,
    /// How far a pool grows beyond its deep part, in cells.
    reach: f32,
    /// Of the pool that is being found, from 1.
    number: u32,
    /// By cell, the number of its pool.
    owners: Vec<u32>,
    /// By cell, the number of the last pool that queued it, and its least distance in `UNIT`s then.
    queued: Vec<[u32; 2]>,
    edge: BinaryHeap<Reverse<Candidate>>,
}

impl Flood<'_> {
    /// None if the cell is in a pool already.
    fn pool_from(&mut self, floor: u32) -> Option<Pool> {
        if self.owners[floor as usize] != 0 {
            return None;
        }
        let survey @ Survey { terrain, rules, .. } = self.survey;
        self.number += 1;
        self.edge.clear();
        self.queue(floor, floor, floor);

        let (mut pool, mut basin) =
            (Pool { cells: Vec::new(), head: 0.0, ceiling: f32::INFINITY }, Basin::default());
        // The highest ground so far, to within a layer; and the mass that would cover it deeply.
        let (mut crest, mut needed) = (f32::NEG_INFINITY, 0.0);
        let (mut cells_to_crest, mut put_off) = (0, Vec::new());
        while let Some(Reverse(candidate @ Candidate { height, cell, source })) = self.edge.pop() {
            if self.owners[cell as usize] == self.number {
                continue;
            } else if self.distance(cell, source) > self.reach {
                pool.ceiling = pool.ceiling.min(height as f32 / UNIT + rules.lift(DEEP) + ADVANCING_HEAD);
                continue;
            }
            let (ground, mass) = (terrain.ground(cell), survey.mass(cell));
            if self.owners[cell as usize] != 0 || ground.drips() || survey.head(cell) < crest - DIP {
                // What lies between the crest and here is on its way out.
                pool.cells.drain(cells_to_crest..).for_each(|cell| self.owners[cell as usize] = 0);
                break;
            }
            if ground.height() > crest + LAYER {
                crest = ground.height();
                if crest > pool.ceiling || basin.capacity(rules, crest) > basin.mass {
                    break;
                }
                needed = basin.capacity(rules, crest + rules.lift(DEEP));
                self.edge.extend(put_off.drain(..));
            }
            let wanted = f64::from(rules.mass(ground, crest + rules.lift(DEEP)));
            if cell != source && needed + wanted > basin.mass + f64::from(mass) {
                // The liquid to cover it may lie higher up.
                put_off.push(Reverse(candidate));
                continue;
            }
            needed += wanted;
            basin.add(ground, mass);
            pool.cells.push(cell);
            self.owners[cell as usize] = self.number;
            if ground.height() >= crest - DIP {
                cells_to_crest = pool.cells.len();
            }
            terrain.links(cell).for_each(|(neighbour, _)| self.queue(neighbour, cell, source));
        }
        Some(Pool { head: pool.aim(survey), ..pool })
    }

    fn distance(&self, a: u32, b: u32) -> f32 {
        self.survey.cells[a as usize].position.distance(self.survey.cells[b as usize].position)
    }

    fn queue(&mut self, cell: u32, from: u32, source: u32) {
        let [number, least] = self.queued[cell as usize];
        if number == self.number && least == 0 {
            return;
        }
        let source = if self.survey.is_deep(cell) { cell } else { source };
        let distance = self.distance(cell, source);
        if number != self.number || ((distance * UNIT) as u32) < least {
            self.queued[cell as usize] = [self.number, (distance * UNIT) as u32];
            // The ground out of reach may not have been worked out.
            let ground = self.survey.terrain.ground(if distance > self.reach { from } else { cell });
            let height = ground.height + (RISE_WITH_DISTANCE * distance * UNIT) as i32;
            self.edge.push(Reverse(Candidate { height, cell, source }));
        }
    }
}
