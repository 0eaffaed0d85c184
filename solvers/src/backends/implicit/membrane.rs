//! Membranes in the implicit system, eight abreast. Each strain has [any element's](super::element) impulse and block.
//!
//! All of them are functions of the threads u = Σ aᵢ xᵢ and v = Σ bᵢ xᵢ, so the block between two nodes is
//!
//! ```text
//! aᵢ aⱼ Kᵤᵤ + bᵢ bⱼ Kᵥᵥ + aᵢ bⱼ Kᵤᵥ + bᵢ aⱼ Kᵤᵥᵀ
//! ```
//!
//! A flat membrane has no other stiffness across its plane than p times the curvature of C, so that is kept, where it is
//! positive. It uses the predicted pulls: the present ones of a stiff sheet are mostly the last iteration's error.

use std::array::from_fn;

use sinew_core::lanes::{Eight, Lanes, Pack, Packed, WIDTH, Wide};
use sinew_core::{Element, Membrane, Spans, Substep, Vector, with_lanes};

use super::element::{Path, extent, hold, steepest};
use super::link::{Misfit, Terms};
use crate::WARM_START;
use crate::elements::ElementMask;
use crate::elements::rows::stored_tensions;
use crate::elements::sheets::positive_part;
use crate::linear::{Assembly, Matrix, Slot};

/// The K of a strain limit over a rod's. Dozens in a row must stop something far heavier than they are.
const LIMIT_RIGIDITY: f64 = 30.0;

/// The number of the shear among the strains. The threads come before it, and their limits after.
const SHEAR: usize = 2;

/// Each two corners, with the later first.
const PAIRS: [[usize; 2]; 6] = [[0, 0], [1, 0], [1, 1], [2, 0], [2, 1], [2, 2]];

/// One strain in each lane: p = λ + `spring` (C − `target`) + `dashpot` Ċ. It is all zeros unless it falls to this solver.
#[derive(Clone, Copy, Default)]
struct Law {
    /// 1 if it is held as a constraint. No other has a λ.
    is_held: Eight,
    target: Eight,
    spring: Eight,
    dashpot: Eight,
    /// The p that the last iteration predicted, which for a constraint is λ.
    estimate: Eight,
    /// p and K where it was last linearised.
    pull: Eight,
    stiffness: Eight,
}

impl Law {
    /// p and K of the strain with this `number`, at a C and a Ċ.
    #[inline(always)]
    fn at<L: Lanes<Pack = Eight>>(&self, number: usize, [value, rate]: [L; 2], h: f64) -> [L; 2] {
        let (zero, spring, dashpot) =
            (value.all(0.0), value.load(&self.spring), value.load(&self.dashpot));
        let multiplier = zero.load(&self.is_held) * zero.load(&self.estimate);
        let pull = multiplier + spring * (value - zero.load(&self.target)) + dashpot * rate;
        let (stiffness, acts) = (spring * h + dashpot, zero.below(pull) | zero.below(multiplier));
        if number > SHEAR {
            [pull.when(acts, zero), stiffness.when(acts, zero)]
        } else {
            [pull, stiffness]
        }
    }
}

/// How eight membranes stand at the end of a substep.
struct Shape<L, const D: usize> {
    threads: [Spans<L, D>; 2],
    /// The shear's C, and its slope in u·v.
    shear: [L; 2],
    /// The gradients of the shear in u and in v.
    shearing: [Wide<L, D>; 2],
    /// How fast u and v change.
    rates: [Wide<L, D>; 2],
}

impl<L: Lanes, const D: usize> Shape<L, D> {
    /// C and Ċ. A limit's C is its thread's, as its target has the difference.
    #[inline(always)]
    fn strain(&self, number: usize) -> [L; 2] {
        let directions = [self.threads[0].direction, self.threads[1].direction];
        let value =
            if number == SHEAR { self.shear[0] } else { self.threads[number % 3].length - 1.0 };
        [value, along(number, [directions, self.shearing], self.rates)]
    }
}

