//! How much liquid some ground holds when it stands at one head.

use std::collections::BTreeMap;

use super::{UNIT, automaton::Rules, ground::gpu_data::Ground};

/// Ground within so many cells of height is summed as one layer, so a question costs as much as the
/// basin is tall, and not as it is wide.
pub const LAYER: f32 = 0.125;

/// Enough to narrow any head down to a float's precision.
const BISECTIONS: u32 = 28;

#[derive(Default)]
struct Layer {
    area: f64,
    /// The sum of area times height.
    moment: f64,
}

#[derive(Default)]
pub struct Basin {
    layers: BTreeMap<i32, Layer>,
    pub mass: f64,
}

impl Basin {
    pub fn add(&mut self, ground: &Ground, mass: u32) {
        let layer = self.layers.entry((ground.height() / LAYER) as i32).or_default();
        layer.area += f64::from(ground.area());
        layer.moment += f64::from(ground.area()) * f64::from(ground.height());
        self.mass += f64::from(mass);
    }

    /// The mass that stands at this head.
    pub fn capacity(&self, rules: &Rules, head: f32) -> f64 {
        let volume = |layer: &Layer| layer.area * f64::from(rules.depth(head - layer.height()));
        self.layers.values().map(volume).sum::<f64>() * f64::from(UNIT)
    }

    /// The head at which its own mass stands.
    pub fn head(&self, rules: &Rules) -> f32 {
        let (Some(floor), Some(top)) = (self.layers.values().next(), self.layers.values().next_back()) else {
            return 0.0;
        };
        let area: f64 = self.layers.values().map(|layer| layer.area).sum();
        let mean_depth = (self.mass / area) as f32 / UNIT;
        let (mut low, mut high) = (floor.height(), top.height() + rules.lift(mean_depth));
        for _ in 0..BISECTIONS {
            let middle = low.midpoint(high);
            *if self.capacity(rules, middle) < self.mass { &mut low } else { &mut high } = middle;
        }
        low
    }
}

impl Layer {
    fn height(&self) -> f32 {
        (self.moment / self.area) as f32
    }
}
