//! Wavefront OBJ, through tobj.
//!
//! tobj is strict about things that real files are not, makes surface of `l` records, and does not
//! say where an error is. So it is fed one tidied record at a time, and only those that are needed.

mod materials;
mod records;

use glam::{DVec2, DVec3, Vec2};
use tobj::LoadError;

use self::{
    materials::Materials,
    records::{Pass, Records, Run},
};
use super::{Import, NOT_FINITE, color_scale, polygon};
use crate::{
    formats::{Fault, text::decode},
    mesh::MeshError,
};

pub fn read(bytes: Vec<u8>, import: &mut Import) -> Result<(), Fault> {
    let (text, progress, with_normals) = (&decode(bytes)?, import.progress, import.with_normals);
    if text.contains('\0') {
        return Err(Fault::NotText);
    }
    let load = |pass| {
        let mut records = Records::new(text, progress, pass, with_normals);
        let options = tobj::LoadOptions { single_index: false, ..Default::default() };
        let (models, _materials) = records
            .tidy_for(|mut text| tobj::load_obj_buf(&mut text, &options, |_| Err(LoadError::OpenFileFailed)))
            .ok()?;
        // A vertex that no face uses may be anything.
        let finite = models.iter().all(|model| model.mesh.positions.iter().all(|value| value.is_finite()));
        (finite && !(records.cut_short || records.met_colors || records.runs.is_empty()))
            .then_some((models, records))
    };
    let Some((models, records)) = load(Pass::Quick).or_else(|| load(Pass::Careful)) else {
        return Err(diagnose(Records::new(text, progress, Pass::Verbatim, false)));
    };

    let mut materials = Materials::read(&records.libraries, &mut import.sides);
    let to_bytes = color_scale(models.iter().flat_map(|model| model.mesh.vertex_color.iter().copied()));
    let runs: Vec<(&Run, &tobj::Mesh)> = models
        .iter()
        .filter_map(|model| Some((&records.runs[model.name.parse::<usize>().ok()?], &model.mesh)))
        .collect();
    for part in runs.chunk_by(|a, b| a.0.part == b.0.part) {
        let first_triangle = import.soup.triangles.len();
        for &(run, mesh) in part {
            let surface = materials.surface(run, import);
            let (positions, colors): (&[DVec3], &[DVec3]) =
                (bytemuck::cast_slice(&mesh.positions), bytemuck::cast_slice(&mesh.vertex_color));
            let (uvs, normals): (&[DVec2], &[DVec3]) =
                (bytemuck::cast_slice(&mesh.texcoords), bytemuck::cast_slice(&mesh.normals));
            let uv = |corner: usize| {
                let uv =
                    uvs[mesh.texcoord_indices[corner] as usize].as_vec2() * surface.scale + surface.offset;
                Vec2::new(uv.x, 1.0 - uv.y)
            };
            let Import { soup, look, .. } = import;
            let (first_vertex, mut start) = (soup.positions.len() as u32, 0);
            soup.positions.extend_from_slice(positions);
            // tobj lists no corner counts when all faces are triangles.
            let mut counts = mesh.face_arities.iter();
            while let Some(face) = mesh.indices.get(start..start + *counts.next().unwrap_or(&3) as usize) {
                polygon::triangulate(
                    face.len(),
                    |corner| positions[face[corner] as usize],
                    |corners| {
                        let (triangle, vertices) = (soup.triangles.len(), corners.map(|corner| face[corner]));
                        let corners = corners.map(|corner| start + corner);
                        soup.triangles.push(vertices.map(|vertex| first_vertex + vertex));
                        let uvs = run.has_uvs.then(|| corners.map(uv));
                        let has_uvs = look.set_uvs(triangle, uvs);
                        look.normals.set(
                            triangle,
                            run.has_normals.then(|| {
                                corners.map(|corner| normals[mesh.normal_indices[corner] as usize].as_vec3())
                            }),
                        );
                        // As in Blender, a texture takes the place of other colours, and does not multiply them.
                        match surface.texture.filter(|_| has_uvs) {
                            Some(texture) => look.texture_of.set(triangle, Some(texture)),
                            None => {
                                let own = (!colors.is_empty())
                                    .then(|| vertices.map(|vertex| colors[vertex as usize]));
                                let own = own.filter(|own| own.iter().all(|color| color.is_finite()));
                                look.tints.set(
                                    triangle,
                                    own.map(|own| own.map(&to_bytes))
                                        .or(surface.color.map(|color| [color; 3])),
                                );
                            }
                        }
                    },
                );
                start += face.len();
            }
        }
        import.end_part(part[0].0.name, first_triangle);
    }
    Ok(())
}

/// Finds the line that made reading fail.
fn diagnose(mut records: Records) -> Fault {
    // For each vertex so far, the line on which it has a coordinate that is not finite.
    let mut vertices: Vec<Option<usize>> = Vec::new();
    while records.advance() {
        let (line, record) = (records.line, String::from_utf8_lossy(&records.record));
        let fault = |cause: String| Fault::Line { line, cause };
        let mut words = record.lines().last().unwrap_or_default().split_ascii_whitespace();
        if records.cut_short {
            return fault("the file ends in the middle of a face; export or download it again".to_owned());
        }
        match words.next() {
            Some("v") => match words
                .map(|word| word.parse().map_err(|_| word))
                .collect::<Result<Vec<f64>, _>>()
            {
                Ok(values) if values.len() >= 3 => {
                    vertices.push(values[..3].iter().any(|v| !v.is_finite()).then_some(line))
                }
                Ok(_) => return fault("a vertex needs three coordinates; export the model again".to_owned()),
                Err(word) => return fault(format!("{word:?} is not a number; write coordinates like -1.25")),
            },
            Some("f") => {
                for word in words {
                    let Ok(index) = word.split('/').next().unwrap_or(word).parse::<isize>() else {
                        return fault(format!("{word:?} is not a vertex index; export the model again"));
                    };
                    let count = vertices.len();
                    let place = if index < 0 {
                        count.wrapping_add_signed(index)
                    } else {
                        (index as usize).wrapping_sub(1)
                    };
                    match vertices.get(place) {
                        Some(None) => {}
                        Some(&Some(line)) => return Fault::Line { line, cause: NOT_FINITE.to_owned() },
                        None => {
                            return fault(format!(
                                "the face has vertex index {index}, but there are {count} vertices, counted from 1; \
                                 export the model again"
                            ));
                        }
                    }
                }
            }
            _ => {}
        }
    }
    if records.runs.is_empty() {
        return MeshError::NoFaces.into();
    }
    Fault::Line { line: records.line, cause: "this is not a valid OBJ file; export it again".to_owned() }
}
