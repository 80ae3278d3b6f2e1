//! The camera, and the mapping between the world and a viewport's pixels.
//!
//! The world is the model file's own space. It stays in double precision until it has been
//! combined with a model's cube, so that far-off coordinates do not shake.

use glam::{
    DMat3, DMat4, DVec2, DVec3, UVec2,
    dcamera::rh::{proj::directx, view},
};
use serde::{Deserialize, Serialize};

use crate::mesh::{Bounds, Halfspace, Ray};

/// The axis that the camera orbits about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum UpAxis {
    #[default]
    Y,
    Z,
}

impl UpAxis {
    /// The directions to a model's right, top and front.
    pub fn frame(self) -> DMat3 {
        match self {
            Self::Y => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
        }
    }

    /// An upright camera's `up` for a line of sight, even one that runs along this axis.
    pub fn up_for(self, forward: DVec3) -> DVec3 {
        let frame = self.frame();
        let rise = forward.normalize_or_zero().dot(frame.y_axis);
        if rise.abs() < 1.0 - 1e-9 { frame.y_axis } else { frame.z_axis * rise.signum() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Camera {
    pub eye: DVec3,
    pub target: DVec3,
    pub up: DVec3,
    /// Vertical, in degrees.
    pub fov: f64,
    /// The height that an orthographic camera sees; none for perspective.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ortho_height: Option<f64>,
    #[serde(default)]
    pub up_axis: UpAxis,
    /// From the line of sight to the picture's middle, right and down, in picture heights. Only a tile has any.
    #[serde(skip)]
    pub shift: DVec2,
    /// Beyond a portal, all that can be seen. It takes the place of the near plane.
    #[serde(skip)]
    pub gate: Option<Halfspace>,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            eye: DVec3::Z,
            target: DVec3::ZERO,
            up: DVec3::Y,
            // A portrait lens: a model keeps its proportions.
            fov: 35.0,
            ortho_height: None,
            up_axis: UpAxis::Y,
            shift: DVec2::ZERO,
            gate: None,
        }
    }
}

impl Camera {
    /// What makes this camera unusable, if anything does.
    pub fn fault(&self) -> Option<&'static str> {
        let sight = self.target - self.eye;
        if !(sight.length_squared().is_finite() && self.up.is_finite()) {
            Some("eye, target and up must be finite numbers")
        } else if !sight.length_squared().is_normal() {
            Some("eye and target are the same point; move one of them")
        } else if self.forward().cross(self.up.normalize_or_zero()).length() < 1e-6 {
            Some("up is zero or lies along the line of sight; give another direction")
        } else if !(1.0..=170.0).contains(&self.fov) {
            Some("fov must be from 1 to 170 degrees")
        } else if self.ortho_height.is_some_and(|height| !(height.is_normal() && height > 0.0)) {
            Some("ortho_height must be a number above zero")
        } else {
            None
        }
    }

    /// Carried along by a turn or a mirroring of the world.
    pub fn mapped(self, map: DMat4) -> Self {
        let (eye, target) = (map.transform_point3(self.eye), map.transform_point3(self.target));
        Self {
            eye,
            target,
            up: map.transform_vector3(self.up),
            gate: self.gate.map(|gate| gate.mapped(map)),
            ..self
        }
    }

    pub fn forward(&self) -> DVec3 {
        (self.target - self.eye).normalize()
    }

    pub fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    /// The directions to the picture's right, to its top, and back towards the viewer.
    pub fn axes(&self) -> DMat3 {
        view::look_to_mat3(self.forward(), self.up.normalize()).transpose()
    }

    /// How far a point lies in front of the eye.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        (point - self.eye).dot(self.forward())
    }

    /// The direction from a point back along the line of sight.
    pub fn towards_eye(&self, point: DVec3) -> DVec3 {
        let parallel = -self.forward();
        if self.ortho_height.is_some() { parallel } else { (self.eye - point).normalize_or(parallel) }
    }

    /// The height of the picture at a depth.
    pub fn height_at(&self, depth: f64) -> f64 {
        self.ortho_height.unwrap_or(2.0 * depth * (self.fov.to_radians() / 2.0).tan())
    }

    /// What is far enough ahead to be seen: beyond the near plane, and beyond any gate.
    pub fn front_limits(&self) -> impl Iterator<Item = Halfspace> + use<> {
        [self.near_limit()].into_iter().chain(self.gate)
    }

    /// What is beyond the near plane.
    pub fn near_limit(&self) -> Halfspace {
        // A little further, so that what is left has a pixel despite rounding.
        let near = self.eye + self.forward() * (self.near() + 1e-9 * self.distance());
        Halfspace::through(near, -self.forward())
    }

    /// The depth before which nothing is drawn or hit.
    pub fn near(&self) -> f64 {
        if self.ortho_height.is_some() { 0.0 } else { self.distance() * 1e-2 }
    }
}

