//! The lattices in a body: their cells and ties, and a preconditioner that knows of them.
//!
//! A cell's Jacobian is its stiffness at rest, turned with it, plus the geometric stiffness of its tension. The strains
//! of its volume are linearised where it is (Gauss-Newton).
//!
//! Each surface particle is tied to one cell, so it can be eliminated with no fill. With K its tie, w its weights,
//! and G its mass and contacts, the lattice is left with
//!
//! ```text
//! S = M + cells + Σ w wᵀ ⊗ G T        T = K (K + G)⁻¹
//! ```
//!
//! That is factored whole, so steel takes no more iterations than jelly. Only the skin is left to conjugate gradients.
//!
//! A joint makes a particle bear all that is on its far side. T then comes from a solve of the whole surface with what is joined to it.

use std::array::from_fn;

use sinew_core::{Cell, CellLaw, Deformation, Tie};

use crate::linear::{self, Assembly, Band, Compressed, Slot, add, dot, get};

type Vector = sinew_core::Vector<3>;
type Matrix = linear::Matrix<3>;

/// The factors are kept while what has changed since adds under this share to the stiffness of any motion, ...
const STALE: f64 = 0.5;

/// ... and the iterations that this has cost are under this many, which is about the cost of new ones.
const PATIENCE: u32 = 12;

/// Each two nodes of a cell, once.
fn pairs() -> impl Iterator<Item = [usize; 2]> {
    (0..8).flat_map(|j| (0..=j).map(move |k| [j, k]))
}

/// The same, with the later node first.
fn lower(nodes: &[u32]) -> impl Iterator<Item = [usize; 2]> {
    pairs().map(|[j, k]| if nodes[j] >= nodes[k] { [j, k] } else { [k, j] })
}

/// The pairs of nodes that a cell couples.
pub(super) fn couplings(nodes: [u32; 8]) -> impl Iterator<Item = [u32; 2]> {
    pairs().filter(|[j, k]| j != k).map(move |pair| pair.map(|k| nodes[k]))
}

struct CellTerm {
    nodes: [u32; 8],
    law: CellLaw,
    /// The square of the metres between its opposite nodes.
    diagonal: f64,
    damping: f64,
    /// For each of its [`lower`] pairs: where the block goes, the stiffness in its own axes, and that against
    /// twisting for each unit of tension.
    blocks: Vec<(Slot, Matrix, f64)>,
    /// h² times the positive part of its stress at the start of the substep. That of an iterate of a stiff solid is
    /// nearly all error, and would lock its rotation.
    tension: Matrix,
    /// Its rotation where it was last linearised, and where it was last factored.
    rotations: [[Vector; 3]; 2],
}

struct TieTerm {
    tie: Tie,
    /// G and T, where it was last factored.
    load: Matrix,
    transfer: Matrix,
}

/// All nodes are in the body's numbering. Those of the lattices come last among the free ones.
pub(super) struct Interior {
    /// The first of those, and the number of free nodes.
    first: usize,
    free: usize,
    /// Whether the body has joints.
    is_joined: bool,
    cells: Vec<CellTerm>,
    ties: Vec<TieTerm>,
    /// The cells' Jacobian and the factors of S, with the lattices' nodes numbered from 0.
    matrix: Assembly<3>,
    compressed: Compressed,
    factors: Band<3>,
    /// Each free node's mass and contacts.
    loads: Vec<Matrix>,
    duration: f64,
    /// The cells' stiffness against their quickest motion, in N/m for each kilogram of the body, and their damping.
    quickest: [f64; 2],
    mass: f64,
    /// The cells' impulses where they were last linearised.
    impulses: Vec<f64>,
    /// The iterations of the first solve with these factors, once there has been one, and how many more the later ones took.
    fewest: Option<u32>,
    excess: u32,
}

/// A bound on the positive part of a symmetric `stress` P that is exact for a pull or a push along one line:
/// (P + P² / 2c + c / 2) / 2, with c its size.
fn tension(stress: Matrix) -> Matrix {
    let size = stress.0.iter().map(|row| row.length_squared()).sum::<f64>().sqrt();
    let mut bound = Matrix::identity(0.25 * size);
    bound += Matrix::from(
        stress.0.map(|row| row * 0.5 + stress.apply(row) * (0.25 / size.max(f64::MIN_POSITIVE))),
    );
    bound
}

impl CellTerm {
    /// How it is deformed at the end of a substep, the impulse on each node, and its stress.
    fn respond(&self, path: &Path<'_>, h: f64) -> (Deformation, [Vector; 8], Matrix) {
        let nodes = self.nodes.map(|node| path(node as usize));
        let deformation =
            self.law.deformation(&nodes.map(|[x, drift]| x - nodes[0][0] + drift * h));
        let (forces, stress) = self.law.forces(&deformation, &nodes.map(|[_, drift]| drift));
        (deformation, forces.map(|force| force * h), Matrix::from(stress))
    }
}

