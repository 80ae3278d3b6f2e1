//! How the models are cut open and shown, and how they are painted and poured on. It is saved with the
//! project. Apart from the parts' styles it is, like the camera, not part of the history.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Label, LiquidSettings, Portals, Spout};
use crate::{
    color::Srgb,
    paint::{Confine, Symmetry},
    section::{PartId, PartStyle, Sections},
    view::Camera,
};

/// Caps of parts that have no colour of their own take these in turn. They are light, so that
/// hatching and outlines show, and none is near the red of interference.
const CAP_COLORS: [u32; 8] = [0xe3b778, 0x8fb8d8, 0x9ccb9a, 0xc3a5d9, 0xe8dc8a, 0x86cdc6, 0xb9b1a0, 0xa6aee8];

/// The most that PrusaSlicer's paint can name.
pub const MOST_FILAMENTS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CapStyle {
    pub opacity: f32,
    pub outline: bool,
    pub hatching: bool,
    /// Whether the places where parts overlap are marked.
    pub interference: bool,
}

impl CapStyle {
    /// The caps' own colours and nothing else.
    pub const PLAIN: Self = Self { opacity: 1.0, outline: false, hatching: false, interference: false };
}

impl Default for CapStyle {
    fn default() -> Self {
        Self { outline: true, ..Self::PLAIN }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedView {
    pub name: String,
    pub camera: Camera,
    pub sections: Sections,
    pub hidden: Vec<PartId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub sections: Sections,
    pub caps: CapStyle,
    /// Only those that differ from the default.
    pub parts: BTreeMap<PartId, PartStyle>,
    pub views: Vec<NamedView>,
    pub liquid: LiquidSettings,
    pub taps: Vec<Spout>,
    pub symmetry: Symmetry,
    pub confine: Confine,
    /// The user's own colours.
    pub palette: Vec<Srgb>,
    /// What a 3MF is reduced to, in the order of the printer's slots. With none it has full colour.
    pub filaments: Vec<Srgb>,
    pub portals: Portals,
    pub labels: Vec<Label>,
}

impl Setup {
    pub fn style(&self, part: PartId) -> PartStyle {
        self.parts.get(&part).copied().unwrap_or_default()
    }

    pub fn set_style(&mut self, part: PartId, style: PartStyle) {
        if style == PartStyle::default() {
            self.parts.remove(&part)
        } else {
            self.parts.insert(part, style)
        };
    }

    /// Gives each part and label its model's new number, or drops it if that has none.
    pub(super) fn renumber(&mut self, number: impl Fn(usize) -> Option<usize>) {
        let moved = |id: &PartId| Some(PartId { model: number(id.model)?, ..*id });
        self.parts = self.parts.iter().filter_map(|(id, &style)| Some((moved(id)?, style))).collect();
        self.labels.retain_mut(|label| number(label.model).map(|model| label.model = model).is_some());
        self.views.iter_mut().for_each(|view| view.hidden = view.hidden.iter().filter_map(moved).collect());
    }

    /// Where it has no paint.
    pub fn cap_color(&self, part: PartId) -> Srgb {
        let [_, rgb @ ..] =
            CAP_COLORS[(part.part as usize + 3 * part.model) % CAP_COLORS.len()].to_be_bytes();
        self.style(part).color.unwrap_or(Srgb(rgb))
    }

    /// What is out of range, if anything is.
    pub fn fault(&self) -> Option<&'static str> {
        let mut planes =
            self.views.iter().map(|view| &view.sections).chain([&self.sections]).flat_map(Sections::active);
        if !(0.0..=1.0).contains(&self.caps.opacity) {
            Some("opacity must be from 0 to 1")
        } else if self.filaments.len() > MOST_FILAMENTS {
            Some("there may be at most 15 filaments")
        } else if !planes.all(|(_, plane)| plane.is_sound()) {
            Some("a plane must have a finite point, and a normal of length 1")
        } else {
            self.views
                .iter()
                .find_map(|view| view.camera.fault())
                .or(self.portals.fault())
                .or(self.liquid.fault())
                .or(self.symmetry.fault())
                .or(self.confine.fault())
                .or(self.taps.iter().find_map(Spout::fault))
        }
    }
}
