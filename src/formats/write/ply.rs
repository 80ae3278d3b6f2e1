//! Binary PLY with colours on its vertices. It has no parts, so all models become one mesh.

use super::{Files, put};
use crate::bake::{Baked, Coat};

impl Files {
    pub fn add_ply(&mut self, models: &[Baked]) {
        let (mut bytes, far_off) = (Vec::new(), models.iter().any(|model| model.far_center().is_some()));
        put!(bytes, "ply\nformat binary_little_endian 1.0\ncomment {}", self.mark);
        put!(bytes, "element vertex {}", models.iter().map(|model| model.positions.len()).sum::<usize>());
        ["x", "y", "z"]
            .iter()
            .for_each(|axis| put!(bytes, "property {} {axis}", if far_off { "double" } else { "float" }));
        ["red", "green", "blue"].iter().for_each(|channel| put!(bytes, "property uchar {channel}"));
        put!(bytes, "element face {}", models.iter().map(|model| model.triangles.len()).sum::<usize>());
        put!(bytes, "property list uchar int vertex_indices\nend_header");
        for model in models {
            let Coat::Colored { vertices, .. } = &model.coat else {
                unreachable!("PLY is baked with vertex colours")
            };
            for (position, color) in model.placed_positions().into_iter().zip(vertices) {
                match far_off {
                    true => bytes.extend_from_slice(bytemuck::bytes_of(&position)),
                    false => bytes.extend_from_slice(bytemuck::bytes_of(&position.as_vec3())),
                }
                bytes.extend_from_slice(&color.0);
            }
        }
        let mut first = 0;
        for model in models {
            for triangle in &model.triangles {
                bytes.push(3);
                bytes.extend_from_slice(bytemuck::bytes_of(&triangle.map(|vertex| first + vertex)));
            }
            first += model.positions.len() as u32;
        }
        self.add_main(bytes);
    }
}
