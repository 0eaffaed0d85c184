//! Selects objects, and moves them or their points.

use egui::{Color32, Painter, Pos2, Rect, StrokeKind, Vec2};
use sinew_core::Vector;

use super::arrow;
use crate::document::places::Place;
use crate::document::selectors::Selector;
use crate::session::Session;
use crate::theme;
use crate::viewport::pick::{self, REACH};
use crate::viewport::pointer::Gesture;

/// The length of an axis handle, in points.
const HANDLE: f64 = 80.0;

/// Points that are closer than this on the screen, on the whole, are too crowded to have handles.
const LEAST_SPACING: f32 = 16.0;

pub enum Drag {
    Box(Pos2),
    Move(Move),
}

pub struct Move {
    /// What moves, as it was.
    places: Vec<Place>,
    selectors: Vec<Selector>,
    /// A point that was taken hold of, and where the pointer was then.
    anchor: Vector<3>,
    origin: Pos2,
    /// With none it moves parallel to the work plane.
    axis: Option<usize>,
}

/// The points of the one selected object that can be dragged by themselves.
fn points(session: &Session) -> Vec<(Pos2, Place)> {
    let Some(object) = session.selection.only() else { return Vec::new() };
    let places = session.places(object);
    let seen = Vec::from_iter(
        places
            .into_iter()
            .filter_map(|place| Some((session.view.lens.project(place.point)?, place))),
    );
    let length: f32 = seen.windows(2).map(|pair| pair[0].0.distance(pair[1].0)).sum();
    if seen.len() > 1 && length >= LEAST_SPACING * (seen.len() - 1) as f32 {
        seen
    } else {
        Vec::new()
    }
}

fn point_at(session: &Session, pointer: Pos2) -> Option<Place> {
    let near = points(session).into_iter().filter(|(at, _)| at.distance(pointer) < REACH);
    near.min_by(|a, b| a.0.distance(pointer).total_cmp(&b.0.distance(pointer)))
        .map(|(_, place)| place)
}

/// What a move of the selection moves.
fn chosen_places(session: &Session) -> Vec<Place> {
    let mut places =
        Vec::from_iter(session.selection.objects.iter().flat_map(|&object| session.places(object)));
    places.retain(|place| {
        session.selection.point.as_ref().is_none_or(|point| *point == place.address)
    });
    places
}

/// The middle of the selection in 3D, and the ends of its three handles on the screen.
fn handles(session: &Session) -> Option<(Vector<3>, [[Pos2; 2]; 3])> {
    let lens = Some(&session.view.lens).filter(|lens| !lens.is_flat)?;
    let places = chosen_places(session);
    let first = places.first()?.point;
    let centre =
        places.iter().fold(first, |sum, place| sum + (place.point - first) / places.len() as f64);
    let (middle, length) = (lens.project(centre)?, HANDLE * lens.pixel_at(centre));
    let tips =
        [0, 1, 2].map(|axis| lens.project(centre + Vector::axis(axis) * length).unwrap_or(middle));
    Some((centre, tips.map(|tip| [middle.lerp(tip, 0.18), tip])))
}

fn handle_at(session: &Session, pointer: Pos2) -> Option<(usize, Vector<3>)> {
    let (centre, handles) = handles(session)?;
    let misses = handles.map(|[tail, tip]| {
        let share = (pointer - tail).dot(tip - tail) / tail.distance_sq(tip).max(1.0);
        tail.lerp(tip, share.clamp(0.0, 1.0)).distance(pointer)
    });
    let axis = (0..3).min_by(|&a, &b| misses[a].total_cmp(&misses[b]))?;
    (misses[axis] < REACH).then_some((axis, centre))
}

