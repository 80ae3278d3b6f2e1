//! The line at the bottom: hints, news, a save's progress, and the model's size.

use egui::{Color32, Context, Label, RichText, Sides, Ui};

use super::{
    background::Running,
    dialogs, theme,
    wording::{grouped, sentence},
};
use crate::{
    editor::{Editor, Tool},
    layers::Channel,
};

const NOTICE_SECONDS: f64 = 6.0;

#[derive(Default)]
pub struct StatusBar {
    /// With its colour, and the time at which it goes.
    notice: Option<(String, Color32, f64)>,
}

impl StatusBar {
    pub fn tell(&mut self, ctx: &Context, text: String) {
        self.post(ctx, text, theme::STRONG);
    }

    pub fn warn(&mut self, ctx: &Context, text: String) {
        self.post(ctx, text, theme::WARNING);
    }

    pub fn warning(&self) -> Option<&str> {
        self.notice.as_ref().filter(|(_, color, _)| *color == theme::WARNING).map(|(text, ..)| &**text)
    }

    fn post(&mut self, ctx: &Context, text: String, color: Color32) {
        self.notice = Some((text, color, ctx.input(|input| input.time) + NOTICE_SECONDS));
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, running: Option<&Running>, part: Option<&str>) {
        let now = ui.input(|input| input.time);
        self.notice.take_if(|(_, _, until)| *until <= now);
        let (text, color) = match (&self.notice, editor.softened()) {
            (Some((text, color, until)), _) => {
                ui.ctx().request_repaint_after_secs((until - now) as f32);
                (sentence(text), *color)
            }
            (None, Some(warning)) => (sentence(&warning), theme::WARNING),
            (None, None) => part.map_or((hint(editor), theme::WEAK), |name| {
                (format!("Under the pointer: {name}"), theme::TEXT)
            }),
        };
        let left = |ui: &mut Ui| _ = ui.add(Label::new(RichText::new(text).color(color)).truncate());
        Sides::new().shrink_left().show(ui, left, |ui| match (running, editor.document()) {
            (Some(running), _) => {
                ui.add(dialogs::progress_bar(ui.ctx(), running).desired_width(140.0));
                ui.label(running.words().0);
            }
            (None, Ok(document)) => {
                let triangles = document.models().iter().map(|model| model.mesh().triangles().len()).sum();
                let resolution = document.active_model().skin.level().resolution();
                ui.weak(format!("{} triangles  ·  resolution {resolution}", grouped(triangles)));
            }
            (None, Err(_)) => {}
        });
    }
}

fn hint(editor: &Editor) -> String {
    let empty = editor
        .document()
        .is_ok_and(|document| *document.active_model().skin.active_channel() == Channel::default());
    let using = match editor.tool() {
        Tool::Smudge | Tool::Blur | Tool::Clone if empty => {
            "This tool works on the active layer, which is empty: choose one with paint"
        }
        Tool::Brush => "Drag to paint, with Shift in a straight line",
        Tool::Smudge => "Drag to smudge",
        Tool::Blur => "Drag to blur",
        Tool::Clone => "Ctrl-click what to copy, then drag to paint it",
        Tool::Refine => "Drag to make room for finer detail",
        Tool::Coarsen => "Drag to take refinement back",
        Tool::Gradient => "Drag from where the colour is full to where it ends",
        Tool::Decal => "Click to place the picture, and drag it or its corner",
        Tool::Move => "Click a model, and drag its gizmo",
        Tool::Portal => "Click a spot to open a window onto it, and drag the knobs of the frame and its twin",
        Tool::Label => "Click where a label is to point",
        Tool::Eraser => "Drag to erase",
        Tool::Picker => "Click to take a colour",
        Tool::Pour => "Drag to pour",
        Tool::Tap => "Click to set a tap running, or to turn it off",
        Tool::Fill => "Click the model to fill",
    };
    format!(
        "{using}  ·  Right-drag or Alt-drag to orbit, with Shift to pan  ·  Scroll to zoom  ·  F1 for more"
    )
}
