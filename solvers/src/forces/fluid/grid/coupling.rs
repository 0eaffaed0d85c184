//! The immersed boundary (Peskin 2002): equal and opposite impulses between markers and the fluid.
//!
//! A marker that moves at v, where the fluid has U, is given a mass a of that fluid: what it displaces, and a layer e round its
//! surface. In a step Δt it gives the fluid
//!
//! ```text
//! P = a Δv + (λ + γ a (v − U) / Δt) Δt        λ += β γ a (Δx − Ū Δt) / Δt²
//! ```
//!
//! The first term moves that mass with the body. The body carries e itself, as a burden, so nothing is too light to be stable. The rest is a
//! dashpot and a spring, through which the fluid farther off is felt. The spring remembers any slip, so none builds up.
//!
//! Markers share out the fluid about them, so their masses never add up to more than is there. γ is 1 unless the body is too light for the dashpot.
//! The spring is then as much softer, and the steps are shortened until it stretches no farther.

use sinew_core::{Burden, Executor, Vector, View};

use super::super::Fluid;
use super::arrival::arrival;
use super::cover::{Shapes, cover};
use super::kernel::Stencil;
use super::marker::{Anchor, Marker};
use super::navier_stokes::NavierStokes;
use super::staggered::Staggered;

/// Markers in a piece of parallel work.
const CHUNK: usize = 256;

/// The share of the fluid about a surface that is its layer. The rest allows for the roughness of that estimate.
const LAYER: f64 = 0.8;

/// A body carries at least this share of its a, with its own mass, or no step would be short enough. What it lacks of that is
/// ballast, which adds to its inertia.
const LIGHTEST: f64 = 0.02;

/// β. It is stable up to 2.
const SPRING: f64 = 0.5;

/// The cells that a marker is meant to cross in a step, and the most that it may.
const STRIDE: [f64; 2] = [0.4, 1.0];

/// Steps are taken to keep the springs within this many cells, up to so many a second.
const STRETCH: [f64; 2] = [0.1, 1920.0];

/// A step is begun again if it was this many times too long for that.
const OVERLONG: f64 = 2.0;

/// The grid cannot see forces that cancel within a cell, as where two things slide on each other. So springs whose sum is under this
/// share of their sizes let go, by up to the second share in a step.
const RELEASE: [f64; 2] = [0.5, 0.2];

/// The share by which the springs of what is filled let go in a step. A pressure inside it, or in a pocket under it, would otherwise stay for good.
const SEEPAGE: f64 = 0.01;

/// What a marker keeps from one step to the next.
#[derive(Clone, Copy, Default)]
struct Past<const D: usize> {
    key: [f64; 2],
    /// λ for each cubic metre of its size.
    traction: Vector<D>,
    velocity: Vector<D>,
    /// That of the fluid at it.
    acceleration: Vector<D>,
}

/// A marker during a step.
#[derive(Clone, Copy)]
struct Grip<const D: usize> {
    stencil: Stencil<D>,
    past: Past<D>,
    /// v, U and λ.
    velocity: Vector<D>,
    fluid: Vector<D>,
    spring: Vector<D>,
    /// The kilograms that a slender thing's drag moves in a step: across it, and along it.
    drag: [f64; 2],
    /// How nearly the fluid sticks to it, from 0 to 1, in the same two directions.
    hold: [f64; 2],
    /// a, if it stuck.
    mass: f64,
    /// The kilograms that it displaces on the grid, and e.
    displaced: f64,
    layer: f64,
    /// What a slender thing displaces besides, and its own added mass. The fluid's acceleration acts on both (Maxey and Riley 1983).
    unseen: [f64; 2],
    /// γ, and how many times smaller that is for the body's lightness.
    gain: f64,
    lightness: f64,
    /// The acceleration that the springs about it give the fluid.
    load: f64,
}

/// What the markers about a cell have, for each cubic metre: their surface, their volume, the sizes of their springs, and those springs.
type Crowd = Vector<6>;

