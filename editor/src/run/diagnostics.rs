//! What only a simulation can say about a tick, and a view frame cannot. In 2D every z is 0.

use std::collections::{BTreeMap, BTreeSet};

use sinew_core::{Command, Link, Loads, Mark, Motor, Statistics, Vector, World};
use sinew_scenes::{AnyWorld, Input, Simulation};

/// What the overlays and the interactive tools show.
#[derive(Default)]
pub struct Diagnostics {
    pub hash: u64,
    pub backend: String,
    pub strands_fed: Option<u64>,
    /// Each emitter that has been blocked for a while, with the object that is in its way.
    pub stalled: Vec<[u32; 2]>,
    pub gravity: Vector<3>,
    pub velocities: Vec<Vector<3>>,
    /// How much longer each link is than at rest, as a share of that.
    pub strains: Vec<f32>,
    /// The greatest strain at each particle, as a share of that at which it tears. It is empty if nothing can.
    pub wear: Vec<f64>,
    /// The ends of each link that can hold a twist, and a direction across it that turns with it.
    pub directors: Vec<([u32; 2], Vector<3>)>,
    pub asleep: Vec<bool>,
    pub held: Vec<u32>,
    pub zoned: Vec<u32>,
    /// Empty unless they were asked for.
    pub contacts: Vec<Vector<3>>,
    pub grabs: Vec<(u32, Vector<3>)>,
    pub steering: Vec<(u32, Vector<3>)>,
    /// That of each joint.
    pub motors: Vec<Option<Motor>>,
    pub commanded: Commanded,
    /// If they are being measured.
    pub loads: Option<Loads<3>>,
}

/// What commands have last said that a world does not show, by particle.
#[derive(Clone, Default)]
pub struct Commanded {
    /// The m/s of each winch.
    pub winches: BTreeMap<u32, f64>,
    /// From each grabbed particle of a rigid body to the point that is held, as the body was drawn.
    pub grips: BTreeMap<u32, Vector<3>>,
    /// What has been driven by hand, which the scene's script then leaves alone.
    taken_over: BTreeSet<Control>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Control {
    Creature(u32),
    Motor(u32),
    Winch(u32),
}

impl Control {
    fn of(input: &Input) -> Option<Self> {
        match *input {
            Input::Command(Command::Steer { object, .. }) => Some(Self::Creature(object)),
            Input::Command(Command::SetMotor { joint, .. }) => Some(Self::Motor(joint)),
            Input::Command(Command::Reel { particle, .. }) => Some(Self::Winch(particle)),
            _ => None,
        }
    }
}

impl Commanded {
    /// Those of a script's inputs that still count.
    pub fn left_of(&self, scripted: &[Input]) -> Vec<Input> {
        let counts =
            |input: &&Input| Control::of(input).is_none_or(|it| !self.taken_over.contains(&it));
        scripted.iter().filter(counts).cloned().collect()
    }

    /// Takes in the inputs of the next tick, of which the script gave some.
    pub fn note(&mut self, inputs: &[Input], scripted: &[Input]) {
        for input in inputs {
            self.taken_over.extend(Control::of(input).filter(|_| !scripted.contains(input)));
            match *input {
                Input::Command(Command::Reel { particle, speed }) => {
                    self.winches.extend([(particle, speed)])
                }
                Input::Command(Command::GrabAt { particle, offset, .. }) => {
                    self.grips.extend([(particle, offset)])
                }
                Input::Command(Command::Grab { particle, .. }) => _ = self.grips.remove(&particle),
                _ => {}
            }
        }
    }
}

impl Diagnostics {
    /// A simulation as it stands, after a tick that gave these `statistics`.
    pub fn of(simulation: &mut Simulation, statistics: &Statistics, with_contacts: bool) -> Self {
        let contacts = if with_contacts { simulation.contacts() } else { Vec::new() };
        Self {
            hash: simulation.hash(),
            wear: simulation.wear(),
            backend: simulation.backend().to_owned(),
            strands_fed: simulation.strands_fed(),
            held: statistics.marked(Mark::Held).collect(),
            zoned: statistics.marked(Mark::InImpactZone).collect(),
            contacts: contacts.iter().map(|contact| contact.point).collect(),
            ..match simulation.world() {
                AnyWorld::Two(world) => Self::of_world(world),
                AnyWorld::Three(world) => Self::of_world(world),
            }
        }
    }

    fn of_world<const D: usize>(world: &World<D>) -> Self {
        let state = world.state();
        let strain = |(link, &rest): (&Link, &f64)| {
            let [a, b] = link.ends.map(|end| state.positions[end as usize]);
            if rest > 0.0 { ((b - a).length() / rest - 1.0) as f32 } else { 0.0 }
        };
        Self {
            gravity: world.model().gravity.resized(),
            velocities: state.velocities.iter().map(|velocity| velocity.resized()).collect(),
            strains: world.model().links.iter().zip(&state.rest_lengths).map(strain).collect(),
            directors: state
                .warm
                .directed()
                .map(|(link, it)| (world.model().links[link as usize].ends, it.direction))
                .filter(|_| D == 3)
                .collect(),
            asleep: (0..state.positions.len()).map(|particle| state.is_asleep(particle)).collect(),
            grabs: state.grabs().map(|(particle, target)| (particle, target.resized())).collect(),
            steering: state.steering().map(|(object, wanted)| (object, wanted.resized())).collect(),
            motors: world.model().joints.iter().map(|bond| bond.motor).collect(),
            ..Self::default()
        }
    }
}
