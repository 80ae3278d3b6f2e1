//! On Wayland a pen has a protocol of its own and does not move the pointer, so here it is made to.

use std::{sync::Arc, time::Duration};

use egui::{Event, Modifiers, PointerButton, Pos2};
use octotablet::{
    Builder, Manager,
    events::{Event as TabletEvent, ToolEvent},
};

use super::touch;

/// Its events do not wake the window, so while a tablet is plugged in they are asked for: this often
/// while the pen is near it, and while it is not.
const NEAR: Duration = Duration::from_millis(4);
const AWAY: Duration = Duration::from_millis(100);

pub struct Tablet {
    manager: Manager,
    stylus: Stylus,
}

/// The protocol reports in frames, within which the order means nothing.
#[derive(Default)]
struct Stylus {
    /// In the desktop's logical pixels, while it is near.
    position: Option<Pos2>,
    pressure: Option<f32>,
    /// What is held down now, and what was at the last frame.
    tip: bool,
    barrel: bool,
    pressed: Option<PointerButton>,
}

impl Tablet {
    pub fn open(window: &Arc<winit::window::Window>) -> Option<Self> {
        Some(Self { manager: Builder::new().build_shared(window).ok()?, stylus: Stylus::default() })
    }

    pub fn add_events(&mut self, ctx: &egui::Context, events: &mut Vec<Event>) {
        let (zoom, modifiers) = (ctx.zoom_factor(), ctx.input(|input| input.modifiers));
        for event in self.manager.pump().into_iter().flatten() {
            if let TabletEvent::Tool { event, .. } = event {
                self.stylus.read(event, (zoom, modifiers), events);
            }
        }
        if !self.manager.tablets().is_empty() {
            ctx.request_repaint_after(if self.stylus.position.is_some() { NEAR } else { AWAY });
        }
    }
}

impl Stylus {
    fn read(&mut self, event: ToolEvent, (zoom, modifiers): (f32, Modifiers), events: &mut Vec<Event>) {
        match event {
            ToolEvent::Pose(pose) => {
                (self.position, self.pressure) = (Some(Pos2::from(pose.position) / zoom), pose.pressure.get())
            }
            ToolEvent::Down => self.tip = true,
            ToolEvent::Up => self.tip = false,
            ToolEvent::Button { pressed, .. } => self.barrel = pressed,
            ToolEvent::Frame(_) => self.report(modifiers, events),
            ToolEvent::Out | ToolEvent::Removed => {
                (self.tip, self.barrel, self.pressure) = (false, false, None);
                self.report(modifiers, events);
                events.extend(self.position.take().map(|_| Event::PointerGone));
            }
            ToolEvent::Added | ToolEvent::In { .. } => {}
        }
    }

    /// A button on the barrel is the right mouse button, which orbits.
    fn report(&mut self, modifiers: Modifiers, events: &mut Vec<Event>) {
        let Some(pos) = self.position else { return };
        let now = [(self.barrel, PointerButton::Secondary), (self.tip, PointerButton::Primary)]
            .into_iter()
            .find_map(|(down, button)| down.then_some(button));
        let changed = |button: Option<PointerButton>, pressed| {
            button.filter(|_| now != self.pressed).map(|button| Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers,
            })
        };
        events.extend(
            changed(self.pressed, false)
                .into_iter()
                .chain([touch(pos, self.pressure), Event::PointerMoved(pos)])
                .chain(changed(now, true)),
        );
        self.pressed = now;
    }
}

#[cfg(test)]
mod tests {
    use octotablet::{axis::Pose, util::NicheF32};

    use super::*;

    #[test]
    fn a_pen_presses_where_its_frame_says_and_lets_go_when_it_leaves() {
        let pose =
            Pose { position: [20.0, 40.0], pressure: NicheF32::new_some(0.5).unwrap(), ..Pose::default() };
        let (mut stylus, mut events, pos, modifiers) =
            (Stylus::default(), Vec::new(), Pos2::new(10.0, 20.0), Modifiers::NONE);
        for event in [
            ToolEvent::Down,
            ToolEvent::Pose(pose),
            ToolEvent::Frame(None),
            ToolEvent::Out,
            ToolEvent::Frame(None),
        ] {
            stylus.read(event, (2.0, modifiers), &mut events);
        }
        let click =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
        let moved = || Event::PointerMoved(pos);
        assert_eq!(
            events,
            [
                touch(pos, Some(0.5)),
                moved(),
                click(true),
                click(false),
                touch(pos, None),
                moved(),
                Event::PointerGone
            ]
        );
    }
}
