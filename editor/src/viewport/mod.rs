//! The picture of the scene: it moves the camera, hands the pointer to the tools and draws.

mod backdrop;
pub mod camera;
pub mod captions;
pub mod dress;
pub mod pick;
mod pipelines;
pub mod pointer;
pub mod render;
mod stage;

use eframe::egui_wgpu::Callback;
use egui::{Align2, Color32, FontId, Painter, PointerButton, Response, Sense, Stroke, Ui, vec2};
use sinew_core::{Shape, Vector};

use self::camera::{Camera, Lens};
use self::dress::{Overlay, Wardrobe};
use self::pointer::Pointer;
use self::stage::{Pen, Stage};
use crate::session::Session;
use crate::shot::Shot;
use crate::{theme, tools};

/// How far inside its edge the viewport takes a press, in points. The panels' handles lie outside that.
const MARGIN: f32 = 5.0;

pub struct View {
    pub camera: Camera,
    /// The camera as it was last drawn.
    pub lens: Lens,
    pub overlays: Vec<Overlay>,
    /// Whether the camera keeps to the selection, or else to all that moves.
    pub follows: bool,
    /// The muscle whose sliders the pointer is over, by its index among the links.
    pub pointed_link: Option<usize>,
    /// Whether to frame the scene, once the size of the viewport is known.
    pub needs_framing: bool,
    pub pointer: Pointer,
}

impl Default for View {
    fn default() -> Self {
        let camera = Camera::default();
        let lens =
            camera.lens(egui::Rect::from_min_size(egui::Pos2::ZERO, vec2(800.0, 600.0)), true);
        Self {
            camera,
            lens,
            overlays: Vec::new(),
            follows: false,
            pointed_link: None,
            needs_framing: true,
            pointer: Pointer::default(),
        }
    }
}

/// Fills the rest of `ui`. While it `is_covered` by a menu or a dialog, the tools get no presses.
pub fn show(ui: &mut Ui, session: &mut Session, is_covered: bool) {
    let (response, painter) =
        ui.allocate_painter(ui.available_size().max(vec2(32.0, 32.0)), Sense::CLICK | Sense::DRAG);
    let response = response.accessible_name("Viewport");
    aim(ui, &response, session);

    let is_ours = |at| {
        let is_on_top = ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id());
        !is_covered && is_on_top && response.rect.shrink(MARGIN).contains(at)
    };
    let events = ui.input(|input| input.events.clone());
    for gesture in session.view.pointer.read(&events, is_ours) {
        tools::handle(session, gesture);
    }
    if response.secondary_clicked() {
        tools::finish(session);
    }
    let hover = ui
        .input(|input| input.pointer.latest_pos())
        .filter(|_| response.contains_pointer() || session.view.pointer.is_down());

    draw(&painter, session, hover.and_then(|at| tools::hovered(session, at)));
    tools::paint(&painter, session, hover);
}

/// Moves the camera as the pointer asks, or after what it follows.
fn aim(ui: &Ui, response: &Response, session: &mut Session) {
    let (shot, is_flat) = (session.shot(), session.draft.dimension == 2);
    let lens = session.view.camera.lens(response.rect, is_flat);
    if std::mem::take(&mut session.view.needs_framing) {
        let subject = subject(session, &shot);
        session.view.camera.frame(&lens, &subject);
    }
    let (is_chasing, chosen) =
        (session.view.follows && !session.is_building(), &session.selection.objects);
    let chased = |only_chosen: bool| {
        shot.centre(|actor| {
            !actor.is_pinned && (!only_chosen || chosen.contains(&(actor.object as usize)))
        })
    };
    let view = &mut session.view;
    if is_chasing
        && !session.bench.is_grabbing()
        && let Some(centre) = chased(true).or_else(|| chased(false))
    {
        // It closes most of the gap in a third of a second, so it does not pass on every bump.
        let gap = centre - view.camera.target;
        view.camera.target += gap * f64::from(ui.input(|input| input.stable_dt) * 6.0).min(1.0);
        if gap.length() > lens.pixel() {
            ui.request_repaint();
        }
    }

    let (shift, scroll, pinch) =
        ui.input(|input| (input.modifiers.shift, input.smooth_scroll_delta.y, input.zoom_delta()));
    if response.dragged_by(PointerButton::Secondary) && !is_flat && !shift {
        view.camera.orbit(response.drag_delta());
    } else if response.dragged_by(PointerButton::Secondary)
        || response.dragged_by(PointerButton::Middle)
    {
        view.camera.pan(&lens, response.drag_delta());
        view.follows = false;
    }
    if let Some(pointer) = response.hover_pos().filter(|_| scroll != 0.0 || pinch != 1.0) {
        let factor = libm::exp(f64::from(scroll) * -0.003) / f64::from(pinch);
        view.camera.zoom(&lens, factor, if is_chasing { response.rect.center() } else { pointer });
    }
    view.lens = view.camera.lens(response.rect, is_flat);
}

/// What framing shows: the selection, or else everything, with the nearest point of each plane.
fn subject(session: &Session, shot: &Shot) -> Vec<(Vector<3>, f64)> {
    let particles = shot
        .ensemble
        .particles
        .iter()
        .zip(&shot.positions)
        .map(|(actor, &at)| (actor.object as usize, at, actor.radius));
    let spheres =
        session.draft.shape_owners.iter().zip(&shot.shapes).filter_map(|(&object, shape)| {
            match *shape {
                Shape::Sphere { center, radius } => Some((object, center, radius)),
                _ => None,
            }
        });
    let all = Vec::from_iter(
        particles
            .chain(spheres)
            .chain(session.draft.markers.iter().map(|&(object, at)| (object, at, 0.0))),
    );
    let chosen = all.iter().filter(|ball| session.selection.objects.contains(&ball.0));
    let mut balls = Vec::from_iter(chosen.map(|&(_, centre, radius)| (centre, radius)));
    if balls.is_empty()
        && let Some(&(_, first, _)) = all.first()
    {
        balls.extend(all.iter().map(|&(_, centre, radius)| (centre, radius)));
        balls.extend(shot.shapes.iter().filter_map(|shape| match *shape {
            Shape::Plane { point, normal } => {
                Some((first - normal * (first - point).dot(normal), 0.0))
            }
            _ => None,
        }));
    }
    balls
}

