//! One contact in the implicit system: a damped spring that only pushes, with Coulomb friction.
//!
//! The spring hardens as it is squeezed, so that any load is borne above the floor, and its dashpot
//! stops an impact within a substep. Both are taken at the start of the substep, which leaves a law
//! that is linear on each side of one kink. Friction is a spring across the normal, which keeps its
//! force between substeps and so does not creep, and which slips at Coulomb's limit.

use std::ops::Range;

use sinew_core::lanes::Lanes;
use sinew_core::{Pair, Vector};

use crate::contact::{ContactLaw, ContactRow, Reach, Touches, to_local, to_world};
use crate::linear::Matrix;

/// The acceleration, in m/s², that the spring would give at an overlap of its whole thickness if it
/// did not harden. A particle's own weight sinks it by half a percent.
const FIRMNESS: f64 = 2000.0;

/// A contact thicker than this, in metres, is as stiff as one of this thickness.
pub(super) const THICK: f64 = 0.004;

/// A taut strand presses with its tension and not its weight. Its contacts are this many times as stiff as
/// the strand is sideways, so round a right angle one sinks by about the inverse share of a link.
pub(super) const TAUT: f64 = 20.0;

/// The overlap at which hardening about doubles the force, as a share of the thickness, ...
const HARDENS: f64 = 0.1;

/// ... and at which it would be infinite.
const SOLID: f64 = 0.8;

/// The hardened part is at most this many times the last substep's force. A deep overlap that bears
/// no load, such as one that was drawn, is then no stiffer than a shallow one.
const GROWTH: f64 = 4.0;

/// The dashpot over the spring, in seconds: the time in which an unloaded overlap fades.
const RELAXATION: f64 = 0.025;

/// The least impulse for each m/s of approach, over the pair's mass. A thirtieth of an impact is then
/// left after its first substep, however short that is.
const LEAST_STIFFNESS: f64 = 30.0;

/// The most, over all the mass that is free to move. Only a script can press so hard, and resisting
/// it further would only tear what it is crushing.
const CRUSH: f64 = 1e3;

/// The most over the pair's own mass, past which the system is too ill-conditioned to solve.
const MOST_STIFFNESS: f64 = 1e8;

/// Share of the room left above `SOLID` that one substep may use before the contact is stiffened.
const GIVE: f64 = 0.25;

/// A contact's law in one substep. Its impulse is the stiffness times the velocity by which it falls
/// short of its row's target.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spring {
    /// Along the normal and across it, in kilograms.
    stiffness: [f64; 2],
    /// The shortfall along the normal past which it stiffens, in m/s.
    give: f64,
    /// The most that it stiffens to.
    most: f64,
}

/// The greatest stiffness of a contact with this `mass`, in a world with this `free_mass`.
fn most_stiffness(mass: f64, free_mass: f64) -> f64 {
    (CRUSH * free_mass).clamp(CRUSH * mass, MOST_STIFFNESS * mass)
}

/// Leaves each row with its last impulse, and notes its gap and leverage for [`Spring::new`].
pub(super) struct Measured {
    pub is_second_order: bool,
}

impl ContactLaw for Measured {
    const REACH: Reach = Reach::Swept;

    fn has_notes(&self) -> bool {
        true
    }

    /// The predictor gives the velocity at the end, and BDF2 makes the drift from it afterwards.
    fn drift_time(&self) -> f64 {
        if self.is_second_order { 1.0 } else { 0.5 }
    }

    #[inline(always)]
    fn apply<L: Lanes, const D: usize>(&self, touches: &mut Touches<L, D>) {
        touches.notes = [touches.gap, touches.leverage];
    }
}

/// A row, with its law and its tile and seat.
#[derive(Clone, Copy)]
pub(super) struct Listed<const D: usize> {
    pub row: ContactRow<D>,
    pub pair: Pair,
    pub spring: Spring,
    pub source: (usize, u32),
}

