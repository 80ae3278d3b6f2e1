//! A doughnut with icing that has dried, and chocolate that is still running.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use octopaint::{
    document::{LiquidSettings, liquid_presets},
    editor::{Command, Navigation},
    mesh::Soup,
    paint::Reach,
};

use crate::painter::{Painter, Result, round, scatter};

/// At a share of a turn round the ring, and of a turn round the dough from its outer side upwards.
fn dough(turn: f64, rise: f64) -> DVec3 {
    let DVec2 { x, y } = DVec2::from_angle(TAU * rise) * (0.42 + 0.012 * (5.0 * TAU * turn).sin());
    round(turn * TAU, 0.72 + x, 0.92 * y)
}

pub fn make() -> Result {
    let mut painter =
        Painter::new("Doughnut", &Soup::default().with_sheet("Doughnut", [160, 72], dough), 512)?;
    painter.base("#dba05a")?;
    painter.brush("#f3d9a4", 0.0, 0.8, Reach::Facing)?;
    painter.line(0.1, 96, |turn| dough(turn, -0.03))?;

    painter.layer("Icing")?;
    let icing =
        LiquidSettings { resolution: 256, ..LiquidSettings::default().with_preset(&liquid_presets()[0]) };
    painter.apply(Command::liquid(LiquidSettings { viscosity: 0.5, ..icing }))?;
    for step in 0..26 {
        painter.apply(Command::Pour {
            at: dough(f64::from(step) / 26.0, 0.25),
            radius: Some(0.27),
            color: Some("#f58fb4".parse()?),
        })?;
    }
    painter.apply(Command::Simulate { steps: 260, dry: None })?;
    painter.apply(Command::Dry)?;
    for index in 0..110 {
        painter.brush(
            ["#ffffff", "#ffe066", "#6fd0e8", "#8be08b"][index as usize % 4],
            1.0,
            1.0,
            Reach::Facing,
        )?;
        let (turn, rise, lie) =
            (scatter(index, 0), 0.13 + 0.24 * scatter(index, 1), DVec2::from_angle(TAU * scatter(index, 2)));
        painter.line(0.012, 2, |t| dough(turn + 0.013 * lie.x * t, rise + 0.025 * lie.y * t))?;
    }

    painter.apply(Command::liquid(icing))?;
    for (turn, rise) in [(0.96, 0.17), (0.08, 0.18), (0.2, 0.17), (0.55, 0.33)] {
        painter.apply(Command::Pour {
            at: dough(turn, rise),
            radius: Some(0.15),
            color: Some("#4a2414".parse()?),
        })?;
    }
    painter.apply(Command::Simulate { steps: 24, dry: None })?;
    painter.apply(Navigation::Orbit { degrees: DVec2::new(0.0, 14.0), around: None })?;
    painter.save()
}
