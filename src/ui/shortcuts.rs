//! Each thing that has a key. Menus, tooltips and the help all take its name and key from here.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use super::{Action, Departure, Tab, brush_panel, file_flow::Purpose};
use crate::{
    editor::{Command, Editor, Navigation, Tool},
    paint::Brush,
    render::Shading,
    view::Side,
};

/// What one press of a bracket does to the radius.
const RADIUS_STEP: f64 = 1.2;

pub struct Shortcut {
    pub label: &'static str,
    pub keys: KeyboardShortcut,
    /// None while it cannot be done.
    pub action: fn(&Editor) -> Option<Action>,
}

impl Shortcut {
    pub fn tooltip(&self, ctx: &Context) -> String {
        format!("{}  ({})", self.label, self.key_text(ctx))
    }

    pub fn key_text(&self, ctx: &Context) -> String {
        let key = self.keys.logical_key;
        ctx.format_shortcut(&self.keys).replace(key.name(), key.symbol_or_name())
    }
}

const PLAIN: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

const fn key(
    label: &'static str,
    modifiers: Modifiers,
    key: Key,
    action: fn(&Editor) -> Option<Action>,
) -> Shortcut {
    Shortcut { label, keys: KeyboardShortcut::new(modifiers, key), action }
}

fn when_open(editor: &Editor, action: impl Into<Action>) -> Option<Action> {
    editor.document().ok().map(|_| action.into())
}

fn undo(editor: &Editor) -> Option<Action> {
    (editor.document().ok()?.history().can_undo()
        || editor.is_mid_stroke()
        || editor.liquid()?.is_under_way())
    .then_some(Command::Undo.into())
}

fn redo(editor: &Editor) -> Option<Action> {
    editor.document().ok()?.history().can_redo().then_some(Command::Redo.into())
}

fn resize(editor: &Editor, factor: f64) -> Option<Action> {
    let range = brush_panel::radius_range(editor.document().ok()?);
    let radius = (editor.brush().radius * factor).clamp(*range.start(), *range.end());
    Some(Command::brush(Brush { radius, ..*editor.brush() }).into())
}

fn look(editor: &Editor, side: Side) -> Option<Action> {
    when_open(editor, Navigation::Look(side))
}

pub const OPEN: Shortcut = key("Open…", COMMAND, Key::O, |_| Some(Action::Choose(Purpose::Open)));
pub const OPEN_PATH: Shortcut = key("Open by path…", COMMAND, Key::L, |_| Some(Action::TypePath));
pub const SAVE: Shortcut = key("Save", COMMAND, Key::S, |e| when_open(e, Action::Save));
pub const SAVE_AS: Shortcut =
    key("Save as…", COMMAND_SHIFT, Key::S, |e| when_open(e, Action::Choose(Purpose::Save)));
pub const CLOSE: Shortcut =
    key("Close", COMMAND, Key::W, |e| when_open(e, Action::Leave(Departure::By(Command::Close))));
pub const QUIT: Shortcut = key("Quit", COMMAND, Key::Q, |_| Some(Action::Leave(Departure::Quit)));
pub const UNDO: Shortcut = key("Undo", COMMAND, Key::Z, undo);
pub const REDO: Shortcut = key("Redo", COMMAND_SHIFT, Key::Z, redo);
pub const FILL_LAYER: Shortcut =
    key("Fill the layer", Modifiers::SHIFT, Key::F, |e| when_open(e, Command::Fill { color: None }));
pub const BRUSH: Shortcut = key("Brush", PLAIN, Key::B, |e| when_open(e, Command::Tool(Tool::Brush)));
pub const ERASER: Shortcut = key("Eraser", PLAIN, Key::E, |e| when_open(e, Command::Tool(Tool::Eraser)));
pub const PICKER: Shortcut =
    key("Colour picker", PLAIN, Key::I, |e| when_open(e, Command::Tool(Tool::Picker)));
pub const FILL: Shortcut = key("Fill", PLAIN, Key::G, |e| when_open(e, Command::Tool(Tool::Fill)));
pub const SMALLER: Shortcut =
    key("Smaller brush", PLAIN, Key::OpenBracket, |e| resize(e, RADIUS_STEP.recip()));
