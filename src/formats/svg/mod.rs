//! Vector pictures: a cut's outline, a line drawing, and labels, which PNG pictures get from here too.

mod drawing;
mod labels;
mod outline;

pub use self::{drawing::encode_drawing, labels::Lettering, outline::write_outline};
