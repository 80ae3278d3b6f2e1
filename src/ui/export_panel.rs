//! The Export tab: a kind of export, its options, and for a printer the filaments with their preview.

use egui::{DragValue, Ui};

use super::{Action, fields, theme};
use crate::{
    bake::suggest_filaments,
    color::Srgb,
    document::{Document, MOST_FILAMENTS},
    editor::{Command, Editor, Export, LARGEST_PICTURE, USUAL_FILAMENTS},
    formats::Format,
    mesh::Unit,
    render::Shading,
    view::UpAxis,
};

const TEXTURE_SIZES: [u32; 5] = [512, 1024, 2048, 4096, 8192];
const BUDGETS: [usize; 5] = [100_000, 500_000, 2_000_000, 5_000_000, 20_000_000];
const TURNTABLES: [u32; 4] = [24, 36, 72, 180];

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Glb,
    Obj,
    Textures,
    Ply,
    ColoredObj,
    Print,
    Picture,
    Drawing,
}

impl Kind {
    const ALL: [Self; 8] = [
        Self::Glb,
        Self::Obj,
        Self::Textures,
        Self::Ply,
        Self::ColoredObj,
        Self::Print,
        Self::Picture,
        Self::Drawing,
    ];

    /// Its format, its name and what it is for.
    fn facts(self) -> (Format, &'static str, &'static str) {
        match self {
            Self::Glb => {
                (Format::Glb, "GLB", "One file with its texture inside, for the web, engines and Blender.")
            }
            Self::Obj => (Format::Obj, "OBJ and texture", "An OBJ, with an MTL file and a PNG beside it."),
            Self::Textures => (Format::Png, "Textures alone", "PNG files for a mesh that has UVs already."),
            Self::Ply => (
                Format::Ply,
                "PLY",
                "Colours on the vertices, with more triangles where the paint needs them.",
            ),
            Self::ColoredObj => (
                Format::Obj,
                "OBJ with vertex colours",
                "Colours on the vertices, with more triangles where the paint needs them.",
            ),
            Self::Print => (
                Format::ThreeMf,
                "3MF, to print",
                "In full colour, or in your filaments. PrusaSlicer and Bambu Studio read its paint.",
            ),
            Self::Drawing => (
                Format::Svg,
                "Line drawing",
                "An SVG of the view, with hatched cuts and the labels, for a manual.",
            ),
            Self::Picture => (Format::Png, "Picture", "What the viewport shows, at any size."),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Target {
    #[default]
    Atlas,
    OwnUvs,
    OtherMesh,
}

#[derive(Default)]
pub struct ExportPanel {
    kind: Kind,
    target: Target,
    dashed: bool,
    /// All that was set, for whichever kind.
    options: Export,
}

/// An export that still needs its paths.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub format: Format,
    pub export: Export,
    /// Whether a mesh to bake onto is to be asked for first.
    pub needs_mesh: bool,
}

impl ExportPanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, document: &Document, actions: &mut Vec<Action>) {
        let mut export = Export::default();
        theme::section(ui, "Export", |ui| {
            fields::menu(ui, "Format", "What to write", &mut self.kind, Kind::ALL, |kind| {
                kind.facts().1.to_owned()
            });
            ui.weak(self.kind.facts().2);
            ui.add_space(4.0);
            match self.kind {
                Kind::Glb | Kind::Obj | Kind::Textures => self.texture(ui, document, &mut export),
                Kind::Ply | Kind::ColoredObj | Kind::Print => {
                    let tooltip = "The most triangles. They are divided only where the paint needs it";
                    optional(
                        ui,
                        ("Triangles", tooltip, "Up to a million more"),
                        &mut self.options.triangles,
                        BUDGETS,
                        |most| format!("At most {}", super::wording::grouped(most)),
                    );
                    (export.triangles, export.vertex_colors) = (self.options.triangles, true);
                }
                Kind::Picture | Kind::Drawing => self.picture(ui, editor, &mut export),
            }
            if !matches!(self.kind, Kind::Textures | Kind::Picture | Kind::Drawing) {
                self.shape(ui, document, &mut export);
            }
        });
        if self.kind == Kind::Print {
            theme::section(ui, "Filaments", |ui| filaments(ui, editor, document, export.cut, actions));
        }
        ui.add_space(6.0);
        if ui.vertical_centered(|ui| theme::button(ui, "Export…", true).clicked()).inner {
            let needs_mesh = matches!(self.kind, Kind::Glb | Kind::Obj | Kind::Textures)
                && self.target == Target::OtherMesh;
            actions.push(Action::Export(Box::new(Draft { format: self.kind.facts().0, export, needs_mesh })));
        }
    }

    fn texture(&mut self, ui: &mut Ui, document: &Document, export: &mut Export) {
        let mappings = || document.models().iter().filter_map(|model| model.source.mapping.as_ref());
        let targets = [
            (Target::Atlas, self.kind != Kind::Textures),
            (Target::OwnUvs, mappings().next().is_some()),
            (Target::OtherMesh, true),
        ];
        let targets: Vec<Target> =
            targets.into_iter().filter_map(|(target, possible)| possible.then_some(target)).collect();
        self.target = Some(self.target).filter(|target| targets.contains(target)).unwrap_or(targets[0]);
        let names = ["A new atlas", "The model's own UVs", "Another mesh, with normals"];
        let tooltip = "Where the paint goes. Another mesh is a lighter one of the same shape, which you will be asked for";
        fields::menu(ui, "Bake into", tooltip, &mut self.target, targets, |&target| {
            names[target as usize].to_owned()
        });
        if self.target != Target::OwnUvs || mappings().any(|mapping| mapping.look.pages.is_empty()) {
            optional(
                ui,
                ("Texture", "Its side, in pixels", "As the paint needs"),
                &mut self.options.texture_size,
                TEXTURE_SIZES,
                |size| format!("{size} × {size}"),
            );
            export.texture_size = self.options.texture_size;
        }
        (export.keep_uvs, export.textures_only) =
            (self.target == Target::OwnUvs, self.kind == Kind::Textures);
    }

