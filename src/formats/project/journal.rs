//! A file that a document's changes are added to, so that a crash loses only the last of them.
//!
//! It is a project that grows. Each record is some lines of chunks, for what has changed, and then a line with a
//! checksum and the whole of the settings. Their runs may lie in any earlier record, and a channel is a list of
//! patches. So the last line of settings that is whole gives the document, and no command is run again.

use std::{
    fs::{self},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{
    outline::outline,
    packing::{ChunkList, Masks, masks_of},
    *,
};
use crate::{
    document::{CanvasId, Document, Mapping, Spill, WetCell},
    formats::{Stamp, atomic, text},
    layers::{Delta, Mark, Target},
    mesh::Mesh,
    tree::Detail,
};

pub(super) const JOURNAL_EXTENSION: &str = "recovery";

/// A journal is begun again when it has so many records, or has outgrown twice its first by so many bytes.
const MOST_RECORDS: usize = 500;
const SLACK_BYTES: u64 = 1 << 26;

/// What a record says of its document.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub name: String,
    /// The file that it was opened from or saved to, as it was then.
    pub source: Option<(PathBuf, Option<Stamp>)>,
    pub unsaved: bool,
}

/// What has changed in a document. It shares the meshes and all texels with that.
pub struct Record {
    origin: Origin,
    outline: Project,
    /// None if they are as in the last record.
    cells: Option<Vec<WetCell>>,
    models: Vec<(Arc<Mesh>, Option<Mapping>)>,
    canvases: Vec<(Detail, Vec<ChannelDeltas>)>,
}

/// Its own, and that of a stroke which is under way on it.
type ChannelDeltas = Vec<(Delta, Masks)>;

impl Record {
    /// It holds all that is not in a journal whose marks begin at `oldest`. Of the spill it has the cells only if
    /// they are `new_cells`.
    pub fn take(
        (document, camera, origin): (&mut Document, Camera, Origin),
        (spill, new_cells): (&Spill, bool),
        mut strokes: Vec<(CanvasId, Target, Delta)>,
        oldest: Mark,
    ) -> Self {
        let canvases = document.canvas_ids().map(|id| {
            let (deltas, canvas) = (document.canvas_mut(id).take_deltas(oldest), document.canvas(id));
            let with_masks = |delta: Delta| {
                let painted = delta.bricks.iter().filter(|(_, texels)| texels.is_some());
                let masks = masks_of(
                    canvas.tree(),
                    painted.flat_map(|(key, _)| canvas.tree().sheets_at(key.on_sheet(0))),
                );
                (delta, masks)
            };
            let channels = Target::all(canvas.layers()).zip(deltas).map(|(target, own)| {
                let wet = strokes
                    .extract_if(.., |stroke| (stroke.0, stroke.1) == (id, target))
                    .map(|stroke| stroke.2);
                [own].into_iter().chain(wet).map(with_masks).collect()
            });
            (canvas.detail().clone(), channels.collect())
        });
        let canvases = canvases.collect();
        let models =
            document.models().iter().map(|model| (model.shared_mesh(), model.source.mapping.clone()));
        Self {
            origin,
            outline: outline(document, camera, spill),
            cells: new_cells.then(|| spill.cells.clone()),
            models: models.collect(),
            canvases,
        }
    }
}

pub struct Journal {
    claim: Claim,
    /// Older marks mean nothing here.
    pub oldest: Mark,
    chunks: ChunkList,
    /// The file's size after each record.
    sizes: Vec<u64>,
    patches: FxHashMap<Mark, Vec<PatchEntry>>,
    /// These are as in the last record, each with where it is.
    meshes: Vec<(Arc<Mesh>, (Chunks, Chunks))>,
    mappings: Vec<(Mapping, MappingEntry)>,
    details: Vec<(Detail, Chunks)>,
    cells: Chunks,
}

/// Where an item is, from the last record if that had it too. Either way it is then among `now`.
fn place_of<Item, Place: Clone>(
    item: Item,
    last: &[(Item, Place)],
    now: &mut Vec<(Item, Place)>,
    same: impl Fn(&Item, &Item) -> bool,
    add: impl FnOnce(&Item) -> Place,
) -> Place {
    let place = last
        .iter()
        .find(|(known, _)| same(known, &item))
        .map_or_else(|| add(&item), |(_, place)| place.clone());
    now.push((item, place.clone()));
    place
}

