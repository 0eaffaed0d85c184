//! Recording, seeking, resuming and playing.

use super::*;

#[test]
fn every_input_comes_back_and_every_tick_can_be_sought() {
    let (bytes, hashes) = record(BUSY, every_input);
    let recording = read(&bytes).unwrap();
    assert_eq!(Vec::from_iter(recording.keyframes()), [0, 12, 24, 36, 40]);
    assert!(recording.revisions().contains_key("backend implicit-cg"));
    for tick in 0..=40 {
        assert_eq!(recording.inputs(tick), every_input(tick));
        let registry = Registry::standard();
        let keyframe = recording.start_before(tick, &registry, Executor::serial()).unwrap();
        assert!(tick - keyframe.tick() < 12);
        assert_eq!(
            recording.seek(tick, &registry, Executor::serial()).unwrap().hash(),
            hashes[tick as usize]
        );
    }
    for from in recording.keyframes() {
        assert_eq!(verify(&bytes, from).unwrap(), None);
    }
}

#[test]
fn a_spawned_solid_comes_back_with_its_hinges_and_its_inside() {
    let mut part = Part::default();
    let corners = [Vector::ZERO, Vector::axis(0), Vector::axis(1), Vector::axis(2)];
    part.particles.extend(corners.map(|corner| Particle::free(corner, 0.1)));
    let sides = [[1, 2], [1, 3], [1, 4], [2, 3], [2, 4], [3, 4]];
    part.links.extend(sides.map(|ends| Link::spring(ends, 1.2, 50.0)));
    part.triangles = vec![[1, 3, 2], [1, 2, 4], [1, 4, 3], [2, 3, 4]];
    part.hinges.push(Hinge::new([1, 2, 3, 4], 0.5, 0.02, 0.001));
    part.solids.push(Solid::new(part.triangles.clone(), 30.0, 70.0, 0.003));
    let spawn = Input::Command(Command::Spawn { object: 0, part });

    let scene = "dimension = 3\nobject = [{ kind = 'network', points = [[5, 0, 0]] }]";
    let (bytes, _) = record(scene, |tick| Vec::from_iter((tick == 2).then(|| spawn.clone())));
    assert_eq!(read(&bytes).unwrap().inputs(2), [spawn]);
    for from in [0, 12] {
        assert_eq!(verify(&bytes, from).unwrap(), None);
    }
}

#[test]
fn a_run_resumed_from_any_tick_keeps_its_past_and_takes_new_input() {
    let (bytes, hashes) = record(BUSY, every_input);
    let (old, registry) = (read(&bytes).unwrap(), Registry::standard());
    for tick in [0, 11, 12, 17, 22, 27, 40] {
        let mut simulation = old.seek(tick, &registry, Executor::serial()).unwrap();
        let mut recorder =
            Recorder::resume(Vec::new(), &old, &simulation, Spacing::default()).unwrap();
        simulation.change("gravity=[0, 3]").unwrap();
        for _ in 0..5 {
            simulation.step().unwrap();
            recorder.record(&simulation).unwrap();
        }
        let resumed = recorder.finish(&simulation).unwrap();
        assert_eq!(verify(&resumed, 0).unwrap(), None);
        assert_frames_show_the_run(&read(&resumed).unwrap(), &registry);
        assert_eq!(diff(&bytes, &resumed, &registry).unwrap().tick, tick + 1);
        let sought = read(&resumed).unwrap().seek(tick, &registry, Executor::serial()).unwrap();
        assert_eq!(sought.hash(), hashes[tick as usize]);
    }
}

#[test]
fn a_tick_cannot_be_left_out() {
    let mut simulation = start(BUSY);
    let mut recorder = Recorder::new(Vec::new(), &simulation, Spacing::default()).unwrap();
    (0..2).for_each(|_| drop(simulation.step()));
    assert!(recorder.record(&simulation).is_err());
    assert!(Recorder::new(Vec::new(), &simulation, Spacing::default()).is_err());
    assert_eq!(read(&recorder.finish(&simulation).unwrap()).unwrap().ticks(), 0);
}

#[test]
fn view_frames_are_within_half_a_grid_step_of_the_run() {
    let recording = read(&record(BUSY, every_input).0).unwrap();
    let ticks = assert_frames_show_the_run(&recording, &Registry::standard());
    assert_eq!(ticks, Vec::from_iter((0..=40).step_by(2)));
}
