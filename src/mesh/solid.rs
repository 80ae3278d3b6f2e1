//! What a mesh encloses: its shells, closed and turned the right way out, and their parts.
//!
//! Real models are not tidy solids. So each hole gets a lid that only the inside test sees, a shell
//! that is mostly hole is a sheet and encloses nothing, and an outermost shell that is inside out
//! is turned, with all that it contains. A shell that is then wound against its container is a
//! cavity, and one wound with it is an embedded part.

use std::mem;

use glam::{DVec3, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::{
    Bvh, Mesh, Topology, Triangle, corners,
    shells::{Shell, shells},
    slice::{Halfspace, cross_section},
};

/// Of a vertex in the cube, several times over.
const ROUNDING: f64 = 1e-6;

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
    /// It has several outer shells, which may overlap.
    pub compound: bool,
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

/// What is made of a shell.
#[derive(Clone, Copy, Default)]
struct Role {
    turned: bool,
    /// It lies exactly on another of its part, as the back of a double-sided model does, and counts
    /// for nothing.
    repeat: bool,
    /// Itself, or the shell that it hollows or repeats.
    owner: u32,
    part: u32,
}

pub struct Solid {
    topology: Topology,
    shell_of: Vec<u32>,
    shells: Vec<Shell>,
    roles: Vec<Role>,
    parts: Vec<SolidPart>,
    named: bool,
    /// Whether all of its shells are closed and wound outwards.
    pub(super) watertight: bool,
    lids: Lids,
}

/// Those of all shells that are not sheets.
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
            (vec![0; mesh.triangles.len()], shells(mesh, &topology), Lids::default());
        for (index, shell) in (0..).zip(&mut shells) {
            mem::take(&mut shell.triangles)
                .into_iter()
                .for_each(|triangle| shell_of[triangle as usize] = index);
            for fan in mem::take(&mut shell.lids).into_iter().filter(|_| !shell.is_sheet) {
                lids.triangles.push([0, 1, 2].map(|corner| lids.positions.len() as u32 + corner));
                lids.positions.extend(fan);
                lids.shell_of.push(index);
            }
        }
        lids.bvh = (!lids.triangles.is_empty()).then(|| Bvh::new(&lids.positions, &lids.triangles));

        let roles = vec![Role::default(); shells.len()];
        let watertight = topology.is_closed()
            && shells.iter().all(|shell| shell.orientable && !shell.is_sheet && shell.volume > 0.0);
        let mut solid = Self {
            watertight,
            topology,
            shell_of,
            shells,
            roles,
            parts: Vec::new(),
            named: mesh.parts.len() > 1,
            lids,
        };
        let originals = solid.find_repeats(mesh);
        let owners = solid.turn_outwards(mesh);
        let owners: Vec<usize> = originals.iter().map(|&original| owners[original]).collect();
        solid.roles.iter_mut().zip(&owners).for_each(|(role, &owner)| role.owner = owner as u32);
        solid.gather_parts(mesh, &owners);
        solid
    }

    pub fn shell_count(&self) -> usize {
        self.shells.len()
    }

    pub fn shell_of(&self, triangle: u32) -> u32 {
        self.shell_of[triangle as usize]
    }

    /// The triangle beyond each edge, if there is one.
    pub fn neighbours(&self, triangle: u32) -> [Option<u32>; 3] {
        self.topology.neighbours(triangle)
    }

    /// 1 if a triangle's front is towards the air, -1 if its back is, and none if both are.
    pub fn outwards(&self, triangle: u32) -> Option<f32> {
        let shell = self.shell_of(triangle) as usize;
        (!self.shells[shell].is_sheet).then_some(if self.roles[shell].turned { -1.0 } else { 1.0 })
    }

    pub fn parts(&self) -> &[SolidPart] {
        &self.parts
    }

    pub fn part_of(&self, triangle: u32) -> u32 {
        match self.named {
            true => self.parts.partition_point(|part| part.first_triangle <= triangle) as u32 - 1,
            false => self.roles[self.shell_of[triangle as usize] as usize].part,
        }
    }

    /// The part whose inside a triangle bounds, if it bounds any. Where one shell has several named
    /// groups, that is the group with its largest triangle.
    pub fn enclosed_by(&self, triangle: u32) -> Option<u32> {
        let shell = self.shell_of[triangle as usize] as usize;
        (!self.shells[shell].is_sheet).then_some(self.roles[shell].part)
    }

    /// The outer shell of the solid that a triangle bounds, if it counts as bounding any.
    pub fn body_of(&self, triangle: u32) -> Option<u32> {
        let shell = self.shell_of(triangle) as usize;
        (!self.shells[shell].is_sheet && !self.roles[shell].repeat).then_some(self.roles[shell].owner)
    }

    /// Where a plane crosses the faces and the lids, within the boxes that `near` accepts.
    pub fn slice(&self, mesh: &Mesh, plane: Halfspace, near: impl Fn(Vec3A, Vec3A) -> bool) -> Vec<Segment> {
        let mut segments = Vec::new();
        self.for_each_crossing(mesh, plane, near, |[from, to], shell, triangle| {
            let (shell, role) = (&self.shells[shell], self.roles[shell]);
            let (from, to) = if role.turned { (to, from) } else { (from, to) };
            let (part, face) = match triangle {
                Some(triangle) if shell.is_sheet => (self.part_of(triangle), Face::Sheet),
                Some(_) => (role.part, Face::Skin),
                None => (role.part, Face::Lid),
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
        let faces = (Some(&*mesh.bvh), &*mesh.positions, &*mesh.triangles, &self.shell_of, true);
        let lids =
            (self.lids.bvh.as_ref(), &self.lids.positions, &self.lids.triangles, &self.lids.shell_of, false);
        for (bvh, positions, triangles, shell_of, real) in [faces, lids] {
            let Some(bvh) = bvh else { continue };
            for index in bvh.find(|min, max| plane.may_cross(min, max) && near(min, max)) {
                if let Some(ends) = cross_section(
                    plane,
                    corners(positions, triangles[index as usize]).map(|corner| corner.as_dvec3()),
                ) {
                    let shell = shell_of[index as usize] as usize;
                    if !self.roles[shell].repeat {
                        visit(ends, shell, real.then_some(index));
                    }
                }
            }
        }
    }

    /// How often each shell winds round a point, if the row from there along X crosses it at all.
    fn windings(&self, mesh: &Mesh, point: DVec3) -> FxHashMap<usize, i32> {
        let mut windings = FxHashMap::default();
        let on_row = |min: Vec3A, max: Vec3A| (min.y.into()..=max.y.into()).contains(&point.y);
        self.for_each_crossing(mesh, Halfspace::through(point, DVec3::Z), on_row, |[a, b], shell, _| {
            if (a.y > point.y) != (b.y > point.y) && a.lerp(b, (point.y - a.y) / (b.y - a.y)).x > point.x {
                *windings.entry(shell).or_default() += if b.y > point.y { 1 } else { -1 };
            }
        });
        windings
    }

    /// Whether any shell goes round a point of the cube.
    pub fn encloses(&self, mesh: &Mesh, point: DVec3) -> bool {
        self.windings(mesh, point).into_values().any(|winding| winding != 0)
    }

    /// The larger shells that hold this one, from the smallest.
    fn containers(&self, mesh: &Mesh, inner: &Shell) -> Vec<usize> {
        let mut votes = FxHashMap::<usize, usize>::default();
        for (shell, winding) in inner.probes.iter().flat_map(|&probe| self.windings(mesh, probe)) {
            *votes.entry(shell).or_default() += usize::from(winding % 2 != 0);
        }
        let holds = |&(index, votes): &(usize, usize)| {
            let outer = &self.shells[index];
            let around = outer.bounds.0.cmple(inner.bounds.0 + ROUNDING).all()
                && outer.bounds.1.cmpge(inner.bounds.1 - ROUNDING).all();
            // One probe may be at a sharp edge, and so outside its own shell.
            let mostly = votes > 0 && votes + 1 >= inner.probes.len();
            !outer.is_sheet && outer.volume.abs() > inner.volume.abs() && around && mostly
        };
        let mut containers: Vec<usize> = votes.into_iter().filter(holds).map(|(index, _)| index).collect();
        containers.sort_by(|&a, &b| {
            self.shells[a].volume.abs().total_cmp(&self.shells[b].volume.abs()).then(a.cmp(&b))
        });
        containers
    }

    /// Returns each shell's original: itself, or the one that it repeats.
    fn find_repeats(&mut self, mesh: &Mesh) -> Vec<usize> {
        let (mut firsts, part_ends) = (FxHashMap::default(), mesh.part_ends());
        let original = |(index, shell): (usize, &Shell)| {
            let part = part_ends.partition_point(|&end| end <= shell.largest_triangle);
            let corners = [shell.bounds.0, shell.bounds.1].map(|corner| corner.to_array().map(f64::to_bits));
            let first: usize = *firsts.entry((part, corners)).or_insert(index);
            let alike =
                (self.shells[first].volume.abs() - shell.volume.abs()).abs() <= 1e-9 * shell.volume.abs();
            if alike && !shell.is_sheet && !self.shells[first].is_sheet { first } else { index }
        };
        let originals: Vec<usize> = self.shells.iter().enumerate().map(original).collect();
        (0..).zip(&originals).for_each(|(index, &original)| self.roles[index].repeat = original != index);
        originals
    }

    /// Returns each shell's owner: itself, or for a cavity the shell that it hollows.
    fn turn_outwards(&mut self, mesh: &Mesh) -> Vec<usize> {
        let inward = |shell: &Shell| !shell.is_sheet && shell.orientable && shell.volume < 0.0;
        if !self.shells.iter().any(inward) {
            return (0..self.shells.len()).collect();
        }
        let containers =
            |shell: &Shell| if shell.is_sheet { Vec::new() } else { self.containers(mesh, shell) };
        let containers: Vec<Vec<usize>> = self.shells.iter().map(containers).collect();
        for (index, role) in self.roles.iter_mut().enumerate() {
            role.turned = inward(&self.shells[*containers[index].last().unwrap_or(&index)]);
        }
        let owner = |index: usize| {
            let mut outwards = std::iter::once(&index).chain(&containers[index]);
            *outwards
                .find(|&&shell| inward(&self.shells[shell]) == self.roles[shell].turned)
                .unwrap_or(&index)
        };
        (0..self.shells.len()).map(owner).collect()
    }

    fn gather_parts(&mut self, mesh: &Mesh, owners: &[usize]) {
        let part = |name: &str, number: usize, first_triangle| {
            let name = if name.is_empty() { format!("Part {}", number + 1) } else { name.to_owned() };
            SolidPart { name, first_triangle, volume: 0.0, odd_even: false, compound: false }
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
                    .map(|(number, &shell)| part(name, number, self.shells[shell].largest_triangle))
                    .collect()
            }
        };
        for (index, &owner) in owners.iter().enumerate() {
            let number = match self.named {
                true => self.part_of(self.shells[owner].largest_triangle) as usize,
                false => outer.partition_point(|&shell| shell < owner),
            };
            let (shell, part) = (&self.shells[index], &mut self.parts[number]);
            self.roles[index].part = number as u32;
            if !shell.is_sheet && !self.roles[index].repeat {
                part.compound |= owner == index && part.volume > 0.0;
                part.volume += if owner == index { shell.volume.abs().max(f64::MIN_POSITIVE) } else { 0.0 };
                part.odd_even |= !shell.orientable;
            }
        }
    }
}
