//! What the fuzz targets share. Any refusal is fine; a panic, a hang or a great allocation is not.

use std::{fs, path::PathBuf, sync::LazyLock};

use octopaint::formats;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

pub fn write(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

pub fn read_model(name: &str, bytes: &[u8]) {
    if let Ok(file) = formats::read_model(&write(name, bytes), true, &Default::default()) {
        file.mesh.solid();
    }
}
