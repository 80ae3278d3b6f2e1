//! Wavefront OBJ, through tobj.
//!
//! tobj is strict about things that real files are not, makes surface of `l` records, and does not
//! say where an error is. So it is fed one tidied record at a time, and only those that make shape.

use std::io::{self, BufRead, Read, Write};

use glam::DVec3;
use tobj::LoadError;

use super::{Fault, polygon};
use crate::{mesh::Soup, progress::Progress};

/// The share of opening a model that parsing takes.
const PARSING: f32 = 0.6;
const LINES_PER_REPORT: usize = 1 << 14;

pub fn read(text: &str, progress: &Progress) -> Result<Soup, Fault> {
    if text.contains('\0') {
        return Err(Fault::NotText);
    }
    let mut records = Records::new(text, progress);
    let options = tobj::LoadOptions { single_index: false, ..Default::default() };
    let loaded = tobj::load_obj_buf(&mut records, &options, |_| Err(LoadError::OpenFileFailed));
    let models = loaded.map(|(models, _materials)| models).ok().filter(|models| {
        models.iter().all(|model| model.mesh.positions.iter().all(|value| value.is_finite()))
            && !records.cut_short
    });
    let Some(models) = models else {
        return Err(diagnose(Records::new(text, progress)));
    };

    let mut soup = Soup::default();
    for tobj::Model { name, mesh } in models {
        let positions: &[DVec3] = bytemuck::cast_slice(&mesh.positions);
        let (mut rest, mut triangles) = (&mesh.indices[..], Vec::new());
        // tobj lists no corner counts when all faces are triangles.
        let mut corner_counts = mesh.face_arities.iter();
        while let Some(face) = rest.split_off(..*corner_counts.next().unwrap_or(&3) as usize) {
            polygon::triangulate(face, positions, &mut triangles);
        }
        soup.add_part(if name == "unnamed_object" { "" } else { &name }, positions, triangles);
    }
    Ok(soup)
}

pub fn write(file: &mut dyn Write, soup: &Soup) -> io::Result<()> {
    for DVec3 { x, y, z } in &soup.positions {
        writeln!(file, "v {x} {y} {z}")?;
    }
    let mut triangles = soup.triangles.iter();
    for part in &soup.parts {
        // A line break or a last backslash in a name would change the records after it.
        writeln!(file, "o {}", part.name.replace(['\n', '\r', '\\'], " "))?;
        for [a, b, c] in triangles.by_ref().take(part.triangles as usize) {
            writeln!(file, "f {} {} {}", a + 1, b + 1, c + 1)?;
        }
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
        let mut words = record.split_ascii_whitespace();
        if records.cut_short {
            return fault("the file ends in the middle of a face; export or download it again".to_owned());
        }
        match words.next() {
            Some("v") => match words
                .map(|word| word.parse().map_err(|_| word))
                .collect::<Result<Vec<f64>, _>>()
            {
                Ok(xyz) if xyz.len() == 3 => {
                    vertices.push(xyz.iter().any(|v| !v.is_finite()).then_some(line))
                }
                Ok(_) => return fault("a vertex needs three coordinates; export the model again".to_owned()),
                Err(word) => return fault(format!("{word:?} is not a number; write coordinates like -1.25")),
            },
            Some("f") => {
                for word in words {
                    let Ok(index) = word.parse::<isize>() else {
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
                        Some(&Some(line)) => {
                            let cause = "a coordinate is NaN or infinite; repair or remove that vertex";
                            return Fault::Line { line, cause: cause.to_owned() };
                        }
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
    Fault::Line { line: records.line, cause: "this is not a valid OBJ file; export it again".to_owned() }
}

/// A file's `v`, `f`, `o` and `g` records, each on one line, with positions only and no comments.
struct Records<'a> {
    text: &'a [u8],
    rest: &'a [u8],
    progress: &'a Progress,
    /// The last line that was read, from 1.
    line: usize,
    record: Vec<u8>,
    consumed: usize,
    /// Whether the file stopped in the middle of a face.
    cut_short: bool,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, progress: &'a Progress) -> Self {
        let text = text.as_bytes();
        Self { text, rest: text, progress, line: 0, record: Vec::new(), consumed: 0, cut_short: false }
    }

    fn next_line(&mut self) -> Option<&'a [u8]> {
        if self.rest.is_empty() {
            return None;
        }
        let (line, after) =
            self.rest.split_at(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
        self.rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
        self.line += 1;
        if self.line.is_multiple_of(LINES_PER_REPORT) {
            let left = self.rest.len() as f32 / self.text.len() as f32;
            self.progress.report("Reading", PARSING * (1.0 - left));
        }
        Some(line.trim_ascii())
    }

    /// Moves to the next record, and returns whether there is one.
    fn advance(&mut self) -> bool {
        self.record.clear();
        self.consumed = 0;
        while let Some(line) = self.next_line() {
            match line {
                [b'o' | b'g'] | [b'o' | b'g', b' ' | b'\t', ..] => self.record.extend_from_slice(line),
                [b'v', b' ' | b'\t', ..] => drop(self.copy_words(line, 1 + 3)),
                [b'f', b' ' | b'\t', ..] => {
                    let too_few = self.copy_words(line, usize::MAX) < 1 + 3;
                    self.cut_short = too_few && self.rest.is_empty() && !self.text.ends_with(b"\n");
                }
                _ => continue,
            }
            self.record.push(b'\n');
            return true;
        }
        false
    }

    /// Copies a record's first words, each up to any slash, and returns how many. A backslash
    /// carries the record on to the next line.
    fn copy_words(&mut self, mut line: &'a [u8], most: usize) -> usize {
        let mut count = 0;
        loop {
            let code = line[..memchr::memchr(b'#', line).unwrap_or(line.len())].trim_ascii_end();
            let carried = code.strip_suffix(b"\\");
            let words =
                carried.unwrap_or(code).split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            for word in words.take(most - count) {
                let end = word.iter().skip(1).position(|&byte| byte == b'/').map_or(word.len(), |at| at + 1);
                self.record.extend_from_slice(&word[..end]);
                self.record.push(b' ');
                count += 1;
            }
            match carried.and_then(|_| self.next_line()) {
                Some(next) => line = next,
                None => return count,
            }
        }
    }
}

impl BufRead for Records<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.record.len() {
            self.advance();
        }
        Ok(&self.record[self.consumed..])
    }

    fn consume(&mut self, amount: usize) {
        self.consumed += amount;
    }
}

impl Read for Records<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}
