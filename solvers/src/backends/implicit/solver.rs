//! Keeps the bodies' plans, gathers them into islands, and solves those side by side.

use std::sync::{Mutex, PoisonError};

use sinew_core::{History, Link, Sensed, Stage, Substep, UnionFind, Vector};

use super::ImplicitCg;
use super::body::{self, Body};
use super::contact::{Contact, Listed, TAUT};
use super::island::{Effort, Island, Task, Workspace};
use super::parts::LeverTerm;
use crate::contact::ContactRow;
use crate::contact::lever::Levers;
use crate::elements::ElementMask;
use crate::linear::Matrix;

/// Most Newton iterations while a script is crushing something. Rods that cannot hold never converge.
const BLOCKED_ITERATIONS: u32 = 4;

/// m/s². With `TAUT`, a solid that stands on one particle then sinks by a tenth of its radius.
pub(super) const BORNE: f64 = 5.0;

/// Its contacts start at no more than this share of its tie's stiffness, which is twice that of the material behind
/// it. Stiffer ones between two solids would only cost iterations.
const BESIDE_TIE: f64 = 0.04;

/// Bodies in a piece of parallel work that does little with each.
const BODY_CHUNK: usize = 256;

pub(super) struct Solver<const D: usize> {
    settings: ImplicitCg,
    mask: ElementMask,
    /// Whether it takes BDF2's steps where it can.
    is_second_order: bool,
    bodies: Vec<Body<D>>,
    /// Each free particle's body, and its node there.
    places: Vec<[u32; 2]>,
    /// The generation that the bodies were planned for.
    planned_for: Option<u64>,
    /// Its own part of each particle's kick in this substep. The rest is a bounce's.
    kicks: Vec<Vector<D>>,
    /// One for each thread that has been at work at once.
    workspaces: Mutex<Vec<Workspace<D>>>,
    /// The lists of contacts that the last islands had, emptied.
    spare: Vec<Vec<Contact<D>>>,
}

impl<const D: usize> Stage<D> for Solver<D> {
    fn open(&mut self, step: &mut Substep<'_, D>) {
        if self.planned_for.replace(step.generation) != Some(step.generation) {
            self.bodies = body::plan(step, self.mask, &mut self.places);
        }
        self.bodies.iter_mut().for_each(|body| body.load(step));
        if self.is_second_order {
            step.warm.history.resize(step.positions.len(), History::default());
            self.take_jumps(step);
        }
        Effort::default().report(step.statistics);
    }

    fn close(&mut self, step: &mut Substep<'_, D>) {
        self.bodies.iter().for_each(|body| body.store(step));
    }

    fn sense(&self, step: &Substep<'_, D>, sensed: &mut Sensed<D>) {
        self.bodies
            .iter()
            .for_each(|body| body.store_pulls(step.model, &mut sensed.warm, step.duration));
    }
}

impl<const D: usize> Solver<D> {
    /// Backward Euler.
    pub fn first_order(settings: ImplicitCg, mask: ElementMask) -> Self {
        let (bodies, places, kicks, is_second_order) = Default::default();
        Self {
            settings,
            mask,
            is_second_order,
            bodies,
            places,
            planned_for: None,
            kicks,
            workspaces: Mutex::default(),
            spare: Vec::new(),
        }
    }

    /// BDF2, unless another integrator has the elasticity and only constraints are left.
    pub fn new(settings: ImplicitCg, mask: ElementMask) -> Self {
        Self { is_second_order: mask.elasticity, ..Self::first_order(settings, mask) }
    }

    /// Adds the model's jumps to the histories. One of an instant has been made with them.
    fn take_jumps(&self, step: &mut Substep<'_, D>) {
        let (model, mut jumps) = (step.model, step.model.jumps().to_vec());
        for rigid in
            self.bodies.iter().flat_map(|body| &body.rigids).filter(|_| !model.jumps().is_empty())
        {
            rigid.fit_jumps(step, &mut jumps);
        }
        let histories = step.warm.history.iter_mut().zip(jumps);
        histories
            .filter(|it| it.0.duration > f64::MIN_POSITIVE)
            .for_each(|(it, jump)| it.acceleration += jump);
    }

    pub fn is_second_order(&self) -> bool {
        self.is_second_order
    }

