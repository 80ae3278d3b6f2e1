//! Text files, and the dialect of RON that scripts and projects share.

use std::{borrow::Cow, fs, io::ErrorKind, path::Path};

use ron::extensions::Extensions;
use serde::Deserialize;

use super::Fault;

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, Fault> {
    let bytes = fs::read(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Fault::Missing,
        _ => Fault::Unreadable(error),
    })?;
    if bytes.is_empty() { Err(Fault::Empty) } else { Ok(bytes) }
}

pub fn read_text(path: &Path) -> Result<String, Fault> {
    decode(read_bytes(path)?)
}

/// However they end.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// UTF-8, or whatever a byte order mark says.
pub(super) fn decode(bytes: Vec<u8>) -> Result<String, Fault> {
    let text = match encoding_rs::UTF_8.decode(&bytes).0 {
        Cow::Borrowed(whole) if whole.len() == bytes.len() => {
            String::from_utf8(bytes).expect("it was just decoded")
        }
        other => other.into_owned(),
    };
    if text.trim_start().is_empty() { Err(Fault::Empty) } else { Ok(text) }
}

/// Optional values are written without `Some(...)`.
pub(super) fn dialect() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

pub fn from_ron<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Fault> {
    parse(dialect(), text)
}

/// In a script, a command's settings need no brackets of their own.
pub fn from_script<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Fault> {
    parse(dialect().with_default_extension(Extensions::UNWRAP_VARIANT_NEWTYPES), text)
}

fn parse<'a, T: Deserialize<'a>>(dialect: ron::Options, text: &'a str) -> Result<T, Fault> {
    dialect.from_str(text).map_err(|error| {
        let cause = match error.code {
            ron::Error::InvalidEscape(_) => {
                "a backslash in a string must be doubled; paths may use / instead".to_owned()
            }
            other => other.to_string(),
        };
        Fault::Line { line: error.span.end.line, cause }
    })
}
