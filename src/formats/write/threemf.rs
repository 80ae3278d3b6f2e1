//! 3MF: an object for each model, coloured both as the standard has it and as slicers do.
//!
//! PrusaSlicer and Bambu Studio pass over standard colour. Each reads an attribute of its own on every
//! triangle, which names a filament.

use std::io::{Cursor, Write};

use glam::DVec3;
use rustc_hash::FxHashMap;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{Files, plain, put, put_each};
use crate::{
    bake::{Baked, Coat, nearest_filament},
    color::Srgb,
    mesh::Unit,
};

const CONTENT_TYPES: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>
"#;

const RELATIONSHIPS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Target="/3D/3dmodel.model" Id="model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>
"#;

const NAMESPACES: &str = concat!(
    r#"xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" "#,
    r#"xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02" "#,
    r#"xmlns:t="http://schemas.microsoft.com/3dmanufacturing/trianglesets/2021/07" "#,
    r#"xmlns:slic3rpe="http://schemas.slic3r.org/3mf/2017/06""#,
);

/// What slicers are told to print with. There is at least one.
pub struct Filaments {
    pub colors: Vec<Srgb>,
    /// Whether the standard colours are these too.
    pub reduced: bool,
}

/// A whole triangle's filament, counted from 1, as slicers write it: two bits of zero for "not split",
/// then the number in two bits, or if it needs more, two ones and the rest in four. The last digit is first.
fn paint_code(filament: usize) -> String {
    if filament < 3 { format!("{:X}", filament << 2) } else { format!("{:X}C", filament - 3) }
}

impl Files {
    pub fn add_3mf(&mut self, models: &[Baked], unit: Unit, filaments: &Filaments) {
        let model = model_xml(models, unit, filaments);
        let pack = || {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            let options = SimpleFileOptions::default()
                .compression_level(Some(2))
                .large_file(model.len() > u32::MAX as usize);
            for (name, content) in [
                ("[Content_Types].xml", CONTENT_TYPES.as_bytes()),
                ("_rels/.rels", RELATIONSHIPS.as_bytes()),
                ("3D/3dmodel.model", &model),
            ] {
                zip.start_file(name, options)?;
                zip.write_all(content)?;
            }
            zip.set_comment(&*self.mark)?;
            zip.finish()
        };
        self.add_main(pack().expect("writing to memory does not fail").into_inner());
    }
}

fn model_xml(models: &[Baked], unit: Unit, Filaments { colors: filaments, reduced }: &Filaments) -> Vec<u8> {
    let coats: Vec<(&Vec<Srgb>, &Vec<Srgb>)> = (models.iter())
        .map(|model| {
            if let Coat::Colored { vertices, faces } = &model.coat {
                (vertices, faces)
            } else {
                unreachable!("3MF is baked with vertex colours")
            }
        })
        .collect();
    let mut text = Vec::new();
    put!(text, r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    put!(text, r#"<model unit="{}" xml:lang="en-US" {NAMESPACES}>"#, unit.in_3mf());
    put!(text, r#"<metadata name="Application">Octopaint</metadata>"#);
    put!(text, r#"<metadata name="slic3rpe:Version3mf">1</metadata>"#);
    put!(text, r#"<metadata name="slic3rpe:MmPaintingVersion">1</metadata>"#);
    put!(text, "<resources>");
    let mut places = FxHashMap::<[u8; 3], usize>::default();
    if *reduced {
        put!(text, r#"<basematerials id="1">"#);
        (1..).zip(filaments).for_each(|(number, color)| {
            put!(text, r#"<base name="Filament {number}" displaycolor="{color}"/>"#)
        });
        put!(text, "</basematerials>");
    } else {
        put!(text, r#"<m:colorgroup id="1">"#);
        for color in coats.iter().flat_map(|coat| coat.0) {
            let next = places.len();
            places.entry(color.0).or_insert_with(|| {
                put!(text, r#"<m:color color="{color}"/>"#);
                next
            });
        }
        put!(text, "</m:colorgroup>");
    }

    let (nearest, codes) =
        (nearest_filament(filaments), (1..=filaments.len()).map(paint_code).collect::<Vec<_>>());
    for ((id, model), (vertices, faces)) in (2..).zip(models).zip(coats) {
        let name = quick_xml::escape::escape(plain(&model.name));
        put!(text, r#"<object id="{id}" type="model" name="{name}" pid="1" pindex="0"><mesh><vertices>"#);
        put_each(&mut text, model.placed_positions(), |line, DVec3 { x, y, z }| {
            writeln!(line, r#"<vertex x="{x}" y="{y}" z="{z}"/>"#)
        });
        put!(text, "</vertices><triangles>");
        put_each(&mut text, (&model.triangles, faces), |line, (&[a, b, c], color)| {
            let filament = nearest(color.to_linear());
            write!(line, r#"<triangle v1="{a}" v2="{b}" v3="{c}" pid="1" "#)?;
            match (!reduced).then(|| [a, b, c].map(|vertex| places[&vertices[vertex as usize].0])) {
                Some([first, second, third]) => write!(line, r#"p1="{first}" p2="{second}" p3="{third}""#),
                None => write!(line, r#"p1="{filament}""#),
            }?;
            writeln!(line, r#" slic3rpe:mmu_segmentation="{0}" paint_color="{0}"/>"#, codes[filament])
        });
        put!(text, "</triangles>");
        // Slicers would take objects or components apart, and drop each onto the bed.
        if model.parts.len() > 1 {
            put!(text, "<t:trianglesets>");
            for (number, (name, range)) in model.named_parts().enumerate() {
                let (name, first, last) =
                    (quick_xml::escape::escape(plain(name)), range.start, range.end - 1);
                put!(
                    text,
                    r#"<t:triangleset name="{name}" identifier="t:part{number}"><t:refrange startindex="{first}" endindex="{last}"/></t:triangleset>"#
                );
            }
            put!(text, "</t:trianglesets>");
        }
        put!(text, "</mesh></object>");
    }
    put!(text, "</resources><build>");
    (2..2 + models.len()).for_each(|id| put!(text, r#"<item objectid="{id}"/>"#));
    put!(text, "</build></model>");
    text
}
