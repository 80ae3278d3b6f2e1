//! Reducing paint to the few colours that a printer has loaded.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::{Colors, Figure, colors::scattered_weights};
use crate::{
    color::Srgb,
    document::Document,
    mesh::{area_normal, interpolate},
    tree::Level,
};

const SAMPLES: f64 = 20_000.0;
/// A colour with fewer is the soft edge between two others.
const LEAST_SAMPLES: f32 = 12.0;
/// Of sRGB values that are counted together.
const BIN: u8 = 12;
/// A missing hue is missed more than a missing shade.
const HUE_WEIGHT: f32 = 3.0;
/// Colours nearer than this, in Oklab, are not worth a filament each.
const ALIKE: f32 = 0.08;

/// Ottosson's space, in which distances are about as the eye judges them. `model.wgsl` has a twin.
fn oklab(linear: Vec3) -> Vec3 {
    const CONES: Mat3 = Mat3::from_cols_array(&[
        0.412_221, 0.211_903, 0.088_302, 0.536_333, 0.680_700, 0.281_719, 0.051_446, 0.107_397, 0.629_979,
    ]);
    const LAB: Mat3 = Mat3::from_cols_array(&[
        0.210_454, 1.977_998, 0.025_904, 0.793_618, -2.428_592, 0.782_772, -0.004_072, 0.450_594, -0.808_676,
    ]);
    LAB * (CONES * linear).map(f32::cbrt)
}

/// Tells the index of the filament that is most like a colour in linear light.
pub fn nearest_filament(filaments: &[Srgb]) -> impl Fn(Vec3) -> usize + Sync + use<> {
    let centers: Vec<Vec3> = filaments.iter().map(|filament| oklab(filament.to_linear())).collect();
    move |color| {
        let place = oklab(color);
        (0..centers.len()).min_by_key(|&index| centers[index].distance_squared(place).to_bits()).unwrap_or(0)
    }
}

/// Up to so many of the models' own colours that stand for all of them best. The commonest is first, and
/// each next is the one that brings the surface nearest to its paint. With `cut`, the surface is what the
/// planes keep, and the caps.
pub fn suggest_filaments(document: &Document, cut: bool, most: usize) -> Vec<Srgb> {
    let mut samples = samples(document, cut);
    let bin = |color: &Srgb| color.0.map(|channel| channel / BIN);
    samples.sort_unstable_by_key(|color| (bin(color), color.0));
    // Each bin's commonest colour, its place, its weight, and its gap to the nearest that is chosen.
    let shade = |own: &[Srgb]| {
        let color = own.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map_or(own[0], |same| same[0]);
        (color, oklab(color.to_linear()) * Vec3::new(1.0, HUE_WEIGHT, HUE_WEIGHT), own.len() as f32, f32::MAX)
    };
    let mut shades: Vec<(Srgb, Vec3, f32, f32)> =
        samples.chunk_by(|a, b| bin(a) == bin(b)).map(shade).collect();
    let (mut chosen, mut next) = (Vec::new(), shades.iter().copied().max_by_key(|shade| shade.2.to_bits()));
    while let Some((color, place, ..)) = next.filter(|_| chosen.len() < most) {
        chosen.push(color);
        shades.iter_mut().for_each(|shade| shade.3 = shade.3.min(shade.1.distance(place)));
        let gain = |place: Vec3| {
            shades.iter().map(|shade| shade.2 * (shade.3 - shade.1.distance(place)).max(0.0)).sum::<f32>()
        };
        next = shades
            .par_iter()
            .copied()
            .filter(|shade| shade.3 > ALIKE && shade.2 >= LEAST_SAMPLES)
            .max_by_key(|shade| gain(shade.1).to_bits());
    }
    chosen
}

/// Spread evenly over the area.
fn samples(document: &Document, cut: bool) -> Vec<Srgb> {
    let (spacing, mut samples, mut passed) =
        (document.meshes().map(|mesh| mesh.area()).sum::<f64>() / SAMPLES, Vec::new(), 0.0);
    for (model, mesh) in document.meshes().enumerate() {
        let (colors, figure) = (
            Colors::new(document, model),
            if cut { Figure::cut(document, model) } else { Figure::whole(mesh) },
        );
        let mut probe = colors.probe();
        for (triangle, &face) in (0..).zip(&figure.faces) {
            passed += area_normal(figure.corners(triangle)).length() / 2.0 * mesh.fit().size.powi(2);
            while (samples.len() as f64) * spacing < passed {
                let position = interpolate(figure.corners(triangle), scattered_weights(samples.len()));
                samples.push(Srgb::from_linear(probe(face, position, Level::FINEST)));
            }
        }
    }
    samples
}
