//! Changing a document's setup, which is not a step of its history.

use super::{CommandError, outcome::refuse};
use crate::document::{Document, Setup};

/// Changes the setup, unless that leaves a fault in it.
pub fn set_up(document: &mut Document, change: impl FnOnce(&mut Setup)) -> Result<(), CommandError> {
    let mut setup = document.setup().clone();
    change(&mut setup);
    refuse(setup.fault())?;
    document.set_setup(setup);
    Ok(())
}
