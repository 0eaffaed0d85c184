//! One contact as an equation on the drift, and what it hands to the next substep.

use std::array::from_fn;

use sinew_core::{ContactForce, Pair, Shared, Vector};

/// A contact's equation. Vectors marked local are in the normal's basis: along it, then across.
#[derive(Clone, Debug)]
pub(crate) struct Row<const D: usize> {
    /// The free particles, of which the first `D + 1` are used. A slot with nothing to move repeats
    /// another's particle with a weight of 0, so that no fixed particle is ever written to.
    pub particles: [u32; 4],
    pub weights: [f64; 4],
    pub normal: Vector<D>,
    /// Impulse per unit of relative velocity, in kilograms.
    pub mass: f64,
    pub friction: f64,
    /// The substep over the thickness, which turns a change of velocity into a share of thickness.
    pub scale: f64,
    /// Local. The least relative velocity along the normal, and the one that sticks across it.
    pub target: Vector<D>,
    /// Local. The impulse so far.
    pub impulse: Vector<D>,
}

/// A bound on how hard a contact may press.
pub(crate) trait Cap {
    fn limit(&self, impulse: f64) -> f64;
}

/// None.
impl Cap for () {
    #[inline(always)]
    fn limit(&self, impulse: f64) -> f64 {
        impulse
    }
}

/// The greatest impulse.
impl Cap for f64 {
    #[inline(always)]
    fn limit(&self, impulse: f64) -> f64 {
        if impulse < *self { impulse } else { *self }
    }
}

/// A world vector in a normal's basis.
#[inline]
pub(crate) fn to_local<const D: usize>(basis: &[Vector<D>; D], world: Vector<D>) -> Vector<D> {
    Vector(from_fn(|k| basis[k].dot(world)))
}

#[inline]
pub(crate) fn to_world<const D: usize>(basis: &[Vector<D>; D], local: Vector<D>) -> Vector<D> {
    (1..D).fold(basis[0] * local[0], |sum, k| sum + basis[k] * local[k])
}

impl<const D: usize> Row<D> {
    #[inline]
    pub fn particles(&self) -> impl Iterator<Item = u32> {
        self.particles[..=D].iter().copied()
    }

    /// The weighted sum of the free particles' values.
    #[inline(always)]
    pub fn relative(&self, value: impl Fn(u32) -> Vector<D>) -> Vector<D> {
        (1..D + 1).fold(value(self.particles[0]) * self.weights[0], |sum, k| {
            sum + value(self.particles[k]) * self.weights[k]
        })
    }

    /// Applies a local impulse.
    #[inline(always)]
    pub fn apply(
        &self,
        impulse: Vector<D>,
        velocities: Shared<'_, Vector<D>>,
        inverse_mass: &[f64],
    ) {
        let impulse = to_world(&self.normal.basis(), impulse);
        for k in 0..D + 1 {
            let particle = self.particles[k];
            velocities.set(
                particle,
                velocities.get(particle)
                    + impulse * (self.weights[k] * inverse_mass[particle as usize]),
            );
        }
    }

    /// Makes the equation hold, within Coulomb's cone and pressing no harder than `cap` lets it.
    /// Returns how far that moved the pair along its normal, as a share of its thickness.
    #[inline(always)]
    pub fn solve(
        &mut self,
        velocities: Shared<'_, Vector<D>>,
        inverse_mass: &[f64],
        cap: &impl Cap,
    ) -> f64 {
        let error = self.target
            - to_local(&self.normal.basis(), self.relative(|particle| velocities.get(particle)));
        let mut total = self.impulse + error * self.mass;
        let pressing = cap.limit(if total[0] > 0.0 { total[0] } else { 0.0 });
        let limit = self.friction * pressing;
        if D == 2 {
            total[1] = if total[1] < limit { total[1] } else { limit };
            total[1] = if total[1] > -limit { total[1] } else { -limit };
        } else {
            total[0] = 0.0;
            total = total.capped(limit);
        }
        total[0] = pressing;
        let change = total - std::mem::replace(&mut self.impulse, total);
        self.apply(change, velocities, inverse_mass);
        change[0].abs() * self.scale
    }

    /// The equation for the kick that follows the `drift`. With `parting`, the free particles must
    /// leave at that relative speed; without, they must not close faster than the row allows.
    pub fn bounce(&self, parting: Option<f64>, drift: &[Vector<D>]) -> Self {
        let now =
            to_local(&self.normal.basis(), self.relative(|particle| drift[particle as usize]));
        let mut target = self.target - now;
        target[0] = parting.map_or(target[0].min(0.0), |speed| speed - now[0]);
        Self { target, impulse: Vector::ZERO, ..self.clone() }
    }
}

/// What a contact carries from one substep to the next, in world axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct History<const D: usize> {
    pub rank: u64,
    pub pair: Pair,
    pub impulse: Vector<D>,
    /// How far it has slid while it should have stuck, in metres.
    pub slip: Vector<D>,
}

impl<const D: usize> History<D> {
    pub fn load(rank: u64, stored: &ContactForce<D>, duration: f64) -> Self {
        Self { rank, pair: stored.pair, impulse: stored.force * duration, slip: stored.slip }
    }

    pub fn store(self, duration: f64) -> ContactForce<D> {
        ContactForce { pair: self.pair, force: self.impulse / duration, slip: self.slip }
    }

    /// This history once its row has been solved.
    #[inline]
    pub fn after(&self, row: &Row<D>) -> Self {
        Self { impulse: to_world(&row.normal.basis(), row.impulse), ..*self }
    }
}
