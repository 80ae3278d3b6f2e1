//! The dispatcher.

use glam::DVec3;

use super::{
    Command, CommandError, DisplaySettings, Editor, Outcome, exports, interior, layers,
    navigation::{self, Placement},
    outcome::ensure,
    sections, views,
};
use crate::{
    document::{CapStyle, LiquidSettings, liquid_presets},
    formats,
    paint::{Brush, presets},
    progress::Progress,
    section::PartStyle,
    view::View,
};

/// The coarsest level of the largest tree fits into this, so there is always something to show.
const LEAST_GPU_BUDGET: u64 = 1 << 16;

impl Editor {
    /// Carries out a command, uploads included. One that is refused changes nothing.
    pub fn apply(&mut self, command: Command) -> Result<Outcome, CommandError> {
        if !command.spares_a_stroke() {
            self.release();
        }
        // On one of rayon's own threads, handing out work costs far less than from outside.
        let outcome = rayon::scope(|_| self.dispatch(command));
        self.sync();
        outcome
    }

    fn dispatch(&mut self, command: Command) -> Result<Outcome, CommandError> {
        match command {
            Command::Open { .. }
            | Command::OpenSample { .. }
            | Command::Save { .. }
            | Command::FillInterior { .. }
            | Command::FillInteriorFromSkin { .. }
            | Command::ExportSlices { .. } => {
                let job = self.begin(&command)?.expect("these commands are jobs");
                return Ok(self.finish(job.run(&Progress::default())?));
            }
            Command::Close => {
                self.workspace = None;
                self.display.iter_mut().for_each(|display| display.show(Vec::new()));
            }

            Command::Camera { eye, target, up, fov, ortho_height, size } => {
                let camera =
                    navigation::place(self.view.camera, Placement { eye, target, up, fov, ortho_height });
                self.view = navigation::checked(View { camera, size: size.unwrap_or(self.view.size) })?;
            }
            Command::Navigate(how) => {
                let down = |view: &View| DVec3::ZERO - view.camera.up_axis.frame().y_axis;
                let (before, liquid) = (down(&self.view), self.document()?.setup().liquid);
                self.view = navigation::navigate(self.view, self.document()?, how)?;
                // Gravity that pointed down the model goes on doing so.
                if liquid.gravity == before && down(&self.view) != before {
                    self.set_liquid(LiquidSettings { gravity: down(&self.view), ..liquid })?;
                }
            }
            Command::Display { shading, branching, gpu_budget } => self.set_display(DisplaySettings {
                shading: shading.unwrap_or(self.settings.shading),
                branching: branching.unwrap_or(self.settings.branching),
                gpu_budget: gpu_budget.unwrap_or(self.settings.gpu_budget),
            })?,
            Command::Render { path, shading, background, marks } => {
                return Ok(Outcome::Written {
                    bytes: formats::write_png(&path, &self.picture(shading, background, marks)?)?,
                });
            }

            Command::Brush { preset, color, radius, hardness, opacity, flow, spacing, reach, depth } => {
                let preset =
                    preset.map(|name| named(presets(), |preset| &preset.name, "preset", name)).transpose()?;
                let old = preset.map_or(self.brush, |preset| self.brush.with_preset(preset));
                let brush = Brush {
                    color: color.unwrap_or(old.color),
                    radius: radius.unwrap_or(old.radius),
                    hardness: hardness.unwrap_or(old.hardness),
                    opacity: opacity.unwrap_or(old.opacity),
                    flow: flow.unwrap_or(old.flow),
                    spacing: spacing.unwrap_or(old.spacing),
                    reach: reach.unwrap_or(old.reach),
                    depth: depth.unwrap_or(old.depth),
                };
                self.brush = brush.fault().map_or(Ok(brush), |fault| Err(CommandError::Invalid(fault)))?;
                self.radius_given |= radius.is_some();
            }
            Command::Tool(tool) => self.tool = tool,
            Command::Press { pixel } => return self.press(&[pixel]),
            Command::Move { pixels } => return self.move_through(&pixels),
            Command::Release => self.release(),
            Command::Cancel => self.cancel(),
            Command::Drag { pixels } => {
                let outcome = self.press(&pixels);
                self.release();
                return outcome;
            }
            Command::Stroke { points } => return self.stroke(&points),
            Command::Pick { pixel } => return self.pick(pixel),
            Command::Fill { color } => {
                let color = color.unwrap_or(self.brush.color);
                layers::fill(self.document_mut()?, color)?;
            }
            Command::Undo => self.undo()?,
            Command::Redo => _ = self.document_mut()?.redo(),

            Command::AddLayer { name } => layers::add(self.document_mut()?, name),
            Command::SelectLayer { layer } => layers::select(self.document_mut()?, layer)?,
            Command::Layer { layer, name, visible } => {
                layers::set(self.document_mut()?, layer, name, visible)?
            }
            Command::RemoveLayer { layer } => layers::remove(self.document_mut()?, layer)?,

            Command::Section { plane, point, normal } => {
                sections::set_plane(self.document_mut()?, plane, point, normal)?
            }
            Command::RemoveSection { plane } => sections::remove_plane(self.document_mut()?, plane)?,
            Command::Keep(keep) => {
                sections::set_up(self.document_mut()?, |setup| setup.sections.keep = keep)?
            }
            Command::Caps { opacity, outline, hatching, interference } => {
                sections::set_up(self.document_mut()?, |setup| {
                    setup.caps = CapStyle {
                        opacity: opacity.unwrap_or(setup.caps.opacity),
                        outline: outline.unwrap_or(setup.caps.outline),
                        hatching: hatching.unwrap_or(setup.caps.hatching),
                        interference: interference.unwrap_or(setup.caps.interference),
                    };
                })?
            }
            Command::Part { part, hidden, uncut, color } => {
                sections::style_part(self.document_mut()?, &part, |old| PartStyle {
                    hidden: hidden.unwrap_or(old.hidden),
                    uncut: uncut.unwrap_or(old.uncut),
                    color: color.or(old.color),
                })?
            }
            Command::ClearInterior => interior::clear_interior(self.document_mut()?),
            Command::Interior { resolution } => {
                interior::set_interior_resolution(self.document_mut()?, resolution)?
            }
            Command::SaveView { name } => {
                let camera = self.view.camera;
                views::save_view(self.document_mut()?, name, camera)?;
            }
            Command::View { name } => self.view.camera = views::restore_view(self.document_mut()?, name)?,
            Command::RemoveView { name } => views::remove_view(self.document_mut()?, name)?,
            Command::ExportSection { plane, path } => {
                return exports::export_outline(self.document()?, plane, &self.view.camera, &path);
            }

            Command::Liquid { preset, resolution, gravity, viscosity, spread, drying, pigment } => {
                let old = self.document()?.setup().liquid;
                let preset = preset
                    .map(|name| named(liquid_presets(), |preset| &preset.name, "liquid", name))
                    .transpose()?;
                let old = preset.map_or(old, |preset| old.with_preset(preset));
                self.set_liquid(LiquidSettings {
                    resolution: resolution.unwrap_or(old.resolution),
                    gravity: gravity.unwrap_or(old.gravity),
                    viscosity: viscosity.unwrap_or(old.viscosity),
                    spread: spread.unwrap_or(old.spread),
                    drying: drying.unwrap_or(old.drying),
                    pigment: pigment.unwrap_or(old.pigment),
                })?;
            }
            Command::Pour { at, radius, color } => return self.pour(self.spout(at, radius, color)),
            Command::AddTap { at, radius, color } => self.add_tap(self.spout(at, radius, color))?,
            Command::RemoveTap { tap } => self.remove_tap(tap)?,
            Command::Simulate { steps } => return self.simulate(steps),
            Command::Dry => self.dry()?,
            Command::ClearLiquid => self.clear_liquid()?,
            Command::Frames { path, frames, steps } => return self.write_frames(&path, frames, steps),

            Command::MeasureSection { plane } => return sections::measure(self.document()?, plane),
            Command::SampleInterior { points } => {
                return interior::sample_interior(self.document()?, &points);
            }
            Command::Sample { points } => return self.sample(&points),
            Command::Stats => return self.stats().map(Outcome::Stats),
        }
        Ok(Outcome::Done {})
    }

