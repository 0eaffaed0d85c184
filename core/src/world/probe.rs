//! Dense output: the state at any time inside a tick.
//!
//! Within a substep every node moves on a straight line, and the gate has certified the whole of it.
//! So x(t) = x₀ + s (x₁ − x₀), with s the share of the substep, is a state that the world really had.

use super::World;
use crate::collision::neighbours::Neighbours;
use crate::{Executor, Figures, Model, Shape, State, Topology, Vector};

/// Is shown the world at times of its choosing. It changes no bit of the run.
pub trait Probe<const D: usize>: Send {
    /// The next time that it wants, in ticks since the start. Only times inside a tick are shown.
    fn next_time(&self) -> f64;

    /// Takes the world at that time, and moves on to a later one.
    fn take(&mut self, moment: &Moment<'_, D>);
}

/// A probe for a world of either dimension.
pub trait AnyProbe: Probe<2> + Probe<3> {}

impl<P: Probe<2> + Probe<3>> AnyProbe for P {}

/// The probe that wants nothing.
impl<const D: usize> Probe<D> for () {
    fn next_time(&self) -> f64 {
        f64::INFINITY
    }

    fn take(&mut self, _: &Moment<'_, D>) {}
}

/// The world at a time inside a tick.
pub struct Moment<'a, const D: usize> {
    /// The model, with all that the tick's commands have added.
    pub model: &'a Model<D>,
    /// Its tick, positions, velocities, shapes and rest lengths are of this time. The rest is empty.
    pub state: &'a State<D>,
    /// Whether the tick has nothing to simulate.
    pub is_still: bool,
    topology: &'a Topology,
    exec: &'a Executor,
}

impl<const D: usize> Moment<'_, D> {
    /// Measures it. The world's own neighbour lists are in mid-tick, so this makes others.
    #[inline(never)]
    pub fn figures(&self) -> Figures {
        let mut lists = Neighbours::new(self.model, self.topology);
        let nearby = lists.at_rest(self.exec, self.model, self.state.placement());
        Figures::measure(self.exec, self.model, self.topology, self.state, &nearby)
    }
}

/// Where a stretch of straight motion starts.
pub(super) struct Departure<const D: usize> {
    /// In ticks since the start.
    time: f64,
    positions: Vec<Vector<D>>,
    velocities: Vec<Vector<D>>,
    shapes: Vec<Shape<D>>,
}

impl<const D: usize> Departure<D> {
    pub fn of(state: &State<D>, time: f64) -> Self {
        let State { positions, velocities, shapes, .. } = state;
        let (positions, velocities) = (positions.clone(), velocities.clone());
        Self { time, positions, velocities, shapes: shapes.clone() }
    }

    /// Shows `probe` each time that it wants before `end`, which is when `world` got where it is.
    pub fn show(&self, world: &World<D>, end: f64, is_still: bool, probe: &mut dyn Probe<D>) {
        let World { model, state: arrival, scratch, exec, .. } = world;
        let rest_lengths = arrival.rest_lengths.clone();
        let mut state = State { tick: arrival.tick, rest_lengths, ..State::default() };
        while probe.next_time() < end {
            let share = ((probe.next_time() - self.time) / (end - self.time)).max(0.0);
            // What is scripted or driven has one velocity all through a substep.
            let velocity = |(i, &to): (usize, &Vector<D>)| match scratch.inverse_mass.get(i) {
                Some(0.0) => to,
                _ => self.velocities[i].lerp(to, share),
            };
            let places = self.positions.iter().zip(&arrival.positions);
            let shapes = self.shapes.iter().zip(&arrival.shapes);
            state.positions = places.map(|(from, &to)| from.lerp(to, share)).collect();
            state.velocities = arrival.velocities.iter().enumerate().map(velocity).collect();
            state.shapes = shapes.map(|(from, &to)| from.lerp(to, share)).collect();
            state.flex(model, probe.next_time() / model.rate);
            let topology = &scratch.topology;
            probe.take(&Moment { model, state: &state, is_still, topology, exec });
        }
    }
}
