//! Each thing that has a key. Menus, tooltips and the help all take its name and key from here.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use super::{Action, Departure, Tab, paint::brush, purpose::Purpose};
use crate::{
    document::Way,
    editor::{Command, Editor, LayerChange, Navigation, Tool},
    layers::Layer,
    paint::{BrushChange, Confine, Feature, Symmetry},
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
const SHIFT: Modifiers = Modifiers::SHIFT;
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
    (editor.document().ok()?.history().next(Way::Undo).is_some()
        || editor.is_mid_stroke()
        || editor.liquid()?.is_under_way())
    .then_some(Command::Undo.into())
}

fn redo(editor: &Editor) -> Option<Action> {
    editor.document().ok()?.history().next(Way::Redo).is_some().then_some(Command::Redo.into())
}

fn resize(editor: &Editor, factor: f64) -> Option<Action> {
    let range = brush::radius_range(editor.brush(), editor.document().ok()?);
    let radius = (editor.brush().radius * factor).clamp(*range.start(), *range.end());
    Some(Command::from(BrushChange { radius: Some(radius), ..Default::default() }).into())
}

fn look(editor: &Editor, side: Side) -> Option<Action> {
    when_open(editor, Navigation::Look(side))
}

/// `command` is given the active layer, its index, and the topmost one's.
fn on_layer(
    editor: &Editor,
    command: impl FnOnce(&Layer, usize, usize) -> Option<Command>,
) -> Option<Action> {
    let skin = &editor.document().ok()?.active_model().skin;
    command(&skin.layers()[skin.active().layer], skin.active().layer, skin.layers().len() - 1)
        .map(Action::Edit)
}

fn mirror(editor: &Editor, across: fn(&mut Symmetry) -> &mut bool) -> Option<Action> {
    let mut symmetry = editor.document().ok()?.setup().symmetry;
    *across(&mut symmetry) ^= true;
    Some(Command::Symmetry(symmetry).into())
}

