//! One body's part of the implicit system: its masses and elements, and their sparse matrix. Bodies
//! that a joint or a plugin's element joins count as one.
//!
//! Only free particles are unknowns. The others come after them in the body's own numbering, and
//! the matrix filters out whatever is added for them.

mod coupling;
mod interior;
mod plan;
mod rigid;
mod rod;
mod system;

use coupling::{CouplingTerm, Stance};
use interior::Interior;
pub(super) use plan::plan;
use rigid::RigidTerm;
use rod::RodTerm;
use sinew_core::{Bend, HalfAngle, Hinge, History, Model, Substep, Vector, WarmStart};

use super::bdf::Inertia;
use super::element::ElementTerm;
use super::island::MOST_TURN;
use super::link::{LinkTerm, Terms};
use super::membrane::Membranes;
use crate::elements::{ElementMask, solids};
use crate::linear::{Assembly, Band, Slot};

/// A spring this many times as stiff as K is held as a rod.
const ROD_LIKE: f64 = 1e3;

/// The most that K may be over the least mass. Past it rounding would lose that mass.
const MOST_RIGIDITY: f64 = 1e11;

/// BDF2 needs h² times a link's relative acceleration under this share of its length. For a link that spins,
/// that is half a radian in a substep.
const MOST_SWERVE: f64 = 0.25;

/// A first guess may move the ends of a link apart by this many times its length, and an iteration those of a membrane's thread.
const MOST_STRIDE: f64 = 2.0;

/// An element's nodes in the body's numbering, and where its blocks go.
struct Wiring<const N: usize> {
    /// Its index in the model.
    index: u32,
    nodes: [u32; N],
    slots: [[Slot; N]; N],
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Particle,
    /// The velocity of a rigid body, ...
    Shift,
    /// ... and its spin, with its place among them.
    Spin(u32),
    /// The spin of an edge of a rod.
    Twist,
}

impl Role {
    /// Whether it is a velocity, and not a spin.
    fn shifts(self) -> bool {
        matches!(self, Self::Particle | Self::Shift)
    }
}

pub(super) struct Body<const D: usize> {
    /// The free particles, with any nodes of lattices last, and then those that its elements hang from. Of a rigid body there are
    /// only the two that stand for its nodes. The spins of its rods are [among them](rod::spin_of).
    particles: Vec<u32>,
    free: usize,
    links: Vec<(Wiring<2>, LinkTerm<D>)>,
    bends: Vec<(Wiring<3>, Bend)>,
    hinges: Vec<(Wiring<4>, Hinge, HalfAngle)>,
    membranes: Membranes<D>,
    others: Vec<ElementTerm<D>>,
    couplings: Vec<CouplingTerm<D>>,
    rods: Vec<RodTerm<D>>,
    /// In the order of their particles.
    pub rigids: Vec<RigidTerm<D>>,
    /// What each free node is.
    roles: Vec<Role>,
    interior: Option<Interior>,
    mask: ElementMask,
    diagonal: Vec<Slot>,
    rigidity: f64,
    lightest: f64,
    /// The kilograms of all of it, and those at each free node.
    pub total: f64,
    own_mass: Vec<f64>,
    inertia: Vec<Inertia<D>>,
    /// That of the quickest of its solids, in rad/s, if it has any.
    frequency: Option<f64>,
    /// The formula's w, which is 0 for backward Euler.
    weight: f64,
    /// Whether its island has had an impact in this substep.
    is_struck: bool,
    /// Whether its drift has yet to be solved for in this substep.
    is_guess: bool,
    /// Whether it is a loose particle or rigid body that nothing is near to touching.
    is_in_flight: bool,
    /// Each free particle's mass in that formula, with its resistance to the applied forces.
    mass: Vec<f64>,
    /// Each free particle's drift if no element or contact acted.
    goal: Vec<Vector<D>>,
    /// Each node's position at the start of the substep.
    start: Vec<Vector<D>>,
    /// Each free node's velocity then.
    before: Vec<Vector<D>>,
    /// Each node's velocity: the best known, for a free one.
    pub drift: Vec<Vector<D>>,
    /// Both leave out the interior, and the second its nodes too.
    matrix: Assembly<D>,
    preconditioner: Band<D>,
    /// Whether the solve has yet to answer the last change to it.
    pub is_due: bool,
}

