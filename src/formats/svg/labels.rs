//! Labels as SVG, and that drawn over a picture.

use std::sync::LazyLock;

use glam::DVec2;
use image::{Pixel, RgbaImage};
use resvg::{tiny_skia, usvg};

use crate::{
    color::Srgb,
    document::{LABEL_TEXT_SIZE, PlacedLabel},
};

/// The window's own font, and for letters that it lacks the system's.
static FONTS: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| {
    usvg::FontdbResolver::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
        fonts.load_system_fonts();
        fonts
    })
});

pub struct Lettering {
    pub labels: Vec<PlacedLabel>,
    pub pixels_per_point: f64,
}

impl Lettering {
    /// All of it has a halo, so that it shows on anything.
    pub(super) fn elements(&self, ink: Srgb) -> String {
        let (point, halo) = (self.pixels_per_point, ink.contrasting());
        let layer = |color: Srgb, swell: f64| {
            let label = |PlacedLabel { text, pin, end, leftwards }: &PlacedLabel| {
                let (anchor, side) = if *leftwards { ("end", -1.0) } else { ("start", 1.0) };
                let DVec2 { x, y } = *end + DVec2::new(5.0 * side, 0.35 * LABEL_TEXT_SIZE) * point;
                let text = quick_xml::escape::escape(text.replace(['\u{fffe}', '\u{ffff}'], " "));
                let leader = format!(
                    r#"<path d="M{:.2} {:.2} L{:.2} {:.2}" stroke-width="{:.2}"/>"#,
                    pin.x,
                    pin.y,
                    end.x,
                    end.y,
                    (1.0 + swell) * point
                );
                let dot = format!(r#"<circle cx="{:.2}" cy="{:.2}" r="{:.2}"/>"#, pin.x, pin.y, 2.2 * point);
                format!(
                    "{leader}{dot}<text x=\"{x:.2}\" y=\"{y:.2}\" text-anchor=\"{anchor}\">{text}</text>\n"
                )
            };
            let each: String = self.labels.iter().map(label).collect();
            format!(
                "<g fill=\"{color}\" stroke=\"{color}\" stroke-width=\"{:.2}\">\n{each}</g>\n",
                (0.3 + swell) * point
            )
        };
        if self.labels.is_empty() {
            return String::new();
        }
        let font = format!(
            r#"font-family="Ubuntu, sans-serif" font-weight="300" font-size="{:.2}""#,
            LABEL_TEXT_SIZE * point
        );
        format!(
            "<g id=\"labels\" {font} stroke-linejoin=\"round\" xml:space=\"preserve\">\n{}{}</g>\n",
            layer(halo, 3.0),
            layer(ink, 0.0)
        )
    }

    /// Over some rows of a picture, which begin at `top`.
    pub fn draw(&self, strip: &mut RgbaImage, top: u32, ink: Srgb) {
        let Some(mut overlay) = (!self.labels.is_empty())
            .then(|| tiny_skia::Pixmap::new(strip.width(), strip.height()))
            .flatten()
        else {
            return;
        };
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">{}</svg>"#,
            strip.width(),
            top + strip.height(),
            self.elements(ink)
        );
        let tree = usvg::Tree::from_str(
            &svg,
            &Default::default(),
            &usvg::Resolvers { font: &*FONTS, ..Default::default() },
        )
        .expect("it was just written");
        resvg::render(&tree, tiny_skia::Transform::from_translate(0.0, -(top as f32)), &mut overlay.as_mut());
        for (pixel, over) in strip.pixels_mut().zip(overlay.pixels()).filter(|(_, over)| over.alpha() > 0) {
            let over = over.demultiply();
            pixel.blend(&[over.red(), over.green(), over.blue(), over.alpha()].into());
        }
    }
}
