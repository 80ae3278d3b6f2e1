//! Thin walls. A brick in which faces stand back to back is split into two sheets, one for each side
//! of an axis. Each sheet has its own mask and colours, and a lookup picks one by its face's normal.

use bytemuck::{Pod, Zeroable};
use glam::{I8Vec3, Vec3, Vec3A};

use super::{BrickKey, overlap::may_touch};
use crate::{
    lanes::*,
    mesh::{Bearings, Boxes, Mesh, area_normal, unit_normal},
};

/// A point that lies half a texel outside a brick still reads the brick's texels, so the other side
/// of a wall counts from that far off.
const READ_FROM_TEXELS: f32 = 0.55;
/// A box of faces that is no longer than this many texels is weighed as a whole.
const SMALL_BOX: f32 = 4.0;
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

    /// Whether places that lie side by side have faces near them that are turned opposite ways. It is quick, and errs
    /// towards yes.
    pub(super) fn is_possible(mesh: &Mesh, places: &[BrickKey]) -> bool {
        let boxes = places.iter().map(|&place| reach(place));
        let bounds = boxes.fold((Vec3A::MAX, Vec3A::MIN), |(min, max), own| (min.min(own.0), max.max(own.1)));
        let (grain, mut walk, mut all) =
            ((bounds.1 - bounds.0).min_element(), mesh.bvh().walk(), Bearings::default());
        vectorized!(simd => {
            let mut note = inlined!(|boxes: &Boxes, grain: f32| {
                let (meets, small) = (boxes.meeting(simd, bounds), boxes.smaller_than(simd, grain));
                all = all | boxes.bearings_of(simd, meets & small);
                if all.has_opposites() { 0 } else { meets & !small }
            });
            while let Some(bundle) = walk.next(#[inline(always)] |boxes| note(boxes, grain)) {
                note(&bundle.boxes(simd), f32::INFINITY);
            }
        });
        all.has_opposites()
    }

    /// The wall in a brick, if there is one. Of several, it is the one with the most area.
    pub(super) fn find(mesh: &Mesh, key: BrickKey) -> Option<Self> {
        let bounds = reach(key);
        let doubled = vectorized!(simd => doubled_areas(simd, mesh, key));
        let axis = Some(doubled.max_position()).filter(|&axis| doubled[axis] > 0.0)?;

        // A surface that is listed twice, once for each side, is not a wall: it has one colour.
        let faces = |boxes: &Boxes| vectorized!(simd => boxes.meeting(simd, bounds) & boxes.bearing(simd, Bearings::square_to(axis, 0)));
        let witnesses =
            mesh.bvh().triangles(faces).filter(|&triangle| crosses(mesh.corners(triangle), bounds));
        let has_thickness = |&triangle: &u32| {
            let (middle, normal) =
                (mesh.corners(triangle).into_iter().sum::<Vec3>() / 3.0, mesh.normal(triangle));
            mesh.nearest_within(middle.as_dvec3(), COINCIDENT, |other, _| {
                mesh.normal(other).dot(normal) < -0.5
            })
            .is_none()
        };
        let normal: Vec3 =
            witnesses.take(WITNESSES).filter(has_thickness).map(|triangle| mesh.normal(triangle)).sum();
        let normal = (normal.try_normalize()? * 127.0).as_i8vec3().to_array();
        Some(Self { axis: axis as u8, normal })
    }
}

/// The box from which a brick's texels are read.
fn reach(key: BrickKey) -> (Vec3A, Vec3A) {
    let ((min, max), margin) = (key.bounds(), READ_FROM_TEXELS * key.level().texel());
    (min - margin, max + margin)
}

/// Whether a triangle's plane does.
fn crosses(corners: [Vec3; 3], (min, max): (Vec3A, Vec3A)) -> bool {
    let normal = Vec3A::from(unit_normal(corners));
    normal.dot(Vec3A::from(corners[0]) - min.midpoint(max)).abs() <= normal.abs().dot(max - min) / 2.0
}

/// For each axis, roughly the area in a brick that has faces square to both of its sides.
#[inline(always)]
fn doubled_areas<S: Simd>(simd: S, mesh: &Mesh, key: BrickKey) -> Vec3 {
    let (texel, bounds @ (min, max), zero) = (key.level().texel(), reach(key), splat(simd, 0.0));
    let (mut walk, mut areas) = (mesh.bvh().walk(), [[zero; 3]; 2]);
    let mut weigh = inlined!(|boxes: &Boxes, lanes: Lanes, share: f32x16<S>| {
        let (low, high) = boxes.bounds(simd);
        let size =
            high.min(Vec3x16::splat(simd, max.into())).minus(low.max(Vec3x16::splat(simd, min.into())));
        let size = size.offset(Vec3::splat(0.1 * texel)).0;
        for (side, areas) in areas.iter_mut().enumerate() {
            for (axis, area) in areas.iter_mut().enumerate() {
                let square = mask32x16::from_bitmask(
                    simd,
                    lanes & boxes.bearing(simd, Bearings::square_to(axis, side)),
                );
                *area += square.select(size[(axis + 1) % 3] * size[(axis + 2) % 3] * share, zero);
            }
        }
    });
    while let Some(bundle) = walk.next(
        #[inline(always)]
        |boxes| {
            let (meets, small) = (boxes.meeting(simd, bounds), boxes.smaller_than(simd, SMALL_BOX * texel));
            weigh(boxes, meets & small, splat(simd, 1.0));
            meets & !small
        },
    ) {
        let (boxes, mut shares) = (bundle.boxes(simd), [1.0; LANES]);
        let (meets, small) = (boxes.meeting(simd, bounds), boxes.smaller_than(simd, SMALL_BOX * texel));
        let large = may_touch(simd, bundle, meets & !small, bounds);
        for lane in set_bits(large) {
            // A sliver, such as a wall's rim, fills little of its box.
            let corners @ [a, b, c] = bundle.lane(lane);
            let width =
                area_normal(corners).length() as f32 / a.distance(b).max(b.distance(c)).max(c.distance(a));
            shares[lane] = if crosses(corners, bounds) { (width / (max.x - min.x)).min(1.0) } else { 0.0 };
        }
        weigh(&boxes, meets & small | large, f32x16::load_array(simd, shares));
    }
    let [front, back] = areas.map(|area| Vec3::from(area.map(|lanes| lanes.reduce_sum())));
    front.min(back)
}
