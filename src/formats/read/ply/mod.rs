//! PLY, ASCII or binary, with vertex or face colours, or with UVs and textures.

mod header;

use glam::{DVec2, DVec3, Vec2};

use self::header::{Body, Element, Header, Number};
use super::{Import, NOT_FINITE, color_scale, fault_in, polygon};
use crate::{
    color::Srgb,
    formats::{Fault, text::decode},
    look::Texture,
    mesh::MeshError,
};

const COLORS: [&[&str]; 3] =
    [&["red", "r", "diffuse_red"], &["green", "g", "diffuse_green"], &["blue", "b", "diffuse_blue"]];
const UVS: [&[&str]; 2] = [&["s", "u", "texture_u", "texture_s"], &["t", "v", "texture_v", "texture_t"]];
const INDICES: &[&str] = &["vertex_indices", "vertex_index"];

/// The values of one property, for all of an element's records.
#[derive(Default)]
struct Column {
    values: Vec<f64>,
    /// For a list, where each record's values end.
    ends: Vec<usize>,
}

impl Column {
    fn list(&self, record: usize) -> &[f64] {
        let start = record.checked_sub(1).and_then(|before| self.ends.get(before)).map_or(0, |&end| end);
        self.ends.get(record).map_or(&[], |&end| &self.values[start..end])
    }
}

struct Table<'a> {
    element: &'a Element,
    columns: Vec<Column>,
}

impl<'a> Table<'a> {
    /// The header's count is not trusted: columns grow only as values are found.
    fn read(element: &'a Element, body: &mut Body) -> Result<Self, Fault> {
        let mut columns: Vec<Column> = element.properties.iter().map(|_| Column::default()).collect();
        for record in (0..element.count).take_while(|_| !element.properties.is_empty()) {
            let mut next = |number| {
                body.next(number).map_err(|cause| {
                    fault_in(format!("{} {} of {}", element.name, record + 1, element.count), cause)
                })
            };
            for (property, column) in element.properties.iter().zip(&mut columns) {
                for _ in 0..property.length.map_or(Ok(1.0), &mut next)? as usize {
                    column.values.push(next(property.number)?);
                }
                if property.length.is_some() {
                    column.ends.push(column.values.len());
                }
            }
        }
        Ok(Self { element, columns })
    }

    fn column(&self, names: &[&str]) -> Option<&Column> {
        self.element.find(names).map(|index| &self.columns[index])
    }

    /// For each record, its values of these properties, if it has them all.
    fn vectors<const N: usize, V: From<[f64; N]>>(&self, names: [&[&str]; N]) -> Option<Vec<V>> {
        let columns = names
            .iter()
            .map(|names| self.column(names).filter(|column| column.ends.is_empty()))
            .collect::<Option<Vec<_>>>()?;
        Some(
            (0..self.element.count)
                .map(|record| std::array::from_fn(|axis| columns[axis].values[record]).into())
                .collect(),
        )
    }

    fn colors(&self) -> Option<Vec<Srgb>> {
        let colors: Vec<DVec3> = self.vectors(COLORS)?;
        let greatest = colors.iter().map(|color| color.max_element()).fold(0.0, f64::max);
        Some(match self.element.properties[self.element.find(COLORS[0])?].number {
            Number::F32 | Number::F64 => colors.into_iter().map(color_scale([greatest])).collect(),
            // Bytes are also written as wider numbers.
            _ => colors
                .into_iter()
                .map(|color| color / if greatest > 255.0 { 257.0 } else { 1.0 })
                .map(color_scale([255.0]))
                .collect(),
        })
    }
}

