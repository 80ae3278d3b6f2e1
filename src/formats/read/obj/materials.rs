//! MTL files, through tobj, which is fed tidied `newmtl`, `Kd` and `map_Kd` records alone.

use std::path::PathBuf;

use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;

use super::records::Run;
use crate::{
    color::Srgb,
    formats::{
        read::{Import, SideFiles, color_scale},
        text::{decode, lines},
    },
    look::{Texture, Wrap},
};

/// What a material gives its faces.
#[derive(Clone, Copy)]
pub struct Surface {
    pub color: Option<Srgb>,
    pub texture: Option<u32>,
    /// Of the UVs.
    pub scale: Vec2,
    pub offset: Vec2,
}

#[derive(Default)]
pub struct Materials {
    /// By name, each with its file.
    all: FxHashMap<String, (PathBuf, tobj::Material)>,
    /// By name, and by whether the faces have UVs. Only textures that show are read.
    used: FxHashMap<(String, bool), Surface>,
}

impl Materials {
    /// `libraries` are what follows each `mtllib`: a name that may have spaces, or several names.
    pub fn read(libraries: &[&str], sides: &mut SideFiles) -> Self {
        let mut materials = Self::default();
        for &library in libraries {
            let find = |name| sides.find(sides.model, name);
            let mut paths: Vec<PathBuf> = find(library)
                .map_or_else(|| library.split_whitespace().filter_map(find).collect(), |path| vec![path]);
            // People rename a model and its MTL together.
            paths.extend(
                Some(sides.model.with_extension("mtl")).filter(|own| paths.is_empty() && own.is_file()),
            );
            if paths.is_empty() {
                sides.warn(format!("the material file {library:?} is missing, so its colours are left out; put it beside the model"));
            }
            for path in paths {
                match sides
                    .read(&path)
                    .and_then(decode)
                    .map_err(|fault| fault.to_string())
                    .and_then(|text| load(&text))
                {
                    Ok(own) => materials.all.extend(
                        own.into_iter().map(|material| (material.name.clone(), (path.clone(), material))),
                    ),
                    Err(cause) => sides.warn(format!("the material file {library:?} is left out: {cause}")),
                }
            }
        }
        materials
    }

    pub fn surface(&mut self, run: &Run, import: &mut Import) -> Surface {
        *self.used.entry((run.material.to_owned(), run.has_uvs)).or_insert_with(|| {
            let mut surface = Surface { color: None, texture: None, scale: Vec2::ONE, offset: Vec2::ZERO };
            if let Some((path, material)) = self.all.get(run.material) {
                surface.color = material.diffuse.map(|color| color_scale(color)(DVec3::from(color)));
                if let Some(map) = material.diffuse_texture.as_deref().filter(|_| run.has_uvs) {
                    let (name, wrap) = take_options(map, &mut surface);
                    let page = import.sides.page(path, name).map(|page| import.add_page(page));
                    surface.texture = page
                        .map(|page| import.look.intern(Texture { page, wrap: [wrap; 2], nearest: false }));
                }
            }
            surface
        })
    }
}

fn load(text: &str) -> Result<Vec<tobj::Material>, String> {
    let tidy = |line: &str| {
        let (keyword, rest) = first_word(line);
        let code = rest.split(" #").next().unwrap_or(rest).trim();
        match keyword.to_ascii_lowercase().as_str() {
            // One with no name must still end the one before.
            "newmtl" => Some(format!("newmtl {}\n", if rest.is_empty() { "#" } else { rest })),
            "kd" => {
                match code.split_whitespace().map_while(|word| word.parse().ok()).collect::<Vec<f64>>()[..] {
                    [grey] => Some(format!("Kd {grey} {grey} {grey}\n")),
                    [r, g, b, ..] => Some(format!("Kd {r} {g} {b}\n")),
                    _ => None,
                }
            }
            "map_kd" if !code.is_empty() => Some(format!("map_Kd {code}\n")),
            _ => None,
        }
    };
    let tidied: String = lines(text).filter_map(tidy).collect();
    Ok(tobj::load_mtl_buf(&mut tidied.as_bytes()).map_err(|error| error.to_string())?.0)
}

fn first_word(text: &str) -> (&str, &str) {
    text.trim().split_once(char::is_whitespace).map_or((text.trim(), ""), |(word, rest)| (word, rest.trim()))
}

/// Returns the file's name that follows a map's options.
fn take_options<'a>(mut map: &'a str, surface: &mut Surface) -> (&'a str, Wrap) {
    let mut wrap = Wrap::Repeat;
    loop {
        let (option, mut rest) = first_word(map);
        let mut numbers = Vec::new();
        match option {
            "-o" | "-s" | "-t" | "-mm" => {
                while let (Ok(number), true) = (first_word(rest).0.parse::<f32>(), numbers.len() < 3) {
                    numbers.push(number);
                    rest = first_word(rest).1;
                }
            }
            "-clamp" if first_word(rest).0 == "on" => (wrap, rest) = (Wrap::Clamp, first_word(rest).1),
            "-clamp" | "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-imfchan" | "-texres"
            | "-type" | "-colorspace" => rest = first_word(rest).1,
            _ => return (map, wrap),
        }
        let pair =
            |default| Vec2::from_array([0, 1].map(|axis| numbers.get(axis).copied().unwrap_or(default)));
        match option {
            "-o" => surface.offset = pair(0.0),
            "-s" => surface.scale = pair(1.0),
            _ => {}
        }
        map = rest;
    }
}
