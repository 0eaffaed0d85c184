//! Adding to a running world, and removing from it.

use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sinew_core::{
    Bend, Blueprint, Command, Controller, Controls, Field, Item, Link, Part, Particle, RefusalKind,
    Subject, Vector, World,
};

use crate::support::built::{Vee, beads, blueprint, chain, ground, join, run, sheet, tick, world};
use crate::support::{
    G, Point, assert_at, assert_below, assert_near, on_every_backend, oracle, xy,
};

on_every_backend!(
    a_cut_chain_drops_its_end_and_keeps_the_rest,
    a_sleeper_falls_through_the_hole_that_is_opened_under_it,
    a_link_can_be_spawned_between_two_objects,
    random_edits_repeat_through_snapshots_clones_and_tables,
);

fn remove(items: &[Item]) -> [Command<3>; 1] {
    [Command::Remove(items.to_vec())]
}

fn spawn(places: &[Point], links: &[Link]) -> Command<3> {
    let mut part = Part::default();
    part.particles.extend(places.iter().map(|&at| Particle::free(at, 0.1)));
    part.links.extend(links);
    Command::Spawn { object: 0, part }
}

fn a_cut_chain_drops_its_end_and_keeps_the_rest() {
    let mut object = chain("chain", [xy(0.0, 0.0), xy(0.0, -1.0)], 10);
    object.part.particles[0].pinned = true;
    object.part.bends.extend((0..9).map(|i| Bend::new([i, i + 1, i + 2], 0.01, 0.0)));
    for (item, bends) in
        [(Item::Particle(5), &[3, 4, 5][..]), (Item::Link(5), &[4, 5]), (Item::Edge(5), &[4, 5])]
    {
        let mut world = world(&blueprint([object.clone()]));
        run(&mut world, 30);
        tick(&mut world, &remove(&[item]));
        run(&mut world, 29);
        assert_eq!(world.model().bends.removed(), bends);
        assert_at(world.state().positions[4], xy(0.0, -0.4), 1e-3);
        assert_at(world.state().positions[10], xy(0.0, -1.0 - 0.5 * G * 0.25), 0.02);
        assert_near(world.figures().momentum[1], -0.5 * G * 0.5, 0.02);
    }
}

fn a_sleeper_falls_through_the_hole_that_is_opened_under_it() {
    let mut shelf = sheet("shelf", 0.5, 2);
    shelf.part.particles.iter_mut().for_each(|particle| particle.pinned = true);
    let places = [[0.07, 0.52, 0.025], [0.025, 0.52, 0.07]].map(Vector);
    for (item, stays) in [(Item::Triangle(0), true), (Item::Particle(0), false)] {
        let mut shelf = shelf.clone();
        shelf.surface.radius = 0.002;
        let mut world = world(&blueprint([shelf, beads("beads", places), ground()]));
        run(&mut world, 60);
        assert!(world.state().is_asleep(4) && world.state().is_asleep(5));
        tick(&mut world, &remove(&[item]));
        run(&mut world, 60);
        assert_near(world.state().positions[4][1], 0.01, 1e-3);
        assert_near(world.state().positions[5][1], if stays { 0.512 } else { 0.01 }, 1e-3);
        assert_eq!(world.model().hinges.removed(), [0]);
    }
}

fn a_link_can_be_spawned_between_two_objects() {
    let mut hook = beads("hook", [xy(0.0, 1.0)]);
    hook.part.particles[0].pinned = true;
    let bar = chain("bar", [Vector([0.5, 1.0, -0.1]), Vector([0.5, 1.0, 0.1])], 1);
    let mut world = world(&blueprint([hook, beads("bob", [xy(1.0, 1.0)]), bar]));
    let rod = spawn(&[], &[Link::rod([0, 1], 1.0)]);
    assert_eq!(world.check(&rod).unwrap_err().kind, RefusalKind::Crossing);
    let [clear] = remove(&[Item::Particle(2), Item::Particle(3)]);
    assert_eq!(tick(&mut world, &[clear, rod]).refused, []);
    run(&mut world, 35);
    // A quarter of the period of a swing from level is 0.592 s.
    assert_at(world.state().positions[1], xy(-0.035, 0.0), 0.03);
}

