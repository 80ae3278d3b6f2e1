//! GLB: a node and a mesh for each part, with its textures inside.

use glam::{DVec3, Vec3, Vec4};
use serde::Serialize;
use serde_json::{Value, json};

use super::Files;
use crate::{
    bake::{Baked, Coat, Textured},
    formats::{
        Fault,
        gl_codes::{FLOAT, INDICES, LINEAR, NEAREST, TRILINEAR, UNSIGNED_INT, VERTICES, code_of},
    },
};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Root {
    asset: Value,
    scene: usize,
    scenes: Vec<Value>,
    nodes: Vec<Value>,
    meshes: Vec<Value>,
    materials: Vec<Value>,
    textures: Vec<Value>,
    samplers: Vec<Value>,
    images: Vec<Value>,
    accessors: Vec<Value>,
    buffer_views: Vec<Value>,
    buffers: Vec<Value>,
    #[serde(skip)]
    data: Vec<u8>,
}

/// Returns its index.
fn add(list: &mut Vec<Value>, item: Value) -> usize {
    list.push(item);
    list.len() - 1
}

impl Files {
    pub fn add_glb(&mut self, models: &[Baked]) -> Result<(), Fault> {
        let mut root = Root { asset: json!({"generator": self.mark, "version": "2.0"}), ..Root::default() };
        for model in models {
            let Coat::Textured(coat) = &model.coat else { unreachable!("GLB is baked with textures") };
            let materials = root.add_materials(
                &model.name,
                coat,
                Self::encode(&coat.pages.iter().collect::<Vec<_>>(), None),
            );
            root.add_model(model, coat, &materials);
        }
        root.scenes.push(json!({"nodes": (0..root.nodes.len()).collect::<Vec<_>>()}));
        root.buffers.push(json!({"byteLength": root.data.len()}));

        let mut json = serde_json::to_vec(&root).expect("its keys are strings");
        json.resize(json.len().next_multiple_of(4), b' ');
        let too_large = |_| {
            Fault::Invalid(
                "it would pass the 4 GB that a GLB can hold; export OBJ, or smaller textures".to_owned(),
            )
        };
        let length = u32::try_from(28 + json.len() + root.data.len()).map_err(too_large)?;
        let [version, length, json_length, data_length] =
            [2, length, json.len() as u32, root.data.len() as u32].map(u32::to_le_bytes);
        self.add_main(
            [
                &b"glTF"[..],
                &version,
                &length,
                &json_length,
                b"JSON",
                &json,
                &data_length,
                b"BIN\0",
                &root.data,
            ]
            .concat(),
        );
        Ok(())
    }
}

