//! Recordings in memory, and forgeries of them: files with good checksums and wrong contents.

use std::io::Cursor;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sinew_core::{Bend, Command, Executor, Hinge, Link, Part, Particle, Solid, Vector};
use sinew_scenes::{AnyWorld, Input, Registry, Scene, Simulation};

use super::container::{Reader, START, Tag, Writer};
use super::wire::{self, v1};
use super::{Divergence, Recorder, Recording, RecordingError, Spacing, digest};

/// A wall, a swinging rope, a moving ball and a nozzle, which between them fill most tables.
const BUSY: &str = r#"
    dimension = 2
    [[object]]
    kind = "wall"
    points = [[-2, 0], [2, 0]]
    [[object]]
    kind = "strand"
    name = "rope"
    points = [[0.5, 0.1], [1, 0.1]]
    segments = 5
    [[object]]
    kind = "sphere"
    center = [-1, 1]
    radius = 0.1
    motion = [{ at = 0 }, { at = 1, offset = [0.2, 0] }]
    [[object]]
    kind = "emitter"
    position = [0, 0.1]
    velocity = [-1, 0]
    segments = 4
    bend = 1e-4
    count = 3
"#;

fn start(text: &str) -> Simulation {
    Scene::parse("test.toml", text)
        .unwrap()
        .start(&Registry::standard(), Executor::serial())
        .unwrap()
}

/// Records 40 ticks with a keyframe at every 12th, and gives the state's hash after each.
fn record(text: &str, inputs: impl Fn(u64) -> Vec<Input>) -> (Vec<u8>, Vec<u64>) {
    let mut simulation = start(text);
    let spacing = Spacing { keyframe_interval: 0.2, ..Spacing::default() };
    let mut recorder = Recorder::new(Vec::new(), &simulation, spacing).unwrap();
    let mut hashes = vec![simulation.hash()];
    for tick in 1..=40 {
        assert_eq!(simulation.step_with(&inputs(tick)).unwrap().refused, []);
        recorder.record(&simulation).unwrap();
        hashes.push(simulation.hash());
    }
    (recorder.finish(&simulation).unwrap(), hashes)
}

fn busy() -> Vec<u8> {
    record(BUSY, |_| Vec::new()).0
}

fn read(bytes: &[u8]) -> Result<Recording, RecordingError> {
    Recording::read(Cursor::new(bytes.to_vec()))
}

fn verify(bytes: &[u8], from: u64) -> Result<Option<Divergence>, RecordingError> {
    read(bytes)?.verify(&Registry::standard(), Executor::serial(), from)
}

fn diff(a: &[u8], b: &[u8], registry: &Registry) -> Option<Divergence> {
    read(a).unwrap().diff(&read(b).unwrap(), registry, &Executor::serial()).unwrap()
}

/// A copy with every chunk of one kind edited.
fn forge<T: Serialize + DeserializeOwned>(
    bytes: &[u8],
    tag: Tag,
    mut edit: impl FnMut(&mut T),
) -> Vec<u8> {
    let mut reader = Reader::new(Box::new(Cursor::new(bytes.to_vec()))).unwrap();
    let (mut writer, mut offset) = (Writer::new(Vec::new()).unwrap(), START);
    while let Some(mut chunk) = reader.read(offset, 0).unwrap() {
        if chunk.tag == tag {
            let mut contents = wire::decode(&chunk.plain).unwrap();
            edit(&mut contents);
            chunk.plain = wire::encode(&contents);
        }
        writer
            .write_packed(
                chunk.tag,
                &lz4_flex::block::compress(&chunk.plain),
                chunk.plain.len() as u32,
            )
            .unwrap();
        offset = chunk.end;
    }
    writer.out
}

