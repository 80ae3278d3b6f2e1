//! Moving paint onto another mesh: each texel takes the paint at the nearest point of the old surface.

use std::sync::Arc;

use glam::{DMat4, Vec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Canvas, Channel, Layer, Reader, Room, Target, TooLarge};
use crate::{
    mesh::{Mesh, SurfacePoint},
    progress::Progress,
    tree::{Brick, BrickKey, Detail, Level, Texels, Tree},
};

/// Where the nearest old face is turned away, one that is turned the same way is taken if it is no
/// more than this many texels further. So each side of a thin wall keeps its own paint.
const WALL_TEXELS: f32 = 12.0;

impl Canvas {
    /// The same layers on another mesh, which is matched to this one in the files' own units.
    pub fn transferred(&self, mesh: Arc<Mesh>, room: Room, progress: &Progress) -> Result<Self, TooLarge> {
        progress.report("Moving the paint", 0.0);
        let old_mesh = self.tree.mesh();
        let old_from_new = old_mesh.home().world_from_cube().inverse() * mesh.home().world_from_cube();
        let mut tree = if self.tree.is_solid() { Tree::solid } else { Tree::new }(Arc::clone(&mesh));
        let emptied = |layer: &Layer| {
            let empty = |channel: &Channel| Channel::filled(channel.fill);
            Layer {
                settings: layer.settings.clone(),
                color: empty(&layer.color),
                mask: layer.mask.as_ref().map(empty),
            }
        };
        let mut layers: Vec<Layer> = self.layers.iter().map(emptied).collect();
        let targets: Vec<Target> =
            Target::all(&layers).filter(|target| !target.of(&self.layers).bricks.is_empty()).collect();

        let mut source = self.clone();
        let near_paint: FxHashSet<BrickKey> =
            self.layers.iter().flat_map(Layer::keys).flat_map(BrickKey::around).collect();
        source.tree.grow(near_paint.iter().copied());
        let mover = Mover { source: &source, old_from_new, mesh: &mesh };
        let detail = mover.detail(&tree, room)?;
        let painted: FxHashSet<BrickKey> = near_paint
            .into_iter()
            .flat_map(|key| std::iter::successors(Some(key), |key| key.parent()))
            .collect();
        let ids = tree
            .leaves(&detail, true, room.bricks(targets.len()), |key| mover.may_take_from(key, &painted))
            .ok_or(TooLarge(room))?;

        const BATCH: usize = 2048;
        for batch in ids.chunks(BATCH).take_while(|_| progress.is_wanted()) {
            progress.step("Moving the paint", ids.len().div_ceil(BATCH) as u32);
            let moved: Vec<_> =
                batch.par_iter().map(|&id| (tree[id].key, mover.brick(&tree[id], &targets))).collect();
            for (key, each) in moved {
                for (target, texels) in targets.iter().zip(each) {
                    let channel = target.of_mut(&mut layers);
                    channel.set(key, channel.to_store(texels));
                }
            }
        }
        let mut canvas = Self::new(tree, detail, self.base_color(), layers);
        canvas.active = self.active;
        Ok(canvas)
    }
}

struct Mover<'a> {
    source: &'a Canvas,
    /// Between the cubes.
    old_from_new: DMat4,
    /// The new one.
    mesh: &'a Arc<Mesh>,
}

