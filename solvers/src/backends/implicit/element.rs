//! Any element in the implicit system: the impulse of each strain, and its Gauss-Newton block.
//!
//! ```text
//! elastic    p = h (k C + c Ċ)                     K = h² k + h c
//! rigid      p = λ + K ((C − C₀) / h − wanted)     an augmented Lagrangian, as for a rod
//!
//! impulse on node i    −p ∇ᵢC          block    K ∇ᵢC ∇ⱼCᵀ
//! ```
//!
//! The block leaves out p times the curvature of C. The misfit has it, so the iterations answer for it.

use sinew_core::limits::{MAX_NODES, MIN_LENGTH};
use sinew_core::{ElementTable, Strain, Substep, Vector, WarmStart, at_nodes};

use super::link::{Misfit, Terms};
use crate::WARM_START;
use crate::elements::ElementMask;
use crate::elements::rows::stored_tensions;
use crate::linear::{Assembly, Matrix, Slot};

#[derive(Clone, Copy)]
struct StrainTerm<const D: usize> {
    /// Whether it falls to this solver.
    is_active: bool,
    /// See [`hold`].
    held: Option<[f64; 2]>,
    /// The p that the last iteration predicted, which for a constraint is λ.
    estimate: f64,
    /// p, K and ∇C where it was last linearised.
    pull: f64,
    stiffness: f64,
    gradient: [Vector<D>; MAX_NODES],
}

impl<const D: usize> StrainTerm<D> {
    /// p and K, with the nodes at these velocities.
    fn law(&self, strain: &Strain<D>, velocities: &[Vector<D>], h: f64) -> (f64, f64) {
        let (pull, stiffness) = match self.held {
            Some([target, rigidity]) => {
                (self.estimate + rigidity * (strain.value - target) / h, rigidity)
            }
            None => (
                h * strain.tension(strain.rate(velocities)),
                h * (h * strain.stiffness + strain.damping),
            ),
        };
        // A constraint holds until a step finds it pushing. Judged by its strain alone, it would let go
        // whenever its element turned.
        let holds = self.held.is_some() && self.estimate > 0.0;
        if strain.is_one_sided && pull <= 0.0 && !holds { (0.0, 0.0) } else { (pull, stiffness) }
    }
}

pub(super) struct ElementTerm<const D: usize> {
    table: usize,
    index: u32,
    /// In the body's numbering.
    nodes: Vec<u32>,
    /// For each two of those, in order.
    slots: Vec<Slot>,
    inverse_mass: Vec<f64>,
    /// Its [extent] at the start of the substep.
    size: f64,
    strains: Vec<StrainTerm<D>>,
}

/// Where the nodes of a body start a substep, and their velocities.
#[derive(Clone, Copy)]
pub(super) struct Path<'a, const D: usize> {
    pub start: &'a [Vector<D>],
    pub drift: &'a [Vector<D>],
}

#[inline(always)]
pub(super) fn steepest<const D: usize>(strain: &Strain<D>) -> f64 {
    strain.gradient.iter().fold(0.0, |most: f64, slope| most.max(slope.length_squared())).sqrt()
}

/// The farthest that a node `at` these places is from the `first`, or the first's radius, in metres.
pub(super) fn extent<const D: usize>(step: &Substep<'_, D>, first: u32, at: &[Vector<D>]) -> f64 {
    let least = step.model.radius[first as usize].max(MIN_LENGTH);
    at.iter().fold(least, |size, &x| size.max((x - at[0]).length()))
}

/// If a strain of an element of this `size` is held as a constraint: the C that it should end the substep at, and K.
#[inline(always)]
pub(super) fn hold<const D: usize>(
    strain: &Strain<D>,
    size: f64,
    terms: Terms,
) -> Option<[f64; 2]> {
    let (h, slope) = (terms.duration, steepest(strain));
    (h * h * strain.stiffness * slope * slope > terms.stiffest).then(|| {
        let closing = terms.recovery(-strain.value, size * slope);
        let target = if strain.is_slack() { 0.0 } else { strain.value + h * closing };
        [target, terms.rigidity / (slope * slope)]
    })
}

impl<const D: usize> ElementTerm<D> {
    /// `places` has each particle's node in its body, second.
    pub fn new(
        step: &Substep<'_, D>,
        [table, index]: [u32; 2],
        places: &[[u32; 2]],
        matrix: &Assembly<D>,
    ) -> Self {
        let kind = &step.model.elements[table as usize];
        let nodes = Vec::from_iter(kind.nodes(index).iter().map(|&i| places[i as usize][1]));
        let gradient = [Vector::ZERO; MAX_NODES];
        let strain = StrainTerm {
            is_active: false,
            held: None,
            estimate: 0.0,
            pull: 0.0,
            stiffness: 0.0,
            gradient,
        };
        Self {
            table: table as usize,
            index,
            slots: nodes
                .iter()
                .flat_map(|&a| nodes.iter().map(move |&b| matrix.slot([a, b])))
                .collect(),
            nodes,
            inverse_mass: kind
                .nodes(index)
                .iter()
                .map(|&i| step.inverse_mass[i as usize])
                .collect(),
            size: 0.0,
            strains: vec![strain; kind.strain_count()],
        }
    }

