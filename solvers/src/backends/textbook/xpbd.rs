//! Extended position-based dynamics (Macklin, Müller and Chentanez 2016), with one Gauss-Seidel
//! pass in each substep and no warm start.

use sinew_core::{Constraint, Hinge, Integrator, Stage, Substep, Vector};

use crate::elements::surfaces::SurfaceForces;
use crate::elements::{BendAngle, Dihedral, HalfAngle, Span};
use crate::stepping::Predictor;

#[derive(Default)]
pub(super) struct Xpbd<const D: usize> {
    predictor: Predictor<D>,
    solids: SurfaceForces<D>,
}

/// An element with energy ½ k C², at the predicted positions.
struct Element<const D: usize, const N: usize> {
    particles: [u32; N],
    strain: f64,
    gradient: [Vector<D>; N],
    stiffness: f64,
    damping: f64,
}

impl<const D: usize, const N: usize> Element<D, N> {
    /// The paper's update from λ = 0, multiplied through by k h² so that k may be 0.
    fn project(&self, step: &mut Substep<'_, D>) {
        let (h, drift) = (step.duration, &mut step.proposal.drift);
        let (mut rate, mut inverse_effective_mass) = (0.0, 0.0);
        for (&particle, gradient) in self.particles.iter().zip(&self.gradient) {
            rate += gradient.dot(drift[particle as usize]);
            inverse_effective_mass +=
                step.inverse_mass[particle as usize] * gradient.length_squared();
        }
        let force = self.stiffness * self.strain + self.damping * rate;
        let impulse =
            -h * force / (1.0 + h * (h * self.stiffness + self.damping) * inverse_effective_mass);
        for (&particle, &gradient) in self.particles.iter().zip(&self.gradient) {
            drift[particle as usize] += gradient * (impulse * step.inverse_mass[particle as usize]);
        }
    }
}

fn predicted<const D: usize>(step: &Substep<'_, D>, particle: u32) -> Vector<D> {
    step.positions[particle as usize] + step.proposal.drift[particle as usize] * step.duration
}

impl<const D: usize> Stage<D> for Xpbd<D> {
    fn open(&mut self, step: &mut Substep<'_, D>) {
        self.solids.open(step);
    }
}

impl<const D: usize> Integrator<D> for Xpbd<D> {
    fn propose(&mut self, step: &mut Substep<'_, D>) {
        self.predictor.propose(step);
        self.solids.begin(step);
        let links = step.model.links.iter().zip(step.rest_lengths);
        for (link, rest) in links.filter(|(link, _)| !link.is_rod()) {
            let span = Span::new(predicted(step, link.ends[1]) - predicted(step, link.ends[0]));
            let (strain, gradient) = (span.length - rest, [-span.direction, span.direction]);
            Element {
                particles: link.ends,
                strain,
                gradient,
                stiffness: link.stiffness,
                damping: link.damping,
            }
            .project(step);
        }
        for bend in &step.model.bends {
            let (strain, gradient) =
                BendAngle::at(bend.particles.map(|particle| predicted(step, particle))).strain();
            Element {
                particles: bend.particles,
                strain,
                gradient,
                stiffness: bend.stiffness,
                damping: bend.damping,
            }
            .project(step);
        }
        for hinge @ &Hinge { particles, stiffness, damping, .. } in &step.model.hinges {
            let (strain, gradient) =
                Dihedral::at(|k| predicted(step, particles[k])).strain(HalfAngle::of_rest(hinge));
            Element { particles, strain, gradient, stiffness, damping }.project(step);
        }
    }
}
