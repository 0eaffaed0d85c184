//! One open rod, as rows: the length of each link, and the three strains of each joint.
//!
//! Each row pulls along its gradient J at the start of the substep, as in SHAKE, with
//!
//! ```text
//! f = k (C₀ + ΔC − h r) + c ΔC / h        (M + h² Jᵀ K J) δ = what each node lacks
//! ```
//!
//! ΔC is the true change of its strain, and r is the smoothed rate of the substeps before. In a slow motion the two cancel, which leaves
//! a leapfrog that keeps energy and spin. In one that the substep cannot follow, r is small and the step is backward Euler's. So a steel
//! spring goes on bobbing, though its wire rings far faster than any substep.

use std::array::from_fn;

use sinew_core::{Clamp, Model, RodEdge, RodSlope, Span, Substep, WarmStart};

use super::band::{Band, SPAN};
use super::{FORCES, Lent, Vector};
use crate::WARM_START;

/// The share of r that each substep renews. The motions that cannot be followed then lose half their energy in each.
const SMOOTHING: f64 = 0.5;

/// The h² K of a link that keeps its length, over the mass of the rod, ...
const RIGIDITY: f64 = 1e5;

/// ... though none is over this many times that of a particle, which rounding would then lose.
const MOST_RIGIDITY: f64 = 1e10;

/// The share of such a link's error that is removed in a substep.
const BAUMGARTE: f64 = 0.2;

/// A substep follows the sideways swing of a taut link up to this h² × tension / (mass × length). The rest joins the matrix.
const FOLLOWED: f64 = 0.2;

/// The strain of a link, and the radians of a joint, by which a solve may differ from its linearisation.
const TOLERANCE: [f64; 2] = [1e-4, 1e-3];

/// Solves that end past this many times that have failed.
const DIVERGED: f64 = 100.0;

/// The most strain that is then taken out of a link in a substep. More would throw its ends farther out.
const MOST_CORRECTED: f64 = 0.1;

/// Most solves in a sweep.
const SOLVES: usize = 4;

/// A row of so many unknowns.
#[derive(Clone, Copy)]
struct Row<const N: usize> {
    gradient: [f64; N],
    /// K = k + c / h.
    stiffness: f64,
    /// The value that it starts at, and f / K if that did not change.
    start: f64,
    bias: f64,
    /// ΔC at the last solve, and the part of that which is not h J δ.
    change: f64,
    offset: f64,
    /// r.
    rate: f64,
}

impl<const N: usize> Row<N> {
    const IDLE: Self = Self {
        gradient: [0.0; N],
        stiffness: 0.0,
        start: 0.0,
        bias: 0.0,
        change: 0.0,
        offset: 0.0,
        rate: 0.0,
    };

    /// Starts a substep for a spring that is `strain` from rest, with a `stiffness` and a `damping`.
    fn begin(&mut self, strain: f64, [stiffness, damping]: [f64; 2], h: f64) {
        self.rate = self.next_rate(h);
        self.stiffness = stiffness + damping / h;
        self.bias = if stiffness > 0.0 {
            (strain - h * self.rate) * (stiffness / self.stiffness)
        } else {
            0.0
        };
    }

    fn next_rate(&self, h: f64) -> f64 {
        self.rate + SMOOTHING * (self.change / h - self.rate)
    }

    /// Takes up a `rate` that was stored. The next substep then starts with just that.
    fn load(&mut self, rate: f64, h: f64) {
        (self.rate, self.change) = (rate, rate * h);
    }

    /// Expects just the change that its gradient gives, from these `base` velocities.
    fn straighten(&mut self, base: &[f64], h: f64) {
        self.offset =
            h * base[..N].iter().zip(self.gradient).map(|(it, slope)| it * slope).sum::<f64>();
    }

    #[inline(always)]
    fn pull(&self, lacks: &mut [f64], h: f64) {
        let impulse = h * self.stiffness * (self.bias + self.offset);
        lacks[..N].iter_mut().zip(self.gradient).for_each(|(lack, slope)| *lack -= impulse * slope);
    }

    /// Takes the `value` that a `change` of the unknowns leads to. Returns how far that is from what was expected.
    #[inline(always)]
    fn follow(&mut self, value: f64, change: &[f64], h: f64) -> f64 {
        let linear: f64 = change[..N].iter().zip(self.gradient).map(|(it, slope)| it * slope).sum();
        self.change = value - self.start;
        let expected = std::mem::replace(&mut self.offset, self.change - h * linear);
        (self.offset - expected).abs()
    }
}

/// The part of a vector of unknowns that is a node's velocity.
#[inline(always)]
fn at_node(values: &[f64], node: usize) -> Vector {
    sinew_core::Vector(from_fn(|k| values[4 * node + k]))
}

