//! A link or a bend as a row of a block's system.

use sinew_core::{BendAngle, Link, Span, Vector};

use super::Context;
use super::compliance::{Linearised, Material, Pull, Softness, limits};

/// Radians of turn that are noticeable: they add a strain of 5e-5.
const TURNED: f64 = 0.01;

/// A link in a block. Its ends are in the block's order, which may be the reverse of the model's.
#[derive(Clone, Debug, Default)]
pub(super) struct LinkRow<const D: usize> {
    pub index: u32,
    pub ends: [u32; 2],
    pub inverse_mass: [f64; 2],
    pub rest: f64,
    max_strain: f64,
    pub material: Material,
    pub softness: Softness,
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

impl<const D: usize> LinkRow<D> {
    pub fn new(
        index: u32,
        link: &Link,
        ends: [u32; 2],
        inverse_mass: [f64; 2],
        material: Material,
    ) -> Self {
        let max_strain = if link.is_rod() { f64::INFINITY } else { link.max_strain };
        Self { index, ends, inverse_mass, max_strain, material, ..Self::default() }
    }

    #[inline]
    pub fn inverse_effective_mass(&self) -> f64 {
        self.inverse_mass[0] + self.inverse_mass[1]
    }

    /// Sets the targets of a substep, and leaves `span` at its start.
    #[inline(always)]
    pub fn begin(&mut self, context: &Context<'_, D>) {
        self.start =
            context.positions[self.ends[1] as usize] - context.positions[self.ends[0] as usize];
        self.span = Span::new(self.start);
        let length = self.span.length;
        self.target = length - self.softness.baumgarte * (length - self.rest);
        if self.has_limits() {
            self.limits = limits(length, self.allowed(), context.duration);
        }
    }

    #[inline]
    pub fn has_limits(&self) -> bool {
        self.max_strain < f64::INFINITY
    }

    /// The least and greatest length that its strain limit allows.
    #[inline]
    pub fn allowed(&self) -> [f64; 2] {
        let room = if self.has_limits() { self.rest * self.max_strain } else { f64::INFINITY };
        [self.rest - room, self.rest + room]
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
    pub fn equation(&self, rate: f64) -> Linearised<f64> {
        let Self {
            span: Span { length, .. },
            softness: Softness { compliance, .. },
            target,
            impulse,
            ..
        } = *self;
        Pull {
            length,
            target,
            compliance,
            impulse,
            inverse_effective_mass: self.inverse_effective_mass(),
        }
        .equation(self.has_limits().then_some(self.limits), rate)
    }

    /// How much `impulse` along the link would swing its ends sideways in a substep, per unit of
    /// their offset. From about 0.7 the swing overshoots and grows.
    #[inline]
    pub fn geometric_stiffness(&self, impulse: f64, duration: f64) -> f64 {
        impulse.abs() * duration * self.inverse_effective_mass() * self.span.inverse_length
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
    pub material: Material,
    pub softness: Softness,
    /// The impulse so far, as a vector among `axes`.
    pub impulse: Vector<D>,
    /// The directions of bending, from index 1.
    pub axes: [Vector<D>; D],
    /// The angle's gradient along each direction of bending, at the same index.
    pub gradients: [[Vector<D>; 3]; D],
    pub turn: Vector<D>,
}

impl<const D: usize> BendRow<D> {
    pub fn new(
        index: u32,
        particles: [u32; 3],
        inverse_mass: [f64; 3],
        material: Material,
    ) -> Self {
        let zero = Vector::ZERO;
        Self {
            index,
            particles,
            inverse_mass,
            material,
            softness: Softness::default(),
            impulse: zero,
            axes: [zero; D],
            gradients: [[zero; 3]; D],
            turn: zero,
        }
    }

    /// Linearises, and applies `share` of the last impulse.
    pub fn begin(&mut self, share: f64, context: &Context<'_, D>) {
        let joint =
            BendAngle::at(self.particles.map(|particle| context.positions[particle as usize]));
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
        let elastic = self.turn * (self.softness.baumgarte / context.duration)
            + self.impulse * self.softness.compliance;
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
