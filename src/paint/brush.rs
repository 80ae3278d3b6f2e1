//! The brush's settings.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::presets;
use crate::{color::Srgb, tree::Level};

/// Which texels in a dab's sphere take paint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    /// Those that the eye sees.
    #[default]
    Visible,
    /// Those turned towards the eye, even behind something else.
    Facing,
    /// All of them.
    Through,
}

/// Declares each setting once, for the brush, for a change to it, and if it is part of the brush's
/// character, for a preset.
macro_rules! settings {
    (
        own { $($(#[$own_doc:meta])* $own:ident: $own_type:ty = $own_default:expr,)* }
        character { $($(#[$doc:meta])* $name:ident: $type:ty = $default:expr,)* }
    ) => {
        #[derive(Clone, Debug, PartialEq)]
        pub struct Brush {
            $($(#[$own_doc])* pub $own: $own_type,)*
            $($(#[$doc])* pub $name: $type,)*
        }

        /// A brush file.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Preset {
            pub name: String,
            pub description: String,
            $(pub $name: $type,)*
        }

        /// A preset's name, and settings that then replace the brush's.
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct BrushChange {
            pub preset: Option<String>,
            $(pub $own: Option<$own_type>,)*
            $(pub $name: Option<$type>,)*
        }

        impl Default for Preset {
            fn default() -> Self {
                Self { name: String::new(), description: String::new(), $($name: $default,)* }
            }
        }

        impl Default for Brush {
            fn default() -> Self {
                Self { $($own: $own_default,)* $($name: $default,)* }.with_preset(&presets()[0])
            }
        }

        impl From<Brush> for BrushChange {
            fn from(brush: Brush) -> Self {
                Self { preset: None, $($own: Some(brush.$own),)* $($name: Some(brush.$name),)* }
            }
        }

        impl Brush {
            /// Takes a preset's character, and keeps the rest.
            pub fn with_preset(&self, preset: &Preset) -> Self {
                Self { $($own: self.$own,)* $($name: preset.$name.clone(),)* }
            }

            pub fn to_preset(&self, name: String, description: String) -> Preset {
                Preset { name, description, $($name: self.$name.clone(),)* }
            }

            /// All but the change's preset.
            pub fn changed(self, change: BrushChange) -> Self {
                Self { $($own: change.$own.unwrap_or(self.$own),)* $($name: change.$name.unwrap_or(self.$name),)* }
            }
        }
    };
}

settings! {
    own {
        color: Srgb = Srgb([0x2f, 0x7f, 0xd6]),
        /// In the model file's units.
        radius: f64 = 1.0,
        /// How far a dab on a cap goes in, as a share of its radius.
        depth: f32 = 1.0,
        /// Whether a brush that is only a few texels wide refines under itself.
        refine: bool = true,
        /// What the refine tool raises the surface to.
        resolution: u32 = 8192,
        /// How far the brush lags behind the pointer, from 0 to 1.
        stabiliser: f32 = 0.0,
        /// The power that a pen's pressure is raised to. Below 1, a light touch does more.
        pressure_curve: f32 = 1.0,
    }
    character {
        /// The share of the radius that has full strength.
        hardness: f32 = 0.5,
        /// The most that one stroke covers.
        opacity: f32 = 1.0,
        /// How much of what is still uncovered one dab covers.
        flow: f32 = 1.0,
        /// From dab to dab, as a share of the diameter.
        spacing: f32 = 0.1,
        reach: Reach = Reach::Visible,
        /// Further dabs a second while the brush is held down.
        rate: f32 = 0.0,
        /// The name of a built-in picture or the path of a PNG. It is empty for a round brush.
        tip: String = String::new(),
        /// Of the tip, in degrees anticlockwise.
        angle: f32 = 0.0,
        /// How far a dab may stray from the path, in radii.
        scatter: f32 = 0.0,
        /// The most that chance takes from a dab's size, and adds to its angle and colour.
        size_jitter: f32 = 0.0,
        angle_jitter: f32 = 0.0,
        color_jitter: f32 = 0.0,
        /// If not zero, each dab is so many small drops.
        drops: u32 = 0,
        /// How much of the paint solid noise holds back.
        grain: f32 = 0.0,
        /// Of the noise's blotches, as a share of the model.
        grain_size: f32 = 0.01,
        /// How much of the size and of the flow a pen has to press for.
        pressure_size: f32 = 0.7,
        pressure_flow: f32 = 0.5,
    }
}

impl Brush {
    /// Closer dabs than this change nothing but the time that a stroke takes.
    pub const SPACING: RangeInclusive<f32> = 0.01..=10.0;
    pub const SCATTER: RangeInclusive<f32> = 0.0..=4.0;
    pub const GRAIN_SIZE: RangeInclusive<f32> = 0.0001..=0.5;
    pub const PRESSURE_CURVE: RangeInclusive<f32> = 0.25..=4.0;
    pub const MOST_DROPS: u32 = 64;

    /// What is out of range, if anything is.
    pub fn fault(&self) -> Option<String> {
        const SHARE: RangeInclusive<f32> = 0.0..=1.0;
        let ranges = [
            ("hardness", self.hardness, SHARE),
            ("opacity", self.opacity, SHARE),
            ("flow", self.flow, SHARE),
            ("depth", self.depth, SHARE),
            ("spacing", self.spacing, Self::SPACING),
            ("stabiliser", self.stabiliser, SHARE),
            ("rate", self.rate, 0.0..=200.0),
            ("angle", self.angle, -360.0..=360.0),
            ("scatter", self.scatter, Self::SCATTER),
            ("size_jitter", self.size_jitter, SHARE),
            ("angle_jitter", self.angle_jitter, SHARE),
            ("color_jitter", self.color_jitter, SHARE),
            ("drops", self.drops as f32, 0.0..=Self::MOST_DROPS as f32),
            ("grain", self.grain, SHARE),
            ("grain_size", self.grain_size, Self::GRAIN_SIZE),
            ("pressure_size", self.pressure_size, SHARE),
            ("pressure_flow", self.pressure_flow, SHARE),
            ("pressure_curve", self.pressure_curve, Self::PRESSURE_CURVE),
        ];
        if !(self.radius.is_finite() && self.radius > 0.0) {
            return Some(format!("radius must be a number above zero, not {}", self.radius));
        } else if Level::with_resolution(self.resolution).is_none() {
            return Some(Level::RULE.to_owned());
        }
        let (name, value, range) = ranges.into_iter().find(|(_, value, range)| !range.contains(value))?;
        Some(format!("{name} must be from {} to {}, not {value}", range.start(), range.end()))
    }

    /// The shares of the radius and of the flow that a pen gives at a pressure from 0 to 1.
    pub fn pressed(&self, pressure: f32) -> (f32, f32) {
        /// The lightest touch still makes a dab of this share of the radius.
        const LEAST_SIZE: f32 = 0.05;
        let lacking = 1.0 - pressure.powf(self.pressure_curve);
        ((1.0 - self.pressure_size * lacking).max(LEAST_SIZE), 1.0 - self.pressure_flow * lacking)
    }
}
