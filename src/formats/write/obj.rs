//! OBJ: with an MTL file and textures, or with colours on its vertices.

use std::{ops::Range, path::Path};

use glam::{DVec3, U8Vec3};
use rayon::prelude::*;

use super::{Files, plain, put, put_each};
use crate::{
    bake::{Baked, Coat, Textured},
    formats::{FileError, atomic, expect_extension},
    look::Wrap,
    mesh::{Soup, Triangle},
};

impl Files {
    pub fn add_obj(&mut self, models: &[Baked]) {
        let (mut text, mut library) = (Vec::new(), Vec::new());
        put!(text, "# {}", self.mark);
        put!(library, "# {}", self.mark);
        let textured = || {
            models
                .iter()
                .filter_map(|model| if let Coat::Textured(coat) = &model.coat { Some(coat) } else { None })
        };
        let mut maps = self.add_pages(&textured().flat_map(|coat| &coat.pages).collect::<Vec<_>>());
        let library_name = textured().next().map(|_| self.side_name(&[], "mtl"));
        library_name.iter().for_each(|name| put!(text, "mtllib {name}"));

        let (mut positions, mut vertices, mut materials) = (1, 1, 1);
        for model in models {
            match &model.coat {
                Coat::Colored { vertices, .. } => {
                    put_each(
                        &mut text,
                        (model.placed_positions(), vertices),
                        |line, (DVec3 { x, y, z }, color)| {
                            let DVec3 { x: r, y: g, z: b } =
                                (U8Vec3::from(color.0).as_dvec3() / 255.0 * 1e4).round() / 1e4;
                            writeln!(line, "v {x} {y} {z} {r} {g} {b}")
                        },
                    );
                    model.named_parts().for_each(|(name, range)| {
                        put_part(&mut text, name, &model.triangles[range], positions)
                    });
                }
                Coat::Textured(coat) => {
                    put_positions(&mut text, &model.placed_positions());
                    put_each(&mut text, &coat.vertices, |line, vertex| {
                        let DVec3 { x, y, z } = (model.turned(vertex.normal).as_dvec3() * 1e4).round() / 1e4;
                        writeln!(line, "vt {} {}\nvn {x} {y} {z}", vertex.uv.x, 1.0 - vertex.uv.y)
                    });
                    for (name, range) in model.named_parts() {
                        put_part(&mut text, name, &[], 0);
                        put_textured(&mut text, coat, range, [positions, vertices, materials]);
                    }
                    let own: Vec<_> = maps.drain(..coat.pages.len()).collect();
                    for (number, texture) in (materials..).zip(&coat.textures) {
                        put!(library, "\nnewmtl paint_{number}\nKd 1 1 1\nKs 0 0 0\nillum 1");
                        let clamp = if texture.wrap == [Wrap::Clamp; 2] { "-clamp on " } else { "" };
                        let [color, normals] = &own[texture.page];
                        // A new atlas has no UV near its border, and some readers know no options.
                        let clamp = if coat.pages[texture.page].name.is_some() { clamp } else { "" };
                        color.iter().for_each(|name| put!(library, "map_Kd {clamp}{name}"));
                        normals.iter().for_each(|name| put!(library, "map_Bump -bm 1 {name}\nnorm {name}"));
                    }
                    (vertices, materials) =
                        (vertices + coat.vertices.len() as u32, materials + coat.textures.len() as u32);
                }
            }
            positions += model.positions.len() as u32;
        }
        if let Some(name) = library_name {
            self.add_side(&name, library);
        }
        self.add_main(text);
    }
}

fn put_positions(text: &mut Vec<u8>, positions: &[DVec3]) {
    put_each(text, positions, |line, DVec3 { x, y, z }| writeln!(line, "v {x} {y} {z}"));
}

/// `first` is the number of the position that the triangles count from.
fn put_part(text: &mut Vec<u8>, name: &str, triangles: &[Triangle], first: u32) {
    // A last backslash would join the next record to the name.
    put!(text, "o {}", plain(name).trim_end_matches(['\\', ' ']));
    put_each(text, triangles, |line, [a, b, c]| {
        writeln!(line, "f {} {} {}", a + first, b + first, c + first)
    });
}

/// The numbers are those of the model's first position, vertex and material.
fn put_textured(
    text: &mut Vec<u8>,
    coat: &Textured,
    triangles: Range<usize>,
    [position, vertex, material]: [u32; 3],
) {
    let mut triangles: Vec<usize> = triangles.collect();
    triangles.par_sort_by_key(|&triangle| coat.texture_of[triangle]);
    for run in triangles.chunk_by(|&a, &b| coat.texture_of[a] == coat.texture_of[b]) {
        put!(text, "usemtl paint_{}", material + coat.texture_of[run[0]]);
        put_each(text, run, |line, &triangle| {
            let [(a, u), (b, v), (c, w)] = coat.corners[triangle]
                .map(|own| (position + coat.vertices[own as usize].position, vertex + own));
            writeln!(line, "f {a}/{u}/{u} {b}/{v}/{v} {c}/{w}/{w}")
        });
    }
}

/// Writes shape and part names alone, and returns the file's size.
pub fn write_obj(path: &Path, soup: &Soup) -> Result<u64, FileError> {
    expect_extension(path, "model", "obj")?;
    let (mut text, mut rest) = (Vec::new(), &soup.triangles[..]);
    put_positions(&mut text, &soup.positions);
    for part in &soup.parts {
        put_part(&mut text, &part.name, rest.split_off(..part.triangles as usize).unwrap_or_default(), 1);
    }
    atomic::write(path, |file| file.write_all(&text))
}
