//! How much of one model is there to be seen and painted.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Clip;
use crate::{color::Srgb, mesh::Mesh};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PartStyle {
    pub hidden: bool,
    /// Left whole by the planes, as a shaft is in a drawing.
    pub uncut: bool,
    /// Of its caps, where they have no paint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Srgb>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Cut,
    Uncut,
    Hidden,
}

impl PartStyle {
    pub fn treatment(self) -> Treatment {
        match (self.hidden, self.uncut) {
            (true, _) => Treatment::Hidden,
            (_, true) => Treatment::Uncut,
            _ => Treatment::Cut,
        }
    }
}

/// In the model's cube.
#[derive(Clone, Default)]
pub struct Cutaway {
    pub clip: Clip,
    /// For each part; none if all are cut as usual.
    pub treatments: Option<Arc<[Treatment]>>,
    /// The caps, which hide what is behind them. Only a stroke's depth map needs these.
    pub caps: Vec<[Vec3; 3]>,
    /// Likewise, the other models.
    pub others: Vec<(Mesh, Cutaway)>,
}

impl Cutaway {
    pub fn treatment(&self, mesh: &Mesh, triangle: u32) -> Treatment {
        self.treatments.as_ref().map_or(Treatment::Cut, |each| each[mesh.solid().part_of(triangle) as usize])
    }

    /// Whether a point of a triangle is there.
    pub fn shows(&self, mesh: &Mesh, triangle: u32, point: DVec3) -> bool {
        match self.treatment(mesh, triangle) {
            Treatment::Cut => self.clip.keeps(point),
            other => other == Treatment::Uncut,
        }
    }
}
