//! Paints a 3D scene in a three-quarter view: the ground, then all else from back to front.
//!
//! Edges are cut into short pieces, which are sorted by their middles. In a parallel projection
//! that is also right against a sphere, since whatever hides a sphere is nearer than its centre.
//! A face is translucent and sorted whole. It fills only the room between its sides, so their
//! order does not matter.

use sinew_core::Vector;
use tiny_skia::Pixmap;

use super::camera::View;
use super::canvas::{Segment, Tube, lit_ball};
use super::ground::{LIGHT, Patch};
use super::palette::{self, Colour};
use super::polygon::{self, HalfSpace};
use super::sketch::{Ball, Body};
use super::trails::Trails;
use super::{Camera, Canvas, Sketch};

/// Radians to the right of the z axis, and above the horizon, that the scene is seen from.
const TURN: f64 = 0.55;
const RISE: f64 = 0.45;

/// Longest piece of an edge, in pixels. Two strands that cross are sorted wrongly only if they are
/// closer in depth than about half of this.
const PIECE: f64 = 8.0;

/// Most pieces in an edge, enough to cross the picture. It bounds the cost of a very long one.
const MOST_PIECES: f64 = 256.0;

/// How much darker a strand is at the back of the subject than at its front.
const DEPTH_SHADE: f64 = 0.22;

/// How far the sheen of a piece runs on along its strand, in radii: enough to restore what the
/// piece's own round ends cover of its neighbours' sheen.
const SHEEN_OVERRUN: f64 = 1.2;

/// Width of the rim of a sphere, in pixels.
const RIM_WIDTH: f64 = 1.5;

/// How much a face hides of what is behind it, seen from outside and from inside. The far wall of
/// a shell is a backdrop, and the near one must let the contents show.
const OUTSIDE_OPACITY: f32 = 0.35;
const INSIDE_OPACITY: f32 = 0.55;

/// How much lighter a face is when it looks at the light, and how much darker when it looks away.
const FACE_CONTRAST: f64 = 0.9;

enum Mark {
    /// The corners, the colour and the opacity.
    Face([Vector<2>; 3], Colour, f32),
    Sphere(Ball),
    Bead(Ball, Colour),
    Thread(Segment),
    /// The round outline at an end of an edge. It goes behind every piece that it could touch, and
    /// so shows only at the tip of a strand and on the outside of a bend.
    Joint(Vector<2>, Tube),
    /// A piece of an edge.
    Piece {
        segment: Segment,
        sheen: Vec<Segment>,
        tube: Tube,
    },
}

pub fn paint(sketch: &Sketch, subject: &[Ball]) -> Pixmap {
    let patches = Patch::all(&sketch.planes, subject);
    let corners =
        patches.iter().flat_map(|patch| &patch.corners).map(|&corner| Ball::point(corner));
    let camera =
        Camera::framing(View::from_angles(TURN, RISE), subject.iter().copied().chain(corners));
    let mut canvas = Canvas::paper(camera.size);

    patches.iter().for_each(|patch| patch.paint(&mut canvas, &camera, sketch));
    for (_, mark) in marks_from_the_back(&camera, sketch) {
        match mark {
            Mark::Face(corners, colour, opacity) => canvas.tint(&corners, colour, opacity),
            Mark::Sphere(sphere) => paint_sphere(&mut canvas, &camera, sphere, &sketch.planes),
            Mark::Bead(ball, colour) => {
                canvas.bead(camera.pixel(ball.center), camera.scale * ball.radius, colour)
            }
            Mark::Thread(segment) => canvas.threads(&[segment]),
            Mark::Joint(center, tube) => canvas.dot(center, tube.outline()),
            Mark::Piece { segment, sheen, tube } => {
                canvas.bar(segment, tube.outline());
                canvas.lines(&[segment], tube.body());
                canvas.lines(&sheen, tube.sheen());
            }
        }
    }
    sketch.pins.iter().for_each(|&pin| canvas.pin(camera.pixel(sketch.particle(pin).center)));
    canvas.finish()
}

/// Every mark with its nearness, the farthest first.
fn marks_from_the_back(camera: &Camera, sketch: &Sketch) -> Vec<(f64, Mark)> {
    let mut marks: Vec<_> = sketch
        .spheres
        .iter()
        .map(|&sphere| (camera.nearness(sphere.center), Mark::Sphere(sphere)))
        .collect();
    for ends in &sketch.threads {
        let [a, b] = ends.map(|end| sketch.particle(end));
        let (length, along) = (b.center - a.center).length_and_direction();
        let [from, to] = [a.radius, length - b.radius].map(|distance| a.center + along * distance);
        let pieces = pieces(camera, [from, to]).filter(|_| length > a.radius + b.radius);
        marks.extend(pieces.map(|(nearness, segment)| (nearness, Mark::Thread(segment))));
    }
    let trails = Trails::new(camera, sketch);
    for body in &sketch.bodies {
        for &ends in &body.edges {
            add_edge(&mut marks, camera, &trails, body, ends, ends.map(|end| sketch.particle(end)));
        }
        for corners in &body.faces {
            marks.push(face(camera, corners.map(|corner| sketch.particle(corner)), body.colour));
        }
        let colour = if body.faces.is_empty() { body.colour } else { palette::WEIGHT };
        let beads = body.beads.iter().map(|&bead| sketch.particle(bead));
        marks.extend(beads.map(|ball| (camera.nearness(ball.center), Mark::Bead(ball, colour))));
    }
    marks.sort_by(|a, b| a.0.total_cmp(&b.0));
    marks
}

