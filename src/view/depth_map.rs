//! What the eye sees of a mesh, at the paint's own resolution.
//!
//! A stroke asks, for every texel under the brush, how deep the visible surface lies there. A ray
//! each would cost more than the painting. So the mesh is scan-converted into a Z-buffer with
//! about one pixel to a texel, whatever the viewport's size, in tiles that are made when first
//! read. In perspective a texel's size on screen falls with its depth, so each octave of depth
//! has its own tiles, with the focal length that keeps a pixel near a texel.

use std::sync::{Arc, OnceLock, RwLock};

use glam::{DMat3, DMat4, DVec3, DVec4, IVec2, Mat3A, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use super::{
    Camera,
    depth_tile::{NOTHING, TILE, Tile},
};
use crate::{
    lanes::*,
    mesh::{Bvh, Halfspace, Mesh},
    section::Cutaway,
    workers,
};

/// The side of a pixel in perspective, in texels, is at most this, and more than half of it.
const COARSEST_PIXEL: f32 = 1.5;

/// An orthographic eye is brought to this distance from the cube's centre, in cubes, if it is
/// further off: its place does not matter, and single precision does.
const ORTHO_DISTANCE: f64 = 1.0;

/// A camera as one tree sees it: in texels of the painted level, with x to the right, y up, and
/// z the depth in front of the eye.
#[derive(Clone, Copy)]
pub struct Sight {
    rotation: Mat3A,
    /// The cube's lowest corner in the eye's space.
    corner: DVec3,
    texels_per_cube: f32,
    near: f32,
    /// In the world, and in the eye's space, where it gives the height above it.
    gate: Option<(Halfspace, Vec4)>,
    pub perspective: bool,
}

impl Sight {
    pub fn new(camera: &Camera, mesh: &Mesh, texels_per_cube: f32) -> Self {
        let mut axes = DMat3::from_quat(mesh.fit().rotation.conjugate()) * camera.axes();
        axes.z_axis = -axes.z_axis;
        let (rotation, perspective) = (axes.transpose(), camera.ortho_height.is_none());
        let mut corner = rotation * -mesh.fit().to_cube(camera.eye);
        if !perspective {
            corner.z -= ((corner + rotation * DVec3::splat(0.5)).z - ORTHO_DISTANCE).max(0.0);
        }
        let gate = camera.gate.map(|gate| {
            let own = mesh.fit().halfspace_to_cube(gate);
            let normal = rotation * own.normal;
            (gate, normal.extend(-(own.offset + normal.dot(corner)) * f64::from(texels_per_cube)).as_vec4())
        });
        Self {
            gate,
            rotation: rotation.as_mat3().into(),
            corner: corner * f64::from(texels_per_cube),
            texels_per_cube,
            near: ((camera.near() / mesh.fit().size) as f32 * texels_per_cube).max(0.01),
            perspective,
        }
    }

    #[inline(always)]
    pub fn point(&self, texel: Vec3A) -> Vec3A {
        self.rotation * texel + self.corner.as_vec3a()
    }

    #[inline(always)]
    pub fn directions<S: Simd>(&self, directions: Vec3x16<S>) -> Vec3x16<S> {
        let rows = self.rotation.transpose();
        Vec3x16([
            directions.along(rows.x_axis.into()),
            directions.along(rows.y_axis.into()),
            directions.along(rows.z_axis.into()),
        ])
    }

    /// Whether a point of the cube is seen from the side that its normal points to.
    pub fn sees_front(&self, position_cube: Vec3, normal: Vec3) -> bool {
        let seen = self.point((position_cube * self.texels_per_cube).into());
        (self.rotation * Vec3A::from(normal)).dot(if self.perspective { seen } else { Vec3A::Z }) < 0.0
    }
}

/// The first thread to ask draws it, and the others wait.
type SharedTile = Arc<OnceLock<Box<Tile>>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TileKey {
    focal_length: u32,
    place: IVec2,
}

/// The surface that the eye sees at the pixels of sixteen points.
pub struct Seen<S: Simd> {
    /// In the eye's space; very far off where there is none.
    pub point: Vec3x16<S>,
    /// 1 where it is seen from the front, -1 from behind.
    pub side: f32x16<S>,
}

pub struct DepthMap {
    sight: Sight,
    mesh: Arc<Mesh>,
    cutaway: Cutaway,
    /// Over the cutaway's caps, if it has any.
    caps: Option<Bvh>,
    tiles: RwLock<FxHashMap<TileKey, SharedTile>>,
}

/// Reads a depth map near one place, and keeps the last tiles at hand.
pub struct Probe<'a> {
    map: &'a DepthMap,
    focal_length: u32,
    /// By the parity of a tile's place, so that the four round a corner never displace each other.
    recent: [Option<(IVec2, SharedTile)>; 4],
}

impl DepthMap {
    pub fn new(sight: Sight, mesh: Arc<Mesh>, cutaway: Cutaway) -> Self {
        let caps = Bvh::over(&cutaway.caps);
        Self { sight, mesh, cutaway, caps, tiles: RwLock::default() }
    }

    fn focal_length(&self, depth: f32) -> u32 {
        match self.sight.perspective {
            true => ((depth / COARSEST_PIXEL).clamp(16.0, 1e9) as u32).next_power_of_two(),
            false => 1,
        }
    }

