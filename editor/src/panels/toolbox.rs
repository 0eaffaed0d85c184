//! The buttons that choose a tool, and the strips above and below the viewport that go with them.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{
    Align, Button, ComboBox, DragValue, Label, Layout, PopupCloseBehavior, RichText, Ui, vec2,
};
use sinew_scenes::Plugin;

use super::solver;
use crate::action::Action;
use crate::buttons::{Buttons, key_text};
use crate::document::paths;
use crate::session::Session;
use crate::theme;
use crate::tools::{Tool, WorkPlane};
use crate::viewport::dress::Overlay;

pub fn tools(ui: &mut Ui, session: &Session, asked: &mut Vec<Action>) {
    let size = vec2(((ui.available_width() - ui.spacing().item_spacing.x) / 2.0).floor(), 24.0);
    let mut buttons = Buttons { session: Some(session), asked };
    let tool_button = |buttons: &mut Buttons<'_>, ui: &mut Ui, tool: Tool| {
        let action = Action::Choose(tool);
        let button =
            Button::new(tool.name_and_key().0).shortcut_text(key_text(ui, action)).min_size(size);
        buttons.add(ui, action, button).on_hover_text(tool.hint(session.draft.dimension));
    };
    theme::heading(ui, "Build");
    for row in Tool::BUILDING.chunks(2) {
        ui.horizontal(|ui| row.iter().for_each(|&tool| tool_button(&mut buttons, ui, tool)));
    }
    let is_placing = matches!(session.bench.tool, Tool::Place(_));
    let button = Button::new("Place").right_text("⏷").selected(is_placing).min_size(size);
    let (response, _) = MenuButton::from_button(button).ui(ui, |ui| {
        // What is made from a file comes in by Import.
        let fits = |plugin: &&Plugin| {
            paths::file_key(plugin).is_none()
                && plugin.only_dimension.is_none_or(|only| only == session.draft.dimension)
        };
        for plugin in session.engine.registry.objects().filter(fits) {
            let action = Action::Choose(Tool::Place(plugin.name));
            buttons.add(ui, action, Button::new(plugin.name)).on_hover_text(&plugin.schema.summary);
        }
    });
    response.accessible_name("Place").on_hover_text("Places an object of any kind.");
    theme::heading(ui, "Play");
    for row in Tool::HANDS.chunks(2) {
        ui.horizontal(|ui| row.iter().for_each(|&tool| tool_button(&mut buttons, ui, tool)));
    }
}

/// A button whose menu stays open while things in it are ticked.
pub fn tick_menu(ui: &mut Ui, name: &str, count: usize, contents: impl FnOnce(&mut Ui)) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let button = Button::new(name).right_text("⏷").selected(count > 0);
    MenuButton::from_button(button).config(config).ui(ui, contents).0.accessible_name(name);
}

/// The strip above the viewport.
pub fn options(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Action>) {
    ui.horizontal_wrapped(|ui| {
        ui.weak("Solver");
        solver::backend(ui, session, "Solver");
        tick_menu(ui, "Compare", session.rivals.len(), |ui| solver::rivals(ui, session));
        tick_menu(ui, "Overlays", session.view.overlays.len(), |ui| {
            for overlay in Overlay::ALL {
                let overlays = &mut session.view.overlays;
                let mut is_on = overlays.contains(&overlay);
                if ui.checkbox(&mut is_on, overlay.describe().0).changed() {
                    overlays.retain(|&other| other != overlay);
                    overlays.extend(is_on.then_some(overlay));
                    overlays.sort_unstable();
                }
            }
        });
        let mut buttons = Buttons { session: Some(session), asked };
        [Action::Plots, Action::Frame, Action::Follow, Action::Snap]
            .into_iter()
            .for_each(|action| buttons.plain(ui, action));
        if session.draft.dimension == 3 {
            work_plane(ui, session);
        }
    });
}

fn work_plane(ui: &mut Ui, session: &mut Session) {
    let (site, help) = (
        &mut session.bench.site,
        "The plane that new things are put on, and that a drag moves along.",
    );
    let chooser = ComboBox::from_id_salt("work plane")
        .width(60.0)
        .selected_text(site.plane.name_and_axis().0);
    let chooser = chooser.show_ui(ui, |ui| {
        for plane in WorkPlane::ALL {
            ui.selectable_value(&mut site.plane, plane, plane.name_and_axis().0);
        }
    });
    chooser.response.accessible_name("Work plane").on_hover_text(help);
    let axis = site.plane.name_and_axis().1;
    let offset =
        DragValue::new(&mut site.offsets[axis]).speed(session.view.lens.pixel()).range(-1e6..=1e6);
    ui.add(offset.prefix(["x = ", "y = ", "z = "][axis]).suffix(" m"))
        .accessible_name("Offset of the work plane")
        .on_hover_text(help);
}

/// The strip below the viewport, which says how to use the tool.
pub fn hint(ui: &mut Ui, session: &Session) {
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let lens = &session.view.lens;
        if lens.is_flat || session.bench.site.snaps {
            ui.weak(format!("Grid {}", theme::length(lens.grid_step())));
        } else {
            ui.weak("Right drag orbits");
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(
                Label::new(RichText::new(session.bench.tool.hint(session.draft.dimension)))
                    .truncate(),
            );
        });
    });
}