    /// Makes rigid a proposal that has gravity and the applied forces on each particle. It comes before all else in a substep.
    pub fn gather_rigids(&mut self, step: &mut Substep<'_, D>) {
        self.bodies.iter_mut().flat_map(|body| &mut body.rigids).for_each(|it| it.gather(step));
    }

    /// Starts a substep from a proposal that has gravity and the applied forces in it, and the `shifts` of any
    /// bounces.
    pub fn begin(&mut self, step: &Substep<'_, D>, shifts: &[Vector<D>]) {
        self.kicks.clear();
        self.kicks.resize(step.positions.len(), Vector::ZERO);
        let resistance = if self.mask.elasticity { step.sample().resistance() } else { Vec::new() };
        let history = if self.is_second_order { &step.warm.history[..] } else { &[] };
        step.exec.chunks(&mut self.bodies, BODY_CHUNK, |_, bodies| {
            for body in bodies {
                body.begin(step, &resistance, history, shifts, self.settings.rod_tolerance);
            }
        });
    }

    /// Takes in other stages' changes to the proposal, and returns the greatest as a share of a radius.
    pub fn follow(&mut self, step: &Substep<'_, D>) -> f64 {
        let follow = |body: &mut Body<D>| body.follow(step) * f64::from(body.has_elements());
        self.bodies.iter_mut().map(follow).fold(0.0, f64::max)
    }

    /// Gives each free particle the most tension over length, in N/m, that a link at it had in the last substep.
    /// Any link may be about to bear the heaviest particle of its body, so that is the least.
    ///
    /// Returns the kilograms of the heaviest body.
    pub fn measure_tautness(&self, step: &Substep<'_, D>, tautness: &mut Vec<f64>) -> f64 {
        tautness.clear();
        tautness.resize(step.positions.len(), 0.0);
        let (model, gravity) = (step.model, step.model.gravity.length());
        for body in &self.bodies {
            let weight = gravity * body.own_masses().fold(0.0, f64::max);
            // A particle of a solid may bear all of it.
            let mass = body.total;
            for (i, tie) in body.tied().map(|(i, tie)| (i as usize, tie)) {
                tautness[i] = (BESIDE_TIE * tie / TAUT).min(BORNE * mass / model.radius[i]);
            }
            for (link, impulse) in body.tensions() {
                let Link { ends, rest, .. } = model.links[link as usize];
                let tension = weight.max(impulse / step.duration);
                for end in ends.map(|end| end as usize) {
                    tautness[end] = tautness[end].max(tension / rest.max(model.radius[end]));
                }
            }
        }
        self.bodies.iter().fold(0.0, |most: f64, body| most.max(body.total))
    }

    /// Has the island of a new row solved again.
    pub fn disturb(&mut self, row: &ContactRow<D>) {
        self.bodies[self.places[row.particles[0] as usize][0] as usize].is_due = true;
    }

    /// The same for an impact, in a substep of this `duration`.
    pub fn strike(&mut self, row: &ContactRow<D>, duration: f64) {
        row.particles()
            .for_each(|i| self.bodies[self.places[i as usize][0] as usize].strike(duration));
        self.disturb(row);
    }

    /// Solves each island that has a body due, and writes the answers to the proposal and the rows.
    pub fn solve(&mut self, step: &mut Substep<'_, D>, listed: &mut [Listed<D>]) {
        step.timed("implicit_solve", |step| self.solve_islands(step, listed, 1.0));
    }

    /// The same with rows so stiff that a body's own residual is only this `share` of theirs.
    pub fn solve_stiff(&mut self, step: &mut Substep<'_, D>, listed: &mut [Listed<D>], share: f64) {
        step.timed("implicit_solve", |step| self.solve_islands(step, listed, share));
    }

