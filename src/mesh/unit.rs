//! What a model's numbers measure, where that is known.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Unit {
    #[value(alias = "um")]
    Micron,
    #[value(aliases = ["mm", "millimeter"])]
    #[serde(alias = "Millimeter")]
    Millimetre,
    #[value(aliases = ["cm", "centimeter"])]
    #[serde(alias = "Centimeter")]
    Centimetre,
    #[value(alias = "in")]
    Inch,
    #[value(alias = "ft")]
    Foot,
    #[value(aliases = ["m", "meter"])]
    #[serde(alias = "Meter")]
    Metre,
}

impl Unit {
    pub const ALL: [Self; 6] =
        [Self::Micron, Self::Millimetre, Self::Centimetre, Self::Inch, Self::Foot, Self::Metre];

    pub fn metres(self) -> f64 {
        [1e-6, 1e-3, 1e-2, 0.0254, 0.3048, 1.0][self as usize]
    }

    /// As 3MF spells it.
    pub fn in_3mf(self) -> &'static str {
        ["micron", "millimeter", "centimeter", "inch", "foot", "meter"][self as usize]
    }
}
