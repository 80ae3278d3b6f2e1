//! Smudging and blurring. The paint under an imprint is averaged into a small grid that lies flat on
//! the surface, and an imprint then paints with that grid. It knows nothing of bricks, so their
//! borders leave no trace.

use glam::{Vec2, Vec3, Vec4};

use super::Imprint;
use crate::{lanes::*, tree::BrickKey};

/// A smudge keeps this many streaks across its width; a blur softens by about one of so many parts.
const SMUDGE_CELLS: f32 = 40.0;
const BLUR_CELLS: f32 = 12.0;
/// A smaller cell might hold no texel.
const LEAST_CELL_TEXELS: f32 = 1.5;
/// Of the texels in a cell, about so many are looked at.
const SAMPLES_PER_CELL: f32 = 8.0;

#[derive(Clone)]
pub struct Pickup {
    /// Cells to the cube's side.
    scale: f32,
    side: usize,
    /// The sums of weighted paint, and of the weights.
    cells: Vec<(Vec4, f32)>,
}

impl Pickup {
    pub fn new(imprint: &Imprint, texel: f32, blurs: bool) -> Self {
        let radius = imprint.radius.min(2.0);
        let cell =
            (2.0 * radius / if blurs { BLUR_CELLS } else { SMUDGE_CELLS }).max(LEAST_CELL_TEXELS * texel);
        let side = 2 * (radius / cell).ceil() as usize + 6;
        Self { scale: cell.recip(), side, cells: vec![(Vec4::ZERO, 0.0); side * side] }
    }

    /// One in so many of a brick's texels is looked at. It is odd, so that they make no pattern.
    pub fn stride(&self, key: BrickKey) -> usize {
        ((self.scale * key.level().texel()).powi(-2) / SAMPLES_PER_CELL) as usize | 1
    }

    /// Where texels of a brick lie in the grid, when that is under an imprint: the index of the
    /// lowest of the four cells round each, and its shares of the way across them.
    #[inline(always)]
    pub fn locate<S: Simd>(&self, imprint: &Imprint, key: BrickKey, places: Vec3x16<S>) -> Located {
        let texel = key.level().texel();
        let from_center = places.offset(Vec3::from(key.corner()) + 0.5 - imprint.dab.center / texel);
        let (middle, last) = ((self.side - 1) as f32 / 2.0, self.side as f32 - 1.001);
        let x = (from_center.along(imprint.axes[0] * texel * self.scale) + middle).max(0.0).min(last);
        let y = (from_center.along(imprint.axes[1] * texel * self.scale) + middle).max(0.0).min(last);
        let cells = (y.floor() * self.side as f32 + x.floor()).to_int::<i32x16<S>>().to_array();
        Located { cells, shares: [(x - x.floor()).to_array(), (y - y.floor()).to_array()] }
    }

    #[inline(always)]
    fn corners(&self, located: &Located, lane: usize) -> [(usize, f32); 4] {
        let (cell, Vec2 { x, y }) =
            (located.cells[lane] as usize, Vec2::new(located.shares[0][lane], located.shares[1][lane]));
        [
            (cell, (1.0 - x) * (1.0 - y)),
            (cell + 1, x * (1.0 - y)),
            (cell + self.side, (1.0 - x) * y),
            (cell + self.side + 1, x * y),
        ]
    }

    #[inline(always)]
    pub fn add(&mut self, located: &Located, lane: usize, paint: Vec4, weight: f32) {
        for (cell, share) in self.corners(located, lane) {
            let (sum, total) = &mut self.cells[cell];
            (*sum, *total) = (*sum + paint * (weight * share), *total + weight * share);
        }
    }

    /// None where nothing was picked up.
    #[inline(always)]
    pub fn paint(&self, located: &Located, lane: usize) -> Option<Vec4> {
        let (mut sum, mut total) = (Vec4::ZERO, 0.0);
        for (cell, share) in self.corners(located, lane) {
            (sum, total) = (sum + self.cells[cell].0 * share, total + self.cells[cell].1 * share);
        }
        (total > 1e-6).then(|| sum / total)
    }
}

pub struct Located {
    cells: [i32; LANES],
    shares: [[f32; LANES]; 2],
}
