//! The dispatcher.

use glam::DVec3;

use super::{
    CloneSource, Command, CommandError, DisplaySettings, Editor, Outcome,
    brushes::named,
    interior, layers, models,
    navigation::{self, Placement},
    outcome::ensure,
    parts,
    pictures::Picturing,
    sections, setup, slices, views,
};
use crate::{
    document::{CapStyle, LiquidSettings, liquid_presets},
    paint::Filling,
    section::PartStyle,
    view::{Portal, View},
};

/// The coarsest level of the largest tree fits into this, so there is always something to show.
pub(super) const LEAST_GPU_BUDGET: u64 = 1 << 16;

impl Editor {
    /// Carries out a command, uploads included. One that is refused changes nothing.
    pub fn apply(&mut self, command: Command) -> Result<Outcome, CommandError> {
        if !command.spares_a_stroke() {
            self.release();
        }
        self.drop_failed_gpu()?;
        let again = matches!(command, Command::Render { .. }).then(|| command.clone());
        // On one of rayon's own threads, handing out work costs far less than from outside.
        let outcome = rayon::scope(|_| self.note_step(command, false));
        self.sync();
        match (self.drop_failed_gpu()?, again) {
            (true, Some(command)) => self.note_step(command, false),
            _ => outcome,
        }
    }

