//! One run of liquid on one model, from the first pour until it has dried.

mod waking;

use std::{collections::BTreeMap, sync::Arc};

use glam::{DVec3, Vec3A};
use rustc_hash::FxHashSet;

use super::{
    Kernels, LiquidMap, Look, Pigment, UNIT,
    automaton::{Addition, Automaton, MOST_CELLS, Rules, Tally, Work},
    cells::{Cells, brick_at, distinct},
    ground::Terrain,
    heaps, levelling,
    links::Region,
    pools::Pools,
    survey::{DEEP, Survey},
};
use crate::{
    document::{LiquidSettings, Masses, Spill, WetCell},
    gpu::GpuError,
    mesh::Mesh,
    paint::Dab,
    section::Cutaway,
    tree::{BrickKey, Level, Tree},
};

/// Liquid moves well under a cell a step, so it does not cross a brick in so many.
const STEPS_PER_CENSUS: u32 = 8;

/// Deep liquid is surveyed at each census; but once it lies still, only after so many steps.
const STEPS_PER_CALM_SURVEY: u32 = 8 * STEPS_PER_CENSUS;

/// It lies still if a survey changes fewer than one in so many of the cells that it reads. What is
/// left then is small enough for the automaton.
const CELLS_PER_CALM_CHANGE: usize = 32;

/// In cells, at the middle of a pour; and for each step of a tap.
const POUR_DEPTH: f32 = 1.2;
const TAP_DEPTH: f32 = 0.02;

/// A smaller pour could miss every cell.
const LEAST_RADIUS_CELLS: f32 = 1.5;

#[derive(Debug, thiserror::Error)]
pub enum LiquidError {
    #[error(
        "the liquid would wet more cells than the GPU can hold; dry what is there, pour less, or lower its resolution"
    )]
    TooManyCells,
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

/// The liquid at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Census {
    #[serde(flatten)]
    pub masses: Masses,
    pub wet_cells: u64,
    /// Of the wet mass, in the world.
    pub centroid: Option<DVec3>,
    /// States of neighbours that one step reads.
    pub neighbour_reads: u64,
}

#[derive(Clone, Copy, Default)]
struct Stepped {
    /// At the last census.
    tally: Tally,
    links: u32,
    awake: bool,
}

pub struct Run {
    pub model: usize,
    mesh: Arc<Mesh>,
    level: Level,
    settings: LiquidSettings,
    cells: Cells,
    /// By cell; empty until its brick is in `shaped`.
    regions: Vec<Region>,
    shaped: FxHashSet<BrickKey>,
    /// The bricks whose cells are on the GPU.
    bricks: BTreeMap<BrickKey, Stepped>,
    terrain: Terrain,
    automaton: Automaton,
    awake: Option<Work>,
    taps: Vec<Work>,
    tap_bricks: Vec<BrickKey>,
    tap_mass: u64,
    steps: u32,
    masses: Masses,
    /// Whether the bricks' tallies and the masses are up to date.
    counted: bool,
    /// Whether the last survey found little to move, and nothing has been poured or set since.
    calm: bool,
}

impl Run {
    /// On the GPU.
    pub fn bytes(&self) -> u64 {
        self.automaton.bytes()
    }

    /// Takes up where `spill` left off. Its cells go to the nearest that there are.
    pub fn new(
        kernels: Kernels,
        mesh: Arc<Mesh>,
        settings: LiquidSettings,
        spill: &Spill,
    ) -> Result<Self, LiquidError> {
        let level = Level::with_resolution(settings.resolution).expect("settings are checked");
        let (cells, regions, shaped, bricks, taps, tap_bricks) = Default::default();
        let (&Spill { model, steps, masses, .. }, automaton) = (spill, Automaton::new(kernels, 1 << 14));
        let mut run = Self {
            model,
            mesh,
            level,
            settings,
            cells,
            regions,
            shaped,
            bricks,
            terrain: Terrain::default(),
            automaton,
            awake: None,
            taps,
            tap_bricks,
            tap_mass: 0,
            steps,
            masses,
            counted: false,
            calm: false,
        };
        run.restore(&spill.cells)?;
        Ok(run)
    }

