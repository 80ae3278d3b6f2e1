//! Lets thick liquid slide off a slope.
//!
//! To stay stable, a step moves less through a cell the deeper it is, so alone it would leave a heap
//! hanging on a wall. Here the top of a heap moves downhill, lowest head first. Each cell finds the
//! one below it emptied already, as in a queue, so much can pass though no head rises above its
//! giver's. It slides only over deep liquid: the edge, and so the rivulets, are the automaton's.

use smallvec::SmallVec;

use super::{UNIT, links::MOST_LINKS, pools::Pools, survey::Survey};

/// Only what is deeper than this slides, in cells. What one pour gathers at its front is thinner.
const HEAP: f32 = 4.0;

/// Liquid moves one link in each.
const SWEEPS: u32 = 3;

/// A pool of so many cells takes all that comes, because it is levelled next.
const WIDE_POOL: usize = 64;

/// But not into a cell that is this deep already, which would soon drip for want of range.
const CHOKED: f32 = 100.0;

/// For the time of so many steps. `deep` has all the deep cells.
pub fn slide(survey: &mut Survey, deep: &[u32], pools: &Pools, steps: u32) {
    let running = deep.iter().filter(|&&cell| pools.of(cell).is_none());
    let mut cells: Vec<(f32, u32)> = running.map(|&cell| (survey.head(cell), cell)).collect();
    cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let stride = survey.rules.fluidity * steps as f32 / SWEEPS as f32;
    for _ in 0..SWEEPS {
        cells.iter().for_each(|&(_, cell)| shed(survey, cell, pools, stride));
    }
}

/// `stride` is how far a film would run down a wall meanwhile, in cells. A heap is faster, as it is deeper.
fn shed(survey: &mut Survey, cell: u32, pools: &Pools, stride: f32) {
    let (terrain, ground) = (survey.terrain, survey.terrain.ground(cell));
    let spare = survey.mass(cell).saturating_sub((HEAP * UNIT * ground.area()) as u32);
    if spare == 0 {
        return;
    }
    let (head, color) = (survey.head(cell), survey.color(cell));
    let rate = stride * (survey.depth(cell) / HEAP).powi(2) / ground.area();
    let way_down = |(other, conductance): (u32, f32)| {
        let fall = ground.height() - terrain.ground(other).height();
        (fall > 0.0).then_some((other, conductance * fall * rate))
    };
    let ways: SmallVec<(u32, f32), MOST_LINKS> = terrain.links(cell).filter_map(way_down).collect();
    let (whole, mut left) = (ways.iter().map(|&(_, share)| share).sum::<f32>().max(1.0), spare);
    for (other, share) in ways {
        let room = match pools.of(other) {
            Some(pool)
                if pool.cells.len() >= WIDE_POOL && pool.head < head && survey.depth(other) < CHOKED =>
            {
                left
            }
            _ if survey.is_deep(other) => {
                survey.rules.mass(terrain.ground(other), head).saturating_sub(survey.mass(other))
            }
            _ => 0,
        };
        let mass = ((spare as f32 * share / whole) as u32).min(room).min(left);
        if mass > 0 {
            survey.take(cell, mass);
            survey.give(other, mass, color);
            left -= mass;
        }
    }
}
