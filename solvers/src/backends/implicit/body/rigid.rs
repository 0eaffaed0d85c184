//! A rigid body in the implicit system. It has two nodes, one for its velocity and one for its spin.
//!
//! The spin Ω is taken in the body's own axes, where its inertia I is constant:
//!
//! ```text
//! I Ω̇ = torque − Ω × I Ω        R₁ = R₀ exp(h d)
//! ```
//!
//! The torque takes the island's formula, as any force does, and gives the drift d. The gyroscopic term is split off (Strang 1968)
//! and takes the midpoint rule, which keeps the energy and the size of the angular momentum. So no substep, even by backward Euler,
//! drains a free spin.
//!
//! The node's value is ρ Ω, with ρ the radius of gyration, so that it is a velocity and has about the body's mass.

use std::array::from_fn;

use sinew_core::{History, RigidBody, Rotation, Substep, Vector};

use super::super::bdf::Inertia;
use crate::contact::lever::{Lever, pack, unpack};
use crate::linear::Matrix;

type Spin = Vector<3>;

/// Most radians in a step of the midpoint rule, and most such steps in a substep.
const MOST_RADIANS: f64 = 0.25;
const MOST_STEPS: f64 = 64.0;

/// Iterations that solve each. One leaves under an eighth of the error.
const ITERATIONS: usize = 8;

pub(in super::super) struct RigidTerm<const D: usize> {
    pub body: RigidBody<D>,
    /// Those of its velocity and its spin, in its [`Body`](super::Body).
    pub nodes: [u32; 2],
    /// ρ, in metres.
    pub gyration: f64,
    /// I / (m ρ²), as the spin's node has it.
    pub shape: Matrix<D>,
    /// At the start of the substep.
    centre: Vector<D>,
    rotation: Rotation,
    /// The values of the two nodes then, and what gravity and the applied forces would add to them.
    start: [Vector<D>; 2],
    push: [Vector<D>; 2],
    /// What a bounce adds to them at the end.
    bounce: [Vector<D>; 2],
    /// The gyroscopic term's part of the drift.
    swerve: Spin,
    /// Where the drift that it was last [given](Self::follow) leads.
    velocity: Vector<D>,
    spin: Spin,
    end: Rotation,
}

impl<const D: usize> RigidTerm<D> {
    pub fn new(body: &RigidBody<D>, nodes: [u32; 2]) -> Self {
        let squared = (0..3).map(|k| body.inertia[k][k]).sum::<f64>() / 3.0;
        let shape = if D == 2 {
            Matrix::identity(1.0)
        } else {
            Matrix(body.inertia).resized() * (1.0 / squared)
        };
        let (centre, rotation, start, push, bounce, swerve, velocity, spin, end) =
            Default::default();
        let (body, gyration) = (body.clone(), squared.sqrt());
        Self {
            body,
            nodes,
            gyration,
            shape,
            centre,
            rotation,
            start,
            push,
            bounce,
            swerve,
            velocity,
            spin,
            end,
        }
    }

    /// No more than the least mass that its nodes have in any direction.
    pub fn lightest(body: &RigidBody<D>) -> f64 {
        let [trace, inverse] =
            [body.inertia, body.inverse_inertia].map(|it| it[0][0] + it[1][1] + it[2][2]);
        3.0 * body.mass / (trace * inverse)
    }

    /// The particles that stand for its nodes.
    fn slots(&self) -> [usize; 2] {
        [self.body.particles.start as usize, self.body.nodes.start as usize]
    }

    /// A vector in its own axes, as the spin's node has it.
    fn packed(&self, spin: Spin) -> Vector<D> {
        pack(spin * self.gyration)
    }

    fn unpacked(&self, value: Vector<D>) -> Spin {
        unpack(value) / self.gyration
    }

