//! Buttons and menu rows for actions.

use egui::{Button, KeyboardShortcut, Response, Ui};

use super::request::Request;
use crate::platform::icons::{self, Icon};
use crate::session::Session;
use crate::ui::action::Action;

/// Makes buttons for actions, and gathers those that are clicked.
pub struct Buttons<'a> {
    pub session: Option<&'a Session>,
    pub asked: &'a mut Vec<Request>,
}

impl Buttons<'_> {
    /// Adds `button`, with the action's name for those who cannot see it.
    pub fn add(&mut self, ui: &mut Ui, action: Action, button: Button<'_>) -> Response {
        let is_on = self.session.and_then(|session| action.is_on(session));
        let button = if let Some(is_on) = is_on { button.selected(is_on) } else { button };
        let response = ui
            .add_enabled(action.is_possible(self.session), button)
            .accessible_name(action.describe().0);
        self.asked.extend(response.clicked().then_some(Request::Action(action)));
        response
    }

    /// The same with its name, key and help as a tooltip.
    pub fn explained(&mut self, ui: &mut Ui, action: Action, button: Button<'_>) {
        let (name, key) = (action.describe().0, key_text(ui, action));
        let title = if key.is_empty() { name } else { format!("{name}  ({key})") };
        self.add(ui, action, button)
            .on_hover_text(format!("{title}\n{}", action.help()).trim_end());
    }

    pub fn plain(&mut self, ui: &mut Ui, action: Action) {
        self.explained(ui, action, Button::new(action.describe().0));
    }

    pub fn pictured(&mut self, ui: &mut Ui, action: Action, icon: Icon, text: &str) {
        self.explained(ui, action, Button::new((icons::atom(icon), text)));
    }

    /// Rows of a menu.
    pub fn rows(&mut self, ui: &mut Ui, actions: impl IntoIterator<Item = Action>) {
        for action in actions {
            self.add(
                ui,
                action,
                Button::new(action.describe().0).shortcut_text(key_text(ui, action)),
            );
        }
    }
}

pub fn key_text(ui: &Ui, action: Action) -> String {
    match action.describe().1 {
        Some(KeyboardShortcut { logical_key: key, modifiers })
            if modifiers.is_none() && key.symbol_or_name().len() == 1 =>
        {
            key.symbol_or_name().to_owned()
        }
        key => key.map_or_else(String::new, |key| ui.format_shortcut(&key)),
    }
}
