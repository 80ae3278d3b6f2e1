//! Portals: a frame that shows the view from its twin.
//!
//! The eye is carried from the frame to the twin, with a half turn, and gets a *gate*: the twin's plane,
//! before which nothing is drawn or hit. So whatever works with a [`View`] works through a portal.

use glam::{DMat4, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::{Camera, View};
use crate::mesh::{Halfspace, Ray};

/// The rim round a frame, as a share of its shorter side.
const RIM: f64 = 0.025;
/// A gate stands this share of a frame's size beyond its twin, so that another frame which lies in the
/// twin's place is cleanly behind it.
const GATE_GAP: f64 = 1e-5;

/// A place in the world, and a way to face.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "PoseFields")]
pub struct Pose {
    pub center: DVec3,
    pub normal: DVec3,
    pub up: DVec3,
}

/// With their names or without.
#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a place such as (center: (0, 0, 0), normal: (0, 0, 1), up: (0, 1, 0))"
)]
enum PoseFields {
    Named { center: DVec3, normal: DVec3, up: DVec3 },
    Listed(DVec3, DVec3, DVec3),
}

impl From<PoseFields> for Pose {
    fn from(
        (PoseFields::Named { center, normal, up } | PoseFields::Listed(center, normal, up)): PoseFields,
    ) -> Self {
        Self { center, normal, up }
    }
}

impl Pose {
    /// To its right as its front is seen, to its top, and out of its front.
    pub fn axes(&self) -> [DVec3; 3] {
        let normal = self.normal.normalize();
        let right = self.up.cross(normal).normalize();
        [right, normal.cross(right), normal]
    }

    fn matrix(&self) -> DMat4 {
        let [right, up, normal] = self.axes().map(|axis| axis.extend(0.0));
        DMat4::from_cols(right, up, normal, self.center.extend(1.0))
    }

    /// Of a rectangle round its middle, anticlockwise from the front.
    pub fn corners(&self, half: DVec2) -> [DVec3; 4] {
        let [right, up, _] = self.axes();
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(x, y)| self.center + right * x * half.x + up * y * half.y)
    }

    fn fault(&self) -> Option<&'static str> {
        let [normal, up] = [self.normal, self.up].map(DVec3::try_normalize);
        match normal.zip(up) {
            _ if !self.center.length_squared().is_finite() => {
                Some("a portal's center must be finite numbers")
            }
            None => Some("a portal's normal and up must be finite, and not zero"),
            Some((normal, up)) if normal.cross(up).length() < 1e-6 => {
                Some("a portal's normal lies along its up vector; give another up")
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Portal {
    pub frame: Pose,
    pub twin: Pose,
    pub width: f64,
    pub height: f64,
}

/// What of a frame a ray meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FramePart {
    Window,
    Rim,
}

impl Portal {
    /// What makes it unusable, if anything does.
    pub fn fault(&self) -> Option<&'static str> {
        let has_area = self.width > 0.0 && self.height > 0.0 && (self.width * self.height).is_normal();
        (!has_area)
            .then_some("a portal has no area; its width and height must be numbers above zero")
            .or(self.frame.fault())
            .or(self.twin.fault())
    }

    pub fn half_size(&self) -> DVec2 {
        DVec2::new(self.width, self.height) / 2.0
    }

    fn half_with_rim(&self) -> DVec2 {
        self.half_size() + RIM * self.width.min(self.height)
    }

    pub fn window(&self) -> [DVec3; 4] {
        self.frame.corners(self.half_size())
    }

    /// Round the rim.
    pub fn outline(&self) -> [DVec3; 4] {
        self.frame.corners(self.half_with_rim())
    }

    /// From what seems to lie behind the frame to where that really is.
    pub fn map(&self) -> DMat4 {
        self.twin.matrix() * DMat4::from_scale(DVec3::new(-1.0, 1.0, -1.0)) * self.frame.matrix().inverse()
    }

    /// The view whose picture is in the window. From behind there is none, and the frame is empty.
    pub fn look_through(&self, view: &View) -> Option<View> {
        let [.., ahead] = self.twin.axes();
        let gate =
            Halfspace::through(self.twin.center + ahead * GATE_GAP * self.width.max(self.height), -ahead);
        let faces_eye = view.camera.towards_eye(self.frame.center).dot(self.frame.axes()[2]) > 1e-9;
        faces_eye
            .then(|| View { camera: Camera { gate: Some(gate), ..view.camera.mapped(self.map()) }, ..*view })
    }

    /// What is seen through the frame from its front lies within these, where the twin is. They pass outside the rim.
    pub fn walls(&self, view: &View) -> [Halfspace; 4] {
        let corners = self.outline();
        std::array::from_fn(|side| {
            let (from, to) = (corners[side], corners[(side + 1) % 4]);
            Halfspace::through(from, (to - from).cross(view.camera.towards_eye(from)).normalize())
                .mapped(self.map())
        })
    }

    /// How far along a ray the frame is, if the ray meets it from either side.
    pub fn meet(&self, ray: Ray) -> Option<(f64, FramePart)> {
        let [right, up, normal] = self.frame.axes();
        let distance = (self.frame.center - ray.origin).dot(normal) / ray.direction.dot(normal);
        let place = DVec2::from([right, up].map(|axis| axis.dot(ray.at(distance) - self.frame.center))).abs();
        let part = if place.cmple(self.half_size()).all() { FramePart::Window } else { FramePart::Rim };
        (distance > 0.0 && place.cmple(self.half_with_rim()).all()).then_some((distance, part))
    }
}
