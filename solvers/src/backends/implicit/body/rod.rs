//! An elastic rod in the implicit system: the impulses of its joints, and their Gauss-Newton blocks.
//!
//! An edge that is not clamped has a node of its own, whose first number is its spin times its radius of gyration. That takes backward
//! Euler's steps. A clamped edge turns with two points of what holds it, and its moment acts on those.

use std::array::from_fn;

use sinew_core::{Clamp, Curvature, Rod, RodEdge, RodLink, Substep, Vector, WarmStart};

use super::super::link::Misfit;
use super::coupling::Stance;
use super::rigid::RigidTerm;
use crate::linear::{Assembly, Matrix, Slot};

/// Most different nodes that a joint acts on: its own three, and four for each clamp.
const PORTS: usize = 11;

/// What stands for the spin of a `link` among the particles of a body. It is past every true one.
pub(super) fn spin_of<const D: usize>(step: &Substep<'_, D>, link: &RodLink) -> Option<u32> {
    let is_free = link.clamp == Clamp::Free && link.inertia > 0.0;
    is_free.then_some(step.positions.len() as u32 + link.link)
}

/// The mass that such a node has.
pub(super) fn spin_mass<const D: usize>(step: &Substep<'_, D>, link: &RodLink) -> f64 {
    let [a, b] = link.ends.map(|end| step.model.mass[end as usize]);
    a.max(b)
}

/// The particles, spins and rigid bodies' particles that an edge turns by.
fn turners<const D: usize>(step: &Substep<'_, D>, link: &RodLink) -> Vec<u32> {
    let Clamp::Carried(nodes) = link.clamp else { return Vec::from_iter(spin_of(step, link)) };
    let free = nodes.into_iter().filter(|&i| step.inverse_mass[i as usize] > 0.0);
    free.map(|i| step.model.rigid_at(i).map_or(i, |body| body.nodes.start)).collect()
}

/// The nodes of its body that a `joint` of a rod acts on, in order. `places` has the node of each particle, second.
pub(super) fn ports<const D: usize>(
    step: &Substep<'_, D>,
    rod: &Rod,
    joint: usize,
    places: &[[u32; 2]],
) -> Vec<u32> {
    let sides = rod.sides(joint).map(|k| &rod.links[k]);
    let particles = sides.into_iter().flat_map(|it| turners(step, it).into_iter().chain(it.ends));
    let mut ports = Vec::from_iter(particles.map(|i| places[i as usize][1]));
    ports.sort_unstable();
    ports.dedup();
    ports
}

/// How an edge turns about itself in a substep.
#[derive(Clone, Copy)]
enum Turning<const D: usize> {
    /// By this node, with this radius of gyration.
    Free(u32, f64),
    /// With the line between two points. Each is a node of the body, or else goes from the first place to the second.
    Line([(Option<u32>, [Vector<D>; 2]); 2]),
    /// With the line between two points, as drawn, of one of the rigid bodies. It starts as this vector.
    Rigid(usize, [Vector<D>; 2], Vector<D>),
    Not,
}

#[derive(Clone)]
struct Edge<const D: usize> {
    link: RodLink,
    ends: [u32; 2],
    turning: Turning<D>,
    start: RodEdge,
    /// Where it was last placed: itself, its turn, and the gradient of that at some nodes.
    end: RodEdge,
    turn: f64,
    slopes: [Option<(u32, Vector<3>)>; 4],
}

struct Joint<const D: usize> {
    ports: Vec<u32>,
    /// For each two of those, the later first.
    slots: Vec<Slot>,
    /// The twist that it starts at.
    twist: f64,
    /// Its springs and dashpots together pull it to these values, each with this h k.
    target: [f64; 3],
    stiffness: [f64; 3],
    /// Where it was last linearised.
    values: [f64; 3],
    gradients: [[Vector<D>; PORTS]; 3],
}

