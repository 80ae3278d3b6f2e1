//! The deep parts of a run, read back from the GPU so that liquid can be moved further than a step takes it.

use glam::{U16Vec4, Vec3};

use super::{
    UNIT,
    automaton::{Addition, Rules, State},
    cells::Cell,
    ground::Terrain,
};
use crate::tree::BRICK_SIDE;

/// In cells. It is more than one pour leaves, so films and drops are the automaton's alone.
pub const DEEP: f32 = 1.5;

/// Liquid may be moved to within so many cells of a deep one. The bricks so near are awake, and have been read.
pub const REACH: f32 = BRICK_SIDE as f32 - 1.0;

pub struct Survey<'a> {
    pub cells: &'a [Cell],
    pub terrain: &'a Terrain,
    pub rules: Rules,
    states: Vec<State>,
    is_changed: Vec<bool>,
    changed: Vec<u32>,
}

impl<'a> Survey<'a> {
    /// All are by cell.
    pub fn new(cells: &'a [Cell], terrain: &'a Terrain, rules: Rules, states: Vec<State>) -> Self {
        Self { cells, terrain, rules, is_changed: vec![false; states.len()], changed: Vec::new(), states }
    }

    pub fn mass(&self, cell: u32) -> u32 {
        self.states[cell as usize][0]
    }

    /// Linear, in 65535ths.
    pub fn color(&self, cell: u32) -> Vec3 {
        let [_, _, red_green, blue] = self.states[cell as usize];
        U16Vec4::from_array(bytemuck::cast([red_green, blue])).truncate().as_vec3()
    }

    /// In cells.
    pub fn depth(&self, cell: u32) -> f32 {
        self.mass(cell) as f32 / (UNIT * self.terrain.ground(cell).area())
    }

    pub fn is_deep(&self, cell: u32) -> bool {
        self.mass(cell) > 0 && self.depth(cell) > DEEP
    }

    /// In cells.
    pub fn head(&self, cell: u32) -> f32 {
        self.terrain.ground(cell).height() + self.rules.lift(self.depth(cell))
    }

    pub fn take(&mut self, cell: u32, mass: u32) {
        self.change(cell)[0] -= mass;
    }

    pub fn give(&mut self, cell: u32, mass: u32, color: Vec3) {
        let total = self.mass(cell) + mass;
        let mixed = self.color(cell).lerp(color, mass as f32 / total.max(1) as f32);
        let [red_green, blue] = bytemuck::cast((mixed + 0.5).as_u16vec3().extend(0).to_array());
        *self.change(cell) = [total, 0, red_green, blue];
    }

    fn change(&mut self, cell: u32) -> &mut State {
        if !std::mem::replace(&mut self.is_changed[cell as usize], true) {
            self.changed.push(cell);
        }
        &mut self.states[cell as usize]
    }

    /// What brings the GPU's cells up to date.
    pub fn changes(self) -> Vec<Addition> {
        let replacement = |&cell: &u32| Addition {
            cell,
            mass: self.mass(cell),
            color: self.color(cell).as_u16vec3().extend(Addition::REPLACES).to_array(),
        };
        self.changed.iter().map(replacement).collect()
    }
}
