//! The `Export` command: what may be asked of it, and baking and writing what was.

use std::path::PathBuf;

use glam::{DMat4, DVec3, UVec2};
use serde::Deserialize;

use super::{CommandError, Editor, Outcome, models, outcome::ensure};
use crate::{
    bake::{Baked, BakedPage, Baker, Coat, Figure, TEXTURE_SIZES, suggest_filaments},
    formats::{self, Fault, Filaments, Files, Format},
    mesh::Unit,
    render::Shading,
    view::UpAxis,
};

/// In millimetres.
const PRINTABLE: std::ops::Range<f64> = 1.0..2000.0;
/// Most printers that change filament hold four.
pub const USUAL_FILAMENTS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct Export {
    /// The file to write: .glb, .obj, .ply, .3mf, .png or .svg
    #[arg(short = 'o', long = "output")]
    pub path: PathBuf,
    /// The side of a baked texture, in pixels [default: what the paint needs, up to 8192]
    #[arg(long)]
    pub texture_size: Option<u32>,
    /// Bake into the UVs and the pages that the model came with
    #[arg(long)]
    #[serde(default)]
    pub keep_uvs: bool,
    /// Write those pages, or the maps for --onto, as PNG with no model
    #[arg(long)]
    #[serde(default)]
    pub textures_only: bool,
    /// Bake the colour and a normal map onto this other mesh, and write that
    #[arg(long, value_name = "MODEL")]
    pub onto: Option<PathBuf>,
    /// Give an OBJ colours on its vertices, and no texture
    #[arg(long)]
    #[serde(default)]
    pub vertex_colors: bool,
    /// The most triangles for vertex colours [default: a million more than each model has]
    #[arg(long)]
    pub triangles: Option<usize>,
    /// Only what the section planes keep and what is not hidden, closed with caps
    #[arg(long)]
    #[serde(default)]
    pub cut: bool,
    /// What the model's numbers measure. A GLB is then scaled to metres, and a 3MF states it
    #[arg(long, value_enum, ignore_case = true)]
    pub unit: Option<Unit>,
    /// The model's upward axis. It is then turned to the format's: Y for GLB and OBJ, Z for PLY and 3MF
    #[arg(long, value_enum, ignore_case = true)]
    pub up: Option<UpAxis>,
    /// Of a picture, in pixels [default: the viewport's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<UVec2>,
    /// Of a picture
    #[arg(long, value_enum, ignore_case = true)]
    pub shading: Option<Shading>,
    /// Give a picture no background
    #[arg(long)]
    #[serde(default)]
    pub transparent: bool,
    /// Write so many numbered pictures of one full turn
    #[arg(long, value_name = "FRAMES")]
    pub turntable: Option<u32>,
    /// Replace files that are not from an earlier run of this export
    #[arg(long)]
    #[serde(default)]
    pub overwrite: bool,
}

pub fn parse_size(text: &str) -> Result<UVec2, &'static str> {
    let parsed = text.split_once(['x', 'X', ',']).and_then(|(width, height)| {
        Some(UVec2::new(width.trim().parse().ok()?, height.trim().parse().ok()?))
    });
    parsed.ok_or("write the size like 1280x720")
}

impl Export {
    /// Its format, if its options go together.
    fn format(&self) -> Result<Format, CommandError> {
        let unknown = || {
            Fault::Invalid(
                "the name of an export must end in .glb, .obj, .ply, .3mf, .png or .svg".to_owned(),
            )
            .of(&self.path)
        };
        let format = Format::of(&self.path).ok_or_else(unknown)?;
        let (least, most) = TEXTURE_SIZES.into_inner();
        ensure(
            self.texture_size.is_none_or(|size| TEXTURE_SIZES.contains(&size)),
            &format!("texture_size must be from {least} to {most}"),
        )?;
        let picture = self.is_picture(format);
        let textured = !picture && !self.vertex_colors && !matches!(format, Format::Ply | Format::ThreeMf);
        let for_pictures =
            self.size.is_some() || self.shading.is_some() || self.transparent || self.turntable.is_some();
        [
            (
                !self.textures_only || format == Format::Png,
                "textures_only writes PNG, so the name must end in .png",
            ),
            (
                !self.vertex_colors || !matches!(format, Format::Glb | Format::Png | Format::Svg),
                "vertex_colors is for OBJ, PLY and 3MF",
            ),
            (
                textured || !self.keep_uvs && self.onto.is_none(),
                "keep_uvs and onto are for GLB, for OBJ with textures, and for textures_only",
            ),
            (
                !self.cut || self.onto.is_none() && !self.textures_only,
                "cut does not go with onto or textures_only",
            ),
            (
                self.triangles.is_none() || !textured && !picture,
                "triangles is for PLY, 3MF, and OBJ with vertex_colors",
            ),
            (
                self.unit.is_none() || matches!(format, Format::Glb | Format::ThreeMf),
                "unit is for GLB and 3MF, since the other formats have none",
            ),
            (picture || !for_pictures, "size, shading, transparent and turntable are for pictures"),
        ]
        .into_iter()
        .try_for_each(|(sound, rule)| ensure(sound, rule))
        .map(|()| format)
    }

