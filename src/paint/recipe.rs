//! How a stroke paints: what it is given, and what it works out from that once for all of its bricks.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};

use super::{
    Imprint, Ink, Picture, Reach, Stencil,
    dab::CELL_DIAGONAL,
    picture::Alphas,
    reach::Reacher,
    run::{Run, Touch},
};
use crate::{
    lanes::{inlined, vectorized},
    layers::{Canvas, Ramp, Room, Stack, Target},
    mesh::{Bounds, Mesh},
    section::Cutaway,
    tree::{Brick, BrickKey, Level},
    view::Camera,
};

/// All that decides how a stroke paints.
#[derive(Clone)]
pub struct Recipe {
    pub ink: Ink,
    pub opacity: f32,
    pub hardness: f32,
    pub depth: f32,
    pub tip: Option<Arc<Picture>>,
    pub reach: Reach,
    pub camera: Option<Camera>,
    pub cutaway: Cutaway,
    /// See [`super::Symmetry::copies`].
    pub copies: Vec<Affine3A>,
    pub stencils: Vec<Stencil>,
    /// The surface under each imprint is refined to this first.
    pub least_level: Level,
    pub room: Room,
}

impl Recipe {
    /// It covers all that it touches, wholly.
    pub fn plain(ink: Ink, room: Room) -> Self {
        let (tip, camera, cutaway, stencils) = Default::default();
        let (reach, copies, least_level) = (Reach::Through, vec![Affine3A::IDENTITY], Level(0));
        Self {
            ink,
            opacity: 1.0,
            hardness: 1.0,
            depth: 1.0,
            tip,
            reach,
            camera,
            cutaway,
            copies,
            stencils,
            least_level,
            room,
        }
    }
}

/// What all bricks of a stroke have in common.
pub struct Applicator {
    pub recipe: Recipe,
    pub target: Target,
    pub alpha_lock: bool,
    /// Of flat ink, in linear light.
    pub color: Vec3,
    pub mesh: Arc<Mesh>,
    /// Whether it paints the model's inside.
    pub inside: bool,
    first: Imprint,
    /// For each copy and level, and for each level. They are made when first needed.
    reachers: Vec<[OnceLock<Reacher>; Level::COUNT]>,
    tips: [OnceLock<Alphas>; Level::COUNT],
    ramp: OnceLock<Ramp>,
}

impl Applicator {
    pub fn new(canvas: &Canvas, mut recipe: Recipe, first: Imprint) -> Self {
        let inside = canvas.tree().is_solid();
        match inside {
            true => (recipe.reach, recipe.least_level) = (Reach::Through, Level(0)),
            false => recipe.depth = 1.0,
        }
        Self {
            target: canvas.active(),
            alpha_lock: canvas.is_alpha_locked(),
            color: if let Ink::Flat(color) = recipe.ink { color.to_linear() } else { Vec3::ZERO },
            mesh: Arc::clone(canvas.tree().mesh()),
            inside,
            first,
            reachers: recipe.copies.iter().map(|_| Default::default()).collect(),
            tips: Default::default(),
            ramp: OnceLock::new(),
            recipe,
        }
    }

    pub fn needs_normals(&self) -> bool {
        self.recipe.reach != Reach::Through
    }

    /// A brick's texels, each with how far a copy's paint reaches it. There are none if it reaches none.
    pub fn lay_out(&self, brick: &Brick, copy: usize) -> Box<[Run]> {
        let (reacher, mut stencils) = (self.reacher(copy, brick.key.level()), self.recipe.stencils.iter());
        vectorized!(simd => {
            let mut runs = Run::lay_out(simd, (&self.mesh, brick, self.inside), &self.recipe.cutaway, reacher);
            loop {
                if runs.iter().all(inlined!(|run: &Run| run.is_out_of_reach(simd))) {
                    break Box::default();
                }
                let Some(stencil) = stencils.next() else { break runs };
                stencil.limit(simd, &mut runs, &self.mesh, brick);
            }
        })
    }

    /// Works out what the eye sees under an imprint, which needs none of its bricks.
    pub fn look_ahead(&self, imprint: &Imprint, level: Level) {
        let texels = level.resolution() as f32;
        self.reacher(imprint.copy, level).look_ahead(imprint.dab.center * texels, imprint.radius * texels);
    }

    /// If the ink has one colour.
    #[inline]
    pub fn ramp(&self, stack: &Stack) -> Option<&Ramp> {
        let Ink::Flat(color) = self.recipe.ink else { return None };
        Some(self.ramp.get_or_init(|| Ramp::new(stack, self.target, color)))
    }

    /// A copy is seen by a copy of the eye.
    #[inline]
    pub fn reacher(&self, copy: usize, level: Level) -> &Reacher {
        self.reachers[copy][usize::from(level.0)].get_or_init(|| {
            let (Recipe { reach, camera, cutaway, copies, .. }, to_world) =
                (&self.recipe, self.mesh.fit().world_from_cube());
            let map = to_world * glam::Mat4::from(copies[copy]).as_dmat4() * to_world.inverse();
            let camera = camera.map(|camera| if copy == 0 { camera } else { camera.mapped(map) });
            let first = self.first.copied(copy, &copies[copy]).dab;
            Reacher::new(*reach, camera.as_ref(), (&self.mesh, cutaway), level.resolution() as f32, &first)
        })
    }

    #[inline(always)]
    pub fn touch<'a>(&'a self, imprint: &'a Imprint, key: BrickKey) -> Touch<'a> {
        let Recipe { hardness, depth, ref tip, .. } = self.recipe;
        let width = self.first.radius * key.level().resolution() as f32;
        let tip =
            tip.as_ref().map(|tip| self.tips[usize::from(key.level().0)].get_or_init(|| tip.alphas(width)));
        Touch::new(
            imprint,
            key,
            self.reacher(imprint.copy, key.level()),
            (hardness, (depth < 1.0).then_some(depth), tip),
        )
    }

    /// Whether any of a brick is left by the planes and the stencils.
    #[inline(always)]
    pub fn may_paint(&self, key: BrickKey) -> bool {
        self.recipe.cutaway.clip.planes.is_empty() && self.recipe.stencils.is_empty() || self.is_left(key)
    }

    fn is_left(&self, key: BrickKey) -> bool {
        let (cutaway, (min, max), margin) =
            (&self.recipe.cutaway, key.bounds(), CELL_DIAGONAL * key.level().texel());
        let all_there = cutaway.clip.planes.is_empty() || cutaway.treatments.is_some() && !self.inside;
        (all_there || cutaway.clip.sides_of(Bounds((min - margin).as_dvec3(), (max + margin).as_dvec3())).0)
            && self.recipe.stencils.iter().all(|stencil| stencil.may_open(key))
    }
}
