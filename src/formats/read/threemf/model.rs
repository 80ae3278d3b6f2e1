//! One model part of a 3MF archive: its objects, its colours and its build.

use std::io::BufRead;

use glam::{DMat4, DVec3, Vec2};
use quick_xml::{
    XmlVersion,
    events::{BytesStart, Event},
};
use rustc_hash::FxHashMap;

use crate::{
    color::Srgb,
    formats::read::NOT_FINITE,
    look::Wrap,
    mesh::{Part, Triangle, Unit},
};

#[derive(Default)]
pub struct Model {
    pub unit: Option<Unit>,
    pub objects: FxHashMap<u32, Object>,
    pub groups: FxHashMap<u32, Group>,
    pub images: FxHashMap<u32, Image>,
    pub build: Vec<Use>,
}

#[derive(Default)]
pub struct Object {
    pub name: String,
    pub positions: Vec<DVec3>,
    pub triangles: Vec<(Triangle, Option<Property>)>,
    pub components: Vec<Use>,
    /// Its triangle sets, as far as they follow each other, and how many triangles that covers.
    pub sets: Vec<Part>,
    pub in_sets: u32,
    /// For triangles that have none.
    property: Option<(u32, u32)>,
}

/// A triangle's group, and its corners' places in that.
type Property = (u32, [u32; 3]);

/// A component, or an item of the build.
pub struct Use {
    pub object: u32,
    /// Of the model part that has the object, if that is another.
    pub path: Option<String>,
    pub transform: DMat4,
}

/// What triangles' corners can be given.
#[derive(Default)]
pub struct Group {
    pub colors: Vec<Option<Srgb>>,
    pub uvs: Vec<Vec2>,
    pub image: Option<u32>,
    /// Other groups from the bottom up, and for each entry its place in each of them.
    pub layers: Vec<u32>,
    pub places: Vec<Vec<u32>>,
}

pub struct Image {
    pub path: String,
    pub wrap: [Wrap; 2],
    pub nearest: bool,
}

/// The values of some of a tag's attributes, whatever their namespace.
pub fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> [Option<std::borrow::Cow<'a, str>>; N] {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false).flatten() {
        if let Some(index) = names.iter().position(|&name| name == attribute.key.local_name().as_ref()) {
            values[index] = attribute.normalized_value(XmlVersion::Implicit1_0).ok();
        }
    }
    values
}

/// Calls `visit` with each tag that opens. The error gives the cause.
pub fn for_each_tag(
    text: impl BufRead,
    mut visit: impl FnMut(&BytesStart) -> Result<(), String>,
) -> Result<(), String> {
    let (mut reader, mut buffer, mut depth) = (quick_xml::Reader::from_reader(text), Vec::new(), 0);
    loop {
        buffer.clear();
        let visited = match reader
            .read_event_into(&mut buffer)
            .map_err(|error| format!("its XML is not sound ({error})"))
        {
            Ok(Event::Eof) if depth == 0 => return Ok(()),
            Ok(Event::Eof) => Err("it is truncated".to_owned()),
            Ok(Event::Empty(tag)) => visit(&tag),
            Ok(Event::Start(tag)) => {
                depth += 1;
                visit(&tag)
            }
            Ok(Event::End(_)) => {
                depth -= 1;
                Ok(())
            }
            other => other.map(drop),
        };
        visited.map_err(|cause| format!("at byte {}, {cause}", reader.buffer_position()))?;
    }
}

fn number<T: std::str::FromStr>(text: &Option<impl AsRef<str>>) -> Result<T, String> {
    let text = text.as_ref().ok_or("a number is missing")?.as_ref();
    text.trim().parse().map_err(|_| format!("{text:?} is not a number"))
}

fn numbers<T: std::str::FromStr>(text: &Option<impl AsRef<str>>) -> Result<Vec<T>, String> {
    text.iter()
        .flat_map(|text| text.as_ref().split_ascii_whitespace())
        .map(|word| number(&Some(word)))
        .collect()
}