fn link_gradient(direction: Vector) -> [f64; 7] {
    let [x, y, z] = direction.0;
    [-x, -y, -z, 0.0, x, y, z]
}

fn joint_gradient(RodSlope { edges: [before, after], turns }: RodSlope) -> [f64; SPAN] {
    let ([a, b, c], [d, e, f], [g, h, i]) = ((-before).0, (before - after).0, after.0);
    [a, b, c, turns[0], d, e, f, turns[1], g, h, i]
}

pub(super) struct Chain {
    /// Its place among the model's rods.
    rod: usize,
    particles: Vec<u32>,
    /// At each unknown: its mass or inertia, and 1 if it is free or else 0.
    masses: Vec<f64>,
    mobility: Vec<f64>,
    /// The h² K of a link that keeps its length.
    rigidity: f64,
    links: Vec<Row<7>>,
    joints: Vec<[Row<SPAN>; 3]>,
    tensions: Vec<f64>,
    /// At the start of the substep, and where the last solve leads.
    edges: Vec<RodEdge>,
    ends: Vec<RodEdge>,
    matrix: Band,
    /// The velocities at the start, or those that are given; and δ, which is what the drift has beyond them.
    base: Vec<f64>,
    change: Vec<f64>,
    /// The impulse that the rod has given each node so far, and M δ without that.
    applied: Vec<Vector>,
    loads: Vec<f64>,
    /// The error that the last sweep left, once there has been one.
    error: Option<f64>,
    /// Whether this substep has given up the true changes.
    is_linear: bool,
}

impl Chain {
    /// That of the model's rod with this `index`, unless none of it can move.
    pub fn new<const D: usize>(step: &Substep<'_, D>, index: usize) -> Option<Self> {
        let rod = &step.model.rods[index];
        let particles = Vec::from_iter(
            [rod.links[0].ends[0]].into_iter().chain(rod.links.iter().map(|it| it.ends[1])),
        );
        let count = 4 * particles.len() + SPAN;
        let (mut masses, mut mobility) = (vec![1.0; count], vec![0.0; count]);
        let (mut total, mut lightest) = (0.0, f64::INFINITY);
        for (node, i) in particles
            .iter()
            .map(|&i| i as usize)
            .enumerate()
            .filter(|it| step.inverse_mass[it.1] > 0.0)
        {
            let mass = step.model.mass[i];
            masses[4 * node..][..3].fill(mass);
            mobility[4 * node..][..D].fill(1.0);
            (total, lightest) = (total + mass, mass.min(lightest));
        }
        for (node, link) in rod
            .links
            .iter()
            .enumerate()
            .filter(|it| it.1.clamp == Clamp::Free && it.1.inertia > 0.0)
        {
            (masses[4 * node + 3], mobility[4 * node + 3]) = (link.inertia, 1.0);
        }
        (total > 0.0).then(|| Self {
            rod: index,
            masses,
            mobility,
            rigidity: (RIGIDITY * total).min(MOST_RIGIDITY * lightest),
            links: vec![Row::IDLE; rod.links.len()],
            joints: vec![[Row::IDLE; 3]; rod.joints.len()],
            tensions: vec![0.0; rod.links.len()],
            edges: Vec::new(),
            ends: Vec::new(),
            matrix: Band::default(),
            base: vec![0.0; count],
            change: vec![0.0; count],
            applied: vec![Vector::ZERO; particles.len()],
            loads: vec![0.0; count],
            error: None,
            is_linear: false,
            particles,
        })
    }

    pub fn load<const D: usize>(&mut self, step: &Substep<'_, D>) {
        let (h, forces) = (step.duration, step.warm.memory.table(FORCES).as_chunks::<D>().0);
        for (applied, &i) in self.applied.iter_mut().zip(&self.particles) {
            *applied = forces
                .get(i as usize)
                .map_or(Vector::ZERO, |&it| sinew_core::Vector(it).resized() * h);
        }
        for (k, link) in
            step.model.rods[self.rod].links.iter().map(|it| it.link as usize).enumerate()
        {
            let rates = step.warm.directors[link].rates;
            self.tensions[k] = step.warm.tensions[link];
            self.links[k].load(rates[3], h);
            self.joints
                .get_mut(k)
                .into_iter()
                .flatten()
                .zip(rates)
                .for_each(|(row, rate)| row.load(rate, h));
        }
    }