pub fn read(bytes: Vec<u8>, import: &mut Import) -> Result<(), Fault> {
    let bytes = if bytes.starts_with(b"ply") { bytes } else { decode(bytes)?.into_bytes() };
    let (header, mut body) = Header::read(&bytes)?;
    let is_faces = |element: &Element| ["face", "tristrips"].contains(&&*element.name) && element.count > 0;
    let needed = header.elements.iter().rposition(|element| element.name == "vertex" || is_faces(element));
    let needed = needed.filter(|_| header.elements.iter().any(is_faces)).ok_or(MeshError::NoFaces)?;
    let tables = header.elements[..=needed]
        .iter()
        .map(|element| Table::read(element, &mut body))
        .collect::<Result<Vec<_>, _>>()?;

    let lacks = |what: &str| fault_in("its header", format!("{what}; export the model again"));
    let vertices = tables
        .iter()
        .find(|table| table.element.name == "vertex")
        .ok_or_else(|| lacks("there are no vertices"))?;
    let positions: Vec<DVec3> =
        vertices.vectors([&["x"], &["y"], &["z"]]).ok_or_else(|| lacks("the vertices have no x, y and z"))?;
    let (vertex_colors, vertex_uvs) = (vertices.colors(), vertices.vectors::<2, DVec2>(UVS));
    let normals =
        import.with_normals.then(|| vertices.vectors::<3, DVec3>([&["nx"], &["ny"], &["nz"]])).flatten();
    let texture = |name: &String| {
        let page = import.sides.page(import.sides.model, name).map(|page| import.add_page(page))?;
        Some(import.look.intern(Texture { page, ..Texture::default() }))
    };
    let textures: Vec<Option<u32>> = header.textures.iter().map(texture).collect();

    let Import { soup, look, .. } = import;
    for faces in tables.iter().filter(|table| is_faces(table.element)) {
        let indices =
            faces.column(INDICES).ok_or_else(|| lacks("the faces have no list of vertex_indices"))?;
        let (face_colors, face_uvs, pages) =
            (faces.colors(), faces.column(&["texcoord"]), faces.column(&["texnumber"]));
        for record in 0..faces.element.count {
            let (face, is_strip) = (indices.list(record), faces.element.name == "tristrips");
            for &index in face.iter().filter(|&&index| !(is_strip && index == -1.0)) {
                let cause = match positions.get(index as usize).filter(|_| index >= 0.0) {
                    Some(position) if position.is_finite() => continue,
                    Some(_) => return Err(fault_in(format!("vertex {}", index + 1.0), NOT_FINITE)),
                    None => format!(
                        "it has vertex index {index}, but there are {} vertices, counted from 0; export the model again",
                        positions.len()
                    ),
                };
                return Err(fault_in(format!("face {}", record + 1), cause));
            }
            let own_uvs =
                face_uvs.map(|uvs| uvs.list(record).as_chunks().0).filter(|uvs| uvs.len() == face.len());
            let page = pages.and_then(|pages| pages.values.get(record)).map_or(0, |&page| page as usize);
            let mut add = |corners: [usize; 3]| {
                let (triangle, vertices) =
                    (soup.triangles.len(), corners.map(|corner| face[corner] as usize));
                soup.triangles.push(vertices.map(|vertex| vertex as u32));
                let uvs = own_uvs
                    .map(|uvs| corners.map(|corner| DVec2::from(uvs[corner])))
                    .or(vertex_uvs.as_ref().map(|uvs| vertices.map(|vertex| uvs[vertex])));
                let uvs = uvs.map(|uvs| uvs.map(|uv| Vec2::new(uv.x as f32, 1.0 - uv.y as f32)));
                let has_uvs = look.set_uvs(triangle, uvs);
                look.normals.set(
                    triangle,
                    normals.as_ref().map(|normals| vertices.map(|vertex| normals[vertex].as_vec3())),
                );
                match textures.get(page).copied().flatten().filter(|_| has_uvs) {
                    Some(texture) => look.texture_of.set(triangle, Some(texture)),
                    None => {
                        // As in Blender, colours on vertices come before those on faces.
                        let own = vertex_colors.as_ref().map(|colors| vertices.map(|vertex| colors[vertex]));
                        look.tints
                            .set(triangle, own.or(face_colors.as_ref().map(|colors| [colors[record]; 3])));
                    }
                }
            };
            if is_strip {
                let mut start = 0;
                for strip in face.split(|&index| index < 0.0) {
                    polygon::strip(strip.len()).for_each(|corners| add(corners.map(|corner| start + corner)));
                    start += strip.len() + 1;
                }
            } else {
                polygon::triangulate(face.len(), |corner| positions[face[corner] as usize], add);
            }
        }
    }
    soup.positions = positions;
    import.end_part("", 0);
    Ok(())
}