impl Model {
    pub fn read(text: impl BufRead) -> Result<Self, String> {
        let (mut model, mut objects, mut groups) =
            (Self::default(), Vec::<(u32, Object)>::new(), Vec::<(u32, Group)>::new());
        for_each_tag(text, |tag| {
            match (tag.local_name().as_ref(), objects.last_mut(), groups.last_mut()) {
                ("vertex", Some((_, object)), _) => {
                    let [x, y, z] = attributes(tag, ["x", "y", "z"]);
                    let position = DVec3::new(number(&x)?, number(&y)?, number(&z)?);
                    object
                        .positions
                        .push(Some(position).filter(|position| position.is_finite()).ok_or(NOT_FINITE)?);
                }
                ("triangle", Some((_, object)), _) => object.add_triangle(tag)?,
                ("component", Some((_, object)), _) => object.components.push(Use::read(tag)?),
                ("triangleset", Some((_, object)), _) => object.sets.push(Part {
                    name: attributes(tag, ["name"])[0].as_deref().unwrap_or_default().to_owned(),
                    triangles: 0,
                }),
                ("refrange", Some((_, object)), _) => {
                    let [first, last] = attributes(tag, ["startindex", "endindex"]);
                    let (first, last): (u32, u32) = (number(&first)?, number(&last)?);
                    if let Some(set) = object.sets.last_mut().filter(|_| {
                        first == object.in_sets && (first..object.triangles.len() as u32).contains(&last)
                    }) {
                        (set.triangles, object.in_sets) = (set.triangles + last + 1 - first, last + 1);
                    }
                }
                ("item", ..) => model.build.push(Use::read(tag)?),
                ("object", ..) => {
                    let [id, name, group, place] = attributes(tag, ["id", "name", "pid", "pindex"]);
                    let property = number(&group).ok().map(|group| (group, number(&place).unwrap_or(0)));
                    objects.push((
                        number(&id)?,
                        Object { name: name.unwrap_or_default().into_owned(), property, ..Object::default() },
                    ));
                }
                ("basematerials" | "colorgroup" | "texture2dgroup" | "multiproperties", ..) => {
                    let [id, image, layers] = attributes(tag, ["id", "texid", "pids"]);
                    groups.push((
                        number(&id)?,
                        Group { image: number(&image).ok(), layers: numbers(&layers)?, ..Group::default() },
                    ));
                }
                ("base" | "color", _, Some((_, group))) => {
                    let [shown, own] = attributes(tag, ["displaycolor", "color"]);
                    group.colors.push(shown.or(own).and_then(|hex| hex.get(..7)?.parse().ok()));
                }
                ("tex2coord", _, Some((_, group))) => {
                    let [u, v] = attributes(tag, ["u", "v"]);
                    group.uvs.push(Vec2::new(number(&u)?, 1.0 - number::<f32>(&v)?));
                }
                ("multi", _, Some((_, group))) => {
                    group.places.push(numbers(&attributes(tag, ["pindices"])[0])?)
                }
                ("texture2d", ..) => {
                    let [id, path, across, up, filter] =
                        attributes(tag, ["id", "path", "tilestyleu", "tilestylev", "filter"]);
                    let wrap = [across, up].map(|style| match style.as_deref() {
                        Some("mirror") => Wrap::Mirror,
                        Some("clamp" | "none") => Wrap::Clamp,
                        _ => Wrap::Repeat,
                    });
                    let (path, nearest) =
                        (path.unwrap_or_default().into_owned(), filter.as_deref() == Some("nearest"));
                    model.images.insert(number(&id)?, Image { path, wrap, nearest });
                }
                ("model", ..) => {
                    let [name] = attributes(tag, ["unit"]);
                    model.unit = Unit::ALL
                        .into_iter()
                        .find(|unit| unit.in_3mf() == name.as_deref().unwrap_or("millimeter"));
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self { objects: objects.into_iter().collect(), groups: groups.into_iter().collect(), ..model })
    }
}

impl Object {
    fn add_triangle(&mut self, tag: &BytesStart) -> Result<(), String> {
        let [a, b, c, group, first, second, third] =
            attributes(tag, ["v1", "v2", "v3", "pid", "p1", "p2", "p3"]);
        let (triangle, count): (Triangle, _) =
            ([number(&a)?, number(&b)?, number(&c)?], self.positions.len());
        if let Some(index) = triangle.iter().find(|&&index| index as usize >= count) {
            return Err(format!(
                "a triangle has vertex index {index}, but there are {count} vertices, counted from 0"
            ));
        }
        let given = |text: &Option<_>| text.as_ref().and_then(|_| number::<u32>(text).ok());
        let group = given(&group).or(self.property.map(|own| own.0));
        let first = given(&first).or(self.property.map(|own| own.1));
        let places =
            first.map(|first| [first, given(&second).unwrap_or(first), given(&third).unwrap_or(first)]);
        self.triangles.push((triangle, group.zip(places)));
        Ok(())
    }
}

impl Use {
    fn read(tag: &BytesStart) -> Result<Self, String> {
        let [object, path, transform] = attributes(tag, ["objectid", "path", "transform"]);
        let transform = match numbers::<f64>(&transform)?[..] {
            [] => DMat4::IDENTITY,
            ref all if all.len() == 12 && all.iter().all(|value| value.is_finite()) => {
                glam::DAffine3::from_cols_slice(all).into()
            }
            _ => return Err("a transform must be twelve finite numbers".to_owned()),
        };
        Ok(Self { object: number(&object)?, path: path.map(String::from), transform })
    }
}
