//! Pigment into texels.
//!
//! Each texel takes a smooth blend of the cells round it that are on its own side. Paint ends where
//! half of them have pigment, which is a crisp curve at the paint's resolution, and is darker just
//! inside that, as a drying drop draws pigment to its edge. `shaders/liquid_look.wgsl` shows wet
//! liquid by the same rule.

use glam::{U8Vec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    UNIT,
    cells::{Cells, brick_at},
};
use crate::{
    color::Texel,
    document::{LiquidSettings, WetCell},
    lanes::*,
    layers::{Canvas, Change, Room, TooLarge},
    tree::{BRICK_SIDE, Brick, BrickBuffer, BrickKey, Level, Normalx16, Texels},
};

/// How far a cell's pigment is felt, in cells.
pub const SPLAT_RADIUS: f32 = 2.2;

/// How thickness turns into colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// A cell with this thickness, in cells, counts as wholly stained.
    pub trace: f32,
    /// A thickness `t` covers `x / (1 + x)`, where `x` is `t` times this.
    pub density: f32,
}

impl Look {
    pub(super) fn new(settings: &LiquidSettings, film: f32) -> Self {
        Self { trace: film, density: settings.pigment.powi(2) / (1.001 - settings.pigment) / film }
    }
}

/// What one cell adds to the blend.
struct Splat {
    position: Vec3A,
    normal: Option<Vec3A>,
    /// Colour times presence, and presence.
    tint: Vec4,
    thickness: f32,
}

/// All that a run holds, wet or dried, off the GPU.
pub struct Pigment {
    pub(super) cells: Cells,
    pub(super) level: Level,
    /// Both by cell, as far as the GPU has them.
    pub(super) areas: Vec<f32>,
    pub(super) contents: Vec<WetCell>,
    pub(super) look: Look,
}

impl Pigment {
    /// The change that puts it into the skin's active layer.
    pub fn to_paint(&self, skin: &mut Canvas, room: Room) -> Result<Option<Change>, TooLarge> {
        let &Self { ref cells, level, ref areas, ref contents, look } = self;
        let mesh = std::sync::Arc::clone(skin.tree().mesh());
        let splat = |index: usize| {
            let (cell, content) =
                (&cells.all[index], contents.get(index).copied().unwrap_or(bytemuck::Zeroable::zeroed()));
            let thickness = |mass: u32| if mass == 0 { 0.0 } else { mass as f32 / (UNIT * areas[index]) };
            let (wet, dried) = (thickness(content.wet), thickness(content.dried));
            let color = |[r, g, b, _]: [u16; 4]| glam::U16Vec3::new(r, g, b).as_vec3() / 65535.0;
            let color = color(content.dried_color)
                .lerp(color(content.wet_color), wet / (wet + dried.min(0.2 * look.trace) + 1e-9));

            Splat {
                position: cell.position,
                normal: (!cell.on_sheet).then(|| cell.wound_normal(&mesh)),
                tint: color.extend(1.0) * ((wet + dried) / look.trace).min(1.0),
                thickness: wet + dried,
            }
        };

        let stained =
            contents.iter().zip(&cells.all).filter(|(content, _)| content.wet > 0 || content.dried > 0);
        let stained: FxHashSet<BrickKey> =
            stained.filter_map(|(_, cell)| brick_at(level, cell.position)).collect();
        let near: FxHashSet<BrickKey> = stained.into_iter().flat_map(BrickKey::around).collect();
        let with_ancestors: FxHashSet<BrickKey> =
            near.iter().flat_map(|&key| std::iter::successors(Some(key), |key| key.parent())).collect();
        let ids = skin
            .bricks_within(true, room.bricks(1), |key| key.level() > level || with_ancestors.contains(&key))
            .ok_or(TooLarge(room))?;

        let tree = skin.tree();
        let bricks = ids.par_iter().filter_map(|&id| {
        let brick = &tree[id];
let cells_per_texel = level.resolution() as f32 * brick.key.level().texel();
        let (min, max) = (brick.key.corner() * cells_per_texel - SPLAT_RADIUS, (brick.key.corner() + BRICK_SIDE as f32) * cells_per_texel + SPLAT_RADIUS);
        let splats: Vec<Splat> = cells.within(level, min, max).map(splat).collect();
        let before = skin.active_channel().texels(brick.key);
        let after = splats.iter().any(|splat| splat.thickness > 0.0).then(|| {
            vectorized!(simd => blend(simd, (brick, brick.normals(&mesh)), (&before, skin.is_alpha_locked()), (&splats, cells_per_texel), look))
        })?;
        (after != before).then_some((brick.key, Some(after)))
    });
        let bricks: Vec<_> = bricks.collect();
        Ok((!bricks.is_empty()).then(|| Change::bricks(skin.active(), bricks)))
    }
}

#[inline(always)]
fn blend<S: Simd>(
    simd: S,
    (brick, normals): (&Brick, &[crate::tree::PackedNormal]),
    (before, locked): (&Texels, bool),
    (splats, cells_per_texel): (&[Splat], f32),
    look: Look,
) -> Texels {
    let (mut texels, mut places) =
        (BrickBuffer::default(), vec![Vec3::ZERO; brick.texels().next_multiple_of(LANES)]);
    before.copy_to(texels.first(brick.texels()));
    brick.mask.for_each(|rank, [x, y, z, _]| places[rank] = U8Vec3::new(x, y, z).as_vec3());
    for ((run, places), normals) in texels.0.iter_mut().zip(places.chunks(LANES)).zip(normals.chunks(LANES)) {
        let places =
            Vec3x16::load(simd, &[0, 1, 2].map(|axis| std::array::from_fn(|lane| places[lane][axis])));
        let positions =
            places.offset(Vec3::from(brick.key.corner()) + 0.5).scale(splat(simd, cells_per_texel));
        let words: [i32; LANES] =
            std::array::from_fn(|lane| normals.get(lane).map_or(0, |normal| normal.0.into()));
        let normals = Normalx16::unpack(i32x16::load_array(simd, words));
        let zero = splat(simd, 0.0);
        let (mut color, mut presence, mut thickness, mut total) =
            (Vec3x16([zero; 3]), zero, zero, splat(simd, 1e-6));
        for one in splats {
            let offset = positions.offset(-Vec3::from(one.position));
            let falloff = (offset.dot(offset) * -SPLAT_RADIUS.powi(-2) + 1.0).max(0.0);
            let mut weight = falloff * falloff;
            if let Some(normal) = one.normal {
                weight = (normals.direction.along(normal.into()).simd_gt(-0.3) | normals.two_sided)
                    .select(weight, zero);
            }
            color = color.minus(Vec3x16::splat(simd, -one.tint.truncate()).scale(weight));
            (presence, thickness, total) =
                (presence + weight * one.tint.w, thickness + weight * one.thickness, total + weight);
        }
        let (share, depth) = (presence / total, thickness / presence.max(1e-6) * look.density);
        let edge = -ease((share - 0.5) * 2.2) + 1.0;
        let depth = depth * (edge + 1.0);
        let alpha = ease((share - 0.42) * 6.0) * depth / (depth + 1.0);
        let color = color.scale((edge * -0.35 + 1.0) / presence.max(1e-6));
        *run = Texelx16::load(simd, run).painted(color, alpha, locked).to_array();
    }
    let values: &[Texel] = texels.first(brick.texels());
    Texels::new(values)
}