impl<const D: usize> Body<D> {
    pub fn free_particles(&self) -> &[u32] {
        &self.particles[..self.free]
    }

    pub fn has_elements(&self) -> bool {
        !(self.links.is_empty()
            && self.bends.is_empty()
            && self.hinges.is_empty()
            && self.membranes.is_empty()
            && self.others.is_empty()
            && self.couplings.is_empty()
            && self.interior.is_none())
    }

    pub fn own_masses(&self) -> impl Iterator<Item = f64> {
        self.own_mass.iter().copied()
    }

    /// The free nodes that are velocities, and not spins.
    pub fn shifting(&self) -> impl Iterator<Item = usize> {
        (0..self.free).filter(|&node| self.roles[node].shifts())
    }

    /// The place among its rigid bodies of the one whose frame begins with this particle.
    pub fn rigid_with(&self, node: u32) -> usize {
        self.rigids.partition_point(|it| it.body.nodes.start < node)
    }

    /// Whether a joint has struck its limit in this substep.
    pub fn has_stopped(&self) -> bool {
        self.couplings.iter().any(CouplingTerm::has_stopped)
    }

    /// Takes its rigid bodies to where the present drift leads.
    fn follow_rigids(&mut self, duration: f64) {
        self.rigids
            .iter_mut()
            .for_each(|it| it.follow(it.nodes.map(|node| self.drift[node as usize]), duration));
    }

    pub fn has_interior(&self) -> bool {
        self.interior.is_some()
    }

    /// Whether it is a solid whose squashing the substep follows. A blow then stops only a light part of it dead.
    pub fn is_cushioned(&self, duration: f64) -> bool {
        self.frequency.is_some_and(|frequency| solids::follows_blows(frequency, duration))
    }

    /// Each particle on its solids, with the stiffness of its tie in N/m.
    pub fn tied(&self) -> impl Iterator<Item = (u32, f64)> {
        self.interior.iter().flat_map(Interior::tied).map(|(node, it)| (self.particles[node], it))
    }

    fn terms(&self, duration: f64, tolerance: f64) -> Terms {
        let stiffest = (ROD_LIKE * self.rigidity).min(MOST_RIGIDITY * self.lightest);
        Terms { duration, rigidity: self.rigidity, stiffest, tolerance }
    }

    pub fn load(&mut self, step: &mut Substep<'_, D>) {
        for (wiring, term) in &mut self.links {
            term.load(step.warm.tensions[wiring.index as usize] * step.duration);
        }
        self.membranes.load(step);
        self.others.iter_mut().for_each(|term| term.load(step));
        if !self.couplings.is_empty() {
            let tensions = coupling::stored(&step.model.elements, step.warm);
            self.couplings.iter_mut().for_each(|term| term.load(tensions, step.duration));
        }
        self.interior.iter_mut().for_each(|interior| interior.open(step.duration));
    }

    /// Each of its links, with the impulse that it last pulled with.
    pub fn tensions(&self) -> impl Iterator<Item = (u32, f64)> {
        self.links.iter().map(|(wiring, term)| (wiring.index, term.tension()))
    }

    pub fn store(&self, step: &mut Substep<'_, D>) {
        self.store_pulls(step.model, step.warm, step.duration);
        self.membranes.store(step);
        self.others.iter().for_each(|term| term.store(step));
    }

    /// Stores the tensions of its links and joints.
    pub fn store_pulls(&self, model: &Model<D>, warm: &mut WarmStart<D>, duration: f64) {
        self.tensions()
            .for_each(|(link, tension)| warm.tensions[link as usize] = tension / duration);
        if !self.couplings.is_empty() {
            let tensions = coupling::stored(&model.elements, warm);
            self.couplings.iter().for_each(|term| term.store(tensions, duration));
        }
    }

