//! A hidden-line drawing as SVG. One unit is one pixel of the picture that it stands for.

use std::io::Write;

use glam::DVec2;

use super::Lettering;
use crate::{color::Srgb, drawing::Drawing};

/// In points: of visible lines, hidden ones and hatching, and a dash.
const WIDTHS: [f64; 3] = [1.4, 0.8, 0.6];
const DASH: f64 = 5.0;

/// `mark` names the program. With no paper it is transparent.
pub fn encode_drawing(
    drawing: &Drawing,
    lettering: &Lettering,
    paper: Option<Srgb>,
    mark: Option<&str>,
) -> Vec<u8> {
    let (size, scale, ink) =
        (drawing.size, lettering.pixels_per_point, paper.map_or(Srgb([0; 3]), Srgb::contrasting));
    let write = |file: &mut dyn Write| {
        writeln!(
            file,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">"#,
            size.x, size.y
        )?;
        mark.into_iter().try_for_each(|mark| writeln!(file, "<desc>{mark}</desc>"))?;
        paper.into_iter().try_for_each(|paper| {
            writeln!(file, r#"<rect width="{}" height="{}" fill="{paper}"/>"#, size.x, size.y)
        })?;
        let dashes = format!(r#" stroke-dasharray="{:.2} {:.2}""#, DASH * scale, 0.6 * DASH * scale);
        let groups = [
            ("hatching", &drawing.hatching, WIDTHS[2], ""),
            ("hidden", &drawing.hidden, WIDTHS[1], &dashes),
            ("visible", &drawing.visible, WIDTHS[0], ""),
        ];
        for (name, strokes, width, style) in groups.into_iter().filter(|group| !group.1.is_empty()) {
            let width = width * scale;
            writeln!(
                file,
                r#"<g id="{name}" fill="none" stroke="{ink}" stroke-width="{width:.2}" stroke-linecap="round" stroke-linejoin="round"{style}>"#
            )?;
            for stroke in strokes {
                let points: Vec<String> =
                    stroke.iter().map(|DVec2 { x, y }| format!("{x:.2} {y:.2}")).collect();
                writeln!(file, r#"<path d="M{}"/>"#, points.join(" L"))?;
            }
            writeln!(file, "</g>")?;
        }
        writeln!(file, "{}</svg>", lettering.elements(ink))
    };
    let mut bytes = Vec::new();
    write(&mut bytes).expect("writing to memory does not fail");
    bytes
}
