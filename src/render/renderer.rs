//! The order in which the passes draw a view, and through its portals the views within.

use super::{
    Frame, ModelOnGpu, Region, Shading, Target,
    backdrop::{self, BackdropPass},
    caps::{CapsPass, Which},
    liquid::LiquidPass,
    marks::MarksPass,
    model_groups::ModelGroups,
    portals::{self, PortalsPass},
    recorder::Recorder,
    scratch::Scratch,
    surface::SurfacePass,
};
use crate::{
    document::{Document, MOST_FILAMENTS},
    drawing::Piercings,
    gpu::{Gpu, Mirror},
    liquid::Run,
};

/// Portals that all show each other could ask for billions. Windows past this many stay shut.
const MOST_VIEWS: usize = 256;

mod gpu_data {
    /// Matches `Frame` in `frame.wgsl`.
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Frame {
        pub backdrop_top: glam::Vec3,
        pub perspective: f32,
        pub backdrop_bottom: glam::Vec3,
        pub pixels_per_point: f32,
        pub ink: glam::Vec4,
        pub filaments: [glam::Vec4; super::MOST_FILAMENTS],
        pub filament_count: u32,
        pub backdrop_alpha: f32,
        pub padding: [f32; 2],
    }
}

/// What is drawn.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub document: &'a Document,
    pub models: &'a [ModelOnGpu],
    pub run: Option<&'a Run>,
}

/// What a frame took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub views: usize,
    /// Of the models, as they were submitted.
    pub triangles: usize,
}

pub struct Renderer {
    /// Of the frame, a model, and a canvas's pools.
    layouts: [wgpu::BindGroupLayout; 3],
    /// Away while a frame is recorded.
    scratch: Option<Scratch>,
    backdrop: BackdropPass,
    surface: SurfacePass,
    caps: CapsPass,
    marks: MarksPass,
    portals: PortalsPass,
    /// Made when there is first any liquid.
    liquid: Option<LiquidPass>,
    resolve: wgpu::RenderPipeline,
    /// For line drawings, with the meshes and the places that they were found for.
    piercings: Option<(Vec<crate::mesh::Mesh>, Piercings)>,
    effort: Effort,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let frame_layout = Scratch::layout(gpu);
        Self {
            scratch: None,
            backdrop: BackdropPass::new(gpu, &frame_layout),
            surface: SurfacePass::new(gpu),
            caps: CapsPass::new(gpu),
            marks: MarksPass::new(gpu),
            portals: PortalsPass::new(gpu),
            liquid: None,
            resolve: Target::resolve_pipeline(gpu),
            layouts: [frame_layout, Scratch::layout(gpu), Mirror::layout(gpu)],
            piercings: None,
            effort: Effort::default(),
        }
    }

    /// Of the last region that was drawn.
    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// Draws a region of the picture, and leaves the rest of the target as it is.
    pub fn draw(&mut self, gpu: &Gpu, target: &Target, frame: &Frame, scene: Scene, region: Region) {
        let document = scene.document;
        self.piercings.take_if(|(meshes, _)| {
            let same = meshes
                .iter()
                .zip(document.meshes())
                .all(|(a, b)| a.has_the_shape_of(b) && a.fit() == b.fit());
            !same || meshes.len() != document.models().len()
        });
        if frame.shading.is_drawing() {
            self.piercings
                .get_or_insert_with(|| (document.meshes().cloned().collect(), Piercings::new(document)));
        }
        let mut scratch = self.scratch.take().unwrap_or_else(|| Scratch::new(gpu));
        let uniform = scratch.uniform(gpu, &frame_data(frame, document));
        self.effort = Effort::default();
        gpu.run("frame", |encoder| {
            let mut recorder = Recorder::new(encoder, target, &mut scratch, &uniform);
            self.draw_view(gpu, &mut recorder, frame, scene, (region, 0));
            target.resolve(recorder.encoder(), &self.resolve, region);
            recorder.scratch.upload(gpu);
        });
        self.scratch = Some(scratch);
    }

    /// What is opaque comes first, then the windows, and then what is laid over both.
    fn draw_view(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        frame: &Frame,
        scene: Scene,
        (region, level): (Region, u8),
    ) {
        let (document, layouts) = (scene.document, self.layouts.clone());
        let (groups, portals) = (
            ModelGroups::new(gpu, recorder.scratch, &layouts, frame, document, scene.models),
            &document.setup().portals,
        );
        let (opaque_caps, is_x_ray) = (frame.caps.opacity >= 1.0, frame.shading == Shading::XRay);
        self.effort.views += 1;

        let pass = &mut recorder.pass(region, level);
        self.backdrop.draw(pass);
        if opaque_caps {
            self.caps.draw(gpu, pass, frame, document, &groups, Which::All);
        }
        if !is_x_ray {
            self.effort.triangles += self.surface.draw(gpu, pass, (frame, region), scene, &groups);
        }

        let mut windows = portals::windows(&portals.all, &frame.view, region);
        let room = if level < portals.depth { MOST_VIEWS.saturating_sub(self.effort.views) } else { 0 };
        let shut = windows.split_off(room.min(windows.len()));
        self.portals.draw_frames(gpu, pass, frame, &portals.all, &shut);
        for window in &windows {
            self.portals.step(gpu, &mut recorder.pass(window.region, level), frame, window, level, true);
            self.draw_view(
                gpu,
                recorder,
                &Frame { view: window.beyond, walls: Some(window.walls), ..*frame },
                scene,
                (window.region, level + 1),
            );
            self.portals.step(gpu, &mut recorder.pass(window.region, level + 1), frame, window, level, false);
        }

        let pass = &mut recorder.pass(region, level);
        if is_x_ray {
            self.caps.draw(gpu, pass, frame, document, &groups, Which::FacingAway);
            self.effort.triangles += self.surface.draw_sorted(gpu, pass, (frame, region), scene, &groups);
        }
        if !opaque_caps && frame.caps.opacity > 0.0 {
            self.caps.draw(
                gpu,
                pass,
                frame,
                document,
                &groups,
                if is_x_ray { Which::FacingEye } else { Which::All },
            );
        }
        if frame.shading.has_wires() {
            self.surface.draw_wires(gpu, pass, (frame, region), scene, &groups);
        }
        self.marks.draw(
            gpu,
            pass,
            (frame, region),
            document,
            self.piercings.as_ref().map(|(_, piercings)| piercings),
        );
        if let Some(run) = scene.run.filter(|_| frame.shading.shows_liquid()) {
            let liquid = self.liquid.get_or_insert_with(|| LiquidPass::new(gpu, &self.layouts[0]));
            let grid = (run, document.models()[run.model].mesh().fit(), document.setup().liquid.resolution);
            liquid.draw(gpu, recorder, (region, level), frame, grid);
        }
    }
}

fn frame_data(frame: &Frame, document: &Document) -> gpu_data::Frame {
    let ([backdrop_top, backdrop_bottom], filaments) = (backdrop::colors(frame), &document.setup().filaments);
    gpu_data::Frame {
        backdrop_top,
        perspective: f32::from(frame.view.camera.ortho_height.is_none()),
        backdrop_bottom,
        pixels_per_point: frame.pixels_per_point,
        ink: frame.ink().shares().extend(1.0),
        filaments: std::array::from_fn(|index| {
            filaments.get(index).map_or(glam::Vec4::ZERO, |color| color.to_linear().extend(1.0))
        }),
        filament_count: filaments.len() as u32,
        backdrop_alpha: f32::from(!frame.transparent),
        padding: [0.0; 2],
    }
}
