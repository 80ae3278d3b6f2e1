//! The brush's settings, and the presets that are built in.

use std::{ops::RangeInclusive, sync::LazyLock};

use serde::Deserialize;

use crate::color::Srgb;

/// Which texels in a dab's sphere take paint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Reach {
    /// Those that the eye sees.
    #[default]
    Visible,
    /// Those turned towards the eye, even behind something else.
    Facing,
    /// All of them.
    Through,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    pub color: Srgb,
    /// In the model file's units.
    pub radius: f64,
    /// The share of the radius that has full strength.
    pub hardness: f32,
    /// The most that one stroke covers.
    pub opacity: f32,
    /// How much of what is still uncovered one dab covers.
    pub flow: f32,
    /// From dab to dab, as a share of the diameter.
    pub spacing: f32,
    pub reach: Reach,
    /// How far a dab on a cap goes in, as a share of its radius.
    pub depth: f32,
}

impl Brush {
    /// Closer dabs than this change nothing but the time that a stroke takes.
    pub const SPACING: RangeInclusive<f32> = 0.01..=10.0;

    /// What is out of range, if anything is.
    pub fn fault(&self) -> Option<String> {
        let shares = [
            ("hardness", self.hardness, 0.0..=1.0),
            ("opacity", self.opacity, 0.0..=1.0),
            ("flow", self.flow, 0.0..=1.0),
            ("depth", self.depth, 0.0..=1.0),
            ("spacing", self.spacing, Self::SPACING),
        ];
        if !(self.radius.is_finite() && self.radius > 0.0) {
            return Some(format!("radius must be a number above zero, not {}", self.radius));
        }
        let (name, value, range) = shares.into_iter().find(|(_, value, range)| !range.contains(value))?;
        Some(format!("{name} must be from {} to {}, not {value}", range.start(), range.end()))
    }

    /// Takes a preset's character, and keeps the colour and the radius.
    pub fn with_preset(self, preset: &Preset) -> Self {
        let Preset { hardness, opacity, flow, spacing, reach, .. } = *preset;
        Self { hardness, opacity, flow, spacing, reach, ..self }
    }
}

impl Default for Brush {
    fn default() -> Self {
        let Preset { hardness, opacity, flow, spacing, reach, .. } = presets()[0];
        Self {
            color: Srgb([0x2f, 0x7f, 0xd6]),
            radius: 1.0,
            depth: 1.0,
            hardness,
            opacity,
            flow,
            spacing,
            reach,
        }
    }
}

/// A file in `brushes/`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub name: String,
    pub description: String,
    pub hardness: f32,
    pub opacity: f32,
    pub flow: f32,
    pub spacing: f32,
    #[serde(default)]
    pub reach: Reach,
}

/// The built-in presets. The first is the default brush.
pub fn presets() -> &'static [Preset] {
    static PRESETS: LazyLock<[Preset; 6]> = LazyLock::new(|| {
        [
            include_str!("../../brushes/round.ron"),
            include_str!("../../brushes/hard.ron"),
            include_str!("../../brushes/soft.ron"),
            include_str!("../../brushes/airbrush.ron"),
            include_str!("../../brushes/glaze.ron"),
            include_str!("../../brushes/dots.ron"),
        ]
        .map(|text| ron::from_str(text).expect("a test reads every built-in preset"))
    });
    &*PRESETS
}
