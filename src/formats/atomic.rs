//! Replacing a file so that it is always either the old one or the whole new one.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::{Fault, FileError};

const DRAFT_SUFFIX: &str = ".octopaint-draft";

/// Returns the file's size.
pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<u64, FileError> {
    Draft::new(path, contents).and_then(Draft::commit).map_err(|error| Fault::Unwritable(error).of(path))
}

/// The same, and it clears away what killed writers have left. Given a further extension, the old file stays under that.
pub fn write_tidily(
    path: &Path,
    backup: Option<&str>,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<u64, FileError> {
    let replace = || {
        let target = target_of(path)?;
        remove_stale_drafts(folder_of(&target));
        let draft = Draft::new(path, contents)?;
        if let Some(extension) = backup.filter(|_| target.is_file()) {
            back_up(&target, extension)?;
        }
        draft.commit()
    };
    replace().map_err(|error| Fault::Unwritable(error).of(path))
}

fn back_up(target: &Path, extension: &str) -> io::Result<()> {
    // The lock keeps its second name from being taken for stale.
    let mut old = File::open(target)?;
    _ = old.try_lock_shared();
    // FAT and some network drives have no links.
    let second = drafts().make_in(folder_of(target), |second| {
        fs::hard_link(target, second)
            .or_else(|_| io::copy(&mut old, &mut File::create_new(second)?).map(drop))
    })?;
    // If the backup is this very file already, that leaves both names, and the second goes when it is dropped.
    fs::rename(second.path(), target.with_added_extension(extension))
}

/// So that a new name in it outlasts a power cut. Windows and some file systems cannot, and have no need.
pub fn sync_folder(folder: &Path) {
    _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Through a link, it is the target that is replaced.
fn target_of(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

fn drafts() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.suffix(DRAFT_SUFFIX);
    builder
}

/// Those that a killed writer has left. One that is running holds a lock on its own, or has only just made it.
fn remove_stale_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_stale = |file: File| file.metadata().is_ok_and(|own| own.len() > 0) && file.try_lock().is_ok();
        let is_draft = entry.file_name().to_string_lossy().ends_with(DRAFT_SUFFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_file());
        if is_draft && File::open(entry.path()).is_ok_and(is_stale) {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// The new file, whole and on the disk, under a name of its own.
struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    fn new(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let target = target_of(path)?;
        // `File::create_new` gives the permissions of any new file, not a temporary file's.
        let file =
            drafts().make_in(folder_of(&target), |path| File::create_new(path)).map_err(
                |error| match error.kind() {
                    io::ErrorKind::NotFound => io::Error::other("its folder is not there"),
                    // The error itself names the draft, which would only confuse.
                    kind => kind.into(),
                },
            )?;
        // Where there are no locks, no draft is ever taken for stale.
        _ = file.as_file().try_lock();
        if let Ok(old) = fs::metadata(&target) {
            if old.permissions().readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::new(file.as_file());
        contents(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        Ok(Self { file, target })
    }

    fn commit(self) -> io::Result<u64> {
        let size = self.file.persist(&self.target)?.metadata()?.len();
        sync_folder(folder_of(&self.target));
        Ok(size)
    }
}
