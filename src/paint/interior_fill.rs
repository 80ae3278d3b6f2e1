//! Filling the inside of a model, or of one of its parts.

use std::sync::Arc;

use glam::{IVec3, U8Vec3, UVec2, UVec3, Vec3};
use rayon::prelude::*;
use serde::Deserialize;

use super::{nearest_site::Sites, parts::Rows};
use crate::{
    color::{Srgb, Texel},
    layers::{Canvas, Change, Channel},
    mesh::Mesh,
    progress::Progress,
    tree::{BRICK_SIDE, BRICK_TEXELS, BrickKey, Level, Mask, Texels, Tree, mask_of},
};

/// A fill runs this many texels out into the air, so that filtering and the next coarser level
/// find its colour at the edge of a cap.
const SPILL: f32 = 4.0;

/// A band fades into the next over this many texels, so that its border is smooth.
const BORDER: f32 = 2.0;

/// A layer under the surface.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Band {
    /// Where it ends, from the surface, in the model's units.
    pub depth: f64,
    pub color: Srgb,
}

#[derive(Clone)]
pub enum Filling {
    /// Bands from the surface inwards, which may be none, and then one colour.
    Bands {
        bands: Vec<Band>,
        core: Srgb,
    },
    NearestSkin,
}

impl Filling {
    /// About how much memory it takes: a layer's texel and the composite's, wherever bricks are not uniform.
    pub fn bytes(&self, interior: &Canvas) -> usize {
        let (mesh, side) = (interior.tree().mesh(), f64::from(interior.level().resolution()));
        let (volume, texel) = (
            mesh.solid().parts().iter().map(|part| part.volume).sum::<f64>() * side.powi(3),
            mesh.fit().size / side,
        );
        let shell = |band: &Band| mesh.area() / texel.powi(2) * (band.depth / texel + f64::from(BRICK_SIDE));
        let texels = if let Self::Bands { bands, .. } = self {
            bands.last().map_or(0.0, shell).min(volume)
        } else {
            volume
        };
        (texels * 2.0 * size_of::<Texel>() as f64) as usize
    }
}

/// The change that fills `interior`. Where parts overlap, a place belongs to the innermost.
pub fn fill_interior(
    skin: &Canvas,
    interior: &Canvas,
    part: Option<u32>,
    filling: &Filling,
    progress: &Progress,
) -> Change {
    let (mesh, level, layer) = (interior.tree().mesh(), interior.level(), interior.active().layer);
    let part = part.filter(|_| mesh.solid().parts().len() > 1);
    if let (None, &Filling::Bands { ref bands, core }) = (part, filling)
        && bands.is_empty()
    {
        return Change::Color { layer, color: Channel::filled(Texel::opaque(core)) };
    }
    let texel = mesh.fit().size / f64::from(level.resolution());
    let sites = surface_sites(skin, mesh, level, part);
    // Only the bricks round the part are looked at, as a stack of squares.
    let places = || sites.iter().map(|(place, _)| *place);
    let low = places().fold(UVec3::MAX, UVec3::min).saturating_sub(UVec3::splat(SPILL as u32)) / BRICK_SIDE;
    let high = ((places().fold(UVec3::ZERO, UVec3::max) + SPILL as u32) / BRICK_SIDE + 1)
        .min(UVec3::splat(1 << level.0));
    let bricks = high.saturating_sub(low).truncate().max_element();
    let corner = low.truncate().min(UVec2::splat((1 << level.0) - bricks)).extend(0);
    let filler = Filler {
        mesh,
        level,
        part,
        corner,
        bricks,
        sites: Sites::new(
            bricks * BRICK_SIDE,
            sites.iter().map(|&(place, color)| (place - corner * BRICK_SIDE, color)),
        ),
        ramp: match *filling {
            Filling::Bands { ref bands, core } => Some(ramp(bands, core, texel, level)),
            Filling::NearestSkin => None,
        },
        before: &interior.layers()[layer].color,
    };
    let slabs = (low.z..high.z).into_par_iter().filter(|_| progress.is_wanted());
    let bricks =
        slabs.map(|z| filler.slab(z)).inspect(|_| progress.step("Filling", high.z - low.z)).flatten_iter();
    Change::bricks(interior.active(), bricks.collect::<Vec<_>>())
}

/// The texels that the part's surface crosses, each with the skin's colour there.
fn surface_sites(skin: &Canvas, mesh: &Arc<Mesh>, level: Level, part: Option<u32>) -> Vec<(UVec3, Texel)> {
    let (solid, simple) = (mesh.solid(), mesh.solid().shell_count() == 1);
    let mut surface = Tree::new(Arc::clone(mesh));
    let bricks = surface.select(level, false, usize::MAX, |_| true).unwrap_or_default();
    let sites = bricks.par_iter().flat_map_iter(|&id| {
        let (key, mut sites) = (surface[id].key, Vec::new());
        let bounds_it = |face| solid.enclosed_by(face).is_some_and(|own| part.is_none_or(|part| part == own));
        let mask = if simple { surface[id].mask } else { mask_of(mesh, &surface[id], bounds_it) };
        mask.for_each(|_, [x, y, z, _]| {
            let place = key.place() * BRICK_SIDE + U8Vec3::new(x, y, z).as_uvec3();
            let center = (place.as_vec3() + 0.5) / level.resolution() as f32;
            let normal = surface[id].wall.map_or(Vec3::ZERO, |wall| wall.normal(key.sheet()));
            let color = skin.sample_level(center, normal, level.0.into());
            sites.push((place, Texel::opaque(Srgb::from_linear(color.truncate()))));
        });
        sites
    });
    let mut sites: Vec<_> = sites.collect();
    if part.is_none() && !simple {
        drop_buried(&mut sites, mesh, level);
    }
    sites
}

