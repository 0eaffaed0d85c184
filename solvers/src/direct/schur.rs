//! The Schur-complement system of a block (Baraff 1996), which takes one Newton step for rings, trusses, stiff beams and taut ropes.
//!
//! It solves (J W Jᵀ + compliance) λ = −error by an envelope factorisation. A taut Schur system has extra
//! rows across each link, for the geometric stiffness, tension / length (Tournier et al. 2015).
//! Without them a light rope under a heavy load shakes itself apart.

use std::collections::BTreeMap;

use sinew_core::Vector;

use super::block::{Context, GEOMETRIC_LIMIT, Softening};
use super::row::{BendRow, LinkRow};
use super::woodbury::Woodbury;
use crate::linear::{Envelope, dot};

/// The least geometric stiffness that the rows across a link assume, so that a slack link has some.
const SLACK: f64 = 1e-3;

/// Most times that a step is solved again because it gave far more tension than it had assumed.
const GUESSES: usize = 6;

/// Each guess is this much above the last answer. Too much stiffness across a link only slows its
/// turning within the step, but too little lets it overshoot.
const CAUTION: f64 = 1.25;

/// Radians that a link may turn before the matrix is factored again. Factoring is most of the cost.
const STALE: f64 = 0.005;

/// A body that turns as a whole keeps its matrix. So factors are tried again in the same tick if they
/// have more than this many entries a row, ...
const DEAR: usize = 12;

/// ... and kept if they leave under this share of the error.
const LEFT: f64 = 0.02;

/// A matrix with more than this many entries a row takes as long to factor as a whole substep, ...
const DENSE: usize = 32;

/// ... so after this many times in one, its links wait for the next. A truss that is being crushed
/// never converges, and would be factored hundreds of times.
const MOST_FACTORINGS: u32 = 12;

#[derive(Clone, Copy, Debug)]
enum Source {
    /// A link and an axis of its basis: along it, or across.
    Link(usize, usize),
    Bend(usize, usize),
}

/// Two rows that share a particle: which of its gradients each has there, and its inverse mass.
#[derive(Debug)]
struct Coupling {
    rows: [u32; 2],
    slots: [u8; 2],
    inverse_mass: f64,
}

impl Coupling {
    #[inline(always)]
    fn entry<const D: usize>(&self, gradients: &[[Vector<D>; 3]]) -> f64 {
        let gradient = |k: usize| gradients[self.rows[k] as usize][self.slots[k] as usize];
        self.inverse_mass * gradient(0).dot(gradient(1))
    }
}

/// A free particle's inverse mass, and each row that has it, with which of its gradients is there.
type Hub = (f64, Vec<(u32, u8)>);

#[derive(Debug)]
pub(super) struct Schur<const D: usize> {
    is_taut: bool,
    sources: Vec<Source>,
    couplings: Vec<Coupling>,
    hubs: Vec<Hub>,
    matrix: Envelope,
    /// What takes the place of `matrix` in a taut Schur system that is dense, if it is much smaller.
    shortcut: Option<Woodbury<D>>,
    /// Each row's compliance when the matrix was factored. It is empty until the first time in a
    /// substep.
    factored: Vec<f64>,
    /// Whether the matrix holds factors from this run of substeps.
    has_factors: bool,
    /// How often it has been factored in this substep.
    factorings: u32,
    gradients: Vec<[Vector<D>; 3]>,
    /// Working space for `reuse`.
    errors: Vec<f64>,
    left: Vec<f64>,
    impulses: Vec<f64>,
    /// The size of impulse that each link's rows across it assume.
    assumed: Vec<f64>,
    /// Each link's relative drift before the step.
    relative: Vec<Vector<D>>,
}