pub const LARGER: Shortcut = key("Larger brush", PLAIN, Key::CloseBracket, |e| resize(e, RADIUS_STEP));
pub const FRAME: Shortcut = key("Frame the model", PLAIN, Key::F, |e| when_open(e, Navigation::Frame));
pub const SIDES: [Shortcut; 6] = [
    key("Front", PLAIN, Key::Num1, |e| look(e, Side::Front)),
    key("Back", COMMAND, Key::Num1, |e| look(e, Side::Back)),
    key("Right", PLAIN, Key::Num3, |e| look(e, Side::Right)),
    key("Left", COMMAND, Key::Num3, |e| look(e, Side::Left)),
    key("Top", PLAIN, Key::Num7, |e| look(e, Side::Top)),
    key("Bottom", COMMAND, Key::Num7, |e| look(e, Side::Bottom)),
];
pub const PROJECTION: Shortcut = key("Perspective or orthographic", PLAIN, Key::Num5, |e| {
    when_open(e, Navigation::Orthographic(e.view().camera.ortho_height.is_none()))
});
pub const LIGHTING: Shortcut = key("Lit or unlit", PLAIN, Key::U, |e| {
    when_open(
        e,
        Command::shading(if e.settings().shading == Shading::Shaded {
            Shading::Unlit
        } else {
            Shading::Shaded
        }),
    )
});
pub const INSPECTOR: Shortcut = key("Inspector", PLAIN, Key::F3, |e| when_open(e, Action::ToggleInspector));
pub const CUT: Shortcut = key("Cut tab", PLAIN, Key::C, |e| when_open(e, Action::ToggleTab(Tab::Cut)));
pub const POUR: Shortcut = key("Pour", PLAIN, Key::P, |e| when_open(e, Command::Tool(Tool::Pour)));
pub const TAP: Shortcut = key("Tap", PLAIN, Key::T, |e| when_open(e, Command::Tool(Tool::Tap)));
pub const PLAY: Shortcut =
    key("Play or pause the liquid", PLAIN, Key::K, |e| when_open(e, Action::TogglePlaying));
pub const HELP: Shortcut = key("Mouse and keys", PLAIN, Key::F1, |_| Some(Action::ShowHelp));

const REDO_TOO: Shortcut = key("Redo", COMMAND, Key::Y, redo);
const CANCEL: Shortcut =
    key("Cancel the stroke", PLAIN, Key::Escape, |e| e.is_mid_stroke().then_some(Command::Cancel.into()));

#[rustfmt::skip]
pub const ALL: &[&Shortcut] = &[
    &BRUSH, &ERASER, &PICKER, &FILL, &POUR, &TAP, &PLAY, &FILL_LAYER, &SMALLER, &LARGER, &CANCEL, &UNDO, &REDO, &REDO_TOO,
    &FRAME, &SIDES[0], &SIDES[1], &SIDES[2], &SIDES[3], &SIDES[4], &SIDES[5], &PROJECTION, &LIGHTING, &CUT, &INSPECTOR,
    &OPEN, &OPEN_PATH, &SAVE, &SAVE_AS, &CLOSE, &QUIT, &HELP,
];

pub fn read(ctx: &Context, event: &Event, editor: &Editor) -> Option<Action> {
    let Event::Key { key, pressed: true, modifiers, .. } = *event else { return None };
    // Some keyboards need Shift or Alt for a bracket or a digit, so a spare one is allowed, and
    // the shortcut that asks for the most wins.
    let matching =
        ALL.iter().filter(|s| s.keys.logical_key == key && modifiers.matches_logically(s.keys.modifiers));
    let action = (matching.max_by_key(|shortcut| shortcut.keys.modifiers.shift)?.action)(editor)?;
    // A text field keeps its own keys, Undo among them.
    (!(ctx.text_edit_focused()
        && matches!(action, Action::Edit(_) | Action::ToggleTab(_) | Action::TogglePlaying)))
    .then_some(action)
}
