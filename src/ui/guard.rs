//! Running eframe so that a panic ends its window and not the event loop, which can be made only once.
//! egui draws on the editor's GPU, and panics if that fails under it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use eframe::{EframeWinitApplication, UserEvent};
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, StartCause, WindowEvent},
    event_loop::ActiveEventLoop,
    window::WindowId,
};

pub struct Guard<'a> {
    /// Or the panic that ended it.
    pub eframe: std::thread::Result<EframeWinitApplication<'a>>,
    /// Its last events may still come, and would close this one.
    pub earlier: Option<WindowId>,
}

impl<'a> Guard<'a> {
    pub fn into_panic(self) -> Option<Box<dyn std::any::Any + Send>> {
        self.eframe.err()
    }

    fn pass(&mut self, events: &ActiveEventLoop, handle: impl FnOnce(&mut EframeWinitApplication<'a>)) {
        if let Ok(eframe) = &mut self.eframe
            && let Err(panic) = catch_unwind(AssertUnwindSafe(|| handle(eframe)))
        {
            self.eframe = Err(panic);
            events.exit();
        }
    }
}

impl ApplicationHandler<UserEvent> for Guard<'_> {
    fn window_event(&mut self, events: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        if self.earlier != Some(window) {
            self.pass(events, |eframe| eframe.window_event(events, window, event));
        }
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.pass(events, |eframe| eframe.resumed(events));
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        self.pass(events, |eframe| eframe.new_events(events, cause));
    }

    fn user_event(&mut self, events: &ActiveEventLoop, event: UserEvent) {
        self.pass(events, |eframe| eframe.user_event(events, event));
    }

    fn device_event(&mut self, events: &ActiveEventLoop, device: DeviceId, event: DeviceEvent) {
        self.pass(events, |eframe| eframe.device_event(events, device, event));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.pass(events, |eframe| eframe.about_to_wait(events));
    }

    fn suspended(&mut self, events: &ActiveEventLoop) {
        self.pass(events, |eframe| eframe.suspended(events));
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.pass(events, |eframe| eframe.exiting(events));
    }
}
