//! Brushes and strokes: from a path to dabs, from dabs to imprints, and from those to texels.

mod brush;
mod cloning;
mod dab;
mod grain;
mod ink;
mod interior_fill;
mod nearest_site;
mod parts;
mod path;
mod picture;
mod presets;
mod reach;
mod recipe;
mod relief;
mod run;
mod scout;
mod similar;
mod smear;
mod stamper;
mod stencil;
mod stroke;
mod symmetry;
mod wet_brick;
mod wet_bricks;

pub use self::{
    brush::{Brush, BrushChange, Preset, Reach},
    cloning::Cloner,
    dab::{Dab, Imprint},
    ink::Ink,
    interior_fill::{Band, Filling, fill_interior},
    path::{Contact, PathWalker, Stabiliser},
    picture::Picture,
    presets::{TIPS, presets},
    recipe::Recipe,
    relief::{Confine, Feature, Relief},
    similar::Similar,
    stamper::Stamper,
    stencil::{Faces, Stencil},
    stroke::Stroke,
    symmetry::{Axis, Symmetry},
};
