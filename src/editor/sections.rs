//! The commands that set planes and measure their cuts.

use glam::DVec3;

use super::{CommandError, Outcome, outcome::ensure, setup::set_up};
use crate::{
    document::Document,
    section::{PLANES, Plane},
};

fn check_number(plane: usize) -> Result<(), CommandError> {
    ensure(plane < PLANES, &format!("there is no plane {plane}; there are three, numbered 0, 1 and 2"))
}

/// The plane with this number, which must be set.
pub fn plane(document: &Document, plane: usize) -> Result<Plane, CommandError> {
    check_number(plane)?;
    let unset = || CommandError::Invalid(format!("plane {plane} is not set; set it with Section first"));
    document.setup().sections.planes[plane].ok_or_else(unset)
}

/// A plane that is new goes through the middle, across X, Y or Z by its number.
pub fn set_plane(
    document: &mut Document,
    index: usize,
    point: Option<DVec3>,
    normal: Option<DVec3>,
) -> Result<(), CommandError> {
    check_number(index)?;
    let old = plane(document, index)
        .unwrap_or(Plane { point: document.bounds().center(), normal: DVec3::AXES[index] });
    let new = Plane::new(point.unwrap_or(old.point), normal.unwrap_or(old.normal));
    let new = new.map_err(|fault| CommandError::Invalid(fault.to_owned()))?;
    set_up(document, |setup| setup.sections.planes[index] = Some(new))?;
    document.cut(index);
    Ok(())
}

pub fn remove_plane(document: &mut Document, index: usize) -> Result<(), CommandError> {
    check_number(index)?;
    set_up(document, |setup| setup.sections.planes[index] = None)
}

pub fn measure(document: &Document, index: usize) -> Result<Outcome, CommandError> {
    plane(document, index)?;
    Ok(Outcome::Measured(document.cut(index).map_or_default(|cut| cut.shape().measures())))
}
