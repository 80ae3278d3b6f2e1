//! Generated models, of the kinds that people bring.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};
use octopaint::mesh::{Bounds, Soup};

type Generated = (&'static str, fn() -> Soup);

pub const GENERATED: [Generated; 6] = [
    ("box", || Soup::default().with_box("box", Bounds(DVec3::splat(-1.0), DVec3::new(1.0, 0.8, 0.6)))),
    ("slivers", slivers),
    ("assembly", assembly),
    ("scan-69k", || scan(69_000)),
    ("scan-1m", || scan(1_100_000)),
    ("scan-11m", || scan(11_000_000)),
];

/// A turned part as CAD programs export it: fans and strips whose triangles are a thousand times as long as wide, between
/// fillets of tiny ones. It lies aslant, so their boxes are mostly empty.
fn slivers() -> Soup {
    const FILLET: u32 = 6;
    let mut profile = vec![DVec2::new(0.0, -1.0)];
    for (center, first) in [(DVec2::new(0.6, -0.98), -0.25), (DVec2::new(0.6, 0.98), 0.0)] {
        let turn = |step| TAU * (first + f64::from(step) / f64::from(4 * FILLET));
        profile.extend((0..=FILLET).map(|step| center + 0.02 * DVec2::from_angle(turn(step))));
    }
    profile.push(DVec2::Y);
    let rows = profile.len() as u32 - 1;
    let mut soup = Soup::default()
        .with_lathe("shaft", DVec3::ZERO, [2000, rows], |v| profile[(v * f64::from(rows)).round() as usize]);
    soup.positions.iter_mut().for_each(|point| *point = point.rotate_z(0.6).rotate_x(0.4));
    soup
}

/// Blocks and balls that touch and overlap.
fn assembly() -> Soup {
    (0..100).fold(Soup::default(), |soup, part| {
        let (name, center) =
            (format!("part {part}"), DVec3::from([part % 5, part / 5 % 5, part / 25].map(f64::from)));
        match part % 2 {
            0 => soup.with_box(&name, Bounds(center - 0.5, center + 0.5)),
            _ => soup.with_ball(&name, center, 0.6, 24),
        }
    })
}

/// A closed shape with lumps of several sizes.
pub fn scan(triangles: u32) -> Soup {
    let rings = (triangles / 4).isqrt();
    Soup::default().with_sheet("scan", [2 * rings, rings], |u, v| {
        let (ring, (sin, cos)) = (DVec2::from_angle(PI * (v - 0.5)), (u * TAU).sin_cos());
        let way = DVec3::new(ring.x * sin, ring.y, ring.x * cos);
        let lumps = |rate: f64| (way * rate + 1.0).map(f64::sin).element_product() / rate;
        way * DVec3::new(1.0, 0.8, 0.6) * (1.0 + 0.8 * lumps(4.0) + 0.5 * lumps(17.0) + 0.3 * lumps(90.0))
    })
}
