//! The surface's own features, which paint can be confined to.
//!
//! They are measured with short rays, so they do not depend on how finely the mesh is divided. Rays
//! that skim the surface outside meet it again in a cavity, and those that skim it inside leave it
//! at an edge. The measures are kept on a coarse level of a tree, brick by brick as paint comes
//! near, and filtered as colours are.

use std::{
    ops::RangeInclusive,
    sync::{Arc, OnceLock},
};

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::{
    mesh::{Mesh, Ray, SurfacePoint},
    tree::{Brick, BrickId, Filter, Level, Tree},
};

const RAYS: u32 = 24;
const GOLDEN_ANGLE: f32 = 2.399_963;
/// Samples along the size of a feature, at least.
const SAMPLES: f32 = 3.5;
/// But no more than on this level, resolution 512, where a whole model takes ten seconds or so.
const FINEST: Level = Level(6);
/// Occlusion looks this many times as far as the size.
const OCCLUSION_REACH: f32 = 8.0;
/// Rays start this share of the size off the surface, which spares them its finest roughness.
const LIFT: f32 = 0.02;
/// Faces that differ from the mean by less than this cosine, 8°, are facets of one curve.
const SMOOTH: f32 = 0.99;
/// Faces that part by more than this cosine meet in a sharp edge.
const SHARP: f32 = 0.7;
/// Distances in the cube that differ by less are equal but for rounding.
const TIE: f32 = 1e-6;
/// Paint fades in over this much of a measure.
const SOFTNESS: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Feature {
    #[default]
    Anywhere,
    Cavities,
    Edges,
    Occlusion,
    /// What faces up.
    Up,
}

impl Feature {
    pub const ALL: [Self; 5] = [Self::Anywhere, Self::Cavities, Self::Edges, Self::Occlusion, Self::Up];
}

/// Where paint may go.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Confine {
    /// Whether a stroke keeps to the part where it began.
    pub part: bool,
    pub to: Feature,
    /// Of the features, as a share of the model.
    pub size: f32,
    /// From 0 for only the strongest of them, to 1 for the faintest too.
    pub amount: f32,
    pub invert: bool,
}

impl Default for Confine {
    fn default() -> Self {
        Self { part: false, to: Feature::Anywhere, size: 0.02, amount: 0.5, invert: false }
    }
}

impl Confine {
    pub const SIZE: RangeInclusive<f32> = 0.004..=0.2;

    pub fn is_on(&self) -> bool {
        self.part || self.to != Feature::Anywhere
    }

    /// What is out of range, if anything is.
    pub fn fault(&self) -> Option<&'static str> {
        if !Self::SIZE.contains(&self.size) {
            Some("size must be from 0.004 to 0.2")
        } else {
            (!(0.0..=1.0).contains(&self.amount)).then_some("amount must be from 0 to 1")
        }
    }

    /// How much paint goes where a feature has this measure.
    pub(super) fn share(&self, measure: f32) -> f32 {
        let t = ((measure - (1.0 - self.amount) * (1.0 - SOFTNESS)) / SOFTNESS).clamp(0.0, 1.0);
        let share = t * t * (3.0 - 2.0 * t);
        if self.invert { 1.0 - share } else { share }
    }
}

/// One feature's measure, from 0 to 1, all over a mesh.
pub struct Relief {
    tree: Tree,
    level: Level,
    /// What it is, how large, and which way is up in the cube.
    of: (Feature, f32, Vec3),
    /// By [`BrickId`].
    measures: Vec<OnceLock<Box<[f32]>>>,
}

impl Relief {
    /// `known` is used if it fits.
    pub fn new(known: Option<Arc<Self>>, mesh: &Arc<Mesh>, confine: &Confine, up: Vec3) -> Arc<Self> {
        let of = (confine.to, confine.size, if confine.to == Feature::Up { up } else { Vec3::ZERO });
        known.filter(|known| known.of == of && known.tree.mesh().has_the_shape_of(mesh)).unwrap_or_else(
            || {
                let (mut tree, level) =
                    (Tree::new(Arc::clone(mesh)), Level::with_texels(SAMPLES, confine.size).min(FINEST));
                tree.select(level, false, usize::MAX, |_| true);
                Arc::new(Self { measures: tree.ids().map(|_| OnceLock::new()).collect(), tree, level, of })
            },
        )
    }

