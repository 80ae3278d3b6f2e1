//! The commands on named views.

use super::{CommandError, outcome::ensure, setup::set_up};
use crate::{
    document::{Document, NamedView},
    section::PartStyle,
    view::Camera,
};

/// It replaces a view of the same name.
pub fn save_view(document: &mut Document, name: String, camera: Camera) -> Result<(), CommandError> {
    ensure(!name.trim().is_empty(), "a view needs a name")?;
    set_up(document, |setup| {
        let hidden = setup.parts.iter().filter(|(_, style)| style.hidden).map(|(&part, _)| part).collect();
        let view = NamedView { name, camera, sections: setup.sections, hidden };
        match setup.views.iter_mut().find(|old| old.name == view.name) {
            Some(old) => *old = view,
            None => setup.views.push(view),
        }
    })
}

fn find_view(document: &Document, name: String) -> Result<usize, CommandError> {
    let names = || document.setup().views.iter().map(|view| view.name.clone());
    names().position(|own| own == name).ok_or_else(|| CommandError::Unknown {
        kind: "view",
        name,
        known: names().collect(),
    })
}

/// Returns the view's camera.
pub fn restore_view(document: &mut Document, name: String) -> Result<Camera, CommandError> {
    let view = document.setup().views[find_view(document, name)?].clone();
    set_up(document, |setup| {
        setup.sections = view.sections;
        for part in setup.parts.keys().chain(&view.hidden).copied().collect::<Vec<_>>() {
            setup.set_style(part, PartStyle { hidden: view.hidden.contains(&part), ..setup.style(part) });
        }
    })?;
    Ok(view.camera)
}

pub fn remove_view(document: &mut Document, name: String) -> Result<(), CommandError> {
    let index = find_view(document, name)?;
    set_up(document, |setup| drop(setup.views.remove(index)))
}