/// A copy whose keyframe of tick 24 is edited, with a digest to match.
fn forge_state(bytes: &[u8], edit: impl Fn(&mut v1::Keyframe)) -> Vec<u8> {
    let mut forged = None;
    let bytes = forge(bytes, Tag::Keyframe, |keyframe: &mut v1::Keyframe| {
        if keyframe.tick == 24 {
            edit(keyframe);
            forged = Some(wire::load_snapshot(keyframe.clone()).0);
        }
    });
    forge(&bytes, Tag::Ticks, |chunk: &mut v1::Ticks| {
        if let Some((_, digest)) =
            24u64.checked_sub(chunk.first).and_then(|i| chunk.ticks.get_mut(i as usize))
        {
            *digest = digest::of(forged.as_ref().unwrap(), digest.hash);
        }
    })
}

fn table<'a>(keyframe: &'a mut v1::Keyframe, name: &str) -> &'a mut Vec<f64> {
    &mut keyframe.fields.iter_mut().find(|field| field.name == name).unwrap().values
}

#[track_caller]
fn assert_damaged(bytes: &[u8], words: &str) {
    match verify(bytes, 0) {
        Err(error @ RecordingError::Damaged { .. }) => {
            assert!(error.to_string().contains(words), "{error}")
        }
        other => panic!("expected `{words}`, and got {other:?}"),
    }
}

fn every_input(tick: u64) -> Vec<Input> {
    let (particle, target) = (7, Vector([1.0, 0.4, 0.0]));
    let command = match tick {
        1 => {
            let mut part = Part::default();
            part.particles.extend(
                [[1.5, 1.0], [1.6, 1.0], [1.6, 1.1]]
                    .map(|at| Particle::free(Vector(at).resized(), 0.1)),
            );
            part.particles[0].velocity[0] = 0.5;
            part.links.extend([[8, 9], [9, 10], [10, 8]].map(|ends| Link::spring(ends, 0.1, 50.0)));
            (part.links[0].damping, part.links[1].max_strain) = (0.2, 0.3);
            part.bends.push(Bend::new([8, 9, 10], 0.01, 0.001));
            part.triangles.push([8, 9, 10]);
            Command::Spawn { object: 1, part }
        }
        3 | 9 => Command::Grab { particle, target: target * (tick as f64 / 9.0), max_force: 2.0 },
        5 => Command::Drive { particle: 2, velocity: Vector([0.0, 0.1, 0.0]) },
        7 => Command::Push { particle: 4, impulse: Vector([0.0, 0.01, 0.0]) },
        8 => Command::SetRestLength { link: 2, length: 0.11 },
        10 => Command::SetGravity(Vector([1.0, -5.0, 0.0])),
        11 => return vec![Input::Set("object.rope.friction=0.9".to_owned())],
        20 => return vec![Input::Set("solver.backend=implicit-cg".to_owned())],
        28 => Command::Release { particle },
        30 => {
            return ["solver.backend=impulse", "gravity=[0,-3]"]
                .map(|text| Input::Set(text.to_owned()))
                .into();
        }
        _ => return Vec::new(),
    };
    vec![Input::Command(command)]
}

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
    for tick in [0, 11, 12, 17, 40] {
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
    let (recording, mut simulation, mut ticks) = (read(&busy()).unwrap(), start(BUSY), Vec::new());
    let outcome = recording.play::<2, RecordingError>(u64::MAX, |frame, is_last| {
        (simulation.tick()..frame.tick).for_each(|_| drop(simulation.step()));
        let AnyWorld::Two(world) = simulation.world() else { panic!("it is 2D") };
        assert_eq!(
            (frame.cast.edges, frame.shapes),
            (&world.model().edges[..], &world.state().shapes[..])
        );
        assert_eq!(frame.positions.len(), world.state().positions.len());
        for (&shown, &exact) in frame.positions.iter().zip(&world.state().positions) {
            assert!((shown - exact).0.iter().all(|error| error.abs() <= 0.500_001e-4));
        }
        assert_eq!(is_last, frame.tick == 40);
        ticks.push(frame.tick);
        Ok(())
    });
    assert!(outcome.is_ok() && ticks == Vec::from_iter((0..=40).step_by(2)));
}