    fn restore(&mut self, saved: &[WetCell]) -> Result<(), LiquidError> {
        let (level, scale) = (self.level, self.level.resolution() as f32);
        let key = |cell: &WetCell| brick_at(level, Vec3A::from(cell.position) * scale);
        let keys = distinct(saved.iter().filter_map(key));
        self.wake(&keys, false)?;
        let (mut additions, mut stains) = (BTreeMap::new(), vec![[0; 4]; self.cells.all.len()]);
        for (cell, key) in saved.iter().filter_map(|cell| Some((cell, key(cell)?))) {
            let misfit = |&index: &usize| {
                let own = &self.cells.all[index];
                (
                    own.position.distance_squared(Vec3A::from(cell.position) * scale).to_bits(),
                    own.triangle != cell.triangle,
                )
            };
            if let Some(index) = self.cells.of(key).min_by_key(misfit) {
                let addition = additions.entry(index).or_insert(Addition {
                    cell: index as u32,
                    mass: 0,
                    color: cell.wet_color,
                });
                (addition.mass, addition.color[3]) = (addition.mass.saturating_add(cell.wet), 0);
                let [red_green, blue] = bytemuck::cast(cell.dried_color);
                stains[index] = [cell.dried, red_green, blue, 0];
            }
        }
        self.automaton.set_stains(&stains);
        self.automaton.pour(&self.rules(), &additions.into_values().collect::<Vec<_>>());
        // The stains are in the totals already.
        let dried = self.masses.dried_mass;
        self.take_census()?;
        self.masses.dried_mass = dried;
        Ok(())
    }

    fn rules(&self) -> Rules {
        Rules::new(&self.settings, self.steps)
    }

    pub fn look(&self) -> Look {
        Look::new(&self.settings, self.rules().film)
    }

