//! The texels that are joined to a point through colours like its own.
//!
//! It spreads from texel to texel across their faces, a wave of bricks at a time. A step into another
//! brick goes by position, so it finds whichever level and sheet is there. At the border it goes on
//! while the colour fades further away, because those texels are partly of the colour too, and would
//! be left as a halo.

use std::collections::VecDeque;

use glam::{IVec3, U8Vec3, UVec3, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    color::{Srgb, Texel},
    layers::{Canvas, Room, TooLarge},
    mesh::SurfacePoint,
    progress::Progress,
    tree::{BRICK_SIDE, BrickId, BrickKey, Detail},
};

/// A step does not lead onto a face that is turned further than this cosine: the far side of a wall.
const OPPOSED: f32 = -0.3;

/// A fading border is followed for so many texels.
const WIDEST_BORDER: u8 = 12;

pub struct Similar {
    color: Srgb,
    tolerance: u8,
    /// For each texel, its colour if it was reached, and else clear.
    found: FxHashMap<BrickKey, Box<[Texel]>>,
    /// The places of those bricks, and their ancestors.
    places: FxHashSet<BrickKey>,
}

/// A step into a brick.
struct Seed {
    place: BrickKey,
    texel: UVec3,
    normal: Vec3,
    border: Border,
}

/// How far a step has come into a border, and how much the colour differed before it.
#[derive(Clone, Copy, Default)]
struct Border {
    texels: u8,
    difference: u8,
}

impl Seed {
    fn at(detail: &Detail, position: Vec3, normal: Vec3, border: Border) -> Option<Self> {
        let level = detail.level_at(position);
        let texel = (position * level.resolution() as f32).floor().as_ivec3();
        Some(Self {
            place: BrickKey::at(level, texel >> BRICK_SIDE.ilog2(), 0)?,
            texel: texel.as_uvec3() % BRICK_SIDE,
            normal,
            border,
        })
    }
}

impl Similar {
    /// Colours count as alike if no sRGB channel differs from the first start's by more than `tolerance`.
    pub fn spread(
        canvas: &mut Canvas,
        starts: &[SurfacePoint],
        tolerance: u8,
        room: Room,
        progress: &Progress,
    ) -> Result<Self, TooLarge> {
        let color = canvas.sample(starts[0].position, starts[0].normal, None);
        let mut similar = Self { color, tolerance, found: Default::default(), places: Default::default() };
        let mut seeds: Vec<Seed> = starts
            .iter()
            .filter_map(|start| Seed::at(canvas.detail(), start.position, start.normal, Border::default()))
            .collect();
        let all = canvas.tree().mesh().area() / canvas.tree().mesh().fit().size.powi(2)
            * 1.5
            * f64::from(1 << canvas.level().0).powi(2);
        while !seeds.is_empty() && progress.is_wanted() {
            (similar.found.len() <= room.bricks(1)).ok_or(TooLarge(room))?;
            progress.report("Finding like colours", (similar.found.len() as f64 / all).min(1.0) as f32 / 2.0);
            seeds.sort_unstable_by_key(|seed| seed.place);
            let by_place = || seeds.chunk_by(|a, b| a.place == b.place);
            canvas.grow(by_place().map(|seeds| seeds[0].place));
            let tree = canvas.tree();
            let mut wave: Vec<_> = by_place()
                .flat_map(|seeds| tree.sheets_at(seeds[0].place).map(move |id| (id, seeds)))
                .map(|(id, seeds)| {
                    (
                        id,
                        seeds,
                        similar
                            .found
                            .remove(&tree[id].key)
                            .unwrap_or_else(|| vec![Texel::CLEAR; tree[id].texels()].into()),
                    )
                })
                .collect();
            let next = wave
                .par_iter_mut()
                .flat_map_iter(|(id, seeds, found)| {
                    spread_within(canvas, *id, seeds, (color, tolerance), found)
                })
                .collect();
            similar.found.extend(wave.into_iter().map(|(id, _, found)| (tree[id].key, found)));
            seeds = next;
        }
        for key in similar.found.keys() {
            let mut ancestors = std::iter::successors(Some(key.on_sheet(0)), |key| key.parent());
            ancestors.all(|place| similar.places.insert(place));
        }
        Ok(similar)
    }

