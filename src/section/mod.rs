//! Cutting models open: the planes, what they keep, and the shapes that they cut.
//!
//! Caps, picking, measuring and filling all start from a [`Cut`], so they agree on what is inside.

mod cut;
mod cutaway;
mod planes;
mod sweep;

pub use self::{
    cut::{Cut, CutPart, Edge, PartId, PlaneFrame},
    cutaway::{Cutaway, PartStyle, Treatment},
    planes::{Clip, Keep, PLANES, Plane, Sections},
    sweep::{Measures, Patch, Shape},
};
