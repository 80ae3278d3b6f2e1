//! 3MF: a zip archive of XML. Each mesh that the build places becomes a part.

mod model;

use std::{
    io::{BufReader, Cursor, Read},
    rc::Rc,
};

use glam::DMat4;
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use self::model::{Group, Model, Object, Use};
use super::{Import, fault_in};
use crate::{
    formats::Fault,
    look::{Page, Texture},
};

const MOST_NESTING: usize = 32;
/// Components that are empty add no triangles to be counted.
const MOST_USES: usize = 1 << 22;

pub fn read(bytes: Vec<u8>, import: &mut Import) -> Result<(), Fault> {
    let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
        Fault::Invalid(format!(
            "it is truncated, or not a zip archive as 3MF is ({error}); export or download it again"
        ))
    })?;
    let mut archive =
        Archive { zip, models: FxHashMap::default(), textures: FxHashMap::default(), uses: 0, import };
    let mut start = "/3D/3dmodel.model".to_owned();
    archive.parse("/_rels/.rels", |text| {
        model::for_each_tag(text, |tag| {
            if let [Some(kind), Some(target)] = model::attributes(tag, ["Type", "Target"])
                && kind.ends_with("/3dmodel")
            {
                start = target.into_owned();
            }
            Ok(())
        })
    })?;
    let root = archive.model(&start)?;
    archive.import.unit = root.unit;
    root.build.iter().try_for_each(|item| archive.add(item, &start, DMat4::IDENTITY, "", 0))
}

struct Archive<'a, 'b> {
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// By path.
    models: FxHashMap<String, Rc<Model>>,
    /// By the model's path and the image's id.
    textures: FxHashMap<(String, u32), Option<u32>>,
    uses: usize,
    import: &'a mut Import<'b>,
}

impl Archive<'_, '_> {
    /// Paths are URIs, in which case makes no difference.
    fn file(&mut self, path: &str) -> Option<Result<impl Read, Fault>> {
        let plain = |path: &str| {
            percent_encoding::percent_decode_str(path.trim_start_matches('/'))
                .decode_utf8_lossy()
                .to_lowercase()
        };
        let index = (0..self.zip.len()).find(|&index| {
            self.zip
                .by_index_raw(index)
                .is_ok_and(|file| file.name().is_ok_and(|name| plain(&name) == plain(path)))
        })?;
        let file = self.zip.by_index(index).ok()?;
        let size = file.size();
        Some(self.import.sides.make_room(size).map(|()| file.take(size)))
    }

    fn parse<T>(
        &mut self,
        path: &str,
        parse: impl FnOnce(&mut dyn std::io::BufRead) -> Result<T, String>,
    ) -> Result<T, Fault> {
        let file = self
            .file(path)
            .transpose()?
            .ok_or("it is missing from the archive, or cannot be unpacked".to_owned());
        let parsed = file.and_then(|file| parse(&mut BufReader::with_capacity(1 << 16, file)));
        parsed.map_err(|cause| fault_in(path, cause + "; export the model again"))
    }

    fn model(&mut self, path: &str) -> Result<Rc<Model>, Fault> {
        if !self.models.contains_key(path) {
            let model = self.parse(path, |text| Model::read(text))?;
            self.models.insert(path.to_owned(), Rc::new(model));
        }
        Ok(Rc::clone(&self.models[path]))
    }

    /// An object with no name takes that of the one that it is a component of.
    fn add(&mut self, used: &Use, path: &str, parent: DMat4, name: &str, depth: usize) -> Result<(), Fault> {
        let (path, transform) = (used.path.as_deref().unwrap_or(path), parent * used.transform);
        let fault = |cause: &str| {
            fault_in(format!("{path}, object {}", used.object), format!("{cause}; export the model again"))
        };
        self.uses += 1;
        if depth > MOST_NESTING || self.uses > MOST_USES {
            return Err(fault("it contains itself, or far too many others"));
        }
        let model = self.model(path)?;
        let object =
            model.objects.get(&used.object).ok_or_else(|| fault("it is used, but does not exist"))?;
        let name = if object.name.is_empty() { name } else { &object.name };
        self.add_mesh(object, (&model, path), transform, name)?;
        object
            .components
            .iter()
            .try_for_each(|component| self.add(component, path, transform, name, depth + 1))
    }

    fn add_mesh(
        &mut self,
        object: &Object,
        (model, path): (&Model, &str),
        transform: DMat4,
        name: &str,
    ) -> Result<(), Fault> {
        let first_triangle = self.import.soup.triangles.len();
        let first = self.import.add_positions(&object.positions, transform, object.triangles.len())?;
        let order = if transform.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        for (triangle, &(vertices, property)) in (first_triangle..).zip(&object.triangles) {
            self.import.soup.triangles.push(order.map(|corner| first + vertices[corner]));
            let property = property.and_then(|(group, places)| {
                uppermost(model, group, order.map(|corner| places[corner] as usize))
            });
            let Some((group, places)) = property else { continue };
            let texture = group.image.and_then(|image| self.texture((model, path), image));
            let look = &mut self.import.look;
            look.tints.set(triangle, all(places.map(|place| *group.colors.get(place)?)));
            look.uvs.set(
                triangle,
                all(places.map(|place| group.uvs.get(place).copied().filter(|uv| uv.is_finite()))),
            );
            look.texture_of.set(triangle, texture);
        }
        match object.in_sets as usize == object.triangles.len() {
            true => self.import.soup.parts.extend_from_slice(&object.sets),
            false => self.import.end_part(name, first_triangle),
        }
        Ok(())
    }

    fn texture(&mut self, (model, path): (&Model, &str), id: u32) -> Option<u32> {
        let key = (path.to_owned(), id);
        if !self.textures.contains_key(&key) {
            let (image, mut bytes) = (model.images.get(&id)?, Vec::new());
            let found = self
                .file(&image.path)
                .and_then(Result::ok)
                .is_some_and(|mut file| file.read_to_end(&mut bytes).is_ok());
            if !found {
                self.import.sides.warn(format!(
                    "the texture {:?} is missing from the archive or too large, so its colours are left out",
                    image.path
                ));
            }
            let name = std::path::Path::new(&image.path)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let page = found.then(|| self.import.add_page(Page { name, bytes: bytes.into() }));
            let texture = page.map(|page| {
                self.import.look.intern(Texture { page, wrap: image.wrap, nearest: image.nearest })
            });
            self.textures.insert(key.clone(), texture);
        }
        self.textures[&key]
    }
}

/// A group and places in it. Of a group that is layers of others, it is the top layer.
fn uppermost(model: &Model, group: u32, places: [usize; 3]) -> Option<(&Group, [usize; 3])> {
    let group = model.groups.get(&group)?;
    let Some(top) = group.layers.len().checked_sub(1) else { return Some((group, places)) };
    let within = |place: usize| Some(group.places.get(place)?.get(top).map_or(0, |&place| place as usize));
    Some((model.groups.get(&group.layers[top])?, all(places.map(within))?))
}

fn all<T>([a, b, c]: [Option<T>; 3]) -> Option<[T; 3]> {
    Some([a?, b?, c?])
}