    /// Starts a substep from the proposal. `resistance` and the bounces' `shifts` are empty or have a value for
    /// every particle, and without a `history` the step is backward Euler's.
    pub fn begin(
        &mut self,
        step: &Substep<'_, D>,
        resistance: &[f64],
        history: &[History<D>],
        shifts: &[Vector<D>],
        tolerance: f64,
    ) {
        let (h, mut has_bounced) = (step.duration, false);
        for (node, i) in self.particles.iter().map(|&particle| particle as usize).enumerate() {
            if self.roles.get(node) == Some(&Role::Twist) {
                continue;
            }
            (self.start[node], self.drift[node]) = (step.positions[i], step.proposal.drift[i]);
            if self.roles.get(node) == Some(&Role::Particle) {
                let inertia = &mut self.inertia[node];
                self.before[node] = step.velocities[i];
                let resistance = resistance.get(i).map_or(0.0, |resistance| h * resistance);
                let velocities = [step.velocities[i], step.proposal.drift[i]];
                *inertia = Inertia::new(step.model.mass[i], resistance, velocities, history.get(i));
                if let Some(&shift) = shifts.get(i).filter(|&&shift| shift != Vector::ZERO) {
                    inertia.deflect(shift);
                    has_bounced = true;
                }
            }
        }
        for term in &mut self.rigids {
            let (inertia, is_deflected) = term.begin(step, resistance, history, shifts);
            for (k, node) in term.nodes.into_iter().enumerate() {
                (self.inertia[node as usize], self.before[node as usize]) =
                    (inertia[k], term.before()[k]);
            }
            has_bounced |= is_deflected;
        }
        for (node, spin) in self.rods.iter().flat_map(|term| term.spins(step.warm)) {
            self.inertia[node] = Inertia::new(self.own_mass[node], 0.0, [spin; 2], None);
            self.before[node] = spin;
        }
        let most = if self.is_whipping(step) { 0.0 } else { 1.0 };
        let stepped = self.inertia.iter().zip(&self.roles).filter(|it| *it.1 != Role::Twist);
        self.weigh(stepped.map(|it| it.0.weight(h)).fold(most, f64::min), h);
        (self.is_struck, self.is_in_flight, self.is_guess) = (false, false, true);
        if has_bounced && self.has_elements() && !self.is_cushioned(h) {
            self.strike(h);
        }
        for (drift, inertia) in self.drift.iter_mut().zip(&self.inertia) {
            *drift = inertia.guess(self.weight, h);
        }
        self.rein_in(step);
        let terms = self.terms(step.duration, tolerance);
        for (Wiring { nodes: [a, b], index, .. }, term) in &mut self.links {
            let between = self.start[*b as usize] - self.start[*a as usize];
            let reeled = step.reels.iter().filter(|it| it.link == *index).map(|it| it.rate).sum();
            term.begin(between, [step.rest_lengths[*index as usize], reeled], terms);
        }
        self.membranes.begin(step, self.mask, terms);
        self.others.iter_mut().for_each(|term| term.begin(step, self.mask, terms));
        self.follow_rigids(h);
        let at =
            Stance { start: &self.start, drift: &self.drift, rigids: &self.rigids, duration: h };
        self.couplings.iter_mut().for_each(|term| term.begin(step, at, self.mask, terms));
        self.rods.iter_mut().for_each(|term| term.begin(step, &self.rigids));
        self.interior.iter_mut().for_each(|it| it.begin(&|node| self.start[node].resized()));
        self.is_due = true;
    }

    /// Draws a wild guess in towards the body's mean velocity. Blows can throw a light particle so far that its
    /// elements mean nothing there, and the iterations would never come back. The answer is the same.
    fn rein_in(&mut self, step: &Substep<'_, D>) {
        let stride = |(Wiring { nodes, index, .. }, _): &(Wiring<2>, _)| {
            let [a, b] = nodes.map(|node| node as usize);
            let length =
                (self.start[b] - self.start[a]).length().max(step.rest_lengths[*index as usize]);
            let is_free = a.max(b) < self.free && length > 0.0;
            if is_free {
                (self.drift[b] - self.drift[a]).length() * step.duration / length
            } else {
                0.0
            }
        };
        let share = MOST_STRIDE / self.links.iter().map(stride).fold(0.0, f64::max);
        if share < 1.0 {
            let each = self.mass.iter().zip(&self.drift);
            let mean = each.fold(Vector::ZERO, |sum, (&mass, &it)| sum + it * mass)
                / self.mass.iter().sum::<f64>();
            self.drift[..self.free]
                .iter_mut()
                .for_each(|it| *it = mean.lerp(*it, share * MOST_TURN / MOST_STRIDE));
        }
    }

    /// Whether a link's path was too curved in the last substep to be extrapolated.
    fn is_whipping(&self, step: &Substep<'_, D>) -> bool {
        let acceleration =
            |node: u32| self.inertia.get(node as usize).map_or(Vector::ZERO, |it| it.last()[1]);
        self.links.iter().any(|(Wiring { nodes: [a, b], index, .. }, _)| {
            let (swerve, rest) =
                (acceleration(*b) - acceleration(*a), step.rest_lengths[*index as usize]);
            rest > 0.0 && swerve.length() * step.duration * step.duration > MOST_SWERVE * rest
        })
    }

