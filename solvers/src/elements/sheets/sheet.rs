//! One sheet in its own numbering, and Newton's method on it.

use sinew_core::lanes::{Eight, Lanes, Pack, Wide};
use sinew_core::{Bend, Executor, Hinge, Link, Membrane, with_lanes};

use super::Vector;
use super::bending::Bending;
use super::field::{Field, abreast, total, totals};
use super::links::{self, Links};
use super::membranes::Membranes;
use super::preconditioner::{Blocks, Preconditioner, matrix_of, outer};
use crate::linear::Matrix;

/// A solve may leave an error of this share of the changes of velocity in the substep, ...
const TOLERANCE: f64 = 0.2;

/// ... and of these shares of its own step: in the first solve of a substep, and in later ones. The next
/// substep's guess extrapolates the error, so without the first a sheet would hum and never rest.
const LEFT: [f64; 2] = [0.3, 1.0];

/// Most iterations of conjugate gradients in a solve.
const MOST_ITERATIONS: u32 = 500;

/// Changes of velocity below this, in m/s, are not worth resolving.
const STILL: f64 = 1e-7;

/// Most steps of Newton's method in a sweep.
const NEWTON_STEPS: u32 = 8;

/// A step's stride is the most that it moves a node, over the length of that node's shortest link. The
/// linearisation misses a strain of about half its square. No step is longer than this, ...
const MOST_STRIDE: f64 = 0.5;

/// ... a sweep goes on until one is shorter than this, ...
const SHORT_STRIDE: f64 = 0.05;

/// ... it asks for another sweep unless that is shorter than this, ...
const ACCEPTABLE_STRIDE: f64 = 0.02;

/// ... and after one as short as this, it does nothing more unless the sheet is pushed.
const SETTLED_STRIDE: f64 = 0.005;

/// The stride from the last solution within which a sweep starts.
const FIRST_STRIDE: f64 = 0.1;

/// What a linearisation misses matters more in a sheet whose least eigenvalue is below this, so there the
/// short strides shrink with its root.
const STIFF: f64 = 0.004;

/// A scrap that is squashed into a line has no inertia about it, and is given this share of that about the other axes.
const LEAST_INERTIA: f64 = 1e-9;

/// The elements of a sheet that can move. Their nodes are places in `particles`.
#[derive(Default)]
pub(super) struct Members {
    pub particles: Vec<u32>,
    /// Each after its index in the model.
    pub membranes: Vec<(u32, Membrane)>,
    pub links: Vec<(u32, Link)>,
    pub hinges: Vec<Hinge>,
    pub bends: Vec<Bend>,
}

impl Members {
    pub fn has_work(&self) -> bool {
        self.membranes.len() + self.hinges.len() + self.bends.len() > 0
            || self.links.iter().any(|(_, link)| links::acts(link))
    }
}

pub(super) struct Sheet {
    pub particles: Vec<u32>,
    /// Both are 0 for a node that cannot move.
    mass: Vec<Eight>,
    inverse_mass: Vec<Eight>,
    /// The mass of all the others, and whether they are all that there are.
    total: f64,
    is_free: bool,
    /// One over the length of each node's shortest link.
    fineness: Vec<Eight>,
    pub membranes: Membranes,
    pub links: Links,
    bending: Bending,
    preconditioner: Preconditioner,
    /// At the start of the substep.
    pub start: Field,
    pub velocities: Field,
    pub drift: Field,
    /// The drift that the last sweep left, or the velocities before the first.
    solved: Field,
    /// P.
    pub applied: Field,
    /// The part of p that acts along the starting gradients.
    early: Field,
    /// The error that the first solve of this substep was allowed, once there has been one.
    allowed: Option<f64>,
    /// Whether the last sweep had nothing more to do.
    is_settled: bool,
    /// The square of the change of velocity that gravity makes in this substep.
    fall: f64,
    /// About the least eigenvalue of the preconditioned matrix.
    least_eigenvalue: f64,
    /// Of conjugate gradients, since they were last reported.
    pub iterations: u64,
    blocks: Blocks,
    /// The centre of mass at the start of the substep and the inertia about it, if nothing holds the sheet.
    frame: Option<(Vector, Matrix<3>)>,
    /// The vectors of conjugate gradients: the Newton step, what it leaves of p − P, the direction of search, and
    /// a product with the matrix or with the preconditioner.
    change: Field,
    residual: Field,
    direction: Field,
    product: Field,
}

