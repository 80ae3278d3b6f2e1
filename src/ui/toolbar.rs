//! The strip of tools.

use egui::Ui;

use super::{
    Action,
    icons::{self, Icon},
    shortcuts::{self as keys, Shortcut},
};
use crate::editor::{Editor, Tool};

pub const WIDTH: f32 = 84.0;
const BUTTON: f32 = 35.0;

type Button = (&'static Icon, &'static Shortcut, Option<Tool>);

const GROUPS: [&[Button]; 6] = [
    &[
        (&icons::BRUSH, &keys::BRUSH, Some(Tool::Brush)),
        (&icons::ERASER, &keys::ERASER, Some(Tool::Eraser)),
        (&icons::SMUDGE, &keys::SMUDGE, Some(Tool::Smudge)),
        (&icons::BLUR, &keys::BLUR, Some(Tool::Blur)),
        (&icons::CLONE, &keys::CLONE, Some(Tool::Clone)),
        (&icons::PICKER, &keys::PICKER, Some(Tool::Picker)),
    ],
    &[
        (&icons::FILL, &keys::FILL, Some(Tool::Fill)),
        (&icons::GRADIENT, &keys::GRADIENT, Some(Tool::Gradient)),
        (&icons::DECAL, &keys::DECAL, Some(Tool::Decal)),
    ],
    &[(&icons::POUR, &keys::POUR, Some(Tool::Pour)), (&icons::TAP, &keys::TAP, Some(Tool::Tap))],
    &[
        (&icons::REFINE, &keys::REFINE, Some(Tool::Refine)),
        (&icons::COARSEN, &keys::COARSEN, Some(Tool::Coarsen)),
        (&icons::MOVE, &keys::MOVE, Some(Tool::Move)),
    ],
    &[(&icons::PORTAL, &keys::PORTAL, Some(Tool::Portal)), (&icons::LABEL, &keys::LABEL, Some(Tool::Label))],
    &[(&icons::UNDO, &keys::UNDO, None), (&icons::REDO, &keys::REDO, None)],
];

pub fn show(ui: &mut Ui, editor: &Editor, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing = egui::Vec2::splat(2.0);
    for (index, group) in GROUPS.into_iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for pair in group.chunks(2) {
            ui.horizontal(|ui| {
                for &(icon, shortcut, tool) in pair {
                    icons::shortcut_button(
                        ui,
                        (icon, BUTTON),
                        shortcut,
                        tool == Some(editor.tool()),
                        editor,
                        actions,
                    );
                }
            });
        }
    }
}
