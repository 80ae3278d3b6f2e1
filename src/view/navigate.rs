//! Moving the camera as a user does: orbit, pan, zoom, frame, and the axis views.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3};
use serde::Deserialize;

use super::{UpAxis, View};
use crate::mesh::Bounds;

/// The picture's height stays between these shares of the scene. At the least, one texel of the
/// finest level still spans many pixels.
const ZOOM_RANGE: (f64, f64) = (2e-4, 200.0);

/// The share of the viewport that a framed model takes.
const FRAMED: f64 = 0.88;

/// A side to look at the model from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
pub enum Side {
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
    /// From the front, right and above, as a model opens.
    Corner,
}

impl Side {
    /// From the model towards the eye.
    pub fn direction(self, up_axis: UpAxis) -> DVec3 {
        up_axis.frame()
            * match self {
                Self::Front => DVec3::Z,
                Self::Back => DVec3::NEG_Z,
                Self::Left => DVec3::NEG_X,
                Self::Right => DVec3::X,
                Self::Top => DVec3::Y,
                Self::Bottom => DVec3::NEG_Y,
                Self::Corner => DVec3::new(0.45, 0.35, 1.0).normalize(),
            }
    }
}

impl View {
    /// Turns the scene like a turntable, by radians to the right and downwards. It stops at the
    /// poles, so the model is never upside down.
    pub fn orbit(&mut self, angles: DVec2, pivot: DVec3) {
        let camera = &mut self.camera;
        let (axes, pole) = (camera.axes(), camera.up_axis.frame().y_axis);
        let elevation = axes.z_axis.dot(pole).atan2(axes.y_axis.dot(pole));
        let rise = (elevation + angles.y).clamp(-FRAC_PI_2, FRAC_PI_2) - elevation;
        let turn = DQuat::from_axis_angle(pole, -angles.x) * DQuat::from_axis_angle(axes.x_axis, -rise);
        camera.eye = pivot + turn * (camera.eye - pivot);
        camera.target = pivot + turn * (camera.target - pivot);
        camera.up = turn * axes.y_axis;
    }

    /// Moves what lies at `depth` by so many pixels.
    pub fn pan(&mut self, pixels: DVec2, depth: f64) {
        let shift = self.point_at(DVec2::ZERO, depth) - self.point_at(pixels, depth);
        self.camera.eye += shift;
        self.camera.target += shift;
    }

    /// Magnifies the picture, and keeps `anchor` at its pixel. The eye never passes it.
    pub fn zoom(&mut self, factor: f64, anchor: DVec3, scene: Bounds) {
        let camera = &mut self.camera;
        let (depth, forward) = (camera.depth_of(anchor), camera.forward());
        let share = camera.height_at(depth) / scene.longest_side();
        let scale = (share / factor).clamp(ZOOM_RANGE.0.min(share), ZOOM_RANGE.1.max(share)) / share;
        camera.eye = anchor + (camera.eye - anchor) * scale;
        camera.target = camera.eye + forward * depth * scale;
        camera.ortho_height = camera.ortho_height.map(|height| height * scale);
    }

    /// Looks at the target from a direction, upright.
    pub fn look_from(&mut self, direction: DVec3) {
        let camera = &mut self.camera;
        camera.eye = camera.target + direction * camera.distance();
        camera.up = camera.up_axis.up_for(-direction);
    }

    /// Centres the points in the picture and fits them into it, without turning.
    pub fn frame(&mut self, scene: Bounds, points: impl Iterator<Item = DVec3>) {
        let (shape, camera) = (DVec2::new(self.aspect(), 1.0) * FRAMED, &mut self.camera);
        let (axes, slope) = (camera.axes(), shape * (camera.fov.to_radians() / 2.0).tan());
        let lean = if camera.ortho_height.is_some() { DVec2::ZERO } else { slope };
        // Each wall of the frustum is pushed in until it touches a point, and the eye is where they meet.
        let (mut high, mut low) = (DVec2::MIN, DVec2::MAX);
        for seen in points.map(|point| axes.transpose() * (point - scene.center())) {
            high = high.max(seen.truncate() + lean * seen.z);
            low = low.min(seen.truncate() - lean * seen.z);
        }
        let half = ((high - low) / 2.0).max(DVec2::splat(scene.radius() / 100.0));
        camera.target = scene.center() + axes * high.midpoint(low).extend(0.0);
        camera.eye = camera.target + axes.z_axis * (half / slope).max_element();
        camera.ortho_height = camera.ortho_height.map(|_| 2.0 * (half / shape).max_element());
    }

    /// Changes the projection, and keeps the size of what lies at the target.
    pub fn set_orthographic(&mut self, orthographic: bool) {
        let camera = &mut self.camera;
        let height = camera.height_at(camera.distance());
        camera.ortho_height = None;
        camera.eye = camera.target - camera.forward() * height / camera.height_at(1.0);
        camera.ortho_height = orthographic.then_some(height);
    }

    /// Moves an orthographic eye out of the scene, which changes nothing but what it would cut off.
    pub fn stand_back(&mut self, scene: Bounds) {
        let camera = &mut self.camera;
        if camera.ortho_height.is_some() {
            let lacking = 2.0 * scene.radius() - camera.depth_of(scene.center());
            camera.eye -= camera.forward() * lacking.max(0.0);
        }
    }
}
