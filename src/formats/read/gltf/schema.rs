//! The part of glTF 2 that gives shape and base colour.
//!
//! The gltf crate keeps transforms in single precision, which loses far-off coordinates, and refuses a
//! whole file for a fault in an animation or a camera. So only what is used is parsed here.

use glam::{DMat4, DQuat, DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use serde::Deserialize;

macro_rules! objects {
    ($($name:ident { $($(#[$note:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$note])* pub $field: $type),* }
    )*};
}

objects! {
    Head { asset: Asset, extensions_required: Vec<String> }
    Asset { version: serde_json::Value }
    Root {
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Source>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Source>,
    }
    Scene { nodes: Vec<usize> }
    Node {
        name: String,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        matrix: Option<DMat4>,
        translation: DVec3,
        rotation: DQuat,
        scale: Option<DVec3>,
        extensions: Extensions,
    }
    Mesh { name: String, primitives: Vec<Primitive> }
    Primitive { attributes: FxHashMap<String, usize>, indices: Option<usize>, material: Option<usize>, mode: Option<u32> }
    Skin { inverse_bind_matrices: Option<usize>, joints: Vec<usize> }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: usize, indices: Accessor, values: Accessor }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize }
    Source { name: String, uri: Option<String>, buffer_view: Option<usize> }
    Material { pbr_metallic_roughness: Option<Base>, emissive_factor: Vec3, emissive_texture: Option<Map>, extensions: Extensions }
    Base {
        #[serde(alias = "diffuseFactor")]
        base_color_factor: Option<Vec4>,
        #[serde(alias = "diffuseTexture")]
        base_color_texture: Option<Map>,
    }
    Map { index: usize, tex_coord: usize, extensions: Extensions }
    Transform { offset: Vec2, rotation: f32, scale: Option<Vec2>, tex_coord: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: Extensions }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32 }
    Extensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: Option<Transform>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        diffuse: Option<Box<Base>>,
        #[serde(rename = "EXT_texture_webp")]
        webp: Option<Box<Texture>>,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instances: Option<Primitive>,
    }
}

impl Node {
    pub fn transform(&self) -> DMat4 {
        self.matrix
            .unwrap_or_else(|| place(self.translation, self.rotation, self.scale.unwrap_or(DVec3::ONE)))
    }
}

/// Files round their rotations, so those are made whole again.
pub fn place(translation: DVec3, rotation: DQuat, scale: DVec3) -> DMat4 {
    let rotation = Some(rotation.normalize()).filter(|rotation| rotation.is_finite()).unwrap_or_default();
    DMat4::from_scale_rotation_translation(scale, rotation, translation)
}
