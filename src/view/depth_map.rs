//! What the eye sees of a mesh, at the paint's own resolution.
//!
//! A stroke asks, for every texel under the brush, how deep the visible surface lies there. A ray
//! each would cost more than the painting. So the mesh is scan-converted into a Z-buffer with
//! about one pixel to a texel, whatever the viewport's size, in tiles that are made when first
//! read. In perspective a texel's size on screen falls with its depth, so each octave of depth
//! has its own tiles, with the focal length that keeps a pixel near a texel.
//!
//! Triangles are drawn in homogeneous coordinates (Olano and Greer, 1997), which need no clipping
//! when one passes behind the eye.

use std::sync::{Arc, OnceLock, RwLock};

use glam::{DMat3, DMat4, DVec3, DVec4, IVec2, Mat3A, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use super::Camera;
use crate::{
    lanes::*,
    mesh::{Bvh, Halfspace, Mesh},
    section::{Clip, Cutaway, PLANES, Treatment},
};

const TILE: usize = 32;

/// Finding a tile's farthest pixel costs about as much as drawing one triangle.
const TRIANGLES_PER_LOOK: u32 = 8;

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

/// For each pixel, the depth of the nearest face, negated if that is seen from behind.
struct Tile([[f32; LANES]; TILE * TILE / LANES]);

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

/// The depth of a pixel with nothing in it.
const NOTHING: f32 = 1e12;

impl DepthMap {
    pub fn new(sight: Sight, mesh: Arc<Mesh>, cutaway: Cutaway) -> Self {
        let caps = Bvh::over(&cutaway.caps);
        Self { sight, mesh, cutaway, caps, tiles: RwLock::default() }
    }

    /// For points at about this depth.
    pub fn probe(&self, depth: f32) -> Probe<'_> {
        let focal_length = match self.sight.perspective {
            true => ((depth / COARSEST_PIXEL).clamp(16.0, 1e9) as u32).next_power_of_two(),
            false => 1,
        };
        Probe { map: self, focal_length, recent: Default::default() }
    }

    fn tile(&self, key: TileKey) -> SharedTile {
        let known = self.tiles.read().expect("no holder panics").get(&key).cloned();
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

        let mut tile = Box::new(Tile([[NOTHING; LANES]; _]));
        tile.draw_model(simd, project, (&self.mesh, &self.cutaway, self.caps.as_ref()), sight);
        for (mesh, cutaway) in &self.cutaway.others {
            let into_own = self.mesh.fit().world_from_cube().inverse() * mesh.fit().world_from_cube();
            tile.draw_model(simd, project * into_own, (mesh, cutaway, None), sight);
        }
        tile
    }
}

