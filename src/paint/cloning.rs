//! Where a clone brush takes each texel's paint from: the surface that is nearest to a place a fixed
//! way off. Finding that for every texel would take ten times as long as painting it. So it is found
//! for the points of a coarse lattice, and blended between them.

use std::sync::Mutex;

use glam::{UVec3, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use crate::{
    layers::Reader,
    mesh::{Mesh, SurfacePoint},
    tree::{BRICK_SIDE, Brick, Level},
};

/// The lattice's step, in bricks.
const STEP: u32 = 2;

/// A point of the lattice on a level, for a copy of the stroke, and on a wall, for an axis and a sheet.
type Node = (UVec3, u8, usize, Option<(usize, usize)>);

pub struct Cloner {
    /// In the cube.
    pub offset: Vec3,
    /// Positions and normals.
    sources: Mutex<FxHashMap<Node, (Vec3A, Vec3A)>>,
}

impl Cloner {
    pub fn new(offset: Vec3) -> Self {
        Self { offset, sources: Mutex::default() }
    }

    /// How far round the source of a dab's middle it may read, beyond the dab's radius.
    pub(super) fn margin(level: Level) -> f32 {
        (2 * STEP * BRICK_SIDE) as f32 * level.texel()
    }

    /// `offset` is that of the stroke's `copy`.
    #[inline(always)]
    pub(super) fn paint(
        &self,
        brick: &Brick,
        channel: Reader,
        (copy, offset): (usize, Vec3),
        paints: &mut [Vec4],
    ) {
        let (mesh, level, cell) = (channel.tree.mesh(), brick.key.level(), brick.key.place() / STEP);
        let (side, sheet) = (
            (STEP * BRICK_SIDE) as f32 * level.texel(),
            brick.wall.map(|wall| (wall.axis(), brick.key.sheet())),
        );
        let corners: [(Vec3A, Vec3A); 8] = std::array::from_fn(|corner| {
            let point = cell + (UVec3::splat(corner as u32) >> UVec3::new(0, 1, 2) & 1);
            let (node, aim, sources) =
                ((point, level.0, copy, sheet), point.as_vec3() * side + offset, || {
                    self.sources.lock().expect("no holder panics")
                });
            let known = sources().get(&node).copied();
            known.unwrap_or_else(|| {
                let source = nearest(mesh, brick, aim, f32::INFINITY, side)
                    .map_or((aim.into(), Vec3A::ZERO), |near| (near.position.into(), near.normal.into()));
                sources().insert(node, source);
                source
            })
        });
        let (normal, mut sampler) = (
            corners.iter().map(|corner| corner.1).sum::<Vec3A>().normalize_or_zero().to_vec3(),
            channel.sampler(),
        );
        brick.for_each_center(
            #[inline(always)]
            |rank, center| {
                let share = center / side - cell.as_vec3();
                let edge = |first: usize| corners[first].0.lerp(corners[first + 1].0, share.x);
                let [a, b, c, d] = [edge(0), edge(2), edge(4), edge(6)];
                let position = a.lerp(b, share.y).lerp(c.lerp(d, share.y), share.z).to_vec3();
                // Where the source bends, the blend of the corners lies a little off it.
                for texels in [0.0, 1.2, -1.2, 2.4, -2.4] {
                    if let Some(paint) = sampler.at(position + normal * (texels * level.texel()), normal) {
                        return paints[rank] = paint;
                    }
                }
                let paint = nearest(mesh, brick, position, side, side)
                    .and_then(|near| sampler.at(near.position, near.normal));
                paints[rank] = paint.unwrap_or_else(|| channel.channel.fill.to_paint());
            },
        );
    }
}

/// A sheet of a wall takes from its own side, if that is not much further than the nearest.
fn nearest(mesh: &Mesh, brick: &Brick, aim: Vec3, within: f32, further: f32) -> Option<SurfacePoint> {
    let nearest = mesh.nearest_within(aim.as_dvec3(), within, |_, _| true)?;
    let own_side = || {
        mesh.nearest_within(aim.as_dvec3(), nearest.position.distance(aim) + further, |face, _| {
            brick.holds(mesh.normal(face))
        })
    };
    Some(if brick.holds(nearest.normal) { nearest } else { own_side().unwrap_or(nearest) })
}