impl Journal {
    pub fn create(folder: &Path, oldest: Mark) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        // It gets its extension only once it is locked, or another editor might take it for abandoned.
        let draft = tempfile::Builder::new().prefix("work-").tempfile_in(folder)?;
        draft.as_file().try_lock()?;
        let path = draft.path().with_extension(JOURNAL_EXTENSION);
        let claim = Claim { file: draft.persist_noclobber(&path)?, path };
        atomic::sync_folder(folder);
        let (chunks, sizes, patches, meshes, mappings, details, cells) = Default::default();
        Ok(Self { claim, oldest, chunks, sizes, patches, meshes, mappings, details, cells })
    }

    /// Whether a new one would be much smaller.
    pub fn is_overgrown(&self) -> bool {
        self.sizes.len() >= MOST_RECORDS
            || self.sizes.last().is_some_and(|&size| size > 2 * self.sizes[0] + SLACK_BYTES)
    }

    pub fn is_empty(&self) -> bool {
        self.sizes.is_empty()
    }

    pub fn into_claim(self) -> Claim {
        self.claim
    }

    /// After a failure it holds the records before this one, and can take no more.
    pub fn add(&mut self, Record { origin, mut outline, cells, models, canvases }: Record) -> io::Result<()> {
        let (meshes, mappings, details) = (
            std::mem::take(&mut self.meshes),
            std::mem::take(&mut self.mappings),
            std::mem::take(&mut self.details),
        );
        for (entry, (mesh, mapping)) in outline.models.iter_mut().zip(models) {
            let same = |a: &Mapping, b: &Mapping| Arc::ptr_eq(&a.look, &b.look) && a.level == b.level;
            entry.mapping = mapping.map(|own| {
                place_of(own, &mappings, &mut self.mappings, same, |own| self.chunks.add_mapping(own, &mesh))
            });
            (entry.positions, entry.triangles) = place_of(
                mesh,
                &meshes,
                &mut self.meshes,
                |a, b| a.has_the_shape_of(b),
                |own| self.chunks.add_mesh(own),
            );
        }
        for (entry, (detail, channels)) in
            outline.models.iter_mut().flat_map(ModelEntry::canvases).zip(canvases)
        {
            entry.refined =
                place_of(detail, &details, &mut self.details, Detail::eq, |own| self.chunks.add_refined(own));
            for (channel, deltas) in entry.channels().zip(channels) {
                channel.patches =
                    deltas.into_iter().flat_map(|(delta, masks)| self.patches_up_to(delta, masks)).collect();
            }
        }
        self.cells = cells.map_or(self.cells, |cells| self.chunks.add_plain(&cells));
        outline.spill.iter_mut().for_each(|spill| spill.cells = self.cells);

        let (mut file, texts) = (BufWriter::new(&self.claim.file), std::mem::take(&mut self.chunks.texts));
        self.chunks.written += texts.len();
        texts.iter().try_for_each(|text| writeln!(file, "{text}"))?;
        // A disk may write in any order, and the settings must not be there without their chunks.
        let mut file = file.into_inner()?;
        file.sync_data()?;
        let text = text::dialect().to_string(&(origin, outline)).map_err(io::Error::other)?;
        file.write_all(format!("#{} {text}\n", crc32fast::hash(text.as_bytes())).as_bytes())?;
        file.sync_data()?;
        self.sizes.push(file.metadata()?.len());
        Ok(())
    }

    fn patches_up_to(&mut self, Delta { since, mark, bricks }: Delta, masks: Masks) -> Vec<PatchEntry> {
        let mut patches = since.map_or_default(|since| self.patches[&since].clone());
        if !bricks.is_empty() {
            let ((masks, walls), (bricks, texels)) =
                (self.chunks.add_masks(masks), self.chunks.add_bricks(bricks));
            patches.push(PatchEntry { masks, walls, bricks, texels });
        }
        self.patches.insert(mark, patches.clone());
        patches
    }
}
