//! Files: models in, projects in and out, pictures out.

mod atomic;
mod obj;
mod pictures;
mod polygon;
pub mod project;
pub mod shelf;
pub mod slices;
pub mod svg;
mod text;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use self::{
    pictures::{PICTURES, is_picture, read_picture, write_png},
    text::{from_ron, from_script, read_text},
};
use crate::{
    document::{Document, Model, Spill},
    mesh::{Mesh, MeshError, Soup},
    progress::Progress,
    tree::Level,
    view::Camera,
};

/// The extensions of what [`open`] reads.
pub const OPENS: [&str; 2] = ["obj", project::EXTENSION];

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
    #[error("Octopaint opens OBJ models (.obj) and its own projects (.ron); export the model as OBJ")]
    UnknownFormat,
    #[error("the name of a {what} must end in .{extension}")]
    WrongExtension { what: &'static str, extension: &'static str },
    #[error("it cannot be read as a picture ({0}); save it again as PNG or JPEG")]
    NotPicture(String),
    #[error("{0}")]
    Invalid(String),
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: String },
    #[error(transparent)]
    Mesh(#[from] MeshError),
    #[error("this is a script, not a project; run it with `octopaint run`")]
    Script,
    #[error("it was saved in format {0} by a newer Octopaint; update Octopaint to open it")]
    Newer(u32),
    #[error("the project is damaged: {0}; open another copy of it")]
    Damaged(String),
}

impl Fault {
    pub fn of(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), fault: self }
    }
}

/// What a file held.
pub struct Opened {
    pub document: Document,
    pub spill: Spill,
    /// A project has one; a model has none.
    pub camera: Option<Camera>,
}

pub fn is_project(path: &Path) -> bool {
    has_extension(path, project::EXTENSION)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Reads a project, or a model that is to be painted on `level`.
pub fn open(path: &Path, level: Level, progress: &Progress) -> Result<Opened, FileError> {
    if is_project(path) {
        progress.report("Reading", 0.0);
        return read_text(path)
            .and_then(|text| project::read(&text, progress))
            .map_err(|fault| fault.of(path));
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let model =
        Model { source: Some(path.to_owned()), ..Model::unpainted(name, read_mesh(path, progress)?, level) };
    Ok(Opened { document: Document::new(vec![model]), spill: Spill::default(), camera: None })
}

pub fn read_mesh(path: &Path, progress: &Progress) -> Result<Mesh, FileError> {
    let read = || {
        progress.report("Reading", 0.0);
        match path.is_file() && !has_extension(path, "obj") {
            true if is_project(path) => Err(Fault::WrongExtension { what: "model", extension: "obj" }),
            true => Err(Fault::UnknownFormat),
            false => Ok(()),
        }?;
        let soup = obj::read(&read_text(path)?, progress)?;
        progress.report("Preparing the mesh", 0.6);
        Ok(soup.into_mesh()?)
    };
    read().map_err(|fault: Fault| fault.of(path))
}

/// Refuses a name under which a file of another kind, such as the user's model, may stand.
fn expect_extension(path: &Path, what: &'static str, extension: &'static str) -> Result<(), FileError> {
    match has_extension(path, extension) {
        true => Ok(()),
        false => Err(Fault::WrongExtension { what, extension }.of(path)),
    }
}

/// Writes shape and part names alone, and returns the file's size.
pub fn write_obj(path: &Path, soup: &Soup) -> Result<u64, FileError> {
    expect_extension(path, "model", "obj")?;
    atomic::write(path, |file| obj::write(file, soup))
}
