//! A project, as it is opened and as it is rescued. After a zero byte come changes to what its chunks hold, four
//! bytes each, because no mutation of their text would pass their checksums.
#![no_main]

use base64::{Engine, prelude::BASE64_STANDARD};
use octopaint::{formats::project, layers::Room};

fn changed(line: &str, changes: impl Iterator<Item = [u8; 4]>) -> Option<String> {
    let packed = BASE64_STANDARD.decode(line.trim().strip_prefix('"')?.strip_suffix("\",")?).ok()?;
    let mut bytes = zstd::bulk::decompress(&packed, 1 << 20).ok().filter(|bytes| !bytes.is_empty())?;
    for [_, low, high, value] in changes {
        let at = usize::from(u16::from_le_bytes([low, high])) % bytes.len();
        bytes[at] ^= value;
    }
    Some(format!("\"{}\",", BASE64_STANDARD.encode(zstd::bulk::compress(&bytes, 1).ok()?)))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut halves = bytes.splitn(2, |&byte| byte == 0);
    let (text, changes) =
        (String::from_utf8_lossy(halves.next().unwrap_or_default()), halves.next().unwrap_or_default());
    // Chunks are the last lines.
    let lines = (0..text.lines().count()).rev().zip(text.lines()).map(|(from_end, line)| {
        let mut own = changes
            .as_chunks()
            .0
            .iter()
            .copied()
            .filter(|change| usize::from(change[0] % 32) == from_end)
            .peekable();
        own.peek().is_some().then(|| changed(line, own)).flatten().unwrap_or_else(|| line.to_owned())
    });
    let (text, room) = (lines.collect::<Vec<_>>().join("\n"), Room { bytes: 1 << 26 });
    if project::read(&text, room, &Default::default()).is_err() {
        _ = project::rescue(&text, room, &Default::default());
    }
});
