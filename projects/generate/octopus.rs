//! An octopus: one organic shell, as a sculpt would be.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec3};
use octopaint::{editor::Navigation, mesh::Bounds, paint::Reach};

use crate::{
    painter::{Painter, Result, round, scatter, spline},
    sculpt::{blend, surface},
};

const HEAD: DVec3 = dvec3(0.0, 1.22, -0.08);
const HEAD_RADIUS: f64 = 0.76;
const EYE: DVec3 = dvec3(0.3, 0.98, 0.46);
const EYE_RADIUS: f64 = 0.2;
const SEGMENTS: u32 = 40;

/// A point on an arm's axis, the direction to its underside, and its radius there.
fn arm(index: u32, t: f64) -> (DVec3, DVec3, f64) {
    let lift = [0.0, 0.42, 0.1, 0.55, 0.3, 0.05, 0.6, 0.08][index as usize];
    let axis = |t: f64| {
        let curl = [
            (0.2, 0.6),
            (0.55, 0.2),
            (1.0, 0.05),
            (1.45, 0.12 + 0.4 * lift),
            (1.62, 0.45 + lift),
            (1.4, 0.7 + lift),
            (1.2, 0.52 + lift),
            (1.3, 0.4 + lift),
        ];
        spline(curl, 0.08 + 0.86 * t)
    };
    let sway = 0.16 * (t * 4.0 + TAU * scatter(index, 0)).sin() * t;
    let angle = (f64::from(index) + 0.5) / 8.0 * TAU + sway;
    let (DVec2 { x, y }, under) = (axis(t), -(axis(t + 1e-3) - axis(t - 1e-3)).normalize().perp());
    (round(angle, x, y), round(angle, under.x, under.y), 0.058 + 0.19 * (1.0 - t).powf(1.25))
}

pub fn make() -> Result {
    let arms: Vec<Vec<_>> = (0..8)
        .map(|i| (0..=SEGMENTS).map(|k| arm(i, f64::from(k) / f64::from(SEGMENTS))).collect())
        .collect();
    let distance = |p: DVec3| {
        let head = blend(p.distance(HEAD) - HEAD_RADIUS, p.distance(DVec3::Y * 0.62) - 0.5, 0.3);
        let eyes = p.with_x(p.x.abs()).distance(EYE) - EYE_RADIUS;
        let to_segment = |ends: &[(DVec3, DVec3, f64)]| {
            let ((a, _, a_radius), (b, _, b_radius)) = (ends[0], ends[1]);
            let share = ((p - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
            p.distance(a.lerp(b, share)) - (a_radius + (b_radius - a_radius) * share)
        };
        let each = arms.iter().map(|arm| arm.windows(2).map(to_segment).fold(f64::MAX, f64::min));
        blend(blend(head, eyes, 0.07), each.fold(1e3, |a, b| blend(a, b, 0.14)), 0.16)
    };
    let soup = surface("Octopus", Bounds(dvec3(-1.9, -0.3, -1.9), dvec3(1.9, 2.2, 1.9)), 0.03, distance);

    let mut painter = Painter::new("Octopus", &soup, 1024)?;
    painter.base("#ee6c4d")?;
    painter.brush("#c2376b", 0.0, 0.9, Reach::Through)?;
    painter.dot(1.0, HEAD + dvec3(0.0, 1.0, -0.25))?;
    painter.brush("#f9b45c", 0.0, 1.0, Reach::Through)?;
    for index in 0..8 {
        painter.dot(0.55, arm(index, 0.85).0)?;
    }

    painter.layer("Spots and suckers")?;
    painter.brush("#ffd9a8", 0.85, 0.55, Reach::Facing)?;
    for index in 0..70 {
        let rise = 1.0 - f64::from(index) / 60.0;
        let direction = round(TAU * scatter(index, 0), (1.0 - rise * rise).sqrt(), rise);
        if direction.z < 0.35 || rise > 0.42 {
            painter.dot(0.02 + 0.05 * scatter(index, 1), HEAD + direction * HEAD_RADIUS)?;
        }
    }
    for (color, size) in [("#fff1dc", 0.42), ("#d9566a", 0.2)] {
        painter.brush(color, 1.0, 1.0, Reach::Facing)?;
        for (index, step) in (0..8).flat_map(|index| (0..26).map(move |step| (index, step))) {
            let (center, under, radius) = arm(index, 0.22 + 0.7 * (f64::from(step) / 26.0).powf(0.85));
            let aside = under
                .cross(center.with_y(0.0).normalize() + DVec3::Y * 1e-3)
                .try_normalize()
                .unwrap_or(DVec3::X);
            let aside =
                aside * aside.dot(DVec3::Y.cross(center)).signum() * if step % 2 == 0 { 0.55 } else { -0.55 };
            painter.dot(radius * size, center + (under + aside).normalize() * radius)?;
        }
    }

    painter.layer("Face")?;
    for mirror in [dvec3(1.0, 1.0, 1.0), dvec3(-1.0, 1.0, 1.0)] {
        let on_eye = |x: f64, y: f64| (EYE + dvec3(x, y, 1.0).normalize() * EYE_RADIUS) * mirror;
        painter.brush("#ffb08a", 0.0, 0.7, Reach::Facing)?;
        painter.dot(0.17, dvec3(0.42, 0.72, 0.42) * mirror)?;
        for (color, radius, at) in [
            ("#fffaf0", 0.165, on_eye(0.42, -0.08)),
            ("#1f7a80", 0.108, on_eye(0.3, -0.08)),
            ("#141a26", 0.075, on_eye(0.3, -0.08)),
            ("#ffffff", 0.028, on_eye(0.3 - 0.2 * mirror.x, 0.16)),
        ] {
            painter.brush(color, 1.0, 1.0, Reach::Facing)?;
            painter.dot(radius, at)?;
        }
    }
    painter.brush("#6e1d33", 1.0, 1.0, Reach::Facing)?;
    painter.line(0.014, 16, |t| dvec3(0.22 * (t - 0.5), 0.7 + 0.22 * (t - 0.5).powi(2), 0.58))?;
    painter.apply(Navigation::Orbit { degrees: DVec2::new(8.0, -2.0), around: None })?;
    painter.save()
}