impl<const D: usize> Schur<D> {
    /// Lays out the rows in the order of the links, each bend after the later of its own.
    pub fn new(links: &[LinkRow<D>], bends: &[BendRow<D>], is_taut: bool) -> Self {
        let mut last_link = BTreeMap::new();
        for (index, row) in links.iter().enumerate() {
            last_link.extend(row.ends.map(|end| (end, index)));
        }
        let link_axes = if is_taut { D } else { 1 };
        let link_rows = (0..links.len())
            .flat_map(|index| (0..link_axes).map(move |axis| (index, Source::Link(index, axis))));
        let bend_rows = bends.iter().enumerate().flat_map(|(index, row)| {
            let after = last_link.get(&row.particles[1]).copied().unwrap_or(0);
            (1..D).map(move |axis| (after, Source::Bend(index, axis)))
        });
        let mut ordered: Vec<(usize, Source)> = link_rows.chain(bend_rows).collect();
        ordered.sort_by_key(|&(after, _)| after);
        let sources: Vec<Source> = ordered.into_iter().map(|(_, source)| source).collect();

        let members = |&source: &Source| -> (&[u32], &[f64]) {
            match source {
                Source::Link(index, _) => (&links[index].ends, &links[index].inverse_mass),
                Source::Bend(index, _) => (&bends[index].particles, &bends[index].inverse_mass),
            }
        };
        let mut hubs: BTreeMap<u32, Hub> = BTreeMap::new();
        let (mut couplings, mut first) = (Vec::new(), Vec::new());
        for (row, (particles, inverse_masses)) in (0..).zip(sources.iter().map(members)) {
            let mut earliest = row;
            for (slot, (&particle, &inverse_mass)) in
                (0..).zip(particles.iter().zip(inverse_masses))
            {
                if inverse_mass > 0.0 {
                    let (_, users) = hubs.entry(particle).or_insert((inverse_mass, Vec::new()));
                    users.push((row, slot));
                    earliest = earliest.min(users[0].0);
                    let coupling = |&(other, its): &(u32, u8)| Coupling {
                        rows: [row, other],
                        slots: [slot, its],
                        inverse_mass,
                    };
                    couplings.extend(users.iter().map(coupling));
                }
            }
            first.push(earliest as usize);
        }
        let matrix = Envelope::new(first);
        let shortcut = (is_taut && matrix.size() > DENSE * sources.len())
            .then(|| Woodbury::new(sources.iter().map(members), matrix.size() / 2));
        Self {
            is_taut,
            couplings,
            hubs: hubs.into_values().collect(),
            matrix,
            shortcut: shortcut.flatten(),
            factored: Vec::new(),
            has_factors: false,
            factorings: 0,
            errors: Vec::new(),
            left: Vec::new(),
            gradients: vec![[Vector::ZERO; 3]; sources.len()],
            impulses: vec![0.0; sources.len()],
            assumed: vec![0.0; links.len()],
            relative: vec![Vector::ZERO; links.len()],
            sources,
        }
    }

    /// Starts a run of substeps.
    pub fn forget(&mut self) {
        self.has_factors = false;
    }

    /// Starts a substep.
    pub fn begin(&mut self) {
        self.factorings = 0;
        self.factored.clear();
    }

    /// Returns the most that it changed a link's vector, as a share of its length. A slack Schur system
    /// does not take a step that would be taut. Without `turns` the links keep their last directions.
    pub fn step(
        &mut self,
        links: &mut [LinkRow<D>],
        bends: &mut [BendRow<D>],
        softening: Softening,
        turns: bool,
        context: &Context<'_, D>,
    ) -> Option<f64> {
        if self.factorings >= MOST_FACTORINGS && self.matrix.size() > DENSE * self.sources.len() {
            return Some(0.0);
        }
        for (index, row) in links.iter_mut().enumerate() {
            (self.assumed[index], self.relative[index]) = (0.0, row.relative(context));
            let advance = if turns { LinkRow::turn_to } else { LinkRow::slide_to };
            advance(row, self.relative[index], context.duration);
        }
        for _ in 0..GUESSES {
            self.solve(links, bends, softening, context);
            let mut underestimated = false;
            for (&source, impulse) in self.sources.iter().zip(&self.impulses) {
                if let Source::Link(index, 0) = source {
                    let assumed = &mut self.assumed[index];
                    let excess = (impulse.abs() - *assumed).max(0.0);
                    underestimated |= links[index].geometric_stiffness(excess, context.duration)
                        > GEOMETRIC_LIMIT;
                    *assumed = assumed.max(CAUTION * impulse.abs());
                }
            }
            match underestimated {
                false => break,
                true if !self.is_taut => return None,
                true => {}
            }
        }

        for ((&source, &impulse), gradients) in
            self.sources.iter().zip(&self.impulses).zip(&self.gradients)
        {
            match source {
                Source::Link(index, axis) => {
                    links[index].impulse += if axis == 0 { impulse } else { 0.0 };
                    links[index].apply(gradients[1] * impulse, context);
                }
                Source::Bend(index, axis) => bends[index].apply(axis, impulse, context),
            }
        }
        let change = |(row, &before): (&LinkRow<D>, &Vector<D>)| {
            ((row.relative(context) - before) * row.span.inverse_length).length_squared()
        };
        Some(
            links.iter().zip(&self.relative).map(change).fold(0.0, f64::max).sqrt()
                * context.duration,
        )
    }

