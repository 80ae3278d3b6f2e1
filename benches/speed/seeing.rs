//! Frames with portals and in each view mode, beside the plain frame, and pictures with no GPU.

use glam::{DVec2, DVec3};
use octopaint::{editor::Command, view::Pose};

use super::{Bench, Result, SIZE, Wait, features::SHADINGS};

fn frame(bench: &mut Bench, name: &str) -> Result<f64> {
    bench.measure(name, |bench| bench.script("Navigate(Orbit(degrees: (0.01, 0)))"), |bench| bench.draw(None))
}

/// As the Portal tool opens it on the surface nearest to a point, but with a tenth of the picture round a pixel.
fn open_portal(bench: &mut Bench, at: DVec3, pixel: DVec2) -> Result {
    bench.apply(Command::PortalAt { at })?;
    let (view, twin) = (*bench.editor.view(), bench.editor.document()?.setup().portals.all[0].twin);
    let (camera, side) = (
        view.camera,
        (f64::from(SIZE.element_product()) / 10.0).sqrt() * view.pixel_size(view.camera.distance()),
    );
    let center = view.point_at(pixel, camera.distance());
    let frame = Pose { center, normal: camera.towards_eye(center), up: camera.axes().y_axis };
    // Away from the middle of the picture, one that faces the eye looks larger.
    let side = side * frame.normal.dot(-camera.forward()).sqrt();
    bench.apply(Command::Portal { frame, twin, width: side, height: side, portal: Some(0) })
}

pub fn seeing(bench: &mut Bench) -> Result {
    let painted = &bench.painted()?;
    bench.apply(Command::open(painted))?;
    let bounds = bench.editor.document()?.bounds();
    let ways =
        DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| (way, "over a tenth", 1100.0));
    for (way, place, x) in ways.chain([(DVec3::Z, "out of view", 2000.0)]) {
        let plain = frame(bench, "a whole frame")?;
        open_portal(bench, bounds.center() + way * bounds.longest_side(), DVec2::new(x, 360.0))?;
        println!("{:>66.2} x plain", frame(bench, &format!("with a portal {place}, onto {way}"))? / plain);
        bench.script("RemovePortal")?;
    }
    for shading in SHADINGS {
        bench.script(&format!("Display(shading: {shading})"))?;
        frame(bench, &format!("a whole frame, {shading}"))?;
    }
    bench.wait = Wait::Job;
    for (name, file, cpu) in [
        ("a picture", "a.png", false),
        ("a ray-cast picture", "a.png", true),
        ("an SVG drawing", "a.svg", false),
    ] {
        let render = format!("Render(path: {:?}, cpu: {cpu})", painted.with_file_name(file));
        bench.time(
            name,
            |bench| bench.script("Navigate(Orbit(degrees: (0.01, 0)))"),
            |bench| bench.script(&render),
        )?;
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
