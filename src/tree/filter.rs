//! Reading between texels. `shaders/shared/lookup.wgsl` is this file's twin.

use glam::{IVec3, UVec3, Vec3, Vec4};

use super::{BRICK_SIDE, Brick, BrickId, BrickKey, Level, Mask, Tree};
use crate::lanes::inlined;

/// Trilinear filtering of whatever a tree's bricks carry. It keeps the last bricks at hand, so
/// points that lie close together should share one.
pub struct Filter<'a, Values, Fetch> {
    tree: &'a Tree,
    fetch: Fetch,
    /// By the parity of a brick's place, so that the eight round a corner never displace each other.
    recent: [Option<Recent<Values>>; 8],
}

#[derive(Clone, Copy)]
struct Recent<Values> {
    place: BrickKey,
    id: Option<BrickId>,
    sheets: [Option<Values>; 2],
}

impl<'a, Values: Copy, Fetch: Fn(BrickId) -> Option<Values>> Filter<'a, Values, Fetch> {
    /// `fetch` gives what a brick carries, if it counts.
    pub fn new(tree: &'a Tree, fetch: Fetch) -> Self {
        Self { tree, fetch, recent: [None; 8] }
    }

    /// Of the eight texels round a point, only those count that are on the surface, in a brick that
    /// counts, and on the side of any wall that `normal` faces. Their weights are scaled up to one.
    /// With no such texel the result is none. `read` gives the value at a rank.
    #[inline(always)]
    pub fn at(
        &mut self,
        level: Level,
        position_cube: Vec3,
        normal: impl Fn() -> Vec3,
        read: impl Fn(Values, usize) -> Vec4,
    ) -> Option<Vec4> {
        let between_centres = position_cube * level.resolution() as f32 - 0.5;
        let (lowest, share) = (between_centres.floor().as_ivec3(), between_centres.fract_gl());
        let (place, within) = (lowest >> BRICK_SIDE.ilog2(), lowest.as_uvec3() % BRICK_SIDE);
        // The tree is asked once for each brick that the corners lie in: mostly one, at most eight.
        let crossings = within.cmpeq(UVec3::splat(BRICK_SIDE - 1)).bitmask() as usize;
        let (mut sheets, mut crossed) = ([None; 8], 0);
        loop {
            let step = IVec3::splat(crossed as i32) >> IVec3::new(0, 1, 2) & 1;
            if let Some(place) = BrickKey::at(level, place + step, 0) {
                sheets[crossed] = self.sheet(place, &normal);
            }
            crossed = crossed.wrapping_sub(crossings) & crossings;
            if crossed == 0 {
                break;
            }
        }
        let bits = [Mask::axis_bits(within), Mask::axis_bits((within + 1) % BRICK_SIDE)];
        let weights = [1.0 - share, share];
        let corner = inlined!(|x: usize, y: usize, z: usize| {
            let Some((brick, values)) = sheets[(x | y << 1 | z << 2) & crossings] else {
                return (Vec4::ZERO, 0.0);
            };
            // Whether a texel is there cannot be predicted, so one that is not is read too, with no weight.
            let (is_set, rank) = brick.near_rank((bits[x].x | bits[y].y | bits[z].z) as usize);
            let weight = f32::from(is_set) * weights[x].x * weights[y].y * weights[z].z;
            (read(values, rank) * weight, weight)
        });
        // Written out, because the compiler leaves a loop rolled, which is slower.
        let corners = [
            corner(0, 0, 0),
            corner(1, 0, 0),
            corner(0, 1, 0),
            corner(1, 1, 0),
            corner(0, 0, 1),
            corner(1, 0, 1),
            corner(0, 1, 1),
            corner(1, 1, 1),
        ];
        let (sum, total) = corners
            .into_iter()
            .fold((Vec4::ZERO, 0.0), |(sum, total), (value, weight)| (sum + value, total + weight));
        (total > 0.0).then(|| sum / total)
    }

    #[inline(always)]
    fn sheet(&mut self, place: BrickKey, normal: impl Fn() -> Vec3) -> Option<(&'a Brick, Values)> {
        let recent = match &mut self.recent[place.octant()] {
            Some(recent) if recent.place == place => recent,
            other => {
                let id = self.tree.find(place);
                let mut sheets = id
                    .into_iter()
                    .flat_map(|id| self.tree.sheets(id))
                    .map(|id| (self.fetch)(id).filter(|_| self.tree[id].texels() > 0));
                other.insert(Recent { place, id, sheets: [sheets.next().flatten(), sheets.next().flatten()] })
            }
        };
        let id = recent.id?;
        let sheet = self.tree[id].wall.map_or(0, |wall| wall.sheet_for(normal()));
        Some((&self.tree[id.sheet(sheet)], recent.sheets[sheet]?))
    }
}
