//! Whether the forces balance each particle's change of momentum in the last substep.
//!
//! ```text
//! r = f(x₀) − m (v₁ − v₀) / h
//!
//! imbalance = Σ (|r| − doubt) / Σ (|loads| + |m a|)         drain = Σ r · (v₀ + v₁) / 2
//! ```
//!
//! A method may take its forces from any moment of the substep, and the doubt is what that can explain. A
//! leapfrog takes them from the start, and then keeps energy and spin. Its r is thus its own doing, and the power
//! of that is what it drains. So is the power of any pull that a spring takes from later in the substep.
//! The error is the share of the motion that this would take in `HORIZON`. That
//! supposes that the method goes on as it is, so it is asked only of one that has done so all through the tick.
//!
//! Strands and networks are checked while they touch nothing, or are taut.

use std::collections::BTreeSet;

use super::{ErrorKind, StepError, Tick};
use crate::collision::neighbours::Scope;
use crate::limits::MAX_NODES;
use crate::{AnyElement, Link, Pair, Sample, TOUCH, Vector, at_nodes};

/// Seconds.
const HORIZON: f64 = 5.0;

/// Seconds of a multistep method's loss that are counted. It comes in bursts, as at the crack of a whip.
const BURST: f64 = 0.1;

/// It is not counted in substeps shorter than this, in seconds. A thrashing rope loses too much at any length.
const SHORTEST: f64 = 1.0 / 7_680.0;

/// With no weight, that loss is weighed against at least the motion of this many radii a second.
const STIR: f64 = 15.0;

/// Real losses are never known so well as the tolerance asks. A drain counts against this many times them.
const DOUBT: f64 = 10.0;

/// A link is taut from this h² × tension / (mass × length). No explicit method is then stable.
const TAUT: f64 = 0.5;

/// A pair that closes by this share of its thickness in a substep may have had an impact.
const CLOSING: f64 = 1e-3;

/// Loads that give less than this acceleration, in m/s², are the least that an imbalance is weighed against.
const LEAST_LOAD: f64 = 1.0;

#[derive(Clone, Copy, Default)]
struct Sums {
    is_checked: bool,
    has_contacts: bool,
    is_taut: bool,
    /// Newtons.
    imbalance: f64,
    loads: f64,
    /// Watts: the method's, and those of real forces.
    drain: f64,
    losses: f64,
}

struct Balance<'a, 't, const D: usize> {
    tick: &'a Tick<'t, D>,
    assembly_of: &'a [u32],
    assemblies: Vec<Sums>,
    /// Each particle's r, and its doubt.
    residuals: Vec<(Vector<D>, f64)>,
}

/// The imbalance and the drain. `motion` is each assembly's.
pub(super) fn errors<const D: usize>(tick: &Tick<'_, D>, motion: &[[f64; 2]]) -> [StepError; 2] {
    let (assembly_of, members) = tick.topology.assemblies();
    let assemblies = vec![Sums::default(); motion.len()];
    let mut balance = Balance { tick, assembly_of, assemblies, residuals: Vec::new() };
    // The impulses of a repair are not in the warm start.
    if !tick.has_tensions || tick.report.repairs > 0 || !balance.choose() {
        return [StepError::NONE; 2];
    }
    balance.residuals = vec![(Vector::ZERO, 0.0); assembly_of.len()];
    balance.add_loads();
    balance.add_elements();
    for i in tick.free() {
        let ((residual, doubt), mean) = (balance.residuals[i], balance.mean_velocity(i));
        let sums = balance.of(i as u32);
        sums.imbalance += (residual.length() - doubt).max(0.0);
        sums.drain += residual.dot(mean);
    }

    let model = tick.model;
    let rest = tick.free().map(|i| model.mass[i] * model.gravity.length() * model.radius[i]);
    let energy = rest.sum::<f64>() + motion.iter().map(|[_, kinetic]| kinetic).sum::<f64>();
    let errors = |assemblies: &[Sums]| {
        let checked = || assemblies.iter().zip(members.iter()).filter(|(sums, _)| sums.is_checked);
        let imbalances = checked().map(|(sums, members)| {
            tick.at(members[0], ErrorKind::Balance, sums.imbalance / sums.loads)
        });
        let flying = checked().filter(|(sums, members)| {
            tick.last.is_staggered && !sums.has_contacts && !will_land(tick, members)
        });
        let drains = flying.map(|(sums, members)| {
            let size = HORIZON * sums.drain / (energy + DOUBT * HORIZON * sums.losses);
            tick.at(
                members[0],
                if size < 0.0 { ErrorKind::Gain } else { ErrorKind::Drain },
                size.abs(),
            )
        });
        [StepError::worst(imbalances), StepError::worst(drains)]
    };
    if errors(&balance.assemblies).iter().any(|it| !tick.is_negligible(it.size)) {
        balance.excuse_the_struck();
    }
    errors(&balance.assemblies)
}

