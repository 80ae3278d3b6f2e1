//! STL, binary or ASCII. It is read here because stl_io stops after the first solid.

use glam::{DVec3, Vec3};

use super::{Import, NOT_FINITE, fault_in, polygon};
use crate::formats::{
    Fault,
    text::{decode, lines},
};

/// Eighty bytes of comment, and the count.
const HEADER: usize = 84;
/// A normal, three corners, and two spare bytes.
const RECORD: usize = 50;

pub fn read(bytes: Vec<u8>, import: &mut Import) -> Result<(), Fault> {
    let promised =
        bytes.get(HEADER - 4..HEADER).map(|count| bytemuck::pod_read_unaligned::<u32>(count) as usize);
    // Binary files may begin with "solid" too. But no count that is in reach lacks a control character.
    let is_text = encoding_rs::Encoding::for_bom(&bytes).is_some()
        || bytes.iter().take(HEADER + RECORD).all(|&byte| byte >= b'\t');
    match promised {
        Some(count) if HEADER + count * RECORD == bytes.len() || !is_text => {
            binary(&bytes[HEADER..], count, import)
        }
        None if !is_text => Err(fault_in("its header", "the file is truncated; export or download it again")),
        _ => ascii(&decode(bytes)?, import),
    }
}

fn binary(body: &[u8], promised: usize, import: &mut Import) -> Result<(), Fault> {
    let records = body.as_chunks::<RECORD>().0;
    // A program that streams its triangles may never go back to fill in the count.
    let Some(records) = (if promised == 0 { Some(records) } else { records.get(..promised) }) else {
        let place = format!("triangle {} of {promised}", records.len() + 1);
        return Err(fault_in(place, "the file is truncated; export or download it again"));
    };
    import.ensure_room(records.len(), 0)?;
    let corners =
        records.iter().flat_map(|record| bytemuck::pod_read_unaligned::<[Vec3; 3]>(&record[12..48]));
    import.soup.positions.extend(corners.map(|corner| corner.as_dvec3()));
    if let Some(corner) = import.soup.positions.iter().position(|corner| !corner.is_finite()) {
        return Err(fault_in(format!("triangle {}", corner / 3 + 1), NOT_FINITE));
    }
    import
        .soup
        .triangles
        .extend((0..records.len() as u32).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]));
    import.end_part("", 0);
    Ok(())
}

fn ascii(text: &str, import: &mut Import) -> Result<(), Fault> {
    let (mut name, mut first_triangle, mut first_corner, mut ended) = ("", 0, 0, false);
    let mut last_line = 0;
    for (line, content) in (1..).zip(lines(text)) {
        let (mut words, soup) = (content.split_ascii_whitespace(), &mut import.soup);
        while let Some(word) = words.next() {
            last_line = line;
            if word.eq_ignore_ascii_case("vertex") {
                let mut coordinate = || match words.next().map(|word| word.parse::<f64>().map_err(|_| word)) {
                    Some(Ok(value)) if value.is_finite() => Ok(value),
                    Some(Ok(_)) => Err(NOT_FINITE.to_owned()),
                    Some(Err(word)) => Err(format!("{word:?} is not a number; write coordinates like -1.25")),
                    None => {
                        Err("a vertex needs three coordinates; export or download the model again".to_owned())
                    }
                };
                let mut next = || coordinate().map_err(|cause| Fault::Line { line, cause });
                soup.positions.push(DVec3::new(next()?, next()?, next()?));
            } else if word.eq_ignore_ascii_case("endloop") || word.eq_ignore_ascii_case("endfacet") {
                let corners = &soup.positions[first_corner..];
                polygon::triangulate(
                    corners.len(),
                    |corner| corners[corner],
                    |corners| soup.triangles.push(corners.map(|corner| (first_corner + corner) as u32)),
                );
                (first_corner, ended) = (soup.positions.len(), false);
            } else if word.eq_ignore_ascii_case("solid") {
                let triangles = soup.triangles.len();
                import.end_part(name, std::mem::replace(&mut first_triangle, triangles));
                name = content.trim_start().get(word.len()..).unwrap_or_default().trim();
                break;
            } else if word.eq_ignore_ascii_case("endsolid")
                || word.eq_ignore_ascii_case("end") && words.clone().eq(["solid"])
            {
                ended = true;
                break;
            }
        }
    }
    if first_corner < import.soup.positions.len() {
        return Err(Fault::Line {
            line: last_line,
            cause: "the file is truncated in the middle of a facet; export or download it again".to_owned(),
        });
    } else if !ended {
        import.sides.warn("it has no \"endsolid\" at its end, so it may be truncated".to_owned());
    }
    import.end_part(name, first_triangle);
    Ok(())
}
