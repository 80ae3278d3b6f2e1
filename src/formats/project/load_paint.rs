//! Reading a canvas: its layers, and the masks that their bricks must fit.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    unpacking::{Unpacker, damaged},
    *,
};
use crate::{
    color::Texel,
    formats::Fault,
    layers::{Canvas, Channel, Layer, LayerSettings, Target},
    progress::Progress,
    tree::{BRICK_TEXELS, Detail, Level, Mask, Sheets, Texels, Tree},
};

/// A mask becomes a brick of the tree, and a brick's record an entry in its layer.
const MASK_GROWTH: usize = 2;
const BRICK_GROWTH: usize = 4;

pub fn load_canvas(
    unpacker: &Unpacker,
    mut entry: CanvasEntry,
    mut tree: Tree,
    progress: &Progress,
) -> Result<Canvas, Fault> {
    progress.report("Unpacking the paint", 0.3);
    let level = Level::with_resolution(entry.resolution)
        .ok_or_else(|| damaged(format!("{} is not a resolution", entry.resolution)))?;
    if entry.base_color.is_none() != tree.is_solid() || tree.is_solid() && entry.masks.1 + entry.refined.1 > 0
    {
        return Err(damaged("a skin has a base colour and masks, and an interior has neither"));
    }
    let patches: Vec<PatchEntry> = entry.channels().flat_map(|channel| channel.patches.clone()).collect();
    let layers = entry.layers.into_iter().map(|layer| unpacker.spare(load_layer(unpacker, layer)));
    let mut layers: Vec<Layer> = layers.filter_map(Result::transpose).collect::<Result<_, _>>()?;
    let top = layers.len().checked_sub(1).ok_or_else(|| damaged("it has no layers"))?;
    unpacker.check(entry.active_layer <= top, "its active layer does not exist")?;

    let misfit = "its bricks do not fit its resolution";
    let refined: Option<Vec<Vec<StoredKey>>> =
        unpacker.groups(entry.refined, "refinement", 1)?.into_iter().collect();
    let refined = match refined {
        Some(keys) => keys.concat().into_iter().map(StoredKey::get).collect(),
        None => Some(places_above(&layers, level)),
    };
    let detail =
        refined.and_then(|places| Detail::with_refined(level, &places)).ok_or_else(|| damaged(misfit))?;
    let mut plant_run = |masks, walls| -> Result<bool, Fault> {
        Ok(plant(
            &mut tree,
            &detail,
            &unpacker.records(masks, "masks that can be made anew", MASK_GROWTH)?,
            &unpacker.records(walls, "walls", 1)?,
        ))
    };
    unpacker.check(plant_run(entry.masks, entry.walls)?, misfit)?;
    // Some of a patch's bricks may have been refined or coarsened since.
    patches.iter().try_for_each(|patch| plant_run(patch.masks, patch.walls).map(drop))?;

    for layer in &mut layers {
        let name = layer.settings.name.clone();
        for channel in [Some(&mut layer.color), layer.mask.as_mut()].into_iter().flatten() {
            if channel.bricks.par_iter().all(|(&key, texels)| fits(key, texels, &tree, &detail)) {
                continue;
            }
            // Masks follow from the mesh, unless another version of Octopaint made them.
            tree.grow(
                channel.bricks.keys().copied().filter(|&key| unpacker.rescues() && detail.is_leaf(key)),
            );
            let lost = channel.bricks.extract_if(|&key, texels| !fits(key, texels, &tree, &detail)).count();
            unpacker.check(
                lost == 0,
                format!("layer {name:?} does not fit the masks, in {lost} bricks of paint"),
            )?;
        }
    }
    progress.report("Blending the layers", 0.6);
    let mut canvas = Canvas::new(tree, detail, entry.base_color, layers);
    canvas.select(Target::color(entry.active_layer));
    Ok(canvas)
}

fn load_layer(unpacker: &Unpacker, entry: LayerEntry) -> Result<Layer, Fault> {
    let LayerEntry { name, visible, opacity, blend, alpha_lock, adjustment, mut channels } = entry;
    let (what, mut layer) = (format!("layer {name:?}"), Layer::empty(name.clone()));
    let settings = LayerSettings { name, visible, opacity, blend, alpha_lock, adjustment };
    match settings.fault() {
        Some(fault) => unpacker.check(false, format!("in {what}, {fault}"))?,
        None => layer.settings = settings,
    }
    let [color, mask] = [COLOR_CHANNEL, MASK_CHANNEL]
        .map(|name| channels.remove(name).map(|entry| load_channel(unpacker, entry, &what)));
    let unknown =
        || damaged(format!("{what} must have the channel {COLOR_CHANNEL:?}, and may have {MASK_CHANNEL:?}"));
    Ok(Layer {
        color: color.filter(|_| channels.is_empty()).ok_or_else(unknown)??,
        mask: mask.transpose()?,
        ..layer
    })
}

