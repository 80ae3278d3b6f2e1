//! The command line.

mod desktop;
mod export;
mod info;
mod render;
mod run;

use std::{io, path::PathBuf};

use clap::{Parser, Subcommand};

use crate::{
    editor::{Command, CommandError, Editor, Navigation, Outcome},
    formats::{self, FileError},
    tree::Level,
    ui,
    view::UpAxis,
};

/// Paint 3D models that have no UV map.
#[derive(Parser)]
#[command(name = "octopaint", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    /// A model (.obj, .stl, .ply, .gltf, .glb, .3mf) or a project (.ron) to open in the editor
    file: Option<PathBuf>,
    /// Texels along a model's longest side: a power of two [default: 2048, or what its textures need]
    #[arg(long, requires = "file", value_parser = parse_resolution)]
    resolution: Option<u32>,
    /// Caught so that a mistyped subcommand is not taken for a file
    #[arg(hide = true, value_parser = refuse_more)]
    more: Option<String>,
    #[command(subcommand)]
    task: Option<Task>,
}

#[derive(Subcommand)]
enum Task {
    /// Say what a model or a project holds
    Info {
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Run a script of commands, with no window
    Run {
        script: PathBuf,
        /// Print a line of JSON as each command ends
        #[arg(long)]
        json: bool,
    },
    /// Draw a model or a project into a PNG picture or an SVG line drawing
    Render(render::Options),
    /// Write the painted model, its textures or a picture, in the format that the extension names
    Export(export::Options),
    /// Write what is intact in a damaged project to a new one
    Rescue {
        file: PathBuf,
        /// The new project, which must not exist yet
        #[arg(short, long)]
        output: PathBuf,
    },
    /// Add Octopaint to the applications of a Linux desktop
    DesktopEntry,
}

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error(transparent)]
    Command(#[from] CommandError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{}: line {line}: {name}: {cause}", script.display())]
    Script { script: PathBuf, line: usize, name: String, cause: Box<CommandError> },
    #[error(transparent)]
    Window(#[from] ui::WindowError),
    #[error("the results cannot be printed: {0}")]
    Output(#[from] io::Error),
}

impl Arguments {
    pub fn run(self) -> Result<(), CliError> {
        match self.task {
            None => Ok(ui::run(self.file, self.resolution)?),
            Some(Task::Info { file, json }) => info::print(&file, json),
            Some(Task::Run { script, json }) => run::script(&script, json),
            Some(Task::Render(options)) => options.render(),
            Some(Task::Export(options)) => options.export(),
            Some(Task::Rescue { file, output }) => rescue(file, output),
            Some(Task::DesktopEntry) => desktop::install(),
        }
    }
}

fn rescue(damaged: PathBuf, path: PathBuf) -> Result<(), CliError> {
    if path.exists() {
        return Err(formats::Fault::Invalid("it exists already; choose a new name".to_owned())
            .of(&path)
            .into());
    }
    let mut editor = Editor::new(None);
    Ok([Command::Rescue { path: damaged }, Command::Save { path }]
        .into_iter()
        .try_for_each(|command| apply(&mut editor, command).map(drop))?)
}

fn parse_resolution(text: &str) -> Result<u32, &'static str> {
    let resolution = text.parse().ok().filter(|&resolution| Level::with_resolution(resolution).is_some());
    resolution.ok_or(Level::RULE)
}

fn refuse_more(_: &str) -> Result<String, &'static str> {
    Err(
        "the editor opens one file, and the subcommands are info, run, render, export, rescue and desktop-entry",
    )
}

/// The commands that open a file as the window does.
fn opening(file: PathBuf) -> impl Iterator<Item = Command> {
    let upright = formats::is_for_printing(&file).then_some(Navigation::Up(UpAxis::Z).into());
    [Command::open(file)].into_iter().chain(upright)
}

/// Carries out a command, and prints its warnings.
fn apply(editor: &mut Editor, command: Command) -> Result<Outcome, CommandError> {
    editor
        .apply(command)
        .inspect(|outcome| outcome.warnings().iter().for_each(|warning| eprintln!("warning: {warning}")))
}

/// Prints what the user should know of the picture, if anything.
fn warn_if_softened(editor: &Editor) {
    if let Some(warning) = editor.softened() {
        eprintln!("warning: {warning}");
    }
}
