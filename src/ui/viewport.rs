//! The picture of the model, as a texture that egui shows pixel for pixel.

use std::time::{Duration, Instant};

use egui::{Color32, Context, Event, Rect, Sense, TextureId, Ui, emath::GuiRounding, pos2};
use glam::{DVec2, UVec2};

use super::{
    Action,
    paint::ToolOptions,
    pointer::{Pointer, Surroundings},
};
use crate::{
    editor::{Command, CommandError, Editor},
    gpu::Gpu,
};

const BAKING_POLL: Duration = Duration::from_millis(100);

pub struct Viewport {
    render_state: egui_wgpu::RenderState,
    rect: Rect,
    pointer: Pointer,
    /// egui's name for the editor's picture, and the picture that it stands for.
    texture: Option<(TextureId, wgpu::TextureView)>,
}

impl Viewport {
    pub fn new(render_state: egui_wgpu::RenderState) -> Self {
        Self { render_state, rect: Rect::NOTHING, pointer: Pointer::default(), texture: None }
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// Where the pointer is, if it is within the picture.
    pub fn pointer_pixel(&self, ctx: &Context) -> Option<DVec2> {
        let position = ctx.pointer_hover_pos().filter(|&at| self.rect.contains(at))?;
        Some(super::handles::pixel_in(self.rect, ctx, position))
    }

    /// The ends of the gradient that is being drawn, if one is.
    pub fn gradient(&self) -> Option<[egui::Pos2; 2]> {
        self.pointer.gradient()
    }

    /// Takes all the room that is left, and asks for a picture of that size.
    pub fn lay_out(&mut self, ui: &mut Ui, editor: &Editor) -> Vec<Action> {
        self.rect = ui.max_rect().round_to_pixels(ui.pixels_per_point());
        // Being a widget, it takes the keyboard's focus from a text field when it is clicked.
        ui.allocate_rect(self.rect, Sense::CLICK | Sense::DRAG);
        let size = (self.rect.size() * ui.pixels_per_point()).round();
        let size =
            UVec2::new(size.x as u32, size.y as u32).clamp(UVec2::ONE, UVec2::splat(Gpu::LARGEST_PICTURE));
        (size != editor.view().size).then(|| Command::resize(size).into()).into_iter().collect()
    }

    pub fn read(
        &mut self,
        ctx: &Context,
        event: &Event,
        (editor, options): (&Editor, &ToolOptions),
        blocked: bool,
    ) -> Vec<Command> {
        self.pointer.read(event, &Surroundings { ctx, editor, options, viewport: self.rect, blocked })
    }

    /// If anything was drawn and `timed` is set, waits for the GPU and returns how long it all took.
    pub fn show(
        &mut self,
        ui: &Ui,
        (editor, options): (&mut Editor, &ToolOptions),
        blocked: bool,
        timed: bool,
    ) -> Result<Option<Duration>, CommandError> {
        let around = Surroundings { ctx: ui.ctx(), editor, options, viewport: self.rect, blocked };
        if let Some(icon) = self.pointer.icon(&around) {
            ui.ctx().set_cursor_icon(icon);
        }
        let brush_pixel = self.pointer.brush_pixel(&around);
        // Waiting first keeps the last frame's interface out of the figure.
        let start = timed.then(|| editor.wait().map(|()| Instant::now())).transpose()?;
        let drew = editor.draw(brush_pixel, ui.pixels_per_point())?;
        if editor.display().is_some_and(|display| display.is_baking()) {
            ui.ctx().request_repaint_after(BAKING_POLL);
        }
        let time = start.filter(|_| drew).map(|start| editor.wait().map(|()| start.elapsed())).transpose()?;
        if let Some(picture) = editor.display().and_then(|display| display.picture()) {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(self.register(picture), self.rect, whole, Color32::WHITE);
        }
        Ok(time)
    }

    fn register(&mut self, picture: &wgpu::TextureView) -> TextureId {
        let mut renderer = self.render_state.renderer.write();
        if let Some((old, _)) = self.texture.take_if(|(_, known)| known != picture) {
            renderer.free_texture(&old);
        }
        let register = || {
            (
                renderer.register_native_texture(
                    &self.render_state.device,
                    picture,
                    wgpu::FilterMode::Nearest,
                ),
                picture.clone(),
            )
        };
        self.texture.get_or_insert_with(register).0
    }
}
