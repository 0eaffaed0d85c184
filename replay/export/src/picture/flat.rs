//! Paints a 2D scene, in layers: solids, links, walls, strands, loose particles, pins.

use sinew_core::Vector;
use sinew_frame::RenderFrame;

use super::canvas::{Segment, Tube};
use super::medium::Medium;
use super::palette::{self, Colour};
use super::polygon::{self, HalfSpace};
use super::{Ball, Camera, Canvas, layers, subject};

/// Width of the rim of a plane or disc, in pixels.
const RIM_WIDTH: f64 = 2.0;

pub fn paint<M: Medium>(frame: &RenderFrame, camera: &Camera, medium: M) -> M {
    let (mut canvas, list) = (Canvas::new(camera.size, medium), &frame.list);
    let pixel = |particle: u32| camera.pixel(frame.at(particle));
    let radius = |particle: u32| camera.scale * list.particle(particle).shown_radius;

    let discs = subject::spheres(frame).map(|disc| (disc_outline(camera, &disc), palette::STONE));
    let planes = subject::planes(frame);
    let planes = planes.iter().map(|plane| (plane_outline(camera, plane), palette::GROUND));
    paint_solids(&mut canvas, &discs.chain(planes).collect::<Vec<_>>());
    canvas.threads(&Vec::from_iter(layers::thin_lines(list).map(|ends| ends.map(pixel))));

    let mut layers = layers::of(list);
    layers.sort_by_key(|layer| !layer.body.is_wall);
    for layers::Layer { body, colour, points, edges, .. } in layers {
        canvas.medium.label(Some(body.object));
        for alike in edges.chunk_by(|a, b| radius(a.ends[0]) == radius(b.ends[0])) {
            let tube = Tube::new(colour, radius(alike[0].ends[0]), body.is_wall);
            let segments = Vec::from_iter(alike.iter().map(|edge| edge.ends.map(pixel)));
            paint_tube(&mut canvas, &segments, tube, body.is_wall);
        }
        points.into_iter().for_each(|bead| canvas.bead(pixel(bead), radius(bead), colour));
    }
    canvas.medium.label(None);
    list.pins().for_each(|pin| canvas.pin(pixel(pin)));
    canvas.medium
}

fn paint_tube(canvas: &mut Canvas<impl Medium>, segments: &[Segment], tube: Tube, is_wall: bool) {
    if is_wall {
        canvas.lines(segments, (tube.colour, 2.0 * tube.radius));
    } else {
        canvas.lines(segments, tube.outline());
        canvas.lines(segments, tube.body());
        canvas.lines(&tube.sheen_of(segments), tube.sheen());
    }
}

/// Rims go under every fill, so that none shows where it runs inside another solid.
fn paint_solids(canvas: &mut Canvas<impl Medium>, solids: &[(Vec<Vector<2>>, Colour)]) {
    for (outline, _) in solids {
        canvas
            .lines(&polygon::sides(outline).collect::<Vec<_>>(), (palette::WALL, 2.0 * RIM_WIDTH));
    }
    for (outline, colour) in solids {
        canvas.fill(outline, *colour);
    }
}

fn disc_outline(camera: &Camera, disc: &Ball) -> Vec<Vector<2>> {
    let center = camera.pixel(disc.center);
    let towards_picture = (camera.size * 0.5 - center).direction() * (camera.scale * disc.radius);
    polygon::circle(center, towards_picture, towards_picture.perpendicular())
}

/// The solid side of a plane, within a rectangle well outside the picture.
fn plane_outline(camera: &Camera, plane: &HalfSpace<3>) -> Vec<Vector<2>> {
    let solid =
        HalfSpace { point: camera.pixel(plane.point), normal: -camera.heading(plane.normal) };
    let corners = [[-1.0, -1.0], [2.0, -1.0], [2.0, 2.0], [-1.0, 2.0]];
    solid.clip(&corners.map(|[x, y]| Vector([x * camera.size[0], y * camera.size[1]])))
}
