//! Line drawings: which lines stand for the models in a view, and which parts of them the eye sees.
//!
//! The viewport takes the lines and leaves hiding them to its depth buffer. A [`Drawing`] hides them
//! exactly, at any size.

mod hatching;
mod lines;
mod piercing;
mod scan_line;

use glam::{DVec2, DVec3, UVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::scan_line::Occluders;
pub use self::{
    hatching::{HATCH_LINES, hatch_slant},
    lines::lines,
    piercing::Piercings,
};
use crate::{document::Document, view::View};

/// In the world.
pub type Line = [DVec3; 2];

/// Lines that turn by less than this cosine, 45°, go on in one stroke, so that their dashes do too.
const SMOOTH: f64 = 0.7;
/// Ends are the same within one over this many pixels.
const STEPS_PER_PIXEL: f64 = 64.0;

/// Strokes in pixels.
pub struct Drawing {
    pub size: UVec2,
    pub visible: Vec<Vec<DVec2>>,
    pub hidden: Vec<Vec<DVec2>>,
    /// What is visible of it.
    pub hatching: Vec<Vec<DVec2>>,
}

impl Drawing {
    pub fn new(document: &Document, view: &View) -> Self {
        let occluders = Occluders::new(document, view);
        let divided = |lines: Vec<Line>| -> Vec<([DVec2; 2], bool)> {
            lines.into_par_iter().flat_map_iter(|line| occluders.divide(line)).collect()
        };
        let (pieces, hatching) =
            (divided(lines(document, &Piercings::new(document), view)), divided(hatching::lines(document)));
        let strokes = |pieces: &[([DVec2; 2], bool)], seen: bool| {
            join(pieces.iter().filter(|piece| piece.1 == seen).map(|piece| piece.0).collect())
        };
        Self {
            size: view.size,
            visible: strokes(&pieces, true),
            hidden: strokes(&pieces, false),
            hatching: strokes(&hatching, true),
        }
    }
}

/// Each piece is taken once, even if it is there twice.
fn join(mut pieces: Vec<[DVec2; 2]>) -> Vec<Vec<DVec2>> {
    let key = |point: DVec2| (point * STEPS_PER_PIXEL).round().as_i64vec2().to_array();
    pieces.iter_mut().for_each(|piece| piece.sort_by_key(|&end| key(end)));
    pieces.sort_by_key(|piece| piece.map(key));
    pieces.dedup_by_key(|piece| piece.map(key));
    let mut at = FxHashMap::<[i64; 2], Vec<usize>>::default();
    (0..)
        .zip(&pieces)
        .for_each(|(index, piece)| piece.iter().for_each(|&end| at.entry(key(end)).or_default().push(index)));

    let (mut used, mut strokes) = (vec![false; pieces.len()], Vec::new());
    for first in 0..pieces.len() {
        if std::mem::replace(&mut used[first], true) {
            continue;
        }
        let mut stroke = pieces[first].to_vec();
        for _ in 0..2 {
            while let [.., before, last] = stroke[..] {
                let onwards = at[&key(last)]
                    .iter()
                    .map(|&index| (index, pieces[index][usize::from(key(pieces[index][0]) == key(last))]));
                let goes_on = |&(index, next): &(usize, DVec2)| {
                    !used[index] && (last - before).normalize().dot((next - last).normalize()) > SMOOTH
                };
                let Some((index, next)) = onwards.into_iter().find(goes_on) else { break };
                used[index] = true;
                stroke.push(next);
            }
            stroke.reverse();
        }
        strokes.push(stroke);
    }
    strokes
}
