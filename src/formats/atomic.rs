//! Replacing a file so that it is always either the old one or the whole new one.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
};

use super::{Fault, FileError};

/// Returns the file's size.
pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<u64, FileError> {
    let replace = || {
        // Through a link, it is the target that is replaced.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        // `File::create_new` gives the permissions of any new file, not a temporary file's.
        let draft =
            tempfile::Builder::new().prefix(".octopaint-").make_in(folder, |path| File::create_new(path));
        let draft = draft.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::other("its folder is not there"),
            // The error itself names the draft, which would only confuse.
            kind => kind.into(),
        })?;
        if let Ok(old) = fs::metadata(&target) {
            if old.permissions().readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
            }
            draft.as_file().set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::new(draft.as_file());
        contents(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        Ok(draft.persist(&target)?.metadata()?.len())
    };
    replace().map_err(|error| Fault::Unwritable(error).of(path))
}
