//! Colours on vertices, with triangles divided only where they cannot show their paint.
//!
//! A triangle is always halved across its longest edge, together with its neighbours there, and those are
//! halved first if that is not their own longest (Rivara's method). So no crack opens, and no sliver
//! is made. The triangles that are most wrong go first, until the budget is spent.

use std::collections::BinaryHeap;

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{BakeError, Baked, Baker, Coat, Colors, Face, Figure, nearest_filament};
use crate::{
    color::Srgb,
    mesh::{Triangle, area_normal, interpolate},
    tree::Level,
};

/// Of the square roots of linear light, which are about as even as sRGB values: five in 255.
const TOLERANCE: f32 = 0.02;
/// Within a texel of its edges a triangle's colour has some of its neighbours', so it may be this many times as wrong.
const EDGE_EASE: f32 = 4.0;
/// A triangle is checked at places so many texels apart, and is not divided once it is that short.
const PITCH: f32 = 2.0;
/// One that meets refined paint is divided until it can be checked with this many places along it.
const MOST_REFINED_STEPS: f32 = 64.0;
/// By default a model may gain so many.
const USUAL_GAIN: usize = 1_000_000;

type Edge = [u32; 2];

struct Tessellation<'a> {
    figure: Figure,
    colors: &'a Colors<'a>,
    /// If there are filaments, each triangle has one of them all over.
    filament_of: Option<Box<dyn Fn(Vec3) -> usize + Sync>>,
    /// In linear light.
    vertex_colors: Vec<Vec3>,
    /// The triangles at each edge.
    edges: FxHashMap<Edge, SmallVec<u32, 2>>,
    /// Triangles that have changed since they were checked.
    unchecked: Vec<u32>,
}

impl Baker<'_> {
    pub fn colored(
        &mut self,
        figure: Figure,
        budget: Option<usize>,
        filaments: &[Srgb],
    ) -> Result<Baked, BakeError> {
        let (count, colors) = (figure.triangles.len(), self.colors());
        let budget = budget.unwrap_or(count + USUAL_GAIN);
        if count > budget {
            return Err(BakeError::TooManyTriangles(count, budget));
        }
        let is_even = self.needed_density(&figure) == 0.0
            && figure.faces.iter().all(|face| matches!(face, Face::Skin(_)));
        let mut work = Tessellation::new(figure, &colors, filaments);
        work.unchecked.extend((0..count as u32).filter(|_| !is_even));

        // By their errors. An entry is out of date once its triangle has other corners.
        let (mut wrong, mut probe) = (BinaryHeap::<(u32, u32, Triangle)>::new(), colors.probe());
        let spent = 'rounds: loop {
            self.stage(
                "Dividing the triangles",
                0.1 + 0.6 * (work.figure.triangles.len() as f32 / budget as f32).sqrt(),
            )?;
            wrong.extend(work.check());
            let Some(&(worst, ..)) = wrong.peek() else { break false };
            while let Some(&(_, triangle, corners)) =
                wrong.peek().filter(|next| f32::from_bits(next.0) >= f32::from_bits(worst) / 2.0)
            {
                wrong.pop();
                while work.figure.triangles[triangle as usize] == corners {
                    if !work.halve_towards(triangle, budget, &mut probe) {
                        break 'rounds true;
                    }
                }
            }
        };
        if spent {
            let name = &self.model.name;
            self.warnings.push(format!(
                "{budget} triangles are too few for all the painted detail of {name:?}; allow more to keep it"
            ));
        }

        // Gathering numbers the vertices anew, so their colours are read again.
        let Figure { positions, triangles, faces } = work.figure;
        let figure = Figure::gather(
            self.model.mesh(),
            |vertex| positions[vertex as usize],
            triangles.into_iter().zip(faces).collect(),
        );
        let Tessellation { figure, vertex_colors, .. } = Tessellation::new(figure, &colors, filaments);
        let middle = |probe: &mut _, triangle| {
            Srgb::from_linear(sample(probe, &figure, triangle, Vec3::splat(1.0 / 3.0)))
        };
        let faces =
            (0..figure.triangles.len() as u32).into_par_iter().map_init(|| colors.probe(), middle).collect();
        Ok(self.baked(
            figure,
            Coat::Colored { vertices: vertex_colors.into_iter().map(Srgb::from_linear).collect(), faces },
        ))
    }
}

fn sample(
    probe: &mut impl FnMut(Face, Vec3, Level) -> Vec3,
    figure: &Figure,
    triangle: u32,
    weights: Vec3,
) -> Vec3 {
    probe(figure.faces[triangle as usize], interpolate(figure.corners(triangle), weights), Level::FINEST)
}

