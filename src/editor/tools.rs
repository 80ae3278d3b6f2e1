//! What the pointer does: each tool's answer to press, move and release.

use glam::{DVec2, DVec3};
use serde::Deserialize;

use super::{Command, CommandError, Editor, Outcome, PartRef, gesture::Gesture};
use crate::{
    document::{Hit, Site},
    paint::{Brush, Mode},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Tool {
    #[default]
    Brush,
    Eraser,
    /// Takes the brush's colour from the model.
    Picker,
    /// Fills the active layer, or from a cap that part's inside, with the brush's colour.
    Fill,
    /// Pours liquid along its path.
    Pour,
    /// Sets a tap running, or turns off the one that it is put on.
    Tap,
}

impl Tool {
    /// Whether it works within the brush's sphere.
    pub fn has_radius(self) -> bool {
        !matches!(self, Self::Picker | Self::Fill)
    }
}

/// Pours along a path overlap by this share of their width, whatever the brush's spacing is.
const POUR_SPACING: f32 = 0.3;

fn flat(pixels: &[DVec2]) -> Vec<DVec3> {
    pixels.iter().map(|pixel| pixel.extend(0.0)).collect()
}

impl Editor {
    /// What the fill tool does at a pixel, if anything.
    pub fn fill_at(&self, pixel: DVec2) -> Option<Command> {
        let Site::Cap(part) = self.hit_at(pixel)?.on else { return Some(Command::Fill { color: None }) };
        let number = self.document().ok()?.parts().position(|(id, _)| id == part);
        Some(Command::FillInterior { color: None, part: number.map(PartRef::Number), bands: Vec::new() })
    }

    /// Presses at the first pixel and moves through the others, each in a frame of its own.
    pub(super) fn press(&mut self, pixels: &[DVec2]) -> Result<Outcome, CommandError> {
        let document = self.document()?;
        let mut dabs = 0;
        match self.tool {
            Tool::Brush | Tool::Eraser | Tool::Pour => {
                let brush = if self.tool == Tool::Pour {
                    Brush { spacing: POUR_SPACING, ..self.brush }
                } else {
                    self.brush
                };
                let (gesture, path) =
                    (Gesture::new(document, brush, self.mode(), Some(self.view)), flat(pixels));
                gesture.check(&path)?;
                self.gesture = Some(gesture);
                for point in path.chunks(1) {
                    dabs += self.extend(point)?;
                }
            }
            Tool::Picker => pixels.iter().try_for_each(|&pixel| self.pick(pixel).map(drop))?,
            Tool::Tap => {
                let hit =
                    pixels.first().and_then(|&pixel| self.hit_at(pixel)).filter(|hit| !hit.canvas.inside);
                let under = |hit: Hit| {
                    document.setup().taps.iter().position(|tap| tap.at.distance(hit.position) < tap.radius)
                };
                match hit.map(|hit| (hit.position, under(hit))) {
                    Some((at, None)) => self.add_tap(self.spout(at, None, None))?,
                    Some((_, tap)) => self.remove_tap(tap)?,
                    None => {}
                }
            }
            Tool::Fill => {
                if let Some(fill) = pixels.first().and_then(|&pixel| self.fill_at(pixel)) {
                    self.apply(fill)?;
                }
            }
        }
        Ok(Outcome::Painted { dabs })
    }

    /// Moves through the pixels, all in one frame. With no stroke under way it does nothing.
    pub(super) fn move_through(&mut self, pixels: &[DVec2]) -> Result<Outcome, CommandError> {
        let path = flat(pixels);
        self.gesture.iter().try_for_each(|gesture| gesture.check(&path))?;
        Ok(Outcome::Painted { dabs: self.extend(&path)? })
    }

    pub(super) fn stroke(&mut self, points: &[DVec3]) -> Result<Outcome, CommandError> {
        let gesture = Gesture::new(self.document()?, self.brush, self.mode(), None);
        gesture.check(points)?;
        self.gesture = Some(gesture);
        let dabs = self.extend(points);
        self.release();
        Ok(Outcome::Painted { dabs: dabs? })
    }

    pub(super) fn release(&mut self) {
        if let (Some(gesture), Some(workspace)) = (self.gesture.take(), &mut self.workspace) {
            gesture.finish(&mut workspace.document);
        }
    }

    pub(super) fn cancel(&mut self) {
        if let (Some(gesture), Some(workspace)) = (self.gesture.take(), &mut self.workspace) {
            gesture.cancel(&mut workspace.document);
        }
    }

    pub(super) fn pick(&mut self, pixel: DVec2) -> Result<Outcome, CommandError> {
        let document = self.document()?;
        let color = self.hit_at(pixel).map(|hit| document.color_at(&hit));
        self.brush.color = color.unwrap_or(self.brush.color);
        Ok(Outcome::Colors { colors: color.map(|color| color.0).into_iter().collect() })
    }

    fn mode(&self) -> Mode {
        if self.tool == Tool::Eraser { Mode::Erase } else { Mode::Paint }
    }

    /// One frame of a stroke: paint, then upload.
    fn extend(&mut self, path: &[DVec3]) -> Result<usize, CommandError> {
        let (Some(gesture), Some(workspace)) = (&mut self.gesture, &mut self.workspace) else {
            return Ok(0);
        };
        if self.tool == Tool::Pour {
            let hits = gesture.follow(&workspace.document, path);
            return self.pour_on(&hits, self.brush.radius, self.brush.color).map(|_| hits.len());
        }
        let dabs = gesture.extend(&mut workspace.document, path);
        if dabs.is_err() {
            self.cancel();
        }
        self.sync();
        dabs
    }
}