pub(super) struct RodTerm<const D: usize> {
    rod: Rod,
    edges: Vec<Edge<D>>,
    joints: Vec<Joint<D>>,
    /// The node of each particle that a clamp may turn with, if it is free.
    carriers: Vec<(u32, u32)>,
}

impl<const D: usize> RodTerm<D> {
    pub fn new(
        step: &Substep<'_, D>,
        rod: &Rod,
        places: &[[u32; 2]],
        matrix: &Assembly<D>,
    ) -> Self {
        let node = |i: u32| places[i as usize][1];
        let edge = |link: &RodLink| Edge {
            link: *link,
            ends: link.ends.map(node),
            turning: spin_of(step, link).map_or(Turning::Not, |it| {
                Turning::Free(node(it), (link.inertia / spin_mass(step, link)).sqrt())
            }),
            start: RodEdge::default(),
            end: RodEdge::default(),
            turn: 0.0,
            slopes: [None; 4],
        };
        let joint = |k: usize| {
            let ports = ports(step, rod, k, places);
            let pairs = (0..ports.len()).flat_map(|j| (0..=j).map(move |k| [j, k]));
            let slots = pairs.map(|pair| matrix.slot(pair.map(|it| ports[it]))).collect();
            let (twist, target, stiffness, values) = Default::default();
            Joint {
                ports,
                slots,
                twist,
                target,
                stiffness,
                values,
                gradients: [[Vector::ZERO; PORTS]; 3],
            }
        };
        let clamped = rod.links.iter().filter(|it| it.clamp != Clamp::Free);
        Self {
            rod: rod.clone(),
            edges: rod.links.iter().map(edge).collect(),
            joints: (0..rod.joints.len()).map(joint).collect(),
            carriers: clamped.flat_map(|it| turners(step, it)).map(|i| (i, node(i))).collect(),
        }
    }

