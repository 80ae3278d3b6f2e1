//! Thin walls. A brick in which faces stand back to back is split into two sheets, one for each side
//! of an axis. Each sheet has its own mask and colours, and a lookup picks one by its face's normal.

use bytemuck::{Pod, Zeroable};
use glam::{I8Vec3, Vec3, Vec3A, Vec3Swizzles};

use super::BrickKey;
use crate::mesh::{Mesh, Walk, area_normal};

/// A point that lies half a texel outside a brick still reads the brick's texels, so the other side
/// of a wall counts from that far off.
pub(super) const READ_FROM_TEXELS: f32 = 0.55;
/// A box of faces that is no longer than this many texels is weighed as a whole.
const SMALL_BOX: f32 = 3.0;
/// A face that is edge-on is in both sheets. This makes it read the first, however its normal is rounded.
const BIAS: f32 = 0.1;
/// So many faces stand for a wall.
const WITNESSES: usize = 3;
/// Faces that are nearer than this, in the cube, have no thickness between them.
const COINCIDENT: f32 = 2e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Wall {
    axis: u8,
    /// Roughly, of the faces in sheet 0.
    normal: [i8; 3],
}

impl Wall {
    #[inline(always)]
    pub fn axis(self) -> usize {
        self.axis.into()
    }

    pub fn is_sound(self) -> bool {
        self.axis < 3
    }

    /// The sheet that holds a face with this normal.
    #[inline(always)]
    pub fn sheet_for(self, normal: Vec3) -> usize {
        usize::from(normal[self.axis()] < -BIAS * normal.length())
    }

    /// Roughly, of a sheet's faces.
    pub fn normal(self, sheet: usize) -> Vec3 {
        I8Vec3::from(self.normal).as_vec3() / if sheet == 0 { 127.0 } else { -127.0 }
    }

    /// The sheet of a wall within this one's brick that has the same faces as this one's `sheet`.
    pub fn matching(self, sheet: usize, within: Self) -> usize {
        sheet ^ self.sheet_for(within.normal(0))
    }

    /// The wall in a brick, if there is one. Of several, it is the one with the most area.
    #[inline(never)]
    pub(super) fn find(mesh: &Mesh, near: &Walk, key: BrickKey) -> Option<Self> {
        let texel = key.level().texel();
        let (min, max) =
            (key.bounds().0 - READ_FROM_TEXELS * texel, key.bounds().1 + READ_FROM_TEXELS * texel);
        let meets = |low: Vec3A, high: Vec3A| (low.cmple(max) & high.cmpge(min)).all();
        let normal_of = |triangle| Vec3A::from(mesh.normal(triangle));
        let crosses = |triangle: u32| {
            let (normal, corner) = (normal_of(triangle), Vec3A::from(mesh.corners(triangle)[0]));
            normal.dot(corner - min.midpoint(max)).abs() <= normal.abs().dot(max - min) / 2.0
        };

        let (mut walk, mut areas) = (near.clone(), [Vec3A::ZERO; 2]);
        let mut weigh = |node: usize, low: Vec3A, high: Vec3A, share: f32| {
            let size = high.min(max) - low.max(min) + 0.1 * texel;
            let across = size.yzx() * size.zxy() * share;
            for (side, area) in areas.iter_mut().enumerate() {
                *area += Vec3A::select(mesh.bearings()[node].squares(side), across, Vec3A::ZERO);
            }
        };
        let mut last = (0, min, max);
        while let Some(triangle) = walk.next_node(|node, low, high| {
            let (inside, small) = (meets(low, high), (high - low).max_element() <= SMALL_BOX * texel);
            if inside && small {
                weigh(node, low, high, 1.0);
            }
            last = (node, low, high);
            inside && !small
        }) {
            if crosses(triangle) {
                // A sliver, such as a wall's rim, fills little of its box.
                let corners @ [a, b, c] = mesh.corners(triangle);
                let width = area_normal(corners).length() as f32
                    / a.distance(b).max(b.distance(c)).max(c.distance(a));
                weigh(last.0, last.1, last.2, (width / (max.x - min.x)).min(1.0));
            }
        }
        let doubled = areas[0].min(areas[1]);
        let axis = Some(doubled.max_position()).filter(|&axis| doubled[axis] > 0.0)?;

        // A surface that is listed twice, once for each side, is not a wall: it has one colour.
        let mut walk = near.clone();
        let faces = std::iter::from_fn(|| {
            walk.next_node(|node, low, high| meets(low, high) && mesh.bearings()[node].squares(0).test(axis))
        });
        let has_thickness = |&triangle: &u32| {
            let (middle, normal) =
                (mesh.corners(triangle).into_iter().sum::<Vec3>() / 3.0, normal_of(triangle));
            mesh.nearest_within(middle.as_dvec3(), COINCIDENT, |other, _| normal_of(other).dot(normal) < -0.5)
                .is_none()
        };
        let witnesses = faces.filter(|&triangle| crosses(triangle)).take(WITNESSES);
        let normal: Vec3A = witnesses.filter(has_thickness).map(normal_of).sum();
        let normal = (normal.try_normalize()? * 127.0).as_i8vec3().to_array();
        Some(Self { axis: axis as u8, normal })
    }
}
