//! `octopaint export`.

use std::path::PathBuf;

use super::{CliError, apply, opening};
use crate::{
    color::Srgb,
    editor::{Command, CommandError, Editor, Export, Outcome},
    formats::Format,
};

#[derive(clap::Args)]
pub struct Options {
    /// A project or a model
    file: PathBuf,
    #[command(flatten)]
    export: Export,
    /// Reduce a 3MF to these colours, like "#ffffff,#c0392b" [default: the project's own]
    #[arg(long, value_name = "COLORS", value_delimiter = ',')]
    filaments: Option<Vec<Srgb>>,
}

impl Options {
    pub fn export(self) -> Result<(), CliError> {
        let mut editor = Editor::new(None);
        // A model that has no camera of its own is framed in the picture's shape.
        let shape = self.export.size.map(|size| Command::resize(crate::editor::viewport_for(size)));
        if self.filaments.is_some() && Format::of(&self.export.path) != Some(Format::ThreeMf) {
            return Err(CommandError::Invalid("filaments are for 3MF".to_owned()).into());
        }
        let filaments = self.filaments.map(|colors| Command::Filaments { colors });
        shape
            .into_iter()
            .chain(opening(self.file))
            .chain(filaments)
            .try_for_each(|command| apply(&mut editor, command).map(drop))?;
        if let Outcome::Exported { filaments, .. } =
            apply(&mut editor, Command::Export(Box::new(self.export)))?
        {
            (1..).zip(filaments).for_each(|(number, color)| eprintln!("filament {number}: {color}"));
        }
        Ok(())
    }
}
