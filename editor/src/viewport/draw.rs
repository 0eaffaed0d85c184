//! Paints the viewport: the backdrop, every lane, and the marks on top.

use eframe::egui_wgpu::Callback;
use egui::{Color32, Painter, Pos2};

use super::overlay::Overlay;
use super::primitives::{Pen, Primitives};
use super::style::Style;
use super::{Content, View, annotations, backdrop, forces, joints, wake};
use crate::platform::theme::{self, Palette};

/// The seconds in which a trail fades, and what is then left of it.
const FADING: [f64; 2] = [5.0, 0.3];

/// What a picture is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    /// With the object that a press would take.
    Screen(Option<usize>),
    /// These show nothing of what is selected.
    Picture,
    /// One of a 2D scene needs no graphics card.
    Drawing,
}

/// For each object: a colour to tend to, and how far.
fn tints(content: Content<'_>, medium: Medium, palette: &Palette) -> Vec<(Color32, f32)> {
    let (selection, mut tints) =
        (content.selection, vec![(palette.strong, 0.0); content.draft.pieces().len()]);
    let Medium::Screen(hovered) = medium else { return tints };
    let share = match selection.particles.is_empty() && selection.part.is_none() {
        _ if !content.is_building => 0.0,
        true => 0.45,
        false => 0.0,
    };
    let chosen = selection.objects.iter().map(|&object| (object, (theme::ACCENT, share)));
    let faulty = content.draft.problems().flat_map(|problem| &problem.objects);
    let joint = selection.joint().and_then(|joint| content.draft.joints.get(joint));
    let lit =
        hovered.into_iter().chain(joint.into_iter().flat_map(|joint| joint.objects).flatten());
    let lit = lit.map(|object| (object, (palette.strong, 0.3)));
    for (object, tint) in
        lit.chain(chosen).chain(faulty.map(|&object| (object, (theme::STRETCHED, 0.85))))
    {
        tints.get_mut(object).into_iter().for_each(|slot| *slot = tint);
    }
    tints
}

pub fn draw(painter: &Painter, view: &View, content: Content<'_>, medium: Medium) {
    let (projection, frame, lanes) = (view.projection, content.frame, &content.status.lanes);
    let (palette, is_on_screen) = (theme::of(painter.ctx()), matches!(medium, Medium::Screen(_)));
    let tints = tints(content, medium, palette);
    let is_comparing = lanes.len() > 1 && !content.is_building;
    let shows_lead = !is_comparing || view.shows(&lanes[0]);
    let style = Style {
        palette,
        draft: content.draft,
        is_wireframe: view.is_wireframe,
        marked_link: view.pointed_link.or(content.link).filter(|_| is_on_screen),
        diagnostics: content.diagnostics,
        overlays: &view.overlays,
        tints: &tints,
        lane_colour: is_comparing.then(|| palette.lane(0)),
        full_tension: forces::full_scale(content, Overlay::Tension),
    };

    let halts =
        || lanes.iter().filter_map(|lane| Some((lane.frame.as_ref()?, lane.halt.as_ref()?)));
    let has_overlap = halts().any(|(_, halt)| halt.is_overlap);
    painter.rect_filled(
        projection.rect,
        0.0,
        if has_overlap { palette.alarm } else { palette.stage },
    );
    let mut primitives = Primitives::new(projection);
    if let Some(wake) = wake::of(content).filter(|_| shows_lead) {
        wake::paint(painter, &mut primitives, wake, palette, medium);
    }
    if projection.is_flat {
        backdrop::paint(painter, &projection, &frame.shapes, &style);
    }
    style.solids(&mut primitives, frame);
    for (index, lane) in
        lanes.iter().enumerate().skip(1).filter(|it| is_comparing && view.shows(it.1))
    {
        let diagnostics = lane.diagnostics.as_ref();
        let other =
            Style { lane_colour: Some(palette.lane(index)), overlays: &[], diagnostics, ..style };
        if let Some(frame) = &lane.frame {
            other.bodies(&mut primitives, frame);
            Style { overlays: &view.overlays, ..other }.marks(&mut primitives, frame);
        }
    }
    if shows_lead {
        style.bodies(&mut primitives, frame);
        content.ties().for_each(|line| style.line(&mut primitives, frame, line, false, false));
        joints::spans(&mut primitives, content, palette);
        style.marks(&mut primitives, frame);
    }
    if is_on_screen {
        Style { overlays: &[], marked_link: None, ..style }
            .bodies(&mut primitives, &content.draft.ghost_frame);
    }
    for &[a, b, c] in content.draft.problems().flat_map(|problem| &problem.faces) {
        [[a, b], [b, c], [c, a]]
            .into_iter()
            .for_each(|side| primitives.line(side, Pen::marker(1.0, Color32::YELLOW)));
    }
    for (index, lane) in lanes.iter().enumerate().filter(|it| !is_comparing || view.shows(it.1)) {
        let (colour, now) =
            (if is_comparing { palette.lane(index) } else { palette.strong }, content.status.tick);
        for pair in
            lane.trails.iter().flat_map(|trail| trail.windows(2)).filter(|pair| pair[1].0 <= now)
        {
            let age = (now - pair[1].0) as f64 / content.status.rate / FADING[0];
            let colour = palette.stage.lerp_to_gamma(colour, (1.0 - age).max(FADING[1]) as f32);
            let behind = if projection.is_flat {
                projection.axes[2] * (0.5 * projection.span)
            } else {
                Default::default()
            };
            primitives.line(
                [pair[0].1 + behind, pair[1].1 + behind],
                Pen { least: 0.8, ..Pen::wire(colour) },
            );
        }
    }
    if has_overlap {
        // The ground would hide the red.
        primitives.planes.clear();
    }
    match medium {
        Medium::Drawing => painter.extend(primitives.shapes()),
        _ => drop(painter.add(Callback::new_paint_callback(projection.rect, primitives))),
    }

    for (frame, halt) in halts() {
        for (ends, colour) in halt.outlines.iter().zip([palette.strong, Color32::YELLOW]) {
            let ends = ends.iter().filter_map(|&end| projection.project(frame.position(end)?));
            painter.line(ends.collect(), (4.0, colour));
        }
    }
    if shows_lead {
        joints::paint(painter, &projection, content);
        forces::paint(painter, view, content);
    }
    annotations::paint(painter, view, content, &tints);
}

/// An arrow with a solid head.
pub fn arrow(painter: &Painter, [tail, tip]: [Pos2; 2], width: f32, colour: Color32) {
    let head = (tip - tail).normalized() * (4.5 * width).min(tail.distance(tip));
    painter.line_segment([tail, tip - head], (width, colour));
    let corners = vec![tip, tip - head + 0.45 * head.rot90(), tip - head - 0.45 * head.rot90()];
    painter.add(egui::Shape::convex_polygon(corners, colour, egui::Stroke::NONE));
}
