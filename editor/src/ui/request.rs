//! All that a panel can ask for.

use toml_edit::Value;

use super::action::Action;
use crate::document::entries::{self, Section};
use crate::document::selection::Selection;
use crate::document::tree::Address;
use crate::run::{Chart, Order};
use crate::session::{ComparedSolver, Session};
use crate::tools::WorkGrid;
use crate::viewport::style::Overlay;

pub enum Request {
    /// What a menu or a key could ask for too.
    Action(Action),
    /// Sets a value of the document, or with none leaves it out.
    Set(Address, Option<Value>),
    /// Sets several as one edit.
    SetAll(Vec<(Address, Value)>),
    /// Renames an object, wherever it is named.
    Rename(usize, String),
    /// Adds a force or an input of this kind.
    AddEntry(Section, &'static str),
    /// Has the run follow the document in the middle of a drag.
    Tune,
    Select(Selection),
    /// Lights up a muscle, by its index among the links.
    PointAt(usize),
    ToggleOverlay(Overlay),
    ToggleCompared(ComparedSolver),
    /// Fills the plot that is so far from the left.
    Plot(usize, Chart),
    SetGrid(WorkGrid),
    SetSpeed(f64),
    Seek(u64),
}

impl Request {
    /// Carries it out, unless it is an action. That is given back, as it may reach beyond the session.
    pub fn carry_out(self, session: &mut Session) -> Option<Action> {
        match self {
            Self::Action(action) => return Some(action),
            Self::Set(address, value) => session.set(&address, value),
            Self::SetAll(values) => {
                session.edit(|root, _| {
                    values.into_iter().for_each(|(address, value)| address.set(root, value));
                    Ok(())
                });
            }
            Self::Rename(object, name) => {
                session.edit(|root, pieces| entries::rename(root, pieces, object, &name));
            }
            Self::AddEntry(section, kind) => session.add_entry(section, kind),
            Self::Tune => session.is_tuning = true,
            Self::Select(selection) => session.selection = selection,
            Self::PointAt(link) => session.view.pointed_link = Some(link),
            Self::ToggleOverlay(overlay) => {
                let overlays = &mut session.view.overlays;
                match overlays.binary_search(&overlay) {
                    Ok(place) => drop(overlays.remove(place)),
                    Err(place) => overlays.insert(place, overlay),
                }
            }
            Self::ToggleCompared(solver) => {
                if !session.compared.remove(&solver) {
                    session.compared.insert(solver);
                }
            }
            Self::Plot(slot, chart) => session.charts[slot] = chart,
            Self::SetGrid(grid) => session.toolbox.grid = grid,
            Self::SetSpeed(speed) => session.speed = speed,
            Self::Seek(tick) => session.order(Order::Seek(tick)),
        }
        None
    }
}
