//! The tools that act on a run. Each sends the commands that a scene's `[[input]]` could, so all
//! that they do is recorded.

use egui::{Align2, Color32, FontId, Painter, Pos2, vec2};
use sinew_core::{Command, Vector};

use super::{Tool, arrow};
use crate::run::{Hand, Order};
use crate::session::Session;
use crate::shot::Shot;
use crate::theme;
use crate::viewport::pick;
use crate::viewport::pointer::Gesture;

/// A grab's greatest force for each kilogram of the body that it holds, in m/s². It lifts that body
/// briskly, and cannot drive it through much that is heavier.
const GRAB_STRENGTH: f64 = 60.0;

/// The points of drag that ask a creature for its own radius each second.
const STEER_DRAG: f32 = 70.0;

pub enum Hold {
    /// The particle is pulled about the plane through `anchor` that faces the eye.
    Grab {
        particle: u32,
        anchor: Vector<3>,
        max_force: f64,
    },
    Steer {
        object: u32,
        origin: Pos2,
    },
}

fn send(session: &mut Session, command: Command<3>) {
    session.order(Order::Act(Hand::Command(command)));
}

pub fn handle(session: &mut Session, gesture: Gesture, hold: Option<Hold>) -> Option<Hold> {
    let (shot, lens) = (session.shot(), session.view.lens);
    match (gesture, session.bench.tool, hold) {
        (Gesture::Click(pointer), Tool::Grab, _) => {
            let hit =
                pick::object(&shot, &session.draft, &lens, pointer).filter(|hit| !hit.is_plane);
            session.selection.choose(hit.map(|hit| hit.object));
            session.selection.particle = hit.and_then(|hit| hit.particle);
            None
        }
        (Gesture::Start(pointer), Tool::Grab, _) => {
            let particle = pick::object(&shot, &session.draft, &lens, pointer)?.particle?;
            let (actors, anchor) = (&shot.ensemble.particles, shot.positions[particle as usize]);
            let held = actors[particle as usize];
            if held.is_pinned {
                session.notices.tell("That particle is pinned, and cannot be dragged");
                return None;
            }
            let mass: f64 =
                actors.iter().filter(|actor| actor.body == held.body).map(|actor| actor.mass).sum();
            Some(Hold::Grab { particle, anchor, max_force: GRAB_STRENGTH * mass })
        }
        (Gesture::Drag(trail), _, hold @ Some(Hold::Grab { particle, anchor, max_force })) => {
            send(
                session,
                Command::Grab { particle, target: lens.facing(*trail.last()?, anchor), max_force },
            );
            hold
        }
        (Gesture::Click(_), Tool::Steer, _) => {
            let object = creature(session)?;
            send(session, Command::Steer { object, velocity: Vector::ZERO });
            None
        }
        (Gesture::Start(origin), Tool::Steer, _) => {
            Some(Hold::Steer { object: creature(session)?, origin })
        }
        (Gesture::Drag(trail), _, hold @ Some(Hold::Steer { object, origin })) => {
            let (drag, [right, up, _]) = ((*trail.last()? - origin) / STEER_DRAG, lens.axes);
            let away = if lens.is_flat { up } else { Vector::axis(1).cross(right) };
            let velocity =
                (right * f64::from(drag.x) - away * f64::from(drag.y)) * extent(&shot, object)?.1;
            send(session, Command::Steer { object, velocity });
            hold
        }
        (Gesture::Click(pointer) | Gesture::End(pointer), Tool::Drop, _) => {
            drop_copy(session, pointer);
            None
        }
        (_, _, hold) => {
            if let Some(hold) = hold {
                let_go(session, hold);
            }
            None
        }
    }
}

pub fn let_go(session: &mut Session, hold: Hold) {
    if let Hold::Grab { particle, .. } = hold {
        send(session, Command::Release { particle });
    }
}

/// The creature to steer: one that is selected, or else the first.
fn creature(session: &Session) -> Option<u32> {
    let pieces = session.draft.pieces();
    let candidates = session.selection.objects.iter().copied().chain(0..pieces.len());
    candidates
        .into_iter()
        .find(|&object| pieces.get(object).is_some_and(|piece| piece.steerable))
        .map(|object| object as u32)
}

