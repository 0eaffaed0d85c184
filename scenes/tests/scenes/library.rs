//! A simulation as a game loop uses it: commands, errors, copies and resets.

use sinew_core::{Command, Item, Link, Part, Particle, RefusalKind, Vector};
use sinew_scenes::{Error, Input, Simulation};

use crate::{BACKENDS, ROPE, assert_close, run, start, start_on, weightless};

/// Something for each command to act on, with an emitter and inputs that change the model by themselves.
const YARD: &str = "dimension = 3
object = [
    { kind = 'plane', point = [0, 0, 0], normal = [0, 1, 0] },
    { kind = 'roller', name = 'roller', center = [0, 0.9, 0] },
    { kind = 'strand', name = 'rope', points = [[3, 1, 0], [4, 1, 0]], segments = 4, stretch = 50, pins = [0] },
    { kind = 'emitter', name = 'nozzle', position = [6, 1, 0], segments = 2, count = 9 },
]
input = [
    { at = 0.1, command = 'set', value = 'object.rope.stretch=80' },
    { at = 0.2, command = 'remove', object = 'nozzle' },
]
";

fn kind<T: std::fmt::Debug>(outcome: Result<T, Error>) -> RefusalKind {
    match outcome {
        Err(Error::Refused(refusal)) => refusal.kind,
        other => panic!("expected a refusal, found {other:?}"),
    }
}

/// A rod of a metre, along x from `start`.
fn stick<const D: usize>(start: [f64; D]) -> Part<D> {
    let mut part = Part::default();
    part.particles
        .extend([0.0, 1.0].map(|x| Particle::free(Vector(start) + Vector::axis(0) * x, 1.0)));
    part.links.push(Link::rod([0, 1], 1.0));
    part
}

/// Runs 20 ticks of the yard with a command of each sort, and gives the hash and the inputs of each.
fn play(simulation: &mut Simulation) -> Vec<(u64, Vec<Input>)> {
    let (rope, links) = (simulation.particles("rope").unwrap(), simulation.links("rope").unwrap());
    let tick = |tick| {
        match tick {
            0 => simulation.steer("roller", &[1.0, 0.0, 0.0]),
            2 => simulation.push(rope[4], &[0.0, 0.0, 0.02]),
            3 => simulation.grab(rope[3], &[4.0, 2.0, 0.0], 1.0),
            5 => simulation.change("object.rope.density=0.3").map_err(Error::from),
            7 => simulation.spawn("rope", &stick([3.0, 0.2, 2.0])).map(drop),
            9 => simulation.remove([Item::Link(links[1].0)]),
            10 => simulation.release(rope[3]),
            11 => simulation.set_gravity(&[1.0, -5.0, 0.0]),
            14 => simulation.set_rest_length(links[0].0, 0.2),
            15 => simulation.drive(rope[4], &[0.1, 0.0, 0.0]),
            _ => Ok(()),
        }
        .unwrap();
        run(simulation, 1);
        (simulation.hash(), simulation.inputs().to_vec())
    };
    (0..20).map(tick).collect()
}

#[test]
fn a_reset_and_a_replay_give_the_run_of_a_fresh_start() {
    for backend in BACKENDS {
        let (mut simulation, mut follower) = (start_on(backend, YARD), start_on(backend, YARD));
        let first = play(&mut simulation);
        for (hash, inputs) in &first {
            assert_eq!(follower.replay(inputs).unwrap().refused, []);
            assert_eq!(follower.hash(), *hash, "{backend}");
        }
        assert_eq!(first.iter().map(|(_, inputs)| inputs.len()).sum::<usize>(), 10 + 2);

        simulation.set_gravity(&[0.0; 3]).unwrap();
        simulation.change("object.rope.friction=0.1").unwrap();
        simulation.reset();
        assert_eq!((simulation.tick(), simulation.inputs()), (0, &[][..]));
        assert_eq!(play(&mut simulation), first, "{backend}");
    }
}

#[test]
fn a_copy_at_any_tick_repeats_the_run_and_leaves_its_original_alone() {
    for backend in BACKENDS {
        let (history, mut simulation) =
            (play(&mut start_on(backend, YARD)), start_on(backend, YARD));
        for (tick, (hash, inputs)) in history.iter().enumerate() {
            let mut copy = simulation.clone();
            for (hash, inputs) in history.iter().skip(tick).take(3) {
                copy.replay(inputs).unwrap();
                assert_eq!(copy.hash(), *hash, "{backend} from tick {tick}");
            }
            copy.change("object.roller.friction=0.01").unwrap();
            copy.remove((0..33).map(Item::Particle)).unwrap();
            std::thread::spawn(move || copy.step().unwrap()).join().unwrap();

            simulation.replay(inputs).unwrap();
            assert_eq!(simulation.hash(), *hash, "{backend} at tick {tick}");
        }
    }
}

#[test]
fn a_copy_takes_the_commands_that_are_waiting() {
    let mut simulation = start(&weightless("kind = 'network'\npoints = [[0, 0]]\nmass = 2"));
    simulation.push(0, &[3.0, 1.0]).unwrap();
    assert_eq!(simulation.velocities(), [0.0; 2]);
    for mut simulation in [simulation.clone(), simulation] {
        run(&mut simulation, 60);
        assert_close(simulation.positions(), &[1.5, 0.5], 1e-9);
    }
}

