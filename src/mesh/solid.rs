//! What a mesh encloses: its shells, closed and turned the right way out, and their parts.
//!
//! Real models are not tidy solids. So each hole gets a lid that only the inside test sees, a shell
//! that is mostly hole is a sheet and encloses nothing, and an outermost shell that is inside out
//! is turned, with all that it contains. A shell that is then wound against its container is a
//! cavity, and one wound with it is an embedded part.

use glam::{DVec3, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::{
    Bounds, Bvh, Mesh, Triangle, area_normal, corners,
    slice::{Halfspace, cross_section},
};

/// A shell whose lids have more than this share of its own area is a sheet. A bowl's has a half.
const MOSTLY_HOLE: f64 = 0.6;

/// A shell is within another if no more than one of so many of its points is outside. One may lie
/// where the two touch.
const PROBES: usize = 12;

/// What users select, hide, fill or leave uncut: a named object or group of the file, or where the
/// file names fewer than two, a shell with its cavities.
#[derive(Clone, Debug)]
pub struct SolidPart {
    pub name: String,
    pub first_triangle: u32,
    /// Within its outer shells, in the cube; zero for sheets. Of two parts at a point, the smaller
    /// is the inner.
    pub volume: f64,
    /// One of its shells has no consistent winding, so crossings are counted with no sign.
    pub odd_even: bool,
}

/// Where a plane crosses a face, in the cube. Seen from above the plane, the solid is on its left.
pub struct Segment {
    pub from: DVec3,
    pub to: DVec3,
    pub part: u32,
    pub face: Face,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    Skin,
    /// It bounds the solid, but is not drawn.
    Lid,
    /// It is drawn, but bounds nothing.
    Sheet,
}

struct Shell {
    /// Signed, as it is wound in the mesh.
    volume: f64,
    is_sheet: bool,
    orientable: bool,
    turned: bool,
    bounds: Bounds,
    probes: Vec<DVec3>,
    /// Its largest triangle.
    triangle: u32,
    part: u32,
}

pub struct Solid {
    shell_of: Vec<u32>,
    shells: Vec<Shell>,
    parts: Vec<SolidPart>,
    named: bool,
    lids: Lids,
}

/// A fan from the middle of each hole to its edges.
#[derive(Default)]
struct Lids {
    positions: Vec<Vec3>,
    triangles: Vec<Triangle>,
    shell_of: Vec<u32>,
    bvh: Option<Bvh>,
}

impl Solid {
    pub(super) fn new(mesh: &Mesh) -> Self {
        let mut topology = mesh.topology();
        topology.pair_crowded_edges(mesh);
        let (mut shell_of, mut shells, mut lids) =
            (vec![0; mesh.triangles.len()], Vec::new(), Lids::default());
        topology.for_each_shell(&mesh.triangles, |members| {
            let triangles: Vec<u32> = members.iter().map(|member| member.0).collect();
            triangles.iter().for_each(|&triangle| shell_of[triangle as usize] = shells.len() as u32);
            let fans = fans(mesh, topology.open_edges(&mesh.triangles, &triangles));
            let shell = Shell::new(mesh, &triangles, &fans, topology.agrees(&mesh.triangles, &triangles));
            for fan in fans.into_iter().filter(|_| !shell.is_sheet) {
                lids.triangles.push([0, 1, 2].map(|corner| lids.positions.len() as u32 + corner));
                lids.positions.extend(fan);
                lids.shell_of.push(shells.len() as u32);
            }
            shells.push(shell);
        });
        lids.bvh = (!lids.triangles.is_empty()).then(|| Bvh::new(&lids.positions, &lids.triangles));

        let mut solid = Self { shell_of, shells, parts: Vec::new(), named: mesh.parts.len() > 1, lids };
        let owners = solid.turn_outwards(mesh);
        solid.gather_parts(mesh, &owners);
        solid
    }

    pub fn shell_count(&self) -> usize {
        self.shells.len()
    }

    pub fn parts(&self) -> &[SolidPart] {
        &self.parts
    }

    pub fn part_of(&self, triangle: u32) -> u32 {
        match self.named {
            true => self.parts.partition_point(|part| part.first_triangle <= triangle) as u32 - 1,
            false => self.shells[self.shell_of[triangle as usize] as usize].part,
        }
    }

    /// Where a plane crosses the faces and the lids, within the boxes that `near` accepts.
    pub fn slice(&self, mesh: &Mesh, plane: Halfspace, near: impl Fn(Vec3A, Vec3A) -> bool) -> Vec<Segment> {
        let mut segments = Vec::new();
        self.for_each_crossing(mesh, plane, near, |[from, to], shell, triangle| {
            let shell = &self.shells[shell];
            let (from, to) = if shell.turned { (to, from) } else { (from, to) };
            let (part, face) = match triangle {
                Some(triangle) if shell.is_sheet => (self.part_of(triangle), Face::Sheet),
                Some(_) => (shell.part, Face::Skin),
                None => (shell.part, Face::Lid),
            };
            segments.push(Segment { from, to, part, face });
        });
        segments
    }

    /// `visit` gets the ends, the shell, and the triangle unless it is a lid.
    fn for_each_crossing(
        &self,
        mesh: &Mesh,
        plane: Halfspace,
        near: impl Fn(Vec3A, Vec3A) -> bool,
        mut visit: impl FnMut([DVec3; 2], usize, Option<u32>),
    ) {
        let faces = (Some(&mesh.bvh), &mesh.positions, &mesh.triangles, &self.shell_of, true);
        let lids =
            (self.lids.bvh.as_ref(), &self.lids.positions, &self.lids.triangles, &self.lids.shell_of, false);
        for (bvh, positions, triangles, shell_of, real) in [faces, lids] {
            let Some(mut walk) = bvh.map(Bvh::walk) else { continue };
            while let Some(index) = walk.next(|min, max| plane.may_cross(min, max) && near(min, max)) {
                if let Some(ends) = cross_section(plane, corners(positions, triangles[index as usize])) {
                    visit(ends, shell_of[index as usize] as usize, real.then_some(index));
                }
            }
        }
    }

    /// The larger shells that hold this one, from the smallest.
    fn containers(&self, mesh: &Mesh, inner: &Shell) -> Vec<usize> {
        let mut votes = FxHashMap::<usize, usize>::default();
        for &probe in &inner.probes {
            let mut odd = FxHashMap::<usize, bool>::default();
            let on_row = |min: Vec3A, max: Vec3A| (min.y.into()..=max.y.into()).contains(&probe.y);
            self.for_each_crossing(mesh, Halfspace::through(probe, DVec3::Z), on_row, |[a, b], shell, _| {
                if (a.y > probe.y) != (b.y > probe.y) && a.lerp(b, (probe.y - a.y) / (b.y - a.y)).x > probe.x
                {
                    *odd.entry(shell).or_default() ^= true;
                }
            });
            odd.into_iter()
                .for_each(|(shell, inside)| *votes.entry(shell).or_default() += usize::from(inside));
        }
        let holds = |&(index, votes): &(usize, usize)| {
            let outer = &self.shells[index];
            let around =
                outer.bounds.0.cmple(inner.bounds.0).all() && outer.bounds.1.cmpge(inner.bounds.1).all();
            let mostly = votes > 0 && votes + 1 >= inner.probes.len();
            !outer.is_sheet && outer.volume.abs() > inner.volume.abs() && around && mostly
        };
        let mut containers: Vec<usize> = votes.into_iter().filter(holds).map(|(index, _)| index).collect();
        containers.sort_by(|&a, &b| {
            self.shells[a].volume.abs().total_cmp(&self.shells[b].volume.abs()).then(a.cmp(&b))
        });
        containers
    }

    /// Returns each shell's owner: itself, or for a cavity the shell that it hollows.
    fn turn_outwards(&mut self, mesh: &Mesh) -> Vec<usize> {
        let inside_out =
            |shell: &Shell| !shell.is_sheet && shell.orientable && (shell.volume < 0.0) != shell.turned;
        if !self.shells.iter().any(inside_out) {
            return (0..self.shells.len()).collect();
        }
        let containers =
            |shell: &Shell| if shell.is_sheet { Vec::new() } else { self.containers(mesh, shell) };
        let containers: Vec<Vec<usize>> = self.shells.iter().map(containers).collect();
        let outermost = |index: usize| *containers[index].last().unwrap_or(&index);
        let turned: Vec<bool> =
            (0..self.shells.len()).map(|index| inside_out(&self.shells[outermost(index)])).collect();
        self.shells.iter_mut().zip(turned).for_each(|(shell, turned)| shell.turned = turned);
        let owner = |index: usize| {
            let mut outwards = std::iter::once(&index).chain(&containers[index]);
            *outwards.find(|&&shell| !inside_out(&self.shells[shell])).unwrap_or(&index)
        };
        (0..self.shells.len()).map(owner).collect()
    }

    fn gather_parts(&mut self, mesh: &Mesh, owners: &[usize]) {
        let part = |name: &str, number: usize, first_triangle| {
            let name = if name.is_empty() { format!("Part {}", number + 1) } else { name.to_owned() };
            SolidPart { name, first_triangle, volume: 0.0, odd_even: false }
        };
        let outer: Vec<usize> = (0..owners.len()).filter(|&shell| owners[shell] == shell).collect();
        let mut first = 0;
        self.parts = match self.named {
            true => (mesh.parts.iter().enumerate())
                .map(|(number, named)| {
                    first += named.triangles;
                    part(&named.name, number, first - named.triangles)
                })
                .collect(),
            false => {
                let name = if outer.len() == 1 { &*mesh.parts[0].name } else { "" };
                outer
                    .iter()
                    .enumerate()
                    .map(|(number, &shell)| part(name, number, self.shells[shell].triangle))
                    .collect()
            }
        };
        for (index, &owner) in owners.iter().enumerate() {
            let number = match self.named {
                true => self.part_of(self.shells[owner].triangle) as usize,
                false => outer.partition_point(|&shell| shell < owner),
            };
            let (shell, part) = (&mut self.shells[index], &mut self.parts[number]);
            shell.part = number as u32;
            if !shell.is_sheet {
                part.volume += if owner == index { shell.volume.abs().max(f64::MIN_POSITIVE) } else { 0.0 };
                part.odd_even |= !shell.orientable;
            }
        }
    }
}

impl Shell {
    fn new(mesh: &Mesh, triangles: &[u32], fans: &[[Vec3; 3]], orientable: bool) -> Self {
        let faces = || triangles.iter().map(|&triangle| mesh.corners(triangle));
        let area = |face: [Vec3; 3]| area_normal(face).length();
        let apex = mesh.corners(triangles[0])[0].as_dvec3();
        let cones =
            faces().chain(fans.iter().copied()).map(|face| area_normal(face).dot(face[0].as_dvec3() - apex));
        // Off the middle, so that a probe does not line up with the edges of a regular shape.
        let probe = |&triangle: &u32| {
            glam::Mat3::from_cols_array_2d(&mesh.corners(triangle).map(Into::into))
                * Vec3::new(0.41, 0.32, 0.27)
        };
        let areas: Vec<f64> = faces().map(area).collect();
        let largest =
            (0..areas.len()).fold(0, |best, index| if areas[index] > areas[best] { index } else { best });
        Self {
            volume: cones.sum::<f64>() / 6.0,
            is_sheet: fans.iter().copied().map(area).sum::<f64>() > MOSTLY_HOLE * areas.iter().sum::<f64>(),
            orientable,
            turned: false,
            bounds: Bounds::of(faces().flatten().map(|corner| corner.as_dvec3())),
            probes: triangles
                .iter()
                .step_by(triangles.len().div_ceil(PROBES))
                .map(|t| probe(t).as_dvec3())
                .collect(),
            triangle: triangles[largest],
            part: 0,
        }
    }
}

/// Closes a shell's holes, each of which is a connected set of its open edges.
fn fans(mesh: &Mesh, edges: Vec<[u32; 2]>) -> Vec<[Vec3; 3]> {
    fn root(links: &mut FxHashMap<u32, u32>, mut vertex: u32) -> u32 {
        while let Some(&next) = links.get(&vertex) {
            let skipped = *links.get(&next).unwrap_or(&next);
            links.insert(vertex, skipped);
            vertex = skipped;
        }
        vertex
    }
    let mut links = FxHashMap::default();
    for &[a, b] in &edges {
        let (a, b) = (root(&mut links, a), root(&mut links, b));
        if a != b {
            links.insert(a, b);
        }
    }
    let position = |vertex: u32| mesh.positions[vertex as usize];
    let mut sums = FxHashMap::<u32, glam::DVec4>::default();
    for &[a, _] in &edges {
        *sums.entry(root(&mut links, a)).or_default() += position(a).as_dvec3().extend(1.0);
    }
    let fan = |[a, b]: [u32; 2]| [position(b), position(a), sums[&root(&mut links, a)].project().as_vec3()];
    edges.into_iter().map(fan).collect()
}
