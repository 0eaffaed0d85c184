//! The next tick depends on the model, the state and the commands, and on nothing else.

use sinew_core::Executor;
use sinew_scenes::{Registry, Scene};

use crate::support::jumps::jumping;
use crate::support::{Draft, NOODLE, Run, assert_below, list, on_every_backend, pile, tangle, xy};

on_every_backend!(
    thread_count_does_not_change_a_large_pile,
    thread_count_does_not_change_a_large_lattice_in_3d,
    thread_count_does_not_change_a_large_sheet,
    thread_count_does_not_change_impacts_at_a_coarse_step,
    caches_do_not_change_violent_impacts,
    caches_do_not_change_a_crush,
    caches_do_not_change_an_emitter,
    caches_do_not_change_sleeping_waking_or_commands,
    caches_do_not_change_ropes_in_3d,
    a_triangle_that_is_squashed_into_a_line_can_be_restored,
    caches_do_not_change_a_jumble_of_every_kind,
    neither_threads_nor_caches_change_tears,
    neither_threads_nor_caches_change_a_stirred_fluid,
);

/// Runs `scene` on 1, 2 and 5 threads, compares every tick, and returns one of the runs.
fn compare_threads(scene: &Scene, seconds: f64) -> Run {
    let start = |threads| Run::with(scene, &Registry::standard(), Executor::new(threads).unwrap());
    let mut serial = start(1);
    let expected = serial.trace(seconds, |run| run.simulation.hash());
    for threads in [2, 5] {
        let hashes = start(threads).trace(seconds, |run| run.simulation.hash());
        assert_eq!(hashes, expected, "on {threads} threads");
    }
    serial
}

/// Runs `scene` plainly, with its figures measured before each tick, and with its scratch dropped
/// before each tick, or before every third restored from a snapshot. Returns the plain run, and the number of its sleepers after each tick.
fn compare_caches(scene: &Scene, seconds: f64) -> (Run, Vec<usize>) {
    let (mut plain, mut forgetful, mut watched) =
        (Run::new(scene), Run::new(scene), Run::new(scene));
    let sleepers = plain.trace(seconds, |plain| {
        if forgetful.simulation.tick().is_multiple_of(3) {
            let snapshot = forgetful.simulation.snapshot();
            let changes = Vec::from_iter(forgetful.simulation.changes().map(str::to_owned));
            forgetful.simulation = Run::new(scene).simulation.restore(&changes, &snapshot).unwrap();
        }
        forgetful.simulation.drop_scratch();
        watched.simulation.figures();
        for (label, other) in [("forgetting", &mut forgetful), ("measuring", &mut watched)] {
            other.tick();
            let (found, expected) = (&other.simulation, &plain.simulation);
            assert_eq!(found.hash(), expected.hash(), "{label} changed tick {}", found.tick());
            assert_eq!(other.report, plain.report);
        }
        plain.sleepers()
    });
    assert_eq!(forgetful.simulation.figures(), watched.simulation.figures());
    (plain, sleepers)
}

/// In 3D nothing keeps a corner from the side across from it, as its edges are joined to that side.
fn a_triangle_that_is_squashed_into_a_line_can_be_restored() {
    let text = "dimension = 3\ngravity = [0, 0, 0]\nforce = [{ kind = 'drag', rate = 28 }]\n\
        [[object]]\nkind = 'network'\npins = [0, 1]\n\
        points = [[-1, 0, 0], [1, 0, 0], [0, 0.1, 0]]\nrods = [{ ends = [0, 1] }]\nsprings = [\
        { ends = [0, 2], rest = 0 }, { ends = [1, 2], rest = 0 }]";
    let (run, _) = compare_caches(&Scene::parse("flat", text).unwrap(), 1.0);
    assert_below(run.at(2).length(), 1e-4);
}

/// Layers of `side` ropes, each laid across the one below and falling on it.
fn lattice(side: usize, layers: usize) -> Draft {
    (0..side * layers).fold(Draft::new(3).ground(""), |draft, s| {
        let (across, y) = (0.02 * (s % side) as f64 + 0.007, 0.005 * (1 + s / side) as f64);
        let ends = [0.0, 0.02 * side as f64].map(|along| {
            if (s / side).is_multiple_of(2) { [along, y, across] } else { [across, y, along] }
                .into()
        });
        let keys = format!("points = {}; segments = {side}; velocity = (0, -0.5)", list(ends));
        draft.object("strand", &format!("rope {s}"), &format!("{keys}; {NOODLE}"))
    })
}

fn thread_count_does_not_change_a_large_pile() {
    let run = compare_threads(&pile(26, 20, 0.006, 1.0).scene(), 0.1);
    assert!(run.free().len() > 8192, "the particles must span several chunks");
    assert_below(run.top(), 0.1);
}

