//! The eye: the camera, how it is moved, and what it can see.

mod camera;
mod depth_map;
mod depth_tile;
mod depth_triangles;
mod navigate;
mod portal;

pub use self::{
    camera::{Camera, UpAxis, View},
    depth_map::{DepthMap, Probe, Sight},
    navigate::Side,
    portal::{FramePart, Portal, Pose},
};
