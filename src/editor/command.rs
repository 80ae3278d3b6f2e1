//! Everything that a user can do. `docs/scripts.md` is the reference.

use std::path::PathBuf;

use glam::{DVec2, DVec3, UVec2};
use serde::Deserialize;

use super::{Decal, DisplayChange, Export, LayerChange, PartRef, Tool};
use crate::{
    color::Srgb,
    document::LiquidSettings,
    gpu::Branching,
    paint::{Axis, Band, Brush, BrushChange, Confine, Symmetry},
    render::Shading,
    section::Keep,
    view::{Pose, Side, UpAxis},
};

/// Positions and lengths are in the model file's own units. Pixel (0, 0) is the top left corner.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Command {
    Open {
        path: PathBuf,
        resolution: Option<u32>,
        branching: Option<Branching>,
    },
    OpenSample {
        name: String,
    },
    Rescue {
        path: PathBuf,
    },
    Recover {
        path: PathBuf,
    },
    Save {
        path: PathBuf,
    },
    Export(Box<Export>),
    Filaments {
        colors: Vec<Srgb>,
    },
    Close,

    Camera {
        eye: Option<DVec3>,
        target: Option<DVec3>,
        up: Option<DVec3>,
        fov: Option<f64>,
        ortho_height: Option<f64>,
        size: Option<UVec2>,
    },
    Navigate(Navigation),
    Display(DisplayChange),
    ResetGpu,
    Render {
        path: PathBuf,
        shading: Option<Shading>,
        background: Option<Srgb>,
        /// Whether caps have their outline, hatching, interference and translucency.
        marks: Option<bool>,
        size: Option<UVec2>,
        #[serde(default)]
        transparent: bool,
        /// Whether it is ray cast, with no GPU.
        #[serde(default)]
        cpu: bool,
    },

    Brush(Box<BrushChange>),
    SavePreset {
        name: String,
        #[serde(default)]
        description: String,
    },
    RemovePreset {
        name: String,
    },
    Palette {
        colors: Vec<Srgb>,
    },
    Symmetry(Symmetry),
    Confine(Confine),
    Tool(Tool),
    CloneFrom {
        at: DVec3,
    },
    Press {
        pixel: DVec2,
        pressure: Option<f32>,
        #[serde(default)]
        straight: bool,
    },
    Move {
        pixels: Vec<DVec2>,
        #[serde(default)]
        pressures: Vec<f32>,
    },
    /// Lets time pass for an airbrush.
    Hold {
        seconds: f32,
    },
    Release,
    Cancel,
    Drag {
        pixels: Vec<DVec2>,
        #[serde(default)]
        pressures: Vec<f32>,
    },
    Stroke {
        points: Vec<DVec3>,
        #[serde(default)]
        pressures: Vec<f32>,
    },
    Pick {
        pixel: DVec2,
    },
    Fill {
        color: Option<Srgb>,
        #[serde(default)]
        only_shown: bool,
    },
    FillPart {
        part: PartRef,
        color: Option<Srgb>,
    },
    FillPatch {
        at: DVec3,
        angle: Option<f32>,
        color: Option<Srgb>,
    },
    FillSimilar {
        at: DVec3,
        tolerance: Option<f32>,
        color: Option<Srgb>,
    },
    Gradient {
        from: DVec3,
        to: DVec3,
        color: Option<Srgb>,
        to_color: Option<Srgb>,
    },
    Decal(Decal),
    Photo {
        image: PathBuf,
        opacity: Option<f32>,
    },
    Undo,
    Redo,
    /// Takes the place of the last step, if the same kind of command made that.
    Amend(Box<Command>),

    Refine {
        at: DVec3,
        radius: Option<f64>,
        resolution: Option<u32>,
    },
    Coarsen {
        at: DVec3,
        radius: Option<f64>,
    },
    Resolution {
        resolution: u32,
    },

    AddLayer {
        name: Option<String>,
    },
    SelectLayer {
        layer: Option<usize>,
        #[serde(default)]
        mask: bool,
    },
    Layer(LayerChange),
    MoveLayer {
        layer: Option<usize>,
        to: usize,
    },
    DuplicateLayer {
        layer: Option<usize>,
    },
    MergeLayer {
        layer: Option<usize>,
    },
    RemoveLayer {
        layer: Option<usize>,
    },
    AddMask {
        layer: Option<usize>,
    },
    RemoveMask {
        layer: Option<usize>,
    },

    AddModel {
        path: PathBuf,
        resolution: Option<u32>,
    },
    SelectModel {
        model: usize,
    },
    RenameModel {
        model: Option<usize>,
        name: String,
    },
    ShowModel {
        model: Option<usize>,
        visible: bool,
    },
    Place {
        model: Option<usize>,
        offset: Option<DVec3>,
        turn: Option<DVec3>,
        scale: Option<f64>,
    },
    Reload {
        model: Option<usize>,
        path: Option<PathBuf>,
    },
    RemoveModel {
        model: Option<usize>,
    },

    Section {
        plane: usize,
        point: Option<DVec3>,
        normal: Option<DVec3>,
    },
    RemoveSection {
        plane: usize,
    },
    Keep(Keep),
    Caps {
        opacity: Option<f32>,
        outline: Option<bool>,
        hatching: Option<bool>,
        interference: Option<bool>,
    },
    Part {
        part: PartRef,
        hidden: Option<bool>,
        uncut: Option<bool>,
        color: Option<Srgb>,
    },
    /// Hides all other parts.
    Isolate {
        part: PartRef,
    },
    ShowAll,
    FillInterior {
        color: Option<Srgb>,
        part: Option<PartRef>,
        #[serde(default)]
        bands: Vec<Band>,
    },
    FillInteriorFromSkin {
        part: Option<PartRef>,
    },
    ClearInterior,
    Interior {
        resolution: u32,
    },
    Portal {
        frame: Pose,
        twin: Pose,
        width: f64,
        height: f64,
        portal: Option<usize>,
    },
    PortalAt {
        at: DVec3,
    },
    BringPortal {
        portal: usize,
    },
    PortalDepth {
        depth: u8,
    },
    RemovePortal {
        portal: Option<usize>,
    },
    Label {
        at: Option<DVec3>,
        text: Option<String>,
        label: Option<usize>,
    },
    RemoveLabel {
        label: Option<usize>,
    },
    SaveView {
        name: String,
    },
    View {
        name: String,
    },
    RemoveView {
        name: String,
    },
    ExportSection {
        plane: usize,
        path: PathBuf,
    },
    ExportSlices {
        path: PathBuf,
        axis: Option<Axis>,
        resolution: Option<u32>,
        layer_height: Option<f64>,
        skin: Option<f64>,
    },

    Liquid {
        preset: Option<String>,
        resolution: Option<u32>,
        gravity: Option<DVec3>,
        viscosity: Option<f32>,
        spread: Option<f32>,
        drying: Option<f32>,
        pigment: Option<f32>,
    },
    Pour {
        at: DVec3,
        radius: Option<f64>,
        color: Option<Srgb>,
    },
    AddTap {
        at: DVec3,
        radius: Option<f64>,
        color: Option<Srgb>,
    },
    RemoveTap {
        tap: Option<usize>,
    },
    Simulate {
        steps: u32,
        dry: Option<bool>,
    },
    Dry,
    ClearLiquid,
    Frames {
        path: PathBuf,
        frames: u32,
        steps: u32,
    },

    MeasureSection {
        plane: usize,
    },
    SampleInterior {
        points: Vec<DVec3>,
    },
    Sample {
        points: Vec<DVec3>,
    },
    Stats,
    Limits {
        memory: Option<usize>,
        history: Option<usize>,
    },
}

