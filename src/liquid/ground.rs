//! What the automaton knows of each cell that does not change as it runs, in the GPU's form.

use glam::{IVec3, Vec3A};

use super::{
    UNIT,
    cells::Cell,
    links::{MOST_LINKS, Region},
};
use crate::mesh::{Mesh, Ray};

/// The surface is rougher and smoother by turns over so many cells. That sets how far apart
/// rivulets break out.
const ROUGHNESS_CELLS: f32 = 5.0;

/// The patches are so many times longer downhill, so that a rivulet keeps to its track.
const STREAKS: f32 = 14.0;

/// Liquid hangs, and drips, from a surface that faces down with this cosine or more.
const CEILING: f32 = 0.9;

/// A crease holds a thicker film: by this much for a curvature of one in a cell, up to a limit.
const CAPILLARITY: f32 = 60.0;
const MOST_CLING: f32 = 7.0;

/// With less room below, as in a crease, a drop cannot form.
const LEAST_FALL_CELLS: f64 = 4.0;

/// Liquid leaves the edge of a level sheet as if it sloped so much. It would otherwise pile up there.
const SAG: f32 = 0.25;

/// One, in the short numbers of a ground.
const SHORT_ONE: f32 = 1024.0;

/// A link's neighbour takes so many of its bits.
const NEIGHBOUR_BITS: u32 = 24;

/// The structs of `liquid.wgsl`.
pub mod gpu_data {
    /// For each link, the neighbour's index in the low 24 bits, and the conductance in 64ths above.
    /// Those that are not used come last, and are zero.
    pub type Links = [u32; super::MOST_LINKS];

    /// The short numbers are in 1024ths.
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Ground {
        /// Against gravity, in cells times `UNIT`.
        pub height: i32,
        pub area: u16,
        /// The sum over the links, and the same with each weighted by how far it falls.
        pub conductance: u16,
        pub downhill: u16,
        /// How firmly it holds back liquid while it is dry.
        pub roughness: u16,
        /// As `downhill`, for the side where the surface ends.
        pub brink: u16,
        /// How many times thicker a film clings here than on flat ground. The top bit says that drops hang here.
        pub cling: u16,
    }

    impl Ground {
        pub(super) const HANGS: u16 = 1 << 15;

        /// In cells.
        pub fn height(&self) -> f32 {
            self.height as f32 / super::UNIT
        }

        /// In square cells.
        pub fn area(&self) -> f32 {
            f32::from(self.area) / super::SHORT_ONE
        }

        pub fn drips(&self) -> bool {
            self.brink > 0 || self.cling & Self::HANGS != 0
        }

        /// About how far it falls in a cell.
        pub fn slope(&self) -> f32 {
            f32::from(self.downhill) / super::SHORT_ONE
        }
    }

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Place {
        /// In the cube.
        pub position: [f32; 3],
        /// Signed shares of 127. The fourth is not zero on a sheet.
        pub normal: [i8; 4],
    }
}

/// A copy of what the GPU has of each cell.
#[derive(Default)]
pub struct Terrain(Vec<(gpu_data::Links, gpu_data::Ground)>);

impl Terrain {
    /// New cells have no links and no area.
    pub fn make_room(&mut self, cells: usize) {
        self.0.resize(cells, bytemuck::Zeroable::zeroed());
    }

    pub fn set(&mut self, first: usize, links: &[gpu_data::Links], grounds: &[gpu_data::Ground]) {
        for (own, (&links, &ground)) in self.0[first..].iter_mut().zip(links.iter().zip(grounds)) {
            *own = (links, ground);
        }
    }

    pub fn ground(&self, cell: u32) -> &gpu_data::Ground {
        &self.0[cell as usize].1
    }

    /// Each neighbour, with the conductance.
    pub fn links(&self, cell: u32) -> impl Iterator<Item = (u32, f32)> {
        let links = self.0[cell as usize].0.iter().take_while(|&&link| link != 0);
        links.map(|link| (link % (1 << NEIGHBOUR_BITS), (link >> NEIGHBOUR_BITS) as f32 / 64.0))
    }
}

pub fn place(cell: &Cell, resolution: u32) -> gpu_data::Place {
    let normal = (cell.normal * 127.0).round().extend(cell.on_sheet.into()).as_i8vec4().to_array();
    gpu_data::Place { position: (cell.position / resolution as f32).to_array(), normal }
}