/// Texels round off a gradient's peak at a vertex, such as a scan's own vertex colours have. So if the colour
/// runs straight towards the corner, it is followed there.
fn corner_color(
    probe: &mut impl FnMut(Face, Vec3, Level) -> Vec3,
    figure: &Figure,
    triangle: u32,
    corner: usize,
    level: Level,
) -> Vec3 {
    let (own, middle) = (Vec3::AXES[corner], Vec3::splat(1.0 / 3.0));
    let direct = sample(probe, figure, triangle, own);
    let texels = interpolate(figure.corners(triangle), middle).distance(figure.corners(triangle)[corner])
        / level.texel();
    if texels < 2.0 * PITCH {
        return direct;
    }
    let [near, between, far] =
        [0.5, 0.75, 1.0].map(|share| sample(probe, figure, triangle, own.lerp(middle, share)));
    let followed = (2.0 * near - far).clamp(Vec3::ZERO, Vec3::ONE);
    // No gradient between two vertices can be rounded off by more.
    let is_straight =
        gap(near.midpoint(far), between) < TOLERANCE / 2.0 && followed.abs_diff_eq(direct, 0.5 / texels);
    if is_straight && gap(followed, direct) > TOLERANCE / 2.0 { followed } else { direct }
}

/// How unlike two colours look. A dark channel beside a bright one counts for little.
fn gap(a: Vec3, b: Vec3) -> f32 {
    let floor = 0.15 * a.min(b).max_element();
    ((a + floor).map(f32::sqrt) - (b + floor).map(f32::sqrt)).abs().max_element()
}

fn edges_of([a, b, c]: Triangle) -> [Edge; 3] {
    [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)])
}

impl<'a> Tessellation<'a> {
    fn new(figure: Figure, colors: &'a Colors<'a>, filaments: &[Srgb]) -> Self {
        // Each vertex is read from its largest triangle. Where a cap meets the skin, the skin's colour counts.
        let mut sources = vec![((false, 0), 0, 0); figure.positions.len()];
        for (triangle, (corners, face)) in (0..).zip(figure.triangles.iter().zip(&figure.faces)) {
            let rank = (
                matches!(face, Face::Skin(_)),
                (area_normal(figure.corners(triangle)).length() as f32).to_bits(),
            );
            (0..).zip(corners).for_each(|(corner, &vertex)| {
                sources[vertex as usize] = sources[vertex as usize].max((rank, triangle, corner))
            });
        }
        let color = |probe: &mut _, (_, triangle, corner)| {
            corner_color(probe, &figure, triangle, corner, colors.base_level())
        };
        let vertex_colors = sources.into_par_iter().map_init(|| colors.probe(), color).collect();
        let filament_of = (!filaments.is_empty()).then(|| Box::new(nearest_filament(filaments)) as _);
        Self {
            vertex_colors,
            figure,
            colors,
            filament_of,
            edges: FxHashMap::default(),
            unchecked: Vec::new(),
        }
    }

    /// Those of the unchecked triangles that are wrong, each after the bits of its error times its area.
    fn check(&mut self) -> Vec<(u32, u32, Triangle)> {
        let mut unchecked = std::mem::take(&mut self.unchecked);
        unchecked.sort_unstable();
        unchecked.dedup();
        let checked = unchecked.into_par_iter().map_init(
            || self.colors.probe(),
            |probe, triangle| {
                let area = area_normal(self.figure.corners(triangle)).length() as f32;
                Some((
                    (self.error(triangle, probe)? * area).to_bits(),
                    triangle,
                    self.figure.triangles[triangle as usize],
                ))
            },
        );
        checked.flatten_iter().collect()
    }