    /// Starts from the last drift instead. An extrapolation would magnify the least tremor of a contact that
    /// sticks, and carry it out of its cone.
    pub fn guess_for_contact(&mut self) {
        if self.is_guess && self.is_second_order() {
            for node in (0..self.free).filter(|&node| self.roles[node] != Role::Twist) {
                self.drift[node] = self.inertia[node].last()[0];
            }
        }
    }

    fn weigh(&mut self, weight: f64, duration: f64) {
        self.weight = weight;
        for (node, inertia) in self.inertia.iter().enumerate() {
            let weight = if self.roles[node] == Role::Twist { 0.0 } else { weight };
            (self.mass[node], self.goal[node]) = inertia.equation(weight, duration);
        }
    }

    pub fn is_second_order(&self) -> bool {
        self.weight > 0.0
    }

    /// Makes this substep backward Euler's.
    pub fn drop_order(&mut self, duration: f64) {
        if self.is_second_order() {
            self.weigh(0.0, duration);
        }
    }

    /// The same for an impact, which the next substeps must not extrapolate either.
    pub fn strike(&mut self, duration: f64) {
        self.drop_order(duration);
        self.is_struck = true;
    }

    /// Takes in what other stages have done to the proposal since it was last written, as impacts.
    /// Returns the greatest change, as a share of a radius in the substep.
    pub fn follow(&mut self, step: &Substep<'_, D>) -> f64 {
        let mut greatest: f64 = 0.0;
        let particles = self.particles[..self.free].iter().map(|&i| i as usize).enumerate();
        for (node, i) in particles.filter(|it| self.roles[it.0] != Role::Twist) {
            let change = step.proposal.drift[i] - self.drift[node];
            self.inertia[node].add(change);
            greatest = greatest.max(change.length() * step.duration / step.model.radius[i]);
        }
        self.is_due = greatest > 0.0;
        if self.is_due {
            self.weigh(0.0, step.duration);
            self.is_struck = true;
        }
        greatest
    }

    /// Takes the goal as the answer, for a body on which nothing else acts. With `may_fly` it needs no
    /// history for the second order.
    pub fn take_goal(&mut self, may_fly: bool) {
        self.drift[..self.free].copy_from_slice(&self.goal);
        self.is_in_flight = may_fly
            && !self.is_second_order()
            && !self.is_struck
            && self.inertia.iter().all(Inertia::follows_drag);
    }

    /// The substep that the last solve gives a free node. Its drift is then the one that it moves by.
    fn history(&mut self, node: usize, duration: f64) -> History<D> {
        let (inertia, drift) = (&self.inertia[node], self.drift[node]);
        let history = match self.is_in_flight {
            true => inertia.in_flight(duration, drift),
            false => inertia.history(self.weight, duration, drift, self.is_struck),
        };
        self.drift[node] = history.drift;
        history
    }

    /// Writes the substeps of its rigid bodies to the proposal, and gives `take` each other free particle with its own.
    pub fn answer(
        &mut self,
        step: &mut Substep<'_, D>,
        mut take: impl FnMut(&mut Substep<'_, D>, usize, History<D>),
    ) {
        for index in 0..self.rigids.len() {
            let histories =
                self.rigids[index].nodes.map(|node| self.history(node as usize, step.duration));
            self.rigids[index].answer(step, histories);
        }
        for node in 0..self.free {
            if self.roles[node] == Role::Particle {
                let history = self.history(node, step.duration);
                take(step, self.particles[node] as usize, history);
            }
        }
        self.rods.iter().for_each(|term| term.answer(&self.drift, step.warm));
        (self.is_guess, self.is_in_flight, self.is_due) = (false, false, false);
    }

    /// The square of the most that the substep changes a velocity, or would with nothing in the way.
    pub fn activity_squared(&self) -> f64 {
        let change = |(node, &from): (usize, &Vector<D>)| {
            (self.drift[node] - from)
                .length_squared()
                .max((self.goal[node] - from).length_squared())
        };
        self.before.iter().enumerate().map(change).fold(0.0, f64::max)
    }
}