    /// Leaves the rows' gradients and the impulses that would cancel their errors.
    fn solve(
        &mut self,
        links: &[LinkRow<D>],
        bends: &[BendRow<D>],
        softening: Softening,
        context: &Context<'_, D>,
    ) {
        let duration = context.duration;
        if !self.is_taut && !self.factored.is_empty() && self.renew_errors(links, bends, context) {
            return self.matrix.solve(&mut self.impulses);
        }
        self.factored.clear();
        for (row, &source) in self.sources.iter().enumerate() {
            let pulling = |direction: Vector<D>| [-direction, direction, Vector::ZERO];
            let (gradients, error, compliance) = match source {
                Source::Link(index, 0) => {
                    let equation = links[index].equation(1.0 / duration);
                    (pulling(links[index].span.direction), equation.error, equation.compliance)
                }
                Source::Link(index, axis) => {
                    let link = &links[index];
                    let geometric_stiffness =
                        link.geometric_stiffness(self.assumed[index], duration).max(SLACK);
                    (
                        pulling(link.span.direction.basis()[axis]),
                        0.0,
                        link.inverse_effective_mass() / geometric_stiffness,
                    )
                }
                Source::Bend(index, axis) => {
                    let bend = &bends[index];
                    (bend.gradients[axis], bend.error(axis, context), bend.softness.compliance)
                }
            };
            (self.gradients[row], self.impulses[row]) = (gradients, -error);
            self.factored.push(compliance);
        }
        if let Some(shortcut) = &mut self.shortcut {
            self.factorings += 1;
            // It has no pivots of rows to hold up, so every row is as soft as a redundant one.
            let Self { gradients, factored, impulses, .. } = self;
            return shortcut.solve(gradients, factored, softening.least_pivot, impulses);
        }
        if self.has_factors
            && self.matrix.size() > DEAR * self.sources.len()
            && self.reuse(softening)
        {
            return;
        }
        self.matrix.clear();
        for (row, compliance) in self.factored.iter().enumerate() {
            self.matrix.add(row, row, compliance + softening.each_row);
        }
        for coupling in &self.couplings {
            let [row, column] = coupling.rows.map(|row| row as usize);
            self.matrix.add(row, column, coupling.entry(&self.gradients));
        }
        self.matrix.factor(softening.least_pivot);
        (self.has_factors, self.factorings) = (true, self.factorings + 1);
        self.matrix.solve(&mut self.impulses);
    }

    /// Solves with the factors as they are, unless that would leave too much of the error.
    fn reuse(&mut self, softening: Softening) -> bool {
        self.errors.clone_from(&self.impulses);
        self.matrix.solve(&mut self.impulses);
        let Self { left, errors, impulses, .. } = self;
        left.clear();
        let rows = errors.iter().zip(&*impulses).zip(&self.factored);
        left.extend(rows.map(|((error, impulse), compliance)| {
            error - (compliance + softening.each_row) * impulse
        }));
        for (inverse_mass, users) in &self.hubs {
            let each = users
                .iter()
                .map(|&(row, slot)| (row as usize, self.gradients[row as usize][slot as usize]));
            let push =
                each.clone().fold(Vector::ZERO, |sum, (row, slope)| sum + slope * impulses[row])
                    * *inverse_mass;
            each.for_each(|(row, slope)| left[row] -= slope.dot(push));
        }
        let fits = dot(left, left) <= LEFT * LEFT * dot(errors, errors);
        if !fits {
            std::mem::swap(impulses, errors);
        }
        fits
    }

    /// Takes the present errors for the rows as they were factored, and says whether those still fit.
    fn renew_errors(
        &mut self,
        links: &[LinkRow<D>],
        bends: &[BendRow<D>],
        context: &Context<'_, D>,
    ) -> bool {
        for (row, &source) in self.sources.iter().enumerate() {
            self.impulses[row] = -match source {
                Source::Link(index, _) => {
                    let equation = links[index].equation(1.0 / context.duration);
                    let turn = links[index].span.direction - self.gradients[row][1];
                    if equation.compliance != self.factored[row]
                        || turn.length_squared() > STALE * STALE
                    {
                        return false;
                    }
                    equation.error
                }
                Source::Bend(index, axis) => bends[index].error(axis, context),
            };
        }
        true
    }
}
