//! Random scenes from seeds. In each, nothing may cross, escape, blow up, hang, panic or fail to verify.
//! Nor may a rod stretch or the energy rise unless the run says so, and what rests must be in balance.
//!
//! `SINEW_SEEDS=100..5000` runs other seeds than the quick slice. Each seed is printed with its time,
//! and the scene of one that fails is saved. With `SINEW_RECORDINGS=FOLDER` each run is saved there, for other platforms to verify.

mod rest;
mod scene;

use std::io::Cursor;
use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use sinew_core::Executor;
use sinew_replay::{Recorder, Recording, Spacing};
use sinew_scenes::{Registry, Scene};

use self::scene::{Extra, TICKS, Trial};
use crate::support::{G, Run, assert_above, assert_below, assert_near, greatest};

/// Only a scene that has hung takes this long. The slowest crush rollers.
const PATIENCE: Duration = Duration::from_secs(300);

fn seeds() -> Range<u64> {
    let text = std::env::var("SINEW_SEEDS").unwrap_or("0..100".to_owned());
    let (first, end) = text.split_once("..").expect("SINEW_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn random_scenes_are_safe_and_repeat() {
    soak(Extra::Nothing);
}

#[test]
fn random_machines_are_safe_and_repeat() {
    soak(Extra::Machines);
}

#[test]
fn random_tears_and_cuts_are_safe_and_repeat() {
    soak(Extra::Tears);
}

#[test]
fn random_scenes_in_a_stirred_fluid_are_safe_and_repeat() {
    soak(Extra::Water);
}

#[test]
fn random_scenes_with_everything_are_safe_and_repeat() {
    soak(Extra::Everything);
}

#[test]
fn every_kind_joint_force_and_command_is_soaked() {
    let text = String::from_iter((0..1000).map(|seed| Trial::new(seed, Extra::Everything).text));
    let registry = Registry::standard();
    let kinds = registry.objects().chain(registry.forces()).map(|it| it.name);
    let lines = kinds.chain(registry.joints().map(|it| it.name)).map(|it| format!("kind = '{it}'"));
    for line in lines.chain(registry.commands().map(|it| format!("command = '{}'", it.name))) {
        assert!(text.contains(&line), "no scene has {line}");
    }
}

fn soak(extra: Extra) {
    let fails = |&seed: &u64| {
        let path = format!("{}/soak-{extra:?}-{seed}.toml", env!("CARGO_TARGET_TMPDIR"));
        let (trial, start, (sender, outcome)) =
            (Trial::new(seed, extra), Instant::now(), mpsc::channel());
        std::fs::write(&path, &trial.text).unwrap();
        std::thread::spawn(move || sender.send(endure(&trial, seed)));
        let held = outcome.recv_timeout(PATIENCE);
        match held {
            Ok(held) => {
                println!("seed {seed}: {held} holds in {:.2} s", start.elapsed().as_secs_f64());
                std::fs::remove_file(path).unwrap();
            }
            Err(_) => println!("seed {seed}: failed, with the scene in {path}"),
        }
        assert_ne!(held, Err(RecvTimeoutError::Timeout), "seed {seed} has hung");
        held.is_err()
    };
    // One with water, or with everything, takes as long as several without. So the quick slice has fewer of those.
    let stride = match extra {
        _ if std::env::var_os("SINEW_SEEDS").is_some() => 1,
        Extra::Water => 11,
        Extra::Everything => 5,
        _ => 1,
    };
    let failed = Vec::from_iter(seeds().step_by(stride).filter(fails));
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

/// In each a script crushes something, and light particles or nodes are thrown at kilometres a second.
#[test]
fn blows_in_a_crush_do_not_blow_up() {
    for seed in [547, 567, 623, 781, 1757] {
        assert_above(endure(&Trial::new(seed, Extra::Nothing), seed) as f64, 0.0);
    }
}

/// In each a solid or a torn sheet is crushed until rounding hides its mass from Newton's method.
#[test]
fn nor_does_what_is_crushed_flat() {
    for (seed, extra) in [(1105, Extra::Everything), (1225, Extra::Tears)] {
        assert_above(endure(&Trial::new(seed, extra), seed) as f64, 0.0);
    }
}

/// A torn triangle is squashed into a line, where a wall meets the floor.
#[test]
fn nor_does_a_scrap_with_no_area() {
    assert_above(endure(&Trial::new(4589, Extra::Tears), 4589) as f64, 0.0);
}

#[test]
fn random_networks_rest_in_balance() {
    // One of these takes as long as several rooms.
    for seed in seeds().step_by(7) {
        println!("seed {seed}");
        rest::hang(seed);
    }
}

/// With the height of what is pinned, since a tear may set some of that free.
fn whole_energy(run: &mut Run) -> f64 {
    let (energy, masses) = (run.energy(), run.simulation.masses());
    let moment = |i: usize| masses[i] * run.at(i)[1];
    let all: f64 = (0..masses.len()).map(moment).sum();
    energy + G * (all - run.free().into_iter().map(moment).sum::<f64>())
}

/// The most that tears may have added to that, by drawing back each particle from the `first` on by under its radius.
fn drawn_back(run: &Run, first: usize) -> f64 {
    let particles = run.simulation.masses().iter().zip(run.simulation.radii()).skip(first);
    particles.map(|(mass, radius)| mass * G * radius).sum()
}

/// Returns how often the gate held a particle.
fn endure(trial: &Trial, seed: u64) -> u64 {
    let mut run = Run::new(&Scene::parse("soak", &trial.text).unwrap());
    let mut spacing = Spacing::default();
    spacing.keyframe_interval = 5.0 / run.simulation.rate();
    let mut recorder = Recorder::new(Vec::new(), &run.simulation, spacing).unwrap();
    let (start, free, mut furthest) = (run.positions(), run.free(), 0.0);
    let (energy, mut strains) = (whole_energy(&mut run), run.rod_strains());
    let mass = |run: &Run| run.simulation.masses().iter().sum::<f64>();
    let whole = mass(&run);
    let (mut liveliest, mut is_excused) = (run.simulation.figures().kinetic_energy, false);
    for _ in 0..TICKS {
        run.tick();
        let before = std::mem::replace(&mut strains, run.rod_strains());
        let has_grown = strains.iter().zip(before).any(|(&now, was)| now > was.max(0.01));
        // A roller gives its rods other lengths, and a winch merges two round a bend. So they begin a tick out.
        let is_resized = ["roller", "reel"].iter().any(|word| trial.text.contains(word));
        let is_told = !run.report.errors.is_empty() || is_resized;
        assert!(is_told || !has_grown, "a rod has stretched, and no error is reported");
        is_excused |= !run.report.errors.is_empty();
        liveliest = liveliest.max(run.simulation.figures().kinetic_energy);
        if trial.is_passive() && !is_excused {
            let allowed = 0.05 * liveliest + drawn_back(&run, start.len());
            assert_below(whole_energy(&mut run) - energy, allowed);
        }
        recorder.record(&run.simulation).unwrap();
        // The audit sees only frames. What has jumped a wall between two is outside the room.
        for particle in run.free() {
            let offset = run.at(particle) - trial.centre;
            assert!(
                offset.0.iter().all(|along| along.abs() < trial.reach),
                "particle {particle} has escaped"
            );
        }
        furthest =
            greatest(free.iter().map(|&i| (run.at(i) - start[i]).length()).chain([furthest]));
    }
    assert_above(furthest, 0.01 * trial.reach);
    if !["emitter", "reel", "remove"].iter().any(|word| trial.text.contains(word)) {
        assert_near(mass(&run) / whole, 1.0, 1e-12);
    }

    let bytes = recorder.finish(&run.simulation).unwrap();
    if let Ok(folder) = std::env::var("SINEW_RECORDINGS") {
        std::fs::write(format!("{folder}/{seed}.sinew"), &bytes).unwrap();
    }
    let recording = Recording::read(Cursor::new(bytes)).unwrap();
    let (threads, from) = (Executor::new(1 + seed as usize % 3).unwrap(), seed % TICKS);
    assert_eq!(recording.verify(&Registry::standard(), threads, from).unwrap(), None);
    run.held
}
