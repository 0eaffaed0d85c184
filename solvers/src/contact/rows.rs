//! Eight contacts' equations side by side. No two share a particle, so they are solved at once.

use std::array::from_fn;
use std::ops::{Index, IndexMut};

use sinew_core::lanes::{Eight, Lanes, Packed, WIDTH, Wide};
use sinew_core::{Shared, Vector};

use super::row::ContactRow;

/// Each lane is a [`ContactRow`]. A spare lane has the first lane's particles, and no mass or impulse.
#[derive(Clone, Copy, Default)]
pub(super) struct ContactRows<const D: usize> {
    pub slots: Each<Slot, D>,
    pub particles: Each<[u32; WIDTH], D>,
    pub normal: Packed<Eight, D>,
    pub target: Packed<Eight, D>,
    pub impulse: Packed<Eight, D>,
    pub mass: Eight,
    pub friction: Eight,
    pub scale: Eight,
}

/// A value for each of a row's `D + 1` slots.
#[derive(Clone, Copy)]
pub(super) struct Each<T, const D: usize>(T, [T; D]);

impl<T, const D: usize> Each<T, D> {
    #[inline(always)]
    pub fn new(value: impl Fn(usize) -> T) -> Self {
        Self(value(0), from_fn(|k| value(k + 1)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.0).chain(&self.1)
    }
}

impl<T: Default, const D: usize> Default for Each<T, D> {
    fn default() -> Self {
        Self::new(|_| T::default())
    }
}

impl<T, const D: usize> Index<usize> for Each<T, D> {
    type Output = T;
    #[inline(always)]
    fn index(&self, slot: usize) -> &T {
        if slot == 0 { &self.0 } else { &self.1[slot - 1] }
    }
}

impl<T, const D: usize> IndexMut<usize> for Each<T, D> {
    #[inline(always)]
    fn index_mut(&mut self, slot: usize) -> &mut T {
        if slot == 0 { &mut self.0 } else { &mut self.1[slot - 1] }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub weight: Eight,
    /// How its particle's velocity changes with the impulse. A slot that repeats another's particle
    /// repeats this too, so that both write the same value.
    pub push: Eight,
}

/// A normal's basis in each lane, as [`Vector::basis`] gives it.
#[derive(Clone, Copy)]
pub(super) struct Basis<L, const D: usize>([Wide<L, D>; D]);

impl<L: Lanes, const D: usize> Basis<L, D> {
    #[inline(always)]
    pub fn new(normal: Wide<L, D>) -> Self {
        let (mut axes, x, y) = ([normal; D], normal.0[0], normal.0[1]);
        if D == 2 {
            (axes[1].0[0], axes[1].0[1]) = (-y, x);
        } else {
            let z = normal.0[D - 1];
            let sign = z.all(-1.0).when(z.below(z.all(0.0)), z.all(1.0));
            let scale = -(sign + z).inverse();
            let mixed = x * y * scale;
            let (second, third) = (
                [sign * x * x * scale + 1.0, sign * mixed, -sign * x],
                [mixed, sign + y * y * scale, -y],
            );
            for k in 0..D {
                (axes[1].0[k], axes[D - 1].0[k]) = (second[k], third[k]);
            }
        }
        Self(axes)
    }

    #[inline(always)]
    pub fn local(&self, world: Wide<L, D>) -> Wide<L, D> {
        let mut local = world;
        for k in 0..D {
            local.0[k] = self.0[k].dot(world);
        }
        local
    }

    #[inline(always)]
    pub fn world(&self, local: Wide<L, D>) -> Wide<L, D> {
        let mut world = self.0[0] * local.0[0];
        for k in 1..D {
            world = world + self.0[k] * local.0[k];
        }
        world
    }
}

impl<const D: usize> ContactRows<D> {
    pub fn get(&self, lane: usize) -> ContactRow<D> {
        ContactRow {
            particles: from_fn(|k| self.particles[k.min(D)][lane]),
            weights: from_fn(|k| if k <= D { self.slots[k].weight.0[lane] } else { 0.0 }),
            normal: self.normal.get(lane),
            mass: self.mass.0[lane],
            friction: self.friction.0[lane],
            scale: self.scale.0[lane],
            target: self.target.get(lane),
            impulse: self.impulse.get(lane),
        }
    }

