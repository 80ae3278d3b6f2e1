//! The commands that move the camera. Each works on a copy, so a refused one changes nothing.

use glam::{DVec2, DVec3};

use super::{
    CommandError, Navigation,
    outcome::{ensure, refuse},
};
use crate::{
    document::Document,
    gpu::Gpu,
    mesh::Bounds,
    view::{Camera, Portal, Side, View},
};

/// Framing looks at no more vertices of a model than about this.
const FRAMING_POINTS: usize = 20_000;

/// What the `Camera` command gives.
pub struct Placement {
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub up: Option<DVec3>,
    pub fov: Option<f64>,
    pub ortho_height: Option<f64>,
}

/// A camera that is moved is upright and in perspective, unless it is told otherwise.
pub fn place(old: Camera, given: Placement) -> Camera {
    let (eye, target) = (given.eye.unwrap_or(old.eye), given.target.unwrap_or(old.target));
    let moved = given.eye.is_some() || given.target.is_some();
    Camera {
        eye,
        target,
        up: given.up.unwrap_or(if moved { old.up_axis.up_for(target - eye) } else { old.up }),
        fov: given.fov.unwrap_or(old.fov),
        ortho_height: given.ortho_height.or(old.ortho_height.filter(|_| !moved && given.fov.is_none())),
        ..old
    }
}

pub fn navigate(mut view: View, document: &Document, navigation: Navigation) -> Result<View, CommandError> {
    // What the user has under the pointer, or failing that, what is there at the target's depth.
    let seen_at = |pixel: DVec2| {
        document.point_under(&view, pixel).unwrap_or_else(|| view.point_at(pixel, view.camera.distance()))
    };
    // While all of the model is in view, turning keeps it there.
    let inside = |pixel: DVec2| pixel.cmpge(DVec2::ZERO).all() && pixel.cmple(view.size.as_dvec2()).all();
    let all_in_view =
        || document.outline_points(FRAMING_POINTS).all(|point| view.pixel_of(point).is_some_and(inside));
    match navigation {
        Navigation::Orbit { degrees, around } => {
            let middle = || if all_in_view() { document.bounds().center() } else { view.camera.target };
            let pivot = around.unwrap_or_else(middle);
            view.orbit(degrees.map(f64::to_radians), pivot);
        }
        Navigation::Pan { from, to } => view.pan(to - from, view.camera.depth_of(seen_at(from))),
        Navigation::Zoom { factor, at } => {
            ensure(factor > 0.0, "factor must be a number above zero")?;
            let anchor = seen_at(at);
            view.zoom(factor, anchor, document.bounds());
        }
        Navigation::Frame => frame(&mut view, document),
        Navigation::Look(side) => {
            let framed = all_in_view();
            view.look_from(side.direction(view.camera.up_axis));
            if framed {
                frame(&mut view, document);
            }
        }
        Navigation::LookAtCut(index) => {
            view.look_from(super::sections::plane(document, index)?.normal);
            match document.cut(index).filter(|cut| !cut.edges.is_empty()) {
                Some(cut) => {
                    let points = || cut.edges.iter().map(|edge| cut.frame.lift(edge.from));
                    view.frame(Bounds::of(points()), points());
                }
                None => frame(&mut view, document),
            }
        }
        Navigation::Orthographic(orthographic) => view.set_orthographic(orthographic),
        Navigation::Up(axis) => {
            view.camera.up_axis = axis;
            first_look(&mut view, document);
        }
    }
    view.stand_back(document.extent());
    checked(view)
}

pub fn checked(view: View) -> Result<View, CommandError> {
    let rule = format!("size must be from 1 to {} pixels each way", Gpu::LARGEST_PICTURE);
    ensure(view.size.min_element() > 0 && view.size.max_element() <= Gpu::LARGEST_PICTURE, &rule)?;
    refuse(view.camera.fault()).map(|()| view)
}

pub fn first_look(view: &mut View, document: &Document) {
    view.look_from(Side::Corner.direction(view.camera.up_axis));
    frame(view, document);
}

fn frame(view: &mut View, document: &Document) {
    let frames = document.setup().portals.all.iter().flat_map(Portal::outline);
    view.frame(document.bounds(), document.outline_points(FRAMING_POINTS).chain(frames));
}
