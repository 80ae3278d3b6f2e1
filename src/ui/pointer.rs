//! From the pointer's events to commands.
//!
//! Every event is read, not one position a frame: a slow frame holds many moves, and a stroke must
//! follow them all.

use egui::{
    Context, CursorIcon, Event, Key, Modifiers, MouseWheelUnit, Order, PointerButton, Pos2, Rect, Vec2,
};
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

/// What an event is read against.
pub struct Surroundings<'a> {
    pub ctx: &'a Context,
    pub editor: &'a Editor,
    pub viewport: Rect,
    /// While a dialog or a menu is open, a drag may end but none begins.
    pub blocked: bool,
}

impl Surroundings<'_> {
    fn pixel(&self, position: Pos2) -> DVec2 {
        to_glam((position - self.viewport.min) * self.ctx.pixels_per_point())
    }

    /// Whether a position is over the picture itself, with no control in between.
    fn is_over(&self, position: Pos2) -> bool {
        let uncovered =
            || self.ctx.layer_id_at(position).is_none_or(|layer| layer.order == Order::Background);
        !self.blocked && self.editor.document().is_ok() && self.viewport.contains(position) && uncovered()
    }

    fn space_held(&self) -> bool {
        self.ctx.input(|input| input.key_down(Key::Space)) && !self.ctx.text_edit_focused()
    }
}

fn to_glam(vector: Vec2) -> DVec2 {
    DVec2::new(vector.x.into(), vector.y.into())
}

pub fn orbit(points: Vec2, around: Option<DVec3>) -> Navigation {
    Navigation::Orbit { degrees: to_glam(points) * DEGREES_PER_POINT, around }
}

impl Pointer {
    pub fn read(&mut self, event: &Event, around: &Surroundings) -> Option<Command> {
        let hover = || self.position.filter(|&position| self.drag.is_none() && around.is_over(position));
        match *event {
            Event::PointerButton { pos, button, pressed: true, modifiers }
                if self.drag.is_none() && around.is_over(pos) =>
            {
                self.position = Some(pos);
                self.press(button, modifiers, around.pixel(pos), around)
            }
            Event::PointerMoved(position) => self.move_to(position, around),
            Event::PointerButton { button, pressed: false, .. } if self.drag?.0 == button => self.release(),
            // The release may go to another window.
            Event::WindowFocused(false) => self.release(),
            Event::PointerGone if self.drag.is_none() => self.position.take().and(None),
            Event::Zoom(factor) => {
                Some(Navigation::Zoom { factor: factor.into(), at: around.pixel(hover()?) }.into())
            }
            Event::MouseWheel { unit, delta, modifiers, .. } => {
                Some(scroll(unit, delta, modifiers, hover()?, around).into())
            }
            _ => None,
        }
    }

    /// The pixel at which the brush's outline belongs.
    pub fn brush_pixel(&self, around: &Surroundings) -> Option<DVec2> {
        let shown = |&position: &Pos2| {
            self.drag.map_or_else(|| around.is_over(position), |drag| drag.1 == Drag::Tool)
        };
        self.position.filter(shown).map(|position| around.pixel(position))
    }

    pub fn icon(&self, around: &Surroundings) -> Option<CursorIcon> {
        match self.drag {
            Some((_, Drag::Orbit(_) | Drag::Pan)) => Some(CursorIcon::Grabbing),
            _ => self
                .brush_pixel(around)
                .map(|_| if around.space_held() { CursorIcon::Grab } else { CursorIcon::Crosshair }),
        }
    }

    fn press(
        &mut self,
        button: PointerButton,
        modifiers: Modifiers,
        pixel: DVec2,
        around: &Surroundings,
    ) -> Option<Command> {
        let navigating = button != PointerButton::Primary || modifiers.alt;
        let (drag, command) = if around.space_held() || navigating && modifiers.shift {
            (Drag::Pan, None)
        } else if navigating {
            (Drag::Orbit(around.editor.hit_at(pixel).map(|hit| hit.position)), None)
        } else if modifiers.command || around.editor.tool() == Tool::Picker {
            (Drag::Pick, Some(Command::Pick { pixel }))
        } else if around.editor.tool() == Tool::Fill {
            (Drag::Tool, around.editor.fill_at(pixel))
        } else {
            (Drag::Tool, Some(Command::Press { pixel }))
        };
        self.drag = Some((button, drag));
        command
    }

    fn move_to(&mut self, position: Pos2, around: &Surroundings) -> Option<Command> {
        let (last, pixel) = (self.position.replace(position).unwrap_or(position), around.pixel(position));
        Some(match self.drag?.1 {
            Drag::Tool => Command::Move { pixels: vec![pixel] },
            Drag::Pick => Command::Pick { pixel },
            Drag::Orbit(pivot) => orbit(position - last, pivot).into(),
            Drag::Pan => Navigation::Pan { from: around.pixel(last), to: pixel }.into(),
        })
    }

    fn release(&mut self) -> Option<Command> {
        (self.drag.take()?.1 == Drag::Tool).then_some(Command::Release)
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
