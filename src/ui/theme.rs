//! The look of the interface: neutral greys, so that the paint is the only colour that competes.

use egui::{
    Button, Color32, CornerRadius, FontId, Frame, Margin, Response, RichText, Stroke, TextStyle, Ui, vec2,
};

pub const PANEL: Color32 = Color32::from_rgb(0x20, 0x21, 0x24);
pub const WELL: Color32 = Color32::from_rgb(0x16, 0x17, 0x19);
pub const RAISED: Color32 = Color32::from_rgb(0x2f, 0x31, 0x35);
pub const HOVERED: Color32 = Color32::from_rgb(0x3c, 0x3e, 0x44);
pub const TEXT: Color32 = Color32::from_rgb(0xd4, 0xd5, 0xd8);
pub const STRONG: Color32 = Color32::from_rgb(0xf6, 0xf6, 0xf7);
pub const WEAK: Color32 = Color32::from_rgb(0x9a, 0x9c, 0xa3);
pub const ACCENT: Color32 = Color32::from_rgb(0x2a, 0x8c, 0x92);
pub const WARNING: Color32 = Color32::from_rgb(0xf2, 0xb8, 0x55);

pub const RADIUS: CornerRadius = CornerRadius::same(5);
pub const BUTTON_HEIGHT: f32 = 30.0;

pub fn install(ctx: &egui::Context) {
    ctx.set_theme(egui::Theme::Dark);
    ctx.style_mut_of(egui::Theme::Dark, |style| {
        for (text_style, size) in
            [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5)]
        {
            style.text_styles.insert(text_style, FontId::proportional(size));
        }
        // Every frame of an animation draws the whole window, which a software driver feels.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.slider_rail_height = 4.0;
        // A scroll bar that always shows says that there is more.
        style.spacing.scroll = egui::style::ScrollStyle {
            floating_allocated_width: 0.0,
            floating_width: 4.0,
            dormant_handle_opacity: 0.5,
            ..egui::style::ScrollStyle::thin()
        };

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        visuals.window_stroke = Stroke::new(1.0, HOVERED);
        visuals.weak_text_color = Some(WEAK);
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke = Stroke::new(1.0, STRONG);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        for (widget, fill, text) in [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, RAISED, TEXT),
            (&mut widgets.hovered, HOVERED, STRONG),
            (&mut widgets.active, HOVERED, STRONG),
            (&mut widgets.open, RAISED, STRONG),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
            (widget.corner_radius, widget.bg_stroke, widget.expansion) = (RADIUS, Stroke::NONE, 0.0);
        }
        widgets.inactive.bg_fill = HOVERED;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, WELL);
    });
}

pub fn bar() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(10, 3))
}

pub fn strip() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(6, 8))
}

pub fn side() -> Frame {
    Frame::new().fill(PANEL)
}

/// For what stays in sight at the foot of the side panel.
pub fn dock() -> Frame {
    Frame::new().fill(Color32::from_rgb(0x1b, 0x1c, 0x1f))
}

/// For controls that float over the viewport.
pub fn floating() -> Frame {
    Frame::new().fill(PANEL.gamma_multiply(0.94)).corner_radius(8).inner_margin(4)
}

pub fn dialog() -> Frame {
    Frame::new().fill(PANEL).stroke(Stroke::new(1.0, HOVERED)).corner_radius(10).inner_margin(20)
}

/// A titled part of the side panel, which a click on the title folds away.
pub fn section(ui: &mut Ui, title: &str, body: impl FnOnce(&mut Ui)) {
    Frame::new().inner_margin(Margin::symmetric(12, 4)).show(ui, |ui| {
        egui::CollapsingHeader::new(RichText::new(title).color(STRONG))
            .default_open(true)
            .show_unindented(ui, body);
    });
    ui.separator();
}

/// One that is folded at first. While it has a setting that is `in_use`, its title says so.
pub fn folded_section(ui: &mut Ui, title: &str, in_use: bool, body: impl FnOnce(&mut Ui)) {
    Frame::new().inner_margin(Margin::symmetric(12, 0)).show(ui, |ui| fold(ui, title, in_use, body));
    ui.separator();
}

/// The same within a section.
pub fn fold(ui: &mut Ui, title: &str, in_use: bool, body: impl FnOnce(&mut Ui)) {
    let text = if in_use {
        RichText::new(format!("{title}  •")).color(STRONG)
    } else {
        RichText::new(title).color(TEXT)
    };
    egui::CollapsingHeader::new(text).id_salt(title).show_unindented(ui, body);
}

pub fn button(ui: &mut Ui, text: &str, primary: bool) -> Response {
    let button =
        if primary { Button::new(RichText::new(text).color(STRONG)).fill(ACCENT) } else { Button::new(text) };
    ui.add(button.min_size(vec2(84.0, BUTTON_HEIGHT)))
}

/// One choice among a few, side by side. Returns whether it was clicked.
pub fn choice(ui: &mut Ui, selected: bool, text: &str, tooltip: &str) -> bool {
    ui.add(Button::selectable(selected, text)).on_hover_text(tooltip).clicked()
}

/// The background of a hand-drawn button, which also gets its name for screen readers.
pub fn tile(ui: &Ui, response: &Response, name: &str, selected: bool, resting: Color32) {
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, ui.is_enabled(), selected, name));
    let fill = match (selected, response.hovered() || response.has_focus()) {
        (true, _) => ACCENT,
        (_, true) => HOVERED,
        _ => resting,
    };
    ui.painter().rect_filled(response.rect, RADIUS, fill);
}

/// Tabs across the side panel. Returns the one that was clicked.
pub fn tabs<T: Copy + PartialEq, const N: usize>(ui: &mut Ui, tabs: [(T, &str); N], shown: T) -> Option<T> {
    let frame = Frame::new().fill(WELL).inner_margin(Margin::symmetric(12, 6)).show(ui, |ui| {
        ui.visuals_mut().selection.bg_fill = HOVERED;
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 2.0);
        ui.columns_const(|columns: &mut [Ui; N]| {
            let clicked = columns.iter_mut().zip(tabs).filter_map(|(ui, (tab, name))| {
                ui.add_sized(vec2(ui.available_width(), 24.0), Button::selectable(tab == shown, name))
                    .clicked()
                    .then_some(tab)
            });
            clicked.fold(None, |_, tab| Some(tab))
        })
    });
    frame.inner
}
