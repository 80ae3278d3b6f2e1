//! Turning the time that passes into whole steps of the liquid.

use crate::editor::{Command, Editor};

const STEPS_PER_SECOND: f64 = 120.0;

/// On a slow machine the liquid slows down, and the window stays usable.
const MOST_STEPS_PER_FRAME: f64 = 16.0;

#[derive(Default)]
pub struct LiquidClock {
    pub paused: bool,
    /// The time up to which steps have been given, while there are any to give.
    given_until: Option<f64>,
}

impl LiquidClock {
    /// The steps that are due. It keeps the window drawing for as long as anything can flow.
    pub fn tick(&mut self, ctx: &egui::Context, editor: &Editor, held: bool) -> Option<Command> {
        let tapped = editor.document().is_ok_and(|document| !document.setup().taps.is_empty());
        if self.paused || held || !(tapped || editor.liquid().is_some_and(|liquid| liquid.is_under_way())) {
            self.given_until = None;
            return None;
        }
        ctx.request_repaint();
        let now = ctx.input(|input| input.time);
        let since = self.given_until.unwrap_or(now).max(now - MOST_STEPS_PER_FRAME / STEPS_PER_SECOND);
        let steps = ((now - since) * STEPS_PER_SECOND).floor();
        self.given_until = Some(since + steps / STEPS_PER_SECOND);
        (steps > 0.0).then_some(Command::Simulate { steps: steps as u32 })
    }
}