pub fn handle(session: &mut Session, gesture: Gesture, drag: Option<Drag>) -> Option<Drag> {
    let (lens, adds) = (session.view.lens, session.view.pointer.modifiers.shift);
    match (gesture, drag) {
        (Gesture::Click(pointer), _) => {
            let hit = pick::object(&session.draft.shot, &session.draft, &lens, pointer);
            match (point_at(session, pointer), hit) {
                (Some(place), _) if !adds => session.selection.point = Some(place.address),
                (_, Some(hit)) if adds => session.selection.toggle(hit.object),
                (_, hit) if !adds => session.selection.choose(hit.map(|hit| hit.object)),
                _ => {}
            }
            session.selection.particle = hit.and_then(|hit| hit.particle);
            None
        }
        (Gesture::Start(origin), _) => Some(start(session, origin)),
        (Gesture::Drag(trail), Some(Drag::Move(taken))) => {
            let offset = taken.offset(session, *trail.last()?);
            if let Some(offset) = offset {
                session.move_places(&taken.places, &taken.selectors, offset);
            }
            Some(Drag::Move(taken))
        }
        (Gesture::Drag(_), drag) => drag,
        (Gesture::End(pointer), Some(Drag::Box(origin))) => {
            let mut inside = pick::within(
                &session.draft.shot,
                &session.draft,
                &lens,
                Rect::from_two_pos(origin, pointer),
            );
            inside.extend(session.selection.objects.iter().filter(|_| adds));
            session.selection.choose(inside);
            None
        }
        (Gesture::End(_), _) => {
            session.document.seal();
            None
        }
    }
}

fn start(session: &mut Session, origin: Pos2) -> Drag {
    let hit = pick::object(&session.draft.shot, &session.draft, &session.view.lens, origin);
    let (axis, anchor) = if let Some(place) = point_at(session, origin) {
        session.selection.point = Some(place.address);
        (None, place.point)
    } else if let Some((axis, centre)) = handle_at(session, origin) {
        (Some(axis), centre)
    } else {
        // A plane fills much of the view, so it must be clicked before it can be dragged.
        let is_chosen = |object: usize| session.selection.objects.contains(&object);
        let is_taken =
            |hit: &pick::Hit| !hit.is_plane || (is_chosen(hit.object) && session.view.lens.is_flat);
        let Some(hit) = hit.filter(is_taken) else { return Drag::Box(origin) };
        if !is_chosen(hit.object) {
            session.selection.choose([hit.object]);
        }
        session.selection.point = None;
        (None, hit.point)
    };
    session.document.seal();
    let (places, selectors) = (chosen_places(session), session.selectors());
    Drag::Move(Move { places, selectors, anchor, origin, axis })
}

impl Move {
    /// How far the pointer has taken it. With snapping, its first place lands on the grid.
    fn offset(&self, session: &Session, pointer: Pos2) -> Option<Vector<3>> {
        let (lens, site) = (&session.view.lens, &session.bench.site);
        let fixed = if lens.is_flat { 2 } else { site.plane.name_and_axis().1 };
        let locate = |pointer: Pos2| match self.axis.map(Vector::axis) {
            Some(along) => Some(along * lens.ray(pointer).closest_on(self.anchor, along)?),
            None => lens.ray(pointer).meet(self.anchor, Vector::axis(fixed)),
        };
        let (free, first) = (locate(pointer)? - locate(self.origin)?, self.places.first()?.point);
        let rounded = if site.snaps {
            site.round(lens, first + free) - first
        } else {
            site.round(lens, free)
        };
        let moves = |k: usize| self.axis.map_or(k != fixed, |axis| k == axis);
        Some(Vector([0, 1, 2].map(|k| if moves(k) { rounded[k] } else { 0.0 })))
    }
}

pub fn paint(painter: &Painter, session: &Session, drag: Option<&Drag>, pointer: Option<Pos2>) {
    if let (Some(&Drag::Box(origin)), Some(pointer)) = (drag, pointer) {
        let area = Rect::from_two_pos(origin, pointer);
        painter.rect(
            area,
            0.0,
            theme::ACCENT.gamma_multiply(0.12),
            (1.0, theme::ACCENT),
            StrokeKind::Inside,
        );
    }
    for (at, place) in points(session) {
        let is_chosen = session.selection.point.as_ref() == Some(&place.address);
        let (size, fill) = if is_chosen { (10.0, Color32::WHITE) } else { (7.0, theme::PANEL) };
        painter.rect(
            Rect::from_center_size(at, Vec2::splat(size)),
            1.5,
            fill,
            (1.3, Color32::WHITE),
            StrokeKind::Middle,
        );
    }
    let active = match drag {
        Some(Drag::Move(taken)) => taken.axis,
        _ => pointer.and_then(|pointer| handle_at(session, pointer)).map(|(axis, _)| axis),
    };
    for (axis, ends) in handles(session).into_iter().flat_map(|(_, ends)| ends).enumerate() {
        arrow(
            painter,
            ends,
            2.8,
            if active == Some(axis) { Color32::WHITE } else { theme::AXES[axis] },
        );
    }
}
