//! Brushes and strokes: from a path to dabs, and from dabs to texels.

mod brush;
mod dab;
mod interior_fill;
mod nearest_site;
mod parts;
mod path;
mod reach;
mod stroke;
mod wet_brick;

pub use self::{
    brush::{Brush, Preset, Reach, presets},
    dab::Dab,
    interior_fill::{Band, Filling, fill_interior},
    path::{Contact, PathWalker},
    stroke::{Mode, Stroke, TooLarge},
};