pub(super) struct Coupling<const D: usize> {
    fluid: Fluid,
    viscosity: f64,
    shapes: Shapes<D>,
    markers: Vec<Marker<D>>,
    grips: Vec<Grip<D>>,
    /// In order of their keys.
    pasts: Vec<Past<D>>,
    /// It is zero between steps.
    crowds: Vec<Crowd>,
    /// Δt.
    duration: f64,
    /// The steps a second that the last one showed to be needed.
    pub rate: f64,
}

/// What a marker with this `key` takes over: the past of the nearest on its element.
fn inherited<const D: usize>(pasts: &[Past<D>], key: [f64; 2]) -> Option<Past<D>> {
    let next = pasts.partition_point(|it| it.key < key);
    let near = pasts[next.saturating_sub(1)..].iter().take(2).filter(|it| it.key[0] == key[0]);
    near.min_by(|a, b| (a.key[1] - key[1]).abs().total_cmp(&(b.key[1] - key[1]).abs())).copied()
}

/// The steps a second for springs that bear this `acceleration`, which stretches them by its Δt² / β.
fn spring_rate(acceleration: f64, cell: f64) -> f64 {
    (acceleration / (SPRING * LAYER * STRETCH[0] * cell)).sqrt().min(STRETCH[1])
}

impl<const D: usize> Coupling<D> {
    pub fn new(fluid: Fluid, viscosity: f64, cells: usize) -> Self {
        let (shapes, markers, grips, pasts, duration, rate) = Default::default();
        Self {
            fluid,
            viscosity,
            shapes,
            markers,
            grips,
            pasts,
            crowds: vec![Crowd::ZERO; cells],
            duration,
            rate,
        }
    }

    /// The table has the rate, and then a row for each marker.
    pub fn load(&mut self, table: &[f64]) {
        let table = if table.iter().all(|it| it.is_finite()) { table } else { &[] };
        let (rate, rows) = table.split_first().unwrap_or((&0.0, &[]));
        let past = |row: &[f64]| {
            let [traction, velocity, acceleration] =
                [0, 1, 2].map(|k| Vector(row[2..].as_chunks().0[k]));
            Past { key: [row[0], row[1]], traction, velocity, acceleration }
        };
        (self.rate, self.pasts) = (*rate, rows.chunks_exact(2 + 3 * D).map(past).collect());
    }

    pub fn store(&self, table: &mut Vec<f64>) {
        *table = vec![self.rate];
        for it in &self.pasts {
            table.extend(it.key.iter().chain(Vector::flatten(&[
                it.traction,
                it.velocity,
                it.acceleration,
            ])));
        }
    }

    fn grip(&self, marker: &Marker<D>, flow: &NavierStokes<D>, view: &View<'_, D>) -> Grip<D> {
        let (stencil, cell) = (Stencil::at(&flow.grid, marker.place), flow.grid.cells.cell);
        let fluid = stencil.gather(&flow.grid, &flow.velocity);
        let past = inherited(&self.pasts, marker.key)
            .unwrap_or(Past { velocity: fluid, ..Past::default() });
        let velocity = match marker.anchor {
            Anchor::Obstacle(_) => past.velocity,
            anchor => anchor.blend(|i| view.state.velocities[i]),
        };
        let resistance = marker
            .slender
            .map(|it| it.resistance(&self.fluid, self.viscosity, velocity - fluid, cell));
        let drag = resistance.map_or([f64::INFINITY; 2], |it| it.map(|it| it * self.duration));
        let (spring, (hold, mass, displaced, layer, unseen)) =
            (past.traction * marker.size(cell), Default::default());
        Grip {
            stencil,
            past,
            velocity,
            fluid,
            spring,
            drag,
            hold,
            mass,
            displaced,
            layer,
            unseen,
            gain: 1.0,
            lightness: 1.0,
            load: 0.0,
        }
    }

