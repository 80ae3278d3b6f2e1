//! What is drawn over the caps: their outlines, and the places where parts interfere.

use glam::{DVec3, Vec3, Vec4};

use super::{
    Frame,
    flat::{self, Polygons, fan},
    target::PipelineSpec,
};
use crate::{
    document::Document,
    gpu::{Gpu, shaders},
};

const INK: Vec4 = Vec4::new(0.07, 0.07, 0.09, 1.0);
const WARNING: Vec3 = Vec3::new(0.95, 0.05, 0.1);

/// Each further part lets this share of the cap's own colour through.
const LEFT_PER_OVERLAP: f32 = 0.4;

/// In points.
const LINE_WIDTH: f64 = 1.4;

/// Marks are lifted towards the eye by so many points, so that the cap does not hide them.
const LIFT: f64 = 3.0;

pub struct MarksPass {
    pipeline: wgpu::RenderPipeline,
}

impl MarksPass {
    pub fn new(gpu: &Gpu) -> Self {
        let module = shaders::FLAT.compile(gpu);
        Self {
            pipeline: PipelineSpec { blended: true, writes_depth: false, ..flat::spec("marks", &module) }
                .build(gpu),
        }
    }

    pub fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, frame: &Frame, document: &Document) {
        let (camera, mut polygons) = (&frame.view.camera, Polygons::new(frame));
        let point_size =
            |at: DVec3| frame.view.pixel_size(camera.depth_of(at).abs()) * f64::from(frame.pixels_per_point);
        let lifted = |at: DVec3| at + camera.towards_eye(at) * LIFT * point_size(at);
        let cuts = || {
            document
                .setup()
                .sections
                .active()
                .filter_map(|(plane, _)| Some((document.cut(plane)?, document.on_cap(plane))))
        };
        let mut count = 0;
        for (cut, on_cap) in cuts().filter(|_| frame.caps.interference) {
            for patch in cut.shape().patches.iter().filter(|patch| patch.parts > 1) {
                let color = WARNING.extend(1.0 - LEFT_PER_OVERLAP.powi(patch.parts as i32 - 1));
                count = polygons.add(fan(&on_cap(&patch.corners)).map(lifted), color).end;
            }
        }
        for (cut, on_cap) in cuts().filter(|_| frame.caps.outline) {
            for line in cut.lines() {
                let [from, to, ..] = on_cap(line)[..] else { continue };
                let aside = (to - from).cross(camera.towards_eye(from)).normalize_or_zero();
                let ends = [(from, 1.0), (from, -1.0), (to, -1.0), (to, 1.0)];
                let quad =
                    ends.map(|(end, side)| lifted(end) + aside * side * LINE_WIDTH / 2.0 * point_size(end));
                count = polygons.add(fan(&quad), INK).end;
            }
        }
        if let Some(buffer) = polygons.upload(gpu, "marks") {
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..count, 0..1);
        }
    }
}
