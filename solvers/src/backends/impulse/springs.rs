//! Symplectic Euler: gravity, the applied forces, and the pull of springs and bends where they are.
//!
//! Dashpots are left to the velocity filter, which takes them implicitly as the paper does. Taken
//! here, a little damping on a stiff spring would cost ten times the substeps. So is all of a body
//! that rings too fast to follow: at that substep its springs are nearly rods.

use std::array::from_fn;

use sinew_core::lanes::{Eight, Lanes, WIDTH};
use sinew_core::{
    Bend, Integrator, Model, Sensed, Span, Spans, Stage, Substep, Topology, Vector, View,
    bend_forces, with_lanes,
};

use crate::elements::{modes_at, modes_at_rest, solved_whole};
use crate::stepping::Predictor;

/// The fastest ringing that substeps are taken for, in rad/s.
const FASTEST: f64 = 24_000.0;

/// Radians of it in a substep. Symplectic Euler is stable up to 2, and the rest is room for bends
/// that stiffen within a tick as their links shorten.
const RADIANS: f64 = 1.5;

/// The most radians that are followed in a substep whose length the scene gives.
const STABLE: f64 = 1.8;

/// Whether each body rings too fast to follow, or is [solved whole](solved_whole).
pub(super) fn too_stiff<const D: usize>(model: &Model<D>, topology: &Topology) -> Vec<bool> {
    let modes = modes_at_rest(model, topology);
    let fastest = model.substeps.map_or(FASTEST, |given| STABLE * model.rate * f64::from(given));
    let is_fast = |&particle: &u32| modes[particle as usize].frequency > fastest;
    let bodies = topology.bodies.iter().zip(solved_whole(model, topology));
    bodies.map(|(body, is_taken)| is_taken || body.iter().any(is_fast)).collect()
}

/// The substeps a second that the other bodies need.
pub(super) fn rate<const D: usize>(view: &View<'_, D>) -> f64 {
    let (modes, too_stiff) =
        (modes_at(view.model, &view.state.positions), too_stiff(view.model, view.topology));
    let followed = |&i: &usize| !too_stiff[view.topology.body[i] as usize];
    (0..modes.len()).filter(followed).map(|i| modes[i].frequency / RADIANS).fold(0.0, f64::max)
}

#[derive(Default)]
pub(super) struct Springs<const D: usize> {
    predictor: Predictor<D>,
    /// The springs that it answers for and that can move, by index.
    links: Vec<u32>,
    /// The particles and stiffness of such bends, eight abreast. A spare lane has no stiffness.
    bends: Vec<([[u32; WIDTH]; 3], Eight)>,
    /// The generation that those were listed for.
    planned_for: Option<u64>,
}

impl<const D: usize> Stage<D> for Springs<D> {
    /// The warm start has each link's whole tension, of which the filter needs its own part.
    fn open(&mut self, step: &mut Substep<'_, D>) {
        if self.planned_for.replace(step.generation) != Some(step.generation) {
            self.plan(step);
        }
        for index in self.links.iter().map(|&index| index as usize) {
            let (link, rest) =
                (&step.model.links[index], step.warm.tensions[index] - tension(step, index).0);
            let is_filtered = link.damping > 0.0 || link.max_strain.is_finite();
            step.warm.tensions[index] = if is_filtered { rest } else { 0.0 };
        }
    }

    fn close(&mut self, step: &mut Substep<'_, D>) {
        for index in self.links.iter().map(|&index| index as usize) {
            step.warm.tensions[index] += tension(step, index).0;
        }
    }

    fn sense(&self, step: &Substep<'_, D>, sensed: &mut Sensed<D>) {
        for index in self.links.iter().map(|&index| index as usize) {
            sensed.warm.tensions[index] += tension(step, index).0;
        }
    }
}

/// The newtons of a link's spring where it is, and its direction.
#[inline]
fn tension<const D: usize>(step: &Substep<'_, D>, index: usize) -> (f64, Vector<D>) {
    let link = &step.model.links[index];
    let [a, b] = link.ends.map(|end| step.positions[end as usize]);
    let span = Span::new(b - a);
    (link.stiffness * (span.length - step.rest_lengths[index]), span.direction)
}

impl<const D: usize> Springs<D> {
    fn plan(&mut self, step: &Substep<'_, D>) {
        let (model, too_stiff) = (step.model, too_stiff(step.model, step.topology));
        let is_ours = |particles: &[u32]| {
            !too_stiff[step.topology.body[particles[0] as usize] as usize]
                && particles.iter().any(|&i| step.inverse_mass[i as usize] > 0.0)
        };
        let links = model.links.live().filter(|(_, link)| !link.is_rod() && is_ours(&link.ends));
        self.links = links.map(|(index, _)| index).collect();
        let bends =
            model.bends.live().filter(|(_, bend)| bend.stiffness > 0.0 && is_ours(&bend.particles));
        let abreast = |eight: &[&Bend]| {
            let particles = from_fn(|k| from_fn(|lane| eight[lane % eight.len()].particles[k]));
            (particles, Eight(from_fn(|lane| eight.get(lane).map_or(0.0, |it| it.stiffness))))
        };
        self.bends = Vec::from_iter(bends.map(|it| it.1)).chunks(WIDTH).map(abreast).collect();
    }
}

impl<const D: usize> Integrator<D> for Springs<D> {
    fn propose(&mut self, step: &mut Substep<'_, D>) {
        self.predictor.propose(step);
        let (model, h, positions) = (step.model, step.duration, step.positions);
        let at = |particle: u32| positions[particle as usize];
        let push = |step: &mut Substep<'_, D>, particle: u32, impulse: Vector<D>| {
            step.proposal.drift[particle as usize] +=
                impulse * step.inverse_mass[particle as usize];
        };
        for index in self.links.iter().map(|&index| index as usize) {
            let ([a, b], (tension, direction)) = (model.links[index].ends, tension(step, index));
            push(step, a, direction * (h * tension));
            push(step, b, direction * (-h * tension));
        }
        with_lanes!(zero => for (particles @ [a, b, c], stiffness) in &self.bends {
            let middle = zero.gather(b, at);
            let (first, second) = (Spans::new(middle - zero.gather(a, at)), Spans::new(zero.gather(c, at) - middle));
            let (directions, inverses) = ([first.direction, second.direction], [first.inverse_length, second.inverse_length]);
            let impulses = bend_forces(directions, inverses, zero.load(stiffness) * h, None);
            for k in 0..3 {
                let impulses = impulses[k].pack();
                for lane in 0..WIDTH {
                    push(step, particles[k][lane], impulses.get(lane));
                }
            }
        });
    }
}
