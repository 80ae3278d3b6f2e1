//! Opening the window, and opening it again round the same editor when its GPU has failed.

use std::{
    cell::Cell,
    panic::resume_unwind,
    path::PathBuf,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use resvg::{tiny_skia::Pixmap, usvg};
use winit::{error::EventLoopError, event_loop::EventLoop, platform::run_on_demand::EventLoopExtRunOnDemand};

use super::{App, guard::Guard};
use crate::{
    editor::{Command, Editor},
    formats::{settings::Folders, shelf::Shelf},
    gpu::{Gpu, GpuError},
};

pub const ICON: &str = include_str!("../../assets/octopaint.svg");

/// Of the window at first, in points.
const SIZE: [f32; 2] = [1360.0, 840.0];
/// What the desktop's own bars and the window's title may take.
const TRIM: f32 = 56.0;
/// A GPU that fails so often in a row, each time this soon, is given up on.
const HOPELESS: (u32, Duration) = (4, Duration::from_secs(20));

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error(transparent)]
    Gpu(GpuError),
    #[error(
        "{0}, and the window cannot be opened again; the next start will offer any work that was not saved"
    )]
    GpuFailed(GpuError),
    #[error(
        "the window cannot be opened ({0}); start Octopaint on a desktop, or use `octopaint run` or `render`"
    )]
    NoDisplay(String),
}

impl From<EventLoopError> for WindowError {
    fn from(error: EventLoopError) -> Self {
        // winit's own text begins with a place in its source.
        let text = error.to_string();
        Self::NoDisplay(text.split_once(": ").map_or(&*text, |(_, cause)| cause).to_owned())
    }
}

/// Opens the editor, and returns when it is closed. However it ends, unsaved work is left for recovery.
pub fn run(file: Option<PathBuf>, resolution: Option<u32>) -> Result<(), WindowError> {
    let (folders, mut first, mut failures) =
        (Folders::usual(), file.map(|path| Command::Open { path, resolution, branching: None }), 0);
    let mut editor =
        Editor::new(None).with_shelf(Shelf::open(folders.brushes())).with_recovery(folders.recovery.clone());
    let (mut events, window, mut last_failure) =
        (EventLoop::with_user_event().build()?, Cell::new(None), None);
    loop {
        let ((heir, inheritance), since, earlier) = (mpsc::channel(), Instant::now(), window.take());
        let create = |context: &eframe::CreationContext| {
            window.set(context.winit_window().map(|window| window.id()));
            fit_the_screen(context);
            Ok(Box::new(App::new(context, editor, folders.clone(), first.take()).with_heir(heir)) as _)
        };
        let mut guard = Guard {
            eframe: Ok(eframe::create_native("Octopaint", options(), Box::new(create), &events)),
            earlier,
        };
        let ran = events.run_app_on_demand(&mut guard);
        let panic = guard.into_panic();
        let failed =
            inheritance.try_recv().ok().and_then(|editor: Editor| Some((editor.gpu_failure()?, editor)));
        let Some((failure, survivor)) = failed else {
            if let Some(panic) = panic {
                resume_unwind(panic);
            }
            ran?;
            let no_driver = GpuError::NoDriver("none can draw into a window".to_owned());
            return window
                .get()
                .map(drop)
                .ok_or(last_failure.map_or(WindowError::Gpu(no_driver), WindowError::GpuFailed));
        };
        failures = if since.elapsed() < HOPELESS.1 { failures + 1 } else { 1 };
        if failures >= HOPELESS.0 {
            return Err(WindowError::GpuFailed(failure));
        }
        (editor, last_failure) = (survivor, Some(failure));
    }
}

fn icon() -> egui::IconData {
    let tree = usvg::Tree::from_str(ICON, &Default::default(), &Default::default())
        .expect("the icon is a sound SVG");
    let (width, height) = tree.size().to_int_size().dimensions();
    let mut pixmap = Pixmap::new(width, height).expect("the icon has a size");
    resvg::render(&tree, Default::default(), &mut pixmap.as_mut());
    egui::IconData { rgba: pixmap.take_demultiplied(), width, height }
}

fn options() -> eframe::NativeOptions {
    let setup = egui_wgpu::WgpuSetupCreateNew {
        instance_descriptor: Gpu::instance_descriptor(),
        device_descriptor: Arc::new(|_| Gpu::device_descriptor()),
        ..egui_wgpu::WgpuSetupCreateNew::without_display_handle()
    };
    eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_app_id("octopaint")
            .with_icon(icon())
            .with_inner_size(SIZE)
            .with_min_inner_size([600.0, 300.0]),
        wgpu_options: egui_wgpu::WgpuConfiguration { wgpu_setup: setup.into(), ..Default::default() },
        // It would add noise to the colours that the user is judging.
        dithering: false,
        ..Default::default()
    }
}

fn fit_the_screen(context: &eframe::CreationContext) {
    if let Some(window) = context.winit_window()
        && let Some(monitor) = window.current_monitor()
    {
        let screen = monitor.size().to_logical::<f32>(monitor.scale_factor());
        _ = window.request_inner_size(winit::dpi::LogicalSize::new(
            SIZE[0].min(screen.width - 4.0),
            SIZE[1].min(screen.height - TRIM),
        ));
    }
}
