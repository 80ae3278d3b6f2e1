//! Triangles and the questions asked of them: rays, nearest points, shells, slices.
//!
//! A [`Mesh`] lives in its model's unit cube, the space that the tree subdivides. Its
//! [`CubeFit`] leads back to the file's own units.

mod bearings;
mod buckets;
mod bvh;
mod fit;
mod query;
pub mod shapes;
mod shells;
mod slice;
mod solid;
mod soup;
mod topology;
mod unit;
mod vertex_normals;
mod weld;

use std::sync::{Arc, Mutex, OnceLock};

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use self::{
    bearings::Bearings,
    buckets::Buckets,
    bvh::{Boxes, Bundle, Bvh, Capsules},
    fit::{Bounds, CubeFit, Placement},
    query::{Ray, SurfacePoint, interpolate, nearest_on_triangle, unit_normal, weights_of},
    slice::{Halfspace, cross_section},
    solid::{Face, Segment, Solid, SolidPart},
    soup::{MeshError, Origin, Soup},
    topology::Topology,
    unit::Unit,
    vertex_normals::{CREASE, ShadedMesh, ShadedVertex},
};

/// Three indices into a mesh's positions, anticlockwise from the front.
pub type Triangle = [u32; 3];

/// A named object or group of the file. Parts follow each other in the triangle list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    pub triangles: u32,
}

/// At least one welded triangle in the unit cube, wound consistently within each shell.
/// Clones share all but their place in the world.
#[derive(Clone)]
pub struct Mesh {
    /// As its file has it.
    home: CubeFit,
    placement: Placement,
    /// What follows from those two.
    fit: CubeFit,
    positions: Arc<Vec<Vec3>>,
    triangles: Arc<Vec<Triangle>>,
    parts: Arc<Vec<Part>>,
    bvh: Arc<Bvh>,
    solid: Arc<OnceLock<Solid>>,
    /// Left over from welding, until the solid takes it.
    spare_topology: Arc<Mutex<Option<Topology>>>,
}

impl Mesh {
    /// Takes back what [`Soup::into_mesh`] once made, as a project stores it.
    pub fn from_stored(
        fit: CubeFit,
        positions: Vec<Vec3>,
        triangles: Vec<Triangle>,
        parts: Vec<Part>,
    ) -> Result<Self, MeshError> {
        let in_cube = |p: &Vec3| p.cmpge(Vec3::ZERO).all() && p.cmple(Vec3::ONE).all();
        let in_parts: u64 = parts.iter().map(|part| u64::from(part.triangles)).sum();
        if triangles.is_empty() {
            Err(MeshError::NoFaces)
        } else if !fit.is_sound() || !positions.iter().all(in_cube) {
            Err(MeshError::Inconsistent("it does not fit its cube"))
        } else if triangles.as_flattened().iter().any(|&i| i as usize >= positions.len()) {
            Err(MeshError::Inconsistent("a triangle uses a vertex that does not exist"))
        } else if in_parts != triangles.len() as u64 {
            Err(MeshError::Inconsistent("its parts do not add up to its triangles"))
        } else {
            let bvh = Bvh::in_parallel(&positions, &triangles);
            Ok(Self::new(fit, positions, triangles, parts, bvh))
        }
    }

    fn new(fit: CubeFit, positions: Vec<Vec3>, triangles: Vec<Triangle>, parts: Vec<Part>, bvh: Bvh) -> Self {
        Self {
            home: fit,
            placement: Placement::default(),
            fit,
            positions: positions.into(),
            triangles: triangles.into(),
            parts: parts.into(),
            bvh: bvh.into(),
            solid: Arc::default(),
            spare_topology: Arc::default(),
        }
    }

    /// The same shape elsewhere in the world, unless that is too far, too large or too small to work with.
    pub fn placed(&self, placement: Placement) -> Result<Self, MeshError> {
        let fit = self.home.placed(placement, &self.positions).ok_or(MeshError::Scale)?;
        Ok(Self { placement, fit, ..self.clone() })
    }

    pub fn has_the_shape_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.triangles, &other.triangles)
    }

    /// The cube in the file's own space.
    pub fn home(&self) -> &CubeFit {
        &self.home
    }

    pub fn placement(&self) -> Placement {
        self.placement
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&**self.positions) + size_of_val(&**self.triangles) + self.bvh.bytes()
    }

    /// The cube in the world.
    pub fn fit(&self) -> &CubeFit {
        &self.fit
    }

    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// For each of the file's parts, the triangle after its last.
    pub fn part_ends(&self) -> Vec<u32> {
        let ends = self.parts.iter().scan(0, |end, part| {
            *end += part.triangles;
            Some(*end)
        });
        ends.collect()
    }

    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        corners(&self.positions, self.triangles[triangle as usize])
    }

    /// In the file's own units.
    pub fn area(&self) -> f64 {
        let doubled = self.triangles.iter().map(|&t| area_normal(corners(&self.positions, t)));
        doubled.map(|normal| normal.length()).sum::<f64>() / 2.0 * self.fit.size.powi(2)
    }

    /// Worked out when first asked for.
    pub fn solid(&self) -> &Solid {
        self.solid.get_or_init(|| Solid::new(self))
    }

    /// Whether it is closed and wound outwards, if its solid has been worked out.
    pub fn is_known_to_be_watertight(&self) -> bool {
        self.solid.get().is_some_and(|solid| solid.watertight)
    }

    pub fn topology(&self) -> Topology {
        let spare = self.spare_topology.lock().expect("no holder panics").take();
        spare.unwrap_or_else(|| Topology::new(self.positions.len(), &self.triangles))
    }
}

#[inline]
pub fn corners<P: Copy>(positions: &[P], [a, b, c]: Triangle) -> [P; 3] {
    [positions[a as usize], positions[b as usize], positions[c as usize]]
}

/// A triangle's normal, as long as twice its area. Single precision is not enough for slivers.
#[inline]
pub fn area_normal([a, b, c]: [Vec3; 3]) -> glam::DVec3 {
    let a = a.as_dvec3();
    (b.as_dvec3() - a).cross(c.as_dvec3() - a)
}