impl Spring {
    /// Gives a contact its law, and adds to its row's target. `tautness` is the tension over length of its links.
    #[inline]
    pub fn new<const D: usize>(
        row: &mut ContactRow<D>,
        [thickness, tautness]: [f64; 2],
        [gap, leverage]: [f64; 2],
        duration: f64,
        free_mass: f64,
    ) -> Self {
        let (overlap, mass, last) = ((-gap).max(0.0), row.mass, row.impulse);
        let soft = mass * FIRMNESS / thickness.min(THICK);
        let used = (overlap / (SOLID * thickness)).min(0.99);
        let (ratio, room) = (used * (SOLID / HARDENS), 1.0 - used);
        let root = ratio * ratio / room;
        let hard = (soft * overlap * root * root).min(GROWTH * last[0] / duration);
        let slope =
            soft + if hard > 0.0 { hard / overlap * (5.0 + 2.0 * used / room) } else { 0.0 };
        // Stiffening must not make an overlap that is there already push harder, or it would add energy.
        let taut = TAUT * tautness;
        let force = (soft * overlap + hard).max((taut * overlap).min(last[0] / duration));
        let (slope, most) = (slope.max(taut), most_stiffness(mass, free_mass));
        let stiffness =
            (duration * (duration + RELAXATION) * slope).clamp(LEAST_STIFFNESS * mass, most);
        let parting = (duration * force / stiffness).min(overlap / RELAXATION) * leverage;

        let mut target = last / stiffness;
        target[0] = parting - gap.max(0.0) / duration;
        row.target += target;
        let depth = GIVE * room * SOLID * thickness / leverage;
        Self { stiffness: [stiffness; 2], give: parting + depth / duration, most }
    }

    /// The law for a row that must hold to within `allowance` m/s.
    pub fn firm<const D: usize>(row: &ContactRow<D>, allowance: f64, free_mass: f64) -> Self {
        Self {
            stiffness: [10.0 * LEAST_STIFFNESS * row.mass; 2],
            give: allowance,
            most: most_stiffness(row.mass, free_mass),
        }
    }
}

/// A contact during a solve. Vectors are in the normal's basis.
pub(super) struct Contact<const D: usize> {
    /// Its impulse is the last iteration's prediction. Its particles are the island's nodes.
    pub row: ContactRow<D>,
    pub spring: Spring,
    /// Its place in the list.
    pub source: usize,
    /// Whether it bore nothing when the solve began.
    pub is_new: bool,
    /// The island's body that each particle is in.
    pub bodies: [u32; 4],
    /// Its places among the island's levers.
    pub levers: Range<u32>,
    /// The target less the relative velocity, where it was last linearised.
    shortfall: Vector<D>,
    /// The change of relative velocity in the present Newton step.
    pub change: Vector<D>,
    jacobian: Matrix<D>,
    /// What [`Self::linearise`] last gave.
    pub linearised: Option<(Vector<D>, Matrix<D>)>,
}

impl<const D: usize> Contact<D> {
    pub fn new(
        row: ContactRow<D>,
        spring: Spring,
        source: usize,
        bodies: [u32; 4],
        levers: Range<u32>,
    ) -> Self {
        let zero = Vector::ZERO;
        let (is_new, jacobian) = (row.impulse[0] == 0.0, Matrix::ZERO);
        Self {
            row,
            spring,
            source,
            is_new,
            bodies,
            levers,
            shortfall: zero,
            change: zero,
            jacobian,
            linearised: None,
        }
    }

    /// The relative value of a vector that is given for each node, with what its levers have `turned` added.
    #[inline(always)]
    pub fn relative(&self, value: impl Fn(u32) -> Vector<D>, turned: Vector<D>) -> Vector<D> {
        to_local(&self.row.normal.basis(), self.row.relative(value) + turned)
    }

    /// The most friction that it can give. It follows the predicted push, one iteration behind, which
    /// keeps each iteration's system symmetric.
    #[inline(always)]
    fn grip(&self) -> f64 {
        self.row.friction * self.row.impulse[0]
    }

