//! Smudging and blurring. The paint under an imprint is averaged into a small grid that lies flat on
//! the surface, and an imprint then paints with that grid. It knows nothing of bricks, so their
//! borders leave no trace.

use glam::{Vec2, Vec3, Vec4};

use super::Imprint;
use crate::{lanes::*, tree::BrickKey};

/// A smudge keeps this many streaks across its width; a blur softens by about one of so many parts.
const SMUDGE_CELLS: f32 = 40.0;
const BLUR_CELLS: f32 = 24.0;
/// A smaller cell might hold no texel.
const LEAST_CELL_TEXELS: f32 = 1.5;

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

    /// Where texels of a brick lie in the grid, when that is under an imprint.
    #[inline(always)]
    pub fn locate<S: Simd>(&self, imprint: &Imprint, key: BrickKey, places: Vec3x16<S>) -> [[f32; LANES]; 2] {
        let texel = key.level().texel();
        let from_center = places.offset(Vec3::from(key.corner()) + 0.5 - imprint.dab.center / texel);
        let (middle, last) = ((self.side - 1) as f32 / 2.0, self.side as f32 - 1.01);
        let x = from_center.along(imprint.axes[0] * texel * self.scale) + middle;
        let y = from_center.along(imprint.axes[1] * texel * self.scale) + middle;
        [x.max(0.0).min(last).to_array(), y.max(0.0).min(last).to_array()]
    }

    /// The four cells round a place, each with its weight.
    #[inline(always)]
    fn corners(&self, place: Vec2) -> [(usize, f32); 4] {
        let low = place.as_ivec2();
        let (cell, Vec2 { x, y }) = (low.y as usize * self.side + low.x as usize, place - low.as_vec2());
        [
            (cell, (1.0 - x) * (1.0 - y)),
            (cell + 1, x * (1.0 - y)),
            (cell + self.side, (1.0 - x) * y),
            (cell + self.side + 1, x * y),
        ]
    }

    /// Adds a run of a brick's texels. Where a cell holds many, neighbours are added as one, at their middle.
    #[inline(always)]
    pub fn add(
        &mut self,
        key: BrickKey,
        [x, y]: &[[f32; LANES]; 2],
        paints: &[Vec4; LANES],
        weights: [f32; LANES],
    ) {
        let cell_texels = (self.scale * key.level().texel()).recip();
        let (together, area) = (
            [1, 4, LANES][usize::from(cell_texels >= 3.0) + usize::from(cell_texels >= 8.0)],
            cell_texels.powi(-2),
        );
        for first in (0..LANES).step_by(together) {
            let (mut paint, mut place, mut weight) = (Vec4::ZERO, Vec2::ZERO, 0.0);
            for lane in first..first + together {
                paint += paints[lane] * weights[lane];
                place += Vec2::new(x[lane], y[lane]) * weights[lane];
                weight += weights[lane];
            }
            if weight > 1e-6 {
                for (cell, share) in self.corners(place / weight) {
                    let (sum, total) = &mut self.cells[cell];
                    (*sum, *total) = (*sum + paint * (area * share), *total + weight * area * share);
                }
            }
        }
    }

    /// With what another of the same size has picked up.
    pub fn joined(mut self, other: Self) -> Self {
        for ((sum, total), (paint, weight)) in self.cells.iter_mut().zip(other.cells) {
            (*sum, *total) = (*sum + paint, *total + weight);
        }
        self
    }

    /// None where nothing was picked up.
    #[inline(always)]
    pub fn paint(&self, place: Vec2) -> Option<Vec4> {
        let (mut sum, mut total) = (Vec4::ZERO, 0.0);
        for (cell, share) in self.corners(place) {
            (sum, total) = (sum + self.cells[cell].0 * share, total + self.cells[cell].1 * share);
        }
        (total > 1e-6).then(|| sum / total)
    }
}
