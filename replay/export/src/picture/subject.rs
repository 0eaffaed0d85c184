//! Decides which of the things in a frame a picture is about.

use std::array::from_fn;

use sinew_core::{Shape, Vector};
use sinew_frame::{LineKind, RenderFrame};

use super::polygon::HalfSpace;

/// How far fixed things may be from what moves and still widen the picture, in multiples of the
/// size of what moves. A box is shown whole around a fair pile, but a long floor is cut off.
const REACH: f64 = 1.5;

/// The least size of what moves, in its radii, so that a lone particle is shown with its setting.
const LEAST_SIZE: f64 = 40.0;

/// A particle or a fixed sphere, in metres. In 2D, z is zero.
#[derive(Clone, Copy, Debug)]
pub struct Ball {
    pub center: Vector<3>,
    pub radius: f64,
}

impl Ball {
    pub fn point(center: Vector<3>) -> Self {
        Self { center, radius: 0.0 }
    }

    /// A particle, at the size that it is shown.
    pub fn of(frame: &RenderFrame, particle: u32) -> Self {
        Self { center: frame.at(particle), radius: frame.list.particle(particle).shown_radius }
    }
}

/// The open side of each plane.
pub fn planes(frame: &RenderFrame) -> Vec<HalfSpace<3>> {
    let plane = |shape: &Shape<3>| match *shape {
        Shape::Plane { point, normal } => Some(HalfSpace { point, normal }),
        _ => None,
    };
    frame.shapes.iter().filter_map(plane).collect()
}

pub fn spheres(frame: &RenderFrame) -> impl Iterator<Item = Ball> {
    frame.shapes.iter().filter_map(|shape| match *shape {
        Shape::Sphere { center, radius } => Some(Ball { center, radius }),
        _ => None,
    })
}

/// The particles of the walls, or all the others.
pub fn particles(frame: &RenderFrame, walls: bool) -> impl Iterator<Item = Ball> {
    let wanted = frame.list.existing().filter(move |it| frame.list.body_of(it.0).is_wall == walls);
    wanted.map(|(particle, _)| Ball::of(frame, particle))
}

/// Whether there is anything but scenery.
pub fn has_motion(frame: &RenderFrame) -> bool {
    particles(frame, false).next().is_some()
}

/// What a picture must show: all that moves, its joints, any slice of a fluid, and the fixed things near it. If nothing moves it is all
/// the scenery. It is never empty.
pub fn of(frame: &RenderFrame) -> Vec<Ball> {
    let mut subject = Vec::from_iter(particles(frame, false));
    subject.extend(frame.joints.iter().flat_map(|line| line.ends).map(Ball::point));
    subject.extend(frame.wake.iter().flat_map(|it| it.outline()).map(Ball::point));
    let mut scenery = Vec::from_iter(particles(frame, true).chain(spheres(frame)));
    if subject.is_empty() {
        subject.append(&mut scenery);
    }
    if subject.is_empty() {
        let center = planes(frame).first().map_or(Vector::ZERO, |plane| plane.point);
        subject.push(Ball { center, radius: 1.0 });
    }

    let [low, high] = bounds(subject.iter().copied());
    let thickest = subject.iter().map(|ball| ball.radius).fold(0.0, f64::max);
    let reach = REACH * (high - low).length().max(LEAST_SIZE * thickest);
    let within_reach = |ball: &Ball| {
        let nearest = Vector(from_fn(|k| ball.center[k].max(low[k]).min(high[k])));
        (ball.center - nearest).length() + ball.radius <= reach
    };
    scenery.extend(nearest_surfaces(frame, low.lerp(high, 0.5)).map(Ball::point));
    subject.extend(scenery.into_iter().filter(within_reach));
    subject
}

/// The point nearest to `place` on each plane, sphere, fixed ball and wall edge.
fn nearest_surfaces(frame: &RenderFrame, place: Vector<3>) -> impl Iterator<Item = Vector<3>> {
    let on_sphere = move |ball: Ball| ball.center + (place - ball.center).direction() * ball.radius;
    let on_edge = move |ends: [u32; 2]| {
        let [a, b] = ends.map(|end| frame.at(end));
        let (length, along) = (b - a).length_and_direction();
        a + along * (place - a).dot(along).clamp(0.0, length)
    };
    let edges = frame.list.lines.iter().filter(|line| line.kind != LineKind::Thin);
    let walls = edges.map(|line| line.ends).filter(|ends| frame.list.body_of(ends[0]).is_wall);
    let on_planes = planes(frame).into_iter().map(move |plane| plane.foot(place));
    let balls = frame.balls().map(|it| it.0).filter(|&ball| frame.list.body_of(ball).is_wall);
    let rounds = spheres(frame).chain(balls.map(|ball| Ball::of(frame, ball)));
    on_planes.chain(rounds.map(on_sphere)).chain(walls.map(on_edge))
}

/// The lowest and highest corners of the box around some balls.
pub fn bounds(balls: impl IntoIterator<Item = Ball>) -> [Vector<3>; 2] {
    let empty = [Vector([f64::INFINITY; 3]), Vector([f64::NEG_INFINITY; 3])];
    balls.into_iter().fold(empty, |[low, high], Ball { center, radius }| {
        [from_fn(|k| low[k].min(center[k] - radius)), from_fn(|k| high[k].max(center[k] + radius))]
            .map(Vector)
    })
}
