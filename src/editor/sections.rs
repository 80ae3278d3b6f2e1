//! The commands that cut models open, fill and measure their inside, and keep named views.

use std::path::Path;

use glam::{DMat3, DVec3};
use serde::Deserialize;

use super::{CommandError, Outcome, outcome::ensure};
use crate::{
    document::{CanvasId, Document, NamedView, Setup},
    formats::{self, slices::Stack},
    layers::{Change, Channel},
    paint::{self, Filling},
    section::{PLANES, PartId, PartStyle, Plane},
    tree::Level,
    view::Camera,
};

/// At 1024, filling a ball with its skin's colours can take 5 GB.
pub const INTERIOR_RESOLUTIONS: [u32; 7] = [16, 32, 64, 128, 256, 512, 1024];

const SLICE_RESOLUTION: u32 = 512;
const MOST_SLICE_PIXELS: u32 = 8192;
const MOST_SLICES: u32 = 100_000;

/// The skin's colour goes this share of the model deep, and at least a pixel and a half.
const SKIN_DEPTH: f64 = 0.01;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Axis {
    X,
    Y,
    Z,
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
    set_up(document, |setup| setup.set_style(part, change(setup.style(part))))
}

/// With no part, it fills every model.
pub fn fill(document: &mut Document, part: Option<PartId>, filling: &Filling) -> Result<(), CommandError> {
    if let Filling::Bands { bands, .. } = filling {
        let depths = || std::iter::once(0.0).chain(bands.iter().map(|band| band.depth));
        ensure(
            depths().is_sorted_by(|a, b| a < b),
            "each band's depth must be above zero and above the one before",
        )?;
    }
    let models = document
        .models()
        .iter()
        .enumerate()
        .filter(|(model, _)| part.is_none_or(|part| part.model == *model));
    let solid = |(_, model): &(usize, &crate::document::Model)| {
        let parts = model.mesh().solid().parts();
        part.map_or_else(
            || parts.iter().any(|own| own.volume > 0.0),
            |part| parts[part.part as usize].volume > 0.0,
        )
    };
    let changes: Vec<_> = (models.filter(solid))
        .map(|(index, model)| {
            let change =
                paint::fill_interior(&model.skin, &model.interior, part.map(|part| part.part), filling);
            (CanvasId { model: index, inside: true }, change)
        })
        .collect();
    ensure(!changes.is_empty(), "that is an open sheet, which has no inside to fill")?;
    document.change_all(changes);
    Ok(())
}

fn change_interiors(document: &mut Document, change: impl Fn() -> Change) {
    document.change_all(document.canvas_ids().filter(|id| id.inside).map(|id| (id, change())).collect());
}

pub fn clear_interior(document: &mut Document) {
    change_interiors(document, || Change::Color { layer: 0, color: Channel::default() });
}

pub fn set_interior_resolution(document: &mut Document, resolution: u32) -> Result<(), CommandError> {
    let level = Level::with_resolution(resolution).filter(|_| INTERIOR_RESOLUTIONS.contains(&resolution));
    let level =
        level.ok_or(CommandError::Invalid("resolution must be a power of two from 16 to 1024".to_owned()))?;
    if document.models().iter().any(|model| model.interior.level() != level) {
        let painted = document
            .models()
            .iter()
            .flat_map(|model| model.interior.layers())
            .any(|layer| !layer.color.bricks.is_empty());
        ensure(!painted, "the inside is painted already; clear it before changing its resolution")?;
        change_interiors(document, || Change::Level(level));
    }
    Ok(())
}

pub fn sample_interior(document: &Document, points: &[DVec3]) -> Result<Outcome, CommandError> {
    ensure(points.iter().all(|point| point.is_finite()), "every point must be finite numbers")?;
    let color = |&point: &DVec3| document.part_at(point).map(|part| document.interior_color(part, point).0);
    Ok(Outcome::InteriorColors { colors: points.iter().map(color).collect() })
}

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

pub fn export_outline(
    document: &Document,
    index: usize,
    camera: &Camera,
    path: &Path,
) -> Result<Outcome, CommandError> {
    let plane = plane(document, index)?;
    let cut = document.cut_by(plane.kept(document.bounds()), camera.up_axis.up_for(-plane.normal));
    ensure(
        !cut.edges.is_empty(),
        &format!("plane {index} misses the model; move it before exporting its outline"),
    )?;
    Ok(Outcome::Written { bytes: formats::svg::write_outline(path, &cut)? })
}

/// What the `ExportSlices` command gives.
pub struct SliceOptions {
    pub axis: Option<Axis>,
    pub resolution: Option<u32>,
    pub layer_height: Option<f64>,
    pub skin: Option<f64>,
}

pub fn export_slices(
    document: &Document,
    camera: &Camera,
    folder: &Path,
    options: SliceOptions,
) -> Result<Outcome, CommandError> {
    let (resolution, side) =
        (options.resolution.unwrap_or(SLICE_RESOLUTION), document.bounds().longest_side());
    ensure(
        (1..=MOST_SLICE_PIXELS).contains(&resolution),
        &format!("resolution must be from 1 to {MOST_SLICE_PIXELS}"),
    )?;
    let normal = options.axis.map_or(camera.up_axis.frame().y_axis, |axis| DVec3::AXES[axis as usize]);
    let (up, pixel) = (camera.up_axis.up_for(-normal), side / f64::from(resolution));
    let stack = Stack {
        axes: DMat3::from_cols(up.cross(normal), up, normal),
        pixel,
        layer_height: options.layer_height.unwrap_or(pixel),
        skin: options.skin.unwrap_or((SKIN_DEPTH * side).max(1.5 * pixel)),
    };
    let size = stack.size(document);
    let sound = stack.layer_height.is_finite() && stack.layer_height > 0.0 && size.z <= MOST_SLICES;
    ensure(sound, &format!("layer_height must be above zero, and give at most {MOST_SLICES} slices"))?;
    ensure((0.0..f64::INFINITY).contains(&stack.skin), "skin must be a depth of zero or more")?;
    let bytes = stack.write(folder, document)?;
    Ok(Outcome::Sliced {
        bytes,
        slices: size.z,
        size: size.truncate(),
        pixel_size: pixel,
        layer_height: stack.layer_height,
    })
}
