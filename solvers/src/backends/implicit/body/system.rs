//! A body in Newton's method: its linear system at the present drift, and a step along the answer.

use sinew_core::{BendAngle, Dihedral, ElementTable, Vector};

use super::super::element::Path;
use super::super::island::MOST_TURN;
use super::super::link::{LinkTerm, Misfit};
use super::coupling::Stance;
use super::{Body, MOST_STRIDE, Role, Wiring};
use crate::linear::{Assembly, Matrix, add, get};

impl<const D: usize> Body<D> {
    /// Fills the matrix and the preconditioner at the present drift, and adds the impulse that each
    /// particle lacks to `residual`. Returns the stiffness against a shift of the whole body.
    pub fn linearise(
        &mut self,
        residual: &mut [f64],
        tables: &[ElementTable<D>],
        duration: f64,
        tolerance: f64,
    ) -> Matrix<D> {
        let terms = self.terms(duration, tolerance);
        self.follow_rigids(duration);
        let Self { matrix, drift, free, .. } = self;
        let mut push = |node: u32, impulse: Vector<D>| {
            if (node as usize) < *free {
                add(residual, node as usize, impulse);
            }
        };
        matrix.clear();
        for (node, &slot) in self.diagonal.iter().enumerate() {
            let (mass, lack) = (self.mass[node], self.goal[node] - drift[node]);
            let (block, impulse) = match self.roles[node] {
                Role::Spin(rigid) => {
                    let block = self.rigids[rigid as usize].shape * mass;
                    (block, block.apply(lack))
                }
                _ => (Matrix::identity(mass), lack * mass),
            };
            matrix.add(slot, block);
            push(node as u32, impulse);
        }
        for (Wiring { nodes: [a, b], slots, .. }, term) in &mut self.links {
            let (impulse, jacobian) =
                term.linearise(drift[*b as usize] - drift[*a as usize], terms);
            push(*a, impulse);
            push(*b, -impulse);
            matrix.add(slots[0][0], jacobian);
            matrix.add(slots[1][1], jacobian);
            matrix.add(slots[0][1], jacobian * -1.0);
        }
        // A bend's or a hinge's Jacobian is its stiffness times the square of the angle's gradient. The moment
        // times the angle's curvature is left out, as it is never positive definite.
        for (wiring @ Wiring { nodes, .. }, bend) in &self.bends {
            let velocity = |k: usize| drift[nodes[k] as usize];
            let joint = BendAngle::at(std::array::from_fn(|k| {
                self.start[nodes[k] as usize] + velocity(k) * duration
            }));
            let impulses =
                joint.forces(duration * bend.stiffness, duration * bend.damping, velocity);
            let resistance = duration * (duration * bend.stiffness + bend.damping);
            (0..3).for_each(|k| push(nodes[k], impulses[k]));
            joint.axes()[1..]
                .iter()
                .for_each(|(_, gradient)| wiring.stiffen(matrix, gradient, resistance));
        }
        for (wiring @ Wiring { nodes, .. }, hinge, rest) in &self.hinges {
            let velocity = |k: usize| drift[nodes[k] as usize];
            let fold = Dihedral::at(|k| self.start[nodes[k] as usize] + velocity(k) * duration);
            let impulse = duration * fold.moment(*rest, hinge.stiffness, hinge.damping, velocity);
            (0..4).for_each(|k| push(nodes[k], fold.gradient[k] * impulse));
            wiring.stiffen(
                matrix,
                &fold.gradient,
                duration * (duration * hinge.stiffness + hinge.damping),
            );
        }
        let path = (Path { start: &self.start, drift }, duration);
        self.membranes.linearise(path, matrix, &mut push);
        self.others.iter_mut().for_each(|term| term.linearise(tables, path, matrix, &mut push));
        let at = Stance { start: &self.start, drift, rigids: &self.rigids, duration };
        self.couplings.iter_mut().for_each(|term| term.linearise(at, matrix, &mut push));
        self.rods.iter_mut().for_each(|term| term.linearise(at, matrix, &mut push));
        self.preconditioner.clear();
        let shifts = |node: &u32| self.roles[*node as usize].shifts();
        let mut whole = Matrix::ZERO;
        for (place @ [row, column], block) in matrix.blocks() {
            self.preconditioner.add(place, block);
            if (self.rigids.is_empty() && self.rods.is_empty()) || place.iter().all(shifts) {
                let mut both = if row == column { Matrix::ZERO } else { block.transposed() };
                both += *block;
                whole += both;
            }
        }
        if let Some(interior) = &mut self.interior {
            let path = |node: usize| [self.start[node].resized(), drift[node].resized()];
            let mut stiffen =
                |node: u32, by: f64| self.preconditioner.add([node; 2], &Matrix::identity(by));
            whole +=
                Matrix::identity(interior.linearise(&path, &self.mass, residual, &mut stiffen));
        }
        whole
    }

