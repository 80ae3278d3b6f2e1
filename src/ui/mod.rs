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
mod guides;
mod handles;
mod icons;
mod inspector;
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
mod scene;
mod shortcuts;
mod start_screen;
mod status_bar;
mod theme;
mod toolbar;
mod view_bar;
mod viewport;

use std::{path::PathBuf, sync::Arc};

pub use self::app::App;
use crate::{
    editor::{Command, Navigation},
    formats::shelf::Shelf,
    gpu::{Gpu, GpuError},
};

/// Of the window at first, in points.
const SIZE: [f32; 2] = [1360.0, 840.0];
/// What the desktop's own bars and the window's title may take.
const TRIM: f32 = 40.0;

/// What the user asks of the window.
#[derive(Clone, Debug, PartialEq)]
enum Action {
    Edit(Command),
    /// Something that would drop the document, and so may need asking first.
    Leave(Departure),
    /// Ask for a file's name, and then use it.
    Choose(file_flow::Purpose),
    /// The same for an export.
    Export(Box<export_panel::Draft>),
    TypePath,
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

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error(transparent)]
    Gpu(GpuError),
    #[error(
        "the window cannot be opened ({0}); start Octopaint on a desktop, or use `octopaint run` or `render`"
    )]
    NoDisplay(String),
}

/// Opens the editor, and returns when it is closed.
pub fn run(file: Option<PathBuf>, resolution: Option<u32>) -> Result<(), WindowError> {
    let setup = egui_wgpu::WgpuSetupCreateNew {
        instance_descriptor: Gpu::instance_descriptor(),
        device_descriptor: Arc::new(|_| Gpu::device_descriptor()),
        ..egui_wgpu::WgpuSetupCreateNew::without_display_handle()
    };
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_app_id("octopaint")
            .with_inner_size(SIZE)
            .with_min_inner_size([720.0, 480.0]),
        wgpu_options: egui_wgpu::WgpuConfiguration { wgpu_setup: setup.into(), ..Default::default() },
        // It would add noise to the colours that the user is judging.
        dithering: false,
        ..Default::default()
    };
    let first = file.map(|path| Command::Open { path, resolution, branching: None });
    let ran = eframe::run_native(
        "Octopaint",
        options,
        Box::new(|context| {
            if let Some(window) = context.winit_window()
                && let Some(monitor) = window.current_monitor()
            {
                window.set_maximized(
                    monitor.size().to_logical::<f32>(monitor.scale_factor()).height < SIZE[1] + TRIM,
                );
            }
            Ok(Box::new(App::new(context, Shelf::open(Shelf::usual_folder()), first)))
        }),
    );
    ran.map_err(|error| match error {
        eframe::Error::Wgpu(_) => {
            WindowError::Gpu(GpuError::NoDriver("none can draw into a window".to_owned()))
        }
        // winit's own text begins with a place in its source.
        eframe::Error::WinitEventLoop(winit::error::EventLoopError::Os(error)) => {
            let text = error.to_string();
            WindowError::NoDisplay(text.split_once(": ").map_or(&*text, |(_, cause)| cause).to_owned())
        }
        other => WindowError::NoDisplay(other.to_string()),
    })
}
