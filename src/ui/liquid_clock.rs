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
    /// Whether its last command was to dry.
    dried: bool,
}

impl LiquidClock {
    /// The steps that are due. It keeps the window drawing for as long as anything can flow.
    pub fn tick(&mut self, ctx: &egui::Context, editor: &Editor, held: bool) -> Option<Command> {
        let tapped = editor.document().is_ok_and(|document| !document.setup().taps.is_empty());
        let under_way = editor.has_liquid();
        self.dried &= under_way;
        if self.paused || held || !(tapped || under_way) {
            self.given_until = None;
            return None;
        }
        ctx.request_repaint();
        // Drying is a command of its own, so that a long one shows its progress. If the run is still
        // there afterwards, that was cancelled or refused.
        if editor.liquid_is_spent() {
            self.paused = self.dried;
            self.dried ^= true;
            return self.dried.then_some(Command::Dry);
        }
        self.dried = false;
        let now = ctx.input(|input| input.time);
        let since = self.given_until.unwrap_or(now).max(now - MOST_STEPS_PER_FRAME / STEPS_PER_SECOND);
        let steps = ((now - since) * STEPS_PER_SECOND).floor();
        self.given_until = Some(since + steps / STEPS_PER_SECOND);
        (steps > 0.0).then_some(Command::Simulate { steps: steps as u32, dry: Some(false) })
    }
}
