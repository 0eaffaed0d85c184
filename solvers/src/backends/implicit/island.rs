//! Newton's method on one island: some bodies and the contacts among them.

use sinew_core::{ElementTable, Executor, Statistics, Vector};

use super::ImplicitCg;
use super::contact::Contact;
use super::link::Misfit;
use super::parts::{self, LeverTerm, Linearised, Part, Placed, span, stretch, turned};
use crate::linear::{Matrix, Parts, Pcg, System, add, dot, get};

/// Contacts in a piece of parallel work.
const CHUNK: usize = 512;

/// Most radians that one iteration turns a link through. Its linearisation is poor past that.
pub(super) const MOST_TURN: f64 = 0.5;

/// The greatest share of its residual that a linear solve may leave.
const LOOSEST: f64 = 0.3;

/// A step is taken whole unless the energy rises at its end by this share of how it fell at first.
const OVERSHOOT: f64 = 0.5;

/// Halvings in the search along a step that is not.
const SEARCH_STEPS: u32 = 8;

/// A solve is given up after this many iterations that do not lower its least error ...
const PATIENCE: u32 = 12;

/// ... to this share.
const PROGRESS: f64 = 0.9;

/// Share of the tolerance that the contacts must meet in the mean. An error that they all share
/// does not cancel, and would push a body down a slope.
const TYPICAL: f64 = 0.15;

/// Changes of velocity below this, in m/s, are not worth resolving.
const STILL: f64 = 1e-7;

/// What a solve is given besides its island.
#[derive(Clone, Copy)]
pub(super) struct Task<'a, const D: usize> {
    pub exec: &'a Executor,
    pub settings: &'a ImplicitCg,
    /// The share of its residual that the first linear solve may leave.
    pub cg_tolerance: f64,
    pub duration: f64,
    pub tables: &'a [ElementTable<D>],
    pub is_second_order: bool,
}

/// The work of some solves.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    iterations: u64,
    most_iterations: u32,
    cg_iterations: u64,
    unconverged: u64,
    residual: f64,
    rod_error: f64,
}

impl Effort {
    pub fn join(self, other: Self) -> Self {
        Self {
            iterations: self.iterations + other.iterations,
            most_iterations: self.most_iterations.max(other.most_iterations),
            cg_iterations: self.cg_iterations + other.cg_iterations,
            unconverged: self.unconverged + other.unconverged,
            residual: self.residual.max(other.residual),
            rod_error: self.rod_error.max(other.rod_error),
        }
    }

    /// Whether a solve left more error in a velocity than the substep changes any by.
    pub fn has_failed(&self) -> bool {
        self.unconverged > 0 && self.residual > 1.0
    }

    pub fn report(&self, statistics: &mut Statistics) {
        statistics.count("newton_iterations", self.iterations);
        statistics.peak("most_newton_iterations", self.most_iterations.into());
        statistics.count("cg_iterations", self.cg_iterations);
        statistics.count("unconverged_solves", self.unconverged);
        statistics.peak("worst_residual", self.residual);
        statistics.peak("worst_rod_error", self.rod_error);
    }
}

/// Vectors that one solve after another can use.
#[derive(Default)]
pub(super) struct Workspace<const D: usize> {
    pcg: Pcg,
    parts: Vec<Part<D>>,
    /// How many unknowns each of those has.
    lengths: Vec<usize>,
    /// The impulse that each node lacks, and the same without the contacts'.
    residual: Vec<f64>,
    elastic_residual: Vec<f64>,
    product: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Island<'a, const D: usize> {
    pub bodies: Vec<Placed<'a, D>>,
    pub contacts: Vec<Contact<D>>,
    pub levers: Vec<LeverTerm<D>>,
    pub nodes: u32,
}

