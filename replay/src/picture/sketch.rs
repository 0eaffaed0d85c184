//! Sorts a frame into the things that a picture shows, and decides which of them it is about.

use std::array::from_fn;

use sinew_core::{Shape, Vector};

use super::palette::{self, Colour};
use super::polygon::HalfSpace;
use crate::frame::{Cast, Frame};

/// How far fixed things may be from what moves and still widen the picture, in multiples of the
/// size of what moves. A box is shown whole around a fair pile, but a long floor is cut off.
const REACH: f64 = 1.5;

/// The least size of what moves, in its radii, so that a lone particle is shown with its setting.
const LEAST_SIZE: f64 = 40.0;

/// The largest that a weight inside a shell is drawn, in its radii, so that it still fits.
const MOST_SWELLING: f64 = 6.0;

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
}

/// Particles that are joined by links, directly or not, and so share a colour.
pub struct Body {
    /// The first object that has a particle in it.
    pub object: u32,
    pub colour: Colour,
    /// The colours of its faces, from outside and from inside.
    pub sides: [Colour; 2],
    /// Whether it is scenery: it has edges, and every particle is pinned.
    pub is_wall: bool,
    pub edges: Vec<[u32; 2]>,
    pub faces: Vec<[u32; 3]>,
    /// Its particles that are on no edge.
    pub beads: Vec<u32>,
}

impl Body {
    /// Whether it is a shell with something loose inside, which must show.
    pub fn is_cage(&self) -> bool {
        !self.faces.is_empty() && !self.beads.is_empty()
    }

    /// Gives each bead of a body with faces the size that its mass would have at the density of a
    /// corner. At its contact radius, the weight inside a shell could not be told from a joint.
    fn swell_weights(&self, particles: &mut [Ball], mass: &[f64]) {
        let Some(&[corner, ..]) = self.faces.first() else { return };
        for bead in self.beads.iter().map(|&bead| bead as usize) {
            let swelling = libm::cbrt(mass[bead] / mass[corner as usize]);
            if swelling > 1.0 {
                particles[bead].radius *= swelling.min(MOST_SWELLING);
            }
        }
    }
}

/// A frame with its dimension erased.
pub struct Sketch {
    pub particles: Vec<Ball>,
    pub bodies: Vec<Body>,
    /// Each particle's body.
    body_of: Vec<usize>,
    /// The links that do not collide.
    pub threads: Vec<[u32; 2]>,
    /// The pinned particles that are not part of a wall.
    pub pins: Vec<u32>,
    /// The open side of each plane.
    pub planes: Vec<HalfSpace<3>>,
    pub spheres: Vec<Ball>,
}

impl Sketch {
    pub fn of<const D: usize>(frame: Frame<D>) -> Self {
        let cast = frame.cast;
        let lift = Vector::<D>::resized;
        let ball = |(&center, &radius)| Ball { center: lift(center), radius };
        let joins = cast.links.iter().map(|link| link.ends).chain(cast.edges.iter().copied());
        let body_of = number_bodies(frame.positions.len(), joins);
        let bodies = gather_bodies(&body_of, cast);
        let mut particles: Vec<_> = frame.positions.iter().zip(cast.radius).map(ball).collect();
        bodies.iter().for_each(|body| body.swell_weights(&mut particles, cast.mass));
        let is_pin = |&i: &u32| cast.pinned[i as usize] && !bodies[body_of[i as usize]].is_wall;

        let (mut planes, mut spheres) = (Vec::new(), Vec::new());
        for shape in frame.shapes {
            if let Shape::Plane { point, normal } = *shape {
                planes.push(HalfSpace { point: lift(point), normal: lift(normal) });
            } else if let Shape::Sphere { center, radius } = shape {
                spheres.push(ball((center, radius)));
            }
        }
        Self {
            particles,
            threads: frame.passive_links().collect(),
            pins: (0..body_of.len() as u32).filter(is_pin).collect(),
            bodies,
            body_of,
            planes,
            spheres,
        }
    }

    pub fn particle(&self, index: u32) -> Ball {
        self.particles[index as usize]
    }

    /// What the picture must show: all that moves, and the fixed things near it. If nothing
    /// moves it is all the scenery. It is never empty.
    pub fn subject(&self) -> Vec<Ball> {
        let mut subject = self.particles_of(false);
        let mut scenery = self.particles_of(true);
        scenery.extend(&self.spheres);
        if subject.is_empty() {
            subject.append(&mut scenery);
        }
        if subject.is_empty() {
            let center = self.planes.first().map_or(Vector::ZERO, |plane| plane.point);
            subject.push(Ball { center, radius: 1.0 });
        }

        let [low, high] = bounds(subject.iter().copied());
        let thickest = subject.iter().map(|ball| ball.radius).fold(0.0, f64::max);
        let reach = REACH * (high - low).length().max(LEAST_SIZE * thickest);
        let within_reach = |ball: &Ball| {
            let nearest = Vector(from_fn(|k| ball.center[k].max(low[k]).min(high[k])));
            (ball.center - nearest).length() + ball.radius <= reach
        };
        scenery.extend(self.nearest_surfaces(low.lerp(high, 0.5)).map(Ball::point));
        subject.extend(scenery.into_iter().filter(within_reach));
        subject
    }

