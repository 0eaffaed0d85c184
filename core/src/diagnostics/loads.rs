//! The forces in links, contacts, joints and fluids.

use std::ops::AddAssign;

use crate::elements::Coupling;
use crate::{Element, Link, Model, Pair, Span, Vector, WarmStart, at_nodes};

/// Forces, in newtons.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Loads<const D: usize> {
    /// The tension of each link. A rod that is pressed has less than none.
    pub tensions: Vec<f64>,
    /// For each object, the total of all that touches it, friction included.
    pub contacts: Vec<Vector<D>>,
    /// For each joint, the total on its `a`. Inside a tick there is one for each coupling instead.
    pub joints: Vec<Vector<D>>,
    /// For each object, the total that fluids give it. It is empty if there is none.
    pub fluids: Vec<Vector<D>>,
}

/// What the stages found in one substep.
#[derive(Default)]
pub struct Sensed<const D: usize> {
    /// It starts as the warm start, without its contacts, and takes what a stage would store there.
    pub warm: WarmStart<D>,
    /// The newtons of contact on each object.
    contacts: Vec<Vector<D>>,
}

impl<const D: usize> Sensed<D> {
    /// Starts from the forces in a `warm` start. During a run of substeps, the contacts there are those of sleepers.
    pub(crate) fn begin(&mut self, model: &Model<D>, warm: &WarmStart<D>) {
        self.warm.tensions.clone_from(&warm.tensions);
        self.warm.moments.clone_from(&warm.moments);
        if let Some(name) = model.couplings().map(|table| table.tensions_name()) {
            warm.memory.table(&name).clone_into(self.warm.memory.table_mut(&name));
        }
        self.contacts.clear();
        self.contacts.resize(model.names.len(), Vector::ZERO);
        warm.contacts.iter().for_each(|it| self.touch(model, it.pair, it.force));
    }

    /// Adds a `force` on the first of a pair, and its reaction.
    #[inline]
    pub fn touch(&mut self, model: &Model<D>, pair: Pair, force: Vector<D>) {
        let [first, second] = model.objects(pair);
        if first != second {
            self.contacts[first as usize] += force;
            self.contacts[second as usize] -= force;
        }
    }
}

/// Where the particles are and how they move, and the links' rest lengths.
#[derive(Clone, Copy)]
pub(crate) struct Stance<'a, const D: usize> {
    pub positions: &'a [Vector<D>],
    pub velocities: &'a [Vector<D>],
    pub rest_lengths: &'a [f64],
}

impl<const D: usize> Loads<D> {
    /// Forces with these values.
    #[doc(hidden)]
    pub fn new(tensions: Vec<f64>, [contacts, joints, fluids]: [Vec<Vector<D>>; 3]) -> Self {
        Self { tensions, contacts, joints, fluids }
    }

    /// A `share` of those that a `warm` start has, which are of the last substep. See [`Self::add`] for `by_law`.
    pub(crate) fn standing(
        model: &Model<D>,
        warm: &WarmStart<D>,
        at: Stance<'_, D>,
        by_law: bool,
        share: f64,
    ) -> Self {
        let (mut loads, mut sensed) = (Self::default(), Sensed::default());
        sensed.begin(model, warm);
        loads.add(model, &sensed, at, by_law, share);
        loads
    }

    /// Adds a `share` of what was `sensed`. An integrator that stands in for a backend's own keeps no tensions, so `by_law`
    /// those of springs are worked out from where they are.
    pub(crate) fn add(
        &mut self,
        model: &Model<D>,
        sensed: &Sensed<D>,
        at: Stance<'_, D>,
        by_law: bool,
        share: f64,
    ) {
        self.tensions.resize(model.links.len(), 0.0);
        for (index, link @ &Link { ends, .. }) in model.links.live() {
            let [index, a, b] = [index, ends[0], ends[1]].map(|it| it as usize);
            let mut tension = sensed.warm.tensions[index];
            if by_law && !link.is_rod() {
                let Span { length, direction, .. } = Span::new(at.positions[b] - at.positions[a]);
                tension += link.stiffness * (length - at.rest_lengths[index])
                    + link.damping * direction.dot(at.velocities[b] - at.velocities[a]);
            }
            self.tensions[index] += share * tension;
        }
        self.contacts.resize(sensed.contacts.len(), Vector::ZERO);
        self.contacts.iter_mut().zip(&sensed.contacts).for_each(|(sum, &it)| *sum += it * share);

        let Some(table) = model.couplings() else { return };
        let stored = sensed.warm.memory.table(&table.tensions_name());
        self.joints.resize(table.count(), Vector::ZERO);
        for (index, nodes) in table.live() {
            let velocities = at_nodes(nodes, |i| at.velocities[i]);
            table.each_strain(index, &at_nodes(nodes, |i| at.positions[i]), |number, strain| {
                let tension = match by_law && !strain.is_rigid() {
                    true => strain.tension(strain.rate(&velocities)),
                    false => stored
                        .get(Coupling::STRAINS * index as usize + number)
                        .copied()
                        .unwrap_or(0.0),
                };
                let on_a = strain.gradient[..4].iter().fold(Vector::ZERO, |sum, &it| sum + it);
                self.joints[index as usize] -= on_a * (share * tension);
            });
        }
    }

    /// Adds those of a later part of the same tick.
    pub(crate) fn absorb(&mut self, later: &Self) {
        fn add<T: Copy + Default + AddAssign>(sums: &mut Vec<T>, terms: &[T]) {
            sums.resize(sums.len().max(terms.len()), T::default());
            sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term);
        }
        add(&mut self.tensions, &later.tensions);
        add(&mut self.contacts, &later.contacts);
        add(&mut self.joints, &later.joints);
        add(&mut self.fluids, &later.fluids);
    }

    /// Sums those of the couplings over each joint of a `model`.
    pub(crate) fn by_joint(mut self, model: &Model<D>) -> Self {
        let mut rows = std::mem::take(&mut self.joints).into_iter();
        for bond in &model.joints {
            let own = rows.by_ref().take(bond.joint.rows());
            self.joints.push(own.fold(Vector::ZERO, |sum, it| sum + it));
        }
        self
    }

    /// The same in `E` dimensions: z is dropped, or is 0.
    pub fn resized<const E: usize>(&self) -> Loads<E> {
        let lists = [&self.contacts, &self.joints, &self.fluids];
        Loads::new(
            self.tensions.clone(),
            lists.map(|it| it.iter().map(|it| it.resized()).collect()),
        )
    }
}
