//! Moves liquid across a pool at once, toward the one head that holds it all.
//!
//! The automaton's pressure only diffuses, so alone it would need as many steps as the square of a
//! pool's width. Here the cells above that head give whole units of mass, and those below take just
//! as many, in the givers' mean colour.

use glam::DVec3;

use super::{UNIT, pools::Pool, survey::Survey};

/// A pool whose heads are all this near their aim, in cells, is left alone, and so are its colours.
const LEVEL: f32 = 0.25;

/// A cell, and the mass that it would give or take.
type Claim = (u32, u32);

pub fn level(survey: &mut Survey, pool: &Pool) {
    let (rules, head) = (survey.rules, pool.aim(survey));
    let (mut givers, mut takers, mut uneven) = (Vec::new(), Vec::new(), false);
    for &cell in &pool.cells {
        let (ground, mass) = (survey.terrain.ground(cell), survey.mass(cell));
        let film = (rules.film * ground.area() * UNIT) as u32;
        let aim = rules.mass(ground, head).max(mass.min(film));
        if aim != mass {
            uneven |= (survey.head(cell) - head.max(ground.height())).abs() > LEVEL;
            if aim < mass { &mut givers } else { &mut takers }.push((cell, aim.abs_diff(mass)));
        }
    }
    let moved = total(&givers).min(total(&takers));
    if uneven && moved > 0 {
        let pigment = |&(cell, spare): &Claim| survey.color(cell).as_dvec3() * f64::from(spare);
        let color = (givers.iter().map(pigment).sum::<DVec3>() / total(&givers) as f64).as_vec3();
        apportion(moved, &givers).for_each(|(cell, mass)| survey.take(cell, mass));
        apportion(moved, &takers).for_each(|(cell, mass)| survey.give(cell, mass, color));
    }
}

fn total(claims: &[Claim]) -> u64 {
    claims.iter().map(|&(_, mass)| u64::from(mass)).sum()
}

/// Shares out exactly `mass`, in proportion to claims that add up to no less. Rounding the running
/// sum loses nothing, and gives no cell more than its claim.
fn apportion(mass: u64, claims: &[Claim]) -> impl Iterator<Item = Claim> {
    let (whole, mut claimed, mut shared) = (u128::from(total(claims)), 0, 0);
    claims.iter().map(move |&(cell, claim)| {
        claimed += u128::from(claim);
        let before = std::mem::replace(&mut shared, claimed * u128::from(mass) / whole);
        (cell, (shared - before) as u32)
    })
}