fn reload(editor: &Editor) -> Option<Action> {
    let known = editor.document().ok()?.active_model().source.path.is_some();
    Some(if known {
        Command::Reload { model: None, path: None }.into()
    } else {
        Action::Choose(Purpose::Reload)
    })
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
    key("Fill the layer", SHIFT, Key::F, |e| when_open(e, Command::Fill { color: None, only_shown: true }));
pub const BRUSH: Shortcut = key("Brush", PLAIN, Key::B, |e| when_open(e, Command::Tool(Tool::Brush)));
pub const ERASER: Shortcut = key("Eraser", PLAIN, Key::E, |e| when_open(e, Command::Tool(Tool::Eraser)));
pub const PICKER: Shortcut =
    key("Colour picker", PLAIN, Key::I, |e| when_open(e, Command::Tool(Tool::Picker)));
pub const FILL: Shortcut = key("Fill", PLAIN, Key::G, |e| {
    when_open(e, if e.tool() == Tool::Fill { Action::NextFill } else { Command::Tool(Tool::Fill).into() })
});
pub const SMUDGE: Shortcut = key("Smudge", PLAIN, Key::S, |e| when_open(e, Command::Tool(Tool::Smudge)));
pub const BLUR: Shortcut = key("Blur", SHIFT, Key::S, |e| when_open(e, Command::Tool(Tool::Blur)));
pub const CLONE: Shortcut = key("Clone", PLAIN, Key::N, |e| when_open(e, Command::Tool(Tool::Clone)));
pub const GRADIENT: Shortcut =
    key("Gradient", SHIFT, Key::G, |e| when_open(e, Command::Tool(Tool::Gradient)));
pub const DECAL: Shortcut =
    key("Decal or photo", PLAIN, Key::D, |e| when_open(e, Command::Tool(Tool::Decal)));
pub const PROJECT: Shortcut = key("Project the photo", SHIFT, Key::D, |e| when_open(e, Action::Project));
pub const REFINE: Shortcut = key("Refine", PLAIN, Key::R, |e| when_open(e, Command::Tool(Tool::Refine)));
pub const COARSEN: Shortcut = key("Coarsen", SHIFT, Key::R, |e| when_open(e, Command::Tool(Tool::Coarsen)));
pub const MOVE: Shortcut =
    key("Move, turn and scale", PLAIN, Key::M, |e| when_open(e, Command::Tool(Tool::Move)));
pub const MIRRORS: [Shortcut; 3] = [
    key("Mirror across X", PLAIN, Key::X, |e| mirror(e, |symmetry| &mut symmetry.x)),
    key("Mirror across Y", PLAIN, Key::Y, |e| mirror(e, |symmetry| &mut symmetry.y)),
    key("Mirror across Z", PLAIN, Key::Z, |e| mirror(e, |symmetry| &mut symmetry.z)),
];
pub const LOCK_PART: Shortcut = key("Keep strokes to one part", PLAIN, Key::L, |e| {
    let confine = e.document().ok()?.setup().confine;
    Some(Command::Confine(Confine { part: !confine.part, ..confine }).into())
});
pub const NEXT_FEATURE: Shortcut = key("Confine to the next feature", SHIFT, Key::L, |e| {
    let confine = e.document().ok()?.setup().confine;
    Some(
        Command::Confine(Confine {
            to: Feature::ALL[(confine.to as usize + 1) % Feature::ALL.len()],
            ..confine
        })
        .into(),
    )
});
pub const HIDE: Shortcut = key("Hide the part under the pointer", PLAIN, Key::H, |e| {
    when_open(e, Action::HidePointed { others: false })
});
pub const ISOLATE: Shortcut =
    key("Hide all other parts", SHIFT, Key::H, |e| when_open(e, Action::HidePointed { others: true }));
pub const SHOW_ALL: Shortcut =
    key("Show all parts", Modifiers::ALT, Key::H, |e| when_open(e, Command::ShowAll));

pub const ADD_LAYER: Shortcut =
    key("Add layer", COMMAND_SHIFT, Key::N, |e| when_open(e, Command::AddLayer { name: None }));
pub const DUPLICATE_LAYER: Shortcut =
    key("Duplicate layer", COMMAND, Key::J, |e| when_open(e, Command::DuplicateLayer { layer: None }));
pub const RAISE_LAYER: Shortcut = key("Raise layer", COMMAND, Key::CloseBracket, |e| {
    on_layer(e, |_, own, top| (own < top).then(|| Command::MoveLayer { layer: None, to: own + 1 }))
});
pub const LOWER_LAYER: Shortcut = key("Lower layer", COMMAND, Key::OpenBracket, |e| {
    on_layer(e, |_, own, _| Some(Command::MoveLayer { layer: None, to: own.checked_sub(1)? }))
});
pub const MERGE_LAYER: Shortcut = key("Merge down", COMMAND, Key::E, |e| {
    on_layer(e, |_, own, _| (own > 0).then_some(Command::MergeLayer { layer: None }))
});
pub const MASK: Shortcut = key("Add or remove the mask", COMMAND, Key::M, |e| {
    on_layer(e, |own, _, _| {
        Some(if own.mask.is_some() {
            Command::RemoveMask { layer: None }
        } else {
            Command::AddMask { layer: None }
        })
    })
});
pub const ALPHA_LOCK: Shortcut = key("Lock or unlock alpha", PLAIN, Key::A, |e| {
    on_layer(e, |own, _, _| {
        Some(Command::Layer(LayerChange { alpha_lock: Some(!own.settings.alpha_lock), ..Default::default() }))
    })
});
pub const REMOVE_LAYER: Shortcut = key("Delete layer", COMMAND, Key::Delete, |e| {
    on_layer(e, |_, _, top| (top > 0).then_some(Command::RemoveLayer { layer: None }))
});
pub const ADD_MODEL: Shortcut =
    key("Add a model…", COMMAND, Key::I, |e| when_open(e, Action::Choose(Purpose::AddModel)));
pub const RELOAD: Shortcut = key("Reload the mesh, and keep the paint", COMMAND, Key::R, reload);
pub const RELOAD_FROM: Shortcut =
    key("Reload the mesh from…", COMMAND_SHIFT, Key::R, |e| when_open(e, Action::Choose(Purpose::Reload)));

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
pub const EXPORT: Shortcut =
    key("Export…", COMMAND_SHIFT, Key::E, |e| when_open(e, Action::ToggleTab(Tab::Export)));
pub const PORTAL: Shortcut = key("Portal", PLAIN, Key::O, |e| when_open(e, Command::Tool(Tool::Portal)));
pub const LABEL: Shortcut = key("Label", SHIFT, Key::T, |e| when_open(e, Command::Tool(Tool::Label)));
pub const NEXT_MODE: Shortcut = key("Next view mode", PLAIN, Key::V, |e| {
    when_open(e, Command::shading(super::view_bar::mode_after(e.settings().shading)))
});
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
    &BRUSH, &ERASER, &SMUDGE, &BLUR, &CLONE, &PICKER, &FILL, &GRADIENT, &DECAL, &PROJECT, &REFINE, &COARSEN, &MOVE, &PORTAL, &LABEL,
    &MIRRORS[0], &MIRRORS[1], &MIRRORS[2], &LOCK_PART, &NEXT_FEATURE, &HIDE, &ISOLATE, &SHOW_ALL,
    &ADD_LAYER, &DUPLICATE_LAYER, &RAISE_LAYER, &LOWER_LAYER, &MERGE_LAYER, &MASK, &ALPHA_LOCK, &REMOVE_LAYER,
    &POUR, &TAP, &PLAY, &FILL_LAYER, &SMALLER, &LARGER, &CANCEL, &UNDO, &REDO, &REDO_TOO,
    &FRAME, &SIDES[0], &SIDES[1], &SIDES[2], &SIDES[3], &SIDES[4], &SIDES[5], &PROJECTION, &LIGHTING, &NEXT_MODE, &CUT, &INSPECTOR,
    &OPEN, &OPEN_PATH, &ADD_MODEL, &RELOAD, &RELOAD_FROM, &SAVE, &SAVE_AS, &EXPORT, &CLOSE, &QUIT, &HELP,
];

pub fn read(ctx: &Context, event: &Event, editor: &Editor) -> Option<Action> {
    let Event::Key { key, pressed: true, modifiers, .. } = *event else { return None };
    // Some keyboards need Shift or Alt for a bracket or a digit, so a spare one is allowed, and
    // the shortcut that asks for the most wins.
    let matching =
        ALL.iter().filter(|s| s.keys.logical_key == key && modifiers.matches_logically(s.keys.modifiers));
    let action = (matching
        .max_by_key(|shortcut| (shortcut.keys.modifiers.shift, shortcut.keys.modifiers.alt))?
        .action)(editor)?;
    // A text field keeps its own keys, Undo among them.
    let is_of_the_window = matches!(
        action,
        Action::Leave(_)
            | Action::Choose(_)
            | Action::TypePath
            | Action::Save
            | Action::ToggleInspector
            | Action::ShowHelp
    );
    (is_of_the_window || !ctx.text_edit_focused()).then_some(action)
}
