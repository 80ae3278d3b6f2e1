//! Generated shapes, for the samples, tests and benchmarks. All are wound outwards.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::{Bounds, Soup};

impl Soup {
    /// Adds a sheet of quads, with `point` called for `(u, v)` from 0 to 1. It faces the side
    /// from which `u` runs right and `v` up. Welding closes it wherever its edges meet.
    pub fn with_sheet(
        mut self,
        name: &str,
        [columns, rows]: [u32; 2],
        point: impl Fn(f64, f64) -> DVec3,
    ) -> Self {
        let grid = |columns, rows| (0..rows).flat_map(move |v| (0..columns).map(move |u| (u, v)));
        let share = |index, count| f64::from(index) / f64::from(count);
        let positions: Vec<DVec3> =
            grid(columns + 1, rows + 1).map(|(u, v)| point(share(u, columns), share(v, rows))).collect();
        let triangles = grid(columns, rows).flat_map(|(u, v)| {
            let (low, high) = (v * (columns + 1) + u, (v + 1) * (columns + 1) + u);
            [[low, low + 1, high + 1], [low, high + 1, high]]
        });
        self.add_part(name, &positions, triangles);
        self
    }

    /// Adds the surface swept by turning a profile of `(radius, height)`, from the bottom up, about
    /// a vertical axis through `center`.
    pub fn with_lathe(
        self,
        name: &str,
        center: DVec3,
        cells: [u32; 2],
        profile: impl Fn(f64) -> DVec2,
    ) -> Self {
        self.with_sheet(name, cells, |u, v| {
            let (point, (sin, cos)) = (profile(v), (u * TAU).sin_cos());
            center + DVec3::new(point.x * sin, point.y, point.x * cos)
        })
    }

    /// Adds a ball with `rings` bands from pole to pole.
    pub fn with_ball(self, name: &str, center: DVec3, radius: f64, rings: u32) -> Self {
        self.with_lathe(name, center, [2 * rings, rings], |v| radius * DVec2::from_angle(PI * (v - 0.5)))
    }

    pub fn with_box(mut self, name: &str, bounds: Bounds) -> Self {
        const SIDES: [[u32; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = SIDES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        self.add_part(name, &bounds.corners(), triangles);
        self
    }
}