    pub fn map(&self) -> LiquidMap<'_> {
        self.automaton.map(self.cells.all.len())
    }

    /// The resolution must be the same.
    pub fn set(&mut self, settings: LiquidSettings) {
        self.calm = false;
        if std::mem::replace(&mut self.settings, settings).gravity != settings.gravity {
            self.upload(self.bricks.keys().copied().collect());
        }
        self.refresh(
            self.bricks.iter().filter(|(_, brick)| brick.awake).map(|(&key, _)| key).collect(),
            true,
        );
    }

    /// Wets the surface that is turned like the dab's, and not cut away. `radius` is in the cube.
    pub fn pour(
        &mut self,
        dab: &Dab,
        radius: f32,
        color: [u16; 4],
        cutaway: &Cutaway,
    ) -> Result<(), LiquidError> {
        let (additions, _) = self.under(dab, radius, color, POUR_DEPTH, cutaway)?;
        self.masses.poured_mass += mass_of(&additions);
        self.add(&additions);
        Ok(())
    }

    fn add(&mut self, additions: &[Addition]) {
        self.automaton.pour(&self.rules(), additions);
        (self.counted, self.calm) = (false, false);
    }

    /// Each as for [`Self::pour`].
    pub fn set_taps(&mut self, taps: impl Iterator<Item = (Dab, f32, [u16; 4])>) -> Result<(), LiquidError> {
        let taps =
            taps.map(|(dab, radius, color)| self.under(&dab, radius, color, TAP_DEPTH, &Cutaway::default()));
        let (additions, bricks): (Vec<_>, Vec<_>) = taps.collect::<Result<_, _>>()?;
        self.tap_mass = additions.iter().map(|additions: &Vec<Addition>| mass_of(additions)).sum();
        self.taps = additions.iter().filter_map(|additions| self.automaton.work(additions)).collect();
        self.tap_bricks = distinct(bricks.into_iter().flat_map(|bricks: Vec<BrickKey>| bricks));
        Ok(())
    }

    /// A mound of liquid, and the bricks under it, which it wakes.
    fn under(
        &mut self,
        dab: &Dab,
        radius: f32,
        color: [u16; 4],
        depth: f32,
        cutaway: &Cutaway,
    ) -> Result<(Vec<Addition>, Vec<BrickKey>), LiquidError> {
        let scale = self.level.resolution() as f32;
        let (center, radius) = (Vec3A::from(dab.center), radius.max(LEAST_RADIUS_CELLS / scale));
        let reaches = |key: BrickKey| center.clamp(key.bounds().0, key.bounds().1).distance(center) <= radius;
        let mut tree = Tree::new(Arc::clone(&self.mesh));
        let ids =
            tree.select(self.level, false, MOST_CELLS / 40, reaches).ok_or(LiquidError::TooManyCells)?;
        let mut keys = self.grow(ids.into_iter().map(|id| tree[id].key).collect())?;
        let share = |cell: &super::cells::Cell| {
            let there = cell.wound_normal(&self.mesh).dot(dab.normal.into()) > 0.05
                && cutaway.shows(&self.mesh, cell.triangle, (cell.position / scale).as_dvec3());
            f32::from(there)
                * (1.0 - (cell.position / scale).distance_squared(center) / (radius * radius)).max(0.0).sqrt()
        };
        let wetted = keys
            .iter()
            .flat_map(|&key| self.cells.of(key))
            .map(|index| (index, share(&self.cells.all[index])));
        let wetted: Vec<(usize, f32)> = wetted.filter(|&(_, share)| share > 0.0).collect();
        keys.retain(|&key| self.cells.all[self.cells.of(key)].iter().any(|cell| share(cell) > 0.0));
        self.wake(&keys, false)?;
        let addition = |(index, share): (usize, f32)| Addition {
            cell: index as u32,
            mass: (share * depth * UNIT * self.regions[index].area).ceil() as u32,
            color,
        };
        Ok((wetted.into_iter().map(addition).collect(), keys))
    }

    /// Advances by so many steps, and returns how many cells that stepped.
    pub fn simulate(&mut self, steps: u32) -> Result<u64, LiquidError> {
        let (mut left, mut updates) = (steps, 0);
        while let (Some(cells), 1..) = (&self.awake, left) {
            let batch = left.min(STEPS_PER_CENSUS - self.steps % STEPS_PER_CENSUS);
            let rules = (0..batch).map(|step| Rules::new(&self.settings, self.steps.wrapping_add(step)));
            self.automaton.step(rules, cells, &self.taps);
            self.counted = false;
            self.masses.poured_mass += self.tap_mass * u64::from(batch);
            (left, updates) = (left - batch, updates + cells.count as u64 * u64::from(batch));
            self.steps = self.steps.wrapping_add(batch);
            if self.steps.is_multiple_of(STEPS_PER_CENSUS) {
                self.count()?;
                let wet =
                    self.bricks.iter().filter(|(_, brick)| brick.tally.wet_cells > 0).map(|(key, _)| key);
                self.wake(&wet.chain(&self.tap_bricks).copied().collect::<Vec<_>>(), true)?;
                self.move_deep_liquid()?;
            }
        }
        Ok(updates)
    }

    /// The tallies must be up to date, and the bricks round the wet ones awake.
    fn move_deep_liquid(&mut self) -> Result<(), GpuError> {
        let due = !self.calm || self.steps.is_multiple_of(STEPS_PER_CALM_SURVEY);
        // Without gravity nothing is level, and a drop spreads by its own pressure.
        if !due || self.settings.gravity == DVec3::ZERO {
            return Ok(());
        }
        let deep_bricks = self.bricks.iter().filter(|(_, brick)| brick.tally.greatest_depth > DEEP);
        let deep_bricks: Vec<BrickKey> = deep_bricks.map(|(&key, _)| key).collect();
        if deep_bricks.is_empty() {
            return Ok(());
        }
        let near: FxHashSet<BrickKey> = deep_bricks.iter().copied().flat_map(BrickKey::around).collect();
        let ranges = self.cells.ranges(near);
        let states = self.automaton.read_states(self.regions.len(), &ranges)?;
        let mut survey = Survey::new(&self.cells.all, &self.terrain, self.rules(), states);
        let deep = deep_bricks.into_iter().flat_map(|key| self.cells.of(key)).map(|cell| cell as u32);
        let deep: Vec<u32> = deep.filter(|&cell| survey.is_deep(cell)).collect();

        let pools = Pools::find(&survey, &deep);
        heaps::slide(&mut survey, &deep, &pools, STEPS_PER_CENSUS);
        pools.all.iter().for_each(|pool| levelling::level(&mut survey, pool));
        let changes = survey.changes();
        self.add(&changes);
        self.calm = changes.len() * CELLS_PER_CALM_CHANGE < ranges.iter().map(|cells| cells.len()).sum();
        Ok(())
    }

    /// Counts on the GPU, and reads back only a few sums for each brick.
    fn count(&mut self) -> Result<(), GpuError> {
        if self.counted {
            return Ok(());
        }
        let awake = self.bricks.iter().filter(|(_, brick)| brick.awake).map(|(&key, _)| self.cells.of(key));
        let ranges: Vec<[u32; 2]> = awake.map(|cells| [cells.start as u32, cells.end as u32]).collect();
        let tallies = self.automaton.census(&ranges)?;
        self.masses.wet_mass = 0;
        for (brick, tally) in self.bricks.values_mut().filter(|brick| brick.awake).zip(tallies) {
            self.masses.wet_mass += u64::from(tally.wet);
            self.masses.dried_mass += u64::from(tally.dried.wrapping_sub(brick.tally.dried));
            self.masses.dripped_mass += u64::from(tally.newly_dripped);
            brick.tally = tally;
        }
        self.counted = true;
        Ok(())
    }

    /// Waits for the GPU, unless nothing has moved since the last.
    pub fn take_census(&mut self) -> Result<Census, GpuError> {
        self.count()?;
        let (mut census, mut moment) = (Census::default(), DVec3::ZERO);
        for Stepped { tally, links, .. } in self.bricks.values().filter(|brick| brick.awake) {
            census.wet_cells += u64::from(tally.wet_cells);
            census.neighbour_reads += u64::from(*links);
            moment += Vec3A::from(tally.moment).as_dvec3();
        }
        let centroid = (census.wet_cells > 0)
            .then(|| self.mesh.fit().to_world((moment / self.masses.wet_mass as f64).as_vec3()));
        Ok(Census { masses: self.masses, centroid, ..census })
    }

    /// Every cell, in the order of the state map.
    pub fn read(&self) -> Result<Vec<WetCell>, GpuError> {
        let (states, stains) = self.automaton.read(self.regions.len())?;
        let color = |red_green: u32, blue: u32| bytemuck::cast([red_green, blue & 0xffff]);
        let cells = self.cells.all.iter().zip(states).zip(stains).map(|((cell, state), stain)| WetCell {
            position: (cell.position / self.level.resolution() as f32).into(),
            triangle: cell.triangle,
            wet: state[0],
            wet_color: color(state[2], state[3]),
            dried: stain[0],
            dried_color: color(stain[1], stain[2]),
        });
        Ok(cells.collect())
    }

    pub fn snapshot(&mut self) -> Result<Spill, GpuError> {
        let (masses, mut cells) = (self.take_census()?.masses, self.read()?);
        cells.retain(|cell| cell.wet > 0 || cell.dried > 0);
        Ok(Spill { model: self.model, steps: self.steps, masses, cells })
    }

    pub fn pigment(&self) -> Result<Pigment, GpuError> {
        Ok(Pigment {
            cells: self.cells.clone(),
            level: self.level,
            areas: self.regions.iter().map(|region| region.area).collect(),
            contents: self.read()?,
            look: self.look(),
        })
    }

    /// About how many bricks of a level lie where the liquid has come.
    pub fn bricks_at(&self, level: Level) -> f64 {
        self.bricks.len() as f64
            * (f64::from(level.resolution()) / f64::from(self.level.resolution())).powi(2)
    }
}

fn mass_of(additions: &[Addition]) -> u64 {
    additions.iter().map(|addition| u64::from(addition.mass)).sum()
}