/// Gives a node's position at the start of the substep, and its drift.
pub(super) type Path<'a> = dyn Fn(usize) -> [Vector; 2] + 'a;

/// Multiplies by the approximate inverse for the nodes that are in no lattice, with the lattices held.
pub(super) type Surface<'a> = dyn Fn(&mut [f64]) + 'a;

impl Interior {
    /// `factors` is planned for the nodes from `first` to `free`, and `mass` is that of all the free ones.
    pub fn new(
        cells: &[Cell],
        ties: &[Tie],
        [first, free]: [usize; 2],
        factors: Band<3>,
        mass: f64,
        is_joined: bool,
    ) -> Self {
        let own = |cell: &Cell| cell.nodes.map(|node| node - first as u32);
        let matrix =
            Assembly::new(free - first, cells.iter().flat_map(|cell| couplings(own(cell))));
        let term = |cell: &Cell| {
            let law = cell.law();
            let block = |pair: [usize; 2]| {
                (
                    matrix.slot(pair.map(|k| own(cell)[k])),
                    law.stiffness(pair).into(),
                    law.twisting(pair),
                )
            };
            let blocks = lower(&cell.nodes).map(block).collect();
            CellTerm {
                nodes: cell.nodes,
                law,
                diagonal: cell.size.length_squared(),
                damping: cell.damping,
                blocks,
                tension: Matrix::ZERO,
                rotations: Default::default(),
            }
        };
        let quickest = cells.iter().fold([0.0; 2], |[stiffness, damping], cell| {
            let own = cell.volume * (2.0 * cell.lame[0] + cell.lame[1])
                / (cell.size.length_squared() * mass);
            [stiffness + own, damping + own * cell.damping]
        });
        let (load, transfer) = (Matrix::ZERO, Matrix::ZERO);
        Self {
            cells: cells.iter().map(term).collect(),
            ties: ties.iter().map(|&tie| TieTerm { tie, load, transfer }).collect(),
            loads: vec![Matrix::ZERO; free],
            impulses: vec![0.0; 3 * (free - first)],
            first,
            free,
            is_joined,
            compressed: Compressed::new(free - first, &matrix),
            matrix,
            factors,
            duration: 0.0,
            quickest,
            mass,
            fewest: None,
            excess: 0,
        }
    }

    /// Starts a run of substeps of this `duration`. No factors are kept from the last, which may not have been run.
    pub fn open(&mut self, duration: f64) {
        (self.duration, self.excess) = (duration, PATIENCE);
    }

    /// Starts a substep.
    pub fn begin(&mut self, start: &dyn Fn(usize) -> Vector) {
        let h = self.duration;
        for cell in &mut self.cells {
            cell.tension =
                tension(cell.respond(&|node| [start(node), Vector::ZERO], h).2 * (h * h));
        }
    }

    /// Adds the impulses on the free nodes to `residual`, and makes the Jacobian. Each tie of a free particle goes to
    /// `stiffen` too. Returns the stiffness against a shift of the whole body.
    pub fn linearise(
        &mut self,
        path: &Path<'_>,
        masses: &[f64],
        residual: &mut [f64],
        stiffen: &mut dyn FnMut(u32, f64),
    ) -> f64 {
        let h = self.duration;
        self.loads.iter_mut().zip(masses).for_each(|(load, &mass)| *load = Matrix::identity(mass));
        self.matrix.clear();
        self.impulses.fill(0.0);
        for cell in &mut self.cells {
            let (deformation, impulses, _) = cell.respond(path, h);
            for (&node, impulse) in cell.nodes.iter().zip(impulses) {
                add(&mut self.impulses, node as usize - self.first, impulse);
            }
            cell.rotations[0] = deformation.rotation;
            let volumetric = cell.law.volume_stiffness(&deformation);
            let (weight, rotation) =
                (h * (h + cell.damping), Matrix::from(deformation.rotation).transposed());
            let slopes: [_; 8] = from_fn(|k| cell.law.slope(k));
            let pulls = slopes.map(|slope| cell.tension.apply(slope));
            let mean = (0..3).map(|k| cell.tension.0[k][k]).sum::<f64>() / 3.0;
            for ([j, k], (slot, stiffness, twisting)) in lower(&cell.nodes).zip(&cell.blocks) {
                let mut block = rotation.turn(stiffness) * weight;
                for (bulk, gradient) in &volumetric {
                    block += Matrix::outer(gradient[j], gradient[k] * (bulk * weight));
                }
                block += Matrix::identity(pulls[j].dot(slopes[k]) + mean * twisting);
                self.matrix.add(*slot, block);
            }
        }
        self.compressed.fill(&self.matrix);
        residual[3 * self.first..].iter_mut().zip(&self.impulses).for_each(|(sum, it)| *sum += it);

        let mut anchored = 0.0;
        for TieTerm { tie, .. } in &self.ties {
            let nodes = tie.nodes.map(|node| path(node as usize));
            let offset = tie.offset(|k| nodes[k][0]) + tie.offset(|k| nodes[k][1]) * h;
            self.pull(tie, offset * (-h * tie.stiffness), residual);
            match (tie.nodes[8] as usize) < self.free {
                true => stiffen(tie.nodes[8], h * h * tie.stiffness),
                false => anchored += h * h * tie.stiffness,
            }
        }
        anchored
    }

