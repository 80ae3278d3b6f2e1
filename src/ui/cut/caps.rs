//! How caps are drawn, and how much the parts interfere.

use egui::{RichText, Ui};

use crate::ui::wording::figure;
use crate::{
    document::{CapStyle, Document},
    editor::Command,
    ui::{Action, axis_gizmo, fields::Percent, theme},
};

pub fn show(ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
    let mut style = document.setup().caps;
    Percent::new("Opacity", "Lower it to see through the caps").share(ui, &mut style.opacity);
    ui.horizontal(|ui| {
        ui.checkbox(&mut style.outline, "Outline");
        ui.checkbox(&mut style.hatching, "Hatching");
    });
    ui.checkbox(&mut style.interference, "Interference")
        .on_hover_text("Mark where parts overlap, more strongly for each further one");
    for (plane, _) in document.setup().sections.active().filter(|_| style.interference) {
        let area = document.cut(plane).map_or(0.0, |cut| cut.shape().measures().overlap_area);
        let text = format!("Overlap area on plane {}: {}", axis_gizmo::AXES[plane].0, figure(area));
        ui.label(RichText::new(text).color(if area > 0.0 { theme::WARNING } else { theme::WEAK }));
    }
    if style != document.setup().caps {
        let CapStyle { opacity, outline, hatching, interference } = style;
        let (outline, hatching, interference) = (Some(outline), Some(hatching), Some(interference));
        actions.push(Command::Caps { opacity: Some(opacity), outline, hatching, interference }.into());
    }
}