impl Mover<'_> {
    fn to_old(&self, position: Vec3) -> Vec3 {
        self.old_from_new.transform_point3(position.as_dvec3()).as_vec3()
    }

    /// Refined wherever the old surface nearby was.
    fn detail(&self, tree: &Tree, room: Room) -> Result<Detail, TooLarge> {
        let Canvas { detail, tree: old, .. } = self.source;
        let mut blank = Canvas::new(
            tree.empty(),
            Detail::uniform(detail.base()),
            None,
            vec![Layer::empty(String::new())],
        );
        let (new_from_old, mut places) = (self.old_from_new.inverse(), detail.refined().collect::<Vec<_>>());
        places.sort_unstable_by_key(|place| (place.level(), place.depth_first()));
        // In Morton order, those of a chunk lie together.
        for chunk in places.chunk_by(|a, b| a.level() == b.level()).flat_map(|level| level.chunks(32)) {
            let ball = |place: &BrickKey| {
                let (min, max) = place.bounds();
                let on_old = old.mesh().nearest(min.midpoint(max).as_dvec3())?.position;
                let on_new = self.mesh.nearest(new_from_old.transform_point3(on_old.as_dvec3()))?.position;
                Some((Vec3A::from(on_new), (max.x - min.x) / 2.0 * new_from_old.x_axis.x as f32))
            };
            blank.refine(
                &chunk.iter().filter_map(ball).collect::<Vec<_>>(),
                Level(chunk[0].level().0 + 1),
                room,
            )?;
        }
        Ok(blank.detail)
    }

    /// Whether any old brick in `painted`, which has their ancestors too, may be the nearest to a new one.
    fn may_take_from(&self, key: BrickKey, painted: &FxHashSet<BrickKey>) -> bool {
        let (min, max) = key.bounds();
        let (center, half) = (
            self.to_old(min.midpoint(max).into()),
            min.distance(max) / 2.0 * self.old_from_new.x_axis.x as f32,
        );
        let gap = match self.source.tree.is_solid() {
            true => 0.0,
            false => self
                .source
                .tree
                .mesh()
                .nearest(center.as_dvec3())
                .map_or(0.0, |near| near.position.distance(center) + half),
        };
        let level = key.level().min(self.source.level());
        let mut pending = vec![BrickKey::ROOT];
        while let Some(old) = pending.pop() {
            if painted.contains(&old) && old.meets_ball(center.into(), gap + half) {
                if old.level() == level {
                    return true;
                }
                pending.extend((0..8).map(|octant| old.child(octant)));
            }
        }
        false
    }

    /// A new brick's texels in each channel.
    fn brick(&self, brick: &Brick, targets: &[Target]) -> Vec<Texels> {
        let Canvas { tree, detail, layers, .. } = self.source;
        let (mut points, mut last) = (Vec::with_capacity(brick.texels()), None::<SurfacePoint>);
        // The two meshes may be wound differently. A sheet has no sides to tell apart.
        let middle = brick.key.bounds().0.midpoint(brick.key.bounds().1).as_dvec3();
        let outwards = (!tree.is_solid())
            .then(|| self.mesh.solid().outwards(self.mesh.nearest(middle)?.triangle))
            .flatten()
            .unwrap_or(0.0);
        let radius =
            brick.key.bounds().0.distance(brick.key.bounds().1) / 2.0 * self.old_from_new.x_axis.x as f32;
        let vicinity =
            (!tree.is_solid()).then(|| tree.mesh().vicinity(self.to_old(middle.as_vec3()), radius));
        brick.for_each_center(|rank, center| {
            let center = self.to_old(center);
            let Some(vicinity) = &vicinity else { return points.push((center, Vec3::Z)) };
            // The last texel's point bounds the search.
            let within = last.map_or(f32::INFINITY, |last| last.position.distance(center));
            let nearest = vicinity.nearest_within(center.as_dvec3(), within, &|_, _| true).or(last);
            let normal = brick.normals(self.mesh)[rank].direction() * outwards;
            let cosine =
                |face, wound: Vec3| wound.dot(normal) * tree.mesh().solid().outwards(face).unwrap_or(0.0);
            let alike = nearest.filter(|nearest| cosine(nearest.triangle, nearest.normal) < -0.3).and_then(
                |nearest| {
                    let within = nearest.position.distance(center) + WALL_TEXELS * detail.base().texel();
                    tree.mesh().nearest_within(center.as_dvec3(), within, |face, _| {
                        cosine(face, tree.mesh().normal(face)) > 0.3
                    })
                },
            );
            last = alike.or(nearest);
            points.push(last.map_or((center, normal), |point| (point.position, point.normal)));
        });
        let texels = |target: &Target| {
            let channel = target.of(layers);
            let mut sampler = Reader { tree, detail, channel }.sampler();
            Texels::from_paints(points.len(), |paints| {
                for (paint, &(position, normal)) in paints.iter_mut().zip(&points) {
                    *paint = sampler.at(position, normal).unwrap_or_else(|| channel.fill.to_paint());
                }
            })
        };
        targets.iter().map(texels).collect()
    }
}