/// 200 beads that never meet, half of them in each object. Some are struck very gently at tick 15.
fn beads(struck: &[u32]) -> Vec<u8> {
    let row = |name: &str, y: u32| {
        let points = String::from_iter((0..100).map(|x| format!("[{x}, {y}],")));
        format!("[[object]]\nkind = 'network'\nname = '{name}'\npoints = [{points}]\n")
    };
    let push = |&particle: &u32| {
        Input::Command(Command::Push { particle, impulse: Vector([1e-12, 0.0, 0.0]) })
    };
    let text = format!("dimension = 2\n{}{}", row("low", 0), row("high", 1));
    record(&text, |tick| struck.iter().filter(|_| tick == 15).map(push).collect()).0
}

fn without_inputs(bytes: &[u8]) -> Vec<u8> {
    forge(bytes, Tag::Ticks, |chunk: &mut v1::Ticks| {
        chunk.ticks.iter_mut().for_each(|tick| tick.0.clear())
    })
}

#[test]
fn a_digest_alone_names_a_single_particle_that_differs() {
    let found = verify(&without_inputs(&beads(&[137])), 0).unwrap().unwrap();
    assert_eq!((found.tick, found.object.as_deref()), (15, Some("high")));
    assert_eq!((found.particle, found.suspects, found.measured_at), (Some(137), None, Some(24)));
    assert!(found.size.is_some_and(|size| size > 0.0 && size < 2e-12), "{:?}", found.size);
}

#[test]
fn a_digest_narrows_several_to_a_run_and_the_next_keyframe_picks_the_first() {
    let found = verify(&without_inputs(&beads(&[62, 150])), 13).unwrap().unwrap();
    assert_eq!((found.tick, found.object.as_deref()), (15, Some("low")));
    assert_eq!((found.particle, found.suspects), (Some(62), Some(60..64)));
}

#[test]
fn diff_is_exact_where_it_can_run_both_and_narrows_where_it_cannot() {
    let (still, struck) = (beads(&[]), beads(&[2, 150]));
    assert_eq!(diff(&still, &still, &Registry::standard()), None);
    let exact = diff(&still, &struck, &Registry::standard()).unwrap();
    assert_eq!((exact.tick, exact.field.as_str(), exact.particle), (15, "positions", Some(2)));
    assert_eq!((exact.suspects, exact.measured_at), (None, Some(15)));
    assert!((exact.size.unwrap() / (1e-12 / 60.0) - 1.0).abs() < 0.2, "{:?}", exact.size);
    let narrowed = diff(&still, &struck, &Registry::default()).unwrap();
    assert_eq!((narrowed.tick, narrowed.particle), (15, Some(2)));
    assert_eq!((narrowed.suspects, narrowed.measured_at), (Some(0..4), Some(24)));
}

#[test]
fn diff_names_a_birth_that_only_one_run_has() {
    let spawned = record(BUSY, |tick| if tick == 1 { every_input(1) } else { Vec::new() }).0;
    let found = diff(&busy(), &spawned, &Registry::standard()).unwrap();
    assert_eq!((found.tick, found.field.as_str()), (1, "particles"));
}

#[test]
fn other_revisions_are_not_judged_and_still_play() {
    let bytes = forge(&busy(), Tag::Ticks, |chunk: &mut v1::Ticks| {
        chunk
            .revisions
            .iter_mut()
            .filter(|(name, _)| name == "backend projection")
            .for_each(|entry| entry.1 = 999);
        chunk.revisions.push(("object kite".to_owned(), 1));
    });
    let Err(RecordingError::OtherRevisions(which)) = verify(&bytes, 0) else {
        panic!("it was judged")
    };
    assert!(
        which.contains("backend projection 999") && which.contains("object kite 1, which"),
        "{which}"
    );
    let mut frames = 0;
    let count = |_: crate::frame::Frame<'_, 2>, _| {
        frames += 1;
        Ok::<(), RecordingError>(())
    };
    read(&bytes).unwrap().play(u64::MAX, count).unwrap();
    assert_eq!(frames, 21);
}

