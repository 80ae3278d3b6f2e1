//! An automatic UV atlas: charts that each lie flat when seen from one direction, packed into a square.
//!
//! Paint is baked anew for each export, so charts need not suit an artist. They only have to be quick to
//! find, free of overlap, and tightly packed.

mod chart;
mod grouping;
mod packing;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use self::{chart::Chart, grouping::Surface};
use super::BakeError;
use crate::mesh::{Triangle, corners};

/// About the share of a texture that charts cover.
const USUAL_COVERAGE: f32 = 0.58;

pub struct Charts<'a> {
    positions: &'a [Vec3],
    triangles: &'a [Triangle],
    /// From the largest.
    all: Vec<Chart>,
    area: f32,
}

pub struct Atlas {
    /// For each triangle, from (0, 0) at the top left to (1, 1).
    pub uvs: Vec<[Vec2; 3]>,
    /// Pixels to a unit of the positions.
    pub density: f32,
}

impl<'a> Charts<'a> {
    /// There must be a triangle.
    pub fn new(positions: &'a [Vec3], triangles: &'a [Triangle]) -> Self {
        let surface = Surface::new(positions, triangles);
        let mut all: Vec<Chart> =
            surface.groups().into_par_iter().flat_map_iter(|group| Chart::flatten(&surface, group)).collect();
        all.sort_by(|a, b| b.size.element_product().total_cmp(&a.size.element_product()));
        Self { positions, triangles, all, area: surface.area }
    }

    /// The side of a texture that gives about this density.
    pub fn size_for(&self, density: f32) -> f32 {
        density * (self.area / USUAL_COVERAGE).sqrt()
    }

    pub fn pack(&self, size: u32) -> Result<Atlas, BakeError> {
        // A model that is nearly all needle has next to no area.
        let longest = self.all.iter().map(|chart| chart.size.max_element()).fold(1e-6, f32::max);
        let first_guess = size as f32 / self.size_for(1.0).max(1.1 * longest);
        let (density, maps) = packing::pack(&self.all, size, first_guess)
            .ok_or(BakeError::TooManyCharts(self.all.len(), size))?;
        let mut uvs = vec![[Vec2::ZERO; 3]; self.triangles.len()];
        for (chart, map) in self.all.iter().zip(maps) {
            for &triangle in &chart.triangles {
                let uv = |corner| map.transform_point2(chart.flat(corner)) / size as f32;
                uvs[triangle as usize] = corners(self.positions, self.triangles[triangle as usize]).map(uv);
            }
        }
        Ok(Atlas { uvs, density })
    }
}