#[test]
fn what_has_gone_is_refused_or_passed_over_and_changes_nothing() {
    let mut world = world(&blueprint([chain("chain", [xy(0.0, 0.0), xy(1.0, 0.0)], 2)]));
    let grab = Command::Grab { particle: 2, target: xy(1.0, 1.0), max_force: 1.0 };
    tick(&mut world, &[grab.clone(), Command::Remove(vec![Item::Particle(2)])]);
    assert_eq!(world.state().grabs().count(), 0);
    let cases = [
        (grab, Some(RefusalKind::Missing)),
        (Command::Remove(vec![Item::Particle(0), Item::Link(2)]), Some(RefusalKind::Missing)),
        (
            Command::Remove(vec![Item::Element { kind: u32::MAX, index: 0 }]),
            Some(RefusalKind::Missing),
        ),
        (spawn(&[], &[Link::rod([0, 2], 1.0)]), Some(RefusalKind::Invalid)),
        (Command::Remove(vec![Item::Particle(2), Item::Link(1)]), None),
        (Command::Release { particle: 2 }, None),
    ];
    for (command, kind) in cases {
        let (mut plain, mut commanded) = (world.clone(), world.clone());
        tick(&mut plain, &[]);
        let report = tick(&mut commanded, &[command]);
        assert_eq!(report.refused.first().map(|refusal| refusal.kind), kind);
        assert_eq!(commanded.snapshot(), plain.snapshot());
    }
}

/// In 3D nothing keeps the middle of a chain from a side that its two edges are joined to.
#[test]
fn a_removal_that_would_leave_a_crossing_is_refused() {
    let mut flat = beads("flat", [xy(-1.0, 0.0), xy(1.0, 0.0), xy(0.0, 0.1)]);
    (0..2).for_each(|i| flat.part.particles[i].pinned = true);
    [[0, 1], [0, 2], [1, 2]].into_iter().for_each(|ends| join(&mut flat, ends, 1.0));
    let mut world = world(&blueprint([flat]));
    let drive = Command::Drive { particle: 2, velocity: xy(0.0, -0.0999 * 60.0) };
    tick(&mut world, &[drive]);
    assert_below(world.state().positions[2][1], 2e-4);
    let before = world.snapshot();
    let refusal = world.check(&Command::Remove(vec![Item::Link(1)])).unwrap_err();
    assert_eq!((refusal.kind, world.snapshot()), (RefusalKind::Crossing, before));
    assert_eq!(world.check(&Command::Remove(vec![Item::Particle(2)])), Ok(()));
}

/// Ropes that fall on a sheet, which falls on the ground.
fn jumble() -> Blueprint<3> {
    let rope = |k: u32| {
        let (y, z) = (0.1 + 0.03 * f64::from(k), 0.1 * f64::from(k));
        let mut rope =
            chain(&format!("rope {k}"), [Vector([0.0, y, z]), Vector([0.5, y, 0.5 - z])], 6);
        rope.part.bends.extend((0..5).map(|i| Bend::new([i, i + 1, i + 2], 1e-3, 0.0)));
        rope
    };
    let mut cloth = sheet("sheet", 0.05, 6);
    cloth.declare::<Vee>();
    blueprint([cloth, ground()].into_iter().chain((0..4).map(rope)))
}

fn random_edit(world: &World<3>, random: &mut Pcg64) -> Command<3> {
    let (model, at) = (world.model(), &world.state().positions);
    let mut any = |count: usize| random.random_range(0..count.max(1) as u32);
    let [a, b, c] = [(); 3].map(|()| any(at.len()));
    let rest = |a: u32, b: u32| (at[a as usize] - at[b as usize]).length();
    let item = match any(12) {
        0 => Item::Particle(a),
        1 => Item::Link(any(model.links.len())),
        2 => Item::Edge(any(model.edges.len())),
        3 => Item::Triangle(any(model.triangles.len())),
        4 => Item::Bend(any(model.bends.len())),
        5 => Item::Element { kind: 0, index: any(model.elements[0].count()) },
        6 => {
            let mut part = Part::default();
            part.add(Vee { nodes: [a, b, c], length: rest(a, b), stiffness: 5.0 });
            return Command::Spawn { object: 0, part };
        }
        // Where there is or was a link already.
        7 | 8 => {
            let ends @ [a, b] = model.links[any(model.links.len()) as usize].ends;
            return spawn(&[], &[Link::spring(ends, rest(a, b), 100.0)]);
        }
        9 => return spawn(&[], &[Link::spring([a, b], rest(a, b), 100.0)]),
        10 => return Command::Grab { particle: a, target: xy(0.2, 0.3), max_force: 2.0 },
        _ => {
            return spawn(
                &[at[a as usize] + xy(0.01, 0.06)],
                &[Link::rod([a, at.len() as u32], 0.06)],
            );
        }
    };
    Command::Remove(vec![item])
}

