//! Reading a project. Nothing in it is trusted until it has been checked.

use std::sync::Arc;

use rayon::prelude::*;
use serde::de::IgnoredAny;

use super::*;
use crate::{
    color::Texel,
    document::{Document, Model, Spill},
    formats::{Fault, Opened, from_ron},
    layers::{Canvas, Channel, Layer, LayerSettings},
    mesh::Mesh,
    progress::Progress,
    tree::{BRICK_TEXELS, Level, Texels, Tree},
};

pub fn read(text: &str, progress: &Progress) -> Result<Opened, Fault> {
    let project: Project = from_ron(text).map_err(|fault| explain(text, fault))?;
    if project.version > VERSION {
        return Err(Fault::Newer(project.version));
    }
    if let Some(fault) = project.camera.fault() {
        return Err(damaged(format!("in its camera, {fault}")));
    }
    if project.models.is_empty() {
        return Err(damaged("it has no model"));
    }
    let reader = Reader { chunks: &project.chunks, progress };
    let models = project.models.into_iter().map(|entry| reader.model(entry)).collect::<Result<_, _>>()?;
    let mut document = Document::new(models);
    let setup =
        project.setup.resolve(&document).map_err(|fault| damaged(format!("in its setup, {fault}")))?;
    document.set_setup(setup);
    let mut spill = Spill::default();
    if let Some(SpillEntry { model, steps, masses, cells }) = project.spill {
        spill = Spill { model, steps, masses, cells: reader.records(cells, "liquid")?.concat() };
        let wet: u64 = spill.cells.iter().map(|cell| u64::from(cell.wet)).sum();
        let all = [masses.dried_mass, masses.dripped_mass].into_iter().try_fold(wet, u64::checked_add);
        if model >= document.models().len() || wet != masses.wet_mass || all != Some(masses.poured_mass) {
            return Err(damaged("its liquid does not add up"));
        }
    }
    Ok(Opened { document, spill, camera: Some(project.camera) })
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
        let mesh = Arc::new(mesh);
        let mut model = Model::with_skin(entry.name, self.canvas(entry.skin, Tree::new(Arc::clone(&mesh)))?);
        if let Some(interior) = entry.interior {
            model.interior = self.canvas(interior, Tree::solid(mesh))?;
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
        for record in self.records::<MaskRecord>(entry.masks, "masks")?.into_iter().flatten() {
            let key = record.key.get().filter(|key| key.level() == level && key.sheet() == 0);
            tree.insert(
                key.ok_or_else(|| damaged("its bricks do not fit its resolution"))?,
                bytemuck::cast(record.mask),
            );
        }
        let layers: Vec<Layer> = entry
            .layers
            .into_iter()
            .map(|layer| self.layer(layer, &tree, level))
            .collect::<Result<_, _>>()?;
        if entry.active_layer >= layers.len() {
            return Err(damaged("its active layer does not exist"));
        }
        self.progress.report("Blending the layers", 0.6);
        let mut canvas = Canvas::new(tree, level, entry.base_color, layers);
        canvas.select(entry.active_layer);
        Ok(canvas)
    }

    fn layer(&self, mut entry: LayerEntry, tree: &Tree, level: Level) -> Result<Layer, Fault> {
        let what = format!("layer {:?}", entry.name);
        let color = entry.channels.remove(COLOR_CHANNEL).filter(|_| entry.channels.is_empty());
        let color =
            color.ok_or_else(|| damaged(format!("{what} must have one channel, {COLOR_CHANNEL:?}")))?;
        let (bricks, values) = (self.records(color.bricks, &what)?, self.records(color.texels, &what)?);
        let groups: Option<Vec<_>> = bricks
            .par_iter()
            .zip(&values)
            .map(|(bricks, values)| deal_out(bricks, values, tree, level))
            .collect();
        let groups = groups.filter(|_| bricks.len() == values.len());
        let groups = groups.ok_or_else(|| damaged(format!("{what} does not fit the masks")))?;

        let mut channel = Channel::filled(Texel(u32::from_le_bytes(color.fill)));
        channel.bricks.reserve(groups.iter().map(Vec::len).sum());
        channel.bricks.extend(groups.into_iter().flatten());
        Ok(Layer { settings: LayerSettings { name: entry.name, visible: entry.visible }, color: channel })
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

/// Gives each brick its values, if they all add up.
fn deal_out(
    bricks: &[BrickRecord],
    mut values: &[Texel],
    tree: &Tree,
    level: Level,
) -> Option<Vec<(BrickKey, Texels)>> {
    let dealt: Option<Vec<_>> = (bricks.iter())
        .map(|record| {
            let (key, own) = (record.key.get()?, values.split_off(..record.values as usize)?);
            let texels = if tree.is_solid() { BRICK_TEXELS } else { tree[tree.find(key)?].texels() };
            let fits = [1, texels].contains(&own.len()) && key.level() == level && key.sheet() == 0;
            fits.then(|| (key, Texels::new(own)))
        })
        .collect();
    dealt.filter(|_| values.is_empty())
}
