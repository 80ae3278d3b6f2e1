//! A melon with a wedge cut out: paint on the inside.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec3};
use octopaint::{
    editor::{Command, Navigation},
    mesh::Soup,
    paint::{Band, Reach},
    section::Keep,
};

use crate::painter::{Painter, Result, round, scatter};

const HEIGHT: f64 = 1.12;

/// The skin, at a share of a turn and a share of the way from the bottom to the top.
fn skin(turn: f64, rise: f64) -> DVec3 {
    let DVec2 { x, y } = DVec2::from_angle(PI * (rise - 0.5));
    let dimple = 0.07 * (-40.0 * x * x).exp();
    round(turn * TAU, x, y * (HEIGHT - dimple))
}

pub fn make() -> Result {
    let mut painter = Painter::new("Melon", &Soup::default().with_sheet("Melon", [96, 64], skin), 512)?;
    painter.base("#6fae4b")?;
    painter.brush("#1f5a2b", 0.9, 1.0, Reach::Through)?;
    for stripe in 0..12 {
        for step in 0..=150 {
            let rise = 0.02 + 0.96 * f64::from(step) / 150.0;
            let wobble = 0.004 * (rise * 50.0 + TAU * scatter(stripe, 0)).sin()
                + 0.006 * (scatter(step + 7 * stripe, 1) - 0.5);
            let radius = (0.085 + 0.04 * scatter(step + stripe, 2)) * (PI * rise).sin() + 0.006;
            painter.dot(radius, skin((f64::from(stripe) + 0.5) / 12.0 + wobble, rise))?;
        }
    }

    painter.apply(Command::Interior { resolution: 256 })?;
    let bands = [(0.045, "#5c9e45"), (0.13, "#f3f6d5")];
    let bands = bands
        .into_iter()
        .map(|(depth, color)| Ok(Band { depth, color: color.parse()? }))
        .collect::<Result<_>>()?;
    painter.apply(Command::FillInterior { color: Some("#f5505c".parse()?), part: None, bands })?;

    // Seeds are painted on each cut in turn, from both sides so that they are whole.
    painter.brush("#2a1512", 1.0, 1.0, Reach::Through)?;
    for (normal, right, up) in
        [(DVec3::X, DVec3::Z, DVec3::Y), (DVec3::Y, DVec3::X, DVec3::Z), (DVec3::Z, DVec3::X, DVec3::Y)]
    {
        for side in [1.0, -1.0] {
            painter.apply(Command::Section {
                plane: 0,
                point: Some(DVec3::ZERO),
                normal: Some(normal * side),
            })?;
            for seed in 0..32 {
                let outward =
                    DVec2::from_angle(TAU * (f64::from(seed / 2) + 0.3 + 0.4 * f64::from(seed % 2)) / 16.0);
                let from = if seed % 2 == 0 { 0.58 } else { 0.36 } + 0.05 * scatter(seed, 0);
                for step in (0..8).filter(|_| seed % 4 != 3).map(f64::from) {
                    painter.dot(
                        0.011 + 0.0024 * step,
                        (right * outward.x + up * outward.y) * (from + 0.008 * step),
                    )?;
                }
            }
        }
    }

    painter.apply(Command::Caps {
        opacity: None,
        outline: Some(false),
        hatching: None,
        interference: None,
    })?;
    painter.apply(Command::Section { plane: 0, point: Some(DVec3::ZERO), normal: Some(DVec3::Z) })?;
    painter.apply(Navigation::Frame)?;
    painter.apply(Command::SaveView { name: "Half".to_owned() })?;
    for plane in 0..3 {
        painter.apply(Command::Section {
            plane,
            point: Some(dvec3(0.0, 0.0, 0.0)),
            normal: Some(DVec3::AXES[plane]),
        })?;
    }
    painter.apply(Command::Keep(Keep::AllButCorner))?;
    painter.apply(Navigation::Orbit { degrees: DVec2::new(-14.0, 10.0), around: None })?;
    painter.apply(Command::SaveView { name: "Wedge".to_owned() })?;
    painter.save()
}
