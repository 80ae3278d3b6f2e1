//! Reading a project. Nothing in it is trusted until it has been checked.

use std::sync::Arc;

use serde::de::IgnoredAny;

use super::{
    load_paint::load_canvas,
    rescue::mend_mesh,
    unpacking::{Unpacker, damaged},
    *,
};
use crate::{
    document::{Document, Mapping, Model, Spill},
    formats::{Fault, Opened, from_ron},
    layers::Room,
    look::Page,
    mesh::Mesh,
    progress::Progress,
    tree::Tree,
};

/// The BVH has a copy of each triangle's corners, and boxes over those.
const TRIANGLE_GROWTH: usize = 4;

pub fn read(text: &str, room: Room, progress: &Progress) -> Result<Opened, Fault> {
    load(parse(text)?, room, false, progress)
}

pub(super) fn parse(text: &str) -> Result<Project, Fault> {
    #[derive(Deserialize)]
    struct Project {
        version: u32,
    }
    // There may be more to it than a syntax error.
    from_ron(text).map_err(|fault| match (from_ron::<Project>(text), from_ron::<Vec<IgnoredAny>>(text)) {
        (Ok(Project { version }), _) if version > VERSION => Fault::Newer(version),
        (_, Ok(_)) => Fault::Script,
        _ => damaged(fault.to_string()),
    })
}

/// A rescue leaves out what is damaged, and gives a warning for each piece.
pub(super) fn load(
    project: Project,
    room: Room,
    rescues: bool,
    progress: &Progress,
) -> Result<Opened, Fault> {
    if project.version > VERSION {
        return Err(Fault::Newer(project.version));
    }
    let unpacker = Unpacker::new(&project.chunks, room, rescues);
    let camera = project
        .camera
        .fault()
        .map_or(Ok(project.camera), |fault| Err(damaged(format!("in its camera, {fault}"))));
    let (camera, count) = (unpacker.spare(camera)?, project.models.len());
    unpacker.check(project.active_model < count, "it has no model, or not its active one")?;
    let models =
        project.models.into_iter().map(|entry| unpacker.spare(load_model(&unpacker, entry, progress)));
    let models: Vec<Model> = models.filter_map(Result::transpose).collect::<Result<_, _>>()?;
    if models.is_empty() {
        return Err(Fault::BeyondRescue(unpacker.into_losses().join("; ")));
    }
    let (mut document, mut spill) = (Document::new(models), None);
    // These know the models by their numbers.
    if document.models().len() == count {
        let setup =
            project.setup.resolve(&document).map_err(|fault| damaged(format!("in its setup, {fault}")));
        document.set_setup(unpacker.spare(setup)?.unwrap_or_default());
        document.select(project.active_model.min(count - 1));
        spill = project
            .spill
            .map(|entry| unpacker.spare(load_spill(&unpacker, entry, count)))
            .transpose()?
            .flatten();
    }
    let warnings = unpacker.into_losses().into_iter().map(|loss| format!("damaged: {loss}")).collect();
    Ok(Opened { document, spill: spill.unwrap_or_default(), camera, warnings, unfinished: None })
}

fn load_spill(
    unpacker: &Unpacker,
    SpillEntry { model, steps, masses, cells }: SpillEntry,
    models: usize,
) -> Result<Spill, Fault> {
    let spill = Spill { model, steps, masses, cells: unpacker.records(cells, "liquid", 1)? };
    let wet: u64 = spill.cells.iter().map(|cell| u64::from(cell.wet)).sum();
    let all = [masses.dried_mass, masses.dripped_mass].into_iter().try_fold(wet, u64::checked_add);
    let adds_up = model < models && wet == masses.wet_mass && all == Some(masses.poured_mass);
    adds_up.then_some(spill).ok_or_else(|| damaged("its liquid does not add up"))
}

fn load_model(unpacker: &Unpacker, mut entry: ModelEntry, progress: &Progress) -> Result<Model, Fault> {
    progress.report("Unpacking the mesh", 0.1);
    let (positions, triangles) = mend_mesh(
        unpacker.groups(entry.positions, "vertices", 1)?,
        unpacker.groups(entry.triangles, "triangles", TRIANGLE_GROWTH)?,
        &mut entry.parts,
    );
    let mesh = Mesh::from_stored(entry.cube, positions, triangles, entry.parts);
    let mesh = mesh.map_err(|fault| damaged(format!("in the model {:?}, {fault}", entry.name)))?;
    let placed = mesh.placed(entry.placement).ok().filter(|_| entry.placement.scale > 0.0);
    let mesh = Arc::new(
        unpacker.spare(placed.ok_or_else(|| damaged("a model's placement is out of range")))?.unwrap_or(mesh),
    );

    let skin = unpacker.spare(load_canvas(unpacker, entry.skin, Tree::new(Arc::clone(&mesh)), progress))?;
    let skin = skin.unwrap_or_else(|| Model::bare_skin(Arc::clone(&mesh), crate::formats::DEFAULT_LEVEL));
    let mut model = Model::with_skin(entry.name, skin);
    if let Some(interior) = entry.interior
        && let Some(interior) =
            unpacker.spare(load_canvas(unpacker, interior, Tree::solid(mesh), progress))?
    {
        model.interior = interior;
    }
    (model.source.unit, model.source.fingerprints) = (entry.unit, entry.fingerprints);
    if let Some(mapping) = entry.mapping {
        model.source.mapping = unpacker.spare(load_mapping(unpacker, mapping, model.mesh()))?;
    }
    Ok(model)
}

fn load_mapping(unpacker: &Unpacker, entry: MappingEntry, mesh: &Mesh) -> Result<Mapping, Fault> {
    let (faces, misfit) = (unpacker.records(entry.faces, "UVs", 1)?, || {
        damaged("a model's own UVs and textures do not fit it")
    });
    let page = |(name, chunks): &(String, Chunks)| {
        let pieces: Option<Vec<Vec<u8>>> = unpacker.groups(*chunks, "a texture", 1)?.into_iter().collect();
        Ok(Page { name: name.clone(), bytes: pieces.ok_or_else(misfit)?.concat().into() })
    };
    let pages = entry.pages.iter().map(page).collect::<Result<_, Fault>>()?;
    entry.resolve(&faces, pages).filter(|_| faces.len() == mesh.triangles().len()).ok_or_else(misfit)
}