fn draw(painter: &Painter, session: &Session, hovered: Option<usize>) {
    let (lens, shot, lanes) = (session.view.lens, session.shot(), &session.runner.status.lanes);
    let mut tints = vec![(Color32::WHITE, 0.0); session.draft.pieces().len()];
    let chosen =
        session.selection.objects.iter().map(|&object| {
            (object, (theme::ACCENT, if session.is_building() { 0.75 } else { 0.0 }))
        });
    let faulty = session
        .draft
        .problems()
        .flat_map(|problem| &problem.objects)
        .map(|&object| (object, (theme::STRETCHED, 0.85)));
    for (object, tint) in hovered
        .map(|object| (object, (Color32::WHITE, 0.35)))
        .into_iter()
        .chain(chosen)
        .chain(faulty)
    {
        if let Some(slot) = tints.get_mut(object) {
            *slot = tint;
        }
    }
    let is_comparing = lanes.len() > 1 && !session.is_building();
    let colour = |link: usize| {
        if session.view.pointed_link == Some(link) { Color32::WHITE } else { theme::MUSCLE }
    };
    let muscles = session.draft.muscles().map(|link| (link, colour(link))).collect();
    let mut wardrobe = Wardrobe {
        muscles: &muscles,
        overlays: &session.view.overlays,
        tints: &tints,
        shape_owners: &session.draft.shape_owners,
        livery: is_comparing.then(|| theme::lane(0)),
    };

    let halts = || lanes.iter().filter_map(|lane| Some((lane.shot.as_ref()?, lane.halt.as_ref()?)));
    let has_overlap = halts().any(|(_, halt)| halt.is_overlap);
    painter.rect_filled(lens.rect, 0.0, if has_overlap { theme::ALARM } else { theme::STAGE });
    let mut stage = Stage::new(lens);
    if lens.is_flat {
        backdrop::paint(painter, &lens, &shot.shapes, &wardrobe);
    }
    wardrobe.solids(&mut stage, &shot);
    for (index, lane) in lanes.iter().enumerate().skip(1).filter(|_| is_comparing) {
        let rival = Wardrobe { livery: Some(theme::lane(index)), overlays: &[], ..wardrobe };
        if let Some(shot) = &lane.shot {
            rival.bodies(&mut stage, shot);
        }
    }
    wardrobe.bodies(&mut stage, &shot);
    wardrobe.livery = None;
    wardrobe.marks(&mut stage, &shot);
    for &[a, b, c] in session.draft.problems().flat_map(|problem| &problem.faces) {
        for side in [[a, b], [b, c], [c, a]] {
            stage.line(side, Pen::marker(1.0, Color32::YELLOW));
        }
    }
    for (index, lane) in lanes.iter().enumerate() {
        let so_far =
            &lane.path[..lane.path.partition_point(|point| point.0 <= session.runner.status.tick)];
        let colour = if is_comparing { theme::lane(index) } else { Color32::WHITE };
        so_far
            .windows(2)
            .for_each(|pair| stage.line([pair[0].1, pair[1].1], Pen::marker(0.6, colour)));
    }
    if has_overlap {
        // The ground would hide the red.
        stage.planes.clear();
    }
    painter.add(Callback::new_paint_callback(lens.rect, stage));

    for (shot, halt) in halts() {
        for (ends, colour) in halt.outlines.iter().zip([Color32::WHITE, Color32::YELLOW]) {
            let ends =
                ends.iter().filter_map(|&end| lens.project(*shot.positions.get(end as usize)?));
            painter.line(ends.collect(), (4.0, colour));
        }
    }
    annotate(painter, session, &tints);
}

/// Marks the objects that have no shape, the places of crossings and the particle that is traced.
fn annotate(painter: &Painter, session: &Session, tints: &[(Color32, f32)]) {
    let (lens, draft) = (&session.view.lens, &session.draft);
    for &(object, place) in &draft.markers {
        let Some(at) = lens.project(place) else { continue };
        let colour = theme::WALL.lerp_to_gamma(tints[object].0, tints[object].1);
        let diamond = [vec2(7.0, 0.0), vec2(0.0, 7.0), vec2(-7.0, 0.0), vec2(0.0, -7.0)]
            .map(|corner| at + corner);
        painter.add(egui::Shape::closed_line(diamond.into(), Stroke::new(1.5, colour)));
        if session.is_building() {
            painter.text(
                at + vec2(11.0, 0.0),
                Align2::LEFT_CENTER,
                &draft.pieces()[object].name,
                FontId::proportional(11.0),
                colour,
            );
        }
    }
    for at in draft.problems().filter_map(|problem| lens.project(problem.place?)) {
        painter.circle_stroke(at, 11.0, (2.0, Color32::WHITE));
    }
    let traced = session
        .selection
        .particle
        .and_then(|particle| session.shot().positions.get(particle as usize).copied());
    if let Some(at) = traced
        .and_then(|place| lens.project(place))
        .filter(|_| session.shows_plots || !session.is_building())
    {
        painter.circle_stroke(at, 6.0, (1.5, Color32::WHITE));
    }
}
