//! Toadstools on a mound: several parts that pierce each other.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, dvec3};
use octopaint::{editor::Navigation, mesh::Soup, paint::Reach};

use crate::painter::{Painter, Result, round, scatter, spline};

const STEM: [(f64, f64); 8] =
    [(0.0, -0.1), (0.3, -0.1), (0.32, 0.2), (0.2, 0.5), (0.17, 0.9), (0.17, 1.2), (0.24, 1.45), (0.0, 1.45)];
const CAP: [(f64, f64); 9] = [
    (0.0, 1.34),
    (0.35, 1.32),
    (0.75, 1.2),
    (0.98, 1.16),
    (1.0, 1.3),
    (0.85, 1.62),
    (0.5, 1.9),
    (0.2, 1.96),
    (0.0, 1.96),
];
const MOUND: [(f64, f64); 7] =
    [(0.0, -0.2), (1.0, -0.2), (1.4, -0.2), (1.38, -0.04), (0.9, 0.08), (0.4, 0.12), (0.0, 0.12)];

/// Each toadstool's foot, size, and lean to the right.
const GROUP: [(DVec3, f64, f64); 3] = [
    (dvec3(-0.15, 0.05, -0.2), 1.0, -0.1),
    (dvec3(0.62, 0.03, 0.35), 0.5, 0.3),
    (dvec3(-0.6, 0.03, 0.65), 0.34, -0.25),
];

pub fn make() -> Result {
    let place = |(foot, size, lean): (DVec3, f64, f64), turn: f64, DVec2 { x, y }| {
        foot + DQuat::from_rotation_z(-lean) * round(turn * TAU, x, y) * size
    };
    let mut soup = Soup::default().with_lathe("Mound", DVec3::ZERO, [72, 32], |t| spline(MOUND, t));
    for (index, one) in GROUP.into_iter().enumerate() {
        soup =
            soup.with_sheet(&format!("Stem {}", index + 1), [36, 36], |u, v| place(one, u, spline(STEM, v)));
        soup = soup.with_sheet(&format!("Cap {}", index + 1), [64, 48], |u, v| place(one, u, spline(CAP, v)));
    }

    let mut painter = Painter::new("Toadstools", &soup, 1024)?;
    painter.base("#f1e6cf")?;
    painter.brush("#4f7a35", 1.0, 1.0, Reach::Through)?;
    for radius in [0.05, 0.3, 0.55, 0.8, 1.05, 1.3] {
        painter.line(0.15, 48, |t| round(t * TAU, radius, 0.12 - 0.12 * radius))?;
    }
    painter.line(0.14, 64, |t| round(t * TAU, 1.4, -0.14))?;
    for one @ (_, size, _) in GROUP {
        let on_cap = |turn: f64, t: f64| place(one, turn, spline(CAP, t));
        painter.brush("#b89b72", 0.6, 0.9, Reach::Facing)?;
        for gill in 0..56 {
            painter.line(0.008, 8, |t| on_cap(f64::from(gill) / 56.0, 0.2 + 0.22 * t))?;
        }
        painter.brush("#d7301f", 1.0, 1.0, Reach::Facing)?;
        for ring in [0.52, 0.575, 0.62, 0.66, 0.7, 0.75, 0.8, 0.88] {
            painter.line(0.13 * size, 64, |t| on_cap(t, ring))?;
        }
        painter.brush("#8f1a17", 0.0, 0.7, Reach::Facing)?;
        painter.dot(0.75 * size, on_cap(0.0, 1.0))?;
    }

    painter.layer("Spots and moss")?;
    for one @ (_, size, _) in GROUP {
        painter.brush("#fff8ea", 0.95, 1.0, Reach::Facing)?;
        for index in 0..26 {
            let t = 0.56 + 0.3 * (f64::from(index) / 26.0).powf(1.25);
            painter.dot(
                size * (0.05 + 0.06 * scatter(index, 1)),
                place(one, scatter(index, 0), spline(CAP, t)),
            )?;
        }
    }
    for index in 0..260 {
        let color = ["#7da847", "#3a6130", "#a9c75a"][index as usize % 3];
        painter.brush(color, 0.8, 0.8, Reach::Facing)?;
        let at = round(TAU * scatter(index, 0), 1.33 * (f64::from(index) / 260.0).sqrt(), 0.06);
        if GROUP.iter().all(|&(foot, size, _)| at.distance(foot) > 0.36 * size + 0.06) {
            painter.dot(0.02 + 0.04 * scatter(index, 2), at)?;
        }
    }
    painter.apply(Navigation::Orbit { degrees: DVec2::new(14.0, -6.0), around: None })?;
    painter.save()
}
