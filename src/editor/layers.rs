//! The commands on the active model's layers.

use serde::Deserialize;

use super::{
    CommandError,
    outcome::{ensure, refuse},
};
use crate::{
    document::Document,
    layers::{self, Adjustment, BlendMode, Canvas, Change, Channel, Layer, LayerSettings, Room, Target},
};

/// Settings that replace a layer's own.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LayerChange {
    pub layer: Option<usize>,
    pub name: Option<String>,
    pub visible: Option<bool>,
    pub opacity: Option<f32>,
    pub blend: Option<BlendMode>,
    pub alpha_lock: Option<bool>,
    pub hue: Option<f32>,
    pub saturation: Option<f32>,
    pub brightness: Option<f32>,
}

impl LayerChange {
    /// Sets all of them.
    pub fn to(
        layer: usize,
        LayerSettings { name, visible, opacity, blend, alpha_lock, adjustment }: LayerSettings,
    ) -> Self {
        let [opacity, hue, saturation, brightness] =
            [opacity, adjustment.hue, adjustment.saturation, adjustment.brightness].map(Some);
        let (name, visible, blend, alpha_lock) = (Some(name), Some(visible), Some(blend), Some(alpha_lock));
        Self { layer: Some(layer), name, visible, opacity, blend, alpha_lock, hue, saturation, brightness }
    }
}

/// Refuses paint that the user would not see arrive.
pub fn paintable(canvas: &Canvas) -> Result<(), CommandError> {
    visible(&canvas.layers()[canvas.active().layer])
}

fn visible(Layer { settings, .. }: &Layer) -> Result<(), CommandError> {
    settings.visible.ok_or_else(|| CommandError::HiddenLayer(settings.name.clone()))
}

fn stack(document: &Document) -> &[Layer] {
    document.active_model().skin.layers()
}

fn insert(document: &mut Document, at: usize, layer: Layer) {
    document.change(Change::Splice { at, removed: 0, layers: vec![layer], active: at });
}

pub fn add(document: &mut Document, name: Option<String>) {
    let at = stack(document).len();
    let unused = || {
        (at + 1..)
            .map(|number| format!("Layer {number}"))
            .find(|new| stack(document).iter().all(|layer| layer.settings.name != *new))
    };
    insert(document, at, Layer::empty(name.or_else(unused).unwrap_or_default()));
}

pub fn duplicate(document: &mut Document, layer: Option<usize>) -> Result<(), CommandError> {
    let index = find(document, layer)?;
    let mut copy = stack(document)[index].clone();
    copy.settings.name += " copy";
    insert(document, index + 1, copy);
    Ok(())
}

pub fn select(document: &mut Document, layer: Option<usize>, mask: bool) -> Result<(), CommandError> {
    let target = Target { layer: find(document, layer)?, mask };
    ensure(document.canvas_mut(document.active_skin()).select(target), NO_MASK)
}

const NO_MASK: &str = "that layer has no mask; add one first";

pub fn set(document: &mut Document, change: LayerChange) -> Result<(), CommandError> {
    let layer = find(document, change.layer)?;
    let old = &stack(document)[layer].settings;
    let settings = LayerSettings {
        name: change.name.unwrap_or_else(|| old.name.clone()),
        visible: change.visible.unwrap_or(old.visible),
        opacity: change.opacity.unwrap_or(old.opacity),
        blend: change.blend.unwrap_or(old.blend),
        alpha_lock: change.alpha_lock.unwrap_or(old.alpha_lock),
        adjustment: Adjustment {
            hue: change.hue.unwrap_or(old.adjustment.hue),
            saturation: change.saturation.unwrap_or(old.adjustment.saturation),
            brightness: change.brightness.unwrap_or(old.adjustment.brightness),
        },
    };
    refuse(settings.fault())?;
    if settings != *old {
        document.change(Change::Settings { layer, settings });
    }
    Ok(())
}

pub fn reorder(document: &mut Document, layer: Option<usize>, to: usize) -> Result<(), CommandError> {
    let (from, to) = (find(document, layer)?, find(document, Some(to))?);
    if from != to {
        document.change(Change::Move { from, to });
    }
    Ok(())
}

pub fn merge(layer: Option<usize>, room: Room, document: &mut Document) -> Result<(), CommandError> {
    let upper = find(document, layer)?;
    ensure(upper > 0, "the bottom layer has none below it to merge into")?;
    let pair = &stack(document)[upper - 1..=upper];
    pair.iter().try_for_each(visible)?;
    room.take(pair.iter().map(Layer::bytes).sum())?;
    document.change(layers::merge_down(&document.active_model().skin, upper));
    Ok(())
}

pub fn remove(document: &mut Document, layer: Option<usize>) -> Result<(), CommandError> {
    let (at, active) = (find(document, layer)?, document.active_model().skin.active().layer);
    ensure(stack(document).len() > 1, "the last layer cannot be removed; add another first")?;
    document.change(Change::Splice {
        at,
        removed: 1,
        layers: Vec::new(),
        active: active - usize::from(active >= at && active > 0),
    });
    Ok(())
}

/// Adds one that shows everything, or removes it.
pub fn set_mask(document: &mut Document, layer: Option<usize>, wanted: bool) -> Result<(), CommandError> {
    let layer = find(document, layer)?;
    ensure(
        stack(document)[layer].mask.is_some() != wanted,
        if wanted { "that layer has a mask already" } else { NO_MASK },
    )?;
    document.change(Change::Mask { layer, mask: wanted.then(Channel::default) });
    Ok(())
}

/// The given layer if it exists, or else the active one.
fn find(document: &Document, layer: Option<usize>) -> Result<usize, CommandError> {
    let (index, last) =
        (layer.unwrap_or(document.active_model().skin.active().layer), stack(document).len() - 1);
    if index <= last { Ok(index) } else { Err(CommandError::NoSuchLayer { index, last }) }
}
