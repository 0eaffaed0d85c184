//! Sleep: islands that have come to rest stop being simulated until something disturbs them.
//!
//! An island is a set of bodies that touch or are joined. It sleeps and wakes as one, so a sleeper never stands
//! in for a heavy wall, and nothing is left hanging when its support goes.

use crate::UnionFind;
use crate::collision::neighbours::Scope;
use crate::model::NONE;
use crate::stages::substep::Surroundings;
use crate::world::state::SleepState;
use crate::{
    ContactForce, CsrLists, Executor, Model, Nearby, Pair, State, TOUCH, Topology, Vector, World,
};

/// Seconds for which every particle of an island must have stayed put.
const PATIENCE: f64 = 0.25;

/// A particle has stayed put while it is within this share of its radius of one place.
const WANDER: f64 = 0.05;

/// The most, in metres, that even a large particle may wander: 1 mm/s over the patience.
const MAX_WANDER: f64 = 2.5e-4;

/// A particle's anchor follows it by up to this share of its room over the patience. Half of that is taken off the room, so it is
/// still within the whole of one place. With fixed anchors, the least creep would restart one wait after another in a large pile.
const FOLLOWING: f64 = 0.3;

/// An island that no friction holds to something fixed must be this much stiller, since nothing would stop a drift.
const UNHELD: f64 = 1e-4;

/// A body with none to spare is sliding if it goes this many times as fast as one that is drifting.
const SLIDING: f64 = 100.0;

fn tolerance(radius: f64) -> f64 {
    (WANDER * radius).min(MAX_WANDER)
}

/// The members of each sleeping island, listed when the first is woken. It holds until something next
/// falls asleep.
#[derive(Default)]
pub(crate) struct Islands(Option<CsrLists>);

impl Islands {
    /// Wakes the islands of these particles, and restarts the wait of those that are awake.
    pub fn wake<const D: usize>(
        &mut self,
        state: &mut State<D>,
        particles: impl IntoIterator<Item = u32>,
    ) {
        for particle in particles.into_iter().map(|particle| particle as usize) {
            let island = state.sleep[particle].island;
            state.sleep[particle].ticks = 0;
            if island != NONE {
                let members = self.0.get_or_insert_with(|| {
                    let islands = state.sleep.iter().map(|rest| rest.island).zip(0..);
                    CsrLists::new(state.sleep.len(), islands.filter(|&(island, _)| island != NONE))
                });
                for i in members[island].iter().map(|&member| member as usize) {
                    state.sleep[i] = SleepState::awake_at(state.positions[i]);
                }
            }
        }
    }
}

/// Sleeping particles that the surveyed motion disturbs: those that a script moves, and those that
/// anything awake or scripted comes to touch.
pub(crate) fn disturbed<const D: usize>(
    world: &Surroundings<'_, D>,
    rest: &[SleepState<D>],
) -> Vec<u32> {
    let (model, nearby) = (world.model, world.nearby());
    let sleeps = |node: u32| rest.get(node as usize).is_some_and(|rest| rest.island != NONE);
    // A ball that spins in place goes nowhere, but it still drags what lies on it.
    let stirs = |node: u32| match model.mount(node) {
        Some(kinematic) => {
            world.poses.get(kinematic as usize) != world.ends.poses.get(kinematic as usize)
                || nearby.motion.moves(node)
        }
        None => !sleeps(node),
    };
    let check = |found: &mut Vec<u32>, pair: Pair| {
        if pair.slots().into_iter().any(stirs)
            && nearby.motion.first_approach(pair, TOUCH * model.thickness(pair)).is_some()
        {
            found.extend(pair.particles().find(|&particle| sleeps(particle)));
        }
    };
    let mixed = |[a, b]: [u32; 2]| sleeps(a) != sleeps(b);
    let mut found = nearby.lists.scan(world.exec, Scope::Between(&mixed), check).concat();
    let scripted = model.kinematics.iter().flat_map(|kinematic| kinematic.nodes());
    found.extend(scripted.filter(|&node| sleeps(node) && nearby.motion.moves(node)));
    found
}

/// Puts to sleep what has come to rest in a tick. `before` holds the velocities at its start.
pub(super) fn settle<const D: usize>(world: &mut World<D>, before: &[Vector<D>]) {
    let World { model, state, scratch, exec, .. } = world;
    if model.sleep
        && model.forces.iter().all(|force| force.is_steady())
        && let Some(test) = SleepTest::new(model, &scratch.topology, state, before)
    {
        let nearby = scratch.lists.at_rest(exec, model, state.placement());
        for (particle, island) in test.islands(exec, model, &scratch.topology, state, &nearby) {
            state.sleep[particle as usize].island = island;
            state.velocities[particle as usize] = Vector::ZERO;
        }
    }
}

/// What decides whether a body, or an island of them, may sleep.
#[derive(Clone, Copy, Default)]
struct Activity {
    /// Whether it has a free particle and is awake.
    active: bool,
    /// Whether any particle has wandered within the patience.
    restless: bool,
    /// Whether any particle is too fast to stop with no friction.
    drifting: bool,
    /// Whether it sticks to something fixed.
    held: bool,
    /// Whether the body is too fast to stop unless it sticks to something.
    slides: bool,
    /// Twice the kinetic energy that it gained in the tick.
    gain: f64,
}