/// Faces that lie within another part, or against it, are not the whole model's surface.
fn drop_buried(sites: &mut Vec<(UVec3, Texel)>, mesh: &Mesh, level: Level) {
    let side = level.resolution();
    let slice = |z: u32| {
        let rows = Rows::new(mesh, level, UVec3::Z * z, |_| true, false);
        (0..side as usize)
            .map(|y| rows.row(y, side as usize).map(|(run, _)| run).collect::<Vec<_>>())
            .collect::<Vec<_>>()
    };
    let slices: Vec<_> = (0..side).into_par_iter().map(slice).collect();
    let is_inside = |place: IVec3| {
        let row = slices.get(place.z as usize).and_then(|rows| rows.get(place.y as usize));
        row.is_some_and(|runs| runs.iter().any(|run| run.contains(&(place.x as usize))))
    };
    // The centre of a texel that the surface crosses is less than two texels from the air.
    let around = || IVec3::AXES.into_iter().flat_map(|axis| [-2, -1, 1, 2].map(|steps| axis * steps));
    sites.retain(|(place, _)| !around().all(|step| is_inside(place.as_ivec3() + step)));
}

/// The colour at each squared distance in texels from the nearest site.
fn ramp(bands: &[Band], core: Srgb, texel: f64, level: Level) -> Vec<Texel> {
    // Of the many sites round about, the nearest lies under the surface by about this much.
    const SITE_DEPTH: f32 = 0.6;
    let deepest = bands.last().map_or(0.0, |band| band.depth / texel).min(level.resolution().into()) as f32;
    let color = |squared: u32| {
        let depth = (squared as f32).sqrt() + SITE_DEPTH;
        let over = |inner: Vec3, band: &Band| {
            let beyond = ((depth - (band.depth / texel) as f32) / BORDER + 0.5).clamp(0.0, 1.0);
            band.color.to_linear().lerp(inner, beyond)
        };
        Texel::opaque(Srgb::from_linear(bands.iter().rev().fold(core.to_linear(), over)))
    };
    (0..=(deepest + BORDER).powi(2) as u32).map(color).collect()
}

struct Filler<'a> {
    mesh: &'a Mesh,
    level: Level,
    part: Option<u32>,
    /// The lowest brick of the square at z = 0, and the square's side in bricks.
    corner: UVec3,
    bricks: u32,
    sites: Sites<Texel>,
    /// None for the sites' own colours.
    ramp: Option<Vec<Texel>>,
    before: &'a Channel,
}

impl Filler<'_> {
    /// The changed bricks at one z.
    fn slab(&self, z: u32) -> Vec<(BrickKey, Option<Texels>)> {
        let slices: Vec<Vec<Texel>> =
            (0..BRICK_SIDE).map(|within| self.slice(z * BRICK_SIDE + within)).collect();
        let (side, bricks) = ((self.bricks * BRICK_SIDE) as usize, self.bricks);
        let brick = |index: u32| {
            let place = UVec3::new(index % bricks, index / bricks, z);
            let key = BrickKey::new(self.level, self.corner + place, 0);
            let (corner, before) = ((place * BRICK_SIDE).as_usizevec3(), self.before.texels(key));
            let (mut values, mut changed) = ([Texel::CLEAR; BRICK_TEXELS], false);
            Mask::FULL.for_each(|rank, [x, y, z, _]| {
                let new =
                    slices[usize::from(z)][(corner.y + usize::from(y)) * side + corner.x + usize::from(x)];
                values[rank] = if new == Texel::CLEAR { before.get(rank) } else { new };
                changed |= new != Texel::CLEAR;
            });
            changed.then(|| (key, Some(Texels::new(&values))))
        };
        (0..bricks * bricks).filter_map(brick).collect()
    }

    /// Row by row; clear where nothing is filled.
    fn slice(&self, z: u32) -> Vec<Texel> {
        let (side, nearest) = ((self.bricks * BRICK_SIDE) as usize, self.sites.slice(z));
        let rows = Rows::new(self.mesh, self.level, (self.corner * BRICK_SIDE).with_z(z), |_| true, false);
        let color = |nearest: Option<(u32, Texel)>| match (&self.ramp, nearest) {
            (_, None) => Texel::CLEAR,
            (Some(ramp), Some((squared, _))) => ramp[(squared as usize).min(ramp.len() - 1)],
            (None, Some((_, color))) => color,
        };
        let spilt = |&nearest: &Option<(u32, Texel)>| {
            color(nearest.filter(|&(squared, _)| squared as f32 <= SPILL * SPILL).map(|(_, own)| (0, own)))
        };
        let mut texels: Vec<Texel> = nearest.iter().map(spilt).collect();
        for (y, (texels, nearest)) in texels.chunks_mut(side).zip(nearest.chunks(side)).enumerate() {
            for (run, part) in rows.row(y, side) {
                let own = self.part.is_none_or(|own| own == part);
                run.for_each(|x| texels[x] = if own { color(nearest[x]) } else { Texel::CLEAR });
            }
        }
        texels
    }
}