    pub fn set(&mut self, lane: usize, row: &ContactRow<D>, inverse_mass: &[f64]) {
        for (k, particle) in row.particles().enumerate() {
            let weight: f64 =
                (0..=D).filter(|&j| row.particles[j] == particle).map(|j| row.weights[j]).sum();
            self.particles[k][lane] = particle;
            self.slots[k].weight.0[lane] = row.weights[k];
            self.slots[k].push.0[lane] = weight * inverse_mass[particle as usize];
        }
        self.normal.set(lane, row.normal);
        self.target.set(lane, row.target);
        self.impulse.set(lane, row.impulse);
        (self.mass.0[lane], self.friction.0[lane], self.scale.0[lane]) =
            (row.mass, row.friction, row.scale);
    }

    #[inline(always)]
    fn gather<L: Lanes<Pack = Eight>>(
        &self,
        zero: L,
        values: Shared<'_, Vector<D>>,
    ) -> [Wide<L, D>; 4] {
        let mut gathered = [Wide([zero; D]); 4];
        for k in 0..D + 1 {
            gathered[k] = zero.gather(&self.particles[k], |i| values.get(i));
        }
        gathered
    }

    #[inline(always)]
    fn push<L: Lanes<Pack = Eight>>(
        &self,
        impulse: Wide<L, D>,
        before: [Wide<L, D>; 4],
        values: Shared<'_, Vector<D>>,
    ) {
        for k in 0..D + 1 {
            let after = before[k] + impulse * impulse.0[0].load(&self.slots[k].push);
            L::scatter(after, &self.particles[k], |i, value| values.set(i, value));
        }
    }

    /// Applies the impulses that the rows start with.
    #[inline(always)]
    pub fn start<L: Lanes<Pack = Eight>>(&self, zero: L, velocities: Shared<'_, Vector<D>>) {
        let impulse = Basis::new(zero.vectors(&self.normal)).world(zero.vectors(&self.impulse));
        self.push(impulse, self.gather(zero, velocities), velocities);
    }

    /// Makes the equations hold, within Coulomb's cone and pressing no harder than any `cap`.
    /// Returns how far that moved each pair along its
    /// normal, as a share of its thickness.
    #[inline(always)]
    pub fn solve<L: Lanes<Pack = Eight>>(
        &mut self,
        zero: L,
        velocities: Shared<'_, Vector<D>>,
        cap: Option<&Eight>,
    ) -> L {
        let (basis, before) =
            (Basis::new(zero.vectors(&self.normal)), self.gather(zero, velocities));
        let mut relative = before[0] * zero.load(&self.slots[0].weight);
        for k in 1..D + 1 {
            relative = relative + before[k] * zero.load(&self.slots[k].weight);
        }
        let (impulse, mass) = (zero.vectors(&self.impulse), zero.load(&self.mass));
        let mut total =
            (impulse + zero.vectors(&self.target) * mass) - basis.local(relative) * mass;
        let mut pressing = total.0[0].greater(zero);
        if let Some(cap) = cap {
            pressing = pressing.lesser(zero.load(cap));
        }
        let limit = zero.load(&self.friction) * pressing;
        if D == 2 {
            total.0[1] = total.0[1].lesser(limit).greater(-limit);
        } else {
            let across = (total.0[1] * total.0[1] + total.0[D - 1] * total.0[D - 1]).root();
            total = (total * (limit / across)).when(limit.below(across), total);
        }
        total.0[0] = pressing;
        self.impulse = total.pack();
        let change = total - impulse;
        self.push(basis.world(change), before, velocities);
        change.0[0].size() * zero.load(&self.scale)
    }
}
