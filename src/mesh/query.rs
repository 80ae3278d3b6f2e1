//! Where a ray meets a mesh, and which of its points is nearest.

use std::ops::{Add, Mul, Sub};

use glam::{DVec3, Vec3};

use super::{Boxes, Bundle, Capsules, Mesh, area_normal};
use crate::lanes::*;

/// Triangles and boxes are taken as this much larger, so that no ray slips between neighbours.
const SLACK: f32 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    /// Of length one.
    pub direction: DVec3,
}

impl Ray {
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }
}

/// A point of a mesh, in its cube.
#[derive(Clone, Copy, Debug)]
pub struct SurfacePoint {
    pub position: Vec3,
    /// Of the triangle, as it is wound.
    pub normal: Vec3,
    pub triangle: u32,
}

impl SurfacePoint {
    fn new(triangle: u32, corners: [Vec3; 3], position: DVec3) -> Self {
        Self { position: position.as_vec3(), normal: unit_normal(corners), triangle }
    }
}

impl Mesh {
    /// The first point on a ray, which is given in the cube's space. Both sides of a face
    /// count. `exists` is asked of a triangle and a point on it.
    pub fn cast(&self, ray: Ray, exists: impl Fn(u32, DVec3) -> bool) -> Option<SurfacePoint> {
        self.cast_within(ray, f32::INFINITY, exists)
    }

    /// The same within a distance, for a ray that starts in the cube.
    pub fn cast_within(
        &self,
        ray: Ray,
        distance: f32,
        exists: impl Fn(u32, DVec3) -> bool,
    ) -> Option<SurfacePoint> {
        self.first_on(ray, distance, &exists)
    }

    /// It is not generic, so that it is compiled only once for each instruction set.
    fn first_on(&self, ray: Ray, distance: f32, exists: &dyn Fn(u32, DVec3) -> bool) -> Option<SurfacePoint> {
        // Starting near the cube keeps the boxes' single precision good for an eye far away.
        let approach = ((DVec3::splat(0.5) - ray.origin).dot(ray.direction) - 1.0).max(0.0);
        let ray = Ray { origin: ray.at(approach), ..ray };
        let (origin, inverse) = (ray.origin.as_vec3(), ray.direction.as_vec3().recip());
        let inverse = inverse.clamp(Vec3::splat(-1e30), Vec3::splat(1e30));
        let meets = inlined!(|triangle, corners| {
            let distance = distance_to_triangle(ray, corners).filter(|&at| exists(triangle, ray.at(at)))?;
            Some((distance as f32, (triangle, corners, distance)))
        });
        let (triangle, corners, distance) = vectorized!(simd => {
            let enters = inlined!(|boxes: &Boxes| {
                let (min, max) = boxes.bounds(simd);
                let (a, b) = (min.offset(-SLACK - origin).times(inverse), max.offset(SLACK - origin).times(inverse));
                let (enter, leave) = (a.min(b).greatest().max(0.0), a.max(b).least());
                enter.simd_le(leave).select(enter, splat(simd, f32::INFINITY))
            });
            let passes = inlined!(|capsules: &Capsules<_>| {
                // The cross product is lost in rounding where the two are nearly parallel.
                let across = capsules.along.cross(Vec3x16::splat(simd, ray.direction.as_vec3()));
                let lost = capsules.along.abs().along(Vec3::splat(2.0 * SLACK));
                let near = capsules.start.offset(-origin).dot(across).abs().simd_le(across.dot(across).sqrt() * capsules.radius + lost);
                near.select(splat(simd, 0.0), splat(simd, f32::INFINITY))
            });
            self.bvh.cheapest(simd, (distance, None), enters, passes, meets)
        })?;
        Some(SurfacePoint::new(triangle, corners, ray.at(distance)))
    }

    /// The surface point nearest to a point of the cube's space, or nothing if that is so far off
    /// that distances overflow.
    pub fn nearest(&self, point: DVec3) -> Option<SurfacePoint> {
        self.nearest_within(point, f32::INFINITY, |_, _| true)
    }

    /// The same within a distance, among the triangles whose own nearest point `exists`.
    pub fn nearest_within(
        &self,
        point: DVec3,
        distance: f32,
        exists: impl Fn(u32, DVec3) -> bool,
    ) -> Option<SurfacePoint> {
        Vicinity { mesh: self, bundles: None }.nearest_within(point, distance, &exists)
    }

