//! The keys on the timeline. A click selects one and shows its pose, and a drag changes its time.

use egui::{Pos2, Rect, Role, Sense, Shape, Ui, Vec2, WidgetInfo, pos2, vec2};
use sinew_scenes::Scripted;

use crate::document::selection::Selection;
use crate::document::{keys, tree};
use crate::platform::theme;
use crate::session::Session;
use crate::ui::request::Request;

/// Half the width of a key, in points.
const SIZE: f32 = 6.5;

/// Most that are shown. A script with more was not made by hand.
const MOST_KEYS: usize = 200;

/// Those of the selected objects, or else of all.
fn scripts(session: &Session) -> impl Iterator<Item = (usize, &Scripted)> {
    let chosen = &session.selection.objects;
    let pieces = session
        .draft
        .pieces()
        .iter()
        .enumerate()
        .filter(|it| chosen.is_empty() || chosen.contains(&it.0));
    pieces.flat_map(|(object, piece)| piece.scripted.iter().map(move |it| (object, it)))
}

/// The time of the last, or the end of the longest animation, in seconds.
pub fn last(session: &Session) -> f64 {
    let pieces = session.draft.pieces().iter();
    let keys =
        pieces.clone().flat_map(|it| &it.scripted).filter_map(|it| Some(it.script.keys.last()?.at));
    let animations = pieces.filter_map(|it| Some(it.animation.as_ref()?.duration));
    keys.chain(animations).filter(|&at| at <= 120.0).fold(0.0, f64::max)
}

/// They lie along the height `y`, and stay a `tick` of so many seconds apart.
pub fn show(
    ui: &Ui,
    session: &Session,
    asked: &mut Vec<Request>,
    y: f32,
    tick: f64,
    x_of: impl Fn(f64) -> f32,
    time_at: impl Fn(f32) -> f64,
) {
    let palette = theme::of(ui);
    let all = scripts(session)
        .flat_map(|(object, it)| (0..it.script.keys.len()).map(move |index| (object, it, index)));
    for (object, scripted, index) in all.take(MOST_KEYS) {
        let (times, address) =
            (&scripted.script.keys, keys::owner(object, scripted).key("motion").index(index));
        let at = pos2(x_of(times[index].at), y);
        if let Some(before) = index.checked_sub(1).map(|before| pos2(x_of(times[before].at), y)) {
            stretch(ui, [before, at], scripted.script.eased.get(index) == Some(&true));
        }
        let response = ui.interact(
            Rect::from_center_size(at, Vec2::splat(2.0 * SIZE)),
            ui.scope_id().with(&address),
            Sense::CLICK | Sense::DRAG,
        );
        let name = format!("Key {index} of {}", session.draft.pieces()[object].name);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        let is_lit = response.hovered() || session.selection.part.as_ref() == Some(&address);
        let corners = [vec2(SIZE, 0.0), vec2(0.0, SIZE), vec2(-SIZE, 0.0), vec2(0.0, -SIZE)]
            .map(|corner| at + corner);
        ui.painter().add(Shape::convex_polygon(
            corners.into(),
            if is_lit { palette.strong } else { theme::KEY },
            (1.0, palette.panel),
        ));

        let mut time = times[index].at;
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let earliest = index.checked_sub(1).map_or(0.0, |before| times[before].at + tick);
            let latest = times.get(index + 1).map_or(f64::MAX, |after| after.at - tick);
            time = (1e4 * time_at(pointer.x).max(earliest).min(latest)).round() / 1e4;
            asked.extend(
                (earliest <= latest)
                    .then(|| Request::Set(address.key("at"), Some(tree::number(time)))),
            );
        }
        if response.clicked() || response.dragged() {
            let particles =
                scripted.particles.iter().copied().filter(|_| scripted.handle.is_some()).collect();
            let selection = Selection {
                objects: [object].into(),
                part: Some(address),
                particles,
                ..Selection::default()
            };
            asked.extend([Request::Select(selection), Request::Pose(time)]);
        }
        response.on_hover_text(format!("{name}, at {time:.2} s"));
    }
}

/// The way between two keys: level if it is even, and an S if it is eased.
fn stretch(ui: &Ui, [from, to]: [Pos2; 2], is_eased: bool) {
    let point = |step: u8| {
        let s = f32::from(step) / 16.0;
        from.lerp(to, s)
            + vec2(0.0, if is_eased { 4.0 - 8.0 * s * s * (3.0 - 2.0 * s) } else { 0.0 })
    };
    ui.painter().line((0..=16).map(point).collect(), (1.2, theme::KEY.gamma_multiply(0.7)));
}
