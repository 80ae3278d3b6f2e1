//! A tin robot's bare mesh. Its sample was painted in the editor's window, so only the shape is made here.

use std::path::Path;

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use octopaint::{
    formats,
    mesh::{Bounds, Soup},
};

use crate::{
    painter::Result,
    sculpt::{blend, surface},
};

fn rounded_box(p: DVec3, half: DVec3, radius: f64) -> f64 {
    let beyond = p.abs() - half + radius;
    beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0) - radius
}

/// Round its axis, which is the last coordinate.
fn disc(p: DVec3, radius: f64, half_height: f64) -> f64 {
    const ROUNDING: f64 = 0.02;
    let beyond = DVec2::new(p.xy().length() - radius, p.z.abs() - half_height) + ROUNDING;
    beyond.max(DVec2::ZERO).length() + beyond.max_element().min(0.0) - ROUNDING
}

fn ribbed_rod(p: DVec3, from: DVec3, to: DVec3, radius: f64) -> f64 {
    let (way, length) = (to - from).normalize_and_length();
    let along = (p - from).dot(way).clamp(0.0, length);
    p.distance(from + way * along) - radius - 0.009 * (along * 70.0).sin()
}

fn carve(solid: f64, hollow: f64) -> f64 {
    -blend(-solid, hollow, 0.02)
}

fn body(p: DVec3) -> f64 {
    let shell = rounded_box(p - dvec3(0.0, 1.2, 0.0), dvec3(0.46, 0.46, 0.32), 0.08);
    let panel = rounded_box(p - dvec3(0.0, 1.33, 0.39), dvec3(0.3, 0.2, 0.1), 0.04);
    let rivets = (p - dvec3(0.0, 1.33, 0.0)).abs().distance(dvec3(0.36, 0.23, 0.31)) - 0.032;
    blend(carve(shell + 0.02 * (-((p.y - 0.98) / 0.022).powi(2)).exp(), panel), rivets, 0.01)
}

fn head(p: DVec3) -> f64 {
    let slot = dvec3(p.x - (p.x / 0.075).round().clamp(-2.0, 2.0) * 0.075, p.y - 1.88, p.z - 0.3);
    carve(
        rounded_box(p - dvec3(0.0, 2.03, 0.0), dvec3(0.36, 0.28, 0.28), 0.09),
        rounded_box(slot, dvec3(0.02, 0.055, 0.06), 0.018),
    )
}

fn claw(p: DVec3) -> f64 {
    let p = p - dvec3(0.72, 0.9, 0.2);
    carve(carve(disc(p, 0.14, 0.055), p.xy().length() - 0.07), (p.x.abs() - 0.035).max(p.y))
}

/// Writes `target/Robot.obj`. Each part is given for its side where x is positive.
pub fn make() -> Result {
    type Part = (&'static str, f64, fn(DVec3) -> f64);
    let parts: [Part; 9] = [
        ("Body", 0.014, body),
        ("Head", 0.012, head),
        ("Rims", 0.012, |p| {
            carve(disc(p - dvec3(0.16, 2.1, 0.29), 0.125, 0.04), disc(p - dvec3(0.16, 2.1, 0.36), 0.09, 0.06))
        }),
        ("Eyes", 0.012, |p| p.distance(dvec3(0.16, 2.1, 0.22)) - 0.125),
        ("Brass", 0.014, |p| {
            let ear = disc((p - dvec3(0.38, 2.04, 0.0)).zyx(), 0.11, 0.05);
            let mast = disc((p - dvec3(0.0, 2.42, 0.0)).xzy(), 0.024, 0.14).min(disc(
                (p - dvec3(0.0, 2.32, 0.0)).xzy(),
                0.09,
                0.03,
            ));
            ear.min(mast).min(p.distance(dvec3(0.5, 1.48, 0.0)) - 0.15)
        }),
        ("Lamps", 0.012, |p| {
            (p.distance(dvec3(0.0, 2.6, 0.0)) - 0.07).min(disc(p - dvec3(0.2, 0.87, 0.32), 0.05, 0.035))
        }),
        ("Hoses", 0.014, |p| {
            let arm = ribbed_rod(p, dvec3(0.58, 1.46, 0.0), dvec3(0.72, 1.08, 0.18), 0.075);
            let leg = ribbed_rod(p, dvec3(0.23, 0.75, 0.0), dvec3(0.25, 0.3, 0.0), 0.115);
            arm.min(leg).min(ribbed_rod(p, dvec3(0.0, 1.6, 0.0), dvec3(0.0, 1.8, 0.0), 0.14))
        }),
        ("Claws", 0.012, claw),
        ("Feet", 0.018, |p| rounded_box(p - dvec3(0.26, 0.2, 0.07), dvec3(0.19, 0.1, 0.29), 0.06)),
    ];
    let stand = [(0.0, 0.0), (0.85, 0.0), (0.85, 0.08), (0.82, 0.105), (0.0, 0.105)];
    let mut soup = Soup::default()
        .with_lathe("Stand", DVec3::ZERO, [96, 4], |v| stand[(v * 4.0).round() as usize].into());
    for (name, cell, distance) in parts {
        let part = surface(name, Bounds(dvec3(-0.95, -0.1, -0.95), dvec3(0.95, 2.75, 0.95)), cell, |p| {
            distance(p.with_x(p.x.abs()))
        });
        soup.add_part(name, &part.positions, part.triangles);
    }
    formats::write_obj(&Path::new(env!("CARGO_MANIFEST_DIR")).join("target/Robot.obj"), &soup)?;
    Ok(())
}
