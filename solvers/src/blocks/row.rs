//! One link or bend as an equation for its impulse λ over a substep of length h.
//!
//! An element of stiffness k and damping c pulls with the strain a share θ of the way through the
//! substep: λ = −h (k C₀ + (θ h k + c) Ċ). That is Ċ + (recovery / h) C₀ + compliance × λ = 0.
//! θ is near 0 for a spring that the substep resolves, which then keeps its energy as under
//! symplectic Euler, and rises to 1 for one that it does not, which is then stable.

use sinew_core::{Link, Vector};

use super::Context;
use crate::elements::{Joint, Span};

/// Most of a rod's error, or of a strain past its limit, that is removed in a substep. Error that
/// the substep itself would cause is always prevented in full.
const RECOVERY: f64 = 0.2;

/// The same per second, where the solve is direct. The velocity that removes an error is energy
/// from nowhere, and must not grow as the substeps shrink.
const RECOVERY_RATE: f64 = 60.0;

/// Radians of turn that are noticeable: they add a strain of 5e-5.
const TURNED: f64 = 0.01;

/// An element's equation, for one length of substep.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Law {
    /// Share of the starting strain that the element would remove if nothing had mass.
    pub recovery: f64,
    pub compliance: f64,
}

impl Law {
    /// `mobility` bounds the acceleration of the strain per unit force, with its neighbours pulling
    /// too. A block that takes turns with others is not solved exactly, and would ring if it tried
    /// to recover faster than a rod.
    pub fn new(
        stiffness: f64,
        damping: f64,
        mobility: f64,
        duration: f64,
        takes_turns: bool,
    ) -> Self {
        if stiffness == f64::INFINITY {
            let recovery =
                if takes_turns { RECOVERY } else { RECOVERY.min(RECOVERY_RATE * duration) };
            return Self { recovery, compliance: 0.0 };
        }
        let unresolved = (duration * duration * stiffness * mobility).min(1e30);
        let share = unresolved / (1.0 + unresolved * if takes_turns { RECOVERY } else { 1.0 });
        let resistance = (share * duration * stiffness + damping).max(1e-100);
        Self {
            recovery: duration * stiffness / resistance,
            compliance: 1.0 / (duration * resistance),
        }
    }
}

/// A link in a block. Its ends are in the block's order, which may be the reverse of the model's.
#[derive(Clone, Debug, Default)]
pub(super) struct LinkRow<const D: usize> {
    pub index: u32,
    pub ends: [u32; 2],
    pub inverse_mass: [f64; 2],
    pub rest: f64,
    max_strain: f64,
    law: Law,
    /// The impulse so far along the link, on its second end. Tension is negative.
    pub impulse: f64,
    /// The vector between the ends at the start of the substep.
    start: Vector<D>,
    /// The length at which the link would give no impulse.
    target: f64,
    /// The least and greatest length at the end of the substep.
    limits: [f64; 2],
    /// The link as it was last linearised.
    pub span: Span<D>,
}

/// A link's equation at the present drift: m/s of error, and how that changes with its own impulse
/// besides moving its ends.
#[derive(Clone, Copy)]
pub(super) struct Linearised {
    pub error: f64,
    pub compliance: f64,
}

impl<const D: usize> LinkRow<D> {
    pub fn new(index: u32, link: &Link, ends: [u32; 2], inverse_mass: [f64; 2], law: Law) -> Self {
        let max_strain = if link.is_rod() { f64::INFINITY } else { link.max_strain };
        Self { index, ends, inverse_mass, max_strain, law, ..Self::default() }
    }

    #[inline]
    pub fn mobility(&self) -> f64 {
        self.inverse_mass[0] + self.inverse_mass[1]
    }

    /// Sets the targets of a substep, and leaves `span` at its start.
    #[inline(always)]
    pub fn begin(&mut self, context: &Context<'_, D>) {
        self.start =
            context.positions[self.ends[1] as usize] - context.positions[self.ends[0] as usize];
        self.span = Span::new(self.start);
        let length = self.span.length;
        self.target = length - self.law.recovery * (length - self.rest);
        if self.max_strain < f64::INFINITY {
            let [least, most] = [-1.0, 1.0].map(|sign| self.rest * (1.0 + sign * self.max_strain));
            let eased = |limit: f64| {
                length + RECOVERY.min(RECOVERY_RATE * context.duration) * (limit - length)
            };
            self.limits = [least.min(eased(least)), most.max(eased(most))];
        }
    }

    /// The drift of the second end less that of the first.
    #[inline]
    pub fn relative(&self, context: &Context<'_, D>) -> Vector<D> {
        context.drift.get(self.ends[1]) - context.drift.get(self.ends[0])
    }

