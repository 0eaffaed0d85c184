//! A fluid that has a grid: its vorticity, its tracers and its sides.

use egui::{Color32, Mesh, Painter};
use sinew_core::Vector;
use sinew_frame::Wake;

use super::primitives::{Pen, Primitives};
use super::{Content, Medium};
use crate::platform::theme::Palette;

/// About the most pixels of it in a drawing, where each is two polygons.
const DRAWN_PIXELS: usize = 1 << 13;

/// A draft has none of its own, so while building it is that of the run.
pub fn of(content: Content<'_>) -> Option<&Wake> {
    let run = || content.status.lanes.first()?.frame.as_ref()?.wake.as_deref();
    content.frame.wake.as_deref().or_else(|| run().filter(|_| content.is_building))
}

pub fn colour(shade: f64) -> Color32 {
    let ([red, green, blue], opacity) = Wake::ink(shade);
    Color32::from_rgba_unmultiplied(red, green, blue, (254.0 * opacity) as u8)
}

/// The corners of the triangles between the centres of its pixels, but for those that are clear.
fn triangles(wake: &Wake) -> impl Iterator<Item = [(Vector<3>, Color32); 3]> {
    let [width, height] = wake.size;
    let corner = move |[x, y]: [usize; 2]| {
        let share = [(x as f64 + 0.5) / width as f64, (y as f64 + 0.5) / height as f64];
        (wake.at(share), colour(f64::from(wake.shades[y * width + x]) / 127.0))
    };
    let squares = (1..height).flat_map(move |y| {
        (1..width).map(move |x| [[x - 1, y - 1], [x, y - 1], [x, y], [x - 1, y]])
    });
    let shaded = squares.filter(move |it| it.iter().any(|[x, y]| wake.shades[y * width + x] != 0));
    shaded.map(move |it| it.map(corner)).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
}

/// In 2D it is painted behind all else. In 3D its slice is a pane among the `primitives`.
pub fn paint(
    painter: &Painter,
    primitives: &mut Primitives,
    wake: &Wake,
    palette: &Palette,
    medium: Medium,
) {
    let (projection, speck) = (primitives.projection, palette.faint);
    if !projection.is_flat {
        triangles(wake)
            .for_each(|it| primitives.face(it.map(|(at, colour)| (at, Vector::axis(2), colour))));
        wake.specks().for_each(|at| primitives.dot(at, Pen { least: 0.9, ..Pen::wire(speck) }));
        let corner = |bits: usize| Vector([0, 1, 2].map(|k| wake.corners[bits >> k & 1][k]));
        for (bits, k) in (0..8)
            .flat_map(|bits| (0..3).map(move |k| (bits, k)))
            .filter(|(bits, k)| bits >> k & 1 == 0)
        {
            primitives.line([corner(bits), corner(bits | 1 << k)], Pen::wire(speck));
        }
        return;
    }
    let (mut mesh, coarse) =
        (Mesh::default(), (medium == Medium::Drawing).then(|| wake.shrunk(DRAWN_PIXELS)));
    for (at, colour) in triangles(coarse.as_ref().unwrap_or(wake)).flatten() {
        mesh.indices.push(mesh.vertices.len() as u32);
        mesh.colored_vertex(projection.project(at).unwrap_or_default(), colour);
    }
    painter.add(mesh);
    let specks = wake.specks().filter_map(|at| projection.project(at));
    painter.extend(specks.map(|at| egui::Shape::circle_filled(at, 0.9, speck)));
    let outline = wake.outline().into_iter().filter_map(|at| projection.project(at));
    painter.add(egui::Shape::closed_line(outline.collect(), (1.5, speck)));
}