impl Root {
    fn add_view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len()});
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.data.extend_from_slice(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        add(&mut self.buffer_views, view)
    }

    fn add_floats<const N: usize>(&mut self, rows: impl Iterator<Item = [f32; N]>) -> usize {
        let rows: Vec<[f32; N]> = rows.collect();
        let view = self.add_view(bytemuck::cast_slice(&rows), Some(VERTICES));
        let bound = |pick: fn(f32, f32) -> f32| {
            (0..N).map(|column| rows.iter().map(|row| row[column]).reduce(pick)).collect::<Vec<_>>()
        };
        let (min, max) = (bound(f32::min), bound(f32::max));
        add(
            &mut self.accessors,
            json!({"bufferView": view, "componentType": FLOAT, "count": rows.len(), "type": format!("VEC{N}"), "min": min, "max": max}),
        )
    }

    /// Returns the index of the material for each texture that is in use.
    fn add_materials(
        &mut self,
        name: &str,
        coat: &Textured,
        pages: Vec<[Option<Vec<u8>>; 2]>,
    ) -> Vec<Option<usize>> {
        let (mut used, mut images) = (vec![false; coat.textures.len()], vec![None; pages.len()]);
        coat.texture_of.iter().for_each(|&texture| used[texture as usize] = true);
        let mut add_material = |texture: &crate::look::Texture| {
            let images = *images[texture.page].get_or_insert_with(|| {
                pages[texture.page].each_ref().map(|bytes| {
                    let view = self.add_view(bytes.as_ref()?, None);
                    let name = coat.pages[texture.page].name.as_deref().unwrap_or(name);
                    Some(add(
                        &mut self.images,
                        json!({"name": name, "bufferView": view, "mimeType": "image/png"}),
                    ))
                })
            });
            let [across, down] = texture.wrap.map(code_of);
            let filter = if texture.nearest { NEAREST } else { LINEAR };
            let sampler = add(
                &mut self.samplers,
                json!({"magFilter": filter, "minFilter": TRILINEAR, "wrapS": across, "wrapT": down}),
            );
            let [color, normals] = images.map(|image| {
                Some(json!({"index": add(&mut self.textures, json!({"sampler": sampler, "source": image?}))}))
            });
            let base = json!({"baseColorTexture": color, "metallicFactor": 0, "roughnessFactor": 0.7});
            let mut material = json!({"name": name, "doubleSided": true, "pbrMetallicRoughness": base});
            normals.into_iter().for_each(|map| material["normalTexture"] = map);
            add(&mut self.materials, material)
        };
        coat.textures.iter().zip(used).map(|(texture, used)| used.then(|| add_material(texture))).collect()
    }

    /// Vertices have single precision, so a far-off model's place goes into its nodes.
    fn add_model(&mut self, model: &Baked, coat: &Textured, materials: &[Option<usize>]) {
        let (center, positions) = (model.far_center(), model.placed_positions());
        let mut renumbered = vec![None; coat.vertices.len()];
        for (name, range) in model.named_parts() {
            let (mut triangles, mut primitives) = (range.collect::<Vec<usize>>(), Vec::new());
            triangles.sort_by_key(|&triangle| coat.texture_of[triangle]);
            for run in triangles.chunk_by(|&a, &b| coat.texture_of[a] == coat.texture_of[b]) {
                let mut used = Vec::new();
                let renumber = |vertex: u32| {
                    *renumbered[vertex as usize].get_or_insert_with(|| {
                        used.push(vertex as usize);
                        used.len() as u32 - 1
                    })
                };
                let indices: Vec<u32> =
                    run.iter().flat_map(|&triangle| coat.corners[triangle]).map(renumber).collect();
                used.iter().for_each(|&vertex| renumbered[vertex] = None);

                let (own, texture) =
                    (|| used.iter().map(|&vertex| &coat.vertices[vertex]), coat.texture_of[run[0]] as usize);
                let place = |position: u32| {
                    (positions[position as usize] - center.unwrap_or(DVec3::ZERO)).as_vec3().to_array()
                };
                let mut attributes = json!({
                    "POSITION": self.add_floats(own().map(|vertex| place(vertex.position))),
                    "NORMAL": self.add_floats(own().map(|vertex| model.turned(vertex.normal).to_array())),
                    "TEXCOORD_0": self.add_floats(own().map(|vertex| vertex.uv.to_array())),
                });
                if coat.pages[coat.textures[texture].page].normals.is_some() {
                    let turned =
                        |tangent: Vec4| Vec3::extend(model.turned(tangent.truncate()), tangent.w).to_array();
                    attributes["TANGENT"] =
                        self.add_floats(own().map(|vertex| turned(vertex.tangent))).into();
                }
                let view = self.add_view(bytemuck::cast_slice(&indices), Some(INDICES));
                let indices = add(
                    &mut self.accessors,
                    json!({"bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR"}),
                );
                primitives.push(
                    json!({"attributes": attributes, "indices": indices, "material": materials[texture]}),
                );
            }
            let mut node = json!({"name": name, "mesh": add(&mut self.meshes, json!({"name": name, "primitives": primitives}))});
            center.into_iter().for_each(|center| node["translation"] = json!(center));
            self.nodes.push(node);
        }
    }
}