    /// Shares out the fluid among the markers.
    fn weigh(&mut self, exec: &Executor, flow: &NavierStokes<D>) {
        let (grid, density, cell) = (&flow.grid, self.fluid.density, flow.grid.cells.cell);
        let claim = |marker: &Marker<D>, grip: &Grip<D>| {
            (marker.surface * cell).min(grip.drag[0] / density)
        };
        for (marker, grip) in self.markers.iter().zip(&self.grips) {
            let [x, y, z] = grip.spring.resized().0;
            let own = Vector([claim(marker, grip), marker.volume, grip.spring.length(), x, y, z])
                / [cell; D].iter().product();
            grip.stencil.each_cell(grid, |index, weight| self.crowds[index] += own * weight);
        }
        exec.chunks(&mut self.grips, CHUNK, |first, grips| {
            for (marker, grip) in self.markers[first..].iter().zip(grips) {
                let mut crowd = Crowd::ZERO;
                grip.stencil.each_cell(grid, |index, weight| crowd += self.crowds[index] * weight);
                let [surface, volume, sizes, x, y, z] = crowd.0;
                let share = if surface > 0.0 { claim(marker, grip) / surface } else { 0.0 };
                let (whole, layer) =
                    (density * marker.volume, LAYER * density * share * (1.0 - volume).max(0.0));
                grip.mass = whole + layer;
                grip.hold = grip
                    .drag
                    .map(|drag| if drag > 0.0 { 1.0 / (1.0 + grip.mass / drag) } else { 0.0 });
                let added =
                    marker.slender.map_or(0.0, |it| if it.rod.is_some() { 1.0 } else { 0.5 });
                grip.unseen = [1.0, added].map(|it| it * whole * (1.0 - grip.hold[0]));
                (grip.displaced, grip.layer) =
                    (whole * grip.hold[0], layer * grip.hold[0] + grip.unseen[1]);
                grip.gain = if marker.holds { 1.0 / volume.max(1.0) } else { 0.0 };
                let sum = Vector([x, y, z]).length();
                if sum < RELEASE[0] * sizes {
                    grip.spring =
                        grip.spring * (1.0 - RELEASE[1] * (1.0 - sum / (RELEASE[0] * sizes)));
                }
                grip.spring = grip.spring * if marker.is_filled { 1.0 - SEEPAGE } else { 1.0 };
                grip.load = sum / density;
            }
        });
        self.grips
            .iter()
            .for_each(|it| it.stencil.each_cell(grid, |index, _| self.crowds[index] = Crowd::ZERO));
    }

    /// The dashpot's and the spring's force on the fluid.
    fn force(&self, marker: &Marker<D>, grip: &Grip<D>) -> Vector<D> {
        grip.spring
            + marker.scaled(grip.velocity - grip.fluid, grip.hold)
                * (grip.gain * grip.mass / self.duration)
    }

