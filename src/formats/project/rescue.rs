//! Getting what is intact out of a damaged project.
//!
//! Damage among the chunks usually breaks the file's syntax too, so they are taken by lines, as they were
//! written, and only the settings round them are parsed.

use glam::Vec3;

use super::{packing::PLAIN_RECORDS_PER_CHUNK, *};
use crate::{
    formats::{Fault, Opened},
    layers::Room,
    mesh::Triangle,
    progress::Progress,
};

/// Each warning names a piece that was lost.
pub fn rescue(text: &str, room: Room, progress: &Progress) -> Result<Opened, Fault> {
    let parsed = load::parse(text)
        .map(|project| (project, true))
        .or_else(|fault| if matches!(fault, Fault::Damaged(_)) { parse_by_lines(text) } else { Err(fault) });
    let (mut project, has_its_end) = parsed.map_err(|fault| match fault {
        Fault::Damaged(how) => Fault::BeyondRescue(format!("{how}. A text editor can mend its settings")),
        other => other,
    })?;
    // The count comes from a damaged file too.
    let count = chunk_count(&mut project).min(text.len());
    renumber(&mut project.chunks, count, has_its_end);
    load::load(project, room, true, progress)
}

/// With whether the list of chunks has its end.
fn parse_by_lines(text: &str) -> Result<(Project, bool), Fault> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let Some(first) = lines.iter().position(|line| line.starts_with("chunks: [")) else {
        return load::parse(text).map(|project| (project, true));
    };
    let end = (first..lines.len()).find(|&line| ["]", "],"].contains(&lines[line]));
    let with_ending =
        |ending: &str| load::parse(&format!("{}\nchunks: [],\n{ending}", lines[..first].join("\n")));
    let mut project = with_ending(")")
        .or_else(|fault| end.map_or(Err(fault), |end| with_ending(&lines[end + 1..].join("\n"))))?;

    let found = lines[first + 1..end.unwrap_or(lines.len())]
        .iter()
        .map(|line| line.trim_matches(['"', ',']).to_owned());
    project.chunks = found.collect();
    Ok((project, end.is_some()))
}

/// Where lines were joined or split, those after the damage are counted from the end, if that is there.
fn renumber(chunks: &mut Vec<String>, count: usize, has_its_end: bool) {
    if has_its_end && chunks.len() != count {
        let is_broken = |text: &String| chunk::decode::<u8>(text).is_err();
        let after =
            chunks.split_off(chunks.iter().rposition(is_broken).map_or(chunks.len(), |last| last + 1));
        chunks.truncate(chunks.iter().position(is_broken).unwrap_or(chunks.len()));
        chunks.resize(count.saturating_sub(after.len()), String::new());
        chunks.extend(after);
    }
    chunks.resize(count.max(chunks.len()), String::new());
}

/// By the runs that can be the last.
fn chunk_count(project: &mut Project) -> usize {
    let mut runs: Vec<Chunks> = project.spill.iter().map(|spill| spill.cells).collect();
    for model in &mut project.models {
        runs.extend(model.canvases().flat_map(CanvasEntry::channels).map(|channel| channel.texels));
        runs.extend(
            model
                .mapping
                .iter()
                .flat_map(|mapping| mapping.pages.iter().map(|page| page.1).chain([mapping.faces])),
        );
    }
    runs.into_iter().map(|Chunks(first, count)| first.saturating_add(count)).max().unwrap_or(0)
}

/// Joins a mesh's chunks, less the triangles that were in a lost one or have a corner in one.
pub(super) fn mend_mesh(
    positions: Vec<Option<Vec<Vec3>>>,
    triangles: Vec<Option<Vec<Triangle>>>,
    parts: &mut Vec<Part>,
) -> (Vec<Vec3>, Vec<Triangle>) {
    fn whole<T: Clone>(groups: &[Option<Vec<T>>]) -> Option<Vec<T>> {
        Some(groups.iter().map(Option::as_deref).collect::<Option<Vec<_>>>()?.concat())
    }
    fn at<T: Copy>(groups: &[Option<Vec<T>>], index: usize) -> Option<T> {
        groups.get(index / PLAIN_RECORDS_PER_CHUNK)?.as_ref()?.get(index % PLAIN_RECORDS_PER_CHUNK).copied()
    }
    if let Some(mesh) = whole(&positions).zip(whole(&triangles)) {
        return mesh;
    }
    let (mut indices, mut kept) = (0..triangles.len() * PLAIN_RECORDS_PER_CHUNK, Vec::new());
    parts.retain_mut(|part| {
        let (before, own) = (kept.len(), indices.by_ref().take(part.triangles as usize));
        let has_corners =
            |triangle: &Triangle| triangle.iter().all(|&vertex| at(&positions, vertex as usize).is_some());
        kept.extend(own.filter_map(|index| at(&triangles, index)).filter(has_corners));
        part.triangles = (kept.len() - before) as u32;
        part.triangles > 0
    });
    let mut used = kept.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    kept.as_flattened_mut()
        .iter_mut()
        .for_each(|vertex| *vertex = used.partition_point(|other| other < vertex) as u32);
    (used.into_iter().filter_map(|vertex| at(&positions, vertex as usize)).collect(), kept)
}