/// The middle of an object, and how far it reaches from there.
fn extent(shot: &Shot, object: u32) -> Option<(Vector<3>, f64)> {
    let centre = shot.centre(|actor| actor.object == object)?;
    let members = shot
        .positions
        .iter()
        .zip(&shot.ensemble.particles)
        .filter(|(_, actor)| actor.object == object);
    Some((
        centre,
        members.map(|(&at, actor)| (at - centre).length() + actor.radius).fold(0.0, f64::max),
    ))
}

/// The object that would be dropped, with its middle. It must be free, and have no controller to lose.
fn droppable(session: &Session) -> Option<(usize, Vector<3>)> {
    let pieces = session.draft.pieces();
    let mut candidates = session.selection.objects.iter().copied().chain((0..pieces.len()).rev());
    candidates.find_map(|object| {
        let particles = &pieces.get(object).filter(|piece| !piece.steerable)?.part.particles;
        let is_free = !particles.is_empty() && particles.iter().all(|particle| !particle.pinned);
        let sum = particles.iter().fold(Vector::ZERO, |sum, particle| sum + particle.position);
        is_free.then(|| (object, sum / particles.len() as f64))
    })
}

fn drop_copy(session: &mut Session, pointer: Pos2) {
    let Some((object, centre)) = droppable(session) else {
        return session.notices.tell("There is nothing to drop a copy of. Add a particle, or anything else that has no pins.");
    };
    let Some(point) = session.bench.site.locate(&session.view.lens, pointer) else { return };
    let mut part = session.draft.pieces()[object].part.clone();
    part.particles.iter_mut().for_each(|particle| particle.position += point - centre);
    session.order(Order::Act(Hand::Drop { object: object as u32, part }));
}

pub fn paint(painter: &Painter, session: &Session, hold: Option<&Hold>, pointer: Option<Pos2>) {
    let (shot, lens) = (session.shot(), &session.view.lens);
    let seen = |particle: u32| lens.project(*shot.positions.get(particle as usize)?);
    if let Some(detail) = &shot.detail {
        for (from, to) in detail
            .grabs
            .iter()
            .filter_map(|&(particle, target)| seen(particle).zip(lens.project(target)))
        {
            painter.line_segment([from, to], (1.5, Color32::WHITE));
            painter.circle_filled(from, 3.5, Color32::WHITE);
        }
        for &(object, velocity) in
            detail.steering.iter().filter(|steering| steering.1 != Vector::ZERO)
        {
            let Some((centre, _)) = extent(&shot, object) else { continue };
            // It reaches where the creature is asked to be in a second.
            if let Some((tail, tip)) = lens.project(centre).zip(lens.project(centre + velocity)) {
                arrow(painter, [tail, tip], 4.0, theme::ACCENT);
                let (speed, at) = (
                    format!("{:.2} m/s", velocity.length()),
                    painter.clip_rect().shrink(40.0).clamp(tip),
                );
                painter.text(
                    at + vec2(0.0, -12.0),
                    Align2::CENTER_BOTTOM,
                    speed,
                    FontId::proportional(14.0),
                    Color32::WHITE,
                );
            }
        }
    }
    let Some(pointer) = pointer else { return };
    match (session.bench.tool, hold) {
        (_, Some(&Hold::Steer { origin, .. })) => {
            painter.circle_stroke(origin, 4.0, (1.0, theme::FAINT));
            painter.line_segment([origin, pointer], (1.0, theme::FAINT));
        }
        (Tool::Grab, None) => {
            let hit = pick::object(&shot, &session.draft, lens, pointer);
            if let Some(at) = hit.and_then(|hit| seen(hit.particle?)) {
                painter.circle_stroke(at, 7.0, (1.5, theme::ACCENT));
            }
        }
        (Tool::Drop, _) => {
            let Some(((object, centre), point)) =
                droppable(session).zip(session.bench.site.locate(lens, pointer))
            else {
                return;
            };
            let (piece, ghost) =
                (&session.draft.pieces()[object], theme::ACCENT.gamma_multiply(0.5));
            let radius = ((piece.radius / lens.pixel_at(point)) as f32).max(1.5);
            let places = piece
                .part
                .particles
                .iter()
                .filter_map(|particle| lens.project(particle.position + point - centre));
            painter
                .extend(places.take(2000).map(|at| egui::Shape::circle_filled(at, radius, ghost)));
        }
        _ => {}
    }
}
