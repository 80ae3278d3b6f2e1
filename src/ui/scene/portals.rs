//! The list of portals, and the gizmos of the chosen one's frame and twin.

use egui::{Button, Color32, Ui, vec2};
use glam::{DQuat, DVec2, DVec3};

use crate::{
    document::{Document, Portals},
    editor::Command,
    render::rim_color,
    ui::{
        Action,
        fields::{self, Percent},
        handles::Screen,
    },
    view::{Portal, Pose},
};

/// In points.
const ARROW: f64 = 56.0;
const SMALLEST: f64 = 24.0;

#[derive(Default)]
pub struct PortalsPanel {
    chosen: usize,
    /// When there are more than there were, the newest is chosen.
    count: usize,
}

fn set(index: usize, Portal { frame, twin, width, height }: Portal) -> Action {
    Command::Portal { frame, twin, width, height, portal: Some(index) }.into()
}

impl PortalsPanel {
    fn chosen(&mut self, portals: &Portals) -> Option<(usize, Portal)> {
        let last = portals.all.len().saturating_sub(1);
        self.chosen = if std::mem::replace(&mut self.count, portals.all.len()) < portals.all.len() {
            last
        } else {
            self.chosen.min(last)
        };
        Some((self.chosen, *portals.all.get(self.chosen)?))
    }

    pub fn show(&mut self, ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
        let portals = &document.setup().portals;
        let Some((chosen, _)) = self.chosen(portals) else {
            ui.weak("With the Portal tool, click a spot that is hard to see. A window onto it appears, which you can paint through.");
            return;
        };
        for index in 0..portals.all.len() {
            ui.horizontal(|ui| {
                let (swatch, _) = ui.allocate_exact_size(vec2(10.0, 10.0), egui::Sense::hover());
                ui.painter().rect_filled(swatch, 2.0, fields::to_egui(rim_color(index)));
                if ui.add(Button::selectable(index == chosen, format!("Portal {}", index + 1))).clicked() {
                    self.chosen = index;
                }
                let bring = ui
                    .button("Face me")
                    .on_hover_text("Bring its frame into this view. It goes on showing the same spot");
                actions.extend(bring.clicked().then_some(Command::BringPortal { portal: index }.into()));
                actions.extend(
                    ui.button("Remove")
                        .clicked()
                        .then_some(Command::RemovePortal { portal: Some(index) }.into()),
                );
            });
        }
        let mut depth = portals.depth;
        Percent::count("Depth", "How many portals can be seen through in a row").show(
            ui,
            &mut depth,
            1..=Portals::DEEPEST,
        );
        actions.extend((depth != portals.depth).then_some(Command::PortalDepth { depth }.into()));
    }

    pub fn show_gizmos(&mut self, screen: &Screen, document: &Document, actions: &mut Vec<Action>) {
        let Some((index, old)) = self.chosen(&document.setup().portals) else { return };
        let (color, half) = (fields::to_egui(rim_color(index)), old.half_size());
        let corners = old.twin.corners(half);
        screen.line(corners.into_iter().chain([corners[0]]), color);
        // The frame's knobs have its colour, and the twin's are white.
        let pale = crate::ui::theme::STRONG;
        let (frame, twin) = (
            steer(screen, "the frame", old.frame, half, color),
            steer(screen, "the twin", old.twin, half, pale),
        );

        let (mut size, [right, up, _]) = (2.0 * half, old.frame.axes());
        for (name, color, corner, axes) in [
            ("frame", color, old.window()[2], [right, up]),
            ("twin", pale, corners[2], [old.twin.axes()[0], old.twin.axes()[1]]),
        ] {
            if let Some(moved) = screen.mover(&format!("Resize the {name}"), corner, color, false) {
                size = (size + 2.0 * DVec2::from(axes.map(|axis| axis.dot(moved))))
                    .max(DVec2::splat(SMALLEST * screen.point_size(corner)));
            }
        }
        let new = Portal { frame, twin, width: size.x, height: size.y };
        actions.extend((new != old).then(|| set(index, new)));
    }
}

/// The middle knob moves it across the picture, and the arrow along its normal. A knob on each of two edges
/// lifts that edge, and one on the top turns it in its plane.
fn steer(screen: &Screen, name: &str, pose: Pose, half: DVec2, color: Color32) -> Pose {
    let ([right, up, normal], mut new) = (pose.axes(), pose);
    // A frame faces the eye, where its arrow would lie on the middle knob.
    let foot = pose.center - up * half.y;
    let tip = foot + normal * ARROW * screen.point_size(foot);
    screen.line([foot, tip], color);
    new.center += screen.mover(&format!("Move {name}"), pose.center, color, true).unwrap_or_default();
    new.center +=
        normal * screen.slider(&format!("Slide {name}"), tip, normal, color, true).unwrap_or_default();
    let arms: [(&str, DVec3, DVec3); 3] =
        [("Turn", right * half.x, normal), ("Tilt", up * half.y, normal), ("Roll", -right * half.x, up)];
    for (verb, arm, way) in arms {
        if let Some(lift) = screen.slider(&format!("{verb} {name}"), pose.center + arm, way, color, false) {
            let turn = DQuat::from_axis_angle(arm.cross(way).normalize(), lift.atan2(arm.length()));
            (new.normal, new.up) = (turn * normal, turn * up);
        }
    }
    new
}
