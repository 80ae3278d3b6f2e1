//! Liquid as a project holds it. `crate::liquid` makes it run.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::color::Srgb;

/// Shares run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LiquidSettings {
    /// Cells along the model.
    pub resolution: u32,
    /// In the world. A length under 1 weakens it, and one over 1 is taken as 1.
    pub gravity: DVec3,
    pub viscosity: f32,
    pub spread: f32,
    pub drying: f32,
    /// How well it covers.
    pub pigment: f32,
}

impl LiquidSettings {
    pub const RESOLUTIONS: [u32; 7] = [32, 64, 128, 256, 512, 1024, 2048];

    /// What is out of range, if anything is.
    pub fn fault(&self) -> Option<&'static str> {
        let shares = [
            (self.viscosity, "viscosity must be from 0 to 1"),
            (self.spread, "spread must be from 0 to 1"),
            (self.drying, "drying must be from 0 to 1"),
            (self.pigment, "pigment must be from 0 to 1"),
        ];
        if !Self::RESOLUTIONS.contains(&self.resolution) {
            Some("the liquid's resolution must be a power of two from 32 to 2048")
        } else if !self.gravity.length_squared().is_finite() {
            Some("gravity must be finite numbers")
        } else {
            shares.into_iter().find(|(share, _)| !(0.0..=1.0).contains(share)).map(|(_, rule)| rule)
        }
    }

    pub fn with_preset(
        self,
        &LiquidPreset { viscosity, spread, drying, pigment, .. }: &LiquidPreset,
    ) -> Self {
        Self { viscosity, spread, drying, pigment, ..self }
    }
}

impl Default for LiquidSettings {
    fn default() -> Self {
        let LiquidPreset { viscosity, spread, drying, pigment, .. } = liquid_presets()[0];
        Self { resolution: 512, gravity: DVec3::NEG_Y, viscosity, spread, drying, pigment }
    }
}

/// A file in `brushes/liquids/`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LiquidPreset {
    pub name: String,
    pub description: String,
    viscosity: f32,
    spread: f32,
    drying: f32,
    pigment: f32,
}

/// The first is the default liquid.
pub fn liquid_presets() -> &'static [LiquidPreset] {
    static PRESETS: LazyLock<[LiquidPreset; 5]> = LazyLock::new(|| {
        [
            include_str!("../../brushes/liquids/paint.ron"),
            include_str!("../../brushes/liquids/water.ron"),
            include_str!("../../brushes/liquids/ink.ron"),
            include_str!("../../brushes/liquids/honey.ron"),
            include_str!("../../brushes/liquids/wash.ron"),
        ]
        .map(|text| ron::from_str(text).expect("a test reads every built-in preset"))
    });
    &*PRESETS
}

/// Where liquid comes from: once for a pour, and on every step for a tap. In the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spout {
    pub at: DVec3,
    pub radius: f64,
    pub color: Srgb,
}

impl Spout {
    pub fn fault(&self) -> Option<&'static str> {
        let sound = self.at.is_finite() && self.radius.is_finite() && self.radius > 0.0;
        (!sound).then_some("at must be finite numbers, and radius a number above zero")
    }
}

/// What has become of all the liquid so far. The first three add up to the last, exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Masses {
    pub wet_mass: u64,
    pub dried_mass: u64,
    pub dripped_mass: u64,
    pub poured_mass: u64,
}

/// A cell that holds liquid, or pigment that is not in a layer yet. Colours are linear, 16 bits a
/// channel, with a fourth that is zero.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct WetCell {
    /// In the cube.
    pub position: Vec3,
    pub triangle: u32,
    pub wet: u32,
    pub wet_color: [u16; 4],
    pub dried: u32,
    pub dried_color: [u16; 4],
}

/// A run of liquid that is under way, while it is not on a GPU.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spill {
    pub model: usize,
    pub steps: u32,
    pub masses: Masses,
    pub cells: Vec<WetCell>,
}