    pub fn burden(
        &mut self,
        exec: &Executor,
        flow: &NavierStokes<D>,
        view: &View<'_, D>,
        duration: f64,
    ) -> Burden<D> {
        self.duration = duration;
        cover(view, &flow.grid, &mut self.shapes, &mut self.markers);
        let grips = exec.ranges(self.markers.len(), CHUNK, |range| {
            Vec::from_iter(self.markers[range].iter().map(|it| self.grip(it, flow, view)))
        });
        self.grips.clear();
        grips.iter().for_each(|it| self.grips.extend(it));
        self.weigh(exec, flow);

        let model = view.model;
        // The particle that bears a node's masses, and its own mass.
        let bearer = |node: u32| match model.rigid_at(node) {
            Some(body) => (body.particles.start as usize, body.mass),
            None => (node as usize, model.mass[node as usize]),
        };
        let sums = |grips: &[Grip<D>], mass: fn(&Grip<D>) -> f64| {
            let mut sums = vec![0.0; model.particle_count()];
            for (marker, grip) in self.markers.iter().zip(grips) {
                marker
                    .anchor
                    .nodes()
                    .iter()
                    .for_each(|&(node, weight)| sums[bearer(node).0] += weight * mass(grip));
            }
            sums
        };
        let (dashpots, layers) =
            (sums(&self.grips, |it| it.mass * it.hold[0]), sums(&self.grips, |it| it.layer));
        // The mean of a `value` over a marker's free nodes, each of which has its bearer and its own mass.
        let mean = |marker: &Marker<D>, value: &dyn Fn(usize, f64) -> f64| -> f64 {
            let free = marker
                .anchor
                .nodes()
                .iter()
                .filter(|it| it.1 != 0.0 && !model.pinned[it.0 as usize]);
            free.map(|&(node, weight)| weight * value(bearer(node).0, bearer(node).1)).sum()
        };
        for (marker, grip) in self.markers.iter().zip(&mut self.grips) {
            let ballast = grip.displaced
                * mean(marker, &|i, own| (LIGHTEST - (own + layers[i]) / dashpots[i]).max(0.0));
            (grip.displaced, grip.layer) = (grip.displaced - ballast, grip.layer + ballast);
        }
        let masses = sums(&self.grips, |it| it.layer);
        let mut forces = vec![Vector::ZERO; model.particle_count()];
        for index in 0..self.markers.len() {
            let nodes = self.markers[index].anchor.nodes();
            let excess = mean(&self.markers[index], &|i, own| dashpots[i] / (own + masses[i]));
            self.grips[index].lightness = excess.max(1.0);
            self.grips[index].gain /= excess.max(1.0);
            let grip = &self.grips[index];
            let force = grip.past.acceleration * (grip.unseen[0] + grip.unseen[1])
                - self.force(&self.markers[index], grip);
            nodes.iter().for_each(|&(node, weight)| forces[node as usize] += force * weight);
        }
        let load = self.grips.iter().map(|it| it.load * it.lightness).fold(0.0, f64::max);
        self.rate = spring_rate(load, flow.grid.cells.cell);
        Burden { masses, forces }
    }

    /// The steps a second that light things have needed in this one. A sudden load falls on their own mass until the springs take it up.
    fn jolt_rate(&self, cell: f64, end: &View<'_, D>) -> f64 {
        let jolts = self.markers.iter().zip(&self.grips).map(|(marker, grip)| {
            let change = marker.anchor.blend(|i| end.state.velocities[i]) - grip.velocity;
            change.length() * (1.0 - 1.0 / grip.lightness)
        });
        spring_rate(jolts.fold(0.0, f64::max) / self.duration, cell)
    }

