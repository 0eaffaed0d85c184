//! What an agent controls in a scene, and what it sees of it.

use std::collections::BTreeSet;

use sinew_core::{Command, Executor, Model, Motor, Vector};
use sinew_scenes::{AnyWorld, Scene, Simulation};
use toml_edit::Key;

use super::task::Task;
use crate::REGISTRY;
use crate::errors::{Outcome, mistake};

/// The share of its length that a muscle with no amplitude of its own may change by.
const USUAL_REACH: f64 = 0.15;

enum Actuator {
    Muscle { link: u32, rest: f64, reach: f64 },
    Motor { joint: u32, motor: Motor },
    Steering { object: u32, axes: Vec<Vector<3>> },
}

#[derive(Default)]
pub struct Creature {
    actuators: Vec<Actuator>,
    /// What each control is called.
    pub labels: Vec<String>,
    objects: BTreeSet<u32>,
    pub particles: Vec<usize>,
    /// The names of those objects that are rigid.
    bodies: Vec<String>,
}

impl Creature {
    /// It is made of the objects that the `task` names, or else of all that have an actuator. With it comes its scene, in which its
    /// muscles' own rhythms are stilled.
    pub fn new(mut scene: Scene, task: &Task) -> Outcome<(Self, Simulation)> {
        let start = scene.start(&REGISTRY, Executor::serial())?;
        task.check(start.dimension())?;
        let names = task.objects.as_ref();
        let chosen = names
            .map(|it| Result::from_iter(it.iter().map(|name| start.object(name))))
            .transpose()?;
        let mut creature = Self::default();
        let (mut trial, still) = (start.clone(), vec![0.0; start.dimension()]);
        let steered =
            Vec::from_iter(start.names().iter().map(|name| trial.steer(name, &still).is_ok()));
        let muscled = match start.world() {
            AnyWorld::Two(world) => creature.survey(world.model(), &steered, chosen, task),
            AnyWorld::Three(world) => creature.survey(world.model(), &steered, chosen, task),
        }?;
        for name in muscled.iter().map(|&it| Key::new(&start.names()[it as usize])) {
            // An object may have either list.
            let lists = ["springs[*].muscle", "muscles[*]"]
                .map(|list| scene.set(&format!("object.{name}.{list}.amplitude=0")));
            if let [Err(error), Err(_)] = lists {
                return Err(error.into());
            }
        }
        let rigid = start
            .bodies()
            .into_iter()
            .map(|it| it.object)
            .filter(|it| creature.objects.contains(it));
        creature.bodies = rigid.map(|it| start.names()[it as usize].clone()).collect();
        Ok((creature, scene.start(&REGISTRY, Executor::serial())?))
    }

    /// Finds its parts, given which objects can be `steered`. Returns those that have muscles.
    fn survey<const D: usize>(
        &mut self,
        model: &Model<D>,
        steered: &[bool],
        chosen: Option<BTreeSet<u32>>,
        task: &Task,
    ) -> Outcome<BTreeSet<u32>> {
        let is_own = |object: u32| chosen.as_ref().is_none_or(|it| it.contains(&object));
        for muscle in &model.muscles {
            let (link, own) =
                (model.links[muscle.link as usize], Some(muscle.amplitude).filter(|&it| it > 0.0));
            let object = model.object[link.ends[0] as usize];
            if is_own(object) {
                let reach = task.reach.or(own).unwrap_or(USUAL_REACH);
                self.actuators.push(Actuator::Muscle { link: muscle.link, rest: link.rest, reach });
                self.labels.push(format!("{}: link {}", model.names[object as usize], muscle.link));
                self.objects.insert(object);
            }
        }
        let muscled = self.objects.clone();
        for (bond, joint) in model.joints.iter().zip(0..) {
            let sides = [bond.joint.a].into_iter().chain(bond.joint.b);
            if let Some(Motor { speed, most }) = bond.motor.filter(|_| sides.clone().any(is_own)) {
                let speed = if speed == 0.0 { task.speed } else { speed.abs() };
                self.actuators.push(Actuator::Motor { joint, motor: Motor { speed, most } });
                self.labels.push(bond.joint.name.clone());
                self.objects.extend(sides);
            }
        }
        let axes = task.axes.clone().unwrap_or_else(|| (0..D).collect());
        for object in (0..model.names.len() as u32).filter(|&it| steered[it as usize] && is_own(it))
        {
            self.labels.extend(
                axes.iter().map(|&it| {
                    format!("{}: {}", model.names[object as usize], ["x", "y", "z"][it])
                }),
            );
            self.actuators.push(Actuator::Steering {
                object,
                axes: axes.iter().map(|&it| Vector::axis(it) * task.speed).collect(),
            });
            self.objects.insert(object);
        }
        self.objects.extend(chosen.iter().flatten());
        self.particles = (0..model.object.len())
            .filter(|&i| !model.pinned[i] && self.objects.contains(&model.object[i]))
            .collect();
        if self.labels.is_empty() || self.particles.is_empty() {
            return Err(mistake("it has no muscle, motor or creature to control"));
        }
        Ok(muscled)
    }

    /// Gives the commands for these `controls`, each from −1 to 1.
    pub fn actuate(&self, simulation: &mut Simulation, mut controls: impl Iterator<Item = f64>) {
        let mut next = || controls.next().unwrap_or(0.0);
        for actuator in &self.actuators {
            let command = match *actuator {
                Actuator::Muscle { link, rest, reach } => {
                    Command::SetRestLength { link, length: rest * (1.0 + reach * next()) }
                }
                Actuator::Motor { joint, motor } => Command::SetMotor {
                    joint,
                    motor: Motor { speed: motor.speed * next(), ..motor },
                },
                Actuator::Steering { object, ref axes } => Command::Steer {
                    object,
                    velocity: axes.iter().fold(Vector::ZERO, |sum, &axis| sum + axis * next()),
                },
            };
            // Only what the scene has since removed is refused.
            let _ = simulation.send(command);
        }
    }

    /// Its centre of mass.
    pub fn centre(&self, simulation: &Simulation) -> Vec<f64> {
        let (dimension, masses, positions) =
            (simulation.dimension(), simulation.masses(), simulation.positions());
        let total: f64 = self.particles.iter().map(|&i| masses[i]).sum();
        let mean = |axis: usize| {
            self.particles.iter().map(|&i| masses[i] * positions[dimension * i + axis]).sum::<f64>()
                / total
        };
        (0..dimension).map(mean).collect()
    }

    /// Each particle's place from its `centre`, each one's velocity, and the spin of each rigid body.
    pub fn observe(&self, simulation: &Simulation, centre: &[f64]) -> Vec<f64> {
        let (dimension, positions) = (simulation.dimension(), simulation.positions());
        let each = || self.particles.iter().flat_map(|&i| dimension * i..dimension * (i + 1));
        let mut seen = Vec::from_iter(each().map(|k| positions[k] - centre[k % dimension]));
        seen.extend(each().map(|k| simulation.velocities()[k]));
        for name in &self.bodies {
            let spin = simulation.body(name).map_or(Vector::ZERO, |it| it.spin);
            seen.extend(
                spin.0[if dimension == 2 { 2 } else { 0 }..]
                    .iter()
                    .map(|&it| if it.is_nan() { 0.0 } else { it }),
            );
        }
        seen
    }
}
