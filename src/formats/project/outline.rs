//! The readable part of a project: all but its chunks.

use super::*;
use crate::{
    document::{Document, Model, Spill},
    layers::{Canvas, Channel, Layer, LayerSettings},
};

/// Every run of chunks in it is still empty, and no model has its mapping.
pub fn outline(document: &Document, camera: Camera, spill: &Spill) -> Project {
    let Spill { model, steps, masses, .. } = *spill;
    Project {
        version: VERSION,
        camera,
        setup: SetupEntry::of(document),
        active_model: document.active_skin().model,
        models: document.models().iter().map(model_entry).collect(),
        spill: (masses.poured_mass > 0).then(|| SpillEntry {
            model,
            steps,
            masses,
            cells: Chunks::default(),
        }),
        chunks: Vec::new(),
    }
}

fn model_entry(model: &Model) -> ModelEntry {
    ModelEntry {
        name: model.name.clone(),
        cube: *model.mesh().home(),
        placement: model.mesh().placement(),
        parts: model.mesh().parts().to_vec(),
        positions: Chunks::default(),
        triangles: Chunks::default(),
        skin: canvas_entry(&model.skin),
        interior: Some(canvas_entry(&model.interior)),
        unit: model.source.unit,
        fingerprints: model.source.fingerprints.clone(),
        mapping: None,
    }
}

fn canvas_entry(canvas: &Canvas) -> CanvasEntry {
    let (masks, walls, refined) = Default::default();
    CanvasEntry {
        resolution: canvas.level().resolution(),
        base_color: canvas.base_color(),
        masks,
        walls,
        refined,
        active_layer: canvas.active().layer,
        layers: canvas.layers().iter().map(layer_entry).collect(),
    }
}

fn layer_entry(layer: &Layer) -> LayerEntry {
    let LayerSettings { name, visible, opacity, blend, alpha_lock, adjustment } = layer.settings.clone();
    let entry = |(name, channel): (&str, &Channel)| {
        let (bricks, texels, patches) = Default::default();
        (name.to_owned(), ChannelEntry { fill: channel.fill.0.to_le_bytes(), bricks, texels, patches })
    };
    let channels = [COLOR_CHANNEL, MASK_CHANNEL].into_iter().zip(layer.channels()).map(entry).collect();
    LayerEntry { name, visible, opacity, blend, alpha_lock, adjustment, channels }
}