/// A move of the camera from where it is.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Navigation {
    /// To the right and downwards, round a point or the target.
    Orbit {
        degrees: DVec2,
        around: Option<DVec3>,
    },
    /// Carries what is seen at one pixel to another.
    Pan {
        from: DVec2,
        to: DVec2,
    },
    /// Magnifies round what is seen at a pixel.
    Zoom {
        factor: f64,
        at: DVec2,
    },
    Frame,
    Look(Side),
    /// Straight at the cap of this plane.
    LookAtCut(usize),
    Orthographic(bool),
    Up(UpAxis),
}

impl Command {
    pub fn open(path: impl Into<PathBuf>) -> Self {
        Self::Open { path: path.into(), resolution: None, branching: None }
    }

    /// Sets the size of the viewport, and nothing else.
    pub fn resize(size: UVec2) -> Self {
        Self::Camera { eye: None, target: None, up: None, fov: None, ortho_height: None, size: Some(size) }
    }

    /// A picture as the window would show it.
    pub fn render(path: impl Into<PathBuf>) -> Self {
        Self::Render {
            path: path.into(),
            shading: None,
            background: None,
            marks: None,
            size: None,
            transparent: false,
            cpu: false,
        }
    }

    pub fn shading(shading: Shading) -> Self {
        Self::Display(DisplayChange { shading: Some(shading), ..Default::default() })
    }

    pub fn liquid(
        LiquidSettings { resolution, gravity, viscosity, spread, drying, pigment }: LiquidSettings,
    ) -> Self {
        let [viscosity, spread, drying, pigment] = [viscosity, spread, drying, pigment].map(Some);
        Self::Liquid {
            preset: None,
            resolution: Some(resolution),
            gravity: Some(gravity),
            viscosity,
            spread,
            drying,
            pigment,
        }
    }

    /// Sets the whole brush.
    pub fn brush(brush: Brush) -> Self {
        BrushChange::from(brush).into()
    }

    /// The whole active layer.
    pub fn fill(color: Option<Srgb>) -> Self {
        Self::Fill { color, only_shown: false }
    }

    /// Whether a stroke that is under way goes on through this command. Any other ends it first.
    pub(super) fn spares_a_stroke(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Move { .. }
                | Hold { .. }
                | Simulate { .. }
                | Release
                | Cancel
                | Brush(_)
                | Display(_)
                | Render { .. }
                | Sample { .. }
                | Stats
        )
    }
}

impl From<BrushChange> for Command {
    fn from(change: BrushChange) -> Self {
        Self::Brush(Box::new(change))
    }
}

impl From<Navigation> for Command {
    fn from(navigation: Navigation) -> Self {
        Self::Navigate(navigation)
    }
}