    /// How many times too long the step was, for the way that anything in the grid has gone or for a jolt.
    pub fn excess(&self, grid: &Staggered<D>, ends: [&View<'_, D>; 2]) -> f64 {
        let cell = grid.cells.cell;
        let squares = self.markers.iter().map(|it| it.shift(ends).length_squared());
        let strides =
            squares.fold(0.0, f64::max).sqrt().max(arrival(grid, ends)) / (STRIDE[1] * cell);
        strides.max(self.jolt_rate(cell, ends[1]) * self.duration / OVERLONG)
    }

    /// The change of velocity that each marker's layer has had. A rigid body carries its layer as it does its own mass, so the fluid is
    /// given the impulse and the torque of that.
    fn carried(&self, [start, end]: [&View<'_, D>; 2], velocities: &[Vector<D>]) -> Vec<Vector<D>> {
        let mut changes = Vec::from_iter(
            velocities.iter().zip(&self.grips).map(|(&it, grip)| it - grip.velocity),
        );
        let mut first = 0;
        for markers in self.markers.chunk_by(|a, b| a.key[0] == b.key[0]) {
            let own = first..first + markers.len();
            first = own.end;
            let Some(body) =
                markers[0].anchor.nodes().first().and_then(|it| start.model.rigid_at(it.0))
            else {
                continue;
            };
            let at_centre =
                |values: &[Vector<D>]| body.frame.blend(body.shape.centre, body.of_nodes(values));
            let (centre, mut mass, mut inertia, mut momentum) =
                (at_centre(&start.state.positions), 0.0, 0.0, Vector::ZERO);
            for i in own.clone() {
                let (layer, arm) = (self.grips[i].layer, self.markers[i].place - centre);
                (mass, inertia, momentum) = (
                    mass + layer,
                    inertia + layer * arm.length_squared(),
                    momentum + changes[i] * layer,
                );
            }
            if inertia > 0.0 {
                let share = ((0..D).map(|k| body.shape.covariance[k][k]).sum::<f64>() * mass
                    / inertia)
                    .min(1.0);
                let whole = at_centre(&end.state.velocities) - at_centre(&start.state.velocities);
                changes[own]
                    .iter_mut()
                    .for_each(|it| *it = whole + (*it - momentum / mass) * share);
            }
        }
        changes
    }

    /// Gives the fluid its impulses and steps it. Returns the mean force on each object.
    pub fn advance(
        &mut self,
        exec: &Executor,
        flow: &mut NavierStokes<D>,
        ends: [&View<'_, D>; 2],
        duration: f64,
    ) -> Vec<Vector<D>> {
        let (cell, shifts) =
            (flow.grid.cells.cell, Vec::from_iter(self.markers.iter().map(|it| it.shift(ends))));
        let velocities =
            Vec::from_iter(self.markers.iter().zip(&shifts).map(|(marker, &shift)| {
                match marker.anchor {
                    Anchor::Obstacle(_) => shift / duration,
                    anchor => anchor.blend(|i| ends[1].state.velocities[i]),
                }
            }));
        let (changes, mut loads) =
            (self.carried(ends, &velocities), vec![Vector::ZERO; ends[0].model.names.len()]);
        let (mut pushes, cell_mass) =
            (Vec::new(), self.fluid.density * [cell; D].iter().product::<f64>());
        for (i, (marker, grip)) in self.markers.iter().zip(&self.grips).enumerate() {
            let force = self.force(marker, grip) - grip.past.acceleration * grip.unseen[1];
            let impulse = force * duration + changes[i] * grip.layer;
            loads[marker.object as usize] +=
                grip.past.acceleration * grip.unseen[0] - impulse / duration;
            // What it displaces follows any jump between steps too, as at the start.
            let push =
                (impulse + (velocities[i] - grip.past.velocity) * grip.displaced) / cell_mass;
            pushes.push((Stencil::at(&flow.grid, marker.place + shifts[i] * 0.5), push));
        }
        exec.each(&mut flow.push, |part, faces| {
            pushes
                .iter()
                .for_each(|(stencil, push)| stencil.spread(&flow.grid, part, push[part], faces));
        });
        flow.step(exec, duration);

        let past = |i: usize| {
            let (marker, grip) = (&self.markers[i], &self.grips[i]);
            let fluid = Stencil::at(&flow.grid, marker.place + shifts[i])
                .gather(&flow.grid, &flow.velocity);
            let slip = (shifts[i] - (grip.fluid + fluid) * (0.5 * duration)) / self.duration;
            let yielded =
                marker.scaled(self.force(marker, grip), grip.hold.map(|it| 1.0 - it)) * duration;
            let lack = (marker.scaled(slip, grip.hold) * grip.mass - yielded) / self.duration;
            let traction = (grip.spring + lack * (SPRING * grip.gain)) / marker.size(cell);
            let acceleration = if marker.slender.is_some() {
                (fluid - grip.fluid) / duration
            } else {
                Vector::ZERO
            };
            Past { key: marker.key, traction, velocity: velocities[i], acceleration }
        };
        self.pasts = exec
            .ranges(self.markers.len(), CHUNK, |range| Vec::from_iter(range.map(past)))
            .concat();
        let fastest = velocities.iter().map(|it| it.length_squared()).fold(0.0, f64::max).sqrt();
        self.rate = self.rate.max(fastest / (STRIDE[0] * cell)).max(self.jolt_rate(cell, ends[1]));
        loads
    }
}