fn load_channel(unpacker: &Unpacker, entry: ChannelEntry, what: &str) -> Result<Channel, Fault> {
    let mut channel = Channel::filled(Texel(u32::from_le_bytes(entry.fill)));
    for (bricks, texels) in [(entry.bricks, entry.texels)]
        .into_iter()
        .chain(entry.patches.iter().map(|patch| (patch.bricks, patch.texels)))
    {
        let (bricks, values) =
            (unpacker.groups(bricks, what, BRICK_GROWTH)?, unpacker.groups(texels, what, 1)?);
        let lost: usize = bricks
            .iter()
            .zip(&values)
            .filter(|(_, values)| values.is_none())
            .flat_map(|(bricks, _)| bricks)
            .map(Vec::len)
            .sum();
        unpacker.check(lost == 0, format!("{what} has lost {lost} bricks of paint"))?;
        let whole = bricks
            .par_iter()
            .zip(&values)
            .filter_map(|(bricks, values)| bricks.as_ref().zip(values.as_ref()));
        let groups: Vec<Option<packing::Bricks>> =
            whole.map(|(bricks, values)| deal_out(bricks, values)).collect();
        let adds_up = bricks.len() == values.len() && groups.iter().all(Option::is_some);
        unpacker.check(adds_up, format!("the bricks and texels of {what} do not add up"))?;
        channel.bricks.reserve(groups.iter().flatten().map(Vec::len).sum());
        groups.into_iter().flatten().flatten().for_each(|(key, texels)| _ = channel.set(key, texels));
    }
    Ok(channel)
}

/// Gives each brick its values, if they all add up.
fn deal_out(bricks: &[BrickRecord], mut values: &[Texel]) -> Option<packing::Bricks> {
    let dealt = bricks.iter().map(|record| {
        let (key, own) = (record.key.get()?, values.split_off(..record.values as usize)?);
        Some((key, (!own.is_empty()).then(|| Texels::new(own))))
    });
    dealt.collect::<Option<_>>().filter(|_| values.is_empty())
}

fn fits(key: BrickKey, texels: &Texels, tree: &Tree, detail: &Detail) -> bool {
    let count = if tree.is_solid() {
        (key.sheet() == 0).then_some(BRICK_TEXELS)
    } else {
        tree.find(key).map(|id| tree[id].texels())
    };
    detail.is_leaf(key) && count.is_some_and(|count| [1, count].contains(&texels.stored().len()))
}

/// What must be refined for all of the layers' bricks to be leaves.
fn places_above(layers: &[Layer], base: Level) -> Vec<BrickKey> {
    let ancestors = |key: BrickKey| {
        std::iter::successors(key.on_sheet(0).parent(), |place| place.parent())
            .take_while(move |place| place.level() >= base)
    };
    layers.iter().flat_map(Layer::keys).flat_map(ancestors).collect::<FxHashSet<_>>().into_iter().collect()
}

/// Puts into a tree those stored masks that are of leaves and, on a wall, come in twos. Returns whether all did.
fn plant(tree: &mut Tree, detail: &Detail, masks: &[MaskRecord], walls: &[WallRecord]) -> bool {
    let keyed = || {
        masks.iter().filter_map(|record| Some((record.key.get()?, bytemuck::cast::<_, Mask>(record.mask))))
    };
    let walls: FxHashMap<BrickKey, Wall> =
        walls.iter().filter_map(|record| Some((record.key.get()?, record.wall))).collect();
    let seconds: FxHashMap<BrickKey, Mask> = keyed().filter(|(key, _)| key.sheet() == 1).collect();
    let mut planted = 0;
    for (place, first) in keyed().filter(|&(key, _)| key.sheet() == 0 && detail.is_leaf(key)) {
        let (wall, second) = (walls.get(&place).copied(), seconds.get(&place.on_sheet(1)).copied());
        if wall.is_none_or(Wall::is_sound) && wall.is_some() == second.is_some() && !tree.is_solid() {
            tree.insert(
                place,
                Sheets::new(wall, [Some(first), second].into_iter().flatten().map(|mask| (mask, None))),
            );
            planted += 1 + usize::from(wall.is_some());
        }
    }
    planted == masks.len()
}
