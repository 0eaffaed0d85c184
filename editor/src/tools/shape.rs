//! The tools that draw a rigid body from two points: boxes, balls and capsules. A fluid's grid is drawn as a box is.

use std::array::from_fn;

use egui::{Painter, Pos2};
use sinew_core::Vector;

use super::{Context, Tool, ToolAction, WorkGrid, label};
use crate::platform::{theme, words};

/// In units: half the size of what a click makes, the radius of a capsule, and the least size of anything.
const USUAL: f64 = 10.0;
const CAPSULE: f64 = 3.0;
const LEAST: f64 = 2.0;

/// A rigid body as it is drawn, with any skin.
#[derive(Clone, Copy)]
pub enum Outline {
    Box { centre: Vector<3>, size: Vector<3> },
    Ball { centre: Vector<3>, radius: f64 },
    Capsule { ends: [Vector<3>; 2], radius: f64 },
}

/// What a drag between two places makes. If they are the same it is a click.
fn outline(context: &Context<'_>, ends: [Pos2; 2]) -> Option<Outline> {
    let (projection, grid) = (&context.projection, &context.grid);
    let ([a, b], unit) =
        ([context.locate(ends[0])?, context.locate(ends[1])?], WorkGrid::unit(projection));
    let normal = grid.normal(projection);
    Some(match context.tool {
        Tool::Ball => {
            let radius = if a == b {
                USUAL * unit
            } else {
                grid.round(projection, Vector::axis(0) * (b - a).length())[0]
            };
            Outline::Ball { centre: a, radius: radius.max(LEAST * unit) }
        }
        Tool::Capsule => {
            let half = Vector::axis(usize::from(normal == 0)) * (USUAL * unit);
            Outline::Capsule {
                ends: if a == b { [a - half, a + half] } else { [a, b] },
                radius: CAPSULE * unit,
            }
        }
        _ if a == b => Outline::Box { centre: a, size: Vector([2.0 * USUAL * unit; 3]) },
        _ => {
            let mut size = Vector(from_fn(|k| (b[k] - a[k]).abs().max(LEAST * unit)));
            // It is as deep as its shorter side.
            size[normal] = size[(normal + 1) % 3].min(size[(normal + 2) % 3]);
            Outline::Box { centre: a.lerp(b, 0.5), size }
        }
    })
}

pub fn finish(context: &Context<'_>, ends: [Pos2; 2]) -> Option<ToolAction> {
    outline(context, ends).map(ToolAction::AddShape)
}

pub fn flood(context: &Context<'_>, ends: [Pos2; 2]) -> Option<ToolAction> {
    Some(match outline(context, ends)? {
        Outline::Box { centre, size } if ends[0] != ends[1] => {
            ToolAction::Flood([centre - size * 0.5, centre + size * 0.5])
        }
        _ => ToolAction::Refuse("Drag a box for the fluid to fill"),
    })
}

pub fn paint(painter: &Painter, context: &Context<'_>, ends: [Pos2; 2]) {
    let (projection, dimension) = (&context.projection, context.content.draft.dimension);
    let Some(outline) = outline(context, ends) else { return };
    let colour = theme::ACCENT.gamma_multiply(if ends[0] == ends[1] { 0.4 } else { 1.0 });
    let line = |ends: [Vector<3>; 2]| {
        painter.line(
            ends.into_iter().filter_map(|end| projection.project(end)).collect(),
            (1.5, colour),
        );
    };
    let circle = |centre: Vector<3>, radius: f64| {
        if let Some(at) = projection.project(centre) {
            painter.circle_stroke(at, (radius / projection.pixel_at(centre)) as f32, (1.5, colour));
        }
    };
    let lengths = match outline {
        Outline::Box { centre, size } => {
            let side = |bits: usize, k: usize| {
                if k < dimension { (bits >> k & 1) as f64 - 0.5 } else { 0.0 }
            };
            let corner = |bits: usize| centre + Vector(from_fn(|k| size[k] * side(bits, k)));
            for (bits, k) in
                (0..1 << dimension).flat_map(|bits| (0..dimension).map(move |k| (bits, k)))
            {
                if bits >> k & 1 == 0 {
                    line([corner(bits), corner(bits | 1 << k)]);
                }
            }
            size.0[..dimension].to_vec()
        }
        Outline::Ball { centre, radius } => {
            circle(centre, radius);
            vec![radius]
        }
        Outline::Capsule { ends: ends @ [a, b], radius } => {
            let aside = (b - a).cross(projection.axes[2]).direction() * radius;
            [aside, -aside].into_iter().for_each(|aside| line([a + aside, b + aside]));
            ends.into_iter().for_each(|end| circle(end, radius));
            vec![(b - a).length()]
        }
    };
    label(
        painter,
        ends[1],
        Vec::from_iter(lengths.into_iter().map(words::length)).join(" × "),
        theme::of(painter.ctx()).faint,
    );
}
