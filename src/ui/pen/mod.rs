//! A pen's pressure. On Windows egui reports it as a touch just before the pointer's own event.
//! On Linux it reports nothing, so these modules ask the desktop, and add the same events.

mod wayland;
mod x11;

use egui::{Event, Pos2, RawInput, TouchDeviceId, TouchId, TouchPhase};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};

pub enum Pen {
    X11(x11::Pressures),
    Wayland(Box<wayland::Tablet>),
}

impl Pen {
    /// None if the desktop has no way to report one.
    pub fn open(context: &eframe::CreationContext) -> Option<Self> {
        let window = context.winit_window()?;
        match window.window_handle().ok()?.as_raw() {
            RawWindowHandle::Wayland(_) => wayland::Tablet::open(window).map(Box::new).map(Self::Wayland),
            _ => x11::Pressures::listen().ok().map(Self::X11),
        }
    }

    pub fn add_events(&mut self, ctx: &egui::Context, input: &mut RawInput) {
        match self {
            Self::X11(pressures) => pressures.add_events(&mut input.events),
            Self::Wayland(tablet) => tablet.add_events(ctx, &mut input.events),
        }
    }
}

/// With no pressure, it says that a pen is no longer in use.
fn touch(pos: Pos2, pressure: Option<f32>) -> Event {
    /// A touch with no force at all is taken for a finger's, which presses fully.
    const LIGHTEST: f32 = 1e-3;
    let phase = if pressure.is_some() { TouchPhase::Move } else { TouchPhase::End };
    Event::Touch {
        device_id: TouchDeviceId(0),
        id: TouchId(0),
        phase,
        pos,
        force: pressure.map(|pressure| pressure.max(LIGHTEST)),
    }
}
