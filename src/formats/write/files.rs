//! The files of one export, and what they may replace.
//!
//! Each carries a mark, with the name of the export that it belongs to and its own checksum. A file that
//! has such a mark, and still has that checksum, is an earlier result that nobody has worked on since.
//! Any other is somebody's work, and is replaced only when asked.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use image::DynamicImage;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rayon::prelude::*;

use crate::{
    bake::BakedPage,
    formats::{FileError, atomic, pictures::png_writer},
};

/// Stands at the mark's end until the file is sealed.
const UNSEALED: &str = "00000000";

pub struct Files {
    path: PathBuf,
    /// In plain ASCII.
    pub mark: String,
    pub(super) all: Vec<(PathBuf, Vec<u8>)>,
    /// Of side files, in lower case.
    taken: Vec<String>,
}

impl Files {
    pub fn new(path: &Path) -> Self {
        const KEPT: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_');
        let name = percent_encode(path.file_name().unwrap_or_default().as_encoded_bytes(), KEPT);
        Self {
            path: path.to_owned(),
            mark: format!("Octopaint, for {name}, {UNSEALED}"),
            all: Vec::new(),
            taken: Vec::new(),
        }
    }

    /// The file that was asked for.
    pub(super) fn add_main(&mut self, bytes: Vec<u8>) {
        self.all.push((self.path.clone(), bytes));
    }

    /// A name of its own for a file beside that one. It has no letter that a reader could take for syntax.
    pub(super) fn side_name(&mut self, words: &[&str], extension: &str) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let tame = |word: &str| {
            word.chars()
                .take(48)
                .map(|letter| if letter.is_alphanumeric() { letter } else { '_' })
                .collect::<String>()
        };
        let stem =
            std::iter::once(&*stem).chain(words.iter().copied()).map(tame).collect::<Vec<_>>().join("_");
        let numbered = (1..).map(|number| {
            if number == 1 { format!("{stem}.{extension}") } else { format!("{stem}_{number}.{extension}") }
        });
        let name = numbered
            .into_iter()
            .find(|name| !self.taken.contains(&name.to_lowercase()))
            .expect("numbers do not run out");
        self.taken.push(name.to_lowercase());
        name
    }

    pub(super) fn add_side(&mut self, name: &str, bytes: Vec<u8>) {
        self.all.push((self.path.with_file_name(name), bytes));
    }

    /// A page's colour and its normal map, as PNG.
    pub(super) fn encode(pages: &[&BakedPage], mark: Option<&str>) -> Vec<[Option<Vec<u8>>; 2]> {
        let encode = |image: &DynamicImage| {
            let mut bytes = Vec::new();
            let writer = png_writer(
                &mut bytes,
                (image.width(), image.height()).into(),
                image.color().has_alpha(),
                mark,
            );
            writer
                .and_then(|mut writer| Ok(writer.write_image_data(image.as_bytes())?))
                .expect("writing to memory does not fail");
            bytes
        };
        let both = |page: &&BakedPage| {
            rayon::join(|| Some(encode(&page.color)), || page.normals.clone().map(|map| encode(&map.into())))
                .into()
        };
        pages.par_iter().map(both).collect()
    }

    /// Adds pages as side files, and returns the names of each one's colour and normal map.
    pub(super) fn add_pages(&mut self, pages: &[&BakedPage]) -> Vec<[Option<String>; 2]> {
        let encoded = Self::encode(pages, Some(&self.mark));
        let add = |(page, [color, normals]): (&&BakedPage, [Option<Vec<u8>>; 2])| {
            let name = page.name.as_deref();
            [(color, vec![name.unwrap_or("color")]), (normals, name.into_iter().chain(["normal"]).collect())]
                .map(|(bytes, words)| {
                    let name = bytes.as_ref().map(|_| self.side_name(&words, "png"))?;
                    self.add_side(&name, bytes?);
                    Some(name)
                })
        };
        pages.iter().zip(encoded).map(add).collect()
    }

    /// With no model. A single page is the file that was asked for.
    pub fn add_textures(&mut self, pages: &[&BakedPage]) {
        self.add_pages(pages);
        if pages.len() == 1 {
            self.all[0].0.clone_from(&self.path);
        }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.all.iter().map(|(path, _)| path.clone()).collect()
    }

    /// Where a file's mark is, and the checksum that belongs at its end. That leaves out the four bytes after
    /// it too, which in a PNG are the checksum of the mark's own chunk.
    fn find_mark(&self, bytes: &[u8]) -> Option<(Range<usize>, String)> {
        let start = memchr::memmem::find(bytes, self.mark.strip_suffix(UNSEALED)?.as_bytes())?;
        let (mark, mut sum) = (start..start + self.mark.len(), crc32fast::Hasher::new());
        bytes.get(mark.clone())?;
        [&bytes[..start], bytes.get(mark.end + 4..).unwrap_or_default()]
            .into_iter()
            .for_each(|part| sum.update(part));
        Some((mark, format!("{:08x}", sum.finalize())))
    }

    /// Whether a file is an earlier result of this export, just as it was written.
    pub fn has_made(&self, bytes: &[u8]) -> bool {
        self.find_mark(bytes).is_some_and(|(mark, sum)| bytes[mark].ends_with(sum.as_bytes()))
    }

    /// Seals a file that has the mark, writes it, and returns its size.
    pub fn write_one(&self, path: &Path, mut bytes: Vec<u8>) -> Result<u64, FileError> {
        if let Some((mark, sum)) = self.find_mark(&bytes) {
            bytes[mark.end - sum.len()..mark.end].copy_from_slice(sum.as_bytes());
            if bytes.starts_with(b"\x89PNG") {
                let chunk_sum = crc32fast::hash(&bytes[mark.start - "tEXtSoftware\0".len()..mark.end]);
                bytes[mark.end..][..4].copy_from_slice(&chunk_sum.to_be_bytes());
            }
        }
        atomic::write(path, |file| file.write_all(&bytes))
    }

    /// Returns their size.
    pub fn write(mut self) -> Result<u64, FileError> {
        std::mem::take(&mut self.all).into_iter().map(|(path, bytes)| self.write_one(&path, bytes)).sum()
    }
}