    /// Calls `visit` with the rank and the measure of each texel of a brick on the same mesh.
    #[inline(always)]
    pub(super) fn for_each(&self, brick: &Brick, mut visit: impl FnMut(usize, f32)) {
        let mut filter = Filter::new(&self.tree, |id| {
            Some(&**self.measures[id.index()].get_or_init(|| self.measure_brick(id)))
        });
        let normals = brick.normals(self.tree.mesh());
        brick.for_each_center(
            #[inline(always)]
            |rank, center| {
                let measure = filter.at(
                    self.level,
                    center,
                    || normals[rank].direction(),
                    |measures, rank| Vec4::splat(measures[rank]),
                );
                visit(rank, measure.map_or(0.0, |measure| measure.x));
            },
        );
    }

    fn measure_brick(&self, id: BrickId) -> Box<[f32]> {
        let (brick, mut measures) = (&self.tree[id], Vec::new());
        let normals = brick.normals(self.tree.mesh());
        brick.for_each_center(|rank, center| {
            measures.push(self.measure(center, normals[rank].direction()).unwrap_or(0.0))
        });
        measures.into()
    }

    fn measure(&self, center: Vec3, smooth_normal: Vec3) -> Option<f32> {
        let mesh = self.tree.mesh();
        let nearest = |within: f32, counts: &dyn Fn(Vec3) -> bool| {
            mesh.nearest_within(center.as_dvec3(), within, |face, _| {
                mesh.normal(face).dot(smooth_normal) > 0.0 && counts(mesh.normal(face))
            })
        };
        let point = nearest(self.level.texel(), &|_| true)?;
        // Beyond a sharp edge two faces are equally near. The feature has to show on both.
        let is_sharp = smooth_normal.dot(point.normal) <= SMOOTH;
        let rival = is_sharp.then(|| {
            nearest(point.position.distance(center) + TIE, &|normal| normal.dot(point.normal) <= SHARP)
        });
        [point]
            .into_iter()
            .chain(rival.flatten())
            .map(|point| self.measure_at(point, smooth_normal))
            .reduce(f32::min)
    }

    fn measure_at(&self, point: SurfacePoint, smooth_normal: Vec3) -> f32 {
        let (mesh, (feature, size, up)) = (self.tree.mesh(), self.of);
        // A sheet has no inside. Its upper side is taken for the outer one.
        let outwards =
            mesh.solid().outwards(point.triangle).unwrap_or(1f32.copysign(point.normal.dot(up) + 1e-6));
        // How nearly rays meet the surface, on average. They leave it at sines from `low` to `high`.
        let nearness = |side: f32, (low, high): (f32, f32), reach: f32| {
            // The smooth normal hides the facets of a curved surface, but at an edge it would point rays into a face.
            let normal = if smooth_normal.dot(point.normal) > SMOOTH { smooth_normal } else { point.normal }
                * outwards
                * side;
            let ((u, v), origin) = (normal.any_orthonormal_pair(), point.position + normal * LIFT * size);
            // A face of another part that is buried in this one makes no edge.
            let counts =
                |face, _| side > 0.0 || mesh.solid().shell_of(face) == mesh.solid().shell_of(point.triangle);
            let ray = |index: u32| {
                let rise = low + (high - low) * (index as f32 + 0.5) / RAYS as f32;
                let across = Vec2::from_angle(GOLDEN_ANGLE * index as f32) * (1.0 - rise * rise).sqrt();
                let direction = (u * across.x + v * across.y + normal * rise).as_dvec3();
                let hit = mesh.cast_within(Ray { origin: origin.as_dvec3(), direction }, reach, counts);
                // Nor does the far side of a thin wall.
                let hit = hit.filter(|hit| side > 0.0 || hit.normal.dot(point.normal) > -0.8);
                hit.map_or(0.0, |hit| 1.0 - hit.position.distance(origin) / reach)
            };
            (0..RAYS).map(ray).sum::<f32>() / RAYS as f32
        };
        // In a right-angled crease, half of the rays hit at once.
        let measure = match feature {
            Feature::Anywhere => 1.0,
            Feature::Cavities => (2.0 * nearness(1.0, (0.0, 0.35), size)).sqrt(),
            Feature::Edges => (2.0 * nearness(-1.0, (0.0, 0.35), size)).sqrt(),
            Feature::Occlusion => (2.0 * nearness(1.0, (0.05, 0.95), OCCLUSION_REACH * size)).sqrt(),
            Feature::Up => (smooth_normal * outwards).dot(up).max(0.0).powi(2),
        };
        measure.min(1.0)
    }
}
