//! The tools that add something: strands, walls, particles, links, muscles, pins and any registered kind.

use egui::{Align2, Color32, FontId, Painter, Pos2, vec2};
use sinew_core::{Shape, Vector};

use super::{Site, Tool};
use crate::document::join::End;
use crate::session::Session;
use crate::theme;
use crate::viewport::pick::{self, REACH};
use crate::viewport::pointer::Gesture;

/// Most particles that are dotted, to show where pins and links can go.
const MOST_DOTS: usize = 3000;

/// The points of a line or a link so far.
#[derive(Default)]
pub struct Sketch {
    points: Vec<Vector<3>>,
    /// The particle that a link starts at, if it is an old one.
    start: Option<End>,
    /// Whether it was begun by a drag, and so ends with it.
    is_freehand: bool,
}

/// Whether the tool takes just two points.
fn is_span(session: &Session) -> bool {
    let tool = session.bench.tool;
    tool.is_link() || (tool == Tool::Wall && session.draft.dimension == 3)
}

/// The place that a press here means, and what a link would end on.
fn aim(session: &Session, pointer: Pos2) -> Option<(Vector<3>, End)> {
    let (lens, draft, site) = (&session.view.lens, &session.draft, &session.bench.site);
    let old = || {
        let particle = pick::particle(&draft.shot, lens, pointer)?;
        Some((draft.shot.positions[particle as usize], End::Old(draft.member(particle)?)))
    };
    let new = |site: &Site| site.locate(lens, pointer).map(|point| (point, End::New(point)));
    match session.bench.tool {
        Tool::Pin => old(),
        tool if tool.is_link() => old().or_else(|| new(site)),
        Tool::Wall if !lens.is_flat => {
            new(&Site { plane: super::WorkPlane::Level, offsets: Vector::ZERO, ..*site })
        }
        _ => new(site),
    }
}

pub fn handle(session: &mut Session, gesture: Gesture, mut sketch: Sketch) -> Option<Sketch> {
    let (tool, lens) = (session.bench.tool, session.view.lens);
    let is_near = |point: Option<&Vector<3>>, pointer: Pos2| {
        point.and_then(|&point| lens.project(point)).is_some_and(|at| at.distance(pointer) < REACH)
    };
    match (gesture, tool) {
        (
            Gesture::Click(pointer) | Gesture::End(pointer),
            Tool::Pin | Tool::Particle | Tool::Place(_),
        ) => {
            match (aim(session, pointer)?, tool) {
                ((_, End::Old(member)), _) => session.toggle_pin(member),
                ((point, _), Tool::Place(kind)) => session.place(kind, point),
                ((point, _), _) => session.add_particle(point),
            }
            return None;
        }
        (_, Tool::Pin | Tool::Particle | Tool::Place(_)) => return None,
        (Gesture::Click(pointer), Tool::Muscle) if sketch.start.is_none() => {
            session.toggle_muscle(pick::link(&session.draft.shot, &lens, pointer)?);
            return None;
        }
        (Gesture::Click(pointer) | Gesture::Start(pointer), _)
            if is_span(session) && sketch.start.is_none() =>
        {
            let (point, end) = aim(session, pointer)?;
            (sketch.points, sketch.start) = (vec![point], Some(end));
        }
        (Gesture::Click(pointer) | Gesture::End(pointer), _) if is_span(session) => {
            let ((point, end), start) = (aim(session, pointer)?, sketch.start?);
            if tool == Tool::Wall {
                session.raise_wall([sketch.points[0], point]);
            } else {
                session.add_link([start, end], tool);
            }
            return None;
        }
        (_, _) if is_span(session) => return Some(sketch).filter(|sketch| sketch.start.is_some()),
        (Gesture::Click(pointer), _) => {
            let is_last = is_near(sketch.points.last(), pointer);
            let closes = sketch.points.len() > 2 && is_near(sketch.points.first(), pointer);
            if is_last || closes {
                session.add_line(sketch.points, tool == Tool::Wall, closes);
                return None;
            }
            sketch.points.extend(aim(session, pointer).map(|aim| aim.0));
        }
        (Gesture::Start(pointer), _) => {
            sketch.is_freehand = sketch.points.is_empty();
            sketch.follow(session, pointer);
        }
        (Gesture::Drag(trail), _) => {
            trail.into_iter().for_each(|pointer| sketch.follow(session, pointer))
        }
        (Gesture::End(pointer), _) if sketch.is_freehand => {
            let (gap, end) = (Sketch::spacing(session), aim(session, pointer).map(|aim| aim.0));
            // The stroke ends where the button was let go, not at the last whole step before it.
            if let Some(end) = end {
                let count = sketch.points.len();
                sketch.points.pop_if(|last| count > 1 && (*last - end).length() < 0.5 * gap);
                sketch.points.push(end);
            }
            let first = *sketch.points.first()?;
            let is_home = |point: &mut Vector<3>| (*point - first).length() < 1.2 * gap;
            let closes = sketch.points.len() > 6 && sketch.points.pop_if(is_home).is_some();
            while closes && sketch.points.len() > 3 && sketch.points.pop_if(is_home).is_some() {}
            session.add_line(sketch.points, tool == Tool::Wall, closes);
            return None;
        }
        (Gesture::End(_), _) => {}
    }
    Some(sketch).filter(|sketch| !sketch.points.is_empty())
}

