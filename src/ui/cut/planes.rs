//! Switching planes on, placing them by number, and measuring their cuts.

use egui::{RichText, Ui};
use glam::DVec3;

use crate::ui::wording::figure;
use crate::{
    document::Document,
    editor::{Command, Editor, Navigation},
    mesh::Halfspace,
    section::{Keep, Plane},
    ui::{
        Action, axis_gizmo,
        fields::{Percent, row, vector},
        purpose::Purpose,
        theme,
    },
};

pub fn set(plane: usize, Plane { point, normal }: Plane) -> Action {
    Command::Section { plane, point: Some(point), normal: Some(normal) }.into()
}

pub fn show(ui: &mut Ui, editor: &Editor, document: &Document, actions: &mut Vec<Action>) {
    let sections = &document.setup().sections;
    for (index, ((letter, color), plane)) in axis_gizmo::AXES.into_iter().zip(sections.planes).enumerate() {
        ui.horizontal(|ui| {
            if ui
                .checkbox(&mut plane.is_some(), RichText::new(format!("Plane {letter}")).color(color))
                .changed()
            {
                // A new plane cuts away the side that is turned to the user.
                let (point, axis) = (document.bounds().center(), DVec3::AXES[index]);
                let normal = axis * axis.dot(editor.view().camera.towards_eye(point)).signum() + DVec3::ZERO;
                let remove = Command::RemoveSection { plane: index }.into();
                actions.push(if plane.is_some() { remove } else { set(index, Plane { point, normal }) });
            }
            let Some(plane) = plane else { return };
            ui.spacing_mut().item_spacing.x = 3.0;
            for (text, tooltip, action) in [
                (
                    "Flip",
                    "Keep the other side",
                    set(index, Plane { normal: DVec3::ZERO - plane.normal, ..plane }),
                ),
                ("Look", "Look straight at this cut", Navigation::LookAtCut(index).into()),
                ("SVG…", "Export this cut's outline", Action::Choose(Purpose::ExportOutline(index))),
            ] {
                actions.extend(ui.button(text).on_hover_text(tooltip).clicked().then_some(action));
            }
        });
        if let Some(plane) = plane {
            ui.push_id(index, |ui| settings(ui, document, index, plane, actions));
        }
    }
    if sections.active().count() > 1 {
        row(ui, "Keep", "What the planes leave", |ui, _| {
            ui.spacing_mut().item_spacing.x = 1.0;
            for (keep, text, tooltip) in [
                (Keep::Common, "Common", "Only what all planes keep"),
                (Keep::AllButCorner, "All but corner", "Everything but the corner that all planes cut"),
            ] {
                actions.extend(
                    theme::choice(ui, sections.keep == keep, text, tooltip)
                        .then_some(Command::Keep(keep).into()),
                );
            }
        });
    }
}

fn settings(ui: &mut Ui, document: &Document, index: usize, before: Plane, actions: &mut Vec<Action>) {
    let (bounds, mut plane) = (document.bounds(), before);
    let (least, greatest) = Halfspace::through(plane.point, plane.normal).heights(bounds.0, bounds.1);
    let mut kept = -least;
    let whole = (greatest - least).max(1e-6 * bounds.longest_side());
    Percent { whole, ..Percent::new("Position", "How far through the model the plane is") }.show(
        ui,
        &mut kept,
        0.0..=whole,
    );
    plane.point += plane.normal * (kept + least);

    let measures = document.cut(index).map_or_default(|cut| cut.shape().measures());
    let summary = format!("Area {}  ·  perimeter {}", figure(measures.area), figure(measures.perimeter));
    let numbers = egui::CollapsingHeader::new(RichText::new(summary).weak())
        .id_salt("numbers")
        .show_unindented(ui, |ui| {
            vector(
                ui,
                "Point",
                "A point on the plane, in the model's units",
                &mut plane.point,
                bounds.longest_side() / 500.0,
            );
            // A normal is scaled to length 1 when it is set, so it is held as typed until all three numbers are in.
            let id = ui.scope_id().with("typed normal");
            let mut normal = ui
                .data(|data| data.get_temp(id))
                .filter(|&typed: &DVec3| {
                    typed.normalize_or_zero().abs_diff_eq(plane.normal, 1e-9) || typed == DVec3::ZERO
                })
                .unwrap_or(plane.normal);
            if vector(ui, "Normal", "Towards the side that is cut away", &mut normal, 0.005) {
                ui.data_mut(|data| data.insert_temp(id, normal));
                plane.normal = normal.normalize_or(plane.normal);
            }
        });
    numbers.header_response.on_hover_text(
        "Of this plane's whole cut, in the model's units. Click to type its point and normal.",
    );
    if plane != before {
        actions.push(set(index, plane));
    }
}