    /// Adds an `impulse` on a tie's particle, and its reaction.
    #[inline]
    fn pull(&self, tie: &Tie, impulse: Vector, sums: &mut [f64]) {
        (0..8).for_each(|k| add(sums, tie.nodes[k] as usize, impulse * -tie.weights[k]));
        if (tie.nodes[8] as usize) < self.free {
            add(sums, tie.nodes[8] as usize, impulse);
        }
    }

    /// The value at a tie's place in its cell.
    #[inline]
    fn embedded(tie: &Tie, values: &[f64]) -> Vector {
        (0..8)
            .fold(Vector::ZERO, |sum, k| sum + get(values, tie.nodes[k] as usize) * tie.weights[k])
    }

    /// Takes in a block of a contact, as if its particles moved together.
    pub fn add_contact(&mut self, [row, column]: [u32; 2], block: Matrix) {
        self.loads[row as usize] += block;
        if row != column {
            self.loads[column as usize] += block;
        }
    }

    /// Whether the factors no longer serve. A turn of θ shows them θ² of the cells' stiffness in a rigid motion.
    fn is_stale(&self) -> bool {
        let turn = |&CellTerm { rotations: [now, then], .. }: &CellTerm| {
            (0..3).map(|k| (now[k] - then[k]).length_squared()).sum::<f64>()
        };
        let (h, [stiffness, damping]) = (self.duration, self.quickest);
        let turned =
            self.cells.iter().map(turn).fold(0.0, f64::max) * (1.0 + h * (h * stiffness + damping));
        let touched = self.ties.iter().filter_map(|term| {
            let (now, then) = (self.loads.get(term.tie.nodes[8] as usize)?, term.load);
            let change = |k: usize| {
                let [now, then] = [now.0[k][k], then.0[k][k]];
                (now - then).abs() / (self.mass + now.min(then))
            };
            Some((0..3).map(change).fold(0.0, f64::max))
        });
        self.excess >= PATIENCE || turned > STALE || touched.fold(0.0, f64::max) > STALE
    }

    /// The ties of the free particles.
    fn free_ties(&self) -> impl Iterator<Item = &TieTerm> {
        self.ties.iter().filter(|term| (term.tie.nodes[8] as usize) < self.free)
    }

    /// How the `surface` follows when each tie's place in its cell has this `velocity`.
    fn followed(&self, surface: &Surface<'_>, velocity: impl Fn(&Tie) -> Vector) -> Vec<f64> {
        let (mut outer, h) = (vec![0.0; 3 * self.first], self.duration);
        for TieTerm { tie, .. } in self.free_ties() {
            add(&mut outer, tie.nodes[8] as usize, velocity(tie) * (h * h * tie.stiffness));
        }
        surface(&mut outer);
        outer
    }

    /// Factors S, once the contacts are in, unless the last factors will do. No true pivot is below a mass.
    pub fn factor(&mut self, surface: &Surface<'_>) {
        if !self.is_stale() {
            return;
        }
        let shifted =
            self.is_joined.then(|| [0, 1, 2].map(|k| self.followed(surface, |_| Vector::axis(k))));
        (self.fewest, self.excess) = (None, 0);
        self.cells.iter_mut().for_each(|cell| cell.rotations[1] = cell.rotations[0]);
        let Self { factors, first, loads, duration: h, .. } = self;
        factors.clear();
        self.matrix.blocks().for_each(|(place, block)| factors.add(place, block));
        loads[*first..].iter().zip(0..).for_each(|(mass, node)| factors.add([node; 2], mass));
        for TieTerm { tie, load, transfer } in &mut self.ties {
            let stiffness = *h * *h * tie.stiffness;
            let mut carried = Matrix::identity(stiffness);
            if let Some(&now) = loads.get(tie.nodes[8] as usize) {
                let mut sum = carried;
                sum += now;
                (*load, *transfer) = (now, Matrix::from(carried.0.map(|column| sum.solve(column))));
                carried = Matrix::from(now.0.map(|column| transfer.apply(column)));
                if let Some(shifted) = &shifted {
                    let lag = |k: usize| Vector::axis(k) - get(&shifted[k], tie.nodes[8] as usize);
                    let mut lag = Matrix::from([0, 1, 2].map(lag));
                    lag += lag.transposed();
                    carried = tension(lag * (0.5 * stiffness));
                }
            }
            for [j, k] in lower(&tie.nodes) {
                let place = [j, k].map(|k| tie.nodes[k] - *first as u32);
                factors.add(place, &(carried * (tie.weights[j] * tie.weights[k])));
            }
        }
        factors.factor(0.5 * loads[*first..].iter().map(|it| it.0[0][0]).fold(self.mass, f64::min));
    }

