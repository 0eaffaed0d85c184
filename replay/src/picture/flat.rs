//! Paints a 2D scene, in layers: solids, links, walls, strands, loose particles, pins.

use sinew_core::Vector;

use super::canvas::{Segment, Tube};
use super::medium::Medium;
use super::palette::{self, Colour};
use super::polygon::{self, HalfSpace};
use super::sketch::{Ball, Body};
use super::{Camera, Canvas, Sketch};

/// Width of the rim of a plane or disc, in pixels.
const RIM_WIDTH: f64 = 2.0;

pub fn paint<M: Medium>(sketch: &Sketch, camera: &Camera, medium: M) -> M {
    let mut canvas = Canvas::new(camera.size, medium);
    let pixel = |particle: u32| camera.pixel(sketch.particle(particle).center);
    let radius = |particle: u32| camera.scale * sketch.particle(particle).radius;
    let segments =
        |links: &[[u32; 2]]| links.iter().map(|ends| ends.map(pixel)).collect::<Vec<_>>();

    let discs = sketch.spheres.iter().map(|disc| (disc_outline(camera, disc), palette::STONE));
    let planes = sketch.planes.iter().map(|plane| (plane_outline(camera, plane), palette::GROUND));
    paint_solids(&mut canvas, &discs.chain(planes).collect::<Vec<_>>());
    canvas.threads(&segments(&sketch.threads));

    let (walls, strands): (Vec<&Body>, Vec<&Body>) =
        sketch.bodies.iter().partition(|body| body.is_wall);
    for body in walls.into_iter().chain(strands) {
        canvas.medium.label(Some(body.object));
        if let Some(&[first, _]) = body.edges.first() {
            let tube = Tube::new(body.colour, radius(first), body.is_wall);
            paint_tube(&mut canvas, &segments(&body.edges), tube, body.is_wall);
        }
        body.beads.iter().for_each(|&bead| canvas.bead(pixel(bead), radius(bead), body.colour));
    }
    canvas.medium.label(None);
    sketch.pins.iter().for_each(|&pin| canvas.pin(pixel(pin)));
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
