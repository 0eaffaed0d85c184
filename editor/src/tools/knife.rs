//! Cuts along a line that is dragged across the run. In 3D it cuts all that lies behind that line.

use egui::{Painter, Pos2};
use sinew_core::Command;

use super::{Context, ToolAction};
use crate::platform::theme;

/// With no perspective the blade is a triangle whose apex is this many times as far off as the scene is deep, so that its sides
/// are as good as parallel.
const TAPER: f64 = 500.0;

pub fn finish(context: &Context<'_>, ends: [Pos2; 2]) -> Option<ToolAction> {
    if ends[0] == ends[1] {
        return Some(ToolAction::Refuse("Drag a line across what is to be cut"));
    }
    let (projection, ahead) = (&context.projection, context.projection.axes[2]);
    let depths = context.content.frame.particles().map(|(.., at)| (at - projection.eye).dot(ahead));
    let depth = depths.fold(projection.span, |most, it| most.max(2.0 * it.abs()));
    let [a, b] = ends.map(|end| projection.facing(end, projection.eye + ahead * depth));
    let apex = if projection.is_parallel {
        a.lerp(b, 0.5) - ahead * (TAPER * depth)
    } else {
        projection.eye
    };
    Some(Command::Cut([a, b, apex]).into())
}

pub fn paint(painter: &Painter, _: &Context<'_>, ends: [Pos2; 2]) {
    painter.line_segment(ends, (2.0, theme::of(painter.ctx()).error));
}