/// What a `change` of u and v adds to a strain, from the directions of the threads and the gradients of the shear.
#[inline(always)]
fn along<L: Lanes, const D: usize>(
    number: usize,
    [directions, shearing]: [[Wide<L, D>; 2]; 2],
    change: [Wide<L, D>; 2],
) -> L {
    match number {
        SHEAR => shearing[0].dot(change[0]) + shearing[1].dot(change[1]),
        _ => directions[number % 3].dot(change[number % 3]),
    }
}

/// A membrane in each lane. A spare lane has the first one's shape and no laws.
struct Lot<const D: usize> {
    /// The index of each in its table, and where its blocks go.
    members: Vec<(u32, [Slot; 6])>,
    /// In the body's numbering, rising from corner to corner.
    nodes: [[u32; WIDTH]; 3],
    /// a and b.
    weights: [[Eight; 3]; 2],
    inverse_mass: [Eight; 3],
    slant: Eight,
    shear: Eight,
    jam: Eight,
    size: Eight,
    laws: Vec<Law>,
    /// Where they were last linearised: the directions of the threads, the gradients of the shear, and the stress.
    gradients: [[Packed<Eight, D>; 2]; 2],
    stress: [Eight; 3],
}

impl<const D: usize> Lot<D> {
    /// u and v, for a `value` at each node.
    #[inline(always)]
    fn threads<L: Lanes<Pack = Eight>>(
        &self,
        zero: L,
        value: impl Fn(u32) -> Vector<D>,
    ) -> [Wide<L, D>; 2] {
        let (origin, [a, b]) = (zero.gather(&self.nodes[0], &value), &self.weights);
        let first = zero.gather(&self.nodes[1], &value) - origin;
        let second = zero.gather(&self.nodes[2], &value) - origin;
        [
            first * zero.load(&a[1]) + second * zero.load(&a[2]),
            first * zero.load(&b[1]) + second * zero.load(&b[2]),
        ]
    }

