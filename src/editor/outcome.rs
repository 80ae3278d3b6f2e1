//! What commands give back.

use std::path::PathBuf;

use glam::UVec2;
use serde::Serialize;

use crate::{
    bake::BakeError,
    color::Srgb,
    document::Document,
    formats::FileError,
    gpu::{GpuError, Nodes},
    layers::{Canvas, TooLarge},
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

/// Sums over all models.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stats {
    /// N.
    pub branching: u32,
    /// Nodes on the longest way to a brick.
    pub depth: u32,
    pub nodes: usize,
    /// Cells of those nodes that hold a child or a brick.
    pub occupied_cells: usize,
    /// In the composite, on all levels.
    pub bricks: usize,
    pub texels: usize,
    /// Masks, normals, layers and the composite.
    pub paint_bytes: usize,
    pub history_bytes: usize,
    /// The pools and the meshes.
    pub gpu_bytes: u64,
    /// To the pools, since the editor started.
    pub uploaded_bytes: u64,
    /// Submitted for the last picture.
    pub drawn_triangles: usize,
}

impl Stats {
    pub(super) fn count(&mut self, canvas: &Canvas, nodes: &Nodes) {
        self.depth = self.depth.max(nodes.branching().depth(canvas.detail().deepest()));
        self.nodes += nodes.count();
        self.occupied_cells += nodes.occupied_cells();
        for (_, brick) in canvas.bricks() {
            self.bricks += 1;
            self.texels += brick.texels();
        }
        self.paint_bytes += canvas.bytes();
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
    if sound { Ok(()) } else { Err(CommandError::Invalid(rule.to_owned())) }
}