    /// The spin that this one becomes in so many seconds with no torque.
    fn precessed(&self, spin: Spin, duration: f64) -> Spin {
        let (inertia, inverse) = (Matrix(self.body.inertia), Matrix(self.body.inverse_inertia));
        let energy = |spin: Spin| spin.dot(inertia.apply(spin));
        if D == 2 || energy(spin) == 0.0 {
            return spin;
        }
        let steps = (spin.length() * duration / MOST_RADIANS).ceil().min(MOST_STEPS);
        let half = (0.5 * duration / steps).min(0.5 * MOST_RADIANS / spin.length());
        let end = (0..steps as u32).fold(spin, |from, _| {
            let better =
                |middle: Spin, _| from + inverse.apply(inertia.apply(middle).cross(middle)) * half;
            (0..ITERATIONS).fold(from, better) * 2.0 - from
        });
        end * (energy(spin) / energy(end)).sqrt()
    }

    /// Starts a substep from a proposal that has gravity and the applied forces on each particle, and makes that proposal rigid.
    pub fn gather(&mut self, step: &mut Substep<'_, D>) {
        let (body, h) = (&self.body, step.duration);
        let motion = body.motion(body.of_nodes(step.positions), body.of_nodes(step.velocities));
        let spin = motion.rotation.undo(motion.spin);
        (self.centre, self.rotation) = (motion.position, motion.rotation);
        self.swerve = (self.precessed(spin, h) - spin) * 0.5;
        self.start = [motion.velocity, self.packed(spin)];
        self.follow(self.start, h);
        let gain = |i: usize| step.proposal.drift[i] - step.velocities[i] - step.model.gravity * h;
        let (shift, turn) = self.body.fit(step.model, &self.end, gain);
        self.push = [shift + step.model.gravity * h, self.packed(turn)];
        self.follow([0, 1].map(|k| self.start[k] + self.push[k]), h);
        for i in self.body.members().map(|i| i as usize) {
            step.proposal.drift[i] = self.chord(step, i);
        }
    }

    /// The inertia of each node. `resistance` and the `shifts` of bounces are empty, or have a value for every particle. Also says
    /// whether it has bounced.
    pub fn begin(
        &mut self,
        step: &Substep<'_, D>,
        resistance: &[f64],
        history: &[History<D>],
        shifts: &[Vector<D>],
    ) -> ([Inertia<D>; 2], bool) {
        let (body, slots) = (&self.body, self.slots());
        let (mut resisted, spread) =
            ([0.0; 2], (0..D).map(|k| body.shape.covariance[k][k]).sum::<f64>());
        for i in body.members().map(|i| i as usize).filter(|_| !resistance.is_empty()) {
            let arm = step.model.rest_positions[i] - body.shape.centre;
            resisted[0] += step.duration * resistance[i];
            resisted[1] += step.duration * resistance[i] * arm.length_squared() / spread;
        }
        let own = |values: &[Vector<D>]| {
            let [shift, spin] = slots.map(|i| values.get(i).copied().unwrap_or_default());
            [shift, self.packed(self.rotation.undo(unpack(spin)))]
        };
        let (shifts, bounce) = (own(shifts), own(&step.proposal.kick));
        let inertia = |k: usize| {
            // What is stored is the drift's lag behind the velocity, beside the particle's own velocity.
            let last = history.get(slots[k]).filter(|it| it.velocity == step.velocities[slots[k]]);
            let last = last.map(|&it| History {
                drift: self.start[k] + it.drift,
                velocity: self.start[k],
                ..it
            });
            let velocities = [self.start[k], self.start[k] + self.push[k] + shifts[k]];
            let mut inertia = Inertia::new(body.mass, resisted[k], velocities, last.as_ref());
            inertia.deflect(shifts[k]);
            inertia
        };
        let inertia = from_fn(inertia);
        self.bounce = bounce;
        (inertia, shifts != [Vector::ZERO; 2])
    }

