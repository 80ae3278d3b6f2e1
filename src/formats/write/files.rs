//! The files of one export, and what they may replace.
//!
//! Each carries a mark with the name of the export that it belongs to. A file that has the same mark is
//! an earlier result of the same export. Any other is somebody's work, and is replaced only when asked.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use image::DynamicImage;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rayon::prelude::*;

use crate::{
    bake::BakedPage,
    formats::{FileError, atomic, pictures::png_writer},
};

/// A mark is within so many bytes of one of its file's ends.
const NEAR_END: u64 = 2048;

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
            mark: format!("Octopaint (exported as {name})"),
            all: Vec::new(),
            taken: Vec::new(),
        }
    }

    /// The file that was asked for.
    pub(super) fn add_main(&mut self, bytes: Vec<u8>) {
        self.all.push((self.path.clone(), bytes));
    }

    /// A name of its own for a file beside that one. It has no letter that a reader could take for syntax.
    pub fn side_name(&mut self, words: &[&str], extension: &str) -> String {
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

    pub fn beside(&self, name: &str) -> PathBuf {
        self.path.with_file_name(name)
    }

    /// A page's colour and its normal map, as PNG.
    pub(super) fn encode(&self, pages: &[&BakedPage]) -> Vec<[Option<Vec<u8>>; 2]> {
        let encode = |image: &DynamicImage| {
            let mut bytes = Vec::new();
            let writer = png_writer(
                &mut bytes,
                (image.width(), image.height()).into(),
                image.color().has_alpha(),
                Some(&self.mark),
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
        let encoded = self.encode(pages);
        let add = |(page, [color, normals]): (&&BakedPage, [Option<Vec<u8>>; 2])| {
            let name = page.name.as_deref();
            [(color, vec![name.unwrap_or("color")]), (normals, name.into_iter().chain(["normal"]).collect())]
                .map(|(bytes, words)| {
                    let name = bytes.as_ref().map(|_| self.side_name(&words, "png"))?;
                    self.all.push((self.beside(&name), bytes?));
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

    /// Whether a path holds anything but an earlier result of this export.
    pub fn is_anothers(&self, path: &Path) -> bool {
        let ends = || -> io::Result<Vec<u8>> {
            let (mut file, mut ends) = (File::open(path)?, Vec::new());
            file.by_ref().take(NEAR_END).read_to_end(&mut ends)?;
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(NEAR_END)))?;
            file.read_to_end(&mut ends).map(|_| ends)
        };
        let marked = || ends().is_ok_and(|ends| memchr::memmem::find(&ends, self.mark.as_bytes()).is_some());
        fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() > 0 && !marked())
    }

    /// Returns their size.
    pub fn write(self) -> Result<u64, FileError> {
        self.all.into_iter().map(|(path, bytes)| atomic::write(&path, |file| file.write_all(&bytes))).sum()
    }
}