impl Sheet {
    /// `inverse_mass` is that of every particle in the world.
    pub fn new(members: Members, inverse_mass: &[f64]) -> Self {
        let Members { particles, membranes, links, hinges, bends } = members;
        let inverse_mass = Vec::from_iter(particles.iter().map(|&i| inverse_mass[i as usize]));
        let mass =
            Vec::from_iter(inverse_mass.iter().map(|&it| if it > 0.0 { 1.0 / it } else { 0.0 }));
        let total = mass.iter().sum();
        let mut fineness = vec![0.0f64; mass.len()];
        for (_, link) in links.iter().filter(|(_, link)| link.rest > 0.0) {
            link.ends
                .iter()
                .for_each(|&i| fineness[i as usize] = fineness[i as usize].max(1.0 / link.rest));
        }
        let (links, field) = (Links::new(&links, &inverse_mass, total), Field::zero(mass.len()));
        Self {
            membranes: Membranes::new(&membranes, &inverse_mass),
            bending: Bending::new(&hinges, bends, &inverse_mass),
            preconditioner: Preconditioner::new(links.ends(), &mass),
            blocks: [field.clone(), field.clone()],
            particles,
            is_free: !mass.contains(&0.0),
            mass: abreast(&mass),
            inverse_mass: abreast(&inverse_mass),
            total,
            fineness: abreast(&fineness),
            links,
            start: field.clone(),
            velocities: field.clone(),
            drift: field.clone(),
            solved: field.clone(),
            applied: field.clone(),
            early: field.clone(),
            allowed: None,
            is_settled: false,
            fall: 0.0,
            least_eigenvalue: 1.0,
            iterations: 0,
            frame: None,
            change: field.clone(),
            residual: field.clone(),
            direction: field.clone(),
            product: field,
        }
    }

    /// Applies the hinges that the substep can follow, and the last substep's P as a first guess. All of it
    /// is kept, so that a sheet at rest has nothing to solve.
    pub fn begin(&mut self, exec: &Executor, rest_lengths: &[f64], gravity: Vector, h: f64) {
        self.early.clear();
        self.membranes.begin(
            exec,
            [&self.start, &self.velocities],
            h,
            [&mut self.early, &mut self.applied],
        );
        self.links.begin(&self.start, rest_lengths, h, &mut self.early);
        let impulses = &mut self.residual;
        impulses.copy(&self.applied);
        self.bending.begin(exec, [&self.start, &self.velocities], h, impulses);
        self.change.weigh(impulses, &self.inverse_mass);
        self.drift.blend(1.0, &self.change, 1.0);
        self.solved.copy(&self.velocities);
        (self.allowed, self.is_settled) = (None, false);
        self.fall = (gravity * h).length_squared();
        self.frame = self.is_free.then(|| self.centre_and_inertia());
    }

    /// Takes Newton steps until one is too short to bend its own linearisation. Returns the length of the
    /// last, where 1 is acceptable.
    pub fn sweep(&mut self, exec: &Executor, h: f64) -> f64 {
        if self.is_settled && self.drift.equals(&self.solved) {
            return 0.0;
        }
        self.rein_in(h);
        let (mut stride, mut excess) = (0.0, 0.0);
        let has_constraints = self.membranes.has_limits || !self.preconditioner.links.is_empty();
        for step in 0..NEWTON_STEPS {
            self.linearise(exec, h);
            if self.allowed.is_none() || step > 0 || has_constraints {
                self.precondition(exec);
            }
            self.solve(exec);
            (stride, excess) = self.advance(exec, h);
            stride *= (STIFF / self.least_eigenvalue).sqrt().max(1.0);
            if stride < SHORT_STRIDE && excess < 1.0 {
                break;
            }
        }
        self.is_settled = stride < SETTLED_STRIDE && !has_constraints;
        self.conserve_momentum();
        self.solved.copy(&self.drift);
        excess.max(stride / ACCEPTABLE_STRIDE)
    }

