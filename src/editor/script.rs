//! A script: a RON list of commands.

use std::path::Path;

use ron::value::RawValue;

use super::{Command, Decal};
use crate::formats::{Fault, FileError, from_ron, from_script, read_text};

/// A command with its place, for messages.
pub struct ScriptLine {
    pub command: Command,
    /// As it is spelled in scripts.
    pub name: String,
    pub line: usize,
}

/// The whole script is checked before any of it runs. Its paths start from its own folder.
pub fn read_script(path: &Path) -> Result<Vec<ScriptLine>, FileError> {
    let mut lines = read_text(path).and_then(|text| parse_script(&text)).map_err(|fault| fault.of(path))?;
    for ScriptLine { command, line, .. } in &mut lines {
        command.anchor_path(path.parent().unwrap_or(path));
        // Scripts and projects have the same extension, and often the same name.
        if matches!(command, Command::Save { path: to } if to.canonicalize().is_ok_and(|to| Some(to) == path.canonicalize().ok()))
        {
            let cause = "Save would replace this script; give the project another name".to_owned();
            return Err(Fault::Line { line: *line, cause }.of(path));
        }
    }
    Ok(lines)
}

pub fn parse_script(text: &str) -> Result<Vec<ScriptLine>, Fault> {
    let sources: Vec<&RawValue> = from_ron(text).map_err(|fault| match fault {
        Fault::Line { line, cause } => {
            let cause =
                format!("{cause}; a script is a list of commands, like [Open(path: \"a.obj\"), Stats]");
            Fault::Line { line, cause }
        }
        other => other,
    })?;
    let (mut line, mut counted) = (1, 0);
    let parse = |source: &RawValue| {
        let source = source.trim().get_ron();
        let start = source.as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        let name: String = source.chars().take_while(char::is_ascii_alphanumeric).collect();
        // With no fields, a command may be written with or without brackets.
        let other_way = source.strip_suffix("()").map_or_else(|| format!("{source}()"), str::to_owned);
        match from_script(source).or_else(|fault| from_script(&other_way).map_err(|_| fault)) {
            Ok(command) => Ok(ScriptLine { command, name, line }),
            Err(Fault::Line { line: within, cause }) => {
                Err(Fault::Line { line: line + within - 1, cause: format!("{name}: {cause}") })
            }
            Err(other) => Err(other),
        }
    };
    sources.into_iter().map(parse).collect()
}

impl Command {
    /// Makes a relative path start from `folder`.
    fn anchor_path(&mut self, folder: &Path) {
        if let Self::Open { path, .. }
        | Self::Rescue { path }
        | Self::Recover { path }
        | Self::Save { path }
        | Self::Render { path, .. }
        | Self::Frames { path, .. }
        | Self::ExportSection { path, .. }
        | Self::ExportSlices { path, .. }
        | Self::AddModel { path, .. }
        | Self::Reload { path: Some(path), .. }
        | Self::Photo { image: path, .. }
        | Self::Decal(Decal { image: path, .. }) = self
        {
            *path = folder.join(&*path);
        } else if let Self::Brush(change) = self
            && let Some(tip) = &mut change.tip
            && crate::formats::is_picture(Path::new(tip))
        {
            *tip = folder.join(&*tip).to_string_lossy().into_owned();
        } else if let Self::Export(export) = self {
            [Some(&mut export.path), export.onto.as_mut()]
                .into_iter()
                .flatten()
                .for_each(|path| *path = folder.join(&*path));
        } else if let Self::Amend(command) = self {
            command.anchor_path(folder);
        }
    }
}
