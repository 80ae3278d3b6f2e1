//! The commands that write a cut's outline, and stacks of slices.

use std::path::Path;

use glam::{DMat3, DVec3};

use super::{CommandError, Outcome, outcome::ensure, sections::plane};
use crate::{
    document::Document,
    formats::{self, slices::Stack},
    paint::Axis,
    view::Camera,
};

const SLICE_RESOLUTION: u32 = 512;
const MOST_SLICE_PIXELS: u32 = 8192;
const MOST_SLICES: u32 = 100_000;

/// The skin's colour goes this share of the model deep, and at least a pixel and a half.
const SKIN_DEPTH: f64 = 0.01;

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
        &format!("plane {index} cuts nothing: it misses the model, or meets only hidden and uncut parts"),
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

pub fn plan_slices(
    document: &Document,
    camera: &Camera,
    options: SliceOptions,
) -> Result<Stack, CommandError> {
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
    let solid = document.parts().any(|(id, _)| {
        !document.setup().style(id).hidden
            && document.models()[id.model].mesh().solid().parts()[id.part as usize].volume > 0.0
    });
    ensure(solid, "there is no solid to slice: what is shown is an open sheet, or nothing")?;
    let size = stack.size(document);
    let sound = stack.layer_height.is_finite() && stack.layer_height > 0.0 && size.z <= MOST_SLICES;
    ensure(sound, &format!("layer_height must be above zero, and give at most {MOST_SLICES} slices"))?;
    ensure((0.0..f64::INFINITY).contains(&stack.skin), "skin must be a depth of zero or more")?;
    Ok(stack)
}
