//! Frames with portals and in each view mode, beside the plain frame, and pictures with no GPU.

use std::path::Path;

use glam::DVec2;
use octopaint::{
    editor::Command,
    view::{Pose, View},
};

use super::{Bench, Result, SIZE};

fn frame(bench: &mut Bench, name: &str) -> Result<f64> {
    bench.measure(name, |bench| bench.script("Navigate(Orbit(degrees: (0.01, 0)))"), |bench| bench.draw(None))
}

/// It faces the eye, covers a tenth of the picture round a pixel, and looks at the middle of the model's back.
fn portal(bench: &Bench, view: &View, pixel: DVec2) -> Result<Command> {
    let (camera, bounds) = (view.camera, bench.editor.document()?.bounds());
    let (side, up) = (
        (f64::from(SIZE.element_product()) / 10.0).sqrt() * view.pixel_size(camera.distance()),
        camera.axes().y_axis,
    );
    let frame = Pose { center: view.point_at(pixel, camera.distance()), normal: -camera.forward(), up };
    let center = bounds.center() + camera.forward() * bounds.longest_side() / 2.0;
    let twin = Pose { center, normal: (bounds.center() - center).normalize(), up };
    Ok(Command::Portal { frame, twin, width: side, height: side, portal: None })
}

pub fn seeing(bench: &mut Bench, painted: &Path) -> Result {
    bench.apply(Command::open(painted))?;
    let view = *bench.editor.view();
    for (name, x) in [("over a tenth of the picture", 1100.0), ("out of view", 2000.0)] {
        let plain = frame(bench, "a whole frame")?;
        bench.apply(portal(bench, &view, DVec2::new(x, 360.0))?)?;
        println!("{:>66.2} x plain", frame(bench, &format!("with a portal {name}"))? / plain);
        bench.script("RemovePortal")?;
    }
    for shading in ["Clay", "Unpainted", "XRay", "WireOnPaint", "Wireframe", "Lines", "DashedLines", "Shaded"]
    {
        bench.script(&format!("Display(shading: {shading})"))?;
        frame(bench, &format!("a whole frame, {shading}"))?;
    }
    for (name, file, cpu) in [("a ray-cast picture", "a.png", true), ("an SVG drawing", "a.svg", false)] {
        let render = format!("Render(path: {:?}, cpu: {cpu})", painted.with_file_name(file));
        bench.time(name, |_| Ok(()), |bench| bench.script(&render))?;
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