    fn solve_islands(&mut self, step: &mut Substep<'_, D>, listed: &mut [Listed<D>], share: f64) {
        let mut islands = gather(step, &mut self.bodies, &self.places, listed, &mut self.spare);
        let most = if step.is_blocked { BLOCKED_ITERATIONS } else { u32::MAX };
        let settings =
            ImplicitCg { iterations: self.settings.iterations.min(most), ..self.settings };
        let task = Task {
            exec: step.exec,
            settings: &settings,
            cg_tolerance: share * settings.tolerance,
            duration: step.duration,
            tables: &step.model.elements,
            is_second_order: self.is_second_order,
        };
        let efforts = step.exec.chunks(&mut islands, 1, |_, islands| {
            let workspaces = || self.workspaces.lock().unwrap_or_else(PoisonError::into_inner);
            let (mut work, mut effort) =
                (workspaces().pop().unwrap_or_default(), Effort::default());
            islands[0].solve(task, &mut work, &mut effort);
            workspaces().push(work);
            effort
        });
        if let Some(effort) = efforts.into_iter().reduce(Effort::join) {
            effort.report(step.statistics);
            step.is_unsolved |= effort.has_failed();
        }
        self.spare.clear();
        for mut island in islands.into_iter().rev() {
            for (_, body) in island.bodies {
                body.answer(step, |step, i, history| {
                    step.proposal.drift[i] = history.drift;
                    if self.is_second_order {
                        let bounce = step.proposal.kick[i] - self.kicks[i];
                        self.kicks[i] = history.velocity - history.drift;
                        step.proposal.kick[i] = self.kicks[i] + bounce;
                        // As the commit will round it.
                        let velocity = history.drift + step.proposal.kick[i];
                        step.warm.history[i] =
                            History { velocity, drift: history.drift + bounce, ..history };
                    }
                });
            }
            for Contact { row, spring, source, .. } in island.contacts.drain(..) {
                (listed[source].row.impulse, listed[source].spring) = (row.impulse, spring);
            }
            self.spare.extend(Some(island.contacts).filter(|it| it.capacity() > 0));
        }
    }
}

/// The islands that have a body due, with their bodies and contacts in order. They use the `spare` lists again.
fn gather<'a, const D: usize>(
    step: &Substep<'_, D>,
    bodies: &'a mut [Body<D>],
    places: &[[u32; 2]],
    listed: &[Listed<D>],
    spare: &mut Vec<Vec<Contact<D>>>,
) -> Vec<Island<'a, D>> {
    let body_of = |particle: u32| places[particle as usize][0];
    let mut sets = UnionFind::new(bodies.len());
    for Listed { row, .. } in listed {
        row.particles()
            .for_each(|particle| sets.join(body_of(row.particles[0]), body_of(particle)));
    }
    let (mut islands, mut island_of) = (Vec::new(), vec![None; bodies.len()]);
    for (_, index) in bodies.iter().zip(0..).filter(|(body, _)| body.is_due) {
        island_of[sets.find(index) as usize].get_or_insert_with(|| {
            islands.push(Island::default());
            islands.len() - 1
        });
    }
    // Each body's place in its island, and its first node there.
    let mut seats = vec![(0, 0); bodies.len()];
    for (body, index) in bodies.iter_mut().zip(0..) {
        island_of[index as usize] = island_of[sets.find(index) as usize];
        if let Some(island) = island_of[index as usize].map(|island| &mut islands[island]) {
            let first = island.nodes;
            seats[index as usize] = (island.bodies.len() as u32, first);
            island.nodes += body.free_particles().len() as u32;
            island.bodies.push((first, body));
        }
    }
    for (source, &Listed { mut row, pair, spring, .. }) in listed.iter().enumerate() {
        let Some(island) = island_of[body_of(row.particles[0]) as usize] else { continue };
        let (mut bodies, island) = ([0; 4], &mut islands[island]);
        if island.contacts.is_empty() {
            island.contacts = spare.pop().unwrap_or_default();
        }
        let first_lever = island.levers.len() as u32;
        for &lever in Levers::fit(step, pair, &mut row).iter() {
            let [body, node] = places[lever.spin as usize];
            let (seat, first) = seats[body as usize];
            let rigid = island.bodies[seat as usize].1.rigid_with(lever.spin);
            island.levers.push(LeverTerm {
                lever,
                body: seat,
                rigid,
                node: first + node,
                velocity: Vector::ZERO,
                jacobian: Matrix::ZERO,
            });
        }
        for k in 0..=D {
            let [body, node] = places[row.particles[k] as usize];
            let (seat, first) = seats[body as usize];
            (bodies[k], row.particles[k]) = (seat, first + node);
        }
        island.contacts.push(Contact::new(
            row,
            spring,
            source,
            bodies,
            first_lever..island.levers.len() as u32,
        ));
    }
    islands
}