    fn is_picture(&self, format: Format) -> bool {
        matches!(format, Format::Png | Format::Svg) && !self.textures_only
    }

    /// From the world to what is written.
    fn conversion(&self, format: Format) -> DMat4 {
        let scale = self.unit.filter(|_| format == Format::Glb).map_or(1.0, Unit::metres);
        let turn =
            self.up.map_or(glam::DMat3::IDENTITY, |up| format.up_axis().frame() * up.frame().transpose());
        DMat4::from_mat3(turn) * DMat4::from_scale(DVec3::splat(scale))
    }
}

impl Editor {
    pub(super) fn export(&mut self, export: &Export) -> Result<Outcome, CommandError> {
        let (format, mut files) = (export.format()?, Files::new(&export.path));
        self.document()?;
        if export.is_picture(format) {
            return self.export_pictures(export, format, files);
        }
        let (document, mut warnings) = (self.document()?, Vec::new());
        if self.has_liquid() {
            warnings.push("liquid that has not dried is left out; dry it first to keep it".to_owned());
        }
        let (mut models, own_pages) = self.bake(export, format, &mut warnings)?;
        ensure(
            !(models.is_empty() && own_pages.is_empty()),
            "the planes and the hidden parts leave nothing to export",
        )?;
        models.iter_mut().for_each(|model| model.transform = export.conversion(format) * model.transform);

        self.progress.report("Writing", 0.85);
        let mut filaments = Vec::new();
        match format {
            Format::Glb => files.add_glb(&models).map_err(|fault| fault.of(&export.path))?,
            Format::Obj => files.add_obj(&models),
            Format::Ply => files.add_ply(&models),
            Format::ThreeMf => {
                let reduced = !document.setup().filaments.is_empty();
                filaments = if reduced {
                    document.setup().filaments.clone()
                } else {
                    suggest_filaments(document, export.cut, USUAL_FILAMENTS)
                };
                let unit = export.unit.or(document.active_model().source.unit).unwrap_or(Unit::Millimetre);
                let millimetres = document.bounds().longest_side() * unit.metres() * 1e3;
                if export.unit.is_none() && !PRINTABLE.contains(&millimetres) {
                    warnings.push(format!("with its numbers taken as {}s the print is {millimetres:.1} mm long; if that is wrong, give its unit", unit.in_3mf()));
                }
                files.add_3mf(&models, unit, &Filaments { colors: filaments.clone(), reduced });
            }
            Format::Png | Format::Svg => {
                let baked = models.iter().filter_map(|model| {
                    if let Coat::Textured(coat) = &model.coat { Some(&coat.pages) } else { None }
                });
                files.add_textures(&baked.flatten().chain(&own_pages).collect::<Vec<_>>());
            }
        }
        let (paths, triangles) = (files.paths(), models.iter().map(|model| model.triangles.len()).sum());
        self.may_replace(export, &files, &paths)?;
        ensure(self.progress.is_wanted(), "the export was cancelled")?;
        Ok(Outcome::Exported {
            bytes: files.write()?,
            files: paths.iter().map(|path| path.display().to_string()).collect(),
            triangles,
            filaments,
            warnings,
        })
    }

