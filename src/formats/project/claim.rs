//! Finding the journals whose editors are gone, and reading them.

use super::{journal::JOURNAL_EXTENSION, *};
use crate::{
    formats::{Fault, Opened, from_ron},
    layers::Room,
    progress::Progress,
};
use std::{
    fs::{self, File},
    io::{self},
    path::{Path, PathBuf},
};

/// A journal's file, which no other editor can take while this is held.
pub struct Claim {
    pub(super) file: File,
    pub(super) path: PathBuf,
}

impl Claim {
    /// It fails while the editor that writes it is running.
    pub fn new(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        file.try_lock().map_err(|_| io::Error::other("another Octopaint is using it"))?;
        Ok(Self { file, path: path.to_owned() })
    }

    /// If that fails, the work is offered once more, which does no harm.
    pub fn discard(self) {
        _ = fs::remove_file(&self.path);
    }

    /// As of its last whole record, if it has any.
    fn last_record(&self) -> io::Result<Option<(Origin, Project)>> {
        let mut bytes = Vec::new();
        io::Read::read_to_end(&mut &self.file, &mut bytes)?;
        let (settings, chunks): (Vec<&[u8]>, Vec<&[u8]>) =
            bytes.split(|&byte| byte == b'\n').partition(|line| line.starts_with(b"#"));
        let lines = settings.iter().rev().filter_map(|line| str::from_utf8(&line[1..]).ok()?.split_once(' '));
        let whole = lines.clone().find(|(sum, text)| sum.parse() == Ok(crc32fast::hash(text.as_bytes())));
        // A line that has its end was once whole, and is better than nothing.
        let was_whole = settings.len() > 1 || !settings.is_empty() && bytes.ends_with(b"\n");
        let Some((_, text)) = whole.or(lines.clone().next().filter(|_| was_whole)) else {
            return if was_whole { Err(io::Error::other("its settings are damaged")) } else { Ok(None) };
        };
        let chunks = chunks.into_iter().map(|line| String::from_utf8_lossy(line).into_owned()).collect();
        let (origin, project): (Origin, Project) = from_ron(text).map_err(io::Error::other)?;
        Ok(Some((origin, Project { chunks, ..project })))
    }

    /// Damage in it costs only what was there, as in a rescue.
    pub fn open(&self, room: Room, progress: &Progress) -> Result<(Opened, Origin), Fault> {
        let (origin, project) = self.last_record().map_err(Fault::Unreadable)?.ok_or(Fault::Empty)?;
        Ok((load::load(project, room, true, progress)?, origin))
    }
}

/// Unsaved work whose editor is gone.
#[derive(Clone, Debug, PartialEq)]
pub struct Abandoned {
    pub path: PathBuf,
    pub name: String,
    pub source: Option<PathBuf>,
    pub time: std::time::SystemTime,
}

pub fn is_journal(path: &Path) -> bool {
    crate::formats::has_extension(path, JOURNAL_EXTENSION)
}

/// From the oldest. Journals that hold nothing unsaved are removed.
pub fn abandoned(folder: &Path) -> Vec<Abandoned> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let journals = paths.filter(|path| is_journal(path));
    let found = journals.filter_map(|path| {
        let claim = Claim::new(&path).ok()?;
        let (name, source) = match claim.last_record() {
            Ok(Some((origin, _))) if origin.unsaved => (origin.name, origin.source.map(|(path, _)| path)),
            Ok(_) => {
                claim.discard();
                return None;
            }
            // Recovering it says what is wrong.
            Err(_) => (path.file_name()?.to_string_lossy().into_owned(), None),
        };
        Some(Abandoned { time: claim.file.metadata().ok()?.modified().ok()?, path, name, source })
    });
    let mut found: Vec<Abandoned> = found.collect();
    found.sort_by_key(|work| work.time);
    found
}