fn random_edits_repeat_through_snapshots_clones_and_tables() {
    for seed in 0..3 {
        let mut random = Pcg64::seed_from_u64(seed);
        let (mut plain, mut refused) = (world(&jumble()), 0);
        let mut twin = plain.clone();
        for _ in 0..50 {
            let commands = [(); 3].map(|()| random_edit(&plain, &mut random));
            let stored =
                commands.each_ref().map(|it| Command::from_tables(&it.to_tables()).unwrap());
            assert_eq!(stored, commands);
            let foreseen = twin.check(&commands[0]).err();
            let report = tick(&mut plain, &commands);
            assert!(foreseen.is_none() || foreseen.as_ref() == report.refused.first());
            assert_eq!(tick(&mut twin, &stored), report);
            assert_eq!(twin.snapshot(), plain.snapshot());
            refused += report.refused.len();
            twin = match random.random() {
                true => world(&jumble()).restore(&plain.snapshot()).unwrap(),
                false => plain.clone(),
            };
        }
        let model = plain.model();
        assert!((1..75).contains(&refused) && model.edges.removed().len() > 20, "{refused}");
        assert!(model.particle_count() > 64 && model.elements[0].count() > 2);
    }
}

#[test]
fn a_snapshot_whose_removals_do_not_fit_is_refused() {
    let mut edited = world(&jumble());
    tick(&mut edited, &remove(&[Item::Particle(7)]));
    let with = |name: &str, values: &[f64]| {
        let mut snapshot = edited.snapshot();
        snapshot.fields.retain(|table| table.name != name);
        snapshot.fields.push(Field::new(name, Subject::World, 2, values.to_vec()));
        world(&jumble()).restore(&snapshot).err().expect("it is refused").message
    };
    // Left as they are, these would give a triangle with no side, or a link that nothing guards.
    assert!(with("removed", &[0.0, 7.0]).contains("does not fit what has been removed"));
    assert!(with("removed", &[2.0, 0.0]).contains("does not fit what has been removed"));
    assert!(with("new edges", &[2.0, 3.0]).contains("does not fit what has been removed"));
    assert!(with("removed", &[1.0, 9999.0]).contains("there is no link 9999"));
    assert!(with("new edges", &[2.0, 9999.0]).contains("particles that exist"));
}

/// Adds and removes beads, and between them compares `is_clear` with a search of everything.
struct Prospector;

impl Controller<3> for Prospector {
    fn update(&self, controls: &mut Controls<'_, 3>, clear: &mut Vec<f64>) {
        let mut random = Pcg64::seed_from_u64(controls.state().tick);
        for _ in 0..40 {
            let (model, at) = (controls.model(), &controls.state().positions);
            let ends =
                [0.0, 0.03].map(|by| Vector([(); 3].map(|()| random.random_range(0.0..0.05) + by)));
            let shift = Vector([(); 3].map(|()| random.random_range(0.0..0.3)));
            let ends = ends.map(|end| end + shift);
            let points = (0..at.len() as u32).filter(|&i| !model.is_removed(i)).map(|i| [i; 2]);
            let mut lines = points.chain(model.edges.live().map(|(_, &ends)| ends));
            let expected =
                lines.all(|line| oracle::distance(ends, line.map(|i| at[i as usize])) >= 0.03);
            drop(lines);
            assert_eq!(controls.is_clear(ends, 0.02, &[]), expected);
            clear.push(expected.into());
            let new = at.len() as u32;
            let command = match expected {
                true => spawn(&ends, &[Link::spring([new, new + 1], 0.05, 1.0)]),
                false => Command::Remove(vec![Item::Particle(random.random_range(0..new))]),
            };
            controls.apply(&command).unwrap();
        }
    }
}

#[test]
fn the_local_search_finds_what_a_search_of_everything_does() {
    let mut object = beads("beads", [Point::ZERO]);
    object.controller = Some(Arc::new(Prospector));
    let mut blueprint = blueprint([object]);
    blueprint.gravity = xy(0.0, -2.0);
    let mut world = world(&blueprint);
    run(&mut world, 20);
    let snapshot = world.snapshot();
    let answers = snapshot.fields.iter().find(|table| table.name == "controller memory").unwrap();
    assert!((100.0..700.0).contains(&answers.values.iter().sum::<f64>()));
}