    /// Turns the `jumps` in its members' accelerations into those of its nodes, at the particles that stand for them.
    pub fn fit_jumps(&self, step: &Substep<'_, D>, jumps: &mut [Vector<D>]) {
        let rotation = self.body.frame.rotation(self.body.of_nodes(step.positions));
        let ((shift, turn), slots) =
            (self.body.fit(step.model, &rotation, |i| jumps[i]), self.slots());
        (jumps[slots[0]], jumps[slots[1]]) = (shift, self.packed(turn));
    }

    /// The values of its nodes at the start.
    pub fn before(&self) -> [Vector<D>; 2] {
        self.start
    }

    /// Goes to where this `drift` of its nodes leads.
    pub fn follow(&mut self, [velocity, spin]: [Vector<D>; 2], duration: f64) {
        (self.velocity, self.spin) = (velocity, self.unpacked(spin) + self.swerve);
        self.end = self.rotation.after(&Rotation::about(self.spin * duration));
    }

    /// From its centre to a point as drawn, at the end.
    pub fn arm(&self, drawn: Vector<D>) -> Vector<D> {
        self.end.apply((drawn - self.body.shape.centre).resized()).resized()
    }

    /// Where that point is then.
    pub fn place(&self, drawn: Vector<D>, duration: f64) -> Vector<D> {
        self.centre + (self.velocity * duration + self.arm(drawn))
    }

    /// The drift of one of its members.
    fn chord(&self, step: &Substep<'_, D>, i: usize) -> Vector<D> {
        let arm = step.positions[i] - self.centre;
        self.velocity + (self.arm(step.model.rest_positions[i]) - arm) / step.duration
    }

    /// What a `moment` in the world's axes, at the end, is to the spin's node.
    pub fn on_spin(&self, moment: Spin) -> Vector<D> {
        pack(self.end.undo(moment) / self.gyration)
    }

    /// The whole drift of the spin's node.
    pub fn spin_drift(&self) -> Vector<D> {
        self.packed(self.spin)
    }

    /// What its turning adds to the relative velocity of a contact, and the Jacobian of that in the spin's node.
    pub fn lever(&self, lever: &Lever, duration: f64) -> (Vector<D>, Matrix<D>) {
        let arm = self.end.apply(self.rotation.undo(lever.arm));
        let velocity = (arm - lever.arm) / duration + self.end.apply(self.spin).cross(lever.rim);
        let row = |k: usize| self.on_spin((arm + lever.rim).cross(Spin::axis(k)));
        (velocity.resized(), Matrix(from_fn(row)))
    }

    /// The m/s by which a `change` of the spin's node takes its surface off the line that the Jacobians gave.
    pub fn misfit(&self, change: Vector<D>, duration: f64) -> f64 {
        let turn = self.unpacked(change).length();
        0.5 * duration * turn * (turn + self.spin.length()) * self.body.reach
    }

    /// Writes the substep that its nodes have had to the proposal, and their histories to the warm start.
    pub fn answer(&mut self, step: &mut Substep<'_, D>, histories: [History<D>; 2]) {
        self.follow(histories.map(|it| it.drift), step.duration);
        let [velocity, spin] = [0, 1].map(|k| histories[k].velocity + self.bounce[k]);
        let half = self.unpacked(spin - self.start[1]) * 0.5;
        let spin = self
            .end
            .apply(self.precessed(self.unpacked(self.start[1]) + half, step.duration) + half);
        for i in self.body.members().map(|i| i as usize) {
            let (drift, arm) = (self.chord(step, i), self.arm(step.model.rest_positions[i]));
            step.proposal.drift[i] = drift;
            step.proposal.kick[i] = velocity + spin.cross(arm.resized()).resized() - drift;
        }
        for (i, history) in self.slots().into_iter().zip(histories) {
            // As the commit will round it.
            let velocity = step.proposal.drift[i] + step.proposal.kick[i];
            step.warm.history[i] =
                History { drift: history.drift - history.velocity, velocity, ..history };
        }
    }
}