    fn stored<'a>(&self, warm: &'a mut WarmStart<D>, tables: &[ElementTable<D>]) -> &'a mut [f64] {
        &mut stored_tensions(warm, &tables[self.table])[self.index as usize * self.strains.len()..]
    }

    pub fn load(&mut self, step: &mut Substep<'_, D>) {
        let tensions = self.stored(step.warm, &step.model.elements);
        self.strains
            .iter_mut()
            .zip(tensions)
            .for_each(|(term, it)| term.estimate = *it * step.duration);
    }

    pub fn store(&self, step: &mut Substep<'_, D>) {
        let tensions = self.stored(step.warm, &step.model.elements);
        self.strains
            .iter()
            .zip(tensions)
            .for_each(|(term, it)| *it = term.estimate / step.duration);
    }

    pub fn begin(&mut self, step: &Substep<'_, D>, mask: ElementMask, terms: Terms) {
        let table = &step.model.elements[self.table];
        let particles = table.nodes(self.index);
        let at = at_nodes(particles, |i| step.positions[i]);
        self.size = extent(step, particles[0], &at[..particles.len()]);
        table.each_strain(self.index, &at, |number, strain| {
            let term = &mut self.strains[number];
            term.is_active = steepest(strain) > 0.0 && mask.has(strain);
            term.estimate = if term.is_active { WARM_START * term.estimate } else { 0.0 };
            term.held = hold(strain, self.size, terms);
        });
    }

    /// Shows `visit` each strain that falls to this solver, at the end of the `path`.
    fn each_strain(
        (table, index, nodes): (&ElementTable<D>, u32, &[u32]),
        terms: &mut [StrainTerm<D>],
        (path, h): (Path<'_, D>, f64),
        mut visit: impl FnMut(&mut StrainTerm<D>, &Strain<D>, &[Vector<D>]),
    ) {
        let at = at_nodes(nodes, |node| path.start[node] + path.drift[node] * h);
        let velocities = at_nodes(nodes, |node| path.drift[node]);
        table.each_strain(index, &at, |number, strain| {
            if terms[number].is_active {
                visit(&mut terms[number], strain, &velocities);
            }
        });
    }

    /// Gives `push` its impulse on each node, and adds its blocks to the `matrix`.
    pub fn linearise(
        &mut self,
        tables: &[ElementTable<D>],
        (path, h): (Path<'_, D>, f64),
        matrix: &mut Assembly<D>,
        mut push: impl FnMut(u32, Vector<D>),
    ) {
        let Self { table, index, nodes, slots, strains, .. } = self;
        Self::each_strain(
            (&tables[*table], *index, nodes),
            strains,
            (path, h),
            |term, strain, velocities| {
                (term.pull, term.stiffness) = term.law(strain, velocities, h);
                term.gradient = strain.gradient;
                for j in 0..nodes.len() {
                    push(nodes[j], term.gradient[j] * -term.pull);
                    for k in (0..nodes.len()).filter(|&k| nodes[k] <= nodes[j]) {
                        let block =
                            Matrix::outer(term.gradient[j], term.gradient[k] * term.stiffness);
                        matrix.add(slots[j * nodes.len() + k], block);
                    }
                }
            },
        );
    }

    /// Follows a `share` of a Newton step, which the `path` has taken. `change` gives the whole step at a node.
    pub fn advance(
        &mut self,
        tables: &[ElementTable<D>],
        (path, h): (Path<'_, D>, f64),
        change: impl Fn(usize) -> Vector<D>,
        share: f64,
    ) -> Misfit {
        let Self { table, index, nodes, inverse_mass, size, strains, .. } = self;
        let (change, mut worst) = (at_nodes(nodes, change), Misfit::default());
        Self::each_strain(
            (&tables[*table], *index, nodes),
            strains,
            (path, h),
            |term, strain, velocities| {
                let along: f64 =
                    term.gradient.iter().zip(change).map(|(slope, it)| slope.dot(it)).sum();
                let from = if term.held.is_some() { term.estimate } else { term.pull };
                let assumed = from + share * (term.pull + term.stiffness * along - from);
                term.estimate = if strain.is_one_sided { assumed.max(0.0) } else { assumed };
                let (pull, stiffness) = term.law(strain, velocities, h);

                // What each node lacks, since the impulse is not the one that the step assumed.
                let (mut own, mut swing) = (0.0, 0.0f64);
                for (k, inverse) in inverse_mass.iter().enumerate() {
                    own += inverse * strain.gradient[k].length_squared();
                    let turn = strain.gradient[k] - term.gradient[k];
                    swing = swing.max(inverse * (turn * assumed).length());
                }
                let (slope, resisted) =
                    (steepest(strain).max(f64::MIN_POSITIVE), 1.0 + stiffness * own);
                let (lack, astray) = match term.held {
                    Some([_, rigidity]) => {
                        (term.estimate - assumed, (pull - term.estimate) / rigidity * h)
                    }
                    None => (pull - assumed, 0.0),
                };
                let velocity = swing.max(lack.abs() * own / (slope * resisted.sqrt()));
                worst = worst.worst(Misfit { velocity, strain: astray.abs() / (slope * *size) });
            },
        );
        worst
    }
}
