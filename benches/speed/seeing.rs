//! Frames with portals and in each view mode, beside the plain frame, and pictures with no GPU.

use std::time::Instant;

use glam::{DVec2, DVec3};
use octopaint::{
    editor::Command,
    view::{Portal, Pose},
};

use super::{
    Bench, Result, SIZE, Wait,
    features::{NUDGE, SHADINGS},
};

/// The machine's pace drifts by more than a portal costs, so frames with it and without take turns, for so many seconds
/// or so many turns.
const TURNS: (f64, usize) = (6.0, 400);

/// As the Portal tool opens it on the surface nearest to a point, but with a tenth of the picture round a pixel, and
/// so many times as far off.
fn portal(bench: &mut Bench, at: DVec3, pixel: DVec2, further: f64) -> Result<Command> {
    bench.apply(Command::PortalAt { at })?;
    let (view, Portal { frame, twin, .. }) =
        (*bench.editor.view(), bench.editor.document()?.setup().portals.all[0]);
    bench.script("RemovePortal")?;
    let (camera, depth) = (view.camera, further * view.camera.depth_of(frame.center));
    let side = (f64::from(SIZE.element_product()) / 10.0).sqrt() * view.pixel_size(depth);
    let center = view.point_at(pixel, depth);
    let frame = Pose { center, normal: camera.towards_eye(center), up: camera.axes().y_axis };
    // Away from the middle of the picture, one that faces the eye looks larger.
    let side = side * frame.normal.dot(-camera.forward()).sqrt();
    Ok(Command::Portal { frame, twin, width: side, height: side, portal: None })
}

/// Notes the pair of frames whose ratio is the median.
fn beside_plain(bench: &mut Bench, name: &str, portal: &Command) -> Result {
    let mut frame = |command: Command| -> Result<f64> {
        bench.apply(command)?;
        bench.script(NUDGE)?;
        let start = Instant::now();
        bench.draw(None).map(|()| start.elapsed().as_secs_f64())
    };
    let (mut pairs, begun) = (Vec::new(), Instant::now());
    while begun.elapsed().as_secs_f64() < TURNS.0 && pairs.len() < TURNS.1 {
        let with = frame(portal.clone())?;
        pairs.push((with / frame(Command::RemovePortal { portal: None })?, with));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (ratio, seconds) = pairs[pairs.len() / 2];
    bench.note(name, seconds);
    println!("{ratio:>66.2} x plain");
    Ok(())
}

pub fn seeing(bench: &mut Bench) -> Result {
    let painted = &bench.painted()?;
    bench.apply(Command::open(painted))?;
    bench.draw(None)?;
    let bounds = bench.editor.document()?.bounds();
    let ways =
        DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| (way, "over a tenth", 1100.0, 1.0));
    let others = [(DVec3::Z, "twice as far off", 1100.0, 2.0), (DVec3::Z, "out of view", 2000.0, 1.0)];
    for (way, place, x, further) in ways.chain(others) {
        let at = bounds.center() + way * bounds.longest_side();
        let portal = portal(bench, at, DVec2::new(x, 360.0), further)?;
        beside_plain(bench, &format!("with a portal {place}, onto {}", way.as_ivec3()), &portal)?;
    }
    for shading in SHADINGS {
        bench.script(&format!("Display(shading: {shading})"))?;
        bench.time(
            &format!("a whole frame, {shading}"),
            |bench| bench.script(NUDGE),
            |bench| bench.draw(None),
        )?;
    }
    bench.wait = Wait::Job;
    for (name, file, cpu) in [
        ("a picture", "a.png", false),
        ("a ray-cast picture", "a.png", true),
        ("an SVG drawing", "a.svg", false),
    ] {
        let render = format!("Render(path: {:?}, cpu: {cpu})", painted.with_file_name(file));
        bench.time(name, |bench| bench.script(NUDGE), |bench| bench.script(&render))?;
    }
    bench.script("Navigate(Zoom(factor: 4, at: (640, 400)))")?;
    bench.draw(None)?;
    let (drawn, all) = (
        bench.editor.stats()?.drawn_triangles,
        bench.editor.document()?.active_model().mesh().triangles().len(),
    );
    println!("four times as close, {:.0}% of the triangles are submitted", 100.0 * drawn as f64 / all as f64);
    Ok(())
}
