//! Extended position-based dynamics (Macklin, Müller and Chentanez 2016), with one Gauss-Seidel
//! pass in each substep and no warm start.

use sinew_core::{Integrator, Stage, Strain, Substep, Vector, at_nodes};

use crate::stepping::Predictor;

#[derive(Default)]
pub(super) struct Xpbd<const D: usize> {
    predictor: Predictor<D>,
}

/// The paper's update from λ = 0, multiplied through by k h² so that k may be 0.
fn project<const D: usize>(step: &mut Substep<'_, D>, nodes: &[u32], strain: &Strain<D>) {
    let (h, drift) = (step.duration, &mut step.proposal.drift);
    let tension = strain.tension(strain.rate(&at_nodes(nodes, |i| drift[i])));
    if tension != 0.0 {
        let inverse_effective_mass = strain.inverse_effective_mass(nodes, step.inverse_mass);
        let resistance = h * (h * strain.stiffness + strain.damping);
        let impulse = -h * tension / (1.0 + resistance * inverse_effective_mass);
        for (&node, gradient) in nodes.iter().zip(strain.gradient) {
            drift[node as usize] += gradient * (impulse * step.inverse_mass[node as usize]);
        }
    }
}

fn predicted<const D: usize>(step: &Substep<'_, D>, particle: usize) -> Vector<D> {
    step.positions[particle] + step.proposal.drift[particle] * step.duration
}

impl<const D: usize> Stage<D> for Xpbd<D> {}

impl<const D: usize> Integrator<D> for Xpbd<D> {
    fn propose(&mut self, step: &mut Substep<'_, D>) {
        self.predictor.propose(step);
        let (model, rest_lengths) = (step.model, step.rest_lengths);
        model.each_element(rest_lengths, &mut |element| {
            let nodes = element.particles();
            let at = at_nodes(nodes, |i| predicted(step, i));
            element.each_strain(&at, &mut |strain| project(step, nodes, strain));
        });
    }
}
