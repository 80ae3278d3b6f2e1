//! What the pointer does: each tool's answer to press, move and release.

use glam::{DVec2, DVec3};
use serde::Deserialize;

use super::{
    Command, CommandError, Editor, Outcome, PartRef,
    gesture::{Gesture, Kit, Point},
    outcome::ensure,
};
use crate::{
    document::{Document, Hit, Site},
    paint::{Brush, Preset},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Tool {
    #[default]
    Brush,
    Eraser,
    Smudge,
    Blur,
    Clone,
    Refine,
    Coarsen,
    /// Takes the brush's colour from the model.
    Picker,
    /// Fills the active layer, or from a cap that part's inside, with the brush's colour.
    Fill,
    /// Pours liquid along its path.
    Pour,
    /// Sets a tap running, or turns off the one that it is put on.
    Tap,
    /// Opens a portal onto the spot that it is put on.
    Portal,
    /// Pins a label there.
    Label,
    /// For these three, the window turns the pointer into the commands `Gradient`, `Decal` and `Place`.
    Gradient,
    Decal,
    Move,
}

impl Tool {
    /// Whether it works within the brush's sphere.
    pub fn has_radius(self) -> bool {
        !matches!(
            self,
            Self::Picker
                | Self::Fill
                | Self::Gradient
                | Self::Decal
                | Self::Move
                | Self::Portal
                | Self::Label
        )
    }

    /// Whether it takes more of the brush than its radius.
    pub fn has_character(self) -> bool {
        matches!(self, Self::Brush | Self::Eraser | Self::Smudge | Self::Blur | Self::Clone)
    }

    /// The brush as this tool uses it.
    pub(super) fn suited(self, brush: Brush) -> Brush {
        /// Of tools that only need their dabs to overlap.
        const LOOSE_SPACING: f32 = 0.3;
        /// A smudge with wider steps shows each one, and with more flow it never fades.
        const SMUDGE: (f32, f32) = (0.1, 0.6);
        match self {
            Self::Smudge => Brush {
                spacing: brush.spacing.min(SMUDGE.0),
                flow: brush.flow * SMUDGE.1,
                scatter: 0.0,
                drops: 0,
                ..brush
            },
            // Turning each dab keeps the grid that it picks up with from showing.
            Self::Blur => Brush { angle_jitter: 1.0, ..brush },
            _ if self.has_character() => brush,
            _ => {
                brush.with_preset(&Preset { spacing: LOOSE_SPACING, pressure_size: 0.0, ..Preset::default() })
            }
        }
    }
}

/// A press that moves fewer pixels than this is a click.
const CLICK_PIXELS: f64 = 4.0;
/// A longer hold is a stalled window, not the user's wish.
const MOST_HOLD_SECONDS: f32 = 10.0;

/// With no pressures, a path is pressed fully.
fn path(points: impl ExactSizeIterator<Item = DVec3>, pressures: &[f32]) -> Result<Vec<Point>, CommandError> {
    ensure(
        [0, points.len()].contains(&pressures.len()),
        "there must be one pressure for each point, or none",
    )?;
    Ok(points.zip(pressures.iter().copied().chain(std::iter::repeat(1.0))).collect())
}

fn flat(pixels: &[DVec2], pressures: &[f32]) -> Result<Vec<Point>, CommandError> {
    path(pixels.iter().map(|pixel| pixel.extend(0.0)), pressures)
}

impl Editor {
    /// What the fill tool does on a cap, if a pixel shows one.
    pub fn fill_of_cap_at(&self, pixel: DVec2) -> Option<Command> {
        let Site::Cap(part) = self.hit_at(pixel)?.on else { return None };
        let part = PartRef::Number(self.document().ok()?.part_number(part));
        Some(Command::FillInterior { color: None, part: Some(part), bands: Vec::new() })
    }

    /// Presses at the first pixel and moves through the others, each in a frame of its own.
    pub(super) fn press(&mut self, pixels: &[DVec2], pressures: &[f32]) -> Result<Outcome, CommandError> {
        let (document, mut dabs) = (self.document()?, 0);
        match self.tool {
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
                if let Some((&pixel, hit)) =
                    pixels.first().and_then(|pixel| Some((pixel, self.hit_at(*pixel)?)))
                {
                    self.document_mut()?.select(hit.canvas.model);
                    self.apply(self.fill_of_cap_at(pixel).unwrap_or(Command::fill(None)))?;
                }
            }
            Tool::Portal | Tool::Label => match pixels.first().and_then(|&pixel| self.hit_at(pixel)) {
                Some(hit) if self.tool == Tool::Portal => self.open_portal(hit.position)?,
                Some(hit) => self.set_label(None, Some(hit.position), None)?,
                None => {}
            },
            Tool::Gradient | Tool::Decal | Tool::Move => {
                ensure(false, "in a script, use Gradient, Decal or Place in place of that tool")?
            }
            _ => {
                let (gesture, path) =
                    (Gesture::new(document, self.kit(), Some(self.view)), flat(pixels, pressures)?);
                gesture.check(&path)?;
                self.gesture = Some(gesture);
                for point in path.chunks(1) {
                    dabs += self.extend(|gesture, document| gesture.follow(document, point))?;
                }
            }
        }
        Ok(Outcome::Painted { dabs })
    }

    /// Draws a line from where the last stroke ended. If the pointer then moves, the line runs from
    /// this pixel to the pointer instead.
    pub(super) fn press_straight(&mut self, pixel: DVec2) -> Result<Outcome, CommandError> {
        if !self.tool.has_character() {
            return self.press(&[pixel], &[]);
        }
        let view = self.document()?.look(self.view, pixel).0;
        let from = self.last_end.and_then(|point| view.pixel_of(point));
        let outcome = self.draw_line(from.unwrap_or(pixel), pixel)?;
        self.line_from = Some(pixel);
        Ok(outcome)
    }

    fn draw_line(&mut self, from: DVec2, to: DVec2) -> Result<Outcome, CommandError> {
        let kit = Kit { brush: Brush { stabiliser: 0.0, rate: 0.0, ..self.brush.clone() }, ..self.kit() };
        let (gesture, path) = (Gesture::new(self.document()?, kit, Some(self.view)), flat(&[from, to], &[])?);
        gesture.check(&path)?;
        if let Some(old) = self.gesture.replace(gesture) {
            old.cancel(self.document_mut()?);
        }
        Ok(Outcome::Painted { dabs: self.extend(|gesture, document| gesture.follow(document, &path))? })
    }

    /// Moves through the pixels, all in one frame. With no stroke under way it does nothing.
    pub(super) fn move_through(
        &mut self,
        pixels: &[DVec2],
        pressures: &[f32],
    ) -> Result<Outcome, CommandError> {
        let path = flat(pixels, pressures)?;
        match (self.line_from, pixels.last()) {
            (Some(from), Some(&to)) if from.distance(to) >= CLICK_PIXELS => self.draw_line(from, to),
            (Some(_), _) => Ok(Outcome::Painted { dabs: 0 }),
            (None, _) => {
                self.gesture.iter().try_for_each(|gesture| gesture.check(&path))?;
                Ok(Outcome::Painted {
                    dabs: self.extend(|gesture, document| gesture.follow(document, &path))?,
                })
            }
        }
    }

    pub(super) fn hold(&mut self, seconds: f32) -> Result<Outcome, CommandError> {
        ensure(
            (0.0..=MOST_HOLD_SECONDS).contains(&seconds),
            &format!("seconds must be from 0 to {MOST_HOLD_SECONDS}"),
        )?;
        Ok(Outcome::Painted { dabs: self.extend(|gesture, document| gesture.hold(document, seconds))? })
    }

    /// Whether a stroke is under way that paints on while it stands still.
    pub fn is_spraying(&self) -> bool {
        self.gesture.as_ref().is_some_and(|gesture| gesture.kit.brush.rate > 0.0)
    }

    pub(super) fn stroke(&mut self, points: &[DVec3], pressures: &[f32]) -> Result<Outcome, CommandError> {
        let tool = if self.tool.has_radius() && self.tool != Tool::Tap { self.tool } else { Tool::Brush };
        let (gesture, path) = (
            Gesture::new(self.document()?, Kit { tool, ..self.kit() }, None),
            path(points.iter().copied(), pressures)?,
        );
        gesture.check(&path)?;
        self.gesture = Some(gesture);
        let dabs = self.extend(|gesture, document| gesture.follow(document, &path));
        self.release();
        Ok(Outcome::Painted { dabs: dabs? })
    }

    pub(super) fn release(&mut self) {
        self.line_from = None;
        if let (Some(gesture), Some(workspace)) = (self.gesture.take(), &mut self.workspace) {
            self.last_end = gesture.end(&workspace.document).map(|hit| hit.position).or(self.last_end);
            self.source = gesture.kit.source;
            let used =
                matches!(gesture.kit.tool, Tool::Brush | Tool::Pour).then_some(gesture.kit.brush.color);
            gesture.finish(&mut workspace.document);
            used.into_iter().for_each(|color| self.remember(color));
        }
    }

    pub(super) fn cancel(&mut self) {
        self.line_from = None;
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

    fn kit(&self) -> Kit {
        let tip = self.tip.clone().filter(|_| self.tool.has_character());
        Kit {
            tool: self.tool,
            brush: self.brush.clone(),
            tip,
            source: self.source,
            up: self.up(),
            room: self.room(),
        }
    }

    /// One frame of a stroke: paint the dabs that `dabs` gives, then upload. Returns how many there were.
    fn extend(
        &mut self,
        dabs: impl FnOnce(&mut Gesture, &Document) -> Vec<(Hit, f32)>,
    ) -> Result<usize, CommandError> {
        let (Some(gesture), Some(workspace)) = (&mut self.gesture, &mut self.workspace) else {
            return Ok(0);
        };
        let hits = dabs(gesture, &workspace.document);
        if gesture.kit.tool == Tool::Pour {
            let hits: Vec<Hit> = hits.into_iter().map(|(hit, _)| hit).collect();
            return self.pour_on(&hits, self.brush.radius, self.brush.color).map(|_| hits.len());
        }
        let painted = gesture.paint(&mut workspace.document, &hits);
        if painted.is_err() {
            self.cancel();
        }
        self.sync();
        painted.map(|()| hits.len())
    }
}