    pub fn store<const D: usize>(&self, step: &mut Substep<'_, D>) {
        let (h, forces) = (step.duration, step.warm.memory.table_mut(FORCES));
        forces.resize(D * step.positions.len(), 0.0);
        for (applied, &i) in self.applied.iter().zip(&self.particles) {
            forces.as_chunks_mut::<D>().0[i as usize] = (*applied / h).resized().0;
        }
        for (k, link) in step.model.rods[self.rod].links.iter().enumerate() {
            let [a, b, c] = self
                .joints
                .get(k)
                .map_or([0.0; 3], |rows| rows.each_ref().map(|it| it.next_rate(h)));
            step.warm.directors[link.link as usize].rates = [a, b, c, self.links[k].next_rate(h)];
        }
        self.store_tensions(step.model, step.warm);
    }

    pub fn store_tensions<const D: usize>(&self, model: &Model<D>, warm: &mut WarmStart<D>) {
        let links = model.rods[self.rod].links.iter();
        links
            .zip(&self.tensions)
            .for_each(|(it, &tension)| warm.tensions[it.link as usize] = tension);
    }

    /// Writes its drifts and spins.
    pub fn answer<const D: usize>(&self, step: &mut Substep<'_, D>) {
        for (node, &i) in
            self.particles.iter().enumerate().filter(|it| self.mobility[4 * it.0] > 0.0)
        {
            step.proposal.drift[i as usize] = self.drift(node).resized();
        }
        for (node, link) in step.model.rods[self.rod].links.iter().enumerate() {
            step.warm.directors[link.link as usize].spin = self.spin(node);
        }
    }

    #[inline(always)]
    fn drift(&self, node: usize) -> Vector {
        at_node(&self.base, node) + at_node(&self.change, node)
    }

    #[inline(always)]
    fn spin(&self, node: usize) -> f64 {
        self.base[4 * node + 3] + self.change[4 * node + 3]
    }

    /// Linearises and factors, and applies most of the last substep's impulses, which those of the contacts will balance.
    pub fn begin<const D: usize>(&mut self, step: &Lent<'_, D>) {
        let (rod, h) = (&step.model.rods[self.rod], step.duration);
        self.edges.clear();
        self.edges.extend(rod.edges(step.positions, step.directors));
        for (node, i) in self.particles.iter().map(|&i| i as usize).enumerate() {
            let base =
                if self.mobility[4 * node] > 0.0 { step.velocities[i] } else { step.drift[i] };
            self.base[4 * node..][..3].copy_from_slice(&base.resized::<3>().0);
        }
        self.matrix.reset(&self.masses);
        for (k, (it, edge)) in rod.links.iter().zip(&self.edges).enumerate() {
            let turn =
                it.clamped_turn(edge, step.positions, |i| step.positions[i] + step.drift[i] * h);
            self.base[4 * k + 3] = turn.map_or(step.directors[it.link as usize].spin, |it| it / h);
            let (link, row, span) =
                (&step.model.links[it.link as usize], &mut self.links[k], edge.span);
            let (strain, most) =
                (span.length - step.rest_lengths[it.link as usize], self.rigidity / (h * h));
            if link.stiffness < most {
                row.begin(strain, [link.stiffness, link.damping.min(h * most)], h);
            } else {
                (row.stiffness, row.bias, row.rate) = (most, BAUMGARTE * strain, 0.0);
            }
            (row.start, row.gradient) = (span.length, link_gradient(span.direction));
            self.matrix.add(4 * k, &row.gradient, h * h * row.stiffness);
            let swing = h * h * self.tensions[k] * span.inverse_length
                - FOLLOWED * self.masses[4 * k].min(self.masses[4 * k + 4]);
            for &across in span.direction.basis()[1..].iter().filter(|_| swing > 0.0) {
                self.matrix.add(4 * k, &link_gradient(across), swing);
            }
        }
        for (k, (joint, rows)) in rod.joints.iter().zip(&mut self.joints).enumerate() {
            let edges = [&self.edges[k], &self.edges[k + 1]];
            let curvature = joint.measure(edges, step.directors[rod.links[k].link as usize].twist);
            for (axis, (row, slope)) in
                rows.iter_mut().zip(curvature.slopes(edges, curvature.values)).enumerate()
            {
                let stiffness = joint.stiffness[axis];
                (row.start, row.gradient) = (curvature.values[axis], joint_gradient(slope));
                row.begin(
                    row.start - joint.rest[axis],
                    [stiffness, stiffness * joint.relaxation],
                    h,
                );
                self.matrix.add(4 * k, &row.gradient, h * h * row.stiffness);
            }
        }
        self.matrix.factor(&self.masses, &self.mobility);
        self.change.fill(0.0);
        self.measure(step);
        for (node, i) in self
            .particles
            .iter()
            .map(|&i| i as usize)
            .enumerate()
            .filter(|it| self.mobility[4 * it.0] > 0.0)
        {
            self.applied[node] = self.applied[node] * WARM_START;
            let change = (step.drift[i] - step.velocities[i]).resized()
                + self.applied[node] / self.masses[4 * node];
            self.change[4 * node..][..3].copy_from_slice(&change.0);
        }
        (self.error, self.is_linear) = (None, false);
    }