    /// Moves `span` to where the `relative` drift would leave the link.
    #[inline(always)]
    pub fn turn_to(&mut self, relative: Vector<D>, duration: f64) {
        self.span = Span::new(self.start + relative * duration);
    }

    /// Whether the present drift would turn the link noticeably from `span`.
    pub fn has_turned(&self, context: &Context<'_, D>) -> bool {
        let aside =
            (self.start + self.relative(context) * context.duration).across(self.span.direction);
        (aside * self.span.inverse_length).length_squared() > TURNED * TURNED
    }

    /// Like [`Self::turn_to`], but keeps the direction, and so leaves out the length that turning adds.
    pub fn slide_to(&mut self, relative: Vector<D>, duration: f64) {
        self.span.length = self.span.direction.dot(self.start + relative * duration);
    }

    /// The link's equation at `span`, for `rate` substeps a second.
    #[inline(always)]
    pub fn equation(&self, rate: f64) -> Linearised {
        let (length, compliance) = (self.span.length, self.law.compliance);
        if self.max_strain < f64::INFINITY {
            // A limit acts as a rod while the link is past it, or pulls more than its spring does there.
            let excess = |limit: f64| {
                let spring = (self.target - limit) * rate / compliance;
                (length - limit) * rate + (spring - self.impulse) * self.mobility()
            };
            let [least, most] = self.limits;
            if excess(most) > 0.0 {
                return Linearised { error: (length - most) * rate, compliance: 0.0 };
            } else if least > 0.0 && excess(least) < 0.0 {
                return Linearised { error: (length - least) * rate, compliance: 0.0 };
            }
        }
        Linearised { error: (length - self.target) * rate + compliance * self.impulse, compliance }
    }

    /// How much `impulse` along the link would swing its ends sideways in a substep, per unit of
    /// their offset. From about 0.7 the swing overshoots and grows.
    #[inline]
    pub fn tautness(&self, impulse: f64, duration: f64) -> f64 {
        impulse.abs() * duration * self.mobility() * self.span.inverse_length
    }

    /// Applies `impulse` to the second end, and its opposite to the first.
    #[inline(always)]
    pub fn apply(&self, impulse: Vector<D>, context: &Context<'_, D>) {
        context.nudge(self.ends[0], impulse * -self.inverse_mass[0]);
        context.nudge(self.ends[1], impulse * self.inverse_mass[1]);
    }
}

/// A bend in a block. It is linearised once, at the start of the substep.
#[derive(Clone, Debug)]
pub(super) struct BendRow<const D: usize> {
    pub index: u32,
    pub particles: [u32; 3],
    pub inverse_mass: [f64; 3],
    pub law: Law,
    /// The impulse so far, as a vector among `axes`.
    pub impulse: Vector<D>,
    /// The directions of bending, from index 1.
    pub axes: [Vector<D>; D],
    /// The angle's gradient along each direction of bending, at the same index.
    pub gradients: [[Vector<D>; 3]; D],
    pub turn: Vector<D>,
}

impl<const D: usize> BendRow<D> {
    pub fn new(index: u32, particles: [u32; 3], inverse_mass: [f64; 3], law: Law) -> Self {
        let zero = Vector::ZERO;
        Self {
            index,
            particles,
            inverse_mass,
            law,
            impulse: zero,
            axes: [zero; D],
            gradients: [[zero; 3]; D],
            turn: zero,
        }
    }

    /// Linearises, and applies `share` of the last impulse.
    pub fn begin(&mut self, share: f64, context: &Context<'_, D>) {
        let joint = Joint::at(self.particles.map(|particle| context.positions[particle as usize]));
        let axes = joint.axes();
        self.turn = joint.turn();
        let last = std::mem::take(&mut self.impulse);
        for axis in 1..D {
            (self.axes[axis], self.gradients[axis]) = axes[axis];
            self.apply(axis, share * last.dot(self.axes[axis]), context);
        }
    }

    /// The error of the equation along an axis, per second.
    pub fn error(&self, axis: usize, context: &Context<'_, D>) -> f64 {
        let rate: f64 =
            (0..3).map(|k| self.gradients[axis][k].dot(context.drift.get(self.particles[k]))).sum();
        let elastic =
            self.turn * (self.law.recovery / context.duration) + self.impulse * self.law.compliance;
        rate + elastic.dot(self.axes[axis])
    }

    pub fn apply(&mut self, axis: usize, impulse: f64, context: &Context<'_, D>) {
        self.impulse += self.axes[axis] * impulse;
        for k in 0..3 {
            context.nudge(
                self.particles[k],
                self.gradients[axis][k] * (impulse * self.inverse_mass[k]),
            );
        }
    }
}
