//! The window. Panels are functions of the editor's state that return [`Action`]s; only
//! [`App`] carries them out.

mod app;
mod axis_gizmo;
mod background;
mod cut;
mod dialogs;
mod export_panel;
mod fields;
mod file_flow;
mod guard;
mod guides;
mod handles;
mod icons;
mod inspector;
mod launch;
mod liquid_clock;
mod liquid_panel;
mod markers;
mod menu;
mod paint;
mod panels;
mod parts_panel;
#[cfg(target_os = "linux")]
mod pen;
mod pointer;
mod purpose;
mod scene;
mod shortcuts;
mod start_screen;
mod status_bar;
mod theme;
mod toolbar;
mod view_bar;
mod viewport;
mod wording;

pub use self::{
    app::App,
    launch::{ICON, WindowError, run},
};
use crate::editor::{Command, Navigation};

/// What the user asks of the window.
#[derive(Clone, Debug, PartialEq)]
enum Action {
    Edit(Command),
    /// Something that would drop the document, and so may need asking first.
    Leave(Departure),
    /// Ask for a file's name, and then use it.
    Choose(purpose::Purpose),
    /// The same for an export.
    Export(Box<export_panel::Draft>),
    TypePath,
    /// Offer the work that a crash has left.
    Recover,
    Save,
    ToggleInspector,
    /// Show it, or if it is shown, the Paint tab.
    ToggleTab(Tab),
    TogglePlaying,
    ShowHelp,
    /// Of the fill tool's kinds.
    NextFill,
    /// The decal tool's picture, as a photo.
    Project,
    /// The part under the pointer, or all the others.
    HidePointed {
        others: bool,
    },
}

/// Of the side panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Tab {
    #[default]
    Paint,
    Liquid,
    /// With the planes' gizmos.
    Cut,
    Scene,
    Export,
}

#[derive(Clone, Debug, PartialEq)]
enum Departure {
    /// A command that opens another document, or closes this one.
    By(Command),
    Quit,
}

impl From<Command> for Action {
    fn from(command: Command) -> Self {
        Self::Edit(command)
    }
}

impl From<Navigation> for Action {
    fn from(navigation: Navigation) -> Self {
        Self::Edit(Command::Navigate(navigation))
    }
}
