//! What a PLY file says that it holds, and the numbers that follow.

use crate::formats::{Fault, text::lines};

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

impl Number {
    fn named(name: &str) -> Result<Self, String> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(format!("{name:?} is not a type of number")),
        })
    }
}

pub struct Property {
    pub name: String,
    pub number: Number,
    /// For a list, the type of its length.
    pub length: Option<Number>,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The place of the first property that has one of these names.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|property| names.contains(&&*property.name))
    }
}

pub struct Header {
    pub elements: Vec<Element>,
    /// As MeshLab and photogrammetry programs name them.
    pub textures: Vec<String>,
}

pub enum Body<'a> {
    Ascii(std::str::SplitAsciiWhitespace<'a>),
    Binary { rest: &'a [u8], big_endian: bool },
}

impl Header {
    pub fn read(bytes: &[u8]) -> Result<(Self, Body<'_>), Fault> {
        const END: &[u8] = b"end_header";
        let ends = memchr::memmem::find_iter(bytes, END).find(|&at| {
            bytes[..at].iter().rfind(|byte| !b" \t".contains(byte)).is_some_and(u8::is_ascii_control)
        });
        let Some(end) = ends.filter(|_| bytes.trim_ascii_start().starts_with(b"ply")) else {
            return Err(Fault::Invalid(
                "it does not begin with a whole PLY header; export it again, or correct its extension"
                    .to_owned(),
            ));
        };
        let (text, mut header, mut format) =
            (String::from_utf8_lossy(&bytes[..end]), Self { elements: Vec::new(), textures: Vec::new() }, "");
        for (line, content) in (1..).zip(lines(&text)) {
            header
                .take_in(content, &mut format)
                .map_err(|cause| Fault::Line { line, cause: cause + "; export the model again" })?;
        }
        // The body may begin with any byte, so only the header's own line end is skipped.
        let line_end = if text.ends_with("\r\n") { &b"\r\n"[..] } else { &bytes[end - 1..end] };
        let after = &bytes[end + END.len()..];
        let rest = memchr::memmem::find(after, line_end).map_or(&[][..], |at| &after[at + line_end.len()..]);
        let body = match format {
            "ascii" => Body::Ascii(
                after.utf8_chunks().next().map_or("", |chunk| chunk.valid()).split_ascii_whitespace(),
            ),
            "binary_little_endian" => Body::Binary { rest, big_endian: false },
            "binary_big_endian" => Body::Binary { rest, big_endian: true },
            other => {
                return Err(Fault::Invalid(format!(
                    "its header gives the unknown format {other:?}; export it again"
                )));
            }
        };
        Ok((header, body))
    }

    fn take_in<'a>(&mut self, line: &'a str, format: &mut &'a str) -> Result<(), String> {
        let mut add = |name: &str, number, length| {
            let element = self.elements.last_mut().ok_or("a property comes before any element")?;
            element.properties.push(Property { name: name.to_ascii_lowercase(), number, length });
            Ok(())
        };
        match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            ["format", name, ..] => *format = name,
            ["property", "list", length, number, name, ..] => {
                return add(name, Number::named(number)?, Some(Number::named(length)?));
            }
            ["property", number, name, ..] => return add(name, Number::named(number)?, None),
            ["element", name, count, ..] => {
                let count = count.parse().map_err(|_| format!("{count:?} is not a count"))?;
                self.elements.push(Element {
                    name: name.to_ascii_lowercase(),
                    count,
                    properties: Vec::new(),
                });
            }
            ["comment", key, _, ..] if key.eq_ignore_ascii_case("TextureFile") => {
                self.textures.extend(line.split_once(key).map(|(_, name)| name.trim().to_owned()))
            }
            _ => {}
        }
        Ok(())
    }
}

impl Body<'_> {
    /// The error gives the cause.
    #[inline(always)]
    pub fn next(&mut self, number: Number) -> Result<f64, String> {
        let truncated = || "the file is truncated; export or download it again".to_owned();
        let (rest, big_endian) = match self {
            Self::Ascii(words) => {
                let word = words.next().ok_or_else(truncated)?;
                return word
                    .parse()
                    .map_err(|_| format!("{word:?} is not a number; write numbers like -1.25"));
            }
            Self::Binary { rest, big_endian } => (rest, *big_endian),
        };
        macro_rules! take {
            ($type:ty) => {{
                let (&bytes, after) = rest.split_first_chunk().ok_or_else(truncated)?;
                *rest = after;
                f64::from(if big_endian {
                    <$type>::from_be_bytes(bytes)
                } else {
                    <$type>::from_le_bytes(bytes)
                })
            }};
        }
        Ok(match number {
            Number::I8 => take!(i8),
            Number::U8 => take!(u8),
            Number::I16 => take!(i16),
            Number::U16 => take!(u16),
            Number::I32 => take!(i32),
            Number::U32 => take!(u32),
            Number::F32 => take!(f32),
            Number::F64 => take!(f64),
        })
    }
}
