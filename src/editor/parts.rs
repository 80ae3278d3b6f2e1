//! Naming parts, and the commands that style and hide them.

use super::CommandError;
use crate::{
    document::{Document, Edit, Setup},
    section::{PartId, PartStyle},
};
use serde::Deserialize;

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