    /// For many questions about points within a radius of one.
    pub fn vicinity(&self, center: Vec3, radius: f32) -> Vicinity<'_> {
        /// With more, going down the BVH is quicker.
        const MOST_BUNDLES: usize = 12;
        let gap =
            self.nearest(center.as_dvec3()).map_or(f32::INFINITY, |point| point.position.distance(center));
        let (reach, mut bundles) = ((gap + 2.0 * radius).powi(2), Vec::new());
        vectorized!(simd => {
            let center = Vec3x16::splat(simd, center);
            let gather = inlined!(|bundle, limit: &mut f32| {
                let mut gaps = to_boxes(simd, center, &Bundle::boxes(bundle, simd));
                if let Some(capsules) = bundle.capsules(simd) {
                    gaps = gaps.max(to_capsules(center, &capsules));
                }
                if gaps.simd_lt(reach).any_true() {
                    bundles.push((gaps.reduce_min(), bundle));
                }
                *limit = if bundles.len() > MOST_BUNDLES { 0.0 } else { reach };
            });
            self.bvh.in_order(simd, reach, inlined!(|boxes: &Boxes| to_boxes(simd, center, boxes)), gather);
        });
        bundles.sort_by(|a, b| a.0.total_cmp(&b.0));
        let bundles = (1..=MOST_BUNDLES)
            .contains(&bundles.len())
            .then(|| bundles.into_iter().map(|(_, bundle)| bundle).collect());
        Vicinity { mesh: self, bundles }
    }

    /// As the triangle is wound.
    pub fn normal(&self, triangle: u32) -> Vec3 {
        unit_normal(self.corners(triangle))
    }
}

/// The part of a mesh that can be nearest to the points in some ball.
pub struct Vicinity<'a> {
    mesh: &'a Mesh,
    /// None for all.
    bundles: Option<Vec<&'a Bundle>>,
}

impl Vicinity<'_> {
    /// See [`Mesh::nearest_within`].
    pub fn nearest_within(
        &self,
        point: DVec3,
        distance: f32,
        exists: &dyn Fn(u32, DVec3) -> bool,
    ) -> Option<SurfacePoint> {
        let to_triangle = inlined!(|triangle, corners| {
            let nearest = nearest_on_triangle(point, corners);
            exists(triangle, nearest)
                .then_some((nearest.distance_squared(point) as f32, (triangle, corners, nearest)))
        });
        let (triangle, corners, nearest) = vectorized!(simd => {
            let (rough, within) = (Vec3x16::splat(simd, point.as_vec3()), (distance * distance, self.bundles.as_deref()));
            let (bound, closer) = (inlined!(|boxes: &Boxes| to_boxes(simd, rough, boxes)), inlined!(|capsules: &Capsules<_>| to_capsules(rough, capsules)));
            self.mesh.bvh.cheapest(simd, within, bound, closer, to_triangle)
        })?;
        Some(SurfacePoint::new(triangle, corners, nearest))
    }
}

/// The squared distances.
#[inline(always)]
fn to_boxes<S: Simd>(simd: S, point: Vec3x16<S>, boxes: &Boxes) -> f32x16<S> {
    let (min, max) = boxes.bounds(simd);
    let gap = point.max(min).min(max).minus(point);
    gap.dot(gap)
}

#[inline(always)]
fn to_capsules<S: Simd>(point: Vec3x16<S>, capsules: &Capsules<S>) -> f32x16<S> {
    let gap = (capsules.distance(point) * (1.0 - SLACK) - capsules.radius).max(0.0);
    gap * gap
}

pub fn unit_normal(corners: [Vec3; 3]) -> Vec3 {
    area_normal(corners).normalize_or(DVec3::Z).as_vec3()
}

/// A ray passes through a triangle when it passes all three edges on the same side. Neighbours
/// compute the same number for the edge that they share, so the test is watertight.
#[inline(always)]
fn distance_to_triangle(ray: Ray, corners: [Vec3; 3]) -> Option<f64> {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - ray.origin);
    let sides = DVec3::from_array([b.cross(c), c.cross(a), a.cross(b)].map(|e| e.dot(ray.direction)));
    let through = sides.min_element() >= 0.0 || sides.max_element() <= 0.0;
    let distance = a.dot(b.cross(c)) / sides.element_sum();
    (through && distance.is_finite() && distance >= 0.0).then_some(distance)
}