/// A link stands only where both ends have it, and both give it the same conductance. That is what
/// keeps the mass exact. `gravity` is no longer than 1.
pub fn ground(
    mesh: &Mesh,
    resolution: u32,
    index: usize,
    cells: &[Cell],
    regions: &[Region],
    gravity: Vec3A,
) -> (gpu_data::Links, gpu_data::Ground) {
    let (cell, region) = (&cells[index], &regions[index]);
    let height = |cell: &Cell| (-cell.position.as_dvec3().dot(gravity.as_dvec3()) * f64::from(UNIT)) as i32;
    let mutual = region.sides.iter().filter_map(|&(other, own)| {
        let (_, theirs) = regions[other as usize].sides.iter().find(|side| side.0 as usize == index)?;
        Some((other, ((own + theirs) * 32.0).round() as u32))
    });
    let (mut links, mut conductance, mut downhill, mut rise) = ([0; MOST_LINKS], 0.0, 0.0, 0.0);
    for (link, (other, sixty_fourths)) in links.iter_mut().zip(mutual) {
        *link = other | sixty_fourths << NEIGHBOUR_BITS;
        conductance += sixty_fourths as f32 / 64.0;
        let fall = (height(cell) - height(&cells[other as usize])) as f32 / UNIT;
        downhill += sixty_fourths as f32 / 64.0 * fall.max(0.0);
        rise = f32::max(rise, -fall);
    }
    let bend = |&(other, weight): &(u32, f32)| {
        let other = &cells[other as usize];
        weight * (other.position - cell.position).dot(cell.normal - other.normal) / 2.0
    };
    let concavity = if cell.on_sheet { 0.0 } else { region.sides.iter().map(bend).sum() };
    let cling = (1.0 + CAPILLARITY * concavity).clamp(1.0, MOST_CLING);
    let down = gravity.normalize_or_zero();
    let facing_down = if cell.on_sheet { 0.0 } else { cell.normal.dot(down) };
    let clearance = || {
        let (origin, scale) = ((cell.position + 0.01 * down).as_dvec3(), f64::from(resolution));
        let below = mesh.cast(Ray { origin: origin / scale, direction: down.as_dvec3() }, |_, _| true);
        below.map_or(f64::INFINITY, |below| origin.distance(below.position.as_dvec3() * scale))
    };
    // Above another surface it clings for as long as it can run on, so that a vessel keeps it.
    let hangs = if downhill == 0.0 {
        facing_down > 0.05 && concavity < 0.01 && clearance() > LEAST_FALL_CELLS
    } else {
        facing_down > CEILING && clearance().is_infinite()
    };
    // Gravity drives the fingering, so on level ground a drop stays round.
    let slope = gravity.reject_from_normalized(cell.normal).length();
    let streaked = cell.position - down * cell.position.dot(down) * (1.0 - STREAKS.recip());
    let rough = (0.53 + noise(streaked / ROUGHNESS_CELLS) / 0.15).clamp(0.0, 1.0);
    let sag = SAG * region.brink.length() * cell.normal.dot(gravity).abs();
    let short = |value: f32| (value * SHORT_ONE).ceil() as u16;
    let ground = gpu_data::Ground {
        height: height(cell),
        area: short(region.area),
        conductance: short(conductance),
        downhill: short(downhill),
        // Liquid that comes down a long link has fallen further, so the barrier is higher there.
        roughness: short(rough * (0.4 * slope + 0.6 * rise)),
        brink: short((region.brink.dot(gravity) + sag).max(0.0)),
        cling: short(cling) | if hangs { gpu_data::Ground::HANGS } else { 0 },
    };
    (links, ground)
}

/// Gradient noise, round zero. It has little contrast between one patch and the next, so every front of some width finds
/// about as many ways through.
fn noise(position: Vec3A) -> f32 {
    let (corner, share) = (position.floor().as_ivec3(), position.fract_gl());
    let eased = share * share * (3.0 - 2.0 * share);
    let weighted = (0..8).map(|index| {
        let step = IVec3::splat(index) >> IVec3::new(0, 1, 2) & 1;
        let [x, y, z] = (corner + step).as_uvec3().to_array();
        let mixed = x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca77) ^ z.wrapping_mul(0xc2b2_ae3d);
        let [_, a, b, c] = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d).to_le_bytes();
        let gradient = (glam::U8Vec3::new(a, b, c).as_vec3a() - 127.5).normalize();
        gradient.dot(share - step.as_vec3a()) * (1.0 - (step.as_vec3a() - eased).abs()).element_product()
    });
    weighted.sum()
}
