//! Where a clone brush takes each texel's paint from: the surface that is nearest to a place a fixed
//! way off. Finding that for every texel would take ten times as long as painting it. So it is found
//! for the points of a coarse lattice, and blended between them.

use std::sync::Mutex;

use glam::{Affine3A, IVec3, Quat, UVec3, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use crate::{
    layers::Reader,
    mesh::{Mesh, SurfacePoint},
    tree::{BRICK_SIDE, Brick, Level},
};

/// The lattice's step, in bricks.
const STEP: u32 = 2;

/// Within this many texels of a search, the plane of the face that it found is tried before another.
const SHARED: f32 = 5.0;

/// The cosine of 45°.
const SHARP_BEND: f32 = 0.7;
/// The far side of a wall is passed over if the near one is no more than this much further, in the cube.
const THICKEST_WALL: f32 = 0.05;

/// A point of the lattice on a level, for a copy of the stroke, and for the one of 26 ways that its
/// source is to face.
type Node = (UVec3, u8, usize, IVec3);

pub struct Cloner {
    /// In the cube.
    pub offset: Vec3,
    /// From the surface where the stroke began to that at its source.
    turn: Quat,
    /// Positions and normals.
    sources: Mutex<FxHashMap<Node, (Vec3A, Vec3A)>>,
}

impl Cloner {
    pub fn new(offset: Vec3, turn: Quat) -> Self {
        Self { offset, turn, sources: Mutex::default() }
    }

    /// How far round the source of a dab's middle it may read, beyond the dab's radius.
    pub(super) fn margin(level: Level) -> f32 {
        (2 * STEP * BRICK_SIDE) as f32 * level.texel()
    }

    /// `map` leads to the stroke's `copy`.
    #[inline(always)]
    pub(super) fn paint(
        &self,
        brick: &Brick,
        channel: Reader,
        (copy, map): (usize, &Affine3A),
        paints: &mut [Vec4],
    ) {
        let (mesh, level, cell) = (channel.tree.mesh(), brick.key.level(), brick.key.place() / STEP);
        let (side, offset) = ((STEP * BRICK_SIDE) as f32 * level.texel(), map.transform_vector3(self.offset));
        let own: Vec3 = brick.normals(mesh).iter().step_by(8).map(|normal| normal.direction()).sum();
        let expected = map.transform_vector3(self.turn * map.matrix3.transpose().mul_vec3(own));
        let facing = (expected / expected.abs().max_element()).round().as_ivec3();
        let nodes: [Node; 8] = std::array::from_fn(|corner| {
            (cell + (UVec3::splat(corner as u32) >> UVec3::new(0, 1, 2) & 1), level.0, copy, facing)
        });
        let sources = || self.sources.lock().expect("no holder panics");
        let known = {
            let sources = sources();
            nodes.map(|node| sources.get(&node).copied())
        };
        let corners: [(Vec3A, Vec3A); 8] = std::array::from_fn(|corner| {
            known[corner].unwrap_or_else(|| {
                let aim = nodes[corner].0.as_vec3() * side + offset;
                let source = nearest(mesh, aim, facing)
                    .map_or((aim.into(), Vec3A::ZERO), |near| (near.position.into(), near.normal.into()));
                sources().insert(nodes[corner], source);
                source
            })
        });
        let (normal, mut sampler) = (
            corners.iter().map(|corner| corner.1).sum::<Vec3A>().normalize_or_zero().to_vec3(),
            channel.sampler(),
        );
        // Where the source bends, the blend of the corners lies a little off it. Where it bends sharply,
        // the blend may lie on some other surface.
        let gentle = corners.iter().all(|corner| corner.1.dot(normal.into()) > SHARP_BEND);
        // The last place that had to be searched from, and what was found.
        let mut searched: Option<(Vec3, SurfacePoint)> = None;
        brick.for_each_center(
            #[inline(always)]
            |rank, center| {
                let share = center / side - cell.as_vec3();
                let edge = |first: usize| corners[first].0.lerp(corners[first + 1].0, share.x);
                let [a, b, c, d] = [edge(0), edge(2), edge(4), edge(6)];
                let position = a.lerp(b, share.y).lerp(c.lerp(d, share.y), share.z).to_vec3();
                if gentle && let Some(paint) = sampler.at(position, normal) {
                    return paints[rank] = paint;
                }
                let close_by = searched.filter(|(from, _)| from.distance(position) < SHARED * level.texel());
                if let Some((_, near)) = close_by {
                    let foot = position - near.normal * near.normal.dot(position - near.position);
                    if let Some(paint) = sampler.at(foot, near.normal) {
                        return paints[rank] = paint;
                    }
                }
                searched = nearest(mesh, position, facing).map(|near| (position, near));
                let paint = searched.and_then(|(_, near)| sampler.at(near.position, near.normal));
                paints[rank] = paint.unwrap_or_else(|| channel.channel.fill.to_paint());
            },
        );
    }
}

/// A place that is a fixed way off may lie behind a thin wall, so faces that are not
/// `facing` the right way come last.
fn nearest(mesh: &Mesh, aim: Vec3, facing: IVec3) -> Option<SurfacePoint> {
    let (nearest, faces) = (mesh.nearest(aim.as_dvec3())?, |normal: Vec3| normal.dot(facing.as_vec3()) > 0.0);
    let own_side = || {
        mesh.nearest_within(aim.as_dvec3(), nearest.position.distance(aim) + THICKEST_WALL, |face, _| {
            faces(mesh.normal(face))
        })
    };
    Some(if faces(nearest.normal) { nearest } else { own_side().unwrap_or(nearest) })
}
