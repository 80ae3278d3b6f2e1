//! What commands give back.

use std::path::PathBuf;

use glam::UVec2;
use serde::Serialize;

use super::Stats;
use crate::{
    bake::BakeError,
    color::Srgb,
    document::Document,
    formats::FileError,
    gpu::GpuError,
    layers::TooLarge,
    liquid::{Census, LiquidError},
    mesh::Bounds,
    section::Measures,
};

/// A command's result keys.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Done {},
    Opened {
        triangles: usize,
        bounds: Bounds,
        resolution: u32,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    Exported {
        bytes: u64,
        files: Vec<String>,
        triangles: usize,
        /// What a 3MF tells slicers to print with.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        filaments: Vec<Srgb>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    Written {
        bytes: u64,
    },
    Painted {
        dabs: usize,
    },
    Colors {
        colors: Vec<[u8; 3]>,
    },
    /// None outside the solid.
    InteriorColors {
        colors: Vec<Option<[u8; 3]>>,
    },
    Measured(Measures),
    Liquid {
        #[serde(flatten)]
        census: Census,
        cell_updates: u64,
    },
    Sliced {
        bytes: u64,
        slices: u32,
        size: UVec2,
        pixel_size: f64,
        layer_height: f64,
    },
    Stats(Stats),
}

impl Outcome {
    pub(super) fn opened(document: &Document, warnings: Vec<String>) -> Self {
        let triangles = document.meshes().map(|mesh| mesh.triangles().len()).sum();
        Self::Opened {
            triangles,
            bounds: document.bounds(),
            resolution: document.active_model().skin.level().resolution(),
            warnings,
        }
    }

    /// What the user should know of a command that went through.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Opened { warnings, .. } | Self::Exported { warnings, .. } => warnings,
            _ => &[],
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("no model is open; open one first")]
    NoDocument,
    #[error("the layer {0:?} is hidden; show it, or choose another")]
    HiddenLayer(String),
    #[error("the clone tool has no source yet; choose the place to copy from first, with Ctrl and a click")]
    NoCloneSource,
    #[error("there is no layer {index}; the layers are numbered from 0 to {last}")]
    NoSuchLayer { index: usize, last: usize },
    #[error("there is no {kind} called {name:?}; {}", choices(known))]
    Unknown { kind: &'static str, name: String, known: Vec<String> },
    #[error("the work stopped because of a fault in Octopaint; the open document is unchanged")]
    JobLost,
    #[error("the GPU failed, and the wet liquid has gone back to an earlier moment; the paint is whole")]
    LiquidLost,
    #[error("a crash would lose your unsaved work, so save it soon: {0}")]
    NoRecovery(Box<FileError>),
    #[error(transparent)]
    Liquid(#[from] LiquidError),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error(transparent)]
    Bake(#[from] BakeError),
    #[error(
        "the export would replace {}, which it did not make, or which was edited or opened since; choose another name, or ask for overwrite",
        .0.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" and ")
    )]
    WouldReplace(Vec<PathBuf>),
    /// A value is out of range. The text names it and its range.
    #[error("{0}")]
    Invalid(String),
}

fn choices(known: &[String]) -> String {
    if known.is_empty() {
        "there are none yet".to_owned()
    } else {
        format!("choose from {}", known.join(", "))
    }
}

/// Refuses a value unless `sound` holds.
pub(super) fn ensure(sound: bool, rule: &str) -> Result<(), CommandError> {
    sound.ok_or_else(|| CommandError::Invalid(rule.to_owned()))
}

/// The same for a value that has a fault.
pub(super) fn refuse(fault: Option<impl Into<String>>) -> Result<(), CommandError> {
    fault.map_or(Ok(()), |fault| Err(CommandError::Invalid(fault.into())))
}

/// A number that is in a list, or else the message that says so.
pub(super) fn existing(what: &str, index: usize, count: usize) -> Result<usize, CommandError> {
    ensure(index < count, &format!("there is no {what} {index}; there are {count}, numbered from 0"))
        .map(|()| index)
}

/// The one that a number names, or with none, all.
pub(super) fn one_or_all(
    what: &str,
    index: Option<usize>,
    count: usize,
) -> Result<std::ops::Range<usize>, CommandError> {
    index.map_or(Ok(0..count), |index| existing(what, index, count).map(|index| index..index + 1))
}
