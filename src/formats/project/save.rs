//! Writing a project from a snapshot, so that painting can go on meanwhile.

use std::{io, path::Path, sync::Arc};

use super::{
    outline::outline,
    packing::{Bricks, ChunkList, Masks, masks_of},
    *,
};
use crate::{
    document::{Document, Mapping, Spill, WetCell},
    formats::{FileError, atomic, expect_extension, text},
    layers::{Canvas, Channel, Layer},
    mesh::Mesh,
    progress::Progress,
    tree::Detail,
};

/// A document at one moment. It shares the mesh and all texels with the document.
pub struct Snapshot {
    outline: Project,
    cells: Vec<WetCell>,
    models: Vec<ModelSnapshot>,
}

/// With its skin and its interior.
type ModelSnapshot = (Arc<Mesh>, Option<Mapping>, [CanvasSnapshot; 2]);

struct CanvasSnapshot {
    detail: Detail,
    masks: Masks,
    channels: Vec<Bricks>,
}

impl Snapshot {
    pub fn new(document: &Document, camera: Camera, spill: Spill) -> Self {
        let models = document.models().iter().map(|model| {
            (
                model.shared_mesh(),
                model.source.mapping.clone(),
                [&model.skin, &model.interior].map(CanvasSnapshot::new),
            )
        });
        Self { outline: outline(document, camera, &spill), cells: spill.cells, models: models.collect() }
    }

    /// Returns the file's size.
    pub fn save(self, path: &Path, backs_up: bool, progress: &Progress) -> Result<u64, FileError> {
        expect_extension(path, "project", EXTENSION)?;
        let (mut project, mut chunks) = (self.outline, ChunkList::default());
        for (entry, (mesh, mapping, canvases)) in project.models.iter_mut().zip(self.models) {
            progress.report("Packing the mesh", 0.0);
            (entry.positions, entry.triangles) = chunks.add_mesh(&mesh);
            entry
                .canvases()
                .zip(canvases)
                .for_each(|(entry, canvas)| canvas.pack(entry, &mut chunks, progress));
            entry.mapping = mapping.map(|mapping| chunks.add_mapping(&mapping, &mesh));
        }
        project.spill.iter_mut().for_each(|spill| spill.cells = chunks.add_plain(&self.cells));
        project.chunks = chunks.texts;

        progress.report("Writing", 0.8);
        // Escaping the chunks, which need none, would take longer than all the rest.
        let style = ron::ser::PrettyConfig::new().escape_strings(false);
        atomic::write_tidily(path, backs_up.then_some(BACKUP_EXTENSION), |file| {
            file.write_all(b"// An Octopaint project\n")?;
            text::dialect().to_io_writer_pretty(&mut *file, &project, style).map_err(io::Error::other)?;
            file.write_all(b"\n")
        })
    }
}

impl CanvasSnapshot {
    fn new(canvas: &Canvas) -> Self {
        let (tree, layers) = (canvas.tree(), canvas.layers());
        let is_painted = |id| layers.iter().any(|layer| layer.has(tree[id].key));
        let bricks = |channel: &Channel| {
            channel.bricks.iter().map(|(&key, texels)| (key, Some(texels.clone()))).collect()
        };
        Self {
            detail: canvas.detail().clone(),
            masks: masks_of(tree, tree.ids().filter(|&id| tree.sheets(id).any(is_painted))),
            channels: layers.iter().flat_map(Layer::channels).map(bricks).collect(),
        }
    }

    fn pack(self, entry: &mut CanvasEntry, chunks: &mut ChunkList, progress: &Progress) {
        progress.report("Packing the paint", 0.2);
        (entry.masks, entry.walls) = chunks.add_masks(self.masks);
        entry.refined = chunks.add_refined(&self.detail);
        let count = self.channels.len() as f32;
        for (index, (channel, bricks)) in entry.channels().zip(self.channels).enumerate() {
            progress.report("Packing the paint", 0.4 + 0.4 * index as f32 / count);
            (channel.bricks, channel.texels) = chunks.add_bricks(bricks);
        }
    }
}
