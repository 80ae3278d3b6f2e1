//! Records as a compressed, checksummed string.
//!
//! Each byte is stored as its difference from the same byte of the record before, and byte `i` of
//! all records stands together. Neighbouring texels are alike, so that leaves long runs near zero.

use std::io::Read;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytemuck::Pod;

/// A chunk's contents are never larger, so a damaged one cannot ask for more memory than this.
pub const MOST_BYTES: usize = 1 << 24;

/// Higher levels take several times as long, for a few percent.
const ZSTD_LEVEL: i32 = 1;

pub fn encode<Record: Pod>(records: &[Record]) -> String {
    let (bytes, width): (&[u8], _) = (bytemuck::cast_slice(records), size_of::<Record>());
    let mut planes = vec![0; bytes.len()];
    for (offset, plane) in planes.chunks_mut(records.len().max(1)).enumerate() {
        let mut before = 0;
        for (difference, record) in plane.iter_mut().zip(bytes.chunks_exact(width)) {
            *difference = record[offset].wrapping_sub(std::mem::replace(&mut before, record[offset]));
        }
    }
    let compressed = zstd::bulk::Compressor::new(ZSTD_LEVEL).and_then(|mut compressor| {
        compressor.include_checksum(true)?;
        compressor.compress(&planes)
    });
    BASE64_STANDARD.encode(compressed.expect("compressing into memory does not fail"))
}

/// As its header has it. [`decode`] holds it to that.
pub fn unpacked_bytes(text: &str) -> usize {
    const HEADER_LETTERS: usize = 24;
    let header = BASE64_STANDARD.decode(text.get(..HEADER_LETTERS).unwrap_or(text)).unwrap_or_default();
    let size = zstd::zstd_safe::get_frame_content_size(&header).map_or(0, |size| size.unwrap_or(u64::MAX));
    size.min(MOST_BYTES as u64) as usize
}

/// The error says what is wrong with the chunk.
pub fn decode<Record: Pod>(text: &str) -> Result<Vec<Record>, String> {
    let compressed = BASE64_STANDARD.decode(text).map_err(|error| format!("is not base64 ({error})"))?;
    let (mut planes, most) = (Vec::new(), unpacked_bytes(text));
    zstd::Decoder::with_buffer(&compressed[..])
        .and_then(|decoder| decoder.take(most as u64 + 1).read_to_end(&mut planes))
        .map_err(|error| format!("does not unpack ({error})"))?;
    let width = size_of::<Record>();
    if compressed.is_empty() || planes.len() > most || !planes.len().is_multiple_of(width) {
        return Err("has the wrong size".to_owned());
    }

    let mut records = vec![Record::zeroed(); planes.len() / width];
    for (offset, plane) in planes.chunks(records.len().max(1)).enumerate() {
        let mut byte = 0u8;
        for (&difference, record) in plane.iter().zip(&mut records) {
            byte = byte.wrapping_add(difference);
            bytemuck::bytes_of_mut(record)[offset] = byte;
        }
    }
    Ok(records)
}
