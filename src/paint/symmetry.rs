//! Copies of a stroke, mirrored and turned about a model's own axes.

use std::f32::consts::TAU;

use glam::{Affine3A, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::mesh::Mesh;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Symmetry {
    /// Whether it is mirrored across each axis.
    pub x: bool,
    pub y: bool,
    pub z: bool,
    /// So many copies round `axis`.
    pub radial: u32,
    pub axis: Axis,
    /// Whether it is about the origin of the model's file, and not about the model's middle.
    pub about_origin: bool,
}

impl Default for Symmetry {
    fn default() -> Self {
        Self { x: false, y: false, z: false, radial: 1, axis: Axis::Y, about_origin: false }
    }
}

impl Symmetry {
    pub const MOST_RADIAL: u32 = 32;

    pub fn is_on(&self) -> bool {
        self.x || self.y || self.z || self.radial > 1
    }

    /// What is out of range, if anything is.
    pub fn fault(&self) -> Option<&'static str> {
        (!(1..=Self::MOST_RADIAL).contains(&self.radial)).then_some("radial must be from 1 to 32")
    }

    /// From a stroke to each of its copies, in a mesh's cube. The first is the stroke itself.
    pub fn copies(&self, mesh: &Mesh) -> Vec<Affine3A> {
        let home = mesh.home();
        let center =
            home.to_cube(if self.about_origin { DVec3::ZERO } else { home.bounds.center() }).as_vec3();
        let turn = |step: u32| {
            Affine3A::from_axis_angle(Vec3::AXES[self.axis as usize], TAU * step as f32 / self.radial as f32)
        };
        let mut copies: Vec<Affine3A> = (0..self.radial).map(turn).collect();
        for axis in (0..3).filter(|&axis| [self.x, self.y, self.z][axis]) {
            let mirror = Affine3A::from_scale(1.0 - 2.0 * Vec3::AXES[axis]);
            let mirrored = copies.iter().map(|&copy| mirror * copy);
            copies.extend(
                mirrored
                    .filter(|new| !copies.iter().any(|old| old.abs_diff_eq(*new, 1e-4)))
                    .collect::<Vec<_>>(),
            );
        }
        let about_center = |copy: Affine3A| Affine3A {
            translation: (center - copy.transform_vector3(center)).into(),
            ..copy
        };
        copies.into_iter().map(about_center).collect()
    }
}
