//! The forces of the elements, for integrators that evaluate them directly.

use sinew_core::{Sample, ShapeMatching, Vector};

use super::{BendAngle, Dihedral, HalfAngle, Span};

/// Adds the newtons of every spring, bend, hinge and solid, dashpots included, to `forces`. A rod has no force
/// law, and is left to a constraint.
pub fn add_elastic_forces<const D: usize>(sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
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
        let joint = BendAngle::at([positions[a], positions[b], positions[c]]);
        let each = joint.forces(bend.stiffness, bend.damping, |k| velocities[particles[k]]);
        (0..3).for_each(|k| forces[particles[k]] += each[k]);
    }
    for hinge in &sample.model.hinges {
        let particles = hinge.particles.map(|particle| particle as usize);
        let fold = Dihedral::at(|k| positions[particles[k]]);
        let moment = fold.moment(HalfAngle::of_rest(hinge), hinge.stiffness, hinge.damping, |k| {
            velocities[particles[k]]
        });
        (0..4).for_each(|k| forces[particles[k]] += fold.gradient[k] * moment);
    }
    for solid in &sample.model.solids {
        let add = |particle: u32, force: Vector<D>| forces[particle as usize] += force;
        ShapeMatching::new(sample.model, solid).forces(
            positions,
            velocities,
            [f64::INFINITY; 3],
            add,
        );
    }
}