    /// The models, or the pages that are wanted with no model.
    fn bake(
        &self,
        export: &Export,
        format: Format,
        warnings: &mut Vec<String>,
    ) -> Result<(Vec<Baked>, Vec<BakedPage>), CommandError> {
        let (document, mut models, mut pages) = (self.document()?, Vec::new(), Vec::new());
        let figure = |model| {
            if export.cut {
                Figure::cut(document, model)
            } else {
                Figure::outwards(document.models()[model].mesh())
            }
        };
        let chosen = if export.onto.is_some() {
            vec![document.active_skin().model]
        } else {
            (0..document.models().len()).collect()
        };
        let has_uvs = |model: usize| document.models()[model].source.mapping.is_some();
        // A model with no UVs is an error only if none has any.
        let keeps_uvs = |model| has_uvs(model) || !chosen.iter().any(|&other| has_uvs(other));
        let figures: Vec<(usize, Figure)> = chosen
            .iter()
            .map(|&model| (model, figure(model)))
            .filter(|(_, figure)| !figure.triangles.is_empty())
            .collect();
        let mut unbaked: usize = figures.iter().map(|(_, figure)| figure.triangles.len()).sum();
        let mut spare = export
            .triangles
            .map(|most| {
                most.checked_sub(unbaked).ok_or(crate::bake::BakeError::TooManyTriangles(unbaked, most))
            })
            .transpose()?;
        for (model, figure) in figures {
            let mut baker = Baker::new(document, model, self.room(), &self.progress);
            if let Some(path) = &export.onto {
                let other = formats::read_model(path, true, &self.progress)?;
                models::ensure_alike(document.models()[model].mesh(), &other.mesh, path)?;
                let has_uvs = (0..other.mesh.triangles().len() as u32)
                    .all(|triangle| other.look.uvs.get(triangle).is_some());
                ensure(
                    has_uvs || !export.textures_only,
                    "the mesh to bake onto lacks UVs, so textures alone would not fit it; export GLB or OBJ",
                )?;
                models.push(baker.onto((&other.mesh, &other.look), export.texture_size)?);
            } else if export.textures_only {
                pages.extend(
                    keeps_uvs(model)
                        .then(|| baker.own_pages(export.texture_size, true))
                        .transpose()?
                        .into_iter()
                        .flat_map(|own| own.pages),
                );
            } else if export.vertex_colors || matches!(format, Format::Ply | Format::ThreeMf) {
                // Each model may use its share of what those before it have left.
                let (own, filaments) = (
                    figure.triangles.len(),
                    if format == Format::ThreeMf { &document.setup().filaments[..] } else { &[] },
                );
                let budget =
                    spare.map(|spare| own + (spare as u128 * own as u128 / unbaked as u128) as usize);
                let baked = baker.colored(figure, budget, filaments)?;
                (spare, unbaked) = (spare.map(|spare| spare - (baked.triangles.len() - own)), unbaked - own);
                models.push(baked);
            } else {
                models.push(baker.textured(
                    figure,
                    export.texture_size,
                    export.keep_uvs && keeps_uvs(model),
                )?);
            }
            warnings.append(&mut baker.warnings);
        }
        Ok((models, pages))
    }

    /// Whether a file is one that a model here was read from.
    pub(super) fn is_source(&self, bytes: &[u8]) -> bool {
        let (models, own) =
            (self.document().map_or(&[][..], |document| document.models()), formats::fingerprint(bytes));
        models.iter().any(|model| model.source.fingerprints.contains(&own))
    }

    /// Refuses paths that hold what a model here came from, or any work but this export's own.
    pub(super) fn may_replace(
        &self,
        export: &Export,
        files: &Files,
        paths: &[PathBuf],
    ) -> Result<(), CommandError> {
        let onto = export.onto.as_ref().and_then(|path| path.canonicalize().ok());
        let is_taken = |path: &&PathBuf| {
            let is_free = |old: Vec<u8>| old.is_empty() || files.has_made(&old) && !self.is_source(&old);
            path.is_file() && (path.canonicalize().ok() == onto || !std::fs::read(path).is_ok_and(is_free))
        };
        let taken: Vec<PathBuf> =
            paths.iter().filter(|_| !export.overwrite).filter(is_taken).cloned().collect();
        taken.is_empty().ok_or(CommandError::WouldReplace(taken))
    }
}