    #[inline(always)]
    fn impulse_at(&self, shortfall: Vector<D>) -> Vector<D> {
        let mut impulse = shortfall * self.spring.stiffness[1];
        impulse[0] = 0.0;
        impulse = impulse.capped(self.grip());
        impulse[0] = (self.spring.stiffness[0] * shortfall[0]).max(0.0);
        impulse
    }

    /// The work that its impulse does along the Newton step, a `share` of the way.
    #[inline]
    pub fn work_at(&self, share: f64) -> f64 {
        self.impulse_at(self.shortfall - self.change * share).dot(self.change)
    }

    /// Linearises at a relative `velocity`. Unless it is idle, returns its impulse and its Jacobian
    /// in world axes.
    ///
    /// Sliding has no stiffness along itself, but a step that trusted that would jump over sticking
    /// and back for ever. So it is trusted only as far as the last prediction agrees with it.
    #[inline]
    pub fn linearise(&mut self, velocity: Vector<D>) -> Option<(Vector<D>, Matrix<D>)> {
        self.shortfall = self.row.target - velocity;
        let (impulse, grip, [along, across]) =
            (self.impulse_at(self.shortfall), self.grip(), self.spring.stiffness);
        self.jacobian = Matrix::ZERO;
        if impulse[0] == 0.0 && grip == 0.0 {
            return None;
        }
        if grip > 0.0 {
            let mut sideways = self.shortfall;
            sideways[0] = 0.0;
            let (speed, direction) = sideways.length_and_direction();
            self.jacobian = if across * speed <= grip {
                Matrix::identity(across)
            } else {
                let agreement = (self.row.impulse.dot(direction) / grip).clamp(-1.0, 1.0);
                Matrix::axial(direction, (1.0 - agreement) * grip / speed, grip / speed)
            };
        }
        self.jacobian.0[0][0] = if impulse[0] > 0.0 { along } else { 0.0 };
        let (basis, mut world) = (self.row.normal.basis(), Matrix::ZERO);
        (0..D).for_each(|k| world += Matrix::outer(basis[k], to_world(&basis, self.jacobian.0[k])));
        Some((to_world(&basis, impulse), world))
    }

    /// Takes a `share` of the Newton step. Returns how far its law is from the prediction, as a share
    /// of its impulse and of the momentum that its pair has at the speed `activity`.
    #[inline]
    pub fn advance(&mut self, share: f64, activity: f64) -> f64 {
        let predicted = self.impulse_at(self.shortfall) - self.jacobian.apply(self.change);
        let (applied, was_pressing) =
            (self.row.impulse.lerp(predicted, share), self.jacobian.0[0][0] > 0.0);
        self.shortfall -= self.change * share;
        self.row.impulse = applied;
        self.row.impulse[0] = 0.0;
        self.row.impulse = self.row.impulse.capped(self.row.friction * applied[0].max(0.0));
        self.row.impulse[0] = applied[0].max(0.0);

        let (mass, [along, across]) = (self.row.mass, self.spring.stiffness);
        let excess = self.shortfall[0] / self.spring.give;
        if was_pressing && excess > 1.0 && along < self.spring.most {
            self.spring.stiffness[0] = (2.0 * excess * along).min(self.spring.most);
            return 1.0;
        }
        // An impulse that a spring resists moves less than one that only the masses do.
        let actual = self.impulse_at(self.shortfall);
        let mut misfit = actual - applied;
        let sideways = self.shortfall.length_squared() - self.shortfall[0] * self.shortfall[0];
        let is_stuck = across * across * sideways < self.grip() * self.grip();
        let normal = misfit[0] * if actual[0] > 0.0 { mass / (mass + along) } else { 1.0 };
        misfit = misfit * if is_stuck { mass / (mass + across) } else { 1.0 };
        misfit[0] = normal;
        misfit.length() / (mass * activity + self.row.impulse[0])
    }
}
