//! Reading a project. Nothing in it is trusted until it has been checked.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;

use super::*;
use crate::{
    color::Texel,
    document::{Document, Model, Spill},
    formats::{Fault, Opened, from_ron},
    layers::{Canvas, Channel, Layer, LayerSettings, Target},
    look::Page,
    mesh::Mesh,
    progress::Progress,
    tree::{BRICK_TEXELS, Detail, Level, Mask, Sheets, Texels, Tree},
};

pub fn read(text: &str, progress: &Progress) -> Result<Opened, Fault> {
    let project: Project = from_ron(text).map_err(|fault| explain(text, fault))?;
    if project.version > VERSION {
        return Err(Fault::Newer(project.version));
    }
    if let Some(fault) = project.camera.fault() {
        return Err(damaged(format!("in its camera, {fault}")));
    }
    if project.active_model >= project.models.len() {
        return Err(damaged("it has no model, or not its active one"));
    }
    let reader = Reader { chunks: &project.chunks, progress };
    let models = project.models.into_iter().map(|entry| reader.model(entry)).collect::<Result<_, _>>()?;
    let mut document = Document::new(models);
    let setup =
        project.setup.resolve(&document).map_err(|fault| damaged(format!("in its setup, {fault}")))?;
    document.set_setup(setup);
    document.select(project.active_model);
    let mut spill = Spill::default();
    if let Some(SpillEntry { model, steps, masses, cells }) = project.spill {
        spill = Spill { model, steps, masses, cells: reader.records(cells, "liquid")?.concat() };
        let wet: u64 = spill.cells.iter().map(|cell| u64::from(cell.wet)).sum();
        let all = [masses.dried_mass, masses.dripped_mass].into_iter().try_fold(wet, u64::checked_add);
        if model >= document.models().len() || wet != masses.wet_mass || all != Some(masses.poured_mass) {
            return Err(damaged("its liquid does not add up"));
        }
    }
    Ok(Opened { document, spill, camera: Some(project.camera), warnings: Vec::new(), unfinished: None })
}

/// Says why a file does not parse as a project, if there is more to it than a syntax error.
fn explain(text: &str, fault: Fault) -> Fault {
    #[derive(Deserialize)]
    struct Project {
        version: u32,
    }
    match (from_ron::<Project>(text), from_ron::<Vec<IgnoredAny>>(text)) {
        (Ok(Project { version }), _) if version > VERSION => Fault::Newer(version),
        (_, Ok(_)) => Fault::Script,
        _ => damaged(fault.to_string()),
    }
}

fn damaged(how: impl Into<String>) -> Fault {
    Fault::Damaged(how.into())
}

struct Reader<'a> {
    chunks: &'a [String],
    progress: &'a Progress,
}

