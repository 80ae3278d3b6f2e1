//! A cut's outline as SVG, as seen from the side that is cut away.

use std::{fmt::Write, path::Path};

use glam::DVec2;

use crate::{
    formats::{FileError, atomic, expect_extension},
    mesh::Face,
    section::Cut,
};

/// One unit of the picture is one unit of the model, and its coordinates are the model's along the
/// cut's right and, negated, its up. Returns the file's size.
pub fn write_outline(path: &Path, cut: &Cut) -> Result<u64, FileError> {
    expect_extension(path, "drawing", "svg")?;
    let offset = DVec2::new(cut.frame.right.dot(cut.frame.origin), cut.frame.up.dot(cut.frame.origin));
    let place = |point: DVec2| (point + offset) * DVec2::new(1.0, -1.0);
    let sheets: Vec<[DVec2; 2]> =
        cut.edges.iter().filter(|edge| edge.face == Face::Sheet).map(|edge| [edge.from, edge.to]).collect();
    let points = cut.shape().outline.iter().chain(&sheets).flatten().map(|&point| place(point));
    let (min, max) = points
        .map(|point| (point, point))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((DVec2::ZERO, DVec2::ONE));
    let line = (max - min).max_element() / 500.0;
    // Enough for a millionth of the drawing.
    let digits = (4.0 - line.log10()).clamp(0.0, 30.0) as usize;

    let (mut solid, mut open) = (String::new(), String::new());
    for points in loops(cut.shape().outline.clone()) {
        for (index, DVec2 { x, y }) in points.into_iter().map(place).enumerate() {
            _ = write!(solid, "{}{x:.digits$} {y:.digits$} ", if index == 0 { "M" } else { "L" });
        }
        solid.push_str("Z ");
    }
    for [from, to] in sheets.into_iter().map(|ends| ends.map(place)) {
        _ = write!(open, "M{:.digits$} {:.digits$} L{:.digits$} {:.digits$} ", from.x, from.y, to.x, to.y);
    }
    let (DVec2 { x, y }, DVec2 { x: width, y: height }) = (min - line, max - min + 2.0 * line);
    atomic::write(path, |file| {
        writeln!(
            file,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.digits$}mm" height="{height:.digits$}mm""#
        )?;
        writeln!(file, r#"  viewBox="{x:.digits$} {y:.digits$} {width:.digits$} {height:.digits$}">"#)?;
        writeln!(
            file,
            r#"<g fill="none" stroke="black" stroke-width="{line:.digits$}" stroke-linecap="round" stroke-linejoin="round">"#
        )?;
        for (name, data) in [("cut", solid), ("sheets", open)].iter().filter(|(_, data)| !data.is_empty()) {
            writeln!(file, r#"<path id="{name}" fill-rule="evenodd" d="{}"/>"#, data.trim_end())?;
        }
        writeln!(file, "</g>\n</svg>")
    })
}

/// Joins pieces end to start. The ends meet only to within rounding, so each goes to the nearest.
fn loops(mut pieces: Vec<[DVec2; 2]>) -> Vec<Vec<DVec2>> {
    pieces.sort_by(|a, b| a[0].x.total_cmp(&b[0].x));
    let (mut used, mut loops) = (vec![false; pieces.len()], Vec::new());
    for first in 0..pieces.len() {
        let (mut points, mut next) = (Vec::new(), first);
        while !std::mem::replace(&mut used[next], true) {
            let [start, end] = pieces[next];
            points.push(start);
            let (middle, mut gap) =
                (pieces.partition_point(|piece| piece[0].x < end.x), pieces[first][0].distance(end));
            next = first;
            for outwards in
                [&mut (middle..pieces.len()) as &mut dyn Iterator<Item = usize>, &mut (0..middle).rev()]
            {
                for index in outwards {
                    if (pieces[index][0].x - end.x).abs() >= gap {
                        break;
                    } else if !used[index] && pieces[index][0].distance(end) < gap {
                        (next, gap) = (index, pieces[index][0].distance(end));
                    }
                }
            }
        }
        loops.extend((points.len() > 2).then_some(points));
    }
    loops
}
