//! glTF 2, as text or as GLB. Each node that has a mesh becomes a part, where its scene puts it.

mod data;
mod schema;

use glam::{Affine2, DMat3, DMat4, DQuat, DVec2, DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use self::{
    data::Data,
    schema::{Head, Node, Primitive, Root},
};
use super::{Import, NOT_FINITE, SideFiles, fault_in, polygon};
use crate::{
    color::Srgb,
    formats::gl_codes,
    formats::{Fault, text::decode},
    look::Texture,
    mesh::Unit,
};

/// The beginnings of the names of extensions that are read, or that change neither shape nor base colour.
const HARMLESS: [&str; 7] = [
    "KHR_materials_",
    "KHR_texture_",
    "KHR_technique",
    "KHR_lights_",
    "KHR_mesh_quantization",
    "EXT_texture_",
    "EXT_mesh_gpu_instancing",
];

pub fn read(bytes: Vec<u8>, import: &mut Import) -> Result<(), Fault> {
    let (json, chunk) = if bytes.starts_with(b"glTF") { chunks(&bytes)? } else { (&bytes[..], &[][..]) };
    let json = decode(json.to_vec())?;
    let head: Head = parse(&json)?;
    if !head.asset.version.to_string().trim_matches('"').starts_with('2') {
        return Err(version_fault());
    }
    if let Some(name) =
        head.extensions_required.iter().find(|name| !HARMLESS.iter().any(|start| name.starts_with(start)))
    {
        let compression = if name.contains("draco") { "Draco compression" } else { "it" };
        return Err(fault_in(
            "extensionsRequired",
            format!("{name} is not supported; export the model without {compression}"),
        ));
    }
    let root: Root = parse(&json)?;
    import.unit = Some(Unit::Metre);

    let data = Data::new(&root, chunk, SideFiles::of(import.sides.model));
    let placed = placed_nodes(&root)?;
    let mut scene = Scene {
        root: &root,
        data: &data,
        transforms: placed.iter().copied().collect(),
        pages: FxHashMap::default(),
        import,
    };
    placed.iter().try_for_each(|&(node, transform)| scene.add_node(&root.nodes[node], transform))?;
    // A library of meshes, with no node to place them.
    let loose = (0..root.meshes.len()).filter(|_| root.nodes.is_empty());
    loose
        .into_iter()
        .try_for_each(|mesh| scene.add_node(&Node { mesh: Some(mesh), ..Node::default() }, DMat4::IDENTITY))
}

fn version_fault() -> Fault {
    Fault::Invalid("it is not glTF 2; export it again in that version".to_owned())
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, Fault> {
    serde_json::from_str(json.trim_end_matches('\0'))
        .map_err(|error| Fault::Invalid(format!("its JSON is not valid glTF: {error}; export it again")))
}

/// A GLB's JSON and its binary data.
fn chunks(bytes: &[u8]) -> Result<(&[u8], &[u8]), Fault> {
    let word =
        |at: usize| bytes.get(at..at + 4).map(|word| bytemuck::pod_read_unaligned::<u32>(word) as usize);
    let chunk = |at: usize, name: &str| {
        let content = word(at).and_then(|length| bytes.get(at + 8..at + 8 + length));
        content.ok_or_else(|| {
            fault_in(format!("its {name} chunk"), "the file is truncated; export or download it again")
        })
    };
    if word(4).is_some_and(|version| version != 2) {
        return Err(version_fault());
    }
    let json = chunk(12, "JSON")?;
    Ok((json, if bytes.len() > 20 + json.len() { chunk(20 + json.len(), "binary")? } else { &[] }))
}

fn item<'a, T>(list: &'a [T], kind: &str, index: usize) -> Result<&'a T, Fault> {
    list.get(index).ok_or_else(|| {
        fault_in(format!("{kind} {index}"), "it is used, but does not exist; export the model again")
    })
}

/// The nodes of the scene that is shown, in the file's order, each with its whole transform.
fn placed_nodes(root: &Root) -> Result<Vec<(usize, DMat4)>, Fault> {
    let tops: Vec<usize> =
        match root.scenes.get(root.scene.unwrap_or(0)).filter(|scene| !scene.nodes.is_empty()) {
            Some(scene) => scene.nodes.clone(),
            None => {
                let children: rustc_hash::FxHashSet<usize> =
                    root.nodes.iter().flat_map(|node| &node.children).copied().collect();
                (0..root.nodes.len()).filter(|node| !children.contains(node)).collect()
            }
        };
    let mut pending: Vec<(usize, DMat4)> =
        tops.into_iter().rev().map(|node| (node, DMat4::IDENTITY)).collect();
    let (mut placed, mut seen) = (Vec::new(), vec![false; root.nodes.len()]);
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, "node", index)?;
        if std::mem::replace(&mut seen[index], true) {
            return Err(fault_in(
                format!("node {index}"),
                "it has two parents, or is its own ancestor; export the model again",
            ));
        }
        let transform = parent * node.transform();
        placed.push((index, transform));
        pending.extend(node.children.iter().rev().map(|&child| (child, transform)));
    }
    Ok(placed)
}

