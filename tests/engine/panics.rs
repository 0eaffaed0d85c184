//! A plugin that catches a stage's panic and calls it again cannot make it write out of bounds.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use sinew_core::{
    Blueprint, Constraint, ContactResponse, ContactScheme, Executor, Mix, Object, Particle, Shape,
    Stage, Substep, Surface, Vector, World,
};
use sinew_solvers::{Projection, SequentialImpulse};

/// Counts the calls that were refused.
struct Stubborn(Arc<AtomicU32>);

/// Finds the contacts, and then asks twice for them to be finished on too few particles.
struct Response(Box<dyn ContactResponse<2>>, Arc<AtomicU32>);

impl ContactScheme<2> for Stubborn {
    fn response(&self) -> Box<dyn ContactResponse<2>> {
        Box::new(Response(SequentialImpulse::default().response(), self.0.clone()))
    }
}

impl Stage<2> for Response {
    fn open(&mut self, step: &mut Substep<'_, 2>) {
        self.0.open(step);
    }
}

impl ContactResponse<2> for Response {
    fn respond(&mut self, step: &mut Substep<'_, 2>, all: &mut [Box<dyn Constraint<2>>]) -> bool {
        let swept = self.0.respond(step, all);
        // A repair leaves the schedule to be planned again, which the short list makes fail.
        step.proposal.drift[1] = Vector([0.0, -1e3]);
        step.surroundings.survey(&step.proposal.drift);
        let hazards = step.surroundings.hazards();
        let drift = std::mem::replace(&mut step.proposal.drift, vec![Vector::ZERO]);
        let kick = std::mem::replace(&mut step.proposal.kick, vec![Vector::ZERO]);
        let _ = catch_unwind(AssertUnwindSafe(|| self.0.repair(step, &hazards, all)));
        let again = catch_unwind(AssertUnwindSafe(|| self.0.finish(step)));
        let cause = again.err().and_then(|cause| cause.downcast::<String>().ok());
        let is_refused = cause.is_some_and(|cause| cause.contains("index out of bounds"));
        self.1.fetch_add(is_refused.into(), Ordering::Relaxed);
        (step.proposal.drift, step.proposal.kick) = (drift, kick);
        swept
    }
}

#[test]
fn contacts_whose_planning_panicked_are_planned_again_before_they_are_solved() {
    let surface = Surface::new(0.01, 0.0, 0.9);
    let (mut beads, mut floor) = (Object::new("beads", surface), Object::new("floor", surface));
    beads
        .part
        .particles
        .extend([[0.0, 1.0], [1.0, 0.021]].map(|at| Particle::free(Vector(at), 1.0)));
    beads.part.particles[1].velocity = Vector([0.0, -1.0]);
    floor.shape = Some(Shape::Plane { point: Vector::ZERO, normal: Vector::axis(1) });
    let mut blueprint = Blueprint::default();
    (blueprint.objects, blueprint.substeps) = (vec![beads, floor], Some(1));

    let (refusals, mut mix) = (Arc::default(), Mix::new(Arc::new(Projection::default())));
    mix.contact = Some(vec![Arc::new(Stubborn(Arc::clone(&refusals)))]);
    World::new(&blueprint, mix, Executor::serial()).unwrap().step(&[]).unwrap();
    assert_eq!(refusals.load(Ordering::Relaxed), 1);
}
