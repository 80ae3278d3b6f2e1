//! The user's own brushes: a folder of brush files, each beside its tip if it has one.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::{Fault, FileError, atomic, from_ron, is_picture, read_text, text};
use crate::paint::{Brush, Preset};

#[derive(Default)]
pub struct Shelf {
    folder: Option<PathBuf>,
    /// Each with its file. A tip that is a file has its whole path.
    presets: Vec<(Preset, PathBuf)>,
    /// Of the files that could not be used.
    pub faults: Vec<FileError>,
}

/// What counts in a preset's name: case, spaces and signs do not.
pub fn plain_name(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

impl Shelf {
    /// The folder need not exist yet.
    pub fn open(folder: Option<PathBuf>) -> Self {
        let entries = folder.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        let mut paths: Vec<PathBuf> =
            entries.map(|entry| entry.path()).filter(|path| super::has_extension(path, "ron")).collect();
        paths.sort();
        let mut shelf = Self { folder, ..Self::default() };
        for path in paths {
            match read(&path) {
                Ok(preset) => shelf.presets.push((preset, path)),
                Err(fault) => shelf.faults.push(fault.of(&path)),
            }
        }
        shelf
    }

    pub fn presets(&self) -> impl Iterator<Item = &Preset> + Clone {
        self.presets.iter().map(|(preset, _)| preset)
    }

    fn file_of(&self, name: &str) -> Option<&PathBuf> {
        self.presets
            .iter()
            .find(|(preset, _)| plain_name(&preset.name) == plain_name(name))
            .map(|(_, path)| path)
    }

    /// It replaces one of the same name, and keeps a copy of its tip.
    pub fn save(&mut self, mut preset: Preset) -> Result<(), FileError> {
        let no_folder = || {
            Fault::Unwritable(io::Error::other("there is no folder for settings")).of(Path::new(&preset.name))
        };
        let folder = self.folder.clone().ok_or_else(no_folder)?;
        fs::create_dir_all(&folder).map_err(|error| Fault::Unwritable(error).of(&folder))?;
        // The suffix keeps clear of the names that Windows reserves, and of the user's other files.
        let free = |extension: &str| {
            let names =
                (1..).map(|number| folder.join(format!("{}-{number}.{extension}", plain_name(&preset.name))));
            names.into_iter().find(|path| !path.exists()).expect("there is no end of numbers")
        };
        let (path, tip) =
            (self.file_of(&preset.name).cloned().unwrap_or_else(|| free("ron")), PathBuf::from(&preset.tip));
        if is_picture(&tip) {
            let copy = if tip.parent() == Some(&folder) {
                tip.clone()
            } else {
                free(&tip.extension().unwrap_or_default().to_string_lossy())
            };
            if copy != tip {
                fs::copy(&tip, &copy).map_err(|error| Fault::Unreadable(error).of(&tip))?;
            }
            preset.tip = copy.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        atomic::write(&path, |file| {
            text::dialect().to_io_writer_pretty(file, &preset, Default::default()).map_err(io::Error::other)
        })?;
        *self = Self::open(Some(folder));
        Ok(())
    }

    /// Its tip stays, since another may share it.
    pub fn remove(&mut self, name: &str) -> Result<(), FileError> {
        self.file_of(name).map_or(Ok(()), |path| {
            fs::remove_file(path).map_err(|error| Fault::Unwritable(error).of(path))
        })?;
        *self = Self::open(self.folder.take());
        Ok(())
    }
}

fn read(path: &Path) -> Result<Preset, Fault> {
    let mut preset: Preset = from_ron(&read_text(path)?)?;
    if preset.name.trim().is_empty() {
        preset.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    if is_picture(Path::new(&preset.tip)) {
        preset.tip = path.with_file_name("").join(&preset.tip).to_string_lossy().into_owned();
    }
    Brush::default().with_preset(&preset).fault().map_or(Ok(preset), |fault| Err(Fault::Invalid(fault)))
}
