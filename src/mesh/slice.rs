//! A plane, and where it crosses a triangle.

use glam::{DMat4, DVec3, Vec3A};

/// What lies below a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Halfspace {
    /// Of length one, and pointing out.
    pub normal: DVec3,
    pub offset: f64,
}

impl Halfspace {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    /// Above zero outside.
    #[inline]
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// The least and the greatest height in a box.
    #[inline]
    pub fn heights(&self, min: DVec3, max: DVec3) -> (f64, f64) {
        let (middle, reach) = (self.height(min.midpoint(max)), self.normal.abs().dot(max - min) / 2.0);
        (middle - reach, middle + reach)
    }

    #[inline]
    pub fn may_cross(&self, min: Vec3A, max: Vec3A) -> bool {
        const ROUNDING: f64 = 1e-12;
        let (least, greatest) = self.heights(min.as_dvec3(), max.as_dvec3());
        least <= ROUNDING && greatest >= -ROUNDING
    }

    /// Where the line from a point inside to one outside crosses the plane.
    fn crossing(&self, inside: DVec3, outside: DVec3) -> DVec3 {
        inside.lerp(outside, self.height(inside) / (self.height(inside) - self.height(outside)))
    }

    /// Carried along by a map that keeps angles.
    pub fn mapped(self, map: DMat4) -> Self {
        Self::through(
            map.transform_point3(self.normal * self.offset),
            map.transform_vector3(self.normal).normalize(),
        )
    }

    /// What is left of a line.
    #[inline]
    pub fn clip_line(&self, [from, to]: [DVec3; 2]) -> Option<[DVec3; 2]> {
        match (self.height(from) <= 0.0, self.height(to) <= 0.0) {
            (true, true) => Some([from, to]),
            (true, false) => Some([from, self.crossing(from, to)]),
            (false, true) => Some([self.crossing(to, from), to]),
            (false, false) => None,
        }
    }

    /// What is left of a convex polygon. A line, given as its two ends, gives its ends first.
    pub fn clip(&self, polygon: &[DVec3]) -> Vec<DVec3> {
        let mut kept = Vec::with_capacity(polygon.len() + 1);
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            match (self.height(from) <= 0.0, self.height(to) <= 0.0) {
                (true, true) => kept.push(from),
                (true, false) => kept.extend([from, self.crossing(from, to)]),
                (false, true) => kept.push(self.crossing(to, from)),
                (false, false) => {}
            }
        }
        kept.dedup();
        kept
    }
}

/// From the edge that runs down through the plane to the one that runs up. A corner on the plane is
/// below it, and neighbours compute the same point, so a closed shell always gives closed loops.
pub fn cross_section(plane: Halfspace, corners: [DVec3; 3]) -> Option<[DVec3; 2]> {
    let above = corners.map(|corner| plane.height(corner) > 0.0);
    let edge =
        |from_above: bool| (0..3).find(|&k| above[k] == from_above && above[(k + 1) % 3] != from_above);
    let (down, up) = (edge(true)?, edge(false)?);
    Some([
        plane.crossing(corners[(down + 1) % 3], corners[down]),
        plane.crossing(corners[up], corners[(up + 1) % 3]),
    ])
}