    pub(super) fn is_near(&self, place: BrickKey) -> bool {
        self.places.contains(&place)
    }

    pub(super) fn found(&self, key: BrickKey) -> &[Texel] {
        self.found.get(&key).map_or(&[], |found| found)
    }

    /// A brick's paint with a new colour. On the border it replaces as much as can be of the old one.
    pub(super) fn replace(&self, key: BrickKey, color: Srgb, paints: &mut [Vec4]) {
        let (old, new) = (self.color.to_linear(), color.to_linear());
        for (paint, found) in paints.iter_mut().zip(self.found(key)) {
            let on_border = || {
                let own = found.rgb().to_linear();
                let other = ((own - old) / (1.0 - old).max(Vec3::splat(1e-6)))
                    .max((old - own) / old.max(Vec3::splat(1e-6)));
                (own + (new - old) * (1.0 - other.max_element())).clamp(Vec3::ZERO, Vec3::ONE)
            };
            *paint = if difference(found.rgb(), self.color) <= self.tolerance { new } else { on_border() }
                .extend(1.0);
        }
    }
}

fn difference(Srgb(a): Srgb, Srgb(b): Srgb) -> u8 {
    (U8Vec3::from(a).max(b.into()) - U8Vec3::from(a).min(b.into())).max_element()
}

/// Returns the steps that lead out of the brick.
fn spread_within(
    canvas: &Canvas,
    id: BrickId,
    seeds: &[Seed],
    (color, tolerance): (Srgb, u8),
    found: &mut [Texel],
) -> Vec<Seed> {
    let (brick, mut out) = (&canvas.tree()[id], Vec::new());
    let (normals, texels) = (brick.normals(canvas.tree().mesh()), canvas.composite().get(id));
    let accepts = |seed: &&Seed| {
        let unseen = brick.rank(seed.texel).filter(|&rank| found[rank] == Texel::CLEAR);
        unseen.is_some_and(|rank| {
            normals[rank].is_two_sided() || normals[rank].direction().dot(seed.normal) > OPPOSED
        })
    };
    let mut pending: VecDeque<(UVec3, Border)> =
        seeds.iter().filter(accepts).map(|seed| (seed.texel, seed.border)).collect();
    while let Some((texel, border)) = pending.pop_front() {
        let Some(rank) = brick.rank(texel).filter(|&rank| found[rank] == Texel::CLEAR) else { continue };
        let own = texels.map_or(canvas.composite().background(), |texels| texels.get(rank)).rgb();
        let difference = difference(own, color);
        if border.texels == WIDEST_BORDER || border.texels > 0 && difference <= border.difference {
            continue;
        }
        found[rank] = Texel::opaque(own);
        let border = if difference <= tolerance {
            Border::default()
        } else {
            Border { texels: border.texels + 1, difference }
        };
        let normal = || if normals[rank].is_two_sided() { Vec3::ZERO } else { normals[rank].direction() };
        out.extend(brick.wall.map(|_| Seed {
            place: brick.key.on_sheet(0),
            texel,
            normal: normal(),
            border,
        }));
        for step in IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let next = (texel.as_ivec3() + step).as_uvec3();
            if next.max_element() < BRICK_SIDE {
                pending.push_back((next, border));
                continue;
            }
            let (size, step) = (brick.key.level().texel(), step.as_vec3());
            let beyond = (Vec3::from(brick.key.corner()) + texel.as_vec3() + 0.5 + 0.75 * step) * size;
            // Four finer texels lie against one face.
            let quarters = if canvas.detail().level_at(beyond) > brick.key.level() { 4 } else { 1 };
            let (u, v) = (glam::Vec3Swizzles::yzx(step), glam::Vec3Swizzles::zxy(step));
            let points = [u + v, u - v, v - u, -u - v]
                .into_iter()
                .take(quarters)
                .map(|aside| beyond + aside * size / 4.0);
            out.extend(points.filter_map(|point| Seed::at(canvas.detail(), point, normal(), border)));
        }
    }
    out
}
