//! Setting a rest length and steering: what they change, what they wake, and what is refused.

use std::sync::Arc;

use sinew_core::{
    Blueprint, Command, Controller, Controls, Executor, Link, Mix, Object, Particle, Surface,
    Vector, World,
};
use sinew_solvers::Projection;

use crate::support::assert_near;

/// The objects of the test world by index, which is also that of each one's link.
const ROD: u32 = 0;
const WINCH: u32 = 1;

/// Gives its object's link a rest length of as many metres as the speed that it is steered at.
struct Winch;

impl Controller<2> for Winch {
    fn update(&self, controls: &mut Controls<'_, 2>, _: &mut Vec<f64>) {
        assert_eq!((controls.particles(), controls.links()), (2..4, 1..2));
        if let Some(velocity) = controls.steering() {
            let command = Command::SetRestLength { link: WINCH, length: velocity.length() };
            controls.apply(&command).unwrap();
        }
    }
}

/// A rod and a damped spring with a winch, each 1 m long and pinned at one end, fast asleep.
fn world() -> World<2> {
    let mut spring = Link::spring([0, 1], 1.0, 400.0);
    spring.damping = 40.0;
    let mut blueprint = Blueprint::default();
    blueprint.gravity = Vector::ZERO;
    for (name, link, y) in [("rod", Link::rod([0, 1], 1.0), 0.0), ("winch", spring, 5.0)] {
        let mut object = Object::new(name, Surface::new(0.005, 0.3, 0.0));
        object.part.particles =
            vec![Particle::fixed(Vector([0.0, y])), Particle::free(Vector([1.0, y]), 1.0)];
        object.part.links.push(link);
        blueprint.objects.push(object);
    }
    let winch = &mut blueprint.objects[WINCH as usize];
    winch.controller = Some(Arc::new(Winch));
    winch.steerable = true;
    let mix = Mix::new(Arc::new(Projection::default()));
    let mut world = World::new(&blueprint, mix, Executor::serial()).unwrap();
    assert_eq!(send(&mut world, &[], 30), 0);
    world
}

/// Sends the commands once, runs so many ticks, and says how many particles were awake in the last.
fn send(world: &mut World<2>, commands: &[Command<2>], ticks: u32) -> usize {
    let first = world.step(commands).unwrap();
    assert_eq!(first.refused, []);
    (1..ticks).fold(first, |_, _| world.step(&[]).unwrap()).awake
}

fn steer(object: u32, speed: f64) -> Command<2> {
    Command::Steer { object, velocity: Vector([0.0, speed]) }
}

#[test]
fn rod_and_spring_take_a_new_rest_length_and_the_model_keeps_the_old() {
    let mut world = world();
    let commands = [(ROD, 1.2), (WINCH, 0.5)];
    send(&mut world, &commands.map(|(link, length)| Command::SetRestLength { link, length }), 90);
    assert_near(world.state().positions[1][0], 1.2, 1e-4);
    assert_near(world.state().positions[3][0], 0.5, 1e-4);
    assert!(world.model().links.iter().all(|link| link.rest == 1.0));
}

#[test]
fn only_a_rest_length_that_differs_wakes_its_link() {
    let mut world = world();
    assert_eq!(send(&mut world, &[Command::SetRestLength { link: WINCH, length: 1.0 }], 1), 0);
    assert_eq!(send(&mut world, &[Command::SetRestLength { link: WINCH, length: 1.1 }], 1), 1);
}

#[test]
fn controller_follows_the_last_steering_until_the_next() {
    let mut world = world();
    send(&mut world, &[steer(WINCH, 3.0), steer(WINCH, 2.0)], 1);
    assert_eq!(world.state().rest_lengths, [1.0, 2.0]);
    send(&mut world, &[Command::SetRestLength { link: WINCH, length: 1.5 }], 1);
    assert_eq!(world.state().rest_lengths, [1.0, 2.0]);
}

#[test]
fn steering_is_in_the_hash_even_where_it_changes_nothing_else() {
    let [forwards, backwards] = [1.0, -1.0].map(|speed| {
        let mut world = world();
        assert_eq!(send(&mut world, &[steer(WINCH, speed)], 1), 0);
        world.state().hash()
    });
    assert_ne!(forwards, backwards);
}

#[test]
fn bad_command_is_refused_with_its_cause_and_changes_nothing() {
    let (mut offered, mut untouched) = (world(), world());
    let rest = |link, length| Command::SetRestLength { link, length };
    for (command, cause) in [
        (rest(2, 1.0), "there is no link 2"),
        (rest(WINCH, -0.1), "link 1 must be finite and not negative"),
        (rest(WINCH, f64::NAN), "link 1 must be finite and not negative"),
        (rest(WINCH, f64::INFINITY), "link 1 must be finite and not negative"),
        (rest(ROD, 0.0), "link 0 is a rod"),
        (steer(2, 1.0), "there is no object 2"),
        (steer(ROD, 1.0), "\"rod\": it cannot be steered"),
        (steer(WINCH, f64::NAN), "\"winch\": the velocity"),
    ] {
        let refused = offered.step(&[command]).unwrap().refused;
        assert!(refused.len() == 1 && refused[0].message.contains(cause), "{refused:?}");
        send(&mut untouched, &[], 1);
        assert_eq!(offered.state().hash(), untouched.state().hash());
    }
}
