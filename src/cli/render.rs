//! `octopaint render`.

use std::path::PathBuf;

use glam::{DVec3, UVec2};

use super::{CliError, apply, opening, warn_if_softened};
use crate::{
    color::Srgb,
    editor::{Command, Editor, Navigation, parse_size, viewport_for},
    render::Shading,
    view::{Side, UpAxis},
};

/// With no camera options, a project is seen as it was saved, and a model is framed.
#[derive(clap::Args)]
pub struct Options {
    /// A project or a model
    file: PathBuf,
    /// The picture (.png) or the line drawing (.svg) to write
    #[arg(short, long)]
    output: PathBuf,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    /// One of the project's named views, or a side: front, back, left, right, top, bottom or corner
    #[arg(long)]
    view: Option<String>,
    /// Where the camera is, in the model's units
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// The model's upward axis
    #[arg(long, value_enum, ignore_case = true)]
    up: Option<UpAxis>,
    /// The vertical field of view, in degrees
    #[arg(long)]
    fov: Option<f64>,
    /// Draw with no perspective
    #[arg(long)]
    ortho: bool,
    #[arg(long, value_enum, ignore_case = true, default_value = "shaded")]
    shading: Shading,
    /// A flat colour, as #rrggbb
    #[arg(long, value_name = "COLOR")]
    background: Option<Srgb>,
    /// Give it no background
    #[arg(long, conflicts_with = "background")]
    transparent: bool,
    /// Cast rays, and use no GPU
    #[arg(long)]
    cpu: bool,
    /// Keep the caps' outline, hatching, interference and translucency in an unlit picture
    #[arg(long)]
    marks: bool,
}

impl Options {
    pub fn render(self) -> Result<(), CliError> {
        let Self { eye, target, fov, .. } = self;
        let camera =
            |eye, target, fov| Command::Camera { eye, target, up: None, fov, ortho_height: None, size: None };
        let mut editor = Editor::new(None);
        editor.apply(Command::resize(viewport_for(self.size)))?;
        opening(self.file).try_for_each(|command| apply(&mut editor, command).map(drop))?;
        let views = &editor.document()?.setup().views;
        let side = self.view.as_ref().filter(|&name| views.iter().all(|view| view.name != *name));
        let side = side.and_then(|name| <Side as clap::ValueEnum>::from_str(name, true).ok());
        let named = self.view.filter(|_| side.is_none()).map(|name| Command::View { name });
        let mut commands: Vec<Command> = named.into_iter().chain([camera(None, None, fov)]).collect();
        let look = side.into_iter().flat_map(|side| [Navigation::Look(side), Navigation::Frame]);
        let ortho = self.ortho.then_some(Navigation::Orthographic(true));
        commands
            .extend(self.up.map(Navigation::Up).into_iter().chain(ortho).chain(look).map(Command::Navigate));
        commands.push(camera(eye, target, None));
        commands.extend(ortho.map(Command::Navigate));
        commands.push(Command::Render {
            path: self.output,
            shading: Some(self.shading),
            background: self.background,
            marks: self.marks.then_some(true),
            size: Some(self.size),
            transparent: self.transparent,
            cpu: self.cpu,
        });
        commands.into_iter().try_for_each(|command| editor.apply(command).map(drop))?;
        warn_if_softened(&editor);
        Ok(())
    }
}

fn parse_point(text: &str) -> Result<DVec3, &'static str> {
    let numbers = text.split(',').map(|item| item.trim().parse().ok()).collect::<Option<Vec<f64>>>();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .map(DVec3::from_array)
        .ok_or("write the point like 0,1.5,-4")
}