    /// Adds the product of its Jacobian with `x`.
    pub fn multiply(&self, x: &[f64], product: &mut [f64]) {
        self.compressed.multiply_onto(&x[3 * self.first..], &mut product[3 * self.first..]);
        for TieTerm { tie, .. } in &self.ties {
            let particle = tie.nodes[8] as usize;
            let own = if particle < self.free { get(x, particle) } else { Vector::ZERO };
            let stiffness = self.duration * self.duration * tie.stiffness;
            self.pull(tie, (own - Self::embedded(tie, x)) * stiffness, product);
        }
    }

    /// Multiplies by the approximate inverse, in place.
    pub fn precondition(&self, x: &mut [f64], surface: &Surface<'_>) {
        if self.is_joined {
            surface(&mut x[..3 * self.first]);
            for TieTerm { tie, .. } in self.free_ties() {
                let stiffness = self.duration * self.duration * tie.stiffness;
                let passed = get::<3>(x, tie.nodes[8] as usize) * stiffness;
                (0..8).for_each(|k| add(x, tie.nodes[k] as usize, passed * tie.weights[k]));
            }
            self.factors.solve(&mut x[3 * self.first..]);
            let followed = self.followed(surface, |tie| Self::embedded(tie, x));
            return x.iter_mut().zip(followed).for_each(|(sum, it)| *sum += it);
        }
        for TieTerm { tie, transfer, .. } in self.free_ties() {
            let passed = transfer.apply(get(x, tie.nodes[8] as usize));
            (0..8).for_each(|k| add(x, tie.nodes[k] as usize, passed * tie.weights[k]));
        }
        let (outer, inner) = x.split_at_mut(3 * self.first);
        surface(outer);
        self.factors.solve(inner);
        for TieTerm { tie, transfer, .. } in self.free_ties() {
            add(x, tie.nodes[8] as usize, transfer.apply(Self::embedded(tie, x)));
        }
    }

    /// The square of the most that a Newton `step` would move two opposite nodes of a cell apart, as a share of their
    /// distance.
    pub fn stride_squared(&self, step: &[f64]) -> f64 {
        let strides = self.cells.iter().flat_map(|cell| {
            let change = |k: usize| get::<3>(step, cell.nodes[k] as usize) * self.duration;
            [0, 1, 2, 3].map(|k| (change(7 - k) - change(k)).length_squared() / cell.diagonal)
        });
        strides.fold(0.0, f64::max)
    }

    /// Follows a `share` of a Newton `step` that took so many `iterations`. Returns the speed whose energy is that of
    /// the next step, for what the Jacobian did not foresee.
    pub fn advance(&mut self, path: &Path<'_>, step: &[f64], share: f64, iterations: u32) -> f64 {
        self.excess += iterations.saturating_sub(*self.fewest.get_or_insert(iterations));
        let mut lack = vec![0.0; self.impulses.len()];
        self.compressed.multiply_onto(&step[3 * self.first..], &mut lack);
        lack.iter_mut()
            .zip(&self.impulses)
            .for_each(|(lack, before)| *lack = share * *lack - before);
        for cell in &self.cells {
            let impulses = cell.nodes.iter().zip(cell.respond(path, self.duration).1);
            impulses
                .for_each(|(&node, impulse)| add(&mut lack, node as usize - self.first, impulse));
        }
        let mut next = lack.clone();
        self.factors.solve(&mut next);
        (dot(&lack, &next).max(0.0) / self.mass).sqrt()
    }

    /// Each particle that has a tie, with its stiffness in N/m.
    pub fn tied(&self) -> impl Iterator<Item = (usize, f64)> {
        self.ties.iter().map(|term| (term.tie.nodes[8] as usize, term.tie.stiffness))
    }
}