    /// Each node that is a spin, with the value that it starts at.
    pub fn spins<'a>(&'a self, warm: &'a WarmStart<D>) -> impl Iterator<Item = (usize, Vector<D>)> {
        self.edges.iter().filter_map(|edge| match edge.turning {
            Turning::Free(node, radius) => Some((
                node as usize,
                Vector::axis(0) * (radius * warm.directors[edge.link.link as usize].spin),
            )),
            _ => None,
        })
    }

    /// Writes the spins that the `drift` has.
    pub fn answer(&self, drift: &[Vector<D>], warm: &mut WarmStart<D>) {
        for edge in &self.edges {
            let director = &mut warm.directors[edge.link.link as usize];
            director.rates = [0.0; 4];
            if let Turning::Free(node, radius) = edge.turning {
                director.spin = drift[node as usize][0] / radius;
            }
        }
    }

    pub fn begin(&mut self, step: &Substep<'_, D>, rigids: &[RigidTerm<D>]) {
        let (model, at, h) = (step.model, step.positions, step.duration);
        let (rod, directors) = (&self.rod, &step.warm.directors);
        for (edge, start) in self.edges.iter_mut().zip(rod.edges(at, directors)) {
            edge.start = start;
            if edge.link.clamp == Clamp::Free {
                continue;
            }
            let point = |i: u32| {
                let node = self.carriers.iter().find(|it| it.0 == i).map(|it| it.1);
                (node, [at[i as usize], at[i as usize] + step.proposal.drift[i as usize] * h])
            };
            edge.turning =
                edge.link.clamp.lever(start.span.direction, at).map_or(Turning::Not, |lever| {
                    let object = model.rigid_at(lever[0]).map(|body| body.object);
                    let [a, b] = lever.map(|i| i as usize);
                    match object.and_then(|it| {
                        rigids.binary_search_by_key(&it, |term| term.body.object).ok()
                    }) {
                        Some(rigid) => Turning::Rigid(
                            rigid,
                            [a, b].map(|i| model.rest_positions[i]),
                            at[b] - at[a],
                        ),
                        None => Turning::Line(lever.map(point)),
                    }
                });
        }
        for (k, (law, joint)) in rod.joints.iter().zip(&mut self.joints).enumerate() {
            let edges = rod.sides(k).map(|it| &self.edges[it].start);
            let start = law.measure(edges, directors[rod.links[k].link as usize].twist).values;
            let share = law.relaxation / (law.relaxation + h);
            joint.twist = start[2];
            joint.target = from_fn(|axis| law.rest[axis] + share * (start[axis] - law.rest[axis]));
            joint.stiffness = law.stiffness.map(|it| it * (h + law.relaxation));
        }
    }

    /// Takes its edges to where the drift leads.
    fn place(&mut self, at: Stance<'_, D>) {
        let (h, end) = (at.duration, |node: u32| {
            at.start[node as usize] + at.drift[node as usize] * at.duration
        });
        for edge in &mut self.edges {
            let between = (end(edge.ends[1]) - end(edge.ends[0])).resized();
            edge.slopes = [None; 4];
            let lever = match edge.turning {
                Turning::Free(node, radius) => {
                    edge.slopes[0] = Some((node, Vector::axis(0) / radius));
                    edge.turn = at.drift[node as usize][0] * h / radius;
                    None
                }
                Turning::Line([a, b]) => {
                    let [from, to] = [a, b].map(|(node, path)| node.map_or(path[1], end));
                    Some([b.1[0] - a.1[0], to - from])
                }
                Turning::Rigid(rigid, [a, b], before) => {
                    Some([before, at.rigids[rigid].place(b, h) - at.rigids[rigid].place(a, h)])
                }
                Turning::Not => {
                    edge.turn = 0.0;
                    None
                }
            };
            let lever = lever.map(|it| it.map(Vector::resized::<3>));
            edge.turn = lever.map_or(edge.turn, |it| edge.start.turn_with(between, it));
            edge.end = edge.start.carried(between, edge.turn);
            let Some([_, lever]) = lever else { continue };
            let (span, across) = (edge.end.span, lever.across(edge.end.span.direction));
            let slope =
                span.direction.cross(across) / across.length_squared().max(f64::MIN_POSITIVE);
            let lean = slope * (lever.dot(span.direction) * span.inverse_length);
            [edge.slopes[0], edge.slopes[1]] =
                [Some((edge.ends[0], lean)), Some((edge.ends[1], -lean))];
            match edge.turning {
                Turning::Line([a, b]) => {
                    [edge.slopes[2], edge.slopes[3]] = [a.0.zip(Some(-slope)), b.0.zip(Some(slope))]
                }
                Turning::Rigid(rigid, ..) => {
                    let term = &at.rigids[rigid];
                    edge.slopes[2] =
                        Some((term.nodes[1], term.on_spin(lever.cross(slope)).resized()));
                }
                _ => {}
            }
        }
    }

    fn measure(&self, joint: usize) -> Curvature {
        let [before, after] = self.rod.sides(joint).map(|it| &self.edges[it]);
        self.rod.joints[joint]
            .measure([&before.end, &after.end], self.joints[joint].twist + after.turn - before.turn)
    }

    /// Gives `push` its impulse on each node, and adds its blocks to the `matrix`.
    pub fn linearise(
        &mut self,
        at: Stance<'_, D>,
        matrix: &mut Assembly<D>,
        mut push: impl FnMut(u32, Vector<D>),
    ) {
        self.place(at);
        for k in 0..self.joints.len() {
            let (curvature, sides) = (self.measure(k), self.rod.sides(k).map(|it| &self.edges[it]));
            let Joint { ports, slots, target, stiffness, values, gradients, .. } =
                &mut self.joints[k];
            (*values, *gradients) = (curvature.values, [[Vector::ZERO; PORTS]; 3]);
            let slopes = curvature.slopes(sides.map(|it| &it.end), *target);
            let mut add = |node: u32, slope: &dyn Fn(usize) -> Vector<3>| {
                let port = ports.partition_point(|&it| it < node);
                (0..3).for_each(|axis| gradients[axis][port] += slope(axis).resized());
            };
            for (side, edge) in sides.into_iter().enumerate() {
                add(edge.ends[0], &|axis| -slopes[axis].edges[side]);
                add(edge.ends[1], &|axis| slopes[axis].edges[side]);
                for &(node, slope) in edge.slopes.iter().flatten() {
                    add(node, &|axis| slope * slopes[axis].turns[side]);
                }
            }
            let mut slots = slots.iter();
            for (j, &node) in ports.iter().enumerate() {
                let own: [Vector<D>; 3] = from_fn(|axis| gradients[axis][j] * stiffness[axis]);
                push(
                    node,
                    (0..3).fold(Vector::ZERO, |sum, axis| {
                        sum + own[axis] * (target[axis] - values[axis])
                    }),
                );
                for (other, &slot) in (0..=j).zip(&mut slots) {
                    let mut block = Matrix::ZERO;
                    (0..3).for_each(|axis| {
                        block += Matrix::outer(own[axis] * at.duration, gradients[axis][other])
                    });
                    matrix.add(slot, block);
                }
            }
        }
    }

    /// The square of the greatest angle that a `change` of the drift would turn an edge by about itself, where that swings a curve.
    pub fn turn_squared(&self, change: impl Fn(usize) -> Vector<D>, duration: f64) -> f64 {
        let turn = |edge: &Edge<D>| match edge.turning {
            Turning::Free(node, radius) => change(node as usize)[0] * duration / radius,
            _ => 0.0,
        };
        let is_curved = |k: usize| {
            self.joints.get(k).is_some_and(|it| it.target[0] != 0.0 || it.target[1] != 0.0)
        };
        let curved = self.edges.iter().enumerate().filter(|it| is_curved(it.0));
        curved.map(|(_, edge)| turn(edge) * turn(edge)).fold(0.0, f64::max)
    }

    /// Follows a `share` of a Newton step, which the body has taken. `change` gives the whole step at a node, and `masses` has that of
    /// each free one.
    pub fn advance(
        &mut self,
        at: Stance<'_, D>,
        change: impl Fn(usize) -> Vector<D>,
        share: f64,
        masses: &[f64],
    ) -> Misfit {
        self.place(at);
        let (h, mut velocity) = (at.duration, 0.0f64);
        for (k, joint) in self.joints.iter().enumerate() {
            let free = || {
                joint
                    .ports
                    .iter()
                    .map(|&node| node as usize)
                    .enumerate()
                    .filter(|it| it.1 < masses.len())
            };
            let [mut along, mut own] = [[0.0; 3]; 2];
            for (port, node) in free() {
                for axis in 0..3 {
                    along[axis] += share * h * joint.gradients[axis][port].dot(change(node));
                    own[axis] += joint.gradients[axis][port].length_squared() / masses[node];
                }
            }
            // The strain that the step left unexpected counts as the speed that its energy would give. Its length alone is compared,
            // since the step had the directors swing the target.
            let (values, lightest) = (
                self.measure(k).values,
                free().map(|it| masses[it.1]).fold(f64::INFINITY, f64::min),
            );
            let [found, expected] =
                [values, from_fn(|axis| joint.values[axis] + along[axis])].map(|it| {
                    let [a, b, twist]: [f64; 3] = from_fn(|axis| it[axis] - joint.target[axis]);
                    [(a * a + b * b).sqrt(), twist]
                });
            for (part, axis) in [0, 2].into_iter().enumerate() {
                let ringing = h * joint.stiffness[axis] * own[axis];
                let energy = joint.stiffness[axis] / h * ringing / (1.0 + ringing);
                velocity =
                    velocity.max((found[part] - expected[part]).abs() * (energy / lightest).sqrt());
            }
        }
        Misfit { velocity, strain: 0.0 }
    }
}