    pub(super) fn dispatch(&mut self, command: Command, amends: bool) -> Result<Outcome, CommandError> {
        match command {
            Command::Open { .. }
            | Command::OpenSample { .. }
            | Command::Rescue { .. }
            | Command::Recover { .. }
            | Command::Save { .. }
            | Command::ExportSlices { .. } => {
                let job = self.begin(&command)?.expect("these commands are jobs");
                return Ok(self.finish(job.run(&Default::default())?));
            }
            Command::Export(export) => return self.export(&export),
            Command::Filaments { colors } => {
                setup::set_up(self.document_mut()?, |setup| setup.filaments = colors)?
            }
            Command::Close => {
                self.set_workspace(None, None);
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
            Command::Display(change) => self.set_display(self.settings.with(change))?,
            Command::ResetGpu => {
                self.workspace.iter_mut().for_each(|workspace| _ = workspace.liquid.keep());
                self.display.iter().for_each(|display| display.gpu().destroy());
            }
            Command::Render { path, shading, background, marks, size, transparent, cpu } => {
                return Ok(Outcome::Written {
                    bytes: self
                        .render(&path, Picturing { size, shading, background, transparent, marks, cpu })?,
                });
            }

            Command::Brush(change) => self.set_brush(*change)?,
            Command::SavePreset { name, description } => self.save_preset(name, description)?,
            Command::RemovePreset { name } => self.remove_preset(&name)?,
            Command::Palette { colors } => {
                setup::set_up(self.document_mut()?, |setup| setup.palette = colors)?
            }
            Command::Symmetry(symmetry) => {
                setup::set_up(self.document_mut()?, |setup| setup.symmetry = symmetry)?
            }
            Command::Confine(confine) => {
                setup::set_up(self.document_mut()?, |setup| setup.confine = confine)?
            }
            Command::Tool(tool) => self.tool = tool,
            Command::CloneFrom { at } => self.source = Some(CloneSource::new(&self.skin_at(at)?)),
            Command::Press { pixel, straight: true, .. } => return self.press_straight(pixel),
            Command::Press { pixel, pressure, .. } => return self.press(&[pixel], pressure.as_slice()),
            Command::Move { pixels, pressures } => return self.move_through(&pixels, &pressures),
            Command::Hold { seconds } => return self.hold(seconds),
            Command::Release => self.release(),
            Command::Cancel => self.cancel(),
            Command::Drag { pixels, pressures } => {
                let outcome = self.press(&pixels, &pressures);
                self.release();
                return outcome;
            }
            Command::Stroke { points, pressures } => return self.stroke(&points, &pressures),
            Command::Pick { pixel } => return self.pick(pixel),
            Command::Fill { color, only_shown } => self.fill(color, only_shown)?,
            Command::FillPart { part, color } => self.fill_part(&part, color)?,
            Command::FillPatch { at, angle, color } => self.fill_patch(at, angle, color)?,
            Command::FillSimilar { at, tolerance, color } => self.fill_similar(at, tolerance, color)?,
            Command::Gradient { from, to, color, to_color } => self.gradient([from, to], color, to_color)?,
            Command::Decal(decal) => self.place_decal(decal, amends)?,
            Command::Photo { image, opacity } => self.project_photo(&image, opacity)?,
            Command::Undo => self.undo()?,
            Command::Redo => self.redo()?,
            Command::Amend(command) => return self.amend(*command),

            Command::Refine { at, radius, resolution } => {
                self.set_detail(at, radius, resolution.or(Some(self.brush.resolution)))?
            }
            Command::Coarsen { at, radius } => self.set_detail(at, radius, None)?,
            Command::Resolution { resolution } => self.set_resolution(resolution)?,

            Command::AddLayer { name } => layers::add(self.document_mut()?, name),
            Command::SelectLayer { layer, mask } => layers::select(self.document_mut()?, layer, mask)?,
            Command::Layer(change) => layers::set(self.document_mut()?, change)?,
            Command::MoveLayer { layer, to } => layers::reorder(self.document_mut()?, layer, to)?,
            Command::DuplicateLayer { layer } => layers::duplicate(self.document_mut()?, layer)?,
            Command::MergeLayer { layer } => layers::merge(layer, self.room(), self.document_mut()?)?,
            Command::RemoveLayer { layer } => layers::remove(self.document_mut()?, layer)?,
            Command::AddMask { layer } => layers::set_mask(self.document_mut()?, layer, true)?,
            Command::RemoveMask { layer } => layers::set_mask(self.document_mut()?, layer, false)?,

            Command::AddModel { path, resolution } => return self.add_model(&path, resolution),
            Command::SelectModel { model } => {
                let model = models::find(self.document()?, Some(model))?;
                self.document_mut()?.select(model);
            }
            Command::RenameModel { model, name } => self.rename_model(model, name)?,
            Command::ShowModel { model, visible } => {
                let model = models::find(self.document()?, model)?;
                parts::hide(self.document_mut()?, |part| (part.model == model).then_some(!visible))
            }
            Command::Place { model, offset, turn, scale } => self.place(model, offset, turn, scale)?,
            Command::Reload { model, path } => self.reload(model, path)?,
            Command::RemoveModel { model } => self.remove_model(model)?,

            Command::Section { plane, point, normal } => {
                sections::set_plane(self.document_mut()?, plane, point, normal)?
            }
            Command::RemoveSection { plane } => sections::remove_plane(self.document_mut()?, plane)?,
            Command::Keep(keep) => setup::set_up(self.document_mut()?, |setup| setup.sections.keep = keep)?,
            Command::Caps { opacity, outline, hatching, interference } => {
                setup::set_up(self.document_mut()?, |setup| {
                    setup.caps = CapStyle {
                        opacity: opacity.unwrap_or(setup.caps.opacity),
                        outline: outline.unwrap_or(setup.caps.outline),
                        hatching: hatching.unwrap_or(setup.caps.hatching),
                        interference: interference.unwrap_or(setup.caps.interference),
                    };
                })?
            }
            Command::Part { part, hidden, uncut, color } => {
                parts::style_part(self.document_mut()?, &part, |old| PartStyle {
                    hidden: hidden.unwrap_or(old.hidden),
                    uncut: uncut.unwrap_or(old.uncut),
                    color: color.or(old.color),
                })?
            }
            Command::Isolate { part } => {
                let kept = part.find(self.document()?)?;
                parts::hide(self.document_mut()?, |part| Some(part != kept))
            }
            Command::ShowAll => parts::hide(self.document_mut()?, |_| Some(false)),
            Command::FillInterior { color, part, bands } => {
                self.fill_interior(part, &Filling::Bands { bands, core: color.unwrap_or(self.brush.color) })?
            }
            Command::FillInteriorFromSkin { part } => self.fill_interior(part, &Filling::NearestSkin)?,
            Command::ClearInterior => interior::clear_interior(self.document_mut()?),
            Command::Interior { resolution } => {
                interior::set_interior_resolution(self.document_mut()?, resolution)?
            }
            Command::Portal { frame, twin, width, height, portal } => {
                self.set_portal(portal, Portal { frame, twin, width, height })?
            }
            Command::PortalAt { at } => self.open_portal(at)?,
            Command::BringPortal { portal } => self.bring_portal(portal)?,
            Command::PortalDepth { depth } => {
                setup::set_up(self.document_mut()?, |setup| setup.portals.depth = depth)?
            }
            Command::RemovePortal { portal } => self.remove_portal(portal)?,
            Command::Label { at, text, label } => self.set_label(label, at, text)?,
            Command::RemoveLabel { label } => self.remove_label(label)?,
            Command::SaveView { name } => {
                let camera = self.view.camera;
                views::save_view(self.document_mut()?, name, camera)?;
            }
            Command::View { name } => self.view.camera = views::restore_view(self.document_mut()?, name)?,
            Command::RemoveView { name } => views::remove_view(self.document_mut()?, name)?,
            Command::ExportSection { plane, path } => {
                return slices::export_outline(self.document()?, plane, &self.view.camera, &path);
            }

            Command::Liquid { preset, resolution, gravity, viscosity, spread, drying, pigment } => {
                let old = self.document()?.setup().liquid;
                let preset = preset
                    .map(|name| named(liquid_presets().iter().map(|one| (&one.name, one)), "liquid", &name))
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
            Command::Simulate { steps, dry } => return self.simulate(steps, dry.unwrap_or(true)),
            Command::Dry => self.dry()?,
            Command::ClearLiquid => self.clear_liquid()?,
            Command::Frames { path, frames, steps } => return self.write_frames(&path, frames, steps),

            Command::MeasureSection { plane } => return sections::measure(self.document()?, plane),
            Command::SampleInterior { points } => {
                return interior::sample_interior(self.document()?, &points);
            }
            Command::Sample { points } => return self.sample(&points),
            Command::Limits { memory, history } => self.set_limits(memory, history),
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
