//! Draws the joints that hold: a line for a rod or a spring, and a sign for each of the others.

use egui::{Color32, Painter, Rect, Shape, StrokeKind, Vec2};
use sinew_core::Vector;

use super::camera::Projection;
use super::primitives::{Pen, Primitives, Shading};
use super::{Content, networks};
use crate::document::joints::DraftJoint;
use crate::platform::theme::{self, Palette};

/// Half the width of a sign, in points.
const SIGN: f32 = 5.0;

/// The radius of a spring's coil, in points.
const COIL: f64 = 6.0;

/// Each line of a joint, with that joint and its colour.
fn all<'a>(
    content: Content<'a>,
    palette: &'a Palette,
) -> impl Iterator<Item = (&'a DraftJoint, [Vector<3>; 2], Color32)> {
    content.frame.joints.iter().filter_map(move |line| {
        let (index, ends) = (line.joint as usize, content.draft.ends_of(content.frame, line));
        let joint = content.draft.joints.get(index)?;
        let running = content.diagnostics.filter(|_| !content.is_building);
        let is_driven = running
            .and_then(|it| it.motors.get(index))
            .map_or(joint.speed.is_some(), Option::is_some);
        let colour = if is_driven { theme::MOTOR } else { palette.joint };
        Some((
            joint,
            ends,
            if content.selection.joint() == Some(index) { theme::ACCENT } else { colour },
        ))
    })
}

/// Adds what lies between two places: rods, springs, stitches, and the arm by which a rigid body holds a joint that is outside it.
pub fn spans(primitives: &mut Primitives, content: Content<'_>, palette: &Palette) {
    let projection = primitives.projection;
    let shading = if projection.is_flat { Shading::OnTop } else { Shading::Plain };
    for (joint, ends @ [a, b], colour) in all(content, palette) {
        let pen = |least: f32| Pen { radius: 0.0, least, colour, shading };
        if joint.kind == "spring" {
            networks::coil(primitives, ends, COIL * projection.pixel_at(a), pen(0.7));
        } else if (b - a).length() > projection.pixel_at(a) {
            primitives.line(ends, pen(if joint.kind == "rod" { 1.6 } else { 0.5 }));
        }
        if joint.kind == "seam" {
            ends.into_iter().for_each(|end| primitives.dot(end, pen(2.2)));
        }
        for (object, end) in joint.objects.into_iter().zip(ends) {
            let body = object.and_then(|object| content.draft.rigid_in(content.frame, object));
            let nearest = body
                .filter(|it| it.is_simple_body() && joint.kind != "slider")
                .and_then(|body| body.nearest(end));
            if let Some(nearest) =
                nearest.filter(|it| it.gap > f64::from(SIGN) * projection.pixel_at(end))
            {
                primitives.line([end, nearest.outside(0.0)], pen(0.5));
            }
        }
    }
}

/// Paints their signs, which nothing hides.
pub fn paint(painter: &Painter, projection: &Projection, content: Content<'_>) {
    let palette = theme::of(painter.ctx());
    for (joint, ends, colour) in all(content, palette).filter(|it| it.0.kind != "seam") {
        let [Some(a), Some(b)] = ends.map(|end| projection.project(end)) else { continue };
        let (stroke, square) = ((1.8, colour), Rect::from_center_size(a, Vec2::splat(1.8 * SIGN)));
        match &*joint.kind {
            "hinge" | "pivot" => {
                painter.circle(a, SIGN, palette.panel, stroke);
                painter.circle_filled(a, 1.5, colour);
            }
            "weld" => {
                _ = painter.rect(square, 0.0, colour, (1.0, palette.panel), StrokeKind::Outside)
            }
            "slider" => {
                let along = joint.axis.unwrap_or(Vector::ZERO).direction()
                    * (24.0 * projection.pixel_at(ends[0]));
                let way = [ends[0] - along, ends[0] + along]
                    .map(|end| projection.project(end).unwrap_or(a));
                painter.extend(Shape::dashed_line(&way, (1.0, colour), 4.0, 3.0));
                painter.rect(square, 1.0, palette.panel, stroke, StrokeKind::Middle);
            }
            _ => painter.extend([a, b].map(|end| Shape::circle_filled(end, 0.65 * SIGN, colour))),
        }
        if colour == theme::ACCENT {
            painter.circle_stroke(a, 2.0 * SIGN, (1.5, palette.strong));
        }
        // Hatching marks the ground, as in a drawing of a mechanism.
        if joint.objects[1].is_none() && joint.particles.len() <= 1 {
            let foot = b + Vec2::new(0.0, -1.8 * SIGN);
            painter.hline(foot.x - 8.0..=foot.x + 8.0, foot.y, (1.2, colour));
            for x in [-7.0, -2.0, 3.0] {
                painter.line_segment(
                    [foot + Vec2::new(x, 0.0), foot + Vec2::new(x + 4.0, -4.0)],
                    (1.0, colour),
                );
            }
        }
    }
}
