//! The view modes.

use serde::Deserialize;

/// What a picture shows of the surface. `model.wgsl` has the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, clap::ValueEnum)]
pub enum Shading {
    /// The paint under studio lights.
    #[default]
    Shaded = 0,
    /// The stored colours, exactly.
    Unlit = 1,
    /// How many loads from the indirection pool a pixel took.
    Steps = 2,
    /// The level of detail that a pixel was read from.
    Lod = 3,
    /// A colour for each brick.
    Bricks = 4,
    /// The paint, tinted where it is refined.
    Detail = 5,
    /// The paint as the filaments would print it.
    Filaments = 6,
    /// The shape with no paint.
    Clay = 7,
    /// The paint, and magenta where there is none.
    Unpainted = 8,
    /// The paint, and red on the backs of faces.
    BackFaces = 9,
    /// The paint, translucent.
    XRay = 10,
    /// Every edge, and no faces.
    Wireframe = 11,
    /// The paint, with the edges that are seen.
    WireOnPaint = 12,
    /// Silhouettes and creases, without the hidden ones.
    Lines = 13,
    /// Silhouettes and creases, with the hidden ones dashed.
    DashedLines = 14,
}

impl Shading {
    /// Whether it is ink on paper.
    pub fn is_drawing(self) -> bool {
        matches!(self, Self::Lines | Self::DashedLines)
    }

    pub(super) fn has_wires(self) -> bool {
        matches!(self, Self::Wireframe | Self::WireOnPaint)
    }

    /// Whether it needs a mesh's triangles one by one, and not only in clusters.
    pub fn is_itemised(self) -> bool {
        self.has_wires() || self == Self::XRay
    }

    /// Liquid goes by the depth of a surface that shows its paint.
    pub(super) fn shows_liquid(self) -> bool {
        !(self.is_drawing() || matches!(self, Self::Clay | Self::XRay | Self::Wireframe))
    }
}