#[test]
fn commands_give_the_bits_that_the_same_inputs_in_a_scene_give() {
    let inputs = "input = [
        { command = 'push', object = 'rope', particle = 4, value = [0, 0.01] },
        { command = 'grab', object = 'rope', value = [1, 2], max_force = 3 },
        { command = 'gravity', value = [1, -3] },
        { command = 'remove', object = 'rope', particles = [2] },
        { at = 0.1, command = 'release', object = 'rope' },
    ]\n";
    let (mut scripted, mut commanded) = (start(&format!("{inputs}{ROPE}")), start(ROPE));
    commanded.push(4, &[0.0, 0.01]).unwrap();
    commanded.grab(8, &[1.0, 2.0], 3.0).unwrap();
    commanded.set_gravity(&[1.0, -3.0]).unwrap();
    commanded.remove([Item::Particle(2)]).unwrap();
    run(&mut commanded, 6);
    commanded.release(8).unwrap();
    run(&mut commanded, 6);
    run(&mut scripted, 12);
    assert_eq!(commanded.hash(), scripted.hash());
    assert!(commanded.position(8).unwrap()[1] > 1.1);
}

#[test]
fn a_bad_command_says_why_and_changes_nothing() {
    let (mut simulation, mut plain) = (start(ROPE), start(ROPE));
    assert_eq!(kind(simulation.push(0, &[1.0, 0.0])), RefusalKind::Pinned);
    assert_eq!(kind(simulation.drive(9, &[1.0, 0.0])), RefusalKind::Missing);
    assert_eq!(kind(simulation.remove([Item::Link(0), Item::Link(8)])), RefusalKind::Missing);
    assert_eq!(kind(simulation.grab(1, &[f64::NAN, 0.0], 1.0)), RefusalKind::Invalid);
    assert_eq!(kind(simulation.set_rest_length(0, -1.0)), RefusalKind::Invalid);
    assert_eq!(kind(simulation.steer("rope", &[1.0, 0.0])), RefusalKind::Invalid);
    assert_eq!(kind(simulation.spawn("rope", &stick([0.3, 1.0]))), RefusalKind::Crossing);
    let mut dangling = stick([0.0, 5.0]);
    dangling.links[0].ends[1] = 2;
    assert!(matches!(simulation.spawn("rope", &dangling), Err(Error::Refused(_))));
    for (outcome, message) in [
        (simulation.set_gravity(&[0.0; 3]), "expected 2 numbers in a 2D scene, found 3"),
        (simulation.push(1, &[]), "expected 2 numbers in a 2D scene, found 0"),
        (
            simulation.spawn("rope", &stick([5.0; 3])).map(drop),
            "expected 2 numbers in a 2D scene, found 3",
        ),
        (simulation.steer("roep", &[0.0; 2]), "unknown object `roep`: did you mean `rope`?"),
    ] {
        assert_eq!(outcome.unwrap_err().to_string(), message);
    }
    run(&mut simulation, 1);
    run(&mut plain, 1);
    assert_eq!((simulation.inputs(), simulation.hash()), (&[][..], plain.hash()));
}

#[test]
fn the_spawns_of_one_tick_are_checked_against_each_other_and_keep_their_numbers() {
    let keys = "kind = 'network'\nname = 'a'\npoints = [[0, 0]]\n[[object]]\nkind = 'network'\nname = 'b'\npoints = [[9, 0]]";
    let mut simulation = start(&weightless(keys));
    let slanted = |x: f64| {
        let mut part = stick([x, 1.0]);
        part.particles[1].position = Vector([x + 0.6, 1.8]);
        part
    };
    assert_eq!(simulation.spawn("b", &slanted(0.0)), Ok(2..4));
    let Err(Error::Refused(refusal)) = simulation.spawn("a", &stick([0.0, 1.4])) else { panic!() };
    assert_eq!((refusal.kind, refusal.objects), (RefusalKind::Crossing, vec![0, 1]));
    assert_eq!(kind(simulation.spawn("b", &stick([0.0, 1.4]))), RefusalKind::Crossing);
    assert_eq!(simulation.spawn("a", &slanted(0.1)), Ok(4..6));
    assert_eq!(simulation.spawn("b", &slanted(0.2)), Ok(6..8));
    assert_eq!(kind(simulation.push(2, &[1.0, 0.0])), RefusalKind::Missing);

    // This one hangs a new particle from an old one.
    let mut part = Part::default();
    part.particles.push(Particle::free(Vector([0.0, -1.0, 0.0]), 1.0));
    part.links.push(Link::rod([0, 8], 1.0));
    let hung = Command::Spawn { object: 0, part };
    assert_eq!(kind(simulation.send(hung.clone())), RefusalKind::Invalid);
    run(&mut simulation, 1);
    simulation.send(hung).unwrap();
    assert_eq!(kind(simulation.spawn("a", &slanted(5.0))), RefusalKind::Invalid);
    run(&mut simulation, 1);

    assert_eq!(simulation.particles("a").unwrap(), [0, 4, 5, 8]);
    assert_eq!(simulation.links("a").unwrap(), [(1, [4, 5]), (3, [0, 8])]);
    assert_eq!(simulation.links("b").unwrap(), [(0, [2, 3]), (2, [6, 7])]);
    assert_close(simulation.position(7).unwrap(), &[0.8, 1.8], 1e-6);
}

#[test]
fn a_command_that_the_scene_spoils_is_in_the_report() {
    let mut simulation = start(&format!("{ROPE}[[input]]\ncommand = 'remove'\nobject = 'rope'"));
    simulation.push(3, &[1.0, 0.0]).unwrap();
    let refused = simulation.step().unwrap().refused;
    assert_eq!(Vec::from_iter(refused.iter().map(|it| it.kind)), [RefusalKind::Missing]);
}
