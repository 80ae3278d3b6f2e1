//! What is drawn over the surface in ink: the caps' outlines, the places where parts interfere, and the
//! lines of a drawing.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{
    Frame, Region, Shading,
    flat::{self, Polygons, fan},
    pipeline::PipelineSpec,
    recorder::Pass,
};
use crate::{
    document::Document,
    drawing::{self, Line, Piercings},
    gpu::{Gpu, shaders},
    mesh::Bounds,
};

const INK: Vec4 = Vec4::new(0.07, 0.07, 0.09, 1.0);
const WARNING: Vec3 = Vec3::new(0.95, 0.05, 0.1);

/// Each further part lets this share of the cap's own colour through.
const LEFT_PER_OVERLAP: f32 = 0.4;

/// In points: of a line, of a hidden one, and from dash to dash.
const LINE_WIDTH: f64 = 1.4;
const HIDDEN_WIDTH: f64 = 0.9;
const DASH: f32 = 8.0;

/// Marks are lifted towards the eye by so many points, so that the surface does not hide them.
const LIFT: f64 = 3.0;

const LINES_PER_BUFFER: usize = 1 << 19;

pub struct MarksPass {
    seen: wgpu::RenderPipeline,
    /// Made when there is first a drawing with dashes.
    hidden: Option<wgpu::RenderPipeline>,
}

fn pipeline(gpu: &Gpu, depth: wgpu::CompareFunction) -> wgpu::RenderPipeline {
    let module = shaders::FLAT.compile(gpu);
    PipelineSpec { blended: true, writes_depth: false, depth: Some(depth), ..flat::spec("marks", &module) }
        .build(gpu)
}

fn point_size(frame: &Frame, at: DVec3) -> f64 {
    frame.view.pixel_size(frame.view.camera.depth_of(at).abs()) * f64::from(frame.pixels_per_point)
}

fn lifted(frame: &Frame, at: DVec3) -> DVec3 {
    at + frame.view.camera.towards_eye(at) * LIFT * point_size(frame, at)
}

/// A line as a quad that faces the eye.
fn ribbon(frame: &Frame, [from, to]: Line, width: f64) -> [DVec3; 4] {
    let aside = (to - from).cross(frame.view.camera.towards_eye(from)).normalize_or_zero();
    [(from, 1.0), (from, -1.0), (to, -1.0), (to, 1.0)]
        .map(|(end, side)| lifted(frame, end) + aside * side * width / 2.0 * point_size(frame, end))
}

impl MarksPass {
    pub fn new(gpu: &Gpu) -> Self {
        Self { seen: pipeline(gpu, wgpu::CompareFunction::Greater), hidden: None }
    }

    /// A drawing needs `piercings`.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut Pass,
        (frame, region): (&Frame, Region),
        document: &Document,
        piercings: Option<&Piercings>,
    ) {
        let mut polygons = Polygons::new(frame);
        for (plane, cut) in document.cuts().filter(|_| frame.caps.interference) {
            let on_cap = document.on_cap(plane);
            for patch in cut.shape().patches.iter().filter(|patch| patch.parts > 1) {
                let color = WARNING.extend(1.0 - LEFT_PER_OVERLAP.powi(patch.parts as i32 - 1));
                polygons.add(fan(&on_cap(&patch.corners)).map(|corner| lifted(frame, corner)), color);
            }
        }
        let ink = if frame.shading == Shading::Wireframe { frame.ink().shares().extend(1.0) } else { INK };
        for (plane, _) in document.cuts().filter(|_| frame.caps.outline) {
            for line in document.cap_outline(plane) {
                polygons.add(fan(&ribbon(frame, line, LINE_WIDTH)), ink);
            }
        }
        polygons.draw(gpu, pass, &self.seen);
        if let Some(piercings) = piercings.filter(|_| frame.shading.is_drawing()) {
            let mut lines = drawing::lines(document, piercings, &frame.view);
            let margin = LINE_WIDTH * f64::from(frame.pixels_per_point);
            lines.retain(|&line| {
                !frame.culling
                    || !Region::showing(&frame.view, Bounds::of(line), margin).within(region).is_empty()
            });
            lines.chunks(LINES_PER_BUFFER).for_each(|lines| self.draw_lines(gpu, pass, frame, lines));
        }
    }

    fn draw_lines(&mut self, gpu: &Gpu, pass: &mut Pass, frame: &Frame, lines: &[Line]) {
        let (mut seen, mut hidden, ink) = (Polygons::new(frame), Polygons::new(frame), frame.ink().shares());
        for &line in lines {
            seen.add(fan(&ribbon(frame, line, LINE_WIDTH)), ink.extend(1.0));
            if frame.shading == Shading::DashedLines {
                let [from, to] = line.map(|end| frame.view.pixel_of(end).unwrap_or_default());
                let dashes = Vec2::AXES[(to - from).abs().max_position()] / (DASH * frame.pixels_per_point);
                hidden.add_dashed(fan(&ribbon(frame, line, HIDDEN_WIDTH)), ink.extend(0.6), dashes);
            }
        }
        if frame.shading == Shading::DashedLines {
            hidden.draw(
                gpu,
                pass,
                self.hidden.get_or_insert_with(|| pipeline(gpu, wgpu::CompareFunction::LessEqual)),
            );
        }
        seen.draw(gpu, pass, &self.seen);
    }
}
