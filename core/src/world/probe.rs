//! Dense output: the state at any time inside a tick.
//!
//! Within a substep every node moves on a straight line, and the gate has certified the whole of it.
//! So x(t) = x₀ + s (x₁ − x₀), with s the share of the substep, is a state that the world really had.
//!
//! Islands take their own substeps, and a tick may be done again. So each keeps its glimpses, and the probe
//! is shown them once the tick stands.

use super::ladder::{Outcome, Terms};
use super::legs::Leg;
use super::{World, interior, joints};
use crate::collision::neighbours::Neighbours;
use crate::{Executor, Figures, Loads, Model, Shape, State, Topology, Vector};

/// The most places of particles that are kept at once. For more, the tick is run again.
const MOST_KEPT: usize = 1 << 20;

/// Is shown the world at times of its choosing. It changes no bit of the run.
pub trait Probe<const D: usize>: Send {
    /// The time that it wants after so many others, in ticks since the start. Only times inside a tick
    /// are shown.
    fn time(&self, after: usize) -> f64;

    /// Takes the world at the first of those times, and moves on to the next.
    fn take(&mut self, moment: &Moment<'_, D>);
}

/// A probe for a world of either dimension.
pub trait AnyProbe: Probe<2> + Probe<3> {}

impl<P: Probe<2> + Probe<3>> AnyProbe for P {}

/// The probe that wants nothing.
impl<const D: usize> Probe<D> for () {
    fn time(&self, _: usize) -> f64 {
        f64::INFINITY
    }

    fn take(&mut self, _: &Moment<'_, D>) {}
}

/// The world at a time inside a tick.
pub struct Moment<'a, const D: usize> {
    /// The model, with all that the tick's commands have added.
    pub model: &'a Model<D>,
    /// Its tick, positions, velocities, shapes, rest lengths and bodies are of this time, and its directors and any fluid of the end of the tick. The rest is empty.
    pub state: &'a State<D>,
    /// The mean forces of the tick, if the world is [averaging](World::average_loads) them.
    pub loads: Option<&'a Loads<D>>,
    /// The same two with the nodes of any solids.
    filled: Option<(&'a Model<D>, &'a State<D>)>,
    exec: &'a Executor,
}

impl<const D: usize> Moment<'_, D> {
    /// Measures it. The world's own neighbour lists are of another time, so this makes others.
    #[inline(never)]
    pub fn figures(&self) -> Figures {
        let topology = Topology::new(self.model);
        let mut lists = Neighbours::new(self.model, &topology);
        let nearby = lists.at_rest(self.exec, self.model, self.state.placement());
        Figures::measure(self.exec, self.model, &topology, self.state, &nearby, self.filled)
    }
}

/// Where everything is at one time, and how it moves.
pub(super) struct Glimpse<const D: usize> {
    pub positions: Vec<Vector<D>>,
    pub velocities: Vec<Vector<D>>,
    pub shapes: Vec<Shape<D>>,
}

impl<const D: usize> Glimpse<D> {
    pub fn of(state: &State<D>) -> Self {
        let State { positions, velocities, shapes, .. } = state;
        Self {
            positions: positions.clone(),
            velocities: velocities.clone(),
            shapes: shapes.clone(),
        }
    }

    /// A `share` of the way through a substep from here to `arrival`.
    pub fn towards(&self, arrival: &State<D>, inverse_mass: &[f64], share: f64) -> Self {
        // What is scripted or driven has one velocity all through a substep.
        let velocity = |(i, &to): (usize, &Vector<D>)| match inverse_mass[i] {
            0.0 => to,
            _ => self.velocities[i].lerp(to, share),
        };
        let places = self.positions.iter().zip(&arrival.positions);
        let shapes = self.shapes.iter().zip(&arrival.shapes);
        Self {
            positions: places.map(|(from, &to)| from.lerp(to, share)).collect(),
            velocities: arrival.velocities.iter().enumerate().map(velocity).collect(),
            shapes: shapes.map(|(from, &to)| from.lerp(to, share)).collect(),
        }
    }
}

/// Runs the substeps of a tick, and shows `probe` each time in it that it wants.
pub(super) fn run<const D: usize>(world: &mut World<D>, probe: &mut dyn Probe<D>) -> Outcome<D> {
    let (tick, most) = (world.state.tick, MOST_KEPT.div_ceil(world.state.positions.len().max(1)));
    loop {
        let wanted = (0..=most).map(|after| probe.time(after));
        let mut times = Vec::from_iter(wanted.take_while(|&time| time < tick as f64 + 1.0));
        let start = (times.len() > most).then(|| (world.model.clone(), world.state.clone()));
        times.truncate(most);
        let senses = world.loads.is_some();
        let terms = Terms {
            times: &times,
            is_near_fixed: true,
            leaves_trail: false,
            senses,
            may_give_up: false,
            meters: false,
            leg: Leg::WHOLE,
        };
        let mut outcome = joints::step(world, terms);
        world.loads = senses.then(|| Some(std::mem::take(&mut outcome.loads)));
        let World { model, state: end, scratch, exec, stopwatch, loads, .. } = world;
        stopwatch.switch(None);
        for (time, Glimpse { positions, velocities, shapes }) in
            times.into_iter().zip(outcome.glimpses.drain(..))
        {
            let filled = scratch.interior.filled.as_deref();
            let (stepped, end) = filled.map_or((&*model, &*end), |it| (&it.model, &it.state));
            let rest_lengths = end.rest_lengths.clone();
            let mut state =
                State { tick, positions, velocities, shapes, rest_lengths, ..State::default() };
            state.poses.clone_from(&end.poses);
            state.warm.directors.clone_from(&end.warm.directors);
            state.flex(stepped, time / model.rate);
            let filled = filled.map(|it| (&*it.model, state.clone()));
            interior::fold(model, &scratch.interior, &mut state);
            state.force_memories.clone_from(&end.force_memories);
            if probe.time(0) == time {
                let filled = filled.as_ref().map(|(model, state)| (*model, state));
                probe.take(&Moment {
                    model,
                    state: &state,
                    loads: loads.as_ref().and_then(Option::as_ref),
                    filled,
                    exec,
                });
            }
        }
        let Some((model, state)) = start else { return outcome };
        world.rewind(model, state);
    }
}
