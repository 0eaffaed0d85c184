//! The forces of springs and bends, for integrators that evaluate them directly.

use sinew_core::{Sample, Vector};

use super::{Joint, Span};

/// Adds the newtons of every spring and bend, dashpots included, to `forces`. A rod has no force
/// law, and is left to a constraint.
pub(crate) fn add_elastic_forces<const D: usize>(sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
    let (positions, velocities) = (sample.positions, sample.velocities);
    let links = sample.model.links.iter().zip(sample.rest_lengths);
    for (link, rest) in links.filter(|(link, _)| !link.is_rod()) {
        let [a, b] = link.ends.map(|end| end as usize);
        let span = Span::new(positions[b] - positions[a]);
        let rate = span.direction.dot(velocities[b] - velocities[a]);
        let pull = span.direction * (link.stiffness * (span.length - rest) + link.damping * rate);
        forces[a] += pull;
        forces[b] -= pull;
    }
    for bend in &sample.model.bends {
        let particles @ [a, b, c] = bend.particles.map(|particle| particle as usize);
        let joint = Joint::at([positions[a], positions[b], positions[c]]);
        let each = joint.forces(bend.stiffness, bend.damping, |k| velocities[particles[k]]);
        (0..3).for_each(|k| forces[particles[k]] += each[k]);
    }
}