impl Reader<'_> {
    fn model(&self, entry: ModelEntry) -> Result<Model, Fault> {
        self.progress.report("Unpacking the mesh", 0.1);
        let positions = self.records(entry.positions, "vertices")?.concat();
        let triangles = self.records(entry.triangles, "triangles")?.concat();
        let mesh = Mesh::from_stored(entry.cube, positions, triangles, entry.parts)?;
        let placed = mesh.placed(entry.placement).ok().filter(|_| entry.placement.scale > 0.0);
        let mesh = Arc::new(placed.ok_or_else(|| damaged("a model's placement is out of range"))?);
        let mut model = Model::with_skin(entry.name, self.canvas(entry.skin, Tree::new(Arc::clone(&mesh)))?);
        if let Some(interior) = entry.interior {
            model.interior = self.canvas(interior, Tree::solid(mesh))?;
        }
        (model.source.unit, model.source.fingerprints) = (entry.unit, entry.fingerprints);
        if let Some(mapping) = entry.mapping {
            let faces = self.records(mapping.faces, "UVs")?.concat();
            let page = |(name, chunks): &(String, Chunks)| {
                Ok(Page {
                    name: name.clone(),
                    bytes: self.records::<u8>(*chunks, "a texture")?.concat().into(),
                })
            };
            let pages = mapping.pages.iter().map(page).collect::<Result<_, Fault>>()?;
            let mapping =
                mapping.resolve(&faces, pages).filter(|_| faces.len() == model.mesh().triangles().len());
            model.source.mapping = Some(mapping.ok_or_else(|| damaged("a model's own UVs do not fit it"))?);
        }
        Ok(model)
    }

    fn canvas(&self, entry: CanvasEntry, mut tree: Tree) -> Result<Canvas, Fault> {
        self.progress.report("Unpacking the paint", 0.3);
        let level = Level::with_resolution(entry.resolution)
            .ok_or_else(|| damaged(format!("{} is not a resolution", entry.resolution)))?;
        if entry.base_color.is_none() != tree.is_solid() || tree.is_solid() && entry.masks.1 > 0 {
            return Err(damaged("a skin has a base colour and masks, and an interior has neither"));
        }
        let misfit = || damaged("its bricks do not fit its resolution");
        let refined = self.records::<StoredKey>(entry.refined, "refinement")?.concat();
        let refined: Option<Vec<BrickKey>> =
            refined.into_iter().map(|key| key.get().filter(|_| !tree.is_solid())).collect();
        let detail = refined.and_then(|places| Detail::with_refined(level, &places)).ok_or_else(misfit)?;
        let (masks, walls) =
            (self.records(entry.masks, "masks")?.concat(), self.records(entry.walls, "walls")?.concat());
        plant(&mut tree, &detail, &masks, &walls).ok_or_else(misfit)?;
        let layers: Vec<Layer> = entry
            .layers
            .into_iter()
            .map(|layer| self.layer(layer, &tree, &detail))
            .collect::<Result<_, _>>()?;
        if entry.active_layer >= layers.len() {
            return Err(damaged("its active layer does not exist"));
        }
        self.progress.report("Blending the layers", 0.6);
        let mut canvas = Canvas::new(tree, detail, entry.base_color, layers);
        canvas.select(Target::color(entry.active_layer));
        Ok(canvas)
    }

    fn layer(&self, entry: LayerEntry, tree: &Tree, detail: &Detail) -> Result<Layer, Fault> {
        let LayerEntry { name, visible, opacity, blend, alpha_lock, adjustment, mut channels } = entry;
        let (what, settings) = (
            format!("layer {name:?}"),
            LayerSettings { name, visible, opacity, blend, alpha_lock, adjustment },
        );
        settings.fault().map_or(Ok(()), |fault| Err(damaged(format!("in {what}, {fault}"))))?;
        let [color, mask] = [COLOR_CHANNEL, MASK_CHANNEL]
            .map(|name| channels.remove(name).map(|entry| self.channel(entry, &what, tree, detail)));
        let unknown = || {
            damaged(format!("{what} must have the channel {COLOR_CHANNEL:?}, and may have {MASK_CHANNEL:?}"))
        };
        Ok(Layer {
            settings,
            color: color.filter(|_| channels.is_empty()).ok_or_else(unknown)??,
            mask: mask.transpose()?,
        })
    }

    fn channel(
        &self,
        entry: ChannelEntry,
        what: &str,
        tree: &Tree,
        detail: &Detail,
    ) -> Result<Channel, Fault> {
        let (bricks, values) = (self.records(entry.bricks, what)?, self.records(entry.texels, what)?);
        let groups: Option<Vec<_>> = bricks
            .par_iter()
            .zip(&values)
            .map(|(bricks, values)| deal_out(bricks, values, tree, detail))
            .collect();
        let groups = groups.filter(|_| bricks.len() == values.len());
        let groups = groups.ok_or_else(|| damaged(format!("{what} does not fit the masks")))?;

        let mut channel = Channel::filled(Texel(u32::from_le_bytes(entry.fill)));
        channel.bricks.reserve(groups.iter().map(Vec::len).sum());
        channel.bricks.extend(groups.into_iter().flatten());
        Ok(channel)
    }

    /// The records of each chunk in a run.
    fn records<Record: Pod + Send>(
        &self,
        Chunks(first, count): Chunks,
        what: &str,
    ) -> Result<Vec<Vec<Record>>, Fault> {
        let chunks = self.chunks.get(first..first.saturating_add(count));
        let chunks = chunks.ok_or_else(|| damaged(format!("chunks of {what} are missing")))?;
        let decode = |(index, text): (usize, &String)| {
            chunk::decode(text)
                .map_err(|fault| damaged(format!("chunk {}, of {what}, {fault}", first + index)))
        };
        chunks.par_iter().enumerate().map(decode).collect()
    }
}

/// Puts stored masks into a tree, if they are all of leaves and each wall has its two.
fn plant(tree: &mut Tree, detail: &Detail, masks: &[MaskRecord], walls: &[WallRecord]) -> Option<()> {
    let masks: Vec<(BrickKey, Mask)> = masks
        .iter()
        .map(|record| Some((record.key.get()?, bytemuck::cast(record.mask))))
        .collect::<Option<_>>()?;
    let walls: FxHashMap<BrickKey, Wall> =
        walls.iter().map(|record| Some((record.key.get()?, record.wall))).collect::<Option<_>>()?;
    let seconds: FxHashMap<BrickKey, Mask> =
        masks.iter().copied().filter(|(key, _)| key.sheet() == 1).collect();
    for &(place, first) in masks.iter().filter(|(key, _)| key.sheet() == 0) {
        let (wall, second) = (walls.get(&place).copied(), seconds.get(&place.on_sheet(1)).copied());
        (detail.is_leaf(place)
            && wall.is_some_and(Wall::is_sound) == second.is_some()
            && wall.is_some() == second.is_some())
        .then_some(())?;
        tree.insert(
            place,
            Sheets::new(wall, [Some(first), second].into_iter().flatten().map(|mask| (mask, None))),
        );
    }
    Some(())
}

/// Gives each brick its values, if they all add up.
fn deal_out(
    bricks: &[BrickRecord],
    mut values: &[Texel],
    tree: &Tree,
    detail: &Detail,
) -> Option<Vec<(BrickKey, Texels)>> {
    let dealt: Option<Vec<_>> = (bricks.iter())
        .map(|record| {
            let (key, own) = (record.key.get()?, values.split_off(..record.values as usize)?);
            let texels = if tree.is_solid() { BRICK_TEXELS } else { tree[tree.find(key)?].texels() };
            let fits = [1, texels].contains(&own.len())
                && detail.is_leaf(key)
                && (key.sheet() == 0 || !tree.is_solid());
            fits.then(|| (key, Texels::new(own)))
        })
        .collect();
    dealt.filter(|_| values.is_empty())
}