impl Sketch {
    /// The metres between the points of a freehand stroke.
    fn spacing(session: &Session) -> f64 {
        8.0 * Site::unit(&session.view.lens)
    }

    /// Takes the pointer's place as a point, if that is far enough from the last.
    fn follow(&mut self, session: &Session, pointer: Pos2) {
        let is_new = |point: &Vector<3>| {
            self.points
                .last()
                .is_none_or(|&last| (*point - last).length() >= Self::spacing(session))
        };
        self.points.extend(aim(session, pointer).map(|aim| aim.0).filter(is_new));
    }
}

/// Makes a line of the points so far. Half a link is dropped.
pub fn finish(session: &mut Session, sketch: Sketch) {
    if sketch.start.is_none() {
        session.add_line(sketch.points, session.bench.tool == Tool::Wall, false);
    }
}

pub fn paint(painter: &Painter, session: &Session, sketch: &Sketch, pointer: Option<Pos2>) {
    let (lens, shot) = (&session.view.lens, &session.draft.shot);
    if (session.bench.tool == Tool::Pin || session.bench.tool.is_link())
        && shot.positions.len() <= MOST_DOTS
    {
        let free = shot
            .positions
            .iter()
            .zip(&shot.ensemble.particles)
            .filter(|(_, actor)| !actor.is_pinned);
        for at in free.filter_map(|(&position, _)| lens.project(position)) {
            painter.circle_filled(at, 1.5, theme::PANEL);
        }
    }
    let target = pointer.and_then(|pointer| aim(session, pointer));
    let line = sketch.points.iter().copied().chain(target.map(|aim| aim.0));
    let line = Vec::from_iter(line.filter_map(|point| lens.project(point)));
    painter.line(line.clone(), (2.0, theme::ACCENT));
    if !sketch.is_freehand {
        painter.extend(line.iter().map(|&at| egui::Shape::circle_filled(at, 3.0, theme::ACCENT)));
    }

    let Some((at, (point, end))) = target.and_then(|aim| Some((lens.project(aim.0)?, aim))) else {
        return;
    };
    if matches!(end, End::Old(_)) {
        painter.circle_stroke(at, 7.0, (1.5, Color32::WHITE));
    }
    if !lens.is_flat {
        // A plumb line to the ground shows how deep in the picture the point is.
        let ground = shot.shapes.iter().find_map(|shape| match *shape {
            Shape::Plane { point, normal } if normal[1] > 0.999 => Some(point[1]),
            _ => None,
        });
        if let Some(foot) = lens.project(Vector([point[0], ground.unwrap_or(0.0), point[2]])) {
            painter.extend(egui::Shape::dashed_line(
                &[at, painter.clip_rect().clamp(foot)],
                (1.0, theme::FAINT),
                4.0,
                4.0,
            ));
            painter.circle_stroke(foot, 2.5, (1.0, theme::FAINT));
        }
    }
    let figures = Vec::from_iter(
        point.0[..session.draft.dimension].iter().map(|&metres| theme::figure(metres, 9)),
    );
    painter.text(
        at + vec2(12.0, -10.0),
        Align2::LEFT_BOTTOM,
        figures.join(", "),
        FontId::proportional(11.0),
        theme::FAINT,
    );
}