/// If the point's foot on the plane is outside the triangle, only the edges that it lies beyond count.
#[inline(always)]
pub fn nearest_on_triangle(point: DVec3, [a, b, c]: [Vec3; 3]) -> DVec3 {
    let (a, b, c) = (a.as_dvec3(), b.as_dvec3(), c.as_dvec3());
    let (u, v) = (b - a, c - a);
    let (uu, uv, vv, pu, pv) = (u.dot(u), u.dot(v), v.dot(v), u.dot(point - a), v.dot(point - a));
    // Barycentric weights of its foot on the plane, times their sum.
    let (for_b, for_c) = (vv * pu - uv * pv, uu * pv - uv * pu);
    let for_a = uu * vv - uv * uv - for_b - for_c;
    if for_a > 0.0 && for_b > 0.0 && for_c > 0.0 {
        return a + (u * for_b + v * for_c) / (for_a + for_b + for_c);
    }
    let on_edge = |from: DVec3, along: DVec3| {
        from + along
            * ((point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    };
    let (mut nearest, mut least) = (a, f64::INFINITY);
    for (weight, from, along) in [(for_c, a, u), (for_b, a, v), (for_a, b, c - b)] {
        if weight <= 0.0 {
            let candidate = on_edge(from, along);
            if candidate.distance_squared(point) < least {
                (nearest, least) = (candidate, candidate.distance_squared(point));
            }
        }
    }
    nearest
}

/// The barycentric weights of a point on a triangle.
#[inline]
pub fn weights_of(point: DVec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    let (a, b, c) = (a.as_dvec3() - point, b.as_dvec3() - point, c.as_dvec3() - point);
    let areas = DVec3::new(b.cross(c).length(), c.cross(a).length(), a.cross(b).length());
    if areas.element_sum() > 0.0 { (areas / areas.element_sum()).as_vec3() } else { Vec3::X }
}

/// The value at barycentric weights, given those at the corners.
#[inline(always)]
pub fn interpolate<V: Copy + Add<Output = V> + Sub<Output = V> + Mul<f32, Output = V>>(
    [a, b, c]: [V; 3],
    weights: Vec3,
) -> V {
    a + (b - a) * weights.y + (c - a) * weights.z
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Soup;

    #[test]
    fn among_slanted_slivers_the_answers_are_those_of_trying_every_triangle() {
        let tube = Soup::default().with_sheet("tube", [600, 1], |u, v| {
            glam::DVec2::from_angle(u * std::f64::consts::TAU).extend(4.0 * v).rotate_x(0.7).rotate_y(0.5)
        });
        let (mesh, mut chance) = (tube.into_mesh().unwrap(), fastrand::Rng::with_seed(1));
        let all = || (0..mesh.triangles().len() as u32).map(|triangle| mesh.corners(triangle));
        let mut point = || DVec3::new(chance.f64(), chance.f64(), chance.f64());
        let mut hits = 0;
        for _ in 0..300 {
            let center = mesh.nearest(point()).unwrap().position;
            let own = center.as_dvec3() + (point() - 0.5) * 0.004;
            let least =
                all().map(|corners| nearest_on_triangle(own, corners).distance(own)).fold(1.0, f64::min);
            let vicinity = mesh.vicinity(center, 0.004);
            assert!(vicinity.bundles.is_some());
            for found in [mesh.nearest(own), vicinity.nearest_within(own, 1.0, &|_, _| true)] {
                assert!((found.unwrap().position.as_dvec3().distance(own) - least).abs() < 2e-7);
            }

            let ray = Ray { origin: point(), direction: (point() - 0.5).normalize() };
            let first = all().filter_map(|corners| distance_to_triangle(ray, corners)).reduce(f64::min);
            assert_eq!(
                mesh.cast(ray, |_, _| true).map(|hit| hit.position),
                first.map(|at| ray.at(at).as_vec3())
            );
            hits += usize::from(first.is_some());
        }
        assert!(hits > 50);
    }
}