    /// None if it is right, or too small to divide.
    fn error(&self, triangle: u32, probe: &mut impl FnMut(Face, Vec3, Level) -> Vec3) -> Option<f32> {
        let (face, corners, middle) =
            (self.figure.faces[triangle as usize], self.figure.corners(triangle), Vec3::splat(1.0 / 3.0));
        let level_at = |weights| self.colors.level_at(face, interpolate(corners, weights));
        let level = [middle, Vec3::X, Vec3::Y, Vec3::Z].map(level_at).into_iter().max()?;
        let base = self.longest_edge(triangle);
        let (length, pitch) = (corners[base].distance(corners[(base + 1) % 3]), PITCH * level.texel());
        if length <= pitch {
            return None;
        }
        let own = self.figure.triangles[triangle as usize].map(|vertex| self.vertex_colors[vertex as usize]);
        let filament =
            self.filament_of.as_ref().map(|of| (of, of(sample(probe, &self.figure, triangle, middle))));
        let heights = area_normal(corners).length() as f32
            / Vec3::from_array([1, 2, 0].map(|from| corners[from].distance(corners[(from + 1) % 3])));
        let mut error_at = |weights| {
            let color = sample(probe, &self.figure, triangle, weights);
            match filament {
                Some((of, filament)) => f32::from(of(color) != filament),
                None => {
                    gap(color, interpolate(own, weights).max(Vec3::ZERO))
                        / if (weights * heights).min_element() < level.texel() { EDGE_EASE } else { 1.0 }
                }
            }
        };
        let rough =
            [middle, Vec3::new(0.45, 0.45, 0.1), Vec3::new(0.1, 0.45, 0.45), Vec3::new(0.45, 0.1, 0.45)]
                .map(&mut error_at)
                .into_iter()
                .fold(0.0, f32::max);
        if rough > TOLERANCE {
            return Some(rough);
        } else if matches!(face, Face::Skin(_))
            && level > self.colors.base_level()
            && length > MOST_REFINED_STEPS * pitch
        {
            return Some(TOLERANCE);
        }
        // In rows along the longest edge.
        let rows = (area_normal(corners).length() as f32 / length / pitch).ceil().max(1.0);
        let places = (0..rows as u32).map(|row| (row as f32 + 0.5) / rows).flat_map(|height| {
            let steps = (length * (1.0 - height) / pitch).ceil();
            (0..steps as u32).map(move |step| {
                let (along, mut weights) = ((step as f32 + 0.5) / steps, Vec3::ZERO);
                (weights[base], weights[(base + 1) % 3], weights[(base + 2) % 3]) =
                    ((1.0 - along) * (1.0 - height), along * (1.0 - height), height);
                weights
            })
        });
        places
            .map(|weights| if level_at(weights) > level { 1.0 } else { error_at(weights) })
            .find(|&error| error > TOLERANCE)
    }

    /// The corner that it leaves. Ties are settled alike from both sides.
    fn longest_edge(&self, triangle: u32) -> usize {
        let edges = edges_of(self.figure.triangles[triangle as usize]);
        let length = |[a, b]: Edge| {
            self.figure.positions[a as usize].distance_squared(self.figure.positions[b as usize])
        };
        (0..3).max_by_key(|&edge| (length(edges[edge]).to_bits(), edges[edge])).expect("there are three")
    }

    /// Follows ever longer edges from a triangle, and halves the last. Returns whether the budget allowed that.
    fn halve_towards(
        &mut self,
        mut triangle: u32,
        budget: usize,
        probe: &mut impl FnMut(Face, Vec3, Level) -> Vec3,
    ) -> bool {
        if self.edges.is_empty() {
            self.edges.reserve(2 * self.figure.triangles.len());
            (0..self.figure.triangles.len() as u32).for_each(|triangle| self.link(triangle, 0..3));
        }
        let longest =
            |triangle: u32| edges_of(self.figure.triangles[triangle as usize])[self.longest_edge(triangle)];
        while let Some(&other) =
            self.edges[&longest(triangle)].iter().find(|&&other| longest(other) != longest(triangle))
        {
            triangle = other;
        }
        let edge = longest(triangle);
        if self.figure.triangles.len() + self.edges[&edge].len() > budget {
            return false;
        }
        let sharing = self.edges.remove(&edge).expect("it was just read");
        let (middle, [from, to]) =
            (self.figure.positions.len() as u32, edge.map(|end| self.figure.positions[end as usize]));
        let face = sharing
            .iter()
            .map(|&own| self.figure.faces[own as usize])
            .min_by_key(|face| matches!(face, Face::Cap { .. }));
        self.vertex_colors.push(probe(
            face.expect("an edge has a triangle"),
            from.midpoint(to),
            Level::FINEST,
        ));
        self.figure.positions.push(from.midpoint(to));
        for old in sharing {
            let (corners, new) = (self.figure.triangles[old as usize], self.figure.triangles.len() as u32);
            let first = edges_of(corners).iter().position(|&own| own == edge).expect("it is at that edge");
            let [a, b, c] = [0, 1, 2].map(|step| corners[(first + step) % 3]);
            self.figure.triangles[old as usize] = [a, middle, c];
            self.figure.triangles.push([middle, b, c]);
            self.figure.faces.push(self.figure.faces[old as usize]);
            self.edges.entry([b.min(c), b.max(c)]).or_default().retain(|own| *own != old);
            self.link(old, 0..2);
            self.link(new, 0..3);
            self.unchecked.extend([old, new]);
        }
        true
    }

    fn link(&mut self, triangle: u32, edges: std::ops::Range<usize>) {
        edges_of(self.figure.triangles[triangle as usize])[edges]
            .iter()
            .for_each(|&edge| self.edges.entry(edge).or_default().push(triangle));
    }
}
