//! The texels that are joined to a point through colours like its own.
//!
//! It spreads from texel to texel across their faces, a wave of bricks at a time. A step into another
//! brick goes by position, so it finds whichever level and sheet is there.

use glam::{IVec3, U8Vec3, UVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    color::Srgb,
    layers::{Canvas, Room, TooLarge},
    mesh::SurfacePoint,
    progress::Progress,
    tree::{BRICK_SIDE, BrickId, BrickKey, Detail},
};

/// A step does not lead onto a face that is turned further than this cosine: the far side of a wall.
const OPPOSED: f32 = -0.3;

#[derive(Default)]
pub struct Similar {
    /// For each texel: 255 if it was reached, less if it is on the border, and else 0.
    shares: FxHashMap<BrickKey, Box<[u8]>>,
    /// The places of those bricks, and their ancestors.
    places: FxHashSet<BrickKey>,
}

/// A step into a brick.
struct Seed {
    place: BrickKey,
    texel: UVec3,
    normal: Vec3,
}

impl Seed {
    fn at(detail: &Detail, position: Vec3, normal: Vec3) -> Option<Self> {
        let level = detail.level_at(position);
        let texel = (position * level.resolution() as f32).floor().as_ivec3();
        Some(Self {
            place: BrickKey::at(level, texel >> BRICK_SIDE.ilog2(), 0)?,
            texel: texel.as_uvec3() % BRICK_SIDE,
            normal,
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
        let (mut similar, color) =
            (Self::default(), canvas.sample(starts[0].position, starts[0].normal, None));
        let mut seeds: Vec<Seed> = starts
            .iter()
            .filter_map(|start| Seed::at(canvas.detail(), start.position, start.normal))
            .collect();
        let all = canvas.tree().mesh().area() / canvas.tree().mesh().fit().size.powi(2)
            * 1.5
            * f64::from(1 << canvas.level().0).powi(2);
        while !seeds.is_empty() && progress.is_wanted() {
            (similar.shares.len() <= room.bricks(1)).then_some(()).ok_or(TooLarge(room))?;
            progress
                .report("Finding like colours", (similar.shares.len() as f64 / all).min(1.0) as f32 / 2.0);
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
                            .shares
                            .remove(&tree[id].key)
                            .unwrap_or_else(|| vec![0; tree[id].texels()].into()),
                    )
                })
                .collect();
            let next = wave
                .par_iter_mut()
                .flat_map_iter(|(id, seeds, shares)| {
                    spread_within(canvas, *id, seeds, (color, tolerance), shares)
                })
                .collect();
            similar.shares.extend(wave.into_iter().map(|(id, _, shares)| (tree[id].key, shares)));
            seeds = next;
        }
        for key in similar.shares.keys() {
            let mut ancestors = std::iter::successors(Some(key.on_sheet(0)), |key| key.parent());
            ancestors.all(|place| similar.places.insert(place));
        }
        Ok(similar)
    }

    pub(super) fn is_near(&self, place: BrickKey) -> bool {
        self.places.contains(&place)
    }

    pub(super) fn shares(&self, key: BrickKey) -> &[u8] {
        self.shares.get(&key).map_or(&[], |shares| shares)
    }
}

/// Returns the steps that lead out of the brick.
fn spread_within(
    canvas: &Canvas,
    id: BrickId,
    seeds: &[Seed],
    (color, tolerance): (Srgb, u8),
    shares: &mut [u8],
) -> Vec<Seed> {
    let (brick, mut out) = (&canvas.tree()[id], Vec::new());
    let (normals, texels) = (brick.normals(canvas.tree().mesh()), canvas.composite().get(id));
    let accepts = |seed: &&Seed| {
        let unseen = brick.rank(seed.texel).filter(|&rank| shares[rank] == 0);
        unseen.is_some_and(|rank| {
            normals[rank].is_two_sided() || normals[rank].direction().dot(seed.normal) > OPPOSED
        })
    };
    let mut pending: Vec<UVec3> = seeds.iter().filter(accepts).map(|seed| seed.texel).collect();
    while let Some(texel) = pending.pop() {
        let Some(rank) = brick.rank(texel).filter(|&rank| shares[rank] == 0) else { continue };
        let own = texels.map_or(canvas.composite().background(), |texels| texels.get(rank)).rgb();
        let (own, wanted) = (U8Vec3::from(own.0), U8Vec3::from(color.0));
        let difference = (own.max(wanted) - own.min(wanted)).max_element();
        // A texel on the border is partly of the colour that is being replaced.
        shares[rank] = if difference <= tolerance { u8::MAX } else { (u8::MAX - difference).max(1) };
        if difference > tolerance {
            continue;
        }
        let normal = || if normals[rank].is_two_sided() { Vec3::ZERO } else { normals[rank].direction() };
        out.extend(brick.wall.map(|_| Seed { place: brick.key.on_sheet(0), texel, normal: normal() }));
        for step in IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let next = (texel.as_ivec3() + step).as_uvec3();
            if next.max_element() < BRICK_SIDE {
                pending.push(next);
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
            out.extend(points.filter_map(|point| Seed::at(canvas.detail(), point, normal())));
        }
    }
    out
}
