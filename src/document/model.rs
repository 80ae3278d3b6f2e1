//! One model: its paint, and what is known of the file that it came from.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    color::Srgb,
    layers::{Canvas, Layer},
    look::{Coloring, Look},
    mesh::{Mesh, Unit},
    progress::Progress,
    tree::{Detail, Level, Tree},
};

/// Unpainted surface: a light primer grey, on which white paint still shows.
pub const BASE_COLOR: Srgb = Srgb([0xc8, 0xc8, 0xc8]);

/// Resolution 512. A volume has far more texels than its surface.
const INTERIOR_LEVEL: Level = Level(6);

/// Clones share the mesh and all texels.
#[derive(Clone)]
pub struct Model {
    pub name: String,
    pub source: Source,
    /// The paint on its surface.
    pub skin: Canvas,
    /// The paint in its volume, which shows on caps.
    pub interior: Canvas,
}

#[derive(Clone, Default)]
pub struct Source {
    /// It is not saved, so a project tells nothing of its maker's folders.
    pub path: Option<PathBuf>,
    /// Of that file and its side files, by which an export knows not to replace them.
    pub fingerprints: Vec<u64>,
    pub unit: Option<Unit>,
    pub mapping: Option<Mapping>,
}

/// What it takes to put paint back into a model's own UVs.
#[derive(Clone, PartialEq)]
pub struct Mapping {
    pub look: Arc<Look>,
    /// That its colours were taken in on.
    pub level: Level,
}

impl Source {
    pub fn new(
        path: &Path,
        fingerprints: Vec<u64>,
        unit: Option<Unit>,
        look: Arc<Look>,
        level: Level,
    ) -> Self {
        Self {
            path: Some(path.to_owned()),
            fingerprints,
            unit,
            mapping: (!look.uvs.is_empty()).then_some(Mapping { look, level }),
        }
    }
}

impl Model {
    pub fn unpainted(name: String, mesh: Mesh, level: Level) -> Self {
        Self::with_skin(name, Self::bare_skin(Arc::new(mesh), level))
    }

    pub fn bare_skin(mesh: Arc<Mesh>, level: Level) -> Canvas {
        Canvas::new(Tree::new(mesh), Detail::uniform(level), Some(BASE_COLOR), vec![first_layer()])
    }

    /// With a file's colours under the first layer.
    pub fn colored_skin(coloring: &Coloring, level: Level, progress: &Progress) -> Canvas {
        let (tree, layer) = coloring.layer(level, progress);
        Canvas::new(tree, Detail::uniform(level), Some(BASE_COLOR), vec![layer, first_layer()])
    }

    pub fn with_skin(name: String, skin: Canvas) -> Self {
        let tree = Tree::solid(Arc::clone(skin.tree().mesh()));
        let interior = Canvas::new(tree, Detail::uniform(INTERIOR_LEVEL), None, vec![first_layer()]);
        Self { name, source: Source::default(), skin, interior }
    }

    /// For another thread, or for longer than the model is borrowed.
    pub fn shared_mesh(&self) -> Arc<Mesh> {
        Arc::clone(self.skin.tree().mesh())
    }

    pub fn mesh(&self) -> &Mesh {
        self.skin.tree().mesh()
    }
}

fn first_layer() -> Layer {
    Layer::empty("Paint".to_owned())
}