impl<const D: usize> Tick<'_, D> {
    /// The share of the motion that a multistep method would take in `BURST`, if it took these `joules` in the tick
    /// and nothing touches.
    pub(crate) fn share_lost(&self, joules: f64) -> f64 {
        let model = self.model;
        if joules == 0.0 || self.last.duration < SHORTEST || !self.end.warm.contacts.is_empty() {
            return 0.0;
        }
        let least = self.free().map(|i| {
            model.mass[i]
                * model.radius[i]
                * (model.gravity.length() + STIR * STIR * model.radius[i])
        });
        let kinetic: f64 = self.inner_motion().iter().map(|[_, kinetic]| kinetic).sum();
        BURST * model.rate * joules / (least.sum::<f64>() + kinetic)
    }
}

/// Whether an assembly falls among things that touch, and so has far less than the horizon in which to lose anything.
fn will_land<const D: usize>(tick: &Tick<'_, D>, members: &[u32]) -> bool {
    let is_pinned = members.iter().any(|&i| tick.model.pinned[i as usize]);
    !is_pinned && tick.model.gravity != Vector::ZERO && !tick.end.warm.contacts.is_empty()
}

impl<const D: usize> Balance<'_, '_, D> {
    fn of(&mut self, particle: u32) -> &mut Sums {
        &mut self.assemblies[self.assembly_of[particle as usize] as usize]
    }

    fn mean_velocity(&self, i: usize) -> Vector<D> {
        (self.tick.last.velocities[i] + self.tick.end.velocities[i]) * 0.5
    }

    /// Marks the assemblies that are to be checked, and says whether there are any.
    fn choose(&mut self) -> bool {
        let Tick { model, end, last, inverse_mass, .. } = *self.tick;
        let touched = end.warm.contacts.iter().flat_map(|contact| contact.pair.particles());
        touched.for_each(|particle| self.of(particle).has_contacts = true);
        for (index, &Link { ends: [a, b], rest, .. }) in model.links.live() {
            let mobility = inverse_mass[a as usize] + inverse_mass[b as usize];
            let swing = end.warm.tensions[index as usize].abs() * last.duration * last.duration;
            let sums = self.of(a);
            sums.is_taut |= swing * mobility > TAUT * rest;
            sums.is_checked |= mobility > 0.0 && (sums.is_taut || !sums.has_contacts);
        }
        let others =
            model.elements.iter().flat_map(|table| table.live().map(|(_, nodes)| nodes[0]));
        let hinges = model.hinges.live().map(|(_, hinge)| hinge.particles[0]);
        let rigids = model.rigids.iter().map(|body| body.particles.start);
        others
            .chain(hinges)
            .chain(rigids)
            .chain(model.rods.iter().map(|rod| rod.links[0].ends[0]))
            .for_each(|particle| self.of(particle).is_checked = false);
        self.assemblies.iter().any(|sums| sums.is_checked)
    }

    fn push(&mut self, particle: u32, force: Vector<D>, later: Vector<D>) {
        let (residual, doubt) = &mut self.residuals[particle as usize];
        (*residual, *doubt) = (*residual + force, *doubt + (later - force).length());
    }

    /// Inertia, gravity, the applied forces, grabs and contacts.
    fn add_loads(&mut self) {
        let tick @ &Tick { model, end, last, .. } = self.tick;
        let (positions, velocities) = (&last.positions[..], &last.velocities[..]);
        let later =
            Sample { time: last.time + last.duration, duration: last.duration, ..tick.sample(end) };
        let samples = [Sample { time: last.time, positions, velocities, ..later }, later];
        let applied = samples.map(|sample| tick.applied_forces(sample));
        for i in tick.free() {
            let [force, later] = [applied[0][i], applied[1][i]];
            let inertia = (velocities[i] - end.velocities[i]) * (model.mass[i] / last.duration);
            let (weight, power) = (model.gravity * model.mass[i], force.dot(self.mean_velocity(i)));
            self.push(i as u32, weight + inertia, weight);
            // A multistep method's acceleration is partly that of the substeps before.
            if !last.is_staggered {
                let earlier = (velocities[i] - tick.start.velocities[i]).length();
                let jump = model.jumps().get(i).copied().unwrap_or_default();
                let before = tick.start.warm.history.get(i).filter(|_| tick.report.substeps == 1);
                let before = before.map_or(0.0, |it| (it.acceleration + jump).length());
                self.residuals[i].1 += model.mass[i] * (earlier / last.duration + before);
            }
            self.push(i as u32, force, later);
            let sums = self.of(i as u32);
            sums.loads +=
                weight.length() + inertia.length() + force.length() + LEAST_LOAD * model.mass[i];
            sums.losses += power.abs();
        }
        let motion = tick.last_motion();
        for contact in &end.warm.contacts {
            if contact.pair.particles().any(|particle| self.of(particle).is_checked) {
                let weights = [motion.start, motion.end]
                    .map(|at| contact.pair.weights(at.closest(contact.pair).along));
                let slots = contact.pair.slots().into_iter().enumerate();
                for (k, node) in slots.filter(|&(_, node)| (node as usize) < positions.len()) {
                    self.push(node, contact.force * weights[0][k], contact.force * weights[1][k]);
                    self.of(node).loads += contact.force.length() * weights[0][k].abs();
                }
            }
        }
    }

