//! Laying a group of triangles flat, and splitting it until it neither overlaps itself nor packs badly.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3};

use super::grouping::{Group, LEAST_FACING, Surface};

/// No chart is longer than this many times the root of the whole area, or it alone would set the scale.
const LONGEST: f32 = 0.8;
/// A chart is split if it leaves this share of the whole area unused in its box, and most of the box too.
const MOST_WASTE: f32 = 0.01;
const ANGLES: usize = 12;
const SCAN_LINES: usize = 256;

pub struct Chart {
    pub triangles: Vec<u32>,
    /// To the right and downwards. They are scaled so that the chart keeps its area.
    axes: [Vec3; 2],
    origin: Vec2,
    pub size: Vec2,
    /// From (0, 0) to `size`.
    pub border: Vec<[Vec2; 2]>,
}

impl Chart {
    #[inline]
    pub fn flat(&self, position: Vec3) -> Vec2 {
        Vec2::from(self.axes.map(|axis| axis.dot(position))) - self.origin
    }

    pub fn flatten(surface: &Surface, group: Group) -> Vec<Self> {
        let (mut pending, mut charts) = (vec![group], Vec::new());
        while let Some(group) = pending.pop() {
            let faces = || group.triangles.iter().map(|&triangle| surface.faces[triangle as usize]);
            let (sum, area) = faces()
                .fold((Vec3::ZERO, 0.0), |(sum, all), (normal, area)| (sum + normal * area, all + area));
            // Seen from its own mean direction a chart is stretched least, and a flat one not at all.
            let suits = |facing: &Vec3| {
                faces().all(|(normal, area)| normal.dot(*facing) > 0.9 * LEAST_FACING || area == 0.0)
            };
            let facing = sum.try_normalize().filter(suits).unwrap_or(group.facing);
            let scale = Some((area / sum.dot(facing)).sqrt())
                .filter(|scale| (1.0..2.0).contains(scale))
                .unwrap_or(1.0);
            let chart = Self::new(&surface.border(&group), facing, scale);

            let waste = chart.size.element_product() - area;
            let unwieldy = chart.size.max_element() > LONGEST * surface.area.sqrt()
                || waste > (MOST_WASTE * surface.area).max(1.2 * area);
            match group.triangles.len() {
                2.. if unwieldy => {
                    pending.extend(surface.halve(group, chart.axes[chart.size.max_position()]))
                }
                3.. if chart.overlaps_itself() => pending.extend(surface.halve(group, facing)),
                _ => charts.push(Self { triangles: group.triangles, ..chart }),
            }
        }
        charts
    }

    /// Turned so that its box is small.
    fn new(border: &[[Vec3; 2]], facing: Vec3, scale: f32) -> Self {
        let first = facing.any_orthonormal_vector();
        let longest = border
            .iter()
            .map(|&[from, to]| (to - from).reject_from_normalized(facing))
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let rights =
            (0..ANGLES).map(|step| first.rotate_axis(facing, step as f32 * FRAC_PI_2 / ANGLES as f32));
        let turned = longest.and_then(Vec3::try_normalize).into_iter().chain(rights).map(|right| {
            let axes = [right * scale, right.cross(facing) * scale];
            let mut chart = Self {
                triangles: Vec::new(),
                axes,
                origin: Vec2::ZERO,
                size: Vec2::ZERO,
                border: Vec::new(),
            };
            let points = border.as_flattened().iter().map(|&end| chart.flat(end));
            let (min, max) =
                points.fold((Vec2::MAX, Vec2::MIN), |(min, max), point| (min.min(point), max.max(point)));
            (chart.origin, chart.size) = (min, (max - min).max(Vec2::ZERO));
            chart
        });
        let chart = turned
            .min_by(|a, b| a.size.element_product().total_cmp(&b.size.element_product()))
            .expect("there are angles");
        Self { border: border.iter().map(|edge| edge.map(|end| chart.flat(end))).collect(), ..chart }
    }

    /// All of its triangles face the same way, so it overlaps itself where its border winds round twice.
    fn overlaps_itself(&self) -> bool {
        let spacing = self.size.y / SCAN_LINES.min(4 * self.border.len()) as f32;
        let mut crossings = Vec::new();
        for &[from, to] in self.border.iter().filter(|_| spacing > 0.0) {
            let [first, end] =
                [from.y.min(to.y), from.y.max(to.y)].map(|y| (y / spacing - 0.5).ceil() as u32);
            let x = |line: u32| {
                from.x + (to.x - from.x) * ((line as f32 + 0.5) * spacing - from.y) / (to.y - from.y)
            };
            crossings.extend((first..end).map(|line| (line, x(line), if to.y > from.y { 1 } else { -1 })));
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut winding = 0i32;
        crossings.windows(2).any(|pair| {
            winding += pair[0].2;
            winding.abs() > 1 && pair[1].1 - pair[0].1 > 1e-4 * self.size.x
        })
    }
}
