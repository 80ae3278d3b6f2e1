//! Which texels belong to which parts of a model.

use std::ops::Range;

use glam::{UVec3, Vec3};

use crate::{
    mesh::Mesh,
    section::{Cut, Cutaway, PlaneFrame, Treatment},
    tree::{BRICK_SIDE, Brick, Level, Mask, mask_of},
};

/// A brick's texels that are there whatever the planes do, and those that are there unless cut away.
pub fn texels_shown(mesh: &Mesh, cutaway: &Cutaway, brick: &Brick, inside: bool) -> (Mask, Mask) {
    if !inside {
        let treated =
            |treatment| mask_of(mesh, brick, |triangle| cutaway.treatment(mesh, triangle) == treatment);
        return (treated(Treatment::Uncut), treated(Treatment::Cut));
    }
    let is_hidden =
        |part: u32| cutaway.treatments.as_ref().is_some_and(|each| each[part as usize] == Treatment::Hidden);
    let (corner, mut slabs) = (brick.key.place() * BRICK_SIDE, [u64::MAX; 8]);
    for (y, z) in (0..BRICK_SIDE * BRICK_SIDE).map(|row| (row % BRICK_SIDE, row / BRICK_SIDE)) {
        let in_parts = |hidden: bool| {
            let rows = Rows::new(
                mesh,
                brick.key.level(),
                corner + UVec3::new(0, y, z),
                |part| is_hidden(part) == hidden,
                true,
            );
            rows.row(0, BRICK_SIDE as usize)
                .flat_map(|(texels, _)| texels)
                .fold(0u64, |bits, x| bits | 1 << x)
        };
        // A hidden part that lies in a shown one leaves that one's cap whole.
        let hidden = in_parts(true);
        if hidden != 0 {
            slabs[z as usize] &= !((hidden & !in_parts(false)) << (8 * y));
        }
    }
    (Mask::default(), Mask::from_slabs(&slabs))
}

/// The texel centres at one z, row by row, and the parts that they are in.
pub struct Rows {
    cut: Cut,
    texel: f64,
}

impl Rows {
    /// Rows and texels count from `first`. With `only_first`, no other row may be asked for.
    pub fn new(
        mesh: &Mesh,
        level: Level,
        first: UVec3,
        includes: impl Fn(u32) -> bool,
        only_first: bool,
    ) -> Self {
        let texel = mesh.fit().size / f64::from(level.resolution());
        let origin = mesh.fit().to_world((first.as_vec3() + 0.5) * level.texel());
        let [right, up] = [Vec3::X, Vec3::Y].map(|axis| mesh.fit().direction_to_world(axis));
        let frame = PlaneFrame { origin, right, up };
        Self { cut: Cut::new(frame, [mesh].into_iter(), |id| includes(id.part), only_first), texel }
    }

    /// The runs of a row's first `length` texels that are inside, each with its innermost part.
    pub fn row(&self, y: usize, length: usize) -> impl Iterator<Item = (Range<usize>, u32)> + use<> {
        let texel = self.texel;
        let index = move |x: f64| ((x / texel).ceil() as usize).min(length);
        self.cut
            .row(y as f64 * texel)
            .into_iter()
            .map(move |(run, id)| (index(run.start)..index(run.end), id.part))
    }
}