struct Scene<'a, 'b> {
    root: &'a Root,
    data: &'a Data<'a>,
    /// By node.
    transforms: FxHashMap<usize, DMat4>,
    /// By image.
    pages: FxHashMap<usize, Option<usize>>,
    import: &'a mut Import<'b>,
}

/// What a material gives a primitive.
struct Surface {
    /// In linear light.
    color: Option<Vec3>,
    texture: Option<u32>,
    uv_set: usize,
    uv_map: Affine2,
}

impl Scene<'_, '_> {
    fn add_node(&mut self, node: &Node, transform: DMat4) -> Result<(), Fault> {
        let Some(index) = node.mesh else { return Ok(()) };
        let (mesh, joints) = (item(&self.root.meshes, "mesh", index)?, self.joints(node)?);
        for instance in self.instances(node)? {
            let first_triangle = self.import.soup.triangles.len();
            for (number, primitive) in mesh.primitives.iter().enumerate() {
                self.add_primitive(primitive, transform * instance, &joints, &|| {
                    format!("mesh {index}, primitive {number}")
                })?;
            }
            self.import.end_part(if node.name.is_empty() { &mesh.name } else { &node.name }, first_triangle);
        }
        Ok(())
    }

    fn instances(&self, node: &Node) -> Result<Vec<DMat4>, Fault> {
        let Some(attributes) = node.extensions.instances.as_ref().map(|own| &own.attributes) else {
            return Ok(vec![DMat4::IDENTITY]);
        };
        let count = attributes
            .values()
            .next()
            .map_or(Ok(0), |&first| self.data.values(first, 0).map(|values| values.rows()))?;
        let values =
            |name: &str| attributes.get(name).map(|&index| self.data.values(index, count)).transpose();
        let (translations, rotations, scales) =
            (values("TRANSLATION")?, values("ROTATION")?, values("SCALE")?);
        let instance = |row| {
            let (translation, scale) =
                (translations.map(|own| own.row(row).into()), scales.map(|own| own.row(row).into()));
            let rotation = rotations.map(|own| DQuat::from_array(own.row(row)));
            schema::place(
                translation.unwrap_or_default(),
                rotation.unwrap_or_default(),
                scale.unwrap_or(DVec3::ONE),
            )
        };
        Ok((0..count).map(instance).collect())
    }

    /// What each joint of a node's skin does to its vertices.
    fn joints(&self, node: &Node) -> Result<Vec<DMat4>, Fault> {
        let Some(skin) = node.skin.map(|skin| item(&self.root.skins, "skin", skin)).transpose()? else {
            return Ok(Vec::new());
        };
        let unbind =
            skin.inverse_bind_matrices.map(|index| self.data.values(index, skin.joints.len())).transpose()?;
        let joint = |(row, node)| {
            Some(
                *self.transforms.get(node)?
                    * unbind.map_or(DMat4::IDENTITY, |own| DMat4::from_cols_array(&own.row(row))),
            )
        };
        Ok(skin.joints.iter().enumerate().map(joint).collect::<Option<_>>().unwrap_or_default())
    }

    fn surface(&mut self, material: Option<usize>) -> Result<Surface, Fault> {
        let mut surface = Surface { color: None, texture: None, uv_set: 0, uv_map: Affine2::IDENTITY };
        let Some(material) =
            material.map(|index| item(&self.root.materials, "material", index)).transpose()?
        else {
            return Ok(surface);
        };
        let base = material.extensions.diffuse.as_deref().or(material.pbr_metallic_roughness.as_ref());
        let (color, map) = match base
            .and_then(|base| base.base_color_factor)
            .map_or(Vec3::ONE, |factor| factor.truncate())
        {
            // Scans are often made to glow, so that no light falls on them twice.
            Vec3::ZERO => (material.emissive_factor, material.emissive_texture.as_ref()),
            color => (color, base.and_then(|base| base.base_color_texture.as_ref())),
        };
        surface.color = Some(color);
        let Some(map) = map else { return Ok(surface) };
        surface.uv_set = map.tex_coord;
        if let Some(own) = &map.extensions.transform {
            surface.uv_set = own.tex_coord.unwrap_or(map.tex_coord);
            surface.uv_map = Affine2::from_scale_angle_translation(
                own.scale.unwrap_or(Vec2::ONE),
                -own.rotation,
                own.offset,
            );
        }
        let texture = item(&self.root.textures, "texture", map.index)?;
        let Some(image) = texture.source.or(texture.extensions.webp.as_ref().and_then(|webp| webp.source))
        else {
            self.import
                .sides
                .warn(format!("texture {} is not PNG, JPEG or WebP, so its colours are left out", map.index));
            return Ok(surface);
        };
        if !self.pages.contains_key(&image) {
            let page = self.data.page(image, &mut self.import.sides)?;
            self.pages.insert(image, page.map(|page| self.import.add_page(page)));
        }
        let sampler = texture.sampler.and_then(|sampler| self.root.samplers.get(sampler));
        let wrap = sampler.map_or([0; 2], |own| [own.wrap_s, own.wrap_t]).map(gl_codes::wrap_of);
        let nearest = sampler.is_some_and(|own| own.mag_filter == gl_codes::NEAREST);
        surface.texture =
            self.pages[&image].map(|page| self.import.look.intern(Texture { page, wrap, nearest }));
        Ok(surface)
    }