    /// Whether it has anything but scenery.
    pub fn has_actors(&self) -> bool {
        self.bodies.iter().any(|body| !body.is_wall)
    }

    /// The particles of the walls, or all the others.
    pub fn particles_of(&self, walls: bool) -> Vec<Ball> {
        let is_wanted = |&(_, &body): &(_, &usize)| self.bodies[body].is_wall == walls;
        self.particles.iter().zip(&self.body_of).filter(is_wanted).map(|(&ball, _)| ball).collect()
    }

    /// The point nearest to `place` on each plane, sphere and wall edge.
    fn nearest_surfaces(&self, place: Vector<3>) -> impl Iterator<Item = Vector<3>> {
        let on_sphere =
            move |ball: &Ball| ball.center + (place - ball.center).direction() * ball.radius;
        let on_edge = move |ends: &[u32; 2]| {
            let [a, b] = ends.map(|end| self.particle(end).center);
            let (length, along) = (b - a).length_and_direction();
            a + along * (place - a).dot(along).clamp(0.0, length)
        };
        let walls = self.bodies.iter().filter(|body| body.is_wall).flat_map(|body| &body.edges);
        let on_planes = self.planes.iter().map(move |plane| plane.foot(place));
        on_planes.chain(self.spheres.iter().map(on_sphere)).chain(walls.map(on_edge))
    }
}

/// The lowest and highest corners of the box around some balls.
pub fn bounds(balls: impl IntoIterator<Item = Ball>) -> [Vector<3>; 2] {
    let empty = [Vector([f64::INFINITY; 3]), Vector([f64::NEG_INFINITY; 3])];
    balls.into_iter().fold(empty, |[low, high], Ball { center, radius }| {
        [from_fn(|k| low[k].min(center[k] - radius)), from_fn(|k| high[k].max(center[k] + radius))]
            .map(Vector)
    })
}

/// Each particle's body. Bodies are numbered by their first particle, so one keeps its colour
/// as others are born.
fn number_bodies(particles: usize, links: impl Iterator<Item = [u32; 2]>) -> Vec<usize> {
    // Union-find, in which a particle's parent never comes after it.
    let mut parent: Vec<usize> = (0..particles).collect();
    for ends in links {
        let [a, b] = ends.map(|end| {
            let mut particle = end as usize;
            while parent[particle] != particle {
                parent[particle] = parent[parent[particle]];
                particle = parent[particle];
            }
            particle
        });
        parent[a.max(b)] = a.min(b);
    }
    let (mut body_of, mut bodies) = (vec![0; particles], 0);
    for particle in 0..particles {
        let is_first = parent[particle] == particle;
        body_of[particle] = if is_first { bodies } else { body_of[parent[particle]] };
        bodies += usize::from(is_first);
    }
    body_of
}

fn gather_bodies(body_of: &[usize], cast: Cast<'_>) -> Vec<Body> {
    let count = body_of.iter().max().map_or(0, |last| last + 1);
    let empty = |_| Body {
        object: u32::MAX,
        colour: palette::WALL,
        sides: [palette::SCENERY; 2],
        is_wall: false,
        edges: Vec::new(),
        faces: Vec::new(),
        beads: Vec::new(),
    };
    let mut bodies: Vec<Body> = (0..count).map(empty).collect();
    let mut on_edge = vec![false; body_of.len()];
    for &ends in cast.edges {
        let body = &mut bodies[body_of[ends[0] as usize]];
        body.edges.push(ends);
        body.is_wall = true;
        ends.into_iter().for_each(|end| on_edge[end as usize] = true);
    }
    for particle in 0..body_of.len() {
        let body = &mut bodies[body_of[particle]];
        body.is_wall &= cast.pinned[particle];
        body.object = body.object.min(cast.object[particle]);
        if !on_edge[particle] {
            body.beads.push(particle as u32);
        }
    }
    for (number, body) in bodies.iter_mut().filter(|body| !body.is_wall).enumerate() {
        body.colour = Colour::pasta(number);
    }
    for &corners in cast.triangles {
        bodies[body_of[corners[0] as usize]].faces.push(corners);
    }
    let surfaces = bodies.iter_mut().filter(|body| !body.is_wall && !body.faces.is_empty());
    surfaces.zip(palette::DYES.iter().cycle()).for_each(|(body, &sides)| body.sides = sides);
    bodies
}

#[cfg(test)]
mod tests {
    use super::number_bodies;

    #[test]
    fn linked_particles_share_a_body_whatever_the_order_of_the_links() {
        let links = [[6, 4], [1, 5], [3, 0], [4, 3]];
        assert_eq!(number_bodies(7, links.into_iter()), [0, 1, 2, 0, 0, 1, 0]);
    }
}
