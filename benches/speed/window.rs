//! The whole app: from pointer events, through egui, to the finished picture of the window.

use std::{process, time::Instant};

use egui::{Event, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use octopaint::{
    editor::{Command, Editor},
    formats::settings::Folders,
    ui::App,
};

use super::{Bench, Result, SIZE, Wait, circle};

struct Window(Harness<'static, App>);

impl Window {
    fn open(first: Option<Command>) -> Result<Self> {
        let builder = Harness::builder().with_size(SIZE.as_vec2().to_array()).wgpu();
        let mut window = Self(
            builder.build_eframe(|context| App::new(context, Editor::new(None), Folders::default(), first)),
        );
        while window.0.state().is_busy() {
            std::thread::sleep(std::time::Duration::from_millis(1));
            window.0.step();
        }
        window.frame([])?;
        window.0.render()?;
        Ok(window)
    }

    /// Its seconds, up to the viewport's finished picture. Putting that and the panels on the screen is timed apart.
    fn frame(&mut self, events: impl IntoIterator<Item = Event>) -> Result<f64> {
        let start = Instant::now();
        self.0.input_mut().events.extend(events);
        self.0.step();
        self.0.state().editor().wait()?;
        Ok(start.elapsed().as_secs_f64())
    }

    fn place(&self, step: u32) -> Pos2 {
        let offset = (circle(step) - SIZE.as_dvec2() / 2.0).as_vec2();
        self.0.state().viewport_rect().center() + vec2(offset.x, offset.y)
    }

    /// The median of its frames.
    fn drag(&mut self, button: PointerButton, frames: u32) -> Result<f64> {
        let click = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        self.frame([Event::PointerMoved(self.place(0)), click(self.place(0), true)])?;
        let each = (1..=frames).map(|step| self.frame([Event::PointerMoved(self.place(step))]));
        let mut seconds = each.collect::<Result<Vec<f64>>>()?;
        self.frame([click(self.place(frames), false)])?;
        seconds.sort_by(f64::total_cmp);
        Ok(seconds[seconds.len() / 2])
    }
}

pub fn window(bench: &mut Bench) -> Result {
    bench.wait = Wait::Job;
    let version = || process::Command::new(env!("CARGO_BIN_EXE_octopaint")).arg("--version").output();
    bench.time("start the program and end it", |_| Ok(()), |_| Ok(version().map(drop)?))?;
    bench.time("open the GPU and show the start screen", |_| Ok(()), |_| Window::open(None).map(drop))?;
    let model = Command::open(&bench.model);
    bench.time(
        "the same, and show the model",
        |_| Ok(()),
        |_| Window::open(Some(model.clone())).map(drop),
    )?;

    let mut window = Window::open(Some(Command::open(bench.painted()?)))?;
    bench.wait = Wait::Frame;
    window.frame([])?;
    bench.note("a frame in which nothing happens", window.frame([])?);
    bench.note("a frame of a stroke with the first brush", window.drag(PointerButton::Primary, 40)?);
    bench.note("a frame of orbiting", window.drag(PointerButton::Secondary, 3)?);
    let start = Instant::now();
    window.0.render()?;
    bench.note("compose the window, and read it back", start.elapsed().as_secs_f64());
    Ok(())
}
