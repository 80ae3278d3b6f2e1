//! Reading between texels. `shaders/shared/lookup.wgsl` is this file's twin.

use glam::{IVec3, Vec3, Vec4};

use super::{BRICK_SIDE, BrickId, BrickKey, Level, Tree};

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
        // Mostly all eight are in one brick.
        let (mut last_place, mut found) = (IVec3::MIN, None);
        let (mut sum, mut total) = (Vec4::ZERO, 0.0);
        for corner in 0..8 {
            let step = IVec3::splat(corner) >> IVec3::new(0, 1, 2) & 1;
            let texel = lowest + step;
            let place = texel >> BRICK_SIDE.ilog2();
            if std::mem::replace(&mut last_place, place) != place {
                found = BrickKey::at(level, place, 0).and_then(|place| self.sheet(place, &normal));
            }
            if let Some((id, values)) = found
                && let Some(rank) = self.tree[id].rank(texel.as_uvec3() % BRICK_SIDE)
            {
                let weight = Vec3::select(step.cmpeq(IVec3::ONE), share, 1.0 - share).element_product();
                sum += read(values, rank) * weight;
                total += weight;
            }
        }
        (total > 0.0).then(|| sum / total)
    }

    #[inline(always)]
    fn sheet(&mut self, place: BrickKey, normal: impl Fn() -> Vec3) -> Option<(BrickId, Values)> {
        let recent = match &mut self.recent[place.octant()] {
            Some(recent) if recent.place == place => recent,
            other => {
                let id = self.tree.find(place);
                let mut sheets = id.into_iter().flat_map(|id| self.tree.sheets(id)).map(&self.fetch);
                other.insert(Recent { place, id, sheets: [sheets.next().flatten(), sheets.next().flatten()] })
            }
        };
        let id = recent.id?;
        let sheet = self.tree[id].wall.map_or(0, |wall| wall.sheet_for(normal()));
        Some((id.sheet(sheet), recent.sheets[sheet]?))
    }
}
