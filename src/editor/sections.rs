//! The commands that set planes, measure their cuts and style parts.

use glam::DVec3;
use serde::Deserialize;

use super::{CommandError, Outcome, outcome::ensure};
use crate::{
    document::{Document, Edit, Setup},
    section::{PLANES, PartId, PartStyle, Plane},
};

/// A part's name, or its number from 0, counted through all models.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a part's name or number")]
pub enum PartRef {
    Number(usize),
    Name(String),
}

impl PartRef {
    pub(super) fn find(&self, document: &Document) -> Result<PartId, CommandError> {
        let matches = |&(number, (_, name)): &(usize, (PartId, &str))| match self {
            Self::Number(wanted) => number == *wanted,
            Self::Name(wanted) => name == wanted,
        };
        match (&document.parts().enumerate().filter(matches).collect::<Vec<_>>()[..], self) {
            (&[(_, (part, _))], _) => Ok(part),
            ([], Self::Name(name)) => {
                let known = document.parts().take(20).map(|(_, name)| name.to_owned()).collect();
                Err(CommandError::Unknown { kind: "part", name: name.clone(), known })
            }
            ([], Self::Number(number)) => Err(CommandError::Invalid(format!(
                "there is no part {number}; the last is {}",
                document.parts().count() - 1
            ))),
            ([(first, _), (second, _), ..], _) => Err(CommandError::Invalid(format!(
                "parts {first} and {second} have that name; give the number of one"
            ))),
        }
    }
}

/// Changes the setup, unless that leaves a fault in it.
pub fn set_up(document: &mut Document, change: impl FnOnce(&mut Setup)) -> Result<(), CommandError> {
    let mut setup = document.setup().clone();
    change(&mut setup);
    setup.fault().map_or(Ok(()), |fault| ensure(false, fault))?;
    document.set_setup(setup);
    Ok(())
}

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
    Ok(Outcome::Measured(document.cut(index).map(|cut| cut.shape().measures()).unwrap_or_default()))
}

pub fn style_part(
    document: &mut Document,
    part: &PartRef,
    change: impl FnOnce(PartStyle) -> PartStyle,
) -> Result<(), CommandError> {
    let part = part.find(document)?;
    restyle(document, |setup| setup.set_style(part, change(setup.style(part))));
    Ok(())
}

/// Hides or shows each part for which `hidden` says which.
pub fn hide(document: &mut Document, hidden: impl Fn(PartId) -> Option<bool>) {
    let parts: Vec<(PartId, bool)> =
        document.parts().filter_map(|(part, _)| Some((part, hidden(part)?))).collect();
    restyle(document, |setup| {
        parts
            .into_iter()
            .for_each(|(part, hidden)| setup.set_style(part, PartStyle { hidden, ..setup.style(part) }))
    });
}

/// As one step of the history, if it changes anything.
fn restyle(document: &mut Document, change: impl FnOnce(&mut Setup)) {
    let mut setup = document.setup().clone();
    change(&mut setup);
    if setup.parts != document.setup().parts {
        document.edit(vec![Edit::Parts(setup.parts)]);
    }
}