    fn set_display(&mut self, settings: DisplaySettings) -> Result<(), CommandError> {
        ensure(
            settings.gpu_budget >= LEAST_GPU_BUDGET,
            &format!("gpu_budget must be at least {LEAST_GPU_BUDGET} bytes"),
        )?;
        let old = std::mem::replace(&mut self.settings, settings);
        if let (Some(display), Some(workspace)) = (&mut self.display, &mut self.workspace)
            && (old.branching, old.gpu_budget) != (settings.branching, settings.gpu_budget)
        {
            display.rebuild_pools(&settings, &mut workspace.document);
        }
        Ok(())
    }

    fn sample(&self, points: &[DVec3]) -> Result<Outcome, CommandError> {
        let document = self.document()?;
        let colors =
            points.iter().map(|&point| document.nearest_skin(point).map(|hit| document.color_at(&hit).0));
        let colors = colors.collect::<Option<_>>().map(|colors| Outcome::Colors { colors });
        colors.ok_or(CommandError::Invalid("every point must be finite numbers near the model".to_owned()))
    }
}

/// The preset that a user means: case, spaces and hyphens do not matter.
fn named<'a, T>(
    all: &'a [T],
    name_of: fn(&T) -> &String,
    kind: &'static str,
    name: String,
) -> Result<&'a T, CommandError> {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let found = all.iter().find(|one| letters(name_of(one)) == letters(&name));
    found.ok_or_else(|| CommandError::Unknown {
        kind,
        name,
        known: all.iter().map(name_of).cloned().collect(),
    })
}