impl Tile {
    #[inline(always)]
    fn draw_model<S: Simd>(
        &mut self,
        simd: S,
        project: DMat4,
        (mesh, cutaway, caps): (&Mesh, &Cutaway, Option<&Bvh>),
        sight: &Sight,
    ) {
        let front = (sight.near, sight.gate.map(|(gate, _)| mesh.fit().halfspace_to_cube(gate)));
        let [x, y, w] = [0, 1, 2].map(|row| project.row(row));
        // The tile's frustum, one plane a lane. Its walls stand half a pixel outside the samples.
        let walls = DMat4::from_cols(x, y, w * TILE as f64 - x, w * TILE as f64 - y);
        let walls = walls.transpose().as_mat4();
        let outward = walls.abs();
        let shows = |min: Vec3A, max: Vec3A| {
            let furthest_in =
                walls * ((min + max) * 0.5).extend(1.0) + outward * ((max - min) * 0.5).extend(0.0);
            furthest_in.cmpge(Vec4::ZERO).all()
        };
        // From front to back, until what is left lies behind every pixel.
        let (whole, depth, mut drawn) = (Clip::default(), project.row(3).as_vec4(), 0u32);
        let nearest = |min: Vec3A, max: Vec3A| {
            let corner = Vec3A::select(Vec3A::from_vec4(depth).cmpgt(Vec3A::ZERO), min, max);
            if shows(min, max) { depth.dot(corner.extend(1.0)) - 1.0 } else { NOTHING }
        };
        mesh.bvh().cheapest(
            NOTHING,
            nearest,
            #[inline(always)]
            |triangle| {
                let clip = match cutaway.treatment(mesh, triangle) {
                    Treatment::Cut => &cutaway.clip,
                    Treatment::Uncut => &whole,
                    Treatment::Hidden => return None,
                };
                self.draw(simd, &project, mesh.corners(triangle), clip, front);
                drawn += 1;
                if drawn.is_multiple_of(TRIANGLES_PER_LOOK) { Some((self.farthest(simd), ())) } else { None }
            },
        );
        let mut caps = caps.map(Bvh::walk);
        while let Some(cap) = caps.as_mut().and_then(|walk| walk.next(shows)) {
            self.draw(simd, &project, cutaway.caps[cap as usize], &whole, front);
        }
    }

    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S) -> f32 {
        let mut most = splat(simd, 0.0);
        for pixels in &self.0 {
            most = most.max(f32x16::load_array_ref(simd, pixels).abs());
        }
        most.to_array().into_iter().fold(0.0, f32::max)
    }

    /// `project` leads from the cube to `(x, y, w, depth)`.
    #[inline(always)]
    fn draw<S: Simd>(
        &mut self,
        simd: S,
        project: &DMat4,
        triangle: [Vec3; 3],
        clip: &Clip,
        (near, gate): (f32, Option<Halfspace>),
    ) {
        let points = [triangle[0].as_dvec3(), triangle[1].as_dvec3(), triangle[2].as_dvec3()];
        let corners = [
            *project * points[0].extend(1.0),
            *project * points[1].extend(1.0),
            *project * points[2].extend(1.0),
        ];
        let [a, b, c] = [corners[0].truncate(), corners[1].truncate(), corners[2].truncate()];
        let (mut low, mut high) = (IVec2::ZERO, IVec2::splat(TILE as i32 - 1));
        if a.z.min(b.z).min(c.z) > 0.0 {
            let [p, q, r] = [a.truncate() / a.z, b.truncate() / b.z, c.truncate() / c.z];
            low = low.max((p.min(q).min(r) - 0.5).ceil().as_ivec2());
            high = high.min((p.max(q).max(r) - 0.5).floor().as_ivec2());
            if low.cmpgt(high).any() {
                return;
            }
        }
        // Each edge function is the opposite corner's barycentric weight, up to a common factor.
        let side = a.dot(b.cross(c)).signum();
        let edges = [b.cross(c) * side, c.cross(a) * side, a.cross(b) * side];
        let total = (edges[0] + edges[1] + edges[2]).as_vec3();
        let weighted = edges[0] * corners[0].w + edges[1] * corners[1].w + edges[2] * corners[2].w;
        let height_over = |plane: &Halfspace| {
            (DMat3::from_cols(edges[0], edges[1], edges[2]) * DVec3::from(points.map(|p| plane.height(p))))
                .as_vec3()
        };
        let (mut heights, over_gate) = ([Vec3::ZERO; PLANES], gate.as_ref().map_or(Vec3::ZERO, height_over));
        for (height, plane) in heights.iter_mut().zip(&clip.planes) {
            *height = height_over(plane);
        }
        let [e0, e1, e2, weighted] =
            [edges[0].as_vec3(), edges[1].as_vec3(), edges[2].as_vec3(), weighted.as_vec3()];

        for column in low.x as usize / LANES..=high.x as usize / LANES {
            let x = f32x16::from_fn(simd, |lane| lane as f32) + ((column * LANES) as f32 + 0.5);
            for row in low.y as usize..=high.y as usize {
                let y = row as f32 + 0.5;
                let inside =
                    at(e0, x, y).min(at(e1, x, y)).min(at(e2, x, y)).min(-at(over_gate, x, y)).simd_ge(0.0);
                let inside = inside
                    & clip
                        .depth_in_cut(
                            simd,
                            #[inline(always)]
                            |plane| at(heights[plane], x, y),
                        )
                        .simd_le(0.0);
                let depth = at(weighted, x, y) / at(total, x, y);
                let pixels = &mut self.0[row * (TILE / LANES) + column];
                let before = f32x16::load_array_ref(simd, pixels);
                let nearer = inside & depth.simd_gt(near) & depth.simd_lt(before.abs());
                nearer.select(depth * side as f32, before).store_array(pixels);
            }
        }
    }
}

/// A linear function of the pixel.
#[inline(always)]
fn at<S: Simd>(function: Vec3, x: f32x16<S>, y: f32) -> f32x16<S> {
    x * function.x + (function.y * y + function.z)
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
        let (columns, rows) = (x.to_int::<i32x16<S>>().to_array(), y.to_int::<i32x16<S>>().to_array());
        let mut stored = [0.0; LANES];
        for lane in 0..LANES {
            stored[lane] = self.read(IVec2::new(columns[lane], rows[lane]));
        }
        let stored = f32x16::load_array(simd, stored);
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

    #[inline(always)]
    fn read(&mut self, pixel: IVec2) -> f32 {
        let (place, within) = (pixel >> TILE.ilog2(), (pixel & (TILE as i32 - 1)).as_usizevec2());
        let slot = &mut self.recent[(place.x & 1 | (place.y & 1) << 1) as usize];
        let (_, tile) = match slot {
            Some(recent) if recent.0 == place => recent,
            _ => slot.insert((place, self.map.tile(TileKey { focal_length: self.focal_length, place }))),
        };
        tile.get().expect("a tile is drawn before it is handed out").0.as_flattened()
            [within.y * TILE + within.x]
    }
}