    /// For points at about this depth.
    pub fn probe(&self, depth: f32) -> Probe<'_> {
        Probe { map: self, focal_length: self.focal_length(depth), recent: Default::default() }
    }

    /// Draws the tiles under a small ball, given in texels, before they are read. The bricks under a large one keep all threads busy.
    pub fn draw_ahead(&self, center: Vec3A, radius: f32) {
        const MOST_TILES: f32 = 4.0;
        let seen = self.sight.point(center);
        let focal_length = self.focal_length(seen.z);
        let scale =
            if self.sight.perspective { focal_length as f32 / seen.z.max(1.0) } else { 1.0 } / TILE as f32;
        let (center, radius) = (seen.truncate() * scale, radius * scale);
        if radius > MOST_TILES {
            return;
        }
        let [low, high] = [center - radius, center + radius].map(|corner| corner.floor().as_ivec2());
        let places = (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
        let under = places
            .filter(|place| center.clamp(place.as_vec2(), place.as_vec2() + 1.0).distance(center) < radius);
        let mut keys: Vec<TileKey> = under.map(|place| TileKey { focal_length, place }).collect();
        let tiles = self.tiles.read().expect("no holder panics");
        keys.retain(|key| !tiles.contains_key(key));
        drop(tiles);
        workers::map(&keys, 1, &|&key| drop(self.tile(key)));
    }

    fn tile(&self, key: TileKey) -> SharedTile {
        let known = self.tiles.read().expect("no holder panics").get(&key).cloned();
        if let Some(tile) = &known {
            workers::spin_until(|| tile.get().is_some());
        }
        let tile = known.unwrap_or_else(|| {
            Arc::clone(self.tiles.write().expect("no holder panics").entry(key).or_default())
        });
        tile.get_or_init(|| vectorized!(simd => self.draw(simd, key)));
        tile
    }

    #[inline(always)]
    fn draw<S: Simd>(&self, simd: S, key: TileKey) -> Box<Tile> {
        let sight = &self.sight;
        let (focal_length, corner) = (key.focal_length as f32, (key.place * TILE as i32).as_vec2());
        // From the cube to the tile's homogeneous pixels (x, y, w), and to the depth.
        let rows = (sight.rotation * sight.texels_per_cube).transpose();
        let [x, y, depth] = [0, 1, 2].map(|i| rows.col(i).as_dvec3().extend(sight.corner[i]));
        let w = if sight.perspective { depth } else { DVec4::W };
        let x = x * f64::from(focal_length) - w * f64::from(corner.x);
        let y = y * f64::from(focal_length) - w * f64::from(corner.y);
        let project = DMat4::from_cols(x, y, w, depth).transpose();

        let (mut tile, front) = (Box::<Tile>::default(), (sight.near, sight.gate.map(|(gate, _)| gate)));
        tile.draw_model(simd, project, (&self.mesh, &self.cutaway, self.caps.as_ref()), front);
        for (mesh, cutaway) in &self.cutaway.others {
            let into_own = self.mesh.fit().world_from_cube().inverse() * mesh.fit().world_from_cube();
            tile.draw_model(simd, project * into_own, (mesh, cutaway, None), front);
        }
        tile
    }
}

impl Probe<'_> {
    /// The surface seen at the pixels of points in the eye's space.
    #[inline(always)]
    pub fn seen_at<S: Simd>(&mut self, simd: S, points: Vec3x16<S>) -> Seen<S> {
        let (sight, focal_length) = (&self.map.sight, self.focal_length as f32);
        let [x, y, depth] = points.0;
        let magnify = match sight.perspective {
            true => splat(simd, focal_length) / depth.max(1.0),
            false => splat(simd, 1.0),
        };
        let (x, y) = ((x * magnify).floor(), (y * magnify).floor());
        let stored = self.read(simd, x.to_int(), y.to_int());
        // What lies before the near plane or the gate is not drawn, so it counts as hidden.
        let gate = sight.gate.map_or(Vec4::ZERO, |(_, gate)| gate);
        let depth = (depth.simd_gt(sight.near) & (points.along(gate.truncate()) + gate.w).simd_le(0.0))
            .select(stored.abs(), splat(simd, -NOTHING));
        let shrink = if sight.perspective { depth * (1.0 / focal_length) } else { splat(simd, 1.0) };
        Seen {
            point: Vec3x16([(x + 0.5) * shrink, (y + 0.5) * shrink, depth]),
            side: splat(simd, 1.0).copysign(stored),
        }
    }

    /// The pixels nearly always lie in one tile or two.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, x: i32x16<S>, y: i32x16<S>) -> f32x16<S> {
        let (columns, rows) = (x >> TILE.ilog2(), y >> TILE.ilog2());
        let (mut stored, mut left): (_, Lanes) = (splat(simd, NOTHING), (1 << LANES) - 1);
        while let Some(lane) = set_bits(left).next() {
            let place = IVec2::new(columns[lane], rows[lane]);
            let within = columns.simd_eq(place.x) & rows.simd_eq(place.y);
            stored = within.select(self.tile(place).read(simd, x, y), stored);
            left &= !within.to_bitmask();
        }
        stored
    }

    #[inline(always)]
    fn tile(&mut self, place: IVec2) -> &Tile {
        let slot = &mut self.recent[(place.x & 1 | (place.y & 1) << 1) as usize];
        slot.take_if(|(own, _)| *own != place);
        let (_, tile) = slot.get_or_insert_with(|| {
            (place, self.map.tile(TileKey { focal_length: self.focal_length, place }))
        });
        tile.get().expect("a tile is drawn before it is handed out")
    }
}
