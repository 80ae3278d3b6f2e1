//! What a file's name is asked for, and the names that are suggested and typed.

use std::path::{Path, PathBuf};

use crate::{
    editor::Editor,
    formats::{self, Format, project},
};

/// What a file's name is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    AddModel,
    Reload,
    Tip,
    Decal,
    Save,
    /// Of this plane.
    ExportOutline(usize),
    ExportSlices,
    BakeOnto,
    Export(Format),
}

impl Purpose {
    /// Of what is written. A stack of slices is a folder.
    pub fn extension(self) -> &'static str {
        match self {
            Self::ExportOutline(_) => "svg",
            Self::ExportSlices => "slices",
            Self::Export(format) => format.extension(),
            _ => project::EXTENSION,
        }
    }

    /// What such files are called, and their extensions, if a file is to be read.
    pub fn reads(self) -> Option<(&'static str, Vec<&'static str>)> {
        match self {
            Self::Open | Self::AddModel => {
                Some(("Models and projects", [&formats::MODELS[..], &[project::EXTENSION]].concat()))
            }
            Self::Reload | Self::BakeOnto => Some(("Models", formats::MODELS.into())),
            Self::Tip | Self::Decal => Some(("Pictures", formats::PICTURES.into())),
            Self::Save | Self::ExportOutline(_) | Self::ExportSlices | Self::Export(_) => None,
        }
    }
}

/// Where a file would be written: beside what it was opened from.
pub fn suggestion(editor: &Editor, purpose: Purpose) -> PathBuf {
    let path = match editor.source() {
        Some(backup) if formats::is_backup(backup) => {
            backup.with_extension("").with_extension(format!("backup.{}", purpose.extension()))
        }
        Some(source) => source.with_extension(purpose.extension()),
        None => PathBuf::from(editor.document_name().unwrap_or_default() + "." + purpose.extension()),
    };
    // An export keeps clear of the model's own name.
    let path = match (purpose, path.file_stem()) {
        (Purpose::Export(format), Some(stem)) => {
            path.with_file_name(format!("{}_painted.{}", stem.display(), format.extension()))
        }
        _ => path,
    };
    std::path::absolute(&path).unwrap_or(path)
}

/// A path as people type or paste it: perhaps in quotes, perhaps from their home folder.
pub fn typed(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
