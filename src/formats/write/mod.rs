//! Baked models as files. An export is first made in memory, as [`Files`], and then written whole.

mod files;
mod glb;
mod obj;
mod ply;
mod threemf;

use std::{io::Write, path::Path};

use glam::DVec3;
use rayon::prelude::*;

pub use self::{files::Files, obj::write_obj, threemf::Filaments};
use super::has_extension;
use crate::{
    bake::Baked,
    mesh::{Bounds, Part},
    view::UpAxis,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Glb,
    Obj,
    Ply,
    ThreeMf,
    Png,
    Svg,
}

impl Format {
    pub const ALL: [Self; 6] = [Self::Glb, Self::Obj, Self::Ply, Self::ThreeMf, Self::Png, Self::Svg];

    pub fn extension(self) -> &'static str {
        ["glb", "obj", "ply", "3mf", "png", "svg"][self as usize]
    }

    pub fn of(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|format| has_extension(path, format.extension()))
    }

    /// As the format says, or as most programs take it.
    pub fn up_axis(self) -> UpAxis {
        if matches!(self, Self::Ply | Self::ThreeMf) { UpAxis::Z } else { UpAxis::Y }
    }
}

/// Single precision is not enough for a model that stands more than so many times its size from the origin.
const FAR_OFF: f64 = 16.0;

impl Baked {
    fn size(&self) -> f64 {
        self.transform.x_axis.length()
    }

    /// Where they are written. They have single precision in the cube, so further digits would be noise.
    fn placed_positions(&self) -> Vec<DVec3> {
        let steps = 10f64.powi(7 - (self.size() * 2.0).log10().ceil() as i32);
        // Adding zero turns -0 into 0.
        self.positions
            .par_iter()
            .map(|position| {
                (self.transform.transform_point3(position.as_dvec3()) * steps).round() / steps + 0.0
            })
            .collect()
    }

    /// The middle of a model that is far from the origin.
    fn far_center(&self) -> Option<DVec3> {
        let center = Bounds::of(
            Bounds(DVec3::ZERO, DVec3::ONE).corners().map(|corner| self.transform.transform_point3(corner)),
        )
        .center();
        (center.length() > FAR_OFF * self.size()).then_some(center)
    }

    fn turned(&self, direction: glam::Vec3) -> glam::Vec3 {
        self.transform.transform_vector3(direction.as_dvec3()).normalize_or(DVec3::Z).as_vec3()
    }

    /// Each with its triangles. One that has no name takes the model's.
    fn named_parts(&self) -> impl Iterator<Item = (&str, std::ops::Range<usize>)> {
        self.parts.iter().scan(0, |end, Part { name, triangles }| {
            let start = std::mem::replace(end, *end + *triangles as usize);
            Some((if name.is_empty() { &*self.name } else { &**name }, start..*end))
        })
    }
}

/// A name on one line, with nothing in it that a text format cannot hold.
fn plain(name: &str) -> String {
    name.replace(
        |letter: char| {
            letter.is_control() || ['\u{2028}', '\u{2029}', '\u{fffe}', '\u{ffff}'].contains(&letter)
        },
        " ",
    )
}

/// Adds the text for each of many items, on all cores.
fn put_each<I: IntoParallelIterator<Iter: IndexedParallelIterator>>(
    text: &mut Vec<u8>,
    items: I,
    put: impl Fn(&mut dyn Write, I::Item) -> std::io::Result<()> + Sync,
) {
    let runs = items.into_par_iter().with_min_len(4096).fold(Vec::new, |mut run, item| {
        put(&mut run, item).expect("writing to memory does not fail");
        run
    });
    runs.collect::<Vec<_>>().into_iter().for_each(|run| text.extend(run));
}

/// Adds a line of text.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {
        $text.extend_from_slice((format!($($format)*) + "\n").as_bytes())
    };
}
use put;
