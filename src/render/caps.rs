//! The caps that close a cut.
//!
//! For each part, a triangle from one point to each edge of its cut is drawn into the stencil
//! alone. Counting those that face one way up and the others down leaves the winding number in
//! each sample; inverting one bit leaves odd or even. A quad round the part then shades the samples
//! that are not zero, and zeroes them. The other planes clip that quad.
//!
//! The classic pass draws the whole clipped mesh into the stencil. The cut's edges give the same
//! count for a thousandth of the triangles, wherever the eye and the near plane are.
//!
//! The planes keep, or take away, a convex region, so their caps can be put in order from back to
//! front. Opaque ones are drawn in that order before the skin, with no depth test. Inner parts
//! then simply cover outer ones, and the depth test spares the skin that lies behind.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec4};
use rustc_hash::FxHashMap;
use wgpu::{CompareFunction, StencilOperation};

use super::{
    Frame, ModelGroups, Shading,
    flat::{self, Polygons, fan},
    pipeline::{LEVEL_SHIFT, PipelineSpec, on_level},
    recorder::Pass,
};
use crate::{
    document::Document,
    drawing::{HATCH_LINES, hatch_slant},
    gpu::{Gpu, shaders},
    section::{Cut, CutPart, Keep},
};

/// The low five bits hold the count, below the portals' level.
const COUNT_BITS: u32 = (1 << LEVEL_SHIFT) - 1;

/// Matches `Vertex` in `caps.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    color: [f32; 4],
    hatch: f32,
}

const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32],
};

/// One part on one plane.
struct Cap {
    model: usize,
    odd_even: bool,
    fan: Range<u32>,
    cover: Range<u32>,
    /// The whole quad, which zeroes the stencil where the cover was clipped away.
    wipe: Option<Range<u32>>,
}

pub struct CapsPass {
    count: wgpu::RenderPipeline,
    odd_even: wgpu::RenderPipeline,
    wipe: wgpu::RenderPipeline,
    module: wgpu::ShaderModule,
    /// By shading, and by whether they are translucent.
    covers: FxHashMap<(Shading, bool), wgpu::RenderPipeline>,
}

/// Of the planes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Which {
    All,
    FacingEye,
    FacingAway,
}

/// Passes the samples whose count is not zero, and zeroes it. Only those of the present level have any.
fn where_counted() -> wgpu::StencilState {
    let zero = StencilOperation::Zero;
    let face = wgpu::StencilFaceState {
        compare: CompareFunction::NotEqual,
        fail_op: StencilOperation::Keep,
        depth_fail_op: zero,
        pass_op: zero,
    };
    wgpu::StencilState { front: face, back: face, read_mask: COUNT_BITS, write_mask: COUNT_BITS }
}

impl CapsPass {
    pub fn new(gpu: &Gpu) -> Self {
        let module = shaders::FLAT.compile(gpu);
        let stencil_only = |label, operations, bits| {
            let stencil = on_level(operations, bits);
            let (depth, spec) = (Some(CompareFunction::Always), flat::spec(label, &module));
            PipelineSpec { stencil, depth, writes_color: false, writes_depth: false, ..spec }.build(gpu)
        };
        Self {
            count: stencil_only(
                "cap count",
                [StencilOperation::IncrementWrap, StencilOperation::DecrementWrap],
                COUNT_BITS,
            ),
            odd_even: stencil_only("cap odd-even", [StencilOperation::Invert; 2], 1),
            wipe: stencil_only("cap wipe", [StencilOperation::Zero; 2], COUNT_BITS),
            module: shaders::CAPS.compile(gpu),
            covers: FxHashMap::default(),
        }
    }

