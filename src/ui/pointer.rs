//! From the pointer's events to commands.
//!
//! Every event is read, not one position a frame: a slow frame holds many moves, and a stroke must
//! follow them all.

use egui::{CursorIcon, Event, Modifiers, MouseWheelUnit, PointerButton, Pos2, Rect, Vec2};
use glam::{DVec2, DVec3};

use crate::editor::{Command, Editor, Navigation, Tool};

const DEGREES_PER_POINT: f64 = 0.4;
const ZOOM_PER_LINE: f64 = 1.18;
const ZOOM_PER_POINT: f64 = 1.005;

pub const HELP: [(&str, &str); 6] = [
    ("Use the tool", "Left button"),
    ("Take a colour", "Ctrl + click"),
    ("Orbit", "Right or middle drag, Alt + drag"),
    ("Pan", "The same with Shift, Space + drag"),
    ("Zoom to the cursor", "Wheel, pinch, Ctrl + two fingers"),
    ("Orbit, or with Shift pan", "Two fingers on a trackpad"),
];

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    Tool,
    Pick,
    /// Round the point that was under the pointer, if there was one.
    Orbit(Option<DVec3>),
    Pan,
}

#[derive(Default)]
pub struct Pointer {
    position: Option<Pos2>,
    drag: Option<(PointerButton, Drag)>,
}

/// What one frame's events are read against.
pub struct Surroundings<'a> {
    pub editor: &'a Editor,
    pub viewport: Rect,
    pub pixels_per_point: f32,
    pub space_held: bool,
    /// Whether a position is over the viewport itself, with nothing in between.
    pub is_over: &'a dyn Fn(Pos2) -> bool,
}

impl Surroundings<'_> {
    fn pixel(&self, position: Pos2) -> DVec2 {
        to_glam((position - self.viewport.min) * self.pixels_per_point)
    }
}

fn to_glam(vector: Vec2) -> DVec2 {
    DVec2::new(vector.x.into(), vector.y.into())
}

pub fn orbit(points: Vec2, around: Option<DVec3>) -> Navigation {
    Navigation::Orbit { degrees: to_glam(points) * DEGREES_PER_POINT, around }
}

impl Pointer {
    /// For a pointer that came while there was no viewport to tell.
    pub fn assume_at(&mut self, position: Option<Pos2>) {
        self.position = self.position.or(position);
    }

    pub fn read(&mut self, event: &Event, around: &Surroundings, commands: &mut Vec<Command>) {
        let hover = self.position.filter(|&position| self.drag.is_none() && (around.is_over)(position));
        match *event {
            Event::PointerButton { pos, button, pressed: true, modifiers }
                if self.drag.is_none() && (around.is_over)(pos) =>
            {
                self.position = Some(pos);
                self.press(button, modifiers, around.pixel(pos), around, commands);
            }
            Event::PointerMoved(position) => self.move_to(position, around, commands),
            Event::PointerButton { button, pressed: false, .. }
                if self.drag.is_some_and(|drag| drag.0 == button) =>
            {
                self.release(commands);
            }
            // The release may go to another window.
            Event::WindowFocused(false) => self.release(commands),
            Event::PointerGone if self.drag.is_none() => self.position = None,
            Event::Zoom(factor) => {
                commands.extend(hover.map(|at| {
                    Command::Navigate(Navigation::Zoom { factor: factor.into(), at: around.pixel(at) })
                }));
            }
            Event::MouseWheel { unit, delta, modifiers, .. } => {
                commands
                    .extend(hover.map(|at| Command::Navigate(scroll(unit, delta, modifiers, at, around))));
            }
            _ => {}
        }
    }

    /// The pixel at which the brush's outline belongs.
    pub fn brush_pixel(&self, around: &Surroundings) -> Option<DVec2> {
        let shown = |&position: &Pos2| {
            self.drag.map_or_else(|| (around.is_over)(position), |drag| drag.1 == Drag::Tool)
        };
        self.position.filter(shown).map(|position| around.pixel(position))
    }

    pub fn icon(&self, around: &Surroundings) -> Option<CursorIcon> {
        match self.drag {
            Some((_, Drag::Orbit(_) | Drag::Pan)) => Some(CursorIcon::Grabbing),
            _ => self
                .brush_pixel(around)
                .map(|_| if around.space_held { CursorIcon::Grab } else { CursorIcon::Crosshair }),
        }
    }

    fn press(
        &mut self,
        button: PointerButton,
        modifiers: Modifiers,
        pixel: DVec2,
        around: &Surroundings,
        commands: &mut Vec<Command>,
    ) {
        let navigating = button != PointerButton::Primary || modifiers.alt;
        let drag = if around.space_held || navigating && modifiers.shift {
            Drag::Pan
        } else if navigating {
            Drag::Orbit(around.editor.hit_at(pixel).map(|hit| hit.position))
        } else if modifiers.command || around.editor.tool() == Tool::Picker {
            commands.push(Command::Pick { pixel });
            Drag::Pick
        } else {
            commands.push(Command::Press { pixel });
            Drag::Tool
        };
        self.drag = Some((button, drag));
    }

    fn move_to(&mut self, position: Pos2, around: &Surroundings, commands: &mut Vec<Command>) {
        let (last, pixel) = (self.position.replace(position).unwrap_or(position), around.pixel(position));
        match (self.drag.map(|drag| drag.1), commands.last_mut()) {
            (None, _) => {}
            // A frame's moves are painted together.
            (Some(Drag::Tool), Some(Command::Move { pixels })) => pixels.push(pixel),
            (Some(Drag::Tool), _) => commands.push(Command::Move { pixels: vec![pixel] }),
            (Some(Drag::Pick), _) => commands.push(Command::Pick { pixel }),
            (Some(Drag::Orbit(pivot)), _) => commands.push(Command::Navigate(orbit(position - last, pivot))),
            (Some(Drag::Pan), _) => {
                commands.push(Command::Navigate(Navigation::Pan { from: around.pixel(last), to: pixel }))
            }
        }
    }

    fn release(&mut self, commands: &mut Vec<Command>) {
        if let Some((_, Drag::Tool)) = self.drag.take() {
            commands.push(Command::Release);
        }
    }
}

/// A wheel counts lines, and a trackpad points.
fn scroll(
    unit: MouseWheelUnit,
    delta: Vec2,
    modifiers: Modifiers,
    at: Pos2,
    around: &Surroundings,
) -> Navigation {
    let zoom =
        |per_unit: f64| Navigation::Zoom { factor: per_unit.powf(delta.y.into()), at: around.pixel(at) };
    match unit {
        MouseWheelUnit::Line | MouseWheelUnit::Page => zoom(ZOOM_PER_LINE),
        MouseWheelUnit::Point if modifiers.command || modifiers.ctrl => zoom(ZOOM_PER_POINT),
        MouseWheelUnit::Point if modifiers.shift => {
            Navigation::Pan { from: around.pixel(at), to: around.pixel(at + delta) }
        }
        MouseWheelUnit::Point => orbit(delta, None),
    }
}