/// A face with its nearness. From outside it is lit, and goes in front of all that it could
/// enclose. From inside it is a plain backdrop, and goes behind.
fn face(camera: &Camera, corners: [Ball; 3], colour: Colour) -> (f64, Mark) {
    let points @ [a, b, c] = corners.map(|corner| corner.center);
    let outward = (b - a).cross(c - a).direction();
    let nearness = points.map(|point| camera.nearness(point)).into_iter();
    let pixels = points.map(|point| camera.pixel(point));
    let pane = polygon::inset(pixels, camera.scale * corners[0].radius);
    if outward.dot(camera.view.towards_viewer()) > 0.0 {
        let light = FACE_CONTRAST * outward.dot(LIGHT);
        let colour = if light > 0.0 { colour.lighter(light) } else { colour.darker(-light) };
        (nearness.fold(f64::MIN, f64::max), Mark::Face(pane, colour, OUTSIDE_OPACITY))
    } else {
        (nearness.fold(f64::MAX, f64::min), Mark::Face(pane, colour, INSIDE_OPACITY))
    }
}

fn add_edge(
    marks: &mut Vec<(f64, Mark)>,
    camera: &Camera,
    trails: &Trails,
    body: &Body,
    ends: [u32; 2],
    balls: [Ball; 2],
) {
    let tube_at = |nearness: f64| {
        let colour = body.colour.darker(DEPTH_SHADE * (1.0 - nearness).clamp(0.0, 1.0));
        Tube::new(colour, camera.scale * balls[0].radius, body.is_wall)
    };
    let radius = tube_at(0.0).radius;
    let behind = camera.view.towards_viewer() * (-(radius + 0.5 * PIECE) / camera.scale);
    for Ball { center, .. } in balls {
        let joint = Mark::Joint(camera.pixel(center), tube_at(camera.nearness(center)));
        marks.push((camera.nearness(center + behind), joint));
    }
    for (nearness, segment) in pieces(camera, balls.map(|ball| ball.center)) {
        let trail = trails.around(segment, ends, SHEEN_OVERRUN * radius);
        let tube = tube_at(nearness);
        marks.push((nearness, Mark::Piece { segment, sheen: tube.sheen_of(&trail), tube }));
    }
}

/// A line in the world as short segments in the picture, each with the nearness of its middle.
fn pieces(camera: &Camera, [a, b]: [Vector<3>; 2]) -> impl Iterator<Item = (f64, Segment)> {
    let count = ((b - a).length() * camera.scale / PIECE).ceil().clamp(1.0, MOST_PIECES);
    let at = move |steps: f64| a.lerp(b, steps / count);
    (0..count as u32).map(f64::from).map(move |piece| {
        (camera.nearness(at(piece + 0.5)), [camera.pixel(at(piece)), camera.pixel(at(piece + 1.0))])
    })
}

fn paint_sphere(canvas: &mut Canvas, camera: &Camera, sphere: Ball, planes: &[HalfSpace<3>]) {
    if planes.iter().any(|plane| plane.height(sphere.center) <= -sphere.radius) {
        return;
    }
    let ([right, down, _], center) = (camera.view.0, camera.pixel(sphere.center));
    let aim = (camera.size * 0.5 - center).direction();
    let [first, second] =
        [aim, aim.perpendicular()].map(|arm| (right * arm[0] + down * arm[1]) * sphere.radius);
    let raise =
        |point| planes.iter().fold(point, |point, plane| raise_to_waterline(point, sphere, plane));
    let outline: Vec<_> = polygon::circle(sphere.center, first, second)
        .into_iter()
        .map(|point| camera.pixel(raise(point)))
        .collect();
    canvas.shade(&outline, lit_ball(center, camera.scale * sphere.radius, palette::STONE));
    canvas.lines(
        &polygon::sides(&outline).collect::<Vec<_>>(),
        (palette::STONE.darker(0.45), RIM_WIDTH),
    );
}

/// Moves a point of a sphere that is sunk in a plane to the circle where the two meet.
fn raise_to_waterline(point: Vector<3>, sphere: Ball, plane: &HalfSpace<3>) -> Vector<3> {
    if plane.height(point) >= 0.0 {
        return point;
    }
    let height = plane.height(sphere.center);
    let radius = (sphere.radius * sphere.radius - height * height).max(0.0).sqrt();
    plane.foot(sphere.center) + (point - sphere.center).across(plane.normal).direction() * radius
}
