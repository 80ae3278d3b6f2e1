//! The files that a model names: materials, textures and buffers.
//!
//! Their paths were often written on another machine: with backslashes, a drive, folders that did not
//! travel with the model, or letters in another case.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::{
    formats::{Fault, fingerprint, text::read_bytes},
    look::Page,
};

pub struct SideFiles<'a> {
    pub model: &'a Path,
    pub warnings: Vec<String>,
    /// Of those that were read.
    pub fingerprints: Vec<u64>,
    /// Of all files and unpacked entries so far. One may be named any number of times.
    bytes: AtomicUsize,
}

impl<'a> SideFiles<'a> {
    pub fn of(model: &'a Path) -> Self {
        Self { model, warnings: Vec::new(), fingerprints: Vec::new(), bytes: AtomicUsize::new(0) }
    }

    pub fn warn(&mut self, warning: String) {
        let warning = format!("{}: {warning}", self.model.display());
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The regular file that a name in `naming` stands for.
    pub fn find(&self, naming: &Path, name: &str) -> Option<PathBuf> {
        let folder = std::path::absolute(naming).ok()?.parent()?.to_owned();
        let name = name.trim_matches('"').replace('\\', "/");
        let steps: Vec<&str> = name.split('/').filter(|step| !step.is_empty()).collect();
        let shortened = (0..steps.len()).map(|skipped| steps[skipped..].to_vec());
        let guesses = shortened.chain(steps.last().map(|&file| vec!["textures", file]));
        let found = guesses.filter_map(|steps| steps.into_iter().try_fold(folder.clone(), step_in_any_case));
        std::iter::once(folder.join(&name)).chain(found).find(|path| path.is_file())
    }

    /// Counts so many more bytes, unless there is no room for them.
    pub fn make_room(&self, bytes: u64) -> Result<(), Fault> {
        let bytes = bytes.min(1 << 48) as usize;
        Fault::ensure_room(
            "what it holds and names",
            self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes,
            crate::memory::budget(),
        )
    }

    pub fn read_buffer(&self, path: &Path) -> Result<Vec<u8>, Fault> {
        self.make_room(fs::metadata(path).map_or(0, |file| file.len()))?;
        read_bytes(path)
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>, Fault> {
        self.read_buffer(path).inspect(|bytes| self.fingerprints.push(fingerprint(bytes)))
    }

    /// With a warning if it is not there.
    pub fn page(&mut self, naming: &Path, name: &str) -> Option<Page> {
        let page = self.find(naming, name).and_then(|path| {
            Some(Page {
                bytes: self.read(&path).ok()?.into(),
                name: path.file_stem()?.to_string_lossy().into_owned(),
            })
        });
        if page.is_none() {
            self.warn(format!(
                "the texture {name:?} is missing, so its colours are left out; put it beside the model"
            ));
        }
        page
    }
}

fn step_in_any_case(folder: PathBuf, name: &str) -> Option<PathBuf> {
    let alike =
        |entry: &fs::DirEntry| entry.file_name().to_string_lossy().to_lowercase() == name.to_lowercase();
    let exact = Some(folder.join(name)).filter(|path| path.exists());
    exact.or_else(|| Some(fs::read_dir(&folder).ok()?.flatten().find(alike)?.path()))
}
