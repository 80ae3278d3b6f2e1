//! The commands on the active model's layers.

use super::{CommandError, outcome::ensure};
use crate::{
    color::{Srgb, Texel},
    document::Document,
    layers::{Canvas, Change, Channel, Layer, LayerSettings},
};

/// Refuses paint that the user would not see arrive.
pub fn paintable(canvas: &Canvas) -> Result<(), CommandError> {
    let settings = &canvas.layers()[canvas.active()].settings;
    if settings.visible { Ok(()) } else { Err(CommandError::HiddenLayer(settings.name.clone())) }
}

pub fn fill(document: &mut Document, color: Srgb) -> Result<(), CommandError> {
    let skin = &document.active_model().skin;
    paintable(skin)?;
    document.change(Change::Color { layer: skin.active(), color: Channel::filled(Texel::opaque(color)) });
    Ok(())
}

pub fn add(document: &mut Document, name: Option<String>) {
    let index = document.active_model().skin.layers().len();
    let layer = Layer::empty(name.unwrap_or_else(|| format!("Layer {}", index + 1)));
    document.change(Change::Insert { index, layer });
}

pub fn select(document: &mut Document, layer: usize) -> Result<(), CommandError> {
    let layer = find(document, Some(layer))?;
    document.canvas_mut(document.active_skin()).select(layer);
    Ok(())
}

pub fn set(
    document: &mut Document,
    layer: Option<usize>,
    name: Option<String>,
    visible: Option<bool>,
) -> Result<(), CommandError> {
    let layer = find(document, layer)?;
    let old = &document.active_model().skin.layers()[layer].settings;
    let settings = LayerSettings {
        name: name.unwrap_or_else(|| old.name.clone()),
        visible: visible.unwrap_or(old.visible),
    };
    if settings != *old {
        document.change(Change::Settings { layer, settings });
    }
    Ok(())
}

pub fn remove(document: &mut Document, layer: Option<usize>) -> Result<(), CommandError> {
    let index = find(document, layer)?;
    ensure(
        document.active_model().skin.layers().len() > 1,
        "the last layer cannot be removed; add another first",
    )?;
    document.change(Change::Remove { index });
    Ok(())
}

/// The given layer if it exists, or else the active one.
fn find(document: &Document, layer: Option<usize>) -> Result<usize, CommandError> {
    let skin = &document.active_model().skin;
    let (index, last) = (layer.unwrap_or(skin.active()), skin.layers().len() - 1);
    if index <= last { Ok(index) } else { Err(CommandError::NoSuchLayer { index, last }) }
}
