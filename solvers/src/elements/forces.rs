//! The forces of the elements, for integrators that evaluate them directly.

use sinew_core::limits::MAX_NODES;
use sinew_core::{Sample, Vector, at_nodes};

/// Adds the newtons of every element, dashpots included, to `forces`. A rod or any other rigid strain has
/// no force law, and is left to a constraint.
pub fn add_elastic_forces<const D: usize>(sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
    let (positions, velocities) = (sample.positions, sample.velocities);
    let mut own = [Vector::ZERO; MAX_NODES];
    sample.model.each_element(sample.rest_lengths, &mut |element| {
        let nodes = element.particles();
        element.node_forces(
            &at_nodes(nodes, |i| positions[i]),
            &at_nodes(nodes, |i| velocities[i]),
            &mut own,
        );
        nodes.iter().zip(own).for_each(|(&node, force)| forces[node as usize] += force);
    });
}
