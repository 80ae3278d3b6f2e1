//! A [`Setup`] as the file has it. A part is named by one of its triangles, so it stays the same
//! part however a later version tells shells apart or numbers them.

use serde::{Deserialize, Serialize};

use crate::{
    color::Srgb,
    document::{CapStyle, Document, Label, LiquidSettings, NamedView, Portals, Setup, Spout},
    paint::{Confine, Symmetry},
    section::{PartId, PartStyle, Sections},
    view::Camera,
};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetupEntry {
    sections: Sections,
    caps: CapStyle,
    parts: Vec<(PartEntry, PartStyle)>,
    views: Vec<ViewEntry>,
    liquid: LiquidSettings,
    taps: Vec<Spout>,
    symmetry: Symmetry,
    confine: Confine,
    palette: Vec<Srgb>,
    filaments: Vec<Srgb>,
    portals: Portals,
    labels: Vec<Label>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PartEntry {
    model: usize,
    triangle: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ViewEntry {
    name: String,
    camera: Camera,
    sections: Sections,
    hidden: Vec<PartEntry>,
}

impl SetupEntry {
    pub fn of(document: &Document) -> Self {
        let Setup {
            sections,
            caps,
            parts,
            views,
            liquid,
            taps,
            symmetry,
            confine,
            palette,
            filaments,
            portals,
            labels,
        } = document.setup().clone();
        let entry = |PartId { model, part }| PartEntry {
            model,
            triangle: document.models()[model].mesh().solid().parts()[part as usize].first_triangle,
        };
        let view = |NamedView { name, camera, sections, hidden }| ViewEntry {
            name,
            camera,
            sections,
            hidden: hidden.into_iter().map(entry).collect(),
        };
        let parts = parts.into_iter().map(|(part, style)| (entry(part), style)).collect();
        Self {
            sections,
            caps,
            parts,
            liquid,
            taps,
            symmetry,
            confine,
            palette,
            filaments,
            portals,
            labels,
            views: views.into_iter().map(view).collect(),
        }
    }

    /// The error says what is wrong with it.
    pub fn resolve(self, document: &Document) -> Result<Setup, &'static str> {
        let part = |PartEntry { model, triangle }| {
            let mesh =
                document.meshes().nth(model).filter(|mesh| (triangle as usize) < mesh.triangles().len());
            mesh.map(|mesh| PartId { model, part: mesh.solid().part_of(triangle) })
                .ok_or("a part does not exist")
        };
        let view = |ViewEntry { name, camera, sections, hidden }| {
            Ok(NamedView {
                name,
                camera,
                sections,
                hidden: hidden.into_iter().map(part).collect::<Result<_, &str>>()?,
            })
        };
        if !self.labels.iter().all(|label| label.model < document.models().len() && label.at.is_finite()) {
            return Err("a label is not on any model");
        }
        let setup = Setup {
            sections: self.sections,
            caps: self.caps,
            liquid: self.liquid,
            taps: self.taps,
            symmetry: self.symmetry,
            confine: self.confine,
            palette: self.palette,
            filaments: self.filaments,
            portals: self.portals,
            labels: self.labels,
            parts: self
                .parts
                .into_iter()
                .map(|(entry, style)| Ok((part(entry)?, style)))
                .collect::<Result<_, &str>>()?,
            views: self.views.into_iter().map(view).collect::<Result<_, &str>>()?,
        };
        setup.fault().map_or(Ok(setup), Err)
    }
}
