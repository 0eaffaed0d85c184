//! Sews two open edges of sheets together, with a click on each.

use egui::{Painter, Pos2};

use super::{Context, ToolAction, label};
use crate::document::hems::Hem;
use crate::platform::theme;
use crate::viewport::pick;
use crate::viewport::pointer::Gesture;

fn under(context: &Context<'_>, pointer: Pos2) -> Option<Hem> {
    let draft = context.content.draft;
    let [a, b] =
        pick::border(&draft.frame, &context.projection, pointer)?.map(|it| draft.member(it));
    let (a, b) = a.zip(b)?;
    Some(Hem::through(draft, a.object, [a, b].map(|it| it.particle as u32)))
}

/// The `first` edge, unless an edit has since taken its particles.
fn kept<'a>(context: &Context<'_>, first: Option<&'a Hem>) -> Option<&'a Hem> {
    let count = |hem: &Hem| {
        context.content.draft.pieces().get(hem.object).map_or(0, |it| it.part.particles.len())
    };
    first.filter(|hem| hem.particles.iter().all(|&it| (it as usize) < count(hem)))
}

/// Returns the edge that then waits for its partner. A second click on that lets it go.
pub fn handle(
    context: &Context<'_>,
    gesture: Gesture,
    first: Option<Hem>,
    out: &mut Vec<ToolAction>,
) -> Option<Hem> {
    let (Gesture::Click(at) | Gesture::End(at)) = gesture else { return first };
    let Some(hem) = under(context, at) else {
        out.push(ToolAction::Refuse("Click the open edge of a sheet"));
        return first;
    };
    let Some(first) = kept(context, first.as_ref()) else { return Some(hem) };
    let shared = hem.particles.iter().filter(|it| first.particles.contains(it)).count();
    if hem.object != first.object || shared < hem.particles.len() {
        out.push(ToolAction::Sew([first.clone(), hem.facing(first, context.content.draft)]));
    }
    None
}

/// Shows the edge that has been chosen, the one under the pointer, and the stitches between them.
pub fn paint(painter: &Painter, context: &Context<'_>, first: Option<&Hem>, pointer: Option<Pos2>) {
    let (draft, first) = (context.content.draft, kept(context, first));
    let second = pointer.and_then(|it| under(context, it));
    let second =
        second.map(|hem| first.into_iter().fold(hem, |hem, first| hem.facing(first, draft)));
    let [from, to] = [first, second.as_ref()].map(|hem| {
        let places = hem.into_iter().flat_map(|it| it.places(draft));
        Vec::from_iter(places.filter_map(|it| context.projection.project(it)))
    });
    for (k, &at) in from.iter().enumerate().filter(|_| !to.is_empty()) {
        painter.line_segment(
            [at, to[k * (to.len() - 1) / (from.len() - 1).max(1)]],
            (0.7, theme::ACCENT),
        );
    }
    painter.line(from, (3.0, theme::ACCENT));
    painter.line(to, (3.0, theme::of(painter.ctx()).strong));
    if let Some((hem, at)) = second.zip(pointer) {
        let words =
            format!("{} particles of {}", hem.particles.len(), draft.pieces()[hem.object].name);
        label(painter, at, words, theme::of(painter.ctx()).text);
    }
}
