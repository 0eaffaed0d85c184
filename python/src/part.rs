//! What `Simulation.spawn` adds, from its lists.

use sinew_core::{Link, Part, Particle, Vector};

use crate::errors::{Outcome, mistake};

/// A part of some free particles, with each spring or rod at its present length.
pub fn part<const D: usize>(
    points: &[Vec<f64>],
    velocity: &[f64],
    mass: f64,
    links: &[[u32; 2]],
    stiffness: f64,
) -> Outcome<Part<D>> {
    let vector = |it: &[f64]| {
        let wrong =
            |_| mistake(format!("expected {D} numbers in a {D}D scene, found {}", it.len()));
        it.try_into().map(Vector).map_err(wrong)
    };
    let (mut part, velocity) =
        (Part::default(), if velocity.is_empty() { Vector::ZERO } else { vector(velocity)? });
    for point in points {
        let mut particle = Particle::free(vector(point)?, mass);
        particle.velocity = velocity;
        part.particles.push(particle);
    }
    for &ends in links {
        let [Some(a), Some(b)] = ends.map(|end| part.particles.get(end as usize)) else {
            return Err(mistake(format!(
                "the link {ends:?} has an end that is not among the points"
            )));
        };
        part.links.push(Link::spring(ends, (b.position - a.position).length(), stiffness));
    }
    Ok(part)
}