#[test]
fn no_flipped_bit_goes_unnoticed() {
    let bytes = busy();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(read(&flipped).is_err(), "byte {at}");
    }
    assert!(matches!(read(&[&bytes[..], b"x"].concat()), Err(RecordingError::Damaged { .. })));
}

#[test]
fn a_file_cut_anywhere_is_read_up_to_the_cut() {
    let ((bytes, hashes), mut ticks) = (record(BUSY, |_| Vec::new()), None);
    for length in 1..bytes.len() {
        match read(&bytes[..length]) {
            Ok(cut) => {
                assert!(
                    !cut.is_whole()
                        && Some(cut.ticks()) >= ticks
                        && cut.hash() == hashes[cut.ticks() as usize]
                );
                if ticks.replace(cut.ticks()) != Some(cut.ticks()) {
                    assert_eq!(verify(&bytes[..length], 0).unwrap(), None);
                }
            }
            Err(error) => {
                assert!(ticks.is_none() && matches!(error, RecordingError::CutAtStart), "{error}")
            }
        }
    }
    assert_eq!(ticks, Some(40));
}

#[test]
fn a_compression_bomb_and_a_huge_count_are_refused_before_they_cost_anything() {
    let header = |tag: Tag, stored: &[u8], plain: usize| {
        let mut writer = Writer::new(Vec::new()).unwrap();
        writer.write(Tag::Manifest, &read(&busy()).unwrap().index.manifest).unwrap();
        writer.write_packed(tag, stored, plain as u32).unwrap();
        writer.out
    };
    assert_damaged(&header(Tag::Cast, &[0; 100], 1 << 27), "past the limit");
    assert_damaged(
        &header(Tag::Keyframe, &lz4_flex::block::compress(&vec![0; 20 << 20]), 20 << 20),
        "past the limit",
    );
    let trillion = wire::encode(&(1u64 << 40));
    for tag in [Tag::Cast, Tag::Ticks, Tag::Frames, Tag::Keyframe] {
        let plain = [
            &[0; 8][..if tag == Tag::Frames { 8 } else { usize::from(tag != Tag::Cast) }],
            &trillion,
        ]
        .concat();
        assert_damaged(
            &header(tag, &lz4_flex::block::compress(&plain), plain.len()),
            "cannot be decoded",
        );
    }
}

#[test]
fn impossible_casts_frames_and_orders_are_refused() {
    let bytes = busy();
    let cast = |edit: fn(&mut v1::Cast)| forge(&bytes, Tag::Cast, edit);
    assert_damaged(&cast(|cast| cast.edges.push([0, u32::MAX])), "does not exist");
    assert_damaged(&cast(|cast| cast.particles[0].0 = 9), "impossible object");
    assert_damaged(&cast(|cast| cast.particles[0].2 = f64::NAN), "impossible object");
    let frames = |edit: fn(&mut v1::Frames)| forge(&bytes, Tag::Frames, edit);
    assert_damaged(&frames(|chunk| chunk.frames[0].counts[0] = 4), "does not exist");
    assert_damaged(&frames(|chunk| chunk.frames[0].counts[2] = u32::MAX), "does not exist");
    assert_damaged(&frames(|chunk| chunk.frames[0].moves[0] = i64::MAX), "is impossible");
    assert_damaged(&frames(|chunk| chunk.frames[0].shapes.clear()), "is impossible");
    assert_damaged(&frames(|chunk| chunk.frames[0].tick += 99), "out of order");
    assert_damaged(
        &forge(&bytes, Tag::Ticks, |chunk: &mut v1::Ticks| chunk.first = u64::MAX),
        "out of order",
    );
    assert_damaged(
        &forge(&bytes, Tag::Manifest, |manifest: &mut v1::Manifest| manifest.rate = 0.0),
        "impossible",
    );
    let keyframe = |edit: fn(&mut v1::Keyframe)| forge(&bytes, Tag::Keyframe, edit);
    assert_damaged(&keyframe(|keyframe| keyframe.fields[0].width = 0), "impossible");
    assert_damaged(&keyframe(|keyframe| keyframe.fields[1].values[0] += 1.0), "does not match");
}