impl Activity {
    fn join(&mut self, other: Self) {
        self.active |= other.active;
        self.restless |= other.restless;
        self.drifting |= other.drifting;
        self.held |= other.held;
        self.slides |= other.slides;
        self.gain += other.gain;
    }

    /// A slide that has only just begun is slow, but it is gaining energy.
    fn may_sleep(&self) -> bool {
        self.active && !self.restless && (!self.drifting || (self.held && self.gain <= 0.0))
    }
}

/// Who may sleep after a tick.
struct SleepTest {
    bodies: Vec<Activity>,
}

impl SleepTest {
    /// Updates each particle's wait. `before` holds the velocities at the start of the tick. Gives
    /// `None` if no body is near to sleep.
    pub fn new<const D: usize>(
        model: &Model<D>,
        topology: &Topology,
        state: &mut State<D>,
        before: &[Vector<D>],
    ) -> Option<Self> {
        let patience = (PATIENCE * model.rate).ceil() as u32;
        let (body_of, members) = topology.assemblies();
        let mut bodies = vec![Activity::default(); members.iter().len()];
        for (i, rest) in state.sleep.iter_mut().enumerate().filter(|(_, rest)| rest.island == NONE)
        {
            let (tolerance, speed_squared) =
                (tolerance(model.radius[i]), state.velocities[i].length_squared());
            let offset = state.positions[i] - rest.anchor;
            rest.anchor += offset.capped(FOLLOWING * tolerance / f64::from(patience));
            if offset.length() > (1.0 - 0.5 * FOLLOWING) * tolerance {
                *rest = SleepState::awake_at(state.positions[i]);
            } else {
                rest.ticks = patience.min(rest.ticks + 1);
            }
            let fastest = speed_squared.max(before[i].length_squared()).sqrt();
            bodies[body_of[i] as usize].join(Activity {
                active: !model.pinned[i],
                restless: rest.ticks < patience,
                drifting: fastest * PATIENCE > UNHELD * tolerance,
                held: false,
                slides: fastest * PATIENCE > SLIDING * UNHELD * tolerance,
                gain: model.mass[i] * (speed_squared - before[i].length_squared()),
            });
        }
        for muscle in model.live_muscles().filter(|muscle| muscle.amplitude > 0.0) {
            let [end, _] = model.links[muscle.link as usize].ends;
            bodies[body_of[end as usize] as usize].restless = true;
        }
        bodies.iter().any(|body| body.active && !body.restless).then_some(Self { bodies })
    }

    /// The particles of the islands that may sleep, each with its island. `nearby` is at rest.
    pub fn islands<const D: usize>(
        mut self,
        exec: &Executor,
        model: &Model<D>,
        topology: &Topology,
        state: &State<D>,
        nearby: &Nearby<'_, D>,
    ) -> Vec<(u32, u32)> {
        let (body_of, members) = topology.assemblies();
        // Whether each body has contacts, and whether any of them sticks.
        let mut grips = vec![[false; 2]; self.bodies.len()];
        for contact @ &ContactForce { pair, .. } in &state.warm.contacts {
            let normal = nearby.motion.start.closest(pair).normal;
            let sticks = contact.sticks(model, normal, ContactForce::<D>::SPARE);
            let is_anchored = pair.slots().into_iter().any(|node| model.mount(node).is_some());
            for body in pair.particles().map(|i| body_of[i as usize] as usize) {
                self.bodies[body].held |= sticks && is_anchored;
                grips[body] = [true, grips[body][1] | sticks];
            }
        }
        for (body, [touches, sticks]) in self.bodies.iter_mut().zip(grips) {
            body.restless |= body.slides && touches && !sticks;
        }
        let body = |node: u32| {
            body_of.get(node as usize).copied().filter(|&body| self.bodies[body as usize].active)
        };
        let two_bodies = |[a, b]: [u32; 2]| body(a).zip(body(b)).is_some_and(|(a, b)| a != b);
        let note = |touching: &mut Vec<(u32, u32)>, pair: Pair| {
            let bodies = body(pair.slots()[0]).zip(body(pair.slots()[2]));
            let is_known =
                bodies.is_some_and(|(a, b)| touching.last() == Some(&(a.min(b), a.max(b))));
            if !is_known
                && nearby.motion.start.closest(pair).distance < TOUCH * model.thickness(pair)
            {
                touching.extend(bodies.map(|(a, b)| (a.min(b), a.max(b))));
            }
        };
        let mut sets = UnionFind::new(self.bodies.len());
        for (a, b) in nearby.lists.scan(exec, Scope::Between(&two_bodies), note).concat() {
            sets.join(a, b);
        }
        for body in 0..self.bodies.len() {
            let (first, activity) = (sets.find(body as u32) as usize, self.bodies[body]);
            if first != body {
                self.bodies[first].join(activity);
            }
        }
        let mut sleepers = Vec::new();
        for (body, particles) in (0..).zip(members.iter()) {
            let first = sets.find(body);
            if self.bodies[first as usize].may_sleep() {
                sleepers.extend(particles.iter().map(|&particle| (particle, members[first][0])));
            }
        }
        sleepers
    }
}
