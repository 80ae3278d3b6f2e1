//! Files: models, projects, pictures, drawings and settings.

mod atomic;
mod gl_codes;
mod open;
mod pictures;
pub mod project;
mod read;
pub mod settings;
pub mod shelf;
pub mod slices;
pub mod svg;
mod text;
mod write;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use self::{
    open::{DEFAULT_LEVEL, Opened, Opening, Unfinished, open},
    pictures::{PICTURES, encode_strips, is_picture, read_picture, write_png},
    read::{MODELS, ModelFile, read_model},
    text::{from_ron, from_script, read_text},
    write::{Filaments, Files, Format, write_obj},
};
use crate::mesh::MeshError;

/// What went wrong with which file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("there is no such file; check its name and folder")]
    Missing,
    #[error("it cannot be read: {0}; check that it is a file that you may open")]
    Unreadable(io::Error),
    #[error("it cannot be written: {0}; check that the folder exists, is writable and has room")]
    Unwritable(io::Error),
    #[error("the file is empty; save, export or download it again")]
    Empty,
    #[error("it is not a text file, though its name says so; export it again, or correct its extension")]
    NotText,
    #[error(
        "Octopaint opens OBJ, STL, PLY, glTF, GLB and 3MF models, and its own projects (.ron); export the model as one of those"
    )]
    UnknownFormat,
    #[error("this is a project, and a model is needed; choose an OBJ, STL, PLY, glTF, GLB or 3MF file")]
    NotModel,
    #[error("the name of a {what} must end in .{extension}")]
    WrongExtension { what: &'static str, extension: &'static str },
    #[error("it cannot be read as a picture ({0}); save it again as PNG or JPEG")]
    NotPicture(String),
    #[error("{0}")]
    Invalid(String),
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: String },
    #[error("{place}: {cause}")]
    Place { place: String, cause: String },
    #[error(transparent)]
    Mesh(#[from] MeshError),
    #[error("this is a script, not a project; run it with `octopaint run`")]
    Script,
    #[error("it was saved in format {0} by a newer Octopaint; update Octopaint to open it")]
    Newer(u32),
    #[error(
        "the project is damaged: {0}; open its backup, which ends in .ron.bak, or use `octopaint rescue`"
    )]
    Damaged(String),
    #[error("nothing in it can be rescued: {0}. Its backup, if it has one, ends in .ron.bak")]
    BeyondRescue(String),
    #[error(
        "{what} would need over {needed} MB of memory, and there is room for {room} MB; make it smaller, or use a machine with more"
    )]
    NoRoom { what: &'static str, needed: usize, room: usize },
}

impl Fault {
    /// Both are in bytes.
    fn ensure_room(what: &'static str, needed: usize, room: usize) -> Result<(), Self> {
        if needed <= room {
            Ok(())
        } else {
            Err(Self::NoRoom { what, needed: needed / 1_000_000, room: room / 1_000_000 })
        }
    }

    pub fn of(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), fault: self }
    }
}

pub fn is_project(path: &Path) -> bool {
    has_extension(path, project::EXTENSION)
}

pub fn is_backup(path: &Path) -> bool {
    has_extension(path, project::BACKUP_EXTENSION) && is_project(&path.with_extension(""))
}

pub fn holds_a_project(path: &Path) -> bool {
    is_project(path) || is_backup(path)
}

/// A file's size and time, which tell that something has written to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Stamp(u64, std::time::Duration);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = std::fs::metadata(path).ok()?;
        Some(Self(
            file.len(),
            file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default(),
        ))
    }
}

/// Tells a file's contents from any other's, well enough to keep it from being replaced.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    (bytes.len() as u64) << 32 | u64::from(crc32fast::hash(bytes))
}

/// Models in these formats are made to stand on a printer's bed, with Z up.
pub fn is_for_printing(path: &Path) -> bool {
    has_extension(path, "stl") || has_extension(path, "3mf")
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Refuses a name under which a file of another kind, such as the user's model, may stand.
pub fn expect_extension(path: &Path, what: &'static str, extension: &'static str) -> Result<(), FileError> {
    match has_extension(path, extension) {
        true => Ok(()),
        false => Err(Fault::WrongExtension { what, extension }.of(path)),
    }
}
