//! `octopaint info`.

use std::{
    io::{self, Write},
    path::Path,
};

use serde::Serialize;

use super::{CliError, apply};
use crate::{
    document::Document,
    editor::{Command, Editor},
    mesh::Bounds,
};

#[derive(Serialize)]
struct Info<'a> {
    triangles: usize,
    vertices: usize,
    area: f64,
    closed: bool,
    shells: usize,
    bounds: Bounds,
    models: Vec<ModelInfo<'a>>,
}

#[derive(Serialize)]
struct ModelInfo<'a> {
    name: &'a str,
    parts: Vec<&'a str>,
    resolution: u32,
    layers: Vec<&'a str>,
    painted_bricks: usize,
}

pub fn print(file: &Path, json: bool) -> Result<(), CliError> {
    let mut editor = Editor::new(None);
    apply(&mut editor, Command::open(file))?;
    let (info, mut out) = (Info::of(editor.document()?), io::stdout().lock());
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&info).map_err(io::Error::other)?)?);
    }
    let Info { triangles, vertices, area, closed, shells, bounds: Bounds(min, max), models } = info;
    writeln!(out, "triangles   {triangles}\nvertices    {vertices}\narea        {area}")?;
    writeln!(out, "closed      {}\nshells      {shells}", if closed { "yes" } else { "no" })?;
    writeln!(out, "bounds      {min} to {max}")?;
    for ModelInfo { name, parts, resolution, layers, painted_bricks } in models {
        writeln!(out, "model       {name:?}\n  parts       {}\n  resolution  {resolution}", parts.len())?;
        writeln!(out, "  layers      {layers:?}\n  painted     {painted_bricks} bricks")?;
    }
    Ok(())
}

impl<'a> Info<'a> {
    fn of(document: &'a Document) -> Self {
        let bounds = document.bounds();
        let mut info = Self {
            triangles: 0,
            vertices: 0,
            area: 0.0,
            closed: true,
            shells: 0,
            bounds,
            models: Vec::new(),
        };
        for model in document.models() {
            let (mesh, layers) = (model.mesh(), model.skin.layers());
            info.triangles += mesh.triangles().len();
            info.vertices += mesh.positions().len();
            info.area += mesh.area();
            info.closed &= mesh.topology().is_closed();
            info.shells += mesh.solid().shell_count();
            info.models.push(ModelInfo {
                name: &model.name,
                parts: mesh.solid().parts().iter().map(|part| part.name.as_str()).collect(),
                resolution: model.skin.level().resolution(),
                layers: layers.iter().map(|layer| layer.settings.name.as_str()).collect(),
                painted_bricks: layers.iter().map(|layer| layer.color.bricks.len()).sum(),
            });
        }
        // Positions have single precision, so further digits would be noise.
        info.area = format!("{:.5e}", info.area).parse().expect("it was printed from a number");
        info
    }
}
