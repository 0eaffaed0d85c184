//! A contact's equation when a side of it is a rigid body.
//!
//! Such a side moves at v + ω × r. So in an array with a value for each particle, the body's first particle stands for v, the
//! first node of its frame for ω, and the row gains a lever:
//!
//! ```text
//! relative velocity = Σ wᵢ vᵢ + Σ ω × (arm + rim)
//! ```
//!
//! The arm is Σ wᵢ (xᵢ − centre). The rim goes on through the thickness, and is what makes a ball roll.

use sinew_core::{Pair, RigidBody, Rotation, Substep, Vector};

use super::row::ContactRow;

type Spin = Vector<3>;

/// A spin as a particle's value. In 2D that has it first, and then 0.
#[inline]
pub(crate) fn pack<const D: usize>(spin: Spin) -> Vector<D> {
    if D == 2 { Vector::axis(0) * spin[2] } else { spin.resized() }
}

#[inline]
pub(crate) fn unpack<const D: usize>(value: Vector<D>) -> Spin {
    if D == 2 { Spin::axis(2) * value[0] } else { value.resized() }
}

/// One rigid side of a contact. Its vectors are in the world's axes, and point the other way on the second side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lever {
    /// The particle that stands for its spin.
    pub spin: u32,
    pub arm: Spin,
    pub rim: Spin,
    rotation: Rotation,
}

impl Lever {
    /// The change of spin that an impulse on the contact makes.
    fn response<const D: usize>(&self, body: &RigidBody<D>, impulse: Vector<D>) -> Spin {
        let moment = (self.arm + self.rim).cross(impulse.resized());
        self.rotation.apply(body.spin_from(self.rotation.undo(moment)))
    }
}

/// The levers of a contact.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Levers([Option<Lever>; 2]);

impl Levers {
    /// Those of a `pair` with this `row`, which is changed to suit: it names the bodies, and has their true mass.
    #[inline]
    pub fn fit<const D: usize>(step: &Substep<'_, D>, pair: Pair, row: &mut ContactRow<D>) -> Self {
        if step.model.rigids.is_empty() {
            Self::default()
        } else {
            Self::fit_bodies(step, pair, row)
        }
    }

    fn fit_bodies<const D: usize>(
        step: &Substep<'_, D>,
        pair: Pair,
        row: &mut ContactRow<D>,
    ) -> Self {
        let (model, firsts) = (step.model, pair.primitives().map(|nodes| nodes[0]));
        let is_free = |node: u32| step.inverse_mass.get(node as usize).is_some_and(|&it| it > 0.0);
        let levers = [0, 1].map(|side| {
            let body = model.rigid_at(firsts[side]).filter(|_| is_free(firsts[side]))?;
            let (nodes, mut arm) = (body.of_nodes(step.positions), Vector::ZERO);
            let centre = body.frame.blend(body.shape.centre, nodes);
            for (particle, weight) in row.particles[..=D].iter_mut().zip(row.weights) {
                if body.particles.contains(particle) {
                    arm += (step.positions[*particle as usize] - centre) * weight;
                    *particle = body.particles.start;
                }
            }
            // The torques balance if both sides take the force at one place. What is soft takes it at its centre line.
            let (other, thickness) = (firsts[1 - side], model.thickness(pair));
            let is_soft = is_free(other) && model.rigid_at(other).is_none();
            let share = if is_soft { 1.0 } else { model.radius[firsts[side] as usize] / thickness };
            let depth =
                share * step.surroundings.motion().start.closest(pair).distance.min(thickness);
            let (arm, rim) = (arm.resized(), (row.normal * -depth).resized());
            Some(Lever { spin: body.nodes.start, arm, rim, rotation: body.frame.rotation(nodes) })
        });
        let levers = Self(levers);
        if !levers.is_empty() {
            row.mass = levers.mass_along(step, row, row.normal);
        }
        levers
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &Lever> {
        self.0.iter().flatten()
    }

    /// What these spins add to the relative velocity.
    #[inline]
    pub fn relative<const D: usize>(&self, value: impl Fn(u32) -> Vector<D>) -> Vector<D> {
        let each = self.iter().map(|it| unpack(value(it.spin)).cross(it.arm + it.rim).resized());
        each.fold(Vector::ZERO, |sum, it| sum + it)
    }

    /// The part of that which their particles do not show.
    pub fn at_rims<const D: usize>(&self, value: impl Fn(u32) -> Vector<D>) -> Vector<D> {
        let each = self.iter().map(|it| unpack(value(it.spin)).cross(it.rim).resized());
        each.fold(Vector::ZERO, |sum, it| sum + it)
    }

    /// Gives `add` each change of velocity or spin that an `impulse` on a fitted `row` makes.
    #[inline]
    pub fn respond<const D: usize>(
        &self,
        step: &Substep<'_, D>,
        row: &ContactRow<D>,
        impulse: Vector<D>,
        mut add: impl FnMut(usize, Vector<D>),
    ) {
        for (i, weight) in row.particles().zip(row.weights) {
            let inverse =
                step.model.rigid_at(i).map_or(step.inverse_mass[i as usize], |it| 1.0 / it.mass);
            add(i as usize, impulse * (weight * inverse));
        }
        for (lever, body) in self.iter().filter_map(|it| Some((it, step.model.rigid_at(it.spin)?)))
        {
            add(lever.spin as usize, pack(lever.response(body, impulse)));
        }
    }

    /// The kilograms that a fitted `row` has in a unit `direction`.
    pub fn mass_along<const D: usize>(
        &self,
        step: &Substep<'_, D>,
        row: &ContactRow<D>,
        direction: Vector<D>,
    ) -> f64 {
        let mut inverse = 0.0;
        self.respond(step, row, direction, |i, change| {
            let only = |other: u32| if other as usize == i { change } else { Vector::ZERO };
            inverse += direction.dot(row.relative(only) + self.relative(only));
        });
        1.0 / inverse
    }
}

/// Gives a row its true mass.
#[inline]
pub(crate) fn weigh<const D: usize>(step: &Substep<'_, D>, pair: Pair, row: &mut ContactRow<D>) {
    let mut fitted = *row;
    Levers::fit(step, pair, &mut fitted);
    row.mass = fitted.mass;
}

/// Gives all the members of each rigid body their values, in an array in which two of them stand for it.
pub(crate) fn spread<const D: usize>(step: &Substep<'_, D>, values: &mut [Vector<D>]) {
    for body in step.model.free_rigids() {
        let [shift, spin] = [&body.particles, &body.nodes].map(|it| values[it.start as usize]);
        let centre = body.frame.blend(body.shape.centre, body.of_nodes(step.positions));
        for i in body.members().map(|i| i as usize) {
            values[i] =
                shift + unpack(spin).cross((step.positions[i] - centre).resized()).resized();
        }
    }
}