/// A camera with a viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    /// In pixels.
    pub size: UVec2,
}

impl View {
    pub fn aspect(&self) -> f64 {
        f64::from(self.size.x) / f64::from(self.size.y)
    }

    /// The pixel on the line of sight.
    fn sighted(&self) -> DVec2 {
        self.size.as_dvec2() / 2.0 - self.camera.shift * f64::from(self.size.y)
    }

    /// The view whose picture is a part of this one's, from a pixel.
    pub fn tile(&self, corner: DVec2, size: UVec2) -> Self {
        let (share, camera) = (f64::from(size.y) / f64::from(self.size.y), self.camera);
        let fov = 2.0 * ((camera.fov.to_radians() / 2.0).tan() * share).atan().to_degrees();
        let shift = (corner + size.as_dvec2() / 2.0 - self.sighted()) / f64::from(size.y);
        Self {
            camera: Camera {
                fov,
                ortho_height: camera.ortho_height.map(|height| height * share),
                shift,
                ..camera
            },
            size,
        }
    }

    /// The length that one pixel covers at a depth.
    pub fn pixel_size(&self, depth: f64) -> f64 {
        self.camera.height_at(depth) / f64::from(self.size.y)
    }

    /// The point that is seen at a pixel, at a depth. Pixel (0, 0) is the top left corner.
    pub fn point_at(&self, pixel: DVec2, depth: f64) -> DVec3 {
        let offset = (pixel - self.sighted()) * self.pixel_size(depth);
        self.camera.eye + self.camera.axes() * DVec3::new(offset.x, -offset.y, -depth)
    }

    /// The pixel at which a point is seen, if it is in front of the eye.
    pub fn pixel_of(&self, point: DVec3) -> Option<DVec2> {
        let seen = self.camera.axes().transpose() * (point - self.camera.eye);
        let offset = DVec2::new(seen.x, -seen.y) / self.pixel_size(-seen.z);
        (-seen.z > self.camera.near()).then(|| offset + self.sighted())
    }

    pub fn ray(&self, pixel: DVec2) -> Ray {
        let origin = self.point_at(pixel, self.camera.near());
        let ray =
            Ray { origin, direction: (self.point_at(pixel, self.camera.distance()) - origin).normalize() };
        let to_gate =
            self.camera.gate.map_or(0.0, |gate| -gate.height(origin) / gate.normal.dot(ray.direction));
        Ray { origin: ray.at(to_gate.max(0.0)), ..ray }
    }

    pub fn view_from_world(&self) -> DMat4 {
        view::look_to_mat4(self.camera.eye, self.camera.forward(), self.camera.up.normalize())
    }

    /// With depth reversed (near is 1) and fitted to the scene, for precision.
    pub fn clip_from_view(&self, scene: Bounds) -> DMat4 {
        let upright = self.projection(scene);
        let Some(gate) = self.camera.gate else { return upright };
        // The near plane is slanted onto the gate: depth falls from 1 with the way beyond that, over w.
        let seen = gate.mapped(self.view_from_world());
        let most = match self.camera.ortho_height {
            Some(_) => -gate.heights(scene.0, scene.1).0.min(-scene.radius()),
            None => {
                (self.size.as_dvec2() + self.sighted().abs()).length().hypot(self.pixel_size(1.0).recip())
                    * self.pixel_size(1.0)
            }
        };
        let mut rows = upright.transpose();
        rows.z_axis = rows.w_axis + seen.normal.extend(-seen.offset) / (1.01 * most);
        rows.transpose()
    }

    fn projection(&self, scene: Bounds) -> DMat4 {
        let (middle, reach) = (self.camera.depth_of(scene.center()), scene.radius() * 1.01);
        let near = (middle - reach).max(self.camera.near());
        let far = near + 2.0 * reach;
        let shift = self.camera.shift * DVec2::new(-2.0 / self.aspect(), 2.0);
        DMat4::from_translation(shift.extend(0.0))
            * match self.camera.ortho_height {
                Some(height) => {
                    let half = DVec2::new(self.aspect(), 1.0) * height / 2.0;
                    directx::orthographic(-half.x, half.x, -half.y, half.y, far, near)
                }
                None => directx::perspective(self.camera.fov.to_radians(), self.aspect(), far, near),
            }
    }
}