    /// The links by the tensions that were found for them, and the bends by their law.
    fn add_elements(&mut self) {
        let Tick { model, end, last, .. } = *self.tick;
        for (index, link @ &Link { ends: [a, b], damping, .. }) in model.links.live() {
            if self.of(a).is_checked {
                let [pull, later] = [&last.positions, &end.positions].map(|at| {
                    (at[b as usize] - at[a as usize]).direction()
                        * end.warm.tensions[index as usize]
                });
                self.push(a, pull, later);
                self.push(b, -pull, -later);
                let parting = self.mean_velocity(b as usize) - self.mean_velocity(a as usize);
                let rate = pull.direction().dot(parting);
                self.of(a).losses += damping * rate * rate;
                self.of(a).drain += self.late_power(index as usize, link);
            }
        }
        for (_, bend) in model.bends.live().filter(|(_, it)| it.stiffness + it.damping > 0.0) {
            let nodes = &bend.particles;
            if self.of(nodes[0]).is_checked {
                let forces = |positions: &[Vector<D>], velocities: &[Vector<D>]| {
                    let (at, mut forces) =
                        (at_nodes(nodes, |i| positions[i]), [Vector::ZERO; MAX_NODES]);
                    bend.node_forces(&at, &at_nodes(nodes, |i| velocities[i]), &mut forces);
                    forces
                };
                let first = forces(&last.positions, &last.velocities);
                let later = forces(&end.positions, &end.velocities);
                (0..3).for_each(|k| self.push(nodes[k], first[k], later[k]));
            }
        }
    }

    /// The watts that a spring takes by pulling as it would later in the substep, and not as at its start. What a limit adds is a
    /// real loss, and what a muscle or a winch does is not known.
    fn late_power(&self, index: usize, link: &Link) -> f64 {
        let Tick { end, last, .. } = *self.tick;
        if link.is_rod() || end.rest_lengths[index] != link.rest {
            return 0.0;
        }
        let [a, b] = link.ends.map(|end| end as usize);
        let [before, now] = [&last.positions, &end.positions].map(|at| (at[b] - at[a]).length());
        let (rate, whole) = ((now - before) / last.duration, link.stiffness * (now - before));
        let late =
            end.warm.tensions[index] - link.damping * rate - link.stiffness * (before - link.rest);
        (late * rate).min(whole * rate).max(0.0)
    }

    /// The impulse of an impact is not in the warm start, so what may have had one cannot be checked.
    fn excuse_the_struck(&mut self) {
        let Tick { exec, model, topology, lists, end, last, .. } = *self.tick;
        let motion = self.tick.last_motion();
        let known = BTreeSet::from_iter(end.warm.contacts.iter().map(|contact| contact.pair));
        let note = |struck: &mut Vec<u32>, pair: Pair| {
            let (thickness, mut particles) = (model.thickness(pair), pair.particles());
            if particles.any(|i| self.assemblies[self.assembly_of[i as usize] as usize].is_checked)
                && !known.contains(&pair)
                && !topology.is_excluded(pair)
                && let Some(closest) = motion.first_approach(pair, TOUCH * thickness)
            {
                let velocity =
                    |node: u32| last.velocities.get(node as usize).copied().unwrap_or_default();
                let [first, second] = pair.at_places(closest.along, velocity);
                let closing = closest.normal.dot(second - first) * last.duration;
                if self.tick.is_scripted || closing > CLOSING * thickness {
                    struck.extend(pair.particles());
                }
            }
        };
        for particle in lists.scan(exec, Scope::All, note).concat() {
            self.of(particle).is_checked = false;
        }
    }
}
