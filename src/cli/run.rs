//! `octopaint run`.

use std::{
    io::{self, Write},
    path::Path,
    time::Instant,
};

use serde::Serialize;

use super::{CliError, apply, warn_if_softened};
use crate::{
    editor::{Command, Editor, Outcome, ScriptLine, read_script},
    formats::{settings::Folders, shelf::Shelf},
};

#[derive(Serialize)]
struct Row<'a> {
    command: &'a str,
    seconds: f64,
    #[serde(flatten)]
    outcome: &'a Outcome,
}

pub fn script(path: &Path, json: bool) -> Result<(), CliError> {
    let mut editor = Editor::new(None).with_shelf(Shelf::open(Folders::usual().brushes()));
    editor.shelf().faults.iter().for_each(|fault| eprintln!("warning: {fault}"));
    for ScriptLine { command, name, line } in read_script(path)? {
        let draws = matches!(command, Command::Render { .. });
        let asked_resolution = if let Command::Open { resolution, .. } = command { resolution } else { None };
        let start = Instant::now();
        let outcome = match apply(&mut editor, command).and_then(|outcome| editor.wait().map(|()| outcome)) {
            Ok(outcome) => outcome,
            Err(cause) => {
                return Err(CliError::Script { script: path.to_owned(), line, name, cause: Box::new(cause) });
            }
        };
        let row = Row { command: &name, seconds: start.elapsed().as_secs_f64(), outcome: &outcome };

        if draws {
            warn_if_softened(&editor);
        }
        match outcome {
            Outcome::Opened { resolution, .. }
                if asked_resolution.is_some_and(|asked| asked != resolution) =>
            {
                eprintln!("warning: line {line}: a project keeps its own resolution, {resolution}");
            }
            _ => {}
        }
        if json {
            writeln!(io::stdout(), "{}", serde_json::to_string(&row).map_err(io::Error::other)?)?;
        } else if let Outcome::Colors { .. }
        | Outcome::InteriorColors { .. }
        | Outcome::Measured(_)
        | Outcome::Liquid { .. }
        | Outcome::Stats(_) = outcome
        {
            writeln!(io::stdout(), "{name}: {}", serde_json::to_string(&outcome).map_err(io::Error::other)?)?;
        }
    }
    // The process is about to end, and the system frees a painting faster than its bricks can.
    std::mem::forget(editor);
    Ok(())
}
