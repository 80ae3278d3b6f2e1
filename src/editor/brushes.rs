//! The commands on the brush, its presets and the colours at hand.

use std::{path::Path, sync::Arc};

use super::{
    CommandError, Editor,
    outcome::{ensure, refuse},
};
use crate::{
    color::Srgb,
    formats::{
        self,
        settings::Settings,
        shelf::{Shelf, plain_name},
    },
    paint::{BrushChange, Picture, Preset, TIPS, presets},
};

const MOST_RECENT_COLORS: usize = 10;

/// The one that a user means: case, spaces and hyphens do not matter.
pub(super) fn named<T: Copy>(
    all: impl Iterator<Item = (impl AsRef<str>, T)> + Clone,
    kind: &'static str,
    name: &str,
) -> Result<T, CommandError> {
    let found = all.clone().find(|(own, _)| plain_name(own.as_ref()) == plain_name(name));
    let unknown = || CommandError::Unknown {
        kind,
        name: name.to_owned(),
        known: all.map(|(own, _)| own.as_ref().to_owned()).collect(),
    };
    found.map(|(_, one)| one).ok_or_else(unknown)
}

/// The picture that a brush's `tip` names, if it names one.
pub fn load_tip(tip: &str) -> Result<Option<Arc<Picture>>, CommandError> {
    let image = match tip {
        "" => return Ok(None),
        path if formats::is_picture(Path::new(path)) => formats::read_picture(Path::new(path))?,
        name => image::load_from_memory(named(TIPS.into_iter(), "built-in tip", name)?)
            .expect("a test paints with every tip")
            .into_rgba8(),
    };
    Ok(Some(Arc::new(Picture::tip(&image))))
}

impl Editor {
    /// With the user's own brushes.
    pub fn with_shelf(self, shelf: Shelf) -> Self {
        Self { shelf, ..self }
    }

    /// Takes up the brush and the colours of the last time. A brush that is unsound, or has lost its tip, is not taken.
    pub fn take_settings(&mut self, settings: &Settings) {
        let brush = settings
            .brush
            .as_ref()
            .map_or_else(|| self.brush.clone(), |preset| self.brush.with_preset(preset));
        let Settings { color, stabiliser, pressure_curve, .. } = *settings;
        _ = self.set_brush(BrushChange { color, stabiliser, pressure_curve, radius: None, ..brush.into() });
        settings.recent_colors.iter().rev().for_each(|&color| self.remember(color));
    }

    pub fn give_settings(&self, settings: &mut Settings) {
        let brush = &self.brush;
        (settings.brush, settings.recent_colors) =
            (Some(brush.to_preset(String::new(), String::new())), self.recent.clone());
        (settings.color, settings.stabiliser, settings.pressure_curve) =
            (Some(brush.color), Some(brush.stabiliser), Some(brush.pressure_curve));
    }

    pub fn shelf(&self) -> &Shelf {
        &self.shelf
    }

    /// Those that are built in, and then the user's.
    pub fn presets(&self) -> impl Iterator<Item = &Preset> + Clone {
        presets().iter().chain(self.shelf.presets())
    }

    /// The colours that were painted with last, from the newest.
    pub fn recent_colors(&self) -> &[Srgb] {
        &self.recent
    }

    pub(super) fn remember(&mut self, color: Srgb) {
        self.recent.retain(|&old| old != color);
        self.recent.insert(0, color);
        self.recent.truncate(MOST_RECENT_COLORS);
    }

    pub(super) fn set_brush(&mut self, change: BrushChange) -> Result<(), CommandError> {
        let preset = change
            .preset
            .as_ref()
            .map(|name| named(self.presets().map(|one| (&one.name, one)), "preset", name));
        let old =
            preset.transpose()?.map_or_else(|| self.brush.clone(), |preset| self.brush.with_preset(preset));
        let (radius_given, brush) = (change.radius.is_some(), old.changed(change));
        refuse(brush.fault())?;
        if brush.tip != self.brush.tip {
            self.tip = load_tip(&brush.tip)?;
        }
        self.brush = brush;
        self.radius_given |= radius_given;
        Ok(())
    }

    pub(super) fn save_preset(&mut self, name: String, description: String) -> Result<(), CommandError> {
        ensure(
            (1..=60).contains(&plain_name(&name).chars().count()),
            "a brush's name must have from 1 to 60 letters or digits",
        )?;
        let built_in = presets().iter().any(|preset| plain_name(&preset.name) == plain_name(&name));
        ensure(!built_in, &format!("{name:?} is the name of a built-in brush; choose another"))?;
        self.shelf.save(self.brush.to_preset(name.trim().to_owned(), description))?;
        // The brush is now that preset, whose tip is the shelf's own copy.
        self.set_brush(BrushChange { preset: Some(name), ..BrushChange::default() })
    }

    pub(super) fn remove_preset(&mut self, name: &str) -> Result<(), CommandError> {
        named(self.shelf.presets().map(|one| (&one.name, ())), "brush of your own", name)?;
        Ok(self.shelf.remove(name)?)
    }
}
