//! What the window remembers from one start to the next, and the platform's folders for that.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Fault, FileError, atomic, from_ron, read_text, text};
use crate::{color::Srgb, paint::Preset};

const MOST_RECENT_FILES: usize = 8;

/// With none, nothing is kept. They need not exist yet.
#[derive(Clone, Default)]
pub struct Folders {
    pub settings: Option<PathBuf>,
    pub recovery: Option<PathBuf>,
}

impl Folders {
    pub fn usual() -> Self {
        directories::ProjectDirs::from("", "", "Octopaint").map_or_else(Self::default, |own| Self {
            settings: Some(own.config_dir().to_owned()),
            recovery: Some(own.data_local_dir().join("recovery")),
        })
    }

    pub fn brushes(&self) -> Option<PathBuf> {
        self.settings.as_ref().map(|folder| folder.join("brushes"))
    }

    fn file(&self) -> Option<PathBuf> {
        self.settings.as_ref().map(|folder| folder.join("settings.ron"))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Both are from the newest.
    pub recent_files: Vec<PathBuf>,
    pub recent_colors: Vec<Srgb>,
    pub brush: Option<Preset>,
    pub color: Option<Srgb>,
    pub stabiliser: Option<f32>,
    pub pressure_curve: Option<f32>,
}

impl Settings {
    pub fn load(folders: &Folders) -> Result<Self, FileError> {
        let Some(path) = folders.file().filter(|path| path.exists()) else { return Ok(Self::default()) };
        read_text(&path).and_then(|text| from_ron(&text)).map_err(|fault| fault.of(&path))
    }

    pub fn note_file(&mut self, path: &Path) {
        // RON holds only Unicode.
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else {
            return;
        };
        self.recent_files.retain(|old| *old != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MOST_RECENT_FILES);
    }

    /// Recent files that another editor has stored meanwhile are kept, as far as there is room.
    pub fn store(&mut self, folders: &Folders) -> Result<(), FileError> {
        let Some((folder, path)) = folders.settings.as_ref().zip(folders.file()) else { return Ok(()) };
        let own =
            std::mem::replace(&mut self.recent_files, Self::load(folders).unwrap_or_default().recent_files);
        own.iter().rev().for_each(|path| self.note_file(path));
        fs::create_dir_all(folder).map_err(|error| Fault::Unwritable(error).of(folder))?;
        atomic::write(&path, |file| {
            text::dialect().to_io_writer_pretty(file, self, Default::default()).map_err(io::Error::other)
        })
        .map(drop)
    }
}