    /// Starts Newton's method close to the last solution. A heavy load that has come or gone throws a
    /// light node much farther, to where the linearisation means nothing. The difference goes into P, so the
    /// answer is the same.
    fn rein_in(&mut self, h: f64) {
        with_lanes!(zero => for (i, mass) in self.mass.iter().enumerate() {
            let (drift, mass, scale) = (self.drift.load(zero, i), zero.load(mass), zero.load(&self.fineness[i]) * h);
            let thrown = drift - self.solved.load(zero, i);
            let squared = thrown.length_squared() * scale * scale;
            let is_far = zero.all(FIRST_STRIDE * FIRST_STRIDE).below(squared) & zero.below(mass);
            let share = (zero.all(1.0) - zero.all(FIRST_STRIDE) / squared.root()).when(is_far, zero);
            self.drift.store(i, drift - thrown * share);
            self.applied.store(i, self.applied.load(zero, i) - thrown * (share * mass));
        });
    }

    /// Sets up the system at the present drift.
    fn linearise(&mut self, exec: &Executor, h: f64) {
        let Self { product: ends, residual, .. } = self;
        with_lanes!(zero => for i in 0..ends.eights() {
            ends.store(i, self.start.load(zero, i) + self.drift.load(zero, i) * zero.all(h));
            residual.store(i, self.early.load(zero, i) - self.applied.load(zero, i));
        });
        self.membranes.linearise(exec, ends, h, residual);
        self.links.linearise(ends, h, residual, &mut self.preconditioner);
        self.bending.linearise(exec, &self.drift, residual);
    }

    /// Makes the preconditioner. The least eigenvalue is taken from a shift of the whole sheet in its plane,
    /// which only its mass resists.
    fn precondition(&mut self, exec: &Executor) {
        self.blocks.iter_mut().for_each(Field::clear);
        self.membranes.add_blocks(exec, &mut self.blocks);
        self.bending.add_blocks(exec, &mut self.blocks);
        let trace = with_lanes!(zero => {
            let mut trace = zero;
            for (i, mass) in self.mass.iter().enumerate() {
                let Wide([x, y, z]) = self.blocks[0].load(zero, i);
                trace += (x + y + z).when(zero.below(zero.load(mass)), zero);
            }
            total(trace)
        });
        self.least_eigenvalue = self.total / (self.total + 0.5 * trace);
        self.preconditioner.factor(&mut self.blocks, &self.mass);
    }

    /// Twice the energy in the changes of velocity that the substep, the sheet and gravity each make.
    fn activity(&self) -> f64 {
        with_lanes!(zero => {
            let mut sum = zero;
            for (i, mass) in self.mass.iter().enumerate() {
                let change = self.drift.load(zero, i) - self.velocities.load(zero, i);
                sum += zero.load(mass) * change.length_squared()
                    + zero.load(&self.inverse_mass[i]) * self.applied.load(zero, i).length_squared();
            }
            total(sum) + self.total * self.fall
        })
    }

    /// Finds the Newton step by preconditioned conjugate gradients. They stop on the Gauss-Radau bound for the
    /// energy of their error (Meurant and Tichý 2013), since a small residual can hide a large, smooth error.
    fn solve(&mut self, exec: &Executor) {
        self.change.clear();
        let mut size = self.preconditioner.solve(&self.residual, &mut self.direction);
        let (least_eigenvalue, mut radau) = (self.least_eigenvalue, 1.0 / self.least_eigenvalue);
        let (most, floor) = (TOLERANCE * TOLERANCE * self.activity(), self.total * STILL * STILL);
        let (mut removed, mut allowed) = (0.0, 0.0);
        let share = LEFT[usize::from(self.allowed.is_some())];
        for _ in 0..MOST_ITERATIONS {
            allowed =
                (share * share * removed).max(self.allowed.unwrap_or(0.0)).min(most).max(floor);
            let is_needed = size * radau > allowed;
            if !is_needed {
                break;
            }
            let length = self.descend(exec, size);
            removed += length * size;
            let next = self.preconditioner.solve(&self.residual, &mut self.product);
            let ratio = next / size;
            self.direction.blend(ratio, &self.product, 1.0);
            let left = if radau > length { radau - length } else { radau };
            (size, radau) = (next, left / (least_eigenvalue * left + ratio));
        }
        self.allowed = self.allowed.or(Some(allowed));
        // A last search along the motion itself leaves an error that does no work, and so neither drains a swing nor
        // keeps one going.
        with_lanes!(zero => for (i, mass) in self.mass.iter().enumerate() {
            let motion = self.drift.load(zero, i) + self.change.load(zero, i);
            self.direction.store(i, motion.when(zero.below(zero.load(mass)), Wide([zero; 3])));
        });
        self.descend(exec, self.residual.dot(&self.direction));
    }

