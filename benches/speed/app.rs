//! The whole app with no screen: from pointer events and commands, through egui, to the viewport's finished picture.

use std::{
    thread,
    time::{Duration, Instant},
};

use egui::{Event, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use octopaint::{
    document::Way,
    editor::{Command, Editor, parse_script},
    formats::settings::Folders,
    ui::App,
};

use super::{Result, SIZE, circle};

/// Between the frames that show a job's progress.
const PAUSE: Duration = Duration::from_millis(5);

const STROKE_FRAMES: u32 = 20;

pub struct Window {
    harness: Harness<'static, App>,
    /// The longest that the window's own thread has spent on a frame, in seconds, since this was last taken.
    pub held: f64,
}

impl Window {
    pub fn open(editor: Editor, first: Option<Command>) -> Result<Self> {
        let builder = Harness::builder().with_size(SIZE.as_vec2().to_array()).wgpu();
        let harness = builder.build_eframe(|context| App::new(context, editor, Folders::default(), first));
        let mut window = Self { harness, held: 0.0 };
        window.settle()?;
        window.compose()?;
        Ok(window)
    }

    pub fn editor(&self) -> &Editor {
        self.harness.state().editor()
    }

    /// Puts the viewport and the panels together, and reads that back.
    pub fn compose(&mut self) -> Result {
        Ok(self.harness.render().map(drop)?)
    }

    /// Its seconds, up to the viewport's finished picture. It fails if the window says that something did.
    pub fn frame(&mut self, events: impl IntoIterator<Item = Event>) -> Result<f64> {
        self.harness.input_mut().events.extend(events);
        self.frame_with(None)
    }

    fn frame_with(&mut self, command: Option<Command>) -> Result<f64> {
        let (start, ctx) = (Instant::now(), self.harness.ctx.clone());
        command.into_iter().for_each(|command| self.harness.state_mut().ask(&ctx, command));
        self.harness.step();
        self.held = self.held.max(start.elapsed().as_secs_f64());
        self.editor().wait()?;
        self.harness
            .state()
            .trouble()
            .map_or(Ok(start.elapsed().as_secs_f64()), |trouble| Err(trouble.into()))
    }

    fn settle(&mut self) -> Result {
        while self.harness.state().is_busy() {
            thread::sleep(PAUSE);
            self.frame([])?;
        }
        self.frame([])?;
        // An export or a file may come with remarks.
        if self.harness.query_by_label("OK").inspect(|ok| ok.click_accesskit()).is_some() {
            self.harness.run_steps(2);
        }
        Ok(())
    }

    /// As if a control had given it, until its result shows.
    pub fn apply(&mut self, command: Command) -> Result {
        self.frame_with(Some(command))?;
        self.settle()
    }

    pub fn script(&mut self, commands: &str) -> Result {
        parse_script(&format!("[{commands}]"))?.into_iter().try_for_each(|line| self.apply(line.command))
    }

    fn can_undo(&self) -> Result<bool> {
        Ok(self.editor().document()?.history().next(Way::Undo).is_some())
    }

    pub fn undo_all(&mut self) -> Result {
        while self.can_undo()? {
            self.apply(Command::Undo)?;
        }
        Ok(())
    }

    fn place(&self, step: u32) -> Pos2 {
        let offset = (circle(step) - SIZE.as_dvec2() / 2.0).as_vec2();
        self.harness.state().viewport_rect().center() + vec2(offset.x, offset.y)
    }

    /// [`Self::drag`] with the brush, where there is nothing to undo yet.
    pub fn paint(&mut self) -> Result<f64> {
        let seconds = self.drag(PointerButton::Primary, STROKE_FRAMES)?;
        Ok(self.can_undo()?.then_some(seconds).ok_or("the stroke painted nothing")?)
    }

    /// Along the circle. It gives the median of its frames.
    pub fn drag(&mut self, button: PointerButton, frames: u32) -> Result<f64> {
        let click = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        self.frame([Event::PointerMoved(self.place(0)), click(self.place(0), true)])?;
        let each = (1..=frames).map(|step| self.frame([Event::PointerMoved(self.place(step))]));
        let mut seconds = each.collect::<Result<Vec<f64>>>()?;
        self.frame([click(self.place(frames), false), Event::PointerGone])?;
        seconds.sort_by(f64::total_cmp);
        Ok(seconds[seconds.len() / 2])
    }
}