    fn add_primitive(
        &mut self,
        primitive: &Primitive,
        transform: DMat4,
        joints: &[DMat4],
        place: &dyn Fn() -> String,
    ) -> Result<(), Fault> {
        // Below 4 are points and lines.
        let (Some(&positions), mode @ 4..=6) =
            (primitive.attributes.get("POSITION"), primitive.mode.unwrap_or(4))
        else {
            return Ok(());
        };
        let (data, surface) = (self.data, self.surface(primitive.material)?);
        let positions = data.values(positions, 0)?;
        let indices: Vec<usize> = match primitive.indices {
            Some(indices) => data.values(indices, 0)?.all.iter().map(|&index| index as usize).collect(),
            None => (0..positions.rows()).collect(),
        };
        // Primitives may share one long list of vertices.
        let (Some(&low), Some(&high)) = (indices.iter().min(), indices.iter().max()) else { return Ok(()) };
        if high >= positions.rows() {
            let cause = format!(
                "it has vertex index {high}, but there are {} vertices, counted from 0; export the model again",
                positions.rows()
            );
            return Err(fault_in(place(), cause));
        }
        let attribute = |name: &str| {
            primitive.attributes.get(name).map(|&index| data.values(index, high + 1)).transpose()
        };
        let (colors, uvs) = (attribute("COLOR_0")?, attribute(&format!("TEXCOORD_{}", surface.uv_set))?);
        let normals = if self.import.with_normals { attribute("NORMAL")? } else { None };

        let mut points: Vec<DVec3> = (low..=high).map(|vertex| positions.row(vertex).into()).collect();
        let mut transform = transform;
        if let (Some(bones), Some(weights), false) =
            (attribute("JOINTS_0")?, attribute("WEIGHTS_0")?, joints.is_empty())
        {
            for (vertex, point) in (low..).zip(&mut points) {
                let pulls = bones.row::<4>(vertex).into_iter().zip(weights.row::<4>(vertex));
                let sum: glam::DVec4 = pulls
                    .filter_map(|(bone, weight)| {
                        Some(*joints.get(bone as usize)? * point.extend(1.0) * weight)
                    })
                    .sum();
                *point = if sum.w > 0.0 { sum.project() } else { *point };
            }
            transform = DMat4::IDENTITY;
        }
        let first = self.import.add_positions(&points, transform, indices.len() / 3)? as usize;
        let Import { soup, look, .. } = self.import;
        if let Some(vertex) =
            indices.iter().find(|&&vertex| !soup.positions[first + vertex - low].is_finite())
        {
            return Err(fault_in(format!("{}, vertex {vertex}", place()), NOT_FINITE));
        }

        let tinted = |vertex| {
            Srgb::from_linear(
                colors.map_or(Vec3::ONE, |own| DVec3::from(own.row(vertex)).as_vec3())
                    * surface.color.unwrap_or(Vec3::ONE),
            )
        };
        let tints: Vec<Srgb> =
            (low..=high).take(if colors.is_some() { usize::MAX } else { 1 }).map(tinted).collect();
        let (mirrored, turn) =
            (transform.determinant() < 0.0, DMat3::from_mat4(transform).inverse().transpose());
        let add = |corners: [usize; 3]| {
            let (triangle, [a, b, c]) = (soup.triangles.len(), corners.map(|corner| indices[corner]));
            let vertices = if mirrored { [a, c, b] } else { [a, b, c] };
            soup.triangles.push(vertices.map(|vertex| (first + vertex - low) as u32));
            let uvs = uvs.map(|own| {
                vertices.map(|vertex| surface.uv_map.transform_point2(DVec2::from(own.row(vertex)).as_vec2()))
            });
            look.set_uvs(triangle, uvs);
            look.texture_of.set(triangle, surface.texture);
            look.normals.set(
                triangle,
                normals.map(|own| vertices.map(|vertex| (turn * DVec3::from(own.row(vertex))).as_vec3())),
            );
            let has_tint = colors.is_some() || surface.color.is_some();
            look.tints.set(
                triangle,
                has_tint.then(|| vertices.map(|vertex| tints[(vertex - low).min(tints.len() - 1)])),
            );
        };
        match mode {
            4 => (0..indices.len() / 3).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]).for_each(add),
            5 => polygon::strip(indices.len()).for_each(add),
            _ => (2..indices.len()).map(|index| [0, index - 1, index]).for_each(add),
        }
        Ok(())
    }
}
