//! A picture of each preset: a real stroke, painted on a small sheet.

use std::f64::consts::TAU;

use egui::{Color32, ColorImage};
use glam::DVec3;

use crate::{
    color::{Srgb, Texel},
    document::{Document, Model},
    editor::{Gesture, Kit, Tool, load_tip},
    layers::{Change, Channel, Room},
    mesh::Soup,
    paint::{Brush, Preset},
    tree::Level,
};

/// In pixels, which are also the sheet's units.
pub const SIZE: [usize; 2] = [128, 44];

/// White, with the stroke's lightness on black as its alpha.
pub fn preview(preset: &Preset) -> ColorImage {
    let [width, height] = SIZE.map(|side| side as f64);
    let sheet = Soup::default().with_sheet("", [1, 1], |u, v| DVec3::new(u * width, v * height, 0.0));
    let level = Level::with_resolution(SIZE[0] as u32).expect("the width is a power of two");
    let mut document =
        Document::new(vec![Model::unpainted(String::new(), sheet.into_mesh().expect("it has area"), level)]);
    document.change(Change::Color { layer: 0, color: Channel::filled(Texel::opaque(Srgb([0; 3]))) });

    let brush = Brush { color: Srgb([255; 3]), radius: height / 4.5, refine: false, ..Brush::default() }
        .with_preset(preset);
    // The sheet is a small part of a model, whose noise would be too fine to see on it.
    let brush = Brush { grain_size: (6.0 * brush.grain_size).min(0.5), ..brush };
    let (tip, room) = (load_tip(&brush.tip).unwrap_or_default(), Room { bytes: usize::MAX });
    let mut gesture = Gesture::new(
        &document,
        Kit { tool: Tool::Brush, brush, tip, source: None, up: DVec3::NEG_Y, room },
        None,
    );
    let wave = |t: f64| DVec3::new(width * (0.12 + 0.76 * t), height * (0.5 - 0.2 * (t * TAU).sin()), 0.0);
    let path: Vec<_> = (0..=32).map(|step| (wave(f64::from(step) / 32.0), 1.0)).collect();
    let hits = gesture.follow(&document, &path);
    gesture.paint(&mut document, &hits).expect("there is room, and the layer is shown");

    let model = document.active_model();
    let pixels = (0..SIZE[0] * SIZE[1]).map(|index| {
        let center = DVec3::new((index % SIZE[0]) as f64 + 0.5, (index / SIZE[0]) as f64 + 0.5, 0.0);
        Color32::from_white_alpha(
            model.skin.sample(model.mesh().fit().to_cube(center).as_vec3(), glam::Vec3::Z, None).0[0],
        )
    });
    ColorImage::new(SIZE, pixels.collect())
}