    /// Adds a block of a contact, on or below the diagonal, to the preconditioner.
    #[inline]
    pub fn add_contact(&mut self, place: [u32; 2], block: &Matrix<D>) {
        self.preconditioner.add(place, block);
        self.interior.iter_mut().for_each(|interior| interior.add_contact(place, block.resized()));
    }

    /// Factors the preconditioner, once the contacts are in it. No true pivot is below a mass.
    pub fn factor(&mut self) {
        self.preconditioner.factor(0.5 * self.lightest);
        self.interior
            .iter_mut()
            .for_each(|it| it.factor(&|outer| self.preconditioner.solve(outer)));
    }

    /// Writes the product of its matrix with `x`.
    pub fn multiply(&self, x: &[f64], product: &mut [f64]) {
        self.matrix.multiply(x, product);
        self.interior.iter().for_each(|interior| interior.multiply(x, product));
    }

    /// Multiplies by the approximate inverse, in place.
    pub fn precondition(&self, x: &mut [f64]) {
        match &self.interior {
            Some(interior) => interior.precondition(x, &|outer| self.preconditioner.solve(outer)),
            None => self.preconditioner.solve(x),
        }
    }

    fn relative(&self, step: &[f64], [a, b]: [u32; 2]) -> Vector<D> {
        let of = |node: u32| {
            if (node as usize) < self.free { get(step, node as usize) } else { Vector::ZERO }
        };
        of(b) - of(a)
    }

    /// The square of the greatest angle that a Newton `step` would turn a link or a rigid body through, or strain a cell by. A
    /// membrane is nearer to linear, and may take a whole stride.
    pub fn turn_squared(&self, step: &[f64], duration: f64) -> f64 {
        let turn = |(wiring, term): &(Wiring<2>, LinkTerm<D>)| {
            term.turn_squared(self.relative(step, wiring.nodes), duration)
        };
        let cells = self.interior.iter().map(|interior| interior.stride_squared(step));
        let rigids = self.rigids.iter().map(|it| {
            (get::<D>(step, it.nodes[1] as usize) * (duration / it.gyration)).length_squared()
        });
        let change = |node: usize| if node < self.free { get(step, node) } else { Vector::ZERO };
        let couplings = self.couplings.iter().map(|term| term.turn_squared(change, duration));
        let rods = self.rods.iter().map(|term| term.turn_squared(change, duration));
        let scale = duration * MOST_TURN / MOST_STRIDE;
        let membranes = self.membranes.fastest_squared(change) * scale * scale;
        self.links
            .iter()
            .map(turn)
            .chain(cells)
            .chain(rigids)
            .chain(couplings)
            .chain(rods)
            .fold(membranes, f64::max)
    }

    /// Takes a `share` of a Newton `step` that took so many `iterations`, and returns the worst misfit of an element.
    pub fn advance(
        &mut self,
        step: &[f64],
        (share, iterations): (f64, u32),
        tables: &[ElementTable<D>],
        duration: f64,
        tolerance: f64,
    ) -> Misfit {
        let (terms, mut worst) = (self.terms(duration, tolerance), Misfit::default());
        (0..self.free).for_each(|node| self.drift[node] += get(step, node) * share);
        for index in 0..self.links.len() {
            let change = self.relative(step, self.links[index].0.nodes);
            worst = worst.worst(self.links[index].1.advance(change, share, terms));
        }
        self.follow_rigids(duration);
        let path = Path { start: &self.start, drift: &self.drift };
        let change = |node: usize| if node < self.free { get(step, node) } else { Vector::ZERO };
        worst = worst.worst(self.membranes.advance((path, duration), change, share));
        for term in &mut self.others {
            worst = worst.worst(term.advance(tables, (path, duration), change, share));
        }
        let at = Stance { start: &self.start, drift: &self.drift, rigids: &self.rigids, duration };
        for term in &mut self.couplings {
            worst = worst.worst(term.advance(at, change, share));
        }
        for term in &mut self.rods {
            worst = worst.worst(term.advance(at, change, share, &self.mass));
        }
        for term in &self.rigids {
            let velocity = term.misfit(change(term.nodes[1] as usize) * share, duration);
            worst = worst.worst(Misfit { velocity, strain: 0.0 });
        }
        if let Some(interior) = &mut self.interior {
            let path = |node: usize| [self.start[node].resized(), self.drift[node].resized()];
            let velocity = interior.advance(&path, step, share, iterations);
            worst = worst.worst(Misfit { velocity, strain: 0.0 });
        }
        worst
    }
}

impl<const N: usize> Wiring<N> {
    /// Adds `resistance` times the square of a gradient.
    #[inline(always)]
    fn stiffen<const D: usize>(
        &self,
        matrix: &mut Assembly<D>,
        gradient: &[Vector<D>; N],
        resistance: f64,
    ) {
        for j in 0..N {
            for k in j..N {
                let (row, column) = if self.nodes[j] > self.nodes[k] { (j, k) } else { (k, j) };
                matrix.add(
                    self.slots[j][k],
                    Matrix::outer(gradient[row], gradient[column] * resistance),
                );
            }
        }
    }
}
