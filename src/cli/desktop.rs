//! Putting Octopaint among a Linux desktop's applications, which `cargo install` does not do.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use super::CliError;
use crate::{formats::Fault, ui::ICON};

const ENTRY: &str = include_str!("../../assets/octopaint.desktop");

pub fn install() -> Result<(), CliError> {
    let folders = directories::BaseDirs::new().filter(|_| cfg!(all(unix, not(target_os = "macos"))));
    let no_desktop = || {
        Fault::Invalid("only Linux and BSD desktops have such entries, in a home folder".to_owned())
            .of(Path::new("octopaint.desktop"))
    };
    let (data, program) = (folders.ok_or_else(no_desktop)?.data_dir().to_owned(), std::env::current_exe()?);
    // The desktop's own PATH seldom has Cargo's folder.
    let entry = ENTRY.replace("Exec=octopaint", &format!("Exec=\"{}\"", quoted(&program.to_string_lossy())));
    for (folder, name, text) in [
        ("applications", "octopaint.desktop", &*entry),
        ("icons/hicolor/scalable/apps", "octopaint.svg", ICON),
    ] {
        let path = data.join(folder).join(name);
        fs::create_dir_all(data.join(folder))
            .and_then(|()| fs::write(&path, text))
            .map_err(|error| Fault::Unwritable(error).of(&path))?;
        writeln!(io::stdout(), "{}", path.display())?;
    }
    Ok(())
}

/// An entry's value is unescaped once as a string, and again as an argument.
fn quoted(path: &str) -> String {
    let escape = |letter: char| match letter {
        '\\' => r"\\\\".to_owned(),
        '"' | '`' | '$' => format!(r"\\{letter}"),
        '%' => "%%".to_owned(),
        '\n' => r"\n".to_owned(),
        other => other.to_string(),
    };
    path.chars().map(escape).collect()
}
