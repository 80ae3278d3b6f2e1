//! A clay jar with a pond inside, which its neck hides. The pond is painted through a portal.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, UVec2};
use octopaint::{
    editor::Command,
    mesh::Soup,
    paint::Reach,
    view::{Portal, Pose},
};

use crate::painter::{Painter, Result, round, scatter, spline};

/// Up the outside, over the lip, and down the inside.
#[rustfmt::skip]
const PROFILE: [(f64, f64); 20] = [
    (0.0, 0.0), (0.42, 0.0), (0.42, 0.05), (0.5, 0.15), (0.95, 0.6), (1.0, 1.25), (0.3, 1.65), (0.24, 1.9), (0.38, 2.04), (0.38, 2.12),
    (0.26, 2.1), (0.17, 1.9), (0.23, 1.6), (0.92, 1.22), (0.87, 0.63), (0.55, 0.24), (0.4, 0.16), (0.25, 0.14), (0.1, 0.14), (0.0, 0.14),
];

const BLACK: &str = "#231a16";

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
    let soup = Soup::default().with_lathe("Amphora", DVec3::ZERO, [96, 120], |t| spline(PROFILE, t));
    let mut painter = Painter::new("Amphora", &soup, 1024)?;
    painter.base("#c06a3c")?;
    painter.layer("Outside")?;
    painter.brush(BLACK, 1.0, 1.0, Reach::Facing)?;
    for (radius, height) in [(0.16, 0.17), (0.012, 0.5), (0.012, 1.2), (0.03, 1.3), (0.13, 1.84)] {
        painter.line(radius, 96, |t| outside(t, height))?;
    }
    for wave in 0..10 {
        let curl = |t: f64| DVec2::from_angle(3.0 + 7.5 * -t) * DVec2::new(0.05, 0.26) * (1.0 - 0.8 * t);
        painter.line(0.022, 48, |t| outside((f64::from(wave) + 0.5) / 10.0 + curl(t).x, 0.82 + curl(t).y))?;
    }

    // The twin hangs within the jar and looks down, so the shoulder behind it is out of the way.
    let (eye, center) = (DVec3::new(1.1, 2.6, 7.0), DVec3::new(2.2, 1.1, 0.0));
    let frame = Pose { center, normal: (eye - center).normalize(), up: DVec3::Y };
    let twin = Pose { center: DVec3::Y * 1.14, normal: DVec3::NEG_Y, up: DVec3::NEG_Z };
    let portal = Portal { frame, twin, width: 1.9, height: 1.9 };
    let (target, size) = (Some(DVec3::new(1.1, 1.05, 0.0)), Some(UVec2::new(1280, 800)));
    painter.apply(Command::Camera {
        eye: Some(eye),
        target,
        up: None,
        fov: None,
        ortho_height: None,
        size,
    })?;
    painter.apply(Command::Portal {
        frame,
        twin,
        width: portal.width,
        height: portal.height,
        portal: None,
    })?;

    painter.layer("Pond")?;
    let mut draw = |color: &str, hardness: f32, radius: f64, path: &dyn Fn(f64) -> DVec2| {
        painter.brush(color, hardness, 1.0, Reach::Visible)?;
        painter.drag_through(&portal, radius, path)
    };
    draw("#1f6f78", 0.9, 1.02, &|_| DVec2::ZERO)?;
    draw("#123f52", 0.0, 0.6, &|_| DVec2::ZERO)?;
    for radius in [0.62, 0.7] {
        draw("#7cc4c0", 1.0, 0.006, &|t| {
            DVec2::from_angle(t * TAU) * (radius + 0.012 * (9.0 * t * TAU).sin())
        })?;
    }
    for (start, color) in [(0.3, "#f28b30"), (0.3 + TAU / 2.0, "#f6efe2")] {
        let spine = |t: f64, aside: f64| DVec2::from_angle(start + 1.9 * t) * (0.33 + aside);
        for step in 0..30 {
            let t = f64::from(step) / 30.0;
            draw(color, 1.0, 0.016 + 0.075 * (t.powf(1.6) * 2.75).sin(), &|_| spine(t, 0.0))?;
        }
        for side in [-1.0, 1.0] {
            for fan in [0.04, 0.07, 0.1] {
                draw(color, 1.0, 0.016, &|t| spine(0.03 - 0.26 * t, side * fan * t))?;
            }
            draw(color, 1.0, 0.02, &|t| spine(0.74 - 0.13 * t, side * (0.07 + 0.075 * t)))?;
            draw(BLACK, 1.0, 0.012, &|_| spine(0.97, side * 0.04))?;
        }
        draw("#c0392b", 1.0, 0.04, &|t| spine(0.55 + 0.16 * t, 0.02))?;
    }
    for bubble in 0..14 {
        draw("#b5e3de", 1.0, 0.008 + 0.01 * scatter(bubble, 2), &|_| {
            DVec2::from_angle(TAU * scatter(bubble, 0))
                * (0.52 * scatter(bubble, 1).round() + 0.1 * scatter(bubble, 2))
        })?;
    }
    painter.save()
}