    #[inline(always)]
    fn shape<L: Lanes<Pack = Eight>>(&self, zero: L, (path, h): (Path<'_, D>, f64)) -> Shape<L, D> {
        let start = self.threads(zero, |node| path.start[node as usize]);
        let rates = self.threads(zero, |node| path.drift[node as usize]);
        let (u, v) = (start[0] + rates[0] * zero.all(h), start[1] + rates[1] * zero.all(h));
        let moduli = [zero.load(&self.shear), zero.load(&self.jam)];
        let shear = Membrane::shearings(u.dot(v) - zero.load(&self.slant), moduli);
        Shape {
            threads: [Spans::new(u), Spans::new(v)],
            shear,
            shearing: [v * shear[1], u * shear[1]],
            rates,
        }
    }

    /// The geometric stiffness between u and u, v and v, and u and v.
    #[inline(always)]
    fn stress<L: Lanes<Pack = Eight>>(&self, zero: L, shape: &Shape<L, D>, h: f64) -> [L; 3] {
        let mut pulls = [zero; 3];
        for (number, law) in self.laws.iter().enumerate() {
            pulls[number % 3] = pulls[number % 3] + zero.load(&law.estimate) * h;
        }
        let [u, v] = &shape.threads;
        positive_part([
            pulls[0] * u.inverse_length,
            pulls[1] * v.inverse_length,
            pulls[2] * shape.shear[1],
        ])
    }

    #[inline(always)]
    fn linearise<L: Lanes<Pack = Eight>>(
        &mut self,
        zero: L,
        (path, h): (Path<'_, D>, f64),
        matrix: &mut Assembly<D>,
        push: &mut impl FnMut(u32, Vector<D>),
    ) {
        let (shape, mut pulls, mut stiffness) = (self.shape(zero, (path, h)), [zero; 3], [zero; 3]);
        for (number, law) in self.laws.iter_mut().enumerate() {
            let [pull, own] = law.at(number, shape.strain(number), h);
            (law.pull, law.stiffness) = (pull.pack(), own.pack());
            (pulls[number % 3], stiffness[number % 3]) =
                (pulls[number % 3] + pull, stiffness[number % 3] + own);
        }
        let (stress, [p, q]) = (self.stress(zero, &shape, h), shape.shearing);
        let (d, e) = (shape.threads[0].direction, shape.threads[1].direction);
        self.gradients = [[d.pack(), e.pack()], [p.pack(), q.pack()]];
        self.stress = [stress[0].pack(), stress[1].pack(), stress[2].pack()];

        let (on_u, on_v) = (d * pulls[0] + p * pulls[SHEAR], e * pulls[1] + q * pulls[SHEAR]);
        let (mut a, mut b, mut sheared) = ([zero; 3], [zero; 3], [p; 3]);
        for k in 0..3 {
            (a[k], b[k]) = (zero.load(&self.weights[0][k]), zero.load(&self.weights[1][k]));
            sheared[k] = p * a[k] + q * b[k];
            let impulse = (-(on_u * a[k] + on_v * b[k])).pack();
            (0..self.members.len()).for_each(|lane| push(self.nodes[k][lane], impulse.get(lane)));
        }
        let mut blocks = [[Packed::<Eight, D>::default(); D]; 6];
        for (block, [j, k]) in blocks.iter_mut().zip(PAIRS) {
            let (aa, bb) = (a[j] * a[k], b[j] * b[k]);
            let geometric =
                stress[0] * aa + stress[1] * bb + stress[2] * (a[j] * b[k] + b[j] * a[k]);
            let (warp, weft) = (d * (stiffness[0] * aa), e * (stiffness[1] * bb));
            for i in 0..D {
                let mut row = warp * d.0[i]
                    + weft * e.0[i]
                    + sheared[k] * (sheared[j].0[i] * stiffness[SHEAR]);
                row.0[i] = row.0[i] + geometric;
                block[i] = row.pack();
            }
        }
        for (lane, (_, slots)) in self.members.iter().enumerate().take(WIDTH) {
            for (block, &slot) in blocks.iter().zip(slots) {
                let mut own = Matrix::ZERO;
                for i in 0..D {
                    own.0[i] = block[i].get(lane);
                }
                matrix.add(slot, own);
            }
        }
    }

    /// Follows a `share` of a Newton step that would make this `change` to the rates of u and v. Returns the misfits in velocity
    /// and in strain.
    #[inline(always)]
    fn advance<L: Lanes<Pack = Eight>>(
        &mut self,
        zero: L,
        (path, h): (Path<'_, D>, f64),
        change: [Wide<L, D>; 2],
        share: f64,
    ) -> [L; 2] {
        let (shape, [[d, e], [p, q]]) = (self.shape(zero, (path, h)), &self.gradients);
        let gradients = [[zero.vectors(d), zero.vectors(e)], [zero.vectors(p), zero.vectors(q)]];
        // For warp, weft and shear: the inverse effective mass, and the square of the greatest slope.
        let (mut mobility, mut steepest) = ([zero; 3], [zero.all(f64::MIN_POSITIVE); 3]);
        for k in 0..3 {
            let (a, b) = (zero.load(&self.weights[0][k]), zero.load(&self.weights[1][k]));
            let squares =
                [a * a, b * b, (shape.shearing[0] * a + shape.shearing[1] * b).length_squared()];
            for j in 0..3 {
                mobility[j] = mobility[j] + zero.load(&self.inverse_mass[k]) * squares[j];
                steepest[j] = squares[j].greater(steepest[j]);
            }
        }
        let (mut velocity, mut strain) = (zero, zero);
        for (number, law) in self.laws.iter_mut().enumerate() {
            let (is_held, pull) = (zero.below(zero.load(&law.is_held)), zero.load(&law.pull));
            let from = zero.load(&law.estimate).when(is_held, pull);
            let predicted = pull + zero.load(&law.stiffness) * along(number, gradients, change);
            let assumed = from + (predicted - from) * share;
            let estimate = if number > SHEAR { assumed.greater(zero) } else { assumed };
            law.estimate = estimate.pack();
            let [pull, stiffness] = law.at(number, shape.strain(number), h);
            let (own, squared) = (mobility[number % 3], steepest[number % 3]);
            let lack = (estimate.when(is_held, pull) - assumed) * own;
            velocity = (lack * lack / (squared * (stiffness * own + 1.0))).greater(velocity);
            if L::bits(is_held) != 0 {
                let astray = (pull - estimate) / (zero.load(&law.spring) * zero.load(&self.size));
                strain = (astray * astray / squared).when(is_held, zero).greater(strain);
            }
        }

        // What each node lacks, since the stress is not the one that the step assumed.
        let [uu, vv, uv] = self.stress(zero, &shape, h);
        let missed = [
            uu - zero.load(&self.stress[0]),
            vv - zero.load(&self.stress[1]),
            uv - zero.load(&self.stress[2]),
        ];
        let (on_u, on_v) = (
            change[0] * missed[0] + change[1] * missed[2],
            change[1] * missed[1] + change[0] * missed[2],
        );
        for k in 0..3 {
            let (a, b) = (zero.load(&self.weights[0][k]), zero.load(&self.weights[1][k]));
            let (inverse, own) =
                (zero.load(&self.inverse_mass[k]), uu * a * a + vv * b * b + uv * a * b * 2.0);
            let lack = (on_u * a + on_v * b) * (inverse * share / (inverse * own + 1.0));
            velocity = lack.length_squared().greater(velocity);
        }
        [velocity.root(), strain.root()]
    }
}

/// Those of one body.
pub(super) struct Membranes<const D: usize> {
    table: usize,
    lots: Vec<Lot<D>>,
}

impl<const D: usize> Membranes<D> {
    /// Each comes after its table and its index there. `places` has each particle's node in its body, second.
    pub fn new(
        step: &Substep<'_, D>,
        membranes: &[([u32; 2], Membrane)],
        places: &[[u32; 2]],
        matrix: &Assembly<D>,
    ) -> Self {
        let lot = |eight: &[([u32; 2], Membrane)]| {
            let all = from_fn::<_, WIDTH, _>(|lane| eight.get(lane).unwrap_or(&eight[0]).1);
            let orders = all.map(|it| {
                let mut order = [0, 1, 2];
                order.sort_by_key(|&k| places[it.particles[k] as usize][1]);
                order
            });
            let particle = |k: usize, lane: usize| all[lane].particles[orders[lane][k]] as usize;
            let nodes: [[u32; WIDTH]; 3] =
                from_fn(|k| from_fn(|lane| places[particle(k, lane)][1]));
            let slots = |lane: usize| PAIRS.map(|pair| matrix.slot(pair.map(|k| nodes[k][lane])));
            let weight = |thread: usize, k: usize| {
                Eight(from_fn(|lane| all[lane].weights()[thread][orders[lane][k]]))
            };
            let has_limits = all.iter().any(|it| it.max_strain.is_finite());
            Lot {
                members: eight
                    .iter()
                    .enumerate()
                    .map(|(lane, it)| (it.0[1], slots(lane)))
                    .collect(),
                nodes,
                weights: from_fn(|thread| from_fn(|k| weight(thread, k))),
                inverse_mass: from_fn(|k| {
                    Eight(from_fn(|lane| step.inverse_mass[particle(k, lane)]))
                }),
                slant: Eight(all.map(|it| it.slant)),
                shear: Eight(all.map(|it| it.shear)),
                jam: Eight(all.map(|it| it.jam())),
                size: Eight::default(),
                laws: vec![Law::default(); if has_limits { Membrane::STRAINS } else { SHEAR + 1 }],
                gradients: Default::default(),
                stress: Default::default(),
            }
        };
        let table = membranes.first().map_or(0, |it| it.0[0] as usize);
        Self { table, lots: membranes.chunks(WIDTH).map(lot).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.lots.is_empty()
    }

    pub fn load(&mut self, step: &mut Substep<'_, D>) {
        for Lot { members, laws, .. } in &mut self.lots {
            let tensions = stored_tensions(step.warm, &step.model.elements[self.table]);
            for (lane, &(index, _)) in members.iter().enumerate() {
                let own = laws.iter_mut().zip(&tensions[index as usize * Membrane::STRAINS..]);
                own.for_each(|(law, tension)| law.estimate.0[lane] = tension * step.duration);
            }
        }
    }

    pub fn store(&self, step: &mut Substep<'_, D>) {
        for Lot { members, laws, .. } in &self.lots {
            let tensions = stored_tensions(step.warm, &step.model.elements[self.table]);
            for (lane, &(index, _)) in members.iter().enumerate() {
                let own = laws.iter().zip(&mut tensions[index as usize * Membrane::STRAINS..]);
                own.for_each(|(law, tension)| *tension = law.estimate.0[lane] / step.duration);
            }
        }
    }

    pub fn begin(&mut self, step: &Substep<'_, D>, mask: ElementMask, terms: Terms) {
        let (h, rigidity) = (terms.duration, (LIMIT_RIGIDITY * terms.rigidity).min(terms.stiffest));
        for Lot { members, laws, size, .. } in &mut self.lots {
            for (lane, &(index, _)) in members.iter().enumerate() {
                let Some(it) = step.model.elements[self.table].get::<Membrane>(index) else {
                    continue;
                };
                let at = it.particles.map(|i| step.positions[i as usize]);
                size.0[lane] = extent(step, it.particles[0], &at);
                let mut strains = it.strains(&at).into_iter();
                for (number, law) in laws.iter_mut().enumerate() {
                    let strain = strains.next().filter(|it| steepest(it) > 0.0 && mask.has(it));
                    let limit = if number > SHEAR { it.max_strain } else { 0.0 };
                    let kept =
                        if strain.is_some() { WARM_START * law.estimate.0[lane] } else { 0.0 };
                    let own = strain.map_or([0.0; 4], |it| {
                        match hold(&it, size.0[lane], Terms { rigidity, ..terms }) {
                            Some([target, rigidity]) => [1.0, target + limit, rigidity / h, 0.0],
                            None => [0.0, 0.0, h * it.stiffness, h * it.damping],
                        }
                    });
                    [
                        law.is_held.0[lane],
                        law.target.0[lane],
                        law.spring.0[lane],
                        law.dashpot.0[lane],
                    ] = own;
                    law.estimate.0[lane] = kept;
                }
            }
        }
    }

    /// Gives `push` their impulses on the nodes, and adds their blocks to the `matrix`.
    pub fn linearise(
        &mut self,
        path: (Path<'_, D>, f64),
        matrix: &mut Assembly<D>,
        mut push: impl FnMut(u32, Vector<D>),
    ) {
        if !self.is_empty() {
            with_lanes!(zero => for lot in &mut self.lots { lot.linearise(zero, path, matrix, &mut push) });
        }
    }

    /// The square of the most that this `change` of the nodes' velocities adds to the rate of a thread.
    pub fn fastest_squared(&self, change: impl Fn(usize) -> Vector<D>) -> f64 {
        if self.is_empty() {
            return 0.0;
        }
        with_lanes!(zero => {
            let mut most = zero;
            for lot in &self.lots {
                let [u, v] = lot.threads(zero, |node| change(node as usize));
                most = u.length_squared().greater(v.length_squared()).greater(most);
            }
            most.pack().greatest()
        })
    }

    /// Follows a `share` of a Newton step, which the `path` has taken. `change` gives the whole step at a node.
    pub fn advance(
        &mut self,
        path: (Path<'_, D>, f64),
        change: impl Fn(usize) -> Vector<D>,
        share: f64,
    ) -> Misfit {
        if self.is_empty() {
            return Misfit::default();
        }
        with_lanes!(zero => {
            let mut worst = [zero; 2];
            for lot in &mut self.lots {
                let change = lot.threads(zero, |node| change(node as usize));
                let [velocity, strain] = lot.advance(zero, path, change, share);
                worst = [velocity.greater(worst[0]), strain.greater(worst[1])];
            }
            Misfit { velocity: worst[0].pack().greatest(), strain: worst[1].pack().greatest() }
        })
    }
}
