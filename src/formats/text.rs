//! Text files, and the dialect of RON that scripts and projects share.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, ErrorKind, Read},
    path::Path,
};

use ron::extensions::Extensions;
use serde::Deserialize;

use super::Fault;
use crate::memory;

/// What is made of a file takes at least as much memory again.
const GROWTH: usize = 2;

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, Fault> {
    let fault = |error: io::Error| {
        if error.kind() == ErrorKind::NotFound { Fault::Missing } else { Fault::Unreadable(error) }
    };
    let ensure_room = |size: usize| Fault::ensure_room("it", size.saturating_mul(GROWTH), memory::budget());
    let file = File::open(path).map_err(fault)?;
    let size = file.metadata().map_err(fault)?.len() as usize;
    ensure_room(size)?;
    // A pipe has no size.
    let mut bytes = Vec::with_capacity(size);
    file.take((memory::budget() / GROWTH + 1) as u64).read_to_end(&mut bytes).map_err(fault)?;
    ensure_room(bytes.len())?;
    if bytes.is_empty() { Err(Fault::Empty) } else { Ok(bytes) }
}

/// RON's comments end only at a line feed.
pub fn read_text(path: &Path) -> Result<String, Fault> {
    decode(read_bytes(path)?).map(|text| if text.contains('\n') { text } else { text.replace('\r', "\n") })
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