    /// Takes each row to where δ leads. Returns the farthest that one is from what was expected, where 1 is acceptable.
    fn measure<const D: usize>(&mut self, step: &Lent<'_, D>) -> f64 {
        let (rod, h, mut worst) = (&step.model.rods[self.rod], step.duration, 0.0f64);
        self.ends.clear();
        for (k, edge) in self.edges.iter().enumerate() {
            let Span { length, direction, .. } = edge.span;
            let end = edge.carried(
                direction * length + (self.drift(k + 1) - self.drift(k)) * h,
                self.spin(k) * h,
            );
            worst = worst.max(
                self.links[k].follow(end.span.length, &self.change[4 * k..], h)
                    / (TOLERANCE[0] * length),
            );
            self.ends.push(end);
        }
        for (k, joint) in rod.joints.iter().enumerate() {
            let near = self.joints[k][2].start + (self.spin(k + 1) - self.spin(k)) * h;
            let values = joint.measure([&self.ends[k], &self.ends[k + 1]], near).values;
            for (row, value) in self.joints[k].iter_mut().zip(values) {
                worst = worst.max(row.follow(value, &self.change[4 * k..], h) / TOLERANCE[1]);
            }
        }
        worst
    }

    /// Finds δ with the offsets that the rows have. Returns the error that this leaves.
    fn solve<const D: usize>(&mut self, step: &Lent<'_, D>) -> f64 {
        let h = step.duration;
        self.change.copy_from_slice(&self.loads);
        self.links.iter().enumerate().for_each(|(k, row)| row.pull(&mut self.change[4 * k..], h));
        for (k, rows) in self.joints.iter().enumerate() {
            rows.iter().for_each(|row| row.pull(&mut self.change[4 * k..], h));
        }
        self.matrix.solve(&mut self.change);
        for (k, row) in self.links.iter().enumerate() {
            let parting = at_node(&self.change, k + 1) - at_node(&self.change, k);
            self.tensions[k] = row.stiffness
                * (row.bias + row.offset + h * parting.dot(self.edges[k].span.direction));
        }
        self.measure(step)
    }

    /// The same by backward Euler along the gradients alone. A motion that is too great for them has no other solution.
    fn solve_linearly<const D: usize>(&mut self, step: &Lent<'_, D>) -> f64 {
        let (h, rod) = (step.duration, &step.model.rods[self.rod]);
        self.is_linear = true;
        for (k, (row, link)) in self.links.iter_mut().zip(&rod.links).enumerate() {
            let most = MOST_CORRECTED * step.rest_lengths[link.link as usize];
            row.straighten(&self.base[4 * k..], h);
            row.bias = row.bias.clamp(-most, most);
        }
        for (k, rows) in self.joints.iter_mut().enumerate() {
            rows.iter_mut().for_each(|row| row.straighten(&self.base[4 * k..], h));
        }
        let error = self.solve(step);
        self.links.iter_mut().for_each(|row| row.load(0.0, h));
        self.joints.iter_mut().flatten().for_each(|row| row.load(0.0, h));
        error
    }

    /// Solves with whatever else has changed the drift as a load. Returns the error that is left, where 1 is acceptable.
    pub fn sweep<const D: usize>(&mut self, step: &Lent<'_, D>) -> f64 {
        let is_linear = self.is_linear;
        let free = || {
            self.particles
                .iter()
                .map(|&i| i as usize)
                .enumerate()
                .filter(|it| self.mobility[4 * it.0] > 0.0)
        };
        if self.error.is_some_and(|it| it < 1.0)
            && free().all(|(node, i)| step.drift[i].resized() == self.drift(node))
        {
            return 0.0;
        }
        for (node, i) in free() {
            let load = (step.drift[i].resized() - at_node(&self.base, node))
                * self.masses[4 * node]
                - self.applied[node];
            self.loads[4 * node..][..3].copy_from_slice(&load.0);
        }
        let mut error = f64::INFINITY;
        for _ in (0..SOLVES).filter(|_| !is_linear) {
            let last = std::mem::replace(&mut error, self.solve(step));
            if error < 1.0 || error > last {
                break;
            }
        }
        if error > DIVERGED {
            error = self.solve_linearly(step);
        }
        for (node, applied) in self.applied.iter_mut().enumerate() {
            *applied =
                at_node(&self.change, node) * self.masses[4 * node] - at_node(&self.loads, node);
        }
        *self.error.insert(error)
    }
}
