//! Portals' frames, and the way in and out of their windows.
//!
//! The stencil's high three bits hold each sample's *level*: how many windows it is seen through. All
//! passes draw only on their own level. Entering a window moves the samples in which it is not hidden one
//! level on. Leaving moves them back, and gives them the window's own depth, so that what is drawn later
//! takes it for an ordinary face. A step is an invert of just the bits in which the two levels differ.

use glam::{DVec3, Vec4};
use rustc_hash::FxHashMap;
use wgpu::{CompareFunction, StencilOperation};

use super::{
    Frame, Region,
    flat::{self, Polygons, fan},
    pipeline::{LEVEL_SHIFT, PipelineSpec, on_level},
    recorder::Pass,
};
use crate::{
    color::Srgb,
    gpu::{Gpu, shaders},
    mesh::Halfspace,
    view::{Portal, View},
};

/// Portals take these in turn.
const RIM_COLORS: [Srgb; 4] =
    [Srgb([0x3f, 0xc1, 0xc9]), Srgb([0xf2, 0xa5, 0x41]), Srgb([0xb0, 0x8c, 0xf0]), Srgb([0x8f, 0xd1, 0x6a])];
/// In a window that is past the portals' depth.
pub const SHUTTER_COLOR: Srgb = Srgb([0x16, 0x17, 0x19]);

pub fn rim_color(portal: usize) -> Srgb {
    RIM_COLORS[portal % RIM_COLORS.len()]
}

/// A window that shows in some region.
pub struct Window {
    pub corners: [DVec3; 4],
    pub beyond: View,
    pub walls: [Halfspace; 4],
    pub region: Region,
}

/// From the nearest, so that it spares the samples of those behind.
pub fn windows(portals: &[Portal], view: &View, within: Region) -> Vec<Window> {
    let window = |portal: &Portal| {
        let region = Some(Region::of_polygon(view, &portal.window()).within(within))
            .filter(|region| !region.is_empty())?;
        Some((
            view.camera.depth_of(portal.frame.center),
            Window {
                corners: portal.window(),
                beyond: portal.look_through(view)?,
                walls: portal.walls(view),
                region,
            },
        ))
    };
    let mut windows: Vec<(f64, Window)> = portals.iter().filter_map(window).collect();
    windows.sort_by(|a, b| a.0.total_cmp(&b.0));
    windows.into_iter().map(|(_, window)| window).collect()
}

pub struct PortalsPass {
    module: wgpu::ShaderModule,
    solid: Option<wgpu::RenderPipeline>,
    /// By the bits that they invert, and by whether they enter.
    steps: FxHashMap<(u32, bool), wgpu::RenderPipeline>,
}

impl PortalsPass {
    pub fn new(gpu: &Gpu) -> Self {
        Self { module: shaders::FLAT.compile(gpu), solid: None, steps: FxHashMap::default() }
    }

    /// The rims of all portals, and the shutters of some windows.
    pub fn draw_frames(
        &mut self,
        gpu: &Gpu,
        pass: &mut Pass,
        frame: &Frame,
        portals: &[Portal],
        shut: &[Window],
    ) {
        let (mut polygons, opaque) = (Polygons::new(frame), |color: Srgb| color.shares().extend(1.0));
        for (index, portal) in portals.iter().enumerate() {
            let (inner, outer) = (portal.window(), portal.outline());
            for (from, to) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
                polygons
                    .add(fan(&[inner[from], outer[from], outer[to], inner[to]]), opaque(rim_color(index)));
            }
        }
        shut.iter().for_each(|window| _ = polygons.add(fan(&window.corners), opaque(SHUTTER_COLOR)));
        if !portals.is_empty() {
            polygons.draw(
                gpu,
                pass,
                self.solid.get_or_insert_with(|| flat::spec("portal frames", &self.module).build(gpu)),
            );
        }
    }

    /// Into a window from `level`, or back to it. `frame` is that level's.
    pub fn step(
        &mut self,
        gpu: &Gpu,
        pass: &mut Pass,
        frame: &Frame,
        window: &Window,
        level: u8,
        enters: bool,
    ) {
        let bits = u32::from(level ^ (level + 1)) << LEVEL_SHIFT;
        let pipeline = self.steps.entry((bits, enters)).or_insert_with(|| {
            let (depth, stencil) = (
                if enters { CompareFunction::Greater } else { CompareFunction::Always },
                on_level([StencilOperation::Invert; 2], bits),
            );
            PipelineSpec {
                depth: Some(depth),
                stencil,
                writes_depth: !enters,
                writes_color: false,
                ..flat::spec("portal step", &self.module)
            }
            .build(gpu)
        });
        let mut polygons = Polygons::new(frame);
        polygons.add(fan(&window.corners), Vec4::ZERO);
        polygons.draw(gpu, pass, pipeline);
    }
}
