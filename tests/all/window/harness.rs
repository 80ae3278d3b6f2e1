//! The app with no screen, and what a user can do to it.

use crate::support::*;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2};
use egui_kittest::{
    Harness,
    kittest::{Queryable, by},
};
use octopaint::{
    editor::{Command, Editor},
    formats::settings::Folders,
    ui::App,
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

pub struct Window(pub Harness<'static, App>);

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Window {
    pub fn open(file: Option<PathBuf>) -> Self {
        Self::open_with(Folders::default(), file)
    }

    pub fn open_with(folders: Folders, file: Option<PathBuf>) -> Self {
        let builder = Harness::builder().with_size([1000.0, 760.0]).with_render_cursor(false).wgpu();
        let mut window = Self(builder.build_eframe(|context| {
            App::new(
                context,
                Editor::new(None).with_recovery(folders.recovery.clone()),
                folders,
                file.map(Command::open),
            )
        }));
        window.settle();
        window
    }

    /// A white ball in a saved project, which `studio` holds too.
    pub fn with_ball() -> (Self, Studio) {
        let mut studio = Studio::with(&ball(), 256);
        studio.run(r#"Save(path: "$/ball.ron")"#);
        (Self::open(Some(studio.path("ball.ron"))), studio)
    }

    pub fn settle(&mut self) {
        self.0.run_steps(2);
        while self.0.state().is_busy() {
            std::thread::sleep(Duration::from_millis(5));
            self.0.step();
        }
        self.0.run_steps(3);
    }

    pub fn editor(&self) -> &Editor {
        self.0.state().editor()
    }

    pub fn at(&self, from_middle: Vec2) -> Pos2 {
        self.0.state().viewport_rect().center() + from_middle
    }

    /// All in one frame, as on a slow machine.
    pub fn drag(&mut self, button: PointerButton, modifiers: Modifiers, path: &[Vec2]) {
        let path: Vec<Pos2> = path.iter().map(|&offset| self.at(offset)).collect();
        let click = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        let events = &mut self.0.input_mut().events;
        events.extend([Event::PointerMoved(path[0]), click(path[0], true)]);
        events.extend(path.iter().copied().map(Event::PointerMoved));
        events.extend([click(path[path.len() - 1], false), Event::PointerGone]);
        self.settle();
    }

    pub fn paint(&mut self, path: &[Vec2]) {
        self.drag(PointerButton::Primary, Modifiers::NONE, path);
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn click(&mut self, label: &str) {
        let control = || by().label(label).predicate(|node| node.role() != egui::Role::Label);
        self.0.get(control()).scroll_to_me();
        self.0.run_steps(8);
        self.0.get(control()).click();
        self.settle();
    }

    /// With no system picker, the offer gives way to the typed path by itself, in whichever frame that is found out.
    pub fn type_a_path_instead(&mut self) {
        self.0.query_by_label("Type a path instead").inspect(|offer| offer.click_accesskit());
        self.settle();
    }

    pub fn drop_file(&mut self, path: PathBuf) {
        self.0.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.settle();
    }

    pub fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    /// On the screen.
    pub fn colors<const N: usize>(&mut self, offsets: [Vec2; N]) -> [[u8; 3]; N] {
        let screen = self.0.render().unwrap();
        offsets
            .map(|offset| self.at(offset))
            .map(|at| screen[(at.x as u32, at.y as u32)].0[..3].try_into().unwrap())
    }
}
