//! Drawing a frame, one file to a pass. It knows nothing of the interface or the editor.

mod backdrop;
mod caps;
mod culling;
mod distant;
mod flat;
mod geometry;
mod liquid;
mod marks;
mod model_groups;
mod occlusion;
mod pipeline;
mod portals;
mod ray_cast;
mod recorder;
mod region;
mod renderer;
mod scratch;
mod shading;
mod surface;
mod target;

use glam::DVec3;

use self::model_groups::ModelGroups;
pub use self::{
    distant::DistantSkin,
    geometry::Geometry,
    portals::rim_color,
    ray_cast::ray_cast,
    region::Region,
    renderer::{Effort, Renderer, Scene},
    shading::Shading,
    target::Target,
};
use crate::{
    color::Srgb,
    document::CapStyle,
    gpu::Mirror,
    mesh::{Bounds, Halfspace, Mesh},
    view::View,
};

const PAPER: Srgb = Srgb([u8::MAX; 3]);
/// The share of their opacity that caps have in an X-ray.
const X_RAY_CAPS: f32 = 0.45;

/// The brush's sphere, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cursor {
    pub center: DVec3,
    pub radius: f64,
    pub hardness: f32,
}

/// All that decides a picture, apart from the models.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub view: View,
    /// Of the portal that the view is through.
    pub walls: Option<[Halfspace; 4]>,
    /// Of all models.
    pub bounds: Bounds,
    /// And of the portals' frames too.
    pub extent: Bounds,
    pub shading: Shading,
    pub caps: CapStyle,
    /// Stand for the document's setup, and for its liquid.
    pub versions: [u64; 2],
    /// A flat colour in place of the studio's gradient.
    pub background: Option<Srgb>,
    pub transparent: bool,
    /// Where its top and bottom are, as shares of the picture that it may be a tile of.
    pub rows: [f32; 2],
    /// Whether models that are small may be drawn from their baked textures.
    pub distant: bool,
    /// Whether what cannot be seen is skipped, which changes nothing but the time.
    pub culling: bool,
    pub cursor: Option<Cursor>,
    /// It scales lines and dashes.
    pub pixels_per_point: f32,
}

impl Frame {
    /// In a view mode, with the caps and the background that go with it.
    pub fn in_mode(self, shading: Shading) -> Self {
        let caps = match shading {
            // Its own lines include their outlines.
            _ if shading.is_drawing() => {
                CapStyle { opacity: 1.0, outline: false, hatching: true, ..self.caps }
            }
            Shading::Wireframe => CapStyle { opacity: 0.0, outline: true, ..self.caps },
            Shading::XRay => CapStyle { opacity: self.caps.opacity * X_RAY_CAPS, ..self.caps },
            _ => self.caps,
        };
        Self { shading, caps, background: self.background.or(shading.is_drawing().then_some(PAPER)), ..self }
    }

    /// What shows on the background.
    pub fn ink(&self) -> Srgb {
        self.background.unwrap_or(if self.transparent { PAPER } else { backdrop::STUDIO[0] }).contrasting()
    }
}

/// A model as the passes need it.
pub struct ModelOnGpu {
    /// Whose shape it has.
    pub mesh: Mesh,
    /// None until it is to be drawn, since liquid can run without.
    pub geometry: Option<Geometry>,
    pub distant: Option<DistantSkin>,
    /// Counts the changes to its skin's paint.
    pub paint_version: u64,
    pub skin: Mirror,
    pub interior: Mirror,
}

impl ModelOnGpu {
    pub fn mirror(&self, inside: bool) -> &Mirror {
        if inside { &self.interior } else { &self.skin }
    }

    pub fn uploaded_bytes(&self) -> u64 {
        self.skin.uploaded_bytes() + self.interior.uploaded_bytes()
    }

    /// After a change to the paint of its skin, or of its interior.
    pub fn note_paint(&mut self, inside: bool) {
        if !inside {
            self.paint_version += 1;
            self.distant.iter_mut().for_each(|distant| distant.texture = None);
        }
    }

    pub fn mirror_mut(&mut self, inside: bool) -> &mut Mirror {
        if inside { &mut self.interior } else { &mut self.skin }
    }
}
