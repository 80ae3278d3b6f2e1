//! Words that are pinned to a model, and where they stand in a picture.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::Document;
use crate::view::View;

/// In points.
pub const LABEL_TEXT_SIZE: f64 = 15.0;
const LINE_HEIGHT: f64 = 1.5 * LABEL_TEXT_SIZE;
/// From the models to the words, and from the words to the picture's edge.
const GAP: f64 = 24.0;
/// A pin is on the surface if it is within so many pixels of it.
const NEAR_PIXELS: f64 = 2.0;
const OUTLINE_POINTS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    pub text: String,
    pub model: usize,
    /// Where the model's file has that point, so it goes with the model.
    pub at: DVec3,
}

/// In pixels.
pub struct PlacedLabel {
    /// On one line.
    pub text: String,
    pub pin: DVec2,
    /// The end of its leader, half way up the text.
    pub end: DVec2,
    /// Whether the text is to the left of that.
    pub leftwards: bool,
}

impl Document {
    /// In the world.
    fn pin_of(&self, label: &Label) -> DVec3 {
        let mesh = self.models[label.model].mesh();
        mesh.fit().to_world(mesh.home().to_cube(label.at).as_vec3())
    }

    /// Those whose pins are seen, in a column on each side of the models.
    pub fn place_labels(&self, view: &View, pixels_per_point: f64) -> Vec<PlacedLabel> {
        let (size, gap) = (view.size.as_dvec2(), GAP * pixels_per_point);
        let seen = |label: &Label| {
            let point = self.pin_of(label);
            let (pin, near) =
                (view.pixel_of(point)?, NEAR_PIXELS * view.pixel_size(view.camera.depth_of(point)));
            let near = near.max(1e-4 * self.bounds().longest_side());
            let hidden = self
                .point_under(view, pin)
                .is_some_and(|first| view.camera.depth_of(first) < view.camera.depth_of(point) - near);
            let is_there = self.nearest(point)?.position.distance(point) <= near;
            (is_there && !hidden && pin.cmpge(DVec2::ZERO).all() && pin.cmple(size).all()).then_some(pin)
        };
        let mut pins: Vec<(&Label, DVec2)> =
            self.setup.labels.iter().filter_map(|label| Some((label, seen(label)?))).collect();
        pins.sort_by(|a, b| a.1.y.total_cmp(&b.1.y));
        let outline = self
            .outline_points(OUTLINE_POINTS)
            .take_while(|_| !pins.is_empty())
            .filter_map(|point| view.pixel_of(point));
        let (left, right) =
            outline.fold((size.x, 0f64), |(left, right), pixel| (left.min(pixel.x), right.max(pixel.x)));

        let (mut placed, line) = (Vec::new(), LINE_HEIGHT * pixels_per_point);
        for leftwards in [true, false] {
            let own: Vec<_> = pins
                .iter()
                .filter(|(_, pin)| (pin.x < left.max(0.0).midpoint(right.min(size.x))) == leftwards)
                .collect();
            let mut y = 0.0;
            for (index, &&(label, pin)) in own.iter().enumerate() {
                let text: String =
                    label.text.replace(|letter: char| letter.is_control() || letter.is_whitespace(), " ");
                // No font is at hand here. Letters beyond the alphabets are about square.
                let width =
                    text.chars().map(|letter| if letter < '\u{2e80}' { 0.56 } else { 1.0 }).sum::<f64>()
                        * LABEL_TEXT_SIZE
                        * pixels_per_point;
                let x = if leftwards {
                    (left - gap).max(width + gap)
                } else {
                    (right + gap).min(size.x - width - gap)
                };
                // Text that the picture's edge pushes over its own pin stands above that.
                let wanted = if (x < pin.x) == leftwards { pin.y } else { pin.y - 1.5 * line };
                y = wanted.min(size.y - line * (own.len() - index) as f64).max(y + line);
                placed.push(PlacedLabel { text, pin, end: DVec2::new(x, y), leftwards });
            }
        }
        placed
    }
}