/// Calls `work` on each part, with its bodies and its stretch of these `vectors`.
fn each_part<'a, R: Send, const D: usize, const N: usize>(
    exec: &Executor,
    parts: &mut [Part<D>],
    mut bodies: &mut [Placed<'a, D>],
    mut vectors: [&mut [f64]; N],
    work: impl Fn(&mut Part<D>, &mut [Placed<'a, D>], [&mut [f64]; N]) -> R + Sync,
) -> Vec<R> {
    let mut pieces = Vec::from_iter(parts.iter_mut().map(|part| {
        let own = bodies.split_off_mut(..part.bodies.len()).unwrap_or(&mut []);
        let length = D * part.nodes.len();
        (part, own, vectors.each_mut().map(|it| it.split_off_mut(..length).unwrap_or(&mut [])))
    }));
    exec.chunks(&mut pieces, 1, |_, pieces| {
        let (part, bodies, vectors) = &mut pieces[0];
        work(part, bodies, vectors.each_mut().map(|it| &mut **it))
    })
}

impl<const D: usize> Island<'_, D> {
    /// Leaves the answer in the bodies' drift and the contacts' impulses.
    pub fn solve(&mut self, task: Task<'_, D>, work: &mut Workspace<D>, effort: &mut Effort) {
        if let ([(_, body)], []) = (&mut self.bodies[..], &self.contacts[..])
            && !body.has_elements()
        {
            return body.take_goal(task.is_second_order);
        }
        // Momentum passes whole between bodies only if they share a formula.
        let is_second_order = self.bodies.iter().all(|(_, body)| body.is_second_order());
        if !is_second_order {
            self.bodies.iter_mut().for_each(|(_, body)| body.drop_order(task.duration));
        }
        if self.contacts.iter().any(|contact| !contact.is_new) {
            self.bodies.iter_mut().for_each(|(_, body)| body.guess_for_contact());
        }
        parts::divide(&self.bodies, &self.contacts, &mut work.parts);
        work.lengths.clear();
        work.lengths.extend(work.parts.iter().map(|part| D * part.nodes.len()));
        self.converge(task, work, effort);
        let is_cushioned = |&body: &u32| self.bodies[body as usize].1.is_cushioned(task.duration);
        let is_impact = |it: &Contact<D>| {
            it.is_new && it.row.impulse[0] > 0.0 && !it.bodies[..=D].iter().all(is_cushioned)
        };
        if self.contacts.iter().any(is_impact)
            || self.bodies.iter().any(|(_, body)| body.has_stopped())
        {
            self.bodies.iter_mut().for_each(|(_, body)| body.strike(task.duration));
            if is_second_order {
                self.converge(task, work, effort);
            }
        }
    }

    fn converge(&mut self, task: Task<'_, D>, work: &mut Workspace<D>, effort: &mut Effort) {
        let settings = task.settings;
        let (mut least, mut least_at, mut stride) = (f64::INFINITY, 0, f64::INFINITY);
        for iteration in 1..=settings.iterations {
            let whole = self.linearise(task, work);
            let stretches = Parts { exec: task.exec, lengths: &work.lengths };
            let system = Linearised {
                stretches,
                parts: &work.parts,
                bodies: &self.bodies,
                levers: &self.levers,
            };
            // Each step is shorter than the last, so a greater share of it is no greater an error. With a solid, whose factors
            // may be old, that would only add iterations.
            let loosest = if system.may_overshoot() { 0.0 } else { LOOSEST };
            let tolerance = (task.cg_tolerance / stride).min(loosest).max(task.cg_tolerance);
            let (count, left) =
                work.pcg.solve(&system, &work.residual, tolerance, settings.cg_iterations);
            self.conserve_momentum(&mut work.pcg, whole);
            let most = self.most_share(task, &work.pcg.solution);
            let share = self.search(task, work, most);
            let [residual, rod_error, length] = self.advance(task, work, share, (count, left));
            stride = length;
            effort.iterations += 1;
            effort.cg_iterations += u64::from(count);

            let error = (residual / settings.tolerance).max(rod_error / settings.rod_tolerance);
            // Links that are still swinging round make progress that the error does not show.
            if error < PROGRESS * least || most < 1.0 {
                (least, least_at) = (error, iteration);
            }
            if error <= 1.0 || iteration == settings.iterations || iteration >= least_at + PATIENCE
            {
                effort.unconverged += u64::from(error > 1.0);
                effort.most_iterations = effort.most_iterations.max(iteration);
                effort.residual = effort.residual.max(residual);
                effort.rod_error = effort.rod_error.max(rod_error);
                break;
            }
        }
    }

    /// Sets up the Newton system. Returns its stiffness against a shift of the whole island.
    fn linearise(&mut self, task: Task<'_, D>, work: &mut Workspace<D>) -> Matrix<D> {
        let Workspace { parts, residual, elastic_residual, product: drifts, .. } = work;
        let Task { exec, tables, duration, settings, .. } = task;
        for vector in [&mut *residual, elastic_residual, drifts] {
            vector.resize(D * self.nodes as usize, 0.0);
        }
        let vectors = [&mut elastic_residual[..], drifts];
        let of_bodies =
            each_part(exec, parts, &mut self.bodies, vectors, |part, bodies, [lacks, drifts]| {
                let mut whole = Matrix::ZERO;
                lacks.fill(0.0);
                for (first, body) in bodies {
                    let own = stretch(*first - part.nodes.start, body);
                    whole += body.linearise(
                        &mut lacks[own.clone()],
                        tables,
                        duration,
                        settings.rod_tolerance,
                    );
                    drifts[own]
                        .as_chunks_mut()
                        .0
                        .iter_mut()
                        .zip(&body.drift)
                        .for_each(|(to, it)| *to = it.0);
                }
                whole
            });
        for it in &mut self.levers {
            let rigid = &self.bodies[it.body as usize].1.rigids[it.rigid];
            (it.velocity, it.jacobian) = rigid.lever(&it.lever, duration);
        }
        let of_contacts = exec.chunks(&mut self.contacts, CHUNK, |_, contacts| {
            let mut whole = Matrix::ZERO;
            for contact in contacts {
                let levers = self.levers[span(&contact.levers)].iter();
                let turned = levers.fold(Vector::ZERO, |sum, it| sum + it.velocity);
                let velocity = contact.relative(|node| get(drifts, node as usize), turned);
                contact.linearised = contact.linearise(velocity);
                let anchored: f64 = contact.row.weights.iter().sum();
                contact.linearised.iter().for_each(|it| whole += it.1 * (anchored * anchored));
            }
            whole
        });
        let vectors = [&mut residual[..], elastic_residual];
        each_part(exec, parts, &mut self.bodies, vectors, |part, bodies, [residual, elastic]| {
            residual.copy_from_slice(elastic);
            part.take_contacts(&self.contacts, &self.levers, bodies, residual);
            bodies.iter_mut().for_each(|(_, body)| body.factor());
        });
        let mut whole = Matrix::ZERO;
        of_bodies.into_iter().chain(of_contacts).for_each(|it| whole += it);
        whole
    }

    /// The share of a Newton `step` that turns no link too far.
    fn most_share(&self, task: Task<'_, D>, step: &[f64]) -> f64 {
        let turns = self
            .bodies
            .iter()
            .map(|(first, body)| body.turn_squared(&step[stretch(*first, body)], task.duration));
        (MOST_TURN / turns.fold(0.0, f64::max).sqrt()).min(1.0)
    }

    /// The share of the Newton step to take, up to `most`: no more than lowers the energy of the
    /// linearised bodies and the true contacts. That is convex, so its slope is bisected.
    fn search(&mut self, task: Task<'_, D>, work: &mut Workspace<D>, most: f64) -> f64 {
        if self.contacts.is_empty() {
            return most;
        }
        let (exec, step, product) = (task.exec, &work.pcg.solution[..], &mut work.product[..]);
        exec.chunks(&mut self.contacts, CHUNK, |_, contacts| {
            for contact in contacts {
                let turned = turned(&self.levers[span(&contact.levers)], step);
                contact.change = contact.relative(|node| get(step, node as usize), turned);
            }
        });
        each_part(exec, &mut work.parts, &mut self.bodies, [product], |part, bodies, [product]| {
            part.multiply_bodies(bodies, step, product);
        });
        let (gain, curvature) = (dot(step, &work.elastic_residual), dot(step, &work.product));
        let slope = |share: f64| {
            let works = exec.ranges(self.contacts.len(), CHUNK, |range| {
                self.contacts[range].iter().map(|contact| contact.work_at(share)).sum::<f64>()
            });
            share * curvature - gain - works.iter().sum::<f64>()
        };
        if slope(most) <= -OVERSHOOT * slope(0.0) {
            return most;
        }
        let (mut low, mut high) = (0.0, most);
        for _ in 0..SEARCH_STEPS {
            let middle = 0.5 * (low + high);
            if slope(middle) < 0.0 { low = middle } else { high = middle }
        }
        high
    }

    /// Takes a `share` of a step whose linear solve took `count` iterations and `left` some of its residual. Returns the error
    /// in the velocities and in the rods, each as its tolerance measures it, and the length of the step as the first does.
    fn advance(
        &mut self,
        task: Task<'_, D>,
        work: &mut Workspace<D>,
        share: f64,
        (count, left): (u32, f64),
    ) -> [f64; 3] {
        let (Task { exec, tables, duration, settings, .. }, step) = (task, &work.pcg.solution);
        let longest = step.iter().fold(0.0, |most: f64, change| most.max(change.abs()));
        let unsolved = Misfit { velocity: longest * left.max(1.0 - share), strain: 0.0 };
        let join = |a: (Misfit, f64), b: (Misfit, f64)| (a.0.worst(b.0), a.1.max(b.1));
        let found = each_part(exec, &mut work.parts, &mut self.bodies, [], |_, bodies, []| {
            let found = bodies.iter_mut().map(|(first, body)| {
                let step = &step[stretch(*first, body)];
                let misfit =
                    body.advance(step, (share, count), tables, duration, settings.rod_tolerance);
                (misfit, body.activity_squared())
            });
            found.fold(Default::default(), join)
        });
        let (Misfit { velocity, strain }, activity) = found.into_iter().fold((unsolved, 0.0), join);
        let activity = activity.sqrt() + STILL / settings.tolerance;
        let join = |a: (f64, f64), b: (f64, f64)| (a.0.max(b.0), a.1 + b.1);
        let found = exec.chunks(&mut self.contacts, CHUNK, |_, contacts| {
            let misfits = contacts.iter_mut().map(|contact| contact.advance(share, activity));
            misfits.map(|it| (it, it * it)).fold((0.0, 0.0), join)
        });
        let (worst, squares) = found.into_iter().fold((velocity / activity, 0.0), join);
        let typical = (squares / self.contacts.len().max(1) as f64).sqrt();
        [worst.max(typical / TYPICAL), strain, longest / activity]
    }

    /// Shifts a solution as a whole until its residual sums to nothing. However early the iterations
    /// stopped, only what is outside the island then changes its momentum.
    fn conserve_momentum(&self, pcg: &mut Pcg, whole: Matrix<D>) {
        let nodes = || {
            self.bodies
                .iter()
                .flat_map(|(first, body)| body.shifting().map(|node| *first as usize + node))
        };
        let lost = nodes().fold(Vector::ZERO, |sum, node| sum + get(&pcg.residual, node));
        let shift = whole.solve(lost);
        nodes().for_each(|node| add(&mut pcg.solution, node, shift));
    }
}
