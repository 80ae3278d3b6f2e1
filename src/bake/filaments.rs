//! Reducing paint to the few colours that a printer has loaded.

use glam::{Mat3, Vec2, Vec3};

use super::{Colors, Face};
use crate::{
    color::Srgb,
    document::Document,
    mesh::{area_normal, interpolate},
    tree::Level,
};

const SAMPLES: f64 = 20_000.0;
const ROUNDS: usize = 12;
/// Colours nearer than this, in Oklab, are not worth a filament each.
const ALIKE: f32 = 0.05;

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

fn nearest(centers: &[Vec3], point: Vec3) -> usize {
    (0..centers.len()).min_by_key(|&index| centers[index].distance_squared(point).to_bits()).unwrap_or(0)
}

/// Tells the index of the filament that is most like a colour in linear light.
pub fn nearest_filament(filaments: &[Srgb]) -> impl Fn(Vec3) -> usize + Sync + use<> {
    let centers: Vec<Vec3> = filaments.iter().map(|filament| oklab(filament.to_linear())).collect();
    move |color| nearest(&centers, oklab(color))
}

/// Up to so many colours that stand for the skins best, by k-means, from the commonest.
pub fn suggest_filaments(document: &Document, most: usize) -> Vec<Srgb> {
    let samples = samples(document);
    let mut centers: Vec<Vec3> = Vec::new();
    let mut members: Vec<Vec<(Vec3, Vec3)>> = Vec::new();
    for _ in 0..most {
        // The next begins at a colour that is far from those so far, but not at a stray one.
        let gap = |lab: Vec3| centers.iter().map(|center| center.distance(lab)).fold(f32::MAX, f32::min);
        let mut gaps: Vec<(f32, Vec3)> = samples.iter().map(|&(_, lab)| (gap(lab), lab)).collect();
        let (_, &mut (gap, seed), _) =
            gaps.select_nth_unstable_by(samples.len() / 1000, |a, b| b.0.total_cmp(&a.0));
        if gap < ALIKE {
            break;
        }
        centers.push(seed);
        for _ in 0..ROUNDS {
            members = vec![Vec::new(); centers.len()];
            samples.iter().for_each(|&sample| members[nearest(&centers, sample.1)].push(sample));
            members.retain(|own| !own.is_empty());
            centers = members
                .iter()
                .map(|own| own.iter().map(|sample| sample.1).sum::<Vec3>() / own.len() as f32)
                .collect();
        }
    }
    members.sort_by_key(|own| std::cmp::Reverse(own.len()));
    // The median is a colour that was really painted, where the mean is muddied by soft edges.
    let median = |own: &Vec<(Vec3, Vec3)>| {
        Srgb::from_linear(Vec3::from_array(std::array::from_fn(|channel| {
            let mut values: Vec<f32> = own.iter().map(|sample| sample.0[channel]).collect();
            *values.select_nth_unstable_by(own.len() / 2, f32::total_cmp).1
        })))
    };
    members.iter().map(median).collect()
}

/// Spread evenly over the area, in linear light and in Oklab.
fn samples(document: &Document) -> Vec<(Vec3, Vec3)> {
    let (spacing, mut samples, mut passed) =
        (document.meshes().map(|mesh| mesh.area()).sum::<f64>() / SAMPLES, Vec::new(), 0.0);
    for (model, mesh) in document.meshes().enumerate() {
        let colors = Colors::new(document, model);
        let mut probe = colors.probe();
        for triangle in 0..mesh.triangles().len() as u32 {
            passed += area_normal(mesh.corners(triangle)).length() / 2.0 * mesh.fit().size.powi(2);
            while (samples.len() as f64) * spacing < passed {
                // Roberts's sequence, folded into the triangle.
                let spot = (Vec2::new(0.754_877_7, 0.569_840_3) * (samples.len() + 1) as f32).fract();
                let spot = if spot.element_sum() > 1.0 { 1.0 - spot } else { spot };
                let color = probe(
                    Face::Skin(triangle),
                    interpolate(mesh.corners(triangle), Vec3::new(0.0, spot.x, spot.y)),
                    Level::FINEST,
                );
                samples.push((color, oklab(color)));
            }
        }
    }
    samples
}