#[test]
fn impossible_imports_are_refused() {
    let bytes = busy();
    let with = |geometry: v1::Geometry| {
        forge(&bytes, Tag::Manifest, |manifest: &mut v1::Manifest| {
            manifest.imports = vec![("a".to_owned(), geometry.clone())];
        })
    };
    let mesh = |x: f64, size: u32, last: u32, uvs: usize| v1::Geometry::Mesh {
        vertices: vec![[0.0; 3], [x, 0.0, 0.0], [0.0, 1.0, 0.0]],
        colours: Vec::new(),
        faces: vec![[size, 4]],
        corners: vec![0, 1, last],
        uvs: vec![[0.0; 2]; uvs],
        segments: Vec::new(),
    };
    assert!(read(&with(mesh(1.0, 3, 2, 3))).is_ok());
    for geometry in [
        mesh(f64::NAN, 3, 2, 3),
        mesh(1.0, 4, 2, 3),
        mesh(1.0, 3, 3, 3),
        mesh(1.0, 3, 2, 2),
        v1::Geometry::Drawing(vec![([0.0; 2], vec![(None, [f64::INFINITY, 0.0])])]),
    ] {
        assert_damaged(&with(geometry), "stored for `a` is impossible");
    }
}

#[test]
fn keyframes_that_no_world_can_have_are_refused() {
    let bytes = busy();
    let refuses = |name: &str, index: usize, value: f64, words: &str| {
        assert_damaged(
            &forge_state(&bytes, |keyframe| table(keyframe, name)[index] = value),
            words,
        );
    };
    refuses("positions", 9, -0.5, "crossed");
    refuses("positions", 9, f64::NAN, "past the limit");
    refuses("contacts", 2, 1e6, "does not exist");
    refuses("new links", 0, 4e9, "does not exist");
    refuses("new bends", 0, 3.0, "a link must too");
    refuses("grips", 0, 0.0, "is pinned");
    refuses("controller memory", 5, 1e6, "memory");
    assert_damaged(
        &forge_state(&bytes, |keyframe| table(keyframe, "tensions").clear()),
        "do not fit",
    );
    assert_damaged(
        &forge_state(&bytes, |keyframe| keyframe.changes.push("dimension=3".to_owned())),
        "impossible",
    );
}

#[test]
fn no_number_in_a_keyframe_can_cause_a_panic_or_a_crossing() {
    let recording = read(&record(BUSY, every_input).0).unwrap();
    let (mut refused, mut ran) = (0, 0);
    for entry in &recording.index.keyframes[1..4] {
        let (snapshot, changes) = wire::load_snapshot(recording.chunk(entry.offset).unwrap());
        let hostile = [f64::NAN, 3.0, -1.0, 2_147_483_648.0, 1e300, 0.0, 11.0];
        for (index, field) in snapshot.fields.iter().enumerate() {
            // Each column of the last row takes each value.
            let columns = field.values.len().saturating_sub(field.width)..field.values.len();
            for (place, value) in columns.flat_map(|place| hostile.map(|value| (place, value))) {
                let mut forged = snapshot.clone();
                forged.fields[index].values[place] = value;
                let settings = [changes.clone(), vec!["solver.substeps=2".to_owned()]].concat();
                match start(BUSY).restore(&settings, &forged) {
                    Ok(mut simulation) => {
                        drop(simulation.step());
                        assert!(simulation.audit().is_ok(), "{} {place} {value}", field.name);
                        ran += 1;
                    }
                    Err(_) => refused += 1,
                }
            }
        }
    }
    assert!(refused > 200 && ran > 200, "{refused} refused and {ran} ran");
}
