//! From the pointer's events to commands.
//!
//! Every event is read, not one position a frame: a slow frame holds many moves, and a stroke must
//! follow them all.

use egui::{
    Context, CursorIcon, Event, Key, Modifiers, MouseWheelUnit, Order, PointerButton, Pos2, Rect, TouchPhase,
    Vec2,
};
use glam::{DVec2, DVec3};

use super::paint::ToolOptions;
use crate::editor::{Command, Editor, Navigation, Tool};

const DEGREES_PER_POINT: f64 = 0.4;
const ZOOM_PER_LINE: f64 = 1.18;
const ZOOM_PER_POINT: f64 = 1.005;

pub const HELP: [(&str, &str); 7] = [
    ("Use the tool", "Left button"),
    ("Straight line", "Shift + drag, or Shift + click"),
    ("Take a colour, or a clone's source", "Ctrl + click"),
    ("Orbit", "Right or middle drag, Alt + drag"),
    ("Pan", "The same with Shift, Space + drag"),
    ("Zoom to the cursor", "Wheel, pinch, Ctrl + two fingers"),
    ("Orbit, or with Shift pan", "Two fingers on a trackpad"),
];

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    Tool,
    Pick,
    /// From this place.
    Gradient(Pos2),
    /// With the way from the pointer to its middle, in pixels.
    Decal(DVec2),
    /// Round the point that was under the pointer, if there was one.
    Orbit(Option<DVec3>),
    Pan,
}

#[derive(Default)]
pub struct Pointer {
    position: Option<Pos2>,
    drag: Option<(PointerButton, Drag)>,
    /// Of a pen, while it touches.
    pressure: Option<f32>,
}

/// What an event is read against.
pub struct Surroundings<'a> {
    pub ctx: &'a Context,
    pub editor: &'a Editor,
    pub viewport: Rect,
    pub options: &'a ToolOptions,
    /// While a dialog or a menu is open, a drag may end but none begins.
    pub blocked: bool,
}

impl Surroundings<'_> {
    fn pixel(&self, position: Pos2) -> DVec2 {
        super::handles::pixel_in(self.viewport, self.ctx, position)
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
    pub fn read(&mut self, event: &Event, around: &Surroundings) -> Vec<Command> {
        let hover = || self.position.filter(|&position| self.drag.is_none() && around.is_over(position));
        let command = match *event {
            Event::PointerButton { pos, button, pressed: true, modifiers }
                if self.drag.is_none() && around.is_over(pos) =>
            {
                self.position = Some(pos);
                return self.press(button, modifiers, pos, around);
            }
            Event::PointerButton { button, pressed: false, .. }
                if self.drag.is_some_and(|drag| drag.0 == button) =>
            {
                return self.release(around);
            }
            // The release may go to another window.
            Event::WindowFocused(false) => return self.release(around),
            Event::PointerMoved(position) => self.move_to(position, around),
            // It comes before the pointer's own event for the same movement. A finger has no force.
            Event::Touch { phase, force, .. } => {
                let touches = matches!(phase, TouchPhase::Start | TouchPhase::Move);
                self.pressure = force.filter(|force| touches && *force > 0.0).map(|force| force.min(1.0));
                None
            }
            Event::PointerGone if self.drag.is_none() => self.position.take().and(None),
            Event::Zoom(factor) => {
                hover().map(|at| Navigation::Zoom { factor: factor.into(), at: around.pixel(at) }.into())
            }
            Event::MouseWheel { unit, delta, modifiers, .. } => {
                hover().map(|at| scroll(unit, delta, modifiers, at, around).into())
            }
            _ => None,
        };
        command.into_iter().collect()
    }

    /// The ends of the gradient that is being drawn, if one is.
    pub fn gradient(&self) -> Option<[Pos2; 2]> {
        if let (_, Drag::Gradient(from)) = self.drag? { Some([from, self.position?]) } else { None }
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
        position: Pos2,
        around: &Surroundings,
    ) -> Vec<Command> {
        let (Surroundings { editor, options, .. }, pixel) = (around, around.pixel(position));
        let (navigating, hit) = (button != PointerButton::Primary || modifiers.alt, || editor.hit_at(pixel));
        let (drag, commands) = match editor.tool() {
            _ if around.space_held() || navigating && modifiers.shift => (Some(Drag::Pan), Vec::new()),
            _ if navigating => (
                Some(Drag::Orbit(
                    editor.document().ok().and_then(|document| document.point_under(editor.view(), pixel)),
                )),
                Vec::new(),
            ),
            Tool::Clone if modifiers.command => {
                (None, hit().map(|hit| Command::CloneFrom { at: hit.position }).into_iter().collect())
            }
            tool if modifiers.command || tool == Tool::Picker => {
                (Some(Drag::Pick), vec![Command::Pick { pixel }])
            }
            Tool::Fill => (None, options.fill.fill_at(editor, pixel)),
            Tool::Gradient => (Some(Drag::Gradient(position)), Vec::new()),
            Tool::Move => (
                None,
                hit().map(|hit| Command::SelectModel { model: hit.canvas.model }).into_iter().collect(),
            ),
            Tool::Decal => {
                let (grip, command) = options.decal.press(editor, pixel).unzip();
                (grip.map(Drag::Decal), command.flatten().into_iter().collect())
            }
            _ => (
                Some(Drag::Tool),
                vec![Command::Press { pixel, pressure: self.pressure, straight: modifiers.shift }],
            ),
        };
        self.drag = drag.map(|drag| (button, drag));
        commands
    }

    fn move_to(&mut self, position: Pos2, around: &Surroundings) -> Option<Command> {
        let (last, pixel) = (self.position.replace(position).unwrap_or(position), around.pixel(position));
        Some(match self.drag?.1 {
            Drag::Tool => {
                Command::Move { pixels: vec![pixel], pressures: vec![self.pressure.unwrap_or(1.0)] }
            }
            Drag::Pick => Command::Pick { pixel },
            Drag::Gradient(_) => return None,
            Drag::Decal(grip) => around.options.decal.move_to(around.editor, pixel + grip)?,
            Drag::Orbit(pivot) => orbit(position - last, pivot).into(),
            Drag::Pan => Navigation::Pan { from: around.pixel(last), to: pixel }.into(),
        })
    }

    fn release(&mut self, around: &Surroundings) -> Vec<Command> {
        match (self.gradient(), self.drag.take()) {
            (Some(ends), _) => around.options.fill.gradient(around.editor, ends.map(|end| around.pixel(end))),
            (_, Some((_, Drag::Tool))) => vec![Command::Release],
            _ => Vec::new(),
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