fn thread_count_does_not_change_a_large_lattice_in_3d() {
    let mut run = compare_threads(&lattice(28, 4).scene(), 0.1);
    assert!(run.free().len() > 3000);
    assert!(run.simulation.figures().least_gap.is_some());
}

fn thread_count_does_not_change_a_large_sheet() {
    let sheet = "corner = (-0.5, 0.01, -0.5); resolution = [40, 40]; velocity = (0, -0.5)";
    let draft = Draft::new(3).object("cloth", "sheet", sheet);
    let scene = draft.object("sphere", "ball", "center = (0, -1); radius = 1").scene();
    let run = compare_threads(&scene, 0.05);
    assert!(run.top() > 0.0 && run.at(0)[1] < -0.02);
}

#[test]
fn thread_count_does_not_change_what_the_gate_holds() {
    let outcome = |threads| {
        let mut run = jumping(tangle(8, 1.0, 3).scene(), &[], threads);
        (run.trace(0.1, |run| run.simulation.hash()), run.held)
    };
    let expected = outcome(1);
    assert!(expected.1 > 100, "only {} holds", expected.1);
    assert_eq!(outcome(2), expected);
    assert_eq!(outcome(5), expected);
}

fn thread_count_does_not_change_impacts_at_a_coarse_step() {
    let scene = tangle(10, 5.0, 3).solver("substeps = 4").scene();
    let mut run = compare_threads(&scene, 0.15);
    assert!(run.repairs > 0);
    assert_below(run.energy(), 0.8 * Run::new(&scene).energy());
}

fn caches_do_not_change_violent_impacts() {
    let (run, _) = compare_caches(&tangle(3, 12.0, 1).solver("substeps = 4").scene(), 1.0);
    assert!(run.repairs > 0);
    assert_below(run.speed(), 3.0);
    let (run, _) = compare_caches(&pile(2, 6, 0.02, 50.0).scene(), 0.5);
    assert_below(run.speed(), 3.0);
}

fn caches_do_not_change_a_crush() {
    let (run, _) = compare_caches(&Run::fixture("crush.toml", &["solver.substeps=8"]), 2.0);
    assert!(run.held > 0);
}

fn caches_do_not_change_an_emitter() {
    let (run, _) = compare_caches(&Scene::open("spaghetti-factory").unwrap(), 3.0);
    assert!(run.simulation.strands_fed() >= Some(4));
}

fn caches_do_not_change_sleeping_waking_or_commands() {
    let (_, sleepers) = compare_caches(&Run::fixture("wake-up-calls.toml", &[]), 7.0);
    let wakings = sleepers.windows(2).filter(|pair| pair[1] < pair[0]).count();
    assert!(wakings >= 4, "sleepers at each tick: {sleepers:?}");
}

fn caches_do_not_change_ropes_in_3d() {
    let (run, _) = compare_caches(&Run::fixture("rope-heap.toml", &[]), 1.0);
    assert_below(run.top(), 0.15);
}

fn caches_do_not_change_a_jumble_of_every_kind() {
    for fixture in ["jumble-2d.toml", "jumble-3d.toml", "laundry.toml"] {
        let scene = Run::fixture(fixture, &[]);
        let (run, _) = compare_caches(&scene, 1.0);
        assert_below(run.centre("beads")[1], Run::new(&scene).centre("beads")[1] - 0.1);
    }
}

fn neither_threads_nor_caches_change_tears() {
    let scene = Run::fixture("torn.toml", &[]);
    compare_threads(&scene, 0.6);
    let (run, _) = compare_caches(&scene, 0.6);
    for name in ["strip", "cord", "threads"] {
        assert!(run.pieces(name).len() > 1, "{name} is whole");
    }
}

fn neither_threads_nor_caches_change_a_stirred_fluid() {
    for name in ["stirred-2d.toml", "stirred-3d.toml"] {
        let scene = Run::fixture(name, &[]);
        compare_threads(&scene, 0.15);
        let (run, _) = compare_caches(&scene, 0.4);
        assert!(run.pieces("rope").len() == 2 && run.figure("fluid_steps") >= 48.0);
    }
}

#[test]
fn one_ulp_changes_the_hash() {
    let hash = |x: f64, speed: f64| {
        let draft = Draft::new(2).bead("mote", xy(x, 0.0), &format!("velocity = ({speed:?}, 0)"));
        draft.start().until(0.1).simulation.hash()
    };
    let more = 1.0_f64.next_up();
    assert_eq!(hash(1.0, 1.0), hash(1.0, 1.0));
    assert_ne!(hash(1.0, 0.0), hash(more, 0.0));
    assert_ne!(hash(1.0, 1.0), hash(1.0, more));
}
