//! Packing charts as in Tetris: each drops onto those before it, turned and placed where it wastes
//! least. The scale is then searched for at which the heap just fills the square.

use glam::{Affine2, Mat2, Vec2};
use rayon::prelude::*;

use super::Chart;
use crate::lanes::vectorized;

/// Round each chart, in pixels: a 1024th of the texture, within these. Twice that lies between charts.
const PADDING: std::ops::RangeInclusive<u32> = 4..=8;
/// Padding is halved while it alone would take more than this share of the texture.
const MOST_PADDED: f32 = 0.25;
/// A gap under a chart counts this many times as much as height does.
const WASTE_WEIGHT: f32 = 2.0;
/// A chart that is no wider than so many columns is not worth turning.
const NARROW: f32 = 4.0;
const ROUNDS: usize = 4;
const MOST_ROUNDS: usize = 16;

/// The density in pixels, and for each chart the way to its pixels.
pub fn pack(charts: &[Chart], size: u32, first_guess: f32) -> Option<(f32, Vec<Affine2>)> {
    let mut padding = (size / 1024).clamp(*PADDING.start(), *PADDING.end());
    while padding > 1
        && charts.len() as f32 * (3.0 * padding as f32).powi(2) > MOST_PADDED * (size as f32).powi(2)
    {
        padding /= 2;
    }
    let (mut density, mut best) = (first_guess, None::<(f32, Vec<Affine2>)>);
    for round in 0..MOST_ROUNDS {
        // The heap's height jumps about with the scale, so several are tried near each guess.
        let heaps: Vec<_> = [1.0, 0.99]
            .par_iter()
            .map(|share| (density * share, Heap::of(charts, size, padding, density * share)))
            .collect();
        let overflow = heaps
            .iter()
            .map(|(_, heap)| heap.as_ref().map_or(2.0, |heap| heap.height() as f32 / size as f32))
            .sum::<f32>()
            / 2.0;
        for (density, heap) in heaps {
            if let Some(heap) = heap.filter(|heap| {
                heap.height() <= size as i32 && best.as_ref().is_none_or(|best| density > best.0)
            }) {
                best = Some((density, heap.maps));
            }
        }
        if best.is_some() && round + 1 >= ROUNDS {
            break;
        }
        let caution = if best.is_some() { 1.0 } else { 1.0 - 0.01 * round as f32 };
        density *= caution / overflow.sqrt().max(0.8);
    }
    best
}

struct Heap {
    /// For each column, which is as wide as the padding, the first free row of pixels.
    horizon: Vec<i32>,
    maps: Vec<Affine2>,
}

/// A padded chart, column by column: its first row and the one after its last.
struct Profile {
    map: Affine2,
    spans: Vec<(i32, i32)>,
}

impl Heap {
    /// None if a chart is too wide.
    fn of(charts: &[Chart], size: u32, padding: u32, density: f32) -> Option<Self> {
        let mut heap =
            Self { horizon: vec![0; (size / padding) as usize], maps: Vec::with_capacity(charts.len()) };
        for chart in charts {
            let turns = if chart.size.max_element() * density > NARROW * padding as f32 { 4 } else { 1 };
            let profiles = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().take(turns);
            let profiles = profiles.map(|right| {
                Profile::new(chart, Mat2::from_cols(right, right.perp()) * density, padding as f32)
            });
            let places = profiles.filter_map(|profile| {
                Some((vectorized!(_ => heap.best_place(&profile, size as i32))?, profile))
            });
            let ((_, column, row), profile) = places.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
            for (horizon, span) in heap.horizon[column..].iter_mut().zip(&profile.spans) {
                *horizon = row + span.1;
            }
            heap.maps.push(
                Affine2::from_translation(Vec2::new((column as u32 * padding) as f32, row as f32))
                    * profile.map,
            );
        }
        Some(heap)
    }

    fn height(&self) -> i32 {
        self.horizon.iter().copied().max().unwrap_or(0)
    }

    /// Its cost, its first column and its row.
    #[inline(always)]
    fn best_place(&self, Profile { spans, .. }: &Profile, size: i32) -> Option<(f32, usize, i32)> {
        let places = (self.horizon.len() + 1).checked_sub(spans.len())?;
        let (mut rows, mut under) = (vec![0; places], vec![0; places]);
        for (column, span) in spans.iter().enumerate() {
            for ((row, under), &horizon) in rows.iter_mut().zip(&mut under).zip(&self.horizon[column..]) {
                (*row, *under) = ((*row).max(horizon - span.0), *under + horizon);
            }
        }
        let (width, tallest) = (spans.len() as f32, spans.iter().map(|span| span.1).max()?);
        let (low, high) = spans.iter().fold((0.0, 0.0), |(low, high), span| {
            (low + span.0 as f32 / width, high + span.1 as f32 / width)
        });
        for (&row, cost) in rows.iter().zip(&mut under) {
            let gap = row as f32 + low - *cost as f32 / width;
            *cost = (row as f32 + high + WASTE_WEIGHT * gap) as i32 + 8 * (row + tallest - size).max(0);
        }
        let least = under.iter().copied().min()?;
        let column = under.iter().position(|&cost| cost == least)?;
        Some((least as f32, column, rows[column]))
    }
}

impl Profile {
    fn new(chart: &Chart, turn: Mat2, padding: f32) -> Self {
        let far = turn * chart.size;
        let map = Affine2::from_mat2_translation(turn, padding - far.min(Vec2::ZERO));
        let columns = (far.x.abs() / padding).ceil() as usize + 2;
        let mut spans = vec![(f32::MAX, f32::MIN); columns];
        for edge in &chart.border {
            let [a, b] = edge.map(|end| map.transform_point2(end));
            let (left, right) = if a.x < b.x { (a, b) } else { (b, a) };
            let slope = (right.y - left.y) / (right.x - left.x).max(1e-6);
            // Each column takes in its two neighbours' share of the edge, which pads it sideways.
            let (first, last) =
                ((left.x / padding - 1.0) as usize, ((right.x / padding) as usize + 1).min(columns - 1));
            for (column, span) in spans.iter_mut().enumerate().take(last + 1).skip(first) {
                let enters =
                    left.y + slope * ((column as f32 - 1.0) * padding - left.x).clamp(0.0, right.x - left.x);
                let leaves = right.y
                    - slope * (right.x - (column as f32 + 2.0) * padding).clamp(0.0, right.x - left.x);
                *span = (span.0.min(enters.min(leaves)), span.1.max(enters.max(leaves)));
            }
        }
        let rows = |(low, high): (f32, f32)| {
            if low <= high { ((low - padding) as i32, (high + padding).ceil() as i32) } else { (0, 0) }
        };
        Self { map, spans: spans.into_iter().map(rows).collect() }
    }
}