    /// Goes along the direction to the least energy, from where that falls by `slope`. Returns how far.
    fn descend(&mut self, exec: &Executor, slope: f64) -> f64 {
        self.iterations += 1;
        let Self { direction, product, .. } = self;
        product.weigh(direction, &self.mass);
        self.membranes.multiply(exec, direction, product);
        self.links.multiply(direction, product);
        self.bending.multiply(exec, direction, product);
        let curvature = direction.dot(product);
        let length = if curvature > 0.0 { slope / curvature } else { 0.0 };
        self.change.blend(1.0, direction, length);
        self.residual.blend(1.0, product, -length);
        length
    }

    /// Takes the Newton step, or as much as its linearisation allows. Returns its whole stride, and the
    /// error that it leaves in the limits.
    fn advance(&mut self, exec: &Executor, h: f64) -> (f64, f64) {
        let stride = with_lanes!(zero => {
            let mut most = zero;
            for (i, fine) in self.fineness.iter().enumerate() {
                most = (self.change.load(zero, i).length_squared() * zero.load(fine) * zero.load(fine)).greater(most);
            }
            h * most.pack().greatest().sqrt()
        });
        let share = (MOST_STRIDE / stride).min(1.0);
        let excess = self.membranes.advance(exec, &self.change, share, h);
        self.links.advance(&self.change, share, h);
        self.drift.blend(1.0, &self.change, share);
        self.product.weigh(&self.change, &self.mass);
        self.applied.blend(1.0, &self.product, share);
        (stride, excess)
    }

    fn centre_and_inertia(&self) -> (Vector, Matrix<3>) {
        let (origin, masses) = (self.start.get(0), || self.mass.iter().enumerate());
        let (centre, moments) = with_lanes!(zero => {
            let [mut moment, mut on, mut off] = [Wide([zero; 3]); 3];
            for (i, mass) in masses() {
                moment = moment + (self.start.load(zero, i) - zero.spread(origin)) * zero.load(mass);
            }
            let centre = origin + totals(moment) / self.total;
            for (i, mass) in masses() {
                let own = outer(self.start.load(zero, i) - zero.spread(centre), -zero.load(mass));
                (on, off) = (on + own[0], off + own[1]);
            }
            (centre, [totals(on), totals(off)])
        });
        let (mut inertia, spread) = (matrix_of(moments), -moments[0].0.iter().sum::<f64>());
        inertia += Matrix::identity(spread);
        let [x, y, z] = inertia.0.map(|row| row / spread);
        if x.dot(y.cross(z)) < LEAST_INERTIA {
            inertia += Matrix::identity(LEAST_INERTIA * spread);
        }
        (centre, inertia)
    }

    /// Takes any net force and torque out of P, if nothing holds the sheet. However early the iterations
    /// stopped, only what is outside it then changes its momentum and its spin.
    fn conserve_momentum(&mut self) {
        let Some((centre, inertia)) = self.frame else { return };
        with_lanes!(zero => {
            let ([mut push, mut torque], centre) = ([Wide([zero; 3]); 2], zero.spread(centre));
            for i in 0..self.mass.len() {
                let applied = self.applied.load(zero, i);
                (push, torque) = (push + applied, torque + (self.start.load(zero, i) - centre).cross(applied));
            }
            let (shift, spin) = (totals(push) / self.total, inertia.solve(totals(torque)));
            let spin = zero.spread(if spin.is_finite() { spin } else { Vector::ZERO });
            for (i, mass) in self.mass.iter().enumerate() {
                let (mass, change) = (zero.load(mass), zero.spread(shift) + spin.cross(self.start.load(zero, i) - centre));
                let change = change.when(zero.below(mass), Wide([zero; 3]));
                self.drift.store(i, self.drift.load(zero, i) - change);
                self.applied.store(i, self.applied.load(zero, i) - change * mass);
            }
        });
    }
}
