//! The decal tool: its picture and settings, its gizmo, and the photo that is laid over the view.

use std::path::PathBuf;

use egui::{Color32, ColorImage, Context, Image, Rect, TextureHandle, Ui, pos2, vec2};
use glam::{DVec2, DVec3};

use crate::{
    document::Document,
    editor::{Command, Decal, Editor, PlacedDecal},
    formats::{self, FileError},
    ui::{
        Action,
        fields::{Percent, choices},
        handles::Screen,
        purpose::Purpose,
        shortcuts as keys, theme,
    },
};

/// The longer side of the picture as the window shows it, in pixels.
const PREVIEW: u32 = 1536;

pub struct DecalOptions {
    picture: Option<(PathBuf, TextureHandle)>,
    /// Whether the picture is to be projected from the view.
    as_photo: bool,
    /// As a share of the scene.
    width: f64,
    angle: f64,
    opacity: f32,
}

impl Default for DecalOptions {
    fn default() -> Self {
        Self { picture: None, as_photo: false, width: 0.2, angle: 0.0, opacity: 1.0 }
    }
}

fn amend(decal: Decal) -> Command {
    Command::Amend(Box::new(Command::Decal(decal)))
}

impl DecalOptions {
    pub fn choose(&mut self, ctx: &Context, path: PathBuf) -> Result<(), FileError> {
        let whole = image::DynamicImage::from(formats::read_picture(&path)?);
        let small = if whole.width().max(whole.height()) > PREVIEW {
            whole.thumbnail(PREVIEW, PREVIEW)
        } else {
            whole
        }
        .into_rgba8();
        let image =
            ColorImage::from_rgba_unmultiplied([small.width() as usize, small.height() as usize], &small);
        self.picture = Some((path, ctx.load_texture("decal", image, Default::default())));
        Ok(())
    }

    /// The last decal, while it is of this picture and can still be changed.
    fn live<'a>(&self, editor: &'a Editor) -> Option<&'a PlacedDecal> {
        editor.live_decal().filter(|placed| {
            !self.as_photo && self.picture.as_ref().is_some_and(|(path, _)| *path == placed.decal.image)
        })
    }

    /// Takes the picture off the view, and gives the command that projects it.
    pub fn project(&mut self) -> Option<Command> {
        let (image, _) = self.picture.clone()?;
        self.as_photo = false;
        Some(Command::Photo { image, opacity: Some(self.opacity) })
    }

    /// A press on the live decal takes hold of it, and one elsewhere places a new one. It gives the
    /// way from the pointer to the decal's middle, in pixels.
    pub fn press(&self, editor: &Editor, pixel: DVec2) -> Option<(DVec2, Option<Command>)> {
        let (hit, (image, _)) =
            (editor.hit_at(pixel).filter(|hit| !hit.canvas.inside && !self.as_photo)?, self.picture.clone()?);
        let holds = |placed: &&PlacedDecal| {
            let offset = hit.position - placed.decal.at;
            placed.arms.iter().all(|arm| offset.dot(*arm).abs() <= arm.length_squared())
                && offset.length() < placed.decal.width
        };
        if let Some(middle) =
            self.live(editor).filter(holds).and_then(|placed| editor.view().pixel_of(placed.decal.at))
        {
            return Some((middle - pixel, None));
        }
        let width = self.width * editor.document().ok()?.bounds().longest_side();
        Some((
            DVec2::ZERO,
            Some(Command::Decal(Decal {
                image,
                at: hit.position,
                width,
                angle: self.angle,
                opacity: self.opacity,
                up: None,
            })),
        ))
    }

    pub fn move_to(&self, editor: &Editor, pixel: DVec2) -> Option<Command> {
        let at = editor.hit_at(pixel).filter(|hit| !hit.canvas.inside)?.position;
        Some(amend(Decal { at, ..self.live(editor)?.decal.clone() }))
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, document: &Document, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            if let Some((_, texture)) = &self.picture {
                ui.add(
                    Image::new(texture)
                        .fit_to_exact_size(vec2(96.0, 72.0))
                        .bg_fill(theme::HOVERED)
                        .alt_text("The picture"),
                );
            }
            let button = ui
                .button("Choose a picture…")
                .on_hover_text("A PNG or JPEG. You can also drop one on the window");
            actions.extend(button.clicked().then_some(Action::Choose(Purpose::Decal)));
        });
        if self.picture.is_none() {
            return;
        }
        let uses = [
            (false, "Decal", "Click the model to place it"),
            (true, "Photo", "Line the model up with it, and project it"),
        ];
        choices(ui, "Use as", "How the picture gets onto the model", &mut self.as_photo, &uses);
        let before = (self.width, self.angle, self.opacity);
        if !self.as_photo {
            Percent { logarithmic: true, ..Percent::new("Width", "As a share of the model's length") }.show(
                ui,
                &mut self.width,
                0.002..=2.0,
            );
            Percent::degrees("Angle", "Anticlockwise").show(ui, &mut self.angle, -180.0..=180.0);
        }
        Percent::new("Opacity", "How far it covers").share(ui, &mut self.opacity);
        if self.as_photo
            && theme::button(ui, "Project", true).on_hover_text(keys::PROJECT.tooltip(ui.ctx())).clicked()
        {
            actions.push(Action::Project);
        }
        if before != (self.width, self.angle, self.opacity) {
            actions.extend(self.changed(editor, document));
        }
    }

    fn changed(&self, editor: &Editor, document: &Document) -> Option<Action> {
        let width = self.width * document.bounds().longest_side();
        Some(
            amend(Decal {
                width,
                angle: self.angle,
                opacity: self.opacity,
                ..self.live(editor)?.decal.clone()
            })
            .into(),
        )
    }

    pub fn show_gizmo(
        &mut self,
        screen: &Screen,
        editor: &Editor,
        document: &Document,
        actions: &mut Vec<Action>,
    ) {
        if let Some((_, texture)) = self.picture.as_ref().filter(|_| self.as_photo) {
            let size =
                texture.resolution_vec2() * (screen.viewport.size() / texture.resolution_vec2()).min_elem();
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            screen.painter().image(
                texture.id(),
                Rect::from_center_size(screen.viewport.center(), size),
                whole,
                Color32::from_white_alpha(130),
            );
        }
        let Some(&PlacedDecal { decal: Decal { at, .. }, arms: [right, up], .. }) = self.live(editor) else {
            return;
        };
        screen.line(
            [right + up, up - right, -right - up, right - up, right + up].map(|corner| at + corner),
            theme::STRONG,
        );
        let knob = screen.knob("Scale and turn the decal", at + right + up, theme::ACCENT, true);
        let Some(pointer) = knob
            .filter(|knob| knob.drag_delta() != egui::Vec2::ZERO)
            .and_then(|knob| knob.interact_pointer_pos())
        else {
            return;
        };
        // The corner follows the pointer in the decal's own plane.
        let (ray, normal) = (screen.view.ray(screen.pixel(pointer)), right.cross(up));
        let flat = |arm: DVec3| DVec2::new(arm.dot(right.normalize()), arm.dot(up.normalize()));
        let (old, new) =
            (flat(right + up), flat(ray.at((at - ray.origin).dot(normal) / ray.direction.dot(normal)) - at));
        if new.is_finite() && new != DVec2::ZERO {
            self.width = (self.width * new.length() / old.length()).clamp(0.002, 2.0);
            self.angle = (self.angle + old.angle_to(new).to_degrees() + 180.0).rem_euclid(360.0) - 180.0;
            actions.extend(self.changed(editor, document));
        }
    }
}
