//! Removes particles from the run. The world takes out whatever needs them.

use std::collections::BTreeSet;

use egui::Pos2;
use sinew_core::{Command, Item};

use super::{Context, ToolAction};
use crate::viewport::pick::REACH;
use crate::viewport::pointer::Gesture;

pub struct Stroke {
    /// Where the pointer last was.
    last: Pos2,
    /// What it has asked to remove, which is still shown until the next tick has run.
    erased: BTreeSet<u32>,
}

pub fn handle(
    context: &Context<'_>,
    gesture: Gesture,
    stroke: Option<Stroke>,
    out: &mut Vec<ToolAction>,
) -> Option<Stroke> {
    let begun = |at: Pos2| Stroke { last: at, erased: BTreeSet::new() };
    let (mut stroke, trail, goes_on) = match gesture {
        Gesture::Click(at) => (begun(at), vec![at], false),
        Gesture::Start(at) => (begun(at), vec![at], true),
        Gesture::Drag(trail) => (stroke?, trail, true),
        Gesture::End(_) => return None,
    };
    let mut items = Vec::new();
    for to in trail {
        // Steps of the pointer's reach miss nothing, however fast it moves.
        let from = std::mem::replace(&mut stroke.last, to);
        let steps = (from.distance(to) / REACH).ceil().max(1.0);
        let places = (1..=steps as u32).map(|step| from.lerp(to, step as f32 / steps));
        let in_view = places.filter(|&at| context.projection.rect.contains(at));
        let hits = in_view.filter_map(|at| context.hit(at)?.particle);
        items.extend(hits.filter(|&particle| stroke.erased.insert(particle)).map(Item::Particle));
    }
    if !items.is_empty() {
        out.push(Command::Remove(items).into());
    }
    goes_on.then_some(stroke)
}
