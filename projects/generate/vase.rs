//! A vase in blue and white: a hollow shape with a wall, as a print would be.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use octopaint::{mesh::Soup, paint::Reach};

use crate::painter::{Painter, Result, round, spline};

/// Up the outside, over the lip, and down the inside.
#[rustfmt::skip]
const PROFILE: [(f64, f64); 22] = [
    (0.0, 0.0), (0.46, 0.0), (0.46, 0.04), (0.38, 0.14), (0.55, 0.5), (0.84, 1.1), (0.78, 1.55), (0.3, 1.8), (0.26, 2.1),
    (0.42, 2.34), (0.48, 2.4), (0.42, 2.44), (0.33, 2.34), (0.19, 2.1), (0.23, 1.76), (0.7, 1.5), (0.77, 1.1), (0.48, 0.52),
    (0.32, 0.2), (0.25, 0.12), (0.1, 0.12), (0.0, 0.12),
];

const BLUE: &str = "#1d3f94";
const GOLD: &str = "#d3a33c";

/// The outside, at a share of a turn and a height.
fn outside(turn: f64, height: f64) -> DVec3 {
    let profile = (0..1000).map(|step| spline(PROFILE, f64::from(step) / 2000.0));
    round(
        turn * TAU,
        profile.take_while(|point| point.y <= height).last().map_or(0.0, |point| point.x),
        height,
    )
}

pub fn make() -> Result {
    let soup = Soup::default().with_lathe("Vase", DVec3::ZERO, [96, 140], |t| spline(PROFILE, t));
    let mut painter = Painter::new("Vase", &soup, 1024)?;
    painter.base("#f4f1e8")?;

    painter.layer("Bands")?;
    for (color, radius, height) in [
        (BLUE, 0.13, 0.12),
        (GOLD, 0.012, 0.3),
        (BLUE, 0.008, 0.36),
        (BLUE, 0.008, 1.52),
        (GOLD, 0.012, 1.72),
        (BLUE, 0.16, 2.0),
        (GOLD, 0.06, 2.41),
    ] {
        painter.brush(color, 1.0, 1.0, Reach::Facing)?;
        painter.line(radius, 96, |t| outside(t, height))?;
    }
    painter.brush(BLUE, 1.0, 1.0, Reach::Facing)?;
    for index in 0..30 {
        painter.dot(0.03, outside(f64::from(index) / 30.0, 1.62))?;
    }

    painter.layer("Flowers")?;
    let vine = |turn: f64| 0.98 + 0.33 * (3.0 * TAU * turn).sin();
    painter.line(0.011, 192, |t| outside(t, vine(t)))?;
    // An offset on the wall, from a turn and a height.
    let near = |turn: f64, height: f64, by: DVec2| {
        outside(turn + by.x / (TAU * outside(0.0, height).z), height + by.y)
    };
    for index in 0..6 {
        let turn = (f64::from(index) + 0.5) / 6.0;
        let height = 0.98 - (vine(turn) - 0.98) * 0.3;
        for (color, radius) in [(BLUE, 0.072), ("#8fb0e3", 0.056)] {
            painter.brush(color, 1.0, 1.0, Reach::Facing)?;
            for petal in 0..7 {
                painter.dot(
                    radius,
                    near(turn, height, DVec2::from_angle(TAU * f64::from(petal) / 7.0) * 0.145),
                )?;
            }
        }
        for (color, radius) in [(BLUE, 0.09), (GOLD, 0.05)] {
            painter.brush(color, 1.0, 1.0, Reach::Facing)?;
            painter.dot(radius, outside(turn, height))?;
        }
    }
    painter.brush(BLUE, 1.0, 1.0, Reach::Facing)?;
    for index in 0..12 {
        let turn = (f64::from(index / 2) + 0.32 + 0.36 * f64::from(index % 2)) / 6.0;
        let outward = DVec2::new(f64::from(index % 2) * 1.6 - 0.8, (vine(turn) - 0.98).signum()).normalize();
        for step in 1..24 {
            let t = f64::from(step) / 24.0;
            painter.dot(0.004 + 0.13 * t * (1.0 - t), near(turn, vine(turn), outward * 0.2 * t))?;
        }
    }
    painter.save()
}
