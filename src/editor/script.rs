//! A script: a RON list of commands.

use std::path::Path;

use ron::value::RawValue;

use super::Command;
use crate::formats::{Fault, FileError, from_ron, read_text};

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
    for line in &mut lines {
        line.command.anchor_path(path.parent().unwrap_or(path));
    }
    Ok(lines)
}

pub fn parse_script(text: &str) -> Result<Vec<ScriptLine>, Fault> {
    let commands: Vec<Command> = from_ron(text)?;
    let sources: Vec<&RawValue> = from_ron(text)?;
    let (mut line, mut counted) = (1, 0);
    let locate = |(command, source): (Command, &RawValue)| {
        let source = source.trim().get_ron();
        let start = source.as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        ScriptLine { command, name: source.chars().take_while(char::is_ascii_alphanumeric).collect(), line }
    };
    Ok(commands.into_iter().zip(sources).map(locate).collect())
}