    /// Opaque caps come before the skin, and translucent ones after it.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut Pass,
        frame: &Frame,
        document: &Document,
        groups: &ModelGroups,
        which: Which,
    ) {
        let (mut shapes, mut covers) = (Polygons::new(frame), Vec::new());
        let caps = lay_out(frame, document, which, &mut shapes, &mut covers);
        let Some(shapes) = shapes.upload(gpu, pass.scratch) else { return };
        let covers = pass.scratch.vertices(gpu, &covers);
        let translucent = frame.caps.opacity < 1.0;
        let cover = self.covers.entry((frame.shading, translucent)).or_insert_with(|| {
            let spec = PipelineSpec {
                buffers: &[Some(VERTEX_LAYOUT)],
                constants: &[("SHADING", f64::from(frame.shading as u8))],
                depth: Some(if translucent { CompareFunction::Greater } else { CompareFunction::Always }),
                writes_depth: !translucent,
                blended: translucent,
                stencil: where_counted(),
                ..PipelineSpec::new("cap cover", &self.module, &groups.layouts)
            };
            spec.build(gpu)
        });
        for cap in caps {
            groups.bind(pass, cap.model, true);
            let marking = if cap.odd_even { &self.odd_even } else { &self.count };
            let steps = [
                Some((marking, &shapes, cap.fan)),
                Some((cover, &covers, cap.cover)),
                cap.wipe.map(|quad| (&self.wipe, &shapes, quad)),
            ];
            for (pipeline, vertices, range) in steps.into_iter().flatten() {
                pass.set_pipeline(pipeline);
                vertices.bind(pass);
                pass.draw(range, 0..1);
            }
        }
    }
}

/// From back to front, and on each plane from the outermost part inwards.
fn lay_out(
    frame: &Frame,
    document: &Document,
    which: Which,
    shapes: &mut Polygons,
    covers: &mut Vec<Vertex>,
) -> Vec<Cap> {
    let (setup, size) = (document.setup(), frame.bounds.longest_side());
    let mut cuts: Vec<_> = document.cuts().collect();
    let faces_eye = |cut: &Cut| cut.frame.normal().dot(frame.view.camera.towards_eye(cut.frame.origin)) > 0.0;
    cuts.sort_by_key(|(_, cut)| faces_eye(cut) == (setup.sections.keep == Keep::Common));

    let mut caps = Vec::new();
    for &(plane, cut) in
        cuts.iter().filter(|(_, cut)| which == Which::All || faces_eye(cut) == (which == Which::FacingEye))
    {
        let (on_cap, normal) =
            (document.on_cap(plane), cut.frame.normal() * if faces_eye(cut) { 1.0 } else { -1.0 });
        for edges in cut.edges.chunk_by(|a, b| a.rank == b.rank).rev() {
            let CutPart { id: part, odd_even, .. } = cut.parts[edges[0].rank as usize];
            let bounding = || edges.iter().filter(|edge| edge.bounds_solid());
            let Some((min, max)) =
                bounding().map(|edge| (edge.from, edge.from)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            else {
                continue;
            };
            let (min, max) = (min - 2e-3 * size, max + 2e-3 * size);
            let quad = [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)];
            let cover = on_cap(&quad);
            if cover.len() < 3 {
                continue;
            }

            let (fit, first) = (document.models()[part.model].mesh().fit(), covers.len() as u32);
            let slant = hatch_slant(part);
            let vertex = |corner: DVec3| Vertex {
                position: fit.to_cube(corner).as_vec3().into(),
                normal: fit.direction_to_cube(normal).as_vec3().into(),
                color: setup.cap_color(part).to_linear().extend(frame.caps.opacity).into(),
                hatch: if frame.caps.hatching {
                    (cut.frame.flatten(corner).dot(slant) * HATCH_LINES / size) as f32
                } else {
                    0.5
                },
            };
            covers.extend(fan(&cover).map(vertex));
            let triangles = bounding().flat_map(|edge| [min.midpoint(max), edge.from, edge.to]);
            caps.push(Cap {
                model: part.model,
                odd_even,
                fan: shapes.add(triangles.map(|corner| cut.frame.lift(corner)), Vec4::ZERO),
                cover: first..covers.len() as u32,
                wipe: (cuts.len() > 1)
                    .then(|| shapes.add(fan(&quad).map(|corner| cut.frame.lift(corner)), Vec4::ZERO)),
            });
        }
    }
    caps
}