    fn shape(&mut self, ui: &mut Ui, document: &Document, export: &mut Export) {
        if matches!(self.kind, Kind::Glb | Kind::Print) {
            let tooltip =
                "What the model's numbers measure. A GLB is scaled to metres, and a 3MF states its unit";
            optional(
                ui,
                ("Its unit", tooltip, "Keep the numbers"),
                &mut self.options.unit,
                Unit::ALL,
                |unit| format!("{unit:?}"),
            );
            export.unit = self.options.unit;
        }
        let tooltip = "The axis that points up in the model. It is turned to the one that the format has";
        optional(
            ui,
            ("Its up axis", tooltip, "Keep the axes"),
            &mut self.options.up,
            [UpAxis::Y, UpAxis::Z],
            |axis| format!("{axis:?}"),
        );
        export.up = self.options.up;
        let setup = document.setup();
        let is_cut = !setup.sections.is_empty() || setup.parts.values().any(|style| style.hidden);
        if is_cut && (export.vertex_colors || self.target != Target::OtherMesh) {
            ui.checkbox(&mut self.options.cut, "Only what is shown")
                .on_hover_text("What the planes keep, closed with caps, and without hidden parts");
            export.cut = self.options.cut;
        }
    }

    fn picture(&mut self, ui: &mut Ui, editor: &Editor, export: &mut Export) {
        let mut size = self.options.size.unwrap_or(editor.view().size);
        fields::row(ui, "Size", "In pixels. The picture has the viewport's height of view", |ui, label| {
            let width =
                ui.add(DragValue::new(&mut size.x).range(1..=LARGEST_PICTURE).speed(10)).labelled_by(label);
            ui.weak("×");
            let height =
                ui.add(DragValue::new(&mut size.y).range(1..=LARGEST_PICTURE).speed(10)).labelled_by(label);
            self.options.size = ((width | height).changed() || self.options.size.is_some()).then_some(size);
        });
        optional(
            ui,
            ("Turntable", "Numbered pictures of one full turn", "One picture"),
            &mut self.options.turntable,
            TURNTABLES,
            |frames| format!("{frames} pictures"),
        );
        if self.kind == Kind::Drawing {
            ui.checkbox(&mut self.dashed, "Hidden lines, dashed");
            export.shading = Some(if self.dashed { Shading::DashedLines } else { Shading::Lines });
        }
        ui.checkbox(&mut self.options.transparent, "Transparent background");
        (export.size, export.turntable, export.transparent) =
            (Some(size), self.options.turntable, self.options.transparent);
    }
}

/// A list that begins with a default. It is given a label, a tooltip and the default's text.
fn optional<T: Copy + PartialEq>(
    ui: &mut Ui,
    (label, tooltip, none): (&str, &str, &str),
    chosen: &mut Option<T>,
    options: impl IntoIterator<Item = T>,
    text: impl Fn(T) -> String,
) {
    let options = std::iter::once(None).chain(options.into_iter().map(Some));
    fields::menu(ui, label, tooltip, chosen, options, |option| option.map_or(none.to_owned(), &text));
}

fn filaments(ui: &mut Ui, editor: &Editor, document: &Document, cut: bool, actions: &mut Vec<Action>) {
    let old = &document.setup().filaments;
    let (mut colors, mut reduced) = (old.clone(), !old.is_empty());
    let choices = [
        (false, "Full", "Every colour, for a full-colour printer"),
        (true, "Filaments", "Each place takes the nearest of a few colours"),
    ];
    fields::choices(ui, "Colour", "What the printer can do", &mut reduced, &choices);
    if reduced == old.is_empty() {
        colors = if reduced { suggest_filaments(document, cut, USUAL_FILAMENTS) } else { Vec::new() };
        actions.push(Command::shading(if reduced { Shading::Filaments } else { Shading::Shaded }).into());
    }
    for (index, &color) in old.iter().enumerate().filter(|_| reduced) {
        fields::row(
            ui,
            &format!("Slot {}", index + 1),
            "The filament in this slot of the printer",
            |ui, _| {
                fields::color_button(ui, &format!("Filament {}", index + 1), color)
                    .into_iter()
                    .for_each(|new| colors[index] = new);
                ui.weak(color.to_string());
                if old.len() > 1 && ui.button("Remove").clicked() {
                    colors.remove(index);
                }
            },
        );
    }
    if reduced {
        ui.horizontal(|ui| {
            let add = ui
                .add_enabled(old.len() < MOST_FILAMENTS, egui::Button::new("Add"))
                .on_hover_text("The brush's colour");
            colors.extend(add.clicked().then_some::<Srgb>(editor.brush().color));
            if ui.button("Suggest").on_hover_text("As many as there are now, chosen from the paint").clicked()
            {
                colors = suggest_filaments(document, cut, old.len());
            }
            let mut previewed = editor.settings().shading == Shading::Filaments;
            if ui.checkbox(&mut previewed, "Preview").changed() {
                actions.push(
                    Command::shading(if previewed { Shading::Filaments } else { Shading::Shaded }).into(),
                );
            }
        });
    }
    actions.extend((colors != *old).then(|| Command::Filaments { colors }.into()));
}
